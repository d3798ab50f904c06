//! A reference interpreter: plain, slow, and independent of the folds, the lowerings and the back ends.
//!
//! It runs a module at any level, or at a mix of levels, and stops at the first thing that has no defined meaning.
//!
//! ```
//! use tahr_interpret::{Datum, FaultKind, Machine, Options};
//!
//! let source = "func.func @ratio(%a: i32, %b: i32) -> i32 {
//!     vector.print %a : i32
//!     %q = arith.divsi %a, %b : i32
//!     return %q : i32
//! }";
//! let mut context = tahr_ir::Context::new();
//! for dialect in [&tahr_dialects::func::DIALECT, &tahr_dialects::arith::DIALECT, &tahr_dialects::vector::DIALECT] {
//!     context.register(dialect);
//! }
//! let module = tahr_ir::Module::parse(&context, source, "ratio.mlir")?;
//! let (options, mut output) = (Options::default(), Vec::new());
//! let mut machine = Machine::new(&module, &options, &mut output);
//! assert_eq!(machine.call("ratio", vec![Datum::int(32, 42), Datum::int(32, 6)])?, [Datum::int(32, 7)]);
//!
//! let fault = machine.call("ratio", vec![Datum::int(32, 1), Datum::int(32, 0)]).unwrap_err();
//! assert_eq!(fault.kind(), FaultKind::Undefined);
//! assert_eq!(fault.to_string(), "ratio.mlir:3:10: error: division by zero");
//! assert_eq!(output, b"42\n1\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A dialect joins through the interface [`Interpret`]. [`PassChecker`] finds the pass that changes what a program does.
#![forbid(unsafe_code)]

mod access;
mod calls;
mod check;
mod constants;
mod datum;
mod dialects;
mod fault;
mod library;
mod machine;
mod memory;
mod representation;
mod scalar;
mod semantics;
mod shape;

pub use check::{Observation, PassChecker};
pub use datum::{Datum, MemRef, Poison, Tensor};
pub use fault::{Eval, Fault, FaultKind};
pub use machine::{Machine, Options};
pub use semantics::{Flow, Interpret, Semantics};
