//! Powers, logarithms and the hyperbolic functions, on an exponential and a logarithm with digits to spare.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LN_10, LOG2_E, LOG10_E};

use super::pair::Pair;
use super::scale::{frexp, power_of_two, scaled};
use super::{factorial, polynomial};
use crate::emit::{Kind, Val};

const LN_2_PAIR: [f64; 2] = [LN_2, 2.3190468138462996e-17];
const LN_10_PAIR: [f64; 2] = [LN_10, -2.1707562233822494e-16];
const LOG2_E_PAIR: [f64; 2] = [LOG2_E, 2.0355273740931033e-17];
const LOG10_E_PAIR: [f64; 2] = [LOG10_E, 1.098319650216765e-17];
const THIRD: [f64; 2] = [1.0 / 3.0, 1.850371707708594e-17];

/// Beyond this size of its argument, `exp` is zero or infinite.
const EXP_RANGE: f64 = 800.0;

/// `x` if its size is at most `bound`. A NaN stays.
fn limited(x: Val<'_>, bound: f64) -> Val<'_> {
    x.abs().test("gt", bound).select(x.with(bound).with_sign_of(x), x)
}

/// `e` and `k`, with `exp(x) = (1 + e) * 2^k`. `x` is within the range.
fn split_exp(x: Pair<'_>) -> (Pair<'_>, Val<'_>) {
    let k = (x.high * LOG2_E).to_whole("rni");
    let r = x + Pair::of(-k) * Pair::constant(k, LN_2_PAIR);
    let square = r * r;
    let tail = square.high * r.high * polynomial(r.high, 12, |n| 1.0 / factorial(n + 3));
    (r + (square.scaled(0.5) + Pair::of(tail)), k.to_integer(32, true))
}

/// `exp(x) * factor * 2^shift`.
pub(super) fn exp_times<'w>(x: Pair<'w>, factor: Pair<'w>, shift: i64) -> Val<'w> {
    let (excess, k) = split_exp(x);
    let power = Pair::of(x.high.with(1.0)) + excess;
    scaled(if factor.high.known() == Some(1f64.to_bits()) { power } else { power * factor }.high, k + shift)
}

fn exp(x: Pair<'_>, shift: i64) -> Val<'_> {
    exp_times(x, Pair::of(x.high.with(1.0)), shift)
}

pub(super) fn exp2(x: Val<'_>) -> Val<'_> {
    exp(Pair::of(limited(x, EXP_RANGE / LN_2)) * Pair::constant(x, LN_2_PAIR), 0)
}

pub(super) fn exp10(x: Val<'_>) -> Val<'_> {
    exp(Pair::of(limited(x, EXP_RANGE / LN_10)) * Pair::constant(x, LN_10_PAIR), 0)
}

/// `exp(x) - 1`, for a size of at most 50.
fn small_expm1(x: Val<'_>) -> Pair<'_> {
    let (excess, k) = split_exp(Pair::of(x));
    Pair::sum(power_of_two(k), -1.0) + excess.scaled(power_of_two(k))
}

pub(super) fn expm1(x: Val<'_>) -> Val<'_> {
    let usual = small_expm1(limited(x, 50.0)).high.with_sign_of(x);
    x.writer.except([usual], x.test("gt", 50.0), || [exp(Pair::of(limited(x, EXP_RANGE)), 0)])[0]
}

pub(super) fn cosh(x: Val<'_>) -> Val<'_> {
    let half = exp(Pair::of(limited(x, EXP_RANGE).abs()), -1);
    half + half.with(0.25) / half
}

pub(super) fn sinh(x: Val<'_>) -> Val<'_> {
    let excess = small_expm1(limited(x, 50.0).abs());
    let usual = (excess + excess.over(excess + Pair::of(x.with(1.0)))).high * 0.5;
    x.writer.except([usual], x.abs().test("gt", 50.0), || [cosh(x)])[0].with_sign_of(x)
}

/// The logarithm of a positive, finite number, as `k ln 2 + 2 atanh(s)`.
fn log(x: Val<'_>) -> Pair<'_> {
    let (fraction, exponent) = frexp(x);
    let is_low = fraction.test("lt", FRAC_1_SQRT_2);
    let (m, k) = (is_low.select(fraction * 2.0, fraction), exponent - is_low.resize(32, false));
    let s = Pair::of(m - 1.0).over(Pair::sum(m, 1.0));
    let z = s * s;
    let tail = z.high * polynomial(z.high, 12, |n| 1.0 / f64::from(2 * n + 5));
    let atanh = s + s * z * (Pair::constant(x, THIRD) + Pair::of(tail));
    Pair::of(k.to_float(Kind::F64, true)) * Pair::constant(x, LN_2_PAIR) + atanh.scaled(2.0)
}

/// `regular`, or what a logarithm gives for an `x` that is not positive and finite.
fn or_special<'w>(regular: Val<'w>, x: Val<'w>) -> Val<'w> {
    let invalid = x.test("eq", 0.0).select(x.with(f64::NEG_INFINITY), f64::NAN);
    x.test("gt", 0.0).select(x.is_finite().select(regular, x), invalid)
}

pub(super) fn log2(x: Val<'_>) -> Val<'_> {
    or_special((log(x) * Pair::constant(x, LOG2_E_PAIR)).high, x)
}

pub(super) fn log10(x: Val<'_>) -> Val<'_> {
    or_special((log(x) * Pair::constant(x, LOG10_E_PAIR)).high, x)
}

pub(super) fn log1p(x: Val<'_>) -> Val<'_> {
    let sum = Pair::sum(x, 1.0);
    or_special((log(sum.high) + Pair::of(sum.low / sum.high)).high.with_sign_of(x), sum.high)
}

/// `log(1 + excess)`, or `log(2 x)` if `x` is so large that its square would overflow or drown 1.
fn log1p_or_double<'w>(excess: Val<'w>, x: Val<'w>) -> Val<'w> {
    let is_large = x.test("gt", 1e17);
    let logarithm = log1p(is_large.select(x, excess));
    is_large.select(logarithm + LN_2, logarithm)
}

pub(super) fn asinh(x: Val<'_>) -> Val<'_> {
    let size = x.abs();
    log1p_or_double(size.fma(size / (size.fma(size, 1.0).sqrt() + 1.0), size), size).with_sign_of(x)
}

pub(super) fn acosh(x: Val<'_>) -> Val<'_> {
    x.test("ge", 1.0).select(log1p_or_double((x - 1.0) + x.fma(x, -1.0).sqrt(), x), f64::NAN)
}

pub(super) fn atanh(x: Val<'_>) -> Val<'_> {
    let size = x.abs();
    let result = log1p((size + size) / (x.with(1.0) - size)) * 0.5;
    size.test("le", 1.0).select(result.with_sign_of(x), f64::NAN)
}

pub(super) fn cbrt(x: Val<'_>) -> Val<'_> {
    let root = exp(log(x.abs()) * Pair::constant(x, THIRD), 0);
    (x.is_finite() & x.test("ne", 0.0)).select(root.with_sign_of(x), x)
}

pub(super) fn pow<'w>(x: Val<'w>, y: Val<'w>) -> Val<'w> {
    let (size, logarithm) = (x.abs(), log(x.abs()));
    // This also settles zeros, infinities and NaNs.
    let rough = or_special(logarithm.high, size) * y;
    let beyond = rough.test("lt", 0.0).select(x.with(0.0), rough * f64::INFINITY);
    let power = rough.abs().test("lt", EXP_RANGE).select(exp(logarithm * Pair::of(y), 0), beyond);
    let power = (size.test("eq", 1.0) & !y.is_nan()).select(x.with(1.0), power);

    let is_whole = |value: Val<'w>| value.to_whole("rzi").test("eq", value);
    let signed = (is_whole(y) & !is_whole(y * 0.5)).select(power.with_sign_of(x), power);
    let is_complex = x.test("lt", 0.0) & x.is_finite() & !is_whole(y);
    (x.test("eq", 1.0) | y.test("eq", 0.0)).select(x.with(1.0), is_complex.select(x.with(f64::NAN), signed))
}
