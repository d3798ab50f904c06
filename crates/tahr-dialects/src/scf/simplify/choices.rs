//! Patterns for the ops that run one region once: `scf.if`, `scf.index_switch` and `scf.execute_region`.

use tahr_ir::{Attr, Block, Builder, InsertPoint, Ir, Op, Region, Traits, Value};

use super::{forward, retain_operands, retain_results, unless_all, with_result_types};
use crate::arith::{self, AndI, Select, XOrI};
use crate::cf::Br;
use crate::scf::{ExecuteRegion, If, IndexSwitch, Yield};
use crate::structured::{body, end, is_bare, replace_by_body};

/// How many ops of a branch are searched for uses of the condition. It keeps deep nests linear.
const SEARCHED_OPS: usize = 512;
/// The most results that neighbours are joined into. It keeps long rows linear.
const MAX_JOINED_RESULTS: usize = 32;

fn yields(op: Op, ir: &Ir) -> Vec<Op> {
    let blocks = op.regions(ir).iter().flat_map(|region| region.blocks(ir));
    blocks.map(|block| end(block, ir)).filter(|last| last.is::<Yield>(ir)).collect()
}

/// Whether a value that one of the op's terminators uses is defined outside the op.
fn is_from_outside(value: Value, op: Op, ir: &Ir) -> bool {
    value.block(ir).and_then(|block| block.parent(ir)) != Some(op)
}

pub(crate) fn drop_unused_results(op: Op, b: &mut Builder) -> Option<()> {
    let keep = unless_all(op.results(b).iter().map(|result| !result.is_unused(b)))?;
    yields(op, b).into_iter().for_each(|terminator| retain_operands(b, terminator, 0, &keep));
    retain_results(b, op, &keep);
    Some(())
}

/// A result for which every path yields the same outer value is that value.
pub(crate) fn forward_common_results(op: Op, b: &mut Builder) -> Option<()> {
    op.results(b).first()?;
    let (ends, mut changed) = (yields(op, b), false);
    for position in 0..op.results(b).len() {
        let (result, value) = (op.results(b)[position], ends.first()?.operand(b, position));
        if is_from_outside(value, op, b) && ends.iter().all(|end| end.operand(b, position) == value) {
            changed |= forward(b, result, value);
        }
    }
    changed.then_some(())
}

pub(crate) fn take_known_branch(op: If, b: &mut Builder) -> Option<()> {
    let holds = op.condition(b).constant(b)?.as_bool()?;
    replace_by_body(b, *op, if holds { Some(op.then_block(b)) } else { op.else_block(b) }, &[]);
    Some(())
}

pub(crate) fn take_known_case(op: IndexSwitch, b: &mut Builder) -> Option<()> {
    let index = op.arg(b).constant_int(b)?;
    let case = op.cases(b).iter().position(|&case| case == index);
    let region = case.map_or(op.default_region(b), |case| op.case_regions(b)[case]);
    replace_by_body(b, *op, region.entry(b), &[]);
    Some(())
}

/// `x`, if the value is `x xor true`.
fn negated(value: Value, ir: &Ir) -> Option<Value> {
    let not = value.defined_by::<XOrI>(ir)?;
    (not.rhs(ir).constant(ir) == Some(Attr::bool(true)) && not.lhs(ir) != value).then(|| not.lhs(ir))
}

pub(crate) fn swap_negated_branches(op: If, b: &mut Builder) -> Option<()> {
    let (condition, then, otherwise) = (negated(op.condition(b), b)?, op.then_block(b), op.else_block(b)?);
    let (then_region, else_region) = (op.then_region(b), op.else_region(b));
    b.append_block(else_region, then);
    b.append_block(then_region, otherwise);
    op.set_condition(b, condition);
    Some(())
}

/// Within a branch, the condition is known.
pub(crate) fn propagate_condition(op: If, b: &mut Builder) -> Option<()> {
    let (condition, mut changed) = (op.condition(b), false);
    if condition.single_use(b).is_some() || condition.constant(b).is_some() {
        return None;
    }
    for (region, holds) in [(op.then_region(b), true), (op.else_region(b), false)] {
        let uses = |user: &Op| user.operands(b).contains(&condition);
        let users: Vec<Op> = region.walk(b).take(SEARCHED_OPS).filter(uses).collect();
        let Some(known) = (!users.is_empty()).then(|| arith::boolean(b, holds)) else { continue };
        for user in users {
            let operands: Vec<_> =
                user.operands(b).iter().map(|&old| if old == condition { known } else { old }).collect();
            b.set_operands(user, &operands);
        }
        changed = true;
    }
    changed.then_some(())
}

/// A choice between two outer values needs no branch.
pub(crate) fn select_outer_values(op: If, b: &mut Builder) -> Option<()> {
    let mut changed = false;
    for position in 0..op.results(b).len() {
        let (result, yes, no) = (op.results(b)[position], op.then_yielded(b)[position], op.else_yielded(b)[position]);
        if !result.is_unused(b) && is_from_outside(yes, *op, b) && is_from_outside(no, *op, b) {
            let selected = Select::emit(b, op.condition(b), yes, no);
            changed |= forward(b, result, selected);
        }
    }
    changed.then_some(())
}

/// The region of `op` that holds `user`, which is in the block of `op` or deeper.
fn region_around(user: Op, op: Op, ir: &Ir) -> Option<Region> {
    let mut path = std::iter::once(user).chain(user.ancestors(ir)).take_while(|inner| inner.block(ir) != op.block(ir));
    path.find(|inner| inner.parent(ir) == Some(op))?.parent_region(ir)
}

/// Two neighbours with the same or opposite conditions become one.
pub(crate) fn join_neighbours(second: If, b: &mut Builder) -> Option<()> {
    let first = second.prev(b)?.cast::<If>(b).filter(|first| !first.parent_region(b).is_some_and(|r| r.is_graph(b)))?;
    if first.results(b).len() + second.results(b).len() > MAX_JOINED_RESULTS {
        return None;
    }
    let (earlier, later) = (first.condition(b), second.condition(b));
    let mut sides = [second.then_region(b), second.else_region(b)];
    if negated(later, b) == Some(earlier) || negated(earlier, b) == Some(later) {
        sides.reverse();
    } else if earlier != later {
        return None;
    }
    for position in 0..first.results(b).len() {
        let result = first.results(b)[position];
        for (side, value) in sides.into_iter().zip([first.then_yielded(b)[position], first.else_yielded(b)[position]]) {
            b.replace_uses_if(result, value, |ir, usage| region_around(usage.user, *second, ir) == Some(side));
        }
    }
    let results = [first.results(b), second.results(b)].concat();
    let joined = with_result_types(b, *first, &b.types(&results));
    for (position, side) in sides.into_iter().enumerate() {
        let target = joined.regions(b)[position];
        match (target.entry(b), side.entry(b)) {
            (Some(block), Some(more)) => append_body(b, block, more),
            _ => b.move_blocks(side, target),
        }
    }
    for (position, old) in results.into_iter().enumerate() {
        let result = joined.results(b)[position];
        b.replace_uses(old, result);
    }
    b.erase(second);
    b.erase(first);
    Some(())
}

/// Moves the ops of `more` to the end of `block`, which then yields what both did.
fn append_body(ir: &mut Ir, block: Block, more: Block) {
    let (old_end, new_end) = (end(block, ir), end(more, ir));
    let yielded = [old_end.operands(ir), new_end.operands(ir)].concat();
    ir.erase(old_end);
    ir.inline_block(more, InsertPoint::End(block), &[]);
    ir.set_operands(new_end, &yielded);
}

/// A choice that holds nothing but another, with nothing to do otherwise, tests both conditions at once.
pub(crate) fn join_nested(outer: If, b: &mut Builder) -> Option<()> {
    let then = outer.then_block(b);
    let inner = then.first(b)?.cast::<If>(b).filter(|inner| inner.next(b) == then.last(b))?;
    if ![outer, inner].iter().all(|op| op.else_block(b).is_none_or(|block| is_bare(block, b))) {
        return None;
    }
    // Each result must be the inner op's, with one fallback for both; outer values are left to `select_outer_values`.
    let mut yielded = Vec::new();
    for (&value, &fallback) in outer.then_yielded(b).iter().zip(outer.else_yielded(b)) {
        let position = inner.results(b).iter().position(|&result| result == value)?;
        yielded.push((inner.else_yielded(b)[position] == fallback).then(|| inner.then_yielded(b)[position])?);
    }
    let both = AndI::emit(b, outer.condition(b), inner.condition(b));
    let (block, region) = (inner.then_block(b), outer.then_region(b));
    let terminator = end(block, b);
    b.set_operands(terminator, &yielded);
    b.append_block(region, block);
    b.erase_block(then);
    outer.set_condition(b, both);
    Some(())
}

/// Dissolves the op if it has one block, or stands where several may.
pub(crate) fn inline_region(op: ExecuteRegion, b: &mut Builder) -> Option<()> {
    let (region, parent) = (op.region(b), op.parent(b).filter(|_| !op.no_inline(b))?);
    if let Some(block) = region.single_block(b).filter(|&block| end(block, b).is::<Yield>(b)) {
        replace_by_body(b, *op, Some(block), &[]);
        return Some(());
    }
    let head = op.block(b).filter(|_| parent.has(b, Traits::FunctionLike) || parent.is::<ExecuteRegion>(b))?;
    // Splitting a block moves all that follows, so this op and its like after it are dissolved from the end.
    let rest = std::iter::successors(Some(*op), |op| op.next(b)).filter_map(|op| op.cast::<ExecuteRegion>(b));
    let run: Vec<_> = rest.filter(|op| !op.no_inline(b)).collect();
    run.into_iter().rev().for_each(|op| dissolve(&mut Builder::before(b, op), op, head));
    Some(())
}

/// Replaces an op of the block `head` by its own blocks.
fn dissolve(b: &mut Builder, op: ExecuteRegion, head: Block) {
    let (region, location, exit) = (op.region(b), b.location, b.split_block_before(*op));
    let results: Vec<_> = b.types(op.results(b)).into_iter().map(|ty| b.add_argument(exit, ty, location)).collect();
    for terminator in yields(*op, b) {
        let values = terminator.operands(b).to_vec();
        Br::build(&mut Builder::before(b, terminator), &values, exit);
        b.erase(terminator);
    }
    let entry = body(region, b);
    b.move_blocks_before(region, exit);
    Br::build(&mut b.at_end(head), &[], entry);
    b.replace(op, &results);
}
