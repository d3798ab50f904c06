//! Small questions about ops that several passes ask.

use rustc_hash::FxHashMap;
use tahr_dialects::memref;
use tahr_dialects::mixed::{self, Mixed};
use tahr_ir::{Block, DYNAMIC, Ir, Op, Value};

/// The body of a loop.
pub(crate) fn body_of(ir: &Ir, op: Op) -> Block {
    op.regions(ir)[0].entry(ir).expect("a loop that verifies has a body")
}

/// How many levels of regions `root` and each op in it have. An op that holds no other has no entry.
pub(crate) fn heights(ir: &Ir, root: Op) -> FxHashMap<Op, usize> {
    let mut heights = FxHashMap::<Op, usize>::default();
    for op in root.walk_post_order(ir) {
        let own = heights.get(&op).copied().unwrap_or(0);
        if let Some(parent) = op.parent(ir) {
            let height = heights.entry(parent).or_default();
            *height = (*height).max(own + 1);
        }
    }
    heights
}

/// The size of a memref, if its type or its allocation tells.
pub(crate) fn size_of(ir: &Ir, memref: Value, axis: usize) -> Option<Mixed> {
    let shape = memref.ty(ir).shape()?;
    if *shape.get(axis)? != DYNAMIC {
        return Some(Mixed::Static(shape[axis]));
    }
    let maker = memref.op(ir).filter(|op| op.is::<memref::Alloc>(ir) || op.is::<memref::Alloca>(ir))?;
    Some(Mixed::Dynamic(maker.operand(ir, mixed::dynamic_count(&shape[..axis]))))
}
