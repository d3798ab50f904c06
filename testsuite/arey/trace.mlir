// RUN: tahr run %s -O0 --arey-trace | FileCheck %s
// RUN: tahr run %s -O3 --arey-trace --arey-check-bounds | FileCheck %s
// RUN: tahr opt %s --keep-names --arey-trace | tahr run - | FileCheck %s

func.func @main() {
  // CHECK: trace.mlir:[[@LINE+1]]:{{[0-9]+}}: arith.constant %two = 2
  %two = arith.constant 2 : index
  // CHECK-NEXT: :[[@LINE+1]]:{{[0-9]+}}: memref.alloca %row = memref<2xindex>
  %row = memref.alloca(%two) : memref<?xindex>
  // CHECK-NEXT: :[[@LINE+5]]:{{[0-9]+}}: arith.addi %next = 2
  // CHECK-NEXT: :[[@LINE+4]]:{{[0-9]+}}: arith.addi %next = 3
  // CHECK-NEXT: :[[@LINE+2]]:{{[0-9]+}}: affine.for %last#0 = 3
  // CHECK-NEXT: :[[@LINE+1]]:{{[0-9]+}}: affine.for %last#1 = 1
  %last:2 = affine.for %i = 0 to 2 iter_args(%sum = %two, %seen = %two) -> (index, index) {
    %next = arith.addi %sum, %i : index
    affine.store %next, %row[%i] : memref<?xindex>
    affine.yield %next, %i : index, index
  }
  // CHECK-NEXT: affine.vector_load %both = ( 2, 3 )
  %both = affine.vector_load %row[0] : memref<?xindex>, vector<2xindex>
  // CHECK-NEXT: arith.constant %big = -1
  // CHECK-NEXT: arith.addui_extended %low = -2
  // CHECK-NEXT: arith.addui_extended %carry = 1
  %big = arith.constant -1 : i32
  %low, %carry = arith.addui_extended %big, %big : i32, i1
  // CHECK-NEXT: memref.alloca %cell = memref<i32>
  %cell = memref.alloca() : memref<i32>
  memref.store %big, %cell[] : memref<i32>
  // The region may run any number of times, so it is not traced.
  // CHECK-NEXT: memref.generic_atomic_rmw %old = -1
  %old = memref.generic_atomic_rmw %cell[] : memref<i32> {
  ^bb0(%current: i32):
    %doubled = arith.addi %current, %current : i32
    memref.atomic_yield %doubled : i32
  }
  // CHECK-NOT: =
  return
}
