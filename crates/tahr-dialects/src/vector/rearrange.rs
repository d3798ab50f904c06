//! Ops that repeat, reorder or reinterpret the elements of vectors.

use tahr_ir::constraints::{ANY, VECTOR};
use tahr_ir::{DenseI64, IBig, Ir, OpState, Result, Type, ensure, ops};

use super::shape::{Dim, FIXED, RANKED, bits, check_same_lanes, dims, sizes, vector_of};
use super::simplify::{keep_splat, masks, rearrange};
use super::{DIALECT, POISON_INDEX};

ops! {
    /// Repeats a scalar, or a vector along new leading dimensions and along those of size 1.
    op Broadcast = "vector.broadcast" {
        operands: { source: ANY },
        results: { vector: VECTOR },
        traits: [Pure],
        format: "$source attr-dict `:` type($source) `to` type($vector)",
        verify: verify_broadcast,
        fold: rearrange::fold_broadcast,
        canonicalize: [rearrange::broadcast_directly],
    }

    /// Picks rows by their position along the first dimension, counting through `v1` and then `v2`.
    op Shuffle = "vector.shuffle" {
        operands: { v1: FIXED, v2: FIXED },
        results: { vector: RANKED },
        properties: { mask: DenseI64 },
        infer: infer_shuffle,
        traits: [Pure],
        format: "operands $mask attr-dict `:` type(operands)",
        verify: verify_shuffle,
        fold: rearrange::fold_shuffle,
        canonicalize: [keep_splat, rearrange::shuffle_of_scalars, rearrange::shuffle_as_interleave],
    }

    /// Takes elements from two vectors in turn, along the last dimension.
    op Interleave = "vector.interleave" {
        operands: { lhs: VECTOR, rhs: VECTOR },
        results: { result: RANKED },
        types: { rhs = lhs, result = doubled(lhs) },
        traits: [Pure],
        format: "$lhs `,` $rhs attr-dict `:` type($lhs) `->` type($result)",
        fold: rearrange::fold_interleave,
        canonicalize: [keep_splat],
    }

    /// The elements at even and at odd positions of the last dimension.
    op Deinterleave = "vector.deinterleave" {
        operands: { source: RANKED },
        results: { res1: RANKED, res2: RANKED },
        types: { res1 = halved(source), res2 = res1 },
        traits: [Pure],
        format: "$source attr-dict `:` type($source) `->` type($res1)",
        fold: rearrange::fold_deinterleave,
    }

    /// The same elements, in row-major order, in another shape.
    op ShapeCast = "vector.shape_cast" {
        operands: { source: VECTOR },
        results: { result: VECTOR },
        traits: [Pure],
        format: "$source attr-dict `:` type($source) `to` type($result)",
        verify: verify_shape_cast,
        fold: rearrange::fold_shape_cast,
        canonicalize: [rearrange::reshape_directly, rearrange::reshape_broadcast, masks::reshape_mask],
    }

    /// Reads the bits of the last dimension as elements of another type.
    op BitCast = "vector.bitcast" {
        operands: { source: VECTOR },
        results: { result: VECTOR },
        traits: [Pure],
        format: "$source attr-dict `:` type($source) `to` type($result)",
        verify: verify_bitcast,
        fold: rearrange::fold_bitcast,
        canonicalize: [rearrange::bitcast_directly],
    }

    /// Reorders dimensions: number `i` of the result is number `permutation[i]` of `vector`.
    op Transpose = "vector.transpose" {
        operands: { vector: VECTOR },
        results: { result: VECTOR },
        properties: { permutation: DenseI64 },
        traits: [Pure],
        format: "$vector `,` $permutation attr-dict `:` type($vector) `to` type($result)",
        verify: verify_transpose,
        fold: rearrange::fold_transpose,
        canonicalize: [
            rearrange::transpose_twice,
            rearrange::transpose_reshaped,
            rearrange::transpose_broadcast,
            rearrange::transpose_list,
            masks::transpose_mask,
        ],
    }
}

/// Whether `vector.broadcast` can make `target` of `source`, which has the same element type.
pub(super) fn broadcasts_to(source: Type, target: Type) -> bool {
    let (from, to) = (dims(source), dims(target));
    from.len() <= to.len() && from.iter().rev().zip(to.iter().rev()).all(|(from, to)| from == to || *from == Dim::UNIT)
}

fn verify_broadcast(op: Broadcast, ir: &Ir) -> Result {
    check_same_lanes(*op, ir, op.source(ir), op.vector(ir))?;
    let (source, target) = (op.source(ir).ty(ir), op.vector(ir).ty(ir));
    let rule = "it may only add leading dimensions and stretch those of size 1";
    ensure!(broadcasts_to(source, target), op, ir, "cannot make {target} of {source}: {rule}");
    Ok(())
}

fn infer_shuffle(state: &OpState, ir: &Ir) -> Result<Vec<Type>, String> {
    let first = state.operands.first().map(|first| first.ty(ir)).filter(|ty| ty.is_vector()).ok_or("needs vectors")?;
    let mask = state.attr("mask").and_then(|mask| mask.as_dense_array(Type::i64())).filter(|mask| !mask.is_empty());
    let rows = Dim { size: mask.ok_or("needs a mask with at least one index")?.len() as i64, scalable: false };
    let shape: Vec<_> = std::iter::once(rows).chain(dims(first).into_iter().skip(1)).collect();
    Ok(vec![vector_of(&shape, first.scalar())])
}

fn verify_shuffle(op: Shuffle, ir: &Ir) -> Result {
    check_same_lanes(*op, ir, op.v1(ir), op.v2(ir))?;
    let (first, second) = (sizes(ir, op.v1(ir)), sizes(ir, op.v2(ir)));
    ensure!(first.get(1..) == second.get(1..), op, ir, "needs operands that differ only in their first size");
    let rows = first.first().unwrap_or(&1).saturating_add(*second.first().unwrap_or(&1));
    for &index in op.mask(ir).iter() {
        ensure!((POISON_INDEX..rows).contains(&index), op, ir, "picks row {index}, but has {rows} rows");
    }
    Ok(())
}

fn with_last_size(ty: Type, change: fn(i64) -> Option<i64>) -> Option<Type> {
    let (element, mut shape) = (ty.as_vector()?.element, dims(ty));
    let last = shape.pop().unwrap_or(Dim::UNIT);
    shape.push(Dim { size: change(last.size)?, ..last });
    Some(vector_of(&shape, element))
}

fn doubled(ty: Type) -> Option<Type> {
    with_last_size(ty, |size| size.checked_mul(2))
}

fn halved(ty: Type) -> Option<Type> {
    with_last_size(ty, |size| (size % 2 == 0).then_some(size / 2))
}

fn verify_shape_cast(op: ShapeCast, ir: &Ir) -> Result {
    check_same_lanes(*op, ir, op.source(ir), op.result(ir))?;
    let (source, result) = (op.source(ir).ty(ir), op.result(ir).ty(ir));
    let count = |ty| dims(ty).iter().map(|dim| IBig::from(dim.size)).product::<IBig>();
    ensure!(count(source) == count(result), op, ir, "needs {source} and {result} to have as many elements");
    let scalable = |ty| dims(ty).iter().filter(|dim| dim.scalable).count();
    let agree = scalable(source) == scalable(result);
    ensure!(agree, op, ir, "needs {source} and {result} to have as many scalable dimensions");
    Ok(())
}

fn verify_bitcast(op: BitCast, ir: &Ir) -> Result {
    let (source, result) = (op.source(ir).ty(ir), op.result(ir).ty(ir));
    let (from, to) = (sizes(ir, op.source(ir)), sizes(ir, op.result(ir)));
    let agree = from.len() == to.len() && from.iter().zip(to).rev().skip(1).all(|(from, to)| from == to);
    ensure!(agree, op, ir, "can change only the last size, so it cannot make {result} of {source}");
    let row_bits = |ty: Type, shape: &[i64]| bits(ty.scalar()) * i128::from(*shape.last().unwrap_or(&1));
    let (before, after) = (row_bits(source, from), row_bits(result, to));
    ensure!(before == after, op, ir, "cannot make rows of {after} bits of rows of {before}");
    Ok(())
}

fn verify_transpose(op: Transpose, ir: &Ir) -> Result {
    check_same_lanes(*op, ir, op.vector(ir), op.result(ir))?;
    let (shape, permutation) = (sizes(ir, op.vector(ir)), op.permutation(ir));
    let mut sorted = permutation.to_vec();
    sorted.sort_unstable();
    let rank = shape.len();
    ensure!(sorted.into_iter().eq(0..rank as i64), op, ir, "must list each of the {rank} dimensions once");
    let wanted: Vec<_> = permutation.iter().map(|&dim| shape[dim as usize]).collect();
    ensure!(wanted == sizes(ir, op.result(ir)), op, ir, "must give a vector of the sizes {wanted:?}");
    Ok(())
}
