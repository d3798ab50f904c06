//! Blocks and terminators.

use cranelift_codegen::ir as clif;
use cranelift_codegen::ir::condcodes::IntCC;
use tahr_dialects::llvm;
use tahr_ir::{Attr, Block, Op, Result, Value};

use super::{Row, Translator};
use crate::emit::Val;
use crate::image::Image;

/// A way out of a block, and what it passes.
pub(super) type Edge<'a> = (Block, &'a [Value]);

impl<'e> Translator<'e> {
    fn target(&mut self, block: Block) -> clif::Block {
        *self.blocks.entry(block).or_insert_with(|| self.emitter.new_block())
    }

    pub(super) fn block(&mut self, block: Block) -> Result {
        let (ir, emitter) = (self.ir, self.emitter);
        let leaf = self.in_leaves.get(&block).copied();
        if self.rotations.is_dissolved(block) || leaf.is_some_and(|leaf| leaf.nest.header() != block) {
            return Ok(());
        }
        if !block.is_entry(ir) {
            let target = self.target(block);
            emitter.enter(target);
            let inherited = self.rotations.inherited(block).to_vec();
            for &value in block.arguments(ir).iter().chain(&inherited) {
                let leaves = self.leaves(value).map_err(|message| {
                    tahr_ir::Diagnostic::error(value.location(ir), format_args!("a block argument {message}"))
                })?;
                self.values.insert(value, leaves.iter().map(|leaf| emitter.parameter(target, leaf.shape)).collect());
            }
            self.rotations.constants(block).to_vec().into_iter().try_for_each(|constant| self.op(constant))?;
        }
        match leaf {
            Some(leaf) => self.call_leaf(leaf),
            None => self.contents(block),
        }
    }

    fn contents(&mut self, block: Block) -> Result {
        let ir = self.ir;
        block.ops(ir).try_for_each(|op| if op.next(ir).is_some() { self.op(op) } else { self.terminator(op) })
    }

    fn terminator(&mut self, op: Op) -> Result {
        let (ir, emitter) = (self.ir, self.emitter);
        emitter.location.set(op.location(ir));
        if let Some(branch) = op.cast::<llvm::Br>(ir) {
            self.follow((branch.dest(ir), branch.dest_operands(ir)))
        } else if let Some(branch) = op.cast::<llvm::CondBr>(ir) {
            let edges = [
                (branch.true_dest(ir), branch.true_dest_operands(ir)),
                (branch.false_dest(ir), branch.false_dest_operands(ir)),
            ];
            let [taken, otherwise] = edges.map(|edge| match self.rotations.is_dissolved(edge.0) {
                true => (emitter.new_block(), Row::new()),
                false => (self.target(edge.0), self.passed(edge)),
            });
            emitter.branch(self.operand(op, 0), (taken.0, &taken.1), (otherwise.0, &otherwise.1));
            for (edge, stop) in edges.into_iter().zip([taken.0, otherwise.0]) {
                if self.rotations.is_dissolved(edge.0) {
                    emitter.enter(stop);
                    self.follow(edge)?;
                }
            }
            Ok(())
        } else if let Some(switch) = op.cast::<llvm::Switch>(ir) {
            self.switch(switch)
        } else if op.is::<llvm::Return>(ir) {
            self.return_to_caller(op.operands(ir).first().copied()).map_err(|message| op.error(ir, message))
        } else if op.is::<llvm::Unreachable>(ir) {
            emitter.fail("the program reached code that is marked unreachable");
            Ok(())
        } else {
            Err(op.error(ir, "is not supported by the CPU back end"))
        }
    }

    fn passed(&self, (block, arguments): Edge) -> Row<'e> {
        let values = arguments.iter().chain(self.rotations.inherited(block));
        values.flat_map(|&value| self.row(value)).copied().collect()
    }

    /// Ends the current block by going along an edge. The header of a rotated loop is copied here.
    pub(super) fn follow(&mut self, edge @ (block, arguments): Edge) -> Result {
        if !self.rotations.is_dissolved(block) {
            self.emitter.jump(self.target(block), &self.passed(edge));
            return Ok(());
        }
        let ir = self.ir;
        let defined = block.arguments(ir).iter().chain(block.ops(ir).flat_map(|op| op.results(ir)));
        let previous: Vec<_> = defined.filter_map(|&value| Some((value, self.values.get(&value)?.clone()))).collect();
        let rows: Vec<_> = arguments.iter().map(|&argument| self.row(argument).clone()).collect();
        self.values.extend(block.arguments(ir).iter().copied().zip(rows));
        self.contents(block)?;
        self.values.extend(previous);
        Ok(())
    }

    fn switch(&mut self, switch: llvm::Switch) -> Result {
        let (ir, emitter, selector) = (self.ir, self.emitter, self.operand(*switch, 0));
        let edges: Vec<Edge> = switch.successors(ir).iter().copied().zip(switch.all_successor_operands(ir)).collect();
        let stops: Vec<_> = edges.iter().map(|_| emitter.new_block()).collect();
        let ty = switch.operand(ir, 0).ty(ir);
        let mut number = |case: Attr| -> Result<Val<'e>, String> {
            Ok(self.constant(&Image::of_attribute(case, ty, self.unit.module)?, ty)?[0])
        };
        let cases: Result<Vec<_>, _> = switch.cases(ir).into_iter().map(&mut number).collect();
        let mut table = Vec::new();
        for (case, &stop) in cases.map_err(|message| switch.error(ir, message))?.into_iter().zip(&stops[1..]) {
            if let Some(bits) = case.known_bits() {
                table.push((bits, stop));
                continue;
            }
            let next = emitter.new_block();
            emitter.branch(selector.compare(IntCC::Equal, case), (stop, &[]), (next, &[]));
            emitter.enter(next);
        }
        table.sort_by_key(|case| case.0);
        table.dedup_by_key(|case| case.0);
        emitter.switch(selector, &table, stops[0]);
        edges.into_iter().zip(stops).try_for_each(|(edge, stop)| {
            emitter.enter(stop);
            self.follow(edge)
        })
    }
}
