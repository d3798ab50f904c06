//! The local simplifications made while an expression is built. They decide how maps print, so they match MLIR's.

use std::ops::{Add, Mul, Neg, Rem, Sub};

use super::AffineBinary::{self, CeilDiv, FloorDiv, Mod};
use super::{AffineExpr, AffineKind};
use crate::with_stack;

impl AffineExpr {
    /// `lhs operator rhs`, simplified.
    pub fn binary(operator: AffineBinary, lhs: Self, rhs: Self) -> Self {
        let simplified = match (lhs.as_constant(), rhs.as_constant()) {
            (Some(a), Some(b)) => operator.apply(a, b).map(Self::constant),
            (_, constant) => with_stack(|| match operator {
                AffineBinary::Add => simplify_sum(lhs, rhs),
                AffineBinary::Mul => simplify_product(lhs, rhs),
                Mod => simplify_remainder(lhs, constant.filter(|&modulus| modulus > 0)?),
                FloorDiv | CeilDiv => simplify_quotient(operator, lhs, constant.filter(|&divisor| divisor != 0)?),
            }),
        };
        simplified.unwrap_or_else(|| {
            let swap = matches!(operator, AffineBinary::Add | AffineBinary::Mul)
                && matches!((lhs.kind(), rhs.kind()),
                    (AffineKind::Dim(a), AffineKind::Dim(b)) | (AffineKind::Symbol(a), AffineKind::Symbol(b)) if a > b);
            Self::new(if swap {
                AffineKind::Binary(operator, rhs, lhs)
            } else {
                AffineKind::Binary(operator, lhs, rhs)
            })
        })
    }

    /// The quotient rounded down.
    pub fn floor_div(self, divisor: impl Into<Self>) -> Self {
        Self::binary(FloorDiv, self, divisor.into())
    }

    /// The quotient rounded up.
    pub fn ceil_div(self, divisor: impl Into<Self>) -> Self {
        Self::binary(CeilDiv, self, divisor.into())
    }

    /// `(e, c)` if the expression is `e operator c` for a number `c`.
    pub(crate) fn split_constant(self, operator: AffineBinary) -> Option<(Self, i64)> {
        let (lhs, rhs) = self.as_binary(operator)?;
        Some((lhs, rhs.as_constant()?))
    }
}

/// Numbers go last, and symbols after dimensions.
fn belongs_on_the_right(lhs: AffineExpr, rhs: AffineExpr) -> bool {
    lhs.as_constant().is_some() || (!lhs.has_dims() && rhs.has_dims())
}

fn simplify_sum(lhs: AffineExpr, rhs: AffineExpr) -> Option<AffineExpr> {
    if belongs_on_the_right(lhs, rhs) {
        return Some(rhs + lhs);
    }
    let with_constant = lhs.split_constant(AffineBinary::Add);
    match (with_constant, rhs.as_constant()) {
        (_, Some(0)) => return Some(lhs),
        (Some((rest, a)), Some(b)) => return Some(rest + a.checked_add(b)?),
        _ => {}
    }
    let scaled = |term: AffineExpr| term.split_constant(AffineBinary::Mul).unwrap_or((term, 1));
    let ((left, a), (right, b)) = (scaled(lhs), scaled(rhs));
    if left == right {
        return Some(left * a.checked_add(b)?);
    }
    if let Some((rest, constant)) = with_constant {
        return Some(rest + rhs + constant);
    }
    // `x - (x floordiv q) * q` is `x mod q`, but only for a positive `q`, which a symbolic divisor is taken to be.
    let (quotient, divisor) = match right.as_binary(AffineBinary::Mul) {
        Some((quotient, divisor)) if b == -1 && divisor.as_constant().is_none() => (quotient, divisor),
        _ => (right, b.checked_neg().filter(|&divisor| divisor > 0)?.into()),
    };
    (quotient.as_binary(FloorDiv)? == (lhs, divisor)).then(|| lhs % divisor)
}

fn simplify_product(lhs: AffineExpr, rhs: AffineExpr) -> Option<AffineExpr> {
    if lhs.has_dims() && rhs.has_dims() {
        return None;
    }
    if belongs_on_the_right(lhs, rhs) {
        return Some(rhs * lhs);
    }
    match (lhs.split_constant(AffineBinary::Mul), rhs.as_constant()) {
        (_, Some(1)) => Some(lhs),
        (_, Some(0)) => Some(rhs),
        (Some((rest, a)), Some(b)) => Some(rest * a.checked_mul(b)?),
        (Some((rest, constant)), None) => Some(rest * rhs * constant),
        (None, _) => None,
    }
}

fn simplify_quotient(operator: AffineBinary, dividend: AffineExpr, divisor: i64) -> Option<AffineExpr> {
    if divisor == 1 {
        return Some(dividend);
    }
    if let Some((rest, factor)) = dividend.split_constant(AffineBinary::Mul)
        && factor.checked_rem(divisor)? == 0
    {
        return Some(rest * (factor / divisor));
    }
    let (lhs, rhs) = dividend.as_binary(AffineBinary::Add).filter(|_| operator == FloorDiv)?;
    (lhs.is_multiple_of(divisor) || rhs.is_multiple_of(divisor))
        .then(|| lhs.floor_div(divisor) + rhs.floor_div(divisor))
}

fn simplify_remainder(dividend: AffineExpr, modulus: i64) -> Option<AffineExpr> {
    if dividend.is_multiple_of(modulus) {
        return Some(0.into());
    }
    match dividend.as_binary(AffineBinary::Add) {
        Some((lhs, rhs)) if lhs.is_multiple_of(modulus) => Some(rhs % modulus),
        Some((lhs, rhs)) if rhs.is_multiple_of(modulus) => Some(lhs % modulus),
        _ => {
            let (inner, first) = dividend.split_constant(Mod)?;
            (first > 0 && first % modulus == 0).then(|| inner % modulus)
        }
    }
}

impl<T: Into<AffineExpr>> Add<T> for AffineExpr {
    type Output = Self;

    fn add(self, rhs: T) -> Self {
        Self::binary(AffineBinary::Add, self, rhs.into())
    }
}

impl<T: Into<AffineExpr>> Sub<T> for AffineExpr {
    type Output = Self;

    fn sub(self, rhs: T) -> Self {
        self + -rhs.into()
    }
}

impl<T: Into<AffineExpr>> Mul<T> for AffineExpr {
    type Output = Self;

    fn mul(self, rhs: T) -> Self {
        Self::binary(AffineBinary::Mul, self, rhs.into())
    }
}

/// `mod`, whose result is never negative.
impl<T: Into<AffineExpr>> Rem<T> for AffineExpr {
    type Output = Self;

    fn rem(self, rhs: T) -> Self {
        Self::binary(Mod, self, rhs.into())
    }
}

impl Neg for AffineExpr {
    type Output = Self;

    fn neg(self) -> Self {
        self * -1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random_tree(seed: &mut u64, depth: u32) -> (AffineExpr, AffineExpr) {
        *seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        let choice = (*seed >> 33) as i64;
        if depth == 0 || choice % 7 == 0 {
            let leaf = [AffineExpr::dim(0), AffineExpr::dim(1), AffineExpr::symbol(0), (choice % 13 - 6).into()];
            return (leaf[choice as usize % 4], leaf[choice as usize % 4]);
        }
        let operator =
            [AffineBinary::Add, AffineBinary::Add, AffineBinary::Mul, Mod, FloorDiv, CeilDiv][choice as usize % 6];
        let lhs = random_tree(seed, depth - 1);
        let number = AffineExpr::constant(choice / 8 % 11 - 4);
        let rhs = if operator == AffineBinary::Add { random_tree(seed, depth - 1) } else { (number, number) };
        (AffineExpr::new(AffineKind::Binary(operator, lhs.0, rhs.0)), AffineExpr::binary(operator, lhs.1, rhs.1))
    }

    #[test]
    fn simplification_keeps_the_value() {
        let mut seed = 1;
        for _ in 0..20_000 {
            let (plain, simplified) = random_tree(&mut seed, 4);
            for [a, b, c] in [[0, 0, 0], [7, -3, 2], [-11, 5, -9], [1, 12, 23]] {
                let value = |expr: AffineExpr| expr.evaluate(&[Some(a), Some(b)], &[Some(c)]);
                assert!(value(plain).is_none() || value(plain) == value(simplified), "{plain} is not {simplified}");
            }
        }
    }
}
