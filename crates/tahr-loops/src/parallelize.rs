//! Turning the `affine.for` loops whose iterations are independent into `affine.parallel`.

use tahr_dialects::affine;
use tahr_dialects::arith::{self, AtomicRmwKind, FastMath};
use tahr_ir::{Attr, Builder, I64List, Ir, Op, Property, Result, Step, Value, Walk, ensure};
use tahr_rewrite::{Job, OptionDef, PassDef};

use crate::analysis::{Carried, Nest, Obstacle, Reduction, Versioner, behind_tests};
use crate::transform::group_sizes;

/// Runs [`parallelize`] on every `affine.for`, the outer ones first, and leaves a remark on each.
pub static AFFINE_PARALLELIZE: PassDef =
    PassDef::new("affine-parallelize", "Turns independent affine.for loops into affine.parallel", run)
        .on_functions()
        .options(&[
            OptionDef::integer("max-nested", "4294967295", "The most parallel loops inside one another"),
            OptionDef::flag("parallel-reductions", false, "Also takes loops that carry reductions"),
        ]);

fn run(job: &mut Job) -> Result {
    let (most, with_reductions) = (job.integer("max-nested"), job.flag("parallel-reductions"));
    ensure!(most >= 0, job.root, job.ir, "cannot be parallelised: max-nested must not be negative");
    let (mut walk, mut versioner) = (Walk::new(job.root), Versioner::default());
    let steps: Vec<_> = std::iter::from_fn(|| walk.next(job.ir)).collect();
    // The parallel loops around the step, under the handles that the walk knows.
    let mut around: Vec<Op> = Vec::new();
    for step in steps {
        match step {
            Step::Leave(op) => _ = around.pop_if(|innermost| *innermost == op),
            Step::Enter(op) if op.is_erased(job.ir) => {}
            Step::Enter(op) if op.is::<affine::Parallel>(job.ir) => around.push(op),
            Step::Enter(op) => {
                let (Some(for_op), location) = (op.cast::<affine::For>(job.ir), op.location(job.ir)) else { continue };
                let outcome = match (around.len() as i64) < most {
                    true => convert(job.ir, for_op, with_reductions, &mut versioner),
                    false => Err(Obstacle::new(format!("max-nested is {most}"))),
                };
                around.extend(outcome.is_ok().then_some(op));
                match outcome {
                    Ok((_, tests)) => job.remark(location, format_args!("loop parallelised{}", behind_tests(tests))),
                    Err(why) => job.remark(location, format_args!("loop not parallelised: {why}")),
                }
            }
        }
    }
    Ok(())
}

/// Replaces a loop by an `affine.parallel` of one dimension, behind a run-time test if its memrefs may overlap.
/// `with_reductions` lets it carry reductions whose order is free.
///
/// # Errors
/// If its iterations are not independent. Nothing has changed then.
pub fn parallelize(ir: &mut Ir, op: affine::For, with_reductions: bool) -> Result<affine::Parallel, Obstacle> {
    convert(ir, op, with_reductions, &mut Versioner::default()).map(|(parallel, _)| parallel)
}

/// Also gives the number of pairs of memrefs that must not overlap.
fn convert(
    ir: &mut Ir,
    op: affine::For,
    with_reductions: bool,
    versioner: &mut Versioner,
) -> Result<(affine::Parallel, usize), Obstacle> {
    let nest = Nest::new(ir, op);
    let own = nest.loops().first().ok_or_else(|| Obstacle::new("the analysis cannot follow it"))?;
    let parallelism = nest.parallelism(ir, 0)?;
    if !with_reductions && !own.carried.is_empty() {
        return Err(Obstacle::new("it carries a reduction, and parallel-reductions is off"));
    }
    for (&reduction, &first) in parallelism.reductions.iter().zip(op.inits(ir)) {
        check_reduction(ir, reduction, first)?;
    }
    versioner.version(ir, &[*op], &parallelism.overlaps)?;

    let b = &mut Builder::before(ir, op);
    for (position, (carried, &reduction)) in own.carried.iter().zip(&parallelism.reductions).enumerate() {
        yield_contribution(b, op, position, carried, reduction);
    }
    let parallel = replace_loop(b, op, &parallelism.reductions);
    Ok((parallel, parallelism.overlaps.len()))
}

fn check_reduction(ir: &Ir, reduction: Reduction, first: Value) -> Result<(), Obstacle> {
    use AtomicRmwKind::{AddF, AddI, AndI, MaximumF, MinimumF, MulF, MulI, OrI};
    let (kind, ty) = (reduction.kind, first.ty(ir));
    let fits = match kind {
        AddF | MulF | MaximumF | MinimumF => ty.is_float(),
        AddI | MulI | AndI | OrI => ty.is_integer(),
        _ => false,
    };
    let start = first.constant(ir).and_then(Attr::as_float);
    let may_be_negative_zero = start.is_none_or(|start| start.is_zero() && start.is_negative());
    if !fits {
        Err(Obstacle::new(format!("'affine.parallel' cannot reduce {ty} by '{}'", kind.word())))
    } else if kind == AddF && may_be_negative_zero && !reduction.fastmath.contains(FastMath::NSZ) {
        Err(Obstacle::new("its sum may be -0, which 'affine.parallel' would turn into +0; that takes fastmath<nsz>"))
    } else {
        Ok(())
    }
}

/// Makes an iteration yield only what it adds to a carried value.
fn yield_contribution(b: &mut Builder, op: affine::For, position: usize, carried: &Carried, reduction: Reduction) {
    if let [update] = carried.updates[..]
        && reduction.kind.op() == Some(update.def(b))
        && update.result(b) == op.yielded(b)[position]
        && let Some(own) = update.operands(b).iter().position(|&operand| operand == carried.argument)
    {
        let contribution = update.operand(b, 1 - own);
        return b.replace(update, &[contribution]);
    }
    let identity = reduction.kind.identity(carried.argument.ty(b)).expect("the kind suits the type");
    let identity = arith::constant(b, identity);
    b.replace_uses(carried.argument, identity);
    // What the flags promise of the old partial results need not hold for the new.
    let voided = match reduction.kind {
        AtomicRmwKind::MaximumF | AtomicRmwKind::MinimumF => Some(("fastmath", FastMath::NONE.into_attr())),
        AtomicRmwKind::AddI | AtomicRmwKind::MulI => Some(("overflowFlags", arith::Overflow::NONE.into_attr())),
        _ => None,
    };
    for (&update, (name, none)) in carried.updates.iter().zip(voided.into_iter().cycle()) {
        b.set_attr(update, name, Some(none));
    }
}

fn replace_loop(b: &mut Builder, op: affine::For, reductions: &[Reduction]) -> affine::Parallel {
    let [(lower, lower_operands), (upper, upper_operands)] = op.bounds(b);
    let (operands, inits) = ([lower_operands, upper_operands].concat(), op.inits(b).to_vec());
    let one_group = |map: &tahr_ir::AffineMap| group_sizes([map.results().len()]);
    let kinds = Attr::array(reductions.iter().map(|reduction| reduction.kind.into_attr()));
    let (kinds, steps) = (kinds.as_array().unwrap_or_default(), I64List::from(vec![op.step(b) as i64]));
    let types = b.types(&inits);
    let parallel =
        affine::Parallel::build(b, &types, &operands, kinds, lower, one_group(lower), upper, one_group(upper), steps);
    let (body, from, to) = (op.body(b), op.region(b), parallel.region(b));
    b.retain_arguments(body, |position| position == 0);
    b.move_blocks(from, to);
    let total = |(position, (reduction, first)): (usize, (&Reduction, Value))| {
        reduction.kind.combine(b, first, parallel.results(b)[position])
    };
    let totals: Vec<_> = reductions.iter().zip(inits).enumerate().map(total).collect();
    b.replace(op, &totals);
    parallel
}
