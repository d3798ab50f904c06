//! Expressions: conditions, computed constants and types. One that has no value keeps its rule from applying.

use std::cmp::Ordering;

use smallvec::SmallVec;
use tahr_ir::algebra::RuleFunction;
use tahr_ir::{IBig, Location};

use super::datum::MAX_WIDTH;
use super::functions::Function;
use super::{Datum, Slot};

#[derive(Clone)]
pub enum Expr {
    Literal(Datum),
    /// A value stands for its type.
    Variable(Slot, Location),
    List(Vec<Expr>),
    Standard(&'static Function, Vec<Expr>),
    Declared(RuleFunction, Vec<Expr>),
    /// An operator with its one or two operands.
    Operation(Operator, Vec<Expr>),
}

#[derive(Clone, Copy)]
pub enum Operator {
    Or,
    And,
    Not,
    /// `==` if true, else `!=`.
    Equal(bool),
    Order(fn(Ordering) -> bool),
    Add,
    Subtract,
    Multiply,
    Divide,
    Negate,
}

impl Expr {
    /// Its value, given those of the variables.
    pub fn evaluate(&self, variable: &dyn Fn(Slot) -> Option<Datum>) -> Option<Datum> {
        let all =
            |parts: &[Expr]| parts.iter().map(|part| part.evaluate(variable)).collect::<Option<SmallVec<[_; 2]>>>();
        match self {
            Self::Literal(datum) => Some(datum.clone()),
            Self::Variable(slot, _) => variable(*slot),
            Self::List(items) => all(items)?.iter().map(Datum::small).collect::<Option<_>>().map(Datum::List),
            Self::Standard(function, arguments) => (function.call)(&all(arguments)?),
            Self::Declared(function, arguments) => {
                let arguments = all(arguments)?.iter().map(Datum::to_attr).collect::<Option<Vec<_>>>()?;
                (function.call)(&arguments).map(Datum::Attr)
            }
            Self::Operation(operator @ (Operator::Or | Operator::And), operands) => {
                let first = operands[0].evaluate(variable)?.bool()?;
                let decides = first == matches!(operator, Operator::Or);
                Some(Datum::Bool(if decides { first } else { operands[1].evaluate(variable)?.bool()? }))
            }
            Self::Operation(operator, operands) => operator.apply(&all(operands)?),
        }
    }

    /// Calls `visit` on each use of a variable, until it fails.
    pub fn try_variables<E>(&self, visit: &mut dyn FnMut(Slot, Location) -> Result<(), E>) -> Result<(), E> {
        match self {
            Self::Literal(_) => Ok(()),
            Self::Variable(slot, location) => visit(*slot, *location),
            Self::List(parts) | Self::Standard(_, parts) | Self::Declared(_, parts) | Self::Operation(_, parts) => {
                parts.iter().try_for_each(|part| part.try_variables(visit))
            }
        }
    }
}

impl Operator {
    pub fn apply(self, operands: &[Datum]) -> Option<Datum> {
        match (self, operands) {
            (Self::Not, [operand]) => Some(Datum::Bool(!operand.bool()?)),
            (Self::Negate, [operand]) => {
                operand.int().map(|value| Datum::Int(-value)).or_else(|| Some(Datum::Float(-operand.float()?)))
            }
            (Self::Equal(wanted), [a, b]) => Some(Datum::Bool(a.equals(b) == wanted)),
            (Self::Order(accepts), [a, b]) => order(a, b).map(|order| Datum::Bool(accepts(order))),
            (_, [a, b]) => match a.int().zip(b.int()) {
                Some((a, b)) => bounded(self.on_integers(a, b)?),
                None => self.on_floats(a.float()?, b.float()?).map(Datum::Float),
            },
            _ => None,
        }
    }

    fn on_integers(self, a: IBig, b: IBig) -> Option<IBig> {
        match self {
            Self::Add => Some(a + b),
            Self::Subtract => Some(a - b),
            Self::Multiply => Some(a * b),
            Self::Divide if !b.is_zero() => Some(a / b),
            _ => None,
        }
    }

    fn on_floats(self, a: f64, b: f64) -> Option<f64> {
        match self {
            Self::Add => Some(a + b),
            Self::Subtract => Some(a - b),
            Self::Multiply => Some(a * b),
            Self::Divide => Some(a / b),
            _ => None,
        }
    }
}

pub fn order(a: &Datum, b: &Datum) -> Option<Ordering> {
    a.int().zip(b.int()).map(|(a, b)| a.cmp(&b)).or_else(|| a.float()?.partial_cmp(&b.float()?))
}

/// An integer, unless it is so large that a few more products would fill the memory.
pub fn bounded(value: IBig) -> Option<Datum> {
    let rest = &value >> (2 * MAX_WIDTH as usize);
    (rest.is_zero() || rest == IBig::NEG_ONE).then_some(Datum::Int(value))
}
