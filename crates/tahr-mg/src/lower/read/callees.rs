//! Which functions can be read as a part of their callers, where their `?` sizes are often known.

use rustc_hash::FxHashMap;
use tahr_dialects::{arith, func};
use tahr_ir::{Block, Ir, Op, SymbolTable, Value, with_stack};

use super::is_tensor_op;
use crate::dialect::is_tensor;

pub(in crate::lower) struct Callees {
    table: SymbolTable,
    costs: FxHashMap<Block, Option<usize>>,
}

impl Callees {
    pub(in crate::lower) fn new(ir: &Ir, module: Op) -> Self {
        Self { table: SymbolTable::new(ir, module), costs: FxHashMap::default() }
    }

    pub(super) fn body(&self, ir: &Ir, call: func::Call) -> Option<Block> {
        let function = self.table.get(call.callee(ir).0)?.cast::<func::Func>(ir)?;
        function.body(ir).single_block(ir).filter(|_| !call.no_inline(ir) && !function.no_inline(ir))
    }

    /// How many ops a call stands for, if it only takes tensors to tensors by ops that a graph can hold.
    pub(super) fn cost(&mut self, ir: &Ir, call: func::Call) -> Option<usize> {
        let body = self.body(ir, call)?;
        if let Some(&known) = self.costs.get(&body) {
            return known;
        }
        // This is what a function finds that calls itself.
        self.costs.insert(body, None);
        let are_tensors = |values: &[Value]| values.iter().all(|value| is_tensor(value.ty(ir)));
        let add = |sum: usize, op: Op| {
            let cost = match op.cast::<func::Call>(ir) {
                Some(inner) => with_stack(|| self.cost(ir, inner))?,
                None if op.is::<func::Return>(ir) => are_tensors(op.operands(ir)).then_some(1)?,
                None => (op.is::<arith::MulI>(ir) && op.result(ir).ty(ir).is_index() || is_tensor_op(ir, op))
                    .then_some(1)?,
            };
            Some(sum.saturating_add(cost))
        };
        let cost = body.ops(ir).try_fold(0, add).filter(|_| are_tensors(body.arguments(ir)));
        self.costs.insert(body, cost);
        cost
    }
}
