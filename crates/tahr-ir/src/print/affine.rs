//! Affine expressions, maps and sets.

use super::Printer;
use crate::{AffineBinary, AffineExpr, AffineKind, AffineMap, Constraint, IntegerSet, Value, with_stack};

/// The values to write for dimensions and for symbols; `None` writes `d0` and `s0`.
type Leaves<'v> = Option<(&'v [Value], &'v [Value])>;

impl Printer<'_> {
    pub(super) fn affine_expr(&mut self, expr: AffineExpr) {
        self.affine_term(expr, false, None);
    }

    /// Writes an expression with values for its leaves: `%i + symbol(%n)`.
    pub fn affine_expr_of_values(&mut self, expr: AffineExpr, dims: &[Value], symbols: &[Value]) {
        self.affine_term(expr, false, Some((dims, symbols)));
    }

    /// Writes a map's results over `inputs`, with commas between them and no brackets.
    pub fn affine_map_of_values(&mut self, map: &AffineMap, inputs: &[Value]) {
        let (dims, symbols) = inputs.split_at(map.dims());
        self.separated(map.results(), |p, &result| p.affine_expr_of_values(result, dims, symbols));
    }

    fn affine_inputs(&mut self, map: &AffineMap) {
        self.list("(", ")", 0..map.dims(), |p, dim| write!(p, "d{dim}"));
        if map.symbols() > 0 {
            self.list("[", "]", 0..map.symbols(), |p, symbol| write!(p, "s{symbol}"));
        }
    }

    /// Writes `(d0)[s0] -> (d0 + s0)`.
    pub fn affine_map(&mut self, map: &AffineMap) {
        self.affine_inputs(map);
        self.list(" -> (", ")", map.results().iter().copied(), Self::affine_expr);
    }

    pub(super) fn integer_set(&mut self, set: &IntegerSet) {
        self.affine_inputs(set.map());
        self.list(" : (", ")", set.constraints(), |p, (expr, constraint)| {
            p.affine_expr(expr);
            p.text(if constraint == Constraint::Zero { " == 0" } else { " >= 0" });
        });
    }

    /// `tight` says that an operator here would need parentheses.
    fn affine_term(&mut self, expr: AffineExpr, tight: bool, leaves: Leaves) {
        match (*expr.kind(), leaves) {
            (AffineKind::Constant(value), _) => self.integer(value),
            (AffineKind::Dim(dim), None) => write!(self, "d{dim}"),
            (AffineKind::Symbol(symbol), None) => write!(self, "s{symbol}"),
            (AffineKind::Dim(dim), Some((dims, _))) => self.value(dims[dim as usize]),
            (AffineKind::Symbol(symbol), Some((_, symbols))) => {
                self.list("symbol(", ")", [symbols[symbol as usize]], Self::value)
            }
            (AffineKind::Binary(operator, lhs, rhs), _) => {
                self.text(if tight { "(" } else { "" });
                with_stack(|| self.affine_binary(operator, lhs, rhs, leaves));
                self.text(if tight { ")" } else { "" });
            }
        }
    }

    fn affine_binary(&mut self, operator: AffineBinary, lhs: AffineExpr, rhs: AffineExpr, leaves: Leaves) {
        let word = match operator {
            AffineBinary::Add => {
                self.affine_term(lhs, false, leaves);
                return self.affine_addend(rhs, leaves);
            }
            AffineBinary::Mul if rhs.as_constant() == Some(-1) => {
                self.text("-");
                return self.affine_term(lhs, true, leaves);
            }
            AffineBinary::Mul => " * ",
            AffineBinary::Mod => " mod ",
            AffineBinary::FloorDiv => " floordiv ",
            AffineBinary::CeilDiv => " ceildiv ",
        };
        self.affine_term(lhs, true, leaves);
        self.text(word);
        self.affine_term(rhs, true, leaves);
    }

    /// Writes ` + term`, or a subtraction where the term is negative.
    fn affine_addend(&mut self, term: AffineExpr, leaves: Leaves) {
        let negated = |value: i64| value.checked_neg().filter(|&positive| positive > 0);
        if let Some(amount) = term.as_constant().and_then(negated) {
            return write!(self, " - {amount}");
        }
        match term.split_constant(AffineBinary::Mul).and_then(|(base, factor)| Some((base, negated(factor)?))) {
            Some((base, factor)) => {
                self.text(" - ");
                self.affine_term(base, factor != 1 || base.as_binary(AffineBinary::Add).is_some(), leaves);
                if factor != 1 {
                    write!(self, " * {factor}");
                }
            }
            None => {
                self.text(" + ");
                self.affine_term(term, false, leaves);
            }
        }
    }
}
