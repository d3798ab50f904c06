// RUN: tahr opt %s --contract-floats | FileCheck %s

// CHECK-LABEL: func @sums
func.func @sums(%a: f64, %b: f64, %c: f64) -> (f64, f64, f64, f64) {
  // CHECK-NEXT: math.fma %arg0, %arg1, %arg2 fastmath<contract>
  %p = arith.mulf %a, %b fastmath<contract,nnan> : f64
  %0 = arith.addf %p, %c fastmath<contract> : f64
  // CHECK-NEXT: %[[MINUS_A:.*]] = arith.negf %arg0
  // CHECK-NEXT: math.fma %[[MINUS_A]], %arg1, %arg2
  %q = arith.mulf %a, %b fastmath<contract> : f64
  %1 = arith.subf %c, %q fastmath<contract> : f64
  // CHECK-NEXT: %[[MINUS_C:.*]] = arith.negf %arg2
  // CHECK-NEXT: math.fma %arg0, %arg1, %[[MINUS_C]]
  %r = arith.mulf %a, %b fastmath<contract> : f64
  %2 = arith.subf %r, %c fastmath<contract> : f64
  // CHECK-NEXT: arith.mulf
  // CHECK-NEXT: arith.addf
  %s = arith.mulf %a, %b : f64
  %3 = arith.addf %s, %c fastmath<contract> : f64
  return %0, %1, %2, %3 : f64, f64, f64, f64
}
