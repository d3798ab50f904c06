//! Rewrites an address in a loop as invariant part, plus scaled index, plus constant: one addressing mode.

use cranelift_codegen::ir::{DataFlowGraph, Inst, InstructionData, Opcode, Value};

use super::Hoister;
use crate::sum::{Sum, Summands};

fn definition(dfg: &DataFlowGraph, value: Value) -> Option<InstructionData> {
    dfg.value_def(value).inst().map(|instruction| dfg.insts[instruction])
}

fn constant(dfg: &DataFlowGraph, value: Value) -> Option<i64> {
    match definition(dfg, value)? {
        InstructionData::UnaryImm { opcode: Opcode::Iconst, imm } => Some(imm.bits()),
        _ => None,
    }
}

fn summands(dfg: &DataFlowGraph, value: Value) -> Option<Summands<Value>> {
    let InstructionData::Binary { opcode, args: [left, right] } = definition(dfg, value)? else {
        return Some((constant(dfg, value)?, Default::default()));
    };
    let terms = match opcode {
        Opcode::Iadd => vec![(left, 1), (right, 1)],
        Opcode::Isub => vec![(left, 1), (right, -1)],
        Opcode::Imul => vec![(left, constant(dfg, right)?)],
        Opcode::Ishl => vec![(left, 1 << (constant(dfg, right)? & 63))],
        _ => return None,
    };
    Some((0, terms.into()))
}

/// Rewrites the address of a load or a store.
pub(super) fn rebuild(hoister: &mut Hoister, access: Inst) {
    let (address, offset) = match hoister.function.dfg.insts[access] {
        InstructionData::Load { arg: address, offset, .. }
        | InstructionData::Store { args: [_, address], offset, .. } => (address, offset),
        _ => return,
    };
    let mut sum = Sum::of(address, |value| summands(&hoister.function.dfg, value));
    let Ok(new_offset) = i32::try_from(sum.constant.wrapping_add(offset.into())) else { return };
    // The oldest first, so that as much of the sum as can be is known before the loop.
    sum.terms.sort_by_key(|&(value, factor)| (hoister.age(value), factor != 1, value));
    let mut total = None;
    for (value, factor) in sum.terms {
        let scaled = match factor.cast_unsigned().is_power_of_two() {
            _ if factor == 1 => value,
            is_shift => {
                let (opcode, operand) =
                    if is_shift { (Opcode::Ishl, factor.trailing_zeros().into()) } else { (Opcode::Imul, factor) };
                let operand = hoister.constant(operand, access);
                hoister.binary(opcode, [value, operand], access)
            }
        };
        total = Some(total.map_or(scaled, |total| hoister.binary(Opcode::Iadd, [total, scaled], access)));
    }
    if let (
        Some(total),
        InstructionData::Load { arg: address, offset, .. } | InstructionData::Store { args: [_, address], offset, .. },
    ) = (total, &mut hoister.function.dfg.insts[access])
    {
        (*address, *offset) = (total, new_offset.into());
    }
}
