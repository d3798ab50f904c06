// RUN: tahr run %s -O0 | FileCheck %s --match-full-lines
// RUN: tahr run %s -O3 | FileCheck %s --match-full-lines
// RUN: tahr opt %s --convert-vector-to-llvm | tahr run - -O0 | FileCheck %s --match-full-lines

memref.global "private" @table : memref<3x4xi32> = dense<[[0, 1, 2, 3], [10, 11, 12, 13], [20, 21, 22, 23]]>

func.func @reads(%m: memref<?x?xi32>, %one: index, %two: index, %mask: vector<2x3xi1>, %off: vector<1xi1>) {
  %pad = arith.constant -1 : i32
  // CHECK: ( ( 12, 13, -1 ), ( 22, 23, -1 ), ( -1, -1, -1 ) )
  %corner = vector.transfer_read %m[%one, %two], %pad : memref<?x?xi32>, vector<3x3xi32>
  vector.print %corner : vector<3x3xi32>
  // The mask is in the memref's order, and not the vector's.
  // CHECK-NEXT: ( ( 11, -1 ), ( -1, 22 ), ( 13, -1 ) )
  %turned = vector.transfer_read %m[%one, %one], %pad, %mask {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<?x?xi32>, vector<3x2xi32>
  vector.print %turned : vector<3x2xi32>
  // CHECK-NEXT: ( ( 12, 12 ), ( 22, 22 ), ( -1, -1 ) )
  %column = vector.transfer_read %m[%one, %two], %pad {permutation_map = affine_map<(i, j) -> (i, 0)>, in_bounds = [false, true]} : memref<?x?xi32>, vector<3x2xi32>
  vector.print %column : vector<3x2xi32>
  // CHECK-NEXT: ( -1, -1 )
  %nothing = vector.transfer_read %m[%one, %two], %pad, %off {permutation_map = affine_map<(i, j) -> (0)>, in_bounds = [true]} : memref<?x?xi32>, vector<2xi32>
  vector.print %nothing : vector<2xi32>
  // CHECK-NEXT: ( 21 )
  %point = vector.transfer_read %m[%two, %one], %pad : memref<?x?xi32>, vector<i32>
  vector.print %point : vector<i32>
  // CHECK-NEXT: ( ( 12, 7, -1 ), ( 7, 23, 7 ) )
  %sevens = arith.constant dense<7> : vector<2x3xi32>
  %filled = vector.mask %mask, %sevens { vector.transfer_read %m[%one, %two], %pad : memref<?x?xi32>, vector<2x3xi32> } : vector<2x3xi1> -> vector<2x3xi32>
  vector.print %filled : vector<2x3xi32>
  // CHECK-NEXT: ( ( 11, 12, 13 ), ( 21, 22, 23 ) )
  // CHECK-NEXT: ( ( 11, 7, 13 ), ( 7, 22, 7 ) )
  %block = vector.load %m[%one, %one] : memref<?x?xi32>, vector<2x3xi32>
  %some = vector.maskedload %m[%one, %one], %mask, %sevens : memref<?x?xi32>, vector<2x3xi1>, vector<2x3xi32> into vector<2x3xi32>
  vector.print %block : vector<2x3xi32>
  vector.print %some : vector<2x3xi32>
  // CHECK-NEXT: ( ( 10, 7, 13 ), ( 7, 21, 7 ) )
  %offsets = arith.constant dense<[[-1, 1000, 2], [1000, 4, 1000]]> : vector<2x3xi16>
  %gathered = vector.gather %m[%one, %one][%offsets], %mask, %sevens : memref<?x?xi32>, vector<2x3xi16>, vector<2x3xi1>, vector<2x3xi32> into vector<2x3xi32>
  vector.print %gathered : vector<2x3xi32>
  return
}

func.func @strided(%m: memref<3xi32, strided<[?], offset: ?>>, %one: index, %mask: vector<3xi1>) {
  %pad = arith.constant -1 : i32
  %sevens = arith.constant dense<7> : vector<3xi32>
  // CHECK-NEXT: ( 11, 21, -1 )
  %rest = vector.transfer_read %m[%one], %pad : memref<3xi32, strided<[?], offset: ?>>, vector<3xi32>
  vector.print %rest : vector<3xi32>
  // CHECK-NEXT: ( 21, 7, 1 )
  %offsets = arith.constant dense<[1, 0, -1]> : vector<3xi32>
  %gathered = vector.gather %m[%one][%offsets], %mask, %sevens : memref<3xi32, strided<[?], offset: ?>>, vector<3xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  vector.print %gathered : vector<3xi32>
  return
}

func.func @show(%m: memref<3x4xi32>) {
  %whole = vector.type_cast %m : memref<3x4xi32> to memref<vector<3x4xi32>>
  %v = memref.load %whole[] : memref<vector<3x4xi32>>
  vector.print %v : vector<3x4xi32>
  return
}

func.func @writes(%m: memref<3x4xi32>, %zero: index, %two: index, %mask: vector<3xi1>) {
  %block = arith.constant dense<[[-1, -2], [-3, -4], [-5, -6]]> : vector<3x2xi32>
  %row = arith.constant dense<[7, 8, 9]> : vector<3xi32>
  // CHECK-NEXT: ( ( 0, 1, 2, 3 ), ( 10, 11, 12, 13 ), ( 20, 21, -1, -3 ) )
  vector.transfer_write %block, %m[%two, %two] {permutation_map = affine_map<(i, j) -> (j, i)>} : vector<3x2xi32>, memref<3x4xi32>
  call @show(%m) : (memref<3x4xi32>) -> ()
  // CHECK-NEXT: ( ( 7, 1, 2, 3 ), ( 10, 11, 12, 13 ), ( 9, 21, -1, -3 ) )
  vector.mask %mask { vector.transfer_write %row, %m[%zero, %zero] {permutation_map = affine_map<(i, j) -> (i)>} : vector<3xi32>, memref<3x4xi32> } : vector<3xi1>
  call @show(%m) : (memref<3x4xi32>) -> ()
  // CHECK-NEXT: ( ( 7, 1, 7, 9 ), ( 9, 11, 12, 7 ), ( 7, 21, 9, -3 ) )
  %offsets = arith.constant dense<[7, 5, 4]> : vector<3xindex>
  vector.compressstore %m[%zero, %two], %mask, %row : memref<3x4xi32>, vector<3xi1>, vector<3xi32>
  vector.scatter %m[%zero, %zero][%offsets], %mask, %row : memref<3x4xi32>, vector<3xindex>, vector<3xi1>, vector<3xi32>
  vector.maskedstore %m[%two, %zero], %mask, %row : memref<3x4xi32>, vector<3xi1>, vector<3xi32>
  call @show(%m) : (memref<3x4xi32>) -> ()
  // CHECK-NEXT: ( 7, 8, 1 )
  %spread = vector.expandload %m[%zero, %zero], %mask, %row : memref<3x4xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  vector.print %spread : vector<3xi32>
  return
}

func.func @vectors(%m: memref<3xvector<4xi32>>, %one: index) {
  %pad = arith.constant dense<-1> : vector<4xi32>
  // CHECK-NEXT: ( ( 9, 11, 12, 7 ), ( 7, 21, 9, -3 ) )
  %rows = vector.transfer_read %m[%one], %pad {in_bounds = [true]} : memref<3xvector<4xi32>>, vector<2x4xi32>
  vector.print %rows : vector<2x4xi32>
  // CHECK-NEXT: ( -1, -1, -1, -1 )
  vector.store %pad, %m[%one] : memref<3xvector<4xi32>>, vector<4xi32>
  %row = vector.load %m[%one] : memref<3xvector<4xi32>>, vector<4xi32>
  vector.print %row : vector<4xi32>
  // CHECK-NEXT: ( ( -1, -1, -1, -1 ), ( 9, 11, 12, 7 ), ( -1, -1, -1, -1 ) )
  %two = arith.addi %one, %one : index
  vector.transfer_write %rows, %m[%two] : vector<2x4xi32>, memref<3xvector<4xi32>>
  %rest = vector.transfer_read %m[%one], %pad : memref<3xvector<4xi32>>, vector<3x4xi32>
  vector.print %rest : vector<3x4xi32>
  return
}

func.func @main() {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %mask = arith.constant dense<[[true, false, true], [false, true, false]]> : vector<2x3xi1>
  %ends = arith.constant dense<[true, false, true]> : vector<3xi1>
  %off = arith.constant dense<false> : vector<1xi1>
  %table = memref.get_global @table : memref<3x4xi32>
  %m = memref.alloca() {alignment = 64} : memref<3x4xi32>
  memref.copy %table, %m : memref<3x4xi32> to memref<3x4xi32>
  %any = memref.cast %m : memref<3x4xi32> to memref<?x?xi32>
  call @reads(%any, %one, %two, %mask, %off) : (memref<?x?xi32>, index, index, vector<2x3xi1>, vector<1xi1>) -> ()
  %column = memref.subview %m[0, 1] [3, 1] [1, 1] : memref<3x4xi32> to memref<3xi32, strided<[4], offset: 1>>
  %loose = memref.cast %column : memref<3xi32, strided<[4], offset: 1>> to memref<3xi32, strided<[?], offset: ?>>
  call @strided(%loose, %one, %ends) : (memref<3xi32, strided<[?], offset: ?>>, index, vector<3xi1>) -> ()
  call @writes(%m, %zero, %two, %ends) : (memref<3x4xi32>, index, index, vector<3xi1>) -> ()
  %rows = vector.type_cast %m : memref<3x4xi32> to memref<3xvector<4xi32>>
  call @vectors(%rows, %one) : (memref<3xvector<4xi32>>, index) -> ()
  return
}
