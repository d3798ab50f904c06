//! What the ops of Tahr's dialects mean. Ops that mean the same at several levels share one definition.

mod affine;
mod arey;
mod arithmetic;
mod control;
mod llvm;
mod memref;
mod mg;
pub(crate) mod print;
mod vector;
mod vector_memory;
mod vector_reduce;

use crate::Semantics;

pub(crate) fn define(s: &mut Semantics) {
    affine::define(s);
    arey::define(s);
    arithmetic::define(s);
    control::define(s);
    llvm::define(s);
    memref::define(s);
    mg::define(s);
    print::define(s);
    vector::define(s);
    vector_memory::define(s);
    vector_reduce::define(s);
}
