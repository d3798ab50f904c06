// RUN: tahr opt %s --affine-scalrep --remarks --verify-diagnostics | FileCheck %s

!row = memref<?xi32>
func.func private @unknown()

// CHECK-LABEL: func @forward
// CHECK-NEXT: affine.for
// CHECK-NEXT: %[[X:.*]] = affine.load %arg0
// CHECK-NEXT: affine.apply
// CHECK-NEXT: %[[SQUARE:.*]] = arith.muli %[[X]], %[[X]]
// CHECK-NEXT: affine.store %[[SQUARE]], %arg0
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @forward(%a: !row, %n: index) {
  %temporary = memref.alloc(%n) : !row
  affine.for %i = 0 to %n {
    %x = affine.load %a[%i] : !row
    affine.store %x, %temporary[%i + 1] : !row
    %next = affine.apply affine_map<(i) -> (i + 1)>(%i)
    // expected-remark @+1 {{affine.load removed}}
    %y = affine.load %temporary[%next] : !row
    // expected-remark @+1 {{memref.load removed}}
    %z = memref.load %a[%i] : !row
    %square = arith.muli %y, %z : i32
    // expected-remark @+1 {{affine.store removed}}
    affine.store %x, %a[%i] : !row
    affine.store %square, %a[%i] : !row
  }
  memref.dealloc %temporary : !row
  return
}

// CHECK-LABEL: func @into_loops
// CHECK: affine.for
// CHECK-NEXT: affine.store %arg2
// CHECK: affine.for
// CHECK-NEXT: affine.load
func.func @into_loops(%a: !row, %n: index, %x: i32) {
  affine.store %x, %a[0] : !row
  affine.for %i = 1 to %n {
    // expected-remark @+1 {{affine.load removed}}
    %y = affine.load %a[0] : !row
    affine.store %y, %a[%i] : !row
  }
  affine.for %i = 0 to %n {
    // expected-remark @+1 {{affine.load not removed: a flow dependence}}
    %y = affine.load %a[0] : !row
    %z = arith.addi %y, %y : i32
    affine.store %z, %a[%i] : !row
  }
  return
}

// CHECK-LABEL: func @not_sure_to_run
// CHECK: affine.store
// CHECK: affine.store
// CHECK: affine.load
func.func @not_sure_to_run(%a: !row, %n: index, %x: i32, %flag: i1) -> i32 {
  affine.for %i = 0 to %n {
    affine.store %x, %a[0] : !row
  }
  scf.if %flag {
    affine.store %x, %a[0] : !row
  }
  %y = affine.load %a[0] : !row
  return %y : i32
}

// CHECK-LABEL: func @interference
// CHECK-COUNT-3: affine.load
func.func @interference(%a: !row, %b: !row, %x: i32, %v: vector<2xi32>) {
  affine.store %x, %a[1] : !row
  affine.store %x, %b[0] : !row
  // expected-remark @+1 {{not removed: %arg0 may overlap %arg1, and outside a loop a run-time test does not pay}}
  %p = affine.load %a[1] : !row
  func.call @unknown() : () -> ()
  // expected-remark @+1 {{through unknown effects}}
  %q = affine.load %a[1] : !row
  affine.vector_store %v, %a[0] : !row, vector<2xi32>
  // expected-remark @+1 {{not removed: a flow dependence from the affine.vector_store}}
  %r = affine.load %a[1] : !row
  return
}

// CHECK-LABEL: func @seen_by_a_check
// CHECK-COUNT-2: affine.store
func.func @seen_by_a_check(%a: !row, %x: i32, %y: i32, %flag: i1) {
  // expected-remark @+1 {{affine.store not removed}}
  affine.store %x, %a[0] : !row
  cf.assert %flag, "the caller may look"
  affine.store %y, %a[0] : !row
  return
}

// CHECK-LABEL: func @versioned
// CHECK: scf.if
// CHECK-NOT: affine.load
// CHECK: } else {
// CHECK: affine.load
func.func @versioned(%a: !row, %b: !row, %n: index, %x: i32, %y: i32) {
  affine.for %i = 0 to %n {
    affine.store %x, %a[%i] : !row
    affine.store %y, %b[%i] : !row
    // expected-remark @+1 {{affine.load removed, behind 1 run-time overlap test}}
    %z = affine.load %a[%i] : !row
    vector.print %z : i32
  }
  return
}

// The view is out of scope where a test would have to stand.
// CHECK-LABEL: func @view_in_a_branch
// CHECK: affine.for
// CHECK-NEXT: affine.load %arg0[0]
func.func @view_in_a_branch(%a: !row, %b: !row, %c: !row {llvm.noalias}, %condition: i1) {
  %first = affine.load %a[0] : !row
  scf.if %condition {
    %view = memref.reinterpret_cast %b to offset: [0], sizes: [4], strides: [1] : !row to memref<4xi32>
    affine.store %first, %view[0] : memref<4xi32>
  }
  affine.for %i = 0 to 8 {
    // expected-remark-re @+1 {{affine.load not removed: {{.*}} not all memrefs are known early enough}}
    %again = affine.load %a[0] : !row
    affine.store %again, %c[%i] : !row
  }
  return
}
