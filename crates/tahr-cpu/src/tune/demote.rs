//! Keeps compile time down where loops nest very deeply.
//!
//! The counter of each loop is live in all loops inside it, so register allocation would take the square of the depth.
//! With every value that leaves its block kept in the frame, nothing is live for long.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::{Function, InstBuilder, StackSlot, StackSlotData, StackSlotKind, Value, ValueDef, types};
use rustc_hash::FxHashMap;

/// Stores `value` in a new slot, right after its definition.
fn save(function: &mut Function, value: Value) -> StackSlot {
    let size = function.dfg.value_type(value).bytes();
    let slot = function.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, size, 3));
    let mut cursor = match function.dfg.value_def(value) {
        ValueDef::Param(block, _) => FuncCursor::new(function).at_first_insertion_point(block),
        definition => FuncCursor::new(function).after_inst(definition.unwrap_inst()),
    };
    cursor.ins().stack_store(types::I64, value, slot, 0);
    slot
}

pub(crate) fn demote_to_frame(function: &mut Function) {
    let layout = &function.layout;
    let users: Vec<_> = layout.blocks().flat_map(|block| layout.block_insts(block)).collect();
    let mut slots = FxHashMap::default();
    for user in users {
        let mut operands: Vec<_> = function.dfg.inst_values(user).collect();
        for operand in &mut operands {
            let home = match function.dfg.value_def(*operand) {
                ValueDef::Param(block, _) => Some(block),
                definition => function.layout.inst_block(definition.unwrap_inst()),
            };
            if home != function.layout.inst_block(user) {
                let slot = *slots.entry(*operand).or_insert_with(|| save(function, *operand));
                let ty = function.dfg.value_type(*operand);
                *operand = FuncCursor::new(function).at_inst(user).ins().stack_load(types::I64, ty, slot, 0);
            }
        }
        function.dfg.overwrite_inst_values(user, operands.into_iter());
    }
}
