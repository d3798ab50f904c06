//! The types that the dialect's operands and results may have.

use tahr_ir::{Type, TypeConstraint};

use super::{
    FuncType, LabelType, MetadataType, TargetType, TokenType, VoidType, as_struct, is, is_aggregate,
    is_compatible_float, is_compatible_vector, is_own, is_ptr,
};

/// Whether LLVM has `ty`, leaving aside what is inside an aggregate.
pub fn is_value(ty: Type) -> bool {
    ty.is_signless_integer() || is_compatible_float(ty) || is_own(ty) || is_compatible_vector(ty)
}

fn is_primitive(ty: Type) -> bool {
    is_value(ty) && FuncType::can_take(ty)
}

/// Whether a value of a target's own type may be put in memory or in a global, and has a zero.
pub fn allows_memory(ty: Type) -> bool {
    let allows = |target: &TargetType| target.name.starts_with("spirv.") || target.name == "aarch64.svcount";
    ty.downcast().is_none_or(allows)
}

pub fn is_target_type(ty: Type) -> bool {
    is::<TargetType>(ty)
}

/// Whether a global may have the type `ty`.
pub fn is_storable(ty: Type) -> bool {
    let is_abstract = is::<VoidType>(ty) || is::<TokenType>(ty) || is::<MetadataType>(ty) || is::<LabelType>(ty);
    is_value(ty) && !is_abstract && allows_memory(ty)
}

fn is_loadable(ty: Type) -> bool {
    is_primitive(ty) && allows_memory(ty) && !as_struct(ty).is_some_and(super::StructType::is_opaque)
}

/// The lane of a vector that LLVM has, and any other type itself.
pub fn lane(ty: Type) -> Type {
    if is_compatible_vector(ty) { ty.scalar() } else { ty }
}

macro_rules! constraints {
    ($($name:ident = $summary:literal, $test:expr;)*) => {$(
        pub const $name: TypeConstraint = TypeConstraint::new($summary, $test);
    )*};
}

constraints! {
    VALUE = "a type that LLVM has", is_value;
    PRIMITIVE = "an LLVM type other than void or a function", is_primitive;
    LOADABLE = "an LLVM type with a size", is_loadable;
    AGGREGATE = "an LLVM struct or array", is_aggregate;
    NON_AGGREGATE = "an LLVM type other than a struct or an array", |ty| is_value(ty) && !is_aggregate(ty);
    PTR = "an LLVM pointer", is_ptr;
    FLOAT = "a float that LLVM has", is_compatible_float;
    INT_OR_PTR = "a signless integer or a pointer", |ty| ty.is_signless_integer() || is_ptr(ty);
    BOOLS = "i1, or a one-dimensional vector of i1", |ty| lane(ty) == Type::i1();
    INTS = "a signless integer, or a one-dimensional vector of them", |ty| lane(ty).is_signless_integer();
    FLOATS = "a float that LLVM has, or a one-dimensional vector of them", |ty| is_compatible_float(lane(ty));
    PTRS = "a pointer, or a one-dimensional vector of them", |ty| is_ptr(lane(ty));
    INTS_OR_PTRS = "a signless integer, a pointer, or a one-dimensional vector of them",
        |ty| INT_OR_PTR.accepts(lane(ty));
    VECTOR = "a one-dimensional vector of integers, floats or pointers", is_compatible_vector;
    MASK = "a one-dimensional vector of i1", |ty| ty.is_vector() && BOOLS.accepts(ty);
    INT_VECTOR = "a one-dimensional vector of signless integers", |ty| ty.is_vector() && INTS.accepts(ty);
    FLOAT_VECTOR = "a one-dimensional vector of floats", |ty| ty.is_vector() && FLOATS.accepts(ty);
    PTR_VECTOR = "a one-dimensional vector of pointers", |ty| ty.is_vector() && PTRS.accepts(ty);
}

/// `i1` in the shape of `ty`.
pub fn bools_like(ty: Type) -> Option<Type> {
    Some(if ty.is_vector() { ty.with_scalar(Type::i1()) } else { Type::i1() })
}

/// The lane of a vector.
pub fn lane_of(ty: Type) -> Option<Type> {
    ty.as_vector().map(|vector| vector.element)
}

/// The struct of `ty` and `i1` in its shape.
pub fn with_flag(ty: Type) -> Option<Type> {
    Some(super::struct_type(&[ty, bools_like(ty)?]))
}

/// The number of lanes, which a scalar does not have, and whether it is scaled.
pub fn lanes(ty: Type) -> Option<(i64, bool)> {
    ty.as_vector().and_then(|vector| Some((*vector.shape.first()?, ty.is_scalable())))
}

/// A one-dimensional vector with `count` of the lanes of `vector`, scalable if that is.
pub fn with_lanes(vector: Type, count: i64) -> Option<Type> {
    let (element, scalable) = (lane_of(vector)?, vec![vector.is_scalable()]);
    (count > 0).then(|| tahr_ir::VectorType { shape: vec![count], scalable, element }.into())
}
