// Every op of affine that can run does, also with negative numbers.
// RUN: tahr run -O0 %s | FileCheck --match-full-lines %s
// RUN: tahr run -O3 %s | FileCheck --match-full-lines %s
// RUN: tahr opt %s --inline --canonicalize | tahr run -O0 - | FileCheck --match-full-lines %s
// RUN: tahr opt %s --affine-expand-index-ops | tahr run -O0 - | FileCheck --match-full-lines %s

func.func @show(%a: index, %b: index, %c: index) {
  %all = vector.from_elements %a, %b, %c : vector<3xindex>
  %signed = arith.index_cast %all : vector<3xindex> to vector<3xi64>
  vector.print %signed : vector<3xi64>
  return
}

func.func @divide(%x: index, %by: index) {
  %floor = affine.apply affine_map<(d0)[s0] -> (d0 floordiv s0)>(%x)[%by]
  %ceil = affine.apply affine_map<(d0)[s0] -> (d0 ceildiv s0)>(%x)[%by]
  %rest = affine.apply affine_map<(d0)[s0] -> (d0 mod s0)>(%x)[%by]
  func.call @show(%floor, %ceil, %rest) : (index, index, index) -> ()
  return
}

func.func @digits(%x: index, %size: index) {
  %d:3 = affine.delinearize_index %x into (%size, 3) : index, index, index
  func.call @show(%d#0, %d#1, %d#2) : (index, index, index) -> ()
  %reversed = affine.linearize_index [%d#2, %d#1, %d#0] by (3, %size, 10) : index
  %least = affine.min affine_map<()[s0, s1] -> (s0, s1, 0)>()[%x, %size]
  %greatest = affine.max affine_map<()[s0, s1] -> (s0, s1, 0)>()[%x, %size]
  func.call @show(%reversed, %least, %greatest) : (index, index, index) -> ()
  return
}

func.func @main() {
  %four = arith.constant 4 : index
  %seven = arith.constant 7 : index
  %minus_seven = arith.constant -7 : index
  %most_negative = arith.constant -9223372036854775808 : index
  // CHECK: ( 1, 2, 3 )
  // CHECK-NEXT: ( -2, -1, 1 )
  // CHECK-NEXT: ( -2305843009213693952, -2305843009213693952, 0 )
  func.call @divide(%seven, %four) : (index, index) -> ()
  func.call @divide(%minus_seven, %four) : (index, index) -> ()
  func.call @divide(%most_negative, %four) : (index, index) -> ()

  // CHECK-NEXT: ( -1, 1, 2 )
  // CHECK-NEXT: ( 89, -7, 4 )
  func.call @digits(%minus_seven, %four) : (index, index) -> ()

  // A triangle: the cell (i, j) is 1 below the diagonal, and else 0.
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %m = memref.alloca() : memref<4x4xi32>
  affine.parallel (%i, %j) = (0, 0) to (4, min(symbol(%seven), 4)) {
    %cell = affine.if affine_set<(d0, d1) : (d0 - d1 - 1 >= 0)>(%i, %j) -> i32 { affine.yield %one : i32 }
      else { affine.yield %zero : i32 }
    affine.store %cell, %m[%i, %j] : memref<4x4xi32>
  }
  // CHECK-NEXT: ( 1, 1, 0, 0 )
  %row = affine.vector_load %m[2, 0] : memref<4x4xi32>, vector<4xi32>
  affine.vector_store %row, %m[0, 0] : memref<4x4xi32>, vector<4xi32>
  vector.print %row : vector<4xi32>

  // CHECK-NEXT: 8
  %total = affine.parallel (%i) = (0) to (4) reduce ("addi") -> i32 {
    %sum = affine.for %j = max affine_map<(d0) -> (d0 - 3, 0)>(%i) to %four iter_args(%so_far = %zero) -> i32 {
      %cell = affine.load %m[%i, 3 - %j] : memref<4x4xi32>
      %next = arith.addi %so_far, %cell : i32
      affine.yield %next : i32
    }
    affine.yield %sum : i32
  }
  vector.print %total : i32

  // A box of no dimensions has one point.
  // CHECK-NEXT: 8
  %once = affine.parallel () = () to () reduce ("muli") -> i32 { affine.yield %total : i32 }
  vector.print %once : i32
  return
}
