//! Which side touches which root, op by op through a function.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use tahr_dialects::{func, memref};
use tahr_ir::{EffectKind, Ir, Op, Step, Value, Walk};
use tahr_loops::placement::{is_only_compared, is_printer};

use super::Symbols;
use crate::gpu::Launch;
use crate::offload::roots::{self, root_of};
use crate::offload::{DEEPEST_LAUNCH, marked_around, support};

/// Pairs of memref arguments are compared at each call.
const MOST_TWIN_ARGUMENTS: usize = 64;

#[derive(Clone, Copy, Default)]
struct Parameter {
    is_written: bool,
    /// Whether it may be reached in other ways afterwards.
    escapes: bool,
}

/// What a call of a function does to the caller's memory.
pub(super) struct Summary {
    parameters: Vec<Parameter>,
    /// Whether it may touch memory that is not passed to it.
    touches_others: bool,
    /// The version that takes twins.
    pub(super) on_device: Option<&'static str>,
}

impl Summary {
    /// For the runtime's functions that print and stop, which keep no pointer.
    fn of_runtime(name: &str) -> Option<Self> {
        let is_known = is_printer(name) || matches!(name, "printFlops" | "rtclock" | "tahr_check_failed_values");
        is_known.then_some(Self { parameters: Vec::new(), touches_others: false, on_device: None })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Access {
    /// The op, or one around it in which nothing can be placed.
    pub(super) site: Op,
    /// `None` stands for all memory that others can reach.
    pub(super) root: Option<Value>,
    /// For a call, the view that it is given.
    pub(super) view: Option<Value>,
    pub(super) is_write: bool,
    pub(super) is_free: bool,
    pub(super) is_on_device: bool,
}

pub(super) struct Usage {
    pub(super) function: Op,
    /// In the order of the text.
    pub(super) accesses: Vec<Access>,
    /// The accesses in each site, and in each op around one.
    pub(super) spans: FxHashMap<Op, Range<usize>>,
    /// The roots that can be reached in other ways, each with how many accesses come before that.
    pub(super) escapes: FxHashMap<Value, usize>,
    /// The ops that work on the device; for a call, with the function that it is to call.
    pub(super) on_device: Vec<(Op, Option<&'static str>)>,
    constants: FxHashSet<Value>,
    /// The roots whose addresses are compared.
    compared: FxHashSet<Value>,
}

impl Usage {
    pub(super) fn of(ir: &Ir, function: Op, symbols: &Symbols) -> Self {
        let (accesses, spans, escapes, on_device, constants, compared) = Default::default();
        let mut usage = Self { function, accesses, spans, escapes, on_device, constants, compared };
        // The op that stands for all inside it, and the ops that may yet move to the device.
        let (mut walk, mut depth, mut closed, mut movable) = (Walk::new(function), 0, None, Vec::new());
        while let Some(step) = walk.next(ir) {
            match step {
                Step::Enter(op) if op == function => {}
                Step::Enter(op) => {
                    let start = usage.accesses.len();
                    depth += 1;
                    if closed.is_none() {
                        usage.spans.insert(op, start..start);
                        movable.extend((op.is::<func::Call>(ir) || op.is::<memref::Copy>(ir)).then_some(op));
                        closed = (depth > DEEPEST_LAUNCH || !support::is_sequential(ir, op)).then_some(op);
                    }
                    if op.is::<Launch>(ir) {
                        usage.record_launch(ir, op);
                        walk.skip_children();
                    } else {
                        usage.record(ir, op, closed.unwrap_or(op), symbols);
                    }
                }
                Step::Leave(op) if op == function => {}
                Step::Leave(op) => {
                    depth -= 1;
                    closed = closed.filter(|&closed| closed != op);
                    usage.spans.entry(op).and_modify(|span| span.end = usage.accesses.len());
                }
            }
        }
        // A root that is itself a view shares memory with what it is made from.
        for root in usage.accesses.iter().filter_map(|access| access.root).collect::<FxHashSet<_>>() {
            if memref::view_source(root, ir).is_some() {
                usage.escapes.insert(memref::underlying_buffer(root, ir), 0);
            }
        }
        movable.retain(|&op| !symbols.only_marked || marked_around(ir, op).is_some());
        usage.move_to_device(ir, &movable, symbols);
        usage
    }

    fn touch(&mut self, ir: &Ir, site: Op, memref: Option<Value>, is_write: bool) -> &mut Access {
        let root = memref.map(|memref| root_of(ir, memref));
        self.accesses.push(Access { site, root, view: None, is_write, is_free: false, is_on_device: false });
        self.accesses.last_mut().expect("one was pushed")
    }

    fn escape(&mut self, ir: &Ir, memref: Value) {
        self.escapes.entry(root_of(ir, memref)).or_insert(self.accesses.len());
    }

    fn record_launch(&mut self, ir: &Ir, launch: Op) {
        let written: FxHashSet<_> = roots::touched(ir, launch).into_iter().filter(|root| root.1).collect();
        for memref in captured_memrefs(ir, launch) {
            let is_write = written.contains(&(root_of(ir, memref), true));
            self.touch(ir, launch, Some(memref), is_write).is_on_device = true;
        }
        self.on_device.push((launch, None));
    }

    fn record(&mut self, ir: &Ir, op: Op, site: Op, symbols: &Symbols) {
        let memrefs = op.operands(ir).iter().copied().enumerate().filter(|operand| operand.1.ty(ir).is_memref());
        let symbol = |name: &str| op.attr(ir, name)?.as_symbol().map(|path| path[0]);
        let callee = symbol("callee").filter(|_| op.is::<func::Call>(ir));
        let is_declared =
            |name: &&str| symbols.table.get(name).is_some_and(|op| op.regions(ir).iter().all(|body| body.is_empty(ir)));
        let runtime = callee.filter(is_declared).and_then(Summary::of_runtime);
        if let Some(summary) = callee.and_then(|name| symbols.summaries.get(name)).or(runtime.as_ref()) {
            for (position, memref) in memrefs {
                let Parameter { is_written, escapes } = summary.parameters.get(position).copied().unwrap_or_default();
                if escapes {
                    self.escape(ir, memref);
                }
                self.touch(ir, site, Some(memref), is_written || escapes).view =
                    (!escapes && site == op).then_some(memref);
            }
            if summary.touches_others {
                self.touch(ir, site, None, true);
            }
        } else if op.is::<memref::GetGlobal>(ir) {
            let global = symbol("name").and_then(|name| symbols.table.get(name));
            self.constants.extend(global.and_then(|global| global.attr(ir, "constant")).map(|_| op.result(ir)));
        } else if op.is::<memref::ExtractAlignedPointerAsIndex>(ir) && is_only_compared(ir, op.result(ir)) {
            self.compared.insert(root_of(ir, op.operand(ir, 0)));
        } else if !(op.is::<memref::Dim>(ir)
            || op.is::<memref::Rank>(ir)
            || op.name(ir) == "vector.print"
            || (op.is::<memref::ExtractStridedMetadata>(ir) && op.results(ir)[0].is_unused(ir))
            || (roots::is_view(ir, op) && root_of(ir, op.result(ir)) != op.result(ir)))
        {
            let effects = op.own_effects(ir);
            let is_touched = |memref: Value| effects.iter().flatten().any(|effect| effect.on == Some(memref));
            let makes_memref = op.results(ir).iter().any(|result| result.ty(ir).is_memref());
            for (position, memref) in memrefs {
                if !is_touched(memref) || makes_memref || (position == 0 && support::is_store(ir, op)) {
                    self.escape(ir, memref);
                }
            }
            let Some(effects) = effects else {
                self.touch(ir, site, None, true);
                return;
            };
            for effect in effects.into_iter().filter(|effect| effect.kind != EffectKind::Allocate) {
                let memref = effect.on.filter(|on| on.ty(ir).is_memref());
                self.touch(ir, site, memref, effect.kind != EffectKind::Read).is_free = effect.kind == EffectKind::Free;
            }
        }
    }

    /// Whether other roots, or code out of sight, may change or see the contents of `root`.
    pub(super) fn is_shared(&self, ir: &Ir, root: Value) -> bool {
        !self.constants.contains(&root) && (!roots::is_allocation(ir, root) || self.escapes.contains_key(&root))
    }

    /// The constants that it, or code that it hands them to, may write for all that the text shows.
    pub(super) fn doubtful_constants(&self) -> impl Iterator<Item = Value> {
        let written = self.accesses.iter().filter(|access| access.is_write).filter_map(|access| access.root);
        written.chain(self.escapes.keys().copied()).filter(|root| self.constants.contains(root))
    }

    /// Moves the calls that have a version for twins, and then the copies to and from what the device uses.
    fn move_to_device(&mut self, ir: &Ir, ops: &[Op], symbols: &Symbols) {
        for &op in ops.iter().filter(|op| op.is::<func::Call>(ir)) {
            let callee = op.attr(ir, "callee").and_then(|callee| symbols.summaries.get(callee.as_symbol()?[0]));
            if let Some(version) = callee.and_then(|callee| callee.on_device) {
                self.try_on_device(ir, op, Some(version));
            }
        }
        let used: FxHashSet<_> =
            self.accesses.iter().filter(|access| access.is_on_device).map(|access| access.root).collect();
        for &op in ops.iter().filter(|op| op.is::<memref::Copy>(ir)) {
            if op.operands(ir).iter().all(|memref| roots::is_dense(memref.ty(ir)))
                && self.accesses[self.spans[&op].clone()].iter().any(|access| used.contains(&access.root))
            {
                self.try_on_device(ir, op, None);
            }
        }
    }

    fn try_on_device(&mut self, ir: &Ir, op: Op, callee: Option<&'static str>) {
        let span = self.spans[&op].clone();
        let touched = Vec::from_iter(
            self.accesses[span.clone()].iter().filter_map(|access| Some((access.root?, access.is_write))),
        );
        let shared: Vec<_> = touched.iter().copied().filter(|root| self.is_shared(ir, root.0)).collect();
        if touched.iter().all(|root| roots::can_mirror(root.0.ty(ir))) && roots::conflicts(ir, &shared).next().is_none()
        {
            self.accesses[span].iter_mut().for_each(|access| access.is_on_device = true);
            self.on_device.push((op, callee));
        }
    }

    pub(super) fn parameters<'a>(&self, ir: &'a Ir) -> &'a [Value] {
        self.function.regions(ir)[0].arguments(ir)
    }

    pub(super) fn is_parameter(&self, ir: &Ir, root: Value) -> bool {
        root.op(ir).is_none() && root.block(ir) == self.function.regions(ir)[0].entry(ir)
    }

    pub(super) fn summary(&self, ir: &Ir) -> Summary {
        let written: FxHashSet<_> =
            self.accesses.iter().filter(|access| access.is_write).map(|access| access.root).collect();
        let parameter = |&value: &Value| Parameter {
            is_written: written.contains(&Some(value)),
            escapes: self.escapes.contains_key(&value),
        };
        let is_other =
            |root: Value| self.is_shared(ir, root) && !roots::is_allocation(ir, root) && !self.is_parameter(ir, root);
        Summary {
            parameters: self.parameters(ir).iter().map(parameter).collect(),
            touches_others: self.accesses.iter().any(|access| access.root.is_none_or(is_other)),
            on_device: None,
        }
    }

    /// Whether the function would do the same if its memref arguments were in the device's memory.
    pub(super) fn can_take_twins(&self, ir: &Ir) -> bool {
        let mut accesses = self
            .accesses
            .iter()
            .filter(|access| access.root.is_some_and(|root| self.is_parameter(ir, root)))
            .peekable();
        let memrefs: Vec<_> = self.parameters(ir).iter().filter(|value| value.ty(ir).is_memref()).collect();
        accesses.peek().is_some()
            && accesses.all(|access| access.is_on_device)
            && memrefs.len() <= MOST_TWIN_ARGUMENTS
            && !memrefs.iter().any(|&memref| self.escapes.contains_key(memref) || self.compared.contains(memref))
            && !self.summary(ir).touches_others
    }
}

/// The memrefs from outside `op` that it or the ops in it use, each once.
pub(super) fn captured_memrefs(ir: &Ir, op: Op) -> Vec<Value> {
    let (mut seen, operands) = (FxHashSet::default(), op.walk(ir).flat_map(|inner| inner.operands(ir)).copied());
    operands
        .filter(|&value| value.ty(ir).is_memref() && seen.insert(value) && !value.is_defined_inside(ir, op))
        .collect()
}
