//! Simplifying reductions and contractions.

use tahr_ir::{Builder, Op, OpState, Type, Value};

use super::replace_with;
use crate::arith::{AddI, FastMath, Select};
use crate::vector::shape::{Dim, dims, lane, sizes};
use crate::vector::{CombiningKind, Contract, Extract, Mask, MultiReduction, Reduction, ShapeCast};

pub fn reduce_one_element(op: Reduction, b: &mut Builder) -> Option<()> {
    let (vector, kind) = (op.vector(b), op.kind(b));
    if dims(vector.ty(b)).iter().any(|&dim| dim != Dim::UNIT) {
        return None;
    }
    match op.acc(b) {
        Some(acc) => combine_once(*op, b, kind, vector, acc),
        // A sum starts from +0, which changes -0.
        None if Mask::around(op, b).is_some() || (kind == CombiningKind::Add && vector.ty(b).scalar().is_float()) => {
            None
        }
        None => replace_with(op, b, |b, ty| reshaped(b, vector, ty)),
    }
}

pub fn reduce_unit_dimensions(op: MultiReduction, b: &mut Builder) -> Option<()> {
    let (source, acc, kind) = (op.source(b), op.acc(b), op.kind(b));
    let does_work = dims(source.ty(b)).iter().zip(op.reduced(b)).any(|(&dim, reduced)| reduced && dim != Dim::UNIT);
    if does_work { None } else { combine_once(*op, b, kind, source, acc) }
}

/// Replaces a reduction, and any `vector.mask` around it, whose `source` has one element for each of `acc`.
fn combine_once(op: Op, b: &mut Builder, kind: CombiningKind, source: Value, acc: Value) -> Option<()> {
    if !kind.applies_to(acc.ty(b)) {
        return None;
    }
    let (masking, fastmath) = (Mask::around(op, b), FastMath::of(op, b));
    let outermost = masking.map_or(op, Op::from);
    replace_with(outermost, &mut Builder::before(b, outermost), |b, ty| {
        let elements = reshaped(b, source, ty);
        let (lhs, rhs) = if op.is::<Reduction>(b) { (elements, acc) } else { (acc, elements) };
        let combined = kind.emit(b, lhs, rhs, fastmath);
        masking.map_or(combined, |masking| {
            let mask = reshaped(b, masking.mask(b), ty);
            Select::emit(b, mask, combined, acc)
        })
    })
}

/// The elements of `vector` in the shape of `like`, which may be a scalar.
fn reshaped(b: &mut Builder, vector: Value, like: Type) -> Value {
    let (ty, origin) = (like.with_scalar(lane(vector.ty(b))), vec![0; sizes(b, vector).len()]);
    if ty.is_vector() { ShapeCast::emit(b, ty, vector) } else { Extract::at(b, vector, &origin) }
}

/// A sum of integers that starts from 0 and is then added to something can start from that. Floats keep their order.
pub fn start_from_addend(op: Contract, b: &mut Builder) -> Option<()> {
    let only = op.result(b).single_use(b)?;
    let sum = only.user.cast::<AddI>(b).filter(|sum| sum.block(b) == op.block(b))?;
    if op.kind(b) != CombiningKind::Add || !op.acc(b).constant(b)?.uniform()?.as_int()?.is_zero() {
        return None;
    }
    let mut state = OpState::like(b, *op);
    state.operands[2] = sum.operand(b, 1 - only.position);
    replace_with(sum, &mut Builder::before(b, sum), |b, _| b.build(state).result(b))?;
    b.erase(op);
    Some(())
}
