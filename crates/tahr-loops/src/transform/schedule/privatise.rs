//! A scratch row that every round of a loop fills before it reads it gets a copy for each round.
//!
//! The rounds then no longer depend on one another through it, so the loop can be split and tiled, and a loop around
//! it can run on threads.

use tahr_dialects::affine::{For, Load, Store};
use tahr_dialects::memref;
use tahr_ir::{AffineExpr, Builder, InsertPoint, Ir, Type};

use super::super::inputs::Inputs;
use super::super::range::{LARGEST_STEP, Range};
use super::estimate::{Place, Profile};
use super::{Scheduler, only_loops};
use crate::analysis::{Basis, Dependence, Nest, Overlap};
use crate::threads::mark_independent;

/// The most bytes of all copies, as a multiple of the cache's size.
const MOST_CACHES: u64 = 2;

/// The accesses of a row that loops with one range each touch at their own counter, the first with a sure store.
fn scratch<'p>(ir: &Ir, profile: &'p Profile, sweeps: &[For], first: &'p Place) -> Option<Vec<&'p Place>> {
    let range =
        |op: &For| Some(&profile.loops[op].range).filter(|range| range.step == 1).map(|it| (&it.lower, &it.upper));
    let own = sweeps.iter().find(|&&sweep| first.op.parent(ir) == Some(*sweep) && first.op.is::<Store>(ir))?;
    let is_at_counter = |place: &&Place| {
        let sweep = place.loops.iter().find(|op| sweeps.contains(op));
        sweep.is_some_and(|op| place.subscripts == [profile.loops[op].counter] && range(op) == range(own))
    };
    let places: Vec<_> = profile.places.iter().filter(|place| place.memref == first.memref).collect();
    (range(own).is_some() && places[0].op == first.op && places.iter().all(is_at_counter)).then_some(places)
}

/// The memrefs that must not overlap if nothing else is to touch the row, and nothing else to tie the rounds together.
fn tied_only_by(ir: &Ir, root: For, places: &[&Place]) -> Option<Vec<Overlap>> {
    let nest = Nest::new(ir, root);
    let is_own = |access: usize| places.iter().any(|place| place.op == nest.accesses()[access].op);
    let stands = |dependence: &Dependence| match (is_own(dependence.source), is_own(dependence.sink)) {
        (false, false) => dependence.carrier == Some(0) || matches!(dependence.basis, Basis::Overlap(_)),
        (source, sink) => source != sink,
    };
    nest.check(ir, stands).ok()
}

/// The loop that holds only `root` and whose rounds share only the row, with the number of rounds after the present one.
fn free_parent(ir: &Ir, root: For, places: &[&Place], inputs: &mut Inputs) -> Option<(For, AffineExpr)> {
    let parent = root.parent(ir)?.cast::<For>(ir).filter(|parent| parent.results(ir).is_empty())?;
    let range = Range::of(ir, parent, inputs).ok().filter(|range| range.step == 1)?;
    let rounds = range.constant_count().filter(|&rounds| rounds <= LARGEST_STEP)?;
    let is_free = only_loops(ir, parent)? == [root] && tied_only_by(ir, parent, places)?.is_empty();
    is_free.then_some((parent, range.first()? + (rounds - 1) - inputs.dim(parent.induction_variable(ir))))
}

impl Scheduler<'_, '_> {
    pub(super) fn privatise(&mut self, root: For, profile: &Profile) -> Option<()> {
        let (ir, rounds) = (&mut *self.job.ir, &profile.loops[&root]);
        let sweeps = only_loops(ir, root).filter(|_| root.results(ir).is_empty() && rounds.range.step == 1)?;
        let places = profile.places.iter().find_map(|first| scratch(ir, profile, &sweeps, first))?;
        let (row, columns) = (places[0].memref, &profile.loops[&places[0].loops[0]]);
        let (height, width) = (rounds.range.constant_count()?, columns.range.constant_count()?);
        let corner = [rounds.range.first()?, columns.range.first().filter(|first| first.as_constant().is_some())?];
        let bytes = places[0].element_bytes(ir).saturating_mul(height as u64).saturating_mul(width as u64);
        let fits = (1..=MOST_CACHES * self.machine.cache_bytes).contains(&bytes);
        (fits && !row.is_defined_inside(ir, *root) && profile.has_reuse_in(&[root], ir)).then_some(())?;

        let (overlaps, inputs) = (tied_only_by(ir, root, &places)?, &mut profile.inputs.clone());
        let parent = overlaps.is_empty().then(|| free_parent(ir, root, &places, inputs)).flatten();
        self.versioner.version(ir, &[*root], &overlaps).ok()?;

        let (at, b) = (root.location(ir), &mut Builder::before(ir, root));
        let copies = memref::Alloc::build(b, Type::memref(&[height, width], row.ty(b).scalar()), &[], &[]);
        let copies = copies.set_alignment(b, Some(64)).result(b);
        let place = |inputs: &Inputs, round: AffineExpr, column: AffineExpr| {
            inputs.applied(&[round - corner[0], column - corner[1]])
        };
        for access in places {
            let (to, b) =
                (place(inputs, rounds.counter, access.subscripts[0]), &mut b.at(InsertPoint::Before(access.op)));
            let new = match access.op.cast::<Store>(b) {
                Some(store) => *Store::build(b, store.value(b), copies, &to.operands, to.map.intern()),
                None => *Load::build(b, copies, &to.operands, to.map.intern()),
            };
            let results = new.results(b).to_vec();
            b.replace(access.op, &results);
        }
        b.point = InsertPoint::after(b, *root);
        let mut end = corner[1] + width;
        if let Some((parent, rounds_left)) = parent {
            // Only its last round leaves values in the row.
            end = end - rounds_left * width;
            mark_independent(b, *parent);
        }
        Range::new(vec![corner[1]], vec![end], 1).emit(b, &inputs.clone(), &[], |b, column, _| {
            let column = inputs.dim(column);
            let (from, to) = (place(inputs, corner[0] + (height - 1), column), inputs.applied(&[column]));
            let value = Load::emit(b, copies, &from.operands, from.map.intern());
            Store::build(b, value, row, &to.operands, to.map.intern());
            Vec::new()
        });
        memref::Dealloc::build(b, copies);
        self.remark(at, "has a copy of its scratch row for each round");
        Some(())
    }
}
