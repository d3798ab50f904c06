//! Constants.

use rustc_hash::FxHashSet;
use tahr_ir::{Attr, Builder, Dense, FlatSymbol, Folded, Ir, Result, Signedness, SymbolTables, Type, Value, ensure};

use super::symbols::{self, Alias, IFunc};
use super::types::constraints::{PTR, VALUE, allows_memory};
use super::{
    DIALECT, Func, Global, PoisonAttr, UndefAttr, ZeroAttr, address_space, as_array, as_struct, is_aggregate, is_ptr,
};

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
        verify: verify_constant,
        fold: fold_constant,
    }
    /// Any value of a type, which may differ from use to use.
    op Undef = "llvm.mlir.undef": Special { fold: |_: Undef, _, _| Some(Attr::custom(UndefAttr).into()) }
    /// A value that spoils whatever is computed from it.
    op Poison = "llvm.mlir.poison": Special { fold: |_: Poison, _, _| Some(Attr::custom(PoisonAttr).into()) }
    /// The value whose bits are all zero; for a pointer, null.
    op Zero = "llvm.mlir.zero": Special {
        verify: verify_zero,
        fold: |_: Zero, _, _| Some(Attr::custom(ZeroAttr).into()),
    }
    /// The address of a global or a function.
    op AddressOf = "llvm.mlir.addressof" {
        results: { res: PTR },
        properties: { global_name: FlatSymbol },
        traits: [Pure, ConstantLike],
        format: "$global_name attr-dict `:` type($res)",
        verify_symbols: verify_address,
    }
}

fn verify_zero(op: Zero, ir: &Ir) -> Result {
    let ty = op.res(ir).ty(ir);
    ensure!(allows_memory(ty), op, ir, "cannot give {ty}, which has no zero");
    Ok(())
}

fn verify_address(op: AddressOf, ir: &Ir, tables: &mut SymbolTables) -> Result {
    let name = op.global_name(ir).0;
    let target = symbols::find(*op, ir, tables, name)?;
    let space = if let Some(global) = target.cast::<Global>(ir) {
        u32::try_from(global.addr_space(ir)).ok()
    } else if let Some(alias) = target.cast::<Alias>(ir) {
        alias.initializer(ir).ops(ir).last().and_then(|end| address_space(end.operands(ir).first()?.ty(ir)))
    } else {
        let is_function = target.is::<Func>(ir) || target.is::<IFunc>(ir);
        ensure!(is_function, op, ir, "cannot take the address of @{name}, which is a '{}'", target.name(ir));
        return Ok(());
    };
    ensure!(space == address_space(op.res(ir).ty(ir)), op, ir, "must give a pointer into the address space of @{name}");
    Ok(())
}

fn verify_constant(op: Constant, ir: &Ir) -> Result {
    let (value, ty) = (op.value(ir), op.res(ir).ty(ir));
    let fits = match (value.as_array(), as_array(ty), as_struct(ty)) {
        (Some(members), _, Some(record)) => {
            let is_exact = |(member, &field): (&Attr, &Type)| {
                member.as_dense().is_none() && scalar_constant(*member, field) == Some(*member)
            };
            members.len() == record.fields.len() && members.iter().zip(&record.fields).all(is_exact)
        }
        (Some(_), Some(_), _) => fits_records(value, ty, &mut FxHashSet::default()),
        (_, Some(array), _) if value.as_bytes().is_some() => {
            array.element == Type::i8() && value.as_bytes().is_some_and(|bytes| bytes.len() as u64 == array.len)
        }
        _ => fits_numbers(value, ty),
    };
    ensure!(fits, op, ir, "cannot give its value as {ty}");
    Ok(())
}

/// Whether `value` is nested lists for nested arrays of structs. `checked` keeps shared lists from being walked again.
fn fits_records(value: Attr, ty: Type, checked: &mut FxHashSet<(Attr, Type)>) -> bool {
    let Some(members) = value.as_array() else {
        return value == Attr::custom(ZeroAttr) || value == Attr::custom(UndefAttr);
    };
    let Some(array) = as_array(ty) else {
        return as_struct(ty).is_some_and(|record| record.fields.len() == members.len());
    };
    let is_new = checked.insert((value, ty));
    let mut fits = |&member: &Attr| tahr_ir::with_stack(|| fits_records(member, array.element, checked));
    !is_new || (is_aggregate(array.element) && members.len() as u64 == array.len && members.iter().all(&mut fits))
}

/// Whether `value` is a number for the scalar `ty`, or as many numbers as the arrays and vectors of `ty` hold.
fn fits_numbers(value: Attr, ty: Type) -> bool {
    let Some(given) = value.ty().filter(|_| value.as_bytes().is_none()) else { return false };
    let (mut inner, mut count) = (ty, Some(1i64));
    while let Some(array) = as_array(inner) {
        (inner, count) = (array.element, count.and_then(|count| count.checked_mul(array.len.try_into().ok()?)));
    }
    let count = count.and_then(|count| count.checked_mul(if inner.is_vector() { inner.element_count()? } else { 1 }));
    let has_shape = match given.element() {
        None => inner == ty && !ty.is_vector() && value.uniform().is_some(),
        Some(_) if inner.is_scalable() => value.uniform().is_some(),
        Some(_) => (inner != ty || ty.is_vector()) && count.is_some() && given.element_count() == count,
    };
    let (from, to) = (given.scalar(), inner.scalar());
    has_shape
        && match from.as_float() {
            Some(_) => from == to || (to.is_integer() && to.width() == from.width()),
            None => !from.is_integer_or_index() || to.is_integer(),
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
