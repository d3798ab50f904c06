//! Extracting and inserting. In the simple form only the index of a lane is dynamic, never that of a row.

use smallvec::smallvec;
use tahr_dialects::arith::{self, CmpI, IntPredicate, Select};
use tahr_dialects::mixed::{self, Mixed};
use tahr_dialects::ub::Poison;
use tahr_dialects::vector::{Broadcast, Extract, FromElements, Insert, ToElements};
use tahr_ir::{Builder, Ir, Type, Value};
use tahr_rewrite::Values;

use super::lanes::{Lanes, from_rows, outer_sizes, row_length, row_type, sizes};
use super::rearrange::with_rows;

/// A position with its constants made static, or `None` if one of them lies outside the vector.
fn folded_position(ir: &Ir, vector: Type, dynamic: &[Value], statics: &[i64]) -> Option<Vec<Mixed>> {
    let vector = vector.as_vector()?;
    let fold = |(dim, index): (usize, Mixed)| match index.constant(ir) {
        Some(number) if (0..vector.shape[dim]).contains(&number) => Some(number.into()),
        Some(number) if number < 0 || !vector.scalable[dim] => None,
        _ => Some(index),
    };
    mixed::merge(dynamic, statics).into_iter().enumerate().map(fold).collect()
}

/// For each value that the first dynamic index of a row may have: whether it has it, and the position then.
fn choices(b: &mut Builder, vector: Type, position: &[Mixed]) -> Option<Vec<(Value, Vec<Mixed>)>> {
    let mut outer = position.iter().zip(outer_sizes(vector)).enumerate();
    let (dim, index, size) = outer.find_map(|(dim, (index, &size))| Some((dim, index.as_value()?, size)))?;
    let choice = |number: i64| {
        let (constant, mut position) = (arith::index(b, number), position.to_vec());
        position[dim] = number.into();
        (CmpI::emit(b, index, constant, IntPredicate::Eq), position)
    };
    Some((0..size).map(choice).collect())
}

fn extract_at(b: &mut Builder, ty: Type, source: Value, position: &[Mixed]) -> Value {
    let (dynamic, statics) = mixed::split(position);
    Extract::emit(b, ty, source, &dynamic, statics)
}

fn insert_at(b: &mut Builder, part: Value, dest: Value, position: &[Mixed]) -> Value {
    let (dynamic, statics) = mixed::split(position);
    Insert::emit(b, part, dest, &dynamic, statics)
}

fn dynamic_count(position: &[Mixed]) -> usize {
    position.iter().filter_map(|index| index.as_value()).count()
}

pub(super) fn extract(op: Extract, b: &mut Builder) -> Option<Values> {
    let (source, ty) = (op.source(b), op.result(b).ty(b));
    let whole = source.ty(b);
    let Some(position) = folded_position(b, whole, op.dynamic_position(b), &op.static_position(b)) else {
        return Some(smallvec![Poison::emit(b, ty)]);
    };
    let result = match (position.len() == sizes(whole).len(), ty.is_vector()) {
        // A vector of one lane may stand for a scalar, and the other way round.
        (true, true) => {
            let scalar = extract_at(b, ty.scalar(), source, &position);
            Broadcast::emit(b, ty, scalar)
        }
        (false, false) => extract_at(b, ty, source, &[&position[..], &[0.into()]].concat()),
        _ if dynamic_count(&position) < op.dynamic_position(b).len() => extract_at(b, ty, source, &position),
        _ => choices(b, whole, &position)?.into_iter().fold(None, |others, (is_chosen, position)| {
            let part = extract_at(b, ty, source, &position);
            Some(others.map_or(part, |others| Select::emit(b, is_chosen, part, others)))
        })?,
    };
    Some(smallvec![result])
}

pub(super) fn insert(op: Insert, b: &mut Builder) -> Option<Values> {
    let (part, dest) = (op.value_to_store(b), op.dest(b));
    let (ty, whole) = (part.ty(b), dest.ty(b));
    let Some(position) = folded_position(b, whole, op.dynamic_position(b), &op.static_position(b)) else {
        return Some(smallvec![Poison::emit(b, whole)]);
    };
    if dynamic_count(&position) < op.dynamic_position(b).len() {
        return Some(smallvec![insert_at(b, part, dest, &position)]);
    }
    let result = choices(b, whole, &position)?.into_iter().fold(dest, |result, (is_chosen, position)| {
        let old = extract_at(b, ty, dest, &position);
        let new = Select::emit(b, is_chosen, part, old);
        insert_at(b, new, result, &position)
    });
    Some(smallvec![result])
}

pub(super) fn from_elements(op: FromElements, b: &mut Builder) -> Option<Values> {
    let (ty, elements) = (with_rows(op.dest(b).ty(b))?, op.elements(b).to_vec());
    let mut rows = elements.chunks(row_length(ty) as usize);
    Some(smallvec![from_rows(b, ty, |b, _| FromElements::emit(b, row_type(ty), rows.next().unwrap_or_default()))])
}

pub(super) fn to_elements(op: ToElements, b: &mut Builder) -> Option<Values> {
    let mut lanes = Lanes::new(op.source(b));
    Some((0..op.elements(b).len() as i64).map(|number| lanes.element(b, number)).collect())
}
