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

/// A window brings a step of its own for this much of its cost, which takes about as long to run as the step does.
const COST_PER_STEP: u64 = 2048;
/// With fewer steps than this, a window is not worth starting.
const FEWEST_STEPS: usize = 128;
/// About what it takes to gather and describe the ops around a match.
const STEPS_PER_SEED: usize = 16;

/// What all sweeps of one run share.
pub struct Ledger {
    /// For each rule that gave ill-formed IR, the first reason.
    faults: BTreeMap<usize, String>,
    steps_left: usize,
    /// The first op that was passed over for want of steps.
    unseen: Option<Location>,
}

fn own_steps(cost: u64) -> usize {
    (cost / COST_PER_STEP).try_into().unwrap_or(usize::MAX)
}

impl Ledger {
    pub fn new(max_steps: Option<usize>) -> Self {
        Self { faults: BTreeMap::new(), steps_left: max_steps.unwrap_or(usize::MAX), unseen: None }
    }

    /// Keeps the first of the ops at which a pattern may match, as far as the steps last, and all that pay their way.
    fn afford(&mut self, seeds: &mut Vec<Op>, ir: &Ir) {
        let mut rest = seeds.split_off(seeds.len().min(self.steps_left / (2 * STEPS_PER_SEED)));
        self.steps_left -= seeds.len() * STEPS_PER_SEED;
        rest.retain(|&op| {
            let inner = op.operands(ir).iter().filter_map(|value| value.op(ir)).filter(|op| op.results(ir).len() == 1);
            let pays = inner.chain([op]).any(|op| own_steps(heads::cost(op, ir).unwrap_or(0)) >= FEWEST_STEPS);
            self.unseen = self.unseen.or((!pays).then(|| op.location(ir)));
            pays
        });
        seeds.extend(rest);
    }

    pub fn report(self, rules: &Rules, job: &mut Job) {
        for (position, reason) in self.faults {
            let Rule { name, location, .. } = rules.0[position];
            job.remark(
                location,
                format_args!("the rule '{name}' was skipped where its result is ill-formed: {reason}"),
            );
        }
        if let Some(first) = self.unseen {
            job.remark(first, "saturation had no steps left for this op, and perhaps for others");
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
        let mut seeds: Vec<_> = block.ops(ir).filter(|&op| self.index.may_start_at(op, ir)).collect();
        ledger.afford(&mut seeds, ir);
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
        if let Some(known) = self.plans.get(outline) {
            return known.is_some();
        }
        // No single window may take all.
        let steps = (ledger.steps_left / 4).saturating_add(own_steps(outline.cost()));
        if steps < FEWEST_STEPS {
            ledger.unseen.get_or_insert(location);
            return false;
        }
        let (Saturation { max_nodes, max_iterations, .. }, mut spent) = (self.saturation, outline.nodes.len());
        let budget = Budget { nodes: *max_nodes, iterations: *max_iterations, steps };
        let grown = Grower::new(&self.index, &mut self.heads, &mut ledger.faults).grow(outline, budget, &mut spent);
        ledger.steps_left = ledger.steps_left.saturating_sub(spent);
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
