//! The `vp` intrinsics, which act on the lanes that a mask has set and that lie before a given length.

use cranelift_codegen::ir::Opcode;
use tahr_ir::Op;

use super::vectors::{consecutive, require};
use super::{Outcome, Translator, nothing, one};
use crate::emit::Val;

/// The address of each lane, `step` bytes after that of the one before.
fn strided<'e>(address: Val<'e>, step: Val<'e>, lanes: u32) -> impl Iterator<Item = Val<'e>> {
    (0..lanes).map(move |lane| address + step.resize(64, true) * i64::from(lane))
}

impl<'e> Translator<'e> {
    pub(super) fn predicated(&mut self, op: Op, kind: &str) -> Outcome<'e> {
        let operands: Vec<_> = (0..op.operands(self.ir).len()).map(|position| self.operand(op, position)).collect();
        let (mask, data, length) = match (kind, &operands[..]) {
            ("select" | "merge", [mask, data @ .., length]) | (_, [data @ .., mask, length]) => (*mask, data, *length),
            _ => return Ok(None),
        };
        let lanes = mask.shape.lanes;
        let mut types = op.operands(self.ir).iter().chain(op.results(self.ir)).map(|value| value.ty(self.ir));
        require(types.all(|ty| ty.element_count().is_none_or(|count| count == i64::from(lanes))))?;
        let active = mask & self.first_lanes(length, mask.shape);
        let zeros = || self.result_shape(op).map(|shape| self.emitter.uniform(shape, &[]));
        match (kind, data) {
            ("load", &[address]) => return one(active.gather(consecutive(address, zeros()?.shape), zeros()?)),
            ("strided.load", &[address, step]) => return one(active.gather(strided(address, step, lanes), zeros()?)),
            ("store", &[vector, address]) => active.scatter(consecutive(address, vector.shape), vector),
            ("strided.store", &[vector, address, step]) => active.scatter(strided(address, step, lanes), vector),
            _ => {
                require(data.iter().all(|operand| operand.shape.element == data[0].shape.element))?;
                return self.predicated_arithmetic(op, kind, data, (mask, active));
            }
        }
        nothing()
    }

    /// The lanes that are not active have no defined result, so they are computed like the others where that is safe.
    fn predicated_arithmetic(
        &mut self,
        op: Op,
        kind: &str,
        data: &[Val<'e>],
        (mask, active): (Val<'e>, Val<'e>),
    ) -> Outcome<'e> {
        let divide = |opcode| one(data[0].divide(opcode, active.select(data[1], data[1].int(1))));
        match (kind, data) {
            ("select", &[chosen, otherwise]) => one(mask.select(chosen, otherwise)),
            ("merge", &[chosen, otherwise]) => one(active.select(chosen, otherwise)),
            ("udiv", _) => divide(Opcode::Udiv),
            ("sdiv", _) => divide(Opcode::Sdiv),
            ("urem", _) => divide(Opcode::Urem),
            ("srem", _) => divide(Opcode::Srem),
            (_, &[start, vector]) if let Some(kind) = kind.strip_prefix("reduce.") => {
                let neutral = match kind {
                    "add" | "xor" => vector.int(0),
                    "mul" => vector.int(1),
                    "fadd" => vector.float(-0.0),
                    "fmul" => vector.float(1.0),
                    _ => start.splat(vector.shape),
                };
                self.reduction(op, kind, Some(start), active.select(vector, neutral)).map_or(Ok(None), one)
            }
            _ => {
                let families = [Self::integer, Self::float, Self::cast];
                families.into_iter().find_map(|family| family(self, op, kind).transpose()).transpose()
            }
        }
    }
}
