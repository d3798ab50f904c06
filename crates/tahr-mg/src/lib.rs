//! Mountain Goat: a language of whole-matrix `f64` operations, its `mg` dialect, and the way down to loops.
#![forbid(unsafe_code)]

pub mod build;
mod dialect;
mod language;

pub use dialect::*;
pub use language::{Purpose, translate};
use tahr_rewrite::PassDef;

/// Every pass of this crate.
pub static PASSES: &[&PassDef] = &[];
