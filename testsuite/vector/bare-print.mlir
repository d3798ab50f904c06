// The results of the next op are no operand of a bare print, which is written so that MLIR can tell too.
// RUN: tahr opt %s | tahr opt | FileCheck %s --match-full-lines --strict-whitespace

func.func @prints(%x: i32) {
  // CHECK:    vector.print punctuation <newline>
  vector.print
  %sum = arith.addi %x, %x : i32
  // CHECK:    vector.print punctuation <newline>
  vector.print
  %low, %high = arith.mului_extended %x, %x : i32
  // CHECK:    vector.print punctuation <newline>
  vector.print
  %both:2 = arith.mului_extended %x, %x : i32
  // CHECK:    vector.print %arg0 : i32
  vector.print
    %x: i32
  // CHECK-NEXT:    vector.print
  vector.print
  return
}
