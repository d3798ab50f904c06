//! The order of instructions within a block.

use cranelift_codegen::dominator_tree::DominatorTree;
use cranelift_codegen::entity::EntitySet;
use cranelift_codegen::ir::{Block, Function, Inst};
use rustc_hash::FxHashMap;

use super::is_pure;

/// Removes the pure instructions that nothing uses. In post-order every use comes before its definition.
pub(super) fn remove_unused(function: &mut Function, tree: &DominatorTree) {
    let mut used = EntitySet::with_capacity(function.dfg.num_values());
    for &block in tree.cfg_postorder() {
        let mut next = function.layout.last_inst(block);
        while let Some(instruction) = next {
            next = function.layout.prev_inst(instruction);
            let is_needed = function.dfg.inst_results(instruction).iter().any(|&result| used.contains(result));
            if is_needed || !is_pure(function, instruction) {
                function.dfg.inst_values(instruction).for_each(|operand| _ = used.insert(operand));
            } else {
                function.layout.remove_inst(instruction);
            }
        }
    }
}

/// Moves each float or vector computation up to its last operand, so that a loaded value is used before the next load.
pub(super) fn consume_early(function: &mut Function, block: Block) {
    let (mut order, mut anchors) = (Vec::new(), FxHashMap::<Inst, usize>::default());
    for (position, instruction) in function.layout.block_insts(block).enumerate() {
        let dfg = &function.dfg;
        let in_float_register = dfg.inst_results(instruction).iter().all(|&result| !dfg.value_type(result).is_int());
        let operands =
            dfg.inst_args(instruction).iter().filter_map(|&value| anchors.get(&dfg.value_def(value).inst()?));
        let moves = in_float_register && is_pure(function, instruction);
        let anchor = operands.max().copied().filter(|_| moves).unwrap_or(position);
        anchors.insert(instruction, anchor);
        order.push((anchor, instruction));
    }
    if !order.is_sorted_by_key(|entry| entry.0) {
        order.sort_by_key(|entry| entry.0);
        order.iter().for_each(|&(_, instruction)| function.layout.remove_inst(instruction));
        order.iter().for_each(|&(_, instruction)| function.layout.append_inst(instruction, block));
    }
}
