//! Distribution: a copy of the loops for each part of their body.
//!
//! Ops that pass values to one another stay together, and so do those on a cycle of dependences. An op that only
//! computes from the counters belongs to no part, and is repeated in each that needs it.

use std::collections::BTreeSet;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;
use tahr_dialects::affine::{AppliedMap, For};
use tahr_ir::{Builder, Ir, Mapping, Op, Result, Value};
use tahr_rewrite::{Job, PassDef};

use super::band::Band;
use super::legality::check_traps;
use super::nests::{body_ops, loops_from_inside, nests_to_reorder};
use super::range::looked_up;
use super::{Declinable, Transformed, report};
use crate::analysis::{Basis, Dependence, Nest, Obstacle, version};

/// Splits affine loops into one for each independent part of their bodies.
pub static AFFINE_LOOP_DISTRIBUTE: PassDef =
    PassDef::new("affine-loop-distribute", "Splits affine loops into one for each part of their bodies", run)
        .on_functions();

const ONE_STATEMENT: &str = "its body is one statement";

/// Each part may repeat all ops that belong to none.
const MOST_PARTS: usize = 64;

fn run(job: &mut Job) -> Result {
    for root in nests_to_reorder(job.ir, job.root) {
        for op in loops_from_inside(job.ir, *root) {
            let (location, outcome) = (op.location(job.ir), distribute(job.ir, &[op]));
            if outcome.as_ref().err().is_none_or(|why| why.reason != ONE_STATEMENT) {
                let how = outcome.as_ref().map_or(String::new(), |made| format!(" into {}", made.loops.len()));
                report(job, location, "distributed", &how, outcome);
            }
        }
    }
    Ok(())
}

/// The ops of a body and then its carried values, each as a number.
struct Nodes {
    ops: Vec<Op>,
    /// The node that each op of the body, at any depth, lies in.
    homes: FxHashMap<Op, usize>,
    /// The nodes whose values each one uses.
    inputs: Vec<Vec<usize>>,
    is_repeated: Vec<bool>,
}

impl Nodes {
    fn of(ir: &Ir, op: For) -> Self {
        let ops = body_ops(ir, op.body(ir));
        let values = ops.iter().map(|op| op.results(ir)).chain(op.iter_args(ir).chunks(1)).enumerate();
        let makers: FxHashMap<Value, usize> =
            values.flat_map(|(node, values)| values.iter().map(move |&value| (value, node))).collect();
        let maker = |value: &Value| makers.get(value).copied();
        let (mut homes, mut inputs, mut is_repeated) = (FxHashMap::default(), Vec::new(), Vec::new());
        for (node, &op) in ops.iter().enumerate() {
            homes.extend(op.walk(ir).map(|inner| (inner, node)));
            let own: Vec<_> = op.walk(ir).flat_map(|inner| inner.operands(ir)).filter_map(maker).collect();
            let is_light = op.regions(ir).is_empty() && op.has_no_effects(ir);
            is_repeated.push(is_light && own.iter().all(|&input| is_repeated.get(input) == Some(&true)));
            inputs.push(own);
        }
        inputs.extend(op.yielded(ir).iter().map(|value| maker(value).into_iter().collect()));
        is_repeated.resize(inputs.len(), false);
        Self { ops, homes, inputs, is_repeated }
    }

    /// The parts, each after those that it depends on and otherwise in the order of the text.
    fn parts(&self, dependences: impl IntoIterator<Item = (usize, usize)>) -> Declinable<Vec<Vec<usize>>> {
        let mut graph = DiGraph::<(), (), usize>::default();
        self.inputs.iter().for_each(|_| _ = graph.add_node(()));
        for (node, inputs) in self.inputs.iter().enumerate() {
            let bound = inputs.iter().filter(|&&input| !self.is_repeated[input]);
            graph.extend_with_edges(bound.flat_map(|&input| [(input, node), (node, input)]));
        }
        graph.extend_with_edges(dependences);
        let sorted =
            |part: Vec<NodeIndex<usize>>| Vec::from_iter(BTreeSet::from_iter(part.iter().map(|node| node.index())));
        let mut parts: Vec<_> = kosaraju_scc(&graph).into_iter().map(sorted).collect();
        parts.retain(|part| !self.is_repeated[part[0]]);
        parts.sort_unstable();
        if parts.len() > MOST_PARTS {
            return Err(Obstacle::new(format!("its body has more than {MOST_PARTS} parts")));
        }
        let mut ordered = Vec::new();
        while !parts.is_empty() {
            let mut waiting = vec![false; self.inputs.len()];
            parts.iter().flatten().for_each(|&node| waiting[node] = true);
            let is_ready = |part: &Vec<usize>| {
                let mut sources =
                    part.iter().flat_map(|&node| graph.neighbors_directed(node.into(), petgraph::Incoming));
                sources.all(|source| !waiting[source.index()] || part.binary_search(&source.index()).is_ok())
            };
            ordered.push(parts.remove(parts.iter().position(is_ready).expect("the parts have no cycle")));
        }
        Ok(ordered)
    }

    /// Which nodes a copy of `part` has.
    fn needed_by(&self, part: &[usize]) -> Vec<bool> {
        let mut needed = vec![false; self.inputs.len()];
        part.iter().for_each(|&node| needed[node] = true);
        for node in (0..needed.len()).rev() {
            if needed[node] {
                self.inputs[node].iter().for_each(|&input| needed[input] = true);
            }
        }
        needed
    }
}

/// Replaces one loop, or a [`perfect_band`](super::perfect_band), by a copy for each part of the innermost body that
/// can run by itself. The result has the outermost loop of each copy.
///
/// # Errors
/// If there is only one part.
pub fn distribute(ir: &mut Ir, loops: &[For]) -> Declinable<Transformed> {
    Band::new(ir, loops)?;
    let (root, nodes) = (loops[0], Nodes::of(ir, loops[loops.len() - 1]));
    let statements = nodes.parts([])?;
    if statements.len() < 2 {
        return Err(Obstacle::new(ONE_STATEMENT));
    }
    let nest = Nest::new(ir, root);
    let ends = |dependence: &Dependence| {
        let home = |access: usize| nodes.homes.get(&nest.accesses()[access].op).copied();
        home(dependence.source).zip(home(dependence.sink))
    };
    let is_backward = |parts: &[Vec<usize>], dependence: &Dependence| {
        let place = |node: usize| parts.iter().position(|part| part.binary_search(&node).is_ok());
        ends(dependence).is_none_or(|(source, sink)| place(source) > place(sink))
    };
    let sure = nest.dependences()?.iter().filter(|dependence| !matches!(dependence.basis, Basis::Overlap(_)));
    let parts = nodes.parts(sure.filter_map(ends))?;
    // With one part, some dependence goes against the order of the text, and that one is named.
    let order = if parts.len() < 2 { &statements } else { &parts };
    let overlaps = nest.check(ir, |dependence| is_backward(order, dependence))?;
    if parts.len() < 2 {
        return Err(Obstacle::new(ONE_STATEMENT));
    }
    check_traps(ir, &nest)?;
    version(ir, &[*root], &overlaps)?;

    let (mut results, mut copies) = (root.results(ir).to_vec(), Vec::new());
    let b = &mut Builder::before(ir, root);
    for part in &parts {
        let needed = nodes.needed_by(part);
        let ops: Vec<_> = nodes.ops.iter().zip(&needed).filter(|pair| *pair.1).map(|pair| *pair.0).collect();
        let slots: Vec<_> = part.iter().filter_map(|node| node.checked_sub(nodes.ops.len())).collect();
        let copy = copy_part(b, loops, &ops, &slots, &mut Mapping::default());
        slots.iter().zip(copy.results(b)).for_each(|(&slot, &result)| results[slot] = result);
        copies.push(copy);
    }
    b.replace(root, &results);
    Ok(Transformed::new(copies, overlaps.len()))
}

/// Copies `loops` with only `ops` of the innermost body, and the carried values at `slots`.
fn copy_part(b: &mut Builder, loops: &[For], ops: &[Op], slots: &[usize], mapping: &mut Mapping) -> For {
    let (op, chosen) = (loops[0], |values: &[Value]| slots.iter().map(|&slot| values[slot]).collect::<Vec<_>>());
    let [lower, upper] = op.bounds(b).map(|(map, operands)| AppliedMap::new(map, &looked_up(mapping, operands)));
    let (step, inits) = (op.step(b), looked_up(mapping, &chosen(op.inits(b))));
    For::with_body(b, lower, upper, step, &inits, |b, counter, carried| {
        mapping.insert(op.induction_variable(b), counter);
        mapping.insert_all(&chosen(op.iter_args(b)), carried);
        if loops.len() == 1 {
            ops.iter().for_each(|&op| _ = b.copy(op, mapping));
            return looked_up(mapping, &chosen(op.yielded(b)));
        }
        let between = body_ops(b, op.body(b)).into_iter().take_while(|&op| op != *loops[1]);
        between.for_each(|op| _ = b.copy(op, mapping));
        copy_part(b, &loops[1..], ops, slots, mapping).results(b).to_vec()
    })
}
