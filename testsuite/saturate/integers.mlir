// RUN: tahr opt %s --saturate | FileCheck %s
// RUN: tahr opt %s --canonicalize --cse | FileCheck %s --check-prefix=GREEDY
// RUN: tahr opt %s --saturate=max-iterations=0 | FileCheck %s --check-prefix=GREEDY
// RUN: tahr opt %s --saturate=dialects=none | FileCheck %s --check-prefix=GREEDY

// The way leads through a longer program, so the greedy rewriter does not take it.
// CHECK-LABEL: func @expand_then_cancel
// CHECK-NEXT:  %[[R:.*]] = arith.muli %arg{{[12]}}, %arg{{[12]}}
// CHECK-NEXT:  return %[[R]]
// GREEDY-LABEL: func @expand_then_cancel
// GREEDY-COUNT-2: arith.muli
func.func @expand_then_cancel(%a: i32, %b: i32, %c: i32) -> i32 {
  %0 = arith.addi %a, %b : i32
  %1 = arith.muli %0, %c : i32
  %2 = arith.muli %c, %a : i32
  %3 = arith.subi %1, %2 : i32
  return %3 : i32
}

// CHECK-LABEL: func @shifts_and_products
// CHECK-NEXT:  %[[K:.*]] = arith.constant dense<4>
// CHECK-NEXT:  %[[R:.*]] = arith.shli %arg0, %[[K]]
// CHECK-NEXT:  return %[[R]]
// GREEDY-LABEL: func @shifts_and_products
// GREEDY: arith.muli
func.func @shifts_and_products(%x: vector<4xi16>) -> vector<4xi16> {
  %c2 = arith.constant dense<2> : vector<4xi16>
  %c11 = arith.constant dense<11> : vector<4xi16>
  %0 = arith.shli %x, %c2 : vector<4xi16>
  %1 = arith.muli %x, %c11 : vector<4xi16>
  %2 = arith.addi %0, %x : vector<4xi16>
  %3 = arith.addi %2, %1 : vector<4xi16>
  return %3 : vector<4xi16>
}

// Factoring would add an op here, since both products are needed anyway.
// CHECK-LABEL: func @shared_work_counts_once
// CHECK-NEXT:  arith.muli %arg0, %arg1 overflow<nsw>
// CHECK-NEXT:  arith.muli %arg0, %arg2
// CHECK-NEXT:  arith.addi
// CHECK-NEXT:  return
func.func @shared_work_counts_once(%a: i64, %b: i64, %c: i64) -> (i64, i64, i64) {
  %0 = arith.muli %a, %b overflow<nsw> : i64
  %1 = arith.muli %a, %c : i64
  %2 = arith.addi %0, %1 : i64
  return %0, %1, %2 : i64, i64, i64
}

// CHECK-LABEL: func @remainder_uses_a_later_quotient
// CHECK:       arith.divui
// CHECK-NOT:   arith.remui
// CHECK:       call @use
// CHECK-NEXT:  return
func.func @remainder_uses_a_later_quotient(%a: i32) -> i32 {
  %c10 = arith.constant 10 : i32
  %r = arith.remui %a, %c10 : i32
  call @use(%r) : (i32) -> ()
  %q = arith.divui %a, %c10 : i32
  return %q : i32
}

// The one sum that is left also serves the use that made no promise.
// CHECK-LABEL: func @promises_are_dropped
// CHECK-NEXT:  %[[S:.*]] = arith.addi %arg0, %arg1 : i8
// CHECK-NEXT:  return %[[S]], %[[S]]
func.func @promises_are_dropped(%a: i8, %b: i8) -> (i8, i8) {
  %0 = arith.addi %a, %b overflow<nsw> : i8
  %1 = arith.ori %a, %b : i8
  %2 = arith.andi %a, %b : i8
  %3 = arith.addi %1, %2 : i8
  return %0, %3 : i8, i8
}

// CHECK-LABEL: func @divisions_that_may_trap_can_go
// CHECK-NEXT:  return %arg0
func.func @divisions_that_may_trap_can_go(%a: i32, %b: i32) -> i32 {
  %q = arith.divsi %a, %b : i32
  %r = arith.remsi %a, %b : i32
  %0 = arith.muli %b, %q : i32
  %1 = arith.addi %r, %0 : i32
  return %1 : i32
}

// CHECK-LABEL: func @nothing_enters_a_loop
// CHECK-NEXT:  arith.muli
// CHECK:       scf.for
// CHECK-NEXT:  arith.muli
// CHECK-NEXT:  arith.addi
func.func @nothing_enters_a_loop(%a: i32, %b: i32, %n: i32) {
  %0 = arith.muli %a, %b : i32
  scf.for %i = %a to %n step %b : i32 {
    %1 = arith.muli %a, %i : i32
    %2 = arith.addi %0, %1 : i32
    func.call @use(%2) : (i32) -> ()
  }
  return
}

func.func private @use(i32)
