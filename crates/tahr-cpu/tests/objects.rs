//! An object and its header serve a C program that links with the C library alone.

use std::fs;
use std::process::Command;

use tahr_cpu::{Options, Target, c_header, emit_object};
use tahr_ir::Module;

const LIBRARY: &str = r#"
!matrix = !llvm.struct<(ptr, ptr, i64, array<2 x i64>, array<2 x i64>)>
llvm.func @printF32(f32)
llvm.func @printNewline()
llvm.func @memrefCopy(i64, !llvm.ptr, !llvm.ptr)
llvm.func @tahr_check_failed_values(!llvm.ptr, i64, i64)
llvm.mlir.global internal constant @message("{{index}} {} of {}\00")
llvm.mlir.global internal thread_local @calls(40 : i32) : i32

llvm.func @square(%data: !llvm.ptr, %side: i64, %down: i64, %across: i64) -> !matrix {
  %0 = llvm.mlir.zero : !matrix
  %1 = llvm.insertvalue %data, %0[1] : !matrix
  %2 = llvm.insertvalue %side, %1[3, 0] : !matrix
  %3 = llvm.insertvalue %side, %2[3, 1] : !matrix
  %4 = llvm.insertvalue %down, %3[4, 0] : !matrix
  %5 = llvm.insertvalue %across, %4[4, 1] : !matrix
  llvm.return %5 : !matrix
}
llvm.func @copy(%size: i64, %from: !llvm.ptr, %to: !llvm.ptr) {
  llvm.call @memrefCopy(%size, %from, %to) : (i64, !llvm.ptr, !llvm.ptr) -> ()
  llvm.return
}
llvm.func @show(%x: f32) {
  llvm.call @printF32(%x) : (f32) -> ()
  llvm.call @printNewline() : () -> ()
  llvm.return
}
llvm.func @count(%step: i32) -> i32 {
  %calls = llvm.mlir.addressof @calls : !llvm.ptr
  %old = llvm.atomicrmw add %calls, %step monotonic : !llvm.ptr, i32
  llvm.return %old : i32
}
llvm.func @second(%count: i32, ...) -> f64 {
  %four = llvm.mlir.constant(4 : i64) : i64
  %list = llvm.alloca %four x i64 : (i64) -> !llvm.ptr
  llvm.intr.vastart %list : !llvm.ptr
  %0 = llvm.va_arg %list : (!llvm.ptr) -> f64
  %1 = llvm.va_arg %list : (!llvm.ptr) -> f64
  llvm.return %1 : f64
}
llvm.func @fail(%index: i64, %size: i64) {
  %message = llvm.mlir.addressof @message : !llvm.ptr
  llvm.call @tahr_check_failed_values(%message, %index, %size) : (!llvm.ptr, i64, i64) -> ()
  llvm.unreachable
}
llvm.func @new() {
  llvm.return
}
"#;

const CALLER: &str = r#"
#include "library.h"
int main(void) {
  float source[] = {1, 2.5, 3, 4}, target[4];
  TahrMemRef2 rows = square(source, 2, 2, 1), columns = square(target, 2, 1, 2);
  struct { int64_t rank; void *descriptor; } from = {2, &rows}, to = {2, &columns};
  copy(sizeof(float), &from, &to);
  show(target[2]);
  count(2);
  show(count(0) + second(2, 0.25, 0.5));
  fail(-9, 4);
}
"#;

fn check(target: &Target, script: &str) {
    let module =
        Module::parse(&tahr_dialects::context(), LIBRARY, "library.mlir").unwrap_or_else(|errors| panic!("{errors}"));
    let object = emit_object(&module, target, &Options::optimized()).unwrap();
    let (folder, header) = (tempfile::tempdir().unwrap(), c_header(&module).unwrap());
    assert!(header.contains("// C cannot declare \"new\"."), "{header}");
    for (name, bytes) in [("library.o", object), ("library.h", header.into()), ("caller.c", CALLER.into())] {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    let output = Command::new("sh").args(["-c", script]).current_dir(&folder).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "{index} -9 of 4\n");
    assert_eq!((String::from_utf8_lossy(&output.stdout).as_ref(), output.status.code()), ("2.5\n42.5\n", Some(134)));
}

#[test]
fn c_calls_an_object() {
    check(&Target::host(), "cc -Wall -Wextra caller.c library.o -o caller && ./caller");
}

#[test]
#[ignore = "needs clang"]
fn oracle_cpp_calls_an_object() {
    check(&Target::host(), "clang-22 -Wall -Wextra -c -x c++ caller.c && cc caller.o library.o -o caller && ./caller");
}

#[test]
#[ignore = "needs aarch64-linux-gnu-gcc and qemu-aarch64"]
fn oracle_c_calls_an_object_on_aarch64() {
    let target = Target::from_triple("aarch64-linux-gnu").unwrap();
    check(&target, "aarch64-linux-gnu-gcc -static caller.c library.o -o caller && qemu-aarch64 caller");
}
