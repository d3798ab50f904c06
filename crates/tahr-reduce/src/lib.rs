//! Shrinks a program for as long as a test finds it interesting.
//!
//! ```
//! use tahr_ir::Module;
//! use tahr_reduce::{Verdict, reduce};
//!
//! let context = tahr_dialects::context();
//! let source = "func.func @f(%x: i32, %y: i32) -> i32 {
//!     %sum = arith.addi %x, %y : i32
//!     %quotient = arith.divsi %sum, %y : i32
//!     return %quotient : i32
//! }";
//! let module = Module::parse(&context, source, "f.mlir")?;
//! let small = reduce(&context, module, |_, text| Verdict::from(text.contains("arith.divsi")));
//! assert!(small.to_string().contains("arith.divsi") && !small.to_string().contains("arith.addi"));
//! # Ok::<(), tahr_ir::Diagnostics>(())
//! ```
//!
//! It knows no dialect. It tries the cuts that traits and interfaces suggest, and the verifier says which are valid.
#![forbid(unsafe_code)]

mod attributes;
mod blocks;
mod functions;
mod lines;
mod ops;
mod search;
mod values;

pub use lines::reduce_lines;
pub use search::{Verdict, reduce};
