// RUN: tahr opt %s --canonicalize=test-convergence | FileCheck %s
// RUN: tahr opt %s --canonicalize=region-simplify=disabled | FileCheck %s --check-prefix=KEPT
// RUN: not tahr opt %s --canonicalize='max-iterations=1 test-convergence' 2>&1 | FileCheck %s --check-prefix=RESTLESS

// RESTLESS: error: 'builtin.module' op still changes after 1 rounds

// CHECK-LABEL: func @constants_gather_at_the_top
// CHECK-NEXT:  %[[SIX:.*]] = arith.constant 6 : i32
// CHECK-NEXT:  scf.if
// CHECK-NEXT:    memref.store %[[SIX]]
// CHECK-NEXT:  }
// CHECK-NEXT:  arith.muli %arg2, %[[SIX]]
func.func @constants_gather_at_the_top(%m: memref<i32>, %c: i1, %x: i32) -> i32 {
  scf.if %c {
    %three = arith.constant 3 : i32
    %sum = arith.addi %three, %three : i32
    memref.store %sum, %m[] : memref<i32>
  }
  %six = arith.constant 6 : i32
  %product = arith.muli %six, %x : i32
  return %product : i32
}

// CHECK-LABEL: func @dead_cycle
// CHECK:       ^bb1(%{{[0-9]+}}: i32):
// CHECK-NOT:   arith.muli
// CHECK:       return
// CHECK-NEXT:  }
// KEPT:        arith.muli
// KEPT:        no predecessors
func.func @dead_cycle(%n: i32) {
  cf.br ^loop(%n, %n : i32, i32)
^loop(%count: i32, %unused: i32):
  %next = arith.shrui %count, %n : i32
  %square = arith.muli %unused, %unused : i32
  %more = arith.cmpi ugt, %next, %n : i32
  cf.cond_br %more, ^loop(%next, %square : i32, i32), ^done
^done:
  return
^unreachable:
  return
}
