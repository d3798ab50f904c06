//! The gpu and nvvm dialects, and the passes that take a program from parallel loops to kernels and the host's calls.
#![forbid(unsafe_code)]

mod fields;
pub mod gpu;
pub mod nvvm;
mod offload;
mod to_llvm;
mod to_nvvm;
mod transforms;

use tahr_ir::Context;
use tahr_rewrite::PassDef;

/// Adds both dialects to a context.
pub fn register(context: &mut Context) {
    context.register(&gpu::DIALECT);
    context.register(&nvvm::DIALECT);
}

/// The pass of `tahr-lower` that one of these hands work to.
fn lowering(name: &str) -> &'static PassDef {
    tahr_lower::PASSES.iter().find(|pass| pass.name() == name).expect("tahr-lower has the pass")
}

/// Every pass of this crate.
pub static PASSES: &[&PassDef] = &[
    &offload::PASS,
    &to_llvm::PASS,
    &to_llvm::binaries::PASS,
    &to_nvvm::PASS,
    &transforms::async_region::PASS,
    &transforms::attach_target::PASS,
    &transforms::map_loops::PASS,
    &transforms::outline::PASS,
    &transforms::parallel_loops::PASS,
    &transforms::sink::PASS,
];
