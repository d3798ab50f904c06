//! Making loops count from 0 in steps of 1.

use tahr_dialects::affine::{For, Parallel};
use tahr_ir::{AffineExpr, AffineMap, Attr, Builder, InsertPoint, Ir, Result, Type, Value};
use tahr_rewrite::{Job, OptionDef, PassDef};

use super::Declinable;
use super::inputs::Inputs;
use super::range::{End, LARGEST_STEP, Range, can_be_one, group_sizes};
use super::unroll::promote_single_round;
use crate::analysis::Obstacle;

/// Makes `affine.for` and `affine.parallel` count from 0 in steps of 1.
pub static AFFINE_LOOP_NORMALIZE: PassDef =
    PassDef::new("affine-loop-normalize", "Makes affine loops count from 0 in steps of 1", run)
        .on_functions()
        .options(&[OptionDef::flag("promote-single-iter", true, "Replaces a loop of one round by its body")]);

fn run(job: &mut Job) -> Result {
    // From the outside, so that the body of a promoted loop moves once.
    for op in job.root.walk(job.ir).collect::<Vec<_>>() {
        let outcome = match (op.cast::<For>(job.ir), op.cast::<Parallel>(job.ir)) {
            (Some(op), _) if job.flag("promote-single-iter") && promote_single_round(job.ir, op) => continue,
            (Some(op), _) => normalize(job.ir, op),
            (_, Some(op)) => normalize_parallel(job.ir, op),
            _ => continue,
        };
        if let Err(why) = outcome {
            job.remark(op.location(job.ir), format_args!("loop not normalised: {why}"));
        }
    }
    Ok(())
}

fn is_normal(range: &Range) -> bool {
    range.step == 1 && range.first() == Some(0.into())
}

fn check_start(range: &Range) -> Declinable<()> {
    let why = "it starts at a maximum that depends on counters, which no affine map can add to its own";
    if can_be_one(&range.lower) { Ok(()) } else { Err(Obstacle::new(why)) }
}

/// Makes the body compute `expr` wherever it used `counter`, which may occur in `expr`.
pub(super) fn redefine_counter(ir: &mut Ir, inputs: &Inputs, counter: Value, expr: AffineExpr) {
    let uses: Vec<_> = counter.uses(ir).collect();
    if !uses.is_empty() {
        let (start, location) = (InsertPoint::after_definition(ir, counter), counter.location(ir));
        let old = inputs.emit(&mut Builder::new(ir, start, location), expr);
        uses.into_iter().for_each(|place| ir.set_operand(place.user, place.position, old));
    }
}

/// Makes `op` count from 0 in steps of 1.
///
/// # Errors
/// If it starts at a maximum of expressions that depend on the counters of other loops.
pub fn normalize(ir: &mut Ir, op: For) -> Declinable<()> {
    let mut inputs = Inputs::default();
    let range = Range::of(ir, op, &mut inputs)?;
    check_start(&range)?;
    if !is_normal(&range) {
        let first = End::Greatest.as_one(&mut Builder::before(ir, op), &mut inputs, &range.lower);
        Range::new(vec![0.into()], range.counts(), 1).assign(ir, &inputs, op);
        let counter = op.induction_variable(ir);
        let old = inputs.dim(counter) * range.step + first;
        redefine_counter(ir, &inputs, counter, old);
    }
    Ok(())
}

fn normalize_parallel(ir: &mut Ir, op: Parallel) -> Declinable<()> {
    let (mut inputs, mut ranges) = (Inputs::default(), Vec::new());
    let (bounds, groups) = (op.bounds(ir), op.groups(ir));
    for (axis, &step) in op.steps(ir).iter().enumerate() {
        let [lower, upper] = [0, 1].map(|side| {
            let (map, operands) = bounds[side];
            let group = AffineMap::new(map.dims(), map.symbols(), groups[side][axis].iter().copied());
            inputs.read(ir, *op, &group, operands).filter(|_| (1..=LARGEST_STEP).contains(&step))
        });
        let (lower, upper) = lower.zip(upper).ok_or_else(|| Obstacle::new("a bound or step is too large"))?;
        ranges.push(Range::new(lower, upper, step));
    }
    ranges.iter().try_for_each(check_start)?;
    if ranges.iter().all(is_normal) {
        return Ok(());
    }
    for (axis, range) in ranges.iter().enumerate().rev() {
        let first = End::Greatest.as_one(&mut Builder::before(ir, op), &mut inputs, &range.lower);
        let counter = op.induction_variables(ir)[axis];
        let old = inputs.dim(counter) * range.step + first;
        redefine_counter(ir, &inputs, counter, old);
    }
    let (counts, rank) = (ranges.iter().map(Range::counts).collect::<Vec<_>>(), ranges.len());
    let upper = inputs.applied(&counts.concat());
    ir.set_operands(op, &upper.operands);
    op.set_lower_bounds_map(ir, AffineMap::new(0, 0, vec![0.into(); rank]).intern());
    op.set_lower_bounds_groups(ir, group_sizes(vec![1; rank])).set_upper_bounds_map(ir, upper.map.intern());
    op.set_upper_bounds_groups(ir, group_sizes(counts.iter().map(Vec::len)));
    ir.set_attr(op, "steps", Some(Attr::array((0..rank).map(|_| Attr::integer(Type::i64(), 1)))));
    Ok(())
}
