//! Values that are only combined with others, so that the order of combining may not matter.

use tahr_dialects::arith::{self, AtomicRmwKind, FastMath};
use tahr_dialects::{affine, math, scf};
use tahr_ir::{Ir, Op, Property, Value};

/// The most ops that one reduction is followed through.
const LONGEST_CHAIN: usize = 256;

/// How the contributions of iterations combine. Nothing else sees a partial result.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reduction {
    /// The operation. Subtracting from the partial result counts as adding.
    pub kind: AtomicRmwKind,
    /// The flags that all its ops have.
    pub fastmath: FastMath,
}

impl Reduction {
    /// Whether any order gives the same result, or the flags allow another. A new order voids integer overflow flags.
    pub fn may_reorder(self) -> bool {
        let allows = |flag| self.fastmath.contains(flag);
        match self.kind {
            AtomicRmwKind::AddF | AtomicRmwKind::MulF => allows(FastMath::REASSOC),
            // These two may give either zero, so the order shows in the sign.
            AtomicRmwKind::MinNumF | AtomicRmwKind::MaxNumF => allows(FastMath::REASSOC) || allows(FastMath::NSZ),
            _ => true,
        }
    }
}

/// A value that one iteration hands to the next: one of a loop's `iter_args`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Carried {
    /// The value as the body sees it.
    pub argument: Value,
    /// How it is updated, if that is a reduction. The updates may lie in inner loops that carry it too.
    pub reduction: Option<Reduction>,
    /// The ops that update a reduction, in order.
    pub updates: Vec<Op>,
}

/// The carried values of a counted loop as the body sees them, and as it hands them on.
fn carried_by(ir: &Ir, op: Op) -> Option<(&[Value], &[Value])> {
    let affine = op.cast::<affine::For>(ir).map(|op| (op.iter_args(ir), op.yielded(ir)));
    affine.or_else(|| op.cast::<scf::For>(ir).map(|op| (op.iter_args(ir), op.yielded(ir))))
}

pub(super) fn carried(ir: &Ir, op: Op) -> Vec<Carried> {
    let (arguments, yielded) = carried_by(ir, op).unwrap_or_default();
    let of = |(position, &argument): (usize, &Value)| {
        let is_end = |user: Op, at| at == position && user.block(ir) == argument.block(ir) && user.next(ir).is_none();
        let found = yielded.get(position).and_then(|_| follow(ir, argument, is_end));
        let (reduction, updates) = found.map_or((None, Vec::new()), |(reduction, ops, _)| (Some(reduction), ops));
        Carried { argument, reduction, updates }
    };
    arguments.iter().enumerate().map(of).collect()
}

/// Follows the only use of each partial result from `start` until `is_end` accepts one. Gives the ops on the way, and
/// the last user.
pub(super) fn follow(ir: &Ir, start: Value, is_end: impl Fn(Op, usize) -> bool) -> Option<(Reduction, Vec<Op>, Op)> {
    let (mut value, mut found, mut updates) = (start, None::<Reduction>, Vec::new());
    // The inner loops that carry the value at this point, each with the value's position.
    let mut entered: Vec<(Op, usize)> = Vec::new();
    for _ in 0..LONGEST_CHAIN {
        let usage = value.single_use(ir).filter(|usage| usage.user.block(ir) == value.block(ir))?;
        let (user, position) = (usage.user, usage.position);
        if entered.is_empty() && is_end(user, position) {
            return Some((found?, updates, user));
        } else if let Some((arguments, _)) = carried_by(ir, user) {
            let position = (position + arguments.len()).checked_sub(user.operands(ir).len())?;
            entered.push((user, position));
            value = arguments[position];
        } else if user.next(ir).is_none() {
            let (inner, _) = entered.pop().filter(|entry| entry.1 == position)?;
            value = inner.results(ir)[position];
        } else {
            let kind = combining(ir, user, position)?;
            let flags = user.attr(ir, "fastmath").and_then(FastMath::from_attr).unwrap_or_default();
            let earlier = found.unwrap_or(Reduction { kind, fastmath: flags });
            found = Some((earlier.kind == kind).then_some(Reduction { kind, fastmath: earlier.fastmath & flags })?);
            updates.push(user);
            value = user.result(ir);
        }
    }
    None
}

/// How `op` combines its operand at `position` with the others.
fn combining(ir: &Ir, op: Op, position: usize) -> Option<AtomicRmwKind> {
    match position {
        0 if op.is::<arith::SubI>(ir) => Some(AtomicRmwKind::AddI),
        0 if op.is::<arith::SubF>(ir) => Some(AtomicRmwKind::AddF),
        2 if op.is::<math::Fma>(ir) => Some(AtomicRmwKind::AddF),
        _ => AtomicRmwKind::of(op, ir),
    }
}
