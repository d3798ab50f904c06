//! The interfaces that the core asks about.
//!
//! An interface is a plain struct, usually of functions. An op lists a value of it under `interfaces`, and a pass finds
//! that with [`Op::interface`]. Any crate can define more in the same way.

use std::ops::Range;

use crate::{Attr, Block, Builder, Effect, Ir, Op, Region, Value};

/// Gives effects that depend on the op's types or properties, or `None` if they are unknown.
pub struct DynamicEffects(pub fn(Op, &Ir) -> Option<Vec<Effect>>);

/// Says whether this op cannot trap or loop forever, where that depends on its operands.
pub struct Speculation(pub fn(Op, &Ir) -> bool);

/// A terminator that passes operands to the arguments of its successors.
pub struct Branch {
    /// Which operands go to the successor at a position.
    pub operands: fn(Op, &Ir, usize) -> Range<usize>,
    /// Changes the values that go to the successor at a position.
    pub set_operands: fn(Op, &mut Ir, usize, &[Value]),
    /// The position of the successor that is taken, if the operands that are constant decide it.
    pub taken: fn(Op, &Ir, &[Option<Attr>]) -> Option<usize>,
}

impl Branch {
    /// For a branch with one successor, which gets all its operands.
    pub const UNCONDITIONAL: Self = Self {
        operands: |op, ir, _| 0..op.operands(ir).len(),
        set_operands: |op, ir, _, values| ir.set_operands(op, values),
        taken: |_, _, _| Some(0),
    };

    /// For a branch whose named operands are an `i1`, the first successor's values and the second's.
    pub const CONDITIONAL: Self = Self {
        operands: |op, ir, successor| op.operand_range(ir, successor + 1),
        set_operands: |op, ir, successor, values| ir.set_operand_group(op, successor + 1, values),
        taken: |_, _, constants| Some(usize::from(!constants[0]?.as_bool()?)),
    };
}

impl Op {
    /// The values that a branch passes to its successor at `position`, or `None` if it does not say.
    pub fn successor_operands(self, ir: &Ir, position: usize) -> Option<&[Value]> {
        self.operands(ir).get((self.interface::<Branch>(ir)?.operands)(self, ir, position))
    }
}

/// An op that calls a function.
pub struct Call {
    /// The symbol that it calls, unless the call is indirect.
    pub callee: fn(Op, &Ir) -> Option<Attr>,
    /// Which operands are the arguments.
    pub arguments: fn(Op, &Ir) -> Range<usize>,
}

/// An op that runs regions over and over.
pub struct Loop {
    /// The regions that repeat.
    pub regions: fn(Op, &Ir) -> Vec<Region>,
}

impl Loop {
    /// For a loop that repeats all its regions.
    pub const ALL_REGIONS: Self = Self { regions: |op, ir| op.regions(ir).to_vec() };
}

/// A function whose body may be copied to its calls.
pub struct Inlinable {
    /// Creates the branch that replaces a return when the body has several blocks.
    pub branch: fn(&mut Builder, Block, &[Value]),
}
