// RUN: tahr run %s -O0 | FileCheck %s --match-full-lines
// RUN: tahr run %s -O3 | FileCheck %s --match-full-lines
// RUN: tahr opt %s --convert-vector-to-llvm | tahr run - -O0 | FileCheck %s --match-full-lines

#product = {
  indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
  iterator_types = ["parallel", "parallel", "reduction"]
}
#rows = {
  indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
  iterator_types = ["parallel", "reduction"]
}
#largest = {
  indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> ()>],
  iterator_types = ["reduction", "reduction"],
  kind = #vector.kind<maxsi>
}

func.func @order(%v: vector<4xf32>, %mask: vector<4xi1>, %one: f32) {
  // In order, the first 1 is lost in 1e8 and the second is not.
  // CHECK: 1
  %sum = vector.reduction <add>, %v : vector<4xf32> into f32
  vector.print %sum : f32
  // CHECK-NEXT: 1
  %square = vector.shape_cast %v : vector<4xf32> to vector<2x2xf32>
  %all = vector.multi_reduction <add>, %square, %one [0, 1] : vector<2x2xf32> to f32
  vector.print %all : f32
  // Only a negative lane is set, so the lanes that are not must count for less than it.
  // CHECK-NEXT: -1e+08
  %most = vector.mask %mask { vector.reduction <maximumf>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  vector.print %most : f32
  return
}

func.func @floats(%a: vector<2x3xf32>, %x: vector<3xf32>, %y: vector<2xf32>, %mask: vector<2x3xi1>) {
  // CHECK-NEXT: ( ( 114, 132 ), ( 232, 277 ) )
  %b = vector.transpose %a, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  %column = vector.shape_cast %y : vector<2xf32> to vector<2x1xf32>
  %start = vector.broadcast %column : vector<2x1xf32> to vector<2x2xf32>
  %c = vector.contract #product %a, %b, %start : vector<2x3xf32>, vector<3x2xf32> into vector<2x2xf32>
  vector.print %c : vector<2x2xf32>
  // CHECK-NEXT: ( 104, 210 )
  %some = vector.mask %mask { vector.contract #rows %a, %x, %y : vector<2x3xf32>, vector<3xf32> into vector<2xf32> } : vector<2x3xi1> -> vector<2xf32>
  vector.print %some : vector<2xf32>
  // CHECK-NEXT: ( ( 101, 2, 103 ), ( 4, 405, 6 ) )
  %outer = vector.mask %mask { vector.outerproduct %y, %x, %a : vector<2xf32>, vector<3xf32> } : vector<2x3xi1> -> vector<2x3xf32>
  vector.print %outer : vector<2x3xf32>
  // CHECK-NEXT: ( ( 2, 6, 12 ), ( 20, 30, 42 ) )
  %fused = vector.fma %a, %a, %a : vector<2x3xf32>
  vector.print %fused : vector<2x3xf32>
  // CHECK-NEXT: ( 4, 20, 18 )
  %columns = vector.multi_reduction <mul>, %a, %x [0] : vector<2x3xf32> to vector<3xf32>
  vector.print %columns : vector<3xf32>
  return
}

func.func @integers(%m: vector<2x2xi8>, %start: vector<2xi8>, %zero: i32) {
  // The factors are widened first.
  // CHECK-NEXT: 10000
  %most = vector.contract #largest %m, %m, %zero : vector<2x2xi8>, vector<2x2xi8> into i32
  vector.print %most : i32
  // CHECK-NEXT: ( ( -100, -98 ), ( 3, 7 ) )
  // CHECK-NEXT: ( -98, 7 )
  %sums:2 = vector.scan <add>, %m, %start {inclusive = true, reduction_dim = 1} : vector<2x2xi8>, vector<2xi8>
  vector.print %sums#0 : vector<2x2xi8>
  vector.print %sums#1 : vector<2xi8>
  // CHECK-NEXT: ( ( 10, 20 ), ( -90, 22 ) )
  %lagging:2 = vector.scan <add>, %m, %start {inclusive = false, reduction_dim = 0} : vector<2x2xi8>, vector<2xi8>
  vector.print %lagging#0 : vector<2x2xi8>
  // CHECK-NEXT: 2
  // CHECK-NEXT: -100
  %row = vector.extract %m[0] : vector<2xi8> from vector<2x2xi8>
  %unsigned = vector.reduction <minui>, %row : vector<2xi8> into i8
  %signed = vector.reduction <minsi>, %row, %unsigned : vector<2xi8> into i8
  vector.print %unsigned : i8
  vector.print %signed : i8
  return
}

func.func @main() {
  %v = arith.constant dense<[1.0e8, 1.0, -1.0e8, 1.0]> : vector<4xf32>
  %third = arith.constant dense<[false, false, true, false]> : vector<4xi1>
  %one = arith.constant 1.0 : f32
  call @order(%v, %third, %one) : (vector<4xf32>, vector<4xi1>, f32) -> ()
  %a = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : vector<2x3xf32>
  %x = arith.constant dense<[1.0, 2.0, 1.0]> : vector<3xf32>
  %y = arith.constant dense<[100.0, 200.0]> : vector<2xf32>
  %mask = arith.constant dense<[[true, false, true], [false, true, false]]> : vector<2x3xi1>
  call @floats(%a, %x, %y, %mask) : (vector<2x3xf32>, vector<3xf32>, vector<2xf32>, vector<2x3xi1>) -> ()
  %m = arith.constant dense<[[-100, 2], [3, 4]]> : vector<2x2xi8>
  %start = arith.constant dense<[10, 20]> : vector<2xi8>
  %zero = arith.constant 0 : i32
  call @integers(%m, %start, %zero) : (vector<2x2xi8>, vector<2xi8>, i32) -> ()
  return
}
