//! Conversions between Tahr's dialects, as passes. Those that MLIR has too go by its names.
#![forbid(unsafe_code)]

mod affine;
mod arith_expand;
mod math;
mod memref;
mod positions;
mod scf;
pub mod to_llvm;
mod vector;

pub use affine::LOWER_AFFINE;
use tahr_rewrite::PassDef;

/// Every pass of this crate.
pub static PASSES: &[&PassDef] = &[
    &affine::EXPAND_INDEX_OPS,
    &LOWER_AFFINE,
    &arith_expand::PASS,
    &math::expand::PASS,
    &math::funcs::PASS,
    &math::libm::PASS,
    &memref::aliases::PASS,
    &memref::expand::REALLOC,
    &memref::expand::RESHAPE,
    &memref::metadata::PASS,
    &scf::FOR_TO_WHILE,
    &scf::FORALL_TO_FOR,
    &scf::FORALL_TO_PARALLEL,
    &scf::SCF_TO_CF,
    &to_llvm::PASS,
    &to_llvm::arith::PASS,
    &to_llvm::cf::PASS,
    &to_llvm::func::PASS,
    &to_llvm::func::REQUEST_C_WRAPPERS,
    &to_llvm::index::PASS,
    &to_llvm::math::PASS,
    &to_llvm::memref::PASS,
    &to_llvm::ub::PASS,
    &to_llvm::vector::PASS,
    &vector::VECTOR_TO_SCF,
];

/// The passes, with their options, that every way down to the llvm dialect starts with. What they leave is for
/// `--convert-to-llvm`. Some stand twice, since those between them make more of their ops.
#[doc(hidden)]
pub const FIRST_STEPS: &[(&str, &[(&str, &str)])] = &[
    ("lower-affine", &[]),
    ("convert-vector-to-scf", &[("target-rank", "0")]),
    ("expand-strided-metadata", &[]),
    ("lower-affine", &[]),
    ("convert-scf-to-cf", &[]),
    ("convert-vector-to-llvm", &[]),
    ("finalize-memref-to-llvm", &[]),
    ("convert-math-to-llvm", &[("approximate-expm1", "false"), ("approximate-log1p", "false")]),
    ("convert-math-to-funcs", &[]),
    ("convert-math-to-libm", &[]),
    ("convert-scf-to-cf", &[]),
];
