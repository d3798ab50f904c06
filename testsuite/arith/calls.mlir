// RUN: tahr opt %s --split-input-file --verify-diagnostics --convert-math-to-funcs --convert-math-to-libm \
// RUN:   --convert-arith-to-llvm | FileCheck %s

// CHECK: func.func private @erff(f32) -> f32 attributes {llvm.readnone}
// CHECK-NEXT: func.func private @__mlir_math_ipowi_i32(
// CHECK-LABEL: func.func @calls
func.func @calls(%h: f16, %v: vector<2xf32>, %n: i32) {
  // CHECK: llvm.fpext
  // CHECK-NEXT: call @erff
  // CHECK-NEXT: llvm.fptrunc
  // CHECK-COUNT-2: call @erff
  // CHECK: call @__mlir_math_ipowi_i32(%arg2, %arg2)
  %0 = math.erf %h : f16
  %1 = math.erf %v : vector<2xf32>
  %2 = math.ipowi %n, %n : i32
  return
}

// -----

// expected-note @+1 {{give this another name}}
func.func @cbrt(%x: f64) -> f64 {
  // expected-error @+1 {{needs the C library's 'cbrt'}}
  %0 = math.cbrt %x : f64
  return %0 : f64
}

// -----

func.func @huge(%v: vector<1000000x1000000x4xf32>) {
  // expected-error @+1 {{would become over 65536 ops}}
  %0 = arith.negf %v : vector<1000000x1000000x4xf32>
  return
}
