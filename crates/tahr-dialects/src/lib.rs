//! MLIR's standard dialects: their ops, verifiers and folds.
#![forbid(unsafe_code)]

pub mod affine;
pub mod arith;
pub mod cf;
pub mod dlti;
pub mod func;
pub mod index;
pub mod llvm;
pub mod math;
pub mod memref;
pub mod mixed;
pub mod scf;
mod segments;
mod slots;
mod structured;
pub mod tensor;
pub mod ub;
pub mod vector;

use tahr_ir::{Context, DialectDef};

static DIALECTS: &[&DialectDef] = &[
    &affine::DIALECT,
    &arith::DIALECT,
    &cf::DIALECT,
    &dlti::DIALECT,
    &func::DIALECT,
    &index::DIALECT,
    &llvm::DIALECT,
    &math::DIALECT,
    &memref::DIALECT,
    &scf::DIALECT,
    &tensor::DIALECT,
    &ub::DIALECT,
    &vector::DIALECT,
];

/// A context with every dialect of this crate.
pub fn context() -> Context {
    let mut context = Context::new();
    DIALECTS.iter().for_each(|dialect| context.register(dialect));
    context
}
