// RUN: tahr run %s -O0 | FileCheck %s
// RUN: tahr run %s -O3 | FileCheck %s
// RUN: tahr opt %s --inline --sccp --mem2reg --loop-invariant-code-motion --symbol-dce | tahr run - -O0 | FileCheck %s

func.func private @printMemrefI32(memref<*xi32>) attributes {llvm.emit_c_interface}

func.func private @divide(%a: i32, %b: i32) -> (i32, i32) {
  %quotient = arith.divsi %a, %b : i32
  %remainder = arith.remsi %a, %b : i32
  return %quotient, %remainder : i32, i32
}

func.func private @gcd(%a: i32, %b: i32) -> i32 {
  cf.switch %b : i32, [default: ^recur, 0: ^done(%a : i32)]
^recur:
  %r:2 = call @divide(%a, %b) : (i32, i32) -> (i32, i32)
  %g = call @gcd(%b, %r#1) : (i32, i32) -> i32
  cf.br ^done(%g : i32)
^done(%result: i32):
  return %result : i32
}

func.func private @apply(%f: (i32, i32) -> i32, %a: i32, %b: i32) -> i32 {
  %r = call_indirect %f(%a, %b) : (i32, i32) -> i32
  return %r : i32
}

// The descriptor is made in this frame, and must outlive it.
func.func private @filled(%n: index, %value: i32) -> (memref<*xi32>, index) attributes {no_inline} {
  %m = memref.alloc(%n) : memref<?xi32>
  affine.for %i = 0 to %n {
    affine.store %value, %m[%i] : memref<?xi32>
  }
  %any = memref.cast %m : memref<?xi32> to memref<*xi32>
  return %any, %n : memref<*xi32>, index
}

func.func private @same(%m: memref<2xi32>) -> memref<2xi32> attributes {llvm.bareptr, no_inline} {
  return %m : memref<2xi32>
}

func.func @main() {
  %a = arith.constant 84 : i32
  %b = arith.constant 60 : i32
  %f = constant @gcd : (i32, i32) -> i32
  %g = call @apply(%f, %a, %b) : ((i32, i32) -> i32, i32, i32) -> i32
  // CHECK: {{^}}12
  vector.print %g : i32

  %two = arith.constant 2 : index
  %three = arith.constant 3 : index
  %first:2 = call @filled(%three, %g) : (index, i32) -> (memref<*xi32>, index)
  %second:2 = call @filled(%two, %a) : (index, i32) -> (memref<*xi32>, index)
  // CHECK: [12, 12, 12]
  call @printMemrefI32(%first#0) : (memref<*xi32>) -> ()
  // CHECK: [84, 84]
  call @printMemrefI32(%second#0) : (memref<*xi32>) -> ()
  // CHECK: {{^}}3
  vector.print %first#1 : index

  %aligned = memref.alloc() {alignment = 4096} : memref<2xi32>
  affine.store %b, %aligned[1] : memref<2xi32>
  %back = call @same(%aligned) : (memref<2xi32>) -> memref<2xi32>
  %element = affine.load %back[1] : memref<2xi32>
  // CHECK-NEXT: 60
  vector.print %element : i32
  return
}
