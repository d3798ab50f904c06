// RUN: tahr opt %s --gpu-async-region | FileCheck %s

// CHECK: %[[A:.*]] = gpu.wait async
// CHECK-NEXT: %[[DEVICE:.*]], %[[B:.*]] = gpu.alloc async [%[[A]]]
// CHECK-NEXT: %[[C:.*]] = gpu.memcpy async [%[[B]]] %[[DEVICE]], %arg0
// CHECK-NEXT: arith.addf
// CHECK-NEXT: %[[D:.*]] = gpu.memset async [%[[C]]]
// CHECK-NEXT: gpu.wait [%[[D]]]
// CHECK-NEXT: scf.for
// CHECK-NEXT: %[[E:.*]] = gpu.wait async
// CHECK-NEXT: %[[F:.*]] = gpu.memcpy async [%[[E]]]
// CHECK-NEXT: gpu.wait [%[[F]]]
// CHECK-NEXT: memref.store
// CHECK-NEXT: }
// CHECK-NEXT: gpu.wait async
// CHECK-NEXT: %[[G:.*]] = gpu.dealloc async
// CHECK-NEXT: gpu.wait [%[[G]]]
// CHECK-NEXT: return
func.func @f(%host: memref<4xf32>, %x: f32, %n: index) {
  %device = gpu.alloc () : memref<4xf32>
  gpu.memcpy %device, %host : memref<4xf32>, memref<4xf32>
  %y = arith.addf %x, %x : f32
  gpu.memset %device, %y : memref<4xf32>, f32
  scf.for %i = %n to %n step %n {
    gpu.memcpy %host, %device : memref<4xf32>, memref<4xf32>
    memref.store %x, %host[%i] : memref<4xf32>
  }
  gpu.dealloc %device : memref<4xf32>
  return
}
