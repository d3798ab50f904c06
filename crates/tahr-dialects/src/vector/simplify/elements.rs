//! Simplifying extractions, insertions and lists of elements.

use tahr_ir::{Attr, Builder, Folded, Ir, Op, Value};

use super::constants::{fold_list, fold_moves, uniform};
use super::origin::{Origin, Part};
use super::{replace_with, splat_of};
use crate::mixed::{self, Mixed};
use crate::ub;
use crate::vector::rearrange::broadcasts_to;
use crate::vector::shape::{Dim, dims, lane, sizes};
use crate::vector::{Broadcast, Extract, FromElements, Insert, POISON_INDEX, ShapeCast, ToElements};

/// The most ops that a pattern looks back through. It keeps long chains from costing quadratic time.
const MAX_CHAIN: usize = 256;

pub fn fold_extract(op: Extract, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
    let (source, ty) = (op.source(ir), op.result(ir).ty(ir));
    if op.static_position(ir).contains(&POISON_INDEX) {
        return Some(ub::poison().into());
    }
    if source.ty(ir) == ty {
        return Some(source.into());
    }
    fold_moves(*op, ir, &constants[..1])
}

pub fn fold_insert(op: Insert, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
    let (value, target) = (op.value_to_store(ir), Part::target_of(op, ir));
    if target.is_poison() {
        return Some(ub::poison().into());
    }
    if value.ty(ir) == op.dest(ir).ty(ir) {
        return Some(value.into());
    }
    if value.defined_by::<Extract>(ir).and_then(|extract| Part::of(extract, ir)) == Some(target) {
        return Some(op.dest(ir).into());
    }
    fold_moves(*op, ir, &constants[..2])
}

/// Moves constant indices into the static position. One outside the vector stays, since the op would not verify.
pub fn make_position_static(op: Op, b: &mut Builder) -> Option<()> {
    let (group, mut part) = match op.cast::<Insert>(b) {
        Some(insert) => (2, Part::target_of(insert, b)),
        None => (1, Part::of(op.cast(b)?, b)?),
    };
    let mut changed = false;
    for (index, &size) in part.position.chunks_mut(1).zip(sizes(b, part.whole)) {
        changed |= mixed::fold_constants(index, b, |index| (POISON_INDEX..size).contains(&index));
    }
    changed.then(|| set_position(op, b, group, &part.position))
}

fn set_position(op: Op, ir: &mut Ir, group: usize, position: &[Mixed]) {
    let (values, statics) = mixed::split(position);
    ir.set_operand_group(op, group, &values);
    ir.set_attr(op, "static_position", Some(tahr_ir::Property::into_attr(statics)));
}

/// Extracts from the earliest vector that holds the part.
pub fn extract_from_origin(op: Extract, b: &mut Builder) -> Option<()> {
    let start = Part::of(op, b)?;
    let mut part = start.clone();
    for step in 0.. {
        if part.whole.ty(b) == op.result(b).ty(b) && part.position.is_empty() {
            return replace_with(op, b, |_, _| part.whole);
        }
        match part.origin(b) {
            _ if step == MAX_CHAIN => return None,
            Some(Origin::Poison) => return replace_with(op, b, ub::Poison::emit),
            Some(Origin::Part(earlier)) => part = earlier,
            None => break,
        }
    }
    (part != start).then(|| set_position(*op.set_source(b, part.whole), b, 1, &part.position))
}

/// A part of a broadcast that is no smaller than its source is a broadcast too.
pub fn extract_from_broadcast(op: Extract, b: &mut Builder) -> Option<()> {
    let part = Part::of(op, b)?;
    let (source, ty) = (part.whole.defined_by::<Broadcast>(b)?.source(b), op.result(b).ty(b));
    if !ty.is_vector() || !broadcasts_to(source.ty(b), ty) {
        return None;
    }
    replace_with(op, b, |b, ty| Broadcast::emit(b, ty, source))
}

/// A part that is all of a reshaped vector is a reshaping of it.
pub fn extract_from_shape_cast(op: Extract, b: &mut Builder) -> Option<()> {
    let part = Part::of(op, b)?;
    let source = part.whole.defined_by::<ShapeCast>(b)?.source(b);
    let is_all = dims(part.whole.ty(b))[..part.position.len()].iter().all(|&dim| dim == Dim::UNIT);
    if !is_all || !op.result(b).ty(b).is_vector() {
        return None;
    }
    replace_with(op, b, |b, ty| ShapeCast::emit(b, ty, source))
}

/// A part of a list of elements is a shorter list.
pub fn extract_from_list(op: Extract, b: &mut Builder) -> Option<()> {
    let part = Part::of(op, b)?;
    let (list, count) = (part.whole.defined_by::<FromElements>(b)?, op.result(b).ty(b).element_count()?);
    let elements = list.elements(b)[(part.number(b)? * count) as usize..][..count as usize].to_vec();
    replace_with(op, b, |b, ty| FromElements::emit(b, ty, &elements))
}

/// Inserting all of a vector leaves nothing of the old one.
pub fn insert_everything(op: Insert, b: &mut Builder) -> Option<()> {
    let (value, depth) = (op.value_to_store(b), op.static_position(b).len());
    if dims(op.dest(b).ty(b))[..depth].iter().any(|&dim| dim != Dim::UNIT) {
        return None;
    }
    replace_with(op, b, |b, ty| Broadcast::emit(b, ty, value))
}

/// Skips an insertion that this one writes over.
pub fn insert_over_insert(op: Insert, b: &mut Builder) -> Option<()> {
    let earlier = op.dest(b).defined_by::<Insert>(b).filter(|&earlier| earlier != op)?;
    let dest = earlier.dest(b);
    Part::target_of(earlier, b).position.starts_with(&Part::target_of(op, b).position).then(|| _ = op.set_dest(b, dest))
}

/// A chain of insertions that sets every element to a scalar is a list of them.
pub fn insert_each_element(op: Insert, b: &mut Builder) -> Option<()> {
    let ty = op.result(b).ty(b);
    let count = ty.element_count().filter(|&count| count <= MAX_CHAIN as i64 && !ty.is_scalable())? as usize;
    let continues = |user: Op| user.cast::<Insert>(b).is_some_and(|next| next.dest(b) == op.result(b));
    if op.result(b).single_use(b).is_some_and(|only| continues(only.user)) {
        return None;
    }
    let (mut elements, mut missing, mut link) = (vec![None; count], count, op);
    for _ in 0..MAX_CHAIN {
        let value = Some(link.value_to_store(b)).filter(|value| !value.ty(b).is_vector())?;
        let slot = &mut elements[Part::target_of(link, b).number(b)? as usize];
        missing -= usize::from(slot.is_none());
        slot.get_or_insert(value);
        if missing == 0 {
            let elements: Vec<_> = elements.into_iter().flatten().collect();
            return replace_with(op, b, |b, ty| FromElements::emit(b, ty, &elements));
        }
        link = link.dest(b).defined_by::<Insert>(b).filter(|earlier| earlier.result(b).single_use(b).is_some())?;
    }
    None
}

pub fn fold_to_elements(op: ToElements, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
    let (source, count) = (op.source(ir), op.elements(ir).len());
    let splat = uniform(constants, lane(source.ty(ir))).map(Folded::Attr).or(splat_of(source, ir).map(Folded::Value));
    Some(Folded::Many(if let Some(element) = splat {
        vec![element; count]
    } else if let Some(constant) = constants[0] {
        constant.as_dense()?.iter().map(Folded::Attr).collect()
    } else {
        source.defined_by::<FromElements>(ir)?.elements(ir).iter().map(|&element| element.into()).collect()
    }))
}

/// The elements of a broadcast are those of its source, repeated.
pub fn elements_of_broadcast(op: ToElements, b: &mut Builder) -> Option<()> {
    let whole = op.source(b);
    let source = whole.defined_by::<Broadcast>(b)?.source(b);
    if !source.ty(b).is_vector() || whole.ty(b).is_scalable() {
        return None;
    }
    let number_in_source = |number| match Part::element(whole, number as i64, b).origin(b)? {
        Origin::Part(part) => part.number(b),
        Origin::Poison => None,
    };
    let numbers: Vec<_> = (0..op.elements(b).len()).map(number_in_source).collect::<Option<_>>()?;
    let distinct = ToElements::build(b, source).elements(b);
    let elements: Vec<_> = numbers.into_iter().map(|number| distinct[number as usize]).collect();
    b.replace(op, &elements);
    Some(())
}

pub fn fold_from_elements(op: FromElements, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
    let whole = op.elements(ir)[0].defined_by::<ToElements>(ir).filter(|split| split.elements(ir) == op.elements(ir));
    let whole = whole.map(|split| split.source(ir)).filter(|whole| whole.ty(ir) == op.dest(ir).ty(ir));
    whole.map(Folded::Value).or_else(|| fold_list(op, ir, constants).map(Folded::Attr))
}

pub fn list_of_one_value(op: FromElements, b: &mut Builder) -> Option<()> {
    let first = op.elements(b)[0];
    if op.elements(b).iter().any(|&element| element != first) {
        return None;
    }
    replace_with(op, b, |b, ty| Broadcast::emit(b, ty, first))
}

/// A list of all the elements of a part of a vector, in their order, is a reshaping of that part.
pub fn list_in_order(op: FromElements, b: &mut Builder) -> Option<()> {
    let place = |element: &Value| {
        let part = Part::of(element.defined_by(b)?, b)?;
        Some((part.whole, part.number(b)?))
    };
    let (elements, (whole, start)) = (op.elements(b), place(&op.elements(b)[0])?);
    let (shape, count) = (sizes(b, whole), elements.len() as i64);
    let is_run =
        elements.iter().zip(0..).all(|(element, k)| place(element) == start.checked_add(k).map(|n| (whole, n)));
    if !is_run || start % count != 0 || whole.ty(b).is_scalable() {
        return None;
    }
    let size_from = |depth: usize| shape[depth..].iter().try_fold(1i64, |size, &next| size.checked_mul(next));
    let depth = (0..shape.len()).find(|&depth| size_from(depth) == Some(count))?;
    let first = Part::element(whole, start, b);
    let position: Vec<_> = first.position[..depth].iter().filter_map(|index| index.as_static()).collect();
    let part = Extract::at(b, whole, &position);
    replace_with(op, b, |b, ty| ShapeCast::emit(b, ty, part))
}
