//! Copying ops, within an arena or from one to another.

use super::{Block, HandleMap, Ir, Op, Region, Value};
use crate::{InsertPoint, OpState};

/// What stands for the original's values and blocks in a copy.
#[derive(Clone, Default)]
pub struct Mapping {
    values: HandleMap<Value, Value>,
    blocks: HandleMap<Block, Block>,
}

impl Mapping {
    /// Lets `copy` stand for `original`.
    pub fn insert(&mut self, original: Value, copy: Value) {
        self.values.insert(original, copy);
    }

    /// Lets each of `copies` stand for the matching one of `originals`.
    pub fn insert_all(&mut self, originals: &[Value], copies: &[Value]) {
        self.values.extend(originals.iter().copied().zip(copies.iter().copied()));
    }

    /// What stands for `original`, if anything does.
    pub fn get(&self, original: Value) -> Option<Value> {
        self.values.get(&original).copied()
    }

    /// What stands for `original`, or else `original` itself.
    pub fn lookup(&self, original: Value) -> Value {
        self.get(original).unwrap_or(original)
    }

    /// The copy of a block, or else the block itself.
    pub fn lookup_block(&self, original: Block) -> Block {
        self.blocks.get(&original).copied().unwrap_or(original)
    }
}

/// Copies in two rounds, since a use may precede its definition: first the structure, then the operands.
struct Copier<'a> {
    /// `None` when the original is in the target.
    source: Option<&'a Ir>,
    target: &'a mut Ir,
    mapping: &'a mut Mapping,
    /// Regions whose contents are still to be copied, each with its copy.
    regions: Vec<(Region, Region)>,
    /// Ops that still lack their operands, each after its original.
    ops: Vec<(Op, Op)>,
}

impl Copier<'_> {
    fn source(&self) -> &Ir {
        self.source.unwrap_or(self.target)
    }

    fn map_value(&mut self, original: Value, copy: Value) {
        self.mapping.insert(original, copy);
        if let Some(name) = original.source_name(self.source()) {
            self.target.names.insert(copy, name);
        }
    }

    fn copy_shell(&mut self, original: Op) -> Op {
        let mut state = OpState::like(self.source(), original);
        state.operands.clear();
        state.successors.iter_mut().for_each(|block| *block = self.mapping.lookup_block(*block));
        for position in 0..original.regions(self.source()).len() {
            let copy = self.target.create_region();
            state.regions.push(copy);
            self.regions.push((original.regions(self.source())[position], copy));
        }
        let copy = self.target.create(state);
        for position in 0..copy.results(self.target).len() {
            self.map_value(original.results(self.source())[position], copy.results(self.target)[position]);
        }
        self.ops.push((original, copy));
        copy
    }

    fn copy_contents(&mut self, original: Region, copy: Region) {
        let blocks: Vec<_> = original.blocks(self.source()).collect();
        for &block in &blocks {
            let new = self.target.create_block();
            self.target.append_block(copy, new);
            self.mapping.blocks.insert(block, new);
            for position in 0..block.arguments(self.source()).len() {
                let argument = block.arguments(self.source())[position];
                let (ty, location) = (argument.ty(self.source()), argument.location(self.source()));
                let value = self.target.add_argument(new, ty, location);
                self.map_value(argument, value);
            }
        }
        for block in blocks {
            let end = InsertPoint::End(self.mapping.lookup_block(block));
            let mut current = block.first(self.source());
            while let Some(op) = current {
                let new = self.copy_shell(op);
                self.target.insert(new, end);
                current = op.next(self.source());
            }
        }
    }

    fn finish(mut self) {
        while let Some((original, copy)) = self.regions.pop() {
            self.copy_contents(original, copy);
        }
        let mut operands = Vec::new();
        for (original, copy) in std::mem::take(&mut self.ops) {
            let stand_in = |&value: &Value| match self.source {
                None => self.mapping.lookup(value),
                Some(_) => self.mapping.get(value).expect("an op copied to another arena uses only mapped values"),
            };
            operands.clear();
            operands.extend(original.operands(self.source()).iter().map(stand_in));
            self.target.set_operands(copy, &operands);
        }
    }
}

impl Ir {
    fn copier<'a>(&'a mut self, source: Option<&'a Ir>, mapping: &'a mut Mapping) -> Copier<'a> {
        Copier { source, target: self, mapping, regions: Vec::new(), ops: Vec::new() }
    }

    /// Copies `op` and all inside it. The copy is in no block. It uses what `mapping` gives for outer values, and
    /// `mapping` learns the copy of each value defined.
    pub fn clone_op(&mut self, op: Op, mapping: &mut Mapping) -> Op {
        let mut copier = self.copier(None, mapping);
        let copy = copier.copy_shell(op);
        copier.finish();
        copy
    }

    /// Copies the blocks of `from` to the end of `to`, as [`clone_op`](Self::clone_op) does an op.
    pub fn clone_blocks(&mut self, from: Region, to: Region, mapping: &mut Mapping) {
        let mut copier = self.copier(None, mapping);
        copier.regions.push((from, to));
        copier.finish();
    }

    /// Copies an op of another arena, such as a function, into this one. The copy is in no block.
    ///
    /// # Panics
    /// If the op uses a value from outside itself, or has successors.
    pub fn import(&mut self, source: &Ir, op: Op) -> Op {
        assert!(op.successors(source).is_empty(), "a branch cannot be copied to another arena");
        let mut mapping = Mapping::default();
        let mut copier = self.copier(Some(source), &mut mapping);
        let copy = copier.copy_shell(op);
        copier.finish();
        copy
    }
}
