// Each entry does one thing that has no defined meaning, at the level where it is written and after lowering.

// DEFINE: %{entry} = none
// DEFINE: %{run} = sh -c 'tahr run --interpret %s -e %{entry} 2>&1; echo status $?' | FileCheck %s --check-prefixes=%{entry},ALL

// REDEFINE: %{entry} = past_a_row
// RUN: %{run}
func.func @past_a_row() {
  %m = memref.alloca() : memref<2x3xi32>
  %x = arith.constant 1 : i32
  // past_a_row: faults.mlir:[[#@LINE+1]]:3: error: out of bounds: index [0, 3] of the sizes [2, 3]
  affine.store %x, %m[0, 3] : memref<2x3xi32>
  return
}

// REDEFINE: %{entry} = past_the_allocation
// RUN: %{run}
llvm.func @past_the_allocation() -> i32 {
  %two = llvm.mlir.constant(2 : i64) : i64
  %p = llvm.alloca %two x i32 : (i64) -> !llvm.ptr
  %q = llvm.getelementptr %p[-1] : (!llvm.ptr) -> !llvm.ptr, i32
  // past_the_allocation: faults.mlir:[[#@LINE+2]]:8: error: out of bounds: read of 4 bytes at offset -4 of an allocation of 8 bytes
  // past_the_allocation: faults.mlir:[[#@LINE-3]]:8: note: allocated here
  %x = llvm.load %q : !llvm.ptr -> i32
  llvm.return %x : i32
}

// REDEFINE: %{entry} = after_free
// RUN: %{run}
func.func @after_free() -> i32 {
  %m = memref.alloc() : memref<i32>
  memref.dealloc %m : memref<i32>
  // after_free: faults.mlir:[[#@LINE+2]]:8: error: use after free: read of freed memory
  // after_free: faults.mlir:[[#@LINE-2]]:3: note: freed here
  %x = memref.load %m[] : memref<i32>
  return %x : i32
}

func.func @local() -> memref<i32> {
  %m = memref.alloca() : memref<i32>
  return %m : memref<i32>
}

// REDEFINE: %{entry} = after_return
// RUN: %{run}
func.func @after_return() -> i32 {
  %m = call @local() : () -> memref<i32>
  // after_return: faults.mlir:[[#@LINE+1]]:8: error: use after free: read of stack memory whose scope has ended
  %x = memref.load %m[] : memref<i32>
  return %x : i32
}

// REDEFINE: %{entry} = twice_freed
// RUN: %{run}
func.func @twice_freed() {
  %m = memref.alloc() : memref<i32>
  memref.dealloc %m : memref<i32>
  // twice_freed: faults.mlir:[[#@LINE+1]]:3: error: double free
  memref.dealloc %m : memref<i32>
  return
}

// REDEFINE: %{entry} = uninitialised
// RUN: %{run}
// RUN: sh -c 'tahr opt %s --convert-to-llvm --lower-affine | tahr run --interpret -e uninitialised 2>&1; echo status $?' \
// RUN:   | FileCheck %s --check-prefixes=LOWERED,ALL
// LOWERED: error: read of uninitialised memory
func.func @uninitialised() {
  %m = memref.alloca() : memref<f32>
  %n = memref.alloca() : memref<f32>
  // uninitialised: faults.mlir:[[#@LINE+1]]:8: error: read of uninitialised memory
  %x = memref.load %m[] : memref<f32>
  %y = arith.addf %x, %x : f32
  memref.store %y, %n[] : memref<f32>
  %z = memref.load %n[] : memref<f32>
  // uninitialised: faults.mlir:[[#@LINE+1]]:3: note: the value matters here
  vector.print %z : f32
  return
}

// REDEFINE: %{entry} = by_zero
// RUN: %{run}
func.func @by_zero() {
  %x = arith.constant dense<[1, 0]> : vector<2xi7>
  // by_zero: {{^}}( 1, 0 )
  vector.print %x : vector<2xi7>
  // by_zero-NEXT: faults.mlir:[[#@LINE+1]]:8: error: division by zero
  %q = arith.remui %x, %x : vector<2xi7>
  return
}

// REDEFINE: %{entry} = on_poison
// RUN: %{run}
func.func @on_poison() {
  %most = arith.constant 127 : i8
  %no = arith.constant false
  %sum = arith.addi %most, %most overflow<nsw> : i8
  %harmless = arith.select %no, %sum, %most : i8
  // on_poison: {{^}}127
  vector.print %harmless : i8
  %same = arith.cmpi eq, %sum, %most : i8
  // on_poison-NEXT: faults.mlir:[[#@LINE+2]]:3: error: use of poison, which comes from a signed overflow under 'nsw'
  // on_poison: faults.mlir:[[#@LINE-6]]:10: note: the poison arises here
  scf.if %same {
  }
  return
}

memref.global "private" constant @fixed : memref<i8> = dense<1>

// REDEFINE: %{entry} = to_a_constant
// RUN: %{run}
func.func @to_a_constant() {
  %m = memref.get_global @fixed : memref<i8>
  %x = memref.load %m[] : memref<i8>
  // to_a_constant: faults.mlir:[[#@LINE+1]]:3: error: write to a constant
  memref.store %x, %m[] : memref<i8>
  return
}

// ALL: status 134
