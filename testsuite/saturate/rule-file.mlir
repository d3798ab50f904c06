// RUN: tahr opt %s --saturate="rules=%S/Inputs/every-form.rules dialects=none" --remarks 2>%t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t
// RUN: not tahr opt %s --saturate=rules=%s 2>&1 | FileCheck %s --check-prefix=ERROR

// ERROR: rule-file.mlir:[[@LINE+3]]:1: error: expected 'rule', found 'func.func'
// ERROR-NEXT: {{^}}func.func @all
// REMARK: remark: saturation lowered the cost from 9 to 6 by fuse
func.func @all(%x: f32, %a: i32, %b: i32, %n: i8, %v: vector<4xf32>) -> (f32, i8, i32, i32, i32, vector<1x4xf32>, i32) {
  // CHECK-DAG: %[[FMA:.*]] = math.fma %arg0, %arg0, %arg0 fastmath<contract>
  %0 = arith.mulf %x, %x fastmath<contract> : f32
  %1 = arith.addf %x, %0 fastmath<contract> : f32
  // CHECK-DAG: %[[WIDE:.*]] = arith.extui %arg3
  %wide = arith.extui %n : i8 to i32
  %2 = arith.trunci %wide : i32 to i8
  // CHECK-DAG: %[[MAX:.*]] = arith.maxsi %arg1, %arg2
  %3 = arith.cmpi sgt, %a, %b : i32
  %4 = arith.select %3, %a, %b : i32
  %c511 = arith.constant 511 : i32
  %5 = arith.andi %wide, %c511 : i32
  // CHECK-DAG: %[[ZERO:.*]] = arith.constant 0 : i32
  %c31 = arith.constant 31 : i32
  %6 = arith.shrui %wide, %c31 : i32
  // CHECK-DAG: %[[CAST:.*]] = vector.shape_cast %arg4 : vector<4xf32> to vector<1x4xf32>
  %7 = vector.shape_cast %v : vector<4xf32> to vector<2x2xf32>
  %8 = vector.shape_cast %7 : vector<2x2xf32> to vector<1x4xf32>
  // CHECK-DAG: %[[COUNT:.*]] = math.ctpop %[[WIDE]]
  // REMARK: every-form.rules:12:6: remark: the rule 'mistyped' was skipped where its result is ill-formed
  %9 = math.ctpop %wide : i32
  // CHECK: return %[[FMA]], %arg3, %[[MAX]], %[[WIDE]], %[[ZERO]], %[[CAST]], %[[COUNT]]
  return %1, %2, %4, %5, %6, %8, %9 : f32, i8, i32, i32, i32, vector<1x4xf32>, i32
}
