//! Transfers: the block is moved in the memref's own order, and permuted and repeated in registers.

use smallvec::smallvec;
use tahr_dialects::arith::Select;
use tahr_dialects::vector::{Broadcast, Mask, Transfer, TransferRead};
use tahr_ir::{Builder, DYNAMIC, Ir, Op, Type};
use tahr_rewrite::Values;

use super::block::{Axis, Block, Guards, holds_rows};
use super::lanes::{sizes, strides, view};
use super::masks::both;

/// Whether a transfer moves a vector of at most the given rank straight from or to contiguous rows.
pub(super) fn is_plain(transfer: &Transfer, ir: &Ir, rank: i64) -> bool {
    let ty = transfer.vector.ty(ir);
    transfer.is_minor_identity() && holds_rows(transfer.base.ty(ir), ty) && sizes(ty).len() as i64 <= rank
}

/// Whether constants show that `count` elements from the corner on lie inside a dimension of the memref.
fn is_known_inside(transfer: &Transfer, ir: &Ir, dim: usize, count: i64) -> bool {
    let size = transfer.base.ty(ir).shape().map_or(DYNAMIC, |shape| shape[dim]);
    let end = transfer.indices[dim].constant_int(ir).and_then(|start| start.checked_add(count));
    size != DYNAMIC && !transfer.vector.ty(ir).is_scalable() && end.is_some_and(|end| end <= size)
}

/// Rewrites a read or a write, with the mask of the `vector.mask` around it if there is one.
pub(super) fn transfer(op: Op, b: &mut Builder, guards: Guards) -> Option<Values> {
    let (transfer, around) = (Transfer::of(op, b)?, Mask::around(op, b));
    let (ty, element, along) = (transfer.vector.ty(b), transfer.base.ty(b).as_memref()?.element, transfer.axes());
    let shape = sizes(ty);
    let holds_elements = shape[along.len()..] == *sizes(element) && ty.scalar() == element.scalar();
    let can_move = transfer.is_minor_identity() || !ty.is_scalable();
    (holds_elements && can_move && element.rank() != Some(0) && !element.is_scalable()).then_some(())?;

    // The dimension of the vector for each dimension of the block.
    let mut moving: Vec<_> = along.iter().enumerate().filter_map(|(number, &dim)| Some((dim?, number))).collect();
    moving.sort_unstable();
    let order: Vec<_> = moving.iter().map(|pair| pair.1).chain(along.len()..shape.len()).collect();
    let block_shape: Vec<_> = order.iter().map(|&number| shape[number]).collect();
    let axis = |&(dim, number): &(usize, usize)| Axis {
        dim,
        may_overrun: !transfer.in_bounds[number] && !is_known_inside(&transfer, b, dim, shape[number]),
    };
    let outer_mask = around.map(|around| around.mask(b));
    let block = Block {
        base: transfer.base,
        corner: transfer.indices.clone(),
        axes: moving.iter().map(axis).collect(),
        ty: if ty.is_scalable() { ty } else { Type::vector(&block_shape, ty.scalar()) },
        mask: both(b, transfer.mask, outer_mask),
        guards,
    };
    block.is_supported(b).then_some(())?;

    let Some(read) = op.cast::<TransferRead>(b) else {
        let before = strides(shape);
        let steps: Vec<_> = order.iter().map(|&number| before[number]).collect();
        let vector = view(b, transfer.vector, block.ty, 0, &steps);
        block.write(b, vector);
        return Some(Values::new());
    };
    // The steps of the vector through something that has the first `rank` dimensions of the block.
    let steps_through = |rank: usize| {
        let mut steps = vec![0; shape.len()];
        order.iter().zip(strides(&block_shape[..rank])).for_each(|(&number, stride)| steps[number] = stride);
        steps
    };
    let fill = block.is_partial().then(|| Broadcast::emit(b, block.ty, read.padding(b)));
    let vector = block.read(b, fill);
    let mut vector = view(b, vector, ty, 0, &steps_through(order.len()));
    if let Some((mask, passthru)) = outer_mask.zip(around.and_then(|around| around.passthru(b))) {
        let mask = view(b, mask, ty.with_scalar(Type::i1()), 0, &steps_through(moving.len()));
        vector = Select::emit(b, mask, vector, passthru);
    }
    Some(smallvec![vector])
}
