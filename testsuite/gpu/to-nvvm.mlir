// RUN: tahr opt %s --convert-gpu-to-nvvm | FileCheck %s
// RUN: tahr opt %s --pass-pipeline='builtin.module(gpu.module(convert-gpu-to-nvvm{use-bare-ptr-memref-call-conv has-redux}))' \
// RUN:   | FileCheck %s --check-prefix=BARE

// CHECK-LABEL: gpu.module @kernels
// CHECK-DAG: llvm.mlir.global internal @__wg_buffers_0() {addr_space = 3 : i32, alignment = 64 : i64} : !llvm.array<8 x f32>
// CHECK-DAG: llvm.func @vprintf(!llvm.ptr, !llvm.ptr) -> i32
// CHECK-DAG: llvm.mlir.global internal constant @printfFormat("%f\0A\00")
gpu.module @kernels {
  // CHECK-LABEL: llvm.func @descriptors(%arg0: i64, %arg1: i64, %arg2: !llvm.ptr, %arg3: !llvm.ptr, %arg4: i64,
  // CHECK-SAME: %arg16: !llvm.ptr<1>, %arg17: !llvm.ptr<1>,
  // CHECK-SAME: %arg22: i64) attributes {gpu.kernel, gpu.known_block_size = array<i32: 8, 4, 1>, nvvm.kernel, nvvm.maxntid = array<i32: 8, 4, 1>}
  // BARE-LABEL: llvm.func @descriptors(%arg0: i64, %arg1: i64, %arg2: !llvm.ptr, %arg3: !llvm.ptr, %arg4: !llvm.ptr<1>)
  gpu.func @descriptors(%i: index, %j: index, %a: memref<4x8xf32>, %b: memref<4x8xf32>,
                        %c: memref<4x8xf32, #gpu.address_space<global>>) kernel
      attributes {known_block_size = array<i32: 8, 4, 1>} {
    // CHECK: nvvm.read.ptx.sreg.tid.y : i32
    // CHECK: llvm.store {{.*}} : f32, !llvm.ptr<1>
    // CHECK-NEXT: llvm.return
    %row = gpu.thread_id y
    %x = affine.load %a[symbol(%row), symbol(%j)] : memref<4x8xf32>
    memref.store %x, %c[%i, %j] : memref<4x8xf32, #gpu.address_space<global>>
    gpu.return
  }

  // CHECK-LABEL: llvm.func @buffers(%arg0: i32)
  // CHECK: llvm.mlir.addressof @__wg_buffers_0 : !llvm.ptr<3>
  // CHECK: llvm.alloca {{.*}} x !llvm.array<2 x i32>
  // CHECK: nvvm.barrier0
  // CHECK: llvm.fpext {{.*}} : f32 to f64
  // CHECK: llvm.call @vprintf
  // CHECK-COUNT-5: nvvm.shfl.sync down
  // CHECK: nvvm.shfl.sync idx
  // BARE-LABEL: llvm.func @buffers
  // BARE-NOT: nvvm.shfl
  // BARE: nvvm.redux.sync umax
  gpu.func @buffers(%n: i32) workgroup(%tile: memref<2x4xf32, #gpu.address_space<workgroup>> {llvm.align = 64})
      private(%own: memref<2xi32, #gpu.address_space<private>>) kernel {
    %i = gpu.thread_id x
    gpu.barrier
    %x = memref.load %tile[%i, %i] : memref<2x4xf32, #gpu.address_space<workgroup>>
    gpu.printf "%f\n", %x : f32
    %most = gpu.subgroup_reduce maxui %n : (i32) -> i32
    memref.store %most, %own[%i] : memref<2xi32, #gpu.address_space<private>>
    gpu.return
  }
}

// The host is left alone.
// CHECK: func.func @host
// CHECK-NEXT: arith.constant
func.func @host() -> i32 {
  %one = arith.constant 1 : i32
  return %one : i32
}
