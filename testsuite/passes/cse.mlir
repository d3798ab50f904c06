// RUN: tahr opt %s --cse --allow-unregistered-dialect | FileCheck %s

// CHECK-LABEL: func @pure
// CHECK-NEXT:  %[[SUM:.*]] = arith.addi %arg0, %arg1 : i32
// CHECK-NEXT:  %[[FLAGGED:.*]] = arith.addi %arg0, %arg1 overflow<nsw>
// CHECK-NEXT:  %[[AB:.*]] = arith.subi %arg0, %arg1
// CHECK-NEXT:  %[[BA:.*]] = arith.subi %arg1, %arg0
// CHECK-NEXT:  "x.use"(%[[SUM]], %[[SUM]], %[[FLAGGED]], %[[AB]], %[[BA]])
func.func @pure(%a: i32, %b: i32) {
  %0 = arith.addi %a, %b : i32
  %1 = arith.addi %b, %a : i32
  %2 = arith.addi %a, %b overflow<nsw> : i32
  %3 = arith.subi %a, %b : i32
  %4 = arith.subi %b, %a : i32
  %dead = arith.muli %a, %b : i32
  "x.use"(%0, %1, %2, %3, %4) : (i32, i32, i32, i32, i32) -> ()
  return
}

// A read is reused until something may write, also inside a region. Allocations are never merged.
// CHECK-LABEL: func @memory
// CHECK-NEXT:  %[[FIRST:.*]] = memref.load
// CHECK-NEXT:  scf.if
// CHECK:       %[[SECOND:.*]] = memref.load
// CHECK-COUNT-2: memref.alloc
// CHECK-NEXT:  "x.use"(%[[FIRST]], %[[FIRST]], %[[SECOND]], %[[SECOND]], %alloc, %alloc_0)
// CHECK-NEXT:  memref.load
func.func @memory(%m: memref<i32>, %other: memref<i32>, %c: i1) -> i32 {
  %0 = memref.load %m[] : memref<i32>
  %1 = memref.load %m[] : memref<i32>
  scf.if %c {
    memref.store %1, %other[] : memref<i32>
  }
  %2 = memref.load %m[] : memref<i32>
  %p = memref.alloc() : memref<i32>
  %q = memref.alloc() : memref<i32>
  %3 = memref.load %m[] : memref<i32>
  "x.use"(%0, %1, %2, %3, %p, %q) : (i32, i32, i32, i32, memref<i32>, memref<i32>) -> ()
  %4 = memref.load %m[] : memref<i32>
  return %4 : i32
}

// CHECK-LABEL: func @dominance
// CHECK:       %[[TOP:.*]] = arith.muli
// CHECK:       ^bb1:
// CHECK-NEXT:  %[[LEFT:.*]] = arith.xori %[[TOP]]
// CHECK:       ^bb2:
// CHECK-NEXT:  %[[JOIN:.*]] = arith.xori %[[TOP]]
// CHECK-NEXT:  return %[[JOIN]]
func.func @dominance(%a: i32, %c: i1) -> i32 {
  %top = arith.muli %a, %a : i32
  cf.cond_br %c, ^left, ^join
^left:
  %again = arith.muli %a, %a : i32
  %0 = arith.xori %again, %a : i32
  "x.use"(%0) : (i32) -> ()
  cf.br ^join
^join:
  %1 = arith.xori %top, %a : i32
  return %1 : i32
}
