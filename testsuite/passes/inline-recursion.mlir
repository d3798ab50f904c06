// A callee's stack slots must not join a frame that a recursion repeats.
// RUN: tahr opt %s --inline | FileCheck %s

func.func private @use(memref<?xi8>)

func.func private @large() {
  %buffer = memref.alloca() : memref<50000xi8>
  %cast = memref.cast %buffer : memref<50000xi8> to memref<?xi8>
  call @use(%cast) : (memref<?xi8>) -> ()
  return
}

func.func private @small() {
  %buffer = memref.alloca() : memref<8xi8>
  %cast = memref.cast %buffer : memref<8xi8> to memref<?xi8>
  call @use(%cast) : (memref<?xi8>) -> ()
  return
}

// CHECK-LABEL: @flat(
// CHECK-NEXT:  memref.alloca() : memref<50000xi8>
func.func @flat() {
  call @large() : () -> ()
  return
}

// CHECK-LABEL: @itself(
// CHECK-NEXT:  call @large()
// CHECK-NEXT:  memref.alloca() : memref<8xi8>
func.func @itself() {
  call @large() : () -> ()
  call @small() : () -> ()
  call @itself() : () -> ()
  return
}

// CHECK-LABEL: @ping(
// CHECK-NOT:   memref.alloca
func.func @ping() {
  call @large() : () -> ()
  call @pong() : () -> ()
  return
}

func.func @pong() {
  call @large() : () -> ()
  call @ping() : () -> ()
  return
}

// CHECK-LABEL: @indirect(
// CHECK-NEXT:  call @large()
func.func @indirect(%next: () -> ()) {
  call @large() : () -> ()
  call_indirect %next() : () -> ()
  return
}
