//! Reading expressions.

use std::cmp::Ordering;

use tahr_ir::{Diagnostic, Result, TokenKind, suggestion};

use super::Reader;
use crate::saturate::language::expression::{Operator, bounded};
use crate::saturate::language::functions::FUNCTIONS;
use crate::saturate::language::{Datum, Expr, check};

impl Reader<'_> {
    /// Takes operands with operators of one precedence between them.
    fn chain(&mut self, operators: &[(&str, Operator)], operand: fn(&mut Self) -> Result<Expr>) -> Result<Expr> {
        let mut left = operand(self)?;
        while let Some(&(_, operator)) = operators.iter().find(|operator| self.p.eat(operator.0)) {
            left = Expr::Operation(operator, vec![left, operand(self)?]);
        }
        Ok(left)
    }

    pub(super) fn expression(&mut self) -> Result<Expr> {
        self.chain(&[("or", Operator::Or)], |reader| reader.chain(&[("and", Operator::And)], Self::comparison))
    }

    fn comparison(&mut self) -> Result<Expr> {
        if self.p.eat("not") {
            self.count_part()?;
            return Ok(Expr::Operation(Operator::Not, vec![self.comparison()?]));
        }
        let left = self.sum()?;
        let Some(sign) = ["=", "!", "<", ">"].into_iter().find(|sign| self.p.eat(sign)) else { return Ok(left) };
        let operator = match (sign, self.p.eat("=")) {
            ("<", false) => Operator::Order(Ordering::is_lt),
            ("<", true) => Operator::Order(Ordering::is_le),
            (">", false) => Operator::Order(Ordering::is_gt),
            (">", true) => Operator::Order(Ordering::is_ge),
            (_, true) => Operator::Equal(sign == "="),
            (_, false) => return Err(self.p.error("equality is tested with '==' or '!='")),
        };
        Ok(Expr::Operation(operator, vec![left, self.sum()?]))
    }

    pub(super) fn sum(&mut self) -> Result<Expr> {
        self.chain(&[("+", Operator::Add), ("-", Operator::Subtract)], |reader| {
            reader.chain(&[("*", Operator::Multiply), ("/", Operator::Divide)], Self::primary)
        })
    }

    pub(super) fn primary(&mut self) -> Result<Expr> {
        self.count_part()?;
        let (location, token) = (self.p.location(), self.p.peek());
        let out_of_range = || Diagnostic::error(location, "this number is out of range");
        Ok(Expr::Literal(match token.kind {
            _ if self.at_variable() => return Ok(Expr::Variable(self.variable()?, location)),
            _ if self.p.eat("-") => return Ok(folded(Expr::Operation(Operator::Negate, vec![self.primary()?]))),
            _ if self.p.eat("[") => return Ok(folded(Expr::List(self.items("]", Self::sum)?))),
            _ if self.p.eat("(") => {
                let inside = tahr_ir::with_stack(|| self.expression())?;
                return self.p.expect(")").map(|()| inside);
            }
            _ if self.p.eat("true") || self.p.eat("false") => Datum::Bool(token.text == "true"),
            TokenKind::Word if self.p.peek_second().text == "(" => return self.call(),
            TokenKind::Integer if token.text.len() > 2000 => return Err(out_of_range()),
            TokenKind::Integer => bounded(self.p.integer()?).ok_or_else(out_of_range)?,
            TokenKind::Float => Datum::Float(self.p.advance().text.parse().map_err(|_| out_of_range())?),
            TokenKind::String => Datum::Attr(tahr_ir::Attr::string(self.p.string()?)),
            TokenKind::Hash => Datum::Attr(self.p.attr()?),
            TokenKind::Value => {
                let hint = format!("ask a function about it, as in 'type({})'", token.text);
                return Err(self.p.error(format_args!("a value is not known while compiling; {hint}")));
            }
            _ if self.p.at_type() => Datum::Type(self.p.ty()?),
            _ => return Err(self.p.expected("an op, a variable, a constant or a type")),
        }))
    }

    fn call(&mut self) -> Result<Expr> {
        let (location, name) = (self.p.location(), self.p.advance().text);
        // A set's own functions come first, so that a new standard function breaks no set.
        let declared = self.set.functions.iter().find(|function| function.name == name);
        let standard = FUNCTIONS.iter().find(|function| function.name == name);
        let fail = |message: String| Err(Diagnostic::error(location, message));
        self.p.expect("(")?;
        let (arity, call) = match (declared, standard) {
            (Some(function), _) => (function.arity, Expr::Declared(*function, self.items(")", Self::argument)?)),
            (None, Some(function)) => (function.arity, Expr::Standard(function, self.items(")", Self::argument)?)),
            (None, None) => {
                let own = self.set.functions.iter().map(|function| function.name);
                let hint = suggestion(name, own.chain(FUNCTIONS.iter().map(|function| function.name)));
                return fail(format!("there is no function '{name}'{hint}"));
            }
        };
        match &call {
            Expr::Declared(_, given) | Expr::Standard(_, given) if given.len() != arity => {
                fail(format!("'{name}' takes {}, but has {}", check::counted(arity, "argument"), given.len()))
            }
            _ => Ok(call),
        }
    }

    fn argument(&mut self) -> Result<Expr> {
        if !self.p.at_kind(TokenKind::Value) {
            return self.expression();
        }
        self.count_part()?;
        let location = self.p.location();
        Ok(Expr::Variable(self.variable()?, location))
    }
}

/// An expression, or its value if it has no variables, so that a pattern can have `-1` and `[1, 0]`.
fn folded(expression: Expr) -> Expr {
    expression.evaluate(&|_| None).map_or(expression, Expr::Literal)
}
