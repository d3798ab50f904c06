//! An element that a loop updates in every round becomes a carried value.

use tahr_dialects::affine::{AppliedMap, For, If, Load, Store, Yield};
use tahr_ir::{AffineExpr, Builder, Constraint, InsertPoint, IntegerSet, Ir, Op, Value};

use super::super::inputs::Inputs;
use super::super::nests::body_ops;
use super::super::range::Range;
use crate::analysis::{Basis, Dependence, Nest, Versioner};

/// More would not stay in registers.
const MOST_CELLS: usize = 16;
/// The most ops of a loop that is looked at.
const LARGEST_LOOP: usize = 400;

struct Cell {
    memref: Value,
    subscripts: Vec<AffineExpr>,
    /// In the order in which they run.
    accesses: Vec<Op>,
}

/// The elements that the body itself stores to, and that are the same in each round.
fn candidates(ir: &Ir, op: For, inputs: &mut Inputs) -> Vec<Cell> {
    let mut cells: Vec<Cell> = Vec::new();
    for access in op.body(ir).ops(ir).filter(|access| access.is::<Load>(ir) || access.is::<Store>(ir)) {
        let Some((memref, subscripts)) = inputs.place(ir, access) else { continue };
        let values = subscripts.iter().flat_map(|&subscript| inputs.values(subscript));
        if values.chain([memref]).any(|value| value.is_defined_inside(ir, *op)) {
            continue;
        }
        match cells.iter_mut().find(|cell| cell.memref == memref && cell.subscripts == subscripts) {
            Some(cell) => cell.accesses.push(access),
            None => cells.push(Cell { memref, subscripts, accesses: vec![access] }),
        }
    }
    cells.retain(|cell| cell.accesses.iter().any(|access| access.is::<Store>(ir)));
    cells.truncate(MOST_CELLS);
    cells
}

/// Gives the loop that replaces `op`, and the number of elements. With no `versioner`, the caller has seen to it that
/// distinct memrefs do not overlap.
pub(super) fn promote_cells(ir: &mut Ir, op: For, versioner: Option<&mut Versioner>) -> Option<(For, usize)> {
    let inputs = &mut Inputs::default();
    let range = Range::of(ir, op, inputs).ok().filter(|_| op.walk(ir).nth(LARGEST_LOOP).is_none())?;
    let (mut cells, count) = (candidates(ir, op, inputs), range.constant_count());
    // A loop that may not run must not touch the element, so it goes into a condition, which here has no results.
    if cells.is_empty() || count.is_some_and(|count| count < 2) || (count.is_none() && !op.results(ir).is_empty()) {
        return None;
    }
    let nest = Nest::new(ir, op);
    let crosses = |cell: &Cell, dependence: &Dependence| {
        let is_own = |access: usize| cell.accesses.contains(&nest.accesses()[access].op);
        is_own(dependence.source) != is_own(dependence.sink)
    };
    let may_test = versioner.is_none() || count.is_none_or(|count| count >= 16);
    let stands = |dependence: &&Dependence| !(may_test && matches!(dependence.basis, Basis::Overlap(_)));
    let dependences = nest.dependences().ok()?;
    cells.retain(|cell| !dependences.iter().filter(stands).any(|dependence| crosses(cell, dependence)));
    if let Some(versioner) = versioner {
        let overlaps = nest.check(ir, |dependence| cells.iter().any(|cell| crosses(cell, dependence))).ok()?;
        versioner.version(ir, &[*op], &overlaps).ok()?;
    }
    if cells.is_empty() {
        return None;
    }
    if count.is_none() {
        guard(ir, op, &range, inputs);
    }
    Some((carry(ir, op, &range, inputs, &cells), cells.len()))
}

/// Puts `op` into a condition that holds if it has a round.
fn guard(ir: &mut Ir, op: For, range: &Range, inputs: &Inputs) {
    let spans = range.upper.iter().flat_map(|&upper| range.lower.iter().map(move |&lower| upper - lower - 1));
    let AppliedMap { map, operands } = inputs.applied(&spans.collect::<Vec<_>>());
    let constraints = map.results().iter().map(|&span| (span, Constraint::NonNegative));
    let b = &mut Builder::before(ir, op);
    let choice = If::build(b, &[], &operands, IntegerSet::new(map.dims(), map.symbols(), constraints).intern());
    let block = b.new_block(choice.then_region(b), &[]);
    b.insert(*op, InsertPoint::End(block));
    Yield::build(&mut b.at_end(block), &[]);
}

fn carry(ir: &mut Ir, op: For, range: &Range, inputs: &Inputs, cells: &[Cell]) -> For {
    let places: Vec<_> = cells.iter().map(|cell| (cell.memref, inputs.applied(&cell.subscripts))).collect();
    let (own, b) = (op.results(ir).len(), &mut Builder::before(ir, op));
    let mut inits = op.inits(b).to_vec();
    inits.extend(places.iter().map(|(memref, at)| Load::emit(b, *memref, &at.operands, at.map.clone().intern())));
    let new = range.emit(b, inputs, &inits, |b, counter, carried| {
        let (old, point) = (op.body(b).arguments(b).to_vec(), b.point);
        old.into_iter().zip([counter].iter().chain(carried)).for_each(|(old, &new)| b.replace_uses(old, new));
        body_ops(b, op.body(b)).into_iter().for_each(|inner| b.insert(inner, point));
        // Cells may feed one another, so all loads are replaced before any stored value is taken.
        for (cell, &first) in cells.iter().zip(&carried[own..]) {
            let mut last_store: Option<Store> = None;
            for &access in &cell.accesses {
                match access.cast::<Store>(b) {
                    Some(store) => last_store = Some(store),
                    None => {
                        let value = last_store.map_or(first, |store| store.value(b));
                        b.replace(access, &[value]);
                    }
                }
            }
        }
        let mut yielded = op.yielded(b).to_vec();
        for cell in cells {
            let stores: Vec<Store> = cell.accesses.iter().filter_map(|access| access.cast(b)).collect();
            yielded.extend(stores.last().map(|store| store.value(b)));
            stores.into_iter().for_each(|store| b.erase(store));
        }
        yielded
    });
    let results = new.results(b).to_vec();
    for ((memref, at), &value) in places.into_iter().zip(&results[own..]) {
        Store::build(b, value, memref, &at.operands, at.map.intern());
    }
    b.replace(op, &results[..own]);
    new
}
