// RUN: tahr run -O0 %s | FileCheck %s --match-full-lines
// RUN: tahr opt %s --affine-scalrep | tahr run -O0 | FileCheck %s --match-full-lines
// RUN: tahr opt %s --affine-loop-invariant-code-motion | tahr run -O0 | FileCheck %s --match-full-lines
// RUN: tahr opt %s --affine-parallelize=parallel-reductions | tahr run -O0 | FileCheck %s --match-full-lines
// RUN: tahr opt %s --affine-scalrep --affine-loop-invariant-code-motion --affine-parallelize=parallel-reductions > %t
// RUN: tahr run %t | FileCheck %s --match-full-lines

!view = memref<?xi32, strided<[?], offset: ?>>

// Prints what %a[0] holds after each element of %b is written.
func.func @watch(%a: !view, %b: !view, %n: index) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  affine.store %zero, %a[0] : !view
  %count = affine.for %i = 0 to %n iter_args(%sum = %zero) -> i32 {
    affine.store %one, %b[%i] : !view
    %seen = affine.load %a[0] : !view
    %next = arith.addi %sum, %seen : i32
    affine.yield %next : i32
  }
  vector.print %count : i32
  return
}

// The same where the two elements belong to one memref.
func.func @watch_own(%m: memref<?x?xi32, strided<[?, ?]>>) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  affine.store %zero, %m[1, 0] : memref<?x?xi32, strided<[?, ?]>>
  %count = affine.for %i = 0 to 3 iter_args(%sum = %zero) -> i32 {
    affine.store %one, %m[0, %i] : memref<?x?xi32, strided<[?, ?]>>
    %seen = affine.load %m[1, 0] : memref<?x?xi32, strided<[?, ?]>>
    %next = arith.addi %sum, %seen : i32
    affine.yield %next : i32
  }
  vector.print %count : i32
  return
}

func.func @flag_if_any(%flag: memref<i32>, %n: index, %divisor: i32) {
  affine.for %i = 0 to %n {
    %one = arith.divsi %divisor, %divisor : i32
    affine.store %one, %flag[] : memref<i32>
  }
  %value = affine.load %flag[] : memref<i32>
  vector.print %value : i32
  return
}

func.func @reductions(%n: index) {
  %first = arith.constant 100 : i32
  %total:2 = affine.for %i = 0 to %n iter_args(%outer = %first, %product = %first) -> (i32, i32) {
    %row = affine.for %j = 0 to affine_map<(i) -> (i)>(%i) iter_args(%inner = %outer) -> i32 {
      %term = arith.index_cast %j : index to i32
      %next = arith.subi %inner, %term overflow<nsw> : i32
      affine.yield %next : i32
    }
    %factor = affine.apply affine_map<(i) -> (i + 1)>(%i)
    %narrow = arith.index_cast %factor : index to i32
    %larger = arith.muli %narrow, %product : i32
    affine.yield %row, %larger : i32, i32
  }
  vector.print %total#0 : i32
  vector.print %total#1 : i32
  return
}

func.func @slice(%m: memref<16xi32>, %offset: index, %size: index, %stride: index) -> !view {
  %view = memref.reinterpret_cast %m to offset: [%offset], sizes: [%size], strides: [%stride] : memref<16xi32> to !view
  return %view : !view
}

func.func @main() {
  %back = arith.constant -1 : index
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c7 = arith.constant 7 : index
  %m = memref.alloc() : memref<16xi32>
  %cell = call @slice(%m, %c4, %c1, %c1) : (memref<16xi32>, index, index, index) -> !view

  // Elements 0 to 3 stop just short of the cell, and 1 to 4 end on it.
  // CHECK: 0
  // CHECK-NEXT: 1
  %below = call @slice(%m, %c0, %c4, %c1) : (memref<16xi32>, index, index, index) -> !view
  call @watch(%cell, %below, %c4) : (!view, !view, index) -> ()
  %onto = call @slice(%m, %c1, %c4, %c1) : (memref<16xi32>, index, index, index) -> !view
  call @watch(%cell, %onto, %c4) : (!view, !view, index) -> ()
  // Elements 7 down to 4; 0, 2, 4 and 6; and the cell four times.
  // CHECK-NEXT: 1
  // CHECK-NEXT: 2
  // CHECK-NEXT: 4
  %down = call @slice(%m, %c7, %c4, %back) : (memref<16xi32>, index, index, index) -> !view
  call @watch(%cell, %down, %c4) : (!view, !view, index) -> ()
  %even = call @slice(%m, %c0, %c4, %c2) : (memref<16xi32>, index, index, index) -> !view
  call @watch(%cell, %even, %c4) : (!view, !view, index) -> ()
  %still = call @slice(%m, %c4, %c4, %c0) : (memref<16xi32>, index, index, index) -> !view
  call @watch(%cell, %still, %c4) : (!view, !view, index) -> ()

  // Rows that are 3, 2 and 1 elements apart.
  // CHECK-NEXT: 0
  // CHECK-NEXT: 1
  // CHECK-NEXT: 2
  affine.for %closer = 0 to 3 {
    %stride = arith.subi %c3, %closer : index
    %rows = memref.reinterpret_cast %m to offset: [0], sizes: [%c2, %c3], strides: [%stride, %c1]
      : memref<16xi32> to memref<?x?xi32, strided<[?, ?]>>
    func.call @watch_own(%rows) : (memref<?x?xi32, strided<[?, ?]>>) -> ()
  }

  // CHECK-NEXT: 0
  // CHECK-NEXT: 1
  %zero = arith.constant 0 : i32
  %five = arith.constant 5 : i32
  %flag = memref.alloca() : memref<i32>
  affine.store %zero, %flag[] : memref<i32>
  call @flag_if_any(%flag, %c0, %zero) : (memref<i32>, index, i32) -> ()
  call @flag_if_any(%flag, %c2, %five) : (memref<i32>, index, i32) -> ()

  // CHECK-NEXT: 100
  // CHECK-NEXT: 100
  // CHECK-NEXT: 96
  // CHECK-NEXT: 2400
  call @reductions(%c0) : (index) -> ()
  call @reductions(%c4) : (index) -> ()
  memref.dealloc %m : memref<16xi32>
  return
}
