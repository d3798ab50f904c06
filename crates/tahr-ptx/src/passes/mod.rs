//! The passes that compile the modules of a device.

mod assembler;
mod binary;
mod merge;
mod pipeline;

use tahr_gpu::gpu::LaunchFunc;
use tahr_ir::{Attr, AttrKind, Ir, intern};
use tahr_rewrite::PassDef;

/// Every pass of this crate.
pub static PASSES: &[&PassDef] = &[&binary::PASS, &merge::PASS, &pipeline::PASS];

/// Makes a launch name another kernel.
fn redirect(launch: LaunchFunc, ir: &mut Ir, module: &str, kernel: &str) {
    ir.set_attr(launch, "kernel", Some(Attr::new(AttrKind::Symbol(vec![intern(module), intern(kernel)]))));
}
