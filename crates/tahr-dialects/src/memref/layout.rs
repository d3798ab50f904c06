//! Arithmetic on the sizes, strides and offsets in types, any of which may be dynamic.

use tahr_ir::{DYNAMIC, MemRefType, StridedLayout, Type, TypeConstraint};

pub(super) const STRIDED: TypeConstraint = TypeConstraint::new("a memref with strides", |ty| layout_of(ty).is_some());

pub(super) fn layout_of(ty: Type) -> Option<StridedLayout> {
    ty.as_memref()?.strided_layout()
}

/// Whether the layout is the identity map, as `strided<[1]>` is too.
pub(super) fn has_identity_layout(ty: &MemRefType) -> bool {
    ty.layout.is_none_or(|layout| layout == StridedLayout { strides: vec![1], offset: 0 }.into())
}

/// Zero times anything is zero, and an overflow is dynamic.
pub(super) fn product(a: i64, b: i64) -> i64 {
    match (a, b) {
        (0, _) | (_, 0) => 0,
        (DYNAMIC, _) | (_, DYNAMIC) => DYNAMIC,
        _ => a.checked_mul(b).unwrap_or(DYNAMIC),
    }
}

pub(super) fn sum(a: i64, b: i64) -> i64 {
    if a == DYNAMIC || b == DYNAMIC { DYNAMIC } else { a.checked_add(b).unwrap_or(DYNAMIC) }
}

/// Whether both can be the same number at run time.
pub(super) fn may_equal(a: i64, b: i64) -> bool {
    a == b || a == DYNAMIC || b == DYNAMIC
}

/// The type with the element and memory space of `like`.
pub(super) fn view_type(like: &MemRefType, shape: Vec<i64>, layout: Option<StridedLayout>) -> Type {
    MemRefType { shape, layout: layout.map(Into::into), element: like.element, memory_space: like.memory_space }.into()
}

/// A memref type's offset, sizes and strides in one list.
pub(super) fn facts(ty: Type) -> Option<Vec<i64>> {
    let layout = layout_of(ty)?;
    Some([&[layout.offset], ty.shape()?, &layout.strides].concat())
}
