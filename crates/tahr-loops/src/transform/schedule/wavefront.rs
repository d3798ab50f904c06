//! Wavefronts: several rounds of an outer loop sweep over the inner loops' range together, each a little behind the last.
//!
//! For a stencil the rounds are time steps, and a row is then used by all of them while it is in the cache. For a
//! recurrence along a row they are rows, and the processor can work on one while another waits for its last result.

use tahr_dialects::affine::For;
use tahr_ir::{AffineExpr, Builder, InsertPoint, Ir};

use super::super::inputs::mentions;
use super::super::nests::holds_loops;
use super::super::range::{End, Range, can_be_one};
use super::estimate::{Place, Profile};
use super::{Scheduler, only_loops};
use crate::analysis::{Basis, Nest};

/// The most rounds that sweep together, for the cache and for a recurrence.
const MOST_STEPS: u64 = 16;
const INTERLEAVED_ROWS: i64 = 6;
/// The longest lag between neighbouring sweeps.
const LONGEST_LAG: i64 = 8;
/// How far sweeps over single elements advance at a time, so that they can be vectorised.
const STRIDE_OF_ELEMENTS: i64 = 1024;

struct Wave {
    rounds: i64,
    lag: i64,
    stride: i64,
}

impl Scheduler<'_, '_> {
    pub(super) fn wavefront(&mut self, root: For, profile: &Profile) -> Option<()> {
        let (ir, time) = (&mut *self.job.ir, &profile.loops[&root]);
        let sweeps = only_loops(ir, root).filter(|sweeps| !sweeps.is_empty() && time.count > 1)?;
        let is_plain = |op: &For| {
            let range = &profile.loops[op].range;
            op.results(ir).is_empty() && range.step == 1 && !range.bounds().any(|bound| mentions(bound, time.counter))
        };
        let ranges = || sweeps.iter().map(|op| &profile.loops[op].range);
        let lower = End::Least.among(ranges().flat_map(|range| range.lower.clone()));
        let upper = End::Greatest.among(ranges().flat_map(|range| range.upper.clone()));
        (sweeps.iter().chain([&root]).all(is_plain) && can_be_one(&lower) && can_be_one(&upper)).then_some(())?;
        // The front would go on to the far end of a `min` or `max`, however short the sweeps are.
        ranges().all(|range| range.bounds().count() == 2).then_some(())?;

        let is_flat = !sweeps.iter().any(|&op| holds_loops(ir, op));
        let is_repeated = profile.hot().all(|place| !place.follows(time.counter));
        let bytes = |moves: &dyn Fn(For) -> bool| {
            let is_first = |place: &&Place| {
                profile.places.iter().find(|it| it.memref == place.memref).is_some_and(|it| it.op == place.op)
            };
            profile
                .places
                .iter()
                .filter(is_first)
                .fold(0, |sum, place| profile.footprint(ir, place, moves).saturating_add(sum))
        };
        let has_unknown_size = ranges().any(|range| range.constant_count().is_none());
        let overflows = is_repeated && (has_unknown_size || bytes(&|_| true) > 2 * self.machine.cache_bytes);
        // A recurrence waits for arithmetic, and would gain nothing from the cache.
        let recurs = profile.has_recurrence(ir);
        (if recurs { is_flat && sweeps.len() == 1 } else { overflows }).then_some(())?;

        let nest = Nest::new(ir, root);
        let mut lag = 0;
        for dependence in nest.dependences().ok()?.iter().filter(|it| !matches!(it.basis, Basis::Overlap(_))) {
            if dependence.carrier == Some(0) || dependence.distances.len() < 2 {
                lag = lag
                    .max(nest.distance(dependence, 1, 1).min.filter(|&least| least >= -LONGEST_LAG)?.saturating_neg());
            }
        }
        let wave = if recurs {
            // More than is needed makes the rows of a wave independent.
            Wave { rounds: INTERLEAVED_ROWS, lag: lag + 2, stride: 1 }
        } else {
            let row_bytes = bytes(&|op| op != root && !sweeps.contains(&op)).max(1);
            let rows = (self.machine.cache_bytes / 2 / row_bytes).max(8).saturating_sub(2);
            let rounds = (rows / (lag.max(1) as u64 * sweeps.len() as u64)).min(MOST_STEPS).min(time.count) as i64;
            let stride = if is_flat { STRIDE_OF_ELEMENTS } else { 1 };
            (rounds > 1).then_some(Wave { rounds, lag, stride })?
        };
        let overlaps = nest.check(ir, |dependence| matches!(dependence.basis, Basis::Overlap(_))).ok()?;
        self.versioner.version(ir, &[*root], &overlaps).ok()?;
        let at = root.location(ir);
        emit(ir, root, &sweeps, profile, (&lower, &upper), &wave);
        self.remark(at, format_args!("skewed: {} rounds sweep together, {} apart", wave.rounds, wave.lag));
        Some(())
    }
}

/// The loops stay, with narrower bounds, inside one over groups of rounds and one over the front's positions.
fn emit(
    ir: &mut Ir,
    root: For,
    sweeps: &[For],
    profile: &Profile,
    (lower, upper): (&[AffineExpr], &[AffineExpr]),
    wave: &Wave,
) {
    let (inputs, time, count) = (&mut profile.inputs.clone(), &profile.loops[&root], sweeps.len() as i64);
    let b = &mut Builder::before(ir, root);
    let (start, end) = (End::Least.as_one(b, inputs, lower), End::Greatest.as_one(b, inputs, upper));
    let groups = Range { step: wave.rounds, ..time.range.clone() }.emit(b, inputs, &[], |_, _, _| Vec::new());
    b.point = InsertPoint::Before(groups.terminator(b));
    let end = end + wave.lag * (wave.rounds * count - 1);
    let fronts = Range::new(vec![start], vec![end], wave.stride).emit(b, inputs, &[], |_, _, _| Vec::new());
    let inside = InsertPoint::Before(fronts.terminator(b));
    b.insert(*root, inside);
    let (group, front) = (inputs.dim(groups.induction_variable(b)), inputs.dim(fronts.induction_variable(b)));
    Range::new(vec![group], [&[group + wave.rounds], &time.range.upper[..]].concat(), 1).assign(b, inputs, root);
    for (position, op) in (0..).zip(sweeps) {
        let (own, first) = (&profile.loops[op].range, front - ((time.counter - group) * count + position) * wave.lag);
        let (lower, upper) = ([&[first], &own.lower[..]].concat(), [&[first + wave.stride], &own.upper[..]].concat());
        Range::new(lower, upper, 1).assign(b, inputs, *op);
    }
}
