//! From one `llvm.func` to the body of a PTX function.
//!
//! A value of the IR becomes a row of scalars, so building and taking apart a struct or a vector costs no instruction.
//! Blocks are visited in the order of the dominator tree.
//!
//! A generic pointer stays relative to the memory that it is known to point into, and is converted only where it
//! escapes. A block's argument is taken to point where the first value that is passed to it does. If another proves
//! that wrong, the function is translated again.

mod arithmetic;
mod atomics;
mod calls;
mod control;
mod memory;
mod nvvm;
mod vectors;
mod wide;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use tahr_dialects::llvm;
use tahr_ir::{Attr, Block, DominatorTree, Ir, Location, Op, Result, Type, Value};

use crate::data::Image;
use crate::emit::{Kind, Space, Val, Writer};
use crate::module::Unit;
use crate::types::{Leaf, Types};

/// After so many tries, nothing is assumed of the arguments of blocks.
const HOPEFUL_TRIES: usize = 3;

/// The scalars that make up a value.
type Row<'w> = Vec<Val<'w>>;

/// What became of an op: its result, or nothing if it is not of the family that was asked. An error is the rest of a
/// sentence about the op.
type Outcome<'w> = Result<Option<Row<'w>>, String>;

fn one(value: Val<'_>) -> Outcome<'_> {
    Ok(Some(vec![value]))
}

fn nothing<'w>() -> Outcome<'w> {
    Ok(Some(Row::new()))
}

struct Translator<'w> {
    unit: &'w Unit<'w>,
    ir: &'w Ir,
    writer: &'w Writer,
    function: llvm::Func,
    tree: &'w DominatorTree,
    types: &'w mut Types,
    values: FxHashMap<Value, Row<'w>>,
    labels: FxHashMap<Block, String>,
    /// The leaves of block arguments that may point into several memories.
    mixed: FxHashSet<(Value, usize)>,
    is_hopeful: bool,
}

/// The text between the braces of a function that has a body, and where each of its lines came from.
pub(crate) fn body(unit: &Unit, function: llvm::Func, types: &mut Types) -> Result<(String, Vec<Option<Location>>)> {
    let (ir, mut mixed, mut tries) = (unit.ir, FxHashSet::default(), 0);
    let tree = &DominatorTree::new(ir, function.body(ir));
    loop {
        let (writer, known, is_hopeful) = (&Writer::new(unit.chip.number()), mixed.len(), tries < HOPEFUL_TRIES);
        let (values, labels) = Default::default();
        let mut translator = Translator { unit, ir, writer, function, tree, types, values, labels, mixed, is_hopeful };
        translator.receive_arguments().map_err(|message| function.error(ir, message))?;
        translator.blocks()?;
        (mixed, tries) = (translator.mixed, tries + 1);
        if mixed.len() == known {
            return Ok(writer.finish());
        }
    }
}

/// Why an op that nothing here knows is not compiled.
pub(crate) fn refusal(op: Op, ir: &Ir) -> String {
    match op.name(ir).split_once('.') {
        Some(("llvm" | "nvvm", _)) => "is not supported by the PTX back end".into(),
        _ => "reached the PTX back end; the pass for it is --convert-gpu-to-nvvm".into(),
    }
}

impl<'w> Translator<'w> {
    fn leaves(&mut self, value: Value) -> Result<Rc<[Leaf]>, String> {
        self.types.leaves(value.ty(self.ir))
    }

    /// An operand as it is held, so that a pointer may be relative to a memory that its type does not name.
    fn held(&self, op: Op, position: usize) -> &[Val<'w>] {
        &self.values[&op.operand(self.ir, position)]
    }

    /// A value with the bits that its type says.
    fn row(&mut self, value: Value) -> Result<Row<'w>, String> {
        let leaves = self.leaves(value)?;
        let convert = |(leaf, scalar): (&Leaf, &Val<'w>)| {
            let mut bits = scalar.in_space(leaf.space());
            bits.space = Space::Generic;
            bits
        };
        Ok(leaves.iter().zip(&self.values[&value]).map(convert).collect())
    }

    fn rows(&mut self, op: Op) -> Result<Vec<Row<'w>>, String> {
        op.operands(self.ir).iter().map(|&operand| self.row(operand)).collect()
    }

    /// The kind of the first scalar of the result.
    fn result_kind(&mut self, op: Op) -> Result<Kind, String> {
        Ok(self.leaves(op.result(self.ir))?.first().ok_or("has an empty result")?.kind)
    }

    fn number(&self, op: Op, name: &str) -> Option<u64> {
        op.attr(self.ir, name).and_then(Attr::as_i64).and_then(|number| number.try_into().ok())
    }

    fn need_chip(&self, least: u32) -> Result<(), String> {
        let chip = self.unit.chip;
        if chip.number() >= least { Ok(()) } else { Err(format!("needs sm_{least} or later, but the chip is {chip}")) }
    }

    /// Translates an op that is not a terminator.
    fn op(&mut self, op: Op) -> Result<(), String> {
        let (ir, name) = (self.ir, op.name(self.ir));
        let Some(name) = name.strip_prefix("llvm.").or(name.starts_with("nvvm.").then_some(name)) else {
            return Err(refusal(op, ir));
        };
        let result = op.results(ir).first().copied();
        let leaves = result.map(|result| self.leaves(result)).transpose()?;
        // These two follow where pointers point. The results of the others are as their types say.
        let mut row =
            [Self::structure, Self::address].into_iter().find_map(|family| family(self, op, name).transpose());
        let follows_pointers = row.is_some();
        let others = [Self::memory, Self::call, Self::wide, Self::atomic, Self::nvvm, Self::vector, Self::arithmetic];
        row = row.or_else(|| others.into_iter().find_map(|family| family(self, op, name).transpose()));
        let mut row = row.ok_or_else(|| refusal(op, ir))??;
        if let (Some(result), Some(leaves)) = (result, leaves) {
            if !row.iter().map(|value| value.kind).eq(leaves.iter().map(|leaf| leaf.kind)) {
                return Err("has a result type that does not go with its operands".into());
            }
            for (value, leaf) in row.iter_mut().zip(leaves.iter()).filter(|_| !follows_pointers) {
                value.space = leaf.space();
            }
            self.values.insert(result, row);
        }
        Ok(())
    }

    fn constant(&mut self, value: Option<Attr>, ty: Type) -> Result<Row<'w>, String> {
        let (mut image, writer, leaves) = (Image::default(), self.writer, self.types.leaves(ty)?);
        value.map_or(Ok(()), |value| image.write(0, value, ty))?;
        let scalar = |leaf: &Leaf| {
            let mut scalar = writer.constant(leaf.kind, image.word(leaf.offset));
            scalar.space = leaf.space();
            scalar
        };
        Ok(leaves.iter().map(scalar).collect())
    }

    /// Constants, and the ops that only pass values on.
    fn structure(&mut self, op: Op, name: &str) -> Outcome<'w> {
        let ir = self.ir;
        let position = || op.attr(ir, "position").and_then(|list| list.as_dense_array(Type::i64())).unwrap_or_default();
        Ok(Some(match name {
            "mlir.constant" => self.constant(op.attr(ir, "value"), op.result(ir).ty(ir))?,
            "mlir.zero" | "mlir.undef" | "mlir.poison" | "intr.is.constant" | "intr.stacksave" => {
                self.constant(None, op.result(ir).ty(ir))?
            }
            "extractvalue" => {
                let range = self.types.member_leaves(op.operand(ir, 0).ty(ir), position())?;
                self.held(op, 0)[range].into()
            }
            "insertvalue" => {
                let container = op.operand(ir, 0);
                let range = self.types.member_leaves(container.ty(ir), position())?;
                let mut row = self.take(container, op);
                row[range].copy_from_slice(self.held(op, 1));
                row
            }
            "select" => {
                let (conditions, count) = (self.held(op, 0), self.held(op, 1).len());
                let choose = |(at, (&yes, &no)): (usize, (&Val<'w>, &Val<'w>))| {
                    let space = if yes.space == no.space { yes.space } else { Space::Generic };
                    conditions[at * conditions.len() / count].select(yes.in_space(space), no.in_space(space))
                };
                self.held(op, 1).iter().zip(self.held(op, 2)).enumerate().map(choose).collect()
            }
            "freeze" | "intr.expect" | "intr.expect.with.probability" | "intr.ssa.copy" => self.held(op, 0).into(),
            "intr.assume"
            | "intr.prefetch"
            | "intr.stackrestore"
            | "intr.lifetime.start"
            | "intr.lifetime.end"
            | "intr.dbg.value"
            | "intr.dbg.declare"
            | "intr.dbg.label"
            | "intr.experimental.noalias.scope.decl" => Row::new(),
            _ => return Ok(None),
        }))
    }

    /// The row of a value, which is moved if `user` is its only use, so that a chain of insertions copies nothing.
    fn take(&mut self, value: Value, user: Op) -> Row<'w> {
        let ir = self.ir;
        let is_last_use = value.single_use(ir).is_some() && value.op(ir).is_some() && value.block(ir) == user.block(ir);
        is_last_use.then(|| self.values.remove(&value)).flatten().unwrap_or_else(|| self.values[&value].clone())
    }
}
