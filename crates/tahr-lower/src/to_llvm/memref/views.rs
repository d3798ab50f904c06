//! Views of ranked memrefs: new descriptors for the same buffer.

use tahr_dialects::llvm;
use tahr_dialects::memref::{
    AssumeAlignment, CollapseShape, DistinctObjects, ExpandShape, ReinterpretCast, Slice, SubView, Transpose, View,
};
use tahr_dialects::mixed;
use tahr_ir::{Attr, Builder, Op, Type, Value};
use tahr_rewrite::{Conversion, Converter};

use super::convert_indices;
use super::query::pointers;
use crate::memref::geometry::{Geometry, LLVM};
use crate::to_llvm::descriptor::{Descriptor, Parts};
use crate::to_llvm::offsets;

pub(super) fn populate(conversion: &mut Conversion) {
    conversion.add(subview).add(expand_shape).add(collapse_shape).add(transpose).add(reinterpret_cast).add(view);
    conversion.add(assume_alignment).add(|op: DistinctObjects, b, c| {
        let descriptors = c.operands(b, op)?;
        c.replace(b, op, &descriptors)
    });
}

/// Replaces the result of `op` by the descriptor with these pointers: the one to free, and the aligned one.
pub(super) fn replace_by_descriptor(
    op: impl Into<Op>,
    b: &mut Builder,
    c: &mut Converter,
    [allocated, aligned]: [Value; 2],
    geometry: Geometry,
) -> Option<()> {
    let op = op.into();
    let ty = op.result(b).ty(b);
    c.ty(ty)?;
    let Geometry { offset, sizes, strides } = geometry.sharpened(ty);
    let descriptor = Parts { allocated, aligned, offset, sizes, strides }.pack(b);
    c.replace(b, op, &[descriptor])
}

/// The pointers and the geometry of the op's first operand.
pub(super) fn source_of(op: Op, b: &mut Builder, c: &mut Converter) -> Option<([Value; 2], Geometry)> {
    let Parts { allocated, aligned, offset, sizes, strides } = Descriptor::of(b, c, op.operand(b, 0))?.parts(b);
    Some(([allocated, aligned], Geometry { offset, sizes, strides }))
}

fn convert_slice(b: &mut Builder, c: &mut Converter, slice: Slice) -> Option<Slice> {
    let mut convert = |list: &[_]| convert_indices(b, c, list);
    Some(Slice { offsets: convert(&slice.offsets)?, sizes: convert(&slice.sizes)?, strides: convert(&slice.strides)? })
}

fn subview(op: SubView, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let ((pointers, source), slice) = (source_of(*op, b, c)?, convert_slice(b, c, op.slice(b))?);
    let geometry = source.sliced(b, &LLVM, &slice, &op.kept_dimensions(b));
    replace_by_descriptor(op, b, c, pointers, geometry)
}

fn expand_shape(op: ExpandShape, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let ((pointers, source), sizes) = (source_of(*op, b, c)?, convert_indices(b, c, &op.sizes(b))?);
    let geometry = source.expanded(b, &LLVM, &op.reassociation(b).groups(), sizes);
    replace_by_descriptor(op, b, c, pointers, geometry)
}

fn collapse_shape(op: CollapseShape, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let (pointers, source) = source_of(*op, b, c)?;
    let geometry = source.collapsed(b, &LLVM, &op.reassociation(b).groups(), op.result(b).ty(b));
    replace_by_descriptor(op, b, c, pointers, geometry)
}

fn transpose(op: Transpose, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let (pointers, source) = source_of(*op, b, c)?;
    let geometry = source.permuted(&op.order(b));
    replace_by_descriptor(op, b, c, pointers, geometry)
}

fn reinterpret_cast(op: ReinterpretCast, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let (pointers, slice) = (pointers(b, c, op.source(b))?, convert_slice(b, c, op.slice(b))?);
    replace_by_descriptor(op, b, c, pointers, Geometry::given(slice))
}

fn view(op: View, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let ([allocated, aligned], shift) = (pointers(b, c, op.source(b))?, c.value(b, op.byte_shift(b))?);
    let sizes = convert_indices(b, c, &mixed::merge(op.sizes(b), op.result(b).ty(b).shape()?))?;
    let (start, geometry) =
        (offsets::advance(b, aligned, Type::i8(), shift.into()), Geometry::row_major(b, &LLVM, sizes));
    replace_by_descriptor(op, b, c, [allocated, start], geometry)
}

fn assume_alignment(op: AssumeAlignment, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let descriptor = Descriptor::of(b, c, op.memref(b))?;
    let (always, bytes) = (llvm::constant_int(b, Type::i1(), 1), llvm::constant_index(b, op.alignment(b).into()));
    let first = descriptor.address(b, &[]);
    let assumption = llvm::Assume::build(b, always, &[first, bytes]).set_op_bundle_sizes(b, [2]);
    assumption.set_op_bundle_tags(b, Attr::array([Attr::string("align")]).as_array());
    c.replace(b, op, &[descriptor.value()])
}
