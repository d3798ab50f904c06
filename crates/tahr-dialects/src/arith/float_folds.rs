//! The folds and patterns of the ops on floats.
//!
//! A fold gives the bits that the hardware would. Processors differ in the sign of a NaN that they create, and that
//! sign is printed, so an op that would create one stays.

use std::cmp::Ordering;

use tahr_ir::{Attr, Builder, Float, FloatKind, Folded, Ir, Op};

use super::elements::{fold, pair, uniform_float};
use super::{FastMath, NegF};

type Constants<'a> = &'a [Option<Attr>];

/// The value as an `f64`, if its format is one that an `f64` holds exactly and that has a zero and a sign.
pub(crate) fn widened(value: Float) -> Option<f64> {
    (value.kind().width() <= 64 && value.kind() != FloatKind::F8E8M0FNU).then(|| value.to_f64())
}

/// `value` rounded to a format, unless it is or becomes NaN.
pub(crate) fn rounded(kind: FloatKind, value: f64) -> Option<Float> {
    Some(Float::from_f64(kind, value)).filter(|rounded| !value.is_nan() && !rounded.is_nan())
}

/// The same number in another format, if that has it.
pub(crate) fn exactly(value: Float, kind: FloatKind) -> Option<Float> {
    Some(value.convert(kind)).filter(|new| new.convert(value.kind()) == value && new.is_nan() == value.is_nan())
}

/// The order of two floats of one format; `None` if one is NaN.
pub(crate) fn order(a: Float, b: Float) -> Option<Ordering> {
    let key = |value: Float| {
        let magnitude = value.with_sign(false).bits() as i128;
        (!value.is_nan()).then_some(if value.is_negative() { -magnitude } else { magnitude })
    };
    Some(key(a)?.cmp(&key(b)?))
}

fn is_quiet_nan(value: Float) -> bool {
    let quiet = Float::nan(value.kind()).bits();
    value.is_nan() && value.bits() & quiet == quiet
}

/// Narrower formats have less than half the precision of `f64`, so rounding twice does no harm.
fn compute(a: Float, b: Float, operation: fn(f64, f64) -> f64) -> Option<Float> {
    match (a.is_nan(), b.is_nan()) {
        (false, false) => rounded(a.kind(), operation(widened(a)?, widened(b)?)),
        (true, true) if a != b => None,
        (true, _) => Some(a).filter(|&nan| is_quiet_nan(nan)),
        (false, true) => Some(b).filter(|&nan| is_quiet_nan(nan)),
    }
}

fn binary(op: Op, ir: &Ir, constants: Constants, operation: fn(f64, f64) -> f64, neutral: f64) -> Option<Folded> {
    let is_neutral = |rhs: Float| Some(rhs) == exactly(Float::from_f64(FloatKind::F64, neutral), rhs.kind());
    if uniform_float(constants[1]).is_some_and(is_neutral) {
        return Some(op.operand(ir, 0).into());
    }
    fold(op, ir, constants, &|x: &[Float]| compute(x[0], x[1], operation))
}

pub(super) fn negate(op: NegF, ir: &Ir, constants: Constants) -> Option<Folded> {
    match op.operand(ir).defined_by::<NegF>(ir) {
        Some(earlier) => Some(earlier.operand(ir).into()),
        None => fold(*op, ir, constants, &|x: &[Float]| Some(x[0].with_sign(!x[0].is_negative()))),
    }
}

pub(super) fn add(op: Op, ir: &Ir, constants: Constants) -> Option<Folded> {
    binary(op, ir, constants, |a, b| a + b, -0.0)
}

pub(super) fn subtract(op: Op, ir: &Ir, constants: Constants) -> Option<Folded> {
    binary(op, ir, constants, |a, b| a - b, 0.0)
}

pub(super) fn multiply(op: Op, ir: &Ir, constants: Constants) -> Option<Folded> {
    let vanishes = uniform_float(constants[1]).is_some_and(Float::is_zero);
    if vanishes && FastMath::of(op, ir).contains(FastMath::NNAN | FastMath::NSZ) {
        return Some(op.operand(ir, 1).into());
    }
    binary(op, ir, constants, |a, b| a * b, 1.0)
}

pub(super) fn divide(op: Op, ir: &Ir, constants: Constants) -> Option<Folded> {
    binary(op, ir, constants, |a, b| a / b, 1.0)
}

pub(super) fn remainder(op: Op, ir: &Ir, constants: Constants) -> Option<Folded> {
    fold(op, ir, constants, &|x: &[Float]| compute(x[0], x[1], |a, b| a % b))
}

/// The operand that is on the side `wanted` of the other. Which NaN or which of two zeros an op picks, where that is
/// open, is left to the target.
fn extreme(op: Op, ir: &Ir, constants: Constants, wanted: Ordering, skips_nan: bool) -> Option<Folded> {
    let (lhs, rhs) = pair(op, ir);
    let is_neutral = |rhs: Float| match skips_nan {
        true => is_quiet_nan(rhs),
        false => rhs.is_infinite() && rhs.is_negative() == wanted.is_gt(),
    };
    if lhs == rhs || uniform_float(constants[1]).is_some_and(is_neutral) {
        return Some(lhs.into());
    }
    fold(op, ir, constants, &|x: &[Float]| {
        let (a, b) = (x[0], x[1]);
        let found = match order(a, b) {
            Some(Ordering::Equal) if a != b => (!skips_nan).then(|| b.is_negative().cmp(&a.is_negative()))?,
            Some(found) => found,
            None if skips_nan && is_quiet_nan(a) != is_quiet_nan(b) => return [a, b].into_iter().find(|x| !x.is_nan()),
            None => return None,
        };
        Some(if found == wanted { a } else { b })
    })
}

pub(super) fn maximum(op: Op, ir: &Ir, constants: Constants) -> Option<Folded> {
    extreme(op, ir, constants, Ordering::Greater, false)
}

pub(super) fn minimum(op: Op, ir: &Ir, constants: Constants) -> Option<Folded> {
    extreme(op, ir, constants, Ordering::Less, false)
}

pub(super) fn max_number(op: Op, ir: &Ir, constants: Constants) -> Option<Folded> {
    extreme(op, ir, constants, Ordering::Greater, true)
}

pub(super) fn min_number(op: Op, ir: &Ir, constants: Constants) -> Option<Folded> {
    extreme(op, ir, constants, Ordering::Less, true)
}

/// In a product or quotient, two negations cancel.
pub(super) fn cancel_negations(op: Op, b: &mut Builder) -> Option<()> {
    let (lhs, rhs) = pair(op, b);
    let operands = [lhs.defined_by::<NegF>(b)?.operand(b), rhs.defined_by::<NegF>(b)?.operand(b)];
    b.set_operands(op, &operands);
    Some(())
}
