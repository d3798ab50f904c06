//! Turning views into arithmetic on offsets and strides.

use tahr_dialects::memref::{
    Alloc, Alloca, AssumeAlignment, Cast, CollapseShape, ExpandShape, ExtractAlignedPointerAsIndex,
    ExtractStridedMetadata, ReinterpretCast, SubView, Transpose,
};
use tahr_dialects::mixed::{self, Mixed};
use tahr_ir::{Builder, DYNAMIC, Ir, MemRefType, Op, Type, Value};
use tahr_rewrite::{Greedy, PassDef};

use super::geometry::{Geometry, INDEX};

pub(crate) static PASS: PassDef = PassDef::new(
    "expand-strided-metadata",
    "Turns subviews and changes of shape into index arithmetic and reinterpret_cast",
    |job| {
        let mut greedy = Greedy::default();
        greedy.add::<SubView>("expand_subview", expand_subview);
        greedy.add::<ExpandShape>("expand_split", expand_split);
        greedy.add::<CollapseShape>("expand_merge", expand_merge);
        greedy.add::<ExtractStridedMetadata>("resolve_metadata", resolve_metadata);
        greedy.add::<ExtractAlignedPointerAsIndex>("pointer_of_source", pointer_of_source);
        greedy.run(job);
        Ok(())
    },
);

/// What `memref` is a view of, if that has the same aligned pointer, element type and memory space.
fn same_buffer(memref: Value, ir: &Ir) -> Option<Value> {
    let op = memref.op(ir)?;
    let is_view = op.is::<ReinterpretCast>(ir)
        || op.is::<Cast>(ir)
        || op.is::<SubView>(ir)
        || op.is::<ExpandShape>(ir)
        || op.is::<CollapseShape>(ir)
        || op.is::<Transpose>(ir)
        || op.is::<ExtractStridedMetadata>(ir);
    is_view.then(|| op.operand(ir, 0)).filter(|&source| source != memref)
}

/// A memref in the same buffer as `memref` and the geometry of `memref`, if the op that defines it says more than a type.
fn known_geometry(b: &mut Builder, memref: Value) -> Option<(Value, Geometry)> {
    let (op, ty) = (memref.op(b)?, memref.ty(b));
    if let Some(cast) = op.cast::<ReinterpretCast>(b) {
        return Some((cast.source(b), Geometry::given(cast.slice(b)).sharpened(ty)));
    }
    if (op.is::<Alloc>(b) || op.is::<Alloca>(b)) && ty.as_memref()?.layout.is_none() {
        let sizes = mixed::merge(op.operand_group(b, 0), ty.shape()?);
        return Some((memref, Geometry::row_major(b, &INDEX, sizes)));
    }
    let source = (op.is::<Cast>(b) || op.is::<AssumeAlignment>(b)).then(|| op.operand(b, 0))?;
    source.ty(b).as_memref()?.strided_layout()?;
    let (buffer, geometry) = extract(b, source);
    Some((if op.is::<Cast>(b) { buffer } else { memref }, geometry.sharpened(ty)))
}

fn extract(b: &mut Builder, memref: Value) -> (Value, Geometry) {
    let parts = ExtractStridedMetadata::build(b, memref);
    let list = |values: &[Value]| values.iter().map(|&value| Mixed::from(value)).collect();
    let geometry =
        Geometry { offset: parts.offset(b).into(), sizes: list(parts.sizes(b)), strides: list(parts.strides(b)) };
    (parts.base_buffer(b), geometry.sharpened(memref.ty(b)))
}

/// Replaces a view of the op's first operand by a `reinterpret_cast` to the geometry that `derive` gives.
fn replace_view(op: Op, b: &mut Builder, derive: impl FnOnce(&mut Builder, Geometry) -> Geometry) -> Option<()> {
    let (source, ty) = (op.operand(b, 0), op.result(b).ty(b));
    // A reinterpret_cast takes a negative offset only as a value, so it cannot give a type that has one.
    let is_negative = |offset| offset < 0 && offset != DYNAMIC;
    if is_negative(ty.as_memref()?.strided_layout()?.offset) {
        return None;
    }
    let (buffer, geometry) = known_geometry(b, source).unwrap_or_else(|| extract(b, source));
    let mut slice = derive(b, geometry).sharpened(ty).into_slice();
    if is_negative(slice.offsets[0].or_dynamic()) {
        slice.offsets[0] = slice.offsets[0].materialize(b).into();
    }
    let view = ReinterpretCast::emit_slice(b, ty, buffer, &slice);
    b.replace(op, &[view]);
    Some(())
}

fn expand_subview(op: Op, b: &mut Builder) -> Option<()> {
    let view = op.cast::<SubView>(b)?;
    let (slice, kept) = (view.slice(b), view.kept_dimensions(b));
    replace_view(op, b, |b, source| source.sliced(b, &INDEX, &slice, &kept))
}

fn expand_split(op: Op, b: &mut Builder) -> Option<()> {
    let view = op.cast::<ExpandShape>(b)?;
    let (groups, sizes) = (view.reassociation(b).groups(), view.sizes(b));
    replace_view(op, b, |b, source| source.expanded(b, &INDEX, &groups, sizes))
}

fn expand_merge(op: Op, b: &mut Builder) -> Option<()> {
    let (groups, ty) = (op.cast::<CollapseShape>(b)?.reassociation(b).groups(), op.result(b).ty(b));
    replace_view(op, b, |b, source| source.collapsed(b, &INDEX, &groups, ty))
}

/// `memref`'s buffer as a memref of rank 0.
fn base_buffer(b: &mut Builder, memref: Value) -> Value {
    let ty = memref.ty(b);
    if ty.rank() == Some(0) && memref.defined_by::<ExtractStridedMetadata>(b).is_some() {
        return memref;
    }
    let base = MemRefType { shape: Vec::new(), element: ty.scalar(), layout: None, memory_space: ty.memory_space() };
    let slice = Geometry::row_major(b, &INDEX, Vec::new()).into_slice();
    ReinterpretCast::emit_slice(b, Type::from(base), memref, &slice)
}

fn resolve_metadata(op: Op, b: &mut Builder) -> Option<()> {
    let source = op.operand(b, 0);
    let (buffer, geometry) = known_geometry(b, source)?;
    let mut parts = vec![base_buffer(b, buffer)];
    parts.extend(
        [geometry.offset].into_iter().chain(geometry.sizes).chain(geometry.strides).map(|index| index.materialize(b)),
    );
    b.replace(op, &parts);
    Some(())
}

fn pointer_of_source(op: Op, b: &mut Builder) -> Option<()> {
    let source = same_buffer(op.operand(b, 0), b)?;
    b.set_operand(op, 0, source);
    Some(())
}
