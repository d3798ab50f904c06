//! `--affine-to-dhir`: decides for each loop whether it is split, and else who runs it.

use tahr_dialects::affine::For;
use tahr_dialects::scf;
use tahr_ir::interfaces::Loop;
use tahr_ir::{Diagnostic, Ir, Op, OpView, Result};
use tahr_loops::analysis::{Basis, Distance, Nest, Overlap, version};
use tahr_loops::transform::{interchange, perfect_band};
use tahr_rewrite::{Job, OptionDef, PassDef};

use crate::Cluster;
use crate::dialect::{Converge, Mode, Part, Replicate, Task, wrap};
use crate::facts::{Facts, Survey, can_be_shared, element_bytes, functions, is_control_flow};
use crate::placement::{Timeline, Traffic, traffic};
use crate::regions::{Finder, have_one_writer, hoist_globals};
use crate::work::Estimator;

/// Makes replicates of parallel loops, converges of the loops around them, and tasks of the other large loops.
pub(crate) static AFFINE_TO_DHIR: PassDef =
    PassDef::new("affine-to-dhir", "Divides loops among the nodes of a cluster", run).on_module().options(&[
        OptionDef::text("system-config", "", "The cluster's file; without it, the cluster that the module records"),
    ]);

/// How many regions deep loops are looked for. Each level analyses its loop anew.
const DEEPEST: usize = 6;
/// A loop that reads no array is recomputed by every node if it takes no more work than this for each element.
const MOST_RECOMPUTED: f64 = 32.0;
/// All nodes follow a sequential loop only if its replicates save this part of its work.
const LEAST_SAVING: f64 = 0.15;

fn run(job: &mut Job) -> Result {
    if let path @ [_, ..] = job.text("system-config").as_bytes() {
        let path = String::from_utf8_lossy(path);
        let unread =
            |error| Diagnostic::error(job.root.location(job.ir), format_args!("cannot read '{path}': {error}"));
        let text = tahr_ir::decode(std::fs::read(&*path).map_err(unread)?);
        Cluster::parse(&text, &path)?.record(job.ir, job.root);
    }
    let (cluster, survey) = (Cluster::of(job.ir, job.root)?, Survey::new(job.ir, job.root, ""));
    for function in functions(job.ir, job.root) {
        let mut planner = Planner { job, cluster: &cluster, survey: &survey, timeline: Timeline::new(&cluster) };
        planner.inside(function, 0, false);
    }
    Ok(())
}

struct Planner<'a, 'b> {
    job: &'a mut Job<'b>,
    cluster: &'a Cluster,
    survey: &'a Survey,
    timeline: Timeline<'a>,
}

struct Split {
    parts: Vec<Part>,
    traffic: Vec<Traffic>,
    overlaps: Vec<Overlap>,
    saving: f64,
}

fn children(ir: &Ir, op: Op) -> Vec<Op> {
    let ops = op.regions(ir).iter().flat_map(|region| region.ops(ir));
    ops.filter(|&inner| !inner.regions(ir).is_empty() && !inner.name(ir).starts_with("dhir.")).collect()
}

/// Whether the shares of a loop are the same on every trip of the loops around it.
fn stays(ir: &Ir, op: For) -> bool {
    op.bounds(ir).iter().all(|(map, _)| map.results().iter().all(|bound| !bound.has_dims()))
}

impl Planner<'_, '_> {
    fn remark(&mut self, op: Op, message: String) {
        self.job.remark(op.location(self.job.ir), message);
    }

    fn inside(&mut self, op: Op, depth: usize, is_repeated: bool) {
        for inner in children(self.job.ir, op) {
            let is_loop = inner.interface::<Loop>(self.job.ir).is_some();
            if is_loop {
                self.place(inner, depth, is_repeated);
            } else if is_control_flow(self.job.ir, inner) && depth < DEEPEST {
                self.inside(inner, depth + 1, is_repeated);
            }
        }
    }

    fn place(&mut self, op: Op, depth: usize, is_repeated: bool) {
        let (facts, work) = (self.survey.of(op), Estimator::new(self.job.ir).work(op));
        let is_local = !facts.any(Facts::ROOT | Facts::COLLECTIVE | Facts::CALL);
        if is_local && work <= self.cluster.message_cost {
            return self.remark(op, "loop not split: it takes less time than a message; every node runs it".into());
        }
        let parts = if is_local { self.parts(op, false) } else { Vec::new() };
        let touched = traffic(self.job.ir, &parts, None);
        let written: f64 = touched.iter().map(|used| used.extent.elements).sum();
        let is_filling = parts.iter().all(|part| part.mode == Mode::Writes) && op.results(self.job.ir).is_empty();
        if is_local && is_filling && work <= MOST_RECOMPUTED * written && self.cluster.nodes.len() > 1 {
            return self.remark(
                op,
                "loop not split: its values cost less to recompute than to send; every node runs it".into(),
            );
        }
        let why = match self.split(op, is_repeated) {
            Ok(split) => match self.replicate(op, split) {
                Ok(()) => return,
                Err(why) => why,
            },
            Err(why) => why,
        };
        if let Some(turned) = is_local.then(|| self.turn(op, work, &touched)).flatten() {
            return self.place(turned, DEEPEST, is_repeated);
        }
        let is_followed = is_control_flow(self.job.ir, op) && depth < DEEPEST;
        if is_followed && (facts.any(Facts::COLLECTIVE) || self.saving_inside(op, depth + 1) > LEAST_SAVING * work) {
            self.remark(op, format!("loop not split: {why}; all nodes follow it, and divide the loops inside"));
            self.inside(op, depth + 1, true);
            wrap(self.job.ir, op, Converge::DEF, &[]);
        } else if is_local && self.can_move(op, &parts).is_ok() {
            let (node, done) = self.timeline.best_node(work, &touched);
            self.timeline.add(Some(node), done, &touched, !op.results(self.job.ir).is_empty());
            self.remark(op, format!("loop not split: {why}; node '{}' runs it", self.cluster.nodes[node].id));
            Task::around(self.job.ir, op, Some(node), &parts);
        } else {
            let who = if facts.any(Facts::ROOT) {
                format!("node '{}'", self.cluster.nodes[0].id)
            } else {
                "every node".into()
            };
            self.remark(op, format!("loop not split: {why}; {who} runs it"));
        }
    }

    fn parts(&mut self, op: Op, is_split: bool) -> Vec<Part> {
        hoist_globals(self.job.ir, op);
        Finder { survey: self.survey, unit: op, is_split }.parts(self.job.ir, &[op])
    }

    fn can_move(&self, op: Op, parts: &[Part]) -> Result<(), String> {
        let ir = &*self.job.ir;
        let results = ir.types(op.results(ir)).into_iter().filter(|&ty| !can_be_shared(ty));
        let arrays = parts.iter().map(|part| part.memref.ty(ir)).filter(|&ty| element_bytes(ty).is_none());
        results.chain(arrays).next().map_or(Ok(()), |ty| Err(format!("nodes cannot exchange values of type {ty}")))
    }

    fn split(&mut self, op: Op, is_repeated: bool) -> Result<Split, String> {
        let (ir, facts) = (&*self.job.ir, self.survey.of(op));
        if self.cluster.nodes.len() == 1 {
            return Err("the cluster has one node".into());
        } else if facts.any(Facts::ROOT | Facts::COLLECTIVE | Facts::CALL) {
            return Err("it prints, checks, calls or frees, or has an op with unknown effects".into());
        }
        let affine = op.cast::<For>(ir).ok_or_else(|| format!("it is an '{}', not an 'affine.for'", op.name(ir)))?;
        crate::replicate::can_be_cut(ir, affine)?;
        let (nest, mut estimator) = (Nest::new(ir, op), Estimator::new(ir));
        nest.loops().first().ok_or("the analysis cannot follow it")?;
        let overlaps = nest.parallelism(ir, 0)?.overlaps;
        let (work, range, stays) = (estimator.work(op), estimator.range(affine), stays(ir, affine));
        if estimator.trips(op) < 2.0 {
            return Err("it has a single iteration".into());
        }
        let parts = self.parts(op, true);
        self.can_move(op, &parts)?;
        if !have_one_writer(self.job.ir, affine, &parts) {
            return Err("the elements that each node would write are not known well enough".into());
        }
        let traffic = traffic(self.job.ir, &parts, Some(range));
        let (gain, loss) = self.timeline.gain_and_loss(work, &traffic, is_repeated, stays);
        if gain <= loss {
            return Err(format!(
                "communication would cost about {loss:.0} units of work, and splitting save {gain:.0}"
            ));
        }
        Ok(Split { parts, traffic, overlaps, saving: gain - loss })
    }

    fn replicate(&mut self, op: Op, split: Split) -> Result<(), String> {
        version(self.job.ir, &[op], &split.overlaps)?;
        let behind =
            if split.overlaps.is_empty() { "" } else { ", behind a run-time test that its memrefs do not overlap" };
        self.remark(op, format!("loop split among {} nodes{behind}", self.cluster.nodes.len()));
        self.timeline.add(None, 0.0, &split.traffic, false);
        wrap(self.job.ir, op, Replicate::DEF, &split.parts);
        Ok(())
    }

    /// Moves outermost a loop of a perfect nest whose iterations never meet, and gives it. One exchange then does.
    fn turn(&mut self, op: Op, work: f64, touched: &[Traffic]) -> Option<Op> {
        let (gain, loss) = self.timeline.gain_and_loss(work, touched, false, true);
        let ir = &mut *self.job.ir;
        let (band, nest) = (perfect_band(ir, op.cast::<For>(ir).filter(|_| gain > loss)?), Nest::new(ir, op));
        let dependences = (band.len() > 1 && op.results(ir).is_empty()).then(|| nest.dependences().ok())??;
        let is_free = |&depth: &usize| {
            let keeps = |dependence: &tahr_loops::analysis::Dependence| {
                dependence.distances.get(depth) == Some(&Distance::ZERO)
            };
            stays(ir, band[depth])
                && Estimator::new(ir).trips(*band[depth]) >= 2.0
                && dependences
                    .iter()
                    .all(|dependence| keeps(dependence) && !matches!(dependence.basis, Basis::Overlap(_)))
        };
        let depth = (0..band.len()).find(is_free).filter(|&depth| depth > 0)?;
        let order: Vec<_> = [depth].into_iter().chain(0..depth).collect();
        Some(*interchange(ir, &band[..=depth], &order).ok()?.loops[0])
    }

    /// What splitting the loops inside `op` would save in one run of it, less the exchanges for what is between them.
    fn saving_inside(&mut self, op: Op, depth: usize) -> f64 {
        let mut saving = 0.0;
        for inner in children(self.job.ir, op) {
            let ir = &*self.job.ir;
            let is_followed = is_control_flow(ir, inner) && depth < DEEPEST && !inner.is::<scf::While>(ir);
            let each = match self.split(inner, true) {
                Ok(split) => split.saving,
                Err(_) if is_followed => self.saving_inside(inner, depth + 1),
                Err(_) => 0.0,
            };
            saving += each.max(-self.cluster.message_cost);
        }
        let ir = &*self.job.ir;
        let ops = op.regions(ir).iter().flat_map(|region| region.ops(ir));
        let between =
            ops.filter(|&inner| inner.regions(ir).is_empty() && self.survey.of(inner).any(Facts::MEMORY)).count();
        (saving - between as f64 * self.cluster.message_cost) * Estimator::new(ir).trips(op)
    }
}
