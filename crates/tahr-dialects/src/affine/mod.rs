//! Loops, conditions and memory accesses whose bounds and subscripts are affine expressions.
//!
//! An op applies a map to its operands: dimensions first, then symbols. A symbol keeps its value throughout the
//! function or other scope around the op; a dimension may also depend on the counters of affine loops.

mod access;
mod applied;
mod compose;
mod control;
mod control_syntax;
mod expand;
mod flatten;
mod indexing;
mod ranges;
mod roles;
mod simplify;
mod values;

pub use access::{DmaStart, DmaWait, Load, Prefetch, Store, VectorLoad, VectorStore};
pub use applied::AppliedMap;
pub use control::{For, If, Parallel, Yield};
pub use expand::{expand_expr, expand_map};
pub use flatten::simplify_expr;
pub use indexing::{DelinearizeIndex, Disjoint, LinearizeIndex};
pub use roles::{Role, Roles, is_induction_variable};
use tahr_ir::DialectDef;
pub use values::{Apply, Max, Min};

/// The dialect.
pub static DIALECT: DialectDef = DialectDef::new("affine")
    .summary("Loops, conditions and accesses whose indices are affine.")
    .ops(&[access::OPS, control::OPS, indexing::OPS, values::OPS])
    .materialize_constant(crate::arith::materialize_constant);
