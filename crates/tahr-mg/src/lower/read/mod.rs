//! Reading a block into a graph, and with it the functions that it calls.

mod callees;
mod frames;
mod ops;

pub(super) use callees::Callees;
use frames::Frame;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tahr_dialects::{arith, cf, func, tensor};
use tahr_ir::interfaces::RegionFlow;
use tahr_ir::{Block, DYNAMIC, Ir, Location, Op, Result, Traits, Value, ensure};

use super::graph::{Foreign, Graph, Handover, Id, Kind, Node, Shape, Size};
use super::is_mg;
use crate::dialect::is_tensor;
use crate::dialect::shapes::shape_of;

/// A node is reused in place of an equal one for this many nodes. Any longer would keep its memory alive.
const REUSE_WINDOW: usize = 256;

struct Reader<'a> {
    ir: &'a Ir,
    callees: &'a mut Callees,
    graph: Graph,
    frame: Frame,
    location: Location,
    /// The values that each op uses in its regions, and those that the terminator's successors use.
    captures: FxHashMap<Op, Vec<Handover>>,
    recent: FxHashMap<(Kind, SmallVec<[Id; 2]>, Shape), Id>,
}

pub(super) fn read(ir: &Ir, block: Block, callees: &mut Callees, short: usize) -> Result<Graph> {
    let (mut reader, is_long) = (Reader::new(ir, block, callees), block.ops(ir).nth(short).is_some());
    let is_borrowed = block.is_entry(ir) && block.parent(ir).is_some_and(|op| op.has(ir, Traits::FunctionLike));
    reader.receive(block.arguments(ir), !is_borrowed);
    for op in block.ops(ir) {
        // A public function is lowered anyway, so a short block may as well call it.
        let is_worthwhile =
            |&call: &func::Call| is_long || reader.callees.callee(ir, call).is_some_and(|callee| !callee.is_public(ir));
        match op.cast(ir).filter(is_worthwhile).and_then(|call| Some((call, reader.way(call)?))) {
            Some((call, way)) => reader.follow(call, way)?,
            None if reader.understands(op) => reader.translate(op)?,
            None => {
                reader.keep(op)?;
                continue;
            }
        }
        reader.graph.absorbed.push(op);
        op.results(ir).iter().for_each(|&result| reader.note_captures(result));
    }
    Ok(reader.graph)
}

/// Whether an op is one of `mg`, or does the work of one.
fn is_tensor_op(ir: &Ir, op: Op) -> bool {
    let gives_tensor = || is_tensor(op.result(ir).ty(ir));
    is_mg(ir, op)
        || (op.is::<tensor::Cast>(ir) && gives_tensor() && is_tensor(op.operand(ir, 0).ty(ir)))
        || op.cast::<arith::Constant>(ir).is_some_and(|op| gives_tensor() && op.value(ir).as_dense().is_some())
}

impl<'a> Reader<'a> {
    fn new(ir: &'a Ir, block: Block, callees: &'a mut Callees) -> Self {
        let (graph, location) = (Graph { block, nodes: Vec::new(), absorbed: Vec::new() }, Location::unknown());
        let (frame, (captures, recent)) = (callees.frames.open(), Default::default());
        Self { ir, callees, graph, frame, location, captures, recent }
    }

    fn add(&mut self, kind: Kind, inputs: &[Id], shape: Shape) -> Id {
        let new = self.graph.nodes.len();
        if !matches!(kind, Kind::Given { .. } | Kind::Print | Kind::Call(_) | Kind::Foreign(_)) {
            if self.recent.len() > 4 * REUSE_WINDOW {
                self.recent.retain(|_, &mut id| new - id <= REUSE_WINDOW);
            }
            let id = self.recent.entry((kind.clone(), inputs.into(), shape.clone())).or_insert(new);
            if (1..=REUSE_WINDOW).contains(&(new - *id)) {
                return *id;
            }
            *id = new;
        }
        self.graph.nodes.push(Node { kind, inputs: inputs.into(), shape, location: self.location });
        new
    }

    fn bind(&mut self, value: Value, id: Id) {
        self.callees.frames.set(&self.frame, value, id);
    }

    fn known(&self, value: Value) -> Option<Id> {
        self.callees.frames.get(&self.frame, value)
    }

    fn understands(&self, op: Op) -> bool {
        let is_size = |value| self.frame.sizes.contains_key(value);
        is_tensor_op(self.ir, op) || (op.is::<arith::MulI>(self.ir) && op.operands(self.ir).iter().all(is_size))
    }

    fn given(&mut self, value: Value, is_owned: bool) -> Id {
        let id = self.add(Kind::Given { value, is_owned }, &[], Shape::new());
        for (axis, &size) in shape_of(self.ir, value).iter().enumerate() {
            let size = match size {
                DYNAMIC => Size::Dynamic(self.add(Kind::Measure(axis), &[id], Shape::new())),
                size => Size::Static(size),
            };
            self.graph.nodes[id].shape.push(size);
        }
        self.bind(value, id);
        id
    }

    fn receive(&mut self, values: &[Value], is_owned: bool) {
        for &value in values.iter().filter(|value| is_tensor(value.ty(self.ir))) {
            self.location = value.location(self.ir);
            self.given(value, is_owned);
            self.note_captures(value);
        }
    }

    /// A tensor that is not known yet comes from another block, which owns it.
    fn tensor(&mut self, value: Value) -> Id {
        self.known(value).unwrap_or_else(|| self.given(value, false))
    }

    fn size(&mut self, value: Value) -> Size {
        let constant = || value.constant_int(self.ir).filter(|&size| size >= 0).map(Size::Static);
        let known = self.frame.sizes.get(&value).copied().or_else(constant);
        known.unwrap_or_else(|| Size::Dynamic(self.add(Kind::Index(value), &[], Shape::new())))
    }

    fn note_captures(&mut self, value: Value) {
        let (ir, block) = (self.ir, self.graph.block);
        for user in value.users(ir).filter(|user| user.block(ir) != Some(block)) {
            let (op, handover) = match user.ancestors(ir).find(|op| op.block(ir) == Some(block)) {
                Some(op) => (Some(op), Handover::Capture(value)),
                None => (block.last(ir), Handover::Escape(value)),
            };
            op.into_iter().for_each(|op| self.captures.entry(op).or_default().push(handover));
        }
    }

    fn keep(&mut self, op: Op) -> Result {
        let ir = self.ir;
        let is_call = op.is::<func::Call>(ir);
        let passes_on = op.interface::<RegionFlow>(ir).is_some()
            || op.is::<cf::Br>(ir)
            || (op.has(ir, Traits::Terminator) && op.successors(ir).is_empty());
        let touches = op.operands(ir).iter().chain(op.results(ir)).any(|value| is_tensor(value.ty(ir)));
        ensure!(is_call || passes_on || !touches, op, ir, "works on a tensor in a way that has no form on memrefs");
        if op.has(ir, Traits::ConstantLike) {
            return Ok(());
        }

        self.location = op.location(ir);
        let direct = (0..op.operands(ir).len()).map(if is_call { Handover::Lend } else { Handover::Give });
        let (mut foreign, mut inputs) = (Foreign { op, handovers: Vec::new(), sizes: Vec::new() }, Vec::new());
        for handover in direct.chain(self.captures.remove(&op).unwrap_or_default()) {
            let value = match handover {
                Handover::Lend(position) | Handover::Give(position) => op.operand(ir, position),
                Handover::Capture(value) | Handover::Escape(value) => value,
            };
            if is_tensor(value.ty(ir)) {
                inputs.push(self.tensor(value));
                foreign.handovers.push(handover);
            }
            foreign.sizes.extend(self.frame.sizes.get(&value).map(|&size| (value, size)));
        }
        self.add(Kind::Foreign(Box::new(foreign)), &inputs, Shape::new());
        self.receive(op.results(ir), true);
        Ok(())
    }
}
