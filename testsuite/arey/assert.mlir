// RUN: tahr run %s -O0 -e holds | FileCheck %s --check-prefix=HOLDS
// RUN: tahr run %s -O3 -e holds | FileCheck %s --check-prefix=HOLDS
// RUN: sh -c 'tahr run %s -e eq 2> %t.err; echo status $?' | FileCheck %s --check-prefix=STATUS --implicit-check-not={{.}}
// RUN: FileCheck %s --check-prefix=EQ < %t.err
// RUN: tahr build %s -e eq -o %t
// RUN: sh -c '%t 2> %t.err; echo status $?' | FileCheck %s --check-prefix=STATUS --implicit-check-not={{.}}
// RUN: FileCheck %s --check-prefix=EQ < %t.err
// RUN: not tahr run %s -e ne 2>&1 | FileCheck %s --check-prefix=NE
// RUN: not tahr run %s -e lt 2>&1 | FileCheck %s --check-prefix=LT
// RUN: not tahr run %s -e le 2>&1 | FileCheck %s --check-prefix=LE
// RUN: not tahr run %s -e gt 2>&1 | FileCheck %s --check-prefix=GT
// RUN: not tahr run %s -e ge 2>&1 | FileCheck %s --check-prefix=GE

// HOLDS: all hold
func.func @holds() {
  %n = arith.constant -1 : i32
  %u = builtin.unrealized_conversion_cast %n : i32 to ui32
  %i = arith.constant 3 : index
  %x = arith.constant 0.1 : f32
  %nan = arith.constant 0x7FF8000000000000 : f64
  arey.assert %n : i32 eq 0xFFFFFFFF
  arey.assert %n : i32 ne 1
  arey.assert %n : i32 lt 0
  arey.assert %u : ui32 gt 0
  arey.assert %i : index le 3
  arey.assert %i : index ge %i
  arey.assert %x : f32 eq 0.1
  arey.assert %x : f32 gt -1
  arey.assert %x : f32 le 0.1
  arey.assert %x : f32 ge %x
  arey.assert %x : f32 lt 1
  arey.assert %nan : f64 ne %nan
  arey.print_str "all hold"
  return
}

// STATUS: 999
// STATUS-NEXT: status 134
func.func @eq() {
  %n = arith.constant 999 : i32
  arey.print %n : i32
  // EQ: assert.mlir:[[@LINE+1]]:3: error: arey.assert expected 1000, but the value is 999
  arey.assert %n : i32 eq 1000
  arey.print_str "not reached"
  return
}

func.func @ne() {
  %v = arith.constant 3 : index
  // NE: assert.mlir:[[@LINE+1]]:3: error: arey.assert expected anything but 3, but the value is 3
  arey.assert %v : index ne %v
  return
}

func.func @lt() {
  %v = arith.constant -100000000000000000000 : i128
  // LT: assert.mlir:[[@LINE+1]]:3: error: arey.assert expected less than -100000000000000000000, but the value is -100000000000000000000
  arey.assert %v : i128 lt -100000000000000000000
  return
}

func.func @le() {
  %v = arith.constant 0.30000000000000004 : f64
  // LE: assert.mlir:[[@LINE+1]]:3: error: arey.assert expected at most 0.3, but the value is 0.30000000000000004
  arey.assert %v : f64 le 0.3
  return
}

func.func @gt() {
  %v = arith.constant 1.5 : f16
  // GT: assert.mlir:[[@LINE+1]]:3: error: arey.assert expected more than 1.5, but the value is 1.5
  arey.assert %v : f16 gt 1.5
  return
}

func.func @ge() {
  %v = arith.constant 0x7FC00000 : f32
  // GE: assert.mlir:[[@LINE+1]]:3: error: arey.assert expected at least 0.0, but the value is nan
  arey.assert %v : f32 ge 0
  return
}
