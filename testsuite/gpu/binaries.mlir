// RUN: tahr opt %s --gpu-async-region --gpu-to-llvm | FileCheck %s --check-prefix=HOST
// RUN: tahr opt %s --gpu-to-llvm --gpu-binary-to-llvm | FileCheck %s --implicit-check-not=tahr_gpu
// RUN: tahr opt %s --gpu-to-llvm --gpu-binary-to-llvm='simulator source-lines' | FileCheck %s --check-prefix=TAHR
// RUN: tahr opt %s --gpu-to-llvm --gpu-binary-to-llvm=driver | FileCheck %s --check-prefix=DRIVER
// RUN: not tahr opt %s --gpu-binary-to-llvm 2>&1 | FileCheck %s --check-prefix=EARLY

// HOST: gpu.launch_func <%arg1 : !llvm.ptr> @code::@k clusters in {{.*}} : i64
// DRIVER: llvm.call @tahr_gpu_use_driver()
// EARLY: error: 'gpu.alloc' op must be lowered first, by --gpu-to-llvm

// CHECK: module {
// CHECK-NOT: gpu.binary
// CHECK: llvm.call @mgpuLaunchClusterKernel
// CHECK: %[[SIZE:.*]] = llvm.mlir.constant(4 : index)
// CHECK-NEXT: llvm.call @mgpuModuleLoad(%{{.*}}, %[[SIZE]])

// TAHR: llvm.func @f(
// TAHR-NEXT: llvm.call @tahr_gpu_use_simulator()
// TAHR: llvm.call @tahr_gpu_set_location
// TAHR-NEXT: llvm.call @mgpuMemAlloc
// TAHR: %[[PLACE:.*]] = llvm.mlir.addressof @[[NAME:.*]] :
// TAHR-NEXT: llvm.call @tahr_gpu_set_location(%[[PLACE]])
module attributes {gpu.container_module} {
  gpu.binary @code [#gpu.object<#nvvm.target, bin = "\7FELF">]
  func.func @f(%n: index, %stream: !llvm.ptr) {
    %buffer = gpu.alloc () : memref<f32>
    // TAHR: @[[NAME]]("{{.*}}binaries.mlir:[[@LINE+1]]:5\00")
    gpu.launch_func <%stream : !llvm.ptr> @code::@k clusters in (%n, %n, %n) blocks in (%n, %n, %n) threads in (%n, %n, %n)
    return
  }
}
