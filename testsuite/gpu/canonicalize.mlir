// RUN: tahr opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @waits
// CHECK-SAME: %[[T:.*]]: !gpu.async.token
// CHECK-NEXT: gpu.wait [%[[T]]]
// CHECK-NEXT: return
func.func @waits(%t: !gpu.async.token) {
  %empty = gpu.wait async
  %same = gpu.wait async [%t]
  gpu.wait [%empty]
  gpu.wait [%empty, %same]
  return
}

// CHECK-LABEL: @size
// CHECK-NEXT: return %arg1
func.func @size(%n: index, %m: index) -> index {
  %two = arith.constant 2 : index
  %buffer = gpu.alloc (%n, %m) : memref<?x4x?xf32>
  %size = memref.dim %buffer, %two : memref<?x4x?xf32>
  return %size : index
}

// CHECK-LABEL: @copies
// CHECK-NEXT: %[[UNREAD:.*]] = gpu.alloc
// CHECK-NEXT: gpu.dealloc %[[UNREAD]]
// CHECK-NEXT: gpu.memcpy %arg0, %arg1 : memref<4xf32>, memref<4xf32>
func.func @copies(%to: memref<4xf32>, %from: memref<4xf32>) {
  %unread = gpu.alloc () : memref<4xf32>
  gpu.memcpy %unread, %from : memref<4xf32>, memref<4xf32>
  gpu.dealloc %unread : memref<4xf32>
  %vague = memref.cast %to : memref<4xf32> to memref<?xf32>
  gpu.memcpy %vague, %from : memref<?xf32>, memref<4xf32>
  return
}

// CHECK-LABEL: @in_a_launch
// CHECK: %[[ZERO:.*]] = arith.constant 0 : index
// CHECK: gpu.launch blocks(%[[BX:[^,]*]],
// CHECK-NEXT: gpu.barrier
// CHECK-NEXT: %[[SUM:.*]] = gpu.all_reduce add %arg1 uniform
// CHECK: gpu.printf "", %[[BX]], %[[ZERO]], %[[SUM]]
func.func @in_a_launch(%n: index, %x: f32) {
  %one = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%a = %n, %b = %one, %c = %one) threads(%tx, %ty, %tz) in (%d = %n, %e = %n, %f = %n) {
    gpu.barrier
    gpu.barrier
    %lone = gpu.subgroup_reduce add %x cluster(size = 1) : (f32) -> f32
    %sum = gpu.all_reduce add %lone {} : (f32) -> f32
    gpu.printf "", %bx, %by, %sum : index, index, f32
    gpu.terminator
  }
  return
}
