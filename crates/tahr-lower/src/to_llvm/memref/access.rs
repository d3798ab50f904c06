//! Loads, stores and copies.

use tahr_dialects::llvm::{self, FuncType};
use tahr_dialects::memref::{Copy, Load, Prefetch, Store};
use tahr_ir::{Attr, Builder, DYNAMIC, Op, Type, Value};
use tahr_rewrite::{Conversion, Converter, Values};

use super::{byte_count, element_size};
use crate::memref::geometry::LLVM;
use crate::to_llvm::descriptor::{Descriptor, Unranked, spill};
use crate::to_llvm::{offsets, runtime};

pub(super) fn populate(conversion: &mut Conversion) {
    conversion.add(load).add(store).add(prefetch).add(copy);
}

/// The address and the type of the element that `op` names; its indices follow its memref, the operand at `memref`.
pub(super) fn element_of(op: Op, b: &mut Builder, c: &mut Converter, memref: usize) -> Option<(Value, Type)> {
    let (memref, indices) = (op.operand(b, memref), Values::from(&op.operands(b)[memref + 1..]));
    let (descriptor, indices) = (Descriptor::of(b, c, memref)?, c.values(b, &indices)?);
    Some((descriptor.address_in_bounds(b, &indices), descriptor.element()))
}

/// Copies `alignment` and `nontemporal`, which most accesses do not have.
fn copy_hints(b: &mut Builder, from: Op, to: Op) {
    if from.properties(b).iter().any(Option::is_some) {
        let is_nontemporal = from.attr(b, "nontemporal").and_then(|flag| flag.as_bool()) == Some(true);
        let alignment = from.attr(b, "alignment");
        b.set_attr(to, "alignment", alignment);
        b.set_attr(to, "nontemporal", is_nontemporal.then(Attr::unit));
    }
}

fn load(op: Load, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let (address, element) = element_of(*op, b, c, 0)?;
    let load = llvm::Load::build(b, element, address);
    copy_hints(b, *op, *load);
    c.replace(b, op, &[load.res(b)])
}

fn store(op: Store, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let (value, (address, _)) = (c.value(b, op.value(b))?, element_of(*op, b, c, 1)?);
    let store = llvm::Store::build(b, value, address);
    copy_hints(b, *op, *store);
    c.replace(b, op, &[])
}

fn prefetch(op: Prefetch, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let (descriptor, indices) = (Descriptor::of(b, c, op.memref(b))?, c.values(b, &Values::from(op.indices(b)))?);
    let address = descriptor.address(b, &indices);
    llvm::Prefetch::build(b, address, op.is_write(b).into(), op.locality_hint(b), op.is_data_cache(b).into());
    c.replace(b, op, &[])
}

/// Whether the type says that the elements follow one another in row-major order.
fn is_contiguous(ty: Type) -> bool {
    let Some(ty) = ty.as_memref() else { return false };
    let step = |span: i64, (&size, stride): (&i64, i64)| match size {
        1 => Some(span),
        _ if stride != span || span == DYNAMIC => None,
        DYNAMIC => Some(DYNAMIC),
        _ => span.checked_mul(size),
    };
    ty.layout.is_none()
        || ty
            .strided_layout()
            .is_some_and(|layout| ty.shape.iter().zip(layout.strides).rev().try_fold(1, step).is_some())
}

fn copy(op: Copy, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let (source, target) = (op.source(b), op.target(b));
    if !is_contiguous(source.ty(b)) || !is_contiguous(target.ty(b)) {
        return copy_by_strides(op, b, c);
    }
    let (source, target) = (Descriptor::of(b, c, source)?, Descriptor::of(b, c, target)?);
    let sizes = source.sizes(b);
    let count = LLVM.product(b, &sizes);
    let bytes = byte_count(b, source.element(), count);
    let (bytes, from, to) = (offsets::value(b, bytes), source.address(b, &[]), target.address(b, &[]));
    llvm::Memcpy::build(b, to, from, bytes, false);
    c.replace(b, op, &[])
}

fn copy_by_strides(op: Copy, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let (descriptors, types) = (c.operands(b, op)?, b.types(op.operands(b)));
    let (element, pointer) = (c.ty(types[0].scalar())?, llvm::ptr_type());
    let function = runtime::declare(b, c, "memrefCopy", FuncType::new(&[Type::i64(), pointer, pointer], None))?;
    let (stack, size) = (llvm::StackSave::emit(b, pointer), element_size(b, element));
    let mut arguments = vec![offsets::value(b, size)];
    for (descriptor, ty) in descriptors.into_iter().zip(types) {
        let unranked = ty.rank().map_or(descriptor, |rank| Unranked::from_ranked(b, descriptor, rank).pack(b));
        arguments.push(spill(b, unranked));
    }
    llvm::call_func(b, function, &arguments);
    llvm::StackRestore::build(b, stack);
    c.replace(b, op, &[])
}
