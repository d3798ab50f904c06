// RUN: tahr opt %s --gpu-map-parallel-loops | FileCheck %s --check-prefix=MAPPED
// RUN: tahr opt %s --gpu-map-parallel-loops=mapping-policy=innermost-first | FileCheck %s --check-prefix=REVERSED
// RUN: tahr opt %s --gpu-map-parallel-loops --convert-parallel-loops-to-gpu | FileCheck %s

// MAPPED: processor = thread_x
// MAPPED-NEXT: scf.reduce
// MAPPED-NEXT: block_x{{.*}}block_y{{.*}}block_z{{.*}}sequential
// REVERSED: block_z{{.*}}block_y{{.*}}block_x{{.*}}sequential
// CHECK-LABEL: @fixed
// CHECK-NOT: scf.if
// CHECK: gpu.launch blocks(%[[BX:[^,]*]], %[[BY:[^,]*]], %[[BZ:[^)]*]]) in (%{{.*}} = %c3, %{{.*}} = %c7{{[^,]*}}, %{{[^ ]*}} = %c6)
// CHECK-SAME: threads(%[[TX:[^,]*]], {{.*}} = %c7{{.*}} = %c1{{.*}} = %c1
// CHECK-NEXT: %[[FAR:.*]] = arith.muli %[[BX]], %c2
// CHECK-NEXT: %[[I:.*]] = arith.addi %[[FAR]], %c1
// CHECK-NEXT: %[[K:.*]] = arith.addi %[[BZ]], %c1
// CHECK-NEXT: scf.for %[[L:.*]] = %c0 to %c7
// CHECK-NEXT: memref.store %arg1, %arg0[%[[I]], %[[BY]], %[[K]], %[[L]], %[[TX]]]
func.func @fixed(%m: memref<7x7x7x7x7xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c7 = arith.constant 7 : index
  scf.parallel (%i, %j, %k, %l) = (%c1, %c0, %c1, %c0) to (%c7, %c7, %c7, %c7) step (%c2, %c1, %c1, %c1) {
    scf.parallel (%t) = (%c0) to (%c7) step (%c1) {
      memref.store %x, %m[%i, %j, %k, %l, %t] : memref<7x7x7x7x7xf32>
    }
  }
  return
}

// An empty loop launches nothing, and the last tile is ragged.
// CHECK-LABEL: @tiled
// CHECK: %[[BLOCKS:.*]] = arith.divsi
// CHECK: %[[ANY:.*]] = arith.cmpi sgt, %[[BLOCKS]], %c0
// CHECK-NEXT: scf.if %[[ANY]]
// CHECK-NEXT: gpu.launch {{.*}} = %[[BLOCKS]],{{.*}} threads(%[[TX:[^,]*]], {{.*}} = %c32
// CHECK: %[[LENGTH:.*]] = affine.min
// CHECK-NEXT: %[[INSIDE:.*]] = arith.cmpi slt, %[[TX]], %[[LENGTH]]
// CHECK-NEXT: scf.if %[[INSIDE]]
func.func @tiled(%m: memref<?xf32>, %x: f32, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  scf.parallel (%tile) = (%c0) to (%n) step (%c32) {
    %length = affine.min affine_map<(d0)[s0] -> (32, s0 - d0)>(%tile)[%n]
    scf.parallel (%t) = (%c0) to (%length) step (%c1) {
      %i = arith.addi %tile, %t : index
      memref.store %x, %m[%i] : memref<?xf32>
    }
  }
  return
}

// If the inner loop were spread, a thread could read the diagonal after another has overwritten it.
// CHECK-LABEL: @effects_around
// CHECK: gpu.launch
// CHECK-NEXT: memref.load
// CHECK-NEXT: scf.parallel
func.func @effects_around(%m: memref<4x4xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
    %x = memref.load %m[%i, %i] : memref<4x4xf32>
    scf.parallel (%j) = (%c0) to (%c4) step (%c1) {
      %y = arith.addf %x, %x : f32
      memref.store %y, %m[%i, %j] : memref<4x4xf32>
    }
  }
  return
}

// CHECK-LABEL: @triangle
// CHECK: gpu.launch
// CHECK-NEXT: scf.parallel
func.func @triangle(%m: memref<4x4xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
    scf.parallel (%j) = (%i) to (%c4) step (%c1) {
      memref.store %x, %m[%i, %j] : memref<4x4xf32>
    }
  }
  return
}

// CHECK-LABEL: @reduction
// CHECK-NOT: gpu.launch
func.func @reduction(%n: index) -> index {
  %sum = scf.parallel (%i) = (%n) to (%n) step (%n) init (%n) -> index {
    scf.reduce(%i : index) {
    ^bb0(%a: index, %b: index):
      %c = arith.addi %a, %b : index
      scf.reduce.return %c : index
    }
  }
  return %sum : index
}
