//! Making masks, and handing the mask of a `vector.mask` to the op inside it.

use smallvec::smallvec;
use tahr_dialects::arith::{self, AndI, CmpI, IndexCast, IntPredicate, MaxSI, MinSI, Select};
use tahr_dialects::vector::{Broadcast, ConstantMask, CreateMask, Gather, Mask, Step};
use tahr_ir::{Attr, AttrKind, Builder, Dense, Type, Value};
use tahr_rewrite::Values;

use super::block::Guards;
use super::lanes::{from_rows, outer_sizes, row_length, row_type, sizes};
use super::{contract, is_fixed, reduce, transfer};
use crate::positions::row_major;

/// The constant of rank 1 that counts from 0.
pub(crate) fn lane_numbers(length: i64, element: Type) -> Attr {
    let numbers = (0..length).map(|lane| Attr::integer(element, lane));
    Attr::new(AttrKind::Dense(Dense::new(Type::vector(&[length], element), numbers)))
}

/// Where both conditions hold; one that is missing always does.
pub(super) fn both(b: &mut Builder, first: Option<Value>, second: Option<Value>) -> Option<Value> {
    first.zip(second).map(|(first, second)| AndI::emit(b, first, second)).or(first).or(second)
}

pub(super) fn constant_mask(op: ConstantMask, b: &mut Builder) -> Option<Values> {
    let (ty, bounds) = (op.result(b).ty(b), op.mask_dim_sizes(b));
    let is_empty = bounds.contains(&0);
    if is_empty || bounds.iter().zip(sizes(ty)).all(|(bound, size)| bound == size) {
        return Some(smallvec![arith::constant(b, Attr::bool(!is_empty).splat_to(ty))]);
    }
    if ty.is_scalable() {
        let bounds: Vec<_> = outer_sizes(ty).iter().zip(bounds.iter()).map(|pair| *pair.1).chain([i64::MAX]).collect();
        let bounds: Vec<_> = bounds.into_iter().map(|bound| arith::index(b, bound)).collect();
        return Some(smallvec![CreateMask::emit(b, ty, &bounds)]);
    }
    let is_set = |position: &[i64]| position.iter().zip(bounds.iter()).all(|(index, bound)| index < bound);
    let lanes = Dense::new(ty, row_major(sizes(ty)).map(|position| Attr::bool(is_set(&position))));
    Some(smallvec![arith::constant(b, Attr::new(AttrKind::Dense(lanes)))])
}

/// The row that is set in its first `bound` lanes.
fn leading_lanes(b: &mut Builder, ty: Type, bound: Value) -> Value {
    let (numbers, bound) = if ty.is_scalable() {
        (Step::emit(b, ty.with_scalar(Type::index())), bound)
    } else {
        // Narrow lanes compare faster, and a bound that is clamped first loses nothing in them.
        let (least, most) = (arith::index(b, 0), arith::index(b, row_length(ty)));
        let bound = MaxSI::emit(b, bound, least);
        let bound = MinSI::emit(b, bound, most);
        (arith::constant(b, lane_numbers(row_length(ty), Type::i32())), IndexCast::emit(b, Type::i32(), bound))
    };
    let bounds = Broadcast::emit(b, numbers.ty(b), bound);
    CmpI::emit(b, numbers, bounds, IntPredicate::Slt)
}

/// For each number up to `size`, whether it is less than `bound`.
pub(super) fn below(b: &mut Builder, size: i64, bound: Value) -> Vec<Value> {
    let is_below = |number| {
        let number = arith::index(b, number);
        CmpI::emit(b, number, bound, IntPredicate::Slt)
    };
    (0..size).map(is_below).collect()
}

pub(super) fn create_mask(op: CreateMask, b: &mut Builder) -> Option<Values> {
    let (ty, bounds) = (op.result(b).ty(b), op.bounds(b).to_vec());
    let set = leading_lanes(b, row_type(ty), *bounds.last()?);
    let inside: Vec<_> = outer_sizes(ty).iter().zip(bounds).map(|(&size, bound)| below(b, size, bound)).collect();
    let mut clear = None;
    Some(smallvec![from_rows(b, ty, |b, position| {
        let conditions = position.iter().zip(&inside).map(|(&index, inside)| inside[index as usize]);
        conditions.reduce(|all, next| AndI::emit(b, all, next)).map_or(set, |is_inside| {
            let clear = *clear.get_or_insert_with(|| arith::integer(b, row_type(ty), 0));
            Select::emit(b, is_inside, set, clear)
        })
    })])
}

/// Rewrites a `vector.mask` together with the op that it masks.
pub(super) fn masked(op: Mask, b: &mut Builder) -> Option<Values> {
    let (mask, passthru) = (op.mask(b), op.passthru(b));
    let mut results = match op.masked_op(b) {
        None => Values::from(op.terminator(b).values(b)),
        Some(inner) => {
            if let Some(reduction) = inner.cast(b) {
                reduce::masked_reduction(reduction, b, mask)?
            } else if let Some(product) = inner.cast(b) {
                reduce::outer_product(product, b, Some(mask))?
            } else if let Some(gather) = inner.cast::<Gather>(b) {
                let (offsets, mask) = (gather.offsets(b).to_vec(), AndI::emit(b, mask, gather.mask(b)));
                smallvec![Gather::emit(b, gather.base(b), &offsets, gather.indices(b), mask, gather.pass_thru(b))]
            } else if let Some(contraction) = inner.cast(b).filter(|_| is_fixed(inner, b)) {
                contract::contract(contraction, b, Some(mask))?
            } else if let Some(reduction) = inner.cast(b).filter(|_| is_fixed(inner, b)) {
                contract::multi_reduction(reduction, b, Some(mask))?
            } else {
                return transfer::transfer(inner, b, Guards::Masks);
            }
        }
    };
    if let Some(passthru) = passthru {
        (passthru.ty(b).as_vector().is_some() && passthru.ty(b).with_scalar(Type::i1()) == mask.ty(b)).then_some(())?;
        results[0] = Select::emit(b, mask, results[0], passthru);
    }
    Some(results)
}
