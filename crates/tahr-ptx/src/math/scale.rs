//! The functions that work on the exponent of an `f64`. Exponents are `i32`.

use crate::emit::{Kind, Val};

/// `2^exponent`, which must be a normal number.
pub(super) fn power_of_two(exponent: Val<'_>) -> Val<'_> {
    ((exponent + 1023).resize(64, false) << 52).reinterpret(Kind::F64)
}

/// `x * 2^exponent`, rounded once. `x` is near 1, and the exponent within 1200 of 0.
pub(super) fn scaled<'w>(x: Val<'w>, exponent: Val<'w>) -> Val<'w> {
    let half = exponent.signed_shr(1);
    x * power_of_two(half) * power_of_two(exponent - half)
}

/// A fraction whose size is from a half to below 1, and its exponent. Zero, infinity and NaN stay, with 0.
pub(crate) fn frexp(x: Val<'_>) -> (Val<'_>, Val<'_>) {
    let is_subnormal = x.abs().test("lt", f64::MIN_POSITIVE);
    let bits = is_subnormal.select(x * (1u64 << 54) as f64, x).bits();
    let field = (bits >> 52).resize(32, false) & 0x7ff;
    let fraction = ((bits & !(0x7ff_i64 << 52)) | (1022_i64 << 52)).reinterpret(Kind::F64);
    let is_regular = x.is_finite() & x.test("ne", 0.0);
    (is_regular.select(fraction, x), is_regular.select(field - is_subnormal.select(field.with(1022 + 54), 1022), 0))
}

pub(super) fn ldexp<'w>(x: Val<'w>, exponent: Val<'w>) -> Val<'w> {
    let (fraction, own) = frexp(x);
    scaled(fraction, (own + exponent).clamp(-1200, 1200))
}

/// Long division, in which every step is exact.
pub(super) fn fmod<'w>(x: Val<'w>, y: Val<'w>) -> Val<'w> {
    let (writer, divisor) = (x.writer, y.abs());
    let (is_valid, (digits, _)) = (x.is_finite() & divisor.test("gt", 0.0), frexp(divisor));
    let [rest] = writer.except([x.abs()], is_valid & x.abs().test("ge", divisor), || {
        writer.repeat([x.abs()], |[rest]| {
            let (fraction, exponent) = frexp(rest);
            let rest = rest - scaled(digits, exponent - digits.test("gt", fraction).resize(32, false));
            (rest.test("ge", divisor), [rest])
        })
    });
    is_valid.select(rest.with_sign_of(x), f64::NAN)
}
