//! Register tiles: which loops span one, and whether that is legal.
//!
//! Two loops of a band whose rounds are independent become the *rows* and the *columns* of a tile. All other loops run
//! once for a whole tile, with the columns side by side in vectors, and sums stay in registers. Each element is still
//! computed by the same operations in the same order, so no bit changes. There are no rows if they would share nothing.

use rustc_hash::FxHashSet;
use tahr_dialects::affine::{For, Load};
use tahr_ir::{AffineBinary, AffineExpr, AffineKind, Ir, Op};

use super::super::band::Band;
use super::super::inputs::{Inputs, mentions, slope};
use super::super::nests::loops_from_inside;
use super::estimate::{Place, Profile};
use super::promote::promote_cells;
use super::shape::Shape;
use super::variation::Variations;
use super::{Machine, Scheduler, only_loops, panels};
use crate::analysis::{Basis, Dependence, Distance, Nest};

/// The fewest rows that pay for copying what they share, if it cannot be loaded as vectors and if it can.
const ROWS_FOR_PACKING: [u64; 2] = [8, 48];
/// The most loops of a band that is looked at.
const DEEPEST_BAND: usize = 8;
/// How many rows of a matrix are read side by side, if each is read only once.
const STREAMS: u64 = 8;

pub(super) struct Plan {
    /// The loops of the band by their old depth: those that stay outside, the rows, the columns, and the rest.
    order: Vec<usize>,
    outside: usize,
    has_rows: bool,
    pub shape: Shape,
    /// The loads whose columns are first copied side by side.
    pub packed: Vec<Op>,
    /// How many rounds of the one inner loop are done for all tiles before the next, if that is worth it.
    pub block: Option<u64>,
    /// Whether the inner loop first has to be the whole body for that.
    wants_split: bool,
}

/// Whether every division is by a positive number.
pub(super) fn is_defined(expr: AffineExpr) -> bool {
    expr.nodes().all(|node| match *node.kind() {
        AffineKind::Binary(AffineBinary::Add | AffineBinary::Mul, ..) => true,
        AffineKind::Binary(_, _, divisor) => divisor.as_constant() > Some(0),
        _ => true,
    })
}

struct Candidates<'a> {
    ir: &'a Ir,
    band: &'a [For],
    profile: &'a Profile,
    machine: &'a Machine,
    /// For each loop of the band, whether no dependence joins two of its rounds.
    is_free: Vec<bool>,
    /// The accesses that have a dependence.
    dependent: FxHashSet<Op>,
}

impl Candidates<'_> {
    fn best(&self) -> Option<Plan> {
        let may_span = |&depth: &usize| self.is_free[depth] && self.profile.loops[&self.band[depth]].range.step == 1;
        let depths = || (0..self.band.len()).filter(may_span);
        let rows = |columns| depths().filter(move |&rows| rows != columns).map(Some).chain([None]);
        let plans = depths().flat_map(|columns| rows(columns).filter_map(move |rows| self.plan(rows, columns)));
        plans.min_by(|a, b| a.shape.cycles.total_cmp(&b.shape.cycles))
    }

    /// Whether the bounds of the loop at `depth` name the counter at `other`.
    fn is_bound_by(&self, depth: usize, other: usize) -> bool {
        let counter = self.profile.loops[&self.band[other]].counter;
        self.profile.loops[&self.band[depth]].range.bounds().any(|bound| mentions(bound, counter))
    }

    /// The new order of the band and how many loops stay outside the tile, if no bound has to change.
    fn order(&self, rows: Option<usize>, columns: usize) -> Option<(Vec<usize>, usize)> {
        let (mut outside, mut inside) = (Vec::new(), Vec::new());
        for depth in (0..self.band.len()).filter(|&depth| depth != columns && Some(depth) != rows) {
            let is_ready = (0..depth).all(|other| outside.contains(&other) || !self.is_bound_by(depth, other));
            if self.is_free[depth] && is_ready { &mut outside } else { &mut inside }.push(depth);
        }
        let count = outside.len();
        let order: Vec<_> = outside.into_iter().chain(rows).chain([columns]).chain(inside).collect();
        let is_in_scope = |new: usize| order[new..].iter().all(|&later| !self.is_bound_by(order[new], later));
        (0..order.len()).all(is_in_scope).then_some((order, count))
    }

    fn plan(&self, rows: Option<usize>, columns: usize) -> Option<Plan> {
        let (ir, profile, root) = (self.ir, self.profile, self.band[0]);
        let (order, outside) = self.order(rows, columns)?;
        let around: Vec<For> = order[..outside + 1 + rows.iter().len()].iter().map(|&depth| self.band[depth]).collect();
        let (rows, columns) = (rows.map(|depth| self.band[depth]), self.band[columns]);
        let (row, column) = (rows.map(|op| &profile.loops[&op]), &profile.loops[&columns]);
        let inner = |place: &Place| place.loops.iter().copied().filter(|op| !around.contains(op)).collect::<Vec<_>>();
        let innermost = *inner(profile.hot().next()?).first()?;
        let is_shared =
            |place: &Place| place.follows(column.counter) && row.is_some_and(|row| !place.follows(row.counter));
        if let Some(row) = row {
            // The columns of one row must hold those of all before it, or of all after it.
            let moves = |bounds: &[AffineExpr]| bounds.iter().any(|&bound| mentions(bound, row.counter));
            let is_straight = |bounds: &[AffineExpr]| matches!(*bounds, [only] if slope(only, row.counter).is_some());
            let is_nested = match [&column.range.lower, &column.range.upper] {
                [lower, upper] if moves(lower) => is_straight(lower) && !moves(upper),
                [_, upper] => !moves(upper) || is_straight(upper),
            };
            (is_nested && row.count > 1 && profile.hot().any(is_shared)).then_some(())?;
        }

        let mut packed = Vec::new();
        for place in profile.places.iter().filter(|place| place.follows(column.counter)) {
            let is_contiguous = place.is_contiguous(ir, column.counter);
            let pays = is_shared(place) && row?.count >= ROWS_FOR_PACKING[usize::from(is_contiguous)];
            if pays && inner(place) == [innermost] && self.can_pack(place, innermost) {
                packed.push(place.op);
            } else if !is_contiguous {
                return None;
            }
        }
        let variations = Variations::of(ir, root, rows, columns)?;
        // An access that takes the counter and ignores it, as `%A[%j - %j]` does, would be taken for a vector.
        let agrees = |place: &Place| variations.among(place.op.operands(ir)).by_lane == place.follows(column.counter);
        profile.places.iter().all(agrees).then_some(())?;
        let shape = Shape::choose(ir, (root, innermost), (row, column), (profile, &variations), self.machine)?;

        let is_large = |place: &Place| profile.footprint(ir, place, |_| true) > 2 * self.machine.cache_bytes;
        let bytes = profile.hot().map(|place| place.element_bytes(ir)).max()?;
        let block = match (rows, packed.len() as u64) {
            (None, _) => (around.len() == self.band.len() || self.is_all_of_body(innermost, &around))
                .then_some(STREAMS)
                .filter(|_| profile.hot().any(|place| inner(place).len() == 1 && is_large(place))),
            (_, 0) => None,
            (_, panels) => {
                Some((self.machine.cache_bytes / 4 / (panels * bytes * shape.columns() as u64)).max(STREAMS))
            }
        };
        let rounds = &profile.loops[&innermost];
        let is_long = |block: &u64| rounds.range.constant_count().is_none() || rounds.count > *block;
        let block = block.filter(is_long).filter(|_| rounds.range.step == 1 && innermost.results(ir).is_empty());
        let is_alone = self.is_all_of_body(innermost, &around);
        let wants_split = block.is_some() && !is_alone && rows.is_none();
        let block = block.filter(|_| is_alone);
        Some(Plan { order, outside, has_rows: rows.is_some(), shape, packed, block, wants_split })
    }

    /// Whether `inner` is all that the loops `around` will hold, with bounds that are known before them.
    fn is_all_of_body(&self, inner: For, around: &[For]) -> bool {
        let is_only = match self.band.len() - around.len() {
            0 => only_loops(self.ir, self.band[self.band.len() - 1]).is_some_and(|loops| loops == [inner]),
            count => count == 1 && self.band.contains(&inner),
        };
        is_only && self.profile.loops[&inner].range.bounds().all(|bound| self.is_known_early(bound, inner))
    }

    /// Whether `expr` needs only values from outside the band, its counters and that of `inner`.
    fn is_known_early(&self, expr: AffineExpr, inner: For) -> bool {
        let is_counter = |value| self.band.iter().chain([&inner]).any(|op| op.induction_variable(self.ir) == value);
        self.profile
            .inputs
            .values(expr)
            .all(|value| is_counter(value) || !value.is_defined_inside(self.ir, *self.band[0]))
    }

    /// Whether a load runs in every round of `inner`, and reads what the nest does not change.
    fn can_pack(&self, place: &Place, inner: For) -> bool {
        let (ir, range) = (self.ir, &self.profile.loops[&inner].range);
        let around = place.op.ancestors(ir).take_while(|&op| op != *self.band[0]);
        place.op.is::<Load>(ir)
            && !self.dependent.contains(&place.op)
            && around.filter(|&op| op != place.op).all(|op| op.is::<For>(ir))
            && range.step == 1
            && range.bounds().chain(place.subscripts.iter().copied()).all(|expr| self.is_known_early(expr, inner))
    }
}

/// Gives the loops of `band` in `order`. No bound may name a counter that is then further in.
fn permute(ir: &mut Ir, loops: &[For], order: &[usize]) -> Option<Vec<For>> {
    let (band, inputs) = (Band::new(ir, loops).ok()?, &mut Inputs::default());
    let old = band.ranges(ir, inputs).ok()?;
    Some(band.permute(ir, inputs, &old, order))
}

impl Scheduler<'_, '_> {
    pub(super) fn tile(&mut self, band: &[For], profile: &Profile, may_split: bool) -> bool {
        let Some((plan, nest)) = self.choose_tile(band, profile) else { return false };
        if plan.wants_split && may_split && self.split(band) {
            return true;
        }
        let (at, ir) = (band[0].location(self.job.ir), &mut *self.job.ir);
        let Ok(overlaps) = nest.check(ir, |dependence| matches!(dependence.basis, Basis::Overlap(_))) else {
            return false;
        };
        if self.versioner.version(ir, &[*band[0]], &overlaps).is_err() {
            return false;
        }
        let Some(loops) = permute(ir, band, &plan.order) else { return false };
        let (rows, columns) =
            (Some(loops[plan.outside]).filter(|_| plan.has_rows), loops[plan.outside + usize::from(plan.has_rows)]);
        for inner in loops_from_inside(ir, *columns).into_iter().filter(|&inner| inner != columns) {
            promote_cells(ir, inner, None);
        }
        panels::emit(ir, rows, columns, &plan, self.machine.least_work);
        loops[..plan.outside].iter().for_each(|&op| crate::threads::mark_independent(ir, *op));

        let mut how =
            format!("{} x {} elements in vectors of {}", plan.shape.rows, plan.shape.columns(), plan.shape.lanes);
        how.extend((!plan.packed.is_empty()).then(|| format!(", {} operand packed", plan.packed.len())));
        how.extend(plan.block.map(|rounds| format!(", in blocks of {rounds} terms")));
        how.extend((!overlaps.is_empty()).then_some(", behind a run-time overlap test"));
        self.remark(at, format_args!("tiled for registers: {how}"));
        true
    }

    fn choose_tile(&self, band: &[For], profile: &Profile) -> Option<(Plan, Nest)> {
        let ir = &*self.job.ir;
        let bounds = profile.loops.values().flat_map(|rounds| rounds.range.bounds());
        let mut exprs = bounds.chain(profile.places.iter().flat_map(|place| place.subscripts.iter().copied()));
        let has_bounds = || Band::new(ir, band).and_then(|band| band.ranges(ir, &mut Inputs::default())).is_ok();
        (band.len() <= DEEPEST_BAND && band[0].results(ir).is_empty() && exprs.all(is_defined) && has_bounds())
            .then_some(())?;

        // What would be done if nothing depended on anything tells whether the dependences are worth finding.
        let hoped = |op: &For| {
            profile.places.iter().all(|place| place.op.is::<Load>(ir) || place.follows(profile.loops[op].counter))
        };
        let (is_free, machine) = (band.iter().map(hoped).collect(), &self.machine);
        let mut candidates = Candidates { ir, band, profile, machine, is_free, dependent: FxHashSet::default() };
        candidates.best()?;
        let nest = Nest::new(ir, band[0]);
        let is_sure = |dependence: &&Dependence| !matches!(dependence.basis, Basis::Overlap(_));
        for dependence in nest.dependences().ok()?.iter().filter(is_sure) {
            candidates.dependent.extend([dependence.source, dependence.sink].map(|access| nest.accesses()[access].op));
            for (depth, is_free) in candidates.is_free.iter_mut().enumerate() {
                *is_free &= dependence.distances.get(depth) == Some(&Distance::ZERO);
            }
        }
        Some((candidates.best()?, nest))
    }
}
