// RUN: tahr run %s -O0 | FileCheck %s --match-full-lines --check-prefixes=CHECK,HOST
// RUN: tahr run %s -O3 | FileCheck %s --match-full-lines --check-prefixes=CHECK,HOST
// RUN: tahr build %s -o %t && %t | FileCheck %s --match-full-lines --check-prefixes=CHECK,HOST
// The same function in a kernel.
// RUN: cat %s %S/Inputs/launch.mlir > %t.mlir
// RUN: tahr run %t.mlir -O0 -e launch --target cuda-sim | FileCheck %s --match-full-lines
// RUN: tahr run %t.mlir -O3 -e launch --target cuda-sim | FileCheck %s --match-full-lines

memref.global "private" constant @roots : memref<2xcomplex<f32>> = dense<[(0.5, -1.0), (2.0, 0.0)]>

func.func @body() {
  // CHECK: 1
  %flag = arith.constant true
  arey.print %flag : i1
  // CHECK-NEXT: -3
  %odd = arith.constant -3 : i5
  arey.print %odd : i5
  // CHECK-NEXT: 253
  %byte = arith.constant -3 : i8
  %unsigned = builtin.unrealized_conversion_cast %byte : i8 to ui8
  arey.print %unsigned : ui8
  // CHECK-NEXT: i = -9223372036854775808
  %index = arith.constant -9223372036854775808 : index
  arey.print "i = " %index : index
  // CHECK-NEXT: -170141183460469231731687303715884105728
  %least = arith.constant -170141183460469231731687303715884105728 : i128
  arey.print %least : i128
  // CHECK-NEXT: 170141183460469231731687303715884105728
  %top = builtin.unrealized_conversion_cast %least : i128 to ui128
  arey.print %top : ui128
  // CHECK-NEXT: 0.333252
  %half = arith.constant 0.33333 : f16
  arey.print %half : f16
  // CHECK-NEXT: -1.5
  %brain = arith.constant -1.5 : bf16
  arey.print %brain : bf16
  // CHECK-NEXT: 448
  %small = arith.constant 448.0 : f8E4M3FN
  arey.print %small : f8E4M3FN
  // CHECK-NEXT: ( ( 1e+100, -0 ), ( inf, 0.1 ) )
  %doubles = arith.constant dense<[[1.0e100, -0.0], [0x7FF0000000000000, 0.1]]> : vector<2x2xf64>
  arey.print %doubles : vector<2x2xf64>
  // CHECK-NEXT: ( 4 )
  %point = arith.constant dense<4> : vector<i32>
  arey.print %point : vector<i32>
  // CHECK-NEXT: ( {{(2.5, ){39}2.5}} )
  %long = arith.constant dense<2.5> : vector<40xf32>
  arey.print %long : vector<40xf32>
  // CHECK-NEXT: 100%s %d {}
  arey.print_str "100%s %d {}"

  %matrix = memref.alloca() : memref<2x3xi8>
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 3 {
      %position = affine.apply affine_map<(i, j) -> (3 * i + j)>(%i, %j)
      %number = arith.index_cast %position : index to i8
      affine.store %number, %matrix[%i, %j] : memref<2x3xi8>
    }
  }
  // CHECK-NEXT{LITERAL}: [[0, 1, 2], [3, 4, 5]]
  arey.print %matrix : memref<2x3xi8>
  // CHECK-NEXT{LITERAL}: corners: [[0, 2], [3, 5]]
  %corners = memref.subview %matrix[0, 0] [2, 2] [1, 2] : memref<2x3xi8> to memref<2x2xi8, strided<[3, 2]>>
  arey.print "corners: " %corners : memref<2x2xi8, strided<[3, 2]>>
  // CHECK-NEXT{LITERAL}: [[], []]
  %empty = memref.subview %matrix[0, 0] [2, 0] [1, 1] : memref<2x3xi8> to memref<2x0xi8, strided<[3, 1]>>
  arey.print %empty : memref<2x0xi8, strided<[3, 1]>>
  // CHECK-NEXT: memref<2x3xi8>
  %dynamic = memref.cast %matrix : memref<2x3xi8> to memref<?x3xi8>
  arey.print %dynamic sizes : memref<?x3xi8>
  return
}

func.func @main() {
  call @body() : () -> ()
  // HOST-NEXT: -123456789012345678901234567890123456789012345678901234567890
  %wide = arith.constant -123456789012345678901234567890123456789012345678901234567890 : i200
  arey.print %wide : i200
  // HOST-NEXT: ( 0, -7, 1000000000000000000, -1000000000000000000000000000000000001 )
  %groups = arith.constant dense<[0, -7, 1000000000000000000, -1000000000000000000000000000000000001]> : vector<4xi128>
  arey.print %groups : vector<4xi128>
  // HOST-NEXT: 18446744073709551615
  %just_wide = arith.constant 18446744073709551615 : i65
  arey.print %just_wide : i65
  %rows = memref.alloca() : memref<1x1xvector<2xi1>>
  %row = arith.constant dense<[true, false]> : vector<2xi1>
  affine.store %row, %rows[0, 0] : memref<1x1xvector<2xi1>>
  // HOST-NEXT{LITERAL}: [[( 1, 0 )]]
  // HOST-NEXT: memref<1x1xvector<2xi1>>
  %unranked = memref.cast %rows : memref<1x1xvector<2xi1>> to memref<*xvector<2xi1>>
  arey.print %unranked : memref<*xvector<2xi1>>
  arey.print %unranked sizes : memref<*xvector<2xi1>>
  // HOST-NEXT: [(0.5,-1), (2,0)]
  %roots = memref.get_global @roots : memref<2xcomplex<f32>>
  arey.print %roots : memref<2xcomplex<f32>>
  // Output of both kinds stays in order.
  // HOST-NEXT: ( 1, 0 )
  // HOST-NEXT: end
  vector.print %row : vector<2xi1>
  arey.print_str "end"
  return
}
