//! Following calls, so that a callee's `?` sizes become those of its arguments.
//!
//! A small callee, or one with a single caller, is read as a part of its caller. Any other becomes a [`Routine`] for each
//! list of static shapes that it is called with, so the work does not grow with the number of its calls.

use rustc_hash::FxHashMap;
use tahr_dialects::{arith, func};
use tahr_ir::{Block, Ir, Op, Result, SymbolTable, Value, ensure, with_stack};

use super::frames::Frames;
use super::{Reader, is_tensor_op};
use crate::dialect::is_tensor;
use crate::lower::graph::{Id, Kind, Routine, Shape, Size};

/// The most ops of a small function, with those of the functions that it calls.
const SMALL: usize = 32;
/// Following calls may read this many ops for each op of the module...
const GROWTH: usize = 2 * SMALL;
/// ...and this many more.
const ALLOWANCE: usize = 1 << 18;
/// What a routine counts for besides its ops, since it is a function to compile.
const ROUTINE_COST: usize = 512;

pub(in crate::lower) struct Callees {
    table: SymbolTable,
    pub(super) frames: Frames,
    /// For each private function to which only calls in functions refer, the number of these.
    calls: FxHashMap<Op, usize>,
    costs: FxHashMap<Block, Option<usize>>,
    known: FxHashMap<(Block, Vec<Shape>), usize>,
    /// Each comes after those that it calls.
    pub(in crate::lower) routines: Vec<Routine>,
    /// How many more ops of callees may be read. Without a budget, only small functions are followed.
    pub(in crate::lower) budget: Option<usize>,
}

/// What becomes of a call that is followed.
#[derive(Clone, Copy)]
pub(super) enum Way {
    Through(Block),
    Routine(Block),
}

impl Callees {
    pub(in crate::lower) fn new(ir: &Ir, module: Op, follows_large: bool) -> Self {
        let (table, mut calls, mut pinned) = (SymbolTable::new(ir, module), FxHashMap::default(), Vec::new());
        for top in module.regions(ir).iter().flat_map(|body| body.ops(ir)) {
            for op in top.walk(ir) {
                match op.cast::<func::Call>(ir).filter(|_| top.is::<func::Func>(ir)) {
                    Some(call) => {
                        table.get(call.callee(ir).0).into_iter().for_each(|op| *calls.entry(op).or_default() += 1)
                    }
                    None => pinned.extend(op.symbol_references(ir)),
                }
            }
        }
        for reference in pinned.into_iter().chain(module.symbol_references(ir)) {
            reference.as_symbol().and_then(|path| table.get(path.first()?)).and_then(|op| calls.remove(&op));
        }
        calls.retain(|function: &Op, _| !function.is_public(ir));
        let budget = follows_large.then(|| GROWTH * ir.live_ops() + ALLOWANCE);
        let (costs, known, routines) = Default::default();
        Self { table, frames: Frames::new(ir), calls, costs, known, routines, budget }
    }

    pub(in crate::lower) fn callee(&self, ir: &Ir, call: func::Call) -> Option<func::Func> {
        self.table.get(call.callee(ir).0)?.cast(ir)
    }

    /// Whether a function is needed only if one of its calls stays.
    pub(in crate::lower) fn is_optional(&mut self, ir: &Ir, function: func::Func) -> bool {
        self.calls.contains_key(&*function) && self.cost(ir, function).is_some()
    }

    /// How many ops a function stands for, if it only takes tensors to tensors by ops that a graph can hold.
    fn cost(&mut self, ir: &Ir, function: func::Func) -> Option<usize> {
        let body = function.body(ir).single_block(ir).filter(|_| !function.no_inline(ir))?;
        if let Some(&known) = self.costs.get(&body) {
            return known;
        }
        // This is what a function finds that calls itself.
        self.costs.insert(body, None);
        let are_tensors = |values: &[Value]| values.iter().all(|value| is_tensor(value.ty(ir)));
        let add = |sum: usize, op: Op| {
            let is_size = || {
                (op.is::<arith::MulI>(ir) && op.result(ir).ty(ir).is_index())
                    || (op.is::<arith::Constant>(ir) && op.result(ir).constant_int(ir).is_some_and(|size| size >= 0))
            };
            let cost = match op.cast::<func::Call>(ir) {
                Some(call) if call.no_inline(ir) => return None,
                Some(call) => with_stack(|| self.cost(ir, self.callee(ir, call)?))?,
                None if op.is::<func::Return>(ir) => are_tensors(op.operands(ir)).then_some(1)?,
                None => (is_tensor_op(ir, op) || is_size()).then_some(1)?,
            };
            Some(sum.saturating_add(cost))
        };
        let cost = body.ops(ir).try_fold(0, add).filter(|_| are_tensors(body.arguments(ir)));
        self.costs.insert(body, cost);
        cost
    }
}

impl Reader<'_> {
    /// How a call can be followed with a bounded amount of work.
    pub(super) fn way(&mut self, call: func::Call) -> Option<Way> {
        let ir = self.ir;
        let callee = self.callees.callee(ir, call).filter(|_| !call.no_inline(ir))?;
        let (cost, body) = (self.callees.cost(ir, callee)?, callee.body(ir).entry(ir)?);
        if cost <= SMALL {
            return Some(Way::Through(body));
        }
        let is_static = |value: &Value| {
            let known = self.known(*value).map(|id| &self.graph.nodes[id].shape);
            known.is_some_and(|shape| shape.iter().all(|size| matches!(size, Size::Static(_))))
        };
        if self.callees.budget.is_none() || !call.operands(ir).iter().all(is_static) {
            return None;
        }
        match self.callees.calls.get(&*callee) {
            Some(1) => Some(Way::Through(body)),
            _ => (call.results(ir).len() == 1).then_some(Way::Routine(body)),
        }
    }

    pub(super) fn follow(&mut self, call: func::Call, way: Way) -> Result {
        let ir = self.ir;
        let arguments: Vec<Id> = call.operands(ir).iter().map(|&value| self.tensor(value)).collect();
        let results = match way {
            Way::Through(body) => self.read_body(body, &arguments)?,
            Way::Routine(body) => {
                let index = self.routine(body, arguments.iter().map(|&id| self.shape(id)).collect())?;
                let Routine { graph, result, .. } = &self.callees.routines[index];
                self.location = call.location(ir);
                vec![self.add(Kind::Call(index), &arguments, graph.nodes[*result].shape.clone())]
            }
        };
        call.results(ir).iter().zip(results).for_each(|(&value, id)| self.bind(value, id));
        Ok(())
    }

    /// Adds the nodes of a function's body, and gives those that it returns.
    fn read_body(&mut self, body: Block, arguments: &[Id]) -> Result<Vec<Id>> {
        let ir = self.ir;
        let outer = std::mem::replace(&mut self.frame, self.callees.frames.open());
        body.arguments(ir).iter().zip(arguments).for_each(|(&value, &id)| self.bind(value, id));
        let mut results = Vec::new();
        for op in body.ops(ir) {
            if let Some(budget) = &mut self.callees.budget {
                ensure!(*budget > 0, op, ir, "is reached by too many calls");
                *budget -= 1;
            }
            if let Some(call) = op.cast::<func::Call>(ir) {
                // A call cannot stay here, since it is not in the block that is being lowered.
                let through = self.callees.callee(ir, call).and_then(|callee| callee.body(ir).entry(ir));
                let way = self.way(call).or(through.map(Way::Through)).expect("a function with a cost has a body");
                with_stack(|| self.follow(call, way))?;
            } else if op.is::<func::Return>(ir) {
                results.extend(op.operands(ir).iter().map(|&value| self.tensor(value)));
            } else if !op.is::<arith::Constant>(ir) || is_tensor_op(ir, op) {
                self.translate(op)?;
            }
        }
        self.frame = outer;
        Ok(results)
    }

    fn routine(&mut self, body: Block, shapes: Vec<Shape>) -> Result<usize> {
        let (ir, key) = (self.ir, (body, shapes));
        if let Some(&index) = self.callees.known.get(&key) {
            return Ok(index);
        }
        self.callees.budget = self.callees.budget.map(|budget| budget.saturating_sub(ROUTINE_COST));
        let mut reader = Reader::new(ir, body, self.callees);
        let given = |(&value, shape): (&Value, &Shape)| {
            reader.location = value.location(ir);
            reader.add(Kind::Given { value, is_owned: false }, &[], shape.clone())
        };
        let arguments: Vec<Id> = body.arguments(ir).iter().zip(&key.1).map(given).collect();
        let result = reader.read_body(body, &arguments)?[0];
        let routine = Routine { graph: reader.graph, parameters: arguments.len(), result };
        self.callees.routines.push(routine);
        self.callees.known.insert(key, self.callees.routines.len() - 1);
        Ok(self.callees.routines.len() - 1)
    }
}
