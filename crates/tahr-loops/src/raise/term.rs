//! Affine expressions with the numbers that they may be.

use tahr_ir::{AffineBinary, AffineExpr, Type};

use crate::linear::LARGEST_FACTOR;

/// The most operators and leaves of an expression.
pub(super) const LARGEST_EXPRESSION: u32 = 200;

/// Both ends count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Interval {
    pub min: i128,
    pub max: i128,
}

impl Interval {
    pub(super) const INDEX: Self = Self { min: i64::MIN as i128, max: i64::MAX as i128 };

    /// The signed values of an index, or of an integer of 2 to 64 bits.
    pub(super) fn of_type(ty: Type) -> Option<Self> {
        let width = ty.width().filter(|width| (ty.is_index() || ty.is_integer()) && (2..=64).contains(width))?;
        Some(Self { min: -1 << (width - 1), max: (1 << (width - 1)) - 1 })
    }

    fn of(numbers: [i128; 2]) -> Self {
        Self { min: numbers[0].min(numbers[1]), max: numbers[0].max(numbers[1]) }
    }

    pub(super) fn fits(self, limits: Self) -> bool {
        limits.min <= self.min && self.max <= limits.max
    }

    pub(super) fn clamped(self, limits: Self) -> Self {
        Self { min: self.min.clamp(limits.min, limits.max), max: self.max.clamp(limits.min, limits.max) }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Term {
    pub expr: AffineExpr,
    pub range: Interval,
    /// Whether the value equals the expression only modulo 2^64. That is enough for a subscript.
    pub may_wrap: bool,
    /// A bound on the factors and, over [`LARGEST_FACTOR`], on the constants that simplifying `expr` can make.
    scale: i128,
}

impl Term {
    pub(super) fn leaf(expr: AffineExpr, range: Interval) -> Self {
        Self { expr, range, may_wrap: false, scale: 1 }
    }

    pub(super) fn constant(number: i64) -> Self {
        let scale = i128::from(number).abs() / i128::from(LARGEST_FACTOR);
        Self { expr: number.into(), range: Interval::of([number.into(); 2]), may_wrap: false, scale }
    }

    pub(super) fn is_natural(self) -> bool {
        !self.may_wrap && self.range.min >= 0
    }

    /// The exact result, which [`stored`](Self::stored) must bring back into 64 bits.
    pub(super) fn apply(self, operator: AffineBinary, other: Self) -> Option<Self> {
        let (ends, number) = ([self.range.min, self.range.max], other.expr.as_constant().map(i128::from));
        let divisor = || number.filter(|number| (1..LARGEST_FACTOR.into()).contains(number) && !self.may_wrap);
        let (ends, scale) = match operator {
            AffineBinary::Add => ([ends[0] + other.range.min, ends[1] + other.range.max], self.scale + other.scale),
            AffineBinary::Mul if number.is_none() => {
                return self.expr.as_constant().and_then(|_| other.apply(operator, self));
            }
            AffineBinary::Mul => {
                number.map(|factor| (ends.map(|end| end * factor), self.scale.max(1) * factor.abs()))?
            }
            AffineBinary::FloorDiv => divisor().map(|by| (ends.map(|end| end.div_euclid(by)), self.scale))?,
            AffineBinary::CeilDiv => divisor().map(|by| (ends.map(|end| -(-end).div_euclid(by)), self.scale))?,
            AffineBinary::Mod => divisor().map(|by| ([0, by - 1], self.scale))?,
        };
        let is_modest = scale < LARGEST_FACTOR.into() && self.expr.size() + other.expr.size() < LARGEST_EXPRESSION;
        is_modest.then(|| Self {
            expr: AffineExpr::binary(operator, self.expr, other.expr),
            range: Interval::of(ends),
            may_wrap: self.may_wrap || other.may_wrap,
            scale,
        })
    }

    pub(super) fn minus(self, other: Self) -> Option<Self> {
        self.apply(AffineBinary::Add, other.apply(AffineBinary::Mul, Self::constant(-1))?)
    }

    /// The term as the value of a type with these limits. `is_promised` says that the program has ruled out wrapping.
    pub(super) fn stored(self, limits: Interval, is_promised: bool) -> Option<Self> {
        if !self.may_wrap && (is_promised || self.range.fits(limits)) {
            return Some(Self { range: self.range.clamped(limits), ..self });
        }
        (limits == Interval::INDEX).then_some(Self { range: limits, may_wrap: true, ..self })
    }

    pub(super) fn exact(self) -> Option<Self> {
        Some(self).filter(|_| !self.may_wrap && self.range.fits(Interval::INDEX))
    }
}
