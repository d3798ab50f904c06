//! Integer arithmetic, on words and on vectors.

use iced_x86::Mnemonic::{self, *};
use tahr_dialects::llvm::ICmpPredicate;
use tahr_ir::{Op, Value};

use super::masks::Condition;
use super::{Selector, Val, by_width, is_word};
use crate::emit::Shape;
use crate::wide::code::Operand::Immediate;
use crate::wide::code::{Address, Bank, Operand, Reg};

/// How the left operand must compare with the right to be the minimum or maximum called `name`.
fn preference(name: &str) -> Option<ICmpPredicate> {
    use ICmpPredicate::*;
    [("smin", Slt), ("smax", Sgt), ("umin", Ult), ("umax", Ugt)].into_iter().find(|it| it.0 == name).map(|it| it.1)
}

/// The instruction for words, and those for vectors of 32 and of 64 bits.
fn instructions(name: &str) -> Option<(Mnemonic, [Mnemonic; 2])> {
    Some(match name {
        "add" => (Add, [Vpaddd, Vpaddq]),
        "sub" => (Sub, [Vpsubd, Vpsubq]),
        "mul" => (Imul, [Vpmulld, Vpmullq]),
        "and" => (And, [Vandps; 2]),
        "or" => (Or, [Vorps; 2]),
        "xor" => (Xor, [Vxorps; 2]),
        "shl" => (Shlx, [Vpsllvd, Vpsllvq]),
        "lshr" => (Shrx, [Vpsrlvd, Vpsrlvq]),
        "ashr" => (Sarx, [Vpsravd, Vpsravq]),
        "smin" => (INVALID, [Vpminsd, Vpminsq]),
        "smax" => (INVALID, [Vpmaxsd, Vpmaxsq]),
        "umin" => (INVALID, [Vpminud, Vpminuq]),
        "umax" => (INVALID, [Vpmaxud, Vpmaxuq]),
        _ => return None,
    })
}

/// The same for a shift by a constant.
fn constant_shifts(name: &str) -> Option<(Mnemonic, [Mnemonic; 2])> {
    Some(match name {
        "shl" => (Shl, [Vpslld, Vpsllq]),
        "lshr" => (Shr, [Vpsrld, Vpsrlq]),
        "ashr" => (Sar, [Vpsrad, Vpsraq]),
        _ => return None,
    })
}

impl Selector<'_> {
    pub(super) fn integer_op(&mut self, op: Op, name: &str) -> Option<Reg> {
        let operands = op.operands(self.ir);
        let left = self.value(*operands.first()?).filter(|left| !left.shape.element.is_float())?;
        if left.shape == Shape::BOOL && !matches!(name, "and" | "or" | "xor") {
            return None;
        }
        if name == "abs" {
            let zero = self.constant(left.shape, &[0])?;
            let negated = self.combine_integers("sub", zero, left)?;
            return self.combine_integers("smax", left, left.with(negated));
        }
        let &[_, right] = operands else { return None };
        if let Some(result) = self.known_integer(right).and_then(|constant| self.with_constant(name, left, constant)) {
            return Some(result);
        }
        let mut right = self.value(right)?;
        if constant_shifts(name).is_some() && !is_word(left.shape) {
            // As for words and in Cranelift, only the low bits of an amount count.
            let low_bits = self.constant(left.shape, &[u64::from(left.shape.width()) - 1])?;
            right.reg = self.combine_integers("and", right, low_bits)?;
        }
        self.combine_integers(name, left, right)
    }

    pub(super) fn combine_integers(&mut self, name: &str, left: Val, right: Val) -> Option<Reg> {
        let ((on_words, on_vectors), bank) = (instructions(name)?, left.reg.bank);
        let both = [left.reg.into(), right.reg.into()];
        if !is_word(left.shape) {
            return self.b.op(by_width(left.shape, on_vectors), bank, &both).or_else(|| {
                let mask = self.compare_integers(preference(name)?, left, right)?;
                self.blend(mask, left, right)
            });
        }
        match (on_words, preference(name)) {
            (_, Some(predicate)) => {
                self.b.update(Some(self.b.step(Cmp, &both)?), Condition::of(predicate).choice, right.reg, &both[..1])
            }
            (Add, _) => {
                let sum = Address { base: left.reg.id, index: Some((right.reg.id, 1)), displacement: 0 };
                self.b.op(Lea, bank, &[Operand::Memory(sum)])
            }
            (Shlx | Shrx | Sarx, _) => self.b.op(on_words, bank, &both),
            _ => self.b.update(None, on_words, left.reg, &both[1..]),
        }
    }

    /// The ops that are quicker, or only known, with a constant on the right.
    fn with_constant(&mut self, name: &str, left: Val, constant: i64) -> Option<Reg> {
        let (bank, width) = (left.reg.bank, i64::from(left.shape.width()));
        if let Some((on_words, on_vectors)) = constant_shifts(name) {
            let amount = Immediate(constant & (width - 1));
            return match is_word(left.shape) {
                true => self.b.update(None, on_words, left.reg, &[amount]),
                false => self.b.op(by_width(left.shape, on_vectors), bank, &[left.reg.into(), amount]),
            };
        }
        let bits = (constant > 1 && constant.count_ones() == 1).then(|| i64::from(constant.trailing_zeros()));
        match name {
            _ if !is_word(left.shape) => None,
            "add" => {
                let sum = Address { base: left.reg.id, index: None, displacement: constant.try_into().ok()? };
                self.b.op(Lea, bank, &[Operand::Memory(sum)])
            }
            "mul" => self.times(left.reg, constant),
            "and" | "or" | "xor" | "sub" => {
                self.b.update(None, instructions(name)?.0, left.reg, &[Immediate(constant)])
            }
            "udiv" => self.with_constant("lshr", left, bits?),
            "urem" => self.with_constant("and", left, (1 << bits?) - 1),
            "sdiv" => {
                let sign = self.with_constant("ashr", left, width - 1)?;
                let toward_zero = self.with_constant("lshr", left.with(sign), width - bits?)?;
                let sum = self.combine_integers("add", left, left.with(toward_zero))?;
                self.with_constant("ashr", left.with(sum), bits?)
            }
            "srem" => {
                let quotient = self.with_constant("sdiv", left, constant)?;
                let whole = self.times(quotient, constant)?;
                self.combine_integers("sub", left, left.with(whole))
            }
            _ => None,
        }
    }

    pub(super) fn times(&mut self, word: Reg, factor: i64) -> Option<Reg> {
        if factor > 0 && factor.count_ones() == 1 {
            return self.b.update(None, Shl, word, &[Immediate(factor.trailing_zeros().into())]);
        }
        self.b.op(Imul, word.bank, &[word.into(), Immediate(factor)]).or_else(|| {
            let factor = self.b.word(Bank::Word64, factor)?;
            self.b.update(None, Imul, word, &[factor.into()])
        })
    }

    /// A word, as an immediate if it is a small constant.
    pub(super) fn register_or_immediate(&mut self, value: Value) -> Option<Operand> {
        let small = self.known_integer(value).filter(|&constant| i32::try_from(constant).is_ok());
        small.map(Immediate).or_else(|| Some(self.value(value)?.reg.into()))
    }
}
