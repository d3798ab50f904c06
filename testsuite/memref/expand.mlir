// RUN: tahr opt %s --expand-strided-metadata | FileCheck %s --check-prefixes=CHECK,METADATA
// RUN: tahr opt %s --fold-memref-alias-ops | FileCheck %s --check-prefixes=CHECK,ALIAS

// CHECK-LABEL: @row
// METADATA:      %[[BASE:.+]], %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %arg0
// METADATA:      %[[START:.+]] = arith.muli %arg1, %strides#0
// METADATA:      %[[OFFSET:.+]] = arith.addi %[[START]], %c1
// METADATA:      memref.reinterpret_cast %[[BASE]] to offset: [%[[OFFSET]]], sizes: [4], strides: [2]
// ALIAS:         %[[STEP:.+]] = arith.muli %arg2, %c2
// ALIAS:         %[[COLUMN:.+]] = arith.addi %[[STEP]], %c1
// ALIAS:         memref.load %arg0[%arg1, %[[COLUMN]]]
func.func @row(%m: memref<?x?xf32>, %i: index, %j: index) -> f32 {
  %row = memref.subview %m[%i, 1] [1, 4] [1, 2] : memref<?x?xf32> to memref<4xf32, strided<[2], offset: ?>>
  %x = memref.load %row[%j] : memref<4xf32, strided<[2], offset: ?>>
  return %x : f32
}

// CHECK-LABEL: @nested
// METADATA:      memref.reinterpret_cast %{{.+}} to offset: [8], sizes: [2], strides: [6]
// ALIAS-NEXT:    memref.subview %arg0[8] [2] [6]
func.func @nested(%m: memref<32xf32>) -> memref<2xf32, strided<[6], offset: 8>> {
  %outer = memref.subview %m[4] [8] [2] : memref<32xf32> to memref<8xf32, strided<[2], offset: 4>>
  %inner = memref.subview %outer[2] [2] [3] : memref<8xf32, strided<[2], offset: 4>> to memref<2xf32, strided<[6], offset: 8>>
  return %inner : memref<2xf32, strided<[6], offset: 8>>
}

// CHECK-LABEL: @parts_of_allocation
// METADATA:      return %c0, %arg0, %arg0
func.func @parts_of_allocation(%n: index) -> (index, index, index) {
  %m = memref.alloc(%n) : memref<3x?xf32>
  %parts:6 = memref.extract_strided_metadata %m : memref<3x?xf32> -> memref<f32>, index, index, index, index, index
  return %parts#1, %parts#3, %parts#4 : index, index, index
}

// CHECK-LABEL: @vectors
// ALIAS:         vector.load %arg0[%arg1, %arg1] : memref<8x8xf32>
// ALIAS:         vector.load %subview
func.func @vectors(%m: memref<8x8xf32>, %i: index) -> (vector<4xf32>, vector<2x4xf32>) {
  %zero = arith.constant 0 : index
  %even = memref.subview %m[%i, 0] [4, 8] [2, 1] : memref<8x8xf32> to memref<4x8xf32, strided<[16, 1], offset: ?>>
  %line = vector.load %even[%zero, %i] : memref<4x8xf32, strided<[16, 1], offset: ?>>, vector<4xf32>
  %tile = vector.load %even[%zero, %i] : memref<4x8xf32, strided<[16, 1], offset: ?>>, vector<2x4xf32>
  return %line, %tile : vector<4xf32>, vector<2x4xf32>
}
