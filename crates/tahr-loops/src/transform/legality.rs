//! The questions about dependences that several transforms ask.

use tahr_dialects::arith::Overflow;
use tahr_ir::{Ir, Op, Property};

use super::Declinable;
use super::band::Band;
use crate::analysis::{Basis, Condition, Dependence, Nest, Obstacle, Target, version};

/// Puts the sink's counter at `depth` minus the source's under `bound`.
pub(super) fn distance(bound: Condition, depth: usize) -> Condition {
    bound.sink(depth, 1).source(depth, -1)
}

/// Checks that the rounds of `band` may run in an order that reverses the dependences for which `breaks` holds, and
/// prepares for it. Gives the number of run-time tests.
pub(super) fn allow_reordering(
    ir: &mut Ir,
    band: &Band,
    mut breaks: impl FnMut(&Nest, &Dependence) -> bool,
) -> Declinable<usize> {
    let root = band.loops[0];
    let nest = Nest::new(ir, root);
    let carried = &nest.loops().first().ok_or_else(too_deep)?.carried;
    if !carried.iter().all(|value| value.reduction.is_some_and(|reduction| reduction.may_reorder())) {
        return Err(Obstacle::new("a carried value depends on the order of the rounds"));
    }
    let mut reassociates = !carried.is_empty();
    let overlaps = nest.check(ir, |dependence| {
        let is_broken = dependence.carrier.is_some_and(|depth| depth < band.loops.len()) && breaks(&nest, dependence);
        let is_free = dependence.basis == Basis::Exact && dependence.reduction.is_some_and(|how| how.may_reorder());
        reassociates |= is_broken && is_free;
        is_broken && !is_free
    })?;
    version(ir, &[root], &overlaps)?;
    if reassociates {
        root.walk(ir).collect::<Vec<_>>().into_iter().for_each(|op| allow_overflow(ir, op));
    }
    Ok(overlaps.len())
}

pub(super) fn too_deep() -> Obstacle {
    Obstacle::new("it is too large or too deep to be analysed")
}

/// In another order a partial result may overflow where none did.
pub(super) fn allow_overflow(ir: &mut Ir, op: Op) {
    if op.attr(ir, "overflowFlags").and_then(Overflow::from_attr).is_some() {
        ir.set_attr(op, "overflowFlags", Some(Overflow::NONE.into_attr()));
    }
}

/// Whether `dependence` is reversed if rounds of the outermost loop that are at most `window` apart run side by side:
/// they share the inner loops for which `is_shared` holds, and `sink_leads` says whether in one round of those the later
/// round's sink comes before the earlier round's source.
pub(super) fn breaks_side_by_side(
    nest: &Nest,
    dependence: &Dependence,
    window: i64,
    is_shared: impl Fn(Op) -> bool,
    sink_leads: bool,
) -> bool {
    if dependence.carrier != Some(0) {
        return false;
    }
    let mut conditions = vec![distance(Condition::at_most(window), 0)];
    let inner = nest.common_loops(dependence.source, dependence.sink).iter().enumerate().skip(1);
    for (depth, _) in inner.take_while(|&(_, &position)| is_shared(nest.loops()[position].op)) {
        conditions.push(distance(Condition::at_most(-1), depth));
        if dependence.distances[depth].may_be_negative() && nest.exists(dependence, &conditions) {
            return true;
        }
        conditions[depth] = distance(Condition::equal_to(0), depth);
    }
    sink_leads && nest.exists(dependence, &conditions)
}

/// A division has no dependences, yet it must not overtake a check that would have ended the program before it.
pub(super) fn check_traps(ir: &Ir, nest: &Nest) -> Declinable<()> {
    let Some(check) = nest.accesses().iter().find(|access| access.target == Target::Anything) else { return Ok(()) };
    let may_trap = |op: &Op| op.regions(ir).is_empty() && op.has_no_effects(ir) && !op.is_speculatable(ir);
    match nest.roots().iter().flat_map(|root| root.walk(ir)).find(may_trap) {
        Some(op) => {
            Err(Obstacle::new(format!("'{}' may trap, and must stay behind '{}'", op.name(ir), check.op.name(ir))))
        }
        None => Ok(()),
    }
}
