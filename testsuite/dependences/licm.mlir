// RUN: tahr opt %s --affine-loop-invariant-code-motion --remarks --verify-diagnostics | FileCheck %s

!row = memref<?xi32>

// CHECK-LABEL: func @two_levels
// CHECK-NEXT: affine.load
// CHECK-NEXT: arith.divsi
// CHECK-NEXT: affine.for
// CHECK-NEXT: affine.for
// CHECK-NEXT: affine.store
func.func @two_levels(%a: !row, %x: i32) {
  affine.for %i = 1 to 8 {
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
      // expected-remark @+2 {{affine.load hoisted}}
      // expected-remark @+1 {{affine.load hoisted}}
      %y = affine.load %a[0] : !row
      %z = arith.divsi %x, %y : i32
      affine.store %z, %a[%i + %j] : !row
    }
  }
  return
}

// CHECK-LABEL: func @may_not_run
// CHECK: %[[RUNS:.*]] = arith.cmpi slt
// CHECK-NEXT: scf.if %[[RUNS]]
// CHECK-NEXT: affine.store
// CHECK-NEXT: arith.divsi
// CHECK-NEXT: affine.for
// CHECK: } else {
// CHECK-NEXT: scf.yield %arg2
func.func @may_not_run(%a: !row, %n: index, %x: i32) -> i32 {
  %sum = affine.for %i = 0 to %n iter_args(%partial = %x) -> i32 {
    // expected-remark @+1 {{affine.store hoisted}}
    affine.store %x, %a[0] : !row
    %y = arith.divsi %x, %x : i32
    %next = arith.addi %partial, %y : i32
    affine.yield %next : i32
  }
  return %sum : i32
}

// CHECK-LABEL: func @dependences
// CHECK-NOT: {{load|store}}
// CHECK: affine.for
// CHECK-NEXT: affine.load
// CHECK-NEXT: affine.store
// CHECK-NEXT: }
// CHECK-NEXT: affine.for
// CHECK-NEXT: affine.store
// CHECK-NEXT: affine.store
func.func @dependences(%a: !row, %x: i32, %y: i32) {
  affine.for %i = 0 to 8 {
    // expected-remark @+1 {{affine.load not hoisted: a flow dependence}}
    %old = affine.load %a[0] : !row
    // expected-remark @+1 {{affine.store not hoisted: an anti dependence}}
    affine.store %x, %a[0] : !row
  }
  affine.for %i = 0 to 8 {
    // expected-remark @+1 {{affine.store not hoisted: an output dependence}}
    affine.store %x, %a[3] : !row
    affine.store %y, %a[%i] : !row
  }
  return
}

// CHECK-LABEL: func @guarded
// CHECK-NEXT: affine.for
// CHECK-NEXT: cf.assert
// CHECK-NEXT: arith.divsi
// CHECK-NEXT: memref.alloca
func.func @guarded(%x: i32, %is_safe: i1) {
  affine.for %i = 0 to 8 {
    cf.assert %is_safe, "division by zero"
    %y = arith.divsi %x, %x : i32
    %own = memref.alloca() : memref<i32>
  }
  return
}

// CHECK-LABEL: func @regions
// CHECK-NEXT: affine.if
// CHECK: affine.for
// CHECK-NEXT: affine.if
func.func @regions(%a: !row, %n: index, %x: i32) {
  affine.for %i = 0 to 8 {
    // expected-remark @+1 {{affine.if hoisted}}
    affine.if affine_set<()[n] : (n >= 0)>()[%n] {
      affine.store %x, %a[0] : !row
    }
    // expected-remark @+1 {{affine.if not hoisted: a flow dependence}}
    affine.if affine_set<()[n] : (n >= 0)>()[%n] {
      %old = affine.load %a[1] : !row
      %new = arith.addi %old, %x : i32
      affine.store %new, %a[1] : !row
    }
  }
  return
}

// CHECK-LABEL: func @versioned
// CHECK: scf.if
// CHECK-NEXT: affine.for
// CHECK-NEXT: affine.load
// CHECK-NEXT: affine.for
// CHECK: } else {
// CHECK-NEXT: affine.for
// CHECK-NEXT: affine.for
// CHECK-NEXT: affine.load
func.func @versioned(%a: !row, %b: !row) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      // expected-remark @+1 {{affine.load hoisted, behind 1 run-time overlap test}}
      %y = affine.load %a[%i] : !row
      affine.store %y, %b[%j] : !row
    }
  }
  return
}
