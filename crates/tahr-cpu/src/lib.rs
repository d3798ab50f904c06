//! Tahr's CPU back end: from a verified module in the llvm dialect to machine code, through Cranelift.
//!
//! [`Jit`] runs a module in this process. [`emit_object`], [`c_header`] and [`link_executable`] are for running it
//! elsewhere, and [`emit_clif`] and [`emit_assembly`] for reading it. `docs/cpu-back-end.md` has the ABI and the limits.
#![allow(dead_code, unused_variables)]

mod abi;
mod codegen;
mod emit;
mod entry;
mod image;
mod jit;
mod leftovers;
mod link;
mod program;
mod runtime_archive;
mod target;
mod translate;
mod tune;
mod types;

use std::path::{Path, PathBuf};

pub use entry::{Returned, RunError};
pub use jit::Jit;
pub use runtime_archive::runtime_archive;
use tahr_ir::{Diagnostic, Diagnostics, Module};
pub use tahr_runtime::CheckFailure;
pub use target::{Target, UnsupportedTarget};

/// How to compile.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Whether to spend time on making the code fast.
    pub optimize: bool,
    /// Libraries whose symbols the program may use.
    pub shared_libraries: Vec<PathBuf>,
}

/// An error that belongs to no op.
fn general_error(message: impl std::fmt::Display) -> Diagnostics {
    Diagnostic::error(tahr_ir::Location::unknown(), message).into()
}

fn unfinished<T>(module: &Module) -> Result<T, Diagnostics> {
    Err(Diagnostic::error(module.root.location(&module.ir), "the CPU back end makes no code yet").into())
}

/// An ELF object that links with the C library alone.
pub fn emit_object(module: &Module, target: &Target, options: &Options) -> Result<Vec<u8>, Diagnostics> {
    unfinished(module)
}

/// A listing of the machine code.
pub fn emit_assembly(module: &Module, target: &Target, options: &Options) -> Result<String, Diagnostics> {
    unfinished(module)
}

/// Cranelift's IR of every function.
pub fn emit_clif(module: &Module, target: &Target, options: &Options) -> Result<String, Diagnostics> {
    unfinished(module)
}

/// A header for C and C++ that declares the module's public functions.
pub fn c_header(module: &Module) -> Result<String, Diagnostics> {
    unfinished(module)
}

/// Writes an executable that runs `entry` as `tahr run` does. A failure leaves `output` as it was.
pub fn link_executable(
    module: &Module,
    target: &Target,
    options: &Options,
    entry: &str,
    output: &Path,
) -> Result<(), Diagnostics> {
    unfinished(module)
}
