//! Mends what Cranelift's optimiser leaves slow in loops.
//!
//! It does not reassociate addresses, it makes float constants anew in every block, and it puts each computation just
//! before its first use, so that all loads of an unrolled loop come first and spill. These passes run after it, and
//! the code generator then keeps their order.

mod addresses;
mod constants;
mod demote;
mod hoist;
mod schedule;

pub(crate) use constants::copy_constants_to_users;
use cranelift_codegen::Context;
use cranelift_codegen::ir::{Function, Inst, Opcode};
pub(crate) use demote::demote_to_frame;
use hoist::Hoister;

pub(crate) fn tune(context: &mut Context) {
    context.flowgraph();
    context.compute_loop_analysis();
    let Context { func: function, domtree: tree, loop_analysis: loops, .. } = context;
    let mut hoister = Hoister::new(function, tree, loops);
    for &block in tree.cfg_rpo().filter(|&&block| loops.innermost_loop(block).is_some()) {
        let instructions: Vec<_> = hoister.function.layout.block_insts(block).collect();
        for instruction in instructions {
            match hoister.function.dfg.insts[instruction].opcode() {
                Opcode::Load | Opcode::Store => addresses::rebuild(&mut hoister, instruction),
                Opcode::F32const | Opcode::F64const | Opcode::Vconst => hoister.lift_constant(instruction),
                _ => {}
            }
        }
    }
    schedule::remove_unused(function, tree);
    for &block in tree.cfg_rpo() {
        schedule::consume_early(function, block);
    }
}

/// Whether an instruction does nothing but compute its results.
fn is_pure(function: &Function, instruction: Inst) -> bool {
    let opcode = function.dfg.insts[instruction].opcode();
    let touches_memory = opcode.can_load() || opcode.can_store() || opcode.is_call();
    !(touches_memory || opcode.can_trap() || opcode.other_side_effects() || opcode.is_terminator())
}
