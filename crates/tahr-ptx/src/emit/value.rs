//! Scalars on the device, with operators that write the instructions.

use std::fmt;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Shl, Shr, Sub};

use tahr_ir::{Float, FloatKind};

use super::{MARK, Writer};

/// What a scalar is. An integer has at most 64 bits, and those of its register above them are zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Int(u32),
    F16,
    BF16,
    F32,
    F64,
}

pub(crate) const I1: Kind = Kind::Int(1);
pub(crate) const I32: Kind = Kind::Int(32);
pub(crate) const I64: Kind = Kind::Int(64);

impl Kind {
    pub fn width(self) -> u32 {
        match self {
            Self::Int(width) => width,
            Self::F16 | Self::BF16 => 16,
            Self::F32 => 32,
            Self::F64 => 64,
        }
    }

    pub fn format(self) -> Option<FloatKind> {
        match self {
            Self::Int(_) => None,
            Self::F16 => Some(FloatKind::F16),
            Self::BF16 => Some(FloatKind::BF16),
            Self::F32 => Some(FloatKind::F32),
            Self::F64 => Some(FloatKind::F64),
        }
    }

    pub fn is_half(self) -> bool {
        matches!(self, Self::F16 | Self::BF16)
    }

    /// All its bits set.
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width())
    }

    /// The type of the instructions that only move it.
    pub fn register_type(self) -> &'static str {
        match self {
            I1 => "pred",
            Self::Int(..=32) => "b32",
            Self::Int(_) => "b64",
            Self::F16 | Self::BF16 => "b16",
            Self::F32 => "f32",
            Self::F64 => "f64",
        }
    }
}

/// The memory that an address is relative to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Space {
    #[default]
    Generic,
    Global,
    Shared,
    Constant,
    Local,
}

impl Space {
    /// The space that LLVM gives this number.
    pub fn numbered(number: u32) -> Result<Self, String> {
        Ok(match number {
            0 => Self::Generic,
            1 => Self::Global,
            3 => Self::Shared,
            4 => Self::Constant,
            5 => Self::Local,
            _ => return Err(format!("uses the address space {number}; the PTX back end has 0, 1, 3, 4 and 5")),
        })
    }

    pub fn suffix(self) -> &'static str {
        ["", ".global", ".shared", ".const", ".local"][self as usize]
    }
}

/// A scalar: a constant, a register, or for 64-bit integers the sum of both.
#[derive(Clone, Copy)]
pub(crate) struct Val<'w> {
    pub writer: &'w Writer,
    pub kind: Kind,
    pub(super) register: Option<u32>,
    pub(super) constant: u64,
    /// For a pointer, what its bits are relative to. That may be more exact than its type says.
    pub space: Space,
}

impl Writer {
    pub fn constant(&self, kind: Kind, bits: u64) -> Val<'_> {
        Val { writer: self, kind, register: None, constant: bits & kind.mask(), space: Space::Generic }
    }
}

impl<'w> Val<'w> {
    pub fn width(self) -> u32 {
        self.kind.width()
    }

    /// The bits, if it is a constant.
    pub fn known(self) -> Option<u64> {
        self.register.is_none().then_some(self.constant)
    }

    /// A constant of the same kind, from its bits.
    pub fn with_bits(self, bits: u64) -> Self {
        self.writer.constant(self.kind, bits)
    }

    /// A constant of the same kind.
    pub fn with(self, value: impl Like<'w>) -> Self {
        value.like(self)
    }

    /// The same value in a register of its own.
    pub fn in_register(self) -> Self {
        let Self { writer, kind, constant, space, .. } = self;
        let result = match self.register {
            Some(_) if constant == 0 => self,
            Some(_) => writer.compute(kind, "add.s64", &[Self { constant: 0, ..self }, self.with_bits(constant)]),
            None if kind == I1 => writer.derive(kind, "setp.ne.u32", &format!("{constant}, 0")),
            None if kind.is_half() => writer.derive(kind, "mov.b16", &format!("{constant:#06x}")),
            None => writer.compute(kind, &format!("mov.{}", kind.register_type()), &[self]),
        };
        Self { space, ..result }
    }

    /// `yes` if this `i1` is set, and else `no`.
    pub fn select(self, yes: Self, no: impl Like<'w>) -> Self {
        let no = no.like(yes);
        let result = match self.known() {
            Some(bit) => [no, yes][bit as usize],
            None if yes.kind == I1 => (self & yes) | (!self & no),
            None => self.writer.compute(yes.kind, &format!("selp.{}", yes.kind.register_type()), &[yes, no, self]),
        };
        Self { space: yes.space, ..result }
    }
}

/// As an operand. What no operand can spell is first computed, so format an instruction just before it is written.
impl fmt::Display for Val<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.register, self.kind, self.constant) {
            (Some(register), _, 0) => write!(out, "{MARK}{register}{MARK}"),
            (None, Kind::F32, bits) => write!(out, "0f{bits:08X}"),
            (None, Kind::F64, bits) => write!(out, "0d{bits:016X}"),
            (None, Kind::Int(2..=32), bits) => write!(out, "{}", bits as i32),
            (None, Kind::Int(33..), bits) if bits == 1 << 63 => write!(out, "{bits:#x}"),
            (None, Kind::Int(33..), bits) => write!(out, "{}", bits as i64),
            _ => self.in_register().fmt(out),
        }
    }
}

/// A value, or a literal that takes its kind from the other operand.
pub(crate) trait Like<'w>: Copy {
    fn like(self, model: Val<'w>) -> Val<'w>;
}

impl<'w> Like<'w> for Val<'w> {
    fn like(self, _: Self) -> Self {
        self
    }
}

impl<'w> Like<'w> for i64 {
    fn like(self, model: Val<'w>) -> Val<'w> {
        model.with_bits(self as u64)
    }
}

impl<'w> Like<'w> for f64 {
    fn like(self, model: Val<'w>) -> Val<'w> {
        let format = model.kind.format().expect("a float literal goes with a float");
        model.with_bits(Float::from_f64(format, self).bits() as u64)
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident = $body:expr;)*) => {$(
        impl<'w, T: Like<'w>> $operator<T> for Val<'w> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                let apply: fn(Self, Self) -> Self = $body;
                apply(self, other.like(self))
            }
        }
    )*};
}

operators! {
    Add add = |a, b| if a.kind.format().is_some() { a.arithmetic("add", &[b]) } else { a.plus(b) };
    Sub sub = |a, b| if a.kind.format().is_some() { a.arithmetic("sub", &[b]) } else { a.minus(b) };
    Mul mul = |a, b| if a.kind.format().is_some() { a.arithmetic("mul", &[b]) } else { a.times(b) };
    Div div = |a, b| a.arithmetic("div", &[b]);
    BitAnd bitand = |a, b| a.logic("and", b);
    BitOr bitor = |a, b| a.logic("or", b);
    BitXor bitxor = |a, b| a.logic("xor", b);
    Shl shl = |a, b| a.shift("shl.b", b);
    Shr shr = |a, b| a.shift("shr.u", b);
}

impl Neg for Val<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        if self.kind.format().is_some() { self.negated() } else { self.with(0).minus(self) }
    }
}

impl Not for Val<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.logic("xor", self.with(-1))
    }
}
