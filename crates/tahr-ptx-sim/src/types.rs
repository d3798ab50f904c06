//! PTX's types and state spaces.

use crate::float::Format;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Predicate,
    Bits,
    Unsigned,
    Signed,
    /// One number, or two if the type is twice as wide as the format.
    Float(Format),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Type {
    pub kind: Kind,
    pub bits: u32,
}

const NAMES: [(&str, Kind, u32); 19] = [
    ("pred", Kind::Predicate, 1),
    ("b8", Kind::Bits, 8),
    ("b16", Kind::Bits, 16),
    ("b32", Kind::Bits, 32),
    ("b64", Kind::Bits, 64),
    ("u8", Kind::Unsigned, 8),
    ("u16", Kind::Unsigned, 16),
    ("u32", Kind::Unsigned, 32),
    ("u64", Kind::Unsigned, 64),
    ("s8", Kind::Signed, 8),
    ("s16", Kind::Signed, 16),
    ("s32", Kind::Signed, 32),
    ("s64", Kind::Signed, 64),
    ("f16", Kind::Float(Format::F16), 16),
    ("f16x2", Kind::Float(Format::F16), 32),
    ("bf16", Kind::Float(Format::BF16), 16),
    ("bf16x2", Kind::Float(Format::BF16), 32),
    ("f32", Kind::Float(Format::F32), 32),
    ("f64", Kind::Float(Format::F64), 64),
];

impl Type {
    pub const PREDICATE: Self = Self { kind: Kind::Predicate, bits: 1 };
    pub const B32: Self = Self { kind: Kind::Bits, bits: 32 };
    pub const U32: Self = Self { kind: Kind::Unsigned, bits: 32 };
    pub const U64: Self = Self { kind: Kind::Unsigned, bits: 64 };

    pub fn named(name: &str) -> Option<Self> {
        NAMES.iter().find(|entry| entry.0 == name).map(|&(_, kind, bits)| Self { kind, bits })
    }

    pub fn name(self) -> &'static str {
        NAMES.iter().find(|entry| (entry.1, entry.2) == (self.kind, self.bits)).map_or("?", |entry| entry.0)
    }

    pub fn bytes(self) -> usize {
        self.bits.div_ceil(8) as usize
    }

    pub fn mask(self) -> u64 {
        low_bits(self.bits)
    }

    pub fn is_signed(self) -> bool {
        self.kind == Kind::Signed
    }

    pub fn is_integer(self) -> bool {
        matches!(self.kind, Kind::Signed | Kind::Unsigned)
    }

    pub fn format(self) -> Option<Format> {
        if let Kind::Float(format) = self.kind { Some(format) } else { None }
    }

    pub fn is_packed(self) -> bool {
        self.format().is_some_and(|format| format.bits() < self.bits)
    }

    /// Extends the type's bits of `value` to 64, with its sign if it has one.
    #[inline]
    pub fn extend(self, value: u64) -> u64 {
        let spare = 64 - self.bits;
        if self.is_signed() { ((value << spare) as i64 >> spare) as u64 } else { value << spare >> spare }
    }

    /// The integer that `value` stands for.
    #[inline]
    pub fn number(self, value: u64) -> i128 {
        if self.is_signed() { (self.extend(value) as i64).into() } else { self.extend(value).into() }
    }

    /// The integer of this type that is nearest to `number`.
    pub fn saturate(self, number: i128) -> u64 {
        let most = i128::from(self.mask() >> u32::from(self.is_signed()));
        number.clamp(if self.is_signed() { -most - 1 } else { 0 }, most) as u64
    }
}

/// A word whose lowest `count` bits are set.
#[inline]
pub(crate) fn low_bits(count: u32) -> u64 {
    !u64::MAX.unbounded_shl(count)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    Generic,
    Global,
    Constant,
    Shared,
    Local,
    /// A kernel's parameters. Those of calls are in local memory.
    Parameter,
}

impl Space {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "global" => Self::Global,
            "const" => Self::Constant,
            "shared" | "shared::cta" => Self::Shared,
            "local" => Self::Local,
            "param" | "param::entry" | "param::func" => Self::Parameter,
            _ => return None,
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Generic => "generic",
            Self::Global => "global",
            Self::Constant => "constant",
            Self::Shared => "shared",
            Self::Local => "local",
            Self::Parameter => "parameter",
        }
    }
}
