//! An MLIR-compatible compiler framework in pure Rust.
//!
//! This crate gathers the others, and knows the way from any level of IR down to machine code:
//!
//! ```
//! use tahr::prelude::*;
//!
//! let source = "func.func @square(%x: i32) -> i32 {
//!     %square = arith.muli %x, %x : i32
//!     return %square : i32
//! }";
//! let compiler = Compiler::new();
//! let compiled = compiler.compile(compiler.parse(source, "square.mlir")?)?;
//! // SAFETY: the function touches no memory.
//! let square: i32 = unsafe { compiled.function("square")?.call(6) }?;
//! assert_eq!(square, 36);
//! # Ok::<(), tahr::embed::Error>(())
//! ```
//!
//! | feature | adds | default |
//! |---|---|---|
//! | none | the IR, the dialects, every pass, and the tools that run no code | |
//! | `cpu` | Cranelift and the runtime: the modules `embed` and `cpu`, `tahr run` and `tahr build` | yes |
//! | `cuda` | the runtime for kernels, on NVIDIA's driver or the simulator | yes |
//! | `mpi` | the runtime for a cluster | yes |
//! | `ndarray` | arrays and views of that crate as arguments and results | |
#![deny(unsafe_code)]

// The commands are written against the public API, by the paths that its users write.
extern crate self as tahr;

mod checked_passes;
#[allow(unsafe_code, reason = "it runs the user's program")]
#[cfg_attr(not(feature = "cpu"), allow(dead_code, reason = "its helpers also serve the commands that run code"))]
mod cli;
#[cfg(feature = "cpu")]
pub mod embed;
mod pipelines;
pub mod prelude;
mod tool;

pub use checked_passes::run_checked;
pub use pipelines::{CompileOptions, Level, Processor, context, passes};
pub use tahr_arey as arey;
#[cfg(feature = "cpu")]
pub use tahr_cpu as cpu;
pub use tahr_dhir as dhir;
pub use tahr_dialects as dialects;
pub use tahr_explore as explore;
pub use tahr_gpu as gpu;
pub use tahr_interpret as interpret;
pub use tahr_ir as ir;
pub use tahr_ir::decode;
pub use tahr_lit as lit;
pub use tahr_llvm_ir as llvm_ir;
pub use tahr_loops as loops;
pub use tahr_lower as lower;
pub use tahr_mg as mg;
pub use tahr_presburger as presburger;
pub use tahr_ptx as ptx;
pub use tahr_reduce as reduce;
pub use tahr_rewrite as rewrite;
pub use tool::Tool;
