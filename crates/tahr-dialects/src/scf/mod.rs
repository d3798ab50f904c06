//! Structured loops and conditions.

mod build;
mod ops;
mod simplify;
mod syntax;
mod verify;

pub use ops::{
    Condition, ExecuteRegion, For, Forall, If, InParallel, IndexSwitch, Parallel, Reduce, ReduceReturn, While, Yield,
};
use tahr_ir::DialectDef;

/// The dialect.
pub static DIALECT: DialectDef =
    DialectDef::new("scf").summary("Loops and conditionals as ops with regions.").ops(&[ops::OPS]);
