// The checks are what MLIR 22 prints.
// RUN: tahr opt %s | FileCheck %s
// RUN: tahr opt %s | tahr opt | FileCheck %s
// RUN: tahr opt %s --mlir-print-op-generic | tahr opt | FileCheck %s

#file = #llvm.di_file<"sum.c" in "/src">
#int = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32, encoding = DW_ATE_signed>
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C, file = #file, isOptimized = false, emissionKind = Full>
#signature = #llvm.di_subroutine_type<types = #int, #int>
#sum = #llvm.di_subprogram<name = "sum", compileUnit = #unit, line = 0, subprogramFlags = "Optimized|Definition", type = #signature>
#variable = #llvm.di_local_variable<scope = #sum, name = "n", type = #int, flags = Public>
#root = #llvm.tbaa_root<id = "C">
#word = #llvm.tbaa_type_desc<id = "int", members = {<#root, 0>}>
#tag = #llvm.tbaa_tag<base_type = #word, access_type = #word, offset = 0>
#loop = #llvm.loop_annotation<unroll = <count = 4 : i32>, mustProgress = true>
!list = !llvm.struct<"List", (ptr, array<2 x struct<packed (i8, f64)>>)>

llvm.comdat @groups {
  llvm.comdat_selector @any any
}
llvm.mlir.global private unnamed_addr constant @text("hi\0A")
llvm.mlir.global weak_odr hidden thread_local @count(3 : i32) comdat(@groups::@any) {alignment = 16 : i64} : i32
llvm.mlir.global @outside() {addr_space = 3 : i32} : !llvm.struct<"Hidden", opaque>
llvm.mlir.global internal @head() : !list {
  %0 = llvm.mlir.zero : !list
  llvm.return %0 : !list
}
llvm.mlir.alias internal @first : !list {
  %0 = llvm.mlir.addressof @head : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
llvm.mlir.global_dtors dtors = [@labels], priorities = [1 : i32], data = [#llvm.zero]
llvm.module_flags [#llvm.mlir.module_flag<max, "PIC Level", 2 : i32>]
llvm.func extern_weak @printf(!llvm.ptr {llvm.noundef}, ...) -> (i32 {llvm.signext})
llvm.func @types(!llvm.ptr<1>, vector<[4]x!llvm.ptr>, !llvm.struct<"Self", (struct<"Self">)>, !llvm.target<"spirv.Image", f32, 1>)

llvm.func internal fastcc @arithmetic(%i: i32, %f: f32, %v: vector<4xf32>) vscale_range(1, 8) attributes {no_unwind} {
  %0 = llvm.add %i, %i overflow<nuw, nsw> : i32
  %1 = llvm.sdiv exact %0, %i : i32
  %2 = llvm.or disjoint %1, %i : i32
  %3 = llvm.trunc %2 overflow<nuw> : i32 to i8
  %4 = llvm.uitofp nneg %3 : i8 to f32
  %5 = llvm.fcmp "_true" %4, %f {fastmathFlags = #llvm.fastmath<nsz, nnan>} : f32
  %6 = llvm.select %5, %v, %v : i1, vector<4xf32>
  %7 = llvm.shufflevector %6, %v [7, -1] : vector<4xf32>
  %8 = llvm.insertelement %f, %7[%i : i32] : vector<2xf32>
  %9 = llvm.intr.powi(%8, %i) : (vector<2xf32>, i32) -> vector<2xf32>
  %10 = "llvm.intr.umul.with.overflow"(%i, %i) : (i32, i32) -> !llvm.struct<(i32, i1)>
  %11 = llvm.insertvalue %5, %10[1] : !llvm.struct<(i32, i1)>
  %12 = llvm.extractvalue %11[0] : !llvm.struct<(i32, i1)>
  %13 = llvm.intr.vector.extract %v[2] : vector<2xf32> from vector<4xf32>
  %14 = llvm.intr.matrix.transpose %v {rows = 2 : i32, columns = 2 : i32} : vector<4xf32> into vector<4xf32>
  %15 = llvm.intr.experimental.constrained.fptrunc %f upward strict : f32 to f16
  llvm.intr.dbg.value #variable #llvm.di_expression<[DW_OP_LLVM_fragment(0, 16)]> = %i : i32
  llvm.return
}

llvm.func @memory(%p: !llvm.ptr, %i: i32, %mask: vector<4xi1>) {
  %0 = llvm.alloca %i x !list {alignment = 8 : i64} : (i32) -> !llvm.ptr
  %1 = llvm.getelementptr inbounds|nuw %0[%i, 1, %i, 0] : (!llvm.ptr, i32, i32) -> !llvm.ptr, !list
  %2 = llvm.load volatile %1 atomic syncscope("agent") acquire {alignment = 4 : i64, tbaa = [#tag]} : !llvm.ptr -> i32
  %3 = llvm.load %p dereferenceable<bytes = 4> : !llvm.ptr -> !llvm.ptr
  llvm.store %2, %3 {nontemporal} : i32, !llvm.ptr
  %4 = llvm.atomicrmw _and %p, %i seq_cst : !llvm.ptr, i32
  %5 = llvm.cmpxchg weak %p, %i, %4 acq_rel monotonic : !llvm.ptr, i32
  llvm.fence release
  %6 = llvm.intr.masked.load %p, %mask {alignment = 4 : i32} : (!llvm.ptr, vector<4xi1>) -> vector<4xi32>
  %7 = "llvm.intr.vp.add"(%6, %6, %mask, %i) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
  "llvm.intr.memmove"(%p, %0, %i) <{isVolatile = true}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
  llvm.return
}

llvm.func @control(%p: !llvm.ptr, %i: i32, %c: i1) -> i32 attributes {personality = @printf} {
  %0 = llvm.call tail @printf(%p, %i) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr {llvm.noundef}, i32) -> i32
  llvm.call coldcc %p(%0) ["deopt"(%i, %c : i32, i1), "empty"()] {no_unwind} : !llvm.ptr, (i32) -> ()
  %1 = llvm.call_intrinsic "llvm.smax"(%i, %0) : (i32, i32) -> i32
  %2 = llvm.inline_asm has_side_effects asm_dialect = intel "bswap $0", "=r,r" %1 : (i32) -> i32
  llvm.intr.assume %c ["nonnull"(%p : !llvm.ptr)] : i1
  llvm.switch %i : i32, ^again [-1: ^done(%2 : i32), 4: ^again]
^again:
  llvm.cond_br %c weights([9, 1]), ^again, ^risky {loop_annotation = #loop}
^risky:
  llvm.invoke %p() to ^done(%i : i32) unwind ^caught : !llvm.ptr, () -> ()
^caught:
  %exception = llvm.landingpad cleanup : !llvm.struct<(ptr, i32)>
  llvm.resume %exception : !llvm.struct<(ptr, i32)>
^done(%result: i32):
  llvm.return %result : i32
}

llvm.func @labels() {
  %0 = llvm.blockaddress <function = @labels, tag = <id = 1>> : !llvm.ptr
  llvm.indirectbr %0 : !llvm.ptr, [^end(%0 : !llvm.ptr)]
^end(%from: !llvm.ptr):
  llvm.blocktag <id = 1>
  llvm.unreachable
}

// CHECK-DAG: #di_basic_type = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32, encoding = DW_ATE_signed>
// CHECK-DAG: #di_file = #llvm.di_file<"sum.c" in "/src">
// CHECK-DAG: #loop_unroll = #llvm.loop_unroll<count = 4 : i32>
// CHECK-DAG: #tbaa_root = #llvm.tbaa_root<id = "C">
// CHECK-DAG: #di_compile_unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C, file = #di_file, isOptimized = false, emissionKind = Full>
// CHECK-DAG: #di_subroutine_type = #llvm.di_subroutine_type<types = #di_basic_type, #di_basic_type>
// CHECK-DAG: #loop_annotation = #llvm.loop_annotation<unroll = #loop_unroll, mustProgress = true>
// CHECK-DAG: #di_subprogram = #llvm.di_subprogram<compileUnit = #di_compile_unit, name = "sum", subprogramFlags = "Definition|Optimized", type = #di_subroutine_type>
// CHECK-DAG: #tbaa_type_desc = #llvm.tbaa_type_desc<id = "int", members = {<#tbaa_root, 0>}>
// CHECK-DAG: #di_local_variable = #llvm.di_local_variable<scope = #di_subprogram, name = "n", type = #di_basic_type, flags = Public>
// CHECK-DAG: #tbaa_tag = #llvm.tbaa_tag<base_type = #tbaa_type_desc, access_type = #tbaa_type_desc, offset = 0>
// CHECK: module {
// CHECK-NEXT: llvm.comdat @groups {
// CHECK-NEXT: llvm.comdat_selector @any any
// CHECK-NEXT: }
// CHECK-NEXT: llvm.mlir.global private unnamed_addr constant @text("hi\0A") {addr_space = 0 : i32}
// CHECK-NEXT: llvm.mlir.global weak_odr hidden thread_local @count(3 : i32) comdat(@groups::@any) {addr_space = 0 : i32, alignment = 16 : i64} : i32
// CHECK-NEXT: llvm.mlir.global external @outside() {addr_space = 3 : i32} : !llvm.struct<"Hidden", opaque>
// CHECK-NEXT: llvm.mlir.global internal @head() {addr_space = 0 : i32} : !llvm.struct<"List", (ptr, array<2 x struct<packed (i8, f64)>>)> {
// CHECK-NEXT: %0 = llvm.mlir.zero : !llvm.struct<"List", (ptr, array<2 x struct<packed (i8, f64)>>)>
// CHECK-NEXT: llvm.return %0 : !llvm.struct<"List", (ptr, array<2 x struct<packed (i8, f64)>>)>
// CHECK-NEXT: }
// CHECK-NEXT: llvm.mlir.alias internal @first : !llvm.struct<"List", (ptr, array<2 x struct<packed (i8, f64)>>)> {
// CHECK-NEXT: %0 = llvm.mlir.addressof @head : !llvm.ptr
// CHECK-NEXT: llvm.return %0 : !llvm.ptr
// CHECK-NEXT: }
// CHECK-NEXT: llvm.mlir.global_dtors dtors = [@labels], priorities = [1 : i32], data = [#llvm.zero]
// CHECK-NEXT: llvm.module_flags [#llvm.mlir.module_flag<max, "PIC Level", 2 : i32>]
// CHECK-NEXT: llvm.func extern_weak @printf(!llvm.ptr {llvm.noundef}, ...) -> (i32 {llvm.signext})
// CHECK-NEXT: llvm.func @types(!llvm.ptr<1>, vector<[4]x!llvm.ptr>, !llvm.struct<"Self", (struct<"Self">)>, !llvm.target<"spirv.Image", f32, 1>)
// CHECK-NEXT: llvm.func internal fastcc @arithmetic(%arg0: i32, %arg1: f32, %arg2: vector<4xf32>) vscale_range(1, 8) attributes {no_unwind} {
// CHECK-NEXT: %0 = llvm.add %arg0, %arg0 overflow<nsw, nuw> : i32
// CHECK-NEXT: %1 = llvm.sdiv exact %0, %arg0 : i32
// CHECK-NEXT: %2 = llvm.or disjoint %1, %arg0 : i32
// CHECK-NEXT: %3 = llvm.trunc %2 overflow<nuw> : i32 to i8
// CHECK-NEXT: %4 = llvm.uitofp nneg %3 : i8 to f32
// CHECK-NEXT: %5 = llvm.fcmp "_true" %4, %arg1 {fastmathFlags = #llvm.fastmath<nnan, nsz>} : f32
// CHECK-NEXT: %6 = llvm.select %5, %arg2, %arg2 : i1, vector<4xf32>
// CHECK-NEXT: %7 = llvm.shufflevector %6, %arg2 [7, -1] : vector<4xf32>
// CHECK-NEXT: %8 = llvm.insertelement %arg1, %7[%arg0 : i32] : vector<2xf32>
// CHECK-NEXT: %9 = llvm.intr.powi(%8, %arg0) : (vector<2xf32>, i32) -> vector<2xf32>
// CHECK-NEXT: %10 = "llvm.intr.umul.with.overflow"(%arg0, %arg0) : (i32, i32) -> !llvm.struct<(i32, i1)>
// CHECK-NEXT: %11 = llvm.insertvalue %5, %10[1] : !llvm.struct<(i32, i1)>
// CHECK-NEXT: %12 = llvm.extractvalue %11[0] : !llvm.struct<(i32, i1)>
// CHECK-NEXT: %13 = llvm.intr.vector.extract %arg2[2] : vector<2xf32> from vector<4xf32>
// CHECK-NEXT: %14 = llvm.intr.matrix.transpose %arg2 {columns = 2 : i32, rows = 2 : i32} : vector<4xf32> into vector<4xf32>
// CHECK-NEXT: %15 = llvm.intr.experimental.constrained.fptrunc %arg1 upward strict : f32 to f16
// CHECK-NEXT: llvm.intr.dbg.value #di_local_variable #llvm.di_expression<[DW_OP_LLVM_fragment(0, 16)]> = %arg0 : i32
// CHECK-NEXT: llvm.return
// CHECK-NEXT: }
// CHECK-NEXT: llvm.func @memory(%arg0: !llvm.ptr, %arg1: i32, %arg2: vector<4xi1>) {
// CHECK-NEXT: %0 = llvm.alloca %arg1 x !llvm.struct<"List", (ptr, array<2 x struct<packed (i8, f64)>>)> {alignment = 8 : i64} : (i32) -> !llvm.ptr
// CHECK-NEXT: %1 = llvm.getelementptr inbounds|nuw %0[%arg1, 1, %arg1, 0] : (!llvm.ptr, i32, i32) -> !llvm.ptr, !llvm.struct<"List", (ptr, array<2 x struct<packed (i8, f64)>>)>
// CHECK-NEXT: %2 = llvm.load volatile %1 atomic syncscope("agent") acquire {alignment = 4 : i64, tbaa = [#tbaa_tag]} : !llvm.ptr -> i32
// CHECK-NEXT: %3 = llvm.load %arg0 dereferenceable<bytes = 4> : !llvm.ptr -> !llvm.ptr
// CHECK-NEXT: llvm.store %2, %3 {nontemporal} : i32, !llvm.ptr
// CHECK-NEXT: %4 = llvm.atomicrmw _and %arg0, %arg1 seq_cst : !llvm.ptr, i32
// CHECK-NEXT: %5 = llvm.cmpxchg weak %arg0, %arg1, %4 acq_rel monotonic : !llvm.ptr, i32
// CHECK-NEXT: llvm.fence release
// CHECK-NEXT: %6 = llvm.intr.masked.load %arg0, %arg2 {alignment = 4 : i32} : (!llvm.ptr, vector<4xi1>) -> vector<4xi32>
// CHECK-NEXT: %7 = "llvm.intr.vp.add"(%6, %6, %arg2, %arg1) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
// CHECK-NEXT: "llvm.intr.memmove"(%arg0, %0, %arg1) <{isVolatile = true}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
// CHECK-NEXT: llvm.return
// CHECK-NEXT: }
// CHECK-NEXT: llvm.func @control(%arg0: !llvm.ptr, %arg1: i32, %arg2: i1) -> i32 attributes {personality = @printf} {
// CHECK-NEXT: %0 = llvm.call tail @printf(%arg0, %arg1) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr {llvm.noundef}, i32) -> i32
// CHECK-NEXT: llvm.call coldcc %arg0(%0) ["deopt"(%arg1, %arg2 : i32, i1), "empty"()] {no_unwind} : !llvm.ptr, (i32) -> ()
// CHECK-NEXT: %1 = llvm.call_intrinsic "llvm.smax"(%arg1, %0) : (i32, i32) -> i32
// CHECK-NEXT: %2 = llvm.inline_asm has_side_effects asm_dialect = intel "bswap $0", "=r,r" %1 : (i32) -> i32
// CHECK-NEXT: llvm.intr.assume %arg2 ["nonnull"(%arg0 : !llvm.ptr)] : i1
// CHECK-NEXT: llvm.switch %arg1 : i32, ^bb1 [
// CHECK-NEXT: -1: ^bb4(%2 : i32),
// CHECK-NEXT: 4: ^bb1
// CHECK-NEXT: ]
// CHECK-NEXT: ^bb1:  // 3 preds: ^bb0, ^bb0, ^bb1
// CHECK-NEXT: llvm.cond_br %arg2 weights([9, 1]), ^bb1, ^bb2 {loop_annotation = #loop_annotation}
// CHECK-NEXT: ^bb2:  // pred: ^bb1
// CHECK-NEXT: llvm.invoke %arg0() to ^bb4(%arg1 : i32) unwind ^bb3 : !llvm.ptr, () -> ()
// CHECK-NEXT: ^bb3:  // pred: ^bb2
// CHECK-NEXT: %3 = llvm.landingpad cleanup : !llvm.struct<(ptr, i32)>
// CHECK-NEXT: llvm.resume %3 : !llvm.struct<(ptr, i32)>
// CHECK-NEXT: ^bb4(%4: i32):  // 2 preds: ^bb0, ^bb2
// CHECK-NEXT: llvm.return %4 : i32
// CHECK-NEXT: }
// CHECK-NEXT: llvm.func @labels() {
// CHECK-NEXT: %0 = llvm.blockaddress <function = @labels, tag = <id = 1>> : !llvm.ptr
// CHECK-NEXT: llvm.indirectbr %0 : !llvm.ptr, [
// CHECK-NEXT: ^bb1(%0 : !llvm.ptr)
// CHECK-NEXT: ]
// CHECK-NEXT: ^bb1(%1: !llvm.ptr):  // pred: ^bb0
// CHECK-NEXT: llvm.blocktag <id = 1>
// CHECK-NEXT: llvm.unreachable
// CHECK-NEXT: }
// CHECK-NEXT: }
