// RUN: tahr opt %s --gpu-kernel-outlining | FileCheck %s
// RUN: tahr opt %s --gpu-launch-sink-index-computations --gpu-kernel-outlining | FileCheck %s --check-prefix=SUNK
// RUN: tahr opt %s --gpu-kernel-outlining --nvvm-attach-target='module=^named chip=sm_80 O=3 fast l=a,b' \
// RUN:   --nvvm-attach-target --nvvm-attach-target | FileCheck %s --check-prefix=TARGET
// RUN: tahr opt %s --gpu-kernel-outlining='data-layout-str=#dlti.dl_spec<index=32:i32>' | FileCheck %s --check-prefix=LAYOUT
// RUN: not tahr opt %s --gpu-async-region 2>&1 | FileCheck %s --check-prefix=EARLY

// CHECK: module attributes {gpu.container_module}
// LAYOUT: gpu.module @f_kernel attributes {dlti.dl_spec = #dlti.dl_spec<index = 32 : i32>}
// EARLY: error: 'gpu.launch' op must be outlined first
memref.global "private" constant @table : memref<4xf32> = dense<1.0>

func.func private @look_up(%i: index) -> f32 {
  %table = memref.get_global @table : memref<4xf32>
  %x = memref.load %table[%i] : memref<4xf32>
  return %x : f32
}

// CHECK-LABEL: func.func @f(
// CHECK: %[[T:.*]] = gpu.launch_func async [%arg3] @f_kernel::@f_kernel blocks in (%arg0, %c1, %c1) threads in (%c4, %c1, %c1)
// CHECK-SAME: dynamic_shared_memory_size %arg2 args(%dim : index, %arg1 : memref<?xf32>, %c4 : index)
// CHECK-NEXT: gpu.wait [%[[T]]]
// CHECK-NEXT: gpu.launch_func @f_kernel_0::@f_kernel
// CHECK-NEXT: gpu.launch_func @named::@kernel
// CHECK-NEXT: gpu.launch_func @named::@kernel_0
// SUNK: @f_kernel::@f_kernel {{.*}} args(%arg1 : memref<?xf32>)
func.func @f(%n: index, %out: memref<?xf32>, %bytes: i32, %ready: !gpu.async.token) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %size = memref.dim %out, %c0 : memref<?xf32>
  %done = gpu.launch async [%ready] blocks(%bx, %by, %bz) in (%a = %n, %b = %c1, %c = %c1)
      threads(%tx, %ty, %tz) in (%d = %c4, %e = %c1, %f = %c1) dynamic_shared_memory_size %bytes
      workgroup(%tile: memref<4xf32, 3>) private(%own: memref<1xf32, 5>) {
    %inside = arith.cmpi ult, %bx, %size : index
    cf.cond_br %inside, ^work, ^leave
  ^work:
    %x = func.call @look_up(%tx) : (index) -> f32
    memref.store %x, %out[%c4] : memref<?xf32>
    memref.store %x, %tile[%d] : memref<4xf32, 3>
    gpu.terminator
  ^leave:
    gpu.terminator
  }
  gpu.wait [%done]
  gpu.launch clusters(%cx, %cy, %cz) in (%g = %c4, %h = %c1, %i = %c1) blocks(%bx, %by, %bz) in (%a = %n, %b = %n, %c = %n)
      threads(%tx, %ty, %tz) in (%d = %n, %e = %n, %f = %n) {
    gpu.printf "", %cy, %g : index, index
    gpu.terminator
  }
  gpu.launch blocks(%bx, %by, %bz) in (%a = %n, %b = %n, %c = %n) threads(%tx, %ty, %tz) in (%d = %n, %e = %n, %f = %n)
      module(@named) function(@kernel) { gpu.terminator }
  gpu.launch blocks(%bx, %by, %bz) in (%a = %n, %b = %n, %c = %n) threads(%tx, %ty, %tz) in (%d = %n, %e = %n, %f = %n)
      module(@named) function(@kernel) { gpu.terminator }
  return
}

// CHECK-LABEL: gpu.module @f_kernel {
// CHECK-NEXT: gpu.func @f_kernel(%arg0: index, %arg1: memref<?xf32>, %arg2: index)
// CHECK-SAME: workgroup(%arg3 : memref<4xf32, 3>) private(%arg4 : memref<1xf32, 5>) kernel
// CHECK-SAME: attributes {known_block_size = array<i32: 4, 1, 1>}
// CHECK: arith.cmpi ult, %block_id_x, %arg0
// CHECK: func.call @look_up(%thread_id_x)
// CHECK-NEXT: %arg1[%arg2]
// CHECK-NEXT: %arg3[%block_dim_x]
// CHECK-COUNT-2: gpu.return
// CHECK: func.func private @look_up
// CHECK: memref.global "private" constant @table

// CHECK-LABEL: gpu.module @f_kernel_0 {
// CHECK-NEXT: known_cluster_size = array<i32: 4, 1, 1>
// CHECK: gpu.printf "", %cluster_id_y, %cluster_dim_blocks_x

// TARGET: gpu.module @f_kernel [#nvvm.target] {
// TARGET: gpu.module @named [#nvvm.target<O = 3, chip = "sm_80", flags = {fast}, link = ["a", "b"]>, #nvvm.target] {
