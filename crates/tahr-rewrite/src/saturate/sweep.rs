//! The work on all ops of a block that have at least certain fastmath flags.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use tahr_ir::{Block, Context, Ir, Location, Op};

use super::grow::{Budget, Grower};
use super::heads::{self, Heads};
use super::index::Index;
use super::plan::Plan;
use super::window::{self, Outline, Window};
use super::{Rule, Rules, Saturation};
use crate::Job;

/// The allowance with which a limited run starts, so that a small program gets all that it can use.
const FIRST_STEPS: usize = 20_000;
/// A window also earns a step for this much of its cost, which takes longer to run than the step does.
const COST_PER_STEP: u64 = 20_000;

/// What all sweeps of one run share.
#[derive(Default)]
pub struct Ledger {
    /// For each rule that gave ill-formed IR, the first reason.
    faults: BTreeMap<usize, String>,
    earned: usize,
    spent: usize,
    /// The first window that was passed over, and how many were.
    unseen: Option<(Location, usize)>,
}

impl Ledger {
    pub fn report(self, rules: &Rules, job: &mut Job) {
        for (position, reason) in self.faults {
            let Rule { name, location, .. } = rules.0[position];
            job.remark(
                location,
                format_args!("the rule '{name}' was skipped where its result is ill-formed: {reason}"),
            );
        }
        if let Some((first, count)) = self.unseen {
            job.remark(first, format_args!("saturation had no steps left for this window, and for {count} in all"));
        }
    }
}

pub struct Sweep<'a> {
    saturation: &'a Saturation,
    index: Index<'a>,
    heads: Heads<'a>,
    plans: FxHashMap<Outline, Option<Plan>>,
}

impl<'a> Sweep<'a> {
    pub fn new(saturation: &'a Saturation, context: &'a Context, flags: u32) -> Self {
        let (index, heads) = (Index::new(&saturation.rules, flags), Heads::new(context, flags));
        Self { saturation, index, heads, plans: FxHashMap::default() }
    }

    pub fn run(&mut self, block: Block, job: &mut Job, ledger: &mut Ledger) {
        let ir = &*job.ir;
        let seeds: Vec<_> = block.ops(ir).filter(|&op| self.index.may_start_at(op, ir)).collect();
        if seeds.is_empty() {
            return;
        }
        let near = window::surroundings(seeds.clone(), ir, |op| op.block(ir) == Some(block) && self.takes(op, ir));
        let ops: Vec<_> = block.ops(ir).filter(|op| near.contains(op)).collect();
        let seeds: FxHashSet<_> = seeds.into_iter().collect();
        for ops in window::windows(&ops, ir, &self.index) {
            // A window in which every op has more flags than these was seen in an earlier sweep.
            let fewest = ops.iter().filter_map(|&op| heads::fast_math(op, job.ir)).min();
            if fewest.unwrap_or(0) == self.heads.flags
                && ops.iter().any(|op| seeds.contains(op))
                && let Some(window) = Window::new(&ops, job.ir, &mut self.heads)
                && self.plan(&window.outline, ops[0].location(job.ir), ledger)
            {
                self.rewrite(&window, job);
            }
        }
    }

    /// Whether rules may see an op. What an attribute outside its definition means is not known, so such an op stays.
    fn takes(&self, op: Op, ir: &Ir) -> bool {
        let flags = self.heads.flags;
        self.index.mentions(op.def(ir))
            && heads::fast_math(op, ir).is_none_or(|own| own & flags == flags)
            && op.attributes(ir).is_empty()
            && op.has_no_effects(ir)
            && heads::cost(op, ir).is_some()
    }

    /// Works out what is to become of an outline, unless that is known. It gives whether it is to change.
    fn plan(&mut self, outline: &Outline, location: Location, ledger: &mut Ledger) -> bool {
        let Saturation { max_nodes, max_iterations, steps_per_op, .. } = *self.saturation;
        let bonus = usize::try_from(outline.cost() / COST_PER_STEP).unwrap_or(usize::MAX);
        let share = steps_per_op.map_or(usize::MAX, |steps| steps.saturating_mul(outline.nodes.len()));
        ledger.earned = ledger.earned.saturating_add(share).saturating_add(bonus);
        if let Some(known) = self.plans.get(outline) {
            return known.is_some();
        }
        // A window that pays for a thorough look by itself gets one, whatever the others have spent.
        if ledger.spent > ledger.earned.saturating_add(FIRST_STEPS) && bonus < max_nodes / 10 {
            ledger.unseen.get_or_insert((location, 0)).1 += 1;
            return false;
        }
        let budget = Budget { nodes: max_nodes, iterations: max_iterations };
        let grown =
            Grower::new(&self.index, &mut self.heads, &mut ledger.faults).grow(outline, budget, &mut ledger.spent);
        let plan = grown.and_then(|grown| Plan::new(outline, &grown, &mut self.heads));
        self.plans.entry(outline.clone()).or_insert(plan).is_some()
    }

    fn rewrite(&self, window: &Window, job: &mut Job) {
        let Some(plan) = &self.plans[&window.outline] else { return };
        let Some(last) = plan.apply(window, &self.heads, job.ir) else { return };
        let mut names: Vec<_> = plan.rules.iter().map(|&rule| self.saturation.rules.0[rule].name).collect();
        names.dedup();
        let means = if names.is_empty() { "folding and sharing".into() } else { names.join(", ") };
        let message = format!("saturation lowered the cost from {} to {} by {means}", window.outline.cost(), plan.cost);
        job.trace(last, &message);
        job.remark(last.location(job.ir), message);
    }
}
