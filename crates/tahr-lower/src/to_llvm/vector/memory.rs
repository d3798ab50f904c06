//! Moving one row from and to memory, and viewing a memref as one of vectors.

use tahr_dialects::llvm;
use tahr_dialects::mixed::Mixed;
use tahr_dialects::vector::{
    CompressStore, ExpandLoad, Gather, Load, MaskedLoad, MaskedStore, Scatter, Store, TypeCast, has_unit_stride,
};
use tahr_ir::{Attr, Builder, Op, Type, Value};
use tahr_rewrite::{Converter, Values};

use super::elements::splat;
use crate::to_llvm::descriptor::{Descriptor, Parts};
use crate::to_llvm::elementwise::resize;
use crate::to_llvm::offsets;
use crate::vector::sizes;

/// The most that LLVM's masked accesses can be told of alignment.
const MAX_ALIGNMENT: i64 = 1 << 30;

/// The place in memory that an op names.
struct Access {
    descriptor: Descriptor,
    address: Value,
    alignment: i64,
}

impl Access {
    /// For an op whose operand groups from `group` on are a memref and indices.
    fn new(op: Op, group: usize, b: &mut Builder, c: &mut Converter) -> Option<Self> {
        let (base, indices) = (op.operand_group(b, group)[0], Values::from(op.operand_group(b, group + 1)));
        let (descriptor, indices) = (Descriptor::of(b, c, base)?, c.values(b, &indices)?);
        let of_lane = llvm::layout_of(c.ty(base.ty(b).scalar().scalar())?)?.align as i64;
        let alignment = op.attr(b, "alignment").and_then(Attr::as_i64).unwrap_or(of_lane).min(MAX_ALIGNMENT);
        Some(Self { address: descriptor.address(b, &indices), descriptor, alignment })
    }

    /// The same for an op that moves a vector of the type `ty`, if that lies in one run of memory.
    fn contiguous(op: Op, group: usize, ty: Type, b: &mut Builder, c: &mut Converter) -> Option<Self> {
        let memref = op.operand_group(b, group)[0].ty(b);
        let is_single = ty.element_count() == Some(1) && !ty.is_scalable();
        let is_row = sizes(ty).len() <= 1 && (is_single || has_unit_stride(memref));
        if is_row || memref.scalar() == ty { Self::new(op, group, b, c) } else { None }
    }

    /// The address of each lane of a gather or a scatter. An offset counts along the last dimension of `memref`.
    fn lanes(&self, b: &mut Builder, c: &mut Converter, memref: Type, offsets: Value) -> Option<Value> {
        (sizes(offsets.ty(b)).len() == 1).then_some(())?;
        let mut lanes = c.value(b, offsets)?;
        if !has_unit_stride(memref) {
            let (ty, stride) = (lanes.ty(b).with_scalar(Type::i64()), self.descriptor.stride(b, memref.rank()? - 1));
            lanes = resize(b, lanes, ty, true);
            let stride = offsets::value(b, stride);
            let strides = splat(b, ty, stride);
            lanes = llvm::Mul::emit(b, lanes, strides);
        }
        Some(llvm::gep(b, self.descriptor.element(), self.address, &[lanes.into()]).res(b))
    }
}

/// Tells `call` the alignment of its operand `pointer`, if `op` states one.
fn pass_on_alignment(b: &mut Builder, op: Op, call: Op, pointer: usize) {
    if let Some(alignment) = op.attr(b, "alignment") {
        let entry = |position| Attr::dictionary((position == pointer).then_some(("llvm.align", alignment)));
        b.set_attr(call, "arg_attrs", Some(Attr::array((0..3).map(entry))));
    }
}

pub(super) fn load(op: Load, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let (ty, nontemporal) = (op.result(b).ty(b), op.nontemporal(b));
    let access = Access::contiguous(*op, 0, ty, b, c)?;
    let load = llvm::Load::build(b, c.ty(ty)?, access.address);
    let vector = load.set_alignment(b, Some(access.alignment)).set_nontemporal(b, nontemporal).res(b);
    c.replace(b, op, &[vector])
}

pub(super) fn store(op: Store, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let (vector, nontemporal) = (op.value_to_store(b), op.nontemporal(b));
    let (access, vector) = (Access::contiguous(*op, 1, vector.ty(b), b, c)?, c.value(b, vector)?);
    llvm::Store::build(b, vector, access.address)
        .set_alignment(b, Some(access.alignment))
        .set_nontemporal(b, nontemporal);
    c.replace(b, op, &[])
}

/// The converted mask and data, which are the last operands of every masked access.
fn mask_and_data(op: Op, b: &mut Builder, c: &mut Converter) -> Option<(Value, Value)> {
    let &[.., mask, data] = op.operands(b) else { return None };
    Some((c.value(b, mask)?, c.value(b, data)?))
}

/// The place, the mask and the data of a masked access to one run of memory.
fn masked_run(op: Op, b: &mut Builder, c: &mut Converter) -> Option<(Access, Value, Value)> {
    let (access, (mask, data)) =
        (Access::contiguous(op, 0, op.operands(b).last()?.ty(b), b, c)?, mask_and_data(op, b, c)?);
    Some((access, mask, data))
}

pub(super) fn masked_load(op: MaskedLoad, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let (access, mask, fill) = masked_run(*op, b, c)?;
    let row = llvm::MaskedLoad::emit(b, fill.ty(b), access.address, mask, Some(fill), access.alignment as i32);
    c.replace(b, op, &[row])
}

pub(super) fn masked_store(op: MaskedStore, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let (access, mask, row) = masked_run(*op, b, c)?;
    llvm::MaskedStore::build(b, row, access.address, mask, access.alignment as i32);
    c.replace(b, op, &[])
}

pub(super) fn expand_load(op: ExpandLoad, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let (access, mask, fill) = masked_run(*op, b, c)?;
    let load = llvm::MaskedExpandLoad::build(b, access.address, mask, fill);
    pass_on_alignment(b, *op, *load, 0);
    c.replace(b, op, &[load.res(b)])
}

pub(super) fn compress_store(op: CompressStore, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let (access, mask, row) = masked_run(*op, b, c)?;
    let store = llvm::MaskedCompressStore::build(b, row, access.address, mask);
    pass_on_alignment(b, *op, *store, 1);
    c.replace(b, op, &[])
}

pub(super) fn gather(op: Gather, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let (access, (mask, fill)) = (Access::new(*op, 0, b, c)?, mask_and_data(*op, b, c)?);
    let addresses = access.lanes(b, c, op.base(b).ty(b), op.indices(b))?;
    let row = llvm::MaskedGather::emit(b, fill.ty(b), addresses, mask, Some(fill), access.alignment as i32);
    c.replace(b, op, &[row])
}

pub(super) fn scatter(op: Scatter, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let (access, (mask, row)) = (Access::new(*op, 0, b, c)?, mask_and_data(*op, b, c)?);
    let addresses = access.lanes(b, c, op.base(b).ty(b), op.indices(b))?;
    llvm::MaskedScatter::build(b, row, addresses, mask, access.alignment as i32);
    c.replace(b, op, &[])
}

pub(super) fn type_cast(op: TypeCast, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let (ty, source) = (op.result(b).ty(b), Descriptor::of(b, c, op.memref(b))?);
    c.ty(ty)?;
    let sizes = ty.shape()?.iter().map(|&size| Mixed::Static(size)).collect();
    let (allocated, aligned) = (source.allocated(b), source.aligned(b));
    let descriptor = Parts::row_major(b, allocated, aligned, sizes).pack(b);
    c.replace(b, op, &[descriptor])
}
