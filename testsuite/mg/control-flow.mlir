// RUN: tahr run %s -O0 | FileCheck %s
// RUN: tahr run %s -O3 | FileCheck %s
// RUN: tahr opt %s --convert-mg-to-affine=short-block=0 | tahr run - -O0 | FileCheck %s
// Tensors pass through calls, loops and branches. A Rust test also counts this program's allocations.
!row = tensor<1x2xf64>

func.func @both(%a: !row) -> (!row, !row) attributes {no_inline} {
  %b = mg.neg %a : !row -> !row
  return %b, %b : !row, !row
}

func.func @power(%a: !row, %n: index) -> !row {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %is_done = arith.cmpi eq, %n, %one : index
  %result = scf.if %is_done -> !row {
    scf.yield %a : !row
  } else {
    %less = arith.subi %n, %one : index
    %rest = func.call @power(%a, %less) : (!row, index) -> !row
    %product = mg.mul %a, %rest : !row, !row -> !row
    scf.yield %product : !row
  }
  return %result : !row
}

func.func @main() -> i32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %five = arith.constant 5 : index
  %a = mg.constant dense<[[2.0, 3.0]]> : !row
  %x, %y = call @both(%a) : (!row) -> (!row, !row)
  // CHECK: {{\[\[}}-2, -3]]
  mg.print %y : !row

  %older, %newer = scf.for %i = %zero to %five step %one iter_args(%p = %a, %q = %a) -> (!row, !row) {
    %sum = mg.add %p, %q : !row, !row -> !row
    %next = mg.sub %sum, %x : !row, !row -> !row
    scf.yield %q, %next : !row, !row
  }
  // CHECK: {{\[\[}}50, 75]]
  mg.print %newer : !row

  %fifth = call @power(%a, %five) : (!row, index) -> !row
  // CHECK: {{\[\[}}32, 243]]
  mg.print %fifth : !row

  %last, %count = scf.while (%t = %fifth, %i = %zero) : (!row, index) -> (!row, index) {
    %goes_on = arith.cmpi slt, %i, %five : index
    scf.condition(%goes_on) %t, %i : !row, index
  } do {
  ^bb0(%t: !row, %i: index):
    %less = mg.div %t, %a : !row, !row -> !row
    %next = arith.addi %i, %one : index
    scf.yield %less, %next : !row, index
  }
  cf.br ^end(%last : !row)
^end(%result: !row):
  // CHECK: {{\[\[}}1, 1]]
  mg.print %result : !row
  %status = arith.constant 0 : i32
  return %status : i32
}
