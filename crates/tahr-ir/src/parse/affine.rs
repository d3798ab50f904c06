//! Affine expressions, maps and sets, over declared names or over values.

use rustc_hash::FxHashMap;

use super::{Operand, Parser, TokenKind};
use crate::{AffineBinary, AffineExpr, AffineMap, Constraint, Diagnostic, IntegerSet, Result, suggestion};

/// What the leaves of an expression refer to.
enum Leaves<'s, 'a> {
    Declared(&'s FxHashMap<&'a str, AffineExpr>),
    Values { dims: &'s mut Vec<Operand>, symbols: &'s mut Vec<Operand> },
}

impl<'a> Parser<'a> {
    /// Takes `(d0, d1)[s0]`, and gives what each name stands for and the two counts.
    fn affine_inputs(&mut self) -> Result<(FxHashMap<&'a str, AffineExpr>, usize, usize)> {
        let mut names = FxHashMap::default();
        let mut declare = |p: &mut Self, open, close, leaf: fn(u32) -> AffineExpr| {
            let first = names.len();
            p.list(open, close, |p| {
                let (location, name) = (p.location(), p.keyword()?);
                match names.insert(name, leaf((names.len() - first) as u32)) {
                    None => Ok(()),
                    Some(_) => Err(Diagnostic::error(location, format_args!("'{name}' is declared twice"))),
                }
            })
        };
        let dims = declare(self, "(", ")", AffineExpr::dim)?.len();
        let symbols = if self.at("[") { declare(self, "[", "]", AffineExpr::symbol)?.len() } else { 0 };
        Ok((names, dims, symbols))
    }

    /// Takes `(d0)[s0] -> (d0 + s0)`.
    pub fn affine_map(&mut self) -> Result<AffineMap> {
        let (names, dims, symbols) = self.affine_inputs()?;
        self.expect("->")?;
        Ok(AffineMap::new(dims, symbols, self.list("(", ")", |p| p.affine_sum(&mut Leaves::Declared(&names)))?))
    }

    pub(super) fn integer_set(&mut self) -> Result<IntegerSet> {
        let (names, dims, symbols) = self.affine_inputs()?;
        self.expect(":")?;
        let mut constraints = self.list("(", ")", |p| {
            let lhs = p.affine_sum(&mut Leaves::Declared(&names))?;
            let relation = p.token.text;
            if !matches!(relation, ">" | "<" | "=") || p.peek_second().text != "=" {
                return Err(p.error(format_args!("expected '>=', '<=' or '==', found {}", p.token)));
            }
            p.advance();
            p.advance();
            let rhs = p.affine_sum(&mut Leaves::Declared(&names))?;
            Ok(match relation {
                ">" => (lhs - rhs, Constraint::NonNegative),
                "<" => (rhs - lhs, Constraint::NonNegative),
                _ => (lhs - rhs, Constraint::Zero),
            })
        })?;
        if constraints.is_empty() {
            constraints.push((0.into(), Constraint::Zero));
        }
        Ok(IntegerSet::new(dims, symbols, constraints))
    }

    /// Takes an expression such as `%i + symbol(%n)`. Values not yet in `dims` or `symbols` are added there.
    pub fn affine_expr_of_values(&mut self, dims: &mut Vec<Operand>, symbols: &mut Vec<Operand>) -> Result<AffineExpr> {
        self.affine_sum(&mut Leaves::Values { dims, symbols })
    }

    /// Takes a list such as `[%i, %j + symbol(%n)]`, and gives the map with its inputs: dimensions, then symbols.
    pub fn affine_map_of_values(&mut self, open: &str, close: &str) -> Result<(AffineMap, Vec<Operand>)> {
        let (mut dims, mut symbols) = (Vec::new(), Vec::new());
        let results = self.list(open, close, |p| p.affine_expr_of_values(&mut dims, &mut symbols))?;
        let map = AffineMap::new(dims.len(), symbols.len(), results);
        dims.append(&mut symbols);
        Ok((map, dims))
    }

    fn affine_sum(&mut self, leaves: &mut Leaves<'_, 'a>) -> Result<AffineExpr> {
        let mut sum = self.affine_product(leaves)?;
        loop {
            if self.eat("+") {
                sum = sum + self.affine_product(leaves)?;
            } else if self.eat("-") {
                sum = sum - self.affine_product(leaves)?;
            } else {
                return Ok(sum);
            }
        }
    }

    fn affine_product(&mut self, leaves: &mut Leaves<'_, 'a>) -> Result<AffineExpr> {
        let mut product = self.affine_factor(leaves)?;
        loop {
            let operator = match self.token.text {
                "*" => AffineBinary::Mul,
                "mod" => AffineBinary::Mod,
                "floordiv" => AffineBinary::FloorDiv,
                "ceildiv" => AffineBinary::CeilDiv,
                _ => return Ok(product),
            };
            let (location, word) = (self.location(), self.advance().text);
            let rhs = self.affine_factor(leaves)?;
            if rhs.has_dims() && (operator != AffineBinary::Mul || product.has_dims()) {
                let side = if operator == AffineBinary::Mul { "one side" } else { "the right side" };
                return Err(Diagnostic::error(
                    location,
                    format_args!("this is not affine: {side} of '{word}' must have no dimension"),
                ));
            }
            product = AffineExpr::binary(operator, product, rhs);
        }
    }

    fn affine_factor(&mut self, leaves: &mut Leaves<'_, 'a>) -> Result<AffineExpr> {
        match (self.token.kind, self.token.text, &mut *leaves) {
            (TokenKind::Integer, ..) => self.integer().map(AffineExpr::constant),
            (_, "(", _) => self.nested(|p| p.between("(", ")", |p| p.affine_sum(leaves))),
            (_, "-", _) if self.at_integer() => self.integer().map(AffineExpr::constant),
            (_, "-", _) => {
                self.advance();
                Ok(-self.nested(|p| p.affine_factor(leaves))?)
            }
            (TokenKind::Word, name, Leaves::Declared(names)) => {
                let unknown =
                    || self.error(format_args!("'{name}' is not declared{}", suggestion(name, names.keys().copied())));
                let leaf = *names.get(name).ok_or_else(unknown)?;
                self.advance();
                Ok(leaf)
            }
            (TokenKind::Value, _, Leaves::Values { dims, symbols })
            | (_, "symbol", Leaves::Values { dims, symbols }) => {
                let is_symbol = self.eat("symbol");
                let value = if is_symbol { self.between("(", ")", Self::operand)? } else { self.operand()? };
                if !dims.contains(&value) && !symbols.contains(&value) {
                    if is_symbol { symbols.push(value) } else { dims.push(value) }
                }
                let position =
                    |list: &[Operand]| list.iter().position(|&known| known == value).map(|found| found as u32);
                let leaf = position(dims).map(AffineExpr::dim).or_else(|| position(symbols).map(AffineExpr::symbol));
                Ok(leaf.expect("the value is in one of the lists"))
            }
            _ => Err(self.error(format_args!("expected an affine expression, found {}", self.token))),
        }
    }
}
