//! Reads isl's notation: the symbols, the braces and the tuples.

use std::collections::HashSet;
use std::str::FromStr;

use super::ParseError;
use super::expression::{Affine, Expression};
use super::lexer::{Kind, Token, tokens};
use crate::{Budget, Conjunction, OutOfBudget, Relation, Space, VarKind};

/// The parser recurses, so this bounds its stack.
const MAX_DEPTH: usize = 64;
/// Rows are dense, so memory is the number of variables times the number of constraints.
pub(super) const MAX_VARIABLES: usize = 1000;

pub(super) type Parsed<T> = Result<T, ParseError>;

/// While a condition is read, it is a set whose dimensions are all the variables in scope.
pub(super) struct Parser<'a> {
    source: &'a str,
    tokens: Vec<Token<'a>>,
    next: usize,
    depth: usize,
    /// The symbols, then the variables of the tuples, then those of each `exists`. An unnamed one has an empty name.
    pub scope: Vec<&'a str>,
    /// The divisions that expressions refer to by index, as fractions to round down.
    pub divisions: Vec<Affine>,
    pub budget: &'a mut Budget,
}

/// A variable, a comparison and a value: what an entry of a tuple demands.
type Demand = (usize, &'static str, Expression);

impl Relation {
    /// Reads isl's notation for a set or a map. Conditions are brought to disjunctive form, which spends `budget`.
    /// [`str::parse`] does the same with the default budget.
    pub fn parse(text: &str, budget: &mut Budget) -> Result<Self, ParseError> {
        let tokens = tokens(text)?;
        Parser { source: text, tokens, next: 0, depth: 0, scope: Vec::new(), divisions: Vec::new(), budget }.relation()
    }
}

impl FromStr for Relation {
    type Err = ParseError;

    fn from_str(text: &str) -> Parsed<Self> {
        Self::parse(text, &mut Budget::default())
    }
}

/// Reads isl's notation. A union is an error.
impl FromStr for Conjunction {
    type Err = ParseError;

    fn from_str(text: &str) -> Parsed<Self> {
        let Relation { space, mut parts } = text.parse()?;
        if parts.len() > 1 {
            return Err(ParseError::new(
                text,
                0,
                format!("expected one conjunction, found a union of {}", parts.len()),
            ));
        }
        Ok(parts.pop().unwrap_or_else(|| Self::empty(space)))
    }
}

impl<'a> Parser<'a> {
    pub fn peek(&self, ahead: usize) -> Token<'a> {
        self.tokens[(self.next + ahead).min(self.tokens.len() - 1)]
    }

    pub fn advance(&mut self) -> Token<'a> {
        let token = self.peek(0);
        self.next += 1;
        token
    }

    pub fn at(&self, fixed: &'static str) -> bool {
        self.peek(0).kind == Kind::Fixed(fixed)
    }

    pub fn eat(&mut self, fixed: &'static str) -> bool {
        let found = self.at(fixed);
        self.next += usize::from(found);
        found
    }

    pub fn expect(&mut self, fixed: &'static str) -> Parsed<()> {
        if self.eat(fixed) { Ok(()) } else { Err(self.expected(&format!("`{fixed}`"))) }
    }

    pub fn expected(&self, what: &str) -> ParseError {
        let token = self.peek(0);
        let found = if token.kind == Kind::End { "the end".to_owned() } else { format!("`{}`", token.text) };
        self.error(token, format!("expected {what}, found {found}"))
    }

    pub fn error(&self, token: Token, message: impl Into<String>) -> ParseError {
        ParseError::new(self.source, token.offset, message)
    }

    pub fn within_budget<T>(&mut self, work: impl FnOnce(&mut Budget) -> Result<T, OutOfBudget>) -> Parsed<T> {
        work(self.budget).map_err(|_| self.error(self.peek(0), "the text up to here is too complex for the budget"))
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH {
            return Err(self.error(self.peek(0), format!("nested more than {MAX_DEPTH} deep")));
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    /// One or more, with commas between.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub fn name(&mut self) -> Parsed<&'a str> {
        if self.peek(0).kind == Kind::Name { Ok(self.advance().text) } else { Err(self.expected("a name")) }
    }

    pub fn declare(&mut self, name: &'a str) -> Parsed<usize> {
        if self.scope.len() == MAX_VARIABLES {
            return Err(self.error(self.peek(0), format!("more than {MAX_VARIABLES} variables")));
        }
        self.scope.push(name);
        Ok(self.scope.len() - 1)
    }

    fn relation(&mut self) -> Parsed<Relation> {
        if self.eat("[") {
            let mut seen = HashSet::new();
            if !self.at("]") {
                self.list(|parser| {
                    let (token, name) = (parser.peek(0), parser.name()?);
                    if !seen.insert(name) {
                        return Err(parser.error(token, format!("the symbol `{name}` is declared twice")));
                    }
                    parser.declare(name)
                })?;
            }
            self.expect("]")?;
            self.expect("->")?;
        }
        self.expect("{")?;
        let mut result: Option<Relation> = None;
        while !self.at("}") {
            let (start, piece) = (self.peek(0), self.piece()?);
            let union = result.get_or_insert_with(|| Relation::empty(piece.space.clone()));
            let same_name = |kind| union.space.tuple_name(kind) == piece.space.tuple_name(kind);
            if union.space != piece.space || !same_name(VarKind::Domain) || !same_name(VarKind::Range) {
                return Err(self.error(start, "all parts of a union must have the same tuples"));
            }
            piece.parts.into_iter().for_each(|part| union.add_part(part));
            if !self.eat(";") {
                break;
            }
        }
        self.expect("}")?;
        if self.peek(0).kind != Kind::End {
            return Err(self.expected("the end"));
        }
        Ok(result.unwrap_or_else(|| Relation::empty(Space::set(0, self.scope.len()).with_names(self.scope.clone()))))
    }

    /// Tuples and their condition.
    fn piece(&mut self) -> Parsed<Relation> {
        let (symbols, mut demands) = (self.scope.len(), Vec::new());
        let first = if self.at(":") { "" } else { self.tuple(&mut demands)? };
        let count = self.scope.len() - symbols;
        let space = if self.eat("->") {
            let second = self.tuple(&mut demands)?;
            let space = Space::relation(count, self.scope.len() - symbols - count, symbols);
            space.with_tuple_name(VarKind::Domain, first).with_tuple_name(VarKind::Range, second)
        } else {
            Space::set(count, symbols).with_tuple_name(VarKind::Range, first)
        };
        let space = space.with_names([&self.scope[symbols..], &self.scope[..symbols]].concat());
        let mut set = self.demand_all(demands)?;
        if self.eat(":") && !self.at("}") && !self.at(";") {
            let condition = self.condition()?;
            set = self.both(set, condition)?;
        }
        let dimensions = self.scope.len() - symbols;
        self.scope.truncate(symbols);
        let mut result = set.moved(space, |column| Some(column.checked_sub(symbols).unwrap_or(dimensions + column)));
        self.within_budget(|budget| result.parts.iter().try_for_each(|part| part.pay(budget)))?;
        result.parts.retain_mut(|part| part.try_simplify());
        Ok(result)
    }

    pub fn demand_all(&mut self, demands: Vec<Demand>) -> Parsed<Relation> {
        let mut set = self.everything();
        for (variable, comparison, value) in demands {
            let demand = self.compare(&Expression::variable(variable), comparison, &value)?;
            set = self.both(set, demand)?;
        }
        Ok(set)
    }

    /// Gives the tuple's name. An entry is a new name, a value or a span `low:high`, or `name = ` and one of the latter.
    fn tuple(&mut self, demands: &mut Vec<Demand>) -> Parsed<&'a str> {
        let name = if self.peek(0).kind == Kind::Name { self.advance().text } else { "" };
        self.expect("[")?;
        if self.eat("]") {
            return Ok(name);
        }
        self.list(|parser| {
            let token = parser.peek(0);
            if parser.at("[") || (token.kind == Kind::Name && parser.peek(1).kind == Kind::Fixed("[")) {
                return Err(parser.error(token, "nested tuples are not supported"));
            }
            let is_new = token.kind == Kind::Name
                && !parser.scope.contains(&token.text)
                && matches!(parser.peek(1).kind, Kind::Fixed("," | "]" | "=") | Kind::End);
            let name = if is_new { parser.advance().text } else { "" };
            let variable = parser.declare(name)?;
            if !is_new || parser.eat("=") {
                let low = if parser.at(":") { None } else { Some(parser.expression()?) };
                let is_span = parser.eat(":");
                demands.extend(low.map(|low| (variable, if is_span { ">=" } else { "=" }, low)));
                if is_span && !parser.at(",") && !parser.at("]") {
                    demands.push((variable, "<=", parser.expression()?));
                }
            }
            Ok(())
        })?;
        self.expect("]").map(|()| name)
    }
}
