//! Operators and literals.

use tahr_ir::{Builder, Diagnostic, Result};

use super::operand::{Meaning, Operand};
use crate::{Arithmetic, Neg, build};

const NUMERIC: &str = "a tensor or a scalar";

pub(super) fn negate(b: &mut Builder, operand: &Operand) -> Result<Meaning> {
    match operand.meaning {
        Meaning::Scalar(value) => Ok(Meaning::Scalar(-value)),
        Meaning::Tensor(tensor) => Ok(Meaning::Tensor(build::unary::<Neg>(b, tensor))),
        _ => Err(operand.is_not("'-'", NUMERIC, b)),
    }
}

pub(super) fn binary(b: &mut Builder, operator: char, left: &Operand, right: &Operand) -> Result<Meaning> {
    let op = match operator {
        '+' => Arithmetic::Add,
        '-' => Arithmetic::Sub,
        '*' => Arithmetic::Mul,
        '/' => Arithmetic::Div,
        _ => {
            let (lhs, rhs) = (left.matrix("'@'", b)?, right.matrix("'@'", b)?);
            return right.blame(build::matmul(b, lhs, rhs), b);
        }
    };
    use Meaning::{Scalar, Tensor};
    match (&left.meaning, &right.meaning) {
        (&Scalar(lhs), &Scalar(rhs)) => Ok(Scalar(op.apply(lhs, rhs))),
        (&Tensor(lhs), &Scalar(rhs)) => Ok(Tensor(build::scalar(b, op, lhs, rhs, false))),
        (&Scalar(lhs), &Tensor(rhs)) => Ok(Tensor(build::scalar(b, op, rhs, lhs, true))),
        (&Tensor(lhs), &Tensor(rhs)) => right.blame(build::arithmetic(b, op, lhs, rhs), b),
        (Scalar(_) | Tensor(_), _) => Err(right.is_not(format_args!("'{operator}'"), NUMERIC, b)),
        _ => Err(left.is_not(format_args!("'{operator}'"), NUMERIC, b)),
    }
}

/// A list holds only scalars, so that lists do not nest.
pub(super) fn list(b: &Builder, items: &[Operand]) -> Result<Meaning> {
    match items.iter().find(|item| !matches!(item.meaning, Meaning::Scalar(_))) {
        Some(item) => Err(item.is_not("a list of axes", "numbers", b)),
        None => Ok(Meaning::List(items.to_vec())),
    }
}

/// A row of scalars, or a matrix of rows.
pub(super) fn brackets(b: &mut Builder, items: &[Operand]) -> Result<Meaning> {
    let columns = match items.first().map(|item| &item.meaning) {
        None => return Err(Diagnostic::error(b.location, "a literal cannot be empty")),
        Some(Meaning::Row(first)) => first.len(),
        Some(Meaning::Tensor(_)) => {
            return Err(
                items[0].error("a literal holds rows of numbers, not a tensor; other ranks come from 'reshape'")
            );
        }
        Some(_) => {
            let number = |item: &Operand| match item.meaning {
                Meaning::Scalar(value) => Ok(value),
                _ => Err(item.is_not("a row", "a number", b)),
            };
            return items.iter().map(number).collect::<Result<_>>().map(Meaning::Row);
        }
    };
    let mut elements = Vec::new();
    for item in items {
        match &item.meaning {
            Meaning::Row(row) if row.len() == columns => elements.extend_from_slice(row),
            Meaning::Row(row) => {
                let length = row.len();
                return Err(
                    item.error(format_args!("ragged literal: this row has length {length}, and the first {columns}"))
                );
            }
            _ => return Err(item.is_not("a literal", "a row in brackets", b)),
        }
    }
    Ok(Meaning::Tensor(build::constant(b, &[items.len() as i64, columns as i64], &elements)))
}
