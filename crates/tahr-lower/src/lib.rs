//! Conversions between Tahr's dialects, each a pass under MLIR's name.
#![forbid(unsafe_code)]

pub mod to_llvm;

use tahr_rewrite::PassDef;

/// Every pass of this crate.
pub static PASSES: &[&PassDef] = &[];
