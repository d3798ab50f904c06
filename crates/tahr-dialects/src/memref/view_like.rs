//! Which memrefs are other names for the same buffer.

use tahr_ir::{Ir, Op, Value};

/// The interface of ops with a result that lies in the buffer of an operand.
pub struct ViewLike {
    /// The operand whose buffer the given result lies in, if it is a view.
    pub source: fn(Op, &Ir, Value) -> Option<Value>,
}

impl ViewLike {
    /// For an op whose first result is a view of its first operand.
    pub const FIRST: Self = Self { source: |op, ir, result| (op.results(ir)[0] == result).then(|| op.operand(ir, 0)) };

    /// For an op each of whose results is a view of the operand at the same position.
    pub const PAIRWISE: Self = Self {
        source: |op, ir, result| Some(op.operand(ir, op.results(ir).iter().position(|&other| other == result)?)),
    };
}

/// The memref that `memref` is a view or a cast of.
pub fn view_source(memref: Value, ir: &Ir) -> Option<Value> {
    let op = memref.op(ir)?;
    (op.interface::<ViewLike>(ir)?.source)(op, ir, memref)
}

/// The memref at the start of a chain of views and casts: an allocation, a global, an argument, or something unknown.
pub fn underlying_buffer(memref: Value, ir: &Ir) -> Value {
    // Views can form a cycle in a graph region or in unreachable code.
    let chain = std::iter::successors(Some(memref), |&view| view_source(view, ir)).take(ir.value_capacity());
    chain.last().unwrap_or(memref)
}
