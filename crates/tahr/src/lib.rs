//! An MLIR-compatible compiler framework in pure Rust.
//!
//! This crate gathers the others, and knows the way from any level of IR down to machine code:
//!
//! ```
//! use tahr::{CompileOptions, cpu, ir::Module, rewrite::{PassManager, Report}};
//!
//! let source = "func.func @main() -> i32 {
//!     %six = arith.constant 6 : i32
//!     %square = arith.muli %six, %six : i32
//!     return %square : i32
//! }";
//! let context = tahr::context();
//! let mut module = Module::parse(&context, source, "square.mlir")?;
//! let pipeline = CompileOptions::default().pipeline();
//! PassManager::new(&context).run(&pipeline, &mut module, &mut Report::default())?;
//! let jit = cpu::Jit::compile(&module, &cpu::Options::default())?;
//! // SAFETY: the program touches no memory.
//! assert_eq!(unsafe { jit.run_entry("main") }?, cpu::Returned::I32(36));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![deny(unsafe_code)]

// The commands are written against the public API, by the paths that its users write.
extern crate self as tahr;

#[allow(unsafe_code, reason = "it runs the user's program")]
mod cli;
mod pipelines;
mod tool;

pub use pipelines::{CompileOptions, Level, Processor, context, passes};
pub use tahr_arey as arey;
pub use tahr_cpu as cpu;
pub use tahr_dhir as dhir;
pub use tahr_dialects as dialects;
pub use tahr_gpu as gpu;
pub use tahr_ir as ir;
pub use tahr_ir::decode;
pub use tahr_lit as lit;
pub use tahr_llvm_ir as llvm_ir;
pub use tahr_loops as loops;
pub use tahr_lower as lower;
pub use tahr_mg as mg;
pub use tahr_presburger as presburger;
pub use tahr_ptx as ptx;
pub use tahr_rewrite as rewrite;
pub use tool::Tool;
