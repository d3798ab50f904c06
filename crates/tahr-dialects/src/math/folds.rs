//! The folds. Each gives the bits that the compiled op would, and none creates a NaN.
//!
//! `exp`, `log` and `tanh` follow their [`Recipe`]. Most others end up as calls of the C library, which Rust's
//! functions call too. Where Rust has its own algorithm or none, only the exact value at one point is folded.

use tahr_ir::{Attr, Float, FloatKind, Folded, IBig, Int, Ir, Op};

use super::Recipe;
use crate::arith::elements::fold;
use crate::arith::float_folds::{order, rounded, widened};

/// The widest integers whose powers are worked out, which takes a multiplication for each bit.
const MAX_POWER_WIDTH: u32 = 1024;

macro_rules! folds {
    ($($name:ident($x:ident: $number:ty) = $value:expr;)*) => {$(
        pub(super) fn $name(op: Op, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
            fold(op, ir, constants, &|$x: &[$number]| $value)
        }
    )*};
}

folds! {
    absf(x: Float) = Some(x[0].with_sign(false));
    copysign(x: Float) = Some(x[0].with_sign(x[1].is_negative()));
    ceil(x: Float) = exact(x[0], f64::ceil);
    floor(x: Float) = exact(x[0], f64::floor);
    round(x: Float) = exact(x[0], f64::round);
    roundeven(x: Float) = exact(x[0], f64::round_ties_even);
    trunc(x: Float) = exact(x[0], f64::trunc);
    sqrt(x: Float) = library(x[0], f32::sqrt, f64::sqrt);

    exp(x: Float) = follow(Recipe::Exp, x[0]);
    log(x: Float) = follow(Recipe::Log, x[0]);
    tanh(x: Float) = follow(Recipe::Tanh, x[0]);
    // These two may be lowered to a call or to their definition, so both must agree.
    expm1(x: Float) = library(x[0], f32::exp_m1, f64::exp_m1)
        .filter(|&called| Some(called) == follow(Recipe::Exp, x[0]).and_then(|power| exact(power, |y| y - 1.0)));
    log1p(x: Float) = library(x[0], f32::ln_1p, f64::ln_1p)
        .filter(|&called| Some(called) == exact(x[0], |x| x + 1.0).and_then(|sum| follow(Recipe::Log, sum)));

    acos(x: Float) = library(x[0], f32::acos, f64::acos);
    asin(x: Float) = library(x[0], f32::asin, f64::asin);
    atan(x: Float) = library(x[0], f32::atan, f64::atan);
    cos(x: Float) = library(x[0], f32::cos, f64::cos);
    cosh(x: Float) = library(x[0], f32::cosh, f64::cosh);
    exp2(x: Float) = library(x[0], f32::exp2, f64::exp2);
    log10(x: Float) = library(x[0], f32::log10, f64::log10);
    log2(x: Float) = library(x[0], f32::log2, f64::log2);
    sin(x: Float) = library(x[0], f32::sin, f64::sin);
    sinh(x: Float) = library(x[0], f32::sinh, f64::sinh);
    tan(x: Float) = library(x[0], f32::tan, f64::tan);
    atan2(x: Float) = library(x[0], |y| y.atan2(x[1].to_f64() as f32), |y| y.atan2(x[1].to_f64()));
    powf(x: Float) = library(x[0], |base| base.powf(x[1].to_f64() as f32), |base| base.powf(x[1].to_f64()));

    acosh(x: Float) = at_point(x[0], 1.0, 0.0);
    asinh(x: Float) = x[0].is_zero().then_some(x[0]);
    atanh(x: Float) = x[0].is_zero().then_some(x[0]);
    erf(x: Float) = x[0].is_zero().then_some(x[0]);
    erfc(x: Float) = at_point(x[0], 0.0, 1.0);

    isfinite(x: Float) = truth(is_finite(x[0]));
    isinf(x: Float) = truth(x[0].is_infinite());
    isnan(x: Float) = truth(x[0].is_nan());
    isnormal(x: Float) = truth(is_normal(x[0]));

    absi(x: Int) = Some(if x[0].is_negative() { Int::new(x[0].width(), -x[0].signed()) } else { x[0].clone() });
    ctlz(x: Int) = count(&x[0], |bits| bits.rev().take_while(|bit| !bit).count());
    cttz(x: Int) = count(&x[0], |bits| bits.take_while(|bit| !bit).count());
    ctpop(x: Int) = count(&x[0], |bits| bits.filter(|&bit| bit).count());
    ipowi(x: Int) = power(&x[0], &x[1]);
}

/// For a function that `f64` computes exactly, or rounds correctly.
fn exact(x: Float, function: fn(f64) -> f64) -> Option<Float> {
    rounded(x.kind(), function(widened(x)?))
}

fn library(x: Float, single: impl Fn(f32) -> f32, double: impl Fn(f64) -> f64) -> Option<Float> {
    match x.kind() {
        FloatKind::F32 => rounded(x.kind(), single(x.to_f64() as f32).into()),
        FloatKind::F64 => rounded(x.kind(), double(x.to_f64())),
        _ => None,
    }
}

fn follow(recipe: Recipe, x: Float) -> Option<Float> {
    recipe.evaluate(x).filter(|result| !result.is_nan())
}

fn at_point(x: Float, point: f64, value: f64) -> Option<Float> {
    (widened(x)? == point).then(|| Float::from_f64(x.kind(), value))
}

fn truth(value: bool) -> Option<Int> {
    Some(Int::new(1, value))
}

fn is_finite(x: Float) -> bool {
    !x.is_nan() && !x.is_infinite()
}

fn is_normal(x: Float) -> bool {
    let least = Float::from_bits(x.kind(), 1 << (x.kind().precision() - 1));
    is_finite(x)
        && (x.kind() == FloatKind::F8E8M0FNU || order(x.with_sign(false), least).is_some_and(|order| order.is_ge()))
}

/// The bits from the lowest up.
fn bits(x: &Int) -> impl DoubleEndedIterator<Item = bool> {
    let mut bytes = Vec::new();
    x.write_le_bytes(x.width().div_ceil(8) as usize, &mut bytes);
    (0..x.width() as usize).map(move |position| bytes[position / 8] >> (position % 8) & 1 == 1)
}

fn count(x: &Int, counter: fn(&mut dyn DoubleEndedIterator<Item = bool>) -> usize) -> Option<Int> {
    Some(Int::new(x.width(), counter(&mut bits(x))))
}

fn power(base: &Int, exponent: &Int) -> Option<Int> {
    let width = Some(base.width()).filter(|&width| width <= MAX_POWER_WIDTH)?;
    if exponent.is_negative() && !base.is_one() && !base.is_all_ones() {
        return (!base.is_zero()).then(|| Int::new(width, 0));
    }
    Some(bits(exponent).rev().fold(Int::new(width, 1), |power, bit| {
        let square: IBig = power.signed() * power.signed();
        Int::new(width, if bit { square * base.signed() } else { square })
    }))
}
