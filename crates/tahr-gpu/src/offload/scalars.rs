//! Moving single loads and stores into and out of loops, which bares the form of a nest.

use tahr_dialects::affine::{self, AppliedMap};
use tahr_dialects::arith::IntPredicate;
use tahr_ir::{Attr, Builder, InsertPoint, Ir, Mapping, Op, Value};
use tahr_loops::analysis::{Nest, Overlap, may_alias};

use super::band::{self, Level};
use super::kernel::{self, guarded};
use super::strides::place;
use super::support::{is_load, is_store};
use super::{number, roots};

/// Each costs an analysis of the loop.
const MOST_ACCUMULATORS: usize = 4;

/// Moves the loads before the only loop in `outer` into that loop, if nothing there can change what they read.
pub(super) fn sink_loads(ir: &mut Ir, outer: Op) -> Option<Op> {
    let ops = band::body_ops(ir, outer);
    let (&inner, before) = ops.split_last()?;
    let level = Level::of_for(ir, inner).filter(|_| inner.results(ir).is_empty() && outer.results(ir).is_empty())?;
    if before.iter().any(|&op| is_load(ir, op)) {
        let written: Vec<_> = roots::touched(ir, inner).into_iter().filter(|root| root.1).collect();
        let is_steady = |op: Op| is_load(ir, op) && !written.iter().any(|root| may_alias(ir, root.0, place(ir, op).0));
        let can_move = |&op: &Op| op.regions(ir).is_empty() && (op.has_no_effects(ir) || is_steady(op));
        if !before.iter().all(can_move) || level.inputs().any(|input| input.op(ir).is_some_and(|op| ops.contains(&op)))
        {
            return None;
        }
        for &op in before.iter().rev() {
            ir.detach(op);
            ir.insert(op, InsertPoint::start(ir, band::body(ir, inner)));
        }
    }
    Some(inner)
}

/// Keeps in carried values the elements that each round of the loop `op` loads and stores again. Gives the new loop.
/// `is_ruled_out` says which overlaps cannot occur.
pub(super) fn promote(ir: &mut Ir, mut op: Op, is_ruled_out: &dyn Fn(&Ir, Overlap) -> bool) -> Op {
    for _ in 0..MOST_ACCUMULATORS {
        let Some((level, load, store)) = accumulator(ir, op, is_ruled_out) else { break };
        op = carry(&mut Builder::before(ir, op), &level, load, store);
    }
    op
}

fn accumulator(ir: &Ir, op: Op, is_ruled_out: &dyn Fn(&Ir, Overlap) -> bool) -> Option<(Level, Op, Op)> {
    let (level, ops) = (Level::of_for(ir, op)?, band::body_ops(ir, op));
    let is_fixed = |&(_, &store): &(usize, &Op)| {
        is_store(ir, store) && !store.operands(ir)[1..].iter().any(|operand| operand.is_defined_inside(ir, op))
    };
    let with_load = |(position, &store): (usize, &Op)| {
        let load = ops[..position].iter().find(|&&load| is_load(ir, load) && place(ir, load) == place(ir, store))?;
        Some((*load, store))
    };
    let pairs: Vec<_> = ops.iter().enumerate().filter(is_fixed).take(MOST_ACCUMULATORS).filter_map(with_load).collect();
    let nest = (!pairs.is_empty()).then(|| Nest::new(ir, op))?;
    let is_alone = |&(load, store): &(Op, Op)| {
        let is_ours = |access: usize| [load, store].contains(&nest.accesses()[access].op);
        let overlaps = nest.check(ir, |dependence| is_ours(dependence.source) != is_ours(dependence.sink));
        overlaps.is_ok_and(|overlaps| overlaps.into_iter().all(|overlap| is_ruled_out(ir, overlap)))
    };
    pairs.into_iter().find(is_alone).map(|(load, store)| (level, load, store))
}

fn carry(b: &mut Builder, level: &Level, load: Op, store: Op) -> Op {
    let (op, mapping) = (level.op, &mut Mapping::default());
    // A loop with no rounds must not touch the element.
    let has_rounds = level.rounds(b).is_none_or(|rounds| rounds == 0).then(|| {
        let [lower, upper, _] = kernel::bounds(b, level, op, mapping);
        number::compare(b, lower, IntPredicate::Slt, upper)
    });
    let zero = Attr::zero(load.result(b).ty(b)).expect("a kernel has only numbers");
    let zero = tahr_dialects::arith::constant(b, zero);
    let first = guarded(b, has_rounds, &[zero], |b| vec![b.copy(load, &mut Mapping::default()).result(b)]);
    let inits = [band::inits(b, op), &first].concat();
    let fill = |b: &mut Builder, counter: Value, carried: &[Value]| {
        mapping.insert(level.counter, counter);
        mapping.insert_all(band::carried(b, op), &carried[..carried.len() - 1]);
        mapping.insert(load.result(b), carried[carried.len() - 1]);
        for inner in band::body_ops(b, op).into_iter().filter(|inner| ![load, store].contains(inner)) {
            b.copy(inner, mapping);
        }
        band::yielded(b, op).iter().chain(&store.operands(b)[..1]).map(|&value| mapping.lookup(value)).collect()
    };
    let new = match op.cast::<affine::For>(b) {
        Some(old) => {
            let ([lower, upper], step): ([AppliedMap; 2], _) =
                ([level.lower.clone(), level.upper.clone()], old.step(b));
            *affine::For::with_body(b, lower, upper, step, &inits, fill)
        }
        None => {
            let [lower, upper, step] = [0, 1, 2].map(|position| op.operand(b, position));
            *tahr_dialects::scf::For::with_body(b, lower, upper, step, &inits, fill)
        }
    };
    let mut results = new.results(b).to_vec();
    let last = results.pop().expect("one value was added");
    guarded(b, has_rounds, &[], |b| {
        let copy = b.copy(store, &mut Mapping::default());
        b.set_operand(copy, 0, last);
        Vec::new()
    });
    b.replace(op, &results);
    new
}
