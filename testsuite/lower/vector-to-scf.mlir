// RUN: tahr opt %s --convert-vector-to-scf | FileCheck %s
// RUN: tahr opt %s --convert-vector-to-scf="target-rank=0 full-unroll" | FileCheck %s --check-prefix=ALL

// CHECK-LABEL: func.func @row
// CHECK-NEXT: vector.transfer_read
// ALL-LABEL: func.func @row
// ALL: scf.if
// ALL-NEXT: vector.load
// ALL: else
// ALL-NEXT: vector.maskedload
func.func @row(%m: memref<?xf32>, %i: index, %pad: f32) -> vector<4xf32> {
  %v = vector.transfer_read %m[%i], %pad : memref<?xf32>, vector<4xf32>
  return %v : vector<4xf32>
}

// Constants show that it stays inside.
// CHECK-LABEL: func.func @inside
// CHECK-NOT: scf.if
// CHECK-COUNT-2: vector.store
// CHECK-NEXT: return
func.func @inside(%m: memref<4x8xf32>, %v: vector<2x6xf32>) {
  %two = arith.constant 2 : index
  vector.transfer_write %v, %m[%two, %two] : vector<2x6xf32>, memref<4x8xf32>
  return
}

// CHECK-LABEL: func.func @column
// CHECK: scf.if
// CHECK-NEXT: memref.store
// CHECK: scf.if
// CHECK-NEXT: memref.store
func.func @column(%m: memref<?x8xf32>, %i: index, %v: vector<2xf32>) {
  vector.transfer_write %v, %m[%i, %i] {permutation_map = affine_map<(i, j) -> (i)>} : vector<2xf32>, memref<?x8xf32>
  return
}

// CHECK-LABEL: func.func @print
// CHECK: arith.extsi %{{.*}} : vector<6000xi4> to vector<6000xi8>
// CHECK-COUNT-2: scf.for
// CHECK: vector.print %{{.*}} : i8 punctuation <no_punctuation>
// CHECK-NOT: : i8
func.func @print(%v: vector<60x100xi4>) {
  vector.print %v : vector<60x100xi4>
  return
}
