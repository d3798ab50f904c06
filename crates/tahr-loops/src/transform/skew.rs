//! Skewing: adding a multiple of an outer counter to an inner one. The rounds keep their order, so it is always legal;
//! what it changes is the distances, so that loops can then be tiled or interchanged.

use tahr_dialects::affine::For;
use tahr_ir::{Ir, Op, Result, Traits};
use tahr_rewrite::{Job, OptionDef, PassDef};

use super::band::Band;
use super::inputs::Inputs;
use super::nests::{nests_to_reorder, outermost_loops};
use super::normalize::redefine_counter;
use super::range::{LARGEST_STEP, Range};
use super::{Declinable, Transformed, check_factor, number_in, perfect_band, report};
use crate::analysis::{Basis, Condition, Dependence, Nest, Obstacle};

/// Skews perfectly nested affine loops.
pub static AFFINE_LOOP_SKEW: PassDef =
    PassDef::new("affine-loop-skew", "Skews perfectly nested affine loops, so that they can be tiled", run)
        .on_functions()
        .options(&[OptionDef::integer("factor", "0", "Skews the second loop by the first; 0 lets dependences decide")]);

/// With more, a tile would be a sliver.
const LARGEST_FOUND_FACTOR: i64 = 8;

fn run(job: &mut Job) -> Result {
    let factor = number_in(job, "factor", -LARGEST_STEP)?;
    let mut pending = nests_to_reorder(job.ir, job.root);
    pending.reverse();
    while let Some(root) = pending.pop() {
        let band = perfect_band(job.ir, root);
        let outcome = match band[..] {
            [outer, inner, ..] if factor != 0 => skew(job.ir, inner, outer, factor).map(|()| Transformed::default()),
            [_, _, ..] => skew_for_tiling(job.ir, &band).map(|()| Transformed::default()),
            _ => {
                pending.extend(outermost_loops(job.ir, *root).into_iter().rev());
                continue;
            }
        };
        report(job, root.location(job.ir), "skewed", "", outcome);
    }
    Ok(())
}

/// Adds `factor` times the counter of `outer` to that of `inner`. Both loops stay.
///
/// # Errors
/// If `inner` is not inside `outer`, or its bounds are too large.
pub fn skew(ir: &mut Ir, inner: For, outer: For, factor: i64) -> Declinable<()> {
    let is_between = |op: &Op| !op.has(ir, Traits::AffineScope);
    if !inner.ancestors(ir).take_while(is_between).any(|around| around == *outer) {
        return Err(Obstacle::new("it is not inside the other loop"));
    }
    check_factor(factor.saturating_abs().max(1))?;
    let (inputs, counter) = (&mut Inputs::default(), inner.induction_variable(ir));
    let shift = inputs.dim(outer.induction_variable(ir)) * factor;
    Range::of(ir, inner, inputs)?.map(|bound| bound + shift).assign(ir, inputs, inner);
    let old = inputs.dim(counter) - shift;
    redefine_counter(ir, inputs, counter, old);
    Ok(())
}

/// Skews the loops of a [`perfect_band`] by the least factors with which no dependence goes backwards in any of them.
/// The loops stay.
///
/// # Errors
/// If no small factors do that, or none are needed.
pub fn skew_for_tiling(ir: &mut Ir, loops: &[For]) -> Declinable<()> {
    Band::new(ir, loops)?.ranges(ir, &mut Inputs::default())?;
    let nest = Nest::new(ir, loops[0]);
    // Each skewed counter as multiples of the old ones.
    let (mut rows, mut skews) = (Vec::<Vec<i64>>::new(), Vec::new());
    for inner in 0..loops.len() {
        let mut row: Vec<_> = (0..loops.len()).map(|depth| i64::from(depth == inner)).collect();
        // Skewing by an outer loop does nothing to what an inner one carries, so the inner ones are settled first.
        for outer in (0..inner).rev() {
            let skewed =
                |factor: i64| row.iter().zip(&rows[outer]).map(|(own, by)| own + factor * by).collect::<Vec<_>>();
            let mut factor = 0;
            let counts = |dependence: &&Dependence| {
                dependence.carrier == Some(outer) && !matches!(dependence.basis, Basis::Overlap(_))
            };
            for dependence in nest.dependences()?.iter().filter(counts) {
                let suffices = |&factor: &i64| !nest.exists(dependence, &[is_backward(&skewed(factor))]);
                factor = (factor..=LARGEST_FOUND_FACTOR).find(suffices).ok_or_else(|| nest.obstacle(ir, dependence))?;
            }
            row = skewed(factor);
            skews.extend((factor > 0).then_some((inner, outer, factor)));
        }
        rows.push(row);
    }
    if skews.is_empty() {
        return Err(Obstacle::new("no dependence goes backwards"));
    }
    skews.into_iter().try_for_each(|(inner, outer, factor)| skew(ir, loops[inner], loops[outer], factor))
}

fn is_backward(row: &[i64]) -> Condition {
    row.iter().enumerate().fold(Condition::at_most(-1), |sum, (depth, &by)| sum.sink(depth, by).source(depth, -by))
}
