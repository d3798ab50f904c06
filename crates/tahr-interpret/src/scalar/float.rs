//! Float arithmetic. `f32` and `f64` are the machine's; every other format is computed in software, and rounded once.

use std::cmp::Ordering;

use rustc_apfloat::ieee::Quad;
use rustc_apfloat::{Float as _, Round, Status, StatusAnd};
use tahr_ir::{Float, FloatKind, IBig, Int};

use super::Site;
use crate::{Datum, Eval, Fault};

fn quad(x: Float) -> Quad {
    Quad::from_bits(x.convert(FloatKind::F128).bits())
}

/// Computes in `f128`. For a narrower format an inexact result is cut and made odd, so that the second rounding is right.
fn software(x: &[Datum], compute: impl Fn(&[Quad], Round) -> StatusAnd<Quad>) -> Eval<Datum> {
    let kind = x[0].as_float()?.kind();
    let operands = x.iter().map(|operand| operand.as_float().map(quad)).collect::<Eval<Vec<_>>>()?;
    let is_widest = kind == FloatKind::F128;
    let result = compute(&operands, if is_widest { Round::NearestTiesToEven } else { Round::TowardZero });
    let odd = u128::from(!is_widest && result.status.contains(Status::INEXACT));
    Ok(Datum::Float(Float::from_bits(FloatKind::F128, result.value.to_bits() | odd).convert(kind)))
}

/// Defines a function by its formula for the machine's formats, and by its formula in software.
macro_rules! rounded {
    ($($name:ident($($operand:ident $position:literal),*) = $native:expr, $software:expr;)*) => {$(
        pub(crate) fn $name(x: &[Datum], _: &Site) -> Eval<Datum> {
            let kind = x[0].as_float()?.kind();
            let bits = match kind {
                FloatKind::F32 => {
                    $(let $operand = f32::from_bits(x[$position].as_float()?.bits() as u32);)*
                    u128::from($native.to_bits())
                }
                FloatKind::F64 => {
                    $(let $operand = f64::from_bits(x[$position].as_float()?.bits() as u64);)*
                    u128::from($native.to_bits())
                }
                _ => return software(x, $software),
            };
            Ok(Datum::Float(Float::from_bits(kind, bits)))
        }
    )*};
}

rounded! {
    add(a 0, b 1) = a + b, |x, round| x[0].add_r(x[1], round);
    subtract(a 0, b 1) = a - b, |x, round| x[0].sub_r(x[1], round);
    multiply(a 0, b 1) = a * b, |x, round| x[0].mul_r(x[1], round);
    divide(a 0, b 1) = a / b, |x, round| x[0].div_r(x[1], round);
    remainder(a 0, b 1) = a % b, |x, _| x[0].c_fmod(x[1]);
    fused_multiply_add(a 0, b 1, c 2) = a.mul_add(b, c), |x, round| x[0].mul_add_r(x[1], x[2], round);
    floor(a 0) = a.floor(), |x, _| integral(x[0], Round::TowardNegative);
    ceil(a 0) = a.ceil(), |x, _| integral(x[0], Round::TowardPositive);
    trunc(a 0) = a.trunc(), |x, _| integral(x[0], Round::TowardZero);
    round(a 0) = a.round(), |x, _| integral(x[0], Round::NearestTiesToAway);
    round_even(a 0) = a.round_ties_even(), |x, _| integral(x[0], Round::NearestTiesToEven);
}

fn integral(x: Quad, round: Round) -> StatusAnd<Quad> {
    Status::OK.and(x.round_to_integral(round).value)
}

fn narrow(x: &Datum) -> Eval<f64> {
    match x.as_float()?.kind() {
        kind @ (FloatKind::F80 | FloatKind::F128) => {
            Err(Fault::unsupported(format_args!("compute this function in {}", kind.name())))
        }
        _ => x.as_f64(),
    }
}

/// A function of `f64`, rounded to the format of the first operand.
pub(crate) fn through_f64(x: &[Datum], function: impl Fn(f64) -> f64) -> Eval<Datum> {
    Ok(Datum::float(x[0].as_float()?.kind(), function(narrow(&x[0])?)))
}

pub(crate) fn pow(x: &[Datum], _: &Site) -> Eval<Datum> {
    let exponent = x[1].as_f64()?;
    through_f64(x, |base| base.powf(exponent))
}

pub(crate) fn atan2(x: &[Datum], _: &Site) -> Eval<Datum> {
    let across = x[1].as_f64()?;
    through_f64(x, |up| up.atan2(across))
}

/// The functions of one float that have no exact answer, by their name in C.
pub(crate) fn elementary(name: &str) -> Option<fn(f64) -> f64> {
    Some(match name {
        "acos" => f64::acos,
        "acosh" => libm::acosh,
        "asin" => f64::asin,
        "asinh" => libm::asinh,
        "atan" => f64::atan,
        "atanh" => libm::atanh,
        "cbrt" => f64::cbrt,
        "cos" => f64::cos,
        "cosh" => f64::cosh,
        "erf" => libm::erf,
        "erfc" => libm::erfc,
        "exp" => f64::exp,
        "exp2" => f64::exp2,
        "exp10" => libm::exp10,
        "expm1" => f64::exp_m1,
        "log" => f64::ln,
        "log10" => f64::log10,
        "log1p" => f64::ln_1p,
        "log2" => f64::log2,
        "rsqrt" => |x| 1.0 / x.sqrt(),
        "sin" => f64::sin,
        "sinh" => f64::sinh,
        "tan" => f64::tan,
        "tanh" => f64::tanh,
        _ => return None,
    })
}

/// `None` if either is NaN.
pub(crate) fn order(a: Float, b: Float) -> Option<Ordering> {
    if a.kind().width() <= 64 { a.to_f64().partial_cmp(&b.to_f64()) } else { quad(a).partial_cmp(&quad(b)) }
}

pub(crate) fn compare(x: &[Datum], site: &Site) -> Eval<Datum> {
    let order = order(x[0].as_float()?, x[1].as_float()?);
    // false, then eq, gt, ge, lt, le and ne if ordered, ord, the same six if unordered too, uno, and true.
    Ok(Datum::bool(match (order, site.predicate) {
        (None, predicate) => predicate >= 8,
        (Some(order), 1 | 8) => order.is_eq(),
        (Some(order), 2 | 9) => order.is_gt(),
        (Some(order), 3 | 10) => order.is_ge(),
        (Some(order), 4 | 11) => order.is_lt(),
        (Some(order), 5 | 12) => order.is_le(),
        (Some(order), 6 | 13) => order.is_ne(),
        (Some(_), predicate) => matches!(predicate, 7 | 15),
    }))
}

/// The operand that is further in the direction `wanted`, with -0 below +0.
fn extreme(x: &[Datum], wanted: Ordering, nan_wins: bool) -> Eval<Datum> {
    let (a, b) = (x[0].as_float()?, x[1].as_float()?);
    let takes_first = match order(a, b) {
        None => a.is_nan() == nan_wins,
        Some(order) => order.then(b.is_negative().cmp(&a.is_negative())) == wanted,
    };
    Ok(Datum::Float(if takes_first { a } else { b }))
}

pub(crate) fn maximum(x: &[Datum], _: &Site) -> Eval<Datum> {
    extreme(x, Ordering::Greater, true)
}

pub(crate) fn minimum(x: &[Datum], _: &Site) -> Eval<Datum> {
    extreme(x, Ordering::Less, true)
}

pub(crate) fn max_number(x: &[Datum], _: &Site) -> Eval<Datum> {
    extreme(x, Ordering::Greater, false)
}

pub(crate) fn min_number(x: &[Datum], _: &Site) -> Eval<Datum> {
    extreme(x, Ordering::Less, false)
}

pub(crate) fn with_sign(x: &Datum, is_negative: bool) -> Eval<Datum> {
    Ok(Datum::Float(x.as_float()?.with_sign(is_negative)))
}

pub(crate) fn copy_sign(x: &[Datum], _: &Site) -> Eval<Datum> {
    with_sign(&x[0], x[1].as_float()?.is_negative())
}

/// The one bit of `llvm.intr.is.fpclass` that a float has.
pub(crate) fn class(x: Float) -> u32 {
    let (kind, magnitude) = (x.kind(), x.with_sign(false).bits());
    let distance_from_zero = match () {
        () if x.is_nan() => return if magnitude >> (kind.precision().max(2) - 2) & 1 == 1 { 2 } else { 1 },
        () if x.is_zero() => 0,
        () if x.is_infinite() => 3,
        () if magnitude >> (kind.precision() - 1) == 0 && kind.precision() > 1 => 1,
        () => 2,
    };
    if x.is_negative() { 32 >> distance_from_zero } else { 64 << distance_from_zero }
}

fn result_kind(site: &Site) -> Eval<FloatKind> {
    site.ty.as_float().ok_or_else(|| Fault::unsupported(format_args!("make a float of {}", site.ty)))
}

/// Converts to the format of the result, in the op's rounding mode.
pub(crate) fn resize(x: &[Datum], site: &Site) -> Eval<Datum> {
    let (exact, kind) = (x[0].as_float()?, result_kind(site)?);
    let nearest = if exact.kind().width() <= 64 { Float::from_f64(kind, exact.to_f64()) } else { exact.convert(kind) };
    if site.rounding == 0 || nearest.is_nan() || quad(nearest) == quad(exact) {
        return Ok(Datum::Float(nearest));
    }
    // Neighbours in magnitude have neighbouring bits.
    let step = |x: Float, by: i128| Float::from_bits(kind, x.bits().wrapping_add_signed(by));
    let inner = if quad(nearest).abs() > quad(exact).abs() { step(nearest, -1) } else { nearest };
    let distance = |x: Float| (quad(x) - quad(exact)).value.abs();
    let goes_out = match site.rounding {
        1 => exact.is_negative(),
        2 => !exact.is_negative(),
        3 => false,
        _ => nearest != inner || distance(inner) == distance(step(inner, 1)),
    };
    Ok(Datum::Float(if goes_out { step(inner, 1) } else { inner }))
}

/// Multiplies or divides by the power of two at or below the second operand, and converts to the format of the result.
pub(crate) fn rescale(x: &[Datum], site: &Site, apply: super::Scalar) -> Eval<Datum> {
    const EXPONENT: u32 = 0xff << 23;
    let scale = match x[1].as_float()? {
        scale if scale.kind() == FloatKind::F8E8M0FNU => scale.to_f64(),
        scale => match (scale.to_f64() as f32).to_bits() & EXPONENT {
            0 => 0.5f64.powi(127),
            EXPONENT => f64::NAN,
            bits => f32::from_bits(bits).into(),
        },
    };
    let operands = [narrow(&x[0])?, scale].map(|number| Datum::float(FloatKind::F64, number));
    resize(&[apply(&operands, site)?], site)
}

pub(crate) fn from_integer(number: &IBig, site: &Site) -> Eval<Datum> {
    let kind = result_kind(site)?;
    Ok(match (kind, i128::try_from(number)) {
        (FloatKind::F32, Ok(small)) => Datum::float(kind, (small as f32).into()),
        (FloatKind::F64, Ok(small)) => Datum::float(kind, small as f64),
        _ => Datum::Float(Float::from_integer(kind, number)),
    })
}

/// Rounds toward zero.
pub(crate) fn to_integer(x: &Datum, site: &Site, is_signed: bool) -> Eval<Datum> {
    let fitting = x.as_float()?.to_integer().and_then(|whole| {
        let wrapped = Int::new(site.width(), whole.clone());
        (whole == if is_signed { wrapped.signed().clone() } else { wrapped.unsigned() }).then_some(wrapped)
    });
    fitting.map_or_else(|| site.poison("a float that the integer type cannot hold"), |number| Ok(Datum::Int(number)))
}
