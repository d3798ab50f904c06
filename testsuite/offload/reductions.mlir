// RUN: tahr run %s -O1 --target cuda-sim --remarks 2> %t.remarks | FileCheck %s
// RUN: FileCheck %s --check-prefix=HOW < %t.remarks
// RUN: tahr run %s -O0 | FileCheck %s
// RUN: tahr opt %s --gpu-offload=max-blocks=2 | tahr run - --target cuda-sim | FileCheck %s

!table = memref<?x?xi32>

func.func @whole(%a: !table, %rows: index, %columns: index) {
  %seven = arith.constant 7 : i32
  %low = arith.constant -1.0 : f64
  // HOW: :[[@LINE+1]]:{{.*}} loop offloaded: a reduction by shuffles in each block
  %total:2 = affine.for %i = 0 to %rows iter_args(%s = %seven, %m = %low) -> (i32, f64) {
    %inner:2 = affine.for %j = 0 to %columns iter_args(%sum = %s, %max = %m) -> (i32, f64) {
      %x = affine.load %a[%i, %j] : !table
      %next = arith.subi %sum, %x overflow<nsw> : i32
      %y = arith.sitofp %x : i32 to f64
      %larger = arith.maximumf %max, %y : f64
      affine.yield %next, %larger : i32, f64
    }
    affine.yield %inner#0, %inner#1 : i32, f64
  }
  vector.print %total#0 : i32
  vector.print %total#1 : f64
  return
}

// Each row becomes its distance from its mean, times its length. The loop around the sum keeps it in memory.
func.func @rows(%a: !table, %rows: index, %columns: index) {
  %sums = memref.alloc(%rows) : memref<?xi32>
  %zero = arith.constant 0 : i32
  %length = arith.index_cast %columns : index to i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // HOW: :[[@LINE+1]]:{{.*}} loop offloaded: a block for each iteration, which reduces by shuffles
  scf.for %i = %c0 to %rows step %c1 {
    memref.store %zero, %sums[%i] : memref<?xi32>
    scf.for %j = %c0 to %columns step %c1 {
      %x = memref.load %a[%i, %j] : !table
      %sum = memref.load %sums[%i] : memref<?xi32>
      %next = arith.addi %sum, %x : i32
      memref.store %next, %sums[%i] : memref<?xi32>
    }
    %sum = memref.load %sums[%i] : memref<?xi32>
    scf.for %j = %c0 to %columns step %c1 {
      %x = memref.load %a[%i, %j] : !table
      %scaled = arith.muli %x, %length : i32
      %distance = arith.subi %scaled, %sum : i32
      memref.store %distance, %a[%i, %j] : !table
    }
  }
  memref.dealloc %sums : memref<?xi32>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %rows = arith.constant 5 : index
  %columns = arith.constant 301 : index
  %a = memref.alloc(%rows, %columns) : !table
  affine.parallel (%i, %j) = (0, 0) to (5, 301) {
    %at = affine.apply affine_map<(i, j) -> (i * 301 + j)>(%i, %j)
    %x = arith.index_cast %at : index to i32
    affine.store %x, %a[%i, %j] : !table
  }
  // CHECK: -1131753
  // CHECK-NEXT: 1504
  func.call @whole(%a, %rows, %columns) : (!table, index, index) -> ()
  // CHECK-NEXT: 7
  // CHECK-NEXT: -1
  func.call @whole(%a, %rows, %c0) : (!table, index, index) -> ()
  func.call @rows(%a, %c0, %columns) : (!table, index, index) -> ()
  func.call @rows(%a, %rows, %columns) : (!table, index, index) -> ()
  // CHECK-NEXT: 7
  // CHECK-NEXT: 45150
  func.call @whole(%a, %rows, %columns) : (!table, index, index) -> ()
  memref.dealloc %a : !table
  return
}
