// RUN: tahr opt %s --split-input-file --verify-diagnostics

func.func @f(%n: index) {
  // expected-error @+1 {{needs 2 sizes}}
  %0 = memref.alloc(%n) : memref<?x?xf32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{needs 1 symbols}}
  %0 = memref.alloc() : memref<4xf32, strided<[?]>>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{a power of two}}
  %0 = memref.alloca() {alignment = 24} : memref<4xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @+1 {{needs 1 sizes}}
  %0 = memref.realloc %m : memref<4xf32> to memref<?xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @+1 {{one element type}}
  %0 = memref.realloc %m : memref<4xf32> to memref<8xi32>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @+1 {{needs 1 indices}}
  %0 = memref.load %m[] : memref<4xf32>
  return
}

// -----

func.func @f(%a: memref<4xf32>, %b: memref<5xf32>) {
  // expected-error @+1 {{one shape}}
  memref.copy %a, %b : memref<4xf32> to memref<5xf32>
  return
}

// -----

func.func @f(%m: memref<f32>) {
  // expected-error @+1 {{from 0 to 3}}
  memref.prefetch %m[], read, locality<4>, data : memref<f32>
  return
}

// -----

func.func @f(%m: memref<*xf32>) {
  // expected-error @+1 {{cannot turn}}
  %0 = memref.cast %m : memref<*xf32> to memref<*xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32, strided<[2]>>) {
  // expected-error @+1 {{cannot turn}}
  %0 = memref.cast %m : memref<4xf32, strided<[2]>> to memref<?xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @+1 {{nothing but the memory space}}
  %0 = memref.memory_space_cast %m : memref<4xf32> to memref<?xf32, 1>
  return
}

// -----

func.func @f(%m: memref<f32>, %i: index) {
  // expected-error @+1 {{rank is not 0}}
  %0 = memref.dim %m, %i : memref<f32>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @+1 {{must give memref<f32> and 3 indices}}
  %0:2 = memref.extract_strided_metadata %m : memref<4xf32> -> memref<f32>, index
  return
}

// -----

func.func @f(%m: memref<4x4xf32>) {
  // expected-error @+1 {{needs 2 offsets}}
  %0 = memref.subview %m[0] [1] [1] : memref<4x4xf32> to memref<1xf32>
  return
}

// -----

func.func @f(%m: memref<4x4xf32>) {
  // expected-error @+1 {{gives memref<2x2xf32, strided<[4, 1], offset: 1>>}}
  %0 = memref.subview %m[0, 1] [2, 2] [1, 1] : memref<4x4xf32> to memref<2x2xf32>
  return
}

// -----

func.func @f(%m: memref<4x4xf32>) {
  // expected-error @+1 {{without some dimensions of size 1}}
  %0 = memref.subview %m[0, 0] [4, 1] [1, 1] : memref<4x4xf32> to memref<4xf32, strided<[1]>>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @+1 {{runs past the 4 elements}}
  %0 = memref.subview %m[0] [3] [9223372036854775807] : memref<4xf32> to memref<3xf32, strided<[9223372036854775807]>>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @+1 {{no negative sizes}}
  %0 = memref.subview %m[0] [-1] [1] : memref<4xf32> to memref<?xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>, %n: index) {
  // expected-error @+1 {{needs size #0 to be 3}}
  %0 = memref.reinterpret_cast %m to offset: [0], sizes: [%n], strides: [1] : memref<4xf32> to memref<3xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>, %s: memref<?xi32>) {
  // expected-error @+1 {{static length is the rank}}
  %0 = memref.reshape %m(%s) : (memref<4xf32>, memref<?xi32>) -> memref<?xf32>
  return
}

// -----

func.func @f(%m: memref<2x3xf32>) {
  // expected-error @+1 {{permutes 2 dimensions}}
  %0 = memref.transpose %m (i, j) -> (i, i) : memref<2x3xf32> to memref<2x2xf32>
  return
}

// -----

func.func @f(%m: memref<2x3xf32>) {
  // expected-error @+1 {{gives memref<3x2xf32, strided<[1, 3]>>}}
  %0 = memref.transpose %m (i, j) -> (j, i) : memref<2x3xf32> to memref<3x2xf32>
  return
}

// -----

func.func @f(%m: memref<8xi8>, %i: index) {
  // expected-error @+1 {{takes no layout}}
  %0 = memref.view %m[%i][] : memref<8xi8> to memref<2xi8, strided<[2]>>
  return
}

// -----

func.func @f(%m: memref<2x2xf32, strided<[4, 1]>>) {
  // expected-error @+1 {{gaps between them}}
  %0 = memref.collapse_shape %m [[0, 1]] : memref<2x2xf32, strided<[4, 1]>> into memref<4xf32, strided<[1]>>
  return
}

// -----

func.func @f(%m: memref<2x2xf32>) {
  // expected-error @+1 {{not empty}}
  %0 = memref.collapse_shape %m [[], [0, 1]] : memref<2x2xf32> into memref<1x4xf32>
  return
}

// -----

func.func @f(%m: memref<6xf32>) {
  // expected-error @+1 {{product of its group}}
  %0 = memref.expand_shape %m [[0, 1]] output_shape [2, 2] : memref<6xf32> into memref<2x2xf32>
  return
}

// -----

func.func @f(%m: memref<6xf32>) {
  // expected-error @+1 {{output shape that agrees}}
  %0 = memref.expand_shape %m [[0, 1]] output_shape [3, 2] : memref<6xf32> into memref<2x3xf32>
  return
}

// -----

func.func @f(%m: memref<i32>, %x: i32) {
  // expected-error @+1 {{cannot apply 'addf' to i32}}
  %0 = memref.atomic_rmw addf %x, %m[] : (i32, memref<i32>) -> i32
  return
}

// -----

func.func @f(%m: memref<f32>) {
  // expected-error @+1 {{for its number of elements}}
  "memref.dma_start"(%m, %m) : (memref<f32>, memref<f32>) -> ()
  return
}

// -----

func.func @f(%i: index) {
  // expected-error @+1 {{its own result types}}
  %0 = memref.alloca_scope -> i32 { memref.alloca_scope.return %i : index }
  return
}

// -----

func.func @f(%m: memref<i32>) {
  %0 = memref.generic_atomic_rmw %m[] : memref<i32> {
  ^bb0(%old: i32):
    // expected-error @+1 {{may have an effect}}
    memref.store %old, %m[] : memref<i32>
    memref.atomic_yield %old : i32
  }
  return
}

// -----

// expected-error @+1 {{must stand inside a function}}
%0 = memref.alloca() : memref<f32>

// -----

// expected-error @+1 {{a memref with a static shape}}
memref.global @g : memref<?xf32>

// -----

memref.global @weights : memref<2xf32>
// expected-error @+1 {{did you mean 'weights'?}}
%0 = memref.get_global @weigths : memref<2xf32>

// -----

// expected-note @+1 {{defined here}}
memref.global @g : memref<2xf32>
// expected-error @+1 {{not the type of 'g'}}
%0 = memref.get_global @g : memref<3xf32>
