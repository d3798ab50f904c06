//! Simplifying strided slices.

use std::ops::Range;

use tahr_ir::{Attr, Builder, Folded, Ir, Value};

use super::constants::fold_moves;
use super::replace_with;
use crate::vector::shape::{Dim, dims, sizes, vector_of};
use crate::vector::{Broadcast, Extract, ExtractStridedSlice, InsertStridedSlice, ShapeCast};

/// The indices that a slice covers along each dimension of the whole.
pub(super) fn extracted_block(op: ExtractStridedSlice, ir: &Ir) -> Vec<Range<i64>> {
    let offsets = op.offsets(ir);
    let starts = offsets.iter().copied().chain(std::iter::repeat(0));
    starts.zip(sizes(ir, op.result(ir))).map(|(start, size)| start..start + size).collect()
}

fn inserted_block(op: InsertStridedSlice, ir: &Ir) -> Vec<Range<i64>> {
    let (offsets, shape) = (op.offsets(ir), sizes(ir, op.value_to_store(ir)));
    let lengths = std::iter::repeat_n(&1, offsets.len() - shape.len()).chain(shape);
    offsets.iter().zip(lengths).map(|(&start, length)| start..start + length).collect()
}

/// The block of `source` that starts at `offsets` and has the dimensions `shape`.
fn slice(b: &mut Builder, source: Value, offsets: &[i64], shape: &[Dim]) -> Value {
    let (ty, lengths) = (vector_of(shape, source.ty(b).scalar()), shape.iter().map(|dim| dim.size));
    ExtractStridedSlice::emit(b, ty, source, offsets, lengths.collect::<Vec<_>>(), vec![1; shape.len()])
}

pub fn fold_extract(op: ExtractStridedSlice, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
    let is_all = op.source(ir).ty(ir) == op.result(ir).ty(ir);
    if is_all { Some(op.source(ir).into()) } else { fold_moves(*op, ir, constants) }
}

pub fn fold_insert(op: InsertStridedSlice, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
    let (value, dest) = (op.value_to_store(ir), op.dest(ir));
    if value.ty(ir) == dest.ty(ir) {
        return Some(value.into());
    }
    let taken = value.defined_by::<ExtractStridedSlice>(ir).filter(|taken| taken.source(ir) == dest);
    let is_put_back = taken.is_some_and(|taken| extracted_block(taken, ir) == inserted_block(op, ir));
    if is_put_back { Some(dest.into()) } else { fold_moves(*op, ir, constants) }
}

/// Slices what was inserted, if the slice lies inside it, or what it was inserted into, if they do not meet.
pub fn slice_of_insert(op: ExtractStridedSlice, b: &mut Builder) -> Option<()> {
    let insert = op.source(b).defined_by::<InsertStridedSlice>(b)?;
    let (wanted, written, value, dest) =
        (extracted_block(op, b), inserted_block(insert, b), insert.value_to_store(b), insert.dest(b));
    let pairs = || wanted.iter().zip(&written);
    if pairs().any(|(wanted, written)| wanted.end <= written.start || written.end <= wanted.start) {
        return (dest != op.source(b)).then(|| _ = op.set_source(b, dest));
    }
    let is_inside = pairs().all(|(wanted, written)| written.start <= wanted.start && wanted.end <= written.end);
    if !is_inside || sizes(b, value).len() != wanted.len() {
        return None;
    }
    let offsets: Vec<_> = pairs().map(|(wanted, written)| wanted.start - written.start).collect();
    replace_with(op, b, |b, ty| slice(b, value, &offsets, &dims(ty)))
}

/// Slices before broadcasting.
pub fn slice_of_broadcast(op: ExtractStridedSlice, b: &mut Builder) -> Option<()> {
    let source = op.source(b).defined_by::<Broadcast>(b)?.source(b);
    let (from, to, block) = (dims(source.ty(b)), dims(op.result(b).ty(b)), extracted_block(op, b));
    let added = to.len() - from.len();
    let along = |(axis, &dim): (usize, &Dim)| {
        if dim == Dim::UNIT { (0, dim) } else { (block[added + axis].start, to[added + axis]) }
    };
    let (offsets, shape): (Vec<_>, Vec<_>) = from.iter().enumerate().map(along).unzip();
    let source = if shape == from { source } else { slice(b, source, &offsets, &shape) };
    replace_with(op, b, |b, ty| Broadcast::emit(b, ty, source))
}

/// A slice that is one whole trailing part is a plain extraction.
pub fn slice_as_extract(op: ExtractStridedSlice, b: &mut Builder) -> Option<()> {
    let (source, offsets) = (op.source(b), op.offsets(b));
    let (from, to) = (dims(source.ty(b)), dims(op.result(b).ty(b)));
    let cut = from.iter().zip(&to).rposition(|(from, to)| from != to)? + 1;
    let depth = to.iter().position(|&dim| dim != Dim::UNIT).filter(|&depth| depth >= cut)?;
    let position: Vec<_> = offsets.iter().copied().chain(std::iter::repeat(0)).take(depth).collect();
    let part = Extract::at(b, source, &position);
    replace_with(op, b, |b, ty| ShapeCast::emit(b, ty, part))
}
