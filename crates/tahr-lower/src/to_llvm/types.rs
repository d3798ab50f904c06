//! The type that each type becomes in the llvm dialect.

use tahr_dialects::llvm;
use tahr_ir::{FloatKind, Type, TypeKind, VectorType, with_stack};

/// An interface of a dialect's type, which says what stands for it in the llvm dialect. That may be any type that
/// [`convert_type`] takes, such as `index`, but must not lead back to the type itself.
pub struct LlvmType(pub fn(Type) -> Option<Type>);

/// The llvm dialect's type for `ty`, or `None` if there is none. Every conversion to that dialect uses it.
///
/// | type | becomes |
/// |---|---|
/// | `index` | `i64` |
/// | `si32`, `ui32` | `i32` |
/// | a float of at most 8 bits | an integer of that width |
/// | `complex<T>` | `struct<(T, T)>` |
/// | `vector<T>`, `vector<2x4xT>` | `vector<1xT>`, `array<2 x vector<4xT>>` |
/// | a ranked memref with strides | `struct<(ptr, ptr, i64, array<rank x i64>, array<rank x i64>)>`; no arrays at rank 0 |
/// | an unranked memref | `struct<(i64, ptr)>` |
/// | a function type | `ptr` |
/// | a type with [`LlvmType`] | what that gives |
pub fn convert_type(ty: Type) -> Option<Type> {
    match ty.kind() {
        TypeKind::Index => Some(Type::i64()),
        TypeKind::Integer(width, _) => Some(Type::integer(*width)),
        TypeKind::Float(kind) => convert_float(*kind),
        TypeKind::Complex(part) => Some(llvm::struct_type(&[convert_type(*part)?; 2])),
        TypeKind::Function(_) => Some(llvm::ptr_type()),
        TypeKind::Vector(vector) => convert_vector(vector),
        TypeKind::MemRef(memref) => {
            memref.strided_layout().and(with_stack(|| convert_type(memref.element)))?;
            Some(descriptor_type(pointer_type(ty)?, memref.shape.len()))
        }
        TypeKind::UnrankedMemRef(element, _) => {
            pointer_type(ty).and(with_stack(|| convert_type(*element))).map(|_| unranked_descriptor_type())
        }
        _ if llvm::is_compatible(ty) => Some(ty),
        _ => with_stack(|| match ty.interface::<LlvmType>() {
            Some(own) => convert_type(own.0(ty)?),
            None => convert_aggregate(ty),
        }),
    }
}

fn convert_float(kind: FloatKind) -> Option<Type> {
    let ty = Type::float(kind);
    if kind.width() <= 8 { Some(Type::integer(kind.width())) } else { llvm::is_compatible_float(ty).then_some(ty) }
}

fn convert_vector(vector: &VectorType) -> Option<Type> {
    let element = convert_type(vector.element)?;
    let (Some((&lanes, outer)), Some((&scalable, outer_scalable))) =
        (vector.shape.split_last(), vector.scalable.split_last())
    else {
        return Some(Type::vector(&[1], element));
    };
    let row = VectorType { shape: vec![lanes], scalable: vec![scalable], element }.into();
    let nest = |inner, &length: &i64| llvm::array_type(length.unsigned_abs(), inner);
    (!outer_scalable.contains(&true)).then(|| outer.iter().rev().fold(row, nest))
}

/// An array or struct with a member that LLVM does not have, such as `index`.
fn convert_aggregate(ty: Type) -> Option<Type> {
    if let Some(array) = llvm::as_array(ty) {
        return Some(llvm::array_type(array.len, convert_type(array.element)?));
    }
    let record = llvm::as_struct(ty).filter(|record| record.name.is_none())?;
    let fields: Vec<_> = record.fields.iter().map(|&field| convert_type(field)).collect::<Option<_>>()?;
    Some(llvm::struct_type_with(None, &fields, record.packed))
}

/// The type of the pointers into a memref, or `None` if its memory space is not a number.
pub fn pointer_type(memref: Type) -> Option<Type> {
    match memref.memory_space() {
        None => Some(llvm::ptr_type()),
        Some(space) => Some(llvm::ptr_type_in(space.as_i64()?.try_into().ok()?)),
    }
}

pub(super) fn descriptor_type(pointer: Type, rank: usize) -> Type {
    let list = llvm::array_type(rank as u64, Type::i64());
    llvm::struct_type(&[pointer, pointer, Type::i64(), list, list][..if rank == 0 { 3 } else { 5 }])
}

pub(super) fn unranked_descriptor_type() -> Type {
    llvm::struct_type(&[Type::i64(), llvm::ptr_type()])
}
