// RUN: tahr opt %s --loop-invariant-code-motion --cse | FileCheck %s

// An id leaves the loop. A shuffle stays, since other lanes may not enter the loop; and no load crosses a barrier.
// CHECK: gpu.thread_id
// CHECK-NEXT: scf.for
// CHECK-NEXT: gpu.shuffle
// CHECK-NEXT: memref.load
// CHECK-NEXT: gpu.barrier
// CHECK-NEXT: memref.load
func.func @f(%n: index, %x: f32, %i: i32, %shared: memref<?xf32, 3>) {
  scf.for %round = %n to %n step %n {
    %id = gpu.thread_id x
    %other, %valid = gpu.shuffle xor %x, %i, %i : f32
    %before = memref.load %shared[%id] : memref<?xf32, 3>
    gpu.barrier
    %after = memref.load %shared[%id] : memref<?xf32, 3>
    gpu.printf "", %other, %before, %after : f32, f32, f32
  }
  return
}
