//! The flags and predicates that arithmetic ops carry.

use std::cmp::Ordering;

use tahr_ir::algebra::FastMathProperty;
use tahr_ir::{Attr, Int, Ir, Op, Property, enum_property, flags_property};

flags_property! {
    /// The liberties that may be taken with a float op.
    pub struct FastMath = "arith.fastmath", "," {
        NONE = 0 => "none", REASSOC = 1 => "reassoc", NNAN = 2 => "nnan", NINF = 4 => "ninf", NSZ = 8 => "nsz",
        ARCP = 16 => "arcp", CONTRACT = 32 => "contract", AFN = 64 => "afn", FAST = 127 => "fast",
    }
}

impl FastMath {
    /// For the [`Algebra`](tahr_ir::algebra::Algebra) of a dialect whose ops hold these flags in `fastmath`.
    pub const PROPERTY: FastMathProperty = FastMathProperty {
        name: "fastmath",
        read: |value| Self::from_attr(value).map_or(0, |flags| flags.bits()),
        write: |bits| Self(bits).into_attr(),
    };

    /// The `fastmath` flags of any op; none if it has no such property.
    pub fn of(op: Op, ir: &Ir) -> Self {
        op.attr(ir, "fastmath").and_then(Attr::downcast).copied().unwrap_or_default()
    }
}

flags_property! {
    /// The kinds of wrapping, signed and unsigned, that make an integer result poison.
    pub struct Overflow = "arith.overflow", ", " { NONE = 0 => "none", NSW = 1 => "nsw", NUW = 2 => "nuw" }
}

impl Overflow {
    /// The `overflowFlags` of any op; none if it has no such property.
    pub fn of(op: Op, ir: &Ir) -> Self {
        op.attr(ir, "overflowFlags").and_then(Attr::downcast).copied().unwrap_or_default()
    }
}

enum_property! {
    /// Which neighbour a float becomes when the narrower format lacks it.
    pub enum RoundingMode: i32 {
        ToNearestEven = 0 => "to_nearest_even", Downward = 1 => "downward", Upward = 2 => "upward",
        TowardZero = 3 => "toward_zero", ToNearestAway = 4 => "to_nearest_away",
    }
}

enum_property! {
    /// A comparison of integers; `s` reads them as signed and `u` as unsigned.
    pub enum IntPredicate: i64 {
        Eq = 0 => "eq", Ne = 1 => "ne", Slt = 2 => "slt", Sle = 3 => "sle", Sgt = 4 => "sgt", Sge = 5 => "sge",
        Ult = 6 => "ult", Ule = 7 => "ule", Ugt = 8 => "ugt", Uge = 9 => "uge",
    }
}

impl IntPredicate {
    /// The predicate that holds exactly when this one does not.
    pub fn inverted(self) -> Self {
        use IntPredicate::*;
        [Ne, Eq, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult][self as usize]
    }

    /// The predicate that says the same of the operands in the other order.
    pub fn swapped(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Sgt, Sge, Slt, Sle, Ugt, Uge, Ult, Ule][self as usize]
    }

    /// Whether it orders its operands as unsigned.
    pub fn is_unsigned(self) -> bool {
        matches!(self, Self::Ult | Self::Ule | Self::Ugt | Self::Uge)
    }

    /// Whether it holds of operands that are in this order.
    pub fn accepts(self, order: Ordering) -> bool {
        match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Slt | Self::Ult => order.is_lt(),
            Self::Sle | Self::Ule => order.is_le(),
            Self::Sgt | Self::Ugt => order.is_gt(),
            Self::Sge | Self::Uge => order.is_ge(),
        }
    }

    /// Whether it holds of two integers of one width.
    pub fn holds(self, lhs: &Int, rhs: &Int) -> bool {
        let order = lhs.signed().cmp(rhs.signed());
        self.accepts(if self.is_unsigned() && lhs.is_negative() != rhs.is_negative() { order.reverse() } else { order })
    }
}

enum_property! {
    /// A comparison of floats. With a NaN, those that start with `o` are false and those with `u` are true.
    pub enum FloatPredicate: i64 {
        False = 0 => "false", Oeq = 1 => "oeq", Ogt = 2 => "ogt", Oge = 3 => "oge", Olt = 4 => "olt", Ole = 5 => "ole",
        One = 6 => "one", Ord = 7 => "ord", Ueq = 8 => "ueq", Ugt = 9 => "ugt", Uge = 10 => "uge", Ult = 11 => "ult",
        Ule = 12 => "ule", Une = 13 => "une", Uno = 14 => "uno", True = 15 => "true",
    }
}

impl FloatPredicate {
    /// Whether it holds of operands that are in this order; `None` means that one is a NaN.
    pub fn accepts(self, order: Option<Ordering>) -> bool {
        let Some(order) = order else { return self as u8 >= Self::Ueq as u8 };
        match self {
            Self::False | Self::Uno => false,
            Self::True | Self::Ord => true,
            Self::Oeq | Self::Ueq => order.is_eq(),
            Self::One | Self::Une => order.is_ne(),
            Self::Ogt | Self::Ugt => order.is_gt(),
            Self::Oge | Self::Uge => order.is_ge(),
            Self::Olt | Self::Ult => order.is_lt(),
            Self::Ole | Self::Ule => order.is_le(),
        }
    }
}
