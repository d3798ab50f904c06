//! The custom form of transfers, which leaves out the usual map and an `in_bounds` that promises nothing.

use tahr_ir::{AffineMap, Diagnostic, Op, OpState, Operand, Parser, Printer, Property, Result, Type};

use super::memory::BUFFER;
use super::shape::dims;
use super::transfer::{mask_type, minor_identity};
use super::{InBounds, Transfer, TransferRead};

/// What follows the other operands.
struct Ending {
    base: Type,
    vector: Type,
    mask: Option<(Operand, Type)>,
}

pub(super) fn parse_read(p: &mut Parser, state: &mut OpState) -> Result {
    let base = p.operand()?;
    let indices = p.between("[", "]", Parser::operands)?;
    p.expect(",")?;
    let padding = p.operand()?;
    let ending = parse_ending(p, state, true)?;
    p.add_operands(state, &[base], &[ending.base])?;
    p.add_operands_of_type(state, &indices, Type::index())?;
    p.add_operands(state, &[padding], &[ending.base.scalar()])?;
    ending.mask.map_or(Ok(()), |(mask, ty)| p.add_operands(state, &[mask], &[ty]))?;
    state.set_segments([1, indices.len(), 1, ending.mask.iter().len()]);
    state.result_types.push(ending.vector);
    Ok(())
}

pub(super) fn parse_write(p: &mut Parser, state: &mut OpState) -> Result {
    let vector = p.operand()?;
    p.expect(",")?;
    let base = p.operand()?;
    let indices = p.between("[", "]", Parser::operands)?;
    let ending = parse_ending(p, state, false)?;
    p.add_operands(state, &[vector, base], &[ending.vector, ending.base])?;
    p.add_operands_of_type(state, &indices, Type::index())?;
    ending.mask.map_or(Ok(()), |(mask, ty)| p.add_operands(state, &[mask], &[ty]))?;
    state.set_segments([1, 1, indices.len(), ending.mask.iter().len()]);
    state.result_types.extend(ending.base.is_tensor().then_some(ending.base));
    Ok(())
}

fn parse_ending(p: &mut Parser, state: &mut OpState, is_read: bool) -> Result<Ending> {
    let mask = if p.eat(",") { Some(p.operand()?) } else { None };
    p.attr_dict(state)?;
    let location = p.location();
    let error = |message: &str| Diagnostic::error(location, message);
    p.expect(":")?;
    let (base, vector) = match p.types()?[..] {
        [base, vector] if is_read => (base, vector),
        [vector, base] => (base, vector),
        _ => return Err(error("expected two types: where the data comes from, and where it goes")),
    };
    if !BUFFER.accepts(base) || !vector.is_vector() {
        return Err(error(&format!(
            "a transfer is between a ranked memref or tensor and a vector, not {base} and {vector}"
        )));
    }
    let map = match state.attr("permutation_map") {
        Some(map) => map.as_affine_map().ok_or_else(|| error("expected 'permutation_map' to be an affine map"))?,
        None => usual_map(base, vector).ok_or_else(|| error("these ranks call for a 'permutation_map'"))?.intern(),
    };
    state.set_attr("permutation_map", map.into_attr());
    if state.attr("in_bounds").is_none() {
        state.set_attr("in_bounds", InBounds(vec![false; map.results().len()]).into_attr());
    }
    if let Some(mask) = mask.filter(|_| base.scalar().is_vector()) {
        return Err(Diagnostic::error(p.location_of(mask), "a transfer of vector elements takes no mask"));
    }
    if mask.is_some() && map.results().len() != dims(vector).len() {
        return Err(error("expected 'permutation_map' to have a result for each dimension of the vector"));
    }
    Ok(Ending { base, vector, mask: mask.map(|mask| (mask, mask_type(vector, map))) })
}

fn usual_map(base: Type, vector: Type) -> Option<AffineMap> {
    minor_identity(base.rank()?, vector.rank()?.checked_sub(dims(base.scalar()).len())?)
}

pub(super) fn print(op: Op, p: &mut Printer) {
    let ir = p.ir();
    let transfer = Transfer::of(op, ir).expect("only transfers are printed here");
    let padding = op.cast::<TransferRead>(ir).map(|read| read.padding(ir));
    let ends = if padding.is_some() { [transfer.base, transfer.vector] } else { [transfer.vector, transfer.base] };
    p.text(" ");
    p.values(&ends[..if padding.is_some() { 1 } else { 2 }]);
    p.list("[", "]", &transfer.indices, |p, &index| p.value(index));
    for value in padding.into_iter().chain(transfer.mask) {
        p.text(", ");
        p.value(value);
    }
    let map = if transfer.is_minor_identity() { "permutation_map" } else { "" };
    let in_bounds = if transfer.in_bounds.contains(&true) { "" } else { "in_bounds" };
    p.attr_dict(op, &[map, in_bounds]);
    p.text(" : ");
    p.types_of(&ends);
}
