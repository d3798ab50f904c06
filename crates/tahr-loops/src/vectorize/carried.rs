//! The values that one round hands to the next, and which of them are reductions.

use tahr_dialects::arith::{self, FastMath, IntPredicate};
use tahr_dialects::vector::CombiningKind;
use tahr_dialects::{math, scf};
use tahr_ir::{Ir, Op, Property, Value};

use super::access::{Access, Motion};
use super::body::Body;
use crate::registers::is_lane_type;

#[derive(Clone, Copy)]
pub(super) enum Home {
    /// One of the loop's `iter_args`, by position.
    Argument(usize),
    /// One element of a memref, which each round loads and later stores.
    Cell { load: Op, store: Op },
}

/// How the rounds' contributions combine, in whatever order.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Reduction {
    pub(super) kind: CombiningKind,
    /// The flags that all its ops have.
    pub(super) fastmath: FastMath,
    /// Whether it is a sum of floats that is never -0 after a round. Its accumulators then start at +0, and can never
    /// become -0 either, so it does not matter which sign a zero has that is added to them.
    pub(super) hides_zero_signs: bool,
}

pub(super) struct Carried {
    pub(super) home: Home,
    /// The value at the start of a round.
    pub(super) current: Value,
    /// The value at its end.
    pub(super) next: Value,
    pub(super) reduction: Option<Reduction>,
}

impl Carried {
    /// Whether `term` is only added to this value, and the sign that it has as a zero cannot show.
    pub(super) fn hides_zero_sign_of(&self, ir: &Ir, term: Value) -> bool {
        let user = |value: &Value| value.single_use(ir).map(|only| only.user);
        let partials = std::iter::successors(Some(self.current), |partial| user(partial)?.results(ir).first().copied());
        self.reduction.is_some_and(|reduction| reduction.hides_zero_signs)
            && partials.take_while(|&partial| partial != self.next).any(|partial| user(&partial) == user(&term))
    }

    pub(super) fn cell_ops(&self) -> Vec<Op> {
        if let Home::Cell { load, store } = self.home { vec![load, store] } else { Vec::new() }
    }
}

pub(super) fn of_arguments(ir: &Ir, for_op: scf::For) -> Vec<Carried> {
    let pairs = for_op.iter_args(ir).iter().zip(for_op.yielded(ir)).enumerate();
    let carried = |(position, (&current, &next))| Carried {
        home: Home::Argument(position),
        current,
        next,
        reduction: reduction(ir, current, next, Some(for_op.init_args(ir)[position])),
    };
    pairs.map(carried).collect()
}

/// Pairs each store to a fixed address with the one load from it that comes before.
/// That nothing else touches the cell is for the dependence test to show.
pub(super) fn of_cells(ir: &Ir, body: &Body) -> Vec<Carried> {
    let cell = |store: &Access| {
        let next = store.stored.filter(|_| store.motion == Motion::Fixed)?;
        let mut same_place =
            body.accesses.iter().filter(|other| other.memref == store.memref && other.sums == store.sums);
        let load = same_place
            .next()
            .filter(|load| load.stored.is_none() && load.motion == Motion::Fixed && same_place.count() == 1)?;
        let (home, current) = (Home::Cell { load: load.op, store: store.op }, load.op.result(ir));
        Some(Carried { home, current, next, reduction: reduction(ir, current, next, None) })
    };
    body.accesses.iter().filter_map(cell).collect()
}

/// Follows the ops from `current` to `next`. Nothing else may see a partial result, and all must combine alike.
fn reduction(ir: &Ir, current: Value, next: Value, initial: Option<Value>) -> Option<Reduction> {
    let (mut value, mut steps) = (current, Vec::new());
    while value != next {
        let (op, kind) = step(ir, value)?;
        steps.push((op, kind));
        value = op.result(ir);
    }
    let kind = steps.first()?.1;
    if steps.iter().any(|step| step.1 != kind) || next.single_use(ir).is_none() || !is_lane_type(next.ty(ir)) {
        return None;
    }
    let ops = || steps.iter().map(|step| step.0);
    let flags = ops().map(|op| op.attr(ir, "fastmath").and_then(FastMath::from_attr).unwrap_or_default());
    // A sum is -0 only if all its terms are. A fused product can round to -0 by itself.
    let adds_other =
        |op: Op| op.is::<arith::AddF>(ir) && op.operands(ir).iter().any(|&term| is_never_negative_zero(ir, term));
    let hides_zero_signs = ops().all(|op| op.is::<arith::AddF>(ir) || op.is::<arith::SubF>(ir))
        && (initial.is_some_and(|first| is_never_negative_zero(ir, first)) || ops().any(adds_other));
    let reduction = Reduction { kind, fastmath: flags.reduce(|all, more| all & more)?, hides_zero_signs };
    let allows = |flag| reduction.fastmath.contains(flag);
    let keeps_result = match reduction.kind {
        CombiningKind::Add | CombiningKind::Mul if next.ty(ir).is_float() => allows(FastMath::REASSOC),
        // These two may give either zero, so the order shows in the sign.
        CombiningKind::MinNumF | CombiningKind::MaxNumF => allows(FastMath::REASSOC) || allows(FastMath::NSZ),
        _ => true,
    };
    keeps_result.then_some(reduction)
}

/// Whether a float is a constant other than -0, or a maximum with one that is not negative.
fn is_never_negative_zero(ir: &Ir, value: Value) -> bool {
    let constant = |value: &Value| value.constant(ir)?.as_float();
    match value.defined_by::<arith::MaximumF>(ir) {
        Some(maximum) => maximum.operands(ir).iter().filter_map(constant).any(|floor| !floor.is_negative()),
        None => constant(&value).is_some_and(|number| !(number.is_zero() && number.is_negative())),
    }
}

/// The op that combines `partial` with something else, if that is all that is done with it.
fn step(ir: &Ir, partial: Value) -> Option<(Op, CombiningKind)> {
    let Some(only) = partial.single_use(ir) else { return selected_extreme(ir, partial) };
    let op = only.user;
    let is_subtraction = op.is::<arith::SubI>(ir) || op.is::<arith::SubF>(ir);
    if (is_subtraction && only.position == 0) || (op.is::<math::Fma>(ir) && only.position == 2) {
        return Some((op, CombiningKind::Add));
    }
    Some((op, CombiningKind::of(op, ir)?))
}

/// A minimum or maximum of integers that is written as `select(cmpi(a, b), a, b)`.
fn selected_extreme(ir: &Ir, partial: Value) -> Option<(Op, CombiningKind)> {
    use CombiningKind::{MaxSI, MaxUI, MinSI, MinUI};
    let select = partial.users(ir).find(|user| user.is::<arith::Select>(ir))?;
    let &[condition, chosen, otherwise] = select.operands(ir) else { return None };
    let compare = condition.defined_by::<arith::CmpI>(ir).filter(|_| condition.single_use(ir).is_some())?;
    let (if_first, if_second) = match compare.predicate(ir) {
        IntPredicate::Slt | IntPredicate::Sle => (MinSI, MaxSI),
        IntPredicate::Sgt | IntPredicate::Sge => (MaxSI, MinSI),
        IntPredicate::Ult | IntPredicate::Ule => (MinUI, MaxUI),
        IntPredicate::Ugt | IntPredicate::Uge => (MaxUI, MinUI),
        IntPredicate::Eq | IntPredicate::Ne => return None,
    };
    let orders = [([chosen, otherwise], if_first), ([otherwise, chosen], if_second)];
    let kind = orders.into_iter().find(|order| order.0 == compare.operands(ir))?.1;
    (partial.uses(ir).count() == 2 && [chosen, otherwise].contains(&partial)).then_some((select, kind))
}
