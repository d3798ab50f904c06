//! How often the accesses of a nest run, and where they go.

use rustc_hash::FxHashMap;
use tahr_dialects::affine::{For, Load, Store};
use tahr_ir::{AffineExpr, Ir, Op, Value};

use super::super::inputs::{Inputs, difference, mentions, replaced, slope};
use super::super::range::Range;

/// The rounds that a loop is taken to have if its bounds do not tell.
const USUAL_ROUNDS: u64 = 1000;

/// Whether the next value of `counter` gives the next element in memory.
pub(super) fn is_contiguous(ir: &Ir, memref: Value, subscripts: &[AffineExpr], counter: AffineExpr) -> bool {
    let layout = memref.ty(ir).as_memref().and_then(|ty| ty.strided_layout());
    let Some((&last, outer)) = subscripts.split_last() else { return false };
    layout.is_some_and(|layout| layout.strides.last() == Some(&1))
        && slope(last, counter) == Some(1)
        && !outer.iter().any(|&subscript| mentions(subscript, counter))
}

pub(super) struct Place {
    pub op: Op,
    pub memref: Value,
    pub subscripts: Vec<AffineExpr>,
    /// The nest's loops around it, the innermost first.
    pub loops: Vec<For>,
    runs: u64,
}

impl Place {
    pub fn follows(&self, counter: AffineExpr) -> bool {
        self.subscripts.iter().any(|&subscript| mentions(subscript, counter))
    }

    pub fn is_contiguous(&self, ir: &Ir, counter: AffineExpr) -> bool {
        is_contiguous(ir, self.memref, &self.subscripts, counter)
    }

    pub fn element_bytes(&self, ir: &Ir) -> u64 {
        self.memref.ty(ir).scalar().width().map_or(8, |width| width.div_ceil(8).into())
    }
}

pub(super) struct Rounds {
    pub counter: AffineExpr,
    pub range: Range,
    /// Exact if the bounds tell, and else a guess.
    pub count: u64,
}

pub(super) struct Profile {
    pub inputs: Inputs,
    pub loops: FxHashMap<For, Rounds>,
    /// The affine loads and stores.
    pub places: Vec<Place>,
    /// How often they run in all.
    pub work: u64,
}

impl Profile {
    pub fn of(ir: &Ir, root: For) -> Option<Self> {
        let mut profile = Self { inputs: Inputs::default(), loops: Default::default(), places: Vec::new(), work: 0 };
        for op in root.walk(ir) {
            if let Some(op) = op.cast::<For>(ir) {
                let range = Range::of(ir, op, &mut profile.inputs).ok()?;
                let most = range.counts().iter().filter_map(|count| count.as_constant()).min();
                let count = most.map_or(USUAL_ROUNDS, |count| count.max(0) as u64);
                let counter = profile.inputs.dim(op.induction_variable(ir));
                profile.loops.insert(op, Rounds { counter, range, count });
            } else if op.is::<Load>(ir) || op.is::<Store>(ir) {
                let (memref, subscripts) = profile.inputs.place(ir, op)?;
                let around = op.ancestors(ir).take_while(|&outer| Some(outer) != root.parent(ir));
                let loops: Vec<For> = around.filter_map(|outer| outer.cast(ir)).collect();
                let runs = loops.iter().fold(1, |runs, op| profile.loops[op].count.saturating_mul(runs));
                profile.work = profile.work.saturating_add(runs);
                profile.places.push(Place { op, memref, subscripts, loops, runs });
            }
        }
        Some(profile)
    }

    /// The accesses that run about as often as any.
    pub fn hot(&self) -> impl Iterator<Item = &Place> {
        let most = self.places.iter().map(|place| place.runs).max().unwrap_or(0);
        self.places.iter().filter(move |place| place.runs > most / 2)
    }

    /// How many bytes `place` touches while the loops for which `moves` holds run.
    pub fn footprint(&self, ir: &Ir, place: &Place, moves: impl Fn(For) -> bool) -> u64 {
        let spans = place.loops.iter().filter(|&&op| moves(op) && place.follows(self.loops[&op].counter));
        spans.fold(place.element_bytes(ir), |bytes, op| bytes.saturating_mul(self.loops[op].count))
    }

    /// Whether a loop of `band` reads again and again what two other loops range over.
    pub fn has_reuse_in(&self, band: &[For], ir: &Ir) -> bool {
        self.hot().any(|place| {
            let (moving, still): (Vec<For>, Vec<For>) =
                place.loops.iter().partition(|op| place.follows(self.loops[op].counter));
            place.op.is::<Load>(ir) && moving.len() >= 2 && still.iter().any(|op| band.contains(op))
        })
    }

    /// Whether an innermost loop reads what its round before has stored.
    pub fn has_recurrence(&self, ir: &Ir) -> bool {
        self.hot().filter(|store| store.op.is::<Store>(ir)).any(|store| {
            let counter = self.loops[&store.loops[0]].counter;
            let is_from_before = |(&read, &written): (&AffineExpr, &AffineExpr)| {
                difference(read, replaced(written, &[(counter, counter - 1)])) == Some(0)
            };
            let mut loads = self.places.iter().filter(|load| load.memref == store.memref && load.op.is::<Load>(ir));
            store.follows(counter)
                && loads.any(|load| load.subscripts.iter().zip(&store.subscripts).all(is_from_before))
        })
    }
}
