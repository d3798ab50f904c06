//! Which nodes get memory, and the kernel that fills each.
//!
//! A view or a fill costs nothing to repeat, so it joins every kernel that reads it. A map joins its reader only if each of
//! its elements is then still computed once.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::graph::{Graph, Id, Kind, Shape, Size};
use super::kernel::{Axes, Function, Kernel, Nest, Term, Work};
use crate::{Arithmetic, Reduction};

/// A chain of maps is cut once it has this many. Longer ones would keep all their inputs alive at once.
const LONGEST_CHAIN: u32 = 12;
/// Beyond this many distinct kernels, compiling them costs more than chains save on small tensors.
const MANY_KERNELS: usize = 128;

/// One run of a kernel.
pub(super) struct Launch {
    /// Its position among the schedule's kernels.
    pub(super) kernel: usize,
    /// The node for each buffer.
    pub(super) buffers: SmallVec<[Id; 4]>,
    /// The bits of each number.
    pub(super) numbers: SmallVec<[u64; 2]>,
    /// The node for each dynamic extent.
    pub(super) extents: SmallVec<[Id; 2]>,
}

pub(super) struct Step {
    pub(super) node: Id,
    pub(super) launch: Option<Launch>,
}

impl Step {
    /// The nodes whose memory it reads, writes or takes charge of.
    pub(super) fn owners<'a>(&'a self, graph: &'a Graph) -> impl Iterator<Item = Id> {
        let touched = match (&self.launch, &graph.nodes[self.node]) {
            (Some(launch), _) => &launch.buffers[..],
            (_, node) if matches!(node.kind, Kind::Given { .. }) => std::slice::from_ref(&self.node),
            (_, node) => &node.inputs[..],
        };
        touched.iter().map(|&id| graph.owner(id))
    }
}

pub(super) struct Schedule {
    pub(super) steps: Vec<Step>,
    pub(super) kernels: Vec<Kernel>,
    /// For each node, the last step that touches its memory.
    pub(super) last_step: Vec<usize>,
}

pub(super) fn schedule(graph: &Graph) -> Schedule {
    let fused = schedule_with(graph, LONGEST_CHAIN);
    if fused.kernels.len() <= MANY_KERNELS {
        return fused;
    }
    Some(schedule_with(graph, 1)).filter(|plain| 2 * plain.kernels.len() <= fused.kernels.len()).unwrap_or(fused)
}

fn schedule_with(graph: &Graph, longest_chain: u32) -> Schedule {
    let is_stored = choose_stored(graph, longest_chain);
    let (mut steps, mut kernels, mut known) = (Vec::new(), Vec::new(), FxHashMap::default());
    let mut last_step = vec![0; graph.nodes.len()];
    for (id, node) in graph.nodes.iter().enumerate().filter(|&(id, _)| is_stored[id]) {
        let launch = match node.kind {
            Kind::Constant(_) | Kind::Reshape | Kind::Given { is_owned: false, .. } => continue,
            Kind::Fill(_)
            | Kind::Map(..)
            | Kind::View(_)
            | Kind::Reduce(..)
            | Kind::Matmul(_)
            | Kind::Print
            | Kind::Call(_) => {
                let (kernel, launch) = Cutter::new(graph, &is_stored).cut(id);
                let kernel = *known.entry(kernel).or_insert_with_key(|kernel| {
                    kernels.push(kernel.clone());
                    kernels.len() - 1
                });
                Some(Launch { kernel, ..launch })
            }
            _ => None,
        };
        let step = Step { node: id, launch };
        step.owners(graph).for_each(|owner| last_step[owner] = steps.len());
        steps.push(step);
    }
    Schedule { steps, kernels, last_step }
}

/// For each node, whether it stands by itself: it is neither dead nor a part of its readers.
fn choose_stored(graph: &Graph, longest_chain: u32) -> Vec<bool> {
    let nodes = &graph.nodes;
    // How often each element would be computed, where 2 stands for more.
    let (mut reads, mut is_stored) = (vec![0u8; nodes.len()], vec![false; nodes.len()]);
    for (id, node) in nodes.iter().enumerate().rev() {
        is_stored[id] |= match node.kind {
            Kind::Fill(_) | Kind::View(_) => false,
            Kind::Map(..) => reads[id] > 1,
            Kind::Constant(_) | Kind::Reshape | Kind::Reduce(..) | Kind::Matmul(_) => reads[id] > 0,
            _ => true,
        };
        let rounds = if is_stored[id] { 1 } else { reads[id] };
        for (position, &input) in node.inputs.iter().enumerate().filter(|_| rounds > 0) {
            let (repeats, needs_memory) = match &node.kind {
                Kind::Map(..) if position > 0 && input == node.inputs[0] => continue,
                Kind::Map(..) | Kind::Reduce(..) => (false, false),
                Kind::View(axes) => (axes.contains(&None), false),
                Kind::Matmul(_) => (true, false),
                _ => (false, true),
            };
            reads[input] = (reads[input] + rounds + u8::from(repeats)).min(2);
            is_stored[input] |= needs_memory;
        }
    }
    let mut chain = vec![0; nodes.len()];
    for (id, node) in nodes.iter().enumerate().filter(|&(id, _)| reads[id] > 0) {
        let is_map = matches!(node.kind, Kind::Map(..));
        let length = node.inputs.iter().map(|&input| chain[input]).fold(is_map.into(), u32::saturating_add);
        is_stored[id] |= is_map && length >= longest_chain;
        chain[id] = if is_stored[id] { 0 } else { length };
    }
    is_stored
}

/// Gathers what is fused into one node.
struct Cutter<'a> {
    graph: &'a Graph,
    is_stored: &'a [bool],
    launch: Launch,
    terms: Vec<Term>,
}

impl<'a> Cutter<'a> {
    fn new(graph: &'a Graph, is_stored: &'a [bool]) -> Self {
        let launch = Launch { kernel: 0, buffers: SmallVec::new(), numbers: SmallVec::new(), extents: SmallVec::new() };
        Self { graph, is_stored, launch, terms: Vec::new() }
    }

    fn cut(mut self, id: Id) -> (Kernel, Launch) {
        let node = &self.graph.nodes[id];
        let work = match node.kind {
            Kind::Print => Work::Print,
            Kind::Call(routine) => Work::Call(routine),
            _ => Work::Nest(self.nest(id)),
        };
        if !matches!(work, Work::Nest(_)) {
            self.launch.buffers.extend_from_slice(&node.inputs);
        }
        self.launch.buffers.extend((work != Work::Print).then_some(id));
        let buffers = self.launch.buffers.iter().map(|&buffer| self.graph.nodes[buffer].static_shape()).collect();
        (Kernel { buffers, numbers: self.launch.numbers.len(), work }, self.launch)
    }

    fn nest(&mut self, id: Id) -> Nest {
        let (nodes, node) = (&self.graph.nodes, &self.graph.nodes[id]);
        let mut output: Axes = (0..node.shape.len() as u32).map(Some).collect();
        let (extents, reduction): (Shape, _) = match node.kind {
            Kind::Reduce(kind, axis, flags) => {
                self.element(node.inputs[0], &output);
                output[axis] = None;
                (nodes[node.inputs[0]].shape.clone(), Some((kind, axis, flags)))
            }
            Kind::Matmul(flags) => {
                let lhs = self.element(node.inputs[0], &smallvec![Some(0), Some(1)]);
                let rhs = self.element(node.inputs[1], &smallvec![Some(1), Some(2)]);
                self.push(Term::Apply(Function::Arithmetic(Arithmetic::Mul), flags, [lhs, rhs]));
                output[1] = Some(2);
                let extents = smallvec![node.shape[0], nodes[node.inputs[0]].shape[1], node.shape[1]];
                (extents, Some((Reduction::Sum, 1, flags)))
            }
            _ => {
                self.formula(id, &output);
                (node.shape.clone(), None)
            }
        };
        let dynamic = |&size: &Size| if let Size::Dynamic(id) = size { Some(id) } else { None };
        self.launch.extents.extend(extents.iter().filter_map(dynamic));
        let extents = extents.iter().map(|size| size.or_dynamic()).collect();
        Nest { extents, terms: std::mem::take(&mut self.terms), reduction, output }
    }

    fn push(&mut self, term: Term) -> usize {
        self.terms.push(term);
        self.terms.len() - 1
    }

    /// The term for the element of a node at which the loops `at` stand.
    fn element(&mut self, id: Id, at: &Axes) -> usize {
        if !self.is_stored[id] || matches!(self.graph.nodes[id].kind, Kind::Fill(_)) {
            return self.formula(id, at);
        }
        let buffers = &mut self.launch.buffers;
        let position = buffers.iter().position(|&buffer| buffer == id).unwrap_or(buffers.len());
        buffers.extend((position == buffers.len()).then_some(id));
        self.push(Term::Load(position, at.clone()))
    }

    fn formula(&mut self, id: Id, at: &Axes) -> usize {
        let node = &self.graph.nodes[id];
        match &node.kind {
            &Kind::Fill(number) => {
                self.launch.numbers.push(number);
                self.push(Term::Number(self.launch.numbers.len() - 1))
            }
            Kind::View(axes) => self.element(node.inputs[0], &axes.iter().map(|axis| at[(*axis)? as usize]).collect()),
            &Kind::Map(function, flags) => {
                let first = self.element(node.inputs[0], at);
                let other = node.inputs.get(1).filter(|&&other| other != node.inputs[0]);
                let second = other.map_or(first, |&other| self.element(other, at));
                self.push(Term::Apply(function, flags, [first, second]))
            }
            _ => unreachable!("any other node that is read is stored"),
        }
    }
}
