//! The types of generated values, and their edge values.

use std::fmt;

use crate::random::Random;

#[derive(Clone, Copy, PartialEq)]
pub enum Scalar {
    Int(u32),
    Index,
    Float(&'static str, u32),
}

pub const BOOL: Scalar = Scalar::Int(1);
pub const I8: Scalar = Scalar::Int(8);
pub const I32: Scalar = Scalar::Int(32);
pub const I64: Scalar = Scalar::Int(64);
pub const F32: Scalar = Scalar::Float("f32", 32);
pub const F64: Scalar = Scalar::Float("f64", 64);

/// What a CPU has instructions for.
pub const NATIVE: [Scalar; 10] = [I8, Scalar::Int(16), I32, I32, I64, Scalar::Index, F32, F32, F64, F64];
pub const UNUSUAL: [Scalar; 10] = [
    BOOL,
    Scalar::Int(3),
    Scalar::Int(7),
    Scalar::Int(13),
    Scalar::Int(24),
    Scalar::Int(48),
    Scalar::Int(65),
    Scalar::Int(128),
    Scalar::Float("f16", 16),
    Scalar::Float("bf16", 16),
];

impl Scalar {
    pub fn bits(self) -> u32 {
        match self {
            Self::Int(bits) | Self::Float(_, bits) => bits,
            Self::Index => 64,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Float(..))
    }

    /// A literal that is often at an edge of the type.
    pub fn literal(self, random: &mut Random) -> String {
        let bits = self.bits();
        let Self::Float(name, _) = self else {
            let (least, power) = (i128::MIN >> (128 - bits), 1 << random.below(bits as usize));
            let any = (0..5).fold(0, |any: i128, _| any << 30 ^ random.below(1 << 30) as i128);
            let edges =
                [0, 1, -1, 2, 3, 7, -8, 10, 255, least, !least, power, power ^ -1, i128::wrapping_sub(power, 1)];
            let number = if random.percent(20) { any } else { random.pick(&edges) };
            return (number << (128 - bits) >> (128 - bits)).to_string();
        };
        if random.percent(85) {
            let numbers =
                ["0.0", "-0.0", "1.0", "-1.0", "2.0", "0.5", "-2.5", "3.0", "0.1", "1.0e3", "-0.499999", "7.25"];
            return random.pick(&numbers).into();
        }
        let fraction = match name {
            "f16" => 10,
            "bf16" => 7,
            "f32" => 23,
            _ => 52,
        };
        let (sign, least_normal) = (1u64 << (bits - 1), 1 << fraction);
        let infinity = sign - least_normal;
        let quiet_nan = infinity | least_normal >> 1;
        format!("{:#x}", random.pick(&[infinity, sign | infinity, quiet_nan, infinity - 1, least_normal, 1, sign | 3]))
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Int(bits) => write!(f, "i{bits}"),
            Self::Index => f.write_str("index"),
            Self::Float(name, _) => f.write_str(name),
        }
    }
}

/// A scalar, a vector of so many lanes, or a tile of so many rows of them.
#[derive(Clone, Copy, PartialEq)]
pub struct Ty {
    pub element: Scalar,
    pub lanes: Option<usize>,
    pub rows: Option<usize>,
}

impl Ty {
    pub fn of(self, element: Scalar) -> Self {
        Self { element, ..self }
    }

    pub fn vector(self, lanes: usize) -> Self {
        Self { lanes: Some(lanes), rows: None, ..self }
    }

    pub fn tile(self, rows: usize, lanes: usize) -> Self {
        Self { lanes: Some(lanes), rows: Some(rows), ..self }
    }
}

impl From<Scalar> for Ty {
    fn from(element: Scalar) -> Self {
        Self { element, lanes: None, rows: None }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.rows, self.lanes) {
            (Some(rows), Some(lanes)) => write!(f, "vector<{rows}x{lanes}x{}>", self.element),
            (_, Some(lanes)) => write!(f, "vector<{lanes}x{}>", self.element),
            _ => self.element.fmt(f),
        }
    }
}

#[derive(Clone)]
pub struct Value {
    pub name: String,
    pub ty: Ty,
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.name)
    }
}
