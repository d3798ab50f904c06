//! Reading the fields of descriptors.

use tahr_dialects::llvm;
use tahr_dialects::memref::{Dim, ExtractAlignedPointerAsIndex, ExtractStridedMetadata, Rank};
use tahr_ir::{Builder, Type, Value};
use tahr_rewrite::{Conversion, Converter};

use crate::memref::geometry::LLVM;
use crate::to_llvm::descriptor::{Descriptor, Parts, Unranked};
use crate::to_llvm::offsets;
use crate::to_llvm::types::pointer_type;

pub(super) fn populate(conversion: &mut Conversion) {
    conversion.add(dim).add(rank).add(pointer_as_index).add(metadata);
}

pub(super) fn unranked(b: &mut Builder, c: &mut Converter, memref: Value) -> Option<Unranked> {
    let descriptor = c.value(b, memref)?;
    Some(Unranked::unpack(b, descriptor))
}

/// The pointer to free of a memref, ranked or not.
pub(super) fn allocated_pointer(b: &mut Builder, c: &mut Converter, memref: Value) -> Option<Value> {
    if memref.ty(b).rank().is_some() {
        return Some(Descriptor::of(b, c, memref)?.allocated(b));
    }
    let (address, ty) = (unranked(b, c, memref)?.allocated_address(), pointer_type(memref.ty(b))?);
    Some(llvm::Load::emit(b, ty, address))
}

/// The aligned pointer of a memref, ranked or not.
pub(super) fn aligned_pointer(b: &mut Builder, c: &mut Converter, memref: Value) -> Option<Value> {
    if memref.ty(b).rank().is_some() {
        return Some(Descriptor::of(b, c, memref)?.aligned(b));
    }
    let (address, ty) = (unranked(b, c, memref)?.aligned_address(b), pointer_type(memref.ty(b))?);
    Some(llvm::Load::emit(b, ty, address))
}

/// Both pointers.
pub(super) fn pointers(b: &mut Builder, c: &mut Converter, memref: Value) -> Option<[Value; 2]> {
    Some([allocated_pointer(b, c, memref)?, aligned_pointer(b, c, memref)?])
}

fn dim(op: Dim, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let (source, index) = (op.source(b), op.index(b));
    let size = if source.ty(b).rank().is_none() {
        let index = c.value(b, index)?;
        let address = unranked(b, c, source)?.size_address(b, index.into());
        llvm::Load::emit(b, Type::i64(), address).into()
    } else if let Some(dimension) = op.dimension(b) {
        Descriptor::of(b, c, source)?.size(b, dimension)
    } else {
        let (sizes, index) = (Descriptor::of(b, c, source)?.sizes(b), c.value(b, index)?.into());
        (1..)
            .zip(&sizes[1..])
            .fold(sizes[0], |earlier, (dimension, &size)| LLVM.if_equal(b, index, dimension, size, earlier))
    };
    let size = offsets::value(b, size);
    c.replace(b, op, &[size])
}

fn rank(op: Rank, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let rank = match op.memref(b).ty(b).rank() {
        Some(rank) => llvm::constant_index(b, rank as i64),
        None => unranked(b, c, op.memref(b))?.rank,
    };
    c.replace(b, op, &[rank])
}

fn pointer_as_index(op: ExtractAlignedPointerAsIndex, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let pointer = aligned_pointer(b, c, op.source(b))?;
    let address = llvm::PtrToInt::emit(b, Type::i64(), pointer);
    c.replace(b, op, &[address])
}

fn metadata(op: ExtractStridedMetadata, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let Parts { allocated, aligned, offset, sizes, strides } = Descriptor::of(b, c, op.source(b))?.parts(b);
    let mut results = vec![Parts::row_major(b, allocated, aligned, Vec::new()).pack(b)];
    results.extend([offset].into_iter().chain(sizes).chain(strides).map(|index| offsets::value(b, index)));
    c.replace(b, op, &results)
}
