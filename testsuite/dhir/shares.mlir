// RUN: tahr opt %s --infer-no-alias --affine-to-dhir=system-config=%S/Inputs/two.json --std-to-dhir --lower-replicate | FileCheck %s

// A third of a triangle's work lies in its first 1 / sqrt(3) rows.
// CHECK-LABEL: @triangle
// CHECK: affine.for %{{.*}} = 0 to 577
// CHECK: affine.for %{{.*}} = 577 to 1000
func.func @triangle(%A: memref<1000x1000xf32>) {
  affine.for %i = 0 to 1000 {
    affine.for %j = 0 to affine_map<(i) -> (i + 1)>(%i) {
      %a = affine.load %A[%i, %j] : memref<1000x1000xf32>
      %b = math.exp %a : f32
      affine.store %b, %A[%i, %j] : memref<1000x1000xf32>
    }
  }
  return
}

// Neither loop can be split, and neither needs the other.
// CHECK-LABEL: @chains
// CHECK: dhir.task on 1 reads(%arg0
// CHECK: dhir.task on 0 reads(%arg1
func.func @chains(%A: memref<90000xf32> {llvm.noalias}, %B: memref<9000xf32> {llvm.noalias}) {
  affine.for %i = 1 to 90000 {
    %a = affine.load %A[%i - 1] : memref<90000xf32>
    affine.store %a, %A[%i] : memref<90000xf32>
  }
  affine.for %i = 1 to 9000 {
    %b = affine.load %B[%i - 1] : memref<9000xf32>
    affine.store %b, %B[%i] : memref<9000xf32>
  }
  return
}

// The columns never meet, so their loop moves outermost.
// CHECK-LABEL: @columns
// CHECK: dhir.task on 0 {{.*}} writes(%arg0[1 to 500, 0 to 100]
// CHECK-NEXT: affine.for %{{.*}} = 0 to 100
func.func @columns(%A: memref<500x300xf32>) {
  affine.for %i = 1 to 500 {
    affine.for %j = 0 to 300 {
      %a = affine.load %A[%i - 1, %j] : memref<500x300xf32>
      %b = math.exp %a : f32
      affine.store %b, %A[%i, %j] : memref<500x300xf32>
    }
  }
  return
}
