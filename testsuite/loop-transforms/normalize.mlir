// RUN: tahr opt %s --affine-loop-normalize --remarks --verify-diagnostics --mlir-print-local-scope | FileCheck %s
// RUN: tahr opt %s --affine-loop-normalize=promote-single-iter=false | FileCheck %s --check-prefix=KEPT

// CHECK-LABEL: @loops
// CHECK-NEXT: affine.for %[[I:.*]] = 0 to min affine_map<()[s0] -> ((s0 - 2) ceildiv 3, 6)>()[%arg0] {
// CHECK-NEXT: affine.apply affine_map<(d0) -> (d0 * 3 + 2)>(%[[I]])
// CHECK: %[[FIRST:.*]] = affine.max
// CHECK-NEXT: affine.for %[[J:.*]] = 0 to min affine_map<()[s0] -> (-s0 + 9, 9)>()[%arg0] {
// CHECK-NEXT: affine.apply affine_map<(d0)[s0] -> (d0 + s0)>(%[[J]])[%[[FIRST]]]
func.func @loops(%n: index) {
  affine.for %i = 2 to min affine_map<()[s0] -> (s0, 20)>()[%n] step 3 {
    vector.print %i : index
  }
  affine.for %j = max affine_map<()[s0] -> (s0, 0)>()[%n] to 9 {
    vector.print %j : index
  }
  return
}

// CHECK-LABEL: @parallel
// CHECK-NEXT: affine.parallel (%[[I:.*]], %[[J:.*]]) = (0, 0) to (4, symbol(%arg0) - 1) {
// CHECK-NEXT: affine.apply affine_map<(d0) -> (d0 * 2 + 3)>(%[[I]])
// CHECK-NEXT: affine.apply affine_map<(d0) -> (d0 + 1)>(%[[J]])
func.func @parallel(%n: index, %A: memref<?x?xindex>) {
  affine.parallel (%i, %j) = (3, 1) to (10, symbol(%n)) step (2, 1) {
    affine.store %n, %A[%i, %j] : memref<?x?xindex>
  }
  return
}

// CHECK-LABEL: @one_round
// CHECK-NEXT: arith.constant 5
// CHECK-NEXT: return %c5
// KEPT-LABEL: @one_round
// KEPT-NEXT: affine.for {{.*}} = 0 to 1 iter_args
func.func @one_round(%n: index) -> index {
  %last = affine.for %i = 5 to 7 step 4 iter_args(%before = %n) -> index {
    affine.yield %i : index
  }
  return %last : index
}

func.func @maximum_of_counters() {
  affine.for %i = 0 to 9 {
    // expected-remark @+1 {{loop not normalised: it starts at a maximum that depends on counters}}
    affine.for %j = max affine_map<(d0) -> (d0, 3)>(%i) to 9 {
      vector.print %j : index
    }
  }
  return
}
