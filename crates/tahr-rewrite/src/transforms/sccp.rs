//! Sparse conditional constant propagation, after Wegman and Zadeck.
//!
//! It starts by believing that no block runs and no value exists, and gives up each belief only when it must. A value
//! changes at most twice, to a constant and then to anything, and only its users are looked at again.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use tahr_ir::interfaces::{Branch, Call, RegionFlow};
use tahr_ir::{Attr, Block, Builder, Folded, InsertPoint, Ir, Op, OpDef, Region, SymbolTables, Traits, Type, Value};

use super::scopes::{is_definition, is_private, resolve, walk_with_nearest};
use crate::PassDef;
use crate::greedy::keeps_constants;

/// Replaces the values that are constant on every path that can run, across blocks, regions and private functions.
pub static SCCP: PassDef = PassDef::new("sccp", "Propagates constants along the paths that can run", |job| {
    let facts = Solver::new(job.ir, job.root).solve(job.root);
    replace_constants(job.ir, job.root, &facts);
    Ok(())
});

/// What is known of a value that can come to exist.
#[derive(Clone, Copy)]
enum Fact {
    /// The constant, and the op whose dialect can write it.
    Constant(Attr, &'static OpDef),
    Varying,
}

impl Fact {
    fn constant(self) -> Option<Attr> {
        if let Self::Constant(value, _) = self { Some(value) } else { None }
    }

    /// Makes `old` cover this too, and says whether it had to change.
    fn join_into(self, old: &mut Option<Self>) -> bool {
        let new = match *old {
            None => self,
            Some(Self::Constant(value, _)) if self.constant() != Some(value) => Self::Varying,
            Some(_) => return false,
        };
        *old = Some(new);
        true
    }
}

/// A private function with a body.
#[derive(Default)]
struct Function {
    calls: Vec<Op>,
    /// Whether it is referred to by other means than `calls`, so that its arguments can be anything.
    escapes: bool,
    results: Vec<Option<Fact>>,
}

type Facts = FxHashMap<Value, Option<Fact>>;

struct Solver<'a> {
    ir: &'a Ir,
    facts: Facts,
    reached: FxHashSet<Block>,
    functions: FxHashMap<Op, Function>,
    callees: FxHashMap<Op, Op>,
    queue: VecDeque<Op>,
    queued: FxHashSet<Op>,
}

impl<'a> Solver<'a> {
    fn new(ir: &'a Ir, root: Op) -> Self {
        let (mut functions, mut callees) = (FxHashMap::<Op, Function>::default(), FxHashMap::default());
        let mut tables = SymbolTables::default();
        let is_closed = |op: &Op| is_definition(ir, *op) && is_private(ir, *op);
        for (op, scope) in [(root, root)].into_iter().chain(walk_with_nearest(ir, root, Traits::SymbolTable)) {
            let mut callee = op.interface::<Call>(ir).and_then(|call| (call.callee)(op, ir));
            for reference in op.symbol_references(ir) {
                let Some(target) = resolve(ir, &mut tables, scope, reference).filter(is_closed) else { continue };
                let function = functions.entry(target).or_default();
                if callee.take_if(|callee| *callee == reference).is_some() {
                    function.calls.push(op);
                    callees.insert(op, target);
                } else {
                    function.escapes = true;
                }
            }
        }
        let (facts, reached, queue, queued) = Default::default();
        Self { ir, facts, reached, functions, callees, queue, queued }
    }

    fn solve(mut self, root: Op) -> Facts {
        root.regions(self.ir).iter().for_each(|&region| self.enter(region, &[]));
        while let Some(op) = self.queue.pop_front() {
            self.queued.remove(&op);
            self.visit(op);
        }
        self.facts
    }

    fn schedule(&mut self, op: Op) {
        if op.block(self.ir).is_some_and(|block| self.reached.contains(&block)) && self.queued.insert(op) {
            self.queue.push_back(op);
        }
    }

    /// `None` while the value cannot exist.
    fn fact(&self, value: Value) -> Option<Fact> {
        self.facts.get(&value).copied().flatten()
    }

    fn learn(&mut self, value: Value, fact: Option<Fact>) {
        if fact.is_some_and(|fact| fact.join_into(self.facts.entry(value).or_default())) {
            value.users(self.ir).for_each(|user| self.schedule(user));
        }
    }

    /// Hands `sent` to the last of `received`; those before them can be anything.
    fn send(&mut self, sent: &[Value], received: &[Value]) {
        let (unknown, known) = received.split_at(received.len().checked_sub(sent.len()).unwrap_or(received.len()));
        unknown.iter().for_each(|&value| self.learn(value, Some(Fact::Varying)));
        for (&from, &to) in sent.iter().zip(known) {
            self.learn(to, if from.ty(self.ir) == to.ty(self.ir) { self.fact(from) } else { Some(Fact::Varying) });
        }
    }

    fn reach(&mut self, block: Block, sent: &[Value]) {
        if self.reached.insert(block) {
            block.ops(self.ir).for_each(|op| self.schedule(op));
        }
        self.send(sent, block.arguments(self.ir));
    }

    fn enter(&mut self, region: Region, sent: &[Value]) {
        region.entry(self.ir).into_iter().for_each(|entry| self.reach(entry, sent));
    }

    fn constants(&self, op: Op) -> Vec<Option<Attr>> {
        op.operands(self.ir).iter().map(|&operand| self.fact(operand)?.constant()).collect()
    }

    fn visit(&mut self, op: Op) {
        let ir = self.ir;
        let is_graph = op.parent_region(ir).is_some_and(|region| region.is_graph(ir));
        let is_ready = op.operands(ir).iter().all(|&operand| self.fact(operand).is_some());
        if !is_ready && !is_graph {
            return;
        }
        if let Some(flow) = op.interface::<RegionFlow>(ir) {
            return self.follow_edges(flow, op, op);
        }
        if !op.successors(ir).is_empty() {
            self.follow_branch(op);
        } else if op.block(ir).and_then(|block| block.terminator(ir)) == Some(op) {
            self.leave_region(op);
        }
        if self.functions.get(&op).is_none_or(|function| function.escapes) {
            op.regions(ir).iter().for_each(|&region| self.enter(region, &[]));
        }
        match self.callees.get(&op) {
            Some(&callee) => self.follow_call(op, callee),
            None => self.fold(op),
        }
    }

    fn follow_edges(&mut self, flow: &RegionFlow, op: Op, from: Op) {
        for edge in (flow.edges)(op, self.ir, from, &self.constants(from)) {
            match edge.target {
                Some(region) => self.enter(region, edge.sent),
                None => self.send(edge.sent, op.results(self.ir)),
            }
        }
    }

    fn follow_branch(&mut self, op: Op) {
        let ir = self.ir;
        let taken = op.interface::<Branch>(ir).and_then(|branch| (branch.taken)(op, ir, &self.constants(op)));
        let passed = op.all_successor_operands(ir);
        for position in taken.map_or(0..op.successors(ir).len(), |only| only..only + 1) {
            self.reach(op.successors(ir)[position], passed[position]);
        }
    }

    fn leave_region(&mut self, terminator: Op) {
        let ir = self.ir;
        let Some(parent) = terminator.parent(ir) else { return };
        let is_known = terminator.def(ir).is_registered();
        if let Some(flow) = parent.interface::<RegionFlow>(ir) {
            if is_known {
                return self.follow_edges(flow, parent, terminator);
            }
            parent.regions(ir).iter().for_each(|&region| self.enter(region, &[]));
            return self.send(&[], parent.results(ir));
        }
        let Some(&call) = self.functions.get(&parent).and_then(|function| function.calls.first()) else { return };
        let is_return = terminator.has(ir, Traits::ReturnLike);
        let returned = |position: usize| match terminator.operands(ir).get(position) {
            Some(&value) if is_return => self.fact(value),
            _ => Some(Fact::Varying),
        };
        let facts: Vec<_> = (0..call.results(ir).len()).map(returned).collect();
        let function = self.functions.entry(parent).or_default();
        function.results.resize(facts.len(), None);
        let join = |(fact, old): (Option<Fact>, _)| fact.is_some_and(|fact| fact.join_into(old));
        if facts.into_iter().zip(&mut function.results).map(join).fold(false, |any, changed| any | changed) {
            function.calls.clone().into_iter().for_each(|call| self.schedule(call));
        }
    }

    fn follow_call(&mut self, op: Op, callee: Op) {
        let ir = self.ir;
        let arguments = op.interface::<Call>(ir).map(|call| (call.arguments)(op, ir)).unwrap_or_default();
        self.enter(callee.regions(ir)[0], &op.operands(ir)[arguments]);
        for (position, &result) in op.results(ir).iter().enumerate() {
            self.learn(result, self.functions[&callee].results.get(position).copied().flatten());
        }
    }

    fn fold(&mut self, op: Op) {
        let (ir, def) = (self.ir, op.def(self.ir));
        let results = op.results(ir);
        let folded = match results {
            [] => return,
            [only] if op.has(ir, Traits::ConstantLike) => only.constant(ir).map(Folded::Attr),
            _ => def.fold.and_then(|fold| fold(op, ir, &self.constants(op))),
        };
        let folded = folded.as_ref().map(Folded::results).filter(|folded| folded.len() == results.len());
        for (position, &result) in results.iter().enumerate() {
            let fact = match folded.map(|folded| &folded[position]) {
                Some(&Folded::Attr(value)) => Some(Fact::Constant(value, def)),
                // Only a change of an operand brings the op back here, so no other value may be relied on.
                Some(&Folded::Value(same)) if op.operands(ir).contains(&same) => self.fact(same),
                _ => None,
            };
            self.learn(result, fact.or(Some(Fact::Varying)));
        }
    }
}

/// Puts one op for each constant at the top of its function, and erases the simple ops that this leaves dead.
fn replace_constants(ir: &mut Ir, root: Op, facts: &Facts) {
    let ops: Vec<Op> = root.walk(ir).collect();
    let mut homes: FxHashMap<Region, Block> = FxHashMap::default();
    let mut made: FxHashMap<(Block, Attr, Type), Option<Value>> = FxHashMap::default();
    for op in ops {
        let outer = op.parent_region(ir).and_then(|region| homes.get(&region).copied());
        let mut values: Vec<(Value, Block)> = Vec::new();
        values.extend(op.results(ir).iter().filter_map(|&result| Some((result, outer?))));
        for &region in op.regions(ir) {
            let Some(home) = outer.filter(|_| !keeps_constants(ir, op)).or(region.entry(ir)) else { continue };
            homes.insert(region, home);
            values.extend(region.blocks(ir).flat_map(|block| block.arguments(ir)).map(|&argument| (argument, home)));
        }
        let mut is_replaced = false;
        for (value, home) in values {
            let Some(&Some(Fact::Constant(constant, def))) = facts.get(&value) else { continue };
            let (ty, point, location) = (value.ty(ir), InsertPoint::start(ir, home), value.location(ir));
            let make = || Builder::new(ir, point, location).constant_of(def.dialect, constant, ty);
            if let Some(constant) = *made.entry((home, constant, ty)).or_insert_with(make) {
                ir.replace_uses(value, constant);
                is_replaced = true;
            }
        }
        if is_replaced && op.regions(ir).is_empty() && op.is_dead(ir) {
            ir.erase(op);
        }
    }
}
