//! Turning stack slots of one value into SSA values.
//!
//! This is Cytron et al.'s construction, for all slots of a region at once. A merge of values is noted in each block of
//! the iterated dominance frontier of a slot's stores, and becomes a block argument only if a load needs it.
//! A slot may be read in nested regions, but one that is written there stays in memory.

use rustc_hash::{FxHashMap, FxHashSet};
use tahr_ir::interfaces::{Branch, SlotAccess, SlotUse, StackSlot};
use tahr_ir::{Block, Builder, DominatorTree, Ir, Op, Region, Step, Traits, Type, Use, Value, Walk};

use crate::{OptionDef, PassDef};

/// A slot whose address was kept in another is free only once that one is gone. This many levels are undone.
const MAX_ROUNDS: usize = 8;

/// Replaces the stack slots that are only loaded and stored by the values in them.
pub static MEM2REG: PassDef = PassDef::new("mem2reg", "Turns stack slots of one value into SSA values", |job| {
    for _ in 0..MAX_ROUNDS {
        let (regions, mut changed) = (find_slots(job.ir, job.root), false);
        for (region, slots) in regions {
            changed |= promote(job.ir, region, slots);
        }
        if !changed {
            break;
        }
    }
    Ok(())
})
.options(&[OptionDef::flag("region-simplify", true, "Has no effect")]);

struct Slot {
    op: Op,
    ty: Type,
    /// Each use in the order of the text, with the block of the slot's region that it is in or under.
    accesses: Vec<(Op, SlotAccess, Block)>,
}

fn access(ir: &Ir, Use { user, position }: Use, ty: Type) -> Option<SlotAccess> {
    (user.interface::<SlotUse>(ir)?.0)(user, ir, position).filter(|access| match *access {
        SlotAccess::Load => user.result(ir).ty(ir) == ty,
        SlotAccess::Store(value) => value != position && user.operand(ir, value).ty(ir) == ty,
        SlotAccess::Note => true,
    })
}

/// The slots that can be promoted, by region.
fn find_slots(ir: &Ir, root: Op) -> Vec<(Region, Vec<Slot>)> {
    // By address, until a use rules them out.
    let mut slots: FxHashMap<Value, Slot> = FxHashMap::default();
    // The current op and those around it. Each has the least depth from which only ops that run their regions at
    // once lead into its regions.
    let (mut walk, mut path, mut order) = (Walk::new(root), Vec::<(Op, usize)>::new(), Vec::new());
    for op in root.walk(ir).filter(|op| op.parent_region(ir).is_some_and(|region| !region.is_graph(ir))) {
        if let Some(ty) = op.interface::<StackSlot>(ir).and_then(|slot| (slot.single_value)(op, ir)) {
            slots.insert(op.result(ir), Slot { op, ty, accesses: Vec::new() });
            order.push(op.result(ir));
        }
    }
    let mut depths: FxHashMap<Region, usize> = FxHashMap::default();
    while let Some(step) = walk.next(ir).filter(|_| !slots.is_empty()) {
        let Step::Enter(op) = step else {
            path.pop();
            continue;
        };
        let floor = path.last().map_or(0, |outer| outer.1);
        path.push((op, if op.has(ir, Traits::RecursiveEffects) { floor } else { path.len() + 1 }));
        depths.extend(op.regions(ir).iter().map(|&region| (region, path.len())));
        for (position, address) in op.operands(ir).iter().enumerate() {
            let Some(slot) = slots.get_mut(address) else { continue };
            let placed = |access: SlotAccess| {
                let depth = *depths.get(&slot.op.parent_region(ir)?)?;
                let is_allowed = depth + 1 == path.len() || (floor <= depth && !matches!(access, SlotAccess::Store(_)));
                Some((op, access, path.get(depth).filter(|_| is_allowed)?.0.block(ir)?))
            };
            match access(ir, Use { user: op, position }, slot.ty).and_then(placed) {
                Some(found) => slot.accesses.push(found),
                None => _ = slots.remove(address),
            }
        }
    }
    let (mut regions, mut positions) = (Vec::<(Region, Vec<Slot>)>::new(), FxHashMap::default());
    for slot in order.iter().filter_map(|address| slots.remove(address)) {
        let Some(region) = slot.op.parent_region(ir) else { continue };
        let position = *positions.entry(region).or_insert_with(|| {
            regions.push((region, Vec::new()));
            regions.len() - 1
        });
        regions[position].1.push(slot);
    }
    regions
}

/// For each block, the blocks where paths through it first meet paths that avoid it.
fn dominance_frontiers(ir: &Ir, tree: &DominatorTree) -> FxHashMap<Block, Vec<Block>> {
    let mut frontiers: FxHashMap<Block, Vec<Block>> = FxHashMap::default();
    for &block in tree.preorder() {
        for from in block.predecessors(ir).filter(|&from| tree.is_reachable(from)) {
            let dominators = std::iter::successors(Some(from), |&inner| tree.parent(inner));
            for dominator in dominators.take_while(|&dominator| Some(dominator) != tree.parent(block)) {
                let frontier = frontiers.entry(dominator).or_default();
                if frontier.last() == Some(&block) {
                    break;
                }
                frontier.push(block);
            }
        }
    }
    frontiers
}

/// The blocks at whose start different values of `slot` can meet.
fn merge_points(ir: &Ir, slot: &Slot, tree: &DominatorTree, frontiers: &FxHashMap<Block, Vec<Block>>) -> Vec<Block> {
    let (mut stored, mut crosses_blocks) = (Vec::new(), false);
    for &(_, access, block) in &slot.accesses {
        match access {
            SlotAccess::Store(_) => stored.push(block),
            SlotAccess::Load => crosses_blocks |= stored.last() != Some(&block),
            SlotAccess::Note => {}
        }
    }
    let (mut points, mut seen) = (Vec::new(), FxHashSet::default());
    let is_below_slot =
        |block: Block| slot.op.block(ir).is_some_and(|home| home != block && tree.dominates(home, block));
    stored.dedup();
    while let Some(block) = stored.pop().filter(|_| crosses_blocks) {
        for &point in frontiers.get(&block).into_iter().flatten() {
            if is_below_slot(point) && seen.insert(point) {
                points.push(point);
                stored.push(point);
            }
        }
    }
    points
}

/// Where a slot's value comes from.
#[derive(Clone, Copy)]
enum Source {
    Undefined,
    /// A store, and the position of its value. The value is read late, since it may be a load that gets replaced.
    Store(Op, usize),
    /// The merge with this number.
    Merge(usize),
}

struct Merge {
    slot: usize,
    block: Block,
    /// The value at the end of each reachable predecessor.
    incoming: FxHashMap<Block, Source>,
    argument: Option<Value>,
}

struct Promotion {
    slots: Vec<Slot>,
    merges: Vec<Merge>,
    /// The merges of each block.
    merges_at: FxHashMap<Block, Vec<usize>>,
    /// Each load, with its slot and what it reads.
    loads: Vec<(Op, usize, Source)>,
    undefined: FxHashMap<usize, Value>,
}

fn promote(ir: &mut Ir, region: Region, candidates: Vec<Slot>) -> bool {
    let tree = DominatorTree::new(ir, region);
    let frontiers = dominance_frontiers(ir, &tree);
    let is_open = |block: &Block| block.branches(ir).iter().all(|branch| branch.interface::<Branch>(ir).is_some());
    let closed: FxHashSet<Block> = region.blocks(ir).filter(|block| !is_open(block)).collect();
    let (slots, merges, merges_at, loads, undefined) = Default::default();
    let mut promotion = Promotion { slots, merges, merges_at, loads, undefined };
    for slot in candidates {
        let points = merge_points(ir, &slot, &tree, &frontiers);
        if points.iter().any(|point| closed.contains(point)) {
            continue;
        }
        for block in points {
            promotion.merges_at.entry(block).or_default().push(promotion.merges.len());
            let (slot, incoming) = (promotion.slots.len(), FxHashMap::default());
            promotion.merges.push(Merge { slot, block, incoming, argument: None });
        }
        promotion.slots.push(slot);
    }
    promotion.find_sources(ir, region, &tree);
    promotion.add_arguments(ir);
    promotion.rewrite(ir, region);
    !promotion.slots.is_empty()
}

impl Promotion {
    /// Goes down the dominator tree, keeping each slot's current value.
    fn find_sources(&mut self, ir: &Ir, region: Region, tree: &DominatorTree) {
        let mut accesses: FxHashMap<Block, Vec<(usize, Op, SlotAccess)>> = FxHashMap::default();
        for (number, slot) in self.slots.iter().enumerate() {
            slot.accesses
                .iter()
                .for_each(|&(op, access, block)| accesses.entry(block).or_default().push((number, op, access)));
        }
        let mut current = vec![Source::Undefined; self.slots.len()];
        // What to put back on leaving the part of the tree under a block.
        let mut undo: Vec<(Block, usize, Source)> = Vec::new();
        for &block in tree.preorder() {
            while let Some((_, slot, before)) = undo.pop_if(|change| !tree.dominates(change.0, block)) {
                current[slot] = before;
            }
            for &merge in self.merges_at.get(&block).into_iter().flatten() {
                let slot = self.merges[merge].slot;
                undo.push((block, slot, std::mem::replace(&mut current[slot], Source::Merge(merge))));
            }
            for (slot, op, access) in accesses.remove(&block).into_iter().flatten() {
                match access {
                    SlotAccess::Load => self.loads.push((op, slot, current[slot])),
                    SlotAccess::Store(value) => {
                        undo.push((block, slot, std::mem::replace(&mut current[slot], Source::Store(op, value))));
                    }
                    SlotAccess::Note => {}
                }
            }
            for &merge in block.successors(ir).iter().filter_map(|next| self.merges_at.get(next)).flatten() {
                let merge = &mut self.merges[merge];
                merge.incoming.insert(block, current[merge.slot]);
            }
        }
        let unreachable = region.blocks(ir).filter_map(|block| accesses.remove(&block)).flatten();
        let loads = unreachable.filter(|access| access.2 == SlotAccess::Load);
        self.loads.extend(loads.map(|(slot, op, _)| (op, slot, Source::Undefined)));
    }

    /// Gives a block argument to each merge that a load depends on.
    fn add_arguments(&mut self, ir: &mut Ir) {
        let mut is_needed = vec![false; self.merges.len()];
        let mut pending: Vec<Source> = self.loads.iter().map(|load| load.2).collect();
        while let Some(source) = pending.pop() {
            if let Source::Merge(merge) = source
                && !std::mem::replace(&mut is_needed[merge], true)
            {
                pending.extend(self.merges[merge].incoming.values());
            }
        }
        for (merge, _) in self.merges.iter_mut().zip(is_needed).filter(|pair| pair.1) {
            let slot = &self.slots[merge.slot];
            merge.argument = Some(ir.add_argument(merge.block, slot.ty, slot.op.location(ir)));
        }
    }

    fn value(&mut self, ir: &mut Ir, slot: usize, source: Source) -> Value {
        let Slot { op, ty, .. } = self.slots[slot];
        match source {
            Source::Store(store, position) => store.operand(ir, position),
            Source::Merge(merge) => self.merges[merge].argument.expect("a merge that is read has an argument"),
            Source::Undefined => *self.undefined.entry(slot).or_insert_with(|| {
                let make = op.interface::<StackSlot>(ir).expect("it was found by this interface").undefined;
                make(&mut Builder::before(ir, op), ty)
            }),
        }
    }

    fn rewrite(&mut self, ir: &mut Ir, region: Region) {
        for (load, slot, source) in std::mem::take(&mut self.loads) {
            let value = self.value(ir, slot, source);
            ir.replace(load, &[value]);
        }
        for block in region.blocks(ir).collect::<Vec<_>>() {
            let Some((op, branch)) = block.last(ir).and_then(|op| Some((op, op.interface::<Branch>(ir)?))) else {
                continue;
            };
            let mut passed: Vec<_> = op.all_successor_operands(ir).into_iter().map(<[Value]>::to_vec).collect();
            let mut changed = false;
            for (values, successor) in passed.iter_mut().zip(op.successors(ir).to_vec()) {
                let merges = self.merges_at.get(&successor).into_iter().flatten().map(|&merge| &self.merges[merge]);
                let source =
                    |merge: &Merge| (merge.slot, merge.incoming.get(&block).copied().unwrap_or(Source::Undefined));
                let sources: Vec<_> = merges.filter(|merge| merge.argument.is_some()).map(source).collect();
                changed |= !sources.is_empty();
                values.extend(sources.into_iter().map(|(slot, source)| self.value(ir, slot, source)));
            }
            if changed {
                (branch.set_operands)(op, ir, &passed);
            }
        }
        for slot in &self.slots {
            slot.accesses.iter().for_each(|access| ir.erase(access.0));
            ir.erase(slot.op);
        }
    }
}
