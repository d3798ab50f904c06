// RUN: tahr opt %s --raise-scf-to-affine --mlir-print-local-scope | FileCheck %s
// RUN: tahr opt %s --raise-scf-to-affine=unfold-parallel | FileCheck %s --check-prefix=UNFOLDED

// CHECK-LABEL: @tiles
// CHECK: %[[N:.*]] = memref.dim
// CHECK-NEXT: affine.for %[[I:.*]] = 0 to %[[N]] step 32 {
// CHECK-NEXT: affine.for %[[J:.*]] = {{.*}}(%[[I]]) to min affine_map<(d0)[s0] -> (d0 + 32, s0)>(%[[I]])[%[[N]]] {
// CHECK-NEXT: affine.if affine_set<(d0) : (d0 - 1 >= 0)>(%[[J]]) {
// CHECK-NEXT: affine.load %arg0[%[[J]] - 1]
// CHECK-NEXT: affine.store %{{.*}}, %arg0[%[[J]] mod 32]
func.func @tiles(%A: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %n = memref.dim %A, %c0 : memref<?xf32>
  scf.for %i = %c0 to %n step %c32 {
    %next = arith.addi %i, %c32 : index
    %end = arith.minsi %next, %n : index
    scf.for %j = %i to %end step %c1 {
      %is_later = arith.cmpi sgt, %j, %c0 : index
      scf.if %is_later {
        %before = arith.subi %j, %c1 : index
        %a = memref.load %A[%before] : memref<?xf32>
        %lane = arith.remui %j, %c32 : index
        memref.store %a, %A[%lane] : memref<?xf32>
      }
    }
  }
  return
}

// The sum with 1 fits in 32 bits. The product may not, unless the program says so.
// CHECK-LABEL: @narrow
// CHECK-NEXT: %[[N:.*]] = arith.index_cast %arg1 : i32 to index
// CHECK: affine.for %[[I:.*]] = 0 to %[[N]] iter_args
// CHECK: affine.load %arg0[%[[I]] + 1]
// CHECK: memref.load
// CHECK: affine.load %arg0[%[[I]] * 3]
func.func @narrow(%A: memref<?xi32>, %n: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%so_far = %c0) -> i32 : i32 {
    %next = arith.addi %i, %c1 : i32
    %wraps = arith.muli %i, %c3 : i32
    %fits = arith.muli %i, %c3 overflow<nsw> : i32
    %0 = arith.index_cast %next : i32 to index
    %1 = arith.index_cast %wraps : i32 to index
    %2 = arith.index_cast %fits : i32 to index
    %a = memref.load %A[%0] : memref<?xi32>
    %b = memref.load %A[%1] : memref<?xi32>
    %c = memref.load %A[%2] : memref<?xi32>
    %ab = arith.addi %a, %b : i32
    %abc = arith.addi %ab, %c : i32
    scf.yield %abc : i32
  }
  return %sum : i32
}

// CHECK-LABEL: @stays
// CHECK: affine.for
// CHECK-NOT: affine.
// CHECK: return
func.func @stays(%A: memref<?xindex>, %n: index, %byte: i8) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %b2 = arith.constant 2 : i8
  scf.for %i = %c0 to %n step %c1 {
    // A bound and a condition that may wrap.
    %end = arith.addi %i, %n : index
    scf.for %j = %c0 to %end step %c1 {}
    %is_less = arith.cmpi slt, %end, %c2 : index
    scf.if %is_less {}
    // A step that is not constant, a bound that may have its top bit set, a counter that may wrap.
    scf.for %j = %c0 to %i step %n {}
    scf.for unsigned %j = %c0 to %n step %c1 {}
    scf.for %j = %b2 to %byte step %b2 : i8 {}
    // A quotient that rounds towards zero, a product of variables, a loaded index.
    %less = arith.subi %i, %c2 : index
    %half = arith.divsi %less, %c2 : index
    %place = memref.load %A[%half] : memref<?xindex>
    %product = arith.muli %i, %n : index
    memref.store %i, %A[%product] : memref<?xindex>
    memref.store %i, %A[%place] : memref<?xindex>
  }
  return
}

// Only the first loop could be told to be parallel again.
// CHECK-LABEL: @parallel
// CHECK: affine.parallel (%{{.*}}, %{{.*}}) = (0, 0) to (symbol(%arg1), symbol(%arg1)) step (1, 2)
// CHECK-NEXT: affine.store
// UNFOLDED-LABEL: @parallel
// UNFOLDED: affine.for
// UNFOLDED-NEXT: affine.for {{.*}} step 2
// UNFOLDED: affine.parallel
func.func @parallel(%A: memref<?x?xindex>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.parallel (%i, %j) = (%c0, %c0) to (%n, %n) step (%c1, %c2) {
    memref.store %i, %A[%i, %j] : memref<?x?xindex>
  }
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %place = memref.load %A[%c0, %i] : memref<?x?xindex>
    memref.store %i, %A[%c1, %place] : memref<?x?xindex>
  }
  return
}
