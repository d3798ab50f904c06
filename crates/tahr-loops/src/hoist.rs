//! Moving what does the same in every iteration out of an `affine.for`, loads and stores included.
//!
//! What touches memory or may trap must not run unless the loop does. Where that is in doubt, it moves behind a test of
//! the bounds, together with the loop.

use rustc_hash::{FxHashMap, FxHashSet};
use tahr_dialects::{affine, arith};
use tahr_ir::{Builder, Diagnostic, EffectKind, InsertPoint, Ir, Op, Result, Traits, Value};
use tahr_rewrite::{Job, PassDef};

use crate::analysis::{
    MAX_DEPTH, Nest, Obstacle, Overlap, Search, Target, Versioner, behind_tests, remark, wrap_in_if,
};
use crate::queries::heights;

/// Runs [`hoist_invariants`] on every `affine.for`, the inner ones first.
pub static AFFINE_LICM: PassDef =
    PassDef::new("affine-loop-invariant-code-motion", "Moves invariant ops, loads and stores out of affine loops", run)
        .on_functions();

fn run(job: &mut Job) -> Result {
    // That moves each pure op all the way at once, which keeps the time linear in a deep nest.
    job.delegate(&tahr_rewrite::transforms::LICM, &[])?;
    let mut versioner = Versioner::default();
    for op in shallow_loops(job.ir, job.root) {
        for note in hoist(job.ir, op, &mut versioner) {
            job.remark(note.location(), note.message());
        }
    }
    Ok(())
}

/// The loops that the analysis can see to the bottom of, the inner ones first. In a deeper nest, ever more ops could
/// climb through ever more loops.
fn shallow_loops(ir: &Ir, root: Op) -> Vec<affine::For> {
    let heights = heights(ir, root);
    root.walk_post_order(ir)
        .filter_map(|op| op.cast::<affine::For>(ir))
        .filter(|op| heights[&**op] <= MAX_DEPTH)
        .collect()
}

/// Moves the invariant ops of a loop's body in front of it, behind a run-time test if memrefs may overlap. Gives a
/// remark for each op with invariant operands that touches memory: that it moved, or why it did not.
pub fn hoist_invariants(ir: &mut Ir, op: affine::For) -> Vec<Diagnostic> {
    hoist(ir, op, &mut Versioner::default())
}

#[derive(Default)]
struct Plan {
    moved: Vec<Op>,
    overlaps: Vec<Overlap>,
    remarks: Vec<Diagnostic>,
}

fn hoist(ir: &mut Ir, op: affine::For, versioner: &mut Versioner) -> Vec<Diagnostic> {
    let nest = Nest::new(ir, op);
    let mut chosen = plan(ir, op, &nest, None);
    // A test further out runs less often, and lets the ops move on.
    let may_test_before = |outer: &Op| {
        outer.is::<affine::For>(ir) && chosen.overlaps.iter().all(|overlap| overlap.is_known_before(ir, *outer))
    };
    let outermost = op.ancestors(ir).take(MAX_DEPTH).take_while(may_test_before).last().unwrap_or(*op);
    if let Err(refusal) = versioner.version(ir, &[outermost], &chosen.overlaps) {
        chosen = plan(ir, op, &nest, Some(&refusal));
    }
    let may_trap = chosen.moved.iter().any(|moved| !moved.is_speculatable(ir));
    if may_trap && !Search::new(&nest, 0).is_sure_to_run(*op) {
        let b = &mut Builder::before(ir, op);
        let (runs, inits) = (runs(b, op), op.inits(b).to_vec());
        wrap_in_if(b, runs, &[*op], |_, _| inits);
    }
    chosen.moved.into_iter().for_each(|moved| ir.insert(moved, InsertPoint::Before(*op)));
    chosen.remarks
}

/// Whether the loop has an iteration.
fn runs(b: &mut Builder, op: affine::For) -> Value {
    let [(lower, from), (upper, to)] = op.bounds(b).map(|(map, operands)| (map, operands.to_vec()));
    let (lower, upper) = (affine::Max::emit(b, &from, lower), affine::Min::emit(b, &to, upper));
    arith::CmpI::emit(b, lower, upper, arith::IntPredicate::Slt)
}

/// With a `refusal`, which says why there can be no run-time test, it does without.
fn plan(ir: &Ir, op: affine::For, nest: &Nest, refusal: Option<&Obstacle>) -> Plan {
    let (body, mut plan) = (op.body(ir), Plan::default());
    let in_body =
        |inner: Op| std::iter::once(inner).chain(inner.ancestors(ir)).find(|outer| outer.block(ir) == Some(body));
    let mut accesses_in: FxHashMap<Option<Op>, Vec<usize>> = FxHashMap::default();
    for (position, access) in nest.accesses().iter().enumerate() {
        accesses_in.entry(in_body(access.op)).or_default().push(position);
    }
    // These may keep control from reaching what follows them, or show that it has come so far.
    let unknown = nest.accesses().iter().filter(|access| !matches!(access.target, Target::Memref(_)));
    let endless = nest.loops()[1.min(nest.loops().len())..].iter().filter(|inner| inner.counter.is_none());
    let barriers = unknown.map(|access| access.op).chain(endless.map(|inner| inner.op));
    let barriers: FxHashSet<_> = barriers.chain(nest.unentered.iter().copied()).filter_map(in_body).collect();

    let mut varying: FxHashSet<Value> = body.arguments(ir).iter().copied().collect();
    let mut search = Search::new(nest, nest.accesses().len());
    let (mut has_moved, mut barrier) = (vec![false; nest.accesses().len()], None);
    for inner in body.ops(ir).filter(|inner| !inner.has(ir, Traits::Terminator) && !nest.loops().is_empty()) {
        barrier = barrier.or(barriers.get(&inner));
        let own = accesses_in.get(&Some(inner)).map_or(&[][..], Vec::as_slice);
        let verdict = (!barriers.contains(&inner) && is_invariant(ir, inner, &varying)).then(|| {
            let overlaps = rule_out_conflicts(ir, nest, &mut search, own, &has_moved)?;
            match (refusal, barrier) {
                (Some(refusal), _) if !overlaps.is_empty() => Err(refusal.clone()),
                (_, Some(barrier)) if !inner.is_speculatable(ir) => {
                    Err(Obstacle::new(format!("it must not overtake '{}'", barrier.name(ir))))
                }
                _ => Ok(overlaps),
            }
        });
        if let Some(verdict) = verdict.as_ref().filter(|_| !own.is_empty()) {
            let outcome = match verdict {
                Ok(overlaps) => format!("hoisted{}", behind_tests(overlaps.len())),
                Err(why) => format!("not hoisted: {why}"),
            };
            plan.remarks.push(remark(inner.location(ir), format_args!("{} {outcome}", inner.name(ir))));
        }
        if let Some(Ok(overlaps)) = verdict {
            own.iter().for_each(|&access| has_moved[access] = true);
            plan.moved.push(inner);
            plan.overlaps.extend(overlaps);
        } else {
            varying.extend(inner.results(ir));
        }
    }
    Plan { overlaps: Overlap::sorted(plan.overlaps), ..plan }
}

fn is_invariant(ir: &Ir, op: Op, varying: &FxHashSet<Value>) -> bool {
    op.walk(ir).all(|inner| inner.operands(ir).iter().all(|operand| !varying.contains(operand)))
        && op.all_effects(ir, |effect| matches!(effect.kind, EffectKind::Read | EffectKind::Write))
}

/// What it takes for `own`, the accesses of one op, to run once before all that stay in the loop.
fn rule_out_conflicts(
    ir: &Ir,
    nest: &Nest,
    search: &mut Search,
    own: &[usize],
    has_moved: &[bool],
) -> Result<Vec<Overlap>, Obstacle> {
    let (accesses, mut overlaps) = (nest.accesses(), Vec::new());
    for &access in own {
        for other in (0..accesses.len()).filter(|&other| !has_moved[other]) {
            let is_own = (own[0]..=own[own.len() - 1]).contains(&other);
            let pairs: &[_] = match (accesses[access].is_write, accesses[other].is_write) {
                (true, _) if is_own => &[],
                (true, true) => &[(other, access), (access, other)],
                // A read further down sees this store in every iteration, and one further up does not.
                (true, false) if other > access && accesses[other].target != Target::Anything => &[],
                _ => &[(other, access)],
            };
            search.visit()?;
            pairs.iter().try_for_each(|&ends| search.rule_out(ir, ends, 0, &mut overlaps))?;
        }
    }
    Ok(Overlap::sorted(overlaps))
}
