//! Masked reductions, outer products and scans.

use smallvec::smallvec;
use tahr_dialects::arith::{self, FastMath, Select};
use tahr_dialects::vector::{Broadcast, CombiningKind, Extract, Fma, OuterProduct, Reduction, Scan, Transpose};
use tahr_ir::{Builder, Type, Value};
use tahr_rewrite::Values;

use super::lanes::{from_parts, from_rows, row, row_type, sizes};

/// `vector`, with the lanes that are masked off made such that they change no reduction.
pub(super) fn neutralize(b: &mut Builder, kind: CombiningKind, vector: Value, mask: Value) -> Value {
    let identity = arith::constant(b, kind.identity(vector.ty(b)).expect("the kind applies to the vector"));
    Select::emit(b, mask, vector, identity)
}

pub(super) fn masked_reduction(op: Reduction, b: &mut Builder, mask: Value) -> Option<Values> {
    let (kind, vector, acc, fastmath) = (op.kind(b), op.vector(b), op.acc(b), op.fastmath(b));
    kind.applies_to(vector.ty(b)).then_some(())?;
    let vector = neutralize(b, kind, vector, mask);
    // An identity may be infinite or not a number, which the flags must then not rule out.
    let is_extreme = !matches!(kind, CombiningKind::Add | CombiningKind::Mul);
    let reduction = Reduction::build(b, vector, acc, kind);
    Some(smallvec![reduction.set_fastmath(b, if is_extreme { FastMath::NONE } else { fastmath }).dest(b)])
}

pub(super) fn outer_product(op: OuterProduct, b: &mut Builder, mask: Option<Value>) -> Option<Values> {
    let (lhs, rhs, acc, kind, ty) = (op.lhs(b), op.rhs(b), op.acc(b), op.kind(b), op.result(b).ty(b));
    (kind.applies_to(ty) && !(lhs.ty(b).is_scalable() && rhs.ty(b).is_vector())).then_some(())?;
    Some(smallvec![from_rows(b, ty, |b, position| {
        let (x, y) = if rhs.ty(b).is_vector() {
            let factor = Extract::at(b, lhs, position);
            (Broadcast::emit(b, row_type(ty), factor), rhs)
        } else {
            (lhs, Broadcast::emit(b, ty, rhs))
        };
        let Some(acc) = acc else { return CombiningKind::Mul.emit(b, x, y, FastMath::NONE) };
        let old = row(b, acc, position);
        let new = if kind == CombiningKind::Add && ty.scalar().is_float() {
            Fma::emit(b, x, y, old)
        } else {
            let product = CombiningKind::Mul.emit(b, x, y, FastMath::NONE);
            kind.emit(b, product, old, FastMath::NONE)
        };
        mask.map_or(new, |mask| {
            let mask = row(b, mask, position);
            Select::emit(b, mask, new, old)
        })
    })])
}

fn permute(b: &mut Builder, vector: Value, permutation: Vec<i64>) -> Value {
    let ty = vector.ty(b);
    let shape: Vec<_> = permutation.iter().map(|&dim| sizes(ty)[dim as usize]).collect();
    Transpose::emit(b, Type::vector(&shape, ty.scalar()), vector, permutation)
}

pub(super) fn scan(op: Scan, b: &mut Builder) -> Option<Values> {
    let (source, initial, kind, dim) = (op.source(b), op.initial_value(b), op.kind(b), op.reduction_dim(b));
    let (rank, lag) = (sizes(source.ty(b)).len() as i64, i64::from(!op.inclusive(b)));
    kind.applies_to(source.ty(b)).then_some(())?;
    // With the scanned dimension in front, each step combines whole rows.
    let source = permute(b, source, [dim].into_iter().chain(0..dim).chain(dim + 1..rank).collect());
    let mut total = if rank == 1 { Extract::at(b, initial, &[]) } else { initial };
    let scanned = from_parts(b, source.ty(b), 1, |b, position| {
        if position[0] >= lag {
            let next = Extract::at(b, source, &[position[0] - lag]);
            total = if position[0] == 0 { next } else { kind.emit(b, total, next, FastMath::NONE) };
        }
        total
    });
    let scanned = permute(b, scanned, (1..=dim).chain([0]).chain(dim + 1..rank).collect());
    Some(smallvec![scanned, if rank == 1 { Broadcast::emit(b, initial.ty(b), total) } else { total }])
}
