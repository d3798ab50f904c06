//! Creating, moving, splitting and erasing blocks and regions.

use rustc_hash::FxHashSet;

use super::{Block, BlockData, Definition, Ir, Op, Owner, Region, RegionData, Value};
use crate::{InsertPoint, Location, Type};

impl Ir {
    /// An empty region that belongs to no op yet.
    pub fn create_region(&mut self) -> Region {
        self.regions.push(RegionData::default());
        Region::new(self.regions.len() - 1)
    }

    /// An empty block with no arguments, in no region yet.
    pub fn create_block(&mut self) -> Block {
        self.blocks.push(BlockData::default());
        Block::new(self.blocks.len() - 1)
    }

    /// Adds an argument after a block's others.
    pub fn add_argument(&mut self, block: Block, ty: Type, location: Location) -> Value {
        let value = self.new_value(ty, Owner::Block(block, block.arguments(self).len() as u32));
        self.blocks[block].arguments.push(value);
        self.blocks[block].argument_locations.push(location);
        value
    }

    /// Removes the arguments whose position `keep` rejects. Their uses must be gone before the next verification.
    pub fn retain_arguments(&mut self, block: Block, mut keep: impl FnMut(usize) -> bool) {
        let data = &mut self.blocks[block];
        let mut kept = 0;
        for position in 0..data.arguments.len() {
            let (argument, location) = (data.arguments[position], data.argument_locations[position]);
            self.values[argument].owner = Owner::Nothing;
            if keep(position) {
                self.values[argument].owner = Owner::Block(block, kept as u32);
                (data.arguments[kept], data.argument_locations[kept]) = (argument, location);
                kept += 1;
            }
        }
        data.arguments.truncate(kept);
        data.argument_locations.truncate(kept);
    }

    /// Changes where a block argument came from.
    pub fn set_argument_location(&mut self, argument: Value, location: Location) {
        if let Definition::Argument(block, position) = argument.definition(self) {
            self.blocks[block].argument_locations[position] = location;
        }
    }

    /// Puts `block` at the end of `region`, taking it out of the region that it is in.
    pub fn append_block(&mut self, region: Region, block: Block) {
        self.link_block(block, region, None);
    }

    /// Puts `block` just before `next`, taking it out of the region that it is in.
    pub fn insert_block_before(&mut self, block: Block, next: Block) {
        if block != next {
            self.link_block(block, next.region(self).expect("the block to insert before is in a region"), Some(next));
        }
    }

    /// Puts `block` just after `prev`, taking it out of the region that it is in.
    pub fn insert_block_after(&mut self, block: Block, prev: Block) {
        match prev.next(self) {
            Some(next) => self.insert_block_before(block, next),
            None => self.append_block(prev.region(self).expect("the block to insert after is in a region"), block),
        }
    }

    /// Erases a block and its ops. Branches to it must be gone before the next verification.
    pub fn erase_block(&mut self, block: Block) {
        while let Some(op) = block.last(self) {
            self.erase(op);
        }
        self.unlink_block(block);
    }

    /// Erases the blocks of `region` that its first block cannot reach, and says whether there were any.
    pub fn erase_unreachable_blocks(&mut self, region: Region) -> bool {
        let reachable: FxHashSet<_> = region.reverse_post_order(self).into_iter().collect();
        let dead: Vec<_> = region.blocks(self).filter(|block| !reachable.contains(block)).collect();
        dead.iter().for_each(|&block| self.erase_block(block));
        !dead.is_empty()
    }

    /// Moves `op` and all after it into a new block, which follows the old one. The cost is the number of ops moved,
    /// so a pass that splits one block many times should work from its end.
    pub fn split_block_before(&mut self, op: Op) -> Block {
        let tail = self.create_block();
        self.insert_block_after(tail, op.block(self).expect("the op to split at is in a block"));
        let mut current = Some(op);
        while let Some(op) = current {
            current = op.next(self);
            self.insert(op, InsertPoint::End(tail));
        }
        tail
    }

    /// Moves the ops of `block` to `point`, with `arguments` in place of its own, and erases the block.
    pub fn inline_block(&mut self, block: Block, point: InsertPoint, arguments: &[Value]) {
        assert_eq!(block.arguments(self).len(), arguments.len(), "an inlined block needs a value for each argument");
        for (position, &value) in arguments.iter().enumerate() {
            self.replace_uses(block.arguments(self)[position], value);
        }
        while let Some(op) = block.first(self) {
            self.insert(op, point);
        }
        self.unlink_block(block);
    }

    /// Moves all blocks of `from` to the end of `to`.
    pub fn move_blocks(&mut self, from: Region, to: Region) {
        while let Some(block) = from.entry(self).filter(|_| from != to) {
            self.append_block(to, block);
        }
    }

    /// Moves all blocks of `from` to just before `next`, which is in another region.
    pub fn move_blocks_before(&mut self, from: Region, next: Block) {
        assert_ne!(next.region(self), Some(from), "blocks cannot be moved before one of themselves");
        while let Some(block) = from.entry(self) {
            self.insert_block_before(block, next);
        }
    }

    fn link_block(&mut self, block: Block, region: Region, next: Option<Block>) {
        self.unlink_block(block);
        let prev = match next {
            Some(next) => self.blocks[next].prev.replace(block),
            None => self.regions[region].last.replace(block),
        };
        match prev {
            Some(prev) => self.blocks[prev].next = Some(block),
            None => self.regions[region].first = Some(block),
        }
        let data = &mut self.blocks[block];
        (data.region, data.prev, data.next) = (Some(region), prev, next);
    }

    fn unlink_block(&mut self, block: Block) {
        let data = &mut self.blocks[block];
        let (Some(region), prev, next) = (data.region.take(), data.prev.take(), data.next.take()) else { return };
        match prev {
            Some(prev) => self.blocks[prev].next = next,
            None => self.regions[region].first = next,
        }
        match next {
            Some(next) => self.blocks[next].prev = prev,
            None => self.regions[region].last = prev,
        }
    }
}
