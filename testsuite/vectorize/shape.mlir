// RUN: tahr opt %s --vectorize-loops=accumulators=2 --canonicalize --cse | FileCheck %s
// RUN: tahr opt %s --vectorize-loops=vector-bits=256 | FileCheck %s --check-prefix=WIDE
// RUN: not tahr opt %s --vectorize-loops=vector-bits=100 2>&1 | FileCheck %s --check-prefix=BAD

// BAD: error: {{.*}} a width must be a power of two

// CHECK-LABEL: func @sum
// CHECK:       %[[ZERO:.*]] = arith.constant dense<-0.000000e+00> : vector<4xf32>
// CHECK:       %[[REST:.*]]:2 = scf.if
// CHECK:         %[[TWO:.*]]:2 = scf.for {{.*}} step %c8 iter_args(%{{.*}} = %[[ZERO]], %{{.*}} = %[[ZERO]])
// CHECK-COUNT-2:   vector.load {{.*}} vector<4xf32>
// CHECK:         %[[BOTH:.*]] = arith.addf %[[TWO]]#0, %[[TWO]]#1 fastmath<reassoc>
// CHECK:         %[[ONE:.*]] = scf.for {{.*}} step %c4 iter_args(%{{.*}} = %[[BOTH]])
// CHECK:         vector.reduction <add>, %[[ONE]], %arg2 fastmath<reassoc>
// CHECK:       scf.for %{{.*}} = %[[REST]]#0 to %arg1 step %c1 iter_args(%{{.*}} = %[[REST]]#1)
// CHECK:         memref.load
// WIDE-LABEL:  func @sum
// WIDE:        scf.for {{.*}} step %c64
// WIDE-COUNT-8:  vector.load {{.*}} vector<8xf32>
func.func @sum(%x: memref<?xf32>, %n: index, %start: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%so_far = %start) -> f32 {
    %v = memref.load %x[%i] : memref<?xf32>
    %next = arith.addf %so_far, %v fastmath<reassoc> : f32
    scf.yield %next : f32
  }
  return %sum : f32
}

// Without the flag the additions stay scalar and in order.
// CHECK-LABEL: func @ordered
// CHECK:       scf.for {{.*}} step %c4 iter_args(%[[S0:.*]] = %arg2) -> (f32)
// CHECK:         %[[V:.*]] = math.sqrt {{.*}} : vector<4xf32>
// CHECK-NEXT:    %[[L0:.*]] = vector.extract %[[V]][0]
// CHECK-NEXT:    %[[S1:.*]] = arith.addf %[[S0]], %[[L0]] : f32
// CHECK-NEXT:    %[[L1:.*]] = vector.extract %[[V]][1]
// CHECK-NEXT:    arith.addf %[[S1]], %[[L1]] : f32
// CHECK-NOT:   vector.reduction
func.func @ordered(%x: memref<?xf32>, %n: index, %start: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%so_far = %start) -> f32 {
    %v = memref.load %x[%i] : memref<?xf32>
    %root = math.sqrt %v : f32
    %next = arith.addf %so_far, %root : f32
    scf.yield %next : f32
  }
  return %sum : f32
}

// Partial sums may overflow where the whole does not, and a whole number of trips leaves no other loop.
// CHECK-LABEL: func @cell
// CHECK:       %[[FIRST:.*]] = memref.load %arg1[]
// CHECK:       scf.for
// CHECK-NOT:     overflow
// CHECK-NOT:   scf.for
// CHECK:       %[[SUM:.*]] = vector.reduction <add>, %{{.*}}, %[[FIRST]]
// CHECK-NEXT:  memref.store %[[SUM]], %arg1[]
// CHECK-NEXT:  return
func.func @cell(%x: memref<64xi32> {llvm.noalias}, %total: memref<i32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  scf.for %i = %c0 to %c64 step %c1 {
    %v = memref.load %x[%i] : memref<64xi32>
    %old = memref.load %total[] : memref<i32>
    %new = arith.addi %old, %v overflow<nsw> : i32
    memref.store %new, %total[] : memref<i32>
  }
  return
}
