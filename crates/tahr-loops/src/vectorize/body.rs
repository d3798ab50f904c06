//! What each op of a loop's body depends on, which decides how it is done for several rounds at once.

use rustc_hash::{FxHashMap, FxHashSet};
use tahr_dialects::scf;
use tahr_ir::interfaces::Loop;
use tahr_ir::{Ir, Op, Traits, Value};

use super::Refusable;
use super::access::Access;
use super::carried::{self, Carried};
use crate::registers::is_lane_type;

/// Larger bodies gain little, and the pairs of their accesses would take long to compare.
const MOST_OPS: usize = 400;

/// How a value changes from round to round. An op's class is the greatest of its operands'.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Class {
    /// It is the same in every round.
    Uniform,
    /// It follows from the counter alone, so any lane can be computed as a scalar.
    Counted,
    /// It depends on what a round loads.
    Loaded,
    /// It is a partial result of a reduction.
    Partial,
    /// It depends on the round before.
    Serial,
}

pub(super) struct Body {
    pub(super) for_op: scf::For,
    pub(super) counter: Value,
    /// The ops in order, without the terminator, and without the loads and stores of carried cells.
    pub(super) ops: Vec<Op>,
    /// Every load and store, in order.
    pub(super) accesses: Vec<Access>,
    pub(super) carried: Vec<Carried>,
    classes: FxHashMap<Value, Class>,
}

/// The ops of the body, if the loop has a form that can be vectorised.
fn simple_ops(ir: &Ir, for_op: scf::For) -> Refusable<Vec<Op>> {
    let ops: Vec<_> = for_op.body(ir).ops(ir).filter(|&op| op != for_op.terminator(ir)).collect();
    if ops.iter().any(|op| op.interface::<Loop>(ir).is_some()) {
        Err("it is not an innermost loop".into())
    } else if let Some(op) = ops.iter().find(|op| !op.regions(ir).is_empty()) {
        Err(format!("its body has the control flow '{}'", op.name(ir)))
    } else if for_op.step(ir).constant_int(ir) != Some(1) {
        Err("its step is not 1".into())
    } else if for_op.unsigned_cmp(ir) || !matches!(for_op.step(ir).ty(ir).width(), Some(32 | 64)) {
        Err("its counter is not a signed integer of 32 or 64 bits".into())
    } else if ops.len() > MOST_OPS {
        Err(format!("its body has more than {MOST_OPS} ops"))
    } else {
        Ok(ops)
    }
}

impl Body {
    pub(super) fn analyse(ir: &Ir, for_op: scf::For) -> Refusable<Self> {
        let (ops, counter) = (simple_ops(ir, for_op)?, for_op.induction_variable(ir));
        let mut body =
            Self { for_op, counter, ops, accesses: Vec::new(), carried: Vec::new(), classes: Default::default() };
        // Cells are found by their uniform indices, and finding them changes the class of what is loaded from them.
        body.carried = carried::of_arguments(ir, for_op);
        body.classify(ir)?;
        let cells = carried::of_cells(ir, &body);
        if !cells.is_empty() {
            body.carried.extend(cells);
            body.classify(ir)?;
        }
        let in_cells: FxHashSet<Op> = body.carried.iter().flat_map(|carried| carried.cell_ops()).collect();
        body.ops.retain(|op| !in_cells.contains(op));
        for access in &body.accesses {
            let stored = access.stored.filter(|_| !in_cells.contains(&access.op));
            if access.indices.iter().chain(&stored).any(|&operand| body.class(operand) >= Class::Partial) {
                return Err(format!("'{}' needs a value that the round before computes", access.op.name(ir)));
            }
        }
        Ok(body)
    }

    pub(super) fn class(&self, value: Value) -> Class {
        self.classes.get(&value).copied().unwrap_or(Class::Uniform)
    }

    /// The class of an op's results.
    pub(super) fn class_of(&self, ir: &Ir, op: Op) -> Option<Class> {
        op.results(ir).first().map(|&result| self.class(result))
    }

    pub(super) fn access(&self, op: Op) -> Option<&Access> {
        self.accesses.iter().find(|access| access.op == op)
    }

    /// Whether an op of the body defines `value`.
    pub(super) fn defines(&self, ir: &Ir, value: Value) -> bool {
        value.op(ir).is_some_and(|op| op.block(ir) == Some(self.for_op.body(ir)))
    }

    fn classify(&mut self, ir: &Ir) -> Refusable<()> {
        self.accesses.clear();
        self.classes = [(self.counter, Class::Counted)].into_iter().collect();
        for carried in &self.carried {
            self.classes
                .insert(carried.current, if carried.reduction.is_some() { Class::Partial } else { Class::Serial });
        }
        for position in 0..self.ops.len() {
            let op = self.ops[position];
            let mut class = op.operands(ir).iter().map(|&operand| self.class(operand)).max().unwrap_or(Class::Uniform);
            if let Some(access) = Access::of(ir, op, self)? {
                self.accesses.push(access);
                class = if class == Class::Counted { Class::Loaded } else { class };
            } else if !op.has_no_effects(ir) {
                return Err(format!("'{}' may have side effects", op.name(ir)));
            }
            if class == Class::Serial && op.operands(ir).iter().any(|&operand| self.class(operand) == Class::Partial) {
                return Err("a reduction takes in a value that the round before computes".into());
            }
            op.results(ir).iter().for_each(|&result| _ = self.classes.entry(result).or_insert(class));
        }
        Ok(())
    }

    /// The ops whose results are wanted as vectors, with the stores that take vectors, in order.
    pub(super) fn vector_ops(&self, ir: &Ir) -> Refusable<Vec<Op>> {
        let (mut wanted, mut ops) = (FxHashSet::default(), Vec::new());
        for &op in self.ops.iter().rev() {
            let is_wanted = match self.class_of(ir, op) {
                Some(Class::Uniform | Class::Serial) => false,
                Some(Class::Counted) => op.results(ir).iter().any(|result| wanted.contains(result)),
                Some(Class::Loaded | Class::Partial) => true,
                None => self.access(op).is_some_and(Access::is_contiguous),
            };
            if !is_wanted {
                continue;
            }
            let inputs = self.access(op).map_or(op.operands(ir), |access| access.stored.as_slice());
            if self.access(op).is_none() && !op.has(ir, Traits::Elementwise) {
                return Err(format!("'{}' has no vector form", op.name(ir)));
            }
            if let Some(ty) =
                inputs.iter().chain(op.results(ir)).map(|value| value.ty(ir)).find(|&ty| !is_lane_type(ty))
            {
                return Err(format!("it computes on {ty}"));
            }
            wanted.extend(inputs.iter().copied());
            ops.push(op);
        }
        ops.reverse();
        Ok(ops)
    }
}
