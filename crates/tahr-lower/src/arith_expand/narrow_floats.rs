//! Casts to and from the formats that are narrower than `f32`, for targets that lack them.

use tahr_dialects::arith::{self, AddI, AndI, FloatPredicate, IntPredicate, OrI, RoundingMode, ShLI, ShRUI, SubI};
use tahr_ir::{Builder, Float, FloatKind, Type, Value};

use super::{compare_with, convert_float, has_constants, to_bits, with_constant};

/// The fields of a format that has a sign.
struct Layout {
    kind: FloatKind,
    fraction_bits: u32,
    bias: i32,
    sign: u128,
}

impl Layout {
    fn of(kind: FloatKind) -> Self {
        let fraction_bits = kind.precision() - 1;
        let bias = (Float::from_f64(kind, 1.0).bits() >> fraction_bits) as i32;
        Self { kind, fraction_bits, bias, sign: 1 << (kind.width() - 1) }
    }

    fn nan(&self) -> u128 {
        Float::nan(self.kind).bits()
    }

    /// The bits of an infinity, or of what overflow gives instead.
    fn overflow(&self) -> u128 {
        Float::infinity(self.kind, false).bits()
    }

    /// Whether the bits of a negative zero mean NaN.
    fn has_one_zero(&self) -> bool {
        self.nan() == self.sign
    }
}

/// `replacement` where `condition` holds, and else `bits`.
fn patch(b: &mut Builder, bits: Value, condition: Value, replacement: u128) -> Value {
    let replacement = arith::integer(b, bits.ty(b), replacement);
    arith::Select::emit(b, condition, replacement, bits)
}

/// Floats of the format `kind` as `f32`, which holds them exactly.
pub(super) fn widen(b: &mut Builder, value: Value, kind: FloatKind) -> Option<Value> {
    let ty = Some(value.ty(b)).filter(|&ty| has_constants(ty))?.with_scalar(Type::f32());
    let bits = to_bits(b, value);
    let bits = arith::ExtUI::emit(b, ty.with_scalar(Type::i32()), bits);
    let wide = match kind {
        FloatKind::BF16 | FloatKind::TF32 => with_constant(b, ShLI::emit, bits, (32 - kind.width()).into()),
        FloatKind::F8E8M0FNU => widen_exponent(b, bits),
        _ => widen_fields(b, bits, &Layout::of(kind)),
    };
    Some(arith::Bitcast::emit(b, ty, wide))
}

fn widen_exponent(b: &mut Builder, bits: Value) -> Value {
    let shifted = with_constant(b, ShLI::emit, bits, 23);
    // The least value is subnormal in f32.
    [(0, 1 << 22), (0xff, Layout::of(FloatKind::F32).nan())].into_iter().fold(shifted, |wide, (special, meaning)| {
        let is_special = compare_with(b, bits, IntPredicate::Eq, special);
        patch(b, wide, is_special, meaning)
    })
}

fn widen_fields(b: &mut Builder, bits: Value, from: &Layout) -> Value {
    let (to, ty) = (Layout::of(FloatKind::F32), bits.ty(b).with_scalar(Type::f32()));
    let magnitude = with_constant(b, AndI::emit, bits, from.sign - 1);
    // A product corrects the bias, and normalises what was subnormal.
    let aligned = with_constant(b, ShLI::emit, magnitude, (to.fraction_bits - from.fraction_bits).into());
    let (aligned, factor) = (arith::Bitcast::emit(b, ty, aligned), arith::float(b, ty, 2f64.powi(to.bias - from.bias)));
    let product = arith::MulF::emit(b, aligned, factor);
    let mut wide = to_bits(b, product);

    let overflow = Float::infinity(from.kind, false);
    if overflow.is_nan() || overflow.is_infinite() {
        let is_nan =
            compare_with(b, if from.has_one_zero() { bits } else { magnitude }, IntPredicate::Eq, overflow.bits());
        wide = patch(b, wide, is_nan, overflow.convert(to.kind).with_sign(false).bits());
    }
    if overflow.is_infinite() {
        let is_nan = compare_with(b, magnitude, IntPredicate::Ugt, overflow.bits());
        wide = patch(b, wide, is_nan, to.nan());
    }
    let sign = with_constant(b, AndI::emit, bits, from.sign);
    let sign = with_constant(b, ShLI::emit, sign, (32 - from.kind.width()).into());
    OrI::emit(b, wide, sign)
}

/// Floats rounded to the format `kind`: to nearest with ties to even, or as in MLIR toward zero for `f8E8M0FNU`.
pub(super) fn narrow(b: &mut Builder, value: Value, kind: FloatKind, mode: Option<RoundingMode>) -> Option<Value> {
    let is_exponent = kind == FloatKind::F8E8M0FNU;
    let native = if is_exponent { RoundingMode::TowardZero } else { RoundingMode::ToNearestEven };
    let width = value.ty(b).scalar().width().filter(|&width| width <= 64)?;
    if mode.is_some_and(|mode| mode != native) || !has_constants(value.ty(b)) {
        return None;
    }
    // Rounding an f64 to f32 first would round twice.
    let source = if width == 64 && !is_exponent { FloatKind::F64 } else { FloatKind::F32 };
    let value = convert_float(b, value, Type::float(source));
    let bits = if is_exponent {
        let bits = to_bits(b, value);
        with_constant(b, ShRUI::emit, bits, 23)
    } else {
        narrow_fields(b, value, &Layout::of(source), &Layout::of(kind))
    };
    let ty = value.ty(b);
    let bits = arith::TruncI::emit(b, ty.with_scalar(Type::integer(kind.width())), bits);
    Some(arith::Bitcast::emit(b, ty.with_scalar(Type::float(kind)), bits))
}

fn narrow_fields(b: &mut Builder, value: Value, from: &Layout, to: &Layout) -> Value {
    let (ty, dropped) = (value.ty(b), from.fraction_bits - to.fraction_bits);
    let bits = to_bits(b, value);
    let magnitude = with_constant(b, AndI::emit, bits, from.sign - 1);

    // Adding just under half a step, and one more if the kept bits are odd, rounds ties to even.
    let kept = with_constant(b, ShRUI::emit, magnitude, dropped.into());
    let odd = with_constant(b, AndI::emit, kept, 1);
    let nudge = with_constant(b, AddI::emit, odd, (1 << (dropped - 1)) - 1);
    let sum = AddI::emit(b, magnitude, nudge);
    let mut narrow = with_constant(b, ShRUI::emit, sum, dropped.into());
    if from.bias != to.bias {
        let normal = with_constant(b, SubI::emit, narrow, ((from.bias - to.bias) as u128) << to.fraction_bits);
        // Beside this number, the last bit of a sum counts the narrow format's subnormal steps.
        let offset = Float::from_f64(from.kind, 2f64.powi(1 - to.bias + dropped as i32));
        let (size, addend) = (arith::Bitcast::emit(b, ty, magnitude), arith::float(b, ty, offset.to_f64()));
        let sum = arith::AddF::emit(b, size, addend);
        let sum = to_bits(b, sum);
        let subnormal = with_constant(b, SubI::emit, sum, offset.bits());
        let is_subnormal =
            compare_with(b, magnitude, IntPredicate::Ult, Float::from_f64(from.kind, 2f64.powi(1 - to.bias)).bits());
        narrow = arith::Select::emit(b, is_subnormal, subnormal, normal);
        let overflows = compare_with(b, narrow, IntPredicate::Ugt, to.overflow());
        narrow = patch(b, narrow, overflows, to.overflow());
    }
    let is_nan = arith::CmpF::emit(b, value, value, FloatPredicate::Uno);
    let narrow = patch(b, narrow, is_nan, to.nan());

    let sign = with_constant(b, ShRUI::emit, bits, (from.kind.width() - to.kind.width()).into());
    let mut sign = with_constant(b, AndI::emit, sign, to.sign);
    if to.has_one_zero() {
        let is_zero = compare_with(b, narrow, IntPredicate::Eq, 0);
        sign = patch(b, sign, is_zero, 0);
    }
    OrI::emit(b, narrow, sign)
}
