//! Float arithmetic, on numbers and on vectors.

use iced_x86::Mnemonic::{self, *};
use tahr_dialects::llvm::{FCmpPredicate, FNeg};
use tahr_ir::{Op, Value};

use super::{Selector, Val, by_width};
use crate::emit::{Extremum, Relaxed, Shape};
use crate::translate::{extremum, relaxed};
use crate::wide::code::{Operand, Reg};

/// Of the instructions for `f32`, `f64` and vectors of them, the one for `shape`.
pub(super) fn for_floats(shape: Shape, [single, double, singles, doubles]: [Mnemonic; 4]) -> Mnemonic {
    by_width(shape, if shape.lanes == 1 { [single, double] } else { [singles, doubles] })
}

pub(super) fn arithmetic(name: &str, shape: Shape) -> Option<Mnemonic> {
    let choices = match name {
        "fadd" => [Vaddss, Vaddsd, Vaddps, Vaddpd],
        "fsub" => [Vsubss, Vsubsd, Vsubps, Vsubpd],
        "fmul" => [Vmulss, Vmulsd, Vmulps, Vmulpd],
        "fdiv" => [Vdivss, Vdivsd, Vdivps, Vdivpd],
        _ => return None,
    };
    Some(for_floats(shape, choices))
}

/// x86's own minimum or maximum, which gives its second operand for two zeros, or if either is a NaN.
fn native(kind: Extremum, shape: Shape) -> Mnemonic {
    for_floats(shape, if kind.greatest { [Vmaxss, Vmaxsd, Vmaxps, Vmaxpd] } else { [Vminss, Vminsd, Vminps, Vminpd] })
}

impl Selector<'_> {
    pub(super) fn float_op(&mut self, op: Op, name: &str) -> Option<Reg> {
        let (operands, shape) = (op.operands(self.ir), self.shape(op.result(self.ir))?);
        let sign = 1 << (shape.width() - 1);
        match (name, operands) {
            ("fneg", &[value]) => self.bitwise(Vxorps, value, sign),
            ("fabs", &[value]) => self.bitwise(Vandps, value, sign - 1),
            ("copysign", &[magnitude, signed]) => {
                let (magnitude, sign) =
                    (self.bitwise(Vandps, magnitude, sign - 1)?, self.bitwise(Vandps, signed, sign)?);
                self.b.op(Vorps, sign.bank, &[magnitude.into(), sign.into()])
            }
            ("sqrt", &[value]) => self.unary(for_floats(shape, [Vsqrtss, Vsqrtsd, Vsqrtps, Vsqrtpd]), value, None),
            (_, &[value]) => {
                let direction = ["roundeven", "floor", "ceil", "trunc"].iter().position(|&known| known == name)?;
                let choices = match self.has_mask_registers() {
                    true => [Vrndscaless, Vrndscalesd, Vrndscaleps, Vrndscalepd],
                    false => [Vroundss, Vroundsd, Vroundps, Vroundpd],
                };
                self.unary(for_floats(shape, choices), value, Some(direction as i64))
            }
            ("fma" | "fmuladd", &[left, right, addend]) => {
                let negated = self.nest.definition(left, self.ir).filter(|op| op.is::<FNeg>(self.ir));
                let left = negated.map_or(left, |negation| negation.operand(self.ir, 0));
                let (factors, addend) = (self.pair(left, right, true)?, self.value(addend)?);
                let fused = match negated {
                    Some(_) => for_floats(shape, [Vfnmadd231ss, Vfnmadd231sd, Vfnmadd231ps, Vfnmadd231pd]),
                    None => for_floats(shape, [Vfmadd231ss, Vfmadd231sd, Vfmadd231ps, Vfmadd231pd]),
                };
                self.b.update(None, fused, addend.reg, &factors)
            }
            (_, &[left, right]) => match extremum(name) {
                Some(kind) => self.extremum_op(kind, relaxed(op, self.ir), left, right),
                None => {
                    let (mnemonic, commutes) = (arithmetic(name, shape)?, matches!(name, "fadd" | "fmul"));
                    let operands = self.pair(left, right, commutes)?;
                    self.b.op(mnemonic, super::bank(shape), &operands)
                }
            },
            _ => None,
        }
    }

    /// Two operands, of which the second may be in memory.
    fn pair(&mut self, left: Value, right: Value, commutes: bool) -> Option<[Operand; 2]> {
        let (left, right) = if commutes && self.in_memory(left).is_some() { (right, left) } else { (left, right) };
        Some([self.value(left)?.reg.into(), self.register_or_memory(right)?])
    }

    fn bitwise(&mut self, mnemonic: Mnemonic, value: Value, bits: u64) -> Option<Reg> {
        let value = self.value(value)?;
        let bits = self.constant(value.shape, &[bits])?;
        self.b.op(mnemonic, value.reg.bank, &[value.reg.into(), bits.reg.into()])
    }

    /// The form for one number takes the rest of its register from a further operand.
    fn unary(&mut self, mnemonic: Mnemonic, value: Value, mode: Option<i64>) -> Option<Reg> {
        let value = self.value(value)?;
        let sources = std::iter::repeat_n(value.reg.into(), if value.shape.lanes == 1 { 2 } else { 1 });
        self.b.op(mnemonic, value.reg.bank, &sources.chain(mode.map(Operand::Immediate)).collect::<Vec<_>>())
    }

    /// A constant that is no NaN saves most of the work.
    fn extremum_op(&mut self, kind: Extremum, relaxed: Relaxed, left: Value, right: Value) -> Option<Reg> {
        let (varying, fixed) = if self.known_bits(left).is_some() { (right, left) } else { (left, right) };
        let (bits, fixed_value) = (self.known_bits(fixed), self.value(fixed)?);
        let (shape, bank) = (fixed_value.shape, fixed_value.reg.bank);
        let number = |bits| if shape.width() == 32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) };
        let is_plain = |number: f64| !number.is_nan() && (number != 0.0 || relaxed.no_signed_zeros);
        if bits.map(number).is_some_and(is_plain) {
            let operands =
                if kind.skips_nan { self.pair(varying, fixed, false) } else { self.pair(fixed, varying, false) };
            return self.b.op(native(kind, shape), bank, &operands?);
        }
        let varying = self.value(varying)?;
        if bits == Some(0) && kind.greatest {
            let predicate = if kind.skips_nan { FCmpPredicate::Ogt } else { FCmpPredicate::Ugt };
            let is_kept = self.compare_floats(predicate, varying, fixed_value)?;
            return self.blend(is_kept, varying, fixed_value);
        }
        self.extremum(kind, relaxed, varying, fixed_value)
    }

    pub(super) fn extremum(&mut self, kind: Extremum, relaxed: Relaxed, left: Val, right: Val) -> Option<Reg> {
        let (shape, bank, both) = (left.shape, left.reg.bank, [left.reg.into(), right.reg.into()]);
        let mut ordinary = self.b.op(native(kind, shape), bank, &both)?;
        if !relaxed.no_signed_zeros {
            let swapped = self.b.op(native(kind, shape), bank, &[both[1], both[0]])?;
            ordinary =
                self.b.op(if kind.greatest { Vandps } else { Vorps }, bank, &[ordinary.into(), swapped.into()])?;
        }
        if relaxed.no_nans {
            Some(ordinary)
        } else if kind.skips_nan {
            let right_is_nan = self.compare_floats(FCmpPredicate::Uno, right, right)?;
            let unless_left_is = self.blend(right_is_nan, left, left.with(ordinary))?;
            let left_is_nan = self.compare_floats(FCmpPredicate::Uno, left, left)?;
            self.blend(left_is_nan, right, left.with(unless_left_is))
        } else {
            let either_is_nan = self.compare_floats(FCmpPredicate::Uno, left, right)?;
            let nan = self.b.op(arithmetic("fadd", shape)?, bank, &both)?;
            self.blend(either_is_nan, left.with(nan), left.with(ordinary))
        }
    }
}
