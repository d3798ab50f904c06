// RUN: tahr opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @constant_sizes
// CHECK:       %[[NEGATIVE:.+]] = arith.constant -1
// CHECK-NEXT:  %[[NEW:.+]] = memref.alloc(%arg0, %[[NEGATIVE]]) {alignment = 8 : i64} : memref<4x?x?xf32>
// CHECK-NEXT:  memref.cast %[[NEW]] : memref<4x?x?xf32> to memref<?x?x?xf32>
func.func @constant_sizes(%n: index) -> memref<?x?x?xf32> {
  %four = arith.constant 4 : index
  %negative = arith.constant -1 : index
  %m = memref.alloc(%four, %n, %negative) {alignment = 8} : memref<?x?x?xf32>
  return %m : memref<?x?x?xf32>
}

// CHECK-LABEL: @unread_buffers
// CHECK-NEXT:  %[[KEPT:.+]] = memref.alloc
// CHECK-NEXT:  memref.store %[[KEPT]], %arg1[]
// CHECK-NEXT:  return
func.func @unread_buffers(%x: f32, %holder: memref<memref<f32>>) {
  %unread = memref.alloc() : memref<f32>
  memref.store %x, %unread[] : memref<f32>
  memref.dealloc %unread : memref<f32>
  %escapes = memref.alloc() : memref<f32>
  memref.store %escapes, %holder[] : memref<memref<f32>>
  return
}

// CHECK-LABEL: @casts
// CHECK-NEXT:  %[[CAST:.+]] = memref.cast %arg0
// CHECK-NEXT:  memref.load %arg0[%arg1] : memref<4xf32>
// CHECK-NEXT:  memref.store %[[CAST]], %arg2[]
// CHECK-NEXT:  return %{{.+}}, %arg0
func.func @casts(%m: memref<4xf32>, %i: index, %holder: memref<memref<?xf32>>) -> (f32, memref<4xf32>) {
  %loose = memref.cast %m : memref<4xf32> to memref<?xf32>
  %back = memref.cast %loose : memref<?xf32> to memref<4xf32>
  %x = memref.load %loose[%i] : memref<?xf32>
  memref.store %loose, %holder[] : memref<memref<?xf32>>
  memref.copy %back, %m : memref<4xf32> to memref<4xf32>
  return %x, %back : f32, memref<4xf32>
}

// CHECK-LABEL: @casts_that_contradict
// CHECK-NEXT:  memref<4xf32> to memref<?xf32>
// CHECK-NEXT:  memref<?xf32> to memref<5xf32>
func.func @casts_that_contradict(%m: memref<4xf32>) -> memref<5xf32> {
  %loose = memref.cast %m : memref<4xf32> to memref<?xf32>
  %wrong = memref.cast %loose : memref<?xf32> to memref<5xf32>
  return %wrong : memref<5xf32>
}

// All strides are dynamic, so only the sizes show that the last dimension is the one that was dropped.
// CHECK-LABEL: @size_of_reduced_view
// CHECK-NEXT:  return %arg1
func.func @size_of_reduced_view(%m: memref<?x?x?xf32, strided<[?, ?, ?]>>, %n: index) -> index {
  %one = arith.constant 1 : index
  %view = memref.subview %m[0, 0, 0] [1, %n, 1] [1, 1, 1]
    : memref<?x?x?xf32, strided<[?, ?, ?]>> to memref<1x?xf32, strided<[?, ?]>>
  %size = memref.dim %view, %one : memref<1x?xf32, strided<[?, ?]>>
  return %size : index
}

// CHECK-LABEL: @size_of_reshape
// CHECK:       %[[SIZE:.+]] = memref.load %arg1
// CHECK-NEXT:  memref.store
// CHECK-NEXT:  return %[[SIZE]]
func.func @size_of_reshape(%m: memref<8xf32>, %shape: memref<1xindex>) -> index {
  %zero = arith.constant 0 : index
  %view = memref.reshape %m(%shape) : (memref<8xf32>, memref<1xindex>) -> memref<?xf32>
  memref.store %zero, %shape[%zero] : memref<1xindex>
  %size = memref.dim %view, %zero : memref<?xf32>
  return %size : index
}

// CHECK-LABEL: @constant_slices
// CHECK:       memref.subview %arg0[2] [2] [2] : memref<8xf32> to memref<2xf32, strided<[2], offset: 2>>
// CHECK:       memref.subview %arg0[%c9] [%c2] [%c2]
func.func @constant_slices(%m: memref<8xf32>) -> (memref<?xf32, strided<[?], offset: ?>>, memref<?xf32, strided<[?], offset: ?>>) {
  %two = arith.constant 2 : index
  %nine = arith.constant 9 : index
  %inside = memref.subview %m[%two] [%two] [%two] : memref<8xf32> to memref<?xf32, strided<[?], offset: ?>>
  %outside = memref.subview %m[%nine] [%two] [%two] : memref<8xf32> to memref<?xf32, strided<[?], offset: ?>>
  return %inside, %outside : memref<?xf32, strided<[?], offset: ?>>, memref<?xf32, strided<[?], offset: ?>>
}

// CHECK-LABEL: @changes_of_shape
// CHECK-NEXT:  %[[FLAT:.+]] = memref.collapse_shape %arg0 {{\[}}[0, 1, 2]]
// CHECK-NEXT:  return %[[FLAT]], %arg0
func.func @changes_of_shape(%m: memref<2x3x4xf32>) -> (memref<24xf32>, memref<2x3x4xf32>) {
  %a = memref.collapse_shape %m [[0, 1], [2]] : memref<2x3x4xf32> into memref<6x4xf32>
  %b = memref.collapse_shape %a [[0, 1]] : memref<6x4xf32> into memref<24xf32>
  %c = memref.expand_shape %b [[0, 1, 2]] output_shape [2, 3, 4] : memref<24xf32> into memref<2x3x4xf32>
  return %b, %c : memref<24xf32>, memref<2x3x4xf32>
}

// CHECK-LABEL: @same_type_other_sizes
// CHECK-NEXT:  memref.collapse_shape
// CHECK-NEXT:  memref.expand_shape
func.func @same_type_other_sizes(%m: memref<?x?xf32>, %p: index, %q: index) -> memref<?x?xf32> {
  %flat = memref.collapse_shape %m [[0, 1]] : memref<?x?xf32> into memref<?xf32>
  %other = memref.expand_shape %flat [[0, 1]] output_shape [%p, %q] : memref<?xf32> into memref<?x?xf32>
  return %other : memref<?x?xf32>
}

// CHECK-LABEL: @transposes
// CHECK-NEXT:  memref.transpose %arg0 (d0, d1, d2) -> (d2, d1, d0)
func.func @transposes(%m: memref<2x3x4xf32>) -> memref<4x3x2xf32, strided<[1, 4, 12]>> {
  %a = memref.transpose %m (i, j, k) -> (j, k, i) : memref<2x3x4xf32> to memref<3x4x2xf32, strided<[4, 1, 12]>>
  %b = memref.transpose %a (i, j, k) -> (j, i, k) : memref<3x4x2xf32, strided<[4, 1, 12]>> to memref<4x3x2xf32, strided<[1, 4, 12]>>
  return %b : memref<4x3x2xf32, strided<[1, 4, 12]>>
}

// CHECK-LABEL: @rebuilt_from_parts
// CHECK-NEXT:  return %arg0
func.func @rebuilt_from_parts(%m: memref<?xf32, strided<[2], offset: ?>>) -> memref<?xf32, strided<[2], offset: ?>> {
  %base, %offset, %size, %stride = memref.extract_strided_metadata %m
    : memref<?xf32, strided<[2], offset: ?>> -> memref<f32>, index, index, index
  %same = memref.reinterpret_cast %base to offset: [%offset], sizes: [%size], strides: [2]
    : memref<f32> to memref<?xf32, strided<[2], offset: ?>>
  return %same : memref<?xf32, strided<[2], offset: ?>>
}

func.func private @use(memref<f32>)

// CHECK-LABEL: @scopes
// CHECK-NEXT:  memref.store
// CHECK-NEXT:  scf.for
// CHECK-NEXT:    memref.alloca_scope
func.func @scopes(%m: memref<f32>, %x: f32, %low: index, %high: index, %step: index) {
  memref.alloca_scope { memref.store %x, %m[] : memref<f32> }
  scf.for %i = %low to %high step %step {
    memref.alloca_scope {
      %slot = memref.alloca() : memref<f32>
      func.call @use(%slot) : (memref<f32>) -> ()
    }
  }
  return
}
