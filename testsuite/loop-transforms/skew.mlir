// RUN: tahr opt %s --affine-loop-skew --remarks --verify-diagnostics --mlir-print-local-scope | FileCheck %s
// RUN: tahr opt %s --affine-loop-skew --affine-loop-tile=tile-size=8 | FileCheck %s --check-prefix=TILED
// RUN: tahr opt %s --affine-loop-skew=factor=-3 --mlir-print-local-scope | FileCheck %s --check-prefix=GIVEN

// CHECK-LABEL: @seidel
// CHECK-NEXT: affine.for %[[T:.*]] = 0 to %arg1 {
// CHECK-NEXT: affine.for %[[I:.*]] = affine_map<(d0) -> (d0 + 1)>(%[[T]]) to affine_map<(d0) -> (d0 + 99)>(%[[T]]) {
// CHECK: affine.for {{.*}} = affine_map<(d0, d1) -> (d0 + d1 + 1)>(%[[T]], %[[I]])
// TILED-LABEL: @seidel
// TILED-COUNT-3: step 8
// GIVEN-LABEL: @seidel
// GIVEN: affine.for {{.*}} = affine_map<(d0) -> (d0 * -3 + 1)>
func.func @seidel(%A: memref<100x100xf32>, %steps: index) {
  // expected-remark @+1 {{loop skewed}}
  affine.for %t = 0 to %steps {
    affine.for %i = 1 to 99 {
      affine.for %j = 1 to 99 {
        %above = affine.load %A[%i - 1, %j + 1] : memref<100x100xf32>
        %below = affine.load %A[%i + 1, %j + 1] : memref<100x100xf32>
        %sum = arith.addf %above, %below : f32
        affine.store %sum, %A[%i, %j] : memref<100x100xf32>
      }
    }
  }
  return
}

// TILED-LABEL: @declined
func.func @declined(%A: memref<?x?xf32>, %n: index, %x: f32) {
  // expected-remark-re @+1 {{loop not skewed: {{.*flow.*store.*load}}}}
  affine.for %i = 1 to %n {
    affine.for %j = 0 to %n {
      %a = affine.load %A[%i - 1, symbol(%n) - 1 - %j] : memref<?x?xf32>
      affine.store %a, %A[%i, %j] : memref<?x?xf32>
    }
  }
  // expected-remark @+1 {{loop not skewed: no dependence goes backwards}}
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      affine.store %x, %A[%i, %j] : memref<?x?xf32>
    }
  }
  return
}
