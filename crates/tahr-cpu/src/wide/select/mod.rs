//! From the llvm dialect's ops to x86 instructions. Everything gives `None` for what it does not know.
//!
//! Each op is translated where it stands, even if its users fold it into their own instructions; what is left unused is
//! removed at the end. Each value takes one register.

mod convert;
mod float;
mod integer;
mod lanes;
mod masks;
mod memory;
mod values;

use iced_x86::Mnemonic;
use regalloc2::VReg;
use rustc_hash::FxHashMap;
use tahr_dialects::llvm;
use tahr_ir::{Block, DominatorTree, Ir, Module, Op, Value};

use super::builder::Builder;
use super::code::{self, Address, Bank, Exit, Function, Reg};
use super::{Extension, Nest, Record};
use crate::emit::{Element, Shape};

/// A number or a vector in a register. Floats and vectors sit at the low end of a vector register.
#[derive(Clone, Copy)]
struct Val {
    reg: Reg,
    shape: Shape,
}

impl Val {
    fn with(self, reg: Reg) -> Self {
        Self { reg, ..self }
    }
}

struct Selector<'a> {
    module: &'a Module,
    ir: &'a Ir,
    nest: &'a Nest,
    b: Builder<'a>,
    record: Record,
    inputs: FxHashMap<(Value, Vec<i64>, u32), u32>,
    values: FxHashMap<Value, Val>,
    /// The results of comparisons in vector registers, each with the shape of what was compared.
    masks: FxHashMap<Value, Val>,
    /// Where the values that this block has loaded since its last store can still be read.
    loaded: FxHashMap<Value, Address>,
}

/// Of the instructions for 32-bit and for 64-bit elements, the one for `shape`.
fn by_width(shape: Shape, choices: [Mnemonic; 2]) -> Mnemonic {
    choices[usize::from(shape.width() == 64)]
}

fn is_word(shape: Shape) -> bool {
    shape.lanes == 1 && !shape.element.is_float()
}

fn bank(shape: Shape) -> Bank {
    match shape.width() {
        64 if is_word(shape) => Bank::Word64,
        _ if is_word(shape) => Bank::Word32,
        _ => Bank::vector(shape.bits()),
    }
}

pub(super) fn select(
    module: &Module,
    tree: &DominatorTree,
    nest: &Nest,
    extension: Extension,
) -> Option<(Function, Record)> {
    let (record, inputs, values, masks, loaded) = Default::default();
    let (ir, b) = (&module.ir, Builder::new(extension, tree, nest));
    let mut selector = Selector { module, ir, nest, b, record, inputs, values, masks, loaded };
    nest.blocks.iter().try_for_each(|&block| selector.declare(block))?;
    let start =
        nest.header().arguments(ir).iter().map(|&argument| Some(selector.input(argument, &[], argument)?.reg.id));
    let start = start.collect::<Option<_>>()?;
    selector.b.block(None).exit = Exit::Jump(selector.b.positions[&nest.header()], start);
    selector.b.function.blocks.push(code::Block::default());
    nest.blocks.iter().try_for_each(|&block| selector.block(block))?;
    selector.b.function.remove_unused();
    Some((selector.b.function, selector.record))
}

impl Selector<'_> {
    /// The shape of a value that fits one register and, unless it is a number, fills it.
    fn shape(&self, value: Value) -> Option<Shape> {
        let shape = crate::types::shape(value.ty(self.ir)).ok()?;
        let fills = shape.bits().is_power_of_two() && (128..=self.b.extension.bits()).contains(&shape.bits());
        let is_known = matches!(shape.element, Element::Int(32 | 64) | Element::F32 | Element::F64);
        (shape == Shape::BOOL || (is_known && (shape.lanes == 1 || fills))).then_some(shape)
    }

    fn has_mask_registers(&self) -> bool {
        self.b.extension == Extension::Avx512
    }

    /// Whether a conditional branch to `target` needs a block on the way, for the moves that the edge makes.
    fn needs_stop(&self, target: Block) -> bool {
        self.nest.contains(target) && (target.branches(self.ir).len() > 1 || !target.arguments(self.ir).is_empty())
    }

    /// Makes a block with its parameters, followed by the stops on its edges.
    fn declare(&mut self, block: Block) -> Option<()> {
        let mut parameters = Vec::new();
        for &argument in block.arguments(self.ir) {
            let shape = self.shape(argument)?;
            let reg = self.b.register(bank(shape), Some(block));
            self.values.insert(argument, Val { reg, shape });
            parameters.push(reg.id);
        }
        let successors = block.successors(self.ir);
        let stops = successors.iter().filter(|&&next| successors.len() > 1 && self.needs_stop(next)).count();
        let blocks = &mut self.b.function.blocks;
        self.b.positions.insert(block, blocks.len());
        blocks.push(code::Block { parameters, ..Default::default() });
        blocks.extend(std::iter::repeat_with(code::Block::default).take(stops));
        Some(())
    }

    fn block(&mut self, block: Block) -> Option<()> {
        let (ir, last) = (self.ir, block.last(self.ir)?);
        self.b.place = Some(block);
        self.loaded.clear();
        block.ops(ir).take_while(|&op| op != last).try_for_each(|op| self.op(op))?;
        let exit = match last.cast::<llvm::Br>(ir) {
            Some(jump) => self.jump(jump.dest(ir), jump.dest_operands(ir))?,
            None => self.branch(last.cast(ir)?, self.b.positions[&block])?,
        };
        self.b.block(Some(block)).exit = exit;
        Some(())
    }

    fn jump(&mut self, target: Block, arguments: &[Value]) -> Option<Exit> {
        let passed = arguments.iter().map(|&argument| Some(self.value(argument)?.reg.id));
        let passed: Vec<VReg> = passed.collect::<Option<_>>()?;
        Some(Exit::Jump(*self.b.positions.get(&target)?, passed))
    }

    fn branch(&mut self, branch: llvm::CondBr, mut stop: usize) -> Option<Exit> {
        let (ir, mut targets) = (self.ir, [0; 2]);
        for (way, &target) in branch.successors(ir).iter().enumerate() {
            targets[way] = if !self.nest.contains(target) {
                let last = self.b.function.blocks.len() - 1;
                self.b.function.blocks[last].instructions = self.outputs()?;
                last
            } else if self.needs_stop(target) {
                stop += 1;
                self.b.function.blocks[stop].exit = self.jump(target, branch.successor_operands(ir, way)?)?;
                stop
            } else {
                self.b.positions[&target]
            };
        }
        let (comparison, condition) = self.condition(branch.operand(ir, 0))?;
        Some(Exit::Branch { comparison, jump: condition.jump, targets })
    }

    fn op(&mut self, op: Op) -> Option<()> {
        let ir = self.ir;
        let name = op.name(ir).strip_prefix("llvm.")?;
        match name {
            // These are looked at when a user asks for them.
            "mlir.constant" | "mlir.zero" | "mlir.undef" | "mlir.poison" | "insertvalue" | "extractvalue" => {
                return Some(());
            }
            "store" => return self.store(op),
            "intr.masked.store" => return self.masked_store(op),
            _ => {}
        }
        let &[result] = op.results(ir) else { return None };
        if crate::types::shape(result.ty(ir)).ok()?.is_mask() {
            return self.mask_op(op, name);
        }
        let shape = self.shape(result)?;
        let reg = match name {
            "load" => self.load(op, shape)?,
            "intr.masked.load" => self.masked_load(op, shape)?,
            "getelementptr" if is_word(shape) => self.pointer(result)?,
            "select" => self.select(op, shape)?,
            "icmp" | "fcmp" => self.truth(op)?,
            "extractelement" | "insertelement" | "shufflevector" => self.lane_op(op, name, shape)?,
            "trunc" | "zext" | "sext" | "ptrtoint" | "inttoptr" | "bitcast" | "fpext" | "fptrunc" | "sitofp" => {
                self.convert(name, op.operand(ir, 0), shape)?
            }
            _ => match name.strip_prefix("intr.vector.reduce.") {
                Some(kind) => self.reduction(op, kind)?,
                None if shape.element.is_float() => self.float_op(op, name.trim_start_matches("intr."))?,
                None => self.integer_op(op, name.trim_start_matches("intr."))?,
            },
        };
        self.values.insert(result, Val { reg, shape });
        Some(())
    }
}
