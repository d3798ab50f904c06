// RUN: tahr run %s -O0 | FileCheck %s --match-full-lines
// RUN: tahr run %s -O3 | FileCheck %s --match-full-lines
// RUN: tahr opt %s --convert-vector-to-llvm | tahr run - -O0 | FileCheck %s --match-full-lines

func.func @shapes(%m: vector<2x3xi32>, %point: vector<i32>) {
  // CHECK: ( ( 1, 4 ), ( 2, 5 ), ( 3, 6 ) )
  %turned = vector.transpose %m, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
  vector.print %turned : vector<3x2xi32>
  // CHECK-NEXT: ( ( 1, 4, 2 ), ( 5, 3, 6 ) )
  %recut = vector.shape_cast %turned : vector<3x2xi32> to vector<2x3xi32>
  vector.print %recut : vector<2x3xi32>
  // CHECK-NEXT: ( 1, 4, 2, 5, 3, 6 )
  %flat = vector.shape_cast %turned : vector<3x2xi32> to vector<6xi32>
  vector.print %flat : vector<6xi32>
  // CHECK-NEXT: ( ( ( 2, 2 ), ( 5, 5 ) ), ( ( 2, 2 ), ( 5, 5 ) ) )
  %column = vector.extract_strided_slice %m {offsets = [0, 1], sizes = [2, 1], strides = [1, 1]} : vector<2x3xi32> to vector<2x1xi32>
  %stretched = vector.broadcast %column : vector<2x1xi32> to vector<2x2x2xi32>
  vector.print %stretched : vector<2x2x2xi32>
  // CHECK-NEXT: ( ( 1, 2, 3 ), ( 4, 9, 9 ) )
  %nines = vector.broadcast %point : vector<i32> to vector<2xi32>
  %patched = vector.insert_strided_slice %nines, %m {offsets = [1, 1], strides = [1]} : vector<2xi32> into vector<2x3xi32>
  vector.print %patched : vector<2x3xi32>
  // CHECK-NEXT: ( 6, 9, 1, 9 )
  %picked = vector.shuffle %nines, %flat [7, 0, 2, 1] : vector<2xi32>, vector<6xi32>
  vector.print %picked : vector<4xi32>
  // CHECK-NEXT: ( ( 5, 3, 6 ), ( 1, 2, 3 ) )
  %rows = vector.shuffle %m, %recut [3, 0] : vector<2x3xi32>, vector<2x3xi32>
  vector.print %rows : vector<2x3xi32>
  // CHECK-NEXT: ( ( 1, 5, 2, 3, 3, 6 ), ( 4, 1, 5, 2, 6, 3 ) )
  // CHECK-NEXT: ( ( 5, 3, 6 ), ( 1, 2, 3 ) )
  %woven = vector.interleave %m, %rows : vector<2x3xi32> -> vector<2x6xi32>
  %even, %odd = vector.deinterleave %woven : vector<2x6xi32> -> vector<2x3xi32>
  vector.print %woven : vector<2x6xi32>
  vector.print %odd : vector<2x3xi32>
  // CHECK-NEXT: ( 9, 9 )
  %pair = vector.interleave %point, %point : vector<i32> -> vector<2xi32>
  vector.print %pair : vector<2xi32>
  // CHECK-NEXT: ( ( 2, 0 ), ( 5, 0 ) )
  %halves = vector.bitcast %column : vector<2x1xi32> to vector<2x2xi16>
  vector.print %halves : vector<2x2xi16>
  return
}

func.func @positions(%m: vector<2x3xi32>, %one: index, %two: index) {
  // CHECK-NEXT: ( 4, 5, 6 )
  // CHECK-NEXT: 6
  %row = vector.extract %m[%one] : vector<3xi32> from vector<2x3xi32>
  %last = vector.extract %m[%one, %two] : i32 from vector<2x3xi32>
  vector.print %row : vector<3xi32>
  vector.print %last : i32
  // CHECK-NEXT: ( ( 1, 2, 6 ), ( 4, 6, 6 ) )
  %first = vector.insert %last, %m[0, %two] : i32 into vector<2x3xi32>
  %second = vector.insert %last, %first[%one, %one] : i32 into vector<2x3xi32>
  vector.print %second : vector<2x3xi32>
  // CHECK-NEXT: ( ( 6, 1 ), ( 3, 3 ) )
  %e:6 = vector.to_elements %m : vector<2x3xi32>
  %built = vector.from_elements %e#5, %e#0, %e#2, %e#2 : vector<2x2xi32>
  vector.print %built : vector<2x2xi32>
  // CHECK-NEXT: ( 0, 1, 2, 3, 4 )
  %steps = vector.step : vector<5xindex>
  vector.print %steps : vector<5xindex>
  return
}

func.func @masks(%one: index, %two: index, %huge: index, %negative: index) {
  // CHECK-NEXT: ( ( 1, 1, 0 ), ( 0, 0, 0 ) )
  %corner = vector.create_mask %one, %two : vector<2x3xi1>
  vector.print %corner : vector<2x3xi1>
  // Neither bound fits in 32 bits.
  // CHECK-NEXT: ( 1, 1, 1 )
  // CHECK-NEXT: ( 0, 0, 0 )
  %all = vector.create_mask %huge : vector<3xi1>
  %none = vector.create_mask %negative : vector<3xi1>
  vector.print %all : vector<3xi1>
  vector.print %none : vector<3xi1>
  // CHECK-NEXT: ( 1 )
  %point = vector.create_mask %two : vector<i1>
  vector.print %point : vector<i1>
  // CHECK-NEXT: ( ( 1, 0 ), ( 1, 0 ), ( 0, 0 ) )
  %known = vector.constant_mask [2, 1] : vector<3x2xi1>
  vector.print %known : vector<3x2xi1>
  return
}

func.func @main() {
  %m = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  %point = arith.constant dense<9> : vector<i32>
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %huge = arith.constant 4294967296 : index
  %negative = arith.constant -4294967295 : index
  call @shapes(%m, %point) : (vector<2x3xi32>, vector<i32>) -> ()
  call @positions(%m, %one, %two) : (vector<2x3xi32>, index, index) -> ()
  call @masks(%one, %two, %huge, %negative) : (index, index, index, index) -> ()
  return
}
