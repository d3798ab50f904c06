//! Making room for the ops that become several blocks.

use tahr_dialects::llvm;
use tahr_dialects::memref::{AllocaScope, AtomicRMW, GenericAtomicRMW, Reshape};
use tahr_ir::{Block, Builder, Ir, Op};
use tahr_rewrite::Converter;

use crate::to_llvm::takes_branches;

fn becomes_blocks(op: Op, ir: &Ir) -> bool {
    op.is::<GenericAtomicRMW>(ir)
        || op.cast::<AtomicRMW>(ir).is_some_and(|update| super::atomic::instruction(update.kind(ir)).is_none())
        || op.cast::<AllocaScope>(ir).is_some_and(|scope| scope.body(ir).single_block(ir).is_none())
        || op.cast::<Reshape>(ir).is_some_and(|reshape| reshape.result(ir).ty(ir).rank().is_none())
}

/// Gives the block up to `op`, which has no terminator yet, and a new one that starts with `op`.
pub(super) fn split_before(op: Op, b: &mut Builder, c: &mut Converter) -> Option<(Block, Block)> {
    let (head, parent) = (op.block(b)?, op.parent(b)?);
    if !takes_branches(op.parent_region(b)?, b) {
        let why =
            format!("becomes several blocks, which '{}' cannot hold; lower that to branches first", parent.name(b));
        return c.fail(op.error(b, why));
    }
    // Cutting off the later ones first, from the end, moves each op twice at most.
    let later = std::iter::successors(op.next(b), |op| op.next(b));
    for next in later.filter(|&next| becomes_blocks(next, b)).collect::<Vec<_>>().into_iter().rev() {
        let rest = b.split_block_before(next);
        llvm::Br::build(&mut b.at_end(head), &[], rest);
    }
    Some((head, b.split_block_before(op)))
}
