//! Branches between blocks, and assertions.

mod simplify;
mod switch;

pub use switch::{Edge, Switch};
use tahr_ir::constraints::ANY;
use tahr_ir::interfaces::Branch;
use tahr_ir::{Builder, DenseI32, DialectDef, Ir, Result, Type, ensure, ops};

/// The dialect.
pub static DIALECT: DialectDef =
    DialectDef::new("cf").summary("Branches between blocks, and assertions.").ops(&[OPS, switch::OPS]);

ops! {
    /// Stops the program with a message unless a condition holds.
    op Assert = "cf.assert" {
        operands: { arg = Type::i1() },
        properties: { msg: &'static [u8] },
        effects: [write],
        format: "$arg `,` $msg attr-dict",
        canonicalize: [drop_true_assertion],
    }

    /// Goes on in another block.
    op Br = "cf.br" {
        operands: { dest_operands*: ANY },
        successors: { dest },
        traits: [Pure, Terminator],
        format: "$dest (`(` $dest_operands^ `:` type($dest_operands) `)`)? attr-dict",
        canonicalize: [simplify::merge_blocks, simplify::thread_jump],
        interfaces: [Branch::UNCONDITIONAL],
    }

    /// Goes on in one of two blocks.
    op CondBr = "cf.cond_br" {
        operands: { condition = Type::i1(), true_operands*: ANY, false_operands*: ANY },
        properties: { branch_weights?: DenseI32 },
        successors: { true_dest, false_dest },
        traits: [Pure, Terminator],
        format: "$condition (`weights` `(` $branch_weights^ `)`)? `,`
            $true_dest (`(` $true_operands^ `:` type($true_operands) `)`)? `,`
            $false_dest (`(` $false_operands^ `:` type($false_operands) `)`)? attr-dict",
        verify: verify_weights,
        canonicalize: [
            simplify::take_known_side, simplify::thread_sides, simplify::join_sides, simplify::propagate_condition,
        ],
        interfaces: [Branch::CONDITIONAL],
    }
}

fn verify_weights(op: CondBr, ir: &Ir) -> Result {
    let Some(weights) = op.branch_weights(ir).filter(|weights| !weights.is_empty()) else { return Ok(()) };
    ensure!(weights.len() == 2, op, ir, "needs a weight for each of its 2 successors, but has {}", weights.len());
    ensure!(weights.iter().any(|&weight| weight != 0), op, ir, "needs a weight other than zero");
    Ok(())
}

fn drop_true_assertion(op: Assert, b: &mut Builder) -> Option<()> {
    op.arg(b).constant(b)?.as_bool()?.then(|| b.erase(op))
}
