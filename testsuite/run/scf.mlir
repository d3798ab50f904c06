// Every op of scf runs, whichever way it is lowered.
// RUN: tahr run -O0 %s | FileCheck --match-full-lines %s
// RUN: tahr run -O3 %s | FileCheck --match-full-lines %s
// RUN: tahr opt %s --canonicalize | tahr run -O0 - | FileCheck --match-full-lines %s
// RUN: tahr opt %s --scf-forall-to-for --scf-for-to-while | tahr run -O0 - | FileCheck --match-full-lines %s
// RUN: tahr opt %s --scf-forall-to-parallel | tahr run -O0 - | FileCheck --match-full-lines %s

func.func @switch(%n: index) {
  %r = scf.index_switch %n -> i32
  case 0 {
    %zero = arith.constant 10 : i32
    scf.yield %zero : i32
  }
  case 4294967296 {
    %wide = arith.constant 20 : i32
    scf.yield %wide : i32
  }
  default {
    %other = arith.constant 30 : i32
    scf.yield %other : i32
  }
  vector.print %r : i32
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %c10 = arith.constant 10 : index

  // CHECK: 55
  %fibonacci:2 = scf.for %i = %c0 to %c10 step %c1 iter_args(%a = %c0, %b = %c1) -> (index, index) {
    %sum = arith.addi %a, %b : index
    scf.yield %b, %sum : index, index
  }
  vector.print %fibonacci#0 : index

  // From 100 to 200 in steps of 50.
  // CHECK-NEXT: 2
  %from = arith.constant 100 : i8
  %to = arith.constant -56 : i8
  %by = arith.constant 50 : i8
  %rounds = scf.for unsigned %i = %from to %to step %by iter_args(%count = %c0) -> index : i8 {
    %next = arith.addi %count, %c1 : index
    scf.yield %next : index
  }
  vector.print %rounds : index

  // A result that is passed on twice has the taken branch's value both times.
  // CHECK-NEXT: 5
  // CHECK-NEXT: 2
  // CHECK-NEXT: 0
  %halved:2 = scf.while (%n = %c10) : (index) -> (index, index) {
    %go = arith.cmpi sgt, %n, %c2 : index
    %half = scf.if %go -> index {
      %h = arith.divsi %n, %c2 : index
      scf.yield %h : index
    } else { scf.yield %c0 : index }
    scf.condition(%go) %half, %half : index, index
  } do {
  ^bb0(%next: index, %shown: index):
    vector.print %shown : index
    scf.yield %next : index
  }
  vector.print %halved#1 : index

  // Over i in 1..5 and j in 1, 3: 10 plus the sum of i * j, and the greatest such.
  // CHECK-NEXT: 50
  // CHECK-NEXT: 12
  %reduced:2 = scf.parallel (%i, %j) = (%c1, %c1) to (%c5, %c5) step (%c1, %c2) init (%c10, %c0) -> (index, index) {
    %product = arith.muli %i, %j : index
    scf.reduce(%product, %product : index, index) {
    ^bb0(%a: index, %b: index):
      %sum = arith.addi %a, %b : index
      scf.reduce.return %sum : index
    }, {
    ^bb0(%a: index, %b: index):
      %greater = arith.maxsi %a, %b : index
      scf.reduce.return %greater : index
    }
  }
  vector.print %reduced#0 : index
  vector.print %reduced#1 : index

  // CHECK-NEXT: 7
  // CHECK-NEXT: 1
  %cells = memref.alloca() : memref<6x3xindex>
  scf.forall (%i, %j) = (1, 0) to (6, 3) step (%c2, 1) {
    %sum = arith.addi %i, %j : index
    memref.store %sum, %cells[%i, %j] : memref<6x3xindex>
  }
  %corner = memref.load %cells[%c5, %c2] : memref<6x3xindex>
  vector.print %corner : index
  scf.forall () in () { vector.print %c1 : index }

  // CHECK-NEXT: 5
  %picked = scf.execute_region -> index {
    %is_small = arith.cmpi slt, %corner, %c5 : index
    cf.cond_br %is_small, ^small, ^large
  ^small:
    scf.yield %corner : index
  ^large:
    scf.yield %c5 : index
  }
  vector.print %picked : index

  // All 64 bits of the index count.
  // CHECK-NEXT: 10
  // CHECK-NEXT: 20
  // CHECK-NEXT: 30
  %wide = arith.constant 4294967296 : index
  %wider = arith.constant 8589934592 : index
  func.call @switch(%c0) : (index) -> ()
  func.call @switch(%wide) : (index) -> ()
  func.call @switch(%wider) : (index) -> ()
  return
}
