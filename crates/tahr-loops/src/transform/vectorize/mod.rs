//! Vectorising affine loops into transfers of any size and rank, for a later pass to fit to the target.
//!
//! The ops keep their order, and each does its work for all lanes. Lanes past the end of a loop are masked, so one loop
//! does all rounds. Loops inside the vectorised ones stay, and run for all lanes at once.

mod emit;
mod plan;

use plan::{Accumulator, Plan};
use rustc_hash::FxHashSet;
use tahr_dialects::affine::For;
use tahr_ir::{Ir, Result, ensure};
use tahr_rewrite::{Job, OptionDef, PassDef};

use super::band::Band;
use super::legality::{breaks_side_by_side, too_deep};
use super::nests::{loops_from_inside, nests_to_reorder};
use super::{Declinable, Transformed, listed, numbers_in, perfect_band, report};
use crate::analysis::{Nest, Obstacle, version};

/// Vectorises affine loops to vectors of a given shape.
pub static AFFINE_SUPER_VECTORIZE: PassDef =
    PassDef::new("affine-super-vectorize", "Vectorises affine loops to vectors of a given shape", run)
        .on_functions()
        .options(&[
            OptionDef::text("virtual-vector-size", "", "The vectors' shape: a size for each loop, from the outermost"),
            OptionDef::text(
                "test-fastest-varying",
                "",
                "For each loop, the axis from the last that it must walk along; -1 for any",
            ),
            OptionDef::flag("vectorize-reductions", false, "Also vectorises loops that carry reductions"),
        ]);

fn run(job: &mut Job) -> Result {
    let (shape, axes) = (numbers_in(job, "virtual-vector-size", 1)?, numbers_in(job, "test-fastest-varying", -1)?);
    let is_matched = axes.is_empty() || axes.len() == shape.len();
    ensure!(is_matched, job.root, job.ir, "cannot be vectorised: test-fastest-varying needs an axis for each size");
    let mut done = FxHashSet::default();
    for root in nests_to_reorder(job.ir, job.root).into_iter().filter(|_| !shape.is_empty()) {
        for op in loops_from_inside(job.ir, *root) {
            let band = if done.contains(&*op) { Vec::new() } else { perfect_band(job.ir, op) };
            let Some(band) = band.get(..shape.len()) else { continue };
            let around: Vec<_> =
                op.ancestors(job.ir).take_while(|&around| Some(around) != root.parent(job.ir)).collect();
            let (location, takes_reductions) = (op.location(job.ir), job.flag("vectorize-reductions"));
            let outcome = match op.results(job.ir) {
                [_, ..] if !takes_reductions => {
                    Err(Obstacle::new("it carries values, and vectorize-reductions is off"))
                }
                _ => vectorize(job.ir, band, &shape, &axes),
            };
            if report(job, location, "vectorised", &format!(" by {}", listed(&shape, " x ")), outcome).is_some() {
                done.extend(around);
            }
        }
    }
    Ok(())
}

/// Makes a round of a [`perfect_band`] do the work of many, on vectors that have a dimension for each loop. A single
/// loop may carry reductions; one of floats keeps its order unless its ops allow another. The result has the new loops.
///
/// # Errors
/// If a dependence lies within a vector, or an op or access has no vector form.
pub fn super_vectorize(ir: &mut Ir, loops: &[For], shape: &[i64]) -> Declinable<Transformed> {
    vectorize(ir, loops, shape, &[])
}

fn vectorize(ir: &mut Ir, loops: &[For], shape: &[i64], axes: &[i64]) -> Declinable<Transformed> {
    let mut plan = Plan::new(ir, &Band::new(ir, loops)?, loops, shape)?;
    let nest = Nest::new(ir, loops[0]);
    let carried = &nest.loops().first().ok_or_else(too_deep)?.carried;
    let accumulators = carried.iter().map(|carried| Accumulator::of(ir, loops, carried)).collect::<Option<_>>();
    plan.accumulators = accumulators.ok_or_else(|| Obstacle::new("a carried value is no reduction of one loop"))?;
    let overlaps = nest.check(ir, |dependence| match plan.ranges[..] {
        [(_, ref range)] => {
            let sink_leads = dependence.sink <= dependence.source;
            breaks_side_by_side(&nest, dependence, (shape[0] - 1) * range.step, |_| true, sink_leads)
        }
        _ => dependence.carrier.is_some_and(|depth| depth < loops.len()),
    })?;
    plan.check_ops(ir)?;
    if !plan.walks_along(axes) {
        return Err(Obstacle::new("it does not walk along the axes that test-fastest-varying names"));
    }
    version(ir, &[*loops[0]], &overlaps)?;
    Ok(Transformed::new(emit::emit(ir, &plan), overlaps.len()))
}
