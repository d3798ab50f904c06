// RUN: tahr opt %s --canonicalize | FileCheck %s

!pair = !llvm.struct<(i32, array<2 x f32>)>

// CHECK-LABEL: @member_that_was_inserted(
// CHECK-NEXT: llvm.return %arg1 : f32
llvm.func @member_that_was_inserted(%pair: !pair, %x: f32, %n: i32) -> f32 {
  %0 = llvm.insertvalue %x, %pair[1, 0] : !pair
  %1 = llvm.insertvalue %n, %0[0] : !pair
  %2 = llvm.extractvalue %1[1] : !pair
  %3 = llvm.extractvalue %2[0] : !llvm.array<2 x f32>
  llvm.return %3 : f32
}

// Part of the member was replaced, so only the other insertion can be skipped.
// CHECK-LABEL: @member_that_was_changed(
// CHECK-NEXT: %0 = llvm.insertvalue %arg1, %arg0[1, 0]
// CHECK-NEXT: %1 = llvm.extractvalue %0[1]
// CHECK-NEXT: llvm.return %1
llvm.func @member_that_was_changed(%pair: !pair, %x: f32, %n: i32) -> !llvm.array<2 x f32> {
  %0 = llvm.insertvalue %x, %pair[1, 0] : !pair
  %1 = llvm.insertvalue %n, %0[0] : !pair
  %2 = llvm.extractvalue %1[1] : !pair
  llvm.return %2 : !llvm.array<2 x f32>
}

// CHECK-LABEL: @members_of_constants(
// CHECK-DAG: %[[POISON:.*]] = llvm.mlir.poison : i32
// CHECK-DAG: %[[TWO:.*]] = llvm.mlir.constant(2.000000e+00 : f32) : f32
// CHECK: llvm.store %[[POISON]]
// CHECK-NEXT: llvm.return %[[TWO]]
llvm.func @members_of_constants(%p: !llvm.ptr) -> f32 {
  %0 = llvm.mlir.poison : !pair
  %1 = llvm.extractvalue %0[0] : !pair
  llvm.store %1, %p : i32, !llvm.ptr
  %2 = llvm.mlir.constant(dense<[1.0, 2.0]> : tensor<2xf32>) : !llvm.array<2 x f32>
  %3 = llvm.extractvalue %2[1] : !llvm.array<2 x f32>
  llvm.return %3 : f32
}

// CHECK-LABEL: @casts(
// CHECK-NEXT: %0 = llvm.bitcast %arg0 : i32 to vector<2xi16>
// CHECK-NEXT: llvm.store %0
// CHECK-NEXT: llvm.return %arg0
llvm.func @casts(%x: i32, %p: !llvm.ptr) -> i32 {
  %0 = llvm.bitcast %x : i32 to f32
  %1 = llvm.bitcast %0 : f32 to vector<2xi16>
  llvm.store %1, %p : vector<2xi16>, !llvm.ptr
  %2 = llvm.bitcast %0 : f32 to i32
  llvm.return %2 : i32
}

// 511 is 255 as an i8, and (255 << 4) | 1 is 4081.
// CHECK-LABEL: @constant_of_another_width(
// CHECK-NEXT: %0 = llvm.mlir.constant(4081 : i32) : i32
// CHECK-NEXT: llvm.return %0
llvm.func @constant_of_another_width() -> i32 {
  %byte = llvm.mlir.constant(511 : index) : i8
  %one = llvm.mlir.constant(true) : i32
  %four = llvm.mlir.constant(4 : i64) : i32
  %0 = llvm.zext %byte : i8 to i32
  %1 = llvm.shl %0, %four : i32
  %2 = llvm.or %1, %one : i32
  llvm.return %2 : i32
}

// CHECK-LABEL: @addresses(
// CHECK-NEXT: %0 = llvm.getelementptr %arg0[%arg1, -2] :
// CHECK-NEXT: llvm.return %0
llvm.func @addresses(%p: !llvm.ptr, %i: i64) -> !llvm.ptr {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %back = llvm.mlir.constant(254 : i8) : i8
  %0 = llvm.getelementptr %p[%zero] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  %1 = llvm.getelementptr %0[%i, %back] : (!llvm.ptr, i64, i8) -> !llvm.ptr, !llvm.array<4 x f32>
  llvm.return %1 : !llvm.ptr
}

// CHECK-LABEL: @unused_accesses(
// CHECK-NEXT: llvm.load volatile
// CHECK-NEXT: llvm.load %arg0 atomic acquire
// CHECK-NEXT: llvm.return
llvm.func @unused_accesses(%p: !llvm.ptr) {
  %0 = llvm.load %p : !llvm.ptr -> i32
  %1 = llvm.load volatile %p : !llvm.ptr -> i32
  %2 = llvm.load %p atomic acquire {alignment = 4 : i64} : !llvm.ptr -> i32
  llvm.return
}

// The body of a module is a graph, in which folds must not go round for ever.
// CHECK-LABEL: module @circles
// CHECK-COUNT-3: llvm.bitcast
// CHECK-COUNT-3: llvm.insertvalue
// CHECK-NEXT: llvm.extractvalue
module @circles {
  %a = llvm.bitcast %c : vector<4xi8> to i32
  %b = llvm.bitcast %a : i32 to f32
  %c = llvm.bitcast %b : f32 to vector<4xi8>
  %x = llvm.insertvalue %a, %z[0] : !pair
  %y = llvm.insertvalue %a, %x[0] : !pair
  %z = llvm.insertvalue %a, %y[0] : !pair
  %member = llvm.extractvalue %z[1, 0] : !pair
  %p = llvm.mlir.zero : !llvm.ptr
  llvm.store %member, %p : f32, !llvm.ptr
}

// CHECK-LABEL: @flags_as_an_attribute(
// CHECK-NEXT: llvm.add %arg0, %arg0 overflow<nsw> : i32
llvm.func @flags_as_an_attribute(%x: i32) -> i32 {
  %0 = "llvm.add"(%x, %x) <{overflowFlags = #llvm.overflow<nsw>}> : (i32, i32) -> i32
  llvm.return %0 : i32
}
