//! IEEE arithmetic in four formats and four rounding modes.
//!
//! Whatever the host cannot do directly is computed in quadruple precision, rounded to odd, and then rounded to its
//! format. Rounding to odd keeps the second rounding exact.

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Round, Status, StatusAnd};

use crate::types::low_bits;

pub(crate) const NEAREST: Round = Round::NearestTiesToEven;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    F16,
    BF16,
    F32,
    F64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    MultiplyAdd,
    Reciprocal,
    SquareRoot,
}

impl Format {
    pub fn bits(self) -> u32 {
        match self {
            Self::F16 | Self::BF16 => 16,
            Self::F32 => 32,
            Self::F64 => 64,
        }
    }

    fn fraction_bits(self) -> u32 {
        match self {
            Self::F16 => 10,
            Self::BF16 => 7,
            Self::F32 => 23,
            Self::F64 => 52,
        }
    }

    pub fn sign(self) -> u64 {
        1 << (self.bits() - 1)
    }

    /// The NaN that arithmetic gives.
    pub fn nan(self) -> u64 {
        self.sign() - 1
    }

    pub fn infinity(self) -> u64 {
        self.nan() & !low_bits(self.fraction_bits())
    }

    /// Replaces a subnormal number by the zero of its sign.
    pub fn flush(self, bits: u64) -> u64 {
        if bits & self.infinity() == 0 { bits & self.sign() } else { bits }
    }

    /// The number's exact value.
    #[inline]
    pub fn value(self, bits: u64) -> f64 {
        match self {
            Self::F64 => f64::from_bits(bits),
            Self::F32 => f32::from_bits(bits as u32).into(),
            Self::BF16 => f32::from_bits((bits as u32) << 16).into(),
            Self::F16 => half_value(bits),
        }
    }

    pub fn round(self, value: f64, mode: Round) -> u64 {
        match self {
            _ if value.is_nan() => self.nan(),
            Self::F64 => value.to_bits(),
            Self::F32 if mode == NEAREST => (value as f32).to_bits().into(),
            _ => self.narrow(quad(value), mode),
        }
    }

    pub fn round_integer(self, number: i128, mode: Round) -> u64 {
        match i32::try_from(number) {
            Ok(small) => self.round(small.into(), mode),
            Err(_) => self.narrow(Quad::from_i128(number).value, mode),
        }
    }

    fn narrow(self, value: Quad, mode: Round) -> u64 {
        fn to<F: Float>(value: Quad, mode: Round) -> u64
        where
            Quad: FloatConvert<F>,
        {
            value.convert_r(mode, &mut false).value.to_bits() as u64
        }
        match self {
            _ if value.is_nan() => self.nan(),
            Self::F16 => to::<Half>(value, mode),
            Self::BF16 => to::<BFloat>(value, mode),
            Self::F32 => to::<Single>(value, mode),
            Self::F64 => to::<Double>(value, mode),
        }
    }

    /// The correctly rounded result. Operands that the operation does not take are ignored.
    pub fn compute(self, operation: Arithmetic, operands: [u64; 3], mode: Round) -> u64 {
        let values = operands.map(|bits| self.value(bits));
        let [a, b, c] = values.map(quad);
        let exact = |mode| match operation {
            Arithmetic::Add => a.add_r(b, mode),
            Arithmetic::Subtract => a.sub_r(b, mode),
            Arithmetic::Multiply => a.mul_r(b, mode),
            Arithmetic::Divide => a.div_r(b, mode),
            Arithmetic::MultiplyAdd => a.mul_add_r(b, c, mode),
            Arithmetic::Reciprocal => quad(1.0).div_r(a, mode),
            Arithmetic::SquareRoot => Status::OK.and(square_root(values[0])),
        };
        let StatusAnd { status, value } = exact(Round::TowardZero);
        let odd = match value {
            _ if status.contains(Status::INEXACT) => Quad::from_bits(value.to_bits() | 1),
            // The sign of a sum that cancels depends on the mode.
            _ if value.is_zero() => exact(mode).value,
            _ => value,
        };
        self.narrow(odd, mode)
    }
}

fn half_value(bits: u64) -> f64 {
    let (exponent, fraction) = ((bits >> 10 & 0x1f) as u32, (bits & 0x3ff) as f64);
    let magnitude = match exponent {
        0 => fraction / f64::from(1 << 24),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        _ => (1024.0 + fraction) * f64::from(1 << exponent) / f64::from(1 << 25),
    };
    if bits & 0x8000 == 0 { magnitude } else { -magnitude }
}

fn quad(value: f64) -> Quad {
    Double::from_bits(value.to_bits().into()).convert(&mut false).value
}

/// The nearest double to the root, moved a little towards the true root if it is not exact.
fn square_root(value: f64) -> Quad {
    let root = quad(value.sqrt());
    match (root * root).value.partial_cmp(&quad(value)) {
        Some(std::cmp::Ordering::Less) => root.next_up().value,
        Some(std::cmp::Ordering::Greater) => root.next_down().value,
        _ => root,
    }
}

pub(crate) fn round_to_integer(value: f64, mode: Round) -> f64 {
    match mode {
        Round::TowardZero => value.trunc(),
        Round::TowardNegative => value.floor(),
        Round::TowardPositive => value.ceil(),
        _ => value.round_ties_even(),
    }
}
