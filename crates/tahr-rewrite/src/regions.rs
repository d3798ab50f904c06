//! Removing the blocks that cannot run, and the block arguments whose values only go round in circles.

use rustc_hash::{FxHashMap, FxHashSet};
use tahr_ir::interfaces::Branch;
use tahr_ir::{Block, Definition, Ir, Op, Region, Traits, Value};

/// Simplifies every region of several blocks inside `root`, and says whether anything changed.
pub(crate) fn simplify_regions(ir: &mut Ir, root: Op) -> bool {
    let has_branches = |region: &Region| region.entry(ir) != region.last(ir);
    let regions: Vec<_> = root.walk(ir).flat_map(|op| op.regions(ir)).copied().filter(has_branches).collect();
    let mut changed = false;
    for &region in &regions {
        changed |= region.parent(ir).is_some_and(|op| !op.is_erased(ir)) && ir.erase_unreachable_blocks(region);
    }
    !regions.is_empty() && (erase_dead_arguments(ir, root) || changed)
}

/// Whether `op` matters only through its results.
fn is_removable(ir: &Ir, op: Op) -> bool {
    op.has(ir, Traits::NoMemoryEffect)
        && op.regions(ir).is_empty()
        && !op.has(ir, Traits::Terminator)
        && !op.has(ir, Traits::Symbol)
}

fn erase_dead_arguments(ir: &mut Ir, root: Op) -> bool {
    let ops: Vec<_> = root.walk(ir).skip(1).collect();
    let (mut needed, mut branches): (Vec<Value>, Vec<(Op, &Branch)>) = Default::default();
    // What each edge into a block passes.
    let mut edges: FxHashMap<Block, Vec<&[Value]>> = FxHashMap::default();
    for &op in ops.iter().filter(|&&op| !is_removable(ir, op)) {
        let mut is_passed = vec![false; op.operands(ir).len()];
        match op.interface::<Branch>(ir) {
            Some(branch) => {
                branches.push((op, branch));
                for (&block, range) in op.successors(ir).iter().zip((branch.operands)(op, ir)) {
                    edges.entry(block).or_default().push(&op.operands(ir)[range.clone()]);
                    is_passed[range].fill(true);
                }
            }
            None => needed.extend(op.successors(ir).iter().flat_map(|block| block.arguments(ir))),
        }
        needed.extend(op.operands(ir).iter().zip(is_passed).filter(|pair| !pair.1).map(|pair| pair.0));
    }

    let mut live = FxHashSet::default();
    while let Some(value) = needed.pop() {
        match live.insert(value).then(|| value.definition(ir)) {
            Some(Definition::Result(op, _)) if is_removable(ir, op) => needed.extend(op.operands(ir)),
            Some(Definition::Argument(block, argument)) => {
                needed.extend(edges.get(&block).into_iter().flatten().filter_map(|passed| passed.get(argument)));
            }
            _ => {}
        }
    }

    let has_dead_argument = |block: &Block| !block.arguments(ir).iter().all(|argument| live.contains(argument));
    branches.retain(|(op, _)| op.successors(ir).iter().any(has_dead_argument));
    let mut blocks = Vec::new();
    for &(op, branch) in &branches {
        let kept = |(block, passed): (&Block, &[Value])| -> Vec<Value> {
            passed.iter().zip(block.arguments(ir)).filter(|pair| live.contains(pair.1)).map(|pair| *pair.0).collect()
        };
        let passed: Vec<_> = op.successors(ir).iter().zip(op.all_successor_operands(ir)).map(kept).collect();
        (branch.set_operands)(op, ir, &passed);
        blocks.extend_from_slice(op.successors(ir));
    }
    for block in blocks {
        let keep: Vec<_> = block.arguments(ir).iter().map(|argument| live.contains(argument)).collect();
        if keep.contains(&false) {
            ir.retain_arguments(block, |position| keep[position]);
        }
    }
    let changed = !branches.is_empty();
    for op in ops.into_iter().rev().filter(|_| changed) {
        if is_removable(ir, op) && !op.results(ir).iter().any(|result| live.contains(result)) {
            ir.erase(op);
        }
    }
    changed
}
