// RUN: tahr opt %s --convert-arith-to-llvm --convert-math-to-llvm --convert-index-to-llvm --convert-ub-to-llvm \
// RUN:   | FileCheck %s --implicit-check-not='{{ (arith|math|index|ub)\.}}'

// CHECK-LABEL: @flags
func.func @flags(%n: i32, %x: f32) {
  // CHECK: llvm.add %arg0, %arg0 overflow<nsw, nuw> : i32
  // CHECK-NEXT: llvm.sdiv exact %arg0, %arg0 : i32
  // CHECK-NEXT: llvm.fcmp "ult" %arg1, %arg1 {fastmathFlags = #llvm.fastmath<nnan, reassoc>} : f32
  // CHECK-NEXT: llvm.intr.exp(%arg1) {fastmathFlags = #llvm.fastmath<fast>}
  // CHECK-NEXT: "llvm.intr.is.fpclass"(%arg1) <{bit = 516 : i32}>
  %0 = arith.addi %n, %n overflow<nsw, nuw> : i32
  %1 = arith.divsi %n, %n exact : i32
  %2 = arith.cmpf ult, %x, %x fastmath<reassoc, nnan> : f32
  %3 = math.exp %x fastmath<fast> : f32
  %4 = math.isinf %x : f32
  return
}

// CHECK-LABEL: @indices
func.func @indices(%i: index, %n: i8) -> i64 {
  // CHECK: builtin.unrealized_conversion_cast %arg0 : index to i64
  // CHECK: llvm.mlir.constant(4 : index) : i64
  // CHECK-NEXT: llvm.zext %arg1 : i8 to i64
  // CHECK-NEXT: llvm.trunc %[[I:.*]] : i64 to i16
  // CHECK-NEXT: llvm.icmp "ule" %[[I]], %[[I]] : i64
  // CHECK-NEXT: llvm.mlir.constant(64 : i64) : i64
  // CHECK-NEXT: llvm.mlir.poison : i64
  // CHECK-NEXT: return %{{[01]}} : i64
  %0 = arith.constant 4 : index
  %1 = arith.index_castui %n : i8 to index
  %2 = index.casts %i : index to si16
  %3 = index.cmp ule(%i, %i)
  %4 = index.sizeof
  %5 = ub.poison : index
  %6 = arith.index_cast %i : index to i64
  return %6 : i64
}

// CHECK-LABEL: @rows
func.func @rows(%v: vector<2x1x[4]xi8>) -> vector<2x1x[4]xf32> {
  // CHECK: %[[EMPTY:.*]] = llvm.mlir.poison : !llvm.array<2 x array<1 x vector<[4]xf32>>>
  // CHECK-NEXT: %[[ROW:.*]] = llvm.extractvalue %{{.*}}[0, 0]
  // CHECK-NEXT: %[[CAST:.*]] = llvm.sitofp %[[ROW]] : vector<[4]xi8> to vector<[4]xf32>
  // CHECK-NEXT: llvm.insertvalue %[[CAST]], %[[EMPTY]][0, 0]
  // CHECK-NEXT: llvm.extractvalue %{{.*}}[1, 0]
  %0 = arith.sitofp %v : vector<2x1x[4]xi8> to vector<2x1x[4]xf32>
  return %0 : vector<2x1x[4]xf32>
}
