//! What cannot be compiled is an error at the op.

use tahr_cpu::{Jit, Options, RunError};
use tahr_ir::Module;

fn parse(text: &str) -> Module {
    Module::parse(&tahr_dialects::context(), text, "in.mlir").unwrap_or_else(|errors| panic!("{errors}"))
}

#[track_caller]
fn refuses(text: &str, line: u32, words: &str) {
    let errors = Jit::compile(&parse(text), &Options::default()).err().expect("an error").to_string();
    assert!(errors.starts_with(&format!("in.mlir:{line}:")) && errors.contains(words), "{errors}");
}

#[test]
fn leftover_ops_name_their_pass() {
    let inside = |op: &str| format!("llvm.func @f(%a: i64) {{\n{op}\nllvm.return\n}}");
    refuses(&inside("%0 = arith.addi %a, %a : i64"), 2, "--convert-arith-to-llvm");
    refuses(&inside("%0 = builtin.unrealized_conversion_cast %a : i64 to index"), 2, "--reconcile-unrealized-casts");
}

#[test]
fn unsupported_types_are_named() {
    let making = |ty: &str| format!("llvm.func @f() {{\n%0 = llvm.mlir.zero : {ty}\nllvm.return\n}}");
    refuses(&making("vector<[4]xf32>"), 2, "scalable");
    refuses(&making("f80"), 2, "f80");
    refuses(&making("i100000"), 2, "at most 4096 bits");
    refuses(&making("vector<1000000000xi8>"), 2, "at most 16384 lanes");
    refuses(&making("!llvm.array<1000000000000 x i8>"), 2, "more than 16384 registers");
}

#[test]
fn an_undefined_symbol_is_reported_at_its_use() {
    let declared = "llvm.func @never_called()\nllvm.func @printNewlime()\n";
    refuses(
        &format!("{declared}llvm.func @f() {{\nllvm.call @printNewlime() : () -> ()\nllvm.return\n}}"),
        4,
        "'printNewline'?",
    );
}

#[test]
fn an_unused_wrapper_needs_no_definition() {
    let module = parse(
        "llvm.func @missing(i32)
        llvm.func private @wrapper(%0: i32) {
          llvm.call @missing(%0) : (i32) -> ()
          llvm.return
        }",
    );
    assert_eq!(Jit::compile(&module, &Options::default()).unwrap().address("wrapper"), None);
}

#[test]
fn thread_local_globals_need_an_executable() {
    let user = "llvm.func @f() -> !llvm.ptr {\n%0 = llvm.mlir.addressof @x : !llvm.ptr\nllvm.return %0 : !llvm.ptr\n}";
    refuses(&format!("llvm.mlir.global external thread_local @x(1 : i32) : i32\n{user}"), 3, "thread-local");
    refuses(&format!("llvm.mlir.global external thread_local @x() : i32\n{user}"), 3, "thread-local");
}

#[test]
fn a_failed_check_comes_back_on_any_thread() {
    let module = parse("llvm.func @main() {\n\"llvm.intr.trap\"() : () -> ()\nllvm.return\n}");
    let jit = Jit::compile(&module, &Options::default()).unwrap();
    // SAFETY: the program touches no memory.
    let run = || unsafe { jit.run_entry("main") };
    for result in [run(), std::thread::scope(|scope| scope.spawn(run).join().unwrap())] {
        let Err(RunError::Check(failure)) = result else { panic!("{result:?}") };
        assert_eq!(failure.message(), "in.mlir:2:1: error: the program trapped");
    }
}
