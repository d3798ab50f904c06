// RUN: tahr opt %s --affine-loop-unroll-jam=unroll-jam-factor=2 --remarks --verify-diagnostics --mlir-print-local-scope \
// RUN:   | FileCheck %s

// Each row keeps its own sum, and the total takes them in their order.
// CHECK-LABEL: @rows
// CHECK-NEXT: affine.for {{.*}} = 0 to 8 step 2 iter_args(%[[TOTAL:.*]] = %arg1)
// CHECK-NEXT: %[[ROWS:.*]]:2 = affine.for {{.*}} = 0 to 9 iter_args({{.*}}) -> (f32, f32) {
// CHECK: %[[FIRST:.*]] = arith.addf %[[TOTAL]], %[[ROWS]]#0
// CHECK-NEXT: arith.addf %[[FIRST]], %[[ROWS]]#1
func.func @rows(%A: memref<8x9xf32>, %zero: f32) -> f32 {
  // expected-remark @+1 {{loop unrolled and jammed by 2}}
  %all = affine.for %i = 0 to 8 iter_args(%total = %zero) -> f32 {
    %row = affine.for %j = 0 to 9 iter_args(%sum = %zero) -> f32 {
      %a = affine.load %A[%i, %j] : memref<8x9xf32>
      %next = arith.addf %sum, %a : f32
      affine.yield %next : f32
    }
    %next = arith.addf %total, %row : f32
    affine.yield %next : f32
  }
  return %all : f32
}

// CHECK-LABEL: @triangle
// CHECK-NEXT: affine.for %[[I:.*]] = 0 to 8 step 2 {
// CHECK: affine.for {{.*}} = 0 to affine_map<(d0) -> (d0)>(%[[I]]) {
// CHECK-COUNT-2: affine.store
// CHECK-NEXT: }
// CHECK-NEXT: affine.for {{.*}} = max affine_map<(d0) -> (0, d0)>(%[[I]]) to affine_map<(d0) -> (d0 + 1)>(%[[I]]) {
func.func @triangle(%A: memref<8x8xf32>, %x: f32) {
  // expected-remark @+1 {{loop unrolled and jammed by 2}}
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to affine_map<(d0) -> (d0)>(%i) {
      affine.store %x, %A[%i, %j] : memref<8x8xf32>
    }
  }
  return
}

func.func @distances(%A: memref<20x20xf32>, %y: memref<20xf32> {llvm.noalias}) {
  // expected-remark-re @+1 {{loop not unrolled and jammed: {{.*flow.*store.*load.*\(1, -1\)}}}}
  affine.for %i = 2 to 18 {
    affine.for %j = 0 to 18 {
      %a = affine.load %A[%i - 1, %j + 1] : memref<20x20xf32>
      affine.store %a, %A[%i, %j] : memref<20x20xf32>
    }
  }
  // Rows that are two apart are never jammed.
  // expected-remark @+1 {{loop unrolled and jammed by 2}}
  affine.for %i = 2 to 18 {
    affine.for %j = 0 to 18 {
      %a = affine.load %A[%i - 2, %j + 1] : memref<20x20xf32>
      affine.store %a, %A[%i, %j] : memref<20x20xf32>
    }
  }
  // The next row's first op would come before this row's last.
  // expected-remark-re @+1 {{loop not unrolled and jammed: {{.*flow.*store.*load}}}}
  affine.for %i = 2 to 18 {
    %before = affine.load %y[%i - 1] : memref<20xf32>
    affine.for %j = 0 to 18 {
      affine.store %before, %A[%i, %j] : memref<20x20xf32>
    }
    affine.store %before, %y[%i] : memref<20xf32>
  }
  return
}

func.func @threaded(%x: f32) -> f32 {
  // expected-remark @+1 {{loop not unrolled and jammed: each inner loop waits for a carried value}}
  %all = affine.for %i = 0 to 8 iter_args(%outer = %x) -> f32 {
    %row = affine.for %j = 0 to 8 iter_args(%inner = %outer) -> f32 {
      %next = math.sin %inner : f32
      affine.yield %next : f32
    }
    affine.yield %row : f32
  }
  return %all : f32
}

// The second row starts from nothing, and may overflow where the running sum did not.
// CHECK-LABEL: @threaded_sum
// CHECK-NEXT: affine.for {{.*}} step 2 iter_args(%[[TOTAL:.*]] = %arg1)
// CHECK-NEXT: %[[ZERO:.*]] = arith.constant 0 : i32
// CHECK-NEXT: %[[ROWS:.*]]:2 = affine.for {{.*}} iter_args(%{{.*}} = %[[TOTAL]], %{{.*}} = %[[ZERO]])
// CHECK-NOT: overflow
// CHECK: arith.addi %[[ROWS]]#0, %[[ROWS]]#1 :
func.func @threaded_sum(%A: memref<8x9xi32>, %x: i32) -> i32 {
  // expected-remark @+1 {{loop unrolled and jammed by 2}}
  %all = affine.for %i = 0 to 8 iter_args(%outer = %x) -> i32 {
    %row = affine.for %j = 0 to 9 iter_args(%inner = %outer) -> i32 {
      %a = affine.load %A[%i, %j] : memref<8x9xi32>
      %next = arith.addi %inner, %a overflow<nsw> : i32
      affine.yield %next : i32
    }
    affine.yield %row : i32
  }
  return %all : i32
}

func.func @threaded_floats(%x: f32) -> f32 {
  // expected-remark @+1 {{loop not unrolled and jammed: each inner loop waits for a carried value}}
  %all = affine.for %i = 0 to 8 iter_args(%outer = %x) -> f32 {
    %row = affine.for %j = 0 to 8 iter_args(%inner = %outer) -> f32 {
      %next = arith.addf %inner, %x : f32
      affine.yield %next : f32
    }
    affine.yield %row : f32
  }
  return %all : f32
}
