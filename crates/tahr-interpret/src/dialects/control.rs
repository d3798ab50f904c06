//! Calls, branches and structured control flow: func, cf, scf, and their like in the llvm dialect.

use tahr_ir::{Attr, IBig, Op};

use crate::access::merge;
use crate::shape::positions;
use crate::{Datum, Eval, Fault, FaultKind, Flow, Machine, Semantics};

fn jump(m: &Machine, op: Op, successor: usize) -> Eval<Flow> {
    let arguments = op.successor_operands(m.ir, successor).unwrap_or_default();
    Ok(Flow::Jump(op.successors(m.ir)[successor], m.get_all(arguments)))
}

fn switch(m: &mut Machine, op: Op) -> Eval<Flow> {
    let (flag, cases) = (m.operand(op, 0).as_int()?, op.attr(m.ir, "case_values"));
    let mut cases = cases.iter().filter_map(Attr::as_dense).flat_map(|cases| cases.iter());
    let chosen = cases.position(|case| case.as_int().is_some_and(|case| case.signed() == flag.signed()));
    jump(m, op, chosen.map_or(0, |case| case + 1))
}

fn call(m: &mut Machine, op: Op) -> Eval<Vec<Datum>> {
    let is_direct = op.attr(m.ir, "callee").is_some();
    let operands = if op.name(m.ir) == "llvm.call" { op.operand_group(m.ir, 0) } else { op.operands(m.ir) };
    let values = m.get_all(operands);
    if is_direct {
        let function = m.symbol(op, "callee")?;
        return m.invoke(function, values);
    }
    m.invoke_indirect(&values[0], &values[1..], &m.ir.types(&operands[1..]), &m.ir.types(op.results(m.ir)))
}

fn counted_loop(m: &mut Machine, op: Op) -> Eval<Vec<Datum>> {
    let is_unsigned = op.attr(m.ir, "unsignedCmp").is_some();
    let read = |position| {
        let number = m.operand(op, position).as_int()?;
        Ok(if is_unsigned { number.unsigned() } else { number.signed().clone() })
    };
    let (mut counter, end, step, width) = (read(0)?, read(1)?, read(2)?, m.operand(op, 0).as_int()?.width());
    let mut carried = m.group(op, 3);
    while counter < end {
        if step <= IBig::ZERO {
            return Err(Fault::undefined(format_args!("the step of the loop is {step}, and must be positive")));
        }
        carried.insert(0, Datum::int(width, counter.clone()));
        carried = m.run_region(op.regions(m.ir)[0], carried)?;
        counter += &step;
    }
    Ok(carried)
}

fn while_loop(m: &mut Machine, op: Op) -> Eval<Vec<Datum>> {
    let mut carried = m.operands(op);
    loop {
        carried = m.run_region(op.regions(m.ir)[0], carried)?;
        if !carried.remove(0).as_bool()? {
            return Ok(carried);
        }
        carried = m.run_region(op.regions(m.ir)[1], carried)?;
    }
}

/// Runs the body of a parallel loop at each point, in row-major order, and hands what it yields to `reduce`.
pub(super) fn for_each_point(
    m: &mut Machine,
    op: Op,
    [starts, ends, steps]: [Vec<i64>; 3],
    mut reduce: impl FnMut(&mut Machine, Vec<Datum>) -> Eval,
) -> Eval {
    if let Some(step) = steps.iter().find(|&&step| step <= 0) {
        return Err(Fault::undefined(format_args!("a step of the loop is {step}, and must be positive")));
    }
    let trips = |axis: usize| match ends[axis] > starts[axis] {
        true => ends[axis].abs_diff(starts[axis]).div_ceil(steps[axis] as u64).min(i64::MAX as u64) as i64,
        false => 0,
    };
    for trip in positions(&(0..steps.len()).map(trips).collect::<Vec<_>>()) {
        let counter = |axis: usize| Datum::index(starts[axis].wrapping_add(trip[axis].wrapping_mul(steps[axis])));
        let yielded = m.run_region(op.regions(m.ir)[0], (0..steps.len()).map(counter).collect())?;
        reduce(m, yielded)?;
    }
    Ok(())
}

fn parallel_loop(m: &mut Machine, op: Op) -> Eval<Vec<Datum>> {
    let (ir, mut totals) = (m.ir, m.group(op, 3));
    let reductions = op.regions(ir)[0].ops(ir).last().map_or(&[][..], |end| end.regions(ir));
    for_each_point(m, op, [m.indices(op, 0)?, m.indices(op, 1)?, m.indices(op, 2)?], |m, yielded| {
        for ((total, value), &reduction) in totals.iter_mut().zip(yielded).zip(reductions) {
            *total = m.run_region(reduction, vec![total.clone(), value])?.remove(0);
        }
        Ok(())
    })?;
    // The order of a parallel reduction is open.
    op.results(ir).iter().for_each(|result| m.approximate(result.ty(ir)));
    Ok(totals)
}

pub(super) fn define(s: &mut Semantics) {
    s.define(
        "func.return llvm.return scf.yield scf.condition scf.reduce scf.reduce.return scf.forall.in_parallel \
         affine.yield vector.yield memref.alloca_scope.return memref.atomic_yield",
        |m, op| Ok(Flow::Yield(m.operands(op))),
    );
    s.define("cf.br llvm.br", |m, op| jump(m, op, 0));
    s.define("cf.cond_br llvm.cond_br", |m, op| jump(m, op, usize::from(!m.operand(op, 0).as_bool()?)));
    s.define("cf.switch llvm.switch", switch);
    s.effect("cf.assert", |m, op| match m.operand(op, 0).as_bool()? {
        true => Ok(()),
        false => Err(Fault::new(FaultKind::Check, String::from_utf8_lossy(m.property(op, "msg", Attr::as_bytes)?))),
    });
    s.effect("ub.unreachable llvm.unreachable", |_, _| Err(Fault::undefined("an op that is unreachable was reached")));

    s.values("func.call func.call_indirect llvm.call", call);
    for (name, property) in
        [("func.constant", "value"), ("llvm.mlir.addressof", "global_name"), ("memref.get_global", "name")]
    {
        s.value(name, move |m, op| m.symbol(op, property).and_then(|symbol| m.symbol_value(symbol)));
    }

    s.values("scf.for", counted_loop);
    s.values("scf.while", while_loop);
    s.values("scf.parallel", parallel_loop);
    s.values("scf.execute_region", |m, op| m.run_region(op.regions(m.ir)[0], Vec::new()));
    s.values("scf.if", |m, op| m.run_region(op.regions(m.ir)[usize::from(!m.operand(op, 0).as_bool()?)], Vec::new()));
    s.values("scf.index_switch", |m, op| {
        let flag = m.operand(op, 0).as_i64()?;
        let chosen = m.integers(op, "cases")?.iter().position(|&case| case == flag);
        m.run_region(op.regions(m.ir)[chosen.map_or(0, |case| case + 1)], Vec::new())
    });
    s.effect("scf.forall", |m, op| {
        if !op.results(m.ir).is_empty() {
            return Err(Fault::unsupported("run an 'scf.forall' with shared outputs"));
        }
        let list = |name, group| Ok(merge(&m.integers(op, name)?, &m.indices(op, group)?));
        let bounds = [list("staticLowerBound", 0)?, list("staticUpperBound", 1)?, list("staticStep", 2)?];
        for_each_point(m, op, bounds, |_, _| Ok(()))
    });
}
