//! The normal form of expressions: a sum with each dimension, symbol and quotient at most once.

use std::collections::BTreeMap;

use tahr_ir::AffineBinary::{self, Add, CeilDiv, FloorDiv, Mod, Mul};
use tahr_ir::{AffineExpr, AffineKind, AffineMap};

/// The most operators and leaves of an expression that is simplified. It bounds the time for each op, and
/// the depth of recursion.
pub(super) const MAX_SIZE: u32 = 400;

/// The size up to which a rewrite may let an expression grow. Each op that applies it computes all of it.
pub(super) const MAX_GROWN_SIZE: u32 = 96;

/// What a coefficient multiplies, in the order in which a sum is written.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Term {
    Dim(u32),
    Symbol(u32),
    /// A quotient or other part that is not linear, by its position in [`Flattener::opaque`].
    Opaque(usize),
    One,
}

/// No coefficient is zero.
type Sum = BTreeMap<Term, i64>;

pub(super) fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

fn as_number(sum: &Sum) -> Option<i64> {
    sum.keys().all(|&term| term == Term::One).then(|| sum.get(&Term::One).copied().unwrap_or(0))
}

/// `sum + more * factor`.
fn add_scaled(mut sum: Sum, more: &Sum, factor: i64) -> Option<Sum> {
    for (&term, coefficient) in more {
        let total = sum.entry(term).or_default();
        *total = total.checked_add(coefficient.checked_mul(factor)?)?;
    }
    sum.retain(|_, coefficient| *coefficient != 0);
    Some(sum)
}

#[derive(Default)]
struct Flattener {
    opaque: Vec<AffineExpr>,
}

impl Flattener {
    /// `None` if a number overflows, or a divisor is a number that is not positive.
    fn flatten(&mut self, expr: AffineExpr) -> Option<Sum> {
        let (operator, lhs, rhs) = match *expr.kind() {
            AffineKind::Constant(0) => return Some(Sum::new()),
            AffineKind::Constant(number) => return Some([(Term::One, number)].into()),
            AffineKind::Dim(position) => return Some([(Term::Dim(position), 1)].into()),
            AffineKind::Symbol(position) => return Some([(Term::Symbol(position), 1)].into()),
            AffineKind::Binary(operator, lhs, rhs) => (operator, self.flatten(lhs)?, self.flatten(rhs)?),
        };
        match (operator, as_number(&rhs)) {
            (Add, _) => add_scaled(lhs, &rhs, 1),
            (Mul, Some(factor)) => add_scaled(Sum::new(), &lhs, factor),
            (_, None) => Some(self.name(symbolic(operator, self.expr(&lhs), self.expr(&rhs)))),
            (_, Some(..=0)) => None,
            (Mod, Some(modulus)) => {
                let quotient = self.divide(FloorDiv, &lhs, modulus);
                add_scaled(lhs, &quotient, -modulus)
            }
            (_, Some(divisor)) => Some(self.divide(operator, &lhs, divisor)),
        }
    }

    fn divide(&mut self, operator: AffineBinary, dividend: &Sum, divisor: i64) -> Sum {
        let common = dividend.values().fold(divisor as u64, |common, number| gcd(common, number.unsigned_abs())) as i64;
        let reduced = dividend.iter().map(|(&term, number)| (term, number / common)).collect();
        if divisor == common {
            return reduced;
        }
        self.name(AffineExpr::binary(operator, self.expr(&reduced), (divisor / common).into()))
    }

    fn name(&mut self, expr: AffineExpr) -> Sum {
        let position = self.opaque.iter().position(|&known| known == expr).unwrap_or_else(|| {
            self.opaque.push(expr);
            self.opaque.len() - 1
        });
        [(Term::Opaque(position), 1)].into()
    }

    fn term(&self, term: Term) -> AffineExpr {
        match term {
            Term::Dim(position) => AffineExpr::dim(position),
            Term::Symbol(position) => AffineExpr::symbol(position),
            Term::Opaque(position) => self.opaque[position],
            Term::One => 1.into(),
        }
    }

    fn expr<'a>(&self, terms: impl IntoIterator<Item = (&'a Term, &'a i64)>) -> AffineExpr {
        terms.into_iter().fold(0.into(), |sum: AffineExpr, (&term, &coefficient)| sum + self.term(term) * coefficient)
    }

    /// Where symbols multiply or divide, MLIR gathers terms by the position of their first leaf.
    fn expr_by_position(&self, sum: &Sum) -> AffineExpr {
        use AffineKind::{Binary, Constant, Dim, Symbol};
        let key = |term: Term| match (term, *self.term(term).kind()) {
            (Term::Dim(position), _) => (position, 0, 0),
            (Term::Symbol(position), _) => (position, 3, 0),
            (_, Binary(_, lhs, rhs)) => match (*lhs.kind(), *rhs.kind()) {
                (Dim(position), Constant(_)) => (position, 1, 0),
                (Dim(position), Symbol(second)) => (position, 2, second),
                (Symbol(position), Constant(_) | Symbol(_)) => (position, 4, 0),
                _ => (u32::MAX, 0, 0),
            },
            _ => (u32::MAX, 0, 0),
        };
        let mut terms: Vec<_> = sum.iter().collect();
        terms.sort_by_key(|&(&term, _)| key(term));
        self.expr(terms)
    }
}

/// `dividend / symbol`, if each of its terms has that factor.
fn exact_quotient(dividend: AffineExpr, symbol: AffineExpr) -> Option<AffineExpr> {
    match *dividend.kind() {
        _ if dividend == symbol => Some(1.into()),
        AffineKind::Constant(0) => Some(dividend),
        AffineKind::Binary(Add, lhs, rhs) => Some(exact_quotient(lhs, symbol)? + exact_quotient(rhs, symbol)?),
        AffineKind::Binary(Mul, lhs, rhs) => {
            exact_quotient(lhs, symbol).map(|lhs| lhs * rhs).or_else(|| Some(lhs * exact_quotient(rhs, symbol)?))
        }
        _ => None,
    }
}

/// A product, quotient or remainder whose right side is no number.
fn symbolic(operator: AffineBinary, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr {
    let quotient = || (lhs.size() <= MAX_SIZE).then(|| exact_quotient(lhs, rhs)).flatten();
    let exact = match operator {
        FloorDiv | CeilDiv => quotient(),
        Mod => quotient().map(|_| 0.into()),
        Add | Mul => None,
    };
    exact.unwrap_or_else(|| AffineExpr::binary(operator, lhs, rhs))
}

fn operations(expr: AffineExpr) -> impl Iterator<Item = (AffineBinary, AffineExpr, AffineExpr)> {
    expr.nodes().filter_map(|node| match *node.kind() {
        AffineKind::Binary(operator, lhs, rhs) => Some((operator, lhs, rhs)),
        _ => None,
    })
}

/// Whether no dimension multiplies another or divides.
pub(super) fn is_affine(expr: AffineExpr) -> bool {
    operations(expr)
        .all(|(operator, lhs, rhs)| operator == Add || !rhs.has_dims() || (operator == Mul && !lhs.has_dims()))
}

/// The expression with like terms gathered and common factors cancelled. One that is very large stays as it is.
///
/// ```
/// use tahr_ir::AffineExpr;
/// let (i, j) = (AffineExpr::dim(0), AffineExpr::dim(1));
/// let simplified = tahr_dialects::affine::simplify_expr((i * 2 + j * 4).floor_div(6) + j - j);
/// assert_eq!(simplified.to_string(), "(d0 + d1 * 2) floordiv 3");
/// ```
pub fn simplify_expr(expr: AffineExpr) -> AffineExpr {
    let mut flattener = Flattener::default();
    let Some(sum) = (2..=MAX_SIZE).contains(&expr.size()).then(|| flattener.flatten(expr)).flatten() else {
        return expr;
    };
    let mut simplified = flattener.expr(&sum);
    if simplified != expr && operations(expr).any(|(operator, _, rhs)| operator != Add && rhs.as_constant().is_none()) {
        simplified = flattener.expr_by_position(&sum);
    }
    // A remainder is written with its dividend twice, so nested ones grow.
    if simplified.size() <= expr.size().max(MAX_GROWN_SIZE) { simplified } else { expr }
}

/// The coefficient of each input of `map` in `expr`, then the constant, if that is all there is to it.
pub(super) fn coefficients(expr: AffineExpr, map: &AffineMap) -> Option<Vec<i64>> {
    let mut row = vec![0; map.inputs() + 1];
    for (term, coefficient) in (expr.size() <= MAX_SIZE).then(|| Flattener::default().flatten(expr))?? {
        let column = match term {
            Term::Dim(position) => position as usize,
            Term::Symbol(position) => map.dims() + position as usize,
            Term::Opaque(_) => return None,
            Term::One => map.inputs(),
        };
        row[column] = coefficient;
    }
    Some(row)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random_expr(seed: &mut u64, depth: u32) -> AffineExpr {
        *seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        let choice = (*seed >> 33) as usize;
        let (symbol, number) = (AffineExpr::symbol(0), AffineExpr::constant((choice / 64 % 12) as i64 - 3));
        if depth == 0 {
            return [AffineExpr::dim(0), AffineExpr::dim(1), symbol, number][choice % 4];
        }
        let (operator, lhs) =
            ([Add, Add, Add, Mul, Mul, Mod, FloorDiv, CeilDiv][choice % 8], random_expr(seed, depth - 1));
        let rhs = match operator {
            Add => random_expr(seed, depth - 1),
            _ => [symbol, number, number, number][choice / 8 % 4],
        };
        AffineExpr::binary(operator, lhs, rhs)
    }

    #[test]
    fn simplification_keeps_the_value() {
        let (mut seed, mut changed) = (1, 0);
        for _ in 0..20_000 {
            let expr = random_expr(&mut seed, 4);
            let simplified = simplify_expr(expr);
            changed += usize::from(simplified != expr);
            for [i, j, n] in [[0, 0, 1], [7, -3, 2], [-11, 5, 9], [1, 12, 23]] {
                let value = |expr: AffineExpr| expr.evaluate(&[Some(i), Some(j)], &[Some(n)]);
                assert!(value(expr).is_none() || value(expr) == value(simplified), "{expr} is not {simplified}");
            }
        }
        assert!(changed > 1000, "only {changed} expressions were simplified");
    }
}
