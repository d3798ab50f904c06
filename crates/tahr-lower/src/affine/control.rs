//! Loops and conditions.

use tahr_dialects::arith::{self, AndI, CmpI, IntPredicate, MaxSI, MinSI};
use tahr_dialects::{affine, scf};
use tahr_ir::{Builder, Constraint, Op, Result, ensure};
use tahr_rewrite::Values;

use super::{Expressions, owned};
use crate::scf::ensure_dimension;

/// Replaces an op that has regions, and their terminators.
pub(super) fn lower(b: &mut Builder, op: Op) -> Result {
    let new = if let Some(op) = op.cast::<affine::For>(b) {
        lower_for(b, op)?
    } else if let Some(op) = op.cast::<affine::If>(b) {
        lower_if(b, op)?
    } else if let Some(op) = op.cast::<affine::Parallel>(b) {
        lower_parallel(b, op)?
    } else {
        return Ok(());
    };
    for position in 0..op.regions(b).len() {
        let (from, to) = (op.regions(b)[position], new.regions(b)[position]);
        b.move_blocks(from, to);
        if let Some(old) = to.entry(b).and_then(|body| body.last(b)).filter(|last| last.is::<affine::Yield>(b)) {
            let values = Values::from(old.operands(b));
            scf::Yield::build(&mut Builder::before(b, old), &values);
            b.erase(old);
        }
    }
    let results = Values::from(new.results(b));
    b.replace(op, &results);
    Ok(())
}

fn lower_for(b: &mut Builder, op: affine::For) -> Result<Op> {
    ensure!(op.step(b) > 0, op, b, "cannot be lowered with a step of 0");
    let [lower, upper] = op.bounds(b).map(|(map, operands)| owned(map, operands));
    let (lower, upper) = (lower.extremum(b, MaxSI::emit)?, upper.extremum(b, MinSI::emit)?);
    let step = arith::index(b, op.step(b) as i64);
    let (types, inits) = (b.types(op.results(b)), Values::from(op.inits(b)));
    Ok(scf::For::build(b, &types, lower, upper, step, &inits).into())
}

fn lower_if(b: &mut Builder, op: affine::If) -> Result<Op> {
    let set = op.condition(b);
    let (inputs, zero) = (owned(set.map(), op.operands(b)), arith::index(b, 0));
    let mut all = None;
    for (expr, constraint) in set.constraints() {
        let predicate = if constraint == Constraint::Zero { IntPredicate::Eq } else { IntPredicate::Sge };
        let value = inputs.expand_one(b, expr)?;
        let holds = CmpI::emit(b, value, zero, predicate);
        all = Some(all.map_or(holds, |earlier| AndI::emit(b, earlier, holds)));
    }
    let (condition, types) = (all.unwrap_or_else(|| arith::boolean(b, true)), b.types(op.results(b)));
    Ok(scf::If::build(b, &types, condition).into())
}

fn lower_parallel(b: &mut Builder, op: affine::Parallel) -> Result<Op> {
    ensure!(op.steps(b).iter().all(|&step| step > 0), op, b, "cannot be lowered unless its steps are positive");
    let (inputs, groups) = (op.bounds(b).map(|(map, operands)| owned(map, operands)), op.groups(b));
    let (mut lower, mut upper) = (Values::new(), Values::new());
    for (&from, &to) in groups[0].iter().zip(&groups[1]) {
        let group =
            |side: usize, results| Expressions { results, operands: inputs[side].operands.clone(), ..inputs[side] };
        lower.push(group(0, from).extremum(b, MaxSI::emit)?);
        upper.push(group(1, to).extremum(b, MinSI::emit)?);
    }
    let mut steps: Values = op.steps(b).iter().map(|&step| arith::index(b, step)).collect();
    let body = op.body(b);
    ensure_dimension(b, body, [&mut lower, &mut upper, &mut steps]);
    let (types, kinds) = (b.types(op.results(b)), op.reduction_kinds(b).collect::<Vec<_>>());
    let mut inits = Values::new();
    for (kind, &ty) in kinds.iter().zip(&types) {
        let identity = kind.identity(ty).and_then(|identity| arith::materialize_constant(b, identity, ty));
        let unfit = || op.error(b, format_args!("cannot be lowered: arith cannot reduce {ty} by '{}'", kind.word()));
        inits.push(identity.ok_or_else(unfit)?);
    }
    let old = body.last(b).expect("a loop that verifies has its terminator");
    let values = Values::from(old.operands(b));
    let reduce = scf::Reduce::build(&mut Builder::before(b, old), &values, values.len());
    b.erase(old);
    for (position, (kind, &ty)) in kinds.iter().zip(&types).enumerate() {
        let region = reduce.reductions(b)[position];
        let block = b.new_block(region, &[ty, ty]);
        let b = &mut b.at_end(block);
        let combined = kind.combine(b, block.arguments(b)[0], block.arguments(b)[1]);
        scf::ReduceReturn::build(b, combined);
    }
    Ok(scf::Parallel::build(b, &types, &lower, &upper, &steps, &inits).into())
}
