//! Writing a schedule into its block. Each buffer is allocated by the step that fills it, and freed after the last
//! that touches it.

use rustc_hash::FxHashMap;
use tahr_dialects::arith::{self, IntPredicate};
use tahr_dialects::memref::{self, Slice};
use tahr_dialects::mixed::Mixed;
use tahr_ir::{Builder, InsertPoint, Ir, Location, Result, Traits, Type, Value};

use super::fusion::{self, Launch, Schedule, Step};
use super::graph::{Foreign, Graph, Handover, Id, Kind, Size};
use super::symbols::Symbols;

pub(super) struct Emitter<'a> {
    pub(super) graph: &'a Graph,
    pub(super) schedule: &'a Schedule,
    pub(super) symbols: &'a mut Symbols,
    /// The buffer or the index that a node has become, and whether it is still this block's to free.
    values: FxHashMap<Id, (Value, bool)>,
    replacements: FxHashMap<Value, Value>,
    shares_kernels: bool,
}

/// Gives what replaces each value that is used outside the graph.
pub(super) fn emit(ir: &mut Ir, symbols: &mut Symbols, graph: &Graph, is_routine: bool) -> Result<Vec<(Value, Value)>> {
    let (schedule, short) = (&fusion::schedule(graph), symbols.options.short_block);
    let (steps, block) = (&schedule.steps, graph.block);
    // Anywhere else, a dynamic extent need not be a valid affine symbol.
    let is_in_scope = block.parent(ir).is_some_and(|op| op.has(ir, Traits::AffineScope));
    let shares_kernels =
        is_routine || !is_in_scope || steps.iter().filter(|step| step.launch.is_some()).count() > short;
    let (values, replacements) = Default::default();
    let mut emitter = Emitter { graph, schedule, symbols, values, replacements, shares_kernels };

    // Every step goes before the next op that stays.
    let foreign =
        |step: &Step| if let Kind::Foreign(foreign) = &graph.nodes[step.node].kind { Some(foreign.op) } else { None };
    let mut points = steps.iter().filter_map(foreign).map(InsertPoint::Before).chain([InsertPoint::End(block)]);
    let b = &mut Builder::new(ir, points.next().unwrap_or(InsertPoint::End(block)), Location::unknown());
    let is_static =
        |step: &Step| step.launch.as_ref().is_some_and(|launch| schedule.kernels[launch.kernel].is_static());
    let mut position = 0;
    for run in steps.chunk_by(|first, second| is_static(first) && is_static(second)) {
        if run.len() > short && is_static(&run[0]) {
            emitter.table(b, position..position + run.len())?;
            position += run.len();
            continue;
        }
        for step in run {
            emitter.step(b, step, position)?;
            if let Some(op) = foreign(step).filter(|op| !op.has(b, Traits::Terminator)) {
                b.point = points.next().unwrap_or(InsertPoint::after(b, op));
            }
            position += 1;
            step.owners(graph).for_each(|owner| emitter.release(b, owner, position));
        }
    }
    let mut replacements: Vec<_> = emitter.replacements.into_iter().filter(|(old, new)| old != new).collect();
    replacements.sort_by_key(|(old, _)| old.index());
    Ok(replacements)
}

impl Emitter<'_> {
    fn size(&self, size: Size) -> Mixed {
        match size {
            Size::Static(size) => size.into(),
            Size::Dynamic(id) => self.values[&id].0.into(),
        }
    }

    fn allocate(&mut self, b: &mut Builder, id: Id) -> Result<Value> {
        let node = &self.graph.nodes[id];
        let sizes: Vec<_> = node.shape.iter().filter_map(|&size| self.size(size).as_value()).collect();
        self.symbols.allocate(b, node.buffer_type(), &sizes)
    }

    /// Gives a node memory of its own.
    pub(super) fn create(&mut self, b: &mut Builder, id: Id) -> Result<Value> {
        let buffer = self.allocate(b, id)?;
        self.values.insert(id, (buffer, true));
        Ok(buffer)
    }

    /// Frees the memory of a node, if it is this block's and no step from `next_step` on touches it.
    pub(super) fn release(&mut self, b: &mut Builder, owner: Id, next_step: usize) {
        if self.schedule.last_step[owner] < next_step
            && let Some((buffer, true)) = self.values.remove(&owner)
        {
            memref::Dealloc::build(b, buffer);
        }
    }

    pub(super) fn buffer(&mut self, b: &mut Builder, id: Id) -> Value {
        let node = &self.graph.nodes[id];
        match node.kind {
            Kind::Given { value, .. } => value,
            Kind::Constant(elements) => self.symbols.data(b, "mg_constant", elements),
            Kind::Reshape => {
                let sizes: Vec<_> = node.shape.iter().map(|&size| self.size(size)).collect();
                let mut strides = vec![Mixed::Static(1); sizes.len()];
                for axis in (1..sizes.len()).rev() {
                    strides[axis - 1] = multiply(b, strides[axis], sizes[axis]);
                }
                let (source, slice) =
                    (self.buffer(b, node.inputs[0]), Slice { offsets: vec![0.into()], sizes, strides });
                memref::ReinterpretCast::emit_slice(b, node.buffer_type(), source, &slice)
            }
            _ => self.values[&id].0,
        }
    }

    fn step(&mut self, b: &mut Builder, step: &Step, position: usize) -> Result {
        let (id, node) = (step.node, &self.graph.nodes[step.node]);
        b.location = node.location;
        if let Some(launch) = &step.launch {
            return self.launch(b, id, launch);
        }
        let value = match &node.kind {
            &Kind::Given { value, .. } => value,
            &Kind::Index(value) => {
                let zero = arith::index(b, 0);
                self.symbols.check(b, IntPredicate::Slt, [value, zero], "the size {} is below {}")?;
                value
            }
            &Kind::Measure(axis) => {
                let (buffer, axis) = (self.buffer(b, node.inputs[0]), arith::index(b, axis as i64));
                memref::Dim::emit(b, buffer, axis)
            }
            &Kind::Product(x, y) => {
                let [x, y] = [x, y].map(|size| self.size(size));
                self.symbols.check_product(b, [x, y])?;
                multiply(b, x, y).materialize(b)
            }
            Kind::Compare(x, y, message) => {
                let sizes = [x, y].map(|&size| self.size(size).materialize(b));
                return self.symbols.check(b, IntPredicate::Ne, sizes, message);
            }
            Kind::Foreign(foreign) => return self.hand_over(b, foreign, &node.inputs, position),
            _ => unreachable!("any other step launches a kernel"),
        };
        self.values.insert(id, (value, matches!(node.kind, Kind::Given { .. })));
        Ok(())
    }

    fn launch(&mut self, b: &mut Builder, id: Id, launch: &Launch) -> Result {
        let kernel = &self.schedule.kernels[launch.kernel];
        if kernel.has_result() {
            self.create(b, id)?;
        }
        let mut arguments: Vec<_> = launch.buffers.iter().map(|&buffer| self.buffer(b, buffer)).collect();
        arguments.extend(launch.numbers.iter().map(|&bits| arith::float(b, Type::f64(), f64::from_bits(bits))));
        arguments.extend(launch.extents.iter().map(|extent| self.values[extent].0));
        match self.shares_kernels {
            true => self.symbols.call(b, kernel, &arguments),
            false => self.symbols.expand(b, kernel, &arguments),
        }
    }

    fn hand_over(&mut self, b: &mut Builder, foreign: &Foreign, inputs: &[Id], position: usize) -> Result {
        for &(value, size) in &foreign.sizes {
            let size = self.size(size);
            self.replacements.entry(value).or_insert_with(|| size.materialize(b));
        }
        let mut mentions = FxHashMap::<Id, usize>::default();
        inputs.iter().for_each(|&input| *mentions.entry(self.graph.owner(input)).or_default() += 1);
        for (&input, &handover) in inputs.iter().zip(&foreign.handovers) {
            let (owner, mut buffer) = (self.graph.owner(input), self.buffer(b, input));
            let is_last_use = mentions[&owner] == 1 && self.schedule.last_step[owner] == position;
            let mut disown = || self.values.get_mut(&owner).is_some_and(|entry| std::mem::take(&mut entry.1));
            match handover {
                Handover::Give(_) if !(is_last_use && disown()) => {
                    let original = std::mem::replace(&mut buffer, self.allocate(b, input)?);
                    memref::Copy::build(b, original, buffer);
                }
                Handover::Escape(_) => _ = disown(),
                _ => {}
            }
            match handover {
                Handover::Lend(operand) | Handover::Give(operand) => {
                    let ty = foreign.op.operand(b, operand).ty(b);
                    let cast = memref::cast_to(b, buffer, ty);
                    b.set_operand(foreign.op, operand, cast);
                }
                Handover::Capture(value) | Handover::Escape(value) => {
                    let ty = value.ty(b);
                    self.replacements.entry(value).or_insert_with(|| memref::cast_to(b, buffer, ty));
                }
            }
        }
        Ok(())
    }
}

fn multiply(b: &mut Builder, x: Mixed, y: Mixed) -> Mixed {
    match (x, y) {
        (Mixed::Static(1), other) | (other, Mixed::Static(1)) => other,
        (Mixed::Static(x), Mixed::Static(y)) if x.checked_mul(y).is_some() => (x * y).into(),
        _ => {
            let [x, y] = [x, y].map(|factor| factor.materialize(b));
            arith::MulI::emit(b, x, y).into()
        }
    }
}
