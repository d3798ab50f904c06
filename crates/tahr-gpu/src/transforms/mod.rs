//! The passes that make kernels, and those that prepare them for lowering.

pub(crate) mod async_region;
pub(crate) mod attach_target;
pub(crate) mod map_loops;
pub(crate) mod outline;
pub(crate) mod parallel_loops;
pub(crate) mod sink;

use rustc_hash::FxHashSet;
use tahr_ir::{Ir, Mapping, Op, Value};

use crate::gpu::Launch;

/// The values from outside that the body of a launch uses, each once.
fn captured_values(launch: Launch, ir: &Ir) -> Vec<Value> {
    let mut seen = FxHashSet::<Value>::default();
    for block in launch.walk(ir).flat_map(|op| op.regions(ir)).flat_map(|region| region.blocks(ir)) {
        seen.extend(block.arguments(ir));
        seen.extend(block.ops(ir).flat_map(|op| op.results(ir)));
    }
    let inside = launch.walk_post_order(ir).filter(|&op| op != *launch);
    inside.flat_map(|op| op.operands(ir)).copied().filter(|&value| seen.insert(value)).collect()
}

pub(crate) fn remap_operands(ops: &[Op], ir: &mut Ir, mapping: &Mapping) {
    for &op in ops {
        for position in 0..op.operands(ir).len() {
            if let Some(new) = mapping.get(op.operand(ir, position)) {
                ir.set_operand(op, position, new);
            }
        }
    }
}
