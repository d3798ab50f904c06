// RUN: tahr opt %s --split-input-file --verify-diagnostics --convert-scf-to-cf | FileCheck %s

// CHECK-LABEL: @loop
// CHECK-NEXT:   cf.br ^bb1(%arg0, %arg1 : i32, f32)
// CHECK-NEXT: ^bb1(%0: i32, %1: f32):
// CHECK-NEXT:   %2 = arith.cmpi ult, %0, %arg0
// CHECK-NEXT:   cf.cond_br %2, ^bb2, ^bb3
// CHECK-NEXT: ^bb2:
// CHECK-NEXT:   %3 = arith.addf %1, %1
// CHECK-NEXT:   %4 = arith.addi %0, %arg0
// CHECK-NEXT:   cf.br ^bb1(%4, %3 : i32, f32) {llvm.hint}
// CHECK-NEXT: ^bb3:
// CHECK-NEXT:   return %1
func.func @loop(%n: i32, %x: f32) -> f32 {
  %r = scf.for unsigned %i = %n to %n step %n iter_args(%a = %x) -> f32 : i32 {
    %twice = arith.addf %a, %a : f32
    scf.yield %twice : f32
  } {llvm.hint, other}
  return %r : f32
}

// A second region that only hands its arguments back needs no block.
// CHECK-LABEL: @do_while
// CHECK: ^bb1(%0: i1):
// CHECK-NEXT: cf.cond_br %0, ^bb1(%0 : i1), ^bb2
func.func @do_while(%c: i1) {
  %r = scf.while (%a = %c) : (i1) -> i1 { scf.condition(%a) %a : i1 } do { ^bb0(%b: i1): scf.yield %b : i1 }
  return
}

// CHECK-LABEL: @waits_for_memref
// CHECK-NEXT: memref.generic_atomic_rmw
// CHECK-NEXT: ^bb0
// CHECK-NEXT: scf.if
func.func @waits_for_memref(%c: i1, %m: memref<i32>) {
  %0 = memref.generic_atomic_rmw %m[] : memref<i32> {
  ^bb0(%old: i32):
    scf.if %c { scf.if %c {} }
    memref.atomic_yield %old : i32
  }
  return
}

// -----

func.func @f(%c: i1) {
  affine.for %i = 0 to 4 {
    // expected-error @+1 {{run --lower-affine first}}
    scf.if %c {}
  }
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  // expected-error @+1 {{has shared tensors}}
  %0 = scf.forall (%i) in (4) shared_outs(%o = %t) -> tensor<4xf32> {}
  return
}
