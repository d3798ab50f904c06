//! Tahr's CPU back end: from a verified module in the llvm dialect to machine code, through Cranelift.
#![allow(dead_code, unused_variables)]

mod runtime_archive;
mod target;

use std::fmt;
use std::path::{Path, PathBuf};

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

/// What an entry function returned. It displays as `mlir-runner` prints it, with no newline.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Returned {
    /// It has no result.
    Nothing,
    /// An `i32`, which is a program's exit status.
    I32(i32),
    /// An integer of another width up to 64, with its sign extended; an `i1` is 0 or 1.
    Integer(i64),
    /// An `f32`, or a narrower float.
    F32(f32),
    /// An `f64`.
    F64(f64),
}

impl fmt::Display for Returned {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{self:?}")
    }
}

/// Why an entry function gave no result.
#[derive(Clone, Debug, thiserror::Error)]
pub enum RunError {
    /// There is no such function, or it cannot be an entry.
    #[error(transparent)]
    Entry(#[from] Diagnostic),
    /// A run-time check failed.
    #[error(transparent)]
    Check(#[from] CheckFailure),
}

fn unfinished<T>(module: &Module) -> Result<T, Diagnostics> {
    Err(Diagnostic::error(module.root.location(&module.ir), "the CPU back end makes no code yet").into())
}

/// A module compiled into this process.
pub struct Jit(std::convert::Infallible);

impl Jit {
    /// Compiles `module` for this machine.
    pub fn compile(module: &Module, options: &Options) -> Result<Self, Diagnostics> {
        unfinished(module)
    }

    /// Where a function or global of the module is.
    pub fn address(&self, name: &str) -> Option<*const u8> {
        match self.0 {}
    }

    /// Runs the global constructors, the function `name`, and the global destructors.
    ///
    /// # Safety
    /// The program runs in this process, and nothing checks its memory accesses.
    pub unsafe fn run_entry(&self, name: &str) -> Result<Returned, RunError> {
        match self.0 {}
    }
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
