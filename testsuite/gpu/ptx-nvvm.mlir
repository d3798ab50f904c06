// RUN: tahr build %s -O0 --emit ptx -o - | FileCheck %s

// The module's own target stands.
// CHECK: .target sm_90
// CHECK: .const .align 4 .b8 table[8] = {
// CHECK-NEXT: 1, 1, 0, 0, 2};
gpu.module @kernels [#nvvm.target<chip = "sm_90">] {
  llvm.mlir.global internal constant @table(dense<[257, 2]> : tensor<2xi32>) {addr_space = 4 : i32} : !llvm.array<2 x i32>
  llvm.func @__nv_sqrtf(f32) -> f32

  // CHECK-LABEL: .entry all(
  // CHECK: .reqntid 64, 2
  // CHECK-NEXT: .maxnreg 32
  // CHECK-NEXT: .reqnctapercluster 2, 1, 1
  llvm.func @all(%out: !llvm.ptr<1>, %n: i32, %x: f32, %pair: !llvm.struct<packed (i8, i32)>)
      attributes {nvvm.kernel, nvvm.reqntid = array<i32: 64, 2>, nvvm.maxnreg = 32 : i32, nvvm.cluster_dim = array<i32: 2, 1, 1>} {
    // CHECK: %cluster_ctaid.y;
    // CHECK: %lanemask_lt;
    // CHECK: %clock64;
    %a = nvvm.read.ptx.sreg.cluster.ctaid.y : i32
    %mask = nvvm.read.ptx.sreg.lanemask.lt : i32
    %time = nvvm.read.ptx.sreg.clock64 : i64
    // CHECK: elect.sync _|
    // CHECK: vote.sync.ballot.b32
    // CHECK: match.all.sync.b64 {{%r[0-9]+}}|
    // CHECK: redux.sync.min.u32
    // CHECK: shfl.sync.up.b32 {{%r[0-9]+}}|
    %chosen = nvvm.elect.sync -> i1
    %ballot = nvvm.vote.sync ballot %mask, %chosen -> i32
    %alike = nvvm.match.sync all %mask, %time : i64 -> !llvm.struct<(i32, i1)>
    %least = nvvm.redux.sync umin %a, %mask : i32 -> i32
    %moved = nvvm.shfl.sync up %mask, %x, %n, %n {return_value_and_is_valid} : f32 -> !llvm.struct<(f32, i1)>
    // CHECK: bar.red.popc.u32
    // CHECK: bar.arrive
    // CHECK: bar.sync
    // CHECK: bar.warp.sync
    // CHECK: barrier.cluster.arrive;
    // CHECK: barrier.cluster.wait.aligned;
    // CHECK: membar.cta;
    // CHECK: nanosleep.u32
    %count = nvvm.barrier #nvvm.reduction<popc> %n -> i32
    nvvm.barrier.arrive id = %a number_of_threads = %n
    nvvm.barrier id = %a number_of_threads = %n
    nvvm.bar.warp.sync %mask : i32
    nvvm.cluster.arrive
    nvvm.cluster.wait {aligned}
    nvvm.memory.barrier #nvvm.mem_scope<cta>
    nvvm.nanosleep %n
    // CHECK: sqrt.rn.f32
    // CHECK: st.release.gpu.global.f32
    // CHECK: ld.const.b32
    // CHECK: atom.relaxed.sys.global.cas.b32
    // CHECK-COUNT-2: st.volatile.global.u16
    %root = llvm.call @__nv_sqrtf(%x) : (f32) -> f32
    llvm.store %root, %out atomic syncscope("device") release {alignment = 4} : f32, !llvm.ptr<1>
    %table = llvm.mlir.addressof @table : !llvm.ptr<4>
    %entry = llvm.load %table : !llvm.ptr<4> -> i32
    %found = llvm.cmpxchg %out, %entry, %count monotonic monotonic : !llvm.ptr<1>, i32
    %field = llvm.extractvalue %pair[1] : !llvm.struct<packed (i8, i32)>
    llvm.store volatile %field, %out {alignment = 2} : i32, !llvm.ptr<1>
    llvm.return
  }
}
