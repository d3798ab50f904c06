//! Making accesses through views go to the memrefs behind them.

use tahr_dialects::memref::{
    AtomicRMW, CollapseShape, Dim, ExpandShape, Load, Prefetch, Slice, Store, SubView, Transpose, cast_to,
};
use tahr_dialects::mixed::Mixed;
use tahr_dialects::{arith, vector};
use tahr_ir::{Builder, Op, Value};
use tahr_rewrite::{Greedy, PassDef};

use super::geometry::INDEX;

pub(crate) static PASS: PassDef =
    PassDef::new("fold-memref-alias-ops", "Makes loads and stores through views use the views' sources", |job| {
        let mut greedy = Greedy::default();
        greedy.add::<Load>("bypass_view", bypass_view::<0>).add::<Prefetch>("bypass_view", bypass_view::<0>);
        greedy.add::<Store>("bypass_view", bypass_view::<1>).add::<AtomicRMW>("bypass_view", bypass_view::<1>);
        greedy.add::<vector::Load>("bypass_window", bypass_window::<0>);
        greedy.add::<vector::Store>("bypass_window", bypass_window::<1>);
        greedy.add::<SubView>("join_subviews", join_subviews);
        greedy.run(job);
        Ok(())
    });

/// For an op whose named operand at `MEMREF` is the memref, and whose next is the indices.
fn bypass_view<const MEMREF: usize>(op: Op, b: &mut Builder) -> Option<()> {
    let view = op.operand(b, MEMREF).op(b)?;
    let indices: Vec<_> = op.operand_group(b, MEMREF + 1).iter().map(|&index| Mixed::from(index).folded(b)).collect();
    let indices: Vec<_> = source_indices(b, view, &indices)?.into_iter().map(|index| index.materialize(b)).collect();
    let source = view.operand(b, 0);
    b.set_operand(op, MEMREF, source);
    b.set_operand_group(op, MEMREF + 1, &indices);
    Some(())
}

/// A vector covers neighbours along the last dimensions, so only a subview that keeps those as they are can go.
fn bypass_window<const MEMREF: usize>(op: Op, b: &mut Builder) -> Option<()> {
    let view = op.operand(b, MEMREF).defined_by::<SubView>(b)?;
    let (slice, kept) = (view.slice(b), view.kept_dimensions(b));
    let covered = if MEMREF == 0 { op.result(b) } else { op.operand(b, 0) }.ty(b).rank()?.max(1);
    let first = slice.strides.len().checked_sub(covered)?;
    let is_window = kept.ends_with(&Vec::from_iter(first..first + covered))
        && slice.strides[first..].iter().all(|&stride| stride == Mixed::Static(1));
    is_window.then(|| bypass_view::<MEMREF>(op, b))?
}

/// Where the element at `indices` of a view lies in its source; `None`, with nothing created, for another op.
fn source_indices(b: &mut Builder, view: Op, indices: &[Mixed]) -> Option<Vec<Mixed>> {
    if let Some(view) = view.cast::<SubView>(b) {
        let (Slice { mut offsets, strides, .. }, kept) = (view.slice(b), view.kept_dimensions(b));
        for (d, &index) in kept.into_iter().zip(indices) {
            offsets[d] = INDEX.step(b, offsets[d], index, strides[d]);
        }
        return Some(offsets);
    }
    if let Some(view) = view.cast::<Transpose>(b) {
        let mut source = indices.to_vec();
        view.order(b).into_iter().zip(indices).for_each(|(d, &index)| source[d] = index);
        return Some(source);
    }
    if let Some(view) = view.cast::<ExpandShape>(b) {
        let (groups, sizes) = (view.reassociation(b).groups(), view.sizes(b));
        let join =
            |group: std::ops::Range<usize>| group.fold(0.into(), |outer, d| INDEX.step(b, indices[d], outer, sizes[d]));
        return Some(groups.into_iter().map(join).collect());
    }
    let view = view.cast::<CollapseShape>(b)?;
    let (source, shape) = (view.src(b), view.src(b).ty(b).shape()?);
    let mut digits = vec![Mixed::Static(0); shape.len()];
    for (group, &index) in view.reassociation(b).groups().into_iter().zip(indices) {
        let mut rest = index.materialize(b);
        for d in group.clone().skip(1).rev() {
            let size = size_of(b, source, d);
            digits[d] = arith::RemSI::emit(b, rest, size).into();
            rest = arith::DivSI::emit(b, rest, size);
        }
        digits[group.start] = rest.into();
    }
    Some(digits)
}

fn size_of(b: &mut Builder, memref: Value, dimension: usize) -> Value {
    let dimension = arith::index(b, dimension as i64);
    Dim::emit(b, memref, dimension)
}

fn join_subviews(op: Op, b: &mut Builder) -> Option<()> {
    let inner = op.cast::<SubView>(b)?;
    let outer = inner.source(b).defined_by::<SubView>(b).filter(|&outer| outer != inner)?;
    let (part, kept, ty) = (inner.slice(b), outer.kept_dimensions(b), op.result(b).ty(b));
    let (source, mut whole) = (outer.source(b), outer.slice(b));
    for (position, &d) in kept.iter().enumerate() {
        whole.offsets[d] = INDEX.step(b, whole.offsets[d], part.offsets[position], whole.strides[d]);
        whole.strides[d] = INDEX.mul(b, whole.strides[d], part.strides[position]);
        whole.sizes[d] = part.sizes[position];
    }
    // A part that is empty, or never used, may lie outside the source. That verifies only if it does not show.
    while let Some(d) = whole.overrun_dimension(source.ty(b).shape()?) {
        whole.offsets[d] = whole.offsets[d].materialize(b).into();
    }
    let left = inner.kept_dimensions(b).into_iter().map(|position| kept[position]);
    let joined = SubView::result_type(source.ty(b), &whole, left).expect("the source of a subview has strides");
    let view = SubView::emit_slice(b, joined, source, &whole);
    let view = cast_to(b, view, ty);
    b.replace(op, &[view]);
    Some(())
}
