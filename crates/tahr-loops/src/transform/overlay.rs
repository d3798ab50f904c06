//! Running several loops as one over the rounds that they all have, which fusing and jamming have in common.
//!
//! First each loop does by itself its rounds before the common ones, and last those after them. So a round of one loop
//! still comes before each round of a later loop whose counter is at least as great.

use tahr_dialects::affine::For;
use tahr_ir::{AffineExpr, Builder, Mapping, Value};

use super::inputs::{Inputs, difference};
use super::range::{End, Range, can_be_one, looked_up, offset_counter};

#[derive(Clone)]
pub(super) struct Member {
    pub(super) op: For,
    /// The common counter minus the loop's own.
    pub(super) shift: i64,
    /// The loop's range in terms of the common counter.
    pub(super) range: Range,
}

pub(super) fn are_same(ours: &[AffineExpr], theirs: &[AffineExpr]) -> bool {
    ours.len() == theirs.len() && ours.iter().all(|&a| theirs.iter().any(|&b| difference(a, b) == Some(0)))
}

pub(super) fn common_range(members: &[Member]) -> Range {
    let all =
        |side: fn(&Range) -> &[AffineExpr]| members.iter().flat_map(|member| side(&member.range)).copied().collect();
    Range::new(all(|range| &range.lower), all(|range| &range.upper), members[0].range.step)
}

/// Whether the counters keep step, and affine bounds can say where the common rounds start and end.
pub(super) fn can_overlay(members: &[Member]) -> bool {
    let common = common_range(members);
    members.iter().all(|Member { range, .. }| {
        let (starts_alike, ends_alike) = (are_same(&range.lower, &common.lower), are_same(&range.upper, &common.upper));
        let lead = || difference(range.first()?, common.first()?);
        range.step == common.step
            && (starts_alike || range.step == 1 || lead().is_some_and(|lead| lead % range.step == 0))
            && (can_be_one(&common.lower) || (starts_alike && (ends_alike || range.step == 1)))
            && (can_be_one(&common.upper) || ends_alike)
    })
}

/// Creates the loops for members that [`can_overlay`], and gives the common one. Each member is copied with its own
/// mapping, which learns its results. `fill` copies the bodies for a common round.
pub(super) fn overlay(
    b: &mut Builder,
    mut inputs: Inputs,
    members: &[Member],
    mappings: &mut [Mapping],
    fill: impl FnOnce(&mut Builder, &mut [Mapping]),
) -> For {
    let (common, mut start, mut end) = (common_range(members), None, None);
    let mut carried = Vec::<Vec<Value>>::new();
    for (member, mapping) in members.iter().zip(&mut *mappings) {
        let mut values = looked_up(mapping, member.op.inits(b));
        if !are_same(&member.range.lower, &common.lower) {
            let start = *start.get_or_insert_with(|| End::Greatest.as_one(b, &mut inputs, &common.lower));
            let before = Range { upper: [&member.range.upper[..], &[start]].concat(), ..member.range.clone() };
            values = before.map(|bound| bound - member.shift).copy_rounds(b, &inputs, member.op, mapping, &values);
        }
        carried.push(values);
    }

    let joint = common.emit(b, &inputs, &carried.concat(), |b, counter, mut arguments| {
        for (Member { op, shift, .. }, mapping) in members.iter().zip(&mut *mappings) {
            let own = op.induction_variable(b);
            mapping.insert(own, if own.is_unused(b) { counter } else { offset_counter(b, counter, -shift) });
            mapping.insert_all(op.iter_args(b), arguments.split_off(..op.results(b).len()).unwrap_or_default());
        }
        fill(b, mappings);
        members.iter().zip(&*mappings).flat_map(|(member, mapping)| looked_up(mapping, member.op.yielded(b))).collect()
    });

    let mut results = joint.results(b).to_vec().into_iter();
    for (member, mapping) in members.iter().zip(mappings) {
        let mut values: Vec<_> = results.by_ref().take(member.op.results(b).len()).collect();
        if !are_same(&member.range.upper, &common.upper) {
            let mut next = *end.get_or_insert_with(|| End::Least.as_one(b, &mut inputs, &common.upper));
            if common.step > 1 {
                let start = *start.get_or_insert_with(|| End::Greatest.as_one(b, &mut inputs, &common.lower));
                next = start + (next - start).ceil_div(common.step) * common.step;
            }
            let after = Range { lower: [&common.lower[..], &[next]].concat(), ..member.range.clone() };
            values = after.map(|bound| bound - member.shift).copy_rounds(b, &inputs, member.op, mapping, &values);
        }
        mapping.insert_all(member.op.results(b), &values);
    }
    joint
}
