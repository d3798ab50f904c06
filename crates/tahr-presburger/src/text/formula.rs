//! Reads conditions, and turns them into sets over the variables in scope.

use std::collections::{BTreeMap, BTreeSet};

use super::expression::{Affine, Expression, Term};
use super::lexer::{COMPARISONS, Kind};
use super::parser::{MAX_VARIABLES, Parsed, Parser};
use crate::row::{self, Row};
use crate::{Conjunction, Relation, Space, VarKind};

impl Parser<'_> {
    pub fn everything(&self) -> Relation {
        Relation::universe(Space::set(self.scope.len(), 0))
    }

    pub fn condition(&mut self) -> Parsed<Relation> {
        let premise = self.disjunction()?;
        if !self.eat("implies") {
            return Ok(premise);
        }
        let mut result = self.within_budget(|budget| premise.complement(budget))?;
        result.parts.append(&mut self.nested(Self::condition)?.parts);
        Ok(result)
    }

    fn disjunction(&mut self) -> Parsed<Relation> {
        let mut result = self.conjunction()?;
        while self.eat("or") {
            result.parts.append(&mut self.conjunction()?.parts);
        }
        Ok(result)
    }

    fn conjunction(&mut self) -> Parsed<Relation> {
        let mut result = self.literal()?;
        while self.eat("and") {
            let next = self.literal()?;
            result = self.both(result, next)?;
        }
        Ok(result)
    }

    fn literal(&mut self) -> Parsed<Relation> {
        if self.eat("true") {
            Ok(self.everything())
        } else if self.eat("false") {
            Ok(Relation::empty(self.everything().space))
        } else if self.eat("not") {
            let inner = self.nested(Self::literal)?;
            self.within_budget(|budget| inner.complement(budget))
        } else if self.eat("exists") {
            self.nested(Self::exists)
        } else if self.peek(0).opens_condition {
            self.advance();
            let inner = self.nested(Self::condition)?;
            self.expect(")").map(|()| inner)
        } else {
            self.chain()
        }
    }

    /// `a, b = floor(a / 2) : condition`, perhaps in parentheses.
    fn exists(&mut self) -> Parsed<Relation> {
        let (outer, has_parentheses, mut demands) = (self.scope.len(), self.eat("("), Vec::new());
        self.list(|parser| {
            let variable = parser.name().and_then(|name| parser.declare(name))?;
            if parser.eat("=") {
                demands.push((variable, "=", parser.expression()?));
            }
            Ok(())
        })?;
        self.expect(":")?;
        let (defined, condition) = (self.demand_all(demands)?, self.condition()?);
        let body = self.both(defined, condition)?;
        if has_parentheses {
            self.expect(")")?;
        }
        let inner = outer..self.scope.len();
        self.scope.truncate(outer);
        self.within_budget(|budget| {
            body.parts.iter().try_for_each(|part| budget.spend_rows(part.system.len() * inner.len(), part.columns()))
        })?;
        Ok(body.project_out(VarKind::Range, inner))
    }

    /// Comparisons like `0 <= i, j < N`.
    fn chain(&mut self) -> Parsed<Relation> {
        let (mut result, mut left) = (None, self.list(Self::expression)?);
        while let Some(comparison) = COMPARISONS.into_iter().find(|c| self.peek(0).kind == Kind::Fixed(c)) {
            self.advance();
            let right = self.list(Self::expression)?;
            let mut set = result.unwrap_or_else(|| self.everything());
            for (a, b) in left.iter().flat_map(|a| right.iter().map(move |b| (a, b))) {
                let next = self.compare(a, comparison, b)?;
                set = self.both(set, next)?;
            }
            (result, left) = (Some(set), right);
        }
        result.ok_or_else(|| self.expected("a comparison"))
    }

    pub fn compare(&mut self, a: &Expression, comparison: &str, b: &Expression) -> Parsed<Relation> {
        let all: Vec<(&Expression, &Expression)> = match (a, comparison, b) {
            (_, "<", _) => return self.compare(b, ">", a),
            (_, "<=", _) => return self.compare(b, ">=", a),
            (_, "!=", _) => return Ok(self.compare(a, "<", b)?.union(&self.compare(a, ">", b)?)),
            (Expression::Extreme(-1, least), ">" | ">=", _) => least.iter().map(|a| (a, b)).collect(),
            (_, ">" | ">=", Expression::Extreme(1, greatest)) => greatest.iter().map(|b| (a, b)).collect(),
            _ => {
                let mut result = Relation::empty(self.everything().space);
                for (mut case, b) in self.pairs(a.clone(), b.clone())? {
                    let difference = case.value.plus(-1, &b);
                    case.conditions.push(if comparison == ">" { difference.strict() } else { difference });
                    let mut part = self.at_least_zero(&case.conditions)?;
                    if comparison == "=" {
                        part.system.equalities.extend(part.system.inequalities.pop());
                    }
                    result.parts.push(part);
                }
                return Ok(result);
            }
        };
        all.into_iter().try_fold(self.everything(), |set, (a, b)| {
            let next = self.compare(a, comparison, b)?;
            self.both(set, next)
        })
    }

    /// The intersection, with nothing solved, so that the constraints stay as they were written.
    pub fn both(&mut self, a: Relation, b: Relation) -> Parsed<Relation> {
        let mut parts = Vec::new();
        for part in a.parts {
            for (mut part, other) in std::iter::repeat_n(part, b.parts.len()).zip(&b.parts) {
                let copied = if b.parts.len() > 1 || other.locals() > 0 { part.system.len() } else { 0 };
                self.within_budget(|budget| {
                    budget.spend((copied + other.system.len()) * (part.columns() + other.locals()))
                })?;
                if other.has_only_divisions() {
                    let constraints = part.adopt_divisions(other);
                    part.system.extend(constraints);
                } else {
                    part.add_constraints(other, Some);
                }
                self.check_size(part.system.variables)?;
                parts.push(part);
            }
        }
        Ok(Relation { space: a.space, parts })
    }

    fn check_size(&self, variables: usize) -> Parsed<()> {
        if variables > MAX_VARIABLES {
            return Err(self.error(self.peek(0), format!("more than {MAX_VARIABLES} variables and divisions")));
        }
        Ok(())
    }

    /// The values become the last inequalities, in order.
    fn at_least_zero(&mut self, values: &[Affine]) -> Parsed<Conjunction> {
        let (mut needed, mut open) = (BTreeSet::new(), Vec::from_iter(values));
        while let Some(value) = open.pop() {
            for term in value.terms.keys() {
                if let Term::Division(index) = *term
                    && needed.insert(index)
                {
                    open.push(&self.divisions[index]);
                }
            }
        }
        let variables = self.scope.len() + needed.len();
        self.check_size(variables)?;
        self.within_budget(|budget| budget.spend((values.len() + 3 * needed.len()) * variables))?;
        let mut part = Conjunction::universe(self.everything().space);
        let dense = |value: &Affine, places: &BTreeMap<usize, usize>, columns: usize| -> Row {
            let mut row = row::zero(columns);
            for (term, factor) in &value.terms {
                let column = match term {
                    Term::Variable(index) => *index,
                    Term::Division(index) => places[index],
                    Term::Constant => columns - 1,
                };
                row[column] += factor;
            }
            row
        };
        let mut places = BTreeMap::new();
        for index in needed {
            let fraction = &self.divisions[index];
            places.insert(index, part.add_floordiv(dense(fraction, &places, part.columns()), &fraction.denominator));
        }
        values.iter().for_each(|value| part.add_inequality(dense(value, &places, part.columns())));
        Ok(part)
    }
}
