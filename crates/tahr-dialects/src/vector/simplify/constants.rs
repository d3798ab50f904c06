//! Folding ops whose operands are constant.

use tahr_ir::{Attr, AttrKind, Dense, Folded, Ir, Op, Type, Value};

use super::origin::{Origin, Part};
use crate::ub;
use crate::vector::shape::{bits, lane};
use crate::vector::{BitCast, FromElements};

/// The most elements that a fold works out one by one. A splat may have any number.
const MAX_ELEMENTS: i64 = 256;

/// Folds an op that only moves elements about, given the constants of the operands that hold elements.
pub fn fold_moves(op: Op, ir: &Ir, data: &[Option<Attr>]) -> Option<Folded> {
    let results = op.results(ir).iter().map(|&result| {
        let constant = uniform(data, result.ty(ir)).or_else(|| one_by_one(result, ir, data))?;
        Some(Folded::Attr(constant))
    });
    results.collect::<Option<_>>().map(Folded::Many)
}

/// The constant of type `ty` whose elements are the one that fills all of `data`.
pub fn uniform(data: &[Option<Attr>], ty: Type) -> Option<Attr> {
    let filling = |constant: Option<Attr>| constant.and_then(|all| all.uniform().or(ub::is_poison(all).then_some(all)));
    let element = filling(*data.first()?).filter(|&first| data.iter().all(|&other| filling(other) == Some(first)))?;
    Some(if ub::is_poison(element) { element } else { element.splat_to(ty) })
}

fn one_by_one(result: Value, ir: &Ir, data: &[Option<Attr>]) -> Option<Attr> {
    let ty = result.ty(ir);
    let count = if ty.is_vector() { ty.element_count()? } else { 1 };
    if count > MAX_ELEMENTS || ty.is_scalable() || data.contains(&None) {
        return None;
    }
    let mut elements = Vec::new();
    for number in 0..count {
        if let Origin::Part(part) = Part::element(result, number, ir).origin(ir)? {
            elements.push(Some(element_of(part.whole.constant(ir)?, part.number(ir))?));
        } else {
            elements.push(None);
        }
    }
    // Poison may become any number.
    let Some(&filler) = elements.iter().flatten().next() else { return Some(ub::poison()) };
    pack(ty, elements.into_iter().map(|element| element.unwrap_or(filler)).collect())
}

/// The element of a constant at a row-major position, which need not be known if all are equal.
fn element_of(constant: Attr, number: Option<i64>) -> Option<Attr> {
    constant.uniform().or_else(|| Some(constant.as_dense()?.get(number? as usize)))
}

fn pack(ty: Type, elements: Vec<Attr>) -> Option<Attr> {
    let is_number = |element: &Attr| {
        matches!(element.kind(), AttrKind::Integer(..) | AttrKind::Float(..)) && element.ty() == Some(lane(ty))
    };
    elements.iter().all(is_number).then(|| if ty.is_vector() { Dense::new(ty, elements).into() } else { elements[0] })
}

/// Folds a list of constants, of which some may be poison.
pub fn fold_list(op: FromElements, ir: &Ir, constants: &[Option<Attr>]) -> Option<Attr> {
    let elements: Vec<Attr> = constants.iter().copied().collect::<Option<_>>()?;
    if elements.iter().all(|&element| ub::is_poison(element)) {
        return Some(ub::poison());
    }
    pack(op.dest(ir).ty(ir), elements)
}

/// Reinterprets a constant whose elements are whole bytes before and after, little-endian like every target.
pub fn fold_bits(op: BitCast, ir: &Ir, constant: Attr) -> Option<Attr> {
    if ub::is_poison(constant) {
        return Some(constant);
    }
    let (dense, ty) = (constant.as_dense()?, op.result(ir).ty(ir));
    let byte_count = |ty: Type| {
        Dense::element_size(ty.scalar()).filter(|&size| size.is_power_of_two() && 8 * size as i128 == bits(ty.scalar()))
    };
    let (from, to) = (byte_count(dense.ty())?, byte_count(ty)?);
    let (bytes, repeats) = (dense.bytes(), if dense.is_splat() { to.div_ceil(from) } else { 1 });
    let bytes = if dense.is_splat() && bytes.chunks(to).all(|chunk| bytes.starts_with(chunk)) {
        bytes[..from.min(to)].repeat(repeats)
    } else if ty.element_count()? <= MAX_ELEMENTS && !ty.is_scalable() && !dense.ty().is_scalable() {
        bytes.repeat(if dense.is_splat() { dense.len() } else { 1 })
    } else {
        return None;
    };
    Dense::from_bytes(ty, bytes).map(Attr::from)
}
