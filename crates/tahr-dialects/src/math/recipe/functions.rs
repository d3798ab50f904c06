//! The algorithms. `coefficients.py`, beside this file, derives their polynomials.

use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E};

use super::term::Term;

/// The constants that depend on the format.
pub(super) struct Format {
    fraction_bits: u64,
    bias: u64,
    /// `ln 2` in two parts. The first is so short that its product with any exponent is exact.
    ln_2: [f64; 2],
    /// Beyond these, `exp` is zero or infinite.
    exp_range: [f64; 2],
    /// `(exp(r) - 1 - r) / r^2` for `|r| <= ln(2) / 2`.
    exp: &'static [f64],
    /// `(log((1 + s) / (1 - s)) / s - 2) / s^2`, in powers of `s^2`, for `|s| <= 0.1716`.
    log: &'static [f64],
    /// `(x / tanh(x) - 1) / x^2`, in powers of `x^2`, for `|x| <= SMALL_TANH`.
    tanh: &'static [f64],
}

pub(super) const SINGLE: Format = Format {
    fraction_bits: 23,
    bias: 127,
    ln_2: [0.693359375, -2.1219444005469057e-4],
    exp_range: [-104.0, 89.0],
    exp: &[0.4999999403953552, 0.1666652113199234, 0.04166838899254799, 0.008368735201656818, 0.0013814560370519757],
    log: &[0.6666677594184875, 0.3997753858566284, 0.29871854186058044],
    tanh: &[0.33333292603492737, -0.02221684157848358, 0.0020946634467691183, -0.00017633725656196475],
};

pub(super) const DOUBLE: Format = Format {
    fraction_bits: 52,
    bias: 1023,
    ln_2: [0.6931471805598903, 5.497923018708371e-14],
    exp_range: [-746.0, 710.0],
    exp: &[
        0.5000000000000011,
        0.16666666666666413,
        0.04166666666652987,
        0.008333333333494806,
        0.0013888888943716117,
        0.00019841269506035733,
        2.480149300007399e-05,
        2.755758666873418e-06,
        2.7630286689541984e-07,
        2.5000029784517457e-08,
    ],
    log: &[
        0.6666666666666734,
        0.39999999999414343,
        0.28571428742468985,
        0.22222198564145415,
        0.18183564829756577,
        0.1531403684241248,
        0.14796094769512605,
    ],
    tanh: &[
        0.33333333333332976,
        -0.022222222222034953,
        0.0021164021129946274,
        -0.00021164018120230725,
        2.1377644995334197e-05,
        -2.1639308532112667e-06,
        2.1835731452092087e-07,
        -2.1163316407633187e-08,
        1.5484857775778753e-09,
    ],
};

const SMALL_TANH: f64 = 0.875;

impl Format {
    /// The float from which on the last bit counts ones.
    fn whole(&self) -> f64 {
        2f64.powi(self.fraction_bits as i32)
    }
}

/// Estrin's scheme, whose chains of dependent ops are much shorter than Horner's.
fn polynomial<'a>(mut x: Term<'a>, coefficients: &[f64]) -> Term<'a> {
    let mut terms: Vec<_> = coefficients.iter().map(|&coefficient| x.float(coefficient)).collect();
    loop {
        terms = terms.chunks(2).map(|pair| if let [low, high] = *pair { high * x + low } else { pair[0] }).collect();
        if let [sum] = terms[..] {
            return sum;
        }
        x = x * x;
    }
}

/// Splits `exp(x)` into `2^k * exp(r)`. It gives `exp(r)`, and bits whose lowest hold `k + offset`.
fn reduced_exp<'a>(x: Term<'a>, offset: u64, format: &Format) -> (Term<'a>, Term<'a>) {
    // Adding this rounds to a whole number, and leaves that in the low bits.
    let rounder = 1.5 * format.whole() + offset as f64;
    let shifted = x * LOG2_E + rounder;
    let k = shifted - rounder;
    let r = x - k * format.ln_2[0] - k * format.ln_2[1];
    (r * r * polynomial(r, format.exp) + r + 1.0, shifted.bits())
}

pub(super) fn exp<'a>(x: Term<'a>, format: &Format) -> Term<'a> {
    let (fraction, biased) =
        reduced_exp(x.at_least(format.exp_range[0]).at_most(format.exp_range[1]), 2 * format.bias, format);
    // `2^k` comes as two factors, since it need not be a normal number. The last product overflows or underflows.
    let half = biased >> 1;
    let [first, second] = [half, biased.minus(half)].map(|exponent| (exponent << format.fraction_bits).as_float());
    fraction * first * second
}

pub(super) fn log<'a>(x: Term<'a>, format: &Format) -> Term<'a> {
    let (whole, bias) = (format.whole(), format.bias as f64);
    let is_subnormal = x.less(x.float(2f64.powi(1 - format.bias as i32)));
    let normal = is_subnormal.select(x * whole, x);

    // `x` is `2^k * (1 + f)`, with `1 + f` between the square roots of a half and of two.
    let lowest = x.bits_of(FRAC_1_SQRT_2);
    let shifted = normal.bits().plus(x.integer(x.bits_of(1.0) - lowest));
    let f = (shifted & x.integer((1 << format.fraction_bits) - 1)).plus(x.integer(lowest)).as_float() - 1.0;
    let excess = is_subnormal.select(x.float(whole + bias + format.fraction_bits as f64), x.float(whole + bias));
    let k = ((shifted >> format.fraction_bits) | x.integer(x.bits_of(whole))).as_float() - excess;

    // `log(1 + f)` is `2 atanh(s)`. Taking `f - f^2 / 2` out of it keeps the error of the division small.
    let s = f / (f + 2.0);
    let (square, half_square) = (s * s, f * f * 0.5);
    let tail = s * (square * polynomial(square, format.log) + half_square) + k * format.ln_2[1];
    let regular = k * format.ln_2[0] + (f - (half_square - tail));

    let zero = x.float(0.0);
    let invalid = x.less(zero).select(x.float(-f64::NAN), x.float(f64::NEG_INFINITY));
    x.less(x.float(f64::INFINITY)).select(zero.less(x).select(regular, invalid), x)
}

pub(super) fn tanh<'a>(x: Term<'a>, format: &Format) -> Term<'a> {
    let sign = x.bits() & x.integer(x.bits_of(-0.0));
    let magnitude = (x.bits() ^ sign).as_float();
    // The result is 1 long before 20.
    let (fraction, biased) = reduced_exp((magnitude + magnitude).at_most(40.0), format.bias, format);
    let growth = fraction * (biased << format.fraction_bits).as_float();
    let square = magnitude * magnitude;
    let excess = square * polynomial(square, format.tanh);

    // `x - x * excess / (excess + 1)` and `1 - 2 / (growth + 1)` share one division.
    let is_small = magnitude.less(x.float(SMALL_TANH));
    let deficit = is_small.select(magnitude * excess, x.float(2.0)) / (is_small.select(excess, growth) + 1.0);
    ((is_small.select(magnitude, x.float(1.0)) - deficit).bits() | sign).as_float()
}
