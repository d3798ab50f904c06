//! Blocks and terminators.

use tahr_dialects::llvm;
use tahr_ir::{Block, Diagnostic, Op, Result, Value};

use super::{Row, Translator, refusal};
use crate::emit::{Space, Val};

/// A way out of a block, and what it passes.
type Edge<'a> = (Block, &'a [Value]);

impl<'w> Translator<'w> {
    pub(super) fn blocks(&mut self) -> Result {
        let (ir, writer, tree, mut dominators) = (self.ir, self.writer, self.tree, Vec::<(Block, usize)>::new());
        for &block in tree.preorder() {
            while let Some((_, moment)) = dominators.pop_if(|last| Some(last.0) != tree.parent(block)) {
                writer.forget_since(moment);
            }
            dominators.push((block, writer.moment()));
            if !block.is_entry(ir) {
                writer.origin.set(None);
                writer.place(&self.label(block));
                for &argument in block.arguments(ir) {
                    let blame =
                        |message| Diagnostic::error(argument.location(ir), format!("a block argument {message}"));
                    self.registers(argument, None).map_err(blame)?;
                }
            }
            for op in block.ops(ir) {
                writer.origin.set(Some(op.location(ir)));
                let outcome = if op.next(ir).is_some() { self.op(op) } else { self.terminator(op) };
                outcome.map_err(|message| op.error(ir, message))?;
            }
        }
        Ok(())
    }

    fn label(&mut self, block: Block) -> String {
        self.labels.entry(block).or_insert_with(|| self.writer.new_label()).clone()
    }

    /// The registers of a block's argument. If they are new, their pointers are relative to where those of `first` are.
    fn registers(&mut self, argument: Value, first: Option<Value>) -> Result<Row<'w>, String> {
        if !self.values.contains_key(&argument) {
            let (first, mut row) = (first.filter(|_| self.is_hopeful), Row::new());
            for (position, leaf) in self.leaves(argument)?.iter().enumerate() {
                let (mut register, first) =
                    (self.writer.fresh(leaf.kind), first.filter(|_| !self.mixed.contains(&(argument, position))));
                register.space = first.map_or(leaf.space(), |first| self.values[&first][position].space);
                row.push(register);
            }
            self.values.insert(argument, row);
        }
        Ok(self.values[&argument].clone())
    }

    fn follow(&mut self, (block, passed): Edge) -> Result<(), String> {
        let (writer, mut targets, mut values) = (self.writer, Row::new(), Row::new());
        let moment = writer.moment();
        for (&argument, &value) in block.arguments(self.ir).iter().zip(passed) {
            for (position, target) in self.registers(argument, Some(value))?.into_iter().enumerate() {
                let scalar = self.values[&value][position];
                if target.space != scalar.space && target.space != Space::Generic {
                    self.mixed.insert((argument, position));
                }
                targets.push(target);
                values.push(scalar.in_space(target.space));
            }
        }
        writer.assign(&targets, &values);
        writer.jump(&self.label(block));
        writer.forget_since(moment);
        Ok(())
    }

    /// Takes `edge` if `condition` is `wanted`.
    fn follow_if(&mut self, condition: Val, wanted: bool, edge: Edge) -> Result<(), String> {
        let writer = self.writer;
        if edge.1.is_empty() {
            writer.jump_if(condition, wanted, &self.label(edge.0));
            return Ok(());
        }
        let otherwise = writer.new_label();
        writer.jump_if(condition, !wanted, &otherwise);
        self.follow(edge).map(|()| writer.place(&otherwise))
    }

    fn terminator(&mut self, op: Op) -> Result<(), String> {
        let ir = self.ir;
        if let Some(branch) = op.cast::<llvm::Br>(ir) {
            self.follow((branch.dest(ir), branch.dest_operands(ir)))
        } else if let Some(branch) = op.cast::<llvm::CondBr>(ir) {
            let yes = (branch.true_dest(ir), branch.true_dest_operands(ir));
            let no = (branch.false_dest(ir), branch.false_dest_operands(ir));
            let (wanted, first, second) = if no.1.is_empty() { (false, no, yes) } else { (true, yes, no) };
            self.follow_if(self.held(op, 0)[0], wanted, first)?;
            self.follow(second)
        } else if let Some(switch) = op.cast::<llvm::Switch>(ir) {
            let edges: Vec<Edge> = op.successors(ir).iter().copied().zip(switch.all_successor_operands(ir)).collect();
            let (selector, never) = (self.held(op, 0).to_vec(), self.writer.constant(crate::emit::I1, 0));
            for (case, &edge) in switch.cases(ir).into_iter().zip(&edges[1..]) {
                // Earlier cases jump over this test.
                let moment = self.writer.moment();
                let case = self.constant(Some(case), op.operand(ir, 0).ty(ir))?;
                let differs = selector.iter().zip(case).fold(never, |any, (a, b)| any | a.compare("ne", b, false));
                self.follow_if(differs, false, edge)?;
                self.writer.forget_since(moment);
            }
            self.follow(edges[0])
        } else if op.is::<llvm::Return>(ir) {
            self.return_to_caller(op.operands(ir).first().copied())
        } else if op.is::<llvm::Unreachable>(ir) {
            ["trap", "exit"].into_iter().for_each(|instruction| self.writer.effect(instruction));
            Ok(())
        } else {
            Err(refusal(op, ir))
        }
    }
}
