// RUN: tahr opt %s --mlir-print-op-generic | tahr opt | FileCheck %s

// CHECK: memref.global "private" constant @table : memref<2xi32> = dense<[1, 2]> {alignment = 16 : i64}
// CHECK: memref.global @blank : memref<f32> = uninitialized
// CHECK: memref.global "private" @elsewhere : memref<4x4xf64, 3>{{$}}
memref.global "private" constant @table : memref<2xi32> = dense<[1, 2]> {alignment = 16}
memref.global @blank : memref<f32> = uninitialized
memref.global "private" @elsewhere : memref<4x4xf64, 3>

// CHECK-LABEL: @storage
func.func @storage(%n: index) {
  // CHECK-NEXT: %alloc = memref.alloc(%arg0) {alignment = 64 : i64} : memref<?x4xf32>
  %a = memref.alloc(%n) {alignment = 64} : memref<?x4xf32>
  // CHECK-NEXT: %alloca = memref.alloca()[%arg0] : memref<4xf32, strided<[1], offset: ?>>
  %b = memref.alloca()[%n] : memref<4xf32, strided<[1], offset: ?>>
  // CHECK-NEXT: %0 = memref.get_global @table : memref<2xi32>
  %c = memref.get_global @table : memref<2xi32>
  // CHECK-NEXT: %1 = memref.realloc %0(%arg0) : memref<2xi32> to memref<?xi32>
  %d = memref.realloc %c(%n) : memref<2xi32> to memref<?xi32>
  // CHECK-NEXT: memref.dealloc %1 : memref<?xi32>
  memref.dealloc %d : memref<?xi32>
  // CHECK-NEXT: memref.alloca_scope {
  // CHECK-NEXT: }
  memref.alloca_scope {}
  // CHECK-NEXT: %2 = memref.alloca_scope -> (index) {
  // CHECK-NEXT: memref.alloca_scope.return %arg0 : index
  %e = memref.alloca_scope -> index { memref.alloca_scope.return %n : index }
  return
}

// CHECK-LABEL: @accesses
func.func @accesses(%m: memref<8xf32>, %i: index, %tag: memref<i32>) {
  // CHECK-NEXT: %0 = memref.load %arg0[%arg1] {alignment = 4 : i64, nontemporal = true} : memref<8xf32>
  %x = memref.load %m[%i] {nontemporal = true, alignment = 4} : memref<8xf32>
  // CHECK-NEXT: memref.store %0, %arg0[%arg1] : memref<8xf32>
  memref.store %x, %m[%i] {nontemporal = false} : memref<8xf32>
  // CHECK-NEXT: memref.copy %arg0, %arg0 : memref<8xf32> to memref<8xf32>
  memref.copy %m, %m : memref<8xf32> to memref<8xf32>
  // CHECK-NEXT: memref.prefetch %arg0[%arg1], write, locality<2>, instr : memref<8xf32>
  memref.prefetch %m[%i], write, locality<2>, instr : memref<8xf32>
  // CHECK-NEXT: %1 = memref.atomic_rmw maximumf %0, %arg0[%arg1] : (f32, memref<8xf32>) -> f32
  %y = memref.atomic_rmw "maximumf" %x, %m[%i] : (f32, memref<8xf32>) -> f32
  // CHECK-NEXT: %2 = memref.generic_atomic_rmw %arg0[%arg1] : memref<8xf32> {
  // CHECK-NEXT: ^bb0(%arg3: f32):
  // CHECK-NEXT: memref.atomic_yield %arg3 : f32
  // CHECK-NEXT: } {note}
  %z = memref.generic_atomic_rmw %m[%i] : memref<8xf32> {
  ^bb0(%old: f32):
    memref.atomic_yield %old : f32
  } {note}
  // CHECK-NEXT: memref.dma_start %arg0[%arg1], %arg0[%arg1], %arg1, %arg2[], %arg1, %arg1 : memref<8xf32>, memref<8xf32>, memref<i32>
  memref.dma_start %m[%i], %m[%i], %i, %tag[], %i, %i : memref<8xf32>, memref<8xf32>, memref<i32>
  // CHECK-NEXT: memref.dma_wait %arg2[], %arg1 : memref<i32>
  memref.dma_wait %tag[], %i : memref<i32>
  return
}

// CHECK-LABEL: @views
func.func @views(%m: memref<4x6xf32>, %i: index, %bytes: memref<?xi8>, %shape: memref<1xi32>) {
  // CHECK-NEXT: %subview = memref.subview %arg0[%arg1, 1] [1, 2] [1, 2] : memref<4x6xf32> to memref<2xf32, strided<[2], offset: ?>>
  %a = memref.subview %m[%i, 1][1, 2][1, 2] : memref<4x6xf32> to memref<2xf32, strided<[2], offset: ?>>
  // CHECK-NEXT: %reinterpret_cast = memref.reinterpret_cast %arg0 to offset: [0], sizes: [%arg1], strides: [1] : memref<4x6xf32> to memref<?xf32>
  %b = memref.reinterpret_cast %m to offset: [0], sizes: [%i], strides: [1] : memref<4x6xf32> to memref<?xf32>
  // CHECK-NEXT: %expand_shape = memref.expand_shape %reinterpret_cast {{\[}}[0, 1]] output_shape [%arg1, 2] : memref<?xf32> into memref<?x2xf32>
  %c = memref.expand_shape %b [[0, 1]] output_shape [%i, 2] : memref<?xf32> into memref<?x2xf32>
  // CHECK-NEXT: %collapse_shape = memref.collapse_shape %arg0 {{\[}}[0, 1]] : memref<4x6xf32> into memref<24xf32>
  %d = memref.collapse_shape %m [[0, 1]] : memref<4x6xf32> into memref<24xf32>
  // CHECK-NEXT: %transpose = memref.transpose %arg0 (d0, d1) -> (d1, d0) : memref<4x6xf32> to memref<6x4xf32, strided<[1, 6]>>
  %e = memref.transpose %m (r, c) -> (c, r) : memref<4x6xf32> to memref<6x4xf32, strided<[1, 6]>>
  // CHECK-NEXT: %view = memref.view %arg2[%arg1][%arg1] : memref<?xi8> to memref<?x2xf64>
  %f = memref.view %bytes[%i][%i] : memref<?xi8> to memref<?x2xf64>
  // CHECK-NEXT: %reshape = memref.reshape %arg0(%arg3) : (memref<4x6xf32>, memref<1xi32>) -> memref<?xf32>
  %g = memref.reshape %m(%shape) : (memref<4x6xf32>, memref<1xi32>) -> memref<?xf32>
  // CHECK-NEXT: %cast = memref.cast %arg0 : memref<4x6xf32> to memref<*xf32>
  %h = memref.cast %m : memref<4x6xf32> to memref<*xf32>
  // CHECK-NEXT: %memspacecast = memref.memory_space_cast %cast : memref<*xf32> to memref<*xf32, 1>
  %j = memref.memory_space_cast %h : memref<*xf32> to memref<*xf32, 1>
  // CHECK-NEXT: %assume_align = memref.assume_alignment %arg2, 8 : memref<?xi8>
  %k = memref.assume_alignment %bytes, 8 : memref<?xi8>
  // CHECK-NEXT: %0:2 = memref.distinct_objects %arg0, %arg2 : memref<4x6xf32>, memref<?xi8>
  %l:2 = memref.distinct_objects %m, %bytes : memref<4x6xf32>, memref<?xi8>
  // CHECK-NEXT: %dim = memref.dim %cast, %arg1 : memref<*xf32>
  %n = memref.dim %h, %i : memref<*xf32>
  // CHECK-NEXT: %1 = memref.rank %cast : memref<*xf32>
  %o = memref.rank %h : memref<*xf32>
  // CHECK-NEXT: %intptr = memref.extract_aligned_pointer_as_index %cast : memref<*xf32> -> index
  %p = memref.extract_aligned_pointer_as_index %h : memref<*xf32> -> index
  // CHECK-NEXT: %base_buffer, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %arg0
  %q:6 = memref.extract_strided_metadata %m : memref<4x6xf32> -> memref<f32>, index, index, index, index, index
  return
}
