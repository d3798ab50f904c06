//! Which memrefs a module may write to, so that Rust's shared references are lent only for reading.
//!
//! The search starts at each op that writes a memref or lets it out of sight, and goes backward to all that the memref
//! may be a view of: through results, block arguments and calls. It errs toward "written".

use std::collections::{HashMap, HashSet};

use tahr_dialects::{func, memref};
use tahr_ir::builtin::UnrealizedCast;
use tahr_ir::{Definition, EffectKind, Ir, Location, Module, Op, Region, SymbolTable, Value};

/// Each memref that may be written, with the place of an op that may do it. `only_reads` says of a function with no
/// body whether it leaves the argument at a position alone.
pub(super) fn writers(module: &Module, only_reads: impl Fn(&str, usize) -> bool) -> HashMap<Value, Location> {
    let (ir, symbols) = (&module.ir, SymbolTable::new(&module.ir, module.root));
    let callee = |op: Op| symbols.get(op.cast::<func::Call>(ir)?.callee(ir).0)?.cast::<func::Func>(ir);
    let (mut pending, mut calls) = (Vec::new(), HashMap::<Op, Vec<Op>>::new());
    for op in module.root.walk(ir) {
        let function = callee(op);
        function.inspect(|function| calls.entry(**function).or_default().push(op));
        let is_written = |&(position, &operand): &(usize, &Value)| match function {
            _ if !operand.ty(ir).is_memref() => false,
            Some(function) => function.body(ir).is_empty(ir) && !only_reads(function.sym_name(ir).0, position),
            None => may_write(ir, op, operand),
        };
        pending.extend(op.operands(ir).iter().enumerate().filter(is_written).map(|(_, &at)| (at, op.location(ir))));
    }

    let (mut writers, mut followed) = (HashMap::new(), HashSet::new());
    while let Some((value, writer)) = pending.pop() {
        if !value.ty(ir).is_memref() || writers.contains_key(&value) {
            continue;
        }
        writers.insert(value, writer);
        // Whatever an op takes, or its regions hand back, may be any memref that it gives.
        let mut all_into = |op: Op| match followed.insert(op) {
            true => op.regions(ir).iter().flat_map(|&region| exits(ir, region)).chain([op]).collect(),
            false => Vec::new(),
        };
        let operands = |ops: Vec<Op>| ops.into_iter().flat_map(|op| op.operands(ir)).copied().collect();
        let sources: Vec<Value> = match value.definition(ir) {
            Definition::Result(op, position) => match callee(op) {
                Some(function) => exits(ir, function.body(ir))
                    .filter_map(|exit| Some(exit.cast::<func::Return>(ir)?.values(ir)[position]))
                    .collect(),
                None => operands(all_into(op)),
            },
            Definition::Argument(block, position) if block.is_entry(ir) => match block.parent(ir) {
                Some(op) if op.is::<func::Func>(ir) => {
                    calls.get(&op).into_iter().flatten().map(|call| call.operand(ir, position)).collect()
                }
                parent => operands(parent.into_iter().flat_map(all_into).collect()),
            },
            Definition::Argument(block, _) => operands(block.branches(ir).iter().copied().flat_map(all_into).collect()),
            Definition::Removed => Vec::new(),
        };
        pending.extend(sources.into_iter().map(|source| (source, writer)));
    }
    writers
}

fn exits(ir: &Ir, region: Region) -> impl Iterator<Item = Op> {
    region.blocks(ir).filter_map(|block| block.terminator(ir))
}

/// Whether `op` writes to `operand`, or puts its address where it cannot be followed.
fn may_write(ir: &Ir, op: Op, operand: Value) -> bool {
    let Some(effects) = op.own_effects(ir) else { return true };
    let writes = || effects.iter().filter(|effect| effect.kind == EffectKind::Write);
    match effects.iter().any(|effect| effect.on == Some(operand)) {
        true => writes().any(|effect| effect.on == Some(operand)),
        false => {
            writes().next().is_some()
                || op.is::<memref::ExtractAlignedPointerAsIndex>(ir)
                || op.is::<UnrealizedCast>(ir)
        }
    }
}
