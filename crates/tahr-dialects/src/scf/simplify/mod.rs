//! The canonicalisation patterns.
//!
//! Most only redirect the uses of a value to one that is known to be equal. Those that change an op's shape then find
//! the value unused, and remove it.

pub(super) mod choices;
pub(super) mod counted;
pub(super) mod whiles;

use tahr_ir::{Builder, Ir, Op, OpState, Type, Value};

/// Makes the uses of `old` use `new`, and says whether that changed anything.
fn forward(ir: &mut Ir, old: Value, new: Value) -> bool {
    let changes = old != new && !old.is_unused(ir);
    ir.replace_uses(old, new);
    changes
}

/// The entries of `values` at the positions where `keep` is true.
fn kept(values: &[Value], keep: &[bool]) -> Vec<Value> {
    values.iter().zip(keep).filter(|(_, keep)| **keep).map(|(&value, _)| value).collect()
}

/// Removes the operands for which `keep` is false; it starts at the operand `first`.
fn retain_operands(ir: &mut Ir, op: Op, first: usize, keep: &[bool]) {
    let (leading, rest) = op.operands(ir).split_at(first);
    let operands = [leading, &kept(rest, keep)].concat();
    ir.set_operands(op, &operands);
}

/// Creates an op like `op` but for its result types, and moves the blocks over.
fn with_result_types(b: &mut Builder, op: Op, types: &[Type]) -> Op {
    let mut state = OpState::like(b, op);
    state.result_types = types.into();
    for position in 0..op.regions(b).len() {
        let (old, new) = (op.regions(b)[position], b.create_region());
        b.move_blocks(old, new);
        state.regions.push(new);
    }
    b.build(state)
}

/// Replaces `op` by one that lacks the results for which `keep` is false, which must be unused.
fn retain_results(b: &mut Builder, op: Op, keep: &[bool]) {
    let results = kept(op.results(b), keep);
    let new = with_result_types(b, op, &b.types(&results));
    for (position, old) in results.into_iter().enumerate() {
        let result = new.results(b)[position];
        b.replace_uses(old, result);
    }
    b.erase(op);
}

/// `keep` collected, unless it keeps everything.
fn unless_all(keep: impl Iterator<Item = bool>) -> Option<Vec<bool>> {
    Some(keep.collect::<Vec<_>>()).filter(|keep| keep.contains(&false))
}
