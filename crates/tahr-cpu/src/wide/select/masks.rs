//! Comparisons, and the choices that they make.
//!
//! A mask is a bit for each lane in AVX-512, and otherwise a vector whose lanes are all ones or all zeros.

use iced_x86::Code;
use iced_x86::Mnemonic::{self, *};
use tahr_dialects::llvm::{self, FCmpPredicate, ICmpPredicate};
use tahr_ir::{Op, Value};

use super::float::for_floats;
use super::{Selector, Val, bank, by_width, is_word};
use crate::emit::{Element, Shape};
use crate::wide::code::Operand::Immediate;
use crate::wide::code::{Bank, Instruction, Operand, Reg, Step};

/// The instructions that read the flags for one outcome of a comparison.
#[derive(Clone, Copy)]
pub(super) struct Condition {
    pub jump: Code,
    pub choice: Mnemonic,
}

impl Condition {
    pub fn of(predicate: ICmpPredicate) -> Self {
        let (jump, choice) = match predicate {
            ICmpPredicate::Eq => (Code::Je_rel32_64, Cmove),
            ICmpPredicate::Ne => (Code::Jne_rel32_64, Cmovne),
            ICmpPredicate::Slt => (Code::Jl_rel32_64, Cmovl),
            ICmpPredicate::Sle => (Code::Jle_rel32_64, Cmovle),
            ICmpPredicate::Sgt => (Code::Jg_rel32_64, Cmovg),
            ICmpPredicate::Sge => (Code::Jge_rel32_64, Cmovge),
            ICmpPredicate::Ult => (Code::Jb_rel32_64, Cmovb),
            ICmpPredicate::Ule => (Code::Jbe_rel32_64, Cmovbe),
            ICmpPredicate::Ugt => (Code::Ja_rel32_64, Cmova),
            ICmpPredicate::Uge => (Code::Jae_rel32_64, Cmovae),
        };
        Self { jump, choice }
    }
}

/// The predicate as `vcmpps` numbers it.
fn float_predicate(predicate: FCmpPredicate) -> i64 {
    use FCmpPredicate::*;
    let numbered = [Oeq, Olt, Ole, Uno, Une, Uge, Ugt, Ord, Ueq, Ult, Ule, False, One, Oge, Ogt, True];
    numbered.iter().position(|&known| known == predicate).expect("all sixteen are listed") as i64
}

/// The predicate as `vpcmpd` numbers it, and whether it is unsigned.
fn integer_predicate(predicate: ICmpPredicate) -> (i64, bool) {
    use ICmpPredicate::*;
    let number = match predicate {
        Eq => 0,
        Slt | Ult => 1,
        Sle | Ule => 2,
        Ne => 4,
        Sge | Uge => 5,
        Sgt | Ugt => 6,
    };
    (number, matches!(predicate, Ult | Ule | Uge | Ugt))
}

fn as_integers(shape: Shape) -> Shape {
    shape.with_element(Element::Int(shape.width()))
}

impl Selector<'_> {
    fn mask_bank(&self, shape: Shape) -> Bank {
        if self.has_mask_registers() { Bank::Mask } else { Bank::vector(shape.bits()) }
    }

    /// The comparison that sets the flags for a truth value.
    pub(super) fn condition(&mut self, value: Value) -> Option<(Step, Condition)> {
        if let Some(comparison) = self.nest.definition(value, self.ir).and_then(|op| op.cast::<llvm::ICmp>(self.ir)) {
            let left = self.value(comparison.operand(self.ir, 0)).filter(|left| left.shape != Shape::BOOL)?;
            let operands = [left.reg.into(), self.register_or_immediate(comparison.operand(self.ir, 1))?];
            return Some((self.b.step(Cmp, &operands)?, Condition::of(comparison.predicate(self.ir))));
        }
        let truth = self.value(value)?.reg;
        Some((self.b.step(Test, &[truth.into(); 2])?, Condition::of(ICmpPredicate::Ne)))
    }

    fn choose_word(&mut self, condition: Value, chosen: Reg, otherwise: Reg) -> Option<Reg> {
        let (comparison, condition) = self.condition(condition)?;
        self.b.update(Some(comparison), condition.choice, otherwise, &[chosen.into()])
    }

    /// The comparison of two numbers, as 0 or 1.
    pub(super) fn truth(&mut self, op: Op) -> Option<Reg> {
        let result = op.result(self.ir);
        if op.is::<llvm::ICmp>(self.ir) {
            let (yes, no) = (self.b.word(Bank::Word32, 1)?, self.b.word(Bank::Word32, 0)?);
            return self.choose_word(result, yes, no);
        }
        self.mask_op(op, "fcmp")?;
        let mask = self.masks[&result].reg;
        let bits = self.b.op(if self.has_mask_registers() { Kmovw } else { Vmovd }, Bank::Word32, &[mask.into()])?;
        self.b.update(None, And, bits, &[Immediate(1)])
    }

    pub(super) fn compare_floats(&mut self, predicate: FCmpPredicate, left: Val, right: Val) -> Option<Reg> {
        let operands = [left.reg.into(), right.reg.into(), Immediate(float_predicate(predicate))];
        self.b.op(for_floats(left.shape, [Vcmpss, Vcmpsd, Vcmpps, Vcmppd]), self.mask_bank(left.shape), &operands)
    }

    pub(super) fn compare_integers(&mut self, predicate: ICmpPredicate, left: Val, right: Val) -> Option<Reg> {
        let ((number, unsigned), shape, bank) = (integer_predicate(predicate), left.shape, left.reg.bank);
        if self.has_mask_registers() {
            let mnemonic = by_width(shape, if unsigned { [Vpcmpud, Vpcmpuq] } else { [Vpcmpd, Vpcmpq] });
            return self.b.op(mnemonic, Bank::Mask, &[left.reg.into(), right.reg.into(), Immediate(number)]);
        }
        // AVX2 has only "equal" and the signed "greater".
        let mut flip = |value: Reg, bits: u64| {
            let bits = self.constant(shape, &[bits])?.reg;
            self.b.op(Vxorps, bank, &[value.into(), bits.into()])
        };
        let sign = 1 << (shape.width() - 1);
        let (left, right) =
            if unsigned { (flip(left.reg, sign)?, flip(right.reg, sign)?) } else { (left.reg, right.reg) };
        let mnemonic = by_width(shape, if number % 4 == 0 { [Vpcmpeqd, Vpcmpeqq] } else { [Vpcmpgtd, Vpcmpgtq] });
        let operands = if number % 4 == 1 { [right, left] } else { [left, right] };
        let mask = self.b.op(mnemonic, bank, &operands.map(Operand::from))?;
        if matches!(number, 0 | 1 | 6) {
            return Some(mask);
        }
        let ones = self.constant(shape, &[u64::MAX])?.reg;
        self.b.op(Vxorps, bank, &[mask.into(), ones.into()])
    }

    /// An op whose result is a mask.
    pub(super) fn mask_op(&mut self, op: Op, name: &str) -> Option<()> {
        let ir = self.ir;
        let &[left, right] = op.operands(ir) else { return None };
        let mask = if let Some(bitwise) = ["and", "or", "xor"].iter().position(|&known| known == name) {
            let shape = self.masks.get(&left).or(self.masks.get(&right))?.shape;
            let operands = [self.mask(left, shape)?.into(), self.mask(right, shape)?.into()];
            let choices = if self.has_mask_registers() { [Kandw, Korw, Kxorw] } else { [Vandps, Vorps, Vxorps] };
            Val { reg: self.b.op(choices[bitwise], self.mask_bank(shape), &operands)?, shape }
        } else {
            let (left, right) = (self.value(left)?, self.value(right)?);
            left.with(match op.cast::<llvm::FCmp>(ir) {
                Some(comparison) => self.compare_floats(comparison.predicate(ir), left, right)?,
                None => self.compare_integers(op.cast::<llvm::ICmp>(ir)?.predicate(ir), left, right)?,
            })
        };
        self.masks.insert(op.result(ir), mask);
        Some(())
    }

    /// The mask that chooses between values of `shape` by `condition`.
    pub(super) fn mask(&mut self, condition: Value, shape: Shape) -> Option<Reg> {
        match self.masks.get(&condition).copied().filter(|mask| mask.shape.lanes == shape.lanes) {
            Some(mask) if self.has_mask_registers() || mask.shape.width() == shape.width() => return Some(mask.reg),
            Some(mask) if shape.lanes > 1 => {
                return self.resize(Val { shape: as_integers(mask.shape), ..mask }, as_integers(shape), true);
            }
            _ => {}
        }
        if let Some(lanes) = self.lanes_of_constant(condition) {
            return self.constant_mask(shape, |lane| lanes[lane % lanes.len()] == 1);
        }
        if condition.ty(self.ir).is_vector() && shape.lanes > 1 {
            let (lanes, zero) =
                (self.mask_input(condition, as_integers(shape))?, self.constant(as_integers(shape), &[0])?);
            return self.compare_integers(ICmpPredicate::Slt, lanes, zero);
        }
        let truth = self.value(condition)?.reg;
        let all = self.b.update(None, Neg, truth, &[])?;
        if self.has_mask_registers() {
            return self.b.op(Kmovw, Bank::Mask, &[all.into()]);
        }
        let low = self.b.op(Vmovd, Bank::Xmm, &[all.into()])?;
        self.b.op(Vpbroadcastd, bank(shape), &[low.into()])
    }

    pub(super) fn constant_mask(&mut self, shape: Shape, is_set: impl Fn(usize) -> bool) -> Option<Reg> {
        let lanes = (0..shape.lanes as usize).map(|lane| u64::from(is_set(lane)));
        if !self.has_mask_registers() {
            return Some(self.constant(shape, &lanes.map(u64::wrapping_neg).collect::<Vec<_>>())?.reg);
        }
        let bits = self.b.word(Bank::Word32, lanes.rev().fold(0, |bits, lane| bits << 1 | lane as i64))?;
        self.b.op(Kmovw, Bank::Mask, &[bits.into()])
    }

    pub(super) fn blend(&mut self, mask: Reg, chosen: Val, otherwise: Val) -> Option<Reg> {
        let (shape, bank, both) = (chosen.shape, chosen.reg.bank, [otherwise.reg.into(), chosen.reg.into()]);
        if !self.has_mask_registers() {
            return self.b.op(by_width(shape, [Vblendvps, Vblendvpd]), bank, &[both[0], both[1], mask.into()]);
        }
        let step = self.b.step(by_width(shape, [Vblendmps, Vblendmpd]), &[Operand::Result(bank), both[0], both[1]])?;
        let step = Step { mask: Some(mask.id), ..step };
        Some(self.b.compute(bank, Instruction { comparison: None, step, tied: None }))
    }

    pub(super) fn select(&mut self, op: Op, shape: Shape) -> Option<Reg> {
        let &[condition, chosen, otherwise] = op.operands(self.ir) else { return None };
        let (chosen, otherwise) = (self.value(chosen)?, self.value(otherwise)?);
        if is_word(shape) {
            return self.choose_word(condition, chosen.reg, otherwise.reg);
        }
        let mask = self.mask(condition, shape)?;
        self.blend(mask, chosen, otherwise)
    }
}
