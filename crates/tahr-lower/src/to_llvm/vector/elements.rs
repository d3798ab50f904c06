//! Moving lanes and rows. A vector of several dimensions is nested arrays of rows, and one of rank 0 has a single lane.

use tahr_dialects::llvm::{self, ExtractElement, ExtractValue, InsertElement, InsertValue, ShuffleVector};
use tahr_dialects::mixed::{self, Mixed};
use tahr_dialects::ub;
use tahr_dialects::vector::{
    BitCast, Broadcast, Deinterleave, Extract, Fma, FromElements, Insert, Interleave, POISON_INDEX, ScalableExtract,
    ScalableInsert, ShapeCast, Shuffle, Step, VScale,
};
use tahr_ir::{Builder, Type, Value};
use tahr_rewrite::Converter;

use super::row_result;
use crate::to_llvm::elementwise::split_pair;
use crate::vector::{lane_numbers, row_length, sizes};

/// Where a part of a vector lies: a static position in the arrays, and for a scalar its lane.
struct Place {
    rows: Vec<i64>,
    lane: Option<Value>,
}

impl Place {
    fn new(b: &mut Builder, c: &mut Converter, vector: Type, mut position: Vec<Mixed>) -> Option<Self> {
        let is_scalar = position.len() == sizes(vector).len();
        let lane = is_scalar.then(|| position.pop().unwrap_or(Mixed::Static(0)));
        let rows = position.iter().map(|index| index.as_static().filter(|&row| row >= 0)).collect::<Option<_>>()?;
        let lane = match lane {
            Some(Mixed::Static(lane)) => Some(llvm::constant_int(b, Type::i64(), lane)),
            Some(Mixed::Dynamic(lane)) => Some(c.value(b, lane)?),
            None => None,
        };
        Some(Self { rows, lane })
    }

    fn rows_of(&self, b: &mut Builder, whole: Value) -> Value {
        if self.rows.is_empty() { whole } else { ExtractValue::emit(b, whole, &self.rows[..]) }
    }
}

pub(super) fn extract(op: Extract, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let (source, position) = (op.source(b), mixed::merge(op.dynamic_position(b), &op.static_position(b)));
    let (whole, place) = (c.value(b, source)?, Place::new(b, c, source.ty(b), position)?);
    let rows = place.rows_of(b, whole);
    let part = place.lane.map_or(rows, |lane| ExtractElement::emit(b, rows, lane));
    (c.ty(op.result(b).ty(b))? == part.ty(b)).then_some(())?;
    c.replace(b, op, &[part])
}

pub(super) fn insert(op: Insert, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let (dest, position) = (op.dest(b), mixed::merge(op.dynamic_position(b), &op.static_position(b)));
    let (whole, mut part) = (c.value(b, dest)?, c.value(b, op.value_to_store(b))?);
    let place = Place::new(b, c, dest.ty(b), position)?;
    if let Some(lane) = place.lane {
        let row = place.rows_of(b, whole);
        part = InsertElement::emit(b, row, part, lane);
    }
    let result = if place.rows.is_empty() { part } else { InsertValue::emit(b, whole, part, place.rows) };
    c.replace(b, op, &[result])
}

fn with_leading_lanes(b: &mut Builder, row: Value, elements: &[Value]) -> Value {
    (0..).zip(elements).fold(row, |row, (lane, &element)| {
        let lane = llvm::constant_int(b, Type::i64(), lane);
        InsertElement::emit(b, row, element, lane)
    })
}

pub(super) fn from_elements(op: FromElements, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let (ty, elements) = (row_result(*op, b, c)?, c.operands(b, op)?);
    let empty = llvm::Poison::emit(b, ty);
    let row = with_leading_lanes(b, empty, &elements);
    c.replace(b, op, &[row])
}

/// The row of type `ty` that has `scalar` in every lane.
pub(super) fn splat(b: &mut Builder, ty: Type, scalar: Value) -> Value {
    let (empty, lane) = (llvm::Poison::emit(b, ty), llvm::constant_int(b, Type::i32(), 0));
    let (first, length) = (InsertElement::emit(b, empty, scalar, lane), row_length(ty) as usize);
    if length == 1 && !ty.is_scalable() { first } else { ShuffleVector::emit(b, first, empty, vec![0; length]) }
}

pub(super) fn broadcast(op: Broadcast, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let source = Some(op.source(b)).filter(|source| !source.ty(b).is_vector())?;
    let (ty, scalar) = (row_result(*op, b, c)?, c.value(b, source)?);
    let row = splat(b, ty, scalar);
    c.replace(b, op, &[row])
}

pub(super) fn shuffle(op: Shuffle, b: &mut Builder, c: &mut Converter) -> Option<()> {
    row_result(*op, b, c)?;
    let rows = [c.value(b, op.v1(b))?, c.value(b, op.v2(b))?];
    let [first_length, second_length] = rows.map(|row| row_length(row.ty(b)));
    // The instruction takes rows of one length.
    let length = first_length.max(second_length);
    let [first, second] = rows.map(|row| match row_length(row.ty(b)) {
        own if own == length => row,
        own => {
            let padded: Vec<_> = (0..length).map(|lane| if lane < own { lane } else { POISON_INDEX }).collect();
            ShuffleVector::emit(b, row, row, padded)
        }
    });
    let lane = |&index: &i64| if index < first_length { index } else { index - first_length + length };
    let mask: Vec<_> = op.mask(b).iter().map(lane).collect();
    let row = ShuffleVector::emit(b, first, second, mask);
    c.replace(b, op, &[row])
}

pub(super) fn shape_cast(op: ShapeCast, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let source = c.value(b, op.source(b))?;
    (c.ty(op.result(b).ty(b))? == source.ty(b)).then_some(())?;
    c.replace(b, op, &[source])
}

pub(super) fn bitcast(op: BitCast, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let (ty, source) = (row_result(*op, b, c)?, c.value(b, op.source(b))?);
    let row = if source.ty(b) == ty { source } else { llvm::Bitcast::emit(b, ty, source) };
    c.replace(b, op, &[row])
}

pub(super) fn fma(op: Fma, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let (_, rows) = (row_result(*op, b, c).filter(|ty| ty.scalar().is_float())?, c.operands(b, op)?);
    let row = llvm::FMA::emit(b, rows[0], rows[1], rows[2]);
    c.replace(b, op, &[row])
}

pub(super) fn step(op: Step, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let ty = row_result(*op, b, c)?;
    let row = if ty.is_scalable() {
        llvm::StepVector::emit(b, ty)
    } else {
        llvm::Constant::emit(b, ty, lane_numbers(row_length(ty), ty.scalar()))
    };
    c.replace(b, op, &[row])
}

/// Vectors are built up from poison, which should not need a pass of its own.
pub(super) fn poison(op: ub::Poison, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let ty = c.ty(Some(op.result(b).ty(b)).filter(|ty| ty.is_vector())?)?;
    let poison = llvm::Poison::emit(b, ty);
    c.replace(b, op, &[poison])
}

pub(super) fn vscale(op: VScale, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let scale = llvm::VScale::emit(b, c.ty(Type::index())?);
    c.replace(b, op, &[scale])
}

pub(super) fn scalable_extract(op: ScalableExtract, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let (ty, source) = (row_result(*op, b, c)?, c.value(b, op.source(b))?);
    let part = llvm::VectorExtract::emit(b, ty, source, op.pos(b));
    c.replace(b, op, &[part])
}

pub(super) fn scalable_insert(op: ScalableInsert, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let (part, dest) = (c.value(b, op.value_to_store(b))?, c.value(b, op.dest(b))?);
    let row = llvm::VectorInsert::emit(b, dest, part, op.pos(b));
    c.replace(b, op, &[row])
}

pub(super) fn scalable_interleave(op: Interleave, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let (_, rows) = (row_result(*op, b, c)?, c.operands(b, op)?);
    let row = llvm::VectorInterleave2::emit(b, rows[0], rows[1]);
    c.replace(b, op, &[row])
}

pub(super) fn scalable_deinterleave(op: Deinterleave, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let (_, source) = (row_result(*op, b, c)?, c.value(b, op.source(b))?);
    let pair = llvm::VectorDeinterleave2::emit(b, source);
    let halves = split_pair(b, pair);
    c.replace(b, op, &halves)
}
