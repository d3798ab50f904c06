//! Finding loops.

use tahr_dialects::affine::For;
use tahr_ir::{Block, Ir, Op, Step, Walk};

use crate::analysis::is_fallback;
use crate::queries::heights;

/// The most levels of regions in a nest that is analysed. Of a deeper one, the inner levels are taken.
pub(super) const DEEPEST_NEST: usize = 16;

/// The ops of a block without its terminator.
pub(super) fn body_ops(ir: &Ir, block: Block) -> Vec<Op> {
    block.ops(ir).filter(|op| op.next(ir).is_some()).collect()
}

/// The loops inside `root` that lie in no other such loop.
pub(super) fn outermost_loops(ir: &Ir, root: Op) -> Vec<For> {
    let heights = heights(ir, root);
    let (mut walk, mut found) = (Walk::new(root), Vec::new());
    while let Some(step) = walk.next(ir) {
        if let Step::Enter(op) = step
            && let Some(op) = op.cast::<For>(ir).filter(|_| op != root && heights[&op] <= DEEPEST_NEST)
        {
            found.push(op);
            walk.skip_children();
        }
    }
    found
}

/// `root` if it is a loop, and all loops inside it, each after those that it holds.
pub(super) fn loops_from_inside(ir: &Ir, root: Op) -> Vec<For> {
    root.walk_post_order(ir).filter_map(|op| op.cast(ir)).collect()
}

pub(super) fn holds_loops(ir: &Ir, op: For) -> bool {
    op.region(ir).walk(ir).any(|inner| inner.is::<For>(ir))
}

/// The outermost loops, but for those that run only if memrefs overlap.
pub(super) fn nests_to_reorder(ir: &Ir, root: Op) -> Vec<For> {
    outermost_loops(ir, root).into_iter().filter(|op| !is_fallback(ir, **op)).collect()
}
