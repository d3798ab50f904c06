//! Doing a loop's rounds several at a time, which unrolling and jamming have in common.

use tahr_dialects::affine::{For, If, Yield};
use tahr_ir::{AffineExpr, Builder, Constraint, IntegerSet, Ir, Mapping, Value};

use super::inputs::Inputs;
use super::range::Range;
use super::{Declinable, check_factor};
use crate::analysis::Obstacle;

/// The most ops that the copies of a body may have together.
const MOST_COPIED_OPS: i64 = 1 << 18;

pub(super) fn check_growth(ir: &Ir, op: For, copies: i64) -> Declinable<()> {
    match (op.walk(ir).count() as i64).checked_mul(copies).is_some_and(|total| total <= MOST_COPIED_OPS) {
        true => Ok(()),
        false => Err(Obstacle::new(format!("{copies} copies of its body would be more than {MOST_COPIED_OPS} ops"))),
    }
}

pub(super) fn check_groups(ir: &Ir, op: For, range: &Range, factor: i64) -> Declinable<()> {
    check_factor(factor)?;
    check_growth(ir, op, factor)?;
    if range.constant_count().is_some_and(|count| count < factor) {
        return Err(Obstacle::new(format!("it has fewer than {factor} rounds")));
    }
    check_factor(range.step * factor)
}

/// Creates an `affine.if` that asks whether none of `conditions` is negative.
pub(super) fn choose(
    b: &mut Builder,
    inputs: &Inputs,
    conditions: &[AffineExpr],
    like: &[Value],
    fill_then: impl FnOnce(&mut Builder) -> Vec<Value>,
    fill_else: impl FnOnce(&mut Builder) -> Vec<Value>,
) -> Vec<Value> {
    let (applied, types) = (inputs.applied(conditions), b.types(like));
    let constraints = applied.map.results().iter().map(|&result| (result, Constraint::NonNegative));
    let set = IntegerSet::new(applied.map.dims(), applied.map.symbols(), constraints);
    let op = If::build(b, &types, &applied.operands, set.intern());
    let [first, second] = [op.then_region(b), op.else_region(b)].map(|region| b.new_block(region, &[]));
    let values = fill_then(&mut b.at_end(first));
    Yield::build(&mut b.at_end(first), &values);
    let values = fill_else(&mut b.at_end(second));
    Yield::build(&mut b.at_end(second), &values);
    op.results(b).to_vec()
}

/// The loops that take the place of one.
pub(super) struct Grouped {
    /// Each of its rounds does a group.
    pub(super) main: For,
    /// The loop after it, if rounds may be left over and are not done inside `main`.
    pub(super) rest: Option<For>,
}

/// Replaces `op` by a loop that does `factor` rounds in each, and by copies of `op` for the rounds that are left.
/// `fill` gets the first counter of a group and the carried values.
pub(super) fn in_groups(
    ir: &mut Ir,
    op: For,
    (inputs, range): (&Inputs, &Range),
    factor: i64,
    fill: impl FnOnce(&mut Builder, Value, &[Value]) -> Vec<Value>,
) -> Grouped {
    let (inits, stride, counts) = (op.inits(ir).to_vec(), range.step * factor, range.counts());
    let b = &mut Builder::before(ir, op);
    let whole = Range { step: stride, ..range.clone() };
    let (main, results) = if counts.iter().all(|count| count.is_multiple_of(factor)) {
        let main = whole.emit(b, inputs, &inits, fill);
        (main, main.results(b).to_vec())
    } else if let (Some(first), &[count]) = (range.first(), &counts[..]) {
        let split = first + count.floor_div(factor) * stride;
        let main = Range { upper: vec![split], ..whole }.emit(b, inputs, &inits, fill);
        // In a range that is empty, `split` lies before the first round.
        let lower = if inputs.is_natural(b, count) { vec![split] } else { vec![split, first] };
        let (rest, so_far) = (Range::new(lower, range.upper.clone(), range.step), main.results(b).to_vec());
        (main, rest.copy_rounds(b, inputs, op, &mut Mapping::default(), &so_far))
    } else {
        // Where the groups end is not an affine bound, so each round asks whether its group is whole.
        let main = whole.emit(b, inputs, &inits, |b, counter, carried| {
            let mut inputs = inputs.clone();
            let first = inputs.dim(counter);
            let room: Vec<_> = range.upper.iter().map(|&upper| upper - first - (stride - range.step + 1)).collect();
            let rest = Range::new(vec![first], range.upper.clone(), range.step);
            let do_rest = |b: &mut Builder| rest.copy_rounds(b, &inputs, op, &mut Mapping::default(), carried);
            choose(b, &inputs, &room, carried, |b| fill(b, counter, carried), do_rest)
        });
        (main, main.results(b).to_vec())
    };
    let has_rest = range.constant_count().is_none_or(|count| count % factor > 1);
    let rest = op.prev(b).and_then(|last| last.cast::<For>(b)).filter(|last| has_rest && **last != *main);
    for &(name, value) in op.attributes(b) {
        b.set_attr(main, name, Some(value));
    }
    b.replace(op, &results);
    Grouped { main, rest }
}
