//! Folds, a pattern, and the rules for equality saturation.

use tahr::dialects::arith;
use tahr::ir::algebra::{Algebra, RuleSet};
use tahr::ir::{Attr, Builder, Folded, Ir, Type, Value};

use crate::dialect::{Add, Constant, Int, Lift, Mul, Pow, Reduce, modulus};

/// The constant that `number` is in the type of `result`.
fn wrapped(number: i128, result: Value, ir: &Ir) -> Option<Folded> {
    Some(Attr::integer(Type::i64(), number % i128::from(modulus(result, ir))).into())
}

pub fn fold_add(op: Add, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
    match constants[1]?.as_i64()? {
        0 => Some(op.lhs(ir).into()),
        rhs => wrapped((constants[0]?.as_i64()? + rhs).into(), op.result(ir), ir),
    }
}

pub fn fold_mul(op: Mul, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
    match constants[1]?.as_i64()? {
        0 => Some(op.rhs(ir).into()),
        1 => Some(op.lhs(ir).into()),
        rhs => wrapped(i128::from(constants[0]?.as_i64()?) * i128::from(rhs), op.result(ir), ir),
    }
}

pub fn fold_reduce(op: Reduce, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
    wrapped(constants[0]?.as_i64()?.cast_unsigned().into(), op.result(ir), ir)
}

pub fn fold_lift(_: Lift, _: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
    constants[0].map(Folded::Attr)
}

pub fn materialize_constant(b: &mut Builder, value: Attr, ty: Type) -> Option<Value> {
    match ty.downcast::<Int>() {
        Some(_) => Some(Constant::emit(b, ty, value.as_i64()?)),
        None => arith::materialize_constant(b, value, ty),
    }
}

/// `(x ^ m) ^ n` is `x ^ (m * n)`.
pub fn join_powers(op: Pow, b: &mut Builder) -> Option<()> {
    let inner = op.base(b).defined_by::<Pow>(b)?;
    let (base, exponent) = (inner.base(b), inner.exponent(b).checked_mul(op.exponent(b))?);
    let joined = Pow::emit(b, base, exponent);
    b.replace(op, &[joined]);
    Some(())
}

pub const ALGEBRA: Algebra = Algebra::new(&[RuleSet::new("modular.rules", include_str!("modular.rules"))]);
