//! Splats, single lanes and reductions.

use iced_x86::Mnemonic::{self, *};
use tahr_dialects::llvm;
use tahr_ir::{Op, Type, Value};

use super::float::arithmetic;
use super::{Selector, Val, bank, by_width, is_word};
use crate::emit::Shape;
use crate::translate::{extremum, relaxed};
use crate::wide::code::Operand::Immediate;
use crate::wide::code::{Bank, Reg};

pub(super) fn broadcaster(shape: Shape) -> Mnemonic {
    by_width(shape, [Vpbroadcastd, Vpbroadcastq])
}

impl Selector<'_> {
    /// The number that a shuffle puts in every lane.
    pub(super) fn splatted(&self, op: Op) -> Option<Value> {
        let ir = self.ir;
        let picks = op.cast::<llvm::ShuffleVector>(ir)?.attr(ir, "mask")?.as_dense_array(Type::i32())?;
        let &[_, scalar, lane] = op.operand(ir, 0).defined_by::<llvm::InsertElement>(ir)?.operands(ir) else {
            return None;
        };
        let is_splat = self.known_bits(lane) == Some(0) && picks.iter().all(|&pick| pick == 0);
        is_splat.then_some(scalar)
    }

    fn splat(&mut self, scalar: Value, shape: Shape) -> Option<Reg> {
        let mut source = self.register_or_memory(scalar)?;
        if shape.lanes == 1 {
            return Some(self.value(scalar)?.reg);
        }
        if !shape.element.is_float() && self.in_memory(scalar).is_none() {
            source = self.b.op(by_width(shape, [Vmovd, Vmovq]), Bank::Xmm, &[source])?.into();
        }
        self.b.op(broadcaster(shape), bank(shape), &[source])
    }

    pub(super) fn lane_op(&mut self, op: Op, name: &str, shape: Shape) -> Option<Reg> {
        let operands = op.operands(self.ir);
        if name == "shufflevector" {
            // Only what the nest's own ops use can be an input: a rotated loop around it passes on nothing else.
            self.nest.definition(operands[0], self.ir)?;
            return self.splat(self.splatted(op)?, shape);
        }
        let vector = self.value(operands[0]).filter(|vector| vector.shape.lanes > 1)?;
        let lane = self.known_bits(*operands.last()?).filter(|&lane| lane < vector.shape.lanes.into())?;
        if name == "extractelement" {
            return Some(self.lane(vector, lane as u32)?.reg);
        }
        let (mask, all) = (self.constant_mask(shape, |it| it as u64 == lane)?, self.splat(operands[1], shape)?);
        self.blend(mask, vector.with(all), vector)
    }

    /// The lower half of a vector. If that is one integer, it leaves the vector register.
    fn lower_half(&mut self, vector: Val) -> Option<Val> {
        let shape = vector.shape.with_lanes(vector.shape.lanes / 2);
        let reg = match is_word(shape) {
            true => self.b.op(by_width(shape, [Vmovd, Vmovq]), bank(shape), &[vector.reg.into()])?,
            false => vector.reg.viewed_as(bank(shape)),
        };
        Some(Val { reg, shape })
    }

    pub(super) fn upper_half(&mut self, vector: Val) -> Option<Val> {
        let (mnemonic, choice) = match vector.shape.bits() {
            512 => (Vextractf64x4, 1),
            256 => (if self.has_mask_registers() { Vextractf32x4 } else { Vextractf128 }, 1),
            128 => (Vpermilps, 0b11_10_11_10),
            _ => (Vpermilps, 0b01_01_01_01),
        };
        let moved =
            self.b.op(mnemonic, Bank::vector(vector.shape.bits() / 2), &[vector.reg.into(), Immediate(choice)])?;
        self.lower_half(vector.with(moved))
    }

    fn lane(&mut self, mut vector: Val, lane: u32) -> Option<Val> {
        while vector.shape.lanes > 1 {
            let is_upper = lane & (vector.shape.lanes / 2) != 0;
            vector = if is_upper { self.upper_half(vector) } else { self.lower_half(vector) }?;
        }
        Some(vector)
    }

    /// Combines the lanes in the same order as the translation for Cranelift does, so that both give the same bits.
    pub(super) fn reduction(&mut self, op: Op, kind: &str) -> Option<Reg> {
        let (relaxed, (&vector, start)) = (relaxed(op, self.ir), op.operands(self.ir).split_last()?);
        let (mut vector, start) = (self.value(vector)?, start.first().map(|&start| self.value(start)));
        let combine = |selector: &mut Self, left: Val, right: Val| {
            Some(left.with(match (extremum(kind), arithmetic(kind, left.shape)) {
                (Some(kind), _) => selector.extremum(kind, relaxed, left, right)?,
                (_, Some(mnemonic)) => selector.b.op(mnemonic, left.reg.bank, &[left.reg.into(), right.reg.into()])?,
                _ if left.shape == Shape::BOOL => return None,
                _ => selector.combine_integers(kind, left, right)?,
            }))
        };
        if arithmetic(kind, vector.shape).is_some() && !relaxed.reassociate {
            let next = |so_far, lane| self.lane(vector, lane).and_then(|lane| combine(self, so_far, lane));
            return Some((0..vector.shape.lanes).try_fold(start??, next)?.reg);
        }
        while vector.shape.lanes > 1 {
            let (low, high) = (self.lower_half(vector)?, self.upper_half(vector)?);
            vector = combine(self, low, high)?;
        }
        Some(start.map_or(Some(vector), |start| combine(self, start?, vector))?.reg)
    }
}
