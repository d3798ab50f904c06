//! Which definitions are sure to have run when an op does.

use crate::storage::{HandleMap, HandleSet};
use crate::{Block, Definition, Ir, Op, Region, Value};

impl Region {
    /// The blocks that the entry can reach, each before those that it dominates.
    pub fn reverse_post_order(self, ir: &Ir) -> Vec<Block> {
        let Some(entry) = self.entry(ir) else { return Vec::new() };
        if entry.successors(ir).is_empty() {
            return vec![entry];
        }
        let mut seen = HandleSet::from_iter([entry]);
        let (mut order, mut path) = (Vec::new(), vec![(entry, entry.successors(ir).iter().rev())]);
        while let Some((block, successors)) = path.last_mut() {
            match successors.find(|&&next| seen.insert(next)) {
                Some(&next) => path.push((next, next.successors(ir).iter().rev())),
                None => {
                    order.push(*block);
                    path.pop();
                }
            }
        }
        order.reverse();
        order
    }
}

/// The dominator tree of one region's reachable blocks.
pub struct DominatorTree {
    /// The blocks, each followed at once by all that it dominates.
    order: Vec<Block>,
    /// For each block: its position in `order`, how many blocks it dominates, and its immediate dominator.
    nodes: HandleMap<Block, (usize, usize, Block)>,
}

impl DominatorTree {
    /// Computes the tree by Cooper, Harvey and Kennedy's iteration over the reverse post-order.
    pub fn new(ir: &Ir, region: Region) -> Self {
        let blocks = region.reverse_post_order(ir);
        let rank: HandleMap<_, _> = blocks.iter().copied().zip(0..).collect();
        let mut parent: Vec<usize> = (0..blocks.len()).map(|block| if block == 0 { 0 } else { usize::MAX }).collect();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for block in 1..blocks.len() {
                let known = blocks[block].predecessors(ir).filter_map(|from| rank.get(&from).copied());
                let common = known.filter(|&from| parent[from] != usize::MAX).reduce(|mut a, mut b| {
                    while a != b {
                        (a, b) = (a.min(b), parent[a.max(b)]);
                    }
                    a
                });
                let common = common.expect("a reachable block has an earlier predecessor");
                changed |= std::mem::replace(&mut parent[block], common) != common;
            }
        }

        let mut size = vec![1; blocks.len()];
        (1..blocks.len()).rev().for_each(|block| size[parent[block]] += size[block]);
        let (mut order, mut nodes) = (blocks.clone(), HandleMap::default());
        let mut next_child = vec![0; blocks.len()];
        for block in 0..blocks.len() {
            let position = next_child[parent[block]];
            next_child[parent[block]] += size[block];
            next_child[block] = position + 1;
            order[position] = blocks[block];
            nodes.insert(blocks[block], (position, size[block], blocks[parent[block]]));
        }
        Self { order, nodes }
    }

    /// The reachable blocks, each followed at once by all that it dominates.
    pub fn preorder(&self) -> &[Block] {
        &self.order
    }

    /// Whether a path leads from the entry to `block`.
    pub fn is_reachable(&self, block: Block) -> bool {
        self.nodes.contains_key(&block)
    }

    /// The nearest other block that dominates `block`.
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.nodes.get(&block).map(|node| node.2).filter(|&parent| parent != block)
    }

    /// Whether every path from the entry to `block` passes `dominator`, as is so when there is none.
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        let Some(&(position, ..)) = self.nodes.get(&block) else { return true };
        self.nodes.get(&dominator).is_some_and(|&(start, size, _)| (start..start + size).contains(&position))
    }
}

/// Dominance across nested regions. Trees are made on first use, and hold until blocks or branches change.
#[derive(Default)]
pub struct Dominance(HandleMap<Region, DominatorTree>);

impl Dominance {
    /// The tree of a region.
    pub fn tree(&mut self, ir: &Ir, region: Region) -> &DominatorTree {
        self.0.entry(region).or_insert_with(|| DominatorTree::new(ir, region))
    }

    /// Whether `user` may have `value` as an operand.
    pub fn value_dominates(&mut self, ir: &Ir, value: Value, user: Op) -> bool {
        let Some(region) = value.block(ir).and_then(|block| block.region(ir)) else { return false };
        let beside = std::iter::once(user).chain(user.ancestors(ir)).find(|op| op.parent_region(ir) == Some(region));
        beside.is_some_and(|op| self.reaches(ir, value, op))
    }

    /// The same for an op of the very region in which `value` is defined.
    pub(crate) fn reaches(&mut self, ir: &Ir, value: Value, user: Op) -> bool {
        let (Some(from), Some(to), Some(region)) = (value.block(ir), user.block(ir), user.parent_region(ir)) else {
            return false;
        };
        match value.definition(ir) {
            _ if from != to => self.tree(ir, region).dominates(from, to),
            Definition::Result(op, _) => {
                op.is_before(ir, user) || region.is_graph(ir) || !self.tree(ir, region).is_reachable(to)
            }
            _ => true,
        }
    }
}
