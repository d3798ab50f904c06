//! Floating-point arithmetic.

use super::{Decoder, formula};
use crate::error::{Result, bail};
use crate::float::{Arithmetic, Format, NEAREST};
use crate::program::{Action, Formula};
use crate::types::Type;

/// What `.ftz`, `.sat` and `.relu` do to the operands and the result.
#[derive(Clone, Copy)]
pub(super) struct Trim {
    pub format: Format,
    pub flushes: bool,
    pub saturates: bool,
    pub rectifies: bool,
}

impl Trim {
    pub fn operand(self, bits: u64) -> u64 {
        if self.flushes { self.format.flush(bits) } else { bits }
    }

    pub fn result(self, bits: u64) -> u64 {
        let value = self.format.value(bits);
        match value {
            _ if value.is_nan() => {
                if self.saturates {
                    0
                } else {
                    bits
                }
            }
            ..=0.0 if self.saturates || self.rectifies => 0,
            1.0.. if self.saturates => self.format.round(1.0, NEAREST),
            _ => self.operand(bits),
        }
    }

    /// Applies `function` to a number, or to each half of a pair.
    fn formula(self, ty: Type, function: impl Fn([u64; 3]) -> u64 + Send + Sync + 'static) -> Formula {
        let one = move |operands: [u64; 3]| self.result(function(operands.map(|bits| self.operand(bits))));
        formula(move |[a, b, c, _]| {
            let half = |shift: u32| one([a, b, c].map(|bits| bits >> shift & 0xffff)) << shift;
            if ty.is_packed() { half(0) | half(16) } else { one([a, b, c]) }
        })
    }
}

fn single(function: impl Fn(f32, f32, f32) -> f32 + Send + Sync + 'static) -> Formula {
    formula(move |[a, b, c, _]| {
        let result = function(f32::from_bits(a as u32), f32::from_bits(b as u32), f32::from_bits(c as u32));
        if result.is_nan() { Format::F32.nan() } else { result.to_bits().into() }
    })
}

fn double(function: impl Fn(f64, f64, f64) -> f64 + Send + Sync + 'static) -> Formula {
    formula(move |[a, b, c, _]| {
        let result = function(f64::from_bits(a), f64::from_bits(b), f64::from_bits(c));
        if result.is_nan() { Format::F64.nan() } else { result.to_bits() }
    })
}

/// The host's own arithmetic, which rounds to nearest.
macro_rules! native {
    ($width:ident, $operation:expr) => {
        match $operation {
            Arithmetic::Add => $width(|a, b, _| a + b),
            Arithmetic::Subtract => $width(|a, b, _| a - b),
            Arithmetic::Multiply => $width(|a, b, _| a * b),
            Arithmetic::Divide => $width(|a, b, _| a / b),
            Arithmetic::MultiplyAdd => $width(|a, b, c| a.mul_add(b, c)),
            Arithmetic::Reciprocal => $width(|a, _, _| 1.0 / a),
            Arithmetic::SquareRoot => $width(|a, _, _| a.sqrt()),
        }
    };
}

impl Decoder<'_, '_> {
    /// Takes the type and `.ftz`.
    fn float_type(&mut self) -> Result<(Type, Trim)> {
        let ty = self.ty(|_| true)?;
        let format = ty.format().ok_or_else(|| self.unknown())?;
        let flushes =
            (format != Format::F64 || self.modifiers.contains(&"approx") || self.name == "rsqrt") && self.take("ftz");
        Ok((ty, Trim { format, flushes, saturates: false, rectifies: false }))
    }

    pub(super) fn float_arithmetic(&mut self) -> Result<Action> {
        let (operation, count) = match self.name {
            "add" => (Arithmetic::Add, 2),
            "sub" => (Arithmetic::Subtract, 2),
            "mul" => (Arithmetic::Multiply, 2),
            "div" => (Arithmetic::Divide, 2),
            "rcp" => (Arithmetic::Reciprocal, 1),
            "sqrt" => (Arithmetic::SquareRoot, 1),
            _ => (Arithmetic::MultiplyAdd, 3),
        };
        let (ty, mut trim) = self.float_type()?;
        let (format, divides) = (trim.format, matches!(self.name, "div" | "rcp" | "sqrt"));
        trim.saturates = !divides && format != Format::F64 && self.take("sat");
        trim.rectifies = count == 3 && format.bits() == 16 && self.take("relu");
        let mode = match self.rounding("") {
            Some(mode) => mode,
            None if matches!(self.name, "add" | "sub" | "mul") => NEAREST,
            None if divides
                && (format == Format::F32 || count == 1)
                && self.take_any(&["approx", "full"]).is_some() =>
            {
                NEAREST
            }
            None => bail!("'{}' needs a rounding mode, such as .rn", self.opcode),
        };
        if format.bits() == 16 && (divides || mode != NEAREST) {
            return Err(self.unknown());
        }
        let formula = match format {
            Format::F32 if mode == NEAREST && !trim.flushes && !trim.saturates => native!(single, operation),
            Format::F64 if mode == NEAREST && !trim.flushes => native!(double, operation),
            _ => trim.formula(ty, move |operands| format.compute(operation, operands, mode)),
        };
        self.compute(ty, &[ty; 3][..count], formula)
    }

    pub(super) fn float_extremum(&mut self) -> Result<Action> {
        let (ty, trim) = self.float_type()?;
        let (format, wants_least) = (trim.format, self.name == "min");
        let keeps_nan = format != Format::F64 && self.take("NaN");
        let pick = move |[a, b, _]: [u64; 3]| {
            let (x, y) = (format.value(a), format.value(b));
            match (x.is_nan(), y.is_nan()) {
                (false, false) => {
                    if x.total_cmp(&y).is_lt() == wants_least {
                        a
                    } else {
                        b
                    }
                }
                (true, false) if !keeps_nan => b,
                (false, true) if !keeps_nan => a,
                _ => format.nan(),
            }
        };
        self.compute(ty, &[ty; 2], trim.formula(ty, pick))
    }

    pub(super) fn float_sign(&mut self) -> Result<Action> {
        let (ty, trim) = self.float_type()?;
        let sign = trim.format.sign();
        match self.name {
            "copysign" if trim.format.bits() == 16 => Err(self.unknown()),
            "copysign" => self.compute(ty, &[ty; 2], formula(move |[a, b, ..]| a & sign | b & !sign)),
            name => {
                let (cleared, flipped) = if name == "abs" { (sign, 0) } else { (0, sign) };
                self.compute(ty, &[ty], trim.formula(ty, move |[a, ..]| a & !cleared ^ flipped))
            }
        }
    }

    /// These are computed in double precision and rounded, so they are closer than hardware's.
    pub(super) fn approximation(&mut self) -> Result<Action> {
        let (ty, trim) = self.float_type()?;
        self.need(&["approx"])?;
        let format = trim.format;
        let function: fn(f64) -> f64 = match (self.name, format) {
            ("rsqrt", Format::F32 | Format::F64) => |value| 1.0 / value.sqrt(),
            ("sin", Format::F32) => f64::sin,
            ("cos", Format::F32) => f64::cos,
            ("lg2", Format::F32) => f64::log2,
            ("ex2", Format::F32 | Format::F16 | Format::BF16) => f64::exp2,
            ("tanh", Format::F32 | Format::F16 | Format::BF16) => f64::tanh,
            _ => return Err(self.unknown()),
        };
        self.compute(ty, &[ty], trim.formula(ty, move |[a, ..]| format.round(function(format.value(a)), NEAREST)))
    }
}
