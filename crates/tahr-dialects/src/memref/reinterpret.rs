//! Views that describe a buffer anew: with other strides, another shape or another element type.

use tahr_ir::constraints::{ANY_MEMREF, MEMREF, SIGNLESS_OR_INDEX};
use tahr_ir::{
    AffineMap, Attr, Builder, DYNAMIC, DenseI64, Directive, Folded, Ir, Result, StridedLayout, Type, TypeConstraint,
    Value, ensure, ops,
};

use super::alloc::with_constant_sizes;
use super::cast::ranked_cast_source;
use super::layout::{STRIDED, facts, view_type};
use super::slice::known;
use super::{
    Cast, DIALECT, ExtractStridedMetadata, Slice, SubView, ViewLike, is_castable, ranked, replace_by_cast,
    verify_dynamic_sizes, verify_row_major, verify_same_element, verify_same_space,
};
use crate::mixed::{self, Mixed};

const BYTES: TypeConstraint = TypeConstraint::new("a memref of i8 with rank 1", |ty| {
    ty.as_memref().is_some_and(|memref| memref.shape.len() == 1 && memref.element == Type::i8())
});
const SIZES: TypeConstraint = TypeConstraint::new("a memref of integers or indices with rank 1", |ty| {
    ty.as_memref().is_some_and(|memref| memref.shape.len() == 1 && SIGNLESS_OR_INDEX.accepts(memref.element))
});

static BARE_MAP: Directive = Directive {
    parse: |p, fields| p.affine_map().map(|map| fields.set_property(0, map.intern())),
    print: |p, fields| fields.property::<&AffineMap>(0).into_iter().for_each(|map| p.affine_map(map)),
};

ops! {
    /// Gives a memref's buffer a new offset, sizes and strides. The source's own play no part.
    op ReinterpretCast = "memref.reinterpret_cast" {
        operands: { source: ANY_MEMREF, offsets* = Type::index(), sizes* = Type::index(), strides* = Type::index() },
        results: { result: STRIDED },
        properties: { static_offsets: DenseI64, static_sizes: DenseI64, static_strides: DenseI64 },
        traits: [Pure],
        format: "$source `to` `offset` `` `:` custom<mixed::SQUARE>($offsets, $static_offsets) `` `,` \
                 `sizes` `` `:` custom<mixed::SQUARE>($sizes, $static_sizes) `` `,` \
                 `strides` `` `:` custom<mixed::SQUARE>($strides, $static_strides) \
                 attr-dict `:` type($source) `to` type($result)",
        names: "reinterpret_cast",
        verify: verify_reinterpret,
        fold: fold_reinterpret,
        canonicalize: [reinterpret_earlier_view, undo_metadata_extraction, make_layout_static],
        interfaces: [ViewLike::FIRST],
    }

    /// Gives the elements of a row-major memref the shape that is stored in another.
    op Reshape = "memref.reshape" {
        operands: { source: ANY_MEMREF, shape: SIZES },
        results: { result: ANY_MEMREF },
        effects: [read(shape)],
        format: "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)",
        names: "reshape",
        verify: verify_reshape,
        interfaces: [ViewLike::FIRST],
    }

    /// A view with the dimensions in another order.
    op Transpose = "memref.transpose" {
        operands: { source: STRIDED },
        results: { result: STRIDED },
        properties: { permutation: &'static AffineMap },
        traits: [Pure],
        format: "$source custom<BARE_MAP>($permutation) attr-dict `:` type($source) `to` type($result)",
        names: "transpose",
        verify: verify_transpose,
        fold: fold_transpose,
        canonicalize: [join_transposes],
        interfaces: [ViewLike::FIRST],
    }

    /// Sees bytes, from some byte on, as a row-major memref of any element type.
    op View = "memref.view" {
        operands: { source: BYTES, byte_shift = Type::index(), sizes* = Type::index() },
        results: { result: MEMREF },
        traits: [Pure],
        format: "$source `[` $byte_shift `]` `` `[` $sizes `]` attr-dict `:` type($source) `to` type($result)",
        names: "view",
        verify: verify_view,
        fold: fold_view,
        canonicalize: [make_view_static, view_of_cast],
        interfaces: [ViewLike::FIRST],
    }
}

impl ReinterpretCast {
    /// Creates the op for `slice`, which has a single offset, with the result type `ty`.
    pub fn emit_slice(b: &mut Builder, ty: Type, source: Value, slice: &Slice) -> Value {
        let [offsets, sizes, strides] = [&slice.offsets, &slice.sizes, &slice.strides].map(|list| mixed::split(list));
        Self::emit(b, ty, source, &offsets.0, &sizes.0, &strides.0, offsets.1, sizes.1, strides.1)
    }

    /// The one offset, and the sizes and strides.
    pub fn slice(self, ir: &Ir) -> Slice {
        Slice::of(*self, ir)
    }
}

impl Transpose {
    /// For each dimension of the result, the dimension of the source that it is.
    pub fn order(self, ir: &Ir) -> Vec<usize> {
        self.permutation(ir).as_projected_permutation().expect("the transpose verifies")
    }
}

/// A slice's offset, sizes and strides in one list.
fn indices(slice: &Slice) -> Vec<Mixed> {
    [&slice.offsets[..], &slice.sizes, &slice.strides].concat()
}

fn verify_reinterpret(op: ReinterpretCast, ir: &Ir) -> Result {
    let (source, result) = (op.source(ir), op.result(ir));
    let (ty, rank) = (result.ty(ir), ranked(result, ir).shape.len());
    Slice::verify(*op, ir, 1, rank)?;
    verify_same_space(*op, ir, source, result)?;
    verify_same_element(*op, ir, source, result)?;
    for (position, (fact, index)) in facts(ty).into_iter().flatten().zip(indices(&op.slice(ir))).enumerate() {
        let what = || match position {
            0 => "the offset".into(),
            _ if position <= rank => format!("size #{}", position - 1),
            _ => format!("stride #{}", position - 1 - rank),
        };
        ensure!(fact == DYNAMIC || index == Mixed::Static(fact), op, ir, "needs {} to be {fact}, as in {ty}", what());
    }
    Ok(())
}

fn fold_reinterpret(op: ReinterpretCast, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
    let ty = op.result(ir).ty(ir);
    (op.source(ir).ty(ir) == ty && !facts(ty)?.contains(&DYNAMIC)).then(|| op.source(ir).into())
}

fn reinterpret_earlier_view(op: ReinterpretCast, b: &mut Builder) -> Option<()> {
    let view = op.source(b).op(b)?;
    let starts_at_zero = |subview: SubView| subview.slice(b).offsets.iter().all(|offset| offset.constant(b) == Some(0));
    let is_skipped = view.is::<ReinterpretCast>(b) || view.is::<Cast>(b) || view.cast(b).is_some_and(starts_at_zero);
    let source = is_skipped.then(|| view.operand(b, 0)).filter(|&source| source != op.source(b))?;
    op.set_source(b, source);
    Some(())
}

/// Putting a memref together from its own parts gives that memref; with other parts, it can stand for its buffer.
fn undo_metadata_extraction(op: ReinterpretCast, b: &mut Builder) -> Option<()> {
    let parts = op.source(b).defined_by::<ExtractStridedMetadata>(b)?;
    let (whole, ty, given) = (parts.source(b), op.result(b).ty(b), indices(&op.slice(b)));
    let own =
        facts(whole.ty(b))?.into_iter().zip(&parts.results(b)[1..]).map(|(fact, &part)| Mixed::or_else(fact, || part));
    if own.eq(given.iter().map(|index| index.folded(b))) && is_castable(whole.ty(b), ty) {
        replace_by_cast(op, b, whole);
    } else {
        op.set_source(b, whole);
    }
    Some(())
}

fn make_layout_static(op: ReinterpretCast, b: &mut Builder) -> Option<()> {
    let (mut slice, source, result) = (op.slice(b), op.source(b), op.result(b));
    slice.fold_constants(b).then_some(())?;
    let layout = StridedLayout { strides: known(&slice.strides), offset: slice.offsets[0].or_dynamic() };
    let ty = view_type(ranked(result, b), known(&slice.sizes), Some(layout));
    let view = ReinterpretCast::emit_slice(b, ty, source, &slice);
    replace_by_cast(op, b, view);
    Some(())
}

fn verify_reshape(op: Reshape, ir: &Ir) -> Result {
    let (source, result) = (op.source(ir), op.result(ir));
    verify_same_element(*op, ir, source, result)?;
    verify_row_major(*op, ir, source)?;
    verify_row_major(*op, ir, result)?;
    let (ty, length) = (result.ty(ir), ranked(op.shape(ir), ir).shape[0]);
    let fits = ty.rank().is_none_or(|rank| rank as i64 == length);
    ensure!(fits, op, ir, "needs a shape whose static length is the rank of {ty}, not {}", op.shape(ir).ty(ir));
    Ok(())
}

fn verify_transpose(op: Transpose, ir: &Ir) -> Result {
    let (source, map) = (ranked(op.source(ir), ir), op.permutation(ir));
    let rank = source.shape.len();
    let order = map.as_projected_permutation().filter(|order| order.len() == rank && map.dims() == rank);
    let order = order.ok_or_else(|| op.error(ir, format_args!("needs a map that permutes {rank} dimensions")))?;
    let StridedLayout { strides, offset } = source.strided_layout().expect("the source has strides");
    let (shape, strides) = order.iter().map(|&d| (source.shape[d], strides[d])).unzip();
    let (wanted, ty) = (view_type(source, shape, Some(StridedLayout { strides, offset })), op.result(ir).ty(ir));
    verify_same_element(*op, ir, op.source(ir), op.result(ir))?;
    verify_same_space(*op, ir, op.source(ir), op.result(ir))?;
    ensure!(facts(wanted) == facts(ty), op, ir, "gives {wanted}, not {ty}");
    Ok(())
}

fn fold_transpose(op: Transpose, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
    let source = op.source(ir);
    (op.permutation(ir).is_identity() && source.ty(ir) == op.result(ir).ty(ir)).then(|| source.into())
}

fn join_transposes(op: Transpose, b: &mut Builder) -> Option<()> {
    let first = op.source(b).defined_by::<Transpose>(b).filter(|&first| first != op)?;
    let (source, map) = (first.source(b), op.permutation(b).compose(first.permutation(b)));
    op.set_source(b, source).set_permutation(b, map.intern());
    Some(())
}

fn verify_view(op: View, ir: &Ir) -> Result {
    let (source, result) = (op.source(ir), op.result(ir));
    verify_row_major(*op, ir, source)?;
    verify_row_major(*op, ir, result)?;
    verify_same_space(*op, ir, source, result)?;
    verify_dynamic_sizes(*op, ir, result, op.sizes(ir))
}

fn fold_view(op: View, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
    let source = op.source(ir);
    let is_same = source.ty(ir) == op.result(ir).ty(ir) && op.sizes(ir).is_empty();
    (is_same && op.byte_shift(ir).constant_int(ir) == Some(0)).then(|| source.into())
}

fn make_view_static(op: View, b: &mut Builder) -> Option<()> {
    let (source, shift, result) = (op.source(b), op.byte_shift(b), op.result(b));
    let (ty, sizes) = with_constant_sizes(ranked(result, b), op.sizes(b), b)?;
    let view = View::emit(b, ty, source, shift, &sizes);
    replace_by_cast(op, b, view);
    Some(())
}

fn view_of_cast(op: View, b: &mut Builder) -> Option<()> {
    let source = ranked_cast_source(op.source(b), b).filter(|&source| ranked(source, b).layout.is_none())?;
    op.set_source(b, source);
    Some(())
}
