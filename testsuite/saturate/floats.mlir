// RUN: tahr opt %s --saturate | FileCheck %s

// CHECK-LABEL: func @only_exact_reciprocals
// CHECK:       arith.constant 1.250000e-01
// CHECK-DAG:   arith.mulf %arg0
// CHECK-DAG:   arith.divf
func.func @only_exact_reciprocals(%x: f32) -> f32 {
  %c8 = arith.constant 8.0 : f32
  %c3 = arith.constant 3.0 : f32
  %0 = arith.divf %x, %c8 : f32
  %1 = arith.divf %0, %c3 : f32
  return %1 : f32
}

// CHECK-LABEL: func @horner
// CHECK-COUNT-3: arith.mulf {{.*}} fastmath<reassoc,nsz>
// CHECK-NOT:   arith.mulf
func.func @horner(%x: f64, %a: f64, %b: f64, %c: f64) -> f64 {
  %0 = arith.mulf %a, %x fastmath<reassoc,nsz> : f64
  %1 = arith.mulf %0, %x fastmath<reassoc,nsz> : f64
  %2 = arith.mulf %1, %x fastmath<reassoc,nsz> : f64
  %3 = arith.mulf %b, %x fastmath<reassoc,nsz> : f64
  %4 = arith.mulf %3, %x fastmath<reassoc,nsz> : f64
  %5 = arith.mulf %c, %x fastmath<reassoc,nsz> : f64
  %6 = arith.addf %2, %4 fastmath<reassoc,nsz> : f64
  %7 = arith.addf %6, %5 fastmath<reassoc,nsz> : f64
  return %7 : f64
}

// CHECK-LABEL: func @one_op_lacks_a_flag
// CHECK-NEXT:  arith.mulf %arg0, %arg1 fastmath<fast>
// CHECK-NEXT:  arith.mulf %arg0, %arg2 fastmath<reassoc>
// CHECK-NEXT:  arith.addf
func.func @one_op_lacks_a_flag(%a: f64, %b: f64, %c: f64) -> f64 {
  %0 = arith.mulf %a, %b fastmath<fast> : f64
  %1 = arith.mulf %a, %c fastmath<reassoc> : f64
  %2 = arith.addf %0, %1 fastmath<fast> : f64
  return %2 : f64
}

// CHECK-LABEL: func @new_ops_get_the_flags_that_all_had
// CHECK-NEXT:  arith.addf {{.*}} fastmath<reassoc,nsz> :
// CHECK-NEXT:  arith.mulf {{.*}} fastmath<reassoc,nsz> :
// CHECK-NEXT:  return
func.func @new_ops_get_the_flags_that_all_had(%a: f64, %b: f64, %c: f64) -> f64 {
  %0 = arith.mulf %a, %b fastmath<fast> : f64
  %1 = arith.mulf %a, %c fastmath<reassoc,nsz> : f64
  %2 = arith.addf %0, %1 fastmath<fast> : f64
  return %2 : f64
}

// A reciprocal makes each quotient dearer by itself, and all three cheaper.
// CHECK-LABEL: func @normalise
// CHECK:       arith.divf
// CHECK-COUNT-3: arith.mulf
// CHECK-NEXT:  return
func.func @normalise(%x: f32, %y: f32, %z: f32, %length: f32) -> (f32, f32, f32) {
  %0 = arith.divf %x, %length fastmath<arcp> : f32
  %1 = arith.divf %y, %length fastmath<arcp> : f32
  %2 = arith.divf %z, %length fastmath<arcp> : f32
  return %0, %1, %2 : f32, f32, f32
}

// This format has no zero. Its least number is not one.
// CHECK-LABEL: func @tiny_format
// CHECK:       arith.addf
func.func @tiny_format(%x: f8E8M0FNU) -> f8E8M0FNU {
  %least = arith.constant 0x00 : f8E8M0FNU
  %0 = arith.addf %x, %least fastmath<nsz> : f8E8M0FNU
  return %0 : f8E8M0FNU
}

// CHECK-LABEL: func @exponentials
// CHECK:       math.exp
// CHECK-NOT:   math.exp
func.func @exponentials(%a: f32, %b: f32, %c: f32) -> f32 {
  %0 = math.exp %a fastmath<reassoc> : f32
  %1 = arith.mulf %0, %c fastmath<reassoc> : f32
  %2 = math.exp %b fastmath<reassoc> : f32
  %3 = arith.mulf %1, %2 fastmath<reassoc> : f32
  return %3 : f32
}
