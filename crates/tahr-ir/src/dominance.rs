//! Which definitions are sure to have run when an op does.

use crate::storage::HandleMap;
use crate::{Block, Definition, Ir, Op, Region, Value};

impl Region {
    /// The blocks that the entry can reach, each before those that it dominates.
    pub fn reverse_post_order(self, ir: &Ir) -> Vec<Block> {
        reachable(ir, self).0
    }
}

/// The neighbours of each of some numbered blocks. A search in the IR itself would wait for memory at every edge.
#[derive(Default)]
struct Edges {
    ends: Vec<u32>,
    targets: Vec<u32>,
}

impl Edges {
    fn push(&mut self, targets: impl Iterator<Item = usize>) {
        self.targets.extend(targets.map(|target| target as u32));
        self.ends.push(self.targets.len() as u32);
    }

    fn of(&self, block: usize) -> impl DoubleEndedIterator<Item = usize> {
        let start = block.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.targets[start as usize..self.ends[block] as usize].iter().map(|&target| target as usize)
    }

    fn reversed(&self) -> Self {
        let mut ends = vec![0; self.ends.len()];
        self.targets.iter().for_each(|&target| ends[target as usize] += 1);
        // Each begins as its list's start, and moves on as the list fills.
        ends.iter_mut().fold(0, |start, end| start + std::mem::replace(end, start));
        let mut targets = vec![0; self.targets.len()];
        for (from, to) in (0..ends.len()).flat_map(|from| self.of(from).map(move |to| (from, to))) {
            targets[ends[to] as usize] = from as u32;
            ends[to] += 1;
        }
        Self { ends, targets }
    }
}

/// The reachable blocks in reverse post-order and, if there are several, their successors by position.
fn reachable(ir: &Ir, region: Region) -> (Vec<Block>, Edges) {
    let (entry, mut all, mut edges) = (region.entry(ir), Edges::default(), Edges::default());
    if entry.is_none_or(|entry| entry.successors(ir).is_empty()) {
        return (entry.into_iter().collect(), edges);
    }
    let blocks: Vec<_> = region.blocks(ir).collect();
    let successors: Vec<_> = blocks.iter().map(|block| block.successors(ir)).collect();
    let number: HandleMap<_, u32> = blocks.iter().copied().zip(0..).collect();
    successors.iter().for_each(|list| all.push(list.iter().filter_map(|next| Some(*number.get(next)? as usize))));

    let (mut seen, mut order, mut path) = (vec![false; blocks.len()], Vec::new(), vec![(0, all.of(0).rev())]);
    seen[0] = true;
    while let Some((block, successors)) = path.last_mut() {
        match successors.find(|&next| !std::mem::replace(&mut seen[next], true)) {
            Some(next) => path.push((next, all.of(next).rev())),
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order.reverse();
    let mut position = vec![0; blocks.len()];
    order.iter().enumerate().for_each(|(at, &block)| position[block] = at);
    order.iter().for_each(|&block| edges.push(all.of(block).map(|next| position[next])));
    (order.into_iter().map(|block| blocks[block]).collect(), edges)
}

/// The part of a depth-first tree that Lengauer and Tarjan's algorithm has dealt with. Blocks go by their number in it.
struct Forest {
    /// For each block, the first one from which a path leads to it through later blocks alone.
    semidominator: Vec<usize>,
    ancestor: Vec<usize>,
    /// The block with the least semidominator on the way up to `ancestor`, which does not count itself.
    best: Vec<usize>,
    path: Vec<usize>,
}

impl Forest {
    /// Of `block` and those above it that come after `current`, the one with the least semidominator.
    fn best_above(&mut self, block: usize, current: usize) -> usize {
        let Self { semidominator, ancestor, best, path } = self;
        let mut upper = block;
        while ancestor[upper] > current {
            path.push(upper);
            upper = ancestor[upper];
        }
        while let Some(lower) = path.pop() {
            if semidominator[best[upper]] < semidominator[best[lower]] {
                best[lower] = best[upper];
            }
            (ancestor[lower], upper) = (ancestor[upper], lower);
        }
        best[block]
    }
}

/// For each reachable block, the position of its immediate dominator. The first is the entry, and its own.
fn immediate_dominators(successors: &Edges) -> Vec<usize> {
    let (count, predecessors) = (successors.ends.len(), successors.reversed());
    let (mut number, mut ranks, mut ancestor) = (vec![None; count], Vec::new(), Vec::new());
    let mut pending = vec![(0, 0)];
    while let Some((position, from)) = pending.pop() {
        if number[position].is_none() {
            number[position] = Some(ranks.len());
            pending.extend(successors.of(position).map(|next| (next, ranks.len())));
            ranks.push(position);
            ancestor.push(from);
        }
    }

    let mut forest =
        Forest { semidominator: (0..count).collect(), ancestor, best: (0..count).collect(), path: Vec::new() };
    // The blocks with one semidominator are a linked list.
    let (mut first, mut next, mut dominator) = (vec![None; count], vec![None; count], vec![0; count]);
    for block in (0..count).rev() {
        for waiting in std::iter::successors(first[block], |&earlier: &usize| next[earlier]) {
            let best = forest.best_above(waiting, block);
            dominator[waiting] = if forest.semidominator[best] < block { best } else { block };
        }
        for from in predecessors.of(ranks[block]).filter_map(|from| number[from]) {
            let best = (from > block).then(|| forest.best_above(from, block));
            let found = best.map_or(from, |best| forest.semidominator[best]);
            forest.semidominator[block] = forest.semidominator[block].min(found);
        }
        next[block] = first[forest.semidominator[block]].replace(block);
    }
    let mut parent = vec![0; count];
    for block in 1..count {
        if dominator[block] != forest.semidominator[block] {
            dominator[block] = dominator[dominator[block]];
        }
        parent[ranks[block]] = ranks[dominator[block]];
    }
    parent
}

/// The dominator tree of one region's reachable blocks.
pub struct DominatorTree {
    /// The blocks, each followed at once by all that it dominates.
    order: Vec<Block>,
    /// For each block: its position in `order`, how many blocks it dominates, and its immediate dominator.
    nodes: HandleMap<Block, (u32, u32, Block)>,
}

impl DominatorTree {
    /// Computes the tree, in nearly linear time whatever the shape of the branches.
    pub fn new(ir: &Ir, region: Region) -> Self {
        let (blocks, successors) = reachable(ir, region);
        let parent = if blocks.len() > 1 { immediate_dominators(&successors) } else { vec![0; blocks.len()] };
        let mut size = vec![1; blocks.len()];
        (1..blocks.len()).rev().for_each(|block| size[parent[block]] += size[block]);
        let (mut order, mut nodes) = (blocks.clone(), HandleMap::default());
        nodes.reserve(blocks.len());
        let mut next_child = vec![0; blocks.len()];
        for block in 0..blocks.len() {
            let position = next_child[parent[block]];
            next_child[parent[block]] += size[block];
            next_child[block] = position + 1;
            order[position] = blocks[block];
            nodes.insert(blocks[block], (position as u32, size[block] as u32, blocks[parent[block]]));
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
