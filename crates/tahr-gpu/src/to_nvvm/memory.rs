//! Address spaces, the buffers of blocks and threads, and copies.

use tahr_dialects::llvm::{self, Linkage};
use tahr_dialects::{arith, memref, scf};
use tahr_ir::{Attr, Builder, DYNAMIC, Ir, MemRefType, Op, StridedLayout, Type, TypeKind, Value, with_stack};
use tahr_lower::to_llvm::descriptor::Parts;
use tahr_lower::to_llvm::types::{convert_type, pointer_type};

use super::{Device, cast};
use crate::gpu::AddressSpace;
use crate::nvvm;

/// The number of a block's memory in the llvm dialect.
const SHARED: u32 = 3;

/// Enough for the widest load.
const BUFFER_ALIGNMENT: i64 = 16;

/// `ty` with numbers for the memories that it names. A thread's own is reached through generic pointers.
fn numbered(ty: Type) -> Type {
    let number = |space: Option<Attr>| match space.and_then(Attr::downcast::<AddressSpace>) {
        Some(AddressSpace::Global) => Some(Attr::integer(Type::i64(), 1)),
        Some(AddressSpace::Workgroup) => Some(Attr::integer(Type::i64(), SHARED)),
        Some(AddressSpace::Private) => None,
        None => space,
    };
    let all = |types: &[Type]| types.iter().map(|&ty| numbered(ty)).collect::<Vec<_>>();
    with_stack(|| match ty.kind() {
        TypeKind::MemRef(memref) => MemRefType {
            element: numbered(memref.element),
            memory_space: number(memref.memory_space),
            ..memref.clone()
        }
        .into(),
        TypeKind::UnrankedMemRef(element, space) => Type::unranked_memref(numbered(*element), number(*space)),
        TypeKind::Function(function) => Type::function(&all(&function.inputs), &all(&function.results)),
        _ => ty,
    })
}

/// Replaces each `#gpu.address_space` inside `module` by its number.
pub(super) fn number_spaces(module: Op, ir: &mut Ir) {
    for op in module.walk(ir).collect::<Vec<_>>() {
        let arguments =
            op.regions(ir).iter().flat_map(|region| region.blocks(ir)).flat_map(|block| block.arguments(ir));
        for value in op.results(ir).iter().chain(arguments).copied().collect::<Vec<_>>() {
            ir.set_type(value, numbered(value.ty(ir)));
        }
        for slot in 0..op.properties(ir).len() {
            if let Some(ty) = op.properties(ir)[slot].and_then(Attr::as_type) {
                ir.set_property(op, slot, Some(numbered(ty).into()));
            }
        }
    }
}

/// The address of a new array in the block's memory. One of no elements is as long as the launch asks for.
pub(super) fn shared_array(b: &mut Builder, device: &mut Device, wish: &str, ty: Type, align: Option<i64>) -> Value {
    let align = align.unwrap_or(BUFFER_ALIGNMENT);
    let name = device.add(b, wish, |b, name| {
        *llvm::global(b, name, ty, Linkage::Internal, None)
            .set_addr_space(b, SHARED as i32)
            .set_alignment(b, Some(align))
    });
    llvm::AddressOf::emit(b, llvm::ptr_type_in(SHARED), name)
}

/// The array that holds a buffer, if its shape is static and row-major.
fn storage(ty: Type) -> Option<Type> {
    let memref = ty.as_memref().filter(|memref| !memref.shape.contains(&DYNAMIC))?;
    memref.strided_layout().filter(|layout| *layout == StridedLayout::row_major(&memref.shape))?;
    Some(llvm::array_type(ty.element_count()?.unsigned_abs().max(1), convert_type(memref.element)?))
}

fn view(b: &mut Builder, ty: Type, start: Value) -> Option<Value> {
    let pointer = pointer_type(ty)?;
    let start = if start.ty(b) == pointer { start } else { llvm::AddrSpaceCast::emit(b, pointer, start) };
    let sizes = ty.shape()?.iter().map(|&size| size.into()).collect();
    let descriptor = Parts::row_major(b, start, start, sizes).pack(b);
    Some(cast(b, descriptor, ty))
}

pub(super) fn workgroup_buffer(
    b: &mut Builder,
    device: &mut Device,
    wish: &str,
    ty: Type,
    align: Option<i64>,
) -> Option<Value> {
    let start = shared_array(b, device, wish, storage(ty)?, align);
    view(b, ty, start)
}

pub(super) fn private_buffer(b: &mut Builder, ty: Type, align: Option<i64>) -> Option<Value> {
    let one = llvm::constant_index(b, 1);
    let start = llvm::alloca(b, storage(ty)?, one).set_alignment(b, align).res(b);
    view(b, ty, start)
}

/// What `gpu.dynamic_shared_memory` gives. All arrays without a length start at the same address.
pub(super) fn dynamic_buffer(b: &mut Builder, device: &mut Device, ty: Type) -> Value {
    let start = shared_array(b, device, "__dynamic_shmem__", llvm::array_type(0, Type::i8()), None);
    let bytes = nvvm::DynamicSmemSize::emit(b, Type::i32());
    let bytes = llvm::ZExt::emit(b, Type::i64(), bytes);
    let descriptor = Parts::row_major(b, start, start, vec![bytes.into()]).pack(b);
    cast(b, descriptor, ty)
}

/// Copies the part of a ranked memref at `indices` element by element, since the device has no `memrefCopy`.
pub(super) fn copy(b: &mut Builder, [source, target]: [Value; 2], indices: &[Value]) {
    if source.ty(b).rank() == Some(indices.len()) {
        let element = memref::Load::emit(b, source, indices);
        memref::Store::build(b, element, target, indices);
        return;
    }
    let [zero, one, dimension] = [0, 1, indices.len() as i64].map(|number| arith::index(b, number));
    let size = memref::Dim::emit(b, source, dimension);
    scf::For::with_body(b, zero, size, one, &[], |b, index, _| {
        with_stack(|| copy(b, [source, target], &[indices, &[index]].concat()));
        Vec::new()
    });
}
