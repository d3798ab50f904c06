// RUN: tahr opt %s --scf-for-loop-range-folding --remarks --verify-diagnostics --canonicalize | FileCheck %s

// CHECK-LABEL: @constants
// CHECK: scf.for %[[I:.*]] = %c15_i8 to %c45_i8 step %c3_i8 : i8 {
// CHECK-NEXT: vector.print %[[I]]
// CHECK: arith.addi
// CHECK: arith.muli
func.func @constants() {
  %c0 = arith.constant 0 : i8
  %c1 = arith.constant 1 : i8
  %c3 = arith.constant 3 : i8
  %c5 = arith.constant 5 : i8
  %c10 = arith.constant 10 : i8
  %c120 = arith.constant 120 : i8
  %minus3 = arith.constant -3 : i8
  // expected-remark @+1 {{range folded}}
  scf.for %i = %c0 to %c10 step %c1 : i8 {
    %sum = arith.addi %i, %c5 : i8
    %product = arith.muli %c3, %sum : i8
    vector.print %product : i8
  }
  // expected-remark @+1 {{range not folded: its bounds might wrap}}
  scf.for %i = %c0 to %c10 step %c1 : i8 {
    %sum = arith.addi %i, %c120 : i8
    vector.print %sum : i8
  }
  // expected-remark @+1 {{range not folded: the factor is not positive}}
  scf.for %i = %c0 to %c10 step %c1 : i8 {
    %product = arith.muli %i, %minus3 : i8
    vector.print %product : i8
  }
  return
}

// CHECK-LABEL: @tested
// CHECK: arith.cmpi sge, %arg0, %c1
// CHECK: scf.if
// CHECK: scf.for %[[I:.*]] = %arg0 to %{{.*}} step %arg0 {
// CHECK-NEXT: vector.print %[[I]]
// CHECK: } else {
// CHECK-NEXT: scf.for
// CHECK-NEXT: arith.muli
func.func @tested(%k: index) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  // expected-remark @+1 {{range folded}}
  scf.for %i = %c1 to %c4 step %c1 {
    %product = arith.muli %i, %k : index
    vector.print %product : index
  }
  return
}
