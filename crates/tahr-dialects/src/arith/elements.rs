//! Applying a function of numbers to constants, be they scalars, splats or dense.

use smallvec::SmallVec;
use tahr_ir::{Attr, AttrKind, Dense, Float, Folded, IBig, Int, Ir, Op, Type, Value};

use crate::ub;

/// An element of a constant. Dense elements are read and written without being interned.
pub(crate) trait Number: Sized {
    fn of(attr: Attr) -> Option<Self>;
    fn read(ty: Type, bytes: &[u8]) -> Option<Self>;
    fn write(&self, size: usize, out: &mut Vec<u8>);
    fn into_attr(self, ty: Type) -> Attr;
}

impl Number for Int {
    fn of(attr: Attr) -> Option<Self> {
        attr.as_int().cloned()
    }

    fn read(ty: Type, bytes: &[u8]) -> Option<Self> {
        Some(Self::from_le_bytes(ty.width()?, bytes))
    }

    fn write(&self, size: usize, out: &mut Vec<u8>) {
        self.write_le_bytes(size, out);
    }

    fn into_attr(self, ty: Type) -> Attr {
        Attr::new(AttrKind::Integer(self, ty))
    }
}

impl Number for Float {
    fn of(attr: Attr) -> Option<Self> {
        attr.as_float()
    }

    fn read(ty: Type, bytes: &[u8]) -> Option<Self> {
        Some(Self::from_bits(ty.as_float()?, bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte))))
    }

    fn write(&self, size: usize, out: &mut Vec<u8>) {
        out.extend(&self.bits().to_le_bytes()[..size]);
    }

    fn into_attr(self, ty: Type) -> Attr {
        Attr::new(AttrKind::Float(self, ty))
    }
}

/// The constant of type `ty` whose every element is `function` of the operands' elements.
/// There is none if an operand is not constant, or the function refuses an element. Poison gives poison.
#[inline]
pub(crate) fn map<A: Number, R: Number>(
    ty: Type,
    operands: &[Option<Attr>],
    function: &dyn Fn(&[A]) -> Option<R>,
) -> Option<Folded> {
    if let Some(&poison) = operands.iter().flatten().find(|&&operand| ub::is_poison(operand)) {
        return Some(poison.into());
    }
    let operands: SmallVec<[Attr; 3]> = operands.iter().copied().collect::<Option<_>>()?;
    if ty.element().is_some() {
        return map_dense(ty, &operands, function).map(|dense| Attr::from(dense).into());
    }
    let numbers: SmallVec<[A; 3]> = operands.into_iter().map(A::of).collect::<Option<_>>()?;
    Some(function(&numbers)?.into_attr(ty).into())
}

fn map_dense<A: Number, R: Number>(ty: Type, operands: &[Attr], function: &dyn Fn(&[A]) -> Option<R>) -> Option<Dense> {
    let operands: SmallVec<[&Dense; 3]> = operands.iter().map(Attr::as_dense).collect::<Option<_>>()?;
    let count = operands.iter().find(|dense| !dense.is_splat()).map_or(1, |dense| dense.len());
    let (size, mut bytes) = (Dense::element_size(ty.scalar()).filter(|_| has_constants(ty))?, Vec::new());
    for position in 0..count {
        let numbers = operands.iter().map(|dense| A::read(dense.ty().scalar(), dense.element_bytes(position)));
        function(&numbers.collect::<Option<SmallVec<[A; 3]>>>()?)?.write(size, &mut bytes);
    }
    Dense::from_bytes(ty, bytes)
}

/// Folds an op with one result, whose operands are read as `A`.
#[inline]
pub(crate) fn fold<A: Number, R: Number>(
    op: Op,
    ir: &Ir,
    constants: &[Option<Attr>],
    function: &dyn Fn(&[A]) -> Option<R>,
) -> Option<Folded> {
    map(op.result(ir).ty(ir), constants, function)
}

/// Whether an attribute can have the type: it is no memref, and has no size that is unknown.
pub(crate) fn has_constants(ty: Type) -> bool {
    ty.element().is_none() || (!ty.is_memref() && ty.element_count().is_some())
}

/// `value` as a constant of an integer type or of a shape of integers, unless that shape is dynamic.
pub(crate) fn splat(ty: Type, value: impl Into<IBig>) -> Option<Attr> {
    has_constants(ty).then(|| Attr::integer(ty, value))
}

/// The integer that a scalar or a splat holds.
#[inline]
pub(crate) fn uniform_int(constant: Option<Attr>) -> Option<&'static Int> {
    constant?.uniform()?.as_int()
}

/// The float that a scalar or a splat holds.
pub(crate) fn uniform_float(constant: Option<Attr>) -> Option<Float> {
    constant?.uniform()?.as_float()
}

/// Whether `value` is a constant, scalar or splat, that passes `test`.
pub(crate) fn is_int(value: Value, ir: &Ir, test: fn(&Int) -> bool) -> bool {
    uniform_int(value.constant(ir)).is_some_and(test)
}

/// The operands of an op that has two.
#[inline]
pub(crate) fn pair(op: Op, ir: &Ir) -> (Value, Value) {
    (op.operand(ir, 0), op.operand(ir, 1))
}
