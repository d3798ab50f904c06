//! `arith.constant`, and short ways to create one.

use tahr_ir::constraints::ANY;
use tahr_ir::{Attr, AttrKind, Builder, IBig, Ir, Namer, Result, Type, Value, ensure, ops};

use super::DIALECT;
use crate::ub;

ops! {
    /// A number, or a vector or tensor of numbers.
    op Constant = "arith.constant" {
        results: { result: ANY },
        properties: { value: Attr where ("an attribute with a type", |value| value.ty().is_some()) },
        types: { result = value },
        traits: [Pure, ConstantLike],
        format: "attr-dict $value",
        names: name,
        verify: verify,
    }
}

/// Creates a constant of the attribute's own type.
///
/// # Panics
/// If the attribute has no type.
pub fn constant(b: &mut Builder, value: Attr) -> Value {
    Constant::emit(b, value)
}

/// Creates a constant of type `index`.
pub fn index(b: &mut Builder, value: i64) -> Value {
    constant(b, Attr::index(value))
}

/// Creates `true` or `false`.
pub fn boolean(b: &mut Builder, value: bool) -> Value {
    constant(b, Attr::bool(value))
}

/// Creates a constant of an integer or `index` type, or a splat of it if `ty` is a vector or tensor.
pub fn integer(b: &mut Builder, ty: Type, value: impl Into<IBig>) -> Value {
    constant(b, Attr::integer(ty, value))
}

/// Creates a constant of a float type, or a splat of it if `ty` is a vector or tensor.
pub fn float(b: &mut Builder, ty: Type, value: f64) -> Value {
    constant(b, Attr::float(ty, value))
}

/// Creates an `arith.constant` or a `ub.poison`, if one can stand for `value` at type `ty`.
/// Dialects whose ops fold to numbers give this as their own hook.
pub fn materialize_constant(b: &mut Builder, value: Attr, ty: Type) -> Option<Value> {
    if ub::is_poison(value) {
        return Some(ub::Poison::emit(b, ty));
    }
    (value.ty() == Some(ty) && flaw(value, ty).is_none()).then(|| constant(b, value))
}

/// Why `value` cannot be a constant.
fn flaw(value: Attr, ty: Type) -> Option<&'static str> {
    use AttrKind::*;
    match value.kind() {
        _ if ty.scalar().is_integer() && !ty.scalar().is_signless_integer() => Some("must be of signless integers"),
        Integer(..) | Float(..) => None,
        Dense(dense) if dense.is_splat() => None,
        Dense(_) | DenseStrings(..) | DenseResource(..) | Sparse(..) => {
            ty.is_scalable().then_some("of a scalable vector must be a splat")
        }
        _ => Some("must be an integer, a float, or elements of a vector or tensor"),
    }
}

fn verify(op: Constant, ir: &Ir) -> Result {
    let flaw = flaw(op.value(ir), op.result(ir).ty(ir));
    ensure!(flaw.is_none(), op, ir, "value {}", flaw.unwrap_or_default());
    Ok(())
}

fn name(op: Constant, ir: &Ir, name: &mut Namer) {
    let result = op.result(ir);
    match op.value(ir).as_int() {
        None => name(result, "cst"),
        Some(value) if value.width() == 1 => name(result, if value.is_zero() { "false" } else { "true" }),
        Some(value) if result.ty(ir).is_index() => name(result, &format!("c{}", value.signed())),
        Some(value) => name(result, &format!("c{}_i{}", value.signed(), value.width())),
    }
}
