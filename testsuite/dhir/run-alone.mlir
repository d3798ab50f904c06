// RUN: tahr run %s -O1 --system-config %S/Inputs/free.json --remarks 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t

// REMARK: remark: the whole program runs on the first node: a function that all nodes must run together is used as a value

memref.global "private" @state : memref<6xi32> = dense<3>

func.func @square() {
  %state = memref.get_global @state : memref<6xi32>
  affine.for %i = 0 to 6 {
    %a = affine.load %state[%i] : memref<6xi32>
    %b = arith.muli %a, %a : i32
    affine.store %b, %state[%i] : memref<6xi32>
  }
  return
}

func.func @invoke(%f: () -> ()) attributes {no_inline} {
  call_indirect %f() : () -> ()
  return
}

func.func @main() -> i64 {
  %f = constant @square : () -> ()
  call @invoke(%f) : (() -> ()) -> ()
  %state = memref.get_global @state : memref<6xi32>
  %last = affine.load %state[5] : memref<6xi32>
  %wide = arith.extsi %last : i32 to i64
  // CHECK: 9
  return %wide : i64
}
