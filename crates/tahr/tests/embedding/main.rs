//! Compiling and calling from Rust.
#![allow(clippy::undocumented_unsafe_blocks, reason = "each call runs a program that stands beside it")]

mod calls;
#[path = "../../../../examples/embedding.rs"]
mod example;
mod failures;
mod hosts;
mod lifetime;
mod read_only;

use tahr::embed::{Arguments, Error, Results};
use tahr::prelude::*;

/// A compiler for each level, since the optimiser may change how values are passed.
fn compilers() -> [Compiler; 2] {
    [Level::O0, Level::O3].map(|level| {
        let mut compiler = Compiler::new();
        compiler.options.level = level;
        compiler
    })
}

#[track_caller]
fn compile(compiler: &Compiler, text: &str) -> Compiled {
    let file = if text.trim_start().starts_with("def") { "test.mg" } else { "test.mlir" };
    let compiled = compiler.parse(text, file).and_then(|module| compiler.compile(module));
    compiled.unwrap_or_else(|error| panic!("{error}"))
}

fn call<R: Results>(compiled: &Compiled, name: &str, arguments: impl Arguments) -> Result<R, Error> {
    unsafe { compiled.function(name)?.call(arguments) }
}

#[track_caller]
fn assert_refused<R>(outcome: Result<R, Error>, words: &str) {
    let Err(Error::Signature(why)) = outcome else { panic!("not refused: {:?}", outcome.err()) };
    assert!(why.to_string().contains(words), "{why}");
}

#[track_caller]
fn assert_failed<R>(outcome: Result<R, Error>, words: &str) {
    let Err(Error::Check(why)) = outcome else { panic!("no check failed: {:?}", outcome.err()) };
    assert!(why.message().contains(words), "{why}");
}

#[test]
fn the_example_runs() {
    example::main().unwrap();
}
