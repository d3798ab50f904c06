// RUN: tahr opt %s --check-passes --lower-affine --cse --convert-scf-to-cf --convert-to-llvm 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=error --implicit-check-not=warning
// RUN: not tahr opt %s --check-passes --cse --remove-arey --lower-affine 2>&1 | FileCheck %s --check-prefix=CHANGED

// CHECK: check-passes.mlir:[[#@LINE+2]]:1: warning: @through_pointer cannot be checked
// CHECK: note: the interpreter cannot make up an argument of the type !llvm.ptr
func.func @through_pointer(%p: !llvm.ptr) -> i32 {
  %x = llvm.load %p : !llvm.ptr -> i32
  return %x : i32
}

// CHECK: check-passes.mlir:[[#@LINE+2]]:1: warning: @never_defined cannot be checked
// CHECK: check-passes.mlir:[[#@LINE+3]]:8: note: division by zero
func.func @never_defined(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %q = arith.divui %x, %zero : i32
  return %q : i32
}

// CHECK: llvm.func @total
// CHANGED: check-passes.mlir:[[#@LINE+2]]:1: error: the pass 'remove-arey' changes what @total does: line 1 of the output was "5" and is now nothing
// CHANGED: note: the arguments were: seeded elements of the sizes [5], 5
func.func @total(%m: memref<?xf64>, %n: index) -> (f64, memref<?xf64>) {
  arey.print %n : index
  %zero = arith.constant 0.0 : f64
  %sum = affine.for %i = 0 to %n iter_args(%s = %zero) -> f64 {
    %x = affine.load %m[%i] : memref<?xf64>
    %t = arith.addf %s, %x : f64
    affine.yield %t : f64
  }
  return %sum, %m : f64, memref<?xf64>
}
