// RUN: tahr opt %s --convert-scf-to-cf --gpu-to-llvm | FileCheck %s

// CHECK-LABEL: @synchronous
// CHECK: %[[S:.*]] = llvm.call @mgpuStreamCreate
// CHECK: llvm.call @mgpuMemcpy({{.*}}, %[[S]])
// CHECK-NEXT: llvm.call @mgpuStreamSynchronize(%[[S]])
// CHECK-NEXT: llvm.call @mgpuStreamDestroy(%[[S]])
func.func @synchronous(%a: memref<4xf32>, %b: memref<4xf32>) {
  gpu.memcpy %a, %b : memref<4xf32>, memref<4xf32>
  return
}

// Each stream is destroyed once, after its last token is used, though the host waits for it twice.
// CHECK-LABEL: @fork_and_join
// CHECK: %[[A:.*]] = llvm.call @mgpuStreamCreate
// CHECK: %[[B:.*]] = llvm.call @mgpuStreamCreate
// CHECK: llvm.call @mgpuMemset32({{.*}}, %[[B]])
// CHECK: %[[E:.*]] = llvm.call @mgpuEventCreate
// CHECK-NEXT: llvm.call @mgpuEventRecord(%[[E]], %[[B]])
// CHECK-NEXT: llvm.call @mgpuStreamWaitEvent(%[[A]], %[[E]])
// CHECK-NEXT: llvm.call @mgpuEventDestroy(%[[E]])
// CHECK: llvm.call @mgpuMemcpy({{.*}}, %[[A]])
// CHECK-NEXT: llvm.call @mgpuStreamDestroy(%[[B]])
// CHECK-NEXT: llvm.call @mgpuStreamSynchronize(%[[A]])
// CHECK-NEXT: llvm.call @mgpuStreamSynchronize(%[[A]])
// CHECK-NEXT: llvm.call @mgpuStreamDestroy(%[[A]])
// CHECK-NEXT: llvm.return
func.func @fork_and_join(%a: memref<4xf32>, %b: memref<4xf32>, %x: f32) {
  %first = gpu.wait async
  %set = gpu.memset async %b, %x : memref<4xf32>, f32
  %copied = gpu.memcpy async [%first, %set] %a, %b : memref<4xf32>, memref<4xf32>
  gpu.wait [%first]
  gpu.wait [%copied]
  return
}

// CHECK-LABEL: @carried
// CHECK-SAME: -> !llvm.ptr
// CHECK: llvm.call @gpu.shared_stream()
// CHECK-NOT: mgpuStreamDestroy
// CHECK: llvm.return
func.func @carried(%a: memref<4xf32>, %x: f32, %n: index) -> !gpu.async.token {
  %start = gpu.wait async
  %end = scf.for %i = %n to %n step %n iter_args(%before = %start) -> !gpu.async.token {
    %after = gpu.memset async [%before] %a, %x : memref<4xf32>, f32
    scf.yield %after : !gpu.async.token
  }
  return %end : !gpu.async.token
}

// CHECK-LABEL: @others
// CHECK: llvm.call @mgpuSetDefaultDevice(%arg2)
// CHECK: %[[SIZE:.*]] = llvm.mlir.constant(8 : index)
// CHECK-NEXT: llvm.call @mgpuMemHostRegisterMemRef({{.*}}, %[[SIZE]])
// CHECK: llvm.call @mgpuMemHostUnregisterMemRef
// CHECK: %[[SHARED:.*]] = llvm.mlir.constant(1 : i8)
// CHECK-NEXT: llvm.call @mgpuMemAlloc({{.*}}, %[[SHARED]])
// CHECK: llvm.addrspacecast {{.*}} to !llvm.ptr<1>
// CHECK: llvm.call @mgpuMemFree
func.func @others(%any: memref<*xf64>, %device: i32) {
  gpu.set_default_device %device
  gpu.host_register %any : memref<*xf64>
  gpu.host_unregister %any : memref<*xf64>
  %shared = gpu.alloc host_shared () : memref<4xf32, 1>
  gpu.dealloc %shared : memref<4xf32, 1>
  return
}
