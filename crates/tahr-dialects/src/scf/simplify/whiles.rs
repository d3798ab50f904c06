//! Patterns for `scf.while`.

use rustc_hash::{FxHashMap, FxHashSet};
use tahr_ir::{Builder, Definition, InsertPoint, Op, Value};

use super::{forward, retain_operands, retain_results, unless_all, with_result_types};
use crate::arith::{self, CmpI};
use crate::scf::{If, While};
use crate::structured::{end, inline_body, is_bare};

/// An argument of the first region that comes back unchanged is its initial value, and two that start and go on
/// alike are one.
pub(crate) fn forward_fixed_inits(op: While, b: &mut Builder) -> Option<()> {
    let (mut first, mut changed) = (FxHashMap::default(), false);
    for position in 0..op.inits(b).len() {
        let (init, argument) = (op.inits(b)[position], op.before(b).arguments(b)[position]);
        let yielded = op.yielded(b)[position];
        let origin = match yielded.definition(b) {
            Definition::Argument(block, slot) if block == op.after_block(b) => op.condition(b).args(b)[slot],
            _ => yielded,
        };
        let is_fixed = origin == init || origin == argument;
        changed |=
            forward(b, argument, if is_fixed { init } else { *first.entry((init, yielded)).or_insert(argument) });
    }
    changed.then_some(())
}

/// What the condition passes on is known if it is an outer value, was passed already, or is the condition itself.
pub(crate) fn forward_passed_values(op: While, b: &mut Builder) -> Option<()> {
    let (test, mut first, mut changed) = (op.condition(b), FxHashMap::default(), false);
    for position in 0..op.results(b).len() {
        let (value, argument, result) =
            (test.args(b)[position], op.after(b).arguments(b)[position], op.results(b)[position]);
        let is_outer = value.block(b) != test.block(b);
        let mut equal = if is_outer { (value, value) } else { *first.entry(value).or_insert((argument, result)) };
        if value == test.condition(b) && !argument.is_unused(b) {
            equal.0 = arith::boolean(b, true);
        }
        changed |= forward(b, argument, equal.0) | forward(b, result, equal.1);
    }
    changed.then_some(())
}

/// The second region need not repeat the comparison that let it run.
pub(crate) fn fold_repeated_comparison(op: While, b: &mut Builder) -> Option<()> {
    let test = op.condition(b);
    let (known, mut repeats) = (test.condition(b).defined_by::<CmpI>(b)?, Vec::new());
    for (&value, &argument) in test.args(b).iter().zip(op.after(b).arguments(b)) {
        for usage in argument.uses(b) {
            let Some(again) = usage.user.cast::<CmpI>(b) else { continue };
            let (side, other) = (usage.position, 1 - usage.position);
            let is_same = known.operand(b, side) == value && known.operand(b, other) == again.operand(b, other);
            let holds = again.predicate(b) == known.predicate(b);
            if is_same && (holds || again.predicate(b) == known.predicate(b).inverted()) {
                repeats.push((again, holds));
            }
        }
    }
    repeats.first()?;
    for (again, holds) in repeats {
        let constant = arith::boolean(b, holds);
        b.replace(again, &[constant]);
    }
    Some(())
}

pub(crate) fn drop_unused_passed_values(op: While, b: &mut Builder) -> Option<()> {
    let is_used = |(argument, result): (&Value, &Value)| !argument.is_unused(b) || !result.is_unused(b);
    let keep = unless_all(op.after(b).arguments(b).iter().zip(op.results(b)).map(is_used))?;
    let (test, after) = (op.condition(b), op.after_block(b));
    retain_operands(b, *test, 1, &keep);
    b.retain_arguments(after, |position| keep[position]);
    retain_results(b, *op, &keep);
    Some(())
}

pub(crate) fn drop_unused_inits(op: While, b: &mut Builder) -> Option<()> {
    let keep = unless_all(op.before(b).arguments(b).iter().map(|argument| !argument.is_unused(b)))?;
    let (before, terminator) = (op.before_block(b), end(op.after_block(b), b));
    retain_operands(b, terminator, 0, &keep);
    retain_operands(b, *op, 0, &keep);
    b.retain_arguments(before, |position| keep[position]);
    Some(())
}

/// Makes the condition also pass `more` on, after the rest, and gives the new loop.
fn pass_also(op: While, b: &mut Builder, more: &[Value]) -> Option<While> {
    let (test, after, location) = (op.condition(b), op.after_block(b), b.location);
    let (passed, count) = ([test.args(b), more].concat(), op.results(b).len());
    test.set_args(b, &passed);
    b.types(more).into_iter().for_each(|ty| _ = b.add_argument(after, ty, location));
    let new = with_result_types(b, *op, &b.types(&passed));
    let results = new.results(b)[..count].to_vec();
    b.replace(op, &results);
    new.cast(b)
}

/// If the first region passes its own arguments on in another order, it passes them in theirs.
pub(crate) fn align_passed_values(op: While, b: &mut Builder) -> Option<()> {
    let (arguments, passed) = (op.before(b).arguments(b), op.condition(b).args(b));
    if arguments == passed || arguments.len() != passed.len() {
        return None;
    }
    let slots: FxHashMap<Value, usize> = passed.iter().copied().zip(0..).collect();
    let order: Vec<usize> = arguments.iter().map(|argument| slots.get(argument).copied()).collect::<Option<_>>()?;
    let (arguments, count) = (arguments.to_vec(), order.len());
    let new = pass_also(op, b, &arguments)?;
    for (position, slot) in order.into_iter().enumerate() {
        for values in [new.results(b), new.after(b).arguments(b)].map(|all| (all[slot], all[count + position])) {
            b.replace_uses(values.0, values.1);
        }
    }
    drop_unused_passed_values(new, &mut Builder::before(b, new));
    Some(())
}

/// An `scf.if` on the loop's own condition, just before the test, belongs in the second region.
pub(crate) fn move_branch_down(op: While, b: &mut Builder) -> Option<()> {
    let (test, before, after) = (op.condition(b), op.before_block(b), op.after_block(b));
    let branch = test.prev(b)?.cast::<If>(b).filter(|branch| branch.condition(b) == test.condition(b))?;
    if !branch.else_block(b).is_none_or(|block| is_bare(block, b)) {
        return None;
    }
    // Each time that a result is passed on counts by itself: the loop leaves with one value, and goes on with another.
    let taken: Vec<(usize, usize)> = (test.args(b).iter().enumerate())
        .filter_map(|(slot, value)| match value.definition(b) {
            Definition::Result(maker, position) if maker == *branch => Some((slot, position)),
            _ => None,
        })
        .collect();
    let (inside, mut seen): (Vec<Op>, _) = (branch.then_region(b).walk(b).collect(), FxHashSet::default());
    let operands = inside.iter().flat_map(|op| op.operands(b)).copied();
    let needed: Vec<Value> = operands.filter(|&value| value.block(b) == Some(before) && seen.insert(value)).collect();
    let count = op.results(b).len();
    pass_also(op, b, &needed)?;
    let copies: FxHashMap<Value, Value> = needed.into_iter().zip(after.arguments(b)[count..].iter().copied()).collect();
    for user in inside {
        let operands: Vec<_> = user.operands(b).iter().map(|value| *copies.get(value).unwrap_or(value)).collect();
        b.set_operands(user, &operands);
    }
    let (then, start) = (branch.then_block(b), InsertPoint::start(b, after));
    let yielded = inline_body(&mut b.at(start), then, &[]);
    for (slot, position) in taken {
        let (argument, otherwise) = (after.arguments(b)[slot], branch.else_yielded(b)[position]);
        b.replace_uses(argument, yielded[position]);
        b.set_operand(test, 1 + slot, otherwise);
    }
    b.erase(branch);
    Some(())
}
