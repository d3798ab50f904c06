// RUN: tahr opt %s | FileCheck %s
// RUN: tahr opt %s --mlir-print-op-generic | tahr opt | FileCheck %s
// RUN: tahr opt %s --gpu-map-parallel-loops | FileCheck %s

!a = !gpu.mma_matrix<16x8xf16, "AOp">
!b = !gpu.mma_matrix<8x16xf16, "BOp">
!c = !gpu.mma_matrix<16x16xf32, "COp">
module attributes {gpu.container_module} {
  gpu.module @m <#gpu.select_object<1>> [#nvvm.target<chip = "sm_90", O = 3, flags = {fast}, link = ["a"]>,
                                        #nvvm.target<verifyTarget = false>] attributes {note} {
    gpu.func @k(%x: f32 {llvm.noundef}) workgroup(%w: memref<4xf32, 3> {llvm.align = 8}, %v: memref<4xf32>)
        private(%p: memref<1xf32, #gpu.address_space<private>>) kernel attributes {known_block_size = array<i32: 1, 2, 3>} {
      %0 = gpu.thread_id x upper_bound 4
      %1 = gpu.block_dim y
      %2 = gpu.block_id z
      %3 = gpu.grid_dim x
      %4 = gpu.global_id x
      %5 = gpu.cluster_id x
      %6 = gpu.cluster_dim x
      %7 = gpu.cluster_block_id x
      %8 = gpu.cluster_dim_blocks x
      %9 = gpu.lane_id upper_bound 4
      %10 = gpu.subgroup_id : index
      %11 = gpu.num_subgroups upper_bound 2 : index
      %12 = gpu.subgroup_size : index
      %bytes = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
      gpu.printf "%f %d\n", %x, %0 : f32, index
      gpu.barrier
      gpu.return
    }
    gpu.func @together(%x: f32, %i: i32, %v: vector<2xi32>) -> f32 {
      %0 = gpu.all_reduce add %x uniform {} : (f32) -> f32
      %1 = gpu.all_reduce %x { ^bb(%l: f32, %r: f32): gpu.yield %l : f32 } : (f32) -> f32
      %2 = gpu.subgroup_reduce maximumf %x cluster(size = 4) : (f32) -> f32
      %3 = gpu.subgroup_reduce xor %v uniform cluster(size = 4, stride = 2) : (vector<2xi32>) -> vector<2xi32>
      %4:2 = gpu.shuffle down %x, %i, %i : f32
      %5:2 = gpu.rotate %x, 1, 4 : f32
      %6 = gpu.subgroup_broadcast %x, specific_lane %i : f32
      %7 = gpu.subgroup_broadcast %x, first_active_lane : f32
      gpu.return %x : f32
    }
    func.func @matrices(%m: memref<32x32xf16>, %out: memref<32x32xf32>, %i: index, %x: f32) {
      %a = gpu.subgroup_mma_load_matrix %m[%i, %i] {leadDimension = 32 : index} : memref<32x32xf16> -> !a
      %b = gpu.subgroup_mma_load_matrix %m[%i, %i] {leadDimension = 32 : index, transpose} : memref<32x32xf16> -> !b
      %c = gpu.subgroup_mma_constant_matrix %x : !c
      %d = gpu.subgroup_mma_compute %a, %b, %c {b_transpose} : !a, !b -> !c
      %e = gpu.subgroup_mma_elementwise addf %c, %d : (!c, !c) -> !c
      %y = gpu.subgroup_mma_extract_thread_local %e[%i] : !c -> f32
      %f = gpu.subgroup_mma_insert_thread_local %y, %e[%i] : f32, !c -> !c
      gpu.subgroup_mma_store_matrix %f, %out[%i, %i] {leadDimension = 32 : index} : !c, memref<32x32xf32>
      return
    }
    func.func @lane_zero(%lane: index, %v: vector<2xf32>) {
      %0 = gpu.warp_execute_on_lane_0(%lane)[32] args(%v : vector<2xf32>) -> (vector<2xf32>) {
      ^bb0(%whole: vector<64xf32>):
        gpu.yield %whole : vector<64xf32>
      } {note}
      gpu.warp_execute_on_lane_0(%lane)[32] {}
      return
    }
    llvm.func @nvvm(%i: i32, %x: f32, %p: i1) attributes {nvvm.kernel, nvvm.maxntid = array<i32: 32>} {
      %0 = nvvm.read.ptx.sreg.tid.x range <i32, 0, 4> : i32
      %1 = nvvm.read.ptx.sreg.cluster.ctaid.y : i32
      %2 = nvvm.read.ptx.sreg.lanemask.lt : i32
      %3 = nvvm.read.ptx.sreg.clock64 : i64
      %4 = nvvm.shfl.sync bfly %i, %x, %i, %i {return_value_and_is_valid} : f32 -> !llvm.struct<(f32, i1)>
      %5 = nvvm.vote.sync ballot %i, %p -> i32
      %6 = nvvm.match.sync all %i, %i : i32 -> !llvm.struct<(i32, i1)>
      %7 = nvvm.redux.sync umax %i, %i : i32 -> i32
      %8 = nvvm.barrier #nvvm.reduction<and> %i -> i32
      %9 = nvvm.elect.sync -> i1
      %10 = nvvm.rcp.approx.ftz.f %x : f32
      nvvm.barrier0
      nvvm.barrier id = %i number_of_threads = %i
      nvvm.barrier.arrive number_of_threads = %i
      nvvm.bar.warp.sync %i : i32
      nvvm.cluster.arrive {aligned}
      nvvm.cluster.wait
      nvvm.memory.barrier #nvvm.mem_scope<cta>
      nvvm.nanosleep %i
      nvvm.breakpoint
      nvvm.exit
      llvm.return
    }
  }
  gpu.binary @b [#gpu.object<#nvvm.target, "">, #gpu.object<#nvvm.target, properties = {O = 2},
    kernels = <[#gpu.kernel_metadata<"b", () -> (), metadata = {a}>, #gpu.kernel_metadata<"a", (i32) -> (), arg_attrs = [{}]>]>,
    assembly = "x\00">]
  gpu.binary @c <#gpu.select_object<#nvvm.target>> [#gpu.object<#nvvm.target, bin = "">, #gpu.object<#nvvm.target, fatbin = "">]
  func.func @launches(%i: index, %j: i32, %x: f32, %stream: !llvm.ptr) {
    %t = gpu.wait async
    %u = gpu.launch async [%t] clusters(%a, %b, %c) in (%d = %i, %e = %i, %f = %i) blocks(%g, %h, %k) in (%l = %i, %m = %i, %n = %i)
        threads(%o, %p, %q) in (%r = %i, %s = %i, %v = %i) dynamic_shared_memory_size %j module(@x) function(@y)
        workgroup(%shared: memref<4xf32, 3>) private(%own: memref<1xf32, 5>) {
      gpu.printf "", %a, %d, %g, %l, %o, %r : index, index, index, index, index, index
      gpu.terminator
    } {note}
    gpu.launch_func <%stream : !llvm.ptr> @m::@k clusters in (%j, %j, %j) blocks in (%j, %j, %j) threads in (%j, %j, %j) : i32
        dynamic_shared_memory_size %j args(%x : f32)
    %w = gpu.launch_func async [%t, %u] @b::@k blocks in (%i, %i, %i) threads in (%i, %i, %i)
    gpu.wait [%w]
    gpu.wait
    return
  }
  func.func @memory(%i: index, %j: i32, %x: f32, %host: memref<?xf32>, %any: memref<*xf32>, %t: !gpu.async.token) {
    gpu.set_default_device %j
    gpu.host_register %any : memref<*xf32>
    gpu.host_unregister %any : memref<*xf32>
    %a, %0 = gpu.alloc async [%t] host_shared (%i) : memref<?xf32>
    %b = gpu.alloc ()[%i] : memref<4xf32, strided<[?]>>
    %1 = gpu.memcpy async [%0] %a, %host : memref<?xf32>, memref<?xf32>
    gpu.memset [%1] %a, %x : memref<?xf32>, f32
    gpu.dealloc %a : memref<?xf32>
    return
  }
  func.func @sparse(%i: index, %m: memref<?xf32>, %t: !gpu.async.token) {
    %d, %0 = gpu.create_dn_tensor async [%t] %m, %i : index into memref<?xf32>
    %s, %1 = gpu.create_2to4_spmat async [%t] {PRUNE_ONLY} %i, %i, %m : memref<?xf32>
    %2 = gpu.create_coo %i, %i, %i, %m, %m, %m : memref<?xf32>, memref<?xf32>, memref<?xf32>
    %3 = gpu.create_coo_aos %i, %i, %i, %m, %m : memref<?xf32>, memref<?xf32>
    %4 = gpu.create_csr %i, %i, %i, %m, %m, %m : memref<?xf32>, memref<?xf32>, memref<?xf32>
    %5 = gpu.create_csc %i, %i, %i, %m, %m, %m : memref<?xf32>, memref<?xf32>, memref<?xf32>
    %6 = gpu.create_bsr %i, %i, %i, %i, %i, %m, %m, %m : memref<?xf32>, memref<?xf32>, memref<?xf32>
    %7 = gpu.spmv_buffer_size %s{TRANSPOSE}, %d, %d into f32
    gpu.spmv %s, %d, %d, %m : memref<?xf32> into f32
    %8:2 = gpu.spmm_buffer_size async [%t] %s, %d{CONJUGATE_TRANSPOSE}, %d : index into f32
    %9:2 = gpu.spmm_buffer_size %s, %d, %d : index, index into f32
    gpu.spmm %s, %d, %d, %m, %m : memref<?xf32>, memref<?xf32> into f32
    %10 = gpu.sddmm_buffer_size %d, %d, %s into f32
    gpu.sddmm %d, %d, %s, %m : memref<?xf32> into f32
    %p = gpu.spgemm_create_descr
    %11 = gpu.spgemm_work_estimation_or_compute {COMPUTE} %s, %s, %s, %p, %i, %m : f32 into memref<?xf32>
    gpu.spgemm_copy %s, %s, %s, %p : f32
    gpu.spgemm_destroy_descr %p
    %12:3 = gpu.spmat_get_size %s
    gpu.set_csr_pointers %s, %m, %m, %m : memref<?xf32>, memref<?xf32>, memref<?xf32>
    gpu.destroy_sp_mat %s
    gpu.destroy_dn_tensor %d
    return
  }
  func.func private @attributes() attributes {
    a = #gpu.loop_dim_map<bound = (d0) -> (d0 + 1), processor = block_x, map = (d0) -> (d0)>,
    b = [#gpu.block<x>, #gpu.warpgroup<y>, #gpu.warp<z>, #gpu.thread<linear_dim_0>, #gpu.lane<linear_dim_9>],
    c = [#gpu.mask<0x33>, #gpu.memory_space<workgroup>, #gpu.kernel_table<>, #gpu.select_object]}
}

// CHECK: module attributes {gpu.container_module} {
// CHECK: gpu.module @m<#gpu.select_object<1 : i64>> [#nvvm.target<O = 3, chip = "sm_90", flags = {fast}, link = ["a"]>, #nvvm.target<verifyTarget = false>] attributes {note} {
// CHECK: gpu.func @k(%arg0: f32 {llvm.noundef}) workgroup(%arg1 : memref<4xf32, 3> {llvm.align = 8 : i64}, %arg2 : memref<4xf32>) private(%arg3 : memref<1xf32, #gpu.address_space<private>>) kernel attributes {known_block_size = array<i32: 1, 2, 3>} {
// CHECK: %thread_id_x = gpu.thread_id  x upper_bound 4
// CHECK: %block_dim_y = gpu.block_dim  y
// CHECK: %block_id_z = gpu.block_id  z
// CHECK: %grid_dim_x = gpu.grid_dim  x
// CHECK: %global_id_x = gpu.global_id  x
// CHECK: %cluster_id_x = gpu.cluster_id  x
// CHECK: %cluster_dim_x = gpu.cluster_dim  x
// CHECK: %cluster_block_id_x = gpu.cluster_block_id  x
// CHECK: %cluster_dim_blocks_x = gpu.cluster_dim_blocks  x
// CHECK: %0 = gpu.lane_id upper_bound 4
// CHECK: %1 = gpu.subgroup_id : index
// CHECK: %2 = gpu.num_subgroups upper_bound 2 : index
// CHECK: %3 = gpu.subgroup_size : index
// CHECK: %4 = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
// CHECK: gpu.printf "%f %d\0A", %arg0, %thread_id_x : f32, index
// CHECK: gpu.barrier
// CHECK: gpu.return
// CHECK: gpu.func @together(%arg0: f32, %arg1: i32, %arg2: vector<2xi32>) -> f32 {
// CHECK: %0 = gpu.all_reduce  add %arg0 uniform {
// CHECK: %1 = gpu.all_reduce  %arg0 {
// CHECK: gpu.yield %arg3 : f32
// CHECK: %2 = gpu.subgroup_reduce  maximumf %arg0 cluster(size = 4) : (f32) -> f32
// CHECK: %3 = gpu.subgroup_reduce  xor %arg2 uniform cluster(size = 4, stride = 2) : (vector<2xi32>) -> vector<2xi32>
// CHECK: %shuffleResult, %valid = gpu.shuffle  down %arg0, %arg1, %arg1 : f32
// CHECK: %rotateResult, %valid_0 = gpu.rotate %arg0, 1, 4 : f32
// CHECK: %4 = gpu.subgroup_broadcast %arg0,  specific_lane %arg1 : f32
// CHECK: %5 = gpu.subgroup_broadcast %arg0,  first_active_lane : f32
// CHECK: gpu.return %arg0 : f32
// CHECK: %0 = gpu.subgroup_mma_load_matrix %arg0[%arg2, %arg2] {leadDimension = 32 : index} : memref<32x32xf16> -> !gpu.mma_matrix<16x8xf16, "AOp">
// CHECK: %1 = gpu.subgroup_mma_load_matrix %arg0[%arg2, %arg2] {leadDimension = 32 : index, transpose} : memref<32x32xf16> -> !gpu.mma_matrix<8x16xf16, "BOp">
// CHECK: %2 = gpu.subgroup_mma_constant_matrix %arg3 : !gpu.mma_matrix<16x16xf32, "COp">
// CHECK: %3 = gpu.subgroup_mma_compute %0, %1, %2 {b_transpose} : !gpu.mma_matrix<16x8xf16, "AOp">, !gpu.mma_matrix<8x16xf16, "BOp"> -> !gpu.mma_matrix<16x16xf32, "COp">
// CHECK: %4 = gpu.subgroup_mma_elementwise  addf %2, %3 : (!gpu.mma_matrix<16x16xf32, "COp">, !gpu.mma_matrix<16x16xf32, "COp">) -> !gpu.mma_matrix<16x16xf32, "COp">
// CHECK: %5 = gpu.subgroup_mma_extract_thread_local %4[%arg2] : !gpu.mma_matrix<16x16xf32, "COp"> -> f32
// CHECK: %6 = gpu.subgroup_mma_insert_thread_local %5, %4[%arg2] : f32, !gpu.mma_matrix<16x16xf32, "COp"> -> !gpu.mma_matrix<16x16xf32, "COp">
// CHECK: gpu.subgroup_mma_store_matrix %6, %arg1[%arg2, %arg2] {leadDimension = 32 : index} : !gpu.mma_matrix<16x16xf32, "COp">, memref<32x32xf32>
// CHECK: %0 = gpu.warp_execute_on_lane_0(%arg0)[32] args(%arg1 : vector<2xf32>) -> (vector<2xf32>) {
// CHECK: gpu.yield %arg2 : vector<64xf32>
// CHECK: gpu.warp_execute_on_lane_0(%arg0)[32] {
// CHECK: llvm.func @nvvm(%arg0: i32, %arg1: f32, %arg2: i1) attributes {nvvm.kernel, nvvm.maxntid = array<i32: 32>} {
// CHECK: %0 = nvvm.read.ptx.sreg.tid.x range <i32, 0, 4> : i32
// CHECK: %1 = nvvm.read.ptx.sreg.cluster.ctaid.y : i32
// CHECK: %2 = nvvm.read.ptx.sreg.lanemask.lt : i32
// CHECK: %3 = nvvm.read.ptx.sreg.clock64 : i64
// CHECK: %4 = nvvm.shfl.sync  bfly %arg0, %arg1, %arg0, %arg0 {return_value_and_is_valid} : f32 -> !llvm.struct<(f32, i1)>
// CHECK: %5 = nvvm.vote.sync  ballot %arg0, %arg2 -> i32
// CHECK: %6 = nvvm.match.sync  all %arg0, %arg0 : i32 -> !llvm.struct<(i32, i1)>
// CHECK: %7 = nvvm.redux.sync  umax %arg0, %arg0 : i32 -> i32
// CHECK: %8 = nvvm.barrier #nvvm.reduction<and> %arg0 -> i32
// CHECK: %9 = nvvm.elect.sync -> i1
// CHECK: %10 = nvvm.rcp.approx.ftz.f %arg1 : f32
// CHECK: nvvm.barrier0
// CHECK: nvvm.barrier id = %arg0 number_of_threads = %arg0
// CHECK: nvvm.barrier.arrive number_of_threads = %arg0
// CHECK: nvvm.bar.warp.sync %arg0 : i32
// CHECK: nvvm.cluster.arrive {aligned}
// CHECK: nvvm.cluster.wait
// CHECK: nvvm.memory.barrier <cta>
// CHECK: nvvm.nanosleep %arg0
// CHECK: nvvm.breakpoint
// CHECK: nvvm.exit
// CHECK: gpu.binary @b  [#gpu.object<#nvvm.target, "">, #gpu.object<#nvvm.target, properties = {O = 2 : i64}, kernels = <[#gpu.kernel_metadata<"a", (i32) -> (), arg_attrs = [{}]>, #gpu.kernel_metadata<"b", () -> (), metadata = {a}>]>, assembly = "x\00">]
// CHECK: gpu.binary @c <#gpu.select_object<#nvvm.target>> [#gpu.object<#nvvm.target, bin = "">, #gpu.object<#nvvm.target, "">]
// CHECK: %0 = gpu.wait async
// CHECK: %1 = gpu.launch async [%0] clusters(%arg16, %arg17, %arg18) in (%arg19 = %arg0, %arg20 = %arg0, %arg21 = %arg0) blocks(%arg4, %arg5, %arg6) in (%arg10 = %arg0, %arg11 = %arg0, %arg12 = %arg0) threads(%arg7, %arg8, %arg9) in (%arg13 = %arg0, %arg14 = %arg0, %arg15 = %arg0) dynamic_shared_memory_size %arg1 module(@x) function(@y) workgroup(%arg22 : memref<4xf32, 3>) private(%arg23 : memref<1xf32, 5>) {
// CHECK: gpu.printf "", %arg16, %arg19, %arg4, %arg10, %arg7, %arg13 : index, index, index, index, index, index
// CHECK: gpu.terminator
// CHECK: gpu.launch_func <%arg3 : !llvm.ptr> @m::@k clusters in (%arg1, %arg1, %arg1) blocks in (%arg1, %arg1, %arg1) threads in (%arg1, %arg1, %arg1) : i32 dynamic_shared_memory_size %arg1 args(%arg2 : f32)
// CHECK: %2 = gpu.launch_func async [%0, %1] @b::@k blocks in (%arg0, %arg0, %arg0) threads in (%arg0, %arg0, %arg0)
// CHECK: gpu.wait [%2]
// CHECK: gpu.wait
// CHECK: func.func @memory(%arg0: index, %arg1: i32, %arg2: f32, %arg3: memref<?xf32>, %arg4: memref<*xf32>, %arg5: !gpu.async.token) {
// CHECK: gpu.set_default_device %arg1
// CHECK: gpu.host_register %arg4 : memref<*xf32>
// CHECK: gpu.host_unregister %arg4 : memref<*xf32>
// CHECK: %memref, %asyncToken = gpu.alloc async [%arg5] host_shared (%arg0) : memref<?xf32>
// CHECK: %memref_0 = gpu.alloc  ()[%arg0] : memref<4xf32, strided<[?]>>
// CHECK: %0 = gpu.memcpy async [%asyncToken] %memref, %arg3 : memref<?xf32>, memref<?xf32>
// CHECK: gpu.memset [%0] %memref, %arg2 : memref<?xf32>, f32
// CHECK: gpu.dealloc  %memref : memref<?xf32>
// CHECK: func.func @sparse(%arg0: index, %arg1: memref<?xf32>, %arg2: !gpu.async.token) {
// CHECK: %dnTensor, %asyncToken = gpu.create_dn_tensor async [%arg2] %arg1, %arg0 : index into memref<?xf32>
// CHECK: %spMat, %asyncToken_0 = gpu.create_2to4_spmat async [%arg2]{ PRUNE_ONLY} %arg0, %arg0, %arg1 : memref<?xf32>
// CHECK: %spmat = gpu.create_coo  %arg0, %arg0, %arg0, %arg1, %arg1, %arg1 : memref<?xf32>, memref<?xf32>, memref<?xf32>
// CHECK: %spmat_1 = gpu.create_coo_aos  %arg0, %arg0, %arg0, %arg1, %arg1 : memref<?xf32>, memref<?xf32>
// CHECK: %spmat_2 = gpu.create_csr  %arg0, %arg0, %arg0, %arg1, %arg1, %arg1 : memref<?xf32>, memref<?xf32>, memref<?xf32>
// CHECK: %spmat_3 = gpu.create_csc  %arg0, %arg0, %arg0, %arg1, %arg1, %arg1 : memref<?xf32>, memref<?xf32>, memref<?xf32>
// CHECK: %spmat_4 = gpu.create_bsr  %arg0, %arg0, %arg0, %arg0, %arg0, %arg1, %arg1, %arg1 : memref<?xf32>, memref<?xf32>, memref<?xf32>
// CHECK: %bufferSz = gpu.spmv_buffer_size  %spMat{ TRANSPOSE}, %dnTensor, %dnTensor into f32
// CHECK: gpu.spmv  %spMat, %dnTensor, %dnTensor, %arg1 : memref<?xf32> into f32
// CHECK: %bufferSzs, %asyncToken_5 = gpu.spmm_buffer_size async [%arg2] %spMat, %dnTensor{ CONJUGATE_TRANSPOSE}, %dnTensor : index into f32
// CHECK: %bufferSzs_6:2 = gpu.spmm_buffer_size  %spMat, %dnTensor, %dnTensor : index, index into f32
// CHECK: gpu.spmm  %spMat, %dnTensor, %dnTensor, %arg1, %arg1 : memref<?xf32>, memref<?xf32> into f32
// CHECK: %bufferSz_7 = gpu.sddmm_buffer_size  %dnTensor, %dnTensor, %spMat into f32
// CHECK: gpu.sddmm  %dnTensor, %dnTensor, %spMat, %arg1 : memref<?xf32> into f32
// CHECK: %desc = gpu.spgemm_create_descr
// CHECK: %bufferSzNew = gpu.spgemm_work_estimation_or_compute { COMPUTE} %spMat, %spMat, %spMat, %desc, %arg0, %arg1 : f32 into memref<?xf32>
// CHECK: gpu.spgemm_copy  %spMat, %spMat, %spMat, %desc : f32
// CHECK: gpu.spgemm_destroy_descr  %desc
// CHECK: %rows, %cols, %nnz = gpu.spmat_get_size  %spMat
// CHECK: gpu.set_csr_pointers  %spMat, %arg1, %arg1, %arg1 : memref<?xf32>, memref<?xf32>, memref<?xf32>
// CHECK: gpu.destroy_sp_mat  %spMat
// CHECK: gpu.destroy_dn_tensor  %dnTensor
// CHECK: func.func private @attributes() attributes {a = #gpu.loop_dim_map<processor = block_x, map = (d0) -> (d0), bound = (d0) -> (d0 + 1)>, b = [#gpu.block<x>, #gpu.warpgroup<y>, #gpu.warp<z>, #gpu.thread<linear_dim_0>, #gpu.lane<linear_dim_9>], c = [#gpu.mask<51>, #gpu.memory_space<workgroup>, #gpu.kernel_table<>, #gpu.select_object]}
