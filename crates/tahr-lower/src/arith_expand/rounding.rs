//! `arith.truncf` in another mode than to nearest with ties to even: the result of that, or its neighbour.

use tahr_dialects::arith::{self, FloatPredicate, IntPredicate, RoundingMode};
use tahr_ir::{Builder, Float, Type, Value};

use super::{compare_with, convert_float, has_constants, to_bits, with_constant};

/// The result of `op`, if it has such a mode and its format has infinities.
pub(super) fn in_direction(op: arith::TruncF, b: &mut Builder) -> Option<Value> {
    let mode = op.roundingmode(b).filter(|&mode| mode != RoundingMode::ToNearestEven)?;
    let (input, ty) = (op.input(b), Some(op.out(b).ty(b)).filter(|&ty| has_constants(ty))?);
    let kind =
        ty.scalar().as_float().filter(|&kind| kind.width() <= 64 && Float::infinity(kind, false).is_infinite())?;
    let exact = if input.ty(b).scalar().width()? < 32 { convert_float(b, input, Type::f32()) } else { input };
    let wide = exact.ty(b);

    let nearest = arith::TruncF::emit(b, ty, exact);
    let (bits, rounded) = (to_bits(b, nearest), arith::ExtF::emit(b, wide, nearest));
    let is_negative = compare_with(b, bits, IntPredicate::Uge, 1 << (kind.width() - 1));
    let [outer, inner] = [arith::AddI::emit, arith::SubI::emit].map(|step| {
        let neighbour = with_constant(b, step, bits, 1);
        arith::Bitcast::emit(b, ty, neighbour)
    });
    let [is_below, is_above] =
        [FloatPredicate::Olt, FloatPredicate::Ogt].map(|side| arith::CmpF::emit(b, rounded, exact, side));
    let (moves, neighbour) = match mode {
        RoundingMode::Upward => (is_below, arith::Select::emit(b, is_negative, inner, outer)),
        RoundingMode::Downward => (is_above, arith::Select::emit(b, is_negative, outer, inner)),
        RoundingMode::TowardZero => (arith::Select::emit(b, is_negative, is_below, is_above), inner),
        _ => {
            let beyond = arith::ExtF::emit(b, wide, outer);
            let (behind, ahead) = (arith::SubF::emit(b, exact, rounded), arith::SubF::emit(b, beyond, exact));
            (arith::CmpF::emit(b, behind, ahead, FloatPredicate::Oeq), outer)
        }
    };
    Some(arith::Select::emit(b, moves, neighbour, nearest))
}
