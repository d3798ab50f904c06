// RUN: tahr build %s -O0 --emit ptx --chip sm_80 -o - | FileCheck %s
// RUN: tahr build %s --emit ptx --fast-math=contract -o - | FileCheck %s --check-prefix=FAST

// CHECK: .target sm_80
gpu.module @kernels {
  // Neighbours share one address, and the unused fields of descriptors are not read.
  // CHECK-LABEL: .entry stencil(
  // CHECK: ld.param.b64 [[PARAMETER:%rd[0-9]+]], [$param1];
  // CHECK-NEXT: cvta.to.global.u64 {{%rd[0-9]+}}, [[PARAMETER]];
  // CHECK-NOT: ld.param
  // CHECK: ld.global.f32 [[UP:%r[0-9]+]], [[[AT:%rd[0-9]+]]+-256];
  // CHECK-NEXT: ld.global.f32 [[RIGHT:%r[0-9]+]], [[[AT]]+4];
  // CHECK-NEXT: mul.rn.f32 [[PRODUCT:%r[0-9]+]], [[UP]], [[RIGHT]];
  // CHECK-NEXT: add.rn.f32 [[SUM:%r[0-9]+]], [[PRODUCT]], [[UP]];
  // CHECK-NEXT: st.global.f32 [[[AT]]], [[SUM]];
  // CHECK-NEXT: ret;
  // FAST-LABEL: .entry stencil(
  // FAST-NOT: mul.rn
  // FAST: fma.rn.f32
  gpu.func @stencil(%grid: memref<64x64xf32>) kernel {
    %one = arith.constant 1 : index
    %i = gpu.block_id x
    %j = gpu.thread_id x
    %above = arith.subi %i, %one : index
    %next = arith.addi %j, %one : index
    %up = memref.load %grid[%above, %j] : memref<64x64xf32>
    %right = memref.load %grid[%i, %next] : memref<64x64xf32>
    %product = arith.mulf %up, %right : f32
    %sum = arith.addf %product, %up : f32
    memref.store %sum, %grid[%i, %j] : memref<64x64xf32>
    gpu.return
  }

  // Both ops must allow the fusion.
  // CHECK-LABEL: .entry contraction(
  // CHECK: neg.f64
  // CHECK-NEXT: fma.rn.f64
  // CHECK-NEXT: mul.rn.f64
  // CHECK-NEXT: add.rn.f64
  gpu.func @contraction(%a: f64, %b: f64, %out: memref<f64>) kernel {
    %p = arith.mulf %a, %b fastmath<contract> : f64
    %s = arith.subf %b, %p fastmath<contract> : f64
    %q = arith.mulf %s, %b : f64
    %t = arith.addf %q, %a fastmath<contract> : f64
    memref.store %t, %out[] : memref<f64>
    gpu.return
  }

  // The memories are known through casts and loops. Only an aligned vector moves at once.
  // CHECK-LABEL: .entry spaces(
  // CHECK: ld.global.v4.f32
  // CHECK-COUNT-4: st.shared.f32
  gpu.func @spaces(%a: memref<8xf32>, %b: memref<8xf32>, %rounds: index)
      workgroup(%tile: memref<8xf32, #gpu.address_space<workgroup>>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %plain = memref.memory_space_cast %tile : memref<8xf32, #gpu.address_space<workgroup>> to memref<8xf32>
    scf.for %i = %c0 to %rounds step %c1 iter_args(%p = %a, %q = %b) -> (memref<8xf32>, memref<8xf32>) {
      %lanes = vector.load %p[%c0] {alignment = 16} : memref<8xf32>, vector<4xf32>
      vector.store %lanes, %plain[%c1] : memref<8xf32>, vector<4xf32>
      scf.yield %q, %p : memref<8xf32>, memref<8xf32>
    }
    gpu.return
  }
}

// This kernel has a name that is taken.
// CHECK-LABEL: .entry stencil_{{[0-9]+}}(
// CHECK-NOT: call
// CHECK: ret;
gpu.module @more {
  gpu.func @stencil(%x: f32, %out: memref<f32>) kernel {
    %y = math.erf %x : f32
    memref.store %y, %out[] : memref<f32>
    gpu.return
  }
}
