//! Asking a memref for its rank, sizes, strides and address.

use tahr_ir::constraints::{ANY_MEMREF, MEMREF};
use tahr_ir::interfaces::Speculation;
use tahr_ir::{
    Attr, Builder, DYNAMIC, Folded, InsertPoint, Ir, OpState, Result, Type, TypeConstraint, Value, ensure, ops,
};

use super::cast::sharper_cast_source;
use super::layout::{STRIDED, facts, view_type};
use super::{Alloc, Alloca, DIALECT, Load, Reshape, SubView, View, ViewLike, absorb_casts_if, ranked};
use crate::arith::IndexCast;
use crate::mixed::{self, Mixed};

const WITH_DIMENSIONS: TypeConstraint =
    TypeConstraint::new("a memref whose rank is not 0", |ty| ty.is_memref() && ty.rank() != Some(0));

ops! {
    /// The size of one dimension.
    op Dim = "memref.dim" {
        operands: { source: WITH_DIMENSIONS, index = Type::index() },
        results: { result = Type::index() },
        traits: [NoMemoryEffect],
        format: "attr-dict $source `,` $index `:` type($source)",
        names: "dim",
        fold: fold_dim,
        canonicalize: [measure_before_cast, read_reshaped_size],
        interfaces: [Speculation(|op, ir| Dim(op).dimension(ir).is_some())],
    }

    /// The number of dimensions.
    op Rank = "memref.rank" {
        operands: { memref: ANY_MEMREF },
        results: { result = Type::index() },
        traits: [Pure],
        format: "$memref attr-dict `:` type($memref)",
        fold: |op: Rank, ir: &Ir, _| Some(Attr::index(op.memref(ir).ty(ir).rank()? as i64).into()),
    }

    /// The address from which a memref's offset counts.
    op ExtractAlignedPointerAsIndex = "memref.extract_aligned_pointer_as_index" {
        operands: { source: ANY_MEMREF },
        results: { aligned_pointer = Type::index() },
        traits: [Pure],
        format: "$source `:` type($source) `->` type($aligned_pointer) attr-dict",
        names: "intptr",
    }

    /// Takes a memref apart into its buffer, offset, sizes and strides.
    op ExtractStridedMetadata = "memref.extract_strided_metadata" {
        operands: { source: STRIDED },
        results: { base_buffer: MEMREF, offset = Type::index(), sizes* = Type::index(), strides* = Type::index() },
        traits: [Pure],
        infer: infer_metadata,
        format: "$source `:` type($source) `->` type(results) attr-dict",
        verify: verify_metadata,
        canonicalize: [use_static_metadata, metadata_of_cast],
        interfaces: [ViewLike::FIRST],
    }
}

impl Dim {
    /// The dimension that is asked for, if it is a constant and the memref is known to have it.
    pub fn dimension(self, ir: &Ir) -> Option<usize> {
        let rank = self.source(ir).ty(ir).rank()?;
        usize::try_from(self.index(ir).constant_int(ir)?).ok().filter(|&dimension| dimension < rank)
    }
}

/// The sizes that the op which defines `memref` was given.
fn given_sizes(memref: Value, ir: &Ir) -> Option<Vec<Mixed>> {
    let op = memref.op(ir)?;
    if let Some(subview) = op.cast::<SubView>(ir) {
        let sizes = subview.slice(ir).sizes;
        return Some(subview.kept_dimensions(ir).into_iter().map(|dimension| sizes[dimension]).collect());
    }
    let is_allocation = op.is::<Alloc>(ir) || op.is::<Alloca>(ir);
    let values = if is_allocation { op.operand_group(ir, 0) } else { op.cast::<View>(ir)?.sizes(ir) };
    Some(mixed::merge(values, memref.ty(ir).shape()?))
}

fn fold_dim(op: Dim, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
    let (source, dimension) = (op.source(ir), op.dimension(ir)?);
    match ranked(source, ir).shape[dimension] {
        DYNAMIC => Some(given_sizes(source, ir)?[dimension].into()),
        size => Some(Attr::index(size).into()),
    }
}

/// An unranked memref may have been cast from one of rank 0, if the `dim` then never runs.
fn measure_before_cast(op: Dim, b: &mut Builder) -> Option<()> {
    absorb_casts_if(*op, b, |ty| WITH_DIMENSIONS.accepts(ty))
}

/// The load goes right after the reshape, since the buffer with the shape may change later. It must be in bounds
/// there, though the `dim` may never run.
fn read_reshaped_size(op: Dim, b: &mut Builder) -> Option<()> {
    let (reshape, index) = (op.source(b).defined_by::<Reshape>(b)?, op.index(b));
    let block = reshape.block(b);
    let is_ready = index.block(b) == block && index.op(b).is_none_or(|definition| definition.is_before(b, *reshape));
    let dimension = op.dimension(b);
    if dimension.is_none() && !(is_ready && op.block(b) == block) {
        return None;
    }
    let (shape, point) = (reshape.shape(b), InsertPoint::after(b, *reshape));
    let b = &mut b.at(point);
    let index = dimension.map_or(index, |dimension| Mixed::Static(dimension as i64).materialize(b));
    let mut size = Load::emit(b, shape, &[index]);
    if !size.ty(b).is_index() {
        size = IndexCast::emit(b, Type::index(), size);
    }
    b.replace(op, &[size]);
    Some(())
}

fn metadata_types(source: Type) -> Option<Vec<Type>> {
    let source = source.as_memref()?;
    let mut types = vec![Type::index(); 2 + 2 * source.shape.len()];
    types[0] = view_type(source, Vec::new(), None);
    Some(types)
}

fn infer_metadata(state: &OpState, ir: &Ir) -> Result<Vec<Type>, String> {
    state.operands.first().and_then(|source| metadata_types(source.ty(ir))).ok_or("needs a ranked memref".into())
}

fn verify_metadata(op: ExtractStridedMetadata, ir: &Ir) -> Result {
    let source = op.source(ir).ty(ir);
    let wanted = metadata_types(source).unwrap_or_default();
    let fits = wanted == ir.types(op.results(ir));
    ensure!(fits, op, ir, "must give {} and {} indices for {source}", wanted[0], wanted.len() - 1);
    Ok(())
}

fn use_static_metadata(op: ExtractStridedMetadata, b: &mut Builder) -> Option<()> {
    let parts = op.results(b)[1..].iter().copied().zip(facts(op.source(b).ty(b))?);
    let known: Vec<_> = parts.filter(|(part, fact)| *fact != DYNAMIC && !part.is_unused(b)).collect();
    for &(part, fact) in &known {
        let constant = Mixed::Static(fact).materialize(b);
        b.replace_uses(part, constant);
    }
    (!known.is_empty()).then_some(())
}

fn metadata_of_cast(op: ExtractStridedMetadata, b: &mut Builder) -> Option<()> {
    let source = sharper_cast_source(op.source(b), b)?;
    op.set_source(b, source);
    Some(())
}
