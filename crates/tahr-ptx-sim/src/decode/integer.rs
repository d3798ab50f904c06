//! Integer arithmetic.

use super::{Decoder, formula};
use crate::error::Result;
use crate::program::{Action, Operand, Reduction};
use crate::types::{Kind, Type};

const S32: Type = Type { kind: Kind::Signed, bits: 32 };

fn is_arithmetic(ty: Type) -> bool {
    ty.is_integer() && ty.bits >= 16
}

/// The whole product's bits from `shift` up.
#[inline]
fn product(ty: Type, a: u64, b: u64, shift: u32) -> u64 {
    (ty.number(a).wrapping_mul(ty.number(b)) >> shift) as u64
}

impl Decoder<'_, '_> {
    pub(super) fn integer_arithmetic(&mut self) -> Result<Action> {
        if let Some(kind) = self.take_from(&[("s16x2", Kind::Signed), ("u16x2", Kind::Unsigned)]) {
            return self.pair_arithmetic(Type { kind, bits: 16 });
        }
        let ty = self.ty(is_arithmetic)?;
        let n = move |value| ty.number(value);
        let saturates = matches!(self.name, "add" | "sub") && ty == S32 && self.take("sat");
        let (count, formula) = match self.name {
            "add" if saturates => (2, formula(move |[a, b, ..]| ty.saturate(n(a) + n(b)))),
            "sub" if saturates => (2, formula(move |[a, b, ..]| ty.saturate(n(a) - n(b)))),
            "add" => (2, formula(|[a, b, ..]| a.wrapping_add(b))),
            "sub" => (2, formula(|[a, b, ..]| a.wrapping_sub(b))),
            // PTX leaves the result of a division by zero open, and does not trap.
            "div" => (2, formula(move |[a, b, ..]| n(a).checked_div(n(b)).unwrap_or(-1) as u64)),
            "rem" => (2, formula(move |[a, b, ..]| n(a).checked_rem(n(b)).unwrap_or(-1) as u64)),
            "min" | "max" => {
                let floor = if ty == S32 && self.take("relu") { 0 } else { i128::MIN };
                let pick = if self.name == "min" { i128::min } else { i128::max };
                (2, formula(move |[a, b, ..]| pick(n(a), n(b)).max(floor) as u64))
            }
            "abs" if ty.is_signed() => (1, formula(move |[a, ..]| n(a).unsigned_abs() as u64)),
            "neg" if ty.is_signed() => (1, formula(|[a, ..]| a.wrapping_neg())),
            "sad" => (3, formula(move |[a, b, c, _]| (n(a).abs_diff(n(b)) as u64).wrapping_add(c))),
            _ => return Err(self.unknown()),
        };
        self.compute(ty, &[ty; 3][..count], formula)
    }

    fn pair_arithmetic(&mut self, half: Type) -> Result<Action> {
        let named = Reduction::NAMES.iter().find(|entry| entry.0 == self.name);
        let &(_, operation) = named.ok_or_else(|| self.unknown())?;
        let floor = if half.is_signed() && operation != Reduction::Add && self.take("relu") { 0 } else { i128::MIN };
        let one = move |a, b| half.number(operation.apply(half, a, b)).max(floor) as u64 & half.mask();
        self.compute(Type::B32, &[Type::B32; 2], formula(move |[a, b, ..]| one(a, b) | one(a >> 16, b >> 16) << 16))
    }

    pub(super) fn multiply(&mut self) -> Result<Action> {
        let (adds, narrow) = (self.name.starts_with("mad"), self.name.ends_with("24"));
        let part = self.need(&["lo", "hi", "wide"])?;
        let ty = self.ty(|ty| is_arithmetic(ty) && (!narrow || ty.bits == 32) && (part != "wide" || ty.bits < 64))?;
        let result = Type { bits: if part == "wide" { ty.bits * 2 } else { ty.bits }, ..ty };
        let (factor, high) = if narrow { (Type { bits: 24, ..ty }, 16) } else { (ty, ty.bits) };
        let shift = if part == "hi" { high } else { 0 };
        // Without a third operand, its row holds whatever came before.
        let addend = if adds { u64::MAX } else { 0 };
        let formula = if adds && part == "hi" && ty == S32 && self.take("sat") {
            formula(move |[a, b, c, _]| ty.saturate(ty.number(product(factor, a, b, shift)) + ty.number(c)))
        } else if shift == 0 {
            formula(move |[a, b, c, _]| factor.extend(a).wrapping_mul(factor.extend(b)).wrapping_add(c & addend))
        } else {
            formula(move |[a, b, c, _]| product(factor, a, b, shift).wrapping_add(c & addend))
        };
        self.compute(result, &[ty, ty, result][..2 + usize::from(adds)], formula)
    }

    /// Additions and subtractions that read or write the carry flag.
    pub(super) fn with_carry(&mut self) -> Result<Action> {
        let (operation, reads_carry) = (&self.name[..3], self.name.len() == 4);
        let ty = self.ty(|ty| ty.is_integer() && ty.bits >= 32)?;
        let (multiplies, subtracts) = (operation == "mad", operation == "sub");
        let shift = if multiplies && self.need(&["lo", "hi"])? == "hi" { ty.bits } else { 0 };
        let count = 2 + usize::from(multiplies);
        self.count(1 + count)?;

        let flag = self.hidden_register("<carry>", Type::PREDICATE)?;
        let mut operands = self.inputs(1, &[ty; 3][..count])?;
        operands.resize(3, Operand::Immediate(0));
        operands.push(if reads_carry { Operand::Register(flag.index) } else { Operand::Immediate(0) });
        let total = move |[a, b, c, carry]: [u64; 4]| {
            let (a, b) = if multiplies { (product(ty, a, b, shift) & ty.mask(), c) } else { (a, b) };
            let b = i128::from(b) + i128::from(carry);
            i128::from(a) + if subtracts { -b } else { b }
        };
        let mut results = vec![(self.target(0, ty)?, formula(move |inputs| total(inputs) as u64))];
        if self.take("cc") {
            results.push((flag, formula(move |inputs| (total(inputs) >> ty.bits) as u64)));
        }
        Ok(Action::Compute { operands, results })
    }

    pub(super) fn dot_product(&mut self) -> Result<Action> {
        let count = if self.name == "dp4a" { 4 } else { 2 };
        let first_byte = if count == 2 && self.need(&["lo", "hi"])? == "hi" { 2 } else { 0 };
        let is_word = |ty: Type| ty.is_integer() && ty.bits == 32;
        let (left, right) = (self.ty(is_word)?, self.ty(is_word)?);
        let (part, byte) = (Type { bits: 32 / count, ..left }, Type { bits: 8, ..right });
        let term = move |a: u64, b: u64, index| {
            part.extend(a >> (index * part.bits)).wrapping_mul(byte.extend(b >> (8 * (first_byte + index))))
        };
        let sum = formula(move |[a, b, c, _]| (0..count).fold(c, |sum, index| sum.wrapping_add(term(a, b, index))));
        self.compute(left, &[left, right, left], sum)
    }
}
