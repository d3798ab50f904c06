// RUN: modular opt %s --saturate | FileCheck %s

!int = !modular.int<17>

// CHECK-LABEL:   @shared_factor
// CHECK-COUNT-1:   modular.mul
// CHECK-NOT:       modular.mul
func.func @shared_factor(%a: !int, %b: !int, %c: !int, %d: !int) -> !int {
  %ab = modular.mul %a, %b : !int
  %ca = modular.mul %c, %a : !int
  %partial = modular.add %ab, %d : !int
  %sum = modular.add %partial, %ca : !int
  return %sum : !int
}
