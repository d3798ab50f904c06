//! Loop optimisations.
#![forbid(unsafe_code)]

pub mod analysis;
mod contract;
mod fast_math;
mod hoist;
mod linear;
mod parallelize;
#[doc(hidden)]
pub mod placement;
mod queries;
mod raise;
mod registers;
mod scalar_replacement;
mod threads;
pub mod transform;
mod vectorize;

pub use contract::CONTRACT_FLOATS;
pub use fast_math::ASSUME_FAST_MATH;
pub use hoist::{AFFINE_LICM, hoist_invariants};
pub use parallelize::{AFFINE_PARALLELIZE, parallelize};
pub use raise::RAISE_SCF_TO_AFFINE;
pub use scalar_replacement::{AFFINE_SCALREP, replace_scalars};
use tahr_rewrite::PassDef;
pub use threads::{OUTLINE_SHARES, SHARE_LOOPS};
pub use vectorize::VECTORIZE_LOOPS;

/// Every pass of this crate.
pub static PASSES: &[&PassDef] = &[
    &AFFINE_LICM,
    &AFFINE_PARALLELIZE,
    &AFFINE_SCALREP,
    &ASSUME_FAST_MATH,
    &analysis::ASSUME_NO_ALIAS,
    &analysis::INFER_NO_ALIAS,
    &CONTRACT_FLOATS,
    &OUTLINE_SHARES,
    &RAISE_SCF_TO_AFFINE,
    &SHARE_LOOPS,
    &VECTORIZE_LOOPS,
    &transform::SCHEDULE_LOOPS,
    &transform::AFFINE_LOOP_COALESCING,
    &transform::AFFINE_LOOP_DISTRIBUTE,
    &transform::AFFINE_LOOP_FUSION,
    &transform::AFFINE_LOOP_INTERCHANGE,
    &transform::AFFINE_LOOP_NORMALIZE,
    &transform::AFFINE_LOOP_SKEW,
    &transform::AFFINE_LOOP_TILE,
    &transform::AFFINE_LOOP_UNROLL,
    &transform::AFFINE_LOOP_UNROLL_JAM,
    &transform::AFFINE_SIMPLIFY_STRUCTURES,
    &transform::AFFINE_SUPER_VECTORIZE,
    &transform::SCF_FOR_LOOP_RANGE_FOLDING,
];
