// RUN: tahr run --interpret %s | FileCheck %s --match-full-lines --strict-whitespace
// RUN: tahr run -O0 %s | FileCheck %s --match-full-lines --strict-whitespace

llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.mlir.global private constant @integers("[%5d|%-5d|%05d|%.4d|%u|%#X|%hhu]\0A\00")
llvm.mlir.global private constant @floats("[%f|%+.1e|%g|%08.2f|%.3s|100%%]\0A\00")

llvm.func @main() {
  %integers = llvm.mlir.addressof @integers : !llvm.ptr
  %floats = llvm.mlir.addressof @floats : !llvm.ptr
  %n = llvm.mlir.constant(-42 : i32) : i32
  %x = llvm.mlir.constant(1234.5678 : f64) : f64
  // CHECK:[  -42|-42  |-0042|-0042|4294967254|0XFFFFFFD6|214]
  %0 = llvm.call @printf(%integers, %n, %n, %n, %n, %n, %n, %n) vararg(!llvm.func<i32 (ptr, ...)>)
    : (!llvm.ptr, i32, i32, i32, i32, i32, i32, i32) -> i32
  // CHECK:[1234.567800|+1.2e+03|1234.57|01234.57|[%5|100%]
  %1 = llvm.call @printf(%floats, %x, %x, %x, %x, %integers) vararg(!llvm.func<i32 (ptr, ...)>)
    : (!llvm.ptr, f64, f64, f64, f64, !llvm.ptr) -> i32
  llvm.return
}
