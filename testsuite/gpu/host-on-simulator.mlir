// RUN: tahr opt %s --expand-strided-metadata --lower-affine --convert-scf-to-cf --gpu-to-llvm \
// RUN:   --gpu-binary-to-llvm='simulator source-lines' -o %t.mlir
// RUN: tahr run %t.mlir | FileCheck %s
// RUN: not tahr run %t.mlir -e too_many_threads 2>&1 | FileCheck %s --check-prefix=LAUNCH
// RUN: not tahr run %t.mlir -e freed 2>&1 | FileCheck %s --check-prefix=COPY
// RUN: tahr opt %s --gpu-async-region --expand-strided-metadata --lower-affine --convert-scf-to-cf --gpu-to-llvm \
// RUN:   --gpu-binary-to-llvm=simulator | tahr run - | FileCheck %s

module attributes {gpu.container_module} {
  // Adds its last argument to the element of each thread.
  gpu.binary @code [#gpu.object<#nvvm.target, assembly = ".version 7.0\n.target sm_80\n.address_size 64\n.visible .entry add(.param .u64 allocated, .param .u64 aligned, .param .u64 offset, .param .u64 size, .param .u64 stride, .param .f64 term) {\n.reg .b32 %t; .reg .b64 %p, %o; .reg .f64 %x, %y;\nld.param.u64 %p, [aligned]; ld.param.f64 %y, [term]; mov.u32 %t, %tid.x; mul.wide.u32 %o, %t, 8; add.s64 %p, %p, %o;\nld.global.f64 %x, [%p]; add.rn.f64 %x, %x, %y; st.global.f64 [%p], %x; ret;\n}\n">]

  // CHECK: ( 1.5, 0, 1.5, 0, 1.25, 0, 0.5, 0, 0.5, 0 )
  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %zeros = arith.constant dense<0.0> : vector<10xf64>
    %quarter = arith.constant 0.25 : f64
    %half = arith.constant 0.5 : f64
    %host = memref.alloca() : memref<10xf64>
    vector.store %zeros, %host[%c0] : memref<10xf64>, vector<10xf64>
    %device, %allocated = gpu.alloc async () : memref<5xf64>
    %filled = gpu.memset async [%allocated] %device, %half : memref<5xf64>, f64
    %added = scf.for %i = %c0 to %c3 step %c1 iter_args(%before = %filled) -> !gpu.async.token {
      %after = gpu.launch_func async [%before] @code::@add blocks in (%c1, %c1, %c1) threads in (%c3, %c1, %c1)
        args(%device : memref<5xf64>, %quarter : f64)
      scf.yield %after : !gpu.async.token
    }
    %fork = gpu.wait async [%added]
    gpu.launch_func [%fork] @code::@add blocks in (%c1, %c1, %c1) threads in (%c2, %c1, %c1)
      args(%device : memref<5xf64>, %quarter : f64)
    %even = memref.subview %host[0] [5] [2] : memref<10xf64> to memref<5xf64, strided<[2]>>
    gpu.memcpy %even, %device : memref<5xf64, strided<[2]>>, memref<5xf64>
    gpu.dealloc %device : memref<5xf64>
    %all = vector.load %host[%c0] : memref<10xf64>, vector<10xf64>
    vector.print %all : vector<10xf64>
    return
  }

  func.func @too_many_threads() {
    %c1 = arith.constant 1 : index
    %many = arith.constant 2048 : index
    %x = arith.constant 0.0 : f64
    %device = gpu.alloc () : memref<5xf64>
    // LAUNCH: host-on-simulator.mlir:[[@LINE+1]]:5: error: {{.*}}2048
    gpu.launch_func @code::@add blocks in (%c1, %c1, %c1) threads in (%many, %c1, %c1) args(%device : memref<5xf64>, %x : f64)
    return
  }

  func.func @freed() {
    %x = arith.constant 0.0 : f64
    %device = gpu.alloc () : memref<5xf64>
    gpu.dealloc %device : memref<5xf64>
    // COPY: host-on-simulator.mlir:[[@LINE+1]]:5: error:
    gpu.memset %device, %x : memref<5xf64>, f64
    return
  }
}
