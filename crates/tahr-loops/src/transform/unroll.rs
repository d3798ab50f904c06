//! Unrolling. It keeps the order of all ops, so no dependence stands in its way.

use rustc_hash::FxHashSet;
use tahr_dialects::affine::For;
use tahr_ir::{Builder, InsertPoint, Ir, Mapping, Op, Result};
use tahr_rewrite::{Job, OptionDef, PassDef};

use super::groups::{check_groups, check_growth, in_groups};
use super::inputs::Inputs;
use super::nests::loops_from_inside;
use super::range::{End, Range, can_be_one, copy_round, offset_counter};
use super::{Declinable, Transformed, limit_in, number_in, report};
use crate::analysis::Obstacle;

/// Unrolls innermost affine loops.
pub static AFFINE_LOOP_UNROLL: PassDef =
    PassDef::new("affine-loop-unroll", "Unrolls innermost affine loops", run).on_functions().options(&[
        OptionDef::integer("unroll-factor", "4", "How many rounds become one; -1 for all"),
        OptionDef::flag("unroll-up-to-factor", false, "Unrolls a loop with fewer rounds than the factor fully"),
        OptionDef::integer("unroll-num-reps", "1", "How often the innermost loops are unrolled"),
        OptionDef::integer("unroll-full-threshold", "0", "With factor -1, unrolls all loops of at most so many rounds"),
        OptionDef::flag("cleanup-unroll", false, "Unrolls the loop of the rounds that are left over too"),
    ]);

fn run(job: &mut Job) -> Result {
    let factor = if job.integer("unroll-factor") == -1 { None } else { Some(number_in(job, "unroll-factor", 1)?) };
    let threshold = limit_in(job, "unroll-full-threshold")?;
    if factor.is_none() && threshold > 0 {
        for op in loops_from_inside(job.ir, job.root) {
            if constant_count(job.ir, op).is_some_and(|count| count <= threshold) {
                unroll_one(job, op, None);
            }
        }
        return Ok(());
    }
    for _ in 0..number_in(job, "unroll-num-reps", 0)? {
        let loops = innermost_loops(job.ir, job.root);
        if loops.into_iter().filter(|&op| unroll_one(job, op, factor)).count() == 0 || factor == Some(1) {
            break;
        }
    }
    Ok(())
}

fn innermost_loops(ir: &Ir, root: Op) -> Vec<For> {
    let mut holders = FxHashSet::default();
    let is_innermost = |op: &For| {
        op.ancestors(ir).take_while(|&around| holders.insert(around)).for_each(drop);
        !holders.contains(&**op)
    };
    loops_from_inside(ir, root).into_iter().filter(is_innermost).collect()
}

fn constant_count(ir: &Ir, op: For) -> Option<i64> {
    Range::of(ir, op, &mut Inputs::default()).ok()?.constant_count()
}

fn unroll_one(job: &mut Job, op: For, factor: Option<i64>) -> bool {
    let (location, cleans_up) = (op.location(job.ir), job.flag("cleanup-unroll"));
    let is_short = |factor: &i64| constant_count(job.ir, op).is_some_and(|count| count < *factor);
    let factor = factor.filter(|factor| !((cleans_up || job.flag("unroll-up-to-factor")) && is_short(factor)));
    let outcome = match factor {
        Some(factor) => unroll(job.ir, op, factor),
        None => unroll_fully(job.ir, op).map(|()| Transformed::default()),
    };
    if let Some(&rest) = outcome.as_ref().ok().and_then(|done| done.loops.last()).filter(|_| cleans_up)
        && constant_count(job.ir, rest) < factor
    {
        _ = unroll_fully(job.ir, rest);
    }
    let how = factor.map_or(" fully".into(), |factor| format!(" by {factor}"));
    report(job, location, "unrolled", &how, outcome).is_some()
}

/// Makes each round of `op` do the work of `factor` rounds. The result has the new loop, unless it would have one
/// round, and then the loop of the rounds that are left over, if there is one.
///
/// # Errors
/// If the loop is known to have fewer rounds than `factor`, or would grow very large.
pub fn unroll(ir: &mut Ir, op: For, factor: i64) -> Declinable<Transformed> {
    let mut inputs = Inputs::default();
    let range = Range::of(ir, op, &mut inputs)?;
    check_groups(ir, op, &range, factor)?;
    let grouped = in_groups(ir, op, (&inputs, &range), factor, |b, first, carried| {
        let mapping = &mut Mapping::default();
        (0..factor).fold(carried.to_vec(), |carried, round| {
            copy_round(b, op, mapping, |b| offset_counter(b, first, round * range.step), &carried)
        })
    });
    let main = Some(grouped.main).filter(|&main| !promote_single_round(ir, main));
    Ok(Transformed::new(main.into_iter().chain(grouped.rest).collect(), 0))
}

/// Replaces `op` by a copy of its body for each round.
///
/// # Errors
/// If the number of rounds is not known, or is very large.
pub fn unroll_fully(ir: &mut Ir, op: For) -> Declinable<()> {
    let mut inputs = Inputs::default();
    let range = Range::of(ir, op, &mut inputs)?;
    let count = range.constant_count().filter(|&count| count == 0 || can_be_one(&range.lower));
    let count = count.ok_or_else(|| Obstacle::new("its number of rounds is not a constant"))?;
    if promote_single_round(ir, op) {
        return Ok(());
    }
    check_growth(ir, op, count)?;
    let (mut carried, mapping) = (op.inits(ir).to_vec(), &mut Mapping::default());
    let b = &mut Builder::before(ir, op);
    if count > 0 {
        let first = End::Greatest.as_one(b, &mut inputs, &range.lower);
        for round in 0..count {
            carried = copy_round(b, op, mapping, |b| inputs.emit(b, first + round * range.step), &carried);
        }
    }
    b.replace(op, &carried);
    Ok(())
}

/// Replaces a loop that has exactly one round by its body, and says whether it did.
pub(super) fn promote_single_round(ir: &mut Ir, op: For) -> bool {
    let mut inputs = Inputs::default();
    let range = Range::of(ir, op, &mut inputs).ok().filter(|range| range.constant_count() == Some(1));
    let Some(first) = range.and_then(|range| range.first()) else { return false };
    let (end, body) = (op.terminator(ir), op.body(ir));
    let counter = inputs.emit(&mut Builder::before(ir, op), first);
    let arguments: Vec<_> = std::iter::once(counter).chain(op.inits(ir).iter().copied()).collect();
    ir.inline_block(body, InsertPoint::Before(*op), &arguments);
    let results = end.operands(ir).to_vec();
    ir.erase(end);
    ir.replace(op, &results);
    if let Some(unused) = counter.op(ir).filter(|_| inputs.value(first).is_none() && counter.is_unused(ir)) {
        ir.erase(unused);
    }
    true
}
