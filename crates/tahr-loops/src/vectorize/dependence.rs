//! Whether doing each access for a whole vector of rounds, before the next access, keeps what every load sees.
//!
//! Take two accesses, `first` above `second` in the body, of which one stores. Vectors change their order only where
//! `second` touches an element in an earlier round than `first` does, and both rounds fall in one vector.
//! An access to a fixed address is moved out of the loop, so it must not meet the other at all.

use tahr_ir::{Ir, Value};

use super::Refusable;
use super::access::{Access, Motion};
use super::body::Body;
use crate::analysis::may_alias;

/// More tests than this would cost short loops more than vectors gain.
const MOST_TESTS: usize = 24;

/// Two accesses, in the order of the body, that are safe only if their addresses turn out far enough apart.
pub(super) type Pair<'a> = (&'a Access, &'a Access);

pub(super) fn overlap_tests<'a>(ir: &Ir, body: &'a Body, lanes: u32) -> Refusable<Vec<Pair<'a>>> {
    let mut tests = Vec::new();
    for (position, first) in body.accesses.iter().enumerate() {
        for second in &body.accesses[position + 1..] {
            let is_cell = || body.carried.iter().any(|carried| carried.cell_ops() == [first.op, second.op]);
            if first.stored.or(second.stored).is_none() || !may_alias(ir, first.memref, second.memref) || is_cell() {
                continue;
            }
            if !is_known_safe(ir, body.counter, (first, second), lanes)? {
                if !has_known_range(ir, body, first) || !has_known_range(ir, body, second) {
                    return Err("a store may overlap an access whose addresses are not known ahead".into());
                }
                tests.push((first, second));
            }
        }
    }
    if tests.len() > MOST_TESTS {
        return Err(format!("its memrefs may overlap in more than {MOST_TESTS} ways; mark arguments as llvm.noalias"));
    }
    Ok(tests)
}

/// Whether the indices show that the pair is safe. It is an error if they show that it is not.
fn is_known_safe(ir: &Ir, counter: Value, (first, second): Pair, lanes: u32) -> Refusable<bool> {
    if first.memref != second.memref || first.motion == Motion::Irregular || second.motion == Motion::Irregular {
        return Ok(false);
    }
    let differences: Vec<_> = first.sums.iter().zip(&second.sums).map(|(ours, theirs)| ours.minus(theirs)).collect();
    // With strides, different indices can be one element. They cannot if they differ only along a stride of 1.
    let is_one_row = first.is_contiguous() && differences.iter().rev().skip(1).all(|&difference| difference == Some(0));
    if !is_one_row && first.memref.ty(ir).as_memref().is_none_or(|ty| ty.layout.is_some()) {
        return Ok(false);
    }
    // Each dimension gives a condition for meeting, so one that rules out a harmful meeting is enough.
    let mut rounds_back = 0;
    for (sum, difference) in first.sums.iter().zip(&differences) {
        match (difference.map(i128::from), i128::from(sum.factor(counter))) {
            (None, _) | (Some(0), 0) => {}
            (Some(_), 0) => return Ok(true),
            (Some(difference), step)
                if difference % step != 0 || !(1..lanes.into()).contains(&(-difference / step)) =>
            {
                return Ok(true);
            }
            (Some(difference), step) => rounds_back = -difference / step,
        }
    }
    match rounds_back {
        _ if differences.contains(&None) => Ok(false),
        0 => Err("a store and another access touch one element in every round".into()),
        1 => Err("a round touches an element that the round before does".into()),
        _ => Err(format!("a round touches an element that was touched {rounds_back} rounds before")),
    }
}

/// Whether the first and the last address can be computed before the loop, with no load that the loop could affect.
fn has_known_range(ir: &Ir, body: &Body, access: &Access) -> bool {
    let (mut pending, mut seen) = ([&access.indices[..], &[access.memref]].concat(), rustc_hash::FxHashSet::default());
    while let Some(value) = pending.pop() {
        match value.op(ir).filter(|&op| body.defines(ir, value) && seen.insert(op)) {
            Some(op) if body.access(op).is_some() => return false,
            Some(op) => pending.extend(op.operands(ir)),
            None => {}
        }
    }
    access.motion != Motion::Irregular
}
