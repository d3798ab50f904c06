//! Addresses, loads and stores.

use iced_x86::Mnemonic::{self, *};
use tahr_ir::{Op, Value};

use super::{Selector, bank, by_width, is_word};
use crate::emit::Shape;
use crate::image::address_terms;
use crate::sum::{Sum, Summands};
use crate::translate::is_atomic;
use crate::wide::code::{Address, Bank, Instruction, Operand, Reg, Step};

/// The instruction that moves a value to or from memory.
pub(super) fn mover(shape: Shape) -> Mnemonic {
    match shape.lanes {
        1 if is_word(shape) => Mov,
        1 => by_width(shape, [Vmovss, Vmovsd]),
        _ => Vmovups,
    }
}

impl Selector<'_> {
    /// What a 64-bit value is the sum of.
    fn summands(&self, value: Value) -> Option<Summands<Value>> {
        let (ir, shape) = (self.ir, self.shape(value)?);
        if let Some(constant) = self.known_integer(value).filter(|_| shape != Shape::BOOL) {
            return Some((constant, Default::default()));
        }
        let op = self.nest.definition(value, ir).filter(|_| shape == Shape::WORD)?;
        let (at, known) =
            (|position| op.operand(ir, position), |position| self.known_integer(op.operand(ir, position)));
        let terms = match op.name(ir) {
            "llvm.add" => vec![(at(0), 1), (at(1), 1)],
            "llvm.sub" => vec![(at(0), 1), (at(1), -1)],
            "llvm.mul" => vec![known(1).map(|factor| (at(0), factor)).or_else(|| Some((at(1), known(0)?)))?],
            "llvm.shl" => vec![(at(0), 1 << (known(1)? & 63))],
            _ => {
                let (offset, scaled) = address_terms(op.cast(ir)?, ir).ok()?;
                return Some((offset, [(at(0), 1)].into_iter().chain(scaled).collect()));
            }
        };
        Some((0, terms.into()))
    }

    /// A term of an address, with its sign extended.
    fn term(&mut self, value: Value) -> Option<Reg> {
        let term = self.value(value)?;
        match term.shape.width() {
            64 => Some(term.reg),
            32 => self.b.op(Movsxd, Bank::Word64, &[term.reg.into()]),
            _ => None,
        }
    }

    /// One addressing mode, whose base holds all that the innermost loop does not change.
    fn address(&mut self, pointer: Value) -> Option<Address> {
        let mut sum = Sum::of(pointer, |value| self.summands(value));
        let changes_at = |value: Value| match self.nest.definition(value, self.ir) {
            // The members of a struct are nearly always inputs.
            Some(op) if op.name(self.ir) == "llvm.extractvalue" => 0,
            _ => value.block(self.ir).map_or(0, |block| self.nest.depth(block)),
        };
        sum.terms.sort_by_key(|&(value, factor)| (changes_at(value), factor != 1, value));
        let displacement = i32::try_from(sum.constant).unwrap_or(0);
        let (mut base, mut index) = (None, None);
        if sum.terms.is_empty() || i64::from(displacement) != sum.constant {
            base = Some(self.b.word(Bank::Word64, sum.constant - i64::from(displacement))?.id);
        }
        for (value, factor) in sum.terms {
            if index.is_some() {
                let so_far = Operand::Memory(Address { base: base?, index: index.take(), displacement: 0 });
                base = Some(self.b.op(Lea, Bank::Word64, &[so_far])?.id);
            }
            let (mut term, mut scale) = (self.term(value)?, factor);
            if factor != 1 && (base.is_none() || !matches!(factor, 2 | 4 | 8)) {
                (term, scale) = (self.times(term, factor)?, 1);
            }
            match base {
                None => base = Some(term.id),
                Some(_) => index = Some((term.id, scale as u32)),
            }
        }
        Some(Address { base: base?, index, displacement })
    }

    pub(super) fn pointer(&mut self, result: Value) -> Option<Reg> {
        let address = self.address(result)?;
        self.b.op(Lea, Bank::Word64, &[Operand::Memory(address)])
    }

    /// The address of a load or a store that is neither volatile nor atomic.
    fn plain_address(&mut self, op: Op, pointer: Value, shape: Shape) -> Option<Address> {
        let is_plain = !is_atomic(op, self.ir) && op.attr(self.ir, "volatile_").is_none() && shape != Shape::BOOL;
        self.address(Some(pointer).filter(|_| is_plain)?)
    }

    pub(super) fn load(&mut self, op: Op, shape: Shape) -> Option<Reg> {
        let address = self.plain_address(op, op.operand(self.ir, 0), shape)?;
        self.loaded.insert(op.result(self.ir), address);
        self.b.op(mover(shape), bank(shape), &[Operand::Memory(address)])
    }

    pub(super) fn store(&mut self, op: Op) -> Option<()> {
        let value = self.value(op.operand(self.ir, 0))?;
        let address = self.plain_address(op, op.operand(self.ir, 1), value.shape)?;
        let step = self.b.step(mover(value.shape), &[Operand::Memory(address), value.reg.into()])?;
        self.write(step);
        Some(())
    }

    /// A load that gives zero, and touches no memory, in the lanes that are off.
    pub(super) fn masked_load(&mut self, op: Op, shape: Shape) -> Option<Reg> {
        let (pointer, condition) = (op.operand(self.ir, 0), op.operand(self.ir, 1));
        let (source, mask) = (Operand::Memory(self.address(pointer)?), self.mask(condition, shape)?);
        let step = self.masked(shape, [Operand::Result(bank(shape)), source], mask)?;
        let loaded = self.b.compute(bank(shape), Instruction { comparison: None, step, tied: None });
        match op.operands(self.ir).get(2).filter(|&&otherwise| self.known_bits(otherwise) != Some(0)) {
            Some(&otherwise) => {
                let otherwise = self.value(otherwise)?;
                self.blend(mask, otherwise.with(loaded), otherwise)
            }
            None => Some(loaded),
        }
    }

    pub(super) fn masked_store(&mut self, op: Op) -> Option<()> {
        let &[value, pointer, condition] = op.operands(self.ir) else { return None };
        let (value, target) = (self.value(value)?, Operand::Memory(self.address(pointer)?));
        let mask = self.mask(condition, value.shape)?;
        let step = self.masked(value.shape, [target, value.reg.into()], mask)?;
        self.write(step);
        Some(())
    }

    fn masked(&self, shape: Shape, [to, from]: [Operand; 2], mask: Reg) -> Option<Step> {
        match (shape.lanes, self.has_mask_registers()) {
            (1, _) => None,
            (_, true) => {
                Some(Step { mask: Some(mask.id), ..self.b.step(by_width(shape, [Vmovups, Vmovupd]), &[to, from])? })
            }
            (_, false) => self.b.step(by_width(shape, [Vmaskmovps, Vmaskmovpd]), &[to, mask.into(), from]),
        }
    }

    fn write(&mut self, step: Step) {
        self.b.block(self.b.place).instructions.push((None, Instruction { comparison: None, step, tied: None }));
        self.loaded.clear();
    }

    /// Where a value can be read by the one instruction that uses it, with no load of its own.
    pub(super) fn in_memory(&self, value: Value) -> Option<Operand> {
        value.single_use(self.ir).and(self.loaded.get(&value)).map(|&address| Operand::Memory(address))
    }

    pub(super) fn register_or_memory(&mut self, value: Value) -> Option<Operand> {
        self.in_memory(value).or_else(|| Some(self.value(value)?.reg.into()))
    }
}
