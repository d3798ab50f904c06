// RUN: tahr opt %s --inline | FileCheck %s

llvm.func @at_least_zero(%x: i32) -> i32 {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %below = llvm.icmp "slt" %x, %zero : i32
  llvm.cond_br %below, ^clamp, ^keep
^clamp:
  llvm.return %zero : i32
^keep:
  llvm.return %x : i32
}

llvm.func @writes_its_copy(%p: !llvm.ptr {llvm.byval = i32}, %x: i32) {
  llvm.store %x, %p : i32, !llvm.ptr
  llvm.return
}

llvm.func weak @replaceable() {
  llvm.return
}

llvm.func @variadic(%p: !llvm.ptr, ...) {
  llvm.intr.vastart %p : !llvm.ptr
  llvm.return
}

// CHECK-LABEL: llvm.func @caller(
// CHECK-NOT: llvm.call
// CHECK: llvm.icmp "slt" %arg1
// CHECK-NOT: llvm.call
// CHECK: llvm.call @writes_its_copy
// CHECK-NEXT: llvm.call @replaceable
// CHECK-NEXT: llvm.call @variadic
llvm.func @caller(%p: !llvm.ptr, %x: i32) {
  %0 = llvm.call @at_least_zero(%x) : (i32) -> i32
  llvm.call @writes_its_copy(%p, %0) : (!llvm.ptr, i32) -> ()
  llvm.call @replaceable() : () -> ()
  llvm.call @variadic(%p) vararg(!llvm.func<void (ptr, ...)>) : (!llvm.ptr) -> ()
  llvm.return
}
