//! Mountain Goat: a language of whole-matrix `f64` operations, its `mg` dialect, and the way down to loops.
#![forbid(unsafe_code)]

mod aliases;
pub mod build;
mod dialect;
mod language;
mod lower;
mod outline;

use aliases::{LOWER_ASSERT_TO_STDERR, SCF_TO_CF_REVERSE, SET_FASTMATH};
pub use dialect::*;
pub use language::{Purpose, translate};
pub use lower::CONVERT_TO_AFFINE;
pub use outline::OUTLINE_LOOPS;
use tahr_rewrite::PassDef;

/// Every pass of this crate.
pub static PASSES: &[&PassDef] =
    &[&CONVERT_TO_AFFINE, &LOWER_ASSERT_TO_STDERR, &OUTLINE_LOOPS, &SCF_TO_CF_REVERSE, &SET_FASTMATH];
