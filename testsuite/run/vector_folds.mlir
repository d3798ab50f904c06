// Each line is printed by ops that canonicalisation rewrites, and must be the same either way.
// RUN: tahr run %s -O0 | FileCheck %s --match-full-lines
// RUN: tahr run %s -O3 | FileCheck %s --match-full-lines
// RUN: tahr opt %s --canonicalize | tahr run - -O0 | FileCheck %s --match-full-lines

memref.global "private" @numbers : memref<8xi32> = dense<[0, 10, 20, 30, 40, 50, 60, 70]>

func.func @moves(%m: vector<2x4xi32>, %s: i32) {
  %new = vector.insert %s, %m[0, 3] : i32 into vector<2x4xi32>
  %turned = vector.transpose %new, [1, 0] : vector<2x4xi32> to vector<4x2xi32>
  %flat = vector.shape_cast %turned : vector<4x2xi32> to vector<8xi32>
  %even, %odd = vector.deinterleave %flat : vector<8xi32> -> vector<4xi32>
  %mixed = vector.shuffle %even, %odd [6, 3, 0] : vector<4xi32>, vector<4xi32>
  %a = vector.extract %mixed[0] : i32 from vector<3xi32>
  %b = vector.extract %mixed[1] : i32 from vector<3xi32>
  %list = vector.from_elements %a, %b, %s, %a, %a, %b : vector<2x3xi32>
  %0 = vector.transpose %list, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
  // CHECK: ( ( 7, 7 ), ( 9, 7 ), ( 9, 9 ) )
  vector.print %0 : vector<3x2xi32>

  %wide = vector.broadcast %m : vector<2x4xi32> to vector<3x2x4xi32>
  %1 = vector.extract_strided_slice %wide {offsets = [1, 1, 1], sizes = [2, 1, 2], strides = [1, 1, 1]}
    : vector<3x2x4xi32> to vector<2x1x2xi32>
  // CHECK-NEXT: ( ( ( 6, 7 ) ), ( ( 6, 7 ) ) )
  vector.print %1 : vector<2x1x2xi32>

  %words = arith.constant dense<65538> : vector<2xi32>
  %2 = vector.bitcast %words : vector<2xi32> to vector<4xi16>
  // CHECK-NEXT: ( 2, 1, 2, 1 )
  vector.print %2 : vector<4xi16>
  return
}

func.func @slice_of_mask(%bound: index) {
  %mask = vector.create_mask %bound : vector<8xi1>
  %0 = vector.extract_strided_slice %mask {offsets = [2], sizes = [4], strides = [1]} : vector<8xi1> to vector<4xi1>
  vector.print %0 : vector<4xi1>
  return
}

func.func @accesses(%m: memref<8xi32>, %mask: vector<4xi1>, %other: vector<4xi32>) {
  %c2 = arith.constant 2 : index
  %c6 = arith.constant 6 : index
  %pad = arith.constant -1 : i32
  %all = vector.constant_mask [4] : vector<4xi1>
  %step = arith.constant dense<[0, 1, 2, 3]> : vector<4xi32>
  %0 = vector.gather %m[%c2][%step], %mask, %other : memref<8xi32>, vector<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  // CHECK-NEXT: ( 20, 2, 3, 50 )
  vector.print %0 : vector<4xi32>
  vector.compressstore %m[%c2], %all, %other : memref<8xi32>, vector<4xi1>, vector<4xi32>
  %1 = vector.transfer_read %m[%c2], %pad, %all : memref<8xi32>, vector<4xi32>
  // CHECK-NEXT: ( 1, 2, 3, 4 )
  vector.print %1 : vector<4xi32>
  %2 = vector.mask %all { vector.transfer_read %m[%c6], %pad : memref<8xi32>, vector<4xi32> } : vector<4xi1> -> vector<4xi32>
  // CHECK-NEXT: ( 60, 70, -1, -1 )
  vector.print %2 : vector<4xi32>
  return
}

func.func @reductions(%v: vector<4xi32>, %mask: vector<4xi1>, %zero: vector<1xf32>) {
  %column = vector.shape_cast %v : vector<4xi32> to vector<4x1xi32>
  %lanes = vector.shape_cast %mask : vector<4xi1> to vector<4x1xi1>
  %0 = vector.mask %lanes { vector.multi_reduction <add>, %column, %v [1] : vector<4x1xi32> to vector<4xi32> }
    : vector<4x1xi1> -> vector<4xi32>
  // CHECK-NEXT: ( 2, 2, 3, 8 )
  vector.print %0 : vector<4xi32>
  %1 = vector.reduction <add>, %v : vector<4xi32> into i32
  %2 = vector.mask %mask { vector.reduction <add>, %v : vector<4xi32> into i32 } : vector<4xi1> -> i32
  // CHECK-NEXT: 10
  vector.print %1 : i32
  // CHECK-NEXT: 5
  vector.print %2 : i32
  %3 = vector.reduction <add>, %zero : vector<1xf32> into f32
  // CHECK-NEXT: 0
  vector.print %3 : f32
  return
}

func.func @main() {
  %m = arith.constant dense<[[1, 2, 3, 4], [5, 6, 7, 8]]> : vector<2x4xi32>
  %v = arith.constant dense<[1, 2, 3, 4]> : vector<4xi32>
  %mask = arith.constant dense<[true, false, false, true]> : vector<4xi1>
  %zero = arith.constant dense<-0.0> : vector<1xf32>
  %nine = arith.constant 9 : i32
  %five = arith.constant 5 : index
  %least = arith.constant -9223372036854775808 : index
  %numbers = memref.get_global @numbers : memref<8xi32>
  call @moves(%m, %nine) : (vector<2x4xi32>, i32) -> ()
  call @accesses(%numbers, %mask, %v) : (memref<8xi32>, vector<4xi1>, vector<4xi32>) -> ()
  call @reductions(%v, %mask, %zero) : (vector<4xi32>, vector<4xi1>, vector<1xf32>) -> ()
  // CHECK-NEXT: ( 1, 1, 1, 0 )
  call @slice_of_mask(%five) : (index) -> ()
  // CHECK-NEXT: ( 0, 0, 0, 0 )
  call @slice_of_mask(%least) : (index) -> ()
  return
}
