//! Counted loops of any dialect, and runs of them that lie directly in one another.

use tahr_dialects::affine::{self, AppliedMap};
use tahr_dialects::mixed::Mixed;
use tahr_dialects::scf;
use tahr_ir::{AffineMap, Block, Ir, Op, Value};

/// More loops than this are left to each thread.
const LONGEST_BAND: usize = 12;

/// One dimension of a loop op.
#[derive(Clone)]
pub(super) struct Level {
    pub(super) op: Op,
    pub(super) counter: Value,
    /// The greatest result counts.
    pub(super) lower: AppliedMap,
    /// The least result counts.
    pub(super) upper: AppliedMap,
    pub(super) step: Mixed,
}

impl Level {
    /// The dimensions of `op`, if it is a loop that threads can share.
    pub(super) fn of(ir: &Ir, op: Op) -> Option<Vec<Self>> {
        let level = |counter, [lower, upper]: [AppliedMap; 2], step: Mixed| Self {
            op,
            counter,
            lower,
            upper,
            step: step.folded(ir),
        };
        if let Some(counted) = op.cast::<affine::For>(ir) {
            let bounds = counted.bounds(ir).map(|(map, operands)| AppliedMap::new(map, operands));
            Some(vec![level(counted.induction_variable(ir), bounds, (counted.step(ir) as i64).into())])
        } else if let Some(counted) = op.cast::<scf::For>(ir) {
            let (counter, bounds) = (counted.induction_variable(ir), [0, 1].map(|at| op.operand(ir, at).into()));
            let is_plain = counter.ty(ir).is_index() && op.attr(ir, "unsignedCmp").is_none();
            is_plain.then(|| vec![level(counter, bounds, counted.step(ir).into())])
        } else if !op.results(ir).is_empty() {
            None
        } else if let Some(parallel) = op.cast::<scf::Parallel>(ir) {
            let dimension = |(axis, &counter): (usize, &Value)| {
                let bounds = [parallel.lower_bound(ir)[axis].into(), parallel.upper_bound(ir)[axis].into()];
                level(counter, bounds, parallel.step(ir)[axis].into())
            };
            Some(parallel.induction_variables(ir).iter().enumerate().map(dimension).collect())
        } else {
            let (parallel, steps) = (op.cast::<affine::Parallel>(ir)?, op.attr(ir, "steps")?.as_array()?);
            let dimension = |(axis, &counter): (usize, &Value)| {
                let bounds = [0, 1].map(|side| {
                    let ((map, operands), results) = (parallel.bounds(ir)[side], parallel.groups(ir)[side][axis]);
                    AppliedMap::new(&AffineMap::new(map.dims(), map.symbols(), results.iter().copied()), operands)
                });
                Some(level(counter, bounds, steps.get(axis)?.as_i64()?.into()))
            };
            let levels: Option<Vec<_>> = parallel.induction_variables(ir).iter().enumerate().map(dimension).collect();
            levels.filter(|levels| !levels.is_empty())
        }
    }

    /// The only dimension of a `for` loop.
    pub(super) fn of_for(ir: &Ir, op: Op) -> Option<Self> {
        Self::of(ir, op).filter(|_| op.is::<affine::For>(ir) || op.is::<scf::For>(ir))?.pop()
    }

    pub(super) fn is_declared_parallel(&self, ir: &Ir) -> bool {
        self.op.is::<scf::Parallel>(ir) || self.op.is::<affine::Parallel>(ir)
    }

    /// The values that its bounds and its step are computed from.
    pub(super) fn inputs(&self) -> impl Iterator<Item = Value> {
        self.lower.operands.iter().chain(&self.upper.operands).copied().chain(self.step.as_value())
    }

    /// How many rounds it has, if that is known while compiling.
    pub(super) fn rounds(&self, ir: &Ir) -> Option<i64> {
        let known = |bound: &AppliedMap| {
            bound.map.evaluate(&bound.operands.iter().map(|operand| operand.constant_int(ir)).collect::<Vec<_>>())
        };
        let (lower, upper) = (known(&self.lower)?.into_iter().max()?, known(&self.upper)?.into_iter().min()?);
        let step = self.step.as_static().filter(|&step| step > 0)?;
        Some(upper.checked_sub(lower)?.max(0).checked_add(step - 1)? / step)
    }
}

pub(super) fn body(ir: &Ir, op: Op) -> Block {
    op.regions(ir)[0].entry(ir).expect("a loop has a body")
}

/// The ops of a loop's body, without the terminator.
pub(super) fn body_ops(ir: &Ir, op: Op) -> Vec<Op> {
    body(ir, op).ops(ir).filter(|op| op.next(ir).is_some()).collect()
}

/// The values that a loop starts to carry.
pub(super) fn inits(ir: &Ir, op: Op) -> &[Value] {
    &op.operands(ir)[op.operands(ir).len() - op.results(ir).len()..]
}

/// The carried values as the body sees them.
pub(super) fn carried(ir: &Ir, op: Op) -> &[Value] {
    let arguments = body(ir, op).arguments(ir);
    &arguments[arguments.len() - op.results(ir).len()..]
}

/// What the body hands to the next round.
pub(super) fn yielded(ir: &Ir, op: Op) -> &[Value] {
    body(ir, op).last(ir).map_or(&[], |end| end.operands(ir))
}

/// The loop that ends the body of `op`, if only ops without effects come before it and it carries what `op` does.
fn only_child(ir: &Ir, op: Op) -> Option<Op> {
    let ops = body_ops(ir, op);
    let (&child, others) = ops.split_last()?;
    let is_perfect = others.iter().all(|op| op.regions(ir).is_empty() && op.has_no_effects(ir))
        && Level::of(ir, child).is_some()
        && inits(ir, child) == carried(ir, op)
        && child.results(ir) == yielded(ir, op);
    is_perfect.then_some(child)
}

/// The dimensions of `root` and of the loops that lie directly in it, outermost first.
pub(super) fn band(ir: &Ir, root: Op) -> Vec<Level> {
    let loops = std::iter::successors(Some(root), |&op| only_child(ir, op)).take(LONGEST_BAND);
    loops.map_while(|op| Level::of(ir, op)).flatten().collect()
}
