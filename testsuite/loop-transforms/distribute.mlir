// RUN: tahr opt %s --affine-loop-distribute --remarks --verify-diagnostics | FileCheck %s

// The second statement feeds the first one's next round, so its loop goes first. The sum gets a loop too.
// CHECK-LABEL: @reordered
// CHECK-NEXT: affine.for
// CHECK-NEXT: arith.index_cast
// CHECK-NEXT: affine.store {{.*}} %arg1
// CHECK-NEXT: }
// CHECK-NEXT: affine.for
// CHECK-NEXT: affine.load %arg1
// CHECK-NEXT: affine.store {{.*}} %arg0
// CHECK-NEXT: }
// CHECK-NEXT: %[[SUM:.*]] = affine.for {{.*}} iter_args
// CHECK-NEXT: arith.index_cast
// CHECK: return %[[SUM]]
func.func @reordered(%A: memref<?xi32> {llvm.noalias}, %B: memref<?xi32>, %n: index, %zero: i32) -> i32 {
  // expected-remark @+1 {{loop distributed into 3}}
  %sum = affine.for %i = 1 to %n iter_args(%so_far = %zero) -> i32 {
    %x = arith.index_cast %i : index to i32
    %b = affine.load %B[%i - 1] : memref<?xi32>
    affine.store %b, %A[%i] : memref<?xi32>
    affine.store %x, %B[%i] : memref<?xi32>
    %next = arith.addi %so_far, %x : i32
    affine.yield %next : i32
  }
  return %sum : i32
}

func.func @cycle(%A: memref<?xi32> {llvm.noalias}, %B: memref<?xi32>, %n: index) {
  // expected-remark-re @+1 {{loop not distributed: {{.*flow.*store.*load}}}}
  affine.for %i = 1 to %n {
    %b = affine.load %B[%i - 1] : memref<?xi32>
    affine.store %b, %A[%i] : memref<?xi32>
    %a = affine.load %A[%i] : memref<?xi32>
    affine.store %a, %B[%i] : memref<?xi32>
  }
  return
}

func.func @guarded_division(%n: index, %zero: index) -> index {
  // expected-remark @+1 {{loop not distributed: 'arith.divsi' may trap, and must stay behind 'cf.assert'}}
  %last = affine.for %i = 0 to %n iter_args(%so_far = %n) -> index {
    %twice = arith.addi %so_far, %so_far : index
    %is_safe = arith.cmpi ne, %i, %zero : index
    cf.assert %is_safe, "division by zero"
    %next = arith.divsi %twice, %i : index
    affine.yield %next : index
  }
  return %last : index
}
