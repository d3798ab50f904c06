//! Interchange: the loops of a band in another order.
//!
//! Each bound is a constraint, and goes to the loop that is now the innermost of those it names. Eliminating that loop's
//! counter (Fourier and Motzkin) then gives the outer loops their bounds. Those may admit rounds in which the inner
//! loops are empty, but no point is gained or lost.

use tahr_dialects::affine::{For, Load, Store, simplify_expr};
use tahr_ir::{AffineExpr, Ir, Result};
use tahr_rewrite::{Job, OptionDef, PassDef};

use super::band::Band;
use super::inputs::{Inputs, mentions, replaced, slope};
use super::legality::{allow_reordering, distance};
use super::nests::{holds_loops, nests_to_reorder, outermost_loops};
use super::range::{End, LARGEST_STEP, Range};
use super::{Declinable, Transformed, listed, numbers_in, perfect_band, report};
use crate::analysis::{Condition, Obstacle};

/// Reorders perfectly nested affine loops.
pub static AFFINE_LOOP_INTERCHANGE: PassDef =
    PassDef::new("affine-loop-interchange", "Reorders perfectly nested affine loops", run)
        .on_functions()
        .options(&[OptionDef::text("permutation-map", "", "The new depth of each loop; without it, strides decide")]);

const MOST_CONSTRAINTS: usize = 64;

fn run(job: &mut Job) -> Result {
    let depths: Vec<_> = numbers_in(job, "permutation-map", 0)?.into_iter().map(|depth| depth as usize).collect();
    let order: Option<Vec<_>> = (0..depths.len()).map(|new| depths.iter().position(|&depth| depth == new)).collect();
    let given =
        order.ok_or_else(|| job.root.error(job.ir, "cannot be reordered: permutation-map is no permutation"))?;
    let mut pending = nests_to_reorder(job.ir, job.root);
    pending.reverse();
    while let Some(root) = pending.pop() {
        let (band, location) = (perfect_band(job.ir, root), root.location(job.ir));
        let last = band[band.len() - 1];
        let is_candidate = if given.is_empty() { !holds_loops(job.ir, last) } else { band.len() >= given.len() };
        if !is_candidate {
            pending.extend(outermost_loops(job.ir, *last).into_iter().rev());
            continue;
        }
        let order = if given.is_empty() { order_by_strides(job.ir, &band) } else { given.clone() };
        if !order.is_sorted() {
            let outcome = interchange(job.ir, &band[..order.len()], &order);
            report(job, location, "interchanged", &format!(" into the order {}", listed(&order, ", ")), outcome);
        }
    }
    Ok(())
}

/// Makes innermost the loop along which the fewest accesses jump through memory.
pub(super) fn order_by_strides(ir: &Ir, band: &[For]) -> Vec<usize> {
    let mut inputs = Inputs::default();
    let accesses = band[0].walk(ir).filter(|op| op.is::<Load>(ir) || op.is::<Store>(ir));
    let places: Vec<_> = accesses.filter_map(|access| inputs.place(ir, access)).collect();
    let jumps = |&depth: &usize| {
        let counter = inputs.dim(band[depth].induction_variable(ir));
        let jumps = |subscripts: &[AffineExpr]| subscripts.iter().rev().skip(1).any(|&outer| mentions(outer, counter));
        places.iter().filter(|place| jumps(&place.1)).count()
    };
    let best = (0..band.len()).rev().min_by_key(jumps);
    (0..band.len()).filter(|&depth| Some(depth) != best).chain(best).collect()
}

/// Reorders a [`perfect_band`]: `order` has, from the outside, the old depth of each new loop. The result has the new
/// loops in that order.
///
/// # Errors
/// If a dependence would go backwards, a carried value is no reduction whose order is free, or the new bounds are not
/// affine.
pub fn interchange(ir: &mut Ir, loops: &[For], order: &[usize]) -> Declinable<Transformed> {
    let (band, inputs) = (Band::new(ir, loops)?, &mut Inputs::default());
    if order.len() != loops.len() || !(0..order.len()).all(|depth| order.contains(&depth)) {
        return Err(Obstacle::new("the order does not name each loop once"));
    }
    let old = band.ranges(ir, inputs)?;
    let ranges = reordered_ranges(&old, order)?;
    let tests = allow_reordering(ir, &band, |nest, dependence| {
        (0..order.len()).any(|first| {
            let same = order[..first].iter().map(|&depth| distance(Condition::equal_to(0), depth));
            let conditions: Vec<_> = same.chain([distance(Condition::at_most(-1), order[first])]).collect();
            dependence.distances[order[first]].may_be_negative() && nest.exists(dependence, &conditions)
        })
    })?;
    let new: Vec<_> = old.iter().map(|(counter, _)| *counter).zip(ranges).collect();
    Ok(Transformed::new(band.permute(ir, inputs, &new, order), tests))
}

/// What is not negative in just the rounds of a loop, apart from its step.
fn constraints_of((counter, range): &(AffineExpr, Range)) -> Vec<AffineExpr> {
    let lower = range.lower.iter().map(|&lower| *counter - lower);
    End::Least.among(lower.chain(range.upper.iter().map(|&upper| upper - *counter - 1)))
}

/// The new range of each loop, by its old depth.
fn reordered_ranges(old: &[(AffineExpr, Range)], order: &[usize]) -> Declinable<Vec<Range>> {
    let mut constraints: Vec<_> = old.iter().flat_map(constraints_of).collect();
    let mut ranges: Vec<_> = old.iter().map(|(_, range)| range.clone()).collect();
    for (position, &depth) in order.iter().enumerate().rev() {
        let (counter, range) = &old[depth];
        let names = |expr: AffineExpr, depths: &[usize]| depths.iter().any(|&depth| mentions(expr, old[depth].0));
        let own: Vec<_> = constraints.extract_if(.., |constraint| mentions(*constraint, *counter)).collect();
        if own == constraints_of(&old[depth]) {
            continue;
        }
        let (mut lower, mut upper) = (Vec::new(), Vec::new());
        for constraint in own {
            let rest = replaced(constraint, &[(*counter, 0.into())]);
            match slope(constraint, *counter).filter(|slope| slope.unsigned_abs() <= LARGEST_STEP as u64) {
                Some(slope @ 1..) => lower.push((slope, -rest)),
                Some(slope @ ..=-1) => upper.push((-slope, rest)),
                _ => return Err(Obstacle::new("a bound is not linear in a counter that would move inside it")),
            }
        }
        let implied = lower.iter().flat_map(|&(p, low)| upper.iter().map(move |&(q, high)| high * p - low * q));
        constraints.extend(End::Least.among(implied).into_iter().filter(|&new| names(new, &order[..position])));
        if lower.is_empty() || upper.is_empty() || constraints.len() > MOST_CONSTRAINTS {
            return Err(Obstacle::new("the new bounds would be too many"));
        }
        let origin = match range.first().filter(|&first| !names(first, &order[position..])) {
            _ if range.step == 1 => 0.into(),
            Some(first) => first,
            None => return Err(Obstacle::new("a loop with a step would no longer know where it starts")),
        };
        let start = |(slope, low): (i64, AffineExpr)| {
            origin + simplify_expr(low.ceil_div(slope) - origin).ceil_div(range.step) * range.step
        };
        let ends = upper.into_iter().map(|(slope, high)| high.floor_div(slope) + 1);
        ranges[depth] = Range::new(lower.into_iter().map(start).collect(), ends.collect(), range.step);
    }
    Ok(ranges)
}
