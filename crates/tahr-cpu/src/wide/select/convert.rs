//! Casts.

use iced_x86::Mnemonic::*;
use tahr_ir::Value;

use super::float::for_floats;
use super::{Selector, Val, bank, by_width, is_word};
use crate::emit::Shape;
use crate::wide::code::Operand::Immediate;
use crate::wide::code::{Bank, Reg};

impl Selector<'_> {
    pub(super) fn convert(&mut self, name: &str, source: Value, to: Shape) -> Option<Reg> {
        if let (true, "zext" | "sext") = (to.lanes > 1 && self.masks.contains_key(&source), name) {
            let one = self.constant(to, &[if name == "sext" { u64::MAX } else { 1 }])?;
            let (zero, mask) = (self.constant(to, &[0])?, self.mask(source, to)?);
            return self.blend(mask, one, zero);
        }
        let source = self.value(source)?;
        let (from, operand) = (source.shape, source.reg.into());
        let mnemonic = match name {
            "bitcast" if from.bits() != to.bits() => return None,
            "bitcast" if is_word(from) == is_word(to) => return Some(source.reg),
            "bitcast" => return self.b.op(by_width(to, [Vmovd, Vmovq]), bank(to), &[operand]),
            "fpext" | "fptrunc" if from.width() == to.width() => return None,
            "fpext" | "fptrunc" => for_floats(from, [Vcvtss2sd, Vcvtsd2ss, Vcvtps2pd, Vcvtpd2ps]),
            "sitofp" if from.width() == 32 => for_floats(to, [Vcvtsi2ss, Vcvtsi2sd, Vcvtdq2ps, Vcvtdq2pd]),
            "sitofp" if from.width() == 64 => for_floats(to, [Vcvtsi2ss, Vcvtsi2sd, Vcvtqq2ps, Vcvtqq2pd]),
            "sitofp" => return None,
            _ => return self.resize(source, to, name == "sext"),
        };
        if to.lanes > 1 {
            return self.b.op(mnemonic, bank(to), &[operand]);
        }
        let rest = self.constant(to, &[0])?.reg;
        self.b.op(mnemonic, Bank::Xmm, &[rest.into(), operand])
    }

    /// Cuts or extends integers.
    pub(super) fn resize(&mut self, source: Val, to: Shape, signed: bool) -> Option<Reg> {
        let (reg, bank) = (source.reg, bank(to));
        match (source.shape.width(), to.width(), is_word(to)) {
            (from, to, _) if from == to => Some(reg),
            (1, _, true) if signed => self.b.update(None, Neg, reg.viewed_as(bank), &[]),
            (32, 64, true) if signed => self.b.op(Movsxd, bank, &[reg.into()]),
            (_, 1, true) => self.b.update(None, And, reg.viewed_as(bank), &[Immediate(1)]),
            (64, 32, true) => self.b.op(Mov, bank, &[reg.viewed_as(bank).into()]),
            (_, _, true) => Some(reg.viewed_as(bank)),
            (32, 64, false) => self.b.op(if signed { Vpmovsxdq } else { Vpmovzxdq }, bank, &[reg.into()]),
            (64, 32, false) if self.has_mask_registers() => self.b.op(Vpmovqd, bank, &[reg.into()]),
            (64, 32, false) => {
                let high = self.upper_half(source)?.reg;
                self.b.op(Vshufps, bank, &[reg.viewed_as(bank).into(), high.into(), Immediate(0b10_00_10_00)])
            }
            _ => None,
        }
    }
}
