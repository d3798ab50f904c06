//! The tasks of a module and the data that flows between them, as `tahr deps` shows it.
//!
//! The bytes come from playing the tasks through the runtime's own directory, at made-up addresses.

use std::fmt::{self, Write};
use std::ops::Range;

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;
use rustc_hash::FxHashMap;
use tahr_dialects::affine::For;
use tahr_dialects::memref;
use tahr_ir::interfaces::Loop;
use tahr_ir::{DYNAMIC, Ir, Op, Result, Step, Value, Walk};
use tahr_runtime::directory::{Directory, Layout, Piece};

use crate::Cluster;
use crate::dialect::{Mode, Part, Task, body, parts_of};
use crate::facts::{element_bytes, functions};
use crate::work::Estimator;

/// How many rows of a part are counted before its size is given up as unknown.
const MOST_ROWS: usize = 1 << 20;

/// The tasks of a module after `--lower-replicate`, with an edge from each to those that read what it writes.
pub struct TaskGraph {
    cluster: Cluster,
    graph: DiGraph<Vertex, Flow>,
}

struct Vertex {
    function: &'static str,
    node: Option<usize>,
    what: String,
    work: f64,
}

struct Flow {
    array: String,
    /// What crosses the network, if the compiler can tell.
    bytes: Option<i64>,
    /// Whether it is from one trip of a loop to the next.
    is_carried: bool,
}

impl fmt::Display for Flow {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.bytes {
            Some(bytes) => write!(f, "{}, {bytes} bytes", self.array)?,
            None => write!(f, "{}, a size that is known at run time", self.array)?,
        }
        f.write_str(if self.is_carried { ", from the trip before" } else { "" })
    }
}

/// What is known of one buffer.
#[derive(Default)]
struct Buffer {
    directory: Directory,
    /// The tasks that wrote it last.
    writers: Vec<NodeIndex>,
    /// Whether a part was written that is not known yet.
    is_vague: bool,
}

fn place(location: tahr_ir::Location) -> String {
    location.position().map_or("?".into(), |place| format!("{}:{}", place.line, place.column))
}

fn runs(ir: &Ir, part: &Part) -> Option<Vec<Range<i64>>> {
    let (ty, buffer) = (part.memref.ty(ir), memref::underlying_buffer(part.memref, ir));
    let (layout, shape, bytes) = (ty.as_memref()?.strided_layout()?, ty.shape()?, element_bytes(ty)?);
    let is_small = |&number: &i64| number != DYNAMIC && number.abs() < 1 << 28;
    let is_known = shape.iter().chain(&layout.strides).chain([&layout.offset, &bytes]).all(is_small)
        && ty.element_count().is_some_and(|count| count < 1 << 40)
        && buffer.ty(ir).element() == ty.element();
    (is_known && part.symbols.is_empty()).then_some(())?;
    Layout::new(layout.offset * bytes, bytes, shape.iter().copied().zip(layout.strides).collect())
        .runs(&part.rows, MOST_ROWS)
}

impl TaskGraph {
    /// The graph of each schedule of `module`. Data that crosses a call is not followed.
    ///
    /// # Errors
    /// If the module's record of its cluster is wrong.
    pub fn new(ir: &Ir, module: Op) -> Result<Self> {
        let mut own = Self { cluster: Cluster::of(ir, module)?, graph: DiGraph::new() };
        for function in functions(ir, module) {
            let (mut walk, mut buffers, mut loops) = (Walk::new(function), FxHashMap::default(), Vec::new());
            let mut repeated = Vec::new();
            while let Some(step) = walk.next(ir) {
                match step {
                    Step::Enter(op) if op.is::<Task>(ir) => {
                        let index = own.add_task(ir, function, op, loops.last().copied().unwrap_or(1.0));
                        own.play(ir, op, index, &mut buffers, false);
                        repeated.extend(loops.last().map(|_| (op, index)));
                        walk.skip_children();
                    }
                    Step::Enter(op) if op.interface::<Loop>(ir).is_some() => {
                        loops.push(loops.last().unwrap_or(&1.0) * Estimator::new(ir).trips(op));
                    }
                    Step::Leave(op)
                        if op.interface::<Loop>(ir).is_some() && loops.pop().is_some() && loops.is_empty() =>
                    {
                        repeated.drain(..).for_each(|(op, index)| own.play(ir, op, index, &mut buffers, true));
                    }
                    _ => {}
                }
            }
        }
        Ok(own)
    }

    fn add_task(&mut self, ir: &Ir, function: Op, op: Op, times: f64) -> NodeIndex {
        let (task, first) = (op.cast::<Task>(ir), body(op, ir).first(ir).unwrap_or(op));
        let mut what = format!("{} at {}", first.name(ir), place(op.location(ir)));
        if let Some(share) = first.cast::<For>(ir).filter(|_| task.is_some_and(|task| task.group(ir).is_some())) {
            what += &match share.bounds(ir).map(|bound| bound.0.as_constant()) {
                [Some(start), Some(end)] => format!(", iterations {start} to {end}"),
                _ => ", a share of its iterations".into(),
            };
        }
        let work = times * body(op, ir).ops(ir).map(|inner| Estimator::new(ir).work(inner)).sum::<f64>();
        let (function, node) = (function.symbol_name(ir).unwrap_or("?"), task.and_then(|task| task.target(ir)));
        self.graph.add_node(Vertex { function, node, what, work })
    }

    /// `is_again` marks the second trip of a loop, which adds only the edges that come from the first.
    fn play(&mut self, ir: &Ir, op: Op, index: NodeIndex, buffers: &mut FxHashMap<Value, Buffer>, is_again: bool) {
        let (node, parts) = (self.graph[index].node, parts_of(op, ir));
        let readers = node.map_or(0..self.cluster.nodes.len(), |node| node..node + 1);
        // Parts are sorted by mode, and reads come first.
        for part in parts.iter().filter(|part| part.mode != Mode::Exposes) {
            let (key, runs) = (memref::underlying_buffer(part.memref, ir), runs(ir, part));
            let buffer = buffers.entry(key).or_default();
            let sized = |piece: Piece| (NodeIndex::new(piece.label), Some(piece.bytes.end - piece.bytes.start));
            let flows: Vec<_> = match &runs {
                _ if part.mode == Mode::Writes => Vec::new(),
                Some(runs) if !buffer.is_vague => {
                    let sources = buffer.directory.written(runs).into_iter().map(|piece| (sized(piece).0, Some(0)));
                    sources
                        .chain(readers.clone().flat_map(|reader| buffer.directory.read(runs, reader)).map(sized))
                        .collect()
                }
                _ => buffer.writers.iter().map(|&writer| (writer, None)).collect(),
            };
            let array = key
                .source_name(ir)
                .map_or_else(|| format!("the memref of {}", place(key.location(ir))), |name| format!("%{name}"));
            for (source, bytes) in flows.into_iter().filter(|flow| (flow.0 >= index) == is_again) {
                let same = self.graph.edges_connecting(source, index).find(|edge| edge.weight().array == array);
                match same.map(|edge| edge.id()) {
                    Some(edge) => {
                        self.graph[edge].bytes = self.graph[edge].bytes.zip(bytes).map(|(old, more)| old + more)
                    }
                    None => {
                        _ = self.graph.add_edge(
                            source,
                            index,
                            Flow { array: array.clone(), bytes, is_carried: is_again },
                        )
                    }
                }
            }
            match (runs, node) {
                _ if part.mode == Mode::Reads => continue,
                (Some(runs), Some(node)) => buffer.directory.write(&runs, node, index.index()),
                (Some(runs), None) => runs.into_iter().for_each(|run| buffer.directory.forget(run)),
                (None, _) => buffer.is_vague |= node.is_some(),
            }
            buffer.writers.retain(|&writer| node.is_none() || self.graph[writer].node != node);
            buffer.writers.extend(node.map(|_| index));
        }
    }

    fn node_name(&self, node: Option<usize>) -> &str {
        node.map_or("every node", |node| &self.cluster.nodes[node].id)
    }

    /// The graph for Graphviz.
    pub fn to_dot(&self) -> String {
        let mut text = String::from("digraph tasks {\n  node [shape=box];\n");
        for (index, task) in self.graph.node_weights().enumerate() {
            let label = format!("T{index} of @{} on {}\n{}", task.function, self.node_name(task.node), task.what);
            _ = writeln!(text, "  T{index} [label={}];", serde_json::Value::from(label));
        }
        for edge in self.graph.edge_references() {
            let (source, target, label) = (edge.source().index(), edge.target().index(), edge.weight().to_string());
            let style = if edge.weight().is_carried { ", style=dashed" } else { "" };
            _ = writeln!(text, "  T{source} -> T{target} [label={}{style}];", serde_json::Value::from(label));
        }
        text + "}\n"
    }
}

impl fmt::Display for TaskGraph {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut work = vec![0.0; self.cluster.nodes.len()];
        self.graph
            .node_weights()
            .filter_map(|task| task.node.zip(Some(task.work)))
            .for_each(|(node, more)| work[node] += more);
        let all = work.iter().sum::<f64>().max(1.0);
        writeln!(f, "nodes")?;
        for (node, work) in self.cluster.nodes.iter().zip(work) {
            let gpu = if node.gpus > 0 { ", GPU" } else { "" };
            writeln!(f, "  {}: cost {}{gpu}, {:.1}% of the divided work", node.id, node.cost, 100.0 * work / all)?;
        }
        let mut function = None;
        for (index, task) in self.graph.node_weights().enumerate() {
            if function.replace(task.function) != Some(task.function) {
                writeln!(f, "tasks of @{}", task.function)?;
            }
            writeln!(f, "  T{index} on {}: {}", self.node_name(task.node), task.what)?;
        }
        writeln!(f, "edges")?;
        let mut edges = self.graph.edge_references();
        edges.try_for_each(|edge| {
            writeln!(f, "  T{} -> T{}: {}", edge.source().index(), edge.target().index(), edge.weight())
        })
    }
}
