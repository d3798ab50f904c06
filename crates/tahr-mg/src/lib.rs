//! Mountain Goat: a language of whole-matrix `f64` operations, its `mg` dialect, and the way down to loops.
#![forbid(unsafe_code)]

pub mod build;
mod dialect;

pub use dialect::*;
use tahr_rewrite::PassDef;

/// Every pass of this crate.
pub static PASSES: &[&PassDef] = &[];
