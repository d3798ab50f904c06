//! Constants.

use tahr_ir::{Attr, Builder, Dense, FlatSymbol, Folded, Ir, Signedness, Type, Value};

use super::types::constraints::{PTR, VALUE};
use super::{DIALECT, PoisonAttr, UndefAttr, ZeroAttr, is_ptr};

tahr_ir::ops! {
    family Special {
        results: { res: VALUE },
        traits: [Pure, ConstantLike],
        format: "attr-dict `:` type($res)",
    }

    /// A number, a string, elements for a vector or for nested arrays, or a list of the members of an aggregate.
    ///
    /// The attribute need not have the result's type, as in `(1 : index) : i64`. [`Value::constant`] gives numbers and
    /// vectors converted to the result's type.
    op Constant = "llvm.mlir.constant" {
        results: { res: VALUE },
        properties: { value: Attr },
        traits: [Pure, ConstantLike],
        format: "`(` $value `)` attr-dict `:` type($res)",
        fold: fold_constant,
    }
    /// Any value of a type, which may differ from use to use.
    op Undef = "llvm.mlir.undef": Special { fold: |_: Undef, _, _| Some(Attr::custom(UndefAttr).into()) }
    /// A value that spoils whatever is computed from it.
    op Poison = "llvm.mlir.poison": Special { fold: |_: Poison, _, _| Some(Attr::custom(PoisonAttr).into()) }
    /// The value whose bits are all zero; for a pointer, null.
    op Zero = "llvm.mlir.zero": Special { fold: |_: Zero, _, _| Some(Attr::custom(ZeroAttr).into()) }
    /// The address of a global or a function.
    op AddressOf = "llvm.mlir.addressof" {
        results: { res: PTR },
        properties: { global_name: FlatSymbol },
        traits: [Pure, ConstantLike],
        format: "$global_name attr-dict `:` type($res)",
    }
}

/// The number that `value` stands for in a constant of the type `ty`, if both are scalars that go together.
pub fn scalar_constant(value: Attr, ty: Type) -> Option<Attr> {
    let own = value.ty()?;
    if let Some(float) = value.as_float() {
        let is_bits = ty.is_integer() && ty.width() == own.width();
        return if is_bits {
            Some(Attr::integer(ty, float.bits()))
        } else {
            Some(float.convert(ty.as_float()?).into())
        };
    }
    let int = value.as_int().filter(|_| ty.is_integer())?;
    let is_unsigned = int.width() == 1 || own.signedness() == Some(Signedness::Unsigned);
    Some(if is_unsigned { Attr::integer(ty, int.unsigned()) } else { Attr::integer(ty, int.signed().clone()) })
}

fn fold_constant(op: Constant, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
    let (value, ty) = (op.value(ir), op.res(ir).ty(ir));
    let converted = match value.as_dense() {
        _ if value.ty() == Some(ty) => value,
        Some(dense) if ty.is_vector() && dense.is_splat() => scalar_constant(dense.get(0), ty.scalar())?.splat_to(ty),
        Some(dense) if ty.is_vector() => {
            let lanes: Option<Vec<_>> = dense.iter().map(|lane| scalar_constant(lane, ty.scalar())).collect();
            Dense::new(ty, lanes.filter(|lanes| ty.element_count() == Some(lanes.len() as i64))?).into()
        }
        None if value.uniform().is_some() => scalar_constant(value, ty)?,
        _ => value,
    };
    Some(converted.into())
}

pub(super) fn materialize(b: &mut Builder, value: Attr, ty: Type) -> Option<Value> {
    if !VALUE.accepts(ty) {
        None
    } else if value.downcast::<UndefAttr>().is_some() {
        Some(Undef::emit(b, ty))
    } else if value.downcast::<PoisonAttr>().is_some() {
        Some(Poison::emit(b, ty))
    } else if value.downcast::<ZeroAttr>().is_some() {
        Some(Zero::emit(b, ty))
    } else if let Some(&[name]) = value.as_symbol() {
        is_ptr(ty).then(|| AddressOf::emit(b, ty, name))
    } else {
        (value.ty() == Some(ty)).then(|| Constant::emit(b, ty, value))
    }
}
