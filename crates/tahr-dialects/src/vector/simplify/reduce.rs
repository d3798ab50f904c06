//! Simplifying reductions over single elements.

use tahr_ir::{Builder, Type};

use super::{replace_with, unmasked};
use crate::arith::FastMath;
use crate::vector::shape::{Dim, dims};
use crate::vector::{Extract, MultiReduction, Reduction, ShapeCast};

fn is_single(ty: Type) -> bool {
    dims(ty).iter().all(|&dim| dim == Dim::UNIT)
}

pub fn reduce_one_element(op: Reduction, b: &mut Builder) -> Option<()> {
    unmasked(op, b)?;
    let (vector, acc, kind, fastmath) = (op.vector(b), op.acc(b), op.kind(b), op.fastmath(b));
    if !is_single(vector.ty(b)) || !kind.applies_to(vector.ty(b)) {
        return None;
    }
    let origin = vec![0; dims(vector.ty(b)).len()];
    let element = Extract::at(b, vector, &origin);
    replace_with(op, b, |b, _| acc.map_or(element, |acc| kind.emit(b, element, acc, fastmath)))
}

pub fn reduce_unit_dimensions(op: MultiReduction, b: &mut Builder) -> Option<()> {
    unmasked(op, b)?;
    let (source, acc, kind, shape) = (op.source(b), op.acc(b), op.kind(b), dims(op.source(b).ty(b)));
    let does_work = shape.iter().zip(op.reduced(b)).any(|(&dim, is_reduced)| is_reduced && dim != Dim::UNIT);
    if does_work || !kind.applies_to(acc.ty(b)) {
        return None;
    }
    replace_with(op, b, |b, ty| {
        let kept = match ty.is_vector() {
            true => ShapeCast::emit(b, ty, source),
            false => Extract::at(b, source, &vec![0; shape.len()]),
        };
        kind.emit(b, acc, kept, FastMath::NONE)
    })
}
