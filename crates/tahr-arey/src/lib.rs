//! Debugging inside the IR: prints, assertions and timers, and passes that add bounds checks and traces.
//!
//! ```
//! use tahr_ir::Module;
//! use tahr_rewrite::{PassManager, Passes, Pipeline, Report};
//!
//! let mut context = tahr_dialects::context();
//! context.register(&tahr_arey::DIALECT);
//! let mut passes = Passes::default();
//! passes.register(tahr_arey::PASSES.iter().copied());
//!
//! let source = "func.func @first(%row: memref<?xf32>, %i: index) -> f32 {
//!     %x = memref.load %row[%i] : memref<?xf32>
//!     return %x : f32
//! }";
//! let mut module = Module::parse(&context, source, "first.mlir")?;
//! let pipeline = Pipeline::parse(&passes, "arey-check-bounds")?;
//! PassManager::new(&context).run(&pipeline, &mut module, &mut Report::default())?;
//! assert!(module.to_string().contains("arey.check_index"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![forbid(unsafe_code)]

mod bounds;
mod cluster;
mod dialect;
mod lower;
mod remove;
mod trace;

pub use bounds::CHECK_BOUNDS;
pub use dialect::{Assert, CheckIndex, Comparison, DIALECT, Print, PrintStr, StartTimer, StopTimer};
pub use lower::CONVERT_TO_LLVM;
pub use remove::REMOVE;
use tahr_rewrite::PassDef;
pub use trace::TRACE;

/// Every pass of this crate.
pub static PASSES: &[&PassDef] = &[&CHECK_BOUNDS, &CONVERT_TO_LLVM, &REMOVE, &TRACE];
