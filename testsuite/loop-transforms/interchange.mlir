// RUN: tahr opt %s --affine-loop-interchange=permutation-map=1,0 --remarks --verify-diagnostics --mlir-print-local-scope \
// RUN:   | FileCheck %s
// RUN: tahr opt %S/Inputs/matmul.mlir --affine-loop-interchange | FileCheck %s --check-prefix=STRIDES
// RUN: not tahr opt %s --affine-loop-interchange=permutation-map=1,1 2>&1 | FileCheck %s --check-prefix=WRONG
// WRONG: permutation-map is no permutation

// STRIDES: scf.if
// STRIDES-NEXT: affine.for %[[I:.*]] = 0
// STRIDES-NEXT: affine.for %[[K:.*]] = 0
// STRIDES-NEXT: affine.for %[[J:.*]] = 0
// STRIDES-NEXT: affine.load %arg0[%[[I]], %[[K]]]
// STRIDES-NEXT: affine.load %arg1[%[[K]], %[[J]]]

// CHECK-LABEL: @triangle
// CHECK-NEXT: affine.for %[[J:.*]] = 0 to affine_map<()[s0] -> (s0 - 1)>()[%arg1] {
// CHECK-NEXT: affine.for %[[I:.*]] = max affine_map<(d0) -> (0, d0 + 1)>(%[[J]]) to %arg1 {
// CHECK-NEXT: affine.store %arg2, %arg0[%[[J]], %[[I]]]
func.func @triangle(%A: memref<?x?xf32>, %n: index, %x: f32) {
  // expected-remark @+1 {{loop interchanged into the order 1, 0}}
  affine.for %i = 0 to %n {
    affine.for %j = 0 to affine_map<(d0) -> (d0)>(%i) {
      affine.store %x, %A[%j, %i] : memref<?x?xf32>
    }
  }
  return
}

func.func @declined(%A: memref<9x9xf32>, %x: f32) {
  // expected-remark-re @+1 {{loop not interchanged: {{.*flow.*store.*load.*\(1, -1\)}}}}
  affine.for %i = 1 to 9 {
    affine.for %j = 0 to 8 {
      %a = affine.load %A[%i - 1, %j + 1] : memref<9x9xf32>
      affine.store %a, %A[%i, %j] : memref<9x9xf32>
    }
  }
  // expected-remark @+1 {{loop not interchanged: a loop with a step would no longer know where it starts}}
  affine.for %i = 0 to 9 {
    affine.for %j = affine_map<(d0) -> (d0)>(%i) to 9 step 2 {
      affine.store %x, %A[%i, %j] : memref<9x9xf32>
    }
  }
  return
}
