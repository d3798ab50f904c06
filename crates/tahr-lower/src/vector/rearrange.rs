//! Ops that only move elements, as moves of rows and shuffles of rank 1.

use smallvec::smallvec;
use tahr_dialects::ub::Poison;
use tahr_dialects::vector::{
    BitCast, Broadcast, Deinterleave, Extract, ExtractStridedSlice, Fma, Insert, InsertStridedSlice, Interleave,
    POISON_INDEX, ShapeCast, Shuffle, Transpose,
};
use tahr_ir::{Builder, Type};
use tahr_rewrite::Values;

use super::lanes::{distance, from_rows, map_rows, outer_sizes, row, row_length, row_type, sizes, strides, view};
use crate::positions::row_major;

/// `ty`, if it has several dimensions.
pub(super) fn with_rows(ty: Type) -> Option<Type> {
    (sizes(ty).len() > 1).then_some(ty)
}

pub(super) fn splat(op: Broadcast, b: &mut Builder) -> Option<Values> {
    let (scalar, ty) = (Some(op.source(b)).filter(|source| !source.ty(b).is_vector())?, with_rows(op.vector(b).ty(b))?);
    let row = Broadcast::emit(b, row_type(ty), scalar);
    Some(smallvec![from_rows(b, ty, |_, _| row)])
}

pub(super) fn broadcast(op: Broadcast, b: &mut Builder) -> Option<Values> {
    let (source, ty) = (op.source(b), op.vector(b).ty(b));
    let shape = &source.ty(b).as_vector()?.shape;
    let mut steps = vec![0; sizes(ty).len() - shape.len()];
    steps.extend(shape.iter().zip(strides(shape)).map(|(&size, stride)| if size == 1 { 0 } else { stride }));
    Some(smallvec![view(b, source, ty, 0, &steps)])
}

pub(super) fn shape_cast(op: ShapeCast, b: &mut Builder) -> Option<Values> {
    let (source, ty) = (op.source(b), op.result(b).ty(b));
    with_rows(source.ty(b)).or(with_rows(ty))?;
    Some(smallvec![view(b, source, ty, 0, &strides(sizes(ty)))])
}

pub(super) fn transpose(op: Transpose, b: &mut Builder) -> Option<Values> {
    let (source, ty) = (op.vector(b), op.result(b).ty(b));
    let before = strides(sizes(source.ty(b)));
    let steps: Vec<_> = op.permutation(b).iter().map(|&dim| before[dim as usize]).collect();
    Some(smallvec![view(b, source, ty, 0, &steps)])
}

pub(super) fn extract_slice(op: ExtractStridedSlice, b: &mut Builder) -> Option<Values> {
    let (source, ty) = (op.source(b), op.result(b).ty(b));
    let steps = strides(sizes(source.ty(b)));
    let offset = distance(&op.offsets(b), &steps);
    Some(smallvec![view(b, source, ty, offset, &steps)])
}

pub(super) fn insert_slice(op: InsertStridedSlice, b: &mut Builder) -> Option<Values> {
    let (part, mut whole, offsets) = (op.value_to_store(b), op.dest(b), op.offsets(b));
    let (&first, corner) = offsets.split_last()?;
    let (length, covered) = (row_length(whole.ty(b)), first..first + row_length(part.ty(b)));
    let mask: Vec<_> =
        (0..length).map(|lane| if covered.contains(&lane) { length + lane - first } else { lane }).collect();
    for inside in row_major(outer_sizes(part.ty(b))) {
        let mut position = corner.to_vec();
        position.iter_mut().rev().zip(inside.iter().rev()).for_each(|(index, step)| *index += step);
        let mut new = row(b, part, &inside);
        if covered != (0..length) {
            let old = row(b, whole, &position);
            new = Shuffle::emit(b, old, new, mask.clone());
        }
        whole = if position.is_empty() { new } else { Insert::at(b, new, whole, &position) };
    }
    Some(smallvec![whole])
}

pub(super) fn shuffle(op: Shuffle, b: &mut Builder) -> Option<Values> {
    let (first, second, ty) = (op.v1(b), op.v2(b), with_rows(op.vector(b).ty(b))?);
    let (count, mut result) = (sizes(first.ty(b))[0], Poison::emit(b, ty));
    for (position, &index) in (0..).zip(op.mask(b).iter()).filter(|pair| *pair.1 != POISON_INDEX) {
        let part =
            if index < count { Extract::at(b, first, &[index]) } else { Extract::at(b, second, &[index - count]) };
        result = Insert::at(b, part, result, &[position]);
    }
    Some(smallvec![result])
}

pub(super) fn interleave(op: Interleave, b: &mut Builder) -> Option<Values> {
    let (operands, ty) = ([op.lhs(b), op.rhs(b)], op.result(b).ty(b));
    let length = row_length(ty);
    let mask: Vec<_> = (0..length).map(|lane| lane / 2 + lane % 2 * (length / 2)).collect();
    Some(smallvec![map_rows(b, ty, operands, |b, [lhs, rhs]| Shuffle::emit(b, lhs, rhs, mask.clone()))])
}

pub(super) fn deinterleave(op: Deinterleave, b: &mut Builder) -> Option<Values> {
    let (source, ty) = (op.source(b), op.res1(b).ty(b));
    let mut steps = strides(sizes(source.ty(b)));
    *steps.last_mut()? = 2;
    Some((0..2).map(|offset| view(b, source, ty, offset, &steps)).collect())
}

pub(super) fn bitcast(op: BitCast, b: &mut Builder) -> Option<Values> {
    let (source, ty) = (op.source(b), with_rows(op.result(b).ty(b))?);
    Some(smallvec![map_rows(b, ty, [source], |b, [row]| BitCast::emit(b, row_type(ty), row))])
}

pub(super) fn fma(op: Fma, b: &mut Builder) -> Option<Values> {
    let (operands, ty) = ([op.lhs(b), op.rhs(b), op.acc(b)], with_rows(op.result(b).ty(b))?);
    Some(smallvec![map_rows(b, ty, operands, |b, [lhs, rhs, acc]| Fma::emit(b, lhs, rhs, acc))])
}
