//! Simplifying masks, and what is done to them.

use tahr_ir::{Attr, Builder, Folded, InsertPoint, Ir, Op, Type, Value};

use super::origin::Part;
use super::replace_with;
use super::slices::extracted_block;
use crate::arith;
use crate::mixed::Mixed;
use crate::vector::mask::bounded_dims;
use crate::vector::shape::{Dim, dims};
use crate::vector::{ConstantMask, CreateMask, Extract, ExtractStridedSlice, Mask, ShapeCast, Transpose, VScale};

/// Whether all lanes of a mask are set or all are clear, if either is known.
pub(super) fn filling(mask: Value, ir: &Ir) -> Option<bool> {
    mask.constant(ir)?.uniform()?.as_bool()
}

/// The bounds of the block in which a mask is set.
fn bounds_of(mask: Value, ir: &Ir) -> Option<Vec<Mixed>> {
    if let Some(constant) = mask.defined_by::<ConstantMask>(ir) {
        // Its bound for a scalable dimension is scaled too.
        let bounds = constant.mask_dim_sizes(ir);
        return (!mask.ty(ir).is_scalable()).then(|| bounds.iter().map(|&bound| Mixed::Static(bound)).collect());
    }
    Some(mask.defined_by::<CreateMask>(ir)?.bounds(ir).iter().map(|&bound| Mixed::Dynamic(bound)).collect())
}

fn replace_with_mask(op: impl Into<Op>, b: &mut Builder, bounds: &[Mixed]) -> Option<()> {
    replace_with(op, b, |b, ty| {
        let values: Vec<_> = bounds.iter().map(|bound| bound.materialize(b)).collect();
        CreateMask::emit(b, ty, &values)
    })
}

fn filled(ty: Type, is_set: bool) -> Attr {
    Attr::bool(is_set).splat_to(ty)
}

pub fn fold_constant_mask(op: ConstantMask, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
    let (bounds, ty) = (op.mask_dim_sizes(ir), op.result(ir).ty(ir));
    let is_full = bounds.iter().copied().eq(bounded_dims(ty).iter().map(|dim| dim.size));
    (is_full || bounds.contains(&0)).then(|| filled(ty, is_full).into())
}

/// The factor of a value that is a constant times `vector.vscale`.
fn vscale_factor(value: Value, ir: &Ir) -> Option<i64> {
    let is_vscale = |value: Value| value.defined_by::<VScale>(ir).is_some();
    if is_vscale(value) {
        return Some(1);
    }
    let product = value.defined_by::<arith::MulI>(ir)?;
    let (lhs, rhs) = (product.lhs(ir), product.rhs(ir));
    let factor = [(lhs, rhs), (rhs, lhs)].into_iter().find(|pair| is_vscale(pair.0))?.1.constant_int(ir)?;
    // A larger one might wrap.
    (factor <= i32::MAX.into()).then_some(factor)
}

pub fn make_mask_constant(op: CreateMask, b: &mut Builder) -> Option<()> {
    let (values, dims) = (op.bounds(b), bounded_dims(op.result(b).ty(b)));
    let known = |(&value, dim): (&Value, &Dim)| match dim.scalable {
        true => vscale_factor(value, b).filter(|&factor| factor >= dim.size).map(|_| dim.size),
        false => Some(value.constant_int(b)?.min(dim.size)),
    };
    let is_empty = values.iter().any(|value| value.constant_int(b).is_some_and(|bound| bound <= 0));
    let bounds =
        if is_empty { vec![0; dims.len()] } else { values.iter().zip(&dims).map(known).collect::<Option<_>>()? };
    replace_with(op, b, |b, ty| ConstantMask::emit(b, ty, bounds))
}

/// A part of a mask is empty, or else the mask of the remaining bounds.
pub fn extract_from_mask(op: Extract, b: &mut Builder) -> Option<()> {
    let part = Part::of(op, b).filter(|part| !part.is_poison())?;
    let (bounds, shape) = (bounds_of(part.whole, b)?, dims(part.whole.ty(b)));
    let is_inside = |((index, bound), dim): ((&Mixed, &Mixed), &Dim)| match (index.constant(b), bound.constant(b)?) {
        (Some(index), bound) => Some(index < bound),
        (None, bound) => (bound >= dim.size && !dim.scalable).then_some(true),
    };
    let leading: Vec<_> = part.position.iter().zip(&bounds).zip(&shape).map(is_inside).collect();
    let is_set = !leading.contains(&Some(false));
    if shape.is_empty() || (is_set && leading.contains(&None)) {
        return None;
    }
    if is_set && leading.len() < bounds.len() {
        return replace_with_mask(op, b, &bounds[leading.len()..]);
    }
    replace_with(op, b, |b, ty| arith::constant(b, filled(ty, is_set)))
}

pub fn slice_of_mask(op: ExtractStridedSlice, b: &mut Builder) -> Option<()> {
    let mut bounds = bounds_of(op.source(b), b)?;
    for (bound, range) in bounds.iter_mut().zip(extracted_block(op, b)).filter(|pair| pair.1.start != 0) {
        *bound = match *bound {
            Mixed::Static(bound) => Mixed::Static(bound - range.start),
            Mixed::Dynamic(bound) => {
                // Without the maximum, a very negative bound would wrap round to a large one.
                let start = arith::index(b, range.start);
                let end = arith::MaxSI::emit(b, bound, start);
                Mixed::Dynamic(arith::SubI::emit(b, end, start))
            }
        };
    }
    replace_with_mask(op, b, &bounds)
}

pub fn transpose_mask(op: Transpose, b: &mut Builder) -> Option<()> {
    let (bounds, permutation) = (bounds_of(op.vector(b), b)?, op.permutation(b));
    let bounds: Vec<_> = permutation.iter().map(|&dim| bounds[dim as usize]).collect();
    if bounds.is_empty() { None } else { replace_with_mask(op, b, &bounds) }
}

/// Drops trailing dimensions of size 1 that are known to be set.
pub fn reshape_mask(op: ShapeCast, b: &mut Builder) -> Option<()> {
    let (bounds, from, to) = (bounds_of(op.source(b), b)?, dims(op.source(b).ty(b)), dims(op.result(b).ty(b)));
    let mut dropped = from.strip_prefix(&to[..])?.iter().zip(&bounds[to.len()..]);
    let is_plain = !to.is_empty() && dropped.all(|(&dim, bound)| dim == Dim::UNIT && bound.constant(b) >= Some(1));
    if is_plain { replace_with_mask(op, b, &bounds[..to.len()]) } else { None }
}

/// A `vector.mask` that masks no lane, or no op, is not needed.
pub fn drop_mask(op: Mask, b: &mut Builder) -> Option<()> {
    let (mask, masked, mut results) = (op.mask(b), op.masked_op(b), op.terminator(b).values(b).to_vec());
    if let Some(masked) = masked {
        // The passthru also fills the lanes that the op's own mask leaves out.
        let is_whole = op.passthru(b).is_none() || !has_own_mask(masked, b);
        filling(mask, b).filter(|&is_set| is_set && is_whole)?;
        b.insert(masked, InsertPoint::Before(*op));
    } else if let Some(passthru) = op.passthru(b) {
        if !passthru.ty(b).is_vector() || dims(passthru.ty(b)) != dims(mask.ty(b)) {
            return None;
        }
        results = vec![arith::Select::emit(b, mask, results[0], passthru)];
    } else if results.iter().any(|result| result.op(b) == Some(*op)) {
        return None;
    }
    b.replace(op, &results);
    Some(())
}

fn has_own_mask(op: Op, ir: &Ir) -> bool {
    crate::vector::Transfer::of(op, ir).is_none_or(|transfer| transfer.mask.is_some())
}
