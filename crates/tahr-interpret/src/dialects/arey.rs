//! The arey dialect.

use tahr_ir::{Attr, Op, Signedness, Type, TypeKind};

use super::print;
use crate::scalar::float;
use crate::shape::count;
use crate::{Datum, Eval, Fault, FaultKind, Machine, Semantics};

/// An unranked memref of a higher rank prints only its type and rank.
const HIGHEST_UNKNOWN_RANK: usize = 6;

fn bytes(m: &Machine, op: Op, property: &str) -> &'static [u8] {
    op.attr(m.ir, property).and_then(Attr::as_bytes).unwrap_or_default()
}

/// As `vector.print` has it, but for complex numbers and the sign of an `index`.
fn text(value: &Datum, ty: Type) -> Eval<String> {
    match ty.kind() {
        TypeKind::Complex(part) => {
            Ok(format!("({},{})", text(&value.lanes()[0], *part)?, text(&value.lanes()[1], *part)?))
        }
        _ if ty.scalar().is_index() => print::text(value, ty.with_scalar(Type::i64())),
        _ => print::text(value, ty),
    }
}

fn shown(m: &mut Machine, op: Op) -> Eval<String> {
    let (value, ty) = (m.operand(op, 0).clone(), m.operand_type(op, 0));
    if !ty.is_memref() {
        return text(&value, ty);
    }
    let view = value.as_memref()?;
    if ty.rank().is_none() && view.sizes.len() > HIGHEST_UNKNOWN_RANK {
        return Ok(format!("{ty} of rank {}", view.sizes.len()));
    } else if op.attr(m.ir, "sizes").is_some() {
        return Ok(format!(
            "memref<{}{}>",
            view.sizes.iter().map(|size| format!("{size}x")).collect::<String>(),
            view.element
        ));
    }
    let mut parts = m.elements(view)?.iter().map(|element| text(element, view.element)).collect::<Eval<Vec<_>>>()?;
    for axis in (0..view.sizes.len()).rev() {
        let (lists, length) = (count(&view.sizes[..axis]), view.sizes[axis].max(0) as usize);
        m.spend_on_values(lists)?;
        parts = (0..lists as usize).map(|list| format!("[{}]", parts[list * length..][..length].join(", "))).collect();
    }
    Ok(parts.concat())
}

fn assert(m: &mut Machine, op: Op) -> Eval {
    let (actual, ty) = (m.operand(op, 0).clone(), m.operand_type(op, 0));
    let expected = match op.attr(m.ir, "expected") {
        Some(number) => m.constant(number, ty)?,
        None => m.operand(op, 1).clone(),
    };
    let order = match ty.signedness() {
        _ if ty.is_float() => float::order(actual.as_float()?, expected.as_float()?),
        Some(Signedness::Unsigned) => actual.as_int()?.unsigned().partial_cmp(&expected.as_int()?.unsigned()),
        _ if ty == Type::i1() => actual.as_bool()?.partial_cmp(&expected.as_bool()?),
        _ => actual.as_int()?.signed().partial_cmp(expected.as_int()?.signed()),
    };
    let (holds, relation) = match m.property(op, "comparison", Attr::as_i64)? {
        0 => (order.is_some_and(|order| order.is_eq()), ""),
        1 => (order.is_none_or(|order| order.is_ne()), "anything but "),
        2 => (order.is_some_and(|order| order.is_lt()), "less than "),
        3 => (order.is_some_and(|order| order.is_le()), "at most "),
        4 => (order.is_some_and(|order| order.is_gt()), "more than "),
        _ => (order.is_some_and(|order| order.is_ge()), "at least "),
    };
    if holds {
        return Ok(());
    }
    let exact = |number: &Datum| if ty.is_float() { Ok(number.to_string()) } else { text(number, ty) };
    let message = format!("arey.assert expected {relation}{}, but the value is {}", exact(&expected)?, exact(&actual)?);
    Err(Fault::new(FaultKind::Check, message))
}

fn check_index(m: &mut Machine, op: Op) -> Eval {
    if !m.group(op, 2).pop().map_or(Ok(true), |condition| condition.as_bool())? {
        return Ok(());
    }
    let (index, size) = (m.operand(op, 0).as_i64()?, m.operand(op, 1).as_i64()?);
    if (index as u64) < size as u64 {
        return Ok(());
    }
    let (access, dimension) =
        (m.property(op, "access", Attr::as_str)?, op.attr(m.ir, "dimension").and_then(Attr::as_i64));
    let what = dimension.map_or("a memref".into(), |dimension| format!("dimension {dimension}"));
    Err(Fault::new(
        FaultKind::Check,
        format_args!("'{access}' is out of bounds: index {index} in {what} of size {size}"),
    ))
}

pub(super) fn define(s: &mut Semantics) {
    s.effect("arey.print", |m, op| {
        shown(m, op).and_then(|text| m.print([bytes(m, op, "label"), text.as_bytes(), b"\n"].concat()))
    });
    s.effect("arey.print_str", |m, op| m.print([bytes(m, op, "text"), b"\n"].concat()));
    s.effect("arey.assert", assert);
    s.effect("arey.check_index", check_index);
    s.effect("arey.start_timer", |m, op| {
        m.start_timer(bytes(m, op, "label").to_vec());
        Ok(())
    });
    s.effect("arey.stop_timer", |m, op| m.stop_timer(bytes(m, op, "label")));
}
