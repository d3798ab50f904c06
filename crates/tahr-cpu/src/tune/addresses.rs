//! Rewrites an address in a loop as invariant part, plus scaled index, plus constant: one addressing mode.
//!
//! Addresses wrap at 64 bits, so the sum may be taken apart and put together in any order.

use cranelift_codegen::ir::{DataFlowGraph, Inst, InstructionData, Opcode, Value};
use smallvec::SmallVec;

use super::Hoister;

/// The most instructions of one address that are looked through.
const BUDGET: usize = 32;

/// A constant, and values that each have a factor.
#[derive(Default)]
struct Sum {
    constant: i64,
    terms: SmallVec<[(Value, i64); 6]>,
}

fn definition(dfg: &DataFlowGraph, value: Value) -> Option<InstructionData> {
    dfg.value_def(value).inst().map(|instruction| dfg.insts[instruction])
}

fn constant(dfg: &DataFlowGraph, value: Value) -> Option<i64> {
    match definition(dfg, value)? {
        InstructionData::UnaryImm { opcode: Opcode::Iconst, imm } => Some(imm.bits()),
        _ => None,
    }
}

/// The one or two values, with their factors, that `value` is the sum of.
fn summands(dfg: &DataFlowGraph, value: Value) -> Option<SmallVec<[(Value, i64); 2]>> {
    let InstructionData::Binary { opcode, args: [left, right] } = definition(dfg, value)? else { return None };
    Some(SmallVec::from_slice(&match opcode {
        Opcode::Iadd => vec![(left, 1), (right, 1)],
        Opcode::Isub => vec![(left, 1), (right, -1)],
        Opcode::Imul => vec![(left, constant(dfg, right)?)],
        Opcode::Ishl => vec![(left, 1 << (constant(dfg, right)? & 63))],
        _ => return None,
    }))
}

impl Sum {
    fn of(dfg: &DataFlowGraph, address: Value) -> Self {
        let (mut sum, mut pending, mut steps) = (Self::default(), vec![(address, 1i64)], 0..BUDGET);
        while let Some((value, factor)) = pending.pop() {
            if let Some(constant) = constant(dfg, value) {
                sum.constant = sum.constant.wrapping_add(constant.wrapping_mul(factor));
            } else if let Some(summands) = summands(dfg, value).filter(|_| steps.next().is_some()) {
                pending.extend(summands.into_iter().map(|(inner, scale)| (inner, factor.wrapping_mul(scale))));
            } else if let Some(term) = sum.terms.iter_mut().find(|term| term.0 == value) {
                term.1 = term.1.wrapping_add(factor);
            } else {
                sum.terms.push((value, factor));
            }
        }
        sum.terms.retain(|term| term.1 != 0);
        sum
    }
}

/// Rewrites the address of a load or a store.
pub(super) fn rebuild(hoister: &mut Hoister, access: Inst) {
    let (address, offset) = match hoister.function.dfg.insts[access] {
        InstructionData::Load { arg: address, offset, .. }
        | InstructionData::Store { args: [_, address], offset, .. } => (address, offset),
        _ => return,
    };
    let mut sum = Sum::of(&hoister.function.dfg, address);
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
