// RUN: modular opt %s --convert-modular-to-arith | FileCheck %s --check-prefixes=CHECK,DIVIDE
// RUN: modular opt %s --convert-modular-to-arith=avoid-division | FileCheck %s --check-prefixes=CHECK,SUBTRACT
// RUN: modular opt %s --convert-to-llvm | FileCheck %s --check-prefix=LLVM --implicit-check-not=modular

!int = !modular.int<17>

// CHECK:         func.func @add(%[[X:.+]]: i64, %[[Y:.+]]: i64) -> i64
// CHECK-NEXT:      %[[SUM:.+]] = arith.addi %[[X]], %[[Y]]
// CHECK-NEXT:      %[[M:.+]] = arith.constant 17 : i64
// DIVIDE-NEXT:     %[[R:.+]] = arith.remui %[[SUM]], %[[M]]
// SUBTRACT-NEXT:   %[[D:.+]] = arith.subi %[[SUM]], %[[M]]
// SUBTRACT-NEXT:   %[[R:.+]] = arith.minui %[[SUM]], %[[D]]
// CHECK-NEXT:      return %[[R]] : i64
// LLVM:          llvm.func @add(%{{.+}}: i64, %{{.+}}: i64) -> i64
// LLVM:            llvm.urem
func.func @add(%x: !int, %y: !int) -> !int {
  %sum = modular.add %x, %y : !int
  return %sum : !int
}
