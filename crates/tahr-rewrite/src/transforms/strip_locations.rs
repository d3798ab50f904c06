//! Forgetting where everything came from.

use tahr_ir::{Location, Op, Value};

use crate::PassDef;

/// Gives every op and block argument the unknown location.
pub static STRIP_DEBUGINFO: PassDef = PassDef::new("strip-debuginfo", "Makes every location unknown", |job| {
    let ir = &mut *job.ir;
    let ops: Vec<Op> = job.root.walk(ir).collect();
    let blocks = ops.iter().flat_map(|op| op.regions(ir)).flat_map(|region| region.blocks(ir));
    let arguments: Vec<Value> = blocks.flat_map(|block| block.arguments(ir)).copied().collect();
    ops.into_iter().for_each(|op| ir.set_location(op, Location::unknown()));
    arguments.into_iter().for_each(|argument| ir.set_argument_location(argument, Location::unknown()));
    Ok(())
});
