//! The functions of the C library, written out in instructions.
//!
//! `exp`, `log` and `tanh` follow their [`Recipe`], and so give the bits that they give on the CPU. All others are
//! computed in `f64` and rounded to the format of their argument. Their polynomials are Taylor's, on short ranges.

mod erf;
mod exponential;
mod pair;
mod scale;
mod trigonometric;

pub(crate) use scale::frexp;
use tahr_dialects::math::{Operation, Recipe, Step};

use crate::emit::{Kind, Val};

/// The function `name`, if there is one that takes these operands.
pub(crate) fn apply<'w>(name: &str, operands: &[Val<'w>]) -> Option<Val<'w>> {
    let widen = |operand: &Val<'w>| operand.kind.format().map_or(*operand, |_| operand.to_float(Kind::F64, false));
    let result = match (name, operands) {
        ("exp", &[x]) => follow(Recipe::Exp, x.at_least_single())?,
        ("log", &[x]) => follow(Recipe::Log, x.at_least_single())?,
        ("tanh", &[x]) => follow(Recipe::Tanh, x.at_least_single())?,
        ("powi", &[x, n]) => integer_power(x.at_least_single(), n),
        _ => in_double(name, &operands.iter().map(widen).collect::<Vec<_>>())?,
    };
    Some(result.to_float(operands[0].kind, false))
}

fn in_double<'w>(name: &str, operands: &[Val<'w>]) -> Option<Val<'w>> {
    Some(match (name, operands) {
        ("exp2", &[x]) => exponential::exp2(x),
        ("exp10", &[x]) => exponential::exp10(x),
        ("expm1", &[x]) => exponential::expm1(x),
        ("log2", &[x]) => exponential::log2(x),
        ("log10", &[x]) => exponential::log10(x),
        ("log1p", &[x]) => exponential::log1p(x),
        ("pow", &[x, y]) => exponential::pow(x, y),
        ("cbrt", &[x]) => exponential::cbrt(x),
        ("sinh", &[x]) => exponential::sinh(x),
        ("cosh", &[x]) => exponential::cosh(x),
        ("asinh", &[x]) => exponential::asinh(x),
        ("acosh", &[x]) => exponential::acosh(x),
        ("atanh", &[x]) => exponential::atanh(x),
        ("sin", &[x]) => trigonometric::sin_and_cos(x)[0],
        ("cos", &[x]) => trigonometric::sin_and_cos(x)[1],
        ("tan", &[x]) => trigonometric::tan(x),
        ("asin", &[x]) => trigonometric::atan2(x, x.fma(-x, 1.0).sqrt()),
        ("acos", &[x]) => trigonometric::atan2(x.fma(-x, 1.0).sqrt(), x),
        ("atan", &[x]) => trigonometric::atan2(x, x.with(1.0)),
        ("atan2", &[y, x]) => trigonometric::atan2(y, x),
        ("erf", &[x]) => erf::erf(x),
        ("erfc", &[x]) => erf::erfc(x),
        ("frem" | "fmod", &[x, y]) => scale::fmod(x, y),
        ("ldexp", &[x, n]) => scale::ldexp(x, n.resize(64, true).clamp(-5000, 5000).resize(32, true)),
        _ => return None,
    })
}

fn follow(recipe: Recipe, input: Val<'_>) -> Option<Val<'_>> {
    let mut values: Vec<Val> = Vec::new();
    for step in recipe.steps(input.kind.format()?)? {
        values.push(match *step {
            Step::Input => input,
            Step::Float(value) => input.with_bits(value.bits() as u64),
            Step::Integer(value) => input.bits().with_bits(value),
            Step::Select(condition, yes, no) => values[condition].select(values[yes], values[no]),
            Step::ToBits(value) => values[value].bits(),
            Step::FromBits(value) => values[value].reinterpret(input.kind),
            Step::Apply(operation, left, right) => {
                let (left, right) = (values[left], values[right]);
                match operation {
                    Operation::Add | Operation::AddBits => left + right,
                    Operation::Subtract | Operation::SubtractBits => left - right,
                    Operation::Multiply => left * right,
                    Operation::Divide => left / right,
                    Operation::Less => left.test("lt", right),
                    Operation::And => left & right,
                    Operation::Or => left | right,
                    Operation::Xor => left ^ right,
                    Operation::ShiftLeft => left << right,
                    Operation::ShiftRight => left >> right,
                }
            }
        });
    }
    values.pop()
}

/// By repeated squaring, as LLVM's library does it.
fn integer_power<'w>(base: Val<'w>, exponent: Val<'w>) -> Val<'w> {
    let (one, count) = (base.with(1.0), exponent.binary("max", -exponent, true));
    let [power, ..] = base.writer.repeat([one, base, count], |[power, square, left]| {
        let power = left.resize(1, false).select(power * square, power);
        ((left >> 1).compare("ne", 0, false), [power, square * square, left >> 1])
    });
    exponent.is_negative().select(one / power, power)
}

/// The polynomial whose coefficient of `x^n` is `coefficient(n)`, for `n` below `count`.
fn polynomial(x: Val<'_>, count: u32, coefficient: impl Fn(u32) -> f64) -> Val<'_> {
    (0..count - 1).rev().fold(x.with(coefficient(count - 1)), |sum, n| sum.fma(x, coefficient(n)))
}

fn factorial(n: u32) -> f64 {
    (1..=n).map(f64::from).product()
}

/// `(-1)^n`.
fn alternating(n: u32) -> f64 {
    if n.is_multiple_of(2) { 1.0 } else { -1.0 }
}
