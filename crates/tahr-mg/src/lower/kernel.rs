//! A piece of work apart from the buffers and numbers that it is done on, so that equal pieces are compiled once.

use smallvec::SmallVec;
use tahr_dialects::arith::FastMath;
use tahr_ir::{DYNAMIC, Type};

use crate::{Arithmetic, Reduction};

/// For each axis of a tensor, the loop or the axis of another tensor that runs along it; with `None` it stays at 0.
pub(super) type Axes = SmallVec<[Option<u32>; 2]>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Function {
    Arithmetic(Arithmetic),
    Ge,
    Relu,
    Exp,
    Sqrt,
    Log,
    Neg,
}

/// A part of the formula for one element.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Term {
    /// An element of the buffer at a position.
    Load(usize, Axes),
    /// The number at a position.
    Number(usize),
    /// A function of earlier terms; one of a single argument has it twice.
    Apply(Function, FastMath, [usize; 2]),
}

/// Loops that fill the last buffer of their kernel, which overlaps none of the others.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Nest {
    /// How many rounds each loop has, from the outermost in.
    pub(super) extents: SmallVec<[i64; 3]>,
    /// The last is the whole formula.
    pub(super) terms: Vec<Term>,
    /// How the rounds of one loop are combined, and which loop that is.
    pub(super) reduction: Option<(Reduction, usize, FastMath)>,
    pub(super) output: Axes,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Work {
    Nest(Nest),
    /// The routine at a position fills the last buffer.
    Call(usize),
    Print,
}

/// Its parameters are the buffers, then the numbers, then the dynamic extents.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Kernel {
    pub(super) buffers: SmallVec<[SmallVec<[i64; 2]>; 4]>,
    pub(super) numbers: usize,
    pub(super) work: Work,
}

impl Kernel {
    fn dynamic_extents(&self) -> usize {
        let Work::Nest(nest) = &self.work else { return 0 };
        nest.extents.iter().filter(|&&extent| extent == DYNAMIC).count()
    }

    pub(super) fn has_result(&self) -> bool {
        !matches!(self.work, Work::Print)
    }

    pub(super) fn is_static(&self) -> bool {
        self.dynamic_extents() == 0 && !self.buffers.iter().any(|shape| shape.contains(&DYNAMIC))
    }

    pub(super) fn parameters(&self) -> Vec<Type> {
        let buffers = self.buffers.iter().map(|shape| Type::memref(shape, Type::f64()));
        let numbers = std::iter::repeat_n(Type::f64(), self.numbers);
        buffers.chain(numbers).chain(std::iter::repeat_n(Type::index(), self.dynamic_extents())).collect()
    }
}
