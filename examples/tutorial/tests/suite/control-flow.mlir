// RUN: modular opt %s --convert-modular-to-arith | FileCheck %s --check-prefix=IR --implicit-check-not=modular --implicit-check-not=cast
// RUN: modular run %s -O0 | FileCheck %s --match-full-lines
// RUN: modular run %s | FileCheck %s --match-full-lines

!int = !modular.int<17>

// IR: func.func private @elsewhere(i64, f32) -> i64
func.func private @elsewhere(!int, f32) -> !int

func.func @show(%x: !int) {
  %number = modular.lift %x : !int
  vector.print %number : i64
  return
}

// The block that uses %double stands before the one that defines it.
func.func @branches(%choice: i1, %x: !int) -> !int {
  cf.br ^compute
^choose:
  cf.cond_br %choice, ^end(%double : !int), ^end(%x : !int)
^compute:
  %sum = modular.add %x, %x : !int
  %double = arith.select %choice, %sum, %x : !int
  cf.br ^choose
^end(%result: !int):
  return %result : !int
}

func.func @main() {
  %true = arith.constant true
  %three = modular.constant 3 : !int
  %nine = modular.constant 9 : !int

  // CHECK: 1
  %one = call @branches(%true, %nine) : (i1, !int) -> !int
  call @show(%one) : (!int) -> ()

  // CHECK-NEXT: 1
  %chosen = scf.if %true -> !int {
    %power = modular.pow %three to 0 : !int
    scf.yield %power : !int
  } else {
    scf.yield %nine : !int
  }
  call @show(%chosen) : (!int) -> ()

  // The powers of 3 are 3, 9, 10 and 13.
  // CHECK-NEXT: 13
  %large = scf.while (%x = %three) : (!int) -> !int {
    %limit = arith.constant 12 : i64
    %number = modular.lift %x : !int
    %is_small = arith.cmpi ult, %number, %limit : i64
    scf.condition(%is_small) %x : !int
  } do {
  ^body(%x: !int):
    %next = modular.mul %x, %three : !int
    scf.yield %next : !int
  }
  call @show(%large) : (!int) -> ()

  // CHECK-NEXT: 5
  %power = affine.for %i = 0 to 5 iter_args(%x = %one) -> !int {
    %next = modular.mul %x, %three : !int
    affine.yield %next : !int
  }
  call @show(%power) : (!int) -> ()
  return
}
