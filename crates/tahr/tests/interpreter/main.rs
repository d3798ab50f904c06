//! The reference interpreter, and the checker of passes.

mod checking;
#[path = "../common/mod.rs"]
mod common;
mod compiled;
mod library;

fn parse(source: &str) -> tahr::ir::Module {
    tahr::ir::Module::parse(&tahr::context(), source, "test.mlir").unwrap()
}
