//! What helps the innermost loops of a nest that gets no register tile.

use tahr_dialects::affine::{For, Store};
use tahr_ir::Ir;

use super::super::interchange::order_by_strides;
use super::super::nests::{holds_loops, loops_from_inside};
use super::super::{Transformed, interchange, listed, tile, unroll_and_jam, unroll_fully};
use super::Scheduler;
use super::estimate::{Place, Profile};

/// How many rounds run side by side, for sums and for recurrences, and the most ops of a nest for each.
const JAMMED_SUMS: (i64, usize) = (8, 40);
const JAMMED_RECURRENCES: (i64, usize) = (4, 80);
/// The most rounds of a loop that is replaced by copies of its body, and the most ops that these may have.
const TINY_LOOP: (u64, usize) = (4, 96);
/// The side of the squares in which a matrix is read or written across its rows.
const SQUARE: i64 = 64;

/// Whether a loop just inside `root` adds up what depends on `root` and what does not.
fn has_sums_to_jam(ir: &Ir, root: For, profile: &Profile) -> bool {
    let follows = |place: &Place, op: For| place.follows(profile.loops[&op].counter);
    let is_sum = |inner: For| {
        let is_total = |place: &Place| place.loops[0] == inner && !follows(place, inner) && place.op.is::<Store>(ir);
        !inner.results(ir).is_empty() || profile.hot().any(is_total)
    };
    let is_shared = |place: &Place| follows(place, place.loops[0]) && !follows(place, root) && is_sum(place.loops[0]);
    profile.hot().any(is_shared) && profile.hot().any(|place| place.loops.iter().all(|&op| follows(place, op)))
}

impl Scheduler<'_, '_> {
    /// Gives the vectoriser a long loop in place of a very short one.
    pub(super) fn unroll_tiny_loops(&mut self, root: For, profile: &Profile) -> bool {
        let (ir, mut count) = (&mut *self.job.ir, 0);
        for op in loops_from_inside(ir, *root).into_iter().filter(|&op| op != root) {
            let rounds = profile.loops[&op].range.constant_count().map_or(u64::MAX, |count| count as u64);
            let is_tiny = rounds <= TINY_LOOP.0 && op.walk(ir).count() * rounds as usize <= TINY_LOOP.1;
            count += usize::from(is_tiny && !holds_loops(ir, op) && unroll_fully(ir, op).is_ok());
        }
        if count > 0 {
            self.remark(root.location(self.job.ir), format_args!("has {count} of its inner loops unrolled fully"));
        }
        count > 0
    }

    pub(super) fn jam_recurrences(&mut self, root: For, profile: &Profile) -> bool {
        profile.has_recurrence(self.job.ir) && self.jam(root, profile, JAMMED_RECURRENCES)
    }

    /// Puts the loop with the shortest strides innermost, or else lets several sums advance side by side.
    pub(super) fn reorder(&mut self, band: &[For], profile: &Profile) -> bool {
        let (ir, root, last) = (&mut *self.job.ir, band[0], band[band.len() - 1]);
        if !holds_loops(ir, last) && root.results(ir).is_empty() {
            let (at, order) = (root.location(ir), order_by_strides(ir, band));
            let crosses = |place: &Place, op: For| {
                let (counter, is_large) =
                    (profile.loops[&op].counter, profile.footprint(ir, place, |_| true) > self.machine.cache_bytes);
                is_large && place.follows(counter) && !place.is_contiguous(ir, counter)
            };
            let is_contiguous = |place: &Place, op: For| place.is_contiguous(ir, profile.loops[&op].counter);
            let is_turned =
                |inner, outer| profile.hot().any(|place| crosses(place, inner) && is_contiguous(place, outer));
            let pair = &band[band.len() - 2..];
            if is_turned(pair[0], pair[1]) && is_turned(pair[1], pair[0]) {
                // Reading across rows costs less than writing across them.
                let stores_across = profile.hot().any(|place| place.op.is::<Store>(ir) && crosses(place, pair[1]));
                let swapped = stores_across.then(|| interchange(ir, pair, &[1, 0]).ok()).flatten();
                let made = tile(ir, swapped.as_ref().map_or(pair, |made| &made.loops), &[SQUARE; 2]);
                made.iter().for_each(|_| self.remark(at, format_args!("tiled for the cache: {SQUARE} x {SQUARE}")));
                return made.ok().or(swapped).is_some_and(|made| self.finish(made, 1));
            } else if !order.is_sorted()
                && let Ok(made) = interchange(ir, band, &order)
            {
                self.remark(at, format_args!("interchanged into the order {}", listed(&order, ", ")));
                return self.finish(made, 1);
            }
        }
        has_sums_to_jam(self.job.ir, root, profile) && self.jam(root, profile, JAMMED_SUMS)
    }

    fn jam(&mut self, root: For, profile: &Profile, (rounds, most_ops): (i64, usize)) -> bool {
        let (at, ir) = (root.location(self.job.ir), &mut *self.job.ir);
        let is_flat = profile.places.iter().all(|place| place.loops.len() <= 2);
        let is_fit =
            is_flat && root.walk(ir).nth(most_ops).is_none() && profile.loops[&root].count >= 4 * rounds as u64;
        let Some(made) = is_fit.then(|| unroll_and_jam(ir, root, rounds).ok()).flatten() else { return false };
        self.remark(at, format_args!("unrolled and jammed by {rounds}"));
        self.finish(made, usize::MAX)
    }

    /// Keeps sums in registers in the first `count` of the new loops, which hold the others.
    fn finish(&mut self, made: Transformed, count: usize) -> bool {
        let roots = made.loops.into_iter().take(count);
        let all: Vec<_> = roots.flat_map(|root| loops_from_inside(self.job.ir, *root)).collect();
        all.into_iter().for_each(|op| self.promote(op));
        true
    }
}
