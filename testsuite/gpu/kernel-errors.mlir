// RUN: tahr opt %s --split-input-file --verify-diagnostics --convert-gpu-to-nvvm --nvvm-attach-target=chip=sm_61 --gpu-module-to-binary

gpu.module @m {
  gpu.func @k() kernel {
    // expected-error @+1 {{can only run on the host, but stands in a kernel}}
    %buffer = gpu.alloc () : memref<4xf32>
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k(%x: f16) kernel {
    // expected-error @+1 {{cannot be converted for the device}}
    %tile = gpu.subgroup_mma_constant_matrix %x : !gpu.mma_matrix<16x16xf16, "COp">
    gpu.return
  }
}

// -----

gpu.module @m {
  // expected-error @+1 {{needs a static, row-major shape}}
  gpu.func @k() workgroup(%tile: memref<?xf32, 3>) kernel {
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k(%x: f32) kernel {
    // expected-error @+1 {{has clusters beyond the 32 lanes of a warp}}
    %sum = gpu.subgroup_reduce add %x cluster(size = 16, stride = 4) : (f32) -> f32
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k(%x: f32) kernel {
    // expected-error @+1 {{calls 'printF32', which is not defined on the device; kernels print with 'gpu.printf'}}
    vector.print %x : f32
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k(%n: index) kernel {
    // expected-error @+1 {{needs a constant size on the device}}
    %buffer = memref.alloca(%n) : memref<?xf32>
    %x = memref.load %buffer[%n] : memref<?xf32>
    gpu.printf "%f", %x : f32
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k(%start: memref<f32>, %again: i1) kernel {
    cf.br ^round(%start : memref<f32>)
  ^round(%before: memref<f32>):
    %x = memref.load %before[] : memref<f32>
    gpu.printf "%f", %x : f32
    // expected-error @+1 {{is kept into the next round of its loop}}
    %now = memref.alloca() : memref<f32>
    cf.cond_br %again, ^round(%now : memref<f32>), ^end
  ^end:
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k(%out: memref<f128>) kernel {
    // expected-error @+1 {{uses the type f128, which the PTX back end does not support}}
    %x = memref.load %out[] : memref<f128>
    %twice = arith.addf %x, %x : f128
    memref.store %twice, %out[] : memref<f128>
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k(%n: i32) kernel {
    // expected-error @+1 {{needs sm_70 or later, but the chip is sm_61}}
    nvvm.nanosleep %n
    gpu.return
  }
}

// -----

gpu.module @m {
  // expected-error @+1 {{is in shared memory, which cannot start with a value}}
  memref.global @tile : memref<2xi32, 3> = dense<[1, 2]>
}

// -----

// expected-error @+1 {{'sm_35' is not a known chip}}
gpu.module @m [#nvvm.target<chip = "sm_35">] {
}
