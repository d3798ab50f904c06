//! What the values of the block that is being read stand for.

use rustc_hash::FxHashMap;
use tahr_ir::{Ir, Value};

use crate::lower::graph::{Id, Size};

/// One reading of one block.
pub(super) struct Frame {
    number: usize,
    pub(super) sizes: FxHashMap<Value, Size>,
}

/// The node of each tensor, in one table for all frames. A block uses values in about the order of their numbers, so
/// this stays in the cache, where a hash table for a long program would not.
pub(super) struct Frames {
    count: usize,
    /// For each value, the last frame that set it, and its node there. No block is read twice at once.
    nodes: Vec<(usize, Id)>,
}

impl Frames {
    pub(super) fn new(ir: &Ir) -> Self {
        Self { count: 0, nodes: vec![(0, 0); ir.value_capacity()] }
    }

    pub(super) fn open(&mut self) -> Frame {
        self.count += 1;
        Frame { number: self.count, sizes: FxHashMap::default() }
    }

    pub(super) fn get(&self, frame: &Frame, value: Value) -> Option<Id> {
        let (number, id) = self.nodes[value.index()];
        (number == frame.number).then_some(id)
    }

    pub(super) fn set(&mut self, frame: &Frame, value: Value, id: Id) {
        self.nodes[value.index()] = (frame.number, id);
    }
}
