//! Loops that nest more deeply than the optimiser takes.

use std::fmt::Write;

use tahr_cpu::{Jit, Options, Returned};
use tahr_ir::Module;

#[test]
fn deeply_nested_loops_run() {
    const DEPTH: i32 = 1000;
    let mut text = "llvm.func @main() -> i32 {
        %zero = llvm.mlir.constant(0 : i32) : i32
        %one = llvm.mlir.constant(1 : i32) : i32
        llvm.br ^test0(%zero, %zero : i32, i32)\n"
        .to_owned();
    // Each loop runs once, and adds one to what the loop inside it gives.
    for level in 0..DEPTH {
        let inner = level + 1;
        let enter = if inner < DEPTH {
            format!("^test{inner}(%zero, %sum{level} : i32, i32)")
        } else {
            format!("^end{level}(%sum{level} : i32)")
        };
        let leave = if level > 0 {
            format!("llvm.br ^end{}(%sum{level} : i32)", level - 1)
        } else {
            "llvm.return %sum0 : i32".into()
        };
        writeln!(
            text,
            "^test{level}(%i{level}: i32, %sum{level}: i32):
              %more{level} = llvm.icmp \"slt\" %i{level}, %one : i32
              llvm.cond_br %more{level}, {enter}, ^leave{level}
            ^end{level}(%inner{level}: i32):
              %next{level} = llvm.add %i{level}, %one : i32
              %total{level} = llvm.add %inner{level}, %one : i32
              llvm.br ^test{level}(%next{level}, %total{level} : i32, i32)
            ^leave{level}:
              {leave}"
        )
        .unwrap();
    }
    let module = Module::parse(&tahr_dialects::context(), &(text + "}"), "deep.mlir").unwrap();
    let jit = Jit::compile(&module, &Options::optimized()).unwrap();
    // SAFETY: the program touches no memory.
    assert_eq!(unsafe { jit.run_entry("main") }.unwrap(), Returned::I32(DEPTH));
}
