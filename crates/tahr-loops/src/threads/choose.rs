//! Which loops to cut into shares.

use rustc_hash::FxHashMap;
use tahr_dialects::{affine, scf};
use tahr_ir::{Block, Ir, Op, Step, Walk};
use tahr_rewrite::Job;

use super::cost::{self, Cost, is_counted};
use super::declared::{check_order_is_hidden, is_host_control};
use super::{INDEPENDENT, SHARES};
use crate::analysis::{Nest, Obstacle, Overlap, Versioner, behind_tests, is_fallback};
use crate::queries::{body_of, heights};

/// The most levels of regions in a nest that is looked at. Of a deeper one, the inner levels are taken.
const DEEPEST_NEST: usize = 20;

/// Inner loops are preferred only if they are expected to take less than this part of the outer one's time.
const CLEAR_GAIN: f64 = 0.85;

#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub threads: f64,
    pub least_work: f64,
}

impl Limits {
    /// The time of a loop whose rounds are spread over the threads, with that of starting and ending them.
    fn time_shared(self, cost: Cost) -> f64 {
        (cost.rounds / self.threads).ceil() * cost.per_round + self.least_work / 8.0
    }
}

pub(super) struct Choice {
    pub body: Block,
    pub cost: Cost,
}

/// Some loops, with the memrefs that must not overlap in each.
#[derive(Default)]
struct Plan {
    loops: Vec<(Op, Vec<Overlap>)>,
    /// The time that it saves.
    gain: f64,
}

pub(super) struct Chooser<'j, 'a> {
    job: &'j mut Job<'a>,
    limits: Limits,
    costs: FxHashMap<Op, Cost>,
    /// Why the first loop of the nest that was large enough cannot be shared.
    obstacle: Option<Obstacle>,
}

impl<'j, 'a> Chooser<'j, 'a> {
    pub(super) fn new(job: &'j mut Job<'a>, limits: Limits) -> Self {
        Self { job, limits, costs: FxHashMap::default(), obstacle: None }
    }

    /// Gives the chosen loops, each before those inside it, and puts them behind the overlap tests that they need.
    pub(super) fn run(mut self) -> Vec<Choice> {
        let (mut chosen, mut versioner, heights) =
            (Vec::new(), Versioner::default(), heights(self.job.ir, self.job.root));
        for root in loops_in(self.job.ir, self.job.root, |op| heights[&op] <= DEEPEST_NEST) {
            (self.costs, self.obstacle) = (cost::of_nest(self.job.ir, root), None);
            let before = chosen.len();
            for (op, overlaps) in self.plan(root).loops {
                if let Err(why) = versioner.version(self.job.ir, &[op], &overlaps) {
                    self.obstacle.get_or_insert(why);
                    continue;
                }
                let (cost, at) = (self.costs[&op], op.location(self.job.ir));
                let condition = if cost.is_guessed() { " if it turns out large enough" } else { "" };
                self.job.remark(at, format_args!("loop runs on threads{condition}{}", behind_tests(overlaps.len())));
                chosen.push(Choice { body: body_of(self.job.ir, op), cost });
            }
            if chosen.len() == before {
                let why = self.obstacle.take().map_or_else(|| "it has too little work to share".into(), String::from);
                self.job.remark(root.location(self.job.ir), format_args!("loop stays on one thread: {why}"));
            }
        }
        chosen
    }

    fn plan(&mut self, op: Op) -> Plan {
        let (cost, limits) = (self.costs[&op], self.limits);
        if cost.total() < limits.least_work {
            return Plan::default();
        }
        let gain = cost.total() - limits.time_shared(cost);
        let overlaps = (gain > 0.0).then(|| independence(self.job.ir, op));
        let overlaps = overlaps.and_then(|answer| answer.map_err(|why| _ = self.obstacle.get_or_insert(why)).ok());
        let Some(overlaps) = overlaps else { return self.plan_inside(op) };

        let mut own = Plan { loops: vec![(op, overlaps)], gain };
        let time_to_beat = CLEAR_GAIN * limits.time_shared(cost);
        if cost.rounds_are_guessed {
            // It may turn out to have one round. If it does not, the pool is busy and these run where they are.
            let ir = &*self.job.ir;
            let is_spare = |inner: &Op| {
                let cost = self.costs[inner];
                is_marked(ir, *inner) && cost.holds_loops && cost.total() >= limits.least_work && cost.rounds > 1.0
            };
            let spares = loops_in(ir, op, |_| true).into_iter().filter(is_spare);
            own.loops.extend(spares.filter_map(|inner| Some((inner, independence(ir, inner).ok()?))));
        } else if cost.total() / limits.threads < time_to_beat {
            let inner = self.plan_inside(op);
            if cost.total() - inner.gain < time_to_beat {
                return inner;
            }
        }
        own
    }

    fn plan_inside(&mut self, op: Op) -> Plan {
        let (mut all, rounds) = (Plan::default(), self.costs[&op].rounds);
        // Of the two branches of a condition, only the costlier counts towards the work.
        let mut gains = FxHashMap::<Option<Block>, f64>::default();
        for inner in loops_in(self.job.ir, op, |_| true) {
            let plan = self.plan(inner);
            all.loops.extend(plan.loops);
            *gains.entry(inner.block(self.job.ir)).or_default() += rounds * plan.gain;
        }
        Plan { gain: gains.into_values().fold(0.0, f64::max), ..all }
    }
}

fn is_marked(ir: &Ir, op: Op) -> bool {
    op.attr(ir, INDEPENDENT).is_some()
}

/// The memrefs that must not overlap for the rounds of a counted loop to run at once.
fn independence(ir: &Ir, op: Op) -> Result<Vec<Overlap>, Obstacle> {
    let has_odd_counter =
        |op: scf::For| op.unsigned_cmp(ir) || op.step(ir).ty(ir).width().is_none_or(|width| !(8..=64).contains(&width));
    if !op.results(ir).is_empty() {
        Err(Obstacle::new("it carries a value from round to round"))
    } else if op.cast(ir).is_some_and(has_odd_counter) || op.cast(ir).is_some_and(|op: affine::For| op.step(ir) == 0) {
        Err(Obstacle::new("its rounds cannot be counted in an index"))
    } else if is_marked(ir, op) {
        check_order_is_hidden(ir, op).map(|()| Vec::new())
    } else {
        let nest = Nest::new(ir, op);
        nest.loops().first().ok_or_else(|| Obstacle::new("the analysis cannot follow it"))?;
        Ok(nest.parallelism(ir, 0)?.overlaps)
    }
}

/// The outermost counted loops inside `root` that `fits` accepts, but for those that run only if memrefs overlap.
fn loops_in(ir: &Ir, root: Op, fits: impl Fn(Op) -> bool) -> Vec<Op> {
    let (mut walk, mut found) = (Walk::new(root), Vec::new());
    while let Some(step) = walk.next(ir) {
        match step {
            Step::Enter(op) if op == root || op.regions(ir).is_empty() => {}
            Step::Enter(op) if !is_host_control(ir, op) || op.attr(ir, SHARES).is_some() => walk.skip_children(),
            Step::Enter(op) if is_counted(ir, op) && fits(op) => {
                found.extend((!is_fallback(ir, op)).then_some(op));
                walk.skip_children();
            }
            _ => {}
        }
    }
    found
}
