//! From one kind of loop to another.

use tahr_dialects::arith::{self, AddI, CmpI, IntPredicate};
use tahr_dialects::scf::{Condition, For, Forall, Parallel, Reduce, While, Yield};
use tahr_ir::{Block, Builder, InsertPoint, Ir, Op, Result, Type, Value, ensure};
use tahr_rewrite::Values;

/// The op that ends a block of a structured op.
pub(super) fn terminator(block: Block, ir: &Ir) -> Op {
    block.last(ir).expect("a block that verifies has a terminator")
}

/// Creates the test whether the loop goes on when its counter is `counter`.
pub(super) fn goes_on(b: &mut Builder, op: For, counter: Value) -> Value {
    let predicate = if op.unsigned_cmp(b) { IntPredicate::Ult } else { IntPredicate::Slt };
    CmpI::emit(b, counter, op.upper_bound(b), predicate)
}

/// Builds a loop for each dimension of `bounds` in place of `op`, with the ops of `body` in the innermost. `finish`
/// stands after them, gets the carried values, and gives the next. The loops come back outermost first.
fn replace_by_nest(
    b: &mut Builder,
    op: Op,
    [lower, upper, step]: [Values; 3],
    mut carried: Values,
    body: Block,
    finish: impl FnOnce(&mut Builder, &[Value]) -> Values,
) -> Vec<For> {
    let (mut nest, mut counters, types) = (Vec::new(), Values::new(), b.types(&carried));
    let argument_types = [&[Type::index()], &types[..]].concat();
    for dimension in 0..step.len() {
        let level = For::build(b, &types, lower[dimension], upper[dimension], step[dimension], &carried);
        let region = level.region(b);
        b.point = InsertPoint::End(b.new_block(region, &argument_types));
        counters.push(level.induction_variable(b));
        carried = level.iter_args(b).into();
        nest.push(level);
    }
    let (point, old_end) = (b.point, terminator(body, b));
    b.inline_block(body, point, &counters);
    let mut results = finish(b, &carried);
    b.erase(old_end);
    for level in nest.iter().rev() {
        let block = level.body(b);
        Yield::build(&mut b.at_end(block), &results);
        results = level.results(b).into();
    }
    b.replace(op, &results);
    nest
}

/// Replaces the loop by a nest that runs its rounds in order, and gives that outermost first.
pub(super) fn parallel_to_nest(b: &mut Builder, op: Parallel) -> Vec<For> {
    let bounds = [op.lower_bound(b), op.upper_bound(b), op.step(b)].map(Values::from);
    let reduce = op.reduce(b);
    replace_by_nest(b, *op, bounds, op.init_vals(b).into(), op.body(b), |b, carried| {
        let combine = |(position, &so_far): (usize, &Value)| {
            let block = reduce.reductions(b)[position].entry(b).expect("a reduction that verifies has its block");
            let (end, point, arguments) = (terminator(block, b), b.point, [so_far, reduce.values(b)[position]]);
            b.inline_block(block, point, &arguments);
            let combined = end.operand(b, 0);
            b.erase(end);
            combined
        };
        carried.iter().enumerate().map(combine).collect()
    })
}

fn forall_bounds(b: &mut Builder, op: Forall) -> Result<[Values; 3]> {
    ensure!(op.outputs(b).is_empty(), op, b, "has shared tensors, which must become memrefs before it can be lowered");
    let bounds = op.bounds(b);
    let advances = bounds[2].iter().all(|step| step.constant(b).is_none_or(|step| step > 0));
    ensure!(advances, op, b, "cannot be lowered unless its steps are positive");
    Ok(bounds.map(|list| list.into_iter().map(|bound| bound.materialize(b)).collect()))
}

/// Replaces the loop by a nest that runs its rounds in order, and gives that outermost first.
pub(super) fn forall_to_nest(b: &mut Builder, op: Forall) -> Result<Vec<For>> {
    let bounds = forall_bounds(b, op)?;
    Ok(replace_by_nest(b, *op, bounds, Values::new(), op.body(b), |_, _| Values::new()))
}

/// A box of no dimensions has one point, and `scf.parallel` needs a dimension.
pub(crate) fn ensure_dimension(b: &mut Builder, body: Block, [lower, upper, step]: [&mut Values; 3]) {
    if step.is_empty() {
        let location = b.location;
        b.add_argument(body, Type::index(), location);
        lower.push(arith::index(b, 0));
        step.push(arith::index(b, 1));
        upper.push(step[0]);
    }
}

pub(super) fn forall_to_parallel(b: &mut Builder, op: Forall) -> Result {
    let ([mut lower, mut upper, mut step], body) = (forall_bounds(b, op)?, op.body(b));
    ensure_dimension(b, body, [&mut lower, &mut upper, &mut step]);
    let new = Parallel::build(b, &[], &lower, &upper, &step, &[]);
    let (region, mapping, old_end) = (new.region(b), op.attr(b, "mapping"), terminator(body, b));
    b.append_block(region, body);
    b.set_attr(new, "mapping", mapping);
    b.erase(old_end);
    Reduce::build(&mut b.at_end(body), &[], 0);
    b.erase(op);
    Ok(())
}

pub(super) fn for_to_while(b: &mut Builder, op: For) {
    let inits: Values = [op.lower_bound(b)].iter().chain(op.init_args(b)).copied().collect();
    let (types, body, end, counter) = (b.types(&inits), op.body(b), op.terminator(b), op.induction_variable(b));
    let new = While::build(b, &types, &inits);
    op.attributes(b).iter().for_each(|&(name, value)| b.set_attr(new, name, Some(value)));
    let (before, after) = (new.before(b), new.after(b));
    let test = b.new_block(before, &types);
    let arguments = Values::from(test.arguments(b));
    let condition = goes_on(&mut b.at_end(test), op, arguments[0]);
    Condition::build(&mut b.at_end(test), condition, &arguments);

    b.append_block(after, body);
    let (start, step) = (InsertPoint::start(b, body), op.step(b));
    let next = AddI::emit(&mut b.at(start), counter, step);
    let yielded: Values = [next].iter().chain(end.operands(b)).copied().collect();
    b.set_operands(end, &yielded);
    let results = Values::from(&new.results(b)[1..]);
    b.replace(op, &results);
}
