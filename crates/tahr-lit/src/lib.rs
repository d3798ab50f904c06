//! Golden tests in the style of LLVM's lit and FileCheck, with nothing but Rust needed.
//!
//! A test is a file whose `RUN:` lines are commands and whose `CHECK:` lines describe their output. [`lit_main`] and
//! [`filecheck_main`] are the command lines; [`Suite`] and [`FileCheck`] do the same jobs for a program.
//!
//! To run a folder of such files from `cargo test`, declare a `[[test]]` with `harness = false` and write:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     // In a real test, the path is `env!("CARGO_BIN_EXE_my-opt")`.
//!     let tools = tahr_lit::Tools::default().with("my-opt", "target/debug/my-opt");
//!     tahr_lit::test_main("tests/suite", &tools)
//! }
//! ```

#![forbid(unsafe_code)]

mod arguments;
mod filecheck;
mod lit;

pub use filecheck::{CheckError, FileCheck, filecheck_main};
pub use lit::{Outcome, Status, Suite, SuiteError, Test, Tools, lit_main, test_main};
