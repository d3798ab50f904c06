//! Addresses of blocks, and jumps to them.

use rustc_hash::FxHashSet;
use tahr_ir::constraints::ANY;
use tahr_ir::interfaces::Branch;
use tahr_ir::{Attr, DenseI32, Directive, Ir, Op, Result, SymbolTables, ensure};

use super::attrs::rules::{BLOCK_ADDRESS, BLOCK_TAG, SHORT_BLOCK_ADDRESS, SHORT_BLOCK_TAG};
use super::attrs::schemas;
use super::control::parse_targets;
use super::types::constraints::PTR;
use super::{DIALECT, Func};
use crate::segments;

tahr_ir::ops! {
    /// Gives its block a number, by which `llvm.blockaddress` names it.
    op BlockTag = "llvm.blocktag" {
        properties: { tag: Attr where BLOCK_TAG },
        format: "custom<SHORT_BLOCK_TAG>($tag) attr-dict",
    }
    /// The address of a tagged block.
    op BlockAddress = "llvm.blockaddress" {
        results: { res: PTR },
        properties: { block_addr: Attr where BLOCK_ADDRESS },
        traits: [Pure],
        format: "custom<SHORT_BLOCK_ADDRESS>($block_addr) attr-dict `:` type($res)",
        verify_symbols: verify_address,
    }
    /// Jumps to the block at `addr`, which is one of its successors.
    op IndirectBr = "llvm.indirectbr" {
        operands: { addr: PTR, succOperands*: ANY },
        successors: { targets* },
        properties: { indbr_operand_segments: DenseI32 },
        traits: [Pure, Terminator],
        interfaces: [Branch {
            operands: |op, ir| segments::ranges(op, ir, SIZES, 1).collect(),
            set_operands: |op, ir, values| segments::set(op, ir, SIZES, 1, values),
            taken: |_, _, _| None,
        }],
        format: "$addr `:` type($addr) `,`
                 custom<TARGETS>($targets, $succOperands, type($succOperands), $indbr_operand_segments) attr-dict",
        verify: |op: IndirectBr, ir| segments::verify(*op, ir, SIZES, op.succ_operands(ir), op.targets(ir).len()),
    }
}

const SIZES: &str = "indbr_operand_segments";

const TARGETS: Directive = Directive {
    parse: |p, fields| parse_targets(p, fields, 0, |_| Ok(())),
    print: |p, fields| {
        let operands = fields.op().all_successor_operands(p.ir());
        p.text("[");
        for (position, (&block, values)) in fields.successors(0).iter().zip(operands).enumerate() {
            p.text(if position == 0 { "" } else { "," });
            p.newline();
            p.successor_and_values(block, values);
        }
        if !fields.successors(0).is_empty() {
            p.newline();
        }
        p.text("]");
    },
};

fn verify_address(op: BlockAddress, ir: &Ir, tables: &mut SymbolTables) -> Result {
    let Some(address) = schemas::BLOCK_ADDRESS.view(op.block_addr(ir)) else { return Ok(()) };
    let function = address.get("function").and_then(|name| tables.resolve(ir, *op, name)?.cast::<Func>(ir));
    let function = function.ok_or_else(|| op.error(ir, "must name an 'llvm.func'"))?;
    let tags = || function.body(ir).ops(ir).filter_map(|inner| Some(inner.cast::<BlockTag>(ir)?.tag(ir)));
    let is_known = address.get("tag").is_some_and(|tag| tables.has_label(*function, tag, tags));
    ensure!(is_known, op, ir, "names a tag that its function lacks");
    Ok(())
}

/// Checks that `op` does not repeat one of the tags `seen` in its function.
pub(super) fn verify_unique_tag(op: Op, ir: &Ir, seen: &mut FxHashSet<Attr>) -> Result {
    let is_new = op.cast::<BlockTag>(ir).is_none_or(|tag| seen.insert(tag.tag(ir)));
    ensure!(is_new, op, ir, "repeats a tag of its function");
    Ok(())
}
