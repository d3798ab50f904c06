//! Loops that the program itself says are parallel.

use tahr_dialects::mixed::Mixed;
use tahr_dialects::{affine, cf, memref, scf};
use tahr_ir::{AffineMap, Attr, Builder, InsertPoint, Ir, Op, Step, Traits, Value, Walk};

use crate::analysis::Obstacle;
use crate::queries::body_of;

/// Whether the regions of the op run as written, on the CPU.
pub(crate) fn is_host_control(ir: &Ir, op: Op) -> bool {
    matches!(op.name(ir).split_once('.'), Some(("affine" | "scf", _))) || op.is::<memref::AllocaScope>(ir)
}

/// The ops with regions in a function that lie in nothing but loops and conditions, the outer ones first.
pub(super) fn on_host(ir: &Ir, function: Op) -> Vec<Op> {
    let (mut walk, mut found) = (Walk::new(function), Vec::new());
    while let Some(step) = walk.next(ir) {
        match step {
            Step::Enter(op) if op == function || op.regions(ir).is_empty() => {}
            Step::Enter(op) if is_host_control(ir, op) => found.push(op),
            Step::Enter(_) => walk.skip_children(),
            Step::Leave(_) => {}
        }
    }
    found
}

/// Replaces an `affine.parallel`, `scf.parallel` or `scf.forall` without results by a plain loop for each dimension,
/// and gives those. Any other op stays, and gives none.
pub(crate) fn unfold(ir: &mut Ir, op: Op) -> Vec<Op> {
    if !op.results(ir).is_empty() || op.block(ir).is_none() {
        return Vec::new();
    }
    let b = &mut Builder::before(ir, op);
    let nest = if let Some(op) = op.cast::<affine::Parallel>(b) {
        affine_nest(b, op)
    } else if let Some(op) = op.cast::<scf::Parallel>(b) {
        let bounds = [op.lower_bound(b), op.upper_bound(b), op.step(b)];
        scf_nest(b, &bounds.map(|list| list.iter().copied().map(Mixed::Dynamic).collect()))
    } else if let Some(op) = op.cast::<scf::Forall>(b) {
        scf_nest(b, &op.bounds(b))
    } else {
        Vec::new()
    };
    if !nest.is_empty() {
        let counters: Vec<_> = nest.iter().map(|&made| body_of(b, made).arguments(b)[0]).collect();
        let (old, point) = (body_of(b, op), b.point);
        let end = old.last(b).expect("a loop that verifies has its terminator");
        b.erase(end);
        b.inline_block(old, point, &counters);
        b.erase(op);
    }
    nest
}

/// Leaves the builder in the innermost loop.
fn affine_nest(b: &mut Builder, op: affine::Parallel) -> Vec<Op> {
    let (steps, groups) = (op.steps(b).to_vec(), op.groups(b));
    if steps.iter().any(|&step| step <= 0) || groups.iter().flatten().any(|group| group.is_empty()) {
        return Vec::new();
    }
    let bounds = op.bounds(b).map(|(map, operands)| (map, operands.to_vec()));
    let level = |(dimension, &step): (usize, &i64)| {
        let [lower, upper] = [0, 1].map(|side| {
            let (map, operands) = &bounds[side];
            let map = AffineMap::new(map.dims(), map.symbols(), groups[side][dimension].iter().copied());
            affine::AppliedMap::new(&map, operands)
        });
        let made = affine::For::with_body(b, lower, upper, step as isize, &[], |_, _, _| Vec::new());
        b.point = InsertPoint::Before(made.terminator(b));
        *made
    };
    steps.iter().enumerate().map(level).collect()
}

/// Leaves the builder in the innermost loop.
fn scf_nest(b: &mut Builder, bounds: &[Vec<Mixed>; 3]) -> Vec<Op> {
    if bounds[2].iter().any(|step| step.constant(b).is_some_and(|step| step <= 0)) {
        return Vec::new();
    }
    let [lower, upper, step]: [Vec<Value>; 3] =
        bounds.each_ref().map(|list| list.iter().map(|bound| bound.materialize(b)).collect());
    let level = |at: usize| {
        let made = scf::For::with_body(b, lower[at], upper[at], step[at], &[], |_, _, _| Vec::new());
        b.point = InsertPoint::Before(made.terminator(b));
        *made
    };
    (0..step.len()).map(level).collect()
}

/// Checks that nothing in a loop whose rounds do not race could show the order in which they run.
pub(super) fn check_order_is_hidden(ir: &Ir, root: Op) -> Result<(), Obstacle> {
    let is_check = |op: Op| {
        let callee = op.attr(ir, "callee").and_then(Attr::as_symbol);
        op.is::<cf::Assert>(ir) || matches!(callee, Some(["tahr_check_failed" | "tahr_check_failed_values"]))
    };
    let only_touches_memrefs = |op: Op| {
        let is_memref = |value: Value| value.ty(ir).is_memref();
        let is_plain = op.regions(ir).is_empty() || op.has(ir, Traits::RecursiveEffects);
        let is_atomic = op.is::<memref::AtomicRMW>(ir) || op.is::<memref::GenericAtomicRMW>(ir);
        is_plain
            && !is_atomic
            && op.own_effects(ir).is_some_and(|all| all.iter().all(|one| one.on.is_some_and(is_memref)))
    };
    match root.walk(ir).find(|&op| !is_host_control(ir, op) && !is_check(op) && !only_touches_memrefs(op)) {
        Some(op) => Err(Obstacle::new(format!("its '{}' could show the order of the rounds", op.name(ir)))),
        None => Ok(()),
    }
}
