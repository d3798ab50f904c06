//! The state of a running program, and the loop that runs its blocks.

use std::io::Write;

use rustc_hash::FxHashMap;
use tahr_ir::{Attr, Diagnostic, Ir, Location, Module, Op, Region, SymbolTables, Type, Value, with_stack};

use crate::library::clock::Clock;
use crate::memory::Memory;
use crate::representation::{check_size, filled};
use crate::scalar::Site;
use crate::semantics::Evaluator;
use crate::{Datum, Eval, Fault, FaultKind, Flow, Poison, Semantics};

/// How to run a program.
#[derive(Clone)]
#[non_exhaustive]
pub struct Options {
    /// The budget. An op is a step, and so is each element that an op on a whole tensor or memref touches.
    pub steps: u64,
    /// How many bytes the program may have allocated at once. The interpreter itself takes three times as many.
    pub bytes: u64,
    /// How deep calls and regions may nest.
    pub depth: usize,
    /// Whether clocks tell the time. If not, each reading is a millisecond after the last, so that runs repeat.
    pub real_time: bool,
    /// What the ops mean.
    pub semantics: Semantics,
}

impl Default for Options {
    /// No limit on steps, 4 GiB, a depth of 250,000, and clocks that repeat.
    fn default() -> Self {
        Self { steps: u64::MAX, bytes: 4 << 30, depth: 250_000, real_time: false, semantics: Semantics::default() }
    }
}

/// A program with its memory. Globals keep their contents from one call to the next.
pub struct Machine<'a> {
    pub(crate) module: &'a Module,
    pub(crate) ir: &'a Ir,
    pub(crate) options: &'a Options,
    output: &'a mut dyn Write,
    pub(crate) standard_error: Vec<u8>,
    pub(crate) memory: Memory,
    pub(crate) symbols: SymbolTables,
    pub(crate) globals: FxHashMap<Op, Datum>,
    /// The functions whose addresses were taken.
    pub(crate) functions: FxHashMap<u64, Op>,
    /// What is worked out once for each op.
    plans: Vec<Option<(&'a Evaluator, Site)>>,
    /// For each value, its place in the frames of its function.
    slots: Vec<u32>,
    frame_sizes: FxHashMap<Op, usize>,
    frame: Vec<Datum>,
    /// The place of the op that is running.
    pub(crate) location: Location,
    /// The mask of the `vector.mask` around the op that is running.
    pub(crate) mask: Option<Datum>,
    pub(crate) clock: Clock,
    /// The least precision in which something was computed that has more than one right answer.
    pub(crate) inexact_precision: Option<u32>,
    steps: u64,
    depth: usize,
}

impl<'a> Machine<'a> {
    /// Prepares a module that verifies. What the program prints goes to `output`.
    pub fn new(module: &'a Module, options: &'a Options, output: &'a mut dyn Write) -> Self {
        let ir = &module.ir;
        Self {
            module,
            ir,
            options,
            output,
            standard_error: Vec::new(),
            memory: Memory::new(options.bytes),
            symbols: SymbolTables::default(),
            globals: FxHashMap::default(),
            functions: FxHashMap::default(),
            plans: vec![None; ir.op_capacity()],
            slots: vec![0; ir.value_capacity()],
            frame_sizes: FxHashMap::default(),
            frame: Vec::new(),
            location: module.root.location(ir),
            mask: None,
            clock: Clock::default(),
            inexact_precision: None,
            steps: 0,
            depth: 0,
        }
    }

    /// The program.
    pub fn ir(&self) -> &'a Ir {
        self.ir
    }

    /// How many steps were taken so far.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// A warning for each place whose heap allocations are not all freed by now.
    pub fn leaks(&self) -> Vec<Diagnostic> {
        self.memory.leaks()
    }

    /// What the program has written to standard error.
    pub fn standard_error(&self) -> &[u8] {
        &self.standard_error
    }

    /// Writes to the program's output.
    pub fn print(&mut self, text: impl AsRef<[u8]>) -> Eval {
        let written = self.output.write_all(text.as_ref());
        written.map_err(|error| {
            Fault::new(FaultKind::Output(error.kind()), format_args!("cannot write the output: {error}"))
        })
    }

    /// Counts work against the budget.
    pub fn spend(&mut self, steps: u64) -> Eval {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > self.options.steps {
            let budget = self.options.steps;
            return Err(Fault::new(FaultKind::Limit, format_args!("the program takes more than {budget} steps")));
        }
        Ok(())
    }

    /// Counts the making of `count` values against the budget, and refuses more than memory would hold.
    pub(crate) fn spend_on_values(&mut self, count: u64) -> Eval {
        if count > self.options.bytes / size_of::<Datum>() as u64 {
            let message = format_args!("out of memory: the interpreter has no room for {count} elements");
            return Err(Fault::new(FaultKind::Limit, message));
        }
        self.spend(count)
    }

    /// Says that a result of the type `ty` is only one of several right answers, if it is made of floats. Runs are then
    /// compared with a tolerance.
    pub fn approximate(&mut self, ty: Type) {
        if let Some(precision) = ty.scalar().as_float().map(|kind| kind.precision()) {
            self.inexact_precision = Some(self.inexact_precision.map_or(precision, |least| least.min(precision)));
        }
    }

    /// What a value of the function that is running holds.
    pub fn get(&self, value: Value) -> &Datum {
        &self.frame[self.slots[value.index()] as usize]
    }

    /// What an operand of the op that is running holds.
    pub fn operand(&self, op: Op, position: usize) -> &Datum {
        self.get(op.operand(self.ir, position))
    }

    /// What each of some values holds.
    pub fn get_all(&self, values: &[Value]) -> Vec<Datum> {
        values.iter().map(|&value| self.get(value).clone()).collect()
    }

    pub(crate) fn operands(&self, op: Op) -> Vec<Datum> {
        self.get_all(op.operands(self.ir))
    }

    /// The operands in the group at `position` of the op's definition.
    pub(crate) fn group(&self, op: Op, position: usize) -> Vec<Datum> {
        self.get_all(op.operand_group(self.ir, position))
    }

    pub(crate) fn indices(&self, op: Op, group: usize) -> Eval<Vec<i64>> {
        op.operand_group(self.ir, group).iter().map(|&value| self.get(value).as_i64()).collect()
    }

    pub(crate) fn operand_type(&self, op: Op, position: usize) -> Type {
        op.operand(self.ir, position).ty(self.ir)
    }

    pub(crate) fn result_type(&self, op: Op) -> Type {
        op.results(self.ir)[0].ty(self.ir)
    }

    /// A property of the op, as `read` sees it.
    pub(crate) fn property<T>(&self, op: Op, name: &str, read: impl FnOnce(Attr) -> Option<T>) -> Eval<T> {
        let refuse = || Fault::unsupported(format_args!("read the '{name}' of '{}'", op.name(self.ir)));
        op.attr(self.ir, name).and_then(read).ok_or_else(refuse)
    }

    /// A property that is a list of integers, in any of the forms that such lists have.
    pub(crate) fn integers(&self, op: Op, name: &str) -> Eval<Vec<i64>> {
        self.property(op, name, |list| match list.kind() {
            tahr_ir::AttrKind::DenseArray(_, numbers) => Some(numbers.clone()),
            tahr_ir::AttrKind::Dense(dense) => dense.iter().map(Attr::as_i64).collect(),
            _ => list.as_array()?.iter().map(|number| number.as_i64()).collect(),
        })
    }

    /// A value of the type `ty` that is poison throughout.
    pub(crate) fn poison_of(&self, ty: Type, cause: &'static str) -> Eval<Datum> {
        filled(ty, &mut |_| Ok(Datum::Poison(Poison::new(cause, self.location))))
    }

    fn plan(&mut self, op: Op) -> Eval<(&'a Evaluator, Site)> {
        if let Some(plan) = self.plans[op.index()] {
            return Ok(plan);
        }
        let (ir, options) = (self.ir, self.options);
        let missing = || Fault::unsupported(format_args!("run '{}'", op.name(ir)));
        let evaluate = options.semantics.of(op, ir).ok_or_else(missing)?;
        op.results(ir).iter().try_for_each(|result| check_size(result.ty(ir)))?;
        Ok(*self.plans[op.index()].insert((evaluate, Site::of(op, ir))))
    }

    pub(crate) fn site(&mut self, op: Op) -> Eval<Site> {
        Ok(self.plan(op)?.1)
    }

    fn assign(&mut self, targets: &[Value], values: impl ExactSizeIterator<Item = Datum>) -> Eval {
        if targets.len() != values.len() {
            return Err(Fault::unsupported(format_args!("put {} values in {} places", values.len(), targets.len())));
        }
        targets.iter().zip(values).for_each(|(target, value)| self.frame[self.slots[target.index()] as usize] = value);
        Ok(())
    }

    /// Runs an op, and gives the flow if it leaves its block.
    fn step(&mut self, op: Op) -> Eval<Option<Flow>> {
        self.spend(1)?;
        match (self.plan(op)?.0)(self, op)? {
            Flow::Value(value) => self.assign(op.results(self.ir), [value].into_iter()).map(|()| None),
            Flow::Values(values) => self.assign(op.results(self.ir), values.into_iter()).map(|()| None),
            flow => Ok(Some(flow)),
        }
    }

    /// Runs `body` one level deeper, on a stack that grows as needed.
    pub(crate) fn nested<T>(&mut self, body: impl FnOnce(&mut Self) -> Eval<T>) -> Eval<T> {
        if self.depth >= self.options.depth {
            let message = format_args!("calls and regions nest more than {} deep", self.depth);
            return Err(Fault::new(FaultKind::Limit, message));
        }
        let location = self.location;
        self.depth += 1;
        let result = with_stack(|| body(self));
        (self.depth, self.location) = (self.depth - 1, location);
        result
    }

    /// Runs a region of the op that is running, and gives what it yields.
    pub fn run_region(&mut self, region: Region, arguments: Vec<Datum>) -> Eval<Vec<Datum>> {
        let ir = self.ir;
        let Some(entry) = region.entry(ir) else { return Ok(Vec::new()) };
        self.assign(entry.arguments(ir), arguments.into_iter())?;
        self.nested(|m| {
            let mut next = entry.first(ir);
            while let Some(op) = next {
                let location = op.location(ir);
                m.location = location;
                next = match m.step(op).map_err(|fault| fault.at(location))? {
                    Some(Flow::Yield(values)) => return Ok(values),
                    Some(Flow::Jump(block, values)) => {
                        m.assign(block.arguments(ir), values.into_iter())?;
                        block.first(ir)
                    }
                    _ => op.next(ir),
                };
            }
            Ok(Vec::new())
        })
    }

    /// Gives each value inside `function` a slot, and says how many there are.
    fn frame_size(&mut self, function: Op) -> usize {
        *self.frame_sizes.entry(function).or_insert_with(|| {
            let (ir, mut size) = (self.ir, 0);
            for op in function.walk(ir) {
                let blocks = op.regions(ir).iter().flat_map(|region| region.blocks(ir));
                for value in blocks.flat_map(|block| block.arguments(ir)).chain(op.results(ir)) {
                    self.slots[value.index()] = size;
                    size += 1;
                }
            }
            size as usize
        })
    }

    /// Runs the first region of an op that is isolated from above, with a frame and stack memory of its own.
    pub(crate) fn run_body(&mut self, function: Op, arguments: Vec<Datum>) -> Eval<Vec<Datum>> {
        let (location, height) = (function.location(self.ir), self.memory.stack_height());
        let frame =
            vec![Datum::Poison(Poison::new("a value that is not set yet", location)); self.frame_size(function)];
        let caller = std::mem::replace(&mut self.frame, frame);
        let results = self.run_region(function.regions(self.ir)[0], arguments);
        self.frame = caller;
        self.memory.unwind(height, location);
        results
    }
}
