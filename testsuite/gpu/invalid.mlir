// RUN: tahr opt %s --split-input-file --verify-diagnostics

func.func @f(%i: index) {
  // expected-error @+1 {{at least 12 arguments}}
  "gpu.launch"(%i, %i, %i, %i, %i, %i) <{operandSegmentSizes = array<i32: 0, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0>}> ({ gpu.terminator })
    : (index, index, index, index, index, index) -> ()
  return
}

// -----

func.func @f(%i: index) {
  // expected-error @+1 {{needs a branch or 'gpu.terminator'}}
  gpu.launch blocks(%a, %b, %c) in (%d = %i, %e = %i, %f = %i) threads(%g, %h, %j) in (%k = %i, %l = %i, %m = %i) { gpu.yield }
  return
}

// -----

func.func @f(%i: index) {
  // expected-error @+1 {{three ids and three sizes}}
  gpu.launch blocks(%a) in (%d = %i)
  return
}

// -----

func.func @f(%i: index) {
  // expected-error @+1 {{to lie in workgroup memory}}
  gpu.launch blocks(%a, %b, %c) in (%d = %i, %e = %i, %f = %i) threads(%g, %h, %j) in (%k = %i, %l = %i, %m = %i)
    workgroup(%w: memref<4xf32, #gpu.address_space<private>>) { gpu.terminator }
  return
}

// -----

func.func @f(%i: index) {
  // expected-error @+1 {{the attribute 'gpu.container_module'}}
  gpu.launch_func @m::@add blocks in (%i, %i, %i) threads in (%i, %i, %i)
  return
}

// -----

module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @add() kernel { gpu.return }
  }
  func.func @f(%i: index) {
    // expected-error @+1 {{the module 'other', which is not defined}}
    gpu.launch_func @other::@add blocks in (%i, %i, %i) threads in (%i, %i, %i)
    return
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @m {
    gpu.func @add() kernel { gpu.return }
  }
  func.func @f(%i: index) {
    // expected-error @+1 {{which is not defined; did you mean 'add'}}
    gpu.launch_func @m::@ad blocks in (%i, %i, %i) threads in (%i, %i, %i)
    return
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @m {
    // expected-note @+1 {{defined here}}
    memref.global "private" @add : memref<1xf32>
  }
  func.func @f(%i: index) {
    // expected-error @+1 {{not a function}}
    gpu.launch_func @m::@add blocks in (%i, %i, %i) threads in (%i, %i, %i)
    return
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @m {
    // expected-note @+1 {{defined here}}
    gpu.func @add() { gpu.return }
  }
  func.func @f(%i: index) {
    // expected-error @+1 {{not marked as a kernel}}
    gpu.launch_func @m::@add blocks in (%i, %i, %i) threads in (%i, %i, %i)
    return
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @m {
    // expected-note @+1 {{defined here}}
    gpu.func @add() kernel { gpu.return }
  }
  func.func @f(%i: index) {
    // expected-error @+1 {{passes [index] to @m::@add, which takes []}}
    gpu.launch_func @m::@add blocks in (%i, %i, %i) threads in (%i, %i, %i) args(%i : index)
    return
  }
}

// -----

gpu.module @m {
  // expected-error @+1 {{is a kernel, so it cannot have results}}
  gpu.func @k(%x: f32) -> f32 kernel { gpu.return %x : f32 }
}

// -----

gpu.module @m {
  // expected-error @+1 {{but the function returns [f32]}}
  gpu.func @k() -> f32 { gpu.return }
}

// -----

gpu.module @m {
  // expected-error @+1 {{need names}}
  gpu.func @k(f32) { gpu.return }
}

// -----

gpu.module @m {
  // expected-error @+1 {{private buffer to be a ranked memref}}
  gpu.func @k() private(%x: f32) { gpu.return }
}

// -----

gpu.module @m {
  // expected-error @+1 {{of 3 sizes}}
  gpu.func @k() attributes {known_grid_size = array<i32: 1>} { gpu.return }
}

// -----

// expected-error @+1 {{of 3 sizes}}
func.func private @f() attributes {gpu.known_block_size = 1}

// -----

// expected-error @+1 {{is for 'builtin.module'}}
func.func private @f() attributes {gpu.container_module}

// -----

// expected-error @+1 {{at least one target}}
gpu.module @m [1] {}

// -----

// expected-error @+1 {{at least one #gpu.object}}
gpu.binary @b []

// -----

// expected-error @+1 {{a level from 0 to 3}}
gpu.module @m [#nvvm.target<O = 4>] {}

// -----

// expected-error @+1 {{'chip' is given twice}}
gpu.module @m [#nvvm.target<chip = "sm_80", chip = "sm_90">] {}

// -----

// expected-error @+1 {{listed twice}}
#table = #gpu.kernel_table<[#gpu.kernel_metadata<"k", () -> ()>, #gpu.kernel_metadata<"k", () -> ()>]>

// -----

// expected-error @+1 {{needs 'processor', 'map' and 'bound'}}
#mapping = #gpu.loop_dim_map<processor = block_x>

// -----

gpu.module @m [#nvvm.target<chip = "sm_61">] {
  // expected-error @+1 {{needs sm_80 or later, but the module is for sm_61}}
  llvm.func @k(%i: i32) { %0 = nvvm.redux.sync add %i, %i : i32 -> i32 llvm.return }
}

// -----

func.func @f() {
  // expected-error @+1 {{must give memref<?xi8}}
  %0 = gpu.dynamic_shared_memory : memref<?xi8>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{either a kind of reduction or a body}}
  %0 = gpu.all_reduce %x {} : (f32) -> f32
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{cannot combine values of type f32 by 'xor'}}
  %0 = gpu.all_reduce xor %x {} : (f32) -> f32
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{give one value of type f32}}
  %0 = gpu.all_reduce %x { ^bb(%a: f32, %b: f32): gpu.yield } : (f32) -> f32
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{size of a cluster to be a power of two}}
  %0 = gpu.subgroup_reduce add %x cluster(size = 3) : (f32) -> f32
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{an offset from 0 to below 4}}
  %0:2 = gpu.rotate %x, 4, 4 : f32
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{takes a lane if and only if}}
  %0 = gpu.subgroup_broadcast %x, specific_lane : f32
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{needs 1 sizes}}
  %0 = gpu.alloc () : memref<?xf32>
  return
}

// -----

func.func @f(%a: memref<4xf32>, %b: memref<5xf32>) {
  // expected-error @+1 {{to have one shape}}
  gpu.memcpy %a, %b : memref<4xf32>, memref<5xf32>
  return
}

// -----

func.func @f(%a: memref<4xf32>, %x: f64) {
  // expected-error @+1 {{cannot fill}}
  gpu.memset %a, %x : memref<4xf32>, f64
  return
}

// -----

// expected-error @+1 {{two static sizes}}
!m = !gpu.mma_matrix<16xf16, "AOp">

// -----

func.func @f(%a: !gpu.mma_matrix<4x8xf16, "AOp">, %b: !gpu.mma_matrix<4x4xf16, "BOp">, %c: !gpu.mma_matrix<4x4xf16, "COp">) {
  // expected-error @+1 {{cannot multiply the shapes}}
  %0 = gpu.subgroup_mma_compute %a, %b, %c : !gpu.mma_matrix<4x8xf16, "AOp">, !gpu.mma_matrix<4x4xf16, "BOp">
    -> !gpu.mma_matrix<4x4xf16, "COp">
  return
}

// -----

func.func @f(%i: index, %v: vector<4xf32>) {
  // expected-error @+1 {{cannot divide vector<64xf32> into vector<4xf32> for each of 32 lanes}}
  gpu.warp_execute_on_lane_0(%i)[32] args(%v : vector<4xf32>) { ^bb(%w: vector<64xf32>): }
  return
}

// -----

func.func @f(%i: i32) {
  // expected-error @+1 {{must give i32, not f32}}
  %0 = nvvm.shfl.sync up %i, %i, %i, %i : i32 -> f32
  return
}

// -----

func.func @f(%i: i32) {
  // expected-error @+1 {{needs an id}}
  nvvm.barrier number_of_threads = %i
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{bounds of its range to differ}}
  %0 = nvvm.read.ptx.sreg.tid.x range <i32, 4, 4> : i32
  return
}

// -----

// expected-error @+1 {{must stand directly in 'gpu.module'}}
gpu.func @k() { gpu.return }
