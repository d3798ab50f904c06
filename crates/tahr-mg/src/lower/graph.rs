//! What a block computes, in order, with every size as well known as it can be.

use smallvec::SmallVec;
use tahr_dialects::arith::FastMath;
use tahr_ir::{Attr, Block, DYNAMIC, Location, Op, Type, Value};

use super::kernel::{Axes, Function};
use crate::Reduction;

/// The position of a node in its graph.
pub(super) type Id = usize;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Size {
    Static(i64),
    /// The number that a node gives.
    Dynamic(Id),
}

pub(super) type Shape = SmallVec<[Size; 2]>;

impl Size {
    pub(super) fn or_dynamic(self) -> i64 {
        if let Self::Static(size) = self { size } else { DYNAMIC }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    /// A buffer that exists already, and whether this block must free it.
    Given {
        value: Value,
        is_owned: bool,
    },
    /// Elements that are not all equal.
    Constant(Attr),
    /// The number with these bits in every place.
    Fill(u64),
    /// A function of the elements of the inputs.
    Map(Function, FastMath),
    /// The input, which is no view, stretched or with its axes reordered.
    View(Axes),
    /// The memory of the input, which is no reshape, under another shape.
    Reshape,
    Reduce(Reduction, usize, FastMath),
    Matmul(FastMath),
    Print,
    /// What the routine at a position makes of the inputs.
    Call(usize),
    /// An `index` that exists already, and must not be negative.
    Index(Value),
    /// The size of an axis of the input.
    Measure(usize),
    Product(Size, Size),
    /// Stops the program if two sizes differ, with a message that has `{}` for each.
    Compare(Size, Size, Box<str>),
    Foreign(Box<Foreign>),
}

/// An op that stays.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Foreign {
    pub(super) op: Op,
    /// How it gets each input.
    pub(super) handovers: Vec<Handover>,
    /// The sizes that it needs as values.
    pub(super) sizes: Vec<(Value, Size)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Handover {
    /// As the operand at a position, which it only reads.
    Lend(usize),
    /// As the operand at a position, which becomes its own to free.
    Give(usize),
    /// As a value that is used in its regions.
    Capture(Value),
    /// As a value that is used in the blocks that it branches to. Nothing frees that.
    Escape(Value),
}

pub(super) struct Node {
    pub(super) kind: Kind,
    /// The tensors that it reads.
    pub(super) inputs: SmallVec<[Id; 2]>,
    pub(super) shape: Shape,
    pub(super) location: Location,
}

impl Node {
    pub(super) fn static_shape(&self) -> SmallVec<[i64; 2]> {
        self.shape.iter().map(|size| size.or_dynamic()).collect()
    }

    pub(super) fn buffer_type(&self) -> Type {
        Type::memref(&self.static_shape(), Type::f64())
    }
}

pub(super) struct Graph {
    pub(super) block: Block,
    pub(super) nodes: Vec<Node>,
    /// The ops that the nodes replace.
    pub(super) absorbed: Vec<Op>,
}

/// A function for arguments of certain static shapes.
pub(super) struct Routine {
    /// Its first nodes are the arguments.
    pub(super) graph: Graph,
    pub(super) parameters: usize,
    pub(super) result: Id,
}

impl Graph {
    /// The node whose memory holds the elements of a node that is stored.
    pub(super) fn owner(&self, id: Id) -> Id {
        if matches!(self.nodes[id].kind, Kind::Reshape) { self.nodes[id].inputs[0] } else { id }
    }
}
