//! Gives a function real registers, by regalloc2, and a frame.

use iced_x86::{Code, Mnemonic, OpCodeOperandKind, OpKind, Register};
use regalloc2::{Allocation, Edit, InstOrEdit, InstRange, MachineEnv, PReg, PRegSet, RegClass, VReg};

use super::Extension;
use super::code::{Address, Bank, Exit, Function, Instruction, Operand, RECORD, Reg, Step};

const STACK_POINTER: PReg = PReg::new(4, RegClass::Int);
const FIRST_ARGUMENT: PReg = PReg::new(7, RegClass::Int);
const CALLER_SAVED: [usize; 9] = [0, 1, 2, 6, 7, 8, 9, 10, 11];
const CALLEE_SAVED: [usize; 5] = [3, 12, 13, 14, 15];
/// With its alignment and the saved registers, a frame stays within a page and so needs no probes.
const MAX_FRAME: usize = 3900;
const SLOT_SIZE: usize = 8;

/// A block of real instructions. One that is relative to `rip` holds an offset into the constants.
#[derive(Default)]
pub(super) struct RealBlock {
    pub instructions: Vec<iced_x86::Instruction>,
    /// A conditional jump, and its block.
    pub branch: Option<(Code, usize)>,
    /// Where to go otherwise; nowhere after a return.
    pub next: Option<usize>,
}

pub(super) struct Allocated<'f> {
    pub blocks: Vec<RealBlock>,
    pub constants: &'f [u8],
}

enum Entry<'f> {
    Argument,
    Instruction(&'f Instruction),
    Exit(&'f Exit),
}

/// A function as regalloc2 reads it.
struct View<'f> {
    function: &'f Function,
    vector_slots: usize,
    entries: Vec<(Entry<'f>, Vec<regalloc2::Operand>)>,
    ranges: Vec<InstRange>,
    successors: Vec<Vec<regalloc2::Block>>,
    predecessors: Vec<Vec<regalloc2::Block>>,
}

impl<'f> View<'f> {
    fn new(function: &'f Function, extension: Extension) -> Self {
        use regalloc2::Operand;
        let mut entries = vec![(Entry::Argument, vec![Operand::reg_fixed_def(RECORD, FIRST_ARGUMENT)])];
        let (mut ranges, mut successors) = (Vec::<InstRange>::new(), Vec::new());
        let mut predecessors = vec![Vec::new(); function.blocks.len()];
        for (position, block) in function.blocks.iter().enumerate() {
            for (result, instruction) in &block.instructions {
                let defined = result.map(|result| match instruction.tied {
                    Some(_) => Operand::reg_reuse_def(result, 0),
                    None => Operand::reg_def(result),
                });
                let operands = instruction.uses().map(Operand::reg_use).chain(defined).collect();
                entries.push((Entry::Instruction(instruction), operands));
            }
            let compared = match &block.exit {
                Exit::Branch { comparison, .. } => comparison.uses().map(Operand::reg_use).collect(),
                _ => Vec::new(),
            };
            entries.push((Entry::Exit(&block.exit), compared));
            let start = ranges.last().map_or(regalloc2::Inst::new(0), |before| before.last().next());
            ranges.push(InstRange::new(start, regalloc2::Inst::new(entries.len())));
            successors.push(block.successors().iter().map(|&next| regalloc2::Block::new(next)).collect());
            block.successors().iter().for_each(|&next| predecessors[next].push(regalloc2::Block::new(position)));
        }
        let vector_slots = extension.bits() as usize / 8 / SLOT_SIZE;
        Self { function, vector_slots, entries, ranges, successors, predecessors }
    }
}

impl regalloc2::Function for View<'_> {
    fn num_insts(&self) -> usize {
        self.entries.len()
    }

    fn num_blocks(&self) -> usize {
        self.ranges.len()
    }

    fn entry_block(&self) -> regalloc2::Block {
        regalloc2::Block::new(0)
    }

    fn block_insns(&self, block: regalloc2::Block) -> InstRange {
        self.ranges[block.index()]
    }

    fn block_succs(&self, block: regalloc2::Block) -> &[regalloc2::Block] {
        &self.successors[block.index()]
    }

    fn block_preds(&self, block: regalloc2::Block) -> &[regalloc2::Block] {
        &self.predecessors[block.index()]
    }

    fn block_params(&self, block: regalloc2::Block) -> &[VReg] {
        &self.function.blocks[block.index()].parameters
    }

    fn is_ret(&self, entry: regalloc2::Inst) -> bool {
        matches!(self.entries[entry.index()].0, Entry::Exit(Exit::Return))
    }

    fn is_branch(&self, entry: regalloc2::Inst) -> bool {
        matches!(self.entries[entry.index()].0, Entry::Exit(Exit::Jump(..) | Exit::Branch { .. }))
    }

    fn branch_blockparams(&self, block: regalloc2::Block, _: regalloc2::Inst, _: usize) -> &[VReg] {
        match &self.function.blocks[block.index()].exit {
            Exit::Jump(_, arguments) => arguments,
            _ => &[],
        }
    }

    fn inst_operands(&self, entry: regalloc2::Inst) -> &[regalloc2::Operand] {
        &self.entries[entry.index()].1
    }

    fn inst_clobbers(&self, _: regalloc2::Inst) -> PRegSet {
        PRegSet::empty()
    }

    fn num_vregs(&self) -> usize {
        self.function.registers
    }

    fn spillslot_size(&self, class: RegClass) -> usize {
        if class == RegClass::Float { self.vector_slots } else { 1 }
    }
}

fn registers(extension: Extension) -> MachineEnv {
    let set =
        |class, numbers: &mut dyn Iterator<Item = usize>| numbers.map(|number| PReg::new(number, class)).collect();
    let vectors = if extension == Extension::Avx512 { 32 } else { 16 };
    MachineEnv {
        preferred_regs_by_class: [
            set(RegClass::Int, &mut CALLER_SAVED.into_iter()),
            set(RegClass::Float, &mut (0..vectors)),
            // As a mask, `k0` means none.
            set(RegClass::Vector, &mut (1..8)),
        ],
        non_preferred_regs_by_class: [
            set(RegClass::Int, &mut CALLEE_SAVED.into_iter()),
            PRegSet::empty(),
            PRegSet::empty(),
        ],
        scratch_by_class: [None; 3],
        fixed_stack_slots: Vec::new(),
    }
}

fn named(number: usize, bank: Bank) -> Register {
    let first = match bank {
        Bank::Word32 => Register::EAX,
        Bank::Word64 => Register::RAX,
        Bank::Xmm => Register::XMM0,
        Bank::Ymm => Register::YMM0,
        Bank::Zmm => Register::ZMM0,
        Bank::Mask => Register::K0,
    };
    first + number as u32
}

/// `step` with real registers. `used` gives the number of each that it reads, in the order of [`Step::uses`].
fn realise(step: &Step, used: &mut impl Iterator<Item = usize>, result: usize) -> Option<iced_x86::Instruction> {
    let mut real = iced_x86::Instruction::default();
    real.set_code(step.code);
    for (position, operand) in (0..).zip(&step.operands) {
        match *operand {
            Operand::Result(bank) => real.set_op_register(position, named(result, bank)),
            Operand::Reg(register) => real.set_op_register(position, named(used.next()?, register.bank)),
            Operand::Immediate(value) => {
                let kind = match step.code.op_code().op_kind(position) {
                    OpCodeOperandKind::imm8 => OpKind::Immediate8,
                    OpCodeOperandKind::imm32 => OpKind::Immediate32,
                    OpCodeOperandKind::imm32sex64 => OpKind::Immediate32to64,
                    _ => OpKind::Immediate64,
                };
                real.set_op_kind(position, kind);
                real.try_set_immediate_i64(position, value).ok()?;
            }
            Operand::Memory(address) => {
                real.set_op_kind(position, OpKind::Memory);
                real.set_memory_base(named(used.next()?, Bank::Word64));
                if let Some((_, scale)) = address.index {
                    real.set_memory_index(named(used.next()?, Bank::Word64));
                    real.set_memory_index_scale(scale);
                }
                real.set_memory_displacement64(i64::from(address.displacement) as u64);
                // With 1 the encoder takes the shortest form that fits.
                real.set_memory_displ_size((address.displacement != 0).into());
            }
            Operand::Constant(offset) => {
                real.set_op_kind(position, OpKind::Memory);
                real.set_memory_base(Register::RIP);
                real.set_memory_displacement64(offset.into());
                real.set_memory_displ_size(8);
            }
        }
    }
    if step.mask.is_some() {
        real.set_op_mask(named(used.next()?, Bank::Mask));
        real.set_zeroing_masking(real.op1_kind() == OpKind::Memory);
    }
    Some(real)
}

/// A move between two registers, or a register and the frame.
fn copy(from: Allocation, to: Allocation, extension: Extension) -> Option<iced_x86::Instruction> {
    let (mnemonic, bank) = match from.as_reg().or(to.as_reg())?.class() {
        RegClass::Int => (Mnemonic::Mov, Bank::Word64),
        RegClass::Float => (Mnemonic::Vmovups, Bank::vector(extension.bits())),
        RegClass::Vector => (Mnemonic::Kmovw, Bank::Mask),
    };
    let operand = |place: Allocation| match place.as_stack() {
        Some(slot) => {
            Operand::Memory(Address { base: RECORD, index: None, displacement: (slot.index() * SLOT_SIZE) as i32 })
        }
        None => Operand::Reg(Reg { id: RECORD, bank }),
    };
    let mut numbers = [to, from].into_iter().map(|place| place.as_reg().unwrap_or(STACK_POINTER).hw_enc());
    realise(&Step::new(extension, mnemonic, &[to, from].map(operand))?, &mut numbers, 0)
}

/// What starts and what ends a function that uses the callee-saved registers `saved` and a frame of `size` bytes.
fn frame(saved: &[Register], size: usize) -> Result<[Vec<iced_x86::Instruction>; 2], iced_x86::IcedError> {
    use Register::{RBP, RSP};
    use iced_x86::{Instruction, MemoryOperand};
    let mut start = vec![Instruction::with1(Code::Push_r64, RBP)?, Instruction::with2(Code::Mov_r64_rm64, RBP, RSP)?];
    // Cranelift's code may use instructions that are slow while the registers' upper parts hold something.
    let mut end = vec![Instruction::with(Code::VEX_Vzeroupper)];
    for &register in saved {
        start.push(Instruction::with1(Code::Push_r64, register)?);
    }
    if size > 0 {
        start.push(Instruction::with2(Code::Sub_rm64_imm32, RSP, size as i32)?);
        start.push(Instruction::with2(Code::And_rm64_imm8, RSP, -64)?);
        let last_saved = MemoryOperand::with_base_displ(RBP, -8 * saved.len() as i64);
        end.push(Instruction::with2(Code::Lea_r64_m, RSP, last_saved)?);
    }
    for &register in saved.iter().rev().chain(&[RBP]) {
        end.push(Instruction::with1(Code::Pop_r64, register)?);
    }
    end.push(Instruction::with(Code::Retnq));
    Ok([start, end])
}

pub(super) fn allocate(function: &Function, extension: Extension) -> Option<Allocated<'_>> {
    let view = View::new(function, extension);
    let options = regalloc2::RegallocOptions { validate_ssa: cfg!(debug_assertions), ..Default::default() };
    let output = regalloc2::run(&view, &registers(extension), &options);
    debug_assert!(output.is_ok(), "{:?}", output.as_ref().err());
    let output = output.ok().filter(|output| output.num_spillslots * SLOT_SIZE <= MAX_FRAME)?;

    let moved = output.edits.iter().map(|(_, Edit::Move { to, .. })| to);
    let used: PRegSet = output.allocs.iter().chain(moved).filter_map(|place| place.as_reg()).collect();
    let saved = CALLEE_SAVED.into_iter().filter(|&number| used.contains(PReg::new(number, RegClass::Int)));
    let saved: Vec<_> = saved.map(|number| named(number, Bank::Word64)).collect();
    let [start, end] = frame(&saved, output.num_spillslots * SLOT_SIZE).ok()?;

    let mut blocks = Vec::new();
    for position in 0..function.blocks.len() {
        let mut block = RealBlock::default();
        for item in output.block_insts_and_edits(&view, regalloc2::Block::new(position)) {
            let entry = match item {
                InstOrEdit::Inst(entry) => entry,
                InstOrEdit::Edit(&Edit::Move { from, to }) => {
                    block.instructions.push(copy(from, to, extension)?);
                    continue;
                }
            };
            let mut numbers = output.inst_allocs(entry).iter().filter_map(|place| Some(place.as_reg()?.hw_enc()));
            match view.entries[entry.index()].0 {
                Entry::Argument => block.instructions.extend(&start),
                Entry::Instruction(instruction) => {
                    let result = numbers.clone().next_back()?;
                    let mut used = numbers.skip(instruction.tied.iter().len());
                    for step in instruction.comparison.iter().chain([&instruction.step]) {
                        block.instructions.push(realise(step, &mut used, result)?);
                    }
                }
                Entry::Exit(&Exit::Jump(target, _)) => block.next = Some(target),
                Entry::Exit(Exit::Branch { comparison, jump, targets }) => {
                    block.instructions.push(realise(comparison, &mut numbers, 0)?);
                    (block.branch, block.next) = (Some((*jump, targets[0])), Some(targets[1]));
                }
                Entry::Exit(Exit::Return) => block.instructions.extend(&end),
            }
        }
        blocks.push(block);
    }
    Some(Allocated { blocks, constants: &function.constants })
}
