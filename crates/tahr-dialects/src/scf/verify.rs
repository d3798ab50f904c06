//! The checks that the ops' tables cannot state.

use rustc_hash::FxHashSet;
use tahr_ir::{AttrKind, Ir, Op, Result, Value, ensure};

use super::{Condition, For, Forall, InParallel, IndexSwitch, Parallel, Reduce, ReduceReturn, While, Yield};
use crate::mixed;
use crate::structured::{body, check_types_agree, check_yields_results, end};

pub(super) fn for_loop(op: For, ir: &Ir) -> Result {
    let ty = op.step(ir).ty(ir);
    let counts = op.body(ir).arguments(ir).first().is_some_and(|counter| counter.ty(ir) == ty);
    ensure!(counts, op, ir, "needs an induction variable of its bounds' type {ty} as its body's first argument");
    check_types_agree(*op, ir, ("initial values", op.init_args(ir)), ("results", op.results(ir)))?;
    check_types_agree(*op, ir, ("carried arguments", op.iter_args(ir)), ("results", op.results(ir)))?;
    check_yields_results(*op, ir, op.terminator(ir))
}

/// Each `scf.yield` that leaves one of the op's regions gives the op's results.
pub(super) fn yields(op: Op, ir: &Ir) -> Result {
    let ends = op.regions(ir).iter().flat_map(|region| region.blocks(ir)).filter_map(|block| block.last(ir));
    ends.filter(|last| last.is::<Yield>(ir)).try_for_each(|last| check_yields_results(op, ir, last))
}

pub(super) fn while_terminators(op: While, ir: &Ir) -> Result {
    let (before, after) = (end(op.before_block(ir), ir), end(op.after_block(ir), ir));
    ensure!(before.is::<Condition>(ir), op, ir, "needs its first region to end with 'scf.condition'");
    ensure!(after.is::<Yield>(ir), op, ir, "needs its second region to end with 'scf.yield'");
    Ok(())
}

pub(super) fn while_types(op: While, ir: &Ir) -> Result {
    let before = ("first region's arguments", op.before(ir).arguments(ir));
    let forwarded = ("forwarded values", op.condition(ir).args(ir));
    check_types_agree(*op, ir, ("initial values", op.inits(ir)), before)?;
    check_types_agree(*op, ir, forwarded, ("second region's arguments", op.after(ir).arguments(ir)))?;
    check_types_agree(*op, ir, forwarded, ("results", op.results(ir)))?;
    check_types_agree(*op, ir, ("yielded values", op.yielded(ir)), before)
}

pub(super) fn index_switch(op: IndexSwitch, ir: &Ir) -> Result {
    let (cases, regions) = (op.cases(ir), op.case_regions(ir).len());
    ensure!(cases.len() == regions, op, ir, "has {} cases, but regions for {regions}", cases.len());
    let mut seen = FxHashSet::default();
    for case in cases.iter() {
        ensure!(seen.insert(case), op, ir, "has the case {case} twice");
    }
    for last in op.regions(ir).iter().map(|&region| end(body(region, ir), ir)) {
        ensure!(last.is::<Yield>(ir), op, ir, "needs its regions to end with 'scf.yield', not '{}'", last.name(ir));
        check_yields_results(*op, ir, last)?;
    }
    Ok(())
}

fn are_indices(values: &[Value], ir: &Ir) -> bool {
    values.iter().all(|value| value.ty(ir).is_index())
}

pub(super) fn parallel(op: Parallel, ir: &Ir) -> Result {
    let (rank, counters) = (op.step(ir).len(), op.induction_variables(ir));
    ensure!(rank > 0, op, ir, "needs at least one dimension");
    let is_box = op.lower_bound(ir).len() == rank && op.upper_bound(ir).len() == rank;
    ensure!(is_box, op, ir, "needs as many lower and upper bounds as steps");
    for step in op.step(ir).iter().filter_map(|step| step.constant_int(ir)) {
        ensure!(step > 0, op, ir, "needs its steps to be positive, but one is {step}");
    }
    let fits = counters.len() == rank && are_indices(counters, ir);
    ensure!(fits, op, ir, "needs its body to take an index for each of its {rank} dimensions");
    ensure!(end(op.body(ir), ir).is::<Reduce>(ir), op, ir, "needs its body to end with 'scf.reduce'");
    let (reduce, results) = (op.reduce(ir), op.results(ir));
    let reductions = reduce.reductions(ir).len();
    ensure!(reductions == results.len(), op, ir, "has {} results, but {reductions} reductions", results.len());
    check_types_agree(*op, ir, ("initial values", op.init_vals(ir)), ("results", results))?;
    check_types_agree(*reduce, ir, ("operands", reduce.values(ir)), ("loop's results", results))
}

pub(super) fn reduce(op: Reduce, ir: &Ir) -> Result {
    for (position, (&region, &value)) in op.reductions(ir).iter().zip(op.values(ir)).enumerate() {
        let ty = value.ty(ir);
        let combines = ir.types(region.arguments(ir)) == [ty, ty];
        ensure!(combines, op, ir, "needs reduction #{position} to take two values of type {ty}");
        let returns = end(body(region, ir), ir).is::<ReduceReturn>(ir);
        ensure!(returns, op, ir, "needs reduction #{position} to end with 'scf.reduce.return'");
    }
    Ok(())
}

pub(super) fn reduce_return(op: ReduceReturn, ir: &Ir) -> Result {
    let Some(input) = op.block(ir).and_then(|block| block.arguments(ir).first()) else { return Ok(()) };
    let (found, wanted) = (op.value(ir).ty(ir), input.ty(ir));
    ensure!(found == wanted, op, ir, "gives {found}, but the reduction combines values of type {wanted}");
    Ok(())
}

pub(super) fn forall(op: Forall, ir: &Ir) -> Result {
    let (rank, outputs, arguments) = (op.rank(ir), op.outputs(ir), op.body(ir).arguments(ir));
    check_types_agree(*op, ir, ("shared outputs", outputs), ("results", op.results(ir)))?;
    let counts = arguments.get(..rank).is_some_and(|counters| are_indices(counters, ir));
    ensure!(counts, op, ir, "needs its body to take an index for each of its {rank} dimensions");
    check_types_agree(*op, ir, ("body's other arguments", op.shared_outs(ir)), ("shared outputs", outputs))?;
    for (name, numbers, values) in [
        ("lower bounds", op.static_lower_bound(ir), op.dynamic_lower_bound(ir)),
        ("upper bounds", op.static_upper_bound(ir), op.dynamic_upper_bound(ir)),
        ("steps", op.static_step(ir), op.dynamic_step(ir)),
    ] {
        ensure!(numbers.len() == rank, op, ir, "has {rank} dimensions, but {} {name}", numbers.len());
        mixed::verify(op, ir, name, values, &numbers)?;
    }
    let mapping = op.mapping(ir).unwrap_or_default();
    for target in mapping {
        let of_dialect = matches!(target.kind(), AttrKind::Custom(_) | AttrKind::Opaque(..));
        ensure!(of_dialect, op, ir, "needs 'mapping' to name processors, but it holds {target}");
    }
    // A mask limits which processors work, and stands for no dimension.
    let mapped = mapping.iter().filter(|target| !target.to_string().starts_with("#gpu.mask")).count();
    ensure!(mapping.is_empty() || mapped == rank, op, ir, "has {rank} dimensions, but 'mapping' is for {mapped}");
    Ok(())
}

pub(super) fn in_parallel(op: InParallel, ir: &Ir) -> Result {
    let shared = op.block(ir).map_or(&[][..], |block| block.arguments(ir));
    for update in op.region(ir).ops(ir) {
        let name = update.name(ir);
        ensure!(name == "tensor.parallel_insert_slice", op, ir, "holds only updates of shared tensors, not '{name}'");
        let is_shared = update.operands(ir).get(1).is_some_and(|target| shared.contains(target));
        ensure!(is_shared, update, ir, "must insert into one of the loop's 'shared_outs'");
    }
    Ok(())
}
