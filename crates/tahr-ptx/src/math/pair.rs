//! Numbers with about twice the digits of an `f64`, as the sum of two.

use std::ops::{Add, Mul, Neg};

use crate::emit::{Like, Val};

/// `high` is the nearest `f64`, and `low` the rest. Both must be finite.
#[derive(Clone, Copy)]
pub(super) struct Pair<'w> {
    pub high: Val<'w>,
    pub low: Val<'w>,
}

impl<'w> Pair<'w> {
    pub fn constant(model: Val<'w>, [high, low]: [f64; 2]) -> Self {
        Self { high: model.with(high), low: model.with(low) }
    }

    pub fn of(value: Val<'w>) -> Self {
        Self { high: value, low: value.with(0.0) }
    }

    /// The exact sum.
    pub fn sum(left: Val<'w>, right: impl Like<'w>) -> Self {
        let (right, high) = (left.with(right), left + right);
        let share = high - left;
        Self { high, low: (left - (high - share)) + (right - share) }
    }

    /// The exact sum, if `small` is no greater in size than `large`.
    fn ordered_sum(large: Val<'w>, small: Val<'w>) -> Self {
        Self { high: large + small, low: small - ((large + small) - large) }
    }

    /// The exact product.
    pub fn product(left: Val<'w>, right: impl Like<'w>) -> Self {
        Self { high: left * right, low: left.fma(right, -(left * right)) }
    }

    pub fn over(self, divisor: Self) -> Self {
        let guess = self.high / divisor.high;
        let rest = (-guess).fma(divisor.low, (-guess).fma(divisor.high, self.high) + self.low);
        Self::ordered_sum(guess, rest / divisor.high)
    }

    /// Times a power of two.
    pub fn scaled(self, factor: impl Like<'w>) -> Self {
        Self { high: self.high * factor, low: self.low * factor }
    }

    pub fn select(condition: Val<'w>, yes: Self, no: Self) -> Self {
        Self { high: condition.select(yes.high, no.high), low: condition.select(yes.low, no.low) }
    }
}

impl Add for Pair<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let sum = Self::sum(self.high, other.high);
        let rest = [self.low, other.low].into_iter().filter(|low| low.known() != Some(0)).fold(sum.low, Add::add);
        Self::ordered_sum(sum.high, rest)
    }
}

impl Mul for Pair<'_> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let product = Self::product(self.high, other.high);
        Self::ordered_sum(product.high, self.high.fma(other.low, self.low.fma(other.high, product.low)))
    }
}

impl Neg for Pair<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        Self { high: -self.high, low: -self.low }
    }
}
