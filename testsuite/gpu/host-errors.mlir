// RUN: tahr opt %s --split-input-file --verify-diagnostics --gpu-to-llvm --gpu-binary-to-llvm

func.func @f(%i: index) {
  // expected-error @+1 {{must be outlined first}}
  gpu.launch blocks(%a, %b, %c) in (%d = %i, %e = %i, %f = %i) threads(%g, %h, %j) in (%k = %i, %l = %i, %m = %i) { gpu.terminator }
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{can only run in a kernel}}
  %0 = gpu.thread_id x
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{no sparse linear algebra}}
  %0 = gpu.spgemm_create_descr
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{a memref with no layout}}
  %0 = gpu.alloc () : memref<4xf32, strided<[2]>>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{more bytes}}
  %0 = gpu.alloc () : memref<4611686018427387904xf32>
  return
}

// -----

#odd = affine_map<(d0) -> (d0 floordiv 2)>
func.func @f(%a: memref<4xf32>, %b: memref<4xf32, #odd>) {
  // expected-error @+1 {{which the llvm dialect has no type for}}
  gpu.memcpy %a, %b : memref<4xf32>, memref<4xf32, #odd>
  return
}

// -----

// expected-note @+1 {{no function of the type}}
func.func private @mgpuMemFree()
func.func @f(%a: memref<4xf32>) {
  // expected-error @+1 {{that name is taken}}
  gpu.dealloc %a : memref<4xf32>
  return
}

// -----

module attributes {gpu.container_module} {
  gpu.binary @m [#gpu.object<#nvvm.target, assembly = "">]
  func.func @f(%i: index, %a: memref<*xf32>) {
    // expected-error @+1 {{cast it to a rank first}}
    gpu.launch_func @m::@k blocks in (%i, %i, %i) threads in (%i, %i, %i) args(%a : memref<*xf32>)
    return
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @m {
    // expected-note @+1 {{the kernel is defined here}}
    gpu.func @k(%i: index) kernel { gpu.return }
  }
  func.func @f(%i: index) {
    // expected-error @+1 {{needs its kernel to be lowered first}}
    gpu.launch_func @m::@k blocks in (%i, %i, %i) threads in (%i, %i, %i) args(%i : index)
    return
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @m {
    // expected-note @+1 {{the kernel is defined here}}
    llvm.func @k(%a: !llvm.ptr) attributes {gpu.kernel} { llvm.return }
  }
  func.func @f(%i: index, %a: memref<4xf32>) {
    // expected-error @+1 {{both sides must use bare pointers, or neither}}
    gpu.launch_func @m::@k blocks in (%i, %i, %i) threads in (%i, %i, %i) args(%a : memref<4xf32>)
    return
  }
}

// -----

// expected-error @+1 {{must be compiled first}}
gpu.module @m {}

// -----

module attributes {gpu.container_module} {
  // expected-error @+1 {{has no object that its handler selects}}
  gpu.binary @m <#gpu.select_object<1>> [#gpu.object<#nvvm.target, "">]
  func.func @f(%i: index) {
    gpu.launch_func @m::@k blocks in (%i, %i, %i) threads in (%i, %i, %i)
    return
  }
}
