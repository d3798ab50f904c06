//! A regular part of a memref.

use rustc_hash::FxHashSet;
use tahr_ir::constraints::MEMREF;
use tahr_ir::{Attr, Builder, DenseI64, Folded, Ir, Result, StridedLayout, Type, Value, ensure, ops};

use super::cast::sharper_cast_source;
use super::layout::{STRIDED, layout_of, product, sum, view_type};
use super::{DIALECT, Slice, ViewLike, is_castable, ranked, replace_by_cast, verify_same_element, verify_same_space};
use crate::mixed::{self, Mixed};

ops! {
    /// A view of every `stride`-th element from `offset` on, `size` of them, along each dimension. Dimensions of size 1
    /// may be left out of the result.
    op SubView = "memref.subview" {
        operands: { source: STRIDED, offsets* = Type::index(), sizes* = Type::index(), strides* = Type::index() },
        results: { result: MEMREF },
        properties: { static_offsets: DenseI64, static_sizes: DenseI64, static_strides: DenseI64 },
        traits: [Pure],
        format: "$source `` custom<mixed::SQUARE>($offsets, $static_offsets) custom<mixed::SQUARE>($sizes, $static_sizes) \
                 custom<mixed::SQUARE>($strides, $static_strides) attr-dict `:` type($source) `to` type($result)",
        names: "subview",
        verify: verify_subview,
        fold: fold_whole,
        canonicalize: [cast_whole, make_slice_static, subview_of_cast],
        interfaces: [ViewLike::FIRST],
    }
}

impl SubView {
    /// Creates the view of `slice` with the result type `ty`.
    pub fn emit_slice(b: &mut Builder, ty: Type, source: Value, slice: &Slice) -> Value {
        let [offsets, sizes, strides] = [&slice.offsets, &slice.sizes, &slice.strides].map(|list| mixed::split(list));
        Self::emit(b, ty, source, &offsets.0, &sizes.0, &strides.0, offsets.1, sizes.1, strides.1)
    }

    /// The type of a view of `source` that has the dimensions in `kept`, or `None` if `source` has no strides.
    pub fn result_type(source: Type, slice: &Slice, kept: impl IntoIterator<Item = usize>) -> Option<Type> {
        let layout = layout_of(source)?;
        let steps = slice.offsets.iter().zip(&layout.strides).map(|(offset, &step)| product(offset.or_dynamic(), step));
        let offset = steps.fold(layout.offset, sum);
        let dimension =
            |d: usize| (slice.sizes[d].or_dynamic(), product(layout.strides[d], slice.strides[d].or_dynamic()));
        let (shape, strides) = kept.into_iter().map(dimension).unzip();
        Some(view_type(source.as_memref()?, shape, Some(StridedLayout { strides, offset })))
    }

    /// The offsets, sizes and strides, one of each for each dimension of the source.
    pub fn slice(self, ir: &Ir) -> Slice {
        Slice::of(*self, ir)
    }

    /// For each dimension of the result, the dimension of the source that it is.
    pub fn kept_dimensions(self, ir: &Ir) -> Vec<usize> {
        let whole = self.unreduced_type(ir);
        whole.and_then(|whole| match_dimensions(whole, self.result(ir).ty(ir))).expect("the subview verifies")
    }

    fn unreduced_type(self, ir: &Ir) -> Option<Type> {
        let slice = self.slice(ir);
        Self::result_type(self.source(ir).ty(ir), &slice, 0..slice.sizes.len())
    }
}

/// Finds the dimensions of `whole` that are left in `reduced`. Of equal dimensions of size 1, the first are dropped.
fn match_dimensions(whole: Type, reduced: Type) -> Option<Vec<usize>> {
    let dimensions = |ty: Type| Some(ty.shape()?.iter().copied().zip(layout_of(ty)?.strides).collect::<Vec<_>>());
    let (mut wanted, mut kept) = (dimensions(reduced)?, Vec::new());
    for (position, dimension) in dimensions(whole)?.into_iter().enumerate().rev() {
        if wanted.pop_if(|last| *last == dimension).is_some() {
            kept.push(position);
        } else if dimension.0 != 1 {
            return None;
        }
    }
    kept.reverse();
    wanted.is_empty().then_some(kept)
}

fn verify_subview(op: SubView, ir: &Ir) -> Result {
    let (source, result) = (op.source(ir), op.result(ir));
    let shape = &ranked(source, ir).shape;
    Slice::verify(*op, ir, shape.len(), shape.len())?;
    verify_same_space(*op, ir, source, result)?;
    verify_same_element(*op, ir, source, result)?;
    let (whole, ty) = (op.unreduced_type(ir).expect("the source has strides"), result.ty(ir));
    let offset = |ty| layout_of(ty).map(|layout| layout.offset);
    let fits = offset(whole) == offset(ty) && match_dimensions(whole, ty).is_some();
    ensure!(fits, op, ir, "gives {whole}, or that without some dimensions of size 1, but not {ty}");
    match op.slice(ir).overrun_dimension(shape) {
        Some(d) => Err(op.error(ir, format_args!("runs past the {} elements of dimension {d}", shape[d]))),
        None => Ok(()),
    }
}

/// Whether the result has exactly the elements and dimensions of the source.
fn is_whole(op: SubView, ir: &Ir) -> bool {
    let (source, slice) = (op.source(ir), op.slice(ir));
    let shape = &ranked(source, ir).shape;
    let all_are = |list: &[Mixed], number| list.iter().all(|index| index.constant(ir) == Some(number));
    let has_static_sizes = || slice.sizes.iter().zip(shape).all(|(size, &whole)| size.constant(ir) == Some(whole));
    let repeats_sizes = || source.defined_by::<SubView>(ir).is_some_and(|outer| outer.slice(ir).sizes == slice.sizes);
    op.result(ir).ty(ir).rank() == Some(shape.len())
        && all_are(&slice.offsets, 0)
        && all_are(&slice.strides, 1)
        && (has_static_sizes() || repeats_sizes())
}

fn fold_whole(op: SubView, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
    (op.source(ir).ty(ir) == op.result(ir).ty(ir) && is_whole(op, ir)).then(|| op.source(ir).into())
}

fn cast_whole(op: SubView, b: &mut Builder) -> Option<()> {
    let (source, ty) = (op.source(b), op.result(b).ty(b));
    (is_whole(op, b) && is_castable(source.ty(b), ty)).then(|| {
        replace_by_cast(op, b, source);
    })
}

/// Whether MLIR would take another dimension for one that is dropped. It goes by strides alone, and picks the first.
fn is_ambiguous(whole: Type, kept: &[usize]) -> Option<bool> {
    let (shape, strides) = (whole.shape()?, layout_of(whole)?.strides);
    let mut passed = FxHashSet::default();
    for (position, &d) in kept.iter().enumerate() {
        let dropped = d + 1..kept.get(position + 1).copied().unwrap_or(shape.len());
        if strides[dropped].iter().any(|stride| passed.contains(stride)) {
            return Some(true);
        }
        passed.extend((shape[d] == 1).then_some(strides[d]));
    }
    Some(false)
}

/// Replaces `op` by an equal view whose type may say more, unless that would not verify here or in MLIR.
fn replace_by_sharper(op: SubView, b: &mut Builder, source: Value, slice: &Slice) -> Option<()> {
    let (old_type, source_type) = (op.result(b).ty(b), source.ty(b));
    let (whole, kept) = (SubView::result_type(source_type, slice, 0..slice.sizes.len())?, op.kept_dimensions(b));
    let ty = SubView::result_type(source_type, slice, kept.iter().copied())?;
    let is_sound = slice.overrun_dimension(source_type.shape()?).is_none()
        && is_castable(ty, old_type)
        && !is_ambiguous(whole, &kept)?;
    is_sound.then(|| {
        let view = SubView::emit_slice(b, ty, source, slice);
        replace_by_cast(op, b, view);
    })
}

fn make_slice_static(op: SubView, b: &mut Builder) -> Option<()> {
    let (mut slice, source) = (op.slice(b), op.source(b));
    slice.fold_constants(b).then(|| replace_by_sharper(op, b, source, &slice))?
}

fn subview_of_cast(op: SubView, b: &mut Builder) -> Option<()> {
    let (source, slice) = (sharper_cast_source(op.source(b), b)?, op.slice(b));
    replace_by_sharper(op, b, source, &slice)
}
