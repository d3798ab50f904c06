// RUN: tahr opt %s --split-input-file --verify-diagnostics --lower-affine | FileCheck %s --implicit-check-not=affine.

// CHECK-LABEL: @loop
// CHECK-NEXT: %c0 = arith.constant 0
// CHECK-NEXT: %c8 = arith.constant 8
// CHECK-NEXT: %0 = arith.minsi %arg1, %c8
// CHECK-NEXT: %c2 = arith.constant 2
// CHECK-NEXT: scf.for %arg2 = %c0 to %0 step %c2 {
// CHECK-NEXT:   %c3 = arith.constant 3
// CHECK-NEXT:   %1 = arith.muli %arg2, %c3 overflow<nsw>
// CHECK-NEXT:   %2 = vector.load %arg0[%1]
// CHECK-NEXT:   vector.store %2, %arg0[%arg2]
// CHECK-NEXT:   memref.prefetch %arg0[%arg2], read, locality<1>, data
func.func @loop(%m: memref<?xf32>, %n: index) {
  affine.for %i = 0 to min affine_map<()[s0] -> (s0, 8)>()[%n] step 2 {
    %v = affine.vector_load %m[%i * 3] : memref<?xf32>, vector<2xf32>
    affine.vector_store %v, %m[%i] : memref<?xf32>, vector<2xf32>
    affine.prefetch %m[%i], read, locality<1>, data : memref<?xf32>
  }
  return
}

// CHECK-LABEL: @transfer
// CHECK: memref.dma_start %arg0[%arg3], %arg1[%c1], %arg4, %arg2[%c0], %arg3, %arg4
// CHECK: memref.dma_wait %arg2[%c0_0], %arg4
func.func @transfer(%from: memref<?xf32>, %to: memref<?xf32, 1>, %tag: memref<1xi32>, %i: index, %n: index) {
  affine.dma_start %from[%i], %to[1], %tag[0], %n, %i, %n : memref<?xf32>, memref<?xf32, 1>, memref<1xi32>
  affine.dma_wait %tag[0], %n : memref<1xi32>
  return
}

// -----

func.func @f(%n: index) -> index {
  // expected-error @+1 {{divided by a positive number, not -2}}
  %0 = affine.apply affine_map<(d0) -> (d0 floordiv -2)>(%n)
  return %0 : index
}

// -----

func.func @f() {
  // expected-error @+1 {{step of 0}}
  affine.for %i = 0 to 4 step 0 {}
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{cannot reduce f32 by 'assign'}}
  %0 = affine.parallel (%i) = (0) to (4) reduce ("assign") -> f32 { affine.yield %x : f32 }
  return
}
