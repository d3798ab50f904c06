//! Appends instructions. One that only computes is made once, and outside the loops that it does not depend on.

use iced_x86::Mnemonic;
use regalloc2::VReg;
use rustc_hash::FxHashMap;
use tahr_ir::DominatorTree;

use super::code::{Bank, Block, Function, Instruction, Operand, RECORD, Reg, Step};
use super::{Extension, Nest};

/// The most loops that an instruction leaves. Further out it would save little, and hold a register for long.
const MAX_LEVELS: usize = 2;

/// A block of the nest, or `None` for the function's entry.
type Place = Option<tahr_ir::Block>;

pub(super) struct Builder<'a> {
    pub extension: Extension,
    pub function: Function,
    /// Where the next instruction goes.
    pub place: Place,
    /// The position of each block of the nest in the function.
    pub positions: FxHashMap<tahr_ir::Block, usize>,
    pub tree: &'a DominatorTree,
    nest: &'a Nest,
    /// Where each register is defined.
    homes: Vec<Place>,
    made: FxHashMap<Instruction, VReg>,
    constants: FxHashMap<Vec<u8>, u32>,
}

impl<'a> Builder<'a> {
    pub fn new(extension: Extension, tree: &'a DominatorTree, nest: &'a Nest) -> Self {
        let function = Function { blocks: vec![Block::default()], registers: 1, constants: Vec::new() };
        let (positions, made, constants) = Default::default();
        Self { extension, function, place: None, positions, tree, nest, homes: vec![None], made, constants }
    }

    pub fn block(&mut self, place: Place) -> &mut Block {
        &mut self.function.blocks[place.map_or(0, |block| self.positions[&block])]
    }

    pub fn register(&mut self, bank: Bank, home: Place) -> Reg {
        self.homes.push(home);
        self.function.registers += 1;
        Reg { id: VReg::new(self.homes.len() - 1, bank.class()), bank }
    }

    pub fn step(&self, mnemonic: Mnemonic, operands: &[Operand]) -> Option<Step> {
        Step::new(self.extension, mnemonic, operands)
    }

    /// An instruction that writes a new register, which is its first operand.
    pub fn op(&mut self, mnemonic: Mnemonic, bank: Bank, operands: &[Operand]) -> Option<Reg> {
        let step = self.step(mnemonic, &[&[Operand::Result(bank)], operands].concat())?;
        Some(self.compute(bank, Instruction { comparison: None, step, tied: None }))
    }

    /// An instruction that overwrites its first operand, and may read the flags of a comparison.
    pub fn update(
        &mut self,
        comparison: Option<Step>,
        mnemonic: Mnemonic,
        first: Reg,
        others: &[Operand],
    ) -> Option<Reg> {
        let step = self.step(mnemonic, &[&[Operand::Result(first.bank)], others].concat())?;
        Some(self.compute(first.bank, Instruction { comparison, step, tied: Some(first.id) }))
    }

    pub fn compute(&mut self, bank: Bank, instruction: Instruction) -> Reg {
        // The record's inputs are never written.
        let reads = |operand: &Operand| matches!(operand, Operand::Memory(address) if address.base != RECORD);
        let is_pure = instruction.step.code.mnemonic() == Mnemonic::Lea || !instruction.step.operands.iter().any(reads);
        let known = self.made.get(&instruction).filter(|&&known| self.sees(self.place, known));
        if let Some(&id) = known {
            return Reg { id, bank };
        }
        let outward = std::iter::successors(Some(self.place), |&place| self.before_loop(place?));
        let possible = |&place: &Place| instruction.uses().all(|operand| self.sees(place, operand));
        let place = outward.take(if is_pure { MAX_LEVELS + 1 } else { 1 }).take_while(possible).last();
        let place = place.unwrap_or(self.place);
        let result = self.register(bank, place);
        if is_pure {
            self.made.insert(instruction.clone(), result.id);
        }
        self.block(place).instructions.push((Some(result.id), instruction));
        result
    }

    fn sees(&self, place: Place, register: VReg) -> bool {
        self.homes[register.vreg()].is_none_or(|home| place.is_some_and(|place| self.tree.dominates(home, place)))
    }

    /// The place from which the innermost loop around `block` is entered.
    fn before_loop(&self, block: tahr_ir::Block) -> Option<Place> {
        let before = self.tree.parent(self.nest.header_around(block))?;
        (self.nest.depth(before) < self.nest.depth(block)).then(|| Some(before).filter(|&it| self.nest.contains(it)))
    }

    pub fn word(&mut self, bank: Bank, value: i64) -> Option<Reg> {
        let value = if bank == Bank::Word32 { value as i32 as i64 } else { value };
        self.op(Mnemonic::Mov, bank, &[Operand::Immediate(value)])
    }

    /// A vector register that starts with these bytes.
    pub fn vector(&mut self, mut bytes: Vec<u8>) -> Option<Reg> {
        bytes.resize(bytes.len().next_power_of_two().max(16), 0);
        let (bank, pool) = (Bank::vector(8 * bytes.len() as u32), &mut self.function.constants);
        let offset = *self.constants.entry(bytes).or_insert_with_key(|bytes| {
            let offset = pool.len().next_multiple_of(bytes.len());
            pool.resize(offset, 0);
            pool.extend(bytes);
            offset as u32
        });
        self.op(Mnemonic::Vmovups, bank, &[Operand::Constant(offset)])
    }
}
