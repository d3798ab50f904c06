// RUN: tahr run %s | FileCheck %s
// RUN: tahr opt %s | tahr opt | FileCheck %s --check-prefix=SYNTAX
// RUN: tahr opt %s --std-to-dhir --lower-replicate --dhir-to-mpi | FileCheck %s --check-prefix=WAVE

// SYNTAX: dhir.schedule private @fill(%[[A:.*]]: memref<8xi32>, %[[N:.*]]: index) -> i32
// SYNTAX: %[[FIRST:.*]] = dhir.task on 1 writes(%[[A]][0 to %[[N]]] : memref<8xi32>) {
// SYNTAX: dhir.task on 0 after(%[[FIRST]]) -> i32 {

// The two halves are written at the same time.
// WAVE: affine.for %{{.*}} = 0 to 4
// WAVE-NOT: call @tahr_dhir_exchange
// WAVE: affine.for %{{.*}} = 4 to 8

dhir.schedule private @fill(%A: memref<8xi32>, %n: index) -> i32 {
  %first = dhir.task on 1 writes(%A[0 to %n] : memref<8xi32>) {
    %seven = arith.constant 7 : i32
    affine.for %i = 0 to %n {
      affine.store %seven, %A[%i] : memref<8xi32>
    }
  }
  // The parts of an array that a task does not name are inferred.
  %second, %value = dhir.task on 0 after(%first) -> i32 {
    %loaded = affine.load %A[1] : memref<8xi32>
    dhir.yield %loaded : i32
  }
  dhir.yield %value : i32
}

dhir.schedule @main() {
  %A = memref.alloc() : memref<8xi32>
  %one = arith.constant 1 : i32
  %ten = arith.constant 10 : i32
  %low = dhir.task on 0 writes(%A[0 to 4] : memref<8xi32>) {
    affine.for %i = 0 to 4 {
      affine.store %one, %A[%i] : memref<8xi32>
    }
  }
  %high = dhir.task on 2 writes(%A in affine_set<(i) : (i >= 4)> : memref<8xi32>) {
    affine.for %i = 4 to 8 {
      affine.store %ten, %A[%i] : memref<8xi32>
    }
  }
  %two = arith.constant 2 : index
  %seven = dhir.call @fill(%A, %two) : (memref<8xi32>, index) -> i32
  %sum = dhir.replicate -> i32 {
    %all = affine.for %i = 0 to 8 iter_args(%so_far = %seven) -> i32 {
      %a = affine.load %A[%i] : memref<8xi32>
      %more = arith.addi %so_far, %a : i32
      affine.yield %more : i32
    }
    dhir.yield %all : i32
  }
  // CHECK: 63
  %print = dhir.task on 2 {
    vector.print %sum : i32
  }
}
