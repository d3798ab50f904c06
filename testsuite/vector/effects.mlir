// RUN: tahr opt %s --cse | FileCheck %s

// CHECK-LABEL: @masked_is_different
// CHECK-NEXT: vector.reduction
// CHECK-NEXT: vector.mask %arg1 { vector.reduction
func.func @masked_is_different(%v: vector<4xi32>, %k: vector<4xi1>) -> (i32, i32) {
  %0 = vector.reduction <add>, %v : vector<4xi32> into i32
  %1 = vector.mask %k { vector.reduction <add>, %v : vector<4xi32> into i32 } : vector<4xi1> -> i32
  return %0, %1 : i32, i32
}

// A write to memory separates reads of a memref, but not of a tensor. An unused write to a tensor is dead.
// CHECK-LABEL: @reads
// CHECK-NEXT: %[[A:.+]] = vector.transfer_read %arg0
// CHECK-NEXT: %[[T:.+]] = vector.transfer_read %arg1
// CHECK-NEXT: vector.mask
// CHECK-NEXT: %[[B:.+]] = vector.transfer_read %arg0
// CHECK-NEXT: return %[[A]], %[[B]], %[[T]]
func.func @reads(%m: memref<?xf32>, %t: tensor<?xf32>, %i: index, %s: f32, %k: vector<4xi1>)
    -> (vector<4xf32>, vector<4xf32>, vector<4xf32>) {
  %0 = vector.transfer_read %m[%i], %s : memref<?xf32>, vector<4xf32>
  %1 = vector.transfer_read %t[%i], %s : tensor<?xf32>, vector<4xf32>
  vector.mask %k { vector.transfer_write %1, %m[%i] : vector<4xf32>, memref<?xf32> } : vector<4xi1>
  %unused = vector.transfer_write %0, %t[%i] : vector<4xf32>, tensor<?xf32>
  %2 = vector.transfer_read %m[%i], %s : memref<?xf32>, vector<4xf32>
  %3 = vector.transfer_read %t[%i], %s : tensor<?xf32>, vector<4xf32>
  return %0, %2, %3 : vector<4xf32>, vector<4xf32>, vector<4xf32>
}
