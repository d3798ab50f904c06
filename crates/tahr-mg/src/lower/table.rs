//! A long run of steps with static shapes, as data.
//!
//! All its buffers lie in one arena, at offsets that are chosen while compiling. A step is then a few numbers in a table:
//! which kernel runs, the offset of each buffer, and the bits of each number. One loop walks the table, and has one call
//! for each distinct kernel.

use std::ops::Range;

use rustc_hash::FxHashMap;
use tahr_dialects::{arith, func, memref, scf};
use tahr_ir::{Attr, Builder, Diagnostic, Location, Region, Result, Type, Value};

use super::arena::Arena;
use super::emit::Emitter;
use super::fusion::Schedule;
use super::graph::{Graph, Id, Kind};
use super::kernel::Kernel;

#[derive(Default)]
struct Plan {
    arena: Arena,
    offsets: FxHashMap<Id, u128>,
    /// The elements of the constants, with which the arena starts.
    constants: Vec<u8>,
    /// The buffers that are copied in before the first step. Their shapes are static, though their owners' may not be.
    imports: Vec<Id>,
    /// The buffers that are copied out after the last.
    exports: Vec<Id>,
    /// The kernel for each number that starts a step, and where it is first used.
    cases: Vec<(usize, Location)>,
    words: Vec<i64>,
}

fn bytes_of(graph: &Graph, id: Id) -> u128 {
    graph.nodes[id].shape.iter().map(|size| size.or_dynamic() as u128).product::<u128>() * 8
}

impl Plan {
    fn new(graph: &Graph, schedule: &Schedule, run: Range<usize>) -> Self {
        let (mut plan, steps) = (Self::default(), &schedule.steps[run.clone()]);
        let is_constant = |id: Id| matches!(graph.nodes[id].kind, Kind::Constant(_));
        let owners = || steps.iter().flat_map(|step| step.owners(graph));
        let mut pooled = FxHashMap::<Attr, u128>::default();
        for id in owners() {
            let Kind::Constant(elements) = graph.nodes[id].kind else { continue };
            let offset = *pooled.entry(elements).or_insert_with(|| {
                let offset = plan.arena.place(bytes_of(graph, id));
                plan.constants.resize(offset as usize, 0);
                plan.constants.extend(elements.as_dense().map(|dense| dense.bytes()).unwrap_or_default());
                offset
            });
            plan.offsets.insert(id, offset);
        }
        let is_earlier = |id: Id| id < steps[0].node || matches!(graph.nodes[id].kind, Kind::Given { .. });
        let buffers = steps.iter().flat_map(|step| &step.launch).flat_map(|launch| &launch.buffers);
        for &id in buffers.filter(|&&id| is_earlier(graph.owner(id))) {
            plan.offsets.entry(graph.owner(id)).or_insert_with(|| {
                plan.imports.push(id);
                plan.arena.place(bytes_of(graph, id))
            });
        }

        let mut cases = FxHashMap::default();
        for (position, step) in run.clone().zip(steps) {
            let launch = step.launch.as_ref().expect("the steps of a run launch kernels");
            if schedule.kernels[launch.kernel].has_result() {
                plan.offsets.insert(step.node, plan.arena.place(bytes_of(graph, step.node)));
                plan.exports.extend((schedule.last_step[step.node] >= run.end).then_some(step.node));
            }
            let case = *cases.entry(launch.kernel).or_insert_with(|| {
                plan.cases.push((launch.kernel, graph.nodes[step.node].location));
                plan.cases.len() - 1
            });
            plan.words.push(case as i64);
            plan.words.extend(step.owners(graph).map(|id| plan.offsets[&id] as i64));
            plan.words.extend(launch.numbers.iter().map(|number| number.cast_signed()));
            let is_done = |&id: &Id| schedule.last_step[id] == position && !is_constant(id) && !is_earlier(id);
            for id in step.owners(graph).filter(is_done) {
                plan.offsets.remove(&id).into_iter().for_each(|offset| plan.arena.free(offset, bytes_of(graph, id)));
            }
        }
        plan
    }
}

fn view(b: &mut Builder, arena: Value, offset: u128, ty: Type) -> Value {
    let offset = arith::index(b, offset as i64);
    memref::View::emit(b, ty, arena, offset, &[])
}

impl Emitter<'_> {
    pub(super) fn table(&mut self, b: &mut Builder, run: Range<usize>) -> Result {
        let graph = self.graph;
        let steps = self.schedule.steps[run.clone()].iter().rev();
        let largest = steps.map(|step| step.node).max_by_key(|&id| bytes_of(graph, id)).expect("a run has steps");
        b.location = graph.nodes[largest].location;
        let mut plan = Plan::new(graph, self.schedule, run.clone());
        let too_large = |_| Diagnostic::error(b.location, "this tensor and those that live beside it are too large");
        let arena_type = Type::memref(&[i64::try_from(plan.arena.size).map_err(too_large)?], Type::i8());

        let arena = self.symbols.allocate(b, arena_type, &[])?;
        if !plan.constants.is_empty() {
            let constants = self.symbols.list(b, "mg_constants", Type::f64(), std::mem::take(&mut plan.constants));
            let ty = constants.ty(b);
            let place = view(b, arena, 0, ty);
            memref::Copy::build(b, constants, place);
        }
        for &id in &plan.imports {
            let (owner, buffer) = (graph.owner(id), self.buffer(b, id));
            let place = view(b, arena, plan.offsets[&owner], graph.nodes[id].buffer_type());
            memref::Copy::build(b, buffer, place);
            self.release(b, owner, run.end);
        }
        let walker = self.walker(b, &plan, arena_type, run.len())?;
        func::Call::build(b, &[], &[arena], walker);
        for &id in &plan.exports {
            let (place, buffer) =
                (view(b, arena, plan.offsets[&id], graph.nodes[id].buffer_type()), self.create(b, id)?);
            memref::Copy::build(b, place, buffer);
        }
        memref::Dealloc::build(b, arena);
        Ok(())
    }

    /// Defines the function that does the steps of a plan.
    fn walker(&mut self, b: &mut Builder, plan: &Plan, arena_type: Type, steps: usize) -> Result<&'static str> {
        let function = self.symbols.function(b, "mg_steps", &[arena_type], &[]);
        let body = function.body(b).entry(b).expect("the function was defined with a block");
        let (arena, b) = (body.arguments(b)[0], &mut b.at_end(body));
        let bytes = plan.words.iter().flat_map(|word| word.to_le_bytes()).collect();
        let table = self.symbols.list(b, "mg_table", Type::i64(), bytes);
        let ([zero, one, end], mut result) = ([0, 1, steps as i64].map(|number| arith::index(b, number)), Ok(()));
        scf::For::with_body(b, zero, end, one, &[zero], |b, _, start| {
            let cursor = Cursor { table, arena, start: start[0] };
            let (case, numbers) = (cursor.index(b, 0), (1..plan.cases.len() as i64).collect::<Vec<_>>());
            // The first kernel takes the default region.
            let switch = scf::IndexSwitch::build(b, &[Type::index()], case, numbers.len(), numbers);
            for (region, &(kernel, location)) in switch.regions(b).to_vec().into_iter().zip(&plan.cases) {
                b.location = location;
                let outcome = self.case(b, region, &cursor, &self.schedule.kernels[kernel]);
                result = std::mem::replace(&mut result, Ok(())).and(outcome);
            }
            switch.results(b).to_vec()
        });
        func::Return::build(b, &[]);
        result.map(|()| function.sym_name(b).0)
    }

    /// Fills the region that runs a kernel and yields where the next step starts.
    fn case(&mut self, b: &mut Builder, region: Region, cursor: &Cursor, kernel: &Kernel) -> Result {
        let block = b.new_block(region, &[]);
        let (b, mut arguments) = (&mut b.at_end(block), Vec::new());
        for (ty, position) in kernel.parameters().into_iter().zip(1..) {
            arguments.push(if ty.is_memref() {
                let offset = cursor.index(b, position);
                memref::View::emit(b, ty, cursor.arena, offset, &[])
            } else {
                let bits = cursor.word(b, position);
                arith::Bitcast::emit(b, ty, bits)
            });
        }
        self.symbols.call(b, kernel, &arguments)?;
        let next = cursor.after(b, 1 + arguments.len() as i64);
        scf::Yield::build(b, &[next]);
        Ok(())
    }
}

/// The words of one step.
struct Cursor {
    table: Value,
    arena: Value,
    start: Value,
}

impl Cursor {
    fn after(&self, b: &mut Builder, words: i64) -> Value {
        let words = arith::index(b, words);
        arith::AddI::emit(b, self.start, words)
    }

    fn word(&self, b: &mut Builder, position: i64) -> Value {
        let position = self.after(b, position);
        memref::Load::emit(b, self.table, &[position])
    }

    fn index(&self, b: &mut Builder, position: i64) -> Value {
        let word = self.word(b, position);
        arith::IndexCast::emit(b, Type::index(), word)
    }
}
