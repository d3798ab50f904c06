//! Simplifying broadcasts, shuffles, casts and transpositions.

use tahr_ir::{Attr, Builder, Folded, Ir, Type, Value};

use super::constants::{fold_bits, fold_moves, uniform};
use super::origin::{Origin, Part};
use super::replace_with;
use crate::vector::rearrange::broadcasts_to;
use crate::vector::shape::{Dim, dims, sizes};
use crate::vector::{
    BitCast, Broadcast, Deinterleave, FromElements, Interleave, POISON_INDEX, ShapeCast, Shuffle, Transpose,
};

/// `source`, if the op that gives `result` keeps its type.
fn unchanged(source: Value, result: Value, ir: &Ir) -> Option<Folded> {
    (source.ty(ir) == result.ty(ir)).then(|| source.into())
}

pub fn fold_broadcast(op: Broadcast, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
    unchanged(op.source(ir), op.vector(ir), ir).or_else(|| uniform(constants, op.vector(ir).ty(ir)).map(Folded::Attr))
}

/// Skips an op that does a part of the broadcast's own work.
pub fn broadcast_directly(op: Broadcast, b: &mut Builder) -> Option<()> {
    let inner = op.source(b).op(b).filter(|&inner| inner != *op)?;
    let source = *inner.operands(b).first()?;
    let is_skippable = inner.is::<Broadcast>(b)
        || (inner.is::<ShapeCast>(b)
            && without_leading_units(source.ty(b)) == without_leading_units(op.source(b).ty(b))
            && broadcasts_to(source.ty(b), op.vector(b).ty(b)));
    is_skippable.then(|| _ = op.set_source(b, source))
}

fn without_leading_units(ty: Type) -> Vec<Dim> {
    dims(ty).into_iter().skip_while(|&dim| dim == Dim::UNIT).collect()
}

pub fn fold_shuffle(op: Shuffle, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
    let (mask, ty) = (op.mask(ir), op.vector(ir).ty(ir));
    let first_count = *sizes(ir, op.v1(ir)).first().unwrap_or(&1);
    let picks_from = |start: i64| {
        mask.iter().zip(0..).all(|(&row, place)| row == POISON_INDEX || row.checked_sub(start) == Some(place))
    };
    let copied = [(op.v1(ir), 0), (op.v2(ir), first_count)].into_iter();
    let copied = copied.filter(|&(source, start)| source.ty(ir) == ty && picks_from(start)).map(|pair| pair.0.into());
    fold_moves(*op, ir, constants).into_iter().chain(copied).next()
}

/// One row of vectors of rank 0 is a broadcast.
pub fn shuffle_of_scalars(op: Shuffle, b: &mut Builder) -> Option<()> {
    let (&[row @ (0 | 1)], []) = (&op.mask(b)[..], sizes(b, op.v1(b))) else { return None };
    let source = op.operand(b, row as usize);
    replace_with(op, b, |b, ty| Broadcast::emit(b, ty, source))
}

pub fn shuffle_as_interleave(op: Shuffle, b: &mut Builder) -> Option<()> {
    let (first, second, mask) = (op.v1(b), op.v2(b), op.mask(b));
    let count = first.ty(b).element_count().filter(|_| sizes(b, first).len() <= 1)?;
    let fits = first.ty(b) == second.ty(b) && count.checked_mul(2) == Some(mask.len() as i64);
    if !fits || mask.iter().zip(0..).any(|(&row, place)| row != place / 2 + place % 2 * count) {
        return None;
    }
    replace_with(op, b, |b, _| Interleave::emit(b, first, second))
}

pub fn fold_interleave(op: Interleave, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
    let halves = op.lhs(ir).defined_by::<Deinterleave>(ir).filter(|halves| halves.results(ir) == op.operands(ir));
    halves.map(|halves| halves.source(ir).into()).or_else(|| fold_moves(*op, ir, constants))
}

pub fn fold_deinterleave(op: Deinterleave, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
    let pair = op.source(ir).defined_by::<Interleave>(ir).filter(|pair| pair.lhs(ir).ty(ir) == op.res1(ir).ty(ir));
    let pair = pair.map(|pair| Folded::Many(vec![pair.lhs(ir).into(), pair.rhs(ir).into()]));
    pair.or_else(|| fold_moves(*op, ir, constants))
}

pub fn fold_shape_cast(op: ShapeCast, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
    unchanged(op.source(ir), op.result(ir), ir).or_else(|| fold_moves(*op, ir, constants))
}

/// Whether a transposition leaves the elements in their row-major order, because it moves only dimensions of size 1.
fn keeps_order(op: Transpose, ir: &Ir) -> bool {
    let (from, to, permutation) = (dims(op.vector(ir).ty(ir)), dims(op.result(ir).ty(ir)), op.permutation(ir));
    permutation.iter().map(|&dim| from[dim as usize]).eq(to)
        && permutation.iter().filter(|&&dim| from[dim as usize] != Dim::UNIT).is_sorted()
}

/// Skips an op that keeps the elements and their order.
pub fn reshape_directly(op: ShapeCast, b: &mut Builder) -> Option<()> {
    let inner = op.source(b).op(b).filter(|&inner| inner != *op)?;
    let source = Some(*inner.operands(b).first()?).filter(|source| source.ty(b).is_vector())?;
    let is_skippable = inner.is::<ShapeCast>(b)
        || inner.cast::<Transpose>(b).is_some_and(|transpose| keeps_order(transpose, b))
        || (inner.is::<Broadcast>(b)
            && without_leading_units(source.ty(b)) == without_leading_units(op.source(b).ty(b)));
    is_skippable.then(|| _ = op.set_source(b, source))
}

/// Reshaping only the dimensions that a broadcast adds is a broadcast.
pub fn reshape_broadcast(op: ShapeCast, b: &mut Builder) -> Option<()> {
    let source = op.source(b).defined_by::<Broadcast>(b)?.source(b);
    let (middle, ty, varying) = (op.source(b).ty(b), op.result(b).ty(b), without_leading_units(source.ty(b)));
    if !broadcasts_to(source.ty(b), ty) || !dims(ty).ends_with(&dims(middle)[dims(middle).len() - varying.len()..]) {
        return None;
    }
    replace_with(op, b, |b, ty| Broadcast::emit(b, ty, source))
}

pub fn fold_bitcast(op: BitCast, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
    unchanged(op.source(ir), op.result(ir), ir).or_else(|| fold_bits(op, ir, constants[0]?).map(Folded::Attr))
}

pub fn bitcast_directly(op: BitCast, b: &mut Builder) -> Option<()> {
    let source = op.source(b).defined_by::<BitCast>(b).filter(|&inner| inner != op)?.source(b);
    op.set_source(b, source);
    Some(())
}

pub fn fold_transpose(op: Transpose, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
    let same = unchanged(op.vector(ir), op.result(ir), ir).filter(|_| keeps_order(op, ir));
    same.or_else(|| fold_moves(*op, ir, constants))
}

pub fn transpose_twice(op: Transpose, b: &mut Builder) -> Option<()> {
    let inner = op.vector(b).defined_by::<Transpose>(b).filter(|&inner| inner != op)?;
    let (source, first) = (inner.vector(b), inner.permutation(b));
    let both: Vec<_> = op.permutation(b).iter().map(|&dim| first[dim as usize]).collect();
    op.set_vector(b, source).set_permutation(b, both);
    Some(())
}

pub fn transpose_reshaped(op: Transpose, b: &mut Builder) -> Option<()> {
    let source = op.vector(b).defined_by::<ShapeCast>(b).filter(|_| keeps_order(op, b))?.source(b);
    replace_with(op, b, |b, ty| ShapeCast::emit(b, ty, source))
}

/// A transposition that moves only dimensions along which a broadcast repeats is a broadcast.
pub fn transpose_broadcast(op: Transpose, b: &mut Builder) -> Option<()> {
    let source = op.vector(b).defined_by::<Broadcast>(b)?.source(b);
    let (from, permutation) = (dims(source.ty(b)), op.permutation(b));
    let mut trailing = permutation.iter().enumerate().rev().zip(from.iter().rev());
    let stays = trailing.all(|((to, &from), &dim)| dim == Dim::UNIT || to as i64 == from);
    if !stays || !broadcasts_to(source.ty(b), op.result(b).ty(b)) {
        return None;
    }
    replace_with(op, b, |b, ty| Broadcast::emit(b, ty, source))
}

/// A transposed list of elements is a list in another order.
pub fn transpose_list(op: Transpose, b: &mut Builder) -> Option<()> {
    let elements =
        op.vector(b).defined_by::<FromElements>(b).filter(|_| !op.result(b).ty(b).is_scalable())?.elements(b);
    let element_at = |number| match Part::element(op.result(b), number as i64, b).origin(b)? {
        Origin::Part(part) => Some(elements[part.number(b)? as usize]),
        Origin::Poison => None,
    };
    let elements: Vec<_> = (0..elements.len()).map(element_at).collect::<Option<_>>()?;
    replace_with(op, b, |b, ty| FromElements::emit(b, ty, &elements))
}
