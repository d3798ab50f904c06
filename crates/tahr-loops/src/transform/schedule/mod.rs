//! The scheduler: chooses the transforms for each loop nest, from the outside in.
//!
//! It tries a [register tile](plan), then a [wavefront], then to split the loop so that a part can be tiled, and
//! otherwise mends the [innermost] loops. Each step is first judged by shape and size alone, since the
//! dependences cost far more to find. None reorders the operations that make up one result.

mod estimate;
mod innermost;
mod panels;
mod plan;
mod privatise;
mod promote;
mod shape;
mod tile;
mod triangle;
mod variation;
mod wavefront;

use std::fmt::Display;

use estimate::Profile;
use tahr_dialects::affine::For;
use tahr_ir::{Location, Op, Result};
use tahr_rewrite::{Job, OptionDef, PassDef};

use super::nests::{body_ops, holds_loops, nests_to_reorder};
use super::{distribute, number_in, perfect_band};
use crate::analysis::Versioner;
use crate::registers::Registers;

/// Tiles, vectorises, skews, splits and reorders affine loop nests where a cost model expects a gain.
pub static SCHEDULE_LOOPS: PassDef =
    PassDef::new("schedule-loops", "Chooses and applies the transforms for each affine loop nest", run)
        .on_functions()
        .options(&[
            Registers::VECTOR_BITS,
            Registers::WIDE_BITS,
            OptionDef::integer("cache-bytes", "524288", "The size of one core's second-level cache"),
            OptionDef::integer(
                "least-work",
                "4096",
                "Leaves alone the nests that are known to access memory less often",
            ),
        ]);

/// The most ops of a nest that is scheduled as a whole.
const LARGEST_NEST: usize = 400;

struct Machine {
    registers: Registers,
    cache_bytes: u64,
    least_work: u64,
}

struct Scheduler<'j, 'a> {
    job: &'j mut Job<'a>,
    machine: Machine,
    versioner: Versioner,
}

fn run(job: &mut Job) -> Result {
    let machine = Machine {
        registers: Registers::of(job)?,
        cache_bytes: number_in(job, "cache-bytes", 1)? as u64,
        least_work: number_in(job, "least-work", 0)? as u64,
    };
    let roots = nests_to_reorder(job.ir, job.root);
    let mut scheduler = Scheduler { job, machine, versioner: Versioner::default() };
    roots.into_iter().for_each(|root| scheduler.nest(root, true));
    Ok(())
}

impl Scheduler<'_, '_> {
    fn remark(&mut self, at: Location, what: impl Display) {
        self.job.remark(at, format_args!("loop {what}"));
    }

    fn nest(&mut self, root: For, may_split: bool) {
        let ir = &*self.job.ir;
        let band = perfect_band(ir, root);
        let is_whole = root.walk(ir).nth(LARGEST_NEST).is_none();
        let profile = (is_whole && holds_loops(ir, root)).then(|| Profile::of(ir, root)).flatten();
        if let Some(profile) = profile.filter(|profile| profile.work >= self.machine.least_work) {
            if self.tile(&band, &profile, may_split) {
                return;
            } else if may_split && self.privatise(root, &profile).is_some() {
                return self.nest(root, true);
            } else if self.unroll_tiny_loops(root, &profile) {
                return self.nest(root, may_split);
            } else if self.jam_recurrences(root, &profile)
                || self.wavefront(root, &profile).is_some()
                || self.turn_triangle(root, &profile).is_some()
                || (may_split && profile.has_reuse_in(&band, self.job.ir) && self.split(&band))
                || self.reorder(&band, &profile)
            {
                return;
            }
        }
        for inner in nests_to_reorder(self.job.ir, *root) {
            self.nest(inner, true);
        }
        self.promote(root);
    }

    fn split(&mut self, band: &[For]) -> bool {
        let at = band[0].location(self.job.ir);
        let Ok(parts) = distribute(self.job.ir, band) else { return false };
        self.remark(at, format_args!("distributed into {}", parts.loops.len()));
        parts.loops.into_iter().for_each(|part| self.nest(part, false));
        true
    }

    fn promote(&mut self, op: For) {
        let at = op.location(self.job.ir);
        if let Some((_, count)) = promote::promote_cells(self.job.ir, op, Some(&mut self.versioner)) {
            self.remark(at, format_args!("keeps {count} element{} in registers", if count == 1 { "" } else { "s" }));
        }
    }
}

/// The loops that are all that `op` does, if there is nothing else.
fn only_loops(ir: &tahr_ir::Ir, op: For) -> Option<Vec<For>> {
    body_ops(ir, op.body(ir)).into_iter().map(|inner: Op| inner.cast(ir)).collect()
}
