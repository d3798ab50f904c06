// RUN: tahr opt %s --affine-super-vectorize='virtual-vector-size=8 vectorize-reductions' --remarks --verify-diagnostics \
// RUN:   | FileCheck %s
// RUN: tahr opt %s --affine-super-vectorize=virtual-vector-size=4,8 | FileCheck %s --check-prefix=BLOCK
// RUN: tahr opt %s --affine-super-vectorize='virtual-vector-size=8 test-fastest-varying=1' | FileCheck %s --check-prefix=OUTER

// A transfer ends with its memref, so these need no mask.
// CHECK-LABEL: @whole
// CHECK: affine.for %[[I:.*]] = 0 to 6 {
// CHECK: affine.for %[[J:.*]] = 0 to %dim step 8 {
// CHECK-NEXT: %[[PADDING:.*]] = ub.poison
// CHECK-NEXT: vector.transfer_read %arg0[%[[I]], %[[J]]], %[[PADDING]] : memref<6x?xf32>, vector<8xf32>
// CHECK-NEXT: arith.addf {{.*}} : vector<8xf32>
// CHECK-NEXT: vector.transfer_write %{{.*}}, %arg0[%[[I]], %[[J]]] : vector<8xf32>
// BLOCK-LABEL: @whole
// BLOCK: step 4 {
// BLOCK-NEXT: step 8 {
// BLOCK: vector.transfer_write {{.*}} : vector<4x8xf32>
// OUTER-LABEL: @whole
// OUTER: affine.for {{.*}} = 0 to 6 step 8 {
// OUTER: vector.transfer_read {{.*}}permutation_map
func.func @whole(%A: memref<6x?xf32>, %x: f32) {
  %c1 = arith.constant 1 : index
  %n = memref.dim %A, %c1 : memref<6x?xf32>
  affine.for %i = 0 to 6 {
    // expected-remark @+1 {{loop vectorised by 8}}
    affine.for %j = 0 to %n {
      %a = affine.load %A[%i, %j] : memref<6x?xf32>
      %sum = arith.addf %a, %x : f32
      affine.store %sum, %A[%i, %j] : memref<6x?xf32>
    }
  }
  return
}

// Lanes past the end neither divide nor write.
// CHECK-LABEL: @partial
// CHECK: %[[DIVISOR:.*]] = arith.select
// CHECK-NEXT: arith.divsi %{{.*}}, %[[DIVISOR]]
// CHECK-NEXT: %[[MASK:.*]] = vector.create_mask
// CHECK-NEXT: vector.transfer_write {{.*}}], %[[MASK]]
func.func @partial(%A: memref<16xi32>, %x: i32) {
  // expected-remark @+1 {{loop vectorised by 8}}
  affine.for %i = 0 to 9 {
    %a = affine.load %A[%i] : memref<16xi32>
    %quotient = arith.divsi %x, %a : i32
    affine.store %quotient, %A[%i] : memref<16xi32>
  }
  return
}

// CHECK-LABEL: @strided
// CHECK: arith.constant dense<[0, 2, 4, 6, 8, 10, 12, 14]>
// CHECK: vector.scatter
func.func @strided(%A: memref<?xf32>, %n: index, %x: f32) {
  // expected-remark @+1 {{loop vectorised by 8}}
  affine.for %i = 0 to %n step 2 {
    affine.store %x, %A[%i] : memref<?xf32>
  }
  return
}

// CHECK-LABEL: @sums
// CHECK: %[[SUMS:.*]]:2 = affine.for {{.*}} iter_args(%[[ORDERED:.*]] = %arg1, {{.*}}) -> (f32, vector<8xf32>)
// CHECK: vector.reduction <add>, %{{.*}}, %[[ORDERED]] :
// CHECK: vector.reduction <add>, %[[SUMS]]#1 fastmath<reassoc>
// OUTER-LABEL: @sums
// OUTER-NOT: vector<
// OUTER: return
func.func @sums(%A: memref<64xf32>, %x: f32) -> (f32, f32) {
  // expected-remark @+1 {{loop vectorised by 8}}
  %r:2 = affine.for %i = 0 to 64 iter_args(%ordered = %x, %free = %x) -> (f32, f32) {
    %a = affine.load %A[%i] : memref<64xf32>
    %first = arith.addf %ordered, %a : f32
    %second = arith.addf %free, %a fastmath<reassoc> : f32
    affine.yield %first, %second : f32, f32
  }
  return %r#0, %r#1 : f32, f32
}

// CHECK-LABEL: @around_a_sum
// CHECK-NEXT: vector.broadcast
// CHECK-NEXT: step 8 {
// CHECK-NEXT: affine.for {{.*}} -> (vector<8xf32>) {
func.func @around_a_sum(%A: memref<64x64xf32> {llvm.noalias}, %y: memref<64xf32>, %x: f32) {
  // expected-remark @+1 {{loop vectorised by 8}}
  affine.for %j = 0 to 64 {
    // expected-remark @+1 {{loop not vectorised: a carried value is no reduction of one loop}}
    %last = affine.for %i = 0 to 64 iter_args(%before = %x) -> f32 {
      %a = affine.load %A[%i, %j] : memref<64x64xf32>
      %next = arith.subf %a, %before : f32
      affine.yield %next : f32
    }
    affine.store %last, %y[%j] : memref<64xf32>
  }
  return
}

func.func @distances(%A: memref<64xf32>) {
  // expected-remark-re @+1 {{loop not vectorised: {{.*flow.*store.*load.*\(7\)}}}}
  affine.for %i = 8 to 64 {
    %a = affine.load %A[%i - 7] : memref<64xf32>
    affine.store %a, %A[%i] : memref<64xf32>
  }
  // expected-remark @+1 {{loop vectorised by 8}}
  affine.for %i = 8 to 64 {
    %a = affine.load %A[%i - 8] : memref<64xf32>
    affine.store %a, %A[%i] : memref<64xf32>
  }
  return
}
