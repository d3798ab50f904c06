// RUN: tahr run %s --target cuda-sim -O0 | FileCheck %s
// RUN: tahr run %s --target cuda-sim --chip sm_90 --remarks 2> %t.log | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARKS < %t.log
// RUN: tahr build %s --target cuda-sim -o %t.exe
// RUN: %t.exe | FileCheck %s
// RUN: tahr build %s --emit ptx --chip sm_86 -o - | FileCheck %s --check-prefix=PTX
// RUN: tahr opt %s --gpu-lower-to-nvvm-pipeline | tahr run - --target cuda-sim | FileCheck %s
// RUN: tahr opt %s --gpu-lower-to-nvvm-pipeline='cubin-format=isa cubin-chip=sm_80 cubin-features=+ptx78 kernel-bare-ptr-calling-convention' -o %t.mlir
// RUN: FileCheck %s --check-prefix=BARE < %t.mlir
// RUN: tahr run %t.mlir --target cuda-sim | FileCheck %s
// RUN: not tahr run %s 2>&1 | FileCheck %s --check-prefix=CPU
// RUN: not tahr run %s --chip sm_80 2>&1 | FileCheck %s --check-prefix=LONE
// RUN: not tahr run %s --target cuda-sim --chip sm_81 2>&1 | FileCheck %s --check-prefix=CHIP
// RUN: not tahr opt %s --gpu-lower-to-nvvm-pipeline=cubin-format=fatbin 2>&1 | FileCheck %s --check-prefix=FORMAT

// CHECK: ( 11, 24, 39, 56 )

// REMARKS: remark: launch main_kernel: grid 1x1x1, block 4x1x1
// REMARKS: remark: launch main_kernel_{{[0-9]+}}: grid 4x1x1, block 1x1x1

// Both kernels are in one text.
// PTX: .version 7.1
// PTX-NEXT: .target sm_86
// PTX-COUNT-2: .visible .entry main_kernel
// PTX-NOT: .version

// BARE: gpu.binary @main_kernel [#gpu.object<#nvvm.target<chip = "sm_80", features = "+ptx78">, assembly = ".version 7.8
// BARE-SAME: $param1)

// CPU: kernel-targets.mlir:{{[0-9]+}}:{{[0-9]+}}: error: 'gpu.alloc' op needs a GPU: add --target cuda, or --target cuda-sim
// LONE: --chip names a GPU, so it needs --target cuda
// CHIP: 'sm_81' is not a known chip; they are sm_50,
// FORMAT: error: 'gpu.module' op cannot be compiled to the format 'fatbin'

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %start = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : vector<4xf32>
  %host = memref.alloca() : memref<4xf32>
  vector.store %start, %host[%c0] : memref<4xf32>, vector<4xf32>
  %x = gpu.alloc () : memref<4xf32>
  %y = gpu.alloc () : memref<4xf32>
  gpu.memcpy %x, %host : memref<4xf32>, memref<4xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %ten = arith.constant 10.0 : f32
    %a = memref.load %x[%tx] : memref<4xf32>
    %sum = arith.addf %ten, %a : f32
    memref.store %sum, %y[%tx] : memref<4xf32>
    gpu.terminator
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c4, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %a = memref.load %x[%bx] : memref<4xf32>
    %b = memref.load %y[%bx] : memref<4xf32>
    %product = arith.mulf %a, %b : f32
    memref.store %product, %y[%bx] : memref<4xf32>
    gpu.terminator
  }
  gpu.memcpy %host, %y : memref<4xf32>, memref<4xf32>
  gpu.dealloc %x : memref<4xf32>
  gpu.dealloc %y : memref<4xf32>
  %result = vector.load %host[%c0] : memref<4xf32>, vector<4xf32>
  vector.print %result : vector<4xf32>
  return
}
