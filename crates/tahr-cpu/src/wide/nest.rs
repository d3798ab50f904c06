//! The loops of a function that have one way in and one way out.

use rustc_hash::{FxHashMap, FxHashSet};
use tahr_ir::{Block, DominatorTree, Ir, Op, Value};

/// The most blocks and ops of a nest. They keep the search linear, however deep the loops are.
const MAX_BLOCKS: usize = 200;
const MAX_OPS: usize = 20_000;

/// A loop, with the loops inside it.
pub(crate) struct Nest {
    /// In reverse post-order, so the header comes first.
    pub blocks: Vec<Block>,
    /// The branch that leaves, and which of its successors is outside.
    pub exit: (Op, usize),
    /// For each block, the header of the innermost loop around it and the number of loops around it.
    loops: FxHashMap<Block, (Block, usize)>,
}

/// The blocks of the loop that `header` heads, if there is one and it is small enough.
fn members(header: Block, ir: &Ir, tree: &DominatorTree) -> Option<FxHashSet<Block>> {
    let reachable = |block: Block| block.predecessors(ir).filter(|&source| tree.is_reachable(source));
    let mut pending: Vec<_> = reachable(header).filter(|&source| tree.dominates(header, source)).collect();
    let mut members = FxHashSet::from_iter(pending.first().map(|_| header));
    while let Some(block) = pending.pop() {
        if members.insert(block) {
            pending.extend(reachable(block));
        }
        if members.len() + pending.len() > MAX_BLOCKS {
            return None;
        }
    }
    (!members.is_empty()).then_some(members)
}

/// The last successor is visited first, which puts a loop's body before what follows it.
fn post_order(block: Block, ir: &Ir, unseen: &mut FxHashSet<Block>, order: &mut Vec<Block>) {
    if unseen.remove(&block) {
        block.successors(ir).iter().rev().for_each(|&next| post_order(next, ir, unseen, order));
        order.push(block);
    }
}

impl Nest {
    pub(super) fn headed_by(header: Block, ir: &Ir, tree: &DominatorTree) -> Option<Self> {
        let (inside, mut blocks) = (members(header, ir, tree)?, Vec::new());
        post_order(header, ir, &mut inside.clone(), &mut blocks);
        blocks.reverse();
        let branches = blocks.iter().filter_map(|block| block.last(ir));
        let edges = branches.flat_map(|branch| (0..branch.successors(ir).len()).map(move |way| (branch, way)));
        let mut exits = edges.filter(|&(branch, way)| !inside.contains(&branch.successors(ir)[way]));
        let exit = exits.next().filter(|_| exits.next().is_none())?;
        if blocks.iter().flat_map(|block| block.ops(ir)).nth(MAX_OPS).is_some() {
            return None;
        }
        let mut loops = FxHashMap::default();
        for &inner in &blocks {
            for block in members(inner, ir, tree).unwrap_or_default() {
                let around = loops.entry(block).or_insert((inner, 0));
                *around = (inner, around.1 + 1);
            }
        }
        Some(Self { blocks, exit, loops })
    }

    pub fn header(&self) -> Block {
        self.blocks[0]
    }

    pub fn contains(&self, block: Block) -> bool {
        self.loops.contains_key(&block)
    }

    /// The header of the innermost loop around a block of the nest.
    pub(super) fn header_around(&self, block: Block) -> Block {
        self.loops[&block].0
    }

    /// How many of the nest's loops lie around `block`.
    pub(super) fn depth(&self, block: Block) -> usize {
        self.loops.get(&block).map_or(0, |around| around.1)
    }

    /// The op that gives `value`, if it is in the nest.
    pub(super) fn definition(&self, value: Value, ir: &Ir) -> Option<Op> {
        value.op(ir).filter(|op| op.block(ir).is_some_and(|block| self.contains(block)))
    }

    /// What the exit passes to its block.
    pub fn passed_out<'i>(&self, ir: &'i Ir) -> &'i [Value] {
        self.exit.0.successor_operands(ir, self.exit.1).unwrap_or_default()
    }

    /// The values of the nest that are passed out of it or used after it.
    pub(super) fn results(&self, ir: &Ir, tree: &DominatorTree) -> Vec<Value> {
        let passed = self.passed_out(ir);
        let is_outside =
            |user: Op| user.block(ir).is_some_and(|block| !self.contains(block) && tree.is_reachable(block));
        let defined = |block: &Block| block.arguments(ir).iter().chain(block.ops(ir).flat_map(|op| op.results(ir)));
        let escapes = |value: &Value| passed.contains(value) || value.users(ir).any(is_outside);
        self.blocks.iter().flat_map(defined).copied().filter(escapes).collect()
    }
}
