//! The functions that every rule can call. Stored rule files rely on them, so the table only ever grows.

use tahr_ir::{DYNAMIC, IBig, TensorType, Type};

use super::Datum;
use super::datum::MAX_WIDTH;
use super::expression::{bounded, order};

pub struct Function {
    pub name: &'static str,
    pub arity: usize,
    pub call: fn(&[Datum]) -> Option<Datum>,
}

const fn function(name: &'static str, arity: usize, call: fn(&[Datum]) -> Option<Datum>) -> Function {
    Function { name, arity, call }
}

pub static FUNCTIONS: &[Function] = &[
    function("type", 1, |x| x[0].ty().map(Datum::Type)),
    function("element", 1, |x| Some(Datum::Type(x[0].ty()?.scalar()))),
    function("width", 1, |x| number(x[0].ty()?.scalar().width()?)),
    function("rank", 1, |x| number(x[0].ty()?.rank()?)),
    function("shape", 1, |x| Some(Datum::List(static_shape(x[0].ty()?)?.to_vec()))),
    function("dim", 2, |x| number(item(x[0].ty()?.shape()?, x[1].small()?).filter(|&size| size != DYNAMIC)?)),
    function("size", 1, |x| number(x[0].ty()?.element_count()?)),
    function("is_integer", 1, |x| holds(x[0].ty()?.scalar().is_integer())),
    function("is_index", 1, |x| holds(x[0].ty()?.scalar().is_index())),
    function("is_float", 1, |x| holds(x[0].ty()?.scalar().is_float())),
    function("is_vector", 1, |x| holds(x[0].ty()?.is_vector())),
    function("is_tensor", 1, |x| holds(x[0].ty()?.is_tensor())),
    function("is_static", 1, |x| holds(static_shape(x[0].ty()?).is_some())),
    function("with_shape", 2, |x| with_shape(x[0].ty()?, &x[1].list()?).map(Datum::Type)),
    function("with_element", 2, |x| {
        let element = x[1].ty().filter(|ty| ty.width().is_some())?;
        Some(Datum::Type(x[0].ty()?.with_scalar(element)))
    }),
    function("unsigned", 1, |x| {
        let Datum::Attr(attr) = x[0] else { return None };
        bounded(attr.uniform()?.as_int()?.unsigned())
    }),
    function("is_power_of_two", 1, |x| holds(log2(&x[0]).is_some())),
    function("log2", 1, |x| number(log2(&x[0])?)),
    function("pow2", 1, |x| {
        let exponent = u32::try_from(x[0].small()?).ok().filter(|&exponent| exponent <= MAX_WIDTH)?;
        number(IBig::ONE << exponent as usize)
    }),
    function("abs", 1, |x| match x[0].int() {
        Some(value) => number(if value < IBig::ZERO { -value } else { value }),
        None => Some(Datum::Float(x[0].float()?.abs())),
    }),
    function("min", 2, |x| Some(x[usize::from(order(&x[0], &x[1])?.is_gt())].clone().plain())),
    function("max", 2, |x| Some(x[usize::from(order(&x[0], &x[1])?.is_lt())].clone().plain())),
    function("rem", 2, |x| number(x[0].int()? % x[1].int().filter(|divisor| !divisor.is_zero())?)),
    function("bit_and", 2, |x| number(x[0].int()? & x[1].int()?)),
    function("bit_or", 2, |x| number(x[0].int()? | x[1].int()?)),
    function("bit_xor", 2, |x| number(x[0].int()? ^ x[1].int()?)),
    function("is_normal", 1, |x| holds(x[0].float()?.is_normal())),
    function("fits", 2, |x| holds(x[0].fits(x[1].ty()?))),
    function("len", 1, |x| number(x[0].list()?.len())),
    function("at", 2, |x| number(item(&x[0].list()?, x[1].small()?)?)),
    function("pick", 2, |x| {
        let items = x[0].list()?;
        x[1].list()?.iter().map(|&position| item(&items, position)).collect::<Option<_>>().map(Datum::List)
    }),
];

fn number(value: impl Into<IBig>) -> Option<Datum> {
    Some(Datum::Int(value.into()))
}

fn holds(answer: bool) -> Option<Datum> {
    Some(Datum::Bool(answer))
}

fn item(items: &[i64], position: i64) -> Option<i64> {
    items.get(usize::try_from(position).ok()?).copied()
}

fn static_shape(ty: Type) -> Option<&'static [i64]> {
    ty.shape().filter(|shape| !shape.contains(&DYNAMIC) && !ty.is_scalable())
}

fn with_shape(ty: Type, shape: &[i64]) -> Option<Type> {
    let least = i64::from(ty.is_vector());
    shape.iter().try_fold(1i64, |count, &size| count.checked_mul(size).filter(|_| size >= least))?;
    match ty.as_tensor() {
        Some(tensor) => Some(TensorType { shape: shape.to_vec(), ..tensor.clone() }.into()),
        None => (ty.is_vector() && !ty.is_scalable()).then(|| Type::vector(shape, ty.scalar())),
    }
}

/// The exponent of a positive power of two.
fn log2(number: &Datum) -> Option<i64> {
    if let Some(value) = number.int() {
        let exponent = value.trailing_zeros()?;
        return (value >> exponent).is_one().then_some(exponent as i64);
    }
    const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
    let bits = number.float().filter(|&value| value.is_normal() && value > 0.0)?.to_bits();
    (bits.trailing_zeros() >= FRACTION_BITS).then(|| (bits >> FRACTION_BITS) as i64 - i64::from(f64::MAX_EXP - 1))
}
