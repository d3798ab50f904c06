// RUN: tahr opt %s --allow-unregistered-dialect --loop-invariant-code-motion | FileCheck %s

// CHECK-LABEL: func.func @each_to_its_depth
// CHECK-NEXT:    %[[A:.+]] = arith.muli %arg0, %arg0
// CHECK-NEXT:    %[[B:.+]] = arith.addi %[[A]], %arg0
// CHECK-NEXT:    affine.for %[[I:.+]] = 0
// CHECK-NEXT:      %[[C:.+]] = arith.addi %[[B]], %[[I]]
// CHECK-NEXT:      scf.for %[[J:.+]] = %arg0
// CHECK-NEXT:        arith.addi %[[C]], %[[J]]
func.func @each_to_its_depth(%n: index) {
  affine.for %i = 0 to 10 {
    scf.for %j = %n to %n step %n {
      %a = arith.muli %n, %n : index
      %b = arith.addi %a, %n : index
      %c = arith.addi %b, %i : index
      %d = arith.addi %c, %j : index
      "toy.use"(%d) : (index) -> ()
    }
  }
  return
}

// What may trap, touches memory or runs under a condition stays.
// CHECK-LABEL: func.func @stays
// CHECK-NEXT:    affine.for
// CHECK-NEXT:      arith.divsi
// CHECK-NEXT:      memref.load
// CHECK-NEXT:      memref.store
// CHECK-NEXT:      memref.alloca
// CHECK-NEXT:      scf.if
// CHECK-NEXT:        arith.addi
func.func @stays(%n: index, %x: i32, %m: memref<i32>, %c: i1) {
  affine.for %i = 0 to %n {
    %q = arith.divsi %x, %x : i32
    %v = memref.load %m[] : memref<i32>
    memref.store %x, %m[] : memref<i32>
    %s = memref.alloca() : memref<i32>
    scf.if %c {
      %y = arith.addi %x, %x : i32
      "toy.use"(%y) : (i32) -> ()
    }
  }
  return
}

// An op with regions moves if nothing inside it uses the loop's values.
// CHECK-LABEL: func.func @regions
// CHECK-NEXT:    scf.if
// CHECK-NEXT:      arith.muli
// CHECK:         affine.for %[[I:.+]] = 0
// CHECK-NEXT:      scf.if
// CHECK-NEXT:        arith.addi %arg0, %[[I]]
func.func @regions(%n: index, %c: i1) {
  affine.for %i = 0 to %n {
    %a = scf.if %c -> index {
      %x = arith.addi %n, %i : index
      scf.yield %x : index
    } else {
      scf.yield %n : index
    }
    %b = scf.if %c -> index {
      %x = arith.muli %n, %n : index
      scf.yield %x : index
    } else {
      scf.yield %n : index
    }
    "toy.use"(%a, %b) : (index, index) -> ()
  }
  return
}
