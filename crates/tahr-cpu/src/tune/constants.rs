//! Keeps constants from living through a whole function that is not optimised.
//!
//! `--canonicalize` gathers them at the top. The register allocator then takes their number times that of the blocks.

use cranelift_codegen::ir::{Function, Opcode, Value};
use rustc_hash::FxHashMap;

/// Gives each block its own copy of the constants that it uses. The code generator drops those that are left unused.
pub(crate) fn copy_constants_to_users(function: &mut Function) {
    let (dfg, layout) = (&mut function.stencil.dfg, &mut function.stencil.layout);
    for block in layout.blocks().collect::<Vec<_>>() {
        let mut copies = FxHashMap::<Value, Value>::default();
        for user in layout.block_insts(block).collect::<Vec<_>>() {
            let mut values: Vec<_> = dfg.inst_values(user).collect();
            for value in &mut values {
                let Some(source) = dfg.value_def(*value).inst() else { continue };
                let is_constant = matches!(
                    dfg.insts[source].opcode(),
                    Opcode::Iconst | Opcode::F32const | Opcode::F64const | Opcode::Vconst
                );
                if is_constant && layout.inst_block(source) != Some(block) {
                    *value = *copies.entry(*value).or_insert_with(|| {
                        let copy = dfg.clone_inst(source);
                        layout.insert_inst(copy, user);
                        dfg.first_result(copy)
                    });
                }
            }
            dfg.overwrite_inst_values(user, values.into_iter());
        }
    }
}
