//! Simplifying loads, stores and transfers.

use tahr_ir::{Builder, DYNAMIC, Ir, Op, Type, Value};

use super::masks::filling;
use super::{replace_with, unmasked};
use crate::vector::memory::has_unit_stride;
use crate::vector::shape::{dims, lane, sizes};
use crate::vector::{
    CompressStore, ExpandLoad, Gather, InBounds, Load, MaskedLoad, MaskedStore, Scatter, Step, Store, Transfer,
    TransferRead, TransferWrite,
};
use crate::{memref, tensor};

/// Accesses the buffer as it was before a cast that only forgot facts about it.
pub fn skip_cast(op: Op, b: &mut Builder) -> Option<()> {
    let position = op.operands(b).iter().position(|operand| operand.ty(b).is_memref() || operand.ty(b).is_tensor())?;
    let base = op.operand(b, position);
    let source = base.op(b).filter(|cast| cast.is::<memref::Cast>(b) || cast.is::<tensor::Cast>(b))?.operand(b, 0);
    let (from, to) = (source.ty(b), base.ty(b));
    let knows_sizes = from.shape()?.iter().zip(to.shape()?).all(|(from, &to)| to == DYNAMIC || *from == to);
    let knows_stride = has_unit_stride(from) || !has_unit_stride(to);
    let gives_base = op.is::<TransferWrite>(b) && to.is_tensor();
    (source != base && knows_sizes && knows_stride && !gives_base).then(|| b.set_operand(op, position, source))
}

/// The parts of a masked load or store, or of an expanding or compressing one.
struct Access {
    base: Value,
    indices: Vec<Value>,
    mask: Value,
    data: Value,
}

impl Access {
    fn of(op: Op, ir: &Ir) -> Option<Self> {
        let &[base, ref indices @ .., mask, data] = op.operands(ir) else { return None };
        Some(Self { base, indices: indices.to_vec(), mask, data })
    }
}

/// An access whose mask is all clear does nothing. A load then gives its last operand.
pub fn drop_empty_access(op: Op, b: &mut Builder) -> Option<()> {
    unmasked(op, b)?;
    let access = Access::of(op, b).filter(|access| filling(access.mask, b) == Some(false))?;
    let result = if op.is::<Scatter>(b) { access.base } else { access.data };
    if op.results(b).is_empty() {
        b.erase(op);
        return Some(());
    }
    replace_with(op, b, |_, _| result)
}

/// An access whose mask is all set needs none.
pub fn drop_full_mask(op: Op, b: &mut Builder) -> Option<()> {
    let Access { base, indices, mask, data } = Access::of(op, b)?;
    let (rank, packs) = (sizes(b, data).len(), op.is::<ExpandLoad>(b) || op.is::<CompressStore>(b));
    if !filling(mask, b)? || !has_unit_stride(base.ty(b)) || rank > indices.len() || (packs && rank > 1) {
        return None;
    }
    let ty = data.ty(b);
    let plain = if op.results(b).is_empty() {
        *Store::build(b, data, base, &indices)
    } else {
        *Load::build(b, ty, base, &indices)
    };
    hand_over(op, plain, b)
}

fn hand_over(old: Op, new: Op, b: &mut Builder) -> Option<()> {
    let (alignment, results) = (old.attr(b, "alignment"), new.results(b).to_vec());
    b.set_attr(new, "alignment", alignment);
    b.replace(old, &results);
    Some(())
}

/// A gather or scatter at `0, 1, 2, ...` is a masked load or store.
pub fn access_neighbours(op: Op, b: &mut Builder) -> Option<()> {
    unmasked(op, b)?;
    let Access { base, mut indices, mask, data } = Access::of(op, b)?;
    let lanes = indices.pop()?;
    let counts_up = lanes.defined_by::<Step>(b).is_some()
        || lanes.constant(b)?.as_dense()?.iter().zip(0..).all(|(index, lane)| index.as_i64() == Some(lane));
    let is_row = |ty: Type| ty.rank() == Some(1) && (!ty.is_scalable() || lanes.constant(b).is_none());
    if !counts_up || !is_row(lanes.ty(b)) || indices.is_empty() || !has_unit_stride(base.ty(b)) {
        return None;
    }
    let masked = match op.is::<Gather>(b) {
        true => *MaskedLoad::build(b, base, &indices, mask, data),
        false => *MaskedStore::build(b, base, &indices, mask, data),
    };
    hand_over(op, masked, b)
}

/// Promises what constant indices and sizes prove.
pub fn prove_in_bounds(op: Op, b: &mut Builder) -> Option<()> {
    let transfer = Transfer::of(op, b).filter(|it| lane(it.base.ty(b).scalar()) == it.vector.ty(b).scalar())?;
    let (shape, axes, mut in_bounds) = (transfer.base.ty(b).shape()?, transfer.axes(), transfer.in_bounds.0.clone());
    for ((promise, axis), dim) in in_bounds.iter_mut().zip(&axes).zip(dims(transfer.vector.ty(b))) {
        let Some(axis) = *axis else { continue };
        let start = transfer.indices[axis].constant_int(b).filter(|&start| start >= 0 && !dim.scalable);
        *promise |= start.and_then(|start| start.checked_add(dim.size)).is_some_and(|end| end <= shape[axis]);
    }
    if in_bounds.iter().zip(&axes).all(|(&promise, axis)| promise || axis.is_none()) {
        in_bounds.fill(true);
    }
    let promises = InBounds(in_bounds);
    (promises != transfer.in_bounds).then(|| b.set_attr(op, "in_bounds", Some(tahr_ir::Property::into_attr(promises))))
}

pub fn drop_transfer_mask(op: Op, b: &mut Builder) -> Option<()> {
    filling(Transfer::of(op, b)?.mask?, b)?.then(|| b.set_operand_group(op, 3, &[]))
}

/// The parts of a transfer of a tensor that has no mask of either kind.
fn plain_tensor_transfer(op: Op, ir: &Ir) -> Option<Transfer> {
    unmasked(op, ir)?;
    Transfer::of(op, ir).filter(|transfer| transfer.mask.is_none() && transfer.base.ty(ir).is_tensor())
}

fn is_same_block(first: &Transfer, second: &Transfer, ir: &Ir) -> bool {
    first.indices == second.indices
        && first.permutation_map == second.permutation_map
        && first.vector.ty(ir) == second.vector.ty(ir)
}

/// Reading a tensor where it was just written gives what was written.
pub fn read_after_write(op: TransferRead, b: &mut Builder) -> Option<()> {
    let read = plain_tensor_transfer(*op, b)?;
    let write = plain_tensor_transfer(*read.base.defined_by::<TransferWrite>(b)?, b)?;
    let is_inside = read.in_bounds.iter().zip(write.in_bounds.iter()).all(|(&read, &written)| read || written);
    if is_inside && is_same_block(&read, &write, b) { replace_with(op, b, |_, _| write.vector) } else { None }
}

/// Writing back what was just read changes nothing, and copying all of a tensor over another gives the first.
pub fn write_after_read(op: TransferWrite, b: &mut Builder) -> Option<()> {
    let write = plain_tensor_transfer(*op, b)?;
    let read = plain_tensor_transfer(*write.vector.defined_by::<TransferRead>(b)?, b)?;
    let vector = write.vector.ty(b);
    let is_all = |transfer: &Transfer| {
        transfer.base.ty(b) == Type::tensor(sizes(b, write.vector), vector.scalar())
            && transfer.is_minor_identity()
            && transfer.indices.iter().all(|index| index.constant_int(b) == Some(0))
    };
    let is_copy = !vector.is_scalable() && is_all(&read) && is_all(&write);
    let is_put_back = read.base == write.base && is_same_block(&read, &write, b);
    if is_copy || is_put_back { replace_with(op, b, |_, _| read.base) } else { None }
}

/// Skips a write that this one writes over.
pub fn write_after_write(op: TransferWrite, b: &mut Builder) -> Option<()> {
    let write = plain_tensor_transfer(*op, b)?;
    let earlier = Transfer::of(write.base.defined_by::<TransferWrite>(b).filter(|&earlier| earlier != op)?, b)?;
    is_same_block(&earlier, &write, b).then(|| _ = op.set_base(b, earlier.base))
}
