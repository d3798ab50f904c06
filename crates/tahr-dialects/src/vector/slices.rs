//! Taking rectangular parts out of vectors, and putting them in.

use tahr_ir::{I64List, Ir, Op, Result, Type, TypeConstraint, Value, ensure, ops};

use super::DIALECT;
use super::shape::{Dim, RANKED, check_result, check_same_lanes, dims, sizes, vector_of};
use super::simplify::{keep_splat, masks, slices};

const ROW: TypeConstraint = TypeConstraint::new("a vector of rank 1", |ty| ty.is_vector() && ty.rank() == Some(1));
const SCALABLE_ROW: TypeConstraint =
    TypeConstraint::new("a scalable vector of rank 1", |ty| ty.is_scalable() && ty.rank() == Some(1));

ops! {
    /// A block of `source`. The lists cover its leading dimensions, and the others stay whole. Strides are 1.
    op ExtractStridedSlice = "vector.extract_strided_slice" {
        operands: { source: RANKED },
        results: { result: RANKED },
        properties: { offsets: I64List, sizes: I64List, strides: I64List },
        traits: [Pure],
        format: "$source attr-dict `:` type($source) `to` type($result)",
        verify: verify_extract,
        fold: slices::fold_extract,
        canonicalize: [
            slices::slice_of_insert,
            slices::slice_of_broadcast,
            masks::slice_of_mask,
            slices::slice_as_extract,
        ],
    }

    /// `dest` with a block replaced. There is an offset for each of its dimensions, and `valueToStore` spans the
    /// trailing ones. Strides are 1.
    op InsertStridedSlice = "vector.insert_strided_slice" {
        operands: { valueToStore: RANKED, dest: RANKED },
        results: { result: RANKED },
        properties: { offsets: I64List, strides: I64List },
        types: { result = dest },
        traits: [Pure],
        format: "$valueToStore `,` $dest attr-dict `:` type($valueToStore) `into` type($dest)",
        verify: verify_insert,
        fold: slices::fold_insert,
        canonicalize: [keep_splat],
    }

    /// A run of elements of a scalable vector. For a scalable result, `pos` is scaled too.
    op ScalableExtract = "vector.scalable.extract" {
        operands: { source: SCALABLE_ROW },
        results: { result: ROW },
        properties: { pos: i64 },
        traits: [Pure],
        format: "$source `[` $pos `]` attr-dict `:` type($result) `from` type($source)",
        verify: |op: ScalableExtract, ir| check_run(*op, ir, op.source(ir), op.result(ir), op.pos(ir)),
    }

    /// A scalable vector with a run of elements replaced. For a scalable run, `pos` is scaled too.
    op ScalableInsert = "vector.scalable.insert" {
        operands: { valueToStore: ROW, dest: SCALABLE_ROW },
        results: { result: SCALABLE_ROW },
        properties: { pos: i64 },
        types: { result = dest },
        traits: [Pure],
        format: "$valueToStore `,` $dest `[` $pos `]` attr-dict `:` type($valueToStore) `into` type($dest)",
        verify: |op: ScalableInsert, ir| check_run(*op, ir, op.dest(ir), op.value_to_store(ir), op.pos(ir)),
    }
}

fn check_run(op: Op, ir: &Ir, whole: Value, run: Value, position: i64) -> Result {
    check_same_lanes(op, ir, whole, run)?;
    let length = sizes(ir, run)[0];
    let is_aligned = (position as u64).is_multiple_of(length as u64);
    ensure!(is_aligned, op, ir, "needs its position to be a multiple of {length}, the length of the part");
    Ok(())
}

/// Checks that a block of the dimensions `part` lies inside `whole` when it starts at `offsets`.
fn check_block(op: Op, ir: &Ir, whole: Type, offsets: &[i64], part: &[Dim], strides: &[i64]) -> Result {
    ensure!(strides.iter().all(|&stride| stride == 1), op, ir, "takes only strides of 1");
    for (position, ((&offset, part), dim)) in offsets.iter().zip(part).zip(dims(whole)).enumerate() {
        let size = part.size;
        let fits = offset >= 0 && size >= 1 && offset.checked_add(size).is_some_and(|end| end <= dim.size);
        ensure!(fits, op, ir, "cannot fit {size} elements from offset {offset} in dimension {position} of {whole}");
        ensure!(!part.scalable || *part == dim, op, ir, "must span scalable dimension {position} of {whole} fully");
    }
    Ok(())
}

fn verify_extract(op: ExtractStridedSlice, ir: &Ir) -> Result {
    let (offsets, lengths, strides, source) = (op.offsets(ir), op.sizes(ir), op.strides(ir), op.source(ir).ty(ir));
    let (count, mut part) = (offsets.len(), dims(source));
    ensure!(count == lengths.len() && count == strides.len(), op, ir, "needs as many offsets as sizes and strides");
    ensure!(count <= part.len(), op, ir, "has {count} offsets, more than {source} has dimensions");
    part.iter_mut().zip(lengths.iter()).for_each(|(dim, &size)| dim.size = size);
    check_block(*op, ir, source, &offsets, &part, &strides)?;
    check_result(*op, ir, vector_of(&part, source.scalar()))
}

fn verify_insert(op: InsertStridedSlice, ir: &Ir) -> Result {
    let (value, dest) = (op.value_to_store(ir).ty(ir), op.dest(ir).ty(ir));
    let (offsets, strides, part, whole) = (op.offsets(ir), op.strides(ir), dims(value), dims(dest));
    check_same_lanes(*op, ir, op.value_to_store(ir), op.dest(ir))?;
    ensure!(offsets.len() == whole.len(), op, ir, "needs an offset for each dimension of {dest}");
    ensure!(strides.len() == part.len(), op, ir, "needs a stride for each dimension of {value}");
    ensure!(part.len() <= whole.len(), op, ir, "cannot insert {value} into {dest}, whose rank is lower");
    let agree = part.iter().rev().zip(whole.iter().rev()).all(|(part, whole)| part.scalable == whole.scalable);
    ensure!(agree, op, ir, "needs the same dimensions to be scalable in {value} and {dest}");
    check_block(*op, ir, dest, &offsets, &[vec![Dim::UNIT; whole.len() - part.len()], part].concat(), &strides)
}
