//! Tahr's CPU back end: from a verified module in the llvm dialect to machine code, through Cranelift.
//!
//! [`Jit`] runs a module in this process. [`emit_object`], [`c_header`] and [`link_executable`] are for running it
//! elsewhere, and [`emit_clif`] and [`emit_assembly`] for reading it. `docs/cpu-back-end.md` has the ABI.

mod abi;
mod codegen;
mod emit;
mod entry;
mod executable;
mod header;
mod image;
mod jit;
mod leftovers;
mod link;
mod object;
mod origins;
mod program;
mod runtime_archive;
mod sum;
mod support;
mod target;
mod translate;
mod tune;
mod types;
mod wide;

use std::path::PathBuf;

pub use entry::{Returned, RunError};
pub use executable::link_executable;
pub use header::c_header;
pub use jit::Jit;
pub use object::{emit_assembly, emit_assembly_with_origins, emit_clif, emit_object};
pub use runtime_archive::runtime_archive;
use tahr_ir::{Diagnostic, Diagnostics, Location};
pub use tahr_runtime::CheckFailure;
pub use target::{Target, UnsupportedTarget};

/// How to compile.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Whether to spend time on making the code fast.
    pub optimize: bool,
    /// The widest vector registers to use, in bits. `None` stands for all that the target has.
    pub max_vector_bits: Option<u32>,
    /// Libraries whose symbols the program may use.
    pub shared_libraries: Vec<PathBuf>,
}

impl Options {
    /// The defaults, with [`optimize`](Self::optimize) on.
    pub fn optimized() -> Self {
        Self { optimize: true, ..Self::default() }
    }
}

/// An error that belongs to no op.
fn general_error(message: impl std::fmt::Display) -> Diagnostics {
    Diagnostic::error(Location::unknown(), message).into()
}
