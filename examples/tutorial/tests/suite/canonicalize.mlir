// RUN: modular opt %s --verify-roundtrip --canonicalize | FileCheck %s

!int = !modular.int<17>

// CHECK-LABEL: @constants
// CHECK-NEXT:    %[[FOUR:.+]] = modular.constant 4 : !modular.int<17>
// CHECK-NEXT:    return %[[FOUR]]
func.func @constants() -> !int {
  %nine = modular.constant 9 : !int
  %square = modular.mul %nine, %nine : !int
  %eight = modular.constant 8 : !int
  %sum = modular.add %square, %eight : !int
  return %sum : !int
}

// CHECK-LABEL: @identities(
// CHECK-SAME:    %[[X:.+]]: !modular.int<17>
// CHECK-NEXT:    return %[[X]]
func.func @identities(%x: !int) -> !int {
  %zero = modular.constant 0 : !int
  %one = modular.constant 1 : !int
  %nothing = modular.mul %x, %zero : !int
  %same = modular.mul %one, %x : !int
  %sum = modular.add %nothing, %same : !int
  return %sum : !int
}

// 2^64 - 1 is 24 more than a multiple of 4294967291, and the square of -1 is 1.
// CHECK-LABEL: @large
// CHECK-DAG:     %[[A:.+]] = arith.constant 24 : i64
// CHECK-DAG:     %[[B:.+]] = arith.constant 1 : i64
// CHECK:         return %[[A]], %[[B]]
func.func @large() -> (i64, i64) {
  %all_ones = arith.constant -1 : i64
  %reduced = modular.reduce %all_ones : !modular.int<4294967291>
  %last = modular.constant 4294967290 : !modular.int<4294967291>
  %square = modular.mul %last, %last : !modular.int<4294967291>
  %a = modular.lift %reduced : !modular.int<4294967291>
  %b = modular.lift %square : !modular.int<4294967291>
  return %a, %b : i64, i64
}

// CHECK-LABEL: @powers
// CHECK-NEXT:    modular.pow %arg0 to 15
// CHECK-NEXT:    return
func.func @powers(%x: !int) -> !int {
  %cube = modular.pow %x to 3 : !int
  %power = modular.pow %cube to 5 : !int
  return %power : !int
}
