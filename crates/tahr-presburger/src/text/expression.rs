//! Reads quasi-affine expressions.

use std::collections::BTreeMap;

use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use crate::Int;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Term {
    /// An index into the scope.
    Variable(usize),
    /// An index into the parser's divisions.
    Division(usize),
    Constant,
}

/// A sum of terms over a positive denominator.
#[derive(Clone)]
pub(super) struct Affine {
    pub terms: BTreeMap<Term, Int>,
    pub denominator: Int,
}

/// The value of an expression where all `conditions` are at least 0.
#[derive(Clone)]
pub(super) struct Case {
    pub conditions: Vec<Affine>,
    pub value: Affine,
}

#[derive(Clone)]
pub(super) enum Expression {
    Cases(Vec<Case>),
    /// A `min` (-1) or a `max` (1) stays whole as long as it can, since `i <= min(a, b)` needs no union.
    Extreme(i64, Vec<Expression>),
}

impl Affine {
    fn term(term: Term, factor: Int) -> Self {
        Self { terms: BTreeMap::from([(term, factor)]), denominator: Int::ONE }
    }

    /// `self + sign * other`.
    pub fn plus(mut self, sign: i64, other: &Self) -> Self {
        let common = self.denominator.gcd(&other.denominator);
        let (own, factor) =
            (other.denominator.div_floor(&common), self.denominator.div_floor(&common) * Int::from(sign));
        if own != 1 {
            self = self.times(&own, &own);
        }
        other.terms.iter().for_each(|(term, value)| self.terms.entry(*term).or_default().add_product(value, &factor));
        self
    }

    /// At least 0 just where `self` is above 0.
    pub fn strict(mut self) -> Self {
        *self.terms.entry(Term::Constant).or_default() -= Int::ONE;
        self
    }

    fn times(mut self, numerator: &Int, denominator: &Int) -> Self {
        self.terms.values_mut().for_each(|value| *value *= numerator);
        self.denominator *= denominator;
        self
    }

    fn cost(&self) -> usize {
        self.terms.values().chain([&self.denominator]).map(Int::cost).sum()
    }
}

impl Expression {
    pub fn variable(index: usize) -> Self {
        Affine::term(Term::Variable(index), Int::ONE).into()
    }

    /// The numerator and denominator, if it is a number.
    fn as_constant(&self) -> Option<(Int, Int)> {
        let Self::Cases(cases) = self else { return None };
        let [Case { value, .. }] = &cases[..] else { return None };
        let is_constant = value.terms.iter().all(|(term, factor)| *term == Term::Constant || factor.is_zero());
        is_constant.then(|| (value.terms.get(&Term::Constant).cloned().unwrap_or_default(), value.denominator.clone()))
    }
}

impl From<Affine> for Expression {
    fn from(value: Affine) -> Self {
        Self::Cases(vec![Case { conditions: Vec::new(), value }])
    }
}

impl Parser<'_> {
    pub fn expression(&mut self) -> Parsed<Expression> {
        let mut sum = self.product()?;
        while self.at("+") || self.at("-") {
            let sign = if self.advance().text == "+" { 1 } else { -1 };
            let term = self.product()?;
            let pairs = self.pairs(sum, term)?.into_iter();
            sum = Expression::Cases(pairs.map(|(case, b)| Case { value: case.value.plus(sign, &b), ..case }).collect());
        }
        Ok(sum)
    }

    /// As in isl, a leading sign or number applies to all the rest: `2i mod 3` is `2 * (i mod 3)`.
    fn product(&mut self) -> Parsed<Expression> {
        let (token, after) = (self.peek(0), self.peek(1).kind);
        let scales = matches!(after, Kind::Name | Kind::Fixed("*" | "(" | "floor" | "ceil" | "floord" | "ceild"));
        let factor = match token.kind {
            Kind::Fixed("-") => Some(-Int::ONE),
            Kind::Number if scales => Int::from_digits(token.text),
            _ => None,
        };
        if let Some(factor) = factor {
            if self.advance().kind == Kind::Number {
                self.eat("*");
            }
            let rest = self.nested(Self::product)?;
            return self.map(rest, |_, value| value.times(&factor, &Int::ONE));
        }
        let mut left = self.primary()?;
        while let Kind::Fixed(operator @ ("*" | "/" | "//" | "mod")) = self.peek(0).kind {
            let token = self.advance();
            left = if operator == "*" {
                let right = if self.at("-") { self.nested(Self::product)? } else { self.primary()? };
                let ((numerator, denominator), other) = match (left.as_constant(), right.as_constant()) {
                    (_, Some(factor)) => (factor, left),
                    (Some(factor), None) => (factor, right),
                    (None, None) => return Err(self.error(token, "one side of a product must be a number")),
                };
                self.map(other, |_, value| value.times(&numerator, &denominator))?
            } else {
                let divisor = self.divisor()?;
                self.map(left, |parser, value| {
                    let fraction = value.clone().times(&Int::ONE, &divisor);
                    match operator {
                        "/" => fraction,
                        "//" => parser.rounded(fraction, false),
                        _ => value.plus(-1, &parser.rounded(fraction, false).times(&divisor, &Int::ONE)),
                    }
                })?
            };
        }
        Ok(left)
    }

    fn divisor(&mut self) -> Parsed<Int> {
        let divisor = Int::from_digits(self.peek(0).text).filter(Int::is_positive);
        let divisor = divisor.ok_or_else(|| self.expected("a positive number"))?;
        self.advance();
        Ok(divisor)
    }

    fn primary(&mut self) -> Parsed<Expression> {
        let token = self.peek(0);
        match token.kind {
            Kind::Number => {
                Ok(Affine::term(Term::Constant, Int::from_digits(self.advance().text).unwrap_or_default()).into())
            }
            Kind::Name => match self.scope.iter().rposition(|name| *name == token.text) {
                Some(index) => self.name().map(|_| Expression::variable(index)),
                None => Err(self.error(token, format!("unknown name `{}`", token.text))),
            },
            Kind::Fixed(word @ ("(" | "[" | "floor" | "ceil" | "floord" | "ceild" | "min" | "max")) => {
                self.nested(|parser| parser.bracketed(word))
            }
            _ => Err(self.expected("an expression")),
        }
    }

    /// A group or a call that starts with `word`. Square brackets round down.
    fn bracketed(&mut self, word: &str) -> Parsed<Expression> {
        self.advance();
        if !["(", "["].contains(&word) {
            self.expect("(")?;
        }
        let result = match word {
            "(" => self.expression()?,
            "min" | "max" => Expression::Extreme(if word == "max" { 1 } else { -1 }, self.list(Self::expression)?),
            _ => {
                let inner = self.expression()?;
                let divisor =
                    if word.ends_with('d') { self.expect(",").and_then(|()| self.divisor())? } else { Int::ONE };
                self.map(inner, |parser, value| {
                    parser.rounded(value.times(&Int::ONE, &divisor), word.starts_with('c'))
                })?
            }
        };
        self.expect(if word == "[" { "]" } else { ")" }).map(|()| result)
    }

    fn rounded(&mut self, mut fraction: Affine, up: bool) -> Affine {
        if fraction.denominator == 1 {
            return fraction;
        }
        if up {
            *fraction.terms.entry(Term::Constant).or_default() += &fraction.denominator - Int::ONE;
        }
        self.divisions.push(fraction);
        Affine::term(Term::Division(self.divisions.len() - 1), Int::ONE)
    }

    fn map(&mut self, from: Expression, mut change: impl FnMut(&mut Self, Affine) -> Affine) -> Parsed<Expression> {
        let cases = self.cases(from)?;
        self.within_budget(|budget| budget.spend(cases.iter().map(|case| case.value.cost()).sum()))?;
        Ok(Expression::Cases(cases.into_iter().map(|case| Case { value: change(self, case.value), ..case }).collect()))
    }

    /// Each case of `a` under the conditions of each case of `b`, with the value of the latter.
    pub fn pairs(&mut self, a: Expression, b: Expression) -> Parsed<Vec<(Case, Affine)>> {
        let (a, b) = (self.cases(a)?, self.cases(b)?);
        let size = |case: &Case| 4 * case.conditions.iter().chain([&case.value]).map(Affine::cost).sum::<usize>();
        let mut pairs = Vec::new();
        for a in a {
            self.within_budget(|budget| budget.spend(b.iter().map(|b| size(&a) + size(b)).sum()))?;
            for (mut a, b) in std::iter::repeat_n(a, b.len()).zip(&b) {
                a.conditions.extend(b.conditions.iter().cloned());
                pairs.push((a, b.value.clone()));
            }
        }
        Ok(pairs)
    }

    fn cases(&mut self, expression: Expression) -> Parsed<Vec<Case>> {
        let (sign, mut operands) = match expression {
            Expression::Cases(cases) => return Ok(cases),
            Expression::Extreme(sign, operands) => (sign, operands.into_iter()),
        };
        let mut best = operands.next().map_or(Ok(Vec::new()), |first| self.cases(first))?;
        for operand in operands {
            for (mut kept, rival) in self.pairs(Expression::Cases(std::mem::take(&mut best)), operand)? {
                let lead = kept.value.clone().plus(-1, &rival).times(&Int::from(sign), &Int::ONE);
                let mut beaten = Case { conditions: kept.conditions.clone(), value: rival };
                beaten.conditions.push(lead.clone().times(&-Int::ONE, &Int::ONE).strict());
                kept.conditions.push(lead);
                best.extend([kept, beaten]);
            }
        }
        Ok(best)
    }
}
