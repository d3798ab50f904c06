//! Loop optimisations.
#![forbid(unsafe_code)]

pub mod analysis;
mod fast_math;
mod linear;
mod vectorize;

pub use fast_math::ASSUME_FAST_MATH;
use tahr_rewrite::PassDef;
pub use vectorize::VECTORIZE_LOOPS;

/// Every pass of this crate.
pub static PASSES: &[&PassDef] =
    &[&ASSUME_FAST_MATH, &analysis::ASSUME_NO_ALIAS, &analysis::INFER_NO_ALIAS, &VECTORIZE_LOOPS];
