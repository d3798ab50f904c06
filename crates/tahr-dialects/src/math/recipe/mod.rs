//! The one algorithm each for `exp`, `log` and `tanh`, as a list of steps without branches, tables or fused operations.
//!
//! The folder runs the steps on a constant and the lowering turns them into ops, so both give the same bits, for
//! scalars and vectors and on every target.

mod functions;
mod term;

use std::sync::OnceLock;

use functions::Format;
use tahr_ir::{Float, FloatKind};
use term::Term;

/// What a [`Step`] does to two values. Integers are as wide as the floats, and wrap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// The sum of floats.
    Add,
    /// The difference of floats.
    Subtract,
    /// The product of floats.
    Multiply,
    /// The quotient of floats.
    Divide,
    /// Whether one float is less than another, which is false for NaN.
    Less,
    /// The sum of integers.
    AddBits,
    /// The difference of integers.
    SubtractBits,
    /// The bits that are set in both.
    And,
    /// The bits that are set in either.
    Or,
    /// The bits that are set in just one.
    Xor,
    /// A shift to the left.
    ShiftLeft,
    /// A shift to the right that brings in zeros.
    ShiftRight,
}

/// One value of a [`Recipe`]. It names earlier ones by their position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// The function's argument.
    Input,
    /// A float constant.
    Float(Float),
    /// An integer constant.
    Integer(u64),
    /// An operation on two values.
    Apply(Operation, usize, usize),
    /// The second value if the first, a comparison, holds, and else the third.
    Select(usize, usize, usize),
    /// A float read as an integer.
    ToBits(usize),
    /// An integer read as a float.
    FromBits(usize),
}

/// How a function is computed in `f32` and in `f64`.
///
/// ```
/// use tahr_dialects::math::Recipe;
/// use tahr_ir::{Float, FloatKind};
/// let e = Recipe::Exp.evaluate(Float::from_f64(FloatKind::F32, 1.0));
/// assert_eq!(e, Some(Float::from_f64(FloatKind::F32, std::f64::consts::E)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Recipe {
    /// `math.exp`, within 1 ulp of the C library.
    Exp,
    /// `math.log`, within 1 ulp of the C library.
    Log,
    /// `math.tanh`, within 2 ulps of the C library.
    Tanh,
}

impl Recipe {
    /// The steps for a format, if it is `f32` or `f64`. The last gives the result.
    #[doc(hidden)]
    pub fn steps(self, kind: FloatKind) -> Option<&'static [Step]> {
        static STEPS: [[OnceLock<Vec<Step>>; 2]; 3] = [const { [const { OnceLock::new() }; 2] }; 3];
        let (slot, format) = match kind {
            FloatKind::F32 => (0, &functions::SINGLE),
            FloatKind::F64 => (1, &functions::DOUBLE),
            _ => return None,
        };
        let function: for<'a> fn(Term<'a>, &Format) -> Term<'a> = match self {
            Self::Exp => functions::exp,
            Self::Log => functions::log,
            Self::Tanh => functions::tanh,
        };
        Some(STEPS[self as usize][slot].get_or_init(|| term::record(kind, |x| function(x, format))))
    }

    /// What compiled code gives for an `f32` or `f64`.
    pub fn evaluate(self, input: Float) -> Option<Float> {
        let (kind, mut values) = (input.kind(), Vec::<u64>::new());
        for step in self.steps(kind)? {
            values.push(match *step {
                Step::Input => input.bits() as u64,
                Step::Float(value) => value.bits() as u64,
                Step::Integer(value) => value,
                Step::Apply(operation, lhs, rhs) => {
                    operation.evaluate(kind == FloatKind::F32, values[lhs], values[rhs])
                }
                Step::Select(condition, yes, no) => values[if values[condition] == 1 { yes } else { no }],
                Step::ToBits(value) | Step::FromBits(value) => values[value],
            });
        }
        values.pop().map(|bits| Float::from_bits(kind, bits.into()))
    }
}

impl Operation {
    /// An operation in `f64` that is then rounded to `f32` gives what the operation in `f32` does.
    fn evaluate(self, is_single: bool, lhs: u64, rhs: u64) -> u64 {
        let read = |bits| if is_single { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) };
        let write = |value: f64| if is_single { (value as f32).to_bits().into() } else { value.to_bits() };
        let bits = match self {
            Self::Add => write(read(lhs) + read(rhs)),
            Self::Subtract => write(read(lhs) - read(rhs)),
            Self::Multiply => write(read(lhs) * read(rhs)),
            Self::Divide => write(read(lhs) / read(rhs)),
            Self::Less => u64::from(read(lhs) < read(rhs)),
            Self::AddBits => lhs.wrapping_add(rhs),
            Self::SubtractBits => lhs.wrapping_sub(rhs),
            Self::And => lhs & rhs,
            Self::Or => lhs | rhs,
            Self::Xor => lhs ^ rhs,
            Self::ShiftLeft => lhs << rhs,
            Self::ShiftRight => lhs >> rhs,
        };
        if is_single { bits & u64::from(u32::MAX) } else { bits }
    }
}
