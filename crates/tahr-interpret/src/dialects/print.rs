//! `vector.print`, and how numbers and vectors look in output.

use tahr_dialects::vector::Punctuation;
use tahr_ir::{Attr, Property, Signedness, Type};

use super::vector::shape;
use crate::library::format::general;
use crate::shape::count;
use crate::{Datum, Eval, Semantics};

/// A float as `%g` prints it. An `i1`, an `index` and an unsigned integer have no sign.
pub(crate) fn number(value: &Datum, ty: Type) -> Eval<String> {
    if let Datum::Float(number) = value {
        return Ok(general(number.to_f64(), 6));
    }
    let number = value.as_int()?;
    let is_unsigned = number.width() == 1 || ty.is_index() || ty.signedness() == Some(Signedness::Unsigned);
    Ok(if is_unsigned { number.unsigned().to_string() } else { number.signed().to_string() })
}

/// A number, or a vector as `( ( 1, 2 ), ( 3, 4 ) )`. One of rank 0 looks like a row of one lane.
pub(crate) fn text(value: &Datum, ty: Type) -> Eval<String> {
    let mut parts = value.lanes().iter().map(|lane| number(lane, ty.scalar())).collect::<Eval<Vec<_>>>()?;
    let sizes = if ty.is_vector() && shape(ty).is_empty() { &[1] } else { shape(ty) };
    for size in sizes.iter().rev() {
        parts = parts.chunks(count(&[*size]).max(1) as usize).map(|row| format!("( {} )", row.join(", "))).collect();
    }
    Ok(parts.concat())
}

pub(super) fn define(s: &mut Semantics) {
    s.effect("vector.print", |m, op| {
        if let Some(literal) = op.attr(m.ir, "stringLiteral").and_then(Attr::as_bytes) {
            return m.print(literal.split(|&byte| byte == 0).next().unwrap_or_default());
        } else if !op.operands(m.ir).is_empty() {
            m.print(text(m.operand(op, 0), m.operand_type(op, 0))?)?;
        }
        m.print(match op.attr(m.ir, "punctuation").and_then(Punctuation::from_attr).unwrap_or(Punctuation::NewLine) {
            Punctuation::None => "",
            Punctuation::NewLine => "\n",
            Punctuation::Comma => ", ",
            Punctuation::Open => "( ",
            Punctuation::Close => " )",
        })
    });
}
