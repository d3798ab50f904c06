//! Loads, stores, gathers and scatters of several rows, or of lanes that are not neighbours in memory.

use smallvec::smallvec;
use tahr_dialects::vector::{CompressStore, ExpandLoad, Gather, Load, MaskedLoad, MaskedStore, Scatter, Store};
use tahr_ir::{Builder, Ir, Type, Value};
use tahr_rewrite::Values;

use super::block::{Axis, Block, Guards, advance, holds_rows};
use super::lanes::{from_rows, map_rows, outer_sizes, row, sizes};
use super::rearrange::with_rows;
use crate::positions::row_major;

/// The block that spans the trailing dimensions of `base`, unless one access can move it.
fn trailing_block(ir: &Ir, base: Value, corner: &[Value], ty: Type, mask: Option<Value>) -> Option<Block> {
    let (memref, rank) = (base.ty(ir), sizes(ty).len());
    let is_contiguous = rank <= 1 && (holds_rows(memref, ty) || ty.element_count() == Some(1));
    let axes = (corner.len().checked_sub(rank)?..corner.len()).map(|dim| Axis { dim, may_overrun: false }).collect();
    let block = Block { base, corner: corner.to_vec(), axes, ty, mask, guards: Guards::Masks };
    (!is_contiguous && !memref.scalar().is_vector() && block.is_supported(ir)).then_some(block)
}

pub(super) fn load(op: Load, b: &mut Builder) -> Option<Values> {
    Some(smallvec![trailing_block(b, op.base(b), op.indices(b), op.result(b).ty(b), None)?.read(b, None)])
}

pub(super) fn masked_load(op: MaskedLoad, b: &mut Builder) -> Option<Values> {
    let fill = op.pass_thru(b);
    Some(smallvec![trailing_block(b, op.base(b), op.indices(b), fill.ty(b), Some(op.mask(b)))?.read(b, Some(fill))])
}

pub(super) fn store(op: Store, b: &mut Builder) -> Option<Values> {
    let vector = op.value_to_store(b);
    trailing_block(b, op.base(b), op.indices(b), vector.ty(b), None)?.write(b, vector);
    Some(Values::new())
}

pub(super) fn masked_store(op: MaskedStore, b: &mut Builder) -> Option<Values> {
    let vector = op.value_to_store(b);
    trailing_block(b, op.base(b), op.indices(b), vector.ty(b), Some(op.mask(b)))?.write(b, vector);
    Some(Values::new())
}

/// Where the row at `position` of a block over the trailing dimensions starts.
fn row_start(b: &mut Builder, corner: &[Value], position: &[i64]) -> Vec<Value> {
    let mut indices = corner.to_vec();
    for (index, &step) in indices.iter_mut().rev().skip(1).zip(position.iter().rev()) {
        *index = advance(b, *index, step);
    }
    indices
}

pub(super) fn expand_load(op: ExpandLoad, b: &mut Builder) -> Option<Values> {
    let (base, corner, operands) = (op.base(b), op.indices(b).to_vec(), [op.mask(b), op.pass_thru(b)]);
    let ty = with_rows(op.result(b).ty(b)).filter(|&ty| sizes(ty).len() <= corner.len())?;
    Some(smallvec![from_rows(b, ty, |b, position| {
        let (indices, [mask, fill]) = (row_start(b, &corner, position), operands.map(|whole| row(b, whole, position)));
        ExpandLoad::emit(b, base, &indices, mask, fill)
    })])
}

pub(super) fn compress_store(op: CompressStore, b: &mut Builder) -> Option<Values> {
    let (base, corner, operands) = (op.base(b), op.indices(b).to_vec(), [op.mask(b), op.value_to_store(b)]);
    let ty = with_rows(operands[1].ty(b)).filter(|&ty| sizes(ty).len() <= corner.len())?;
    for position in row_major(outer_sizes(ty)) {
        let (indices, [mask, data]) =
            (row_start(b, &corner, &position), operands.map(|whole| row(b, whole, &position)));
        CompressStore::build(b, base, &indices, mask, data);
    }
    Some(Values::new())
}

pub(super) fn gather(op: Gather, b: &mut Builder) -> Option<Values> {
    let (base, corner, ty) = (op.base(b), op.offsets(b).to_vec(), with_rows(op.result(b).ty(b))?);
    let (operands, alignment) = ([op.indices(b), op.mask(b), op.pass_thru(b)], op.alignment(b));
    Some(smallvec![map_rows(b, ty, operands, |b, [offsets, mask, fill]| {
        Gather::build(b, base, &corner, offsets, mask, fill).set_alignment(b, alignment).result(b)
    })])
}

pub(super) fn scatter(op: Scatter, b: &mut Builder) -> Option<Values> {
    let (base, corner) = (Some(op.base(b)).filter(|base| base.ty(b).is_memref())?, op.offsets(b).to_vec());
    let (operands, alignment) = ([op.indices(b), op.mask(b), op.value_to_store(b)], op.alignment(b));
    op.result(b).is_none().then_some(())?;
    for position in row_major(outer_sizes(with_rows(operands[2].ty(b))?)) {
        let [offsets, mask, data] = operands.map(|whole| row(b, whole, &position));
        Scatter::build(b, None, base, &corner, offsets, mask, data).set_alignment(b, alignment);
    }
    Some(Values::new())
}
