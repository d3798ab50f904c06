//! The circular functions, for arguments of any size.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, FRAC_PI_4};

use super::pair::Pair;
use super::{alternating, factorial, polynomial};
use crate::emit::{Kind, Val};

/// `pi / 2` as the sum of three.
const QUARTER_TURN: [f64; 3] = [FRAC_PI_2, 6.123233995736766e-17, -1.4973849048591698e-33];

/// `2 / pi` in binary. The point is after the first word.
const QUARTERS_A_RADIAN: [u64; 20] = [
    0,
    0xa2f9836e4e441529,
    0xfc2757d1f534ddc0,
    0xdb6295993c439041,
    0xfe5163abdebbc561,
    0xb7246e3a424dd2e0,
    0x06492eea09d1921c,
    0xfe1deb1cb129a73e,
    0xe88235f52ebb4484,
    0xe99c7026b45f7e41,
    0x3991d639835339f4,
    0x9c845f8bbdf9283b,
    0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f,
    0x6d367ecf27cb09b7,
    0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea,
    0x6bfb5fb11f8d5d08,
    0x56033046fc7b6bab,
];

/// `atan(k / 4)` for `k` from 1 to 4.
const ARCTANGENTS: [[f64; 2]; 4] = [
    [0.24497866312686414, 1.0698755618734451e-17],
    [0.4636476090008061, 2.2698777452961687e-17],
    [0.6435011087932844, 1.5834785051444286e-17],
    [FRAC_PI_4, 3.061616997868383e-17],
];

fn quarter_turn(model: Val<'_>) -> Pair<'_> {
    Pair::constant(model, [QUARTER_TURN[0], QUARTER_TURN[1]])
}

/// Payne and Hanek's reduction: of `2 / pi`, only 192 bits matter to the fraction of a turn in a large `x`.
fn reduce_large(x: Val<'_>) -> [Val<'_>; 3] {
    let digits = (x.bits() & ((1_i64 << 52) - 1)) | (1_i64 << 52);
    let start = (x.bits() >> 52).resize(32, false) - (1075 + 2 - 64);
    let (index, shift) = (start >> 6, (start & 63).resize(64, false));
    let words = [0, 1, 2, 3].map(|word| {
        let choices = (0..).zip(&QUARTERS_A_RADIAN[word..][..17]);
        choices.fold(digits.with(0), |found, (at, &bits): (i64, _)| {
            index.compare("eq", at, false).select(digits.with_bits(bits), found)
        })
    });
    let [first, second, third] = [0, 1, 2].map(|at| (words[at] << shift) | (words[at + 1] >> (shift.with(64) - shift)));
    let [low, carry] = (digits * second).with_overflow("add", digits.binary("mul.hi", third, false), false);
    let high = digits * first + digits.binary("mul.hi", second, false) + carry.resize(64, false);

    // The top two bits count quarter turns. The rest, read with a sign, is the distance from the nearest.
    let pieces = [((high << 2).signed_shr(32), 32), (((high << 34) >> 16) | (low >> 46), 80), ((low << 18) >> 18, 126)];
    let [a, b, c] = pieces.map(|(piece, place)| piece.to_float(Kind::F64, true) * (1.0 / (1u128 << place) as f64));
    let angle = (Pair::sum(a, b) + Pair::of(c)) * quarter_turn(x);
    [angle.high, angle.low, ((high + (1_i64 << 61)) >> 62).resize(32, false)]
}

/// The sine and cosine of what is left of `|x|` after the nearest number of quarter turns, and that number.
fn of_rest(x: Val<'_>) -> (Pair<'_>, Pair<'_>, Val<'_>) {
    let k = (x.abs() * FRAC_2_PI).to_whole("rni");
    let rest = Pair::of((-k).fma(QUARTER_TURN[0], x.abs()))
        + Pair::product(-k, QUARTER_TURN[1])
        + Pair::of(k * -QUARTER_TURN[2]);
    let is_large = x.abs().test("gt", 1e9) & x.is_finite();
    let [high, low, quarters] =
        x.writer.except([rest.high, rest.low, k.to_integer(32, true)], is_large, || reduce_large(x.abs()));
    let (rest, z) = (Pair { high, low }, high * high);
    let odd = high * z * polynomial(z, 9, |n| -alternating(n) / factorial(2 * n + 3));
    let even = z * z * polynomial(z, 8, |n| alternating(n) / factorial(2 * n + 4));
    let cosine = Pair::of(x.with(1.0)) + (rest * rest).scaled(-0.5) + Pair::of(even);
    (Pair::sum(high, low.fma(z.fma(-0.5, 1.0), odd)), cosine, quarters)
}

fn negated_if<'w>(condition: Val<'w>, x: Val<'w>) -> Val<'w> {
    condition.select(-x, x)
}

pub(super) fn sin_and_cos(x: Val<'_>) -> [Val<'_>; 2] {
    let (sine, cosine, quarters) = of_rest(x);
    let [of_size, of_next] = [quarters, quarters + 1].map(|quarters| {
        negated_if((quarters >> 1).resize(1, false), quarters.resize(1, false).select(cosine.high, sine.high))
    });
    [negated_if(x.is_negative(), of_size), of_next]
}

pub(super) fn tan(x: Val<'_>) -> Val<'_> {
    let (sine, cosine, quarters) = of_rest(x);
    let is_odd = quarters.resize(1, false);
    negated_if(x.is_negative(), Pair::select(is_odd, -cosine, sine).over(Pair::select(is_odd, sine, cosine)).high)
}

pub(super) fn atan2<'w>(y: Val<'w>, x: Val<'w>) -> Val<'w> {
    let is_steep = y.abs().test("gt", x.abs());
    let (short, long) = (is_steep.select(x.abs(), y.abs()), is_steep.select(y.abs(), x.abs()));
    let slope = short.test("eq", long).select(long.test("eq", 0.0).select(x.with(0.0), 1.0), short / long);

    // `atan(slope)` is `atan(c) + atan(t)`, for the nearest quarter `c`.
    let c = (slope * 4.0).to_whole("rni") * 0.25;
    let t = Pair::of(slope - c).over(Pair::product(slope, c) + Pair::of(x.with(1.0)));
    let base = (1..).zip(ARCTANGENTS).fold(Pair::of(x.with(0.0)), |found, (k, angle): (u32, _)| {
        Pair::select(c.test("eq", f64::from(k) / 4.0), Pair::constant(x, angle), found)
    });
    let z = t.high * t.high;
    let angle = base + t + Pair::of(t.high * z * polynomial(z, 9, |n| -alternating(n) / f64::from(2 * n + 3)));
    let angle = Pair::select(is_steep, quarter_turn(x) + -angle, angle);
    Pair::select(x.is_negative(), quarter_turn(x).scaled(2.0) + -angle, angle).high.with_sign_of(y)
}
