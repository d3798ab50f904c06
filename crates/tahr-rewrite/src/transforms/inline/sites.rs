//! Finding a function's calls, and what their places allow.

use rustc_hash::{FxHashMap, FxHashSet};
use tahr_ir::interfaces::{Call, Loop};
use tahr_ir::{Attr, Block, Ir, Op, Region, Traits};

/// A direct call that does not forbid inlining.
pub(super) struct Site {
    pub call: Op,
    pub callee: Attr,
    /// Whether it may run more than once in one call of the function around it.
    pub may_repeat: bool,
    /// Whether its region may have several blocks.
    pub takes_blocks: bool,
}

/// The symbol that `op` calls.
pub(super) fn callee(ir: &Ir, op: Op) -> Option<Attr> {
    (op.interface::<Call>(ir)?.callee)(op, ir)
}

/// At least the blocks of `region` that lie on a cycle: those that a backward edge spans in reverse post-order.
fn blocks_on_cycles(ir: &Ir, region: Region) -> FxHashSet<Block> {
    let order = region.reverse_post_order(ir);
    let rank: FxHashMap<Block, usize> = order.iter().copied().zip(0..).collect();
    let mut earliest_target = usize::MAX;
    let is_spanned = |block: &Block| {
        earliest_target = block.successors(ir).iter().map(|next| rank[next]).fold(earliest_target, usize::min);
        earliest_target <= rank[block]
    };
    order.iter().copied().rev().filter(is_spanned).collect()
}

/// The calls in `function`; those of one block are in order.
pub(super) fn call_sites(ir: &Ir, function: Op) -> Vec<Site> {
    let (mut sites, mut pending) = (Vec::new(), vec![(function, false)]);
    while let Some((parent, may_repeat)) = pending.pop() {
        let def = parent.def(ir);
        let may_repeat = may_repeat || !def.is_registered() || parent.interface::<Loop>(ir).is_some();
        let takes_blocks = def.is_registered()
            && def.terminator.is_none()
            && !parent.has(ir, Traits::SingleBlock)
            && !parent.has(ir, Traits::GraphRegions);
        for &region in parent.regions(ir) {
            let on_cycles = blocks_on_cycles(ir, region);
            for op in region.ops(ir) {
                let may_repeat = may_repeat || op.block(ir).is_some_and(|block| on_cycles.contains(&block));
                if !op.regions(ir).is_empty() && !op.has(ir, Traits::Symbol) && !op.has(ir, Traits::SymbolTable) {
                    pending.push((op, may_repeat));
                }
                let is_plain = || op.attr(ir, "no_inline").is_none() && !op.has(ir, Traits::Terminator);
                if let Some(callee) = callee(ir, op).filter(|_| is_plain()) {
                    sites.push(Site { call: op, callee, may_repeat, takes_blocks });
                }
            }
        }
    }
    sites
}
