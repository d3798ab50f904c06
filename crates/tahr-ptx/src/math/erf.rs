//! The error function and its complement.

use std::f64::consts::{FRAC_1_PI, FRAC_2_SQRT_PI, PI};

use super::exponential::{exp_times, expm1};
use super::pair::Pair;
use super::{alternating, factorial, polynomial};
use crate::emit::Val;

/// `exp(-k^2 / 4) / pi`, from `k = 1` on.
const WEIGHTS: [f64; 13] = [
    0.24789998861930593,
    0.11709966304863832,
    0.033549615174146834,
    0.005830048930056387,
    0.00061448263638567,
    3.9282560692794874e-05,
    1.5231501724646621e-06,
    3.582105865656037e-08,
    5.109599595451596e-10,
    4.4206698309835716e-12,
    2.3197546274792352e-14,
    7.383270480955346e-17,
    1.4253065038848195e-19,
];

/// Taylor's series, for a size of at most 1.
fn series(x: Val<'_>) -> Val<'_> {
    let coefficient = |n| FRAC_2_SQRT_PI * alternating(n) / (factorial(n) * f64::from(2 * n + 1));
    // The first term is `x` and a little more, and only the little is rounded.
    x.fma(polynomial(x * x, 19, |n| if n == 0 { 0.1283791670955126 } else { coefficient(n) }), x)
}

/// The complement from a half on, by the trapezoidal rule with the step 1/2 and the term for its pole (Chiarella and
/// Reichel): `x exp(-x^2) (1 / (2 pi x^2) + sum of weight / (x^2 + k^2 / 4)) - 2 / (exp(4 pi x) - 1)`.
fn tail(x: Val<'_>) -> Val<'_> {
    let x = x.test("gt", 28.0).select(x.with(28.0), x);
    let square = Pair::product(x, x);
    // The far terms are small, and share one division.
    let term = |k: usize| (WEIGHTS[k - 1], square.high + (k * k) as f64 / 4.0);
    let (above, below) =
        (3..=WEIGHTS.len()).rev().map(term).fold((x.with(0.0), x.with(1.0)), |(above, below), (weight, divisor)| {
            (above.fma(divisor, below * weight), below * divisor)
        });
    let near = [term(2), term(1), (FRAC_1_PI / 2.0, square.high)];
    let sum = near
        .into_iter()
        .fold(Pair::of(above / below), |sum, (weight, divisor)| sum + Pair::of(x.with(weight) / divisor));
    let main = exp_times(-square, sum * Pair::of(x), 0);
    x.writer.except([main], x.test("lt", 2.0 * PI), || [main - x.with(2.0) / expm1(x * (4.0 * PI))])[0]
}

pub(super) fn erf(x: Val<'_>) -> Val<'_> {
    x.writer.except([series(x)], x.abs().test("gt", 1.0), || [(x.with(1.0) - tail(x.abs())).with_sign_of(x)])[0]
}

pub(super) fn erfc(x: Val<'_>) -> Val<'_> {
    let far = || {
        let tail = tail(x.abs());
        [x.is_negative().select(x.with(2.0) - tail, tail)]
    };
    x.writer.except([x.with(1.0) - series(x)], x.abs().test("gt", 0.5), far)[0]
}
