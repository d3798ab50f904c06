//! x86 instructions on virtual registers, in SSA form.

use iced_x86::Code;
use regalloc2::{RegClass, VReg};
use smallvec::SmallVec;

/// A kind of register, and how much of it is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Bank {
    /// The upper half of the register is zero.
    Word32,
    Word64,
    Xmm,
    Ymm,
    Zmm,
    /// AVX-512's masks, of a bit for each lane.
    Mask,
}

impl Bank {
    /// The smallest vector register that holds `bits`.
    pub fn vector(bits: u32) -> Self {
        match bits {
            ..=128 => Self::Xmm,
            129..=256 => Self::Ymm,
            _ => Self::Zmm,
        }
    }

    /// The allocator has three classes, whatever it calls them.
    pub fn class(self) -> RegClass {
        match self {
            Self::Word32 | Self::Word64 => RegClass::Int,
            Self::Xmm | Self::Ymm | Self::Zmm => RegClass::Float,
            Self::Mask => RegClass::Vector,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Reg {
    pub id: VReg,
    pub bank: Bank,
}

impl Reg {
    /// A larger or smaller part of the same register.
    pub fn viewed_as(self, bank: Bank) -> Self {
        Self { bank, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Address {
    pub base: VReg,
    /// With its scale: 1, 2, 4 or 8.
    pub index: Option<(VReg, u32)>,
    pub displacement: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Operand {
    /// The register that the instruction defines.
    Result(Bank),
    Reg(Reg),
    Immediate(i64),
    Memory(Address),
    /// An offset into the function's constants.
    Constant(u32),
}

impl From<Reg> for Operand {
    fn from(register: Reg) -> Self {
        Self::Reg(register)
    }
}

/// One machine instruction.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Step {
    pub code: Code,
    pub operands: SmallVec<[Operand; 4]>,
    /// A load gives zero where this is off.
    pub mask: Option<VReg>,
}

impl Step {
    /// The registers that it reads.
    pub fn uses(&self) -> impl Iterator<Item = VReg> {
        let inside = |operand: &Operand| match *operand {
            Operand::Reg(register) => [Some(register.id), None],
            Operand::Memory(address) => [Some(address.base), address.index.map(|index| index.0)],
            _ => [None; 2],
        };
        self.operands.iter().flat_map(inside).flatten().chain(self.mask)
    }
}

/// A step, and the comparison whose flags it reads. Nothing comes between the two.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Instruction {
    pub comparison: Option<Step>,
    pub step: Step,
    /// What the result's register holds beforehand.
    pub tied: Option<VReg>,
}

impl Instruction {
    pub fn uses(&self) -> impl Iterator<Item = VReg> {
        self.tied.into_iter().chain(self.comparison.iter().chain([&self.step]).flat_map(Step::uses))
    }
}

#[derive(Default)]
pub(super) enum Exit {
    Jump(usize, Vec<VReg>),
    /// To the first block if `jump` is taken. Neither block has another predecessor.
    Branch {
        comparison: Step,
        jump: Code,
        targets: [usize; 2],
    },
    #[default]
    Return,
}

#[derive(Default)]
pub(super) struct Block {
    pub parameters: Vec<VReg>,
    /// Each with its result. One without a result writes to memory.
    pub instructions: Vec<(Option<VReg>, Instruction)>,
    pub exit: Exit,
}

impl Block {
    pub fn successors(&self) -> &[usize] {
        match &self.exit {
            Exit::Jump(target, _) => std::slice::from_ref(target),
            Exit::Branch { targets, .. } => targets,
            Exit::Return => &[],
        }
    }
}

pub(super) struct Function {
    /// In the order of the code. The first is the entry.
    pub blocks: Vec<Block>,
    pub registers: usize,
    pub constants: Vec<u8>,
}

/// The function's argument.
pub(super) const RECORD: VReg = VReg::new(0, RegClass::Int);

impl Function {
    /// Removes the instructions whose result is not needed. A use comes after its definition, or is a jump's argument.
    pub fn remove_unused(&mut self) {
        let mut used = vec![false; self.registers];
        for block in self.blocks.iter_mut().rev() {
            match &block.exit {
                Exit::Jump(_, arguments) => arguments.iter().for_each(|register| used[register.vreg()] = true),
                Exit::Branch { comparison, .. } => comparison.uses().for_each(|register| used[register.vreg()] = true),
                Exit::Return => {}
            }
            block.instructions.reverse();
            block.instructions.retain(|(result, instruction)| {
                let is_needed = result.is_none_or(|result| used[result.vreg()]);
                instruction.uses().filter(|_| is_needed).for_each(|register| used[register.vreg()] = true);
                is_needed
            });
            block.instructions.reverse();
        }
    }
}
