//! Constraints on vector types, and the arithmetic of their shapes.

use tahr_ir::{Ir, Op, Result, Type, TypeConstraint, TypeKind, Value, VectorType, ensure};

pub(super) const RANKED: TypeConstraint = TypeConstraint::new("a vector of rank 1 or more", has_dimensions);
pub(super) const FIXED: TypeConstraint =
    TypeConstraint::new("a vector of fixed size", |ty| ty.is_vector() && !ty.is_scalable());
pub(super) const BOOLS: TypeConstraint =
    TypeConstraint::new("a vector of i1", |ty| ty.is_vector() && ty.scalar() == Type::i1());
pub(super) const MASK: TypeConstraint =
    TypeConstraint::new("a vector of i1 of rank 1 or more", |ty| has_dimensions(ty) && ty.scalar() == Type::i1());

pub(super) fn has_dimensions(ty: Type) -> bool {
    ty.as_vector().is_some_and(|vector| !vector.shape.is_empty())
}

/// One dimension of a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Dim {
    pub size: i64,
    pub scalable: bool,
}

impl Dim {
    pub const UNIT: Self = Self { size: 1, scalable: false };
}

/// The dimensions of a vector; any other type has none.
pub(super) fn dims(ty: Type) -> Vec<Dim> {
    let pairs = ty.as_vector().into_iter().flat_map(|vector| vector.shape.iter().zip(&vector.scalable));
    pairs.map(|(&size, &scalable)| Dim { size, scalable }).collect()
}

/// The sizes of a vector; any other type has none.
pub(super) fn sizes(ir: &Ir, value: Value) -> &'static [i64] {
    value.ty(ir).as_vector().map_or(&[], |vector| &vector.shape)
}

pub(super) fn vector_of(dims: &[Dim], element: Type) -> Type {
    let (shape, scalable) = dims.iter().map(|dim| (dim.size, dim.scalable)).unzip();
    VectorType { shape, scalable, element }.into()
}

/// A vector of these dimensions, or `element` itself if there are none.
pub(super) fn vector_or_scalar(dims: &[Dim], element: Type) -> Type {
    if dims.is_empty() { element } else { vector_of(dims, element) }
}

/// The element of a vector, and any other type itself.
pub(super) fn lane(ty: Type) -> Type {
    ty.as_vector().map_or(ty, |vector| vector.element)
}

/// How many bits a value takes. Types that a dialect defines are taken for pointers.
pub(super) fn bits(element: Type) -> i128 {
    match element.kind() {
        TypeKind::Complex(part) => 2 * bits(*part),
        _ => element.width().unwrap_or(64).into(),
    }
}

pub(super) fn check_same_lanes(op: Op, ir: &Ir, first: Value, second: Value) -> Result {
    let (first, second) = (first.ty(ir), second.ty(ir));
    ensure!(lane(first) == lane(second), op, ir, "needs {first} and {second} to have one element type");
    Ok(())
}

pub(super) fn check_result(op: Op, ir: &Ir, wanted: Type) -> Result {
    let found = op.result(ir).ty(ir);
    ensure!(found == wanted, op, ir, "must give {wanted}, not {found}");
    Ok(())
}
