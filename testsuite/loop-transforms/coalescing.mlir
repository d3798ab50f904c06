// RUN: tahr opt %s --affine-loop-coalescing --remarks --verify-diagnostics --mlir-print-local-scope | FileCheck %s

// Two negative counts give no rounds, and the divisor is never 0.
// CHECK-LABEL: @dynamic
// CHECK-NEXT: %[[M:.*]] = affine.max affine_map<()[s0] -> (s0, 0)>()[%arg1]
// CHECK-NEXT: %[[DIVISOR:.*]] = affine.max affine_map<()[s0] -> (s0, 1)>()[%arg1]
// CHECK-NEXT: %[[N:.*]] = affine.max affine_map<()[s0] -> (s0, 0)>()[%arg0]
// CHECK-NEXT: affine.for %[[K:.*]] = 0 to affine_map<()[s0, s1] -> (s0 * s1)>()[%[[M]], %[[N]]] {
// CHECK-NEXT: affine.apply affine_map<(d0)[s0] -> (d0 floordiv s0)>(%[[K]])[%[[DIVISOR]]]
// CHECK-NEXT: affine.apply affine_map<(d0)[s0] -> (d0 mod s0)>(%[[K]])[%[[DIVISOR]]]
func.func @dynamic(%n: index, %m: index, %A: memref<?x?xindex>) {
  // expected-remark @+1 {{2 loops coalesced}}
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %m {
      affine.store %n, %A[%i, %j] : memref<?x?xindex>
    }
  }
  return
}

// CHECK-LABEL: @bound_between
// CHECK: memref.dim
// CHECK: affine.max
// CHECK: affine.for
// CHECK-NOT: affine.for
func.func @bound_between(%A: memref<4x?xindex>) {
  // expected-remark @+1 {{2 loops coalesced}}
  affine.for %i = 0 to 4 {
    %c1 = arith.constant 1 : index
    %n = memref.dim %A, %c1 : memref<4x?xindex>
    affine.for %j = 0 to %n {
      affine.store %n, %A[%i, %j] : memref<4x?xindex>
    }
  }
  return
}

// The product does not fit the counters' type.
// CHECK-LABEL: @narrow
// CHECK: scf.for %[[K:.*]] = %c0 to %c10000 step %c1 iter_args
// CHECK-NEXT: affine.delinearize_index %[[K]] into (100, 100)
// CHECK-NOT: scf.for
func.func @narrow(%x: i8) -> i8 {
  %c0 = arith.constant 0 : i8
  %c1 = arith.constant 1 : i8
  %c100 = arith.constant 100 : i8
  // expected-remark @+1 {{2 loops coalesced}}
  %all = scf.for %i = %c0 to %c100 step %c1 iter_args(%outer = %x) -> i8 : i8 {
    %row = scf.for %j = %c0 to %c100 step %c1 iter_args(%inner = %outer) -> i8 : i8 {
      %next = arith.subi %j, %inner : i8
      scf.yield %next : i8
    }
    scf.yield %row : i8
  }
  return %all : i8
}

// CHECK-LABEL: @declined
// CHECK-COUNT-6: affine.for
func.func @declined(%x: i32) -> i32 {
  // expected-remark @+1 {{loop not coalesced: the bounds of an inner loop change with an outer one}}
  affine.for %i = 0 to 9 {
    affine.for %j = 0 to affine_map<(d0) -> (d0)>(%i) {
      vector.print %j : index
    }
  }
  // expected-remark @+1 {{loop not coalesced: it has too many rounds}}
  affine.for %i = 0 to 5000000000 {
    affine.for %j = 0 to 5000000000 {
      vector.print %j : index
    }
  }
  // expected-remark @+1 {{loop not coalesced: it does more than run the loop inside it, or looks at what that carries}}
  %all = affine.for %i = 0 to 3 iter_args(%outer = %x) -> i32 {
    %row = affine.for %j = 0 to 3 iter_args(%inner = %outer) -> i32 {
      %next = arith.muli %inner, %outer : i32
      affine.yield %next : i32
    }
    affine.yield %row : i32
  }
  return %all : i32
}
