// RUN: tahr opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @constants
// CHECK-DAG: arith.constant dense<{{\[}}[1, 4], [2, 9], [3, 6]]> : vector<3x2xi32>
// CHECK-DAG: arith.constant dense<[6, 6, 1]> : vector<3xi32>
// CHECK-DAG: arith.constant dense<[1, 0, 2, 0, 3, 0]> : vector<6xi16>
// CHECK-DAG: arith.constant 5 : i32
// CHECK-NOT: vector.
func.func @constants() -> (vector<3x2xi32>, vector<3xi32>, vector<6xi16>, i32) {
  %m = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  %nine = arith.constant 9 : i32
  %changed = vector.insert %nine, %m[1, 1] : i32 into vector<2x3xi32>
  %0 = vector.transpose %changed, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
  %flat = vector.shape_cast %m : vector<2x3xi32> to vector<6xi32>
  %1 = vector.shuffle %flat, %flat [5, -1, 6] : vector<6xi32>, vector<6xi32>
  %row = vector.extract %m[0] : vector<3xi32> from vector<2x3xi32>
  %2 = vector.bitcast %row : vector<3xi32> to vector<6xi16>
  %3 = vector.extract %flat[4] : i32 from vector<6xi32>
  return %0, %1, %2, %3 : vector<3x2xi32>, vector<3xi32>, vector<6xi16>, i32
}

// A splat is folded at any size, and never expanded.
// CHECK-LABEL: @huge
// CHECK-DAG: arith.constant dense<257> : vector<1000000x500000xi16>
// CHECK-DAG: vector.insert
func.func @huge() -> (vector<1000000x500000xi16>, vector<1000000000000xi8>) {
  %one = arith.constant 1 : i8
  %two = arith.constant 2 : i8
  %ones = vector.broadcast %one : i8 to vector<1000000000000xi8>
  %square = vector.shape_cast %ones : vector<1000000000000xi8> to vector<1000000x1000000xi8>
  %0 = vector.bitcast %square : vector<1000000x1000000xi8> to vector<1000000x500000xi16>
  %1 = vector.insert %two, %ones[7] : i8 into vector<1000000000000xi8>
  return %0, %1 : vector<1000000x500000xi16>, vector<1000000000000xi8>
}

// CHECK-LABEL: @chain
// CHECK-NEXT: %[[X:.+]] = vector.extract %arg0[1, 2] : f32 from vector<2x4xf32>
// CHECK-NEXT: return %[[X]], %arg1
func.func @chain(%m: vector<2x4xf32>, %s: f32) -> (f32, f32) {
  %0 = vector.insert %s, %m[0, 3] : f32 into vector<2x4xf32>
  %1 = vector.transpose %0, [1, 0] : vector<2x4xf32> to vector<4x2xf32>
  %2 = vector.shape_cast %1 : vector<4x2xf32> to vector<8xf32>
  %3 = vector.extract_strided_slice %2 {offsets = [4], sizes = [4], strides = [1]} : vector<8xf32> to vector<4xf32>
  %4 = vector.broadcast %3 : vector<4xf32> to vector<3x4xf32>
  %5 = vector.extract %4[2, 1] : f32 from vector<3x4xf32>
  %6 = vector.extract %4[0, 2] : f32 from vector<3x4xf32>
  return %5, %6 : f32, f32
}

// An unknown index may be the one that is read, and a constant one outside the vector cannot become static.
// CHECK-LABEL: @indices
// CHECK-DAG: %[[POISON:.+]] = ub.poison : f32
// CHECK-DAG: %[[NEW:.+]] = vector.insert %arg1, %arg0 [%arg2]
// CHECK-DAG: %[[A:.+]] = vector.extract %[[NEW]][1]
// CHECK-DAG: %[[B:.+]] = vector.extract %arg0[%c4]
// CHECK: return %[[A]], %arg1, %[[B]], %[[POISON]]
func.func @indices(%v: vector<4xf32>, %s: f32, %i: index) -> (f32, f32, f32, f32) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %minus = arith.constant -1 : index
  %new = vector.insert %s, %v[%i] : f32 into vector<4xf32>
  %0 = vector.extract %new[%c1] : f32 from vector<4xf32>
  %1 = vector.extract %new[%i] : f32 from vector<4xf32>
  %2 = vector.extract %v[%c4] : f32 from vector<4xf32>
  %3 = vector.extract %v[%minus] : f32 from vector<4xf32>
  return %0, %1, %2, %3 : f32, f32, f32, f32
}

// CHECK-LABEL: @lists
// CHECK-NEXT: %[[LIST:.+]] = vector.from_elements %arg1, %arg2 : vector<2xf32>
// CHECK-NEXT: %[[SPLAT:.+]] = vector.broadcast %arg1 : f32 to vector<2xf32>
// CHECK-NEXT: %[[COLUMN:.+]] = vector.shape_cast %arg0 : vector<2xf32> to vector<2x1xf32>
// CHECK-NEXT: return %[[LIST]], %[[SPLAT]], %[[COLUMN]], %arg0
func.func @lists(%v: vector<2xf32>, %a: f32, %b: f32) -> (vector<2xf32>, vector<2xf32>, vector<2x1xf32>, vector<2xf32>) {
  %half = vector.insert %b, %v[1] : f32 into vector<2xf32>
  %0 = vector.insert %a, %half[0] : f32 into vector<2xf32>
  %1 = vector.from_elements %a, %a : vector<2xf32>
  %x = vector.extract %v[0] : f32 from vector<2xf32>
  %y = vector.extract %v[1] : f32 from vector<2xf32>
  %2 = vector.from_elements %x, %y : vector<2x1xf32>
  %all:2 = vector.to_elements %v : vector<2xf32>
  %3 = vector.from_elements %all#0, %all#1 : vector<2xf32>
  return %0, %1, %2, %3 : vector<2xf32>, vector<2xf32>, vector<2x1xf32>, vector<2xf32>
}

// CHECK-LABEL: @rearrangements
// CHECK-NEXT: %[[WIDE:.+]] = vector.broadcast %arg1 : vector<4xf32> to vector<3x2x4xf32>
// CHECK-NEXT: %[[PAIRS:.+]] = vector.interleave %arg2, %arg3
// CHECK-NEXT: return %arg0, %[[WIDE]], %[[PAIRS]], %arg3
func.func @rearrangements(%m: vector<2x3x4xf32>, %v: vector<4xf32>, %a: vector<2xf32>, %b: vector<2xf32>)
    -> (vector<2x3x4xf32>, vector<3x2x4xf32>, vector<4xf32>, vector<2xf32>) {
  %turned = vector.transpose %m, [2, 0, 1] : vector<2x3x4xf32> to vector<4x2x3xf32>
  %0 = vector.transpose %turned, [1, 2, 0] : vector<4x2x3xf32> to vector<2x3x4xf32>
  %rows = vector.broadcast %v : vector<4xf32> to vector<6x4xf32>
  %blocks = vector.shape_cast %rows : vector<6x4xf32> to vector<2x3x4xf32>
  %1 = vector.transpose %blocks, [1, 0, 2] : vector<2x3x4xf32> to vector<3x2x4xf32>
  %2 = vector.shuffle %a, %b [0, 2, 1, 3] : vector<2xf32>, vector<2xf32>
  %even, %3 = vector.deinterleave %2 : vector<4xf32> -> vector<2xf32>
  return %0, %1, %2, %3 : vector<2x3x4xf32>, vector<3x2x4xf32>, vector<4xf32>, vector<2xf32>
}

// CHECK-LABEL: @masks
// CHECK-DAG: %[[ALL:.+]] = arith.constant dense<true> : vector<[4]xi1>
// CHECK-DAG: %[[NONE:.+]] = arith.constant dense<false> : vector<4xi1>
// CHECK-DAG: %[[PART:.+]] = vector.constant_mask [2, 2] : vector<4x2xi1>
// CHECK-DAG: %[[ROW:.+]] = vector.create_mask %arg0 : vector<4xi1>
// CHECK-DAG: %[[SOME:.+]] = vector.create_mask %c4 : vector<[4]xi1>
// CHECK: return %[[PART]], %[[ROW]], %[[NONE]], %[[ALL]], %[[SOME]]
func.func @masks(%n: index) -> (vector<4x2xi1>, vector<4xi1>, vector<4xi1>, vector<[4]xi1>, vector<[4]xi1>) {
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %fixed = vector.create_mask %c4, %c2 : vector<2x4xi1>
  %0 = vector.transpose %fixed, [1, 0] : vector<2x4xi1> to vector<4x2xi1>
  %open = vector.create_mask %c2, %n : vector<3x4xi1>
  %1 = vector.extract %open[1] : vector<4xi1> from vector<3x4xi1>
  %2 = vector.extract %open[2] : vector<4xi1> from vector<3x4xi1>
  %scale = vector.vscale
  %lanes = arith.muli %scale, %c4 : index
  %3 = vector.create_mask %lanes : vector<[4]xi1>
  %4 = vector.create_mask %c4 : vector<[4]xi1>
  return %0, %1, %2, %3, %4 : vector<4x2xi1>, vector<4xi1>, vector<4xi1>, vector<[4]xi1>, vector<[4]xi1>
}

// The strided buffer keeps its masked load, since `vector.load` needs a stride of 1.
// CHECK-LABEL: @accesses
// CHECK:      %[[A:.+]] = vector.load %arg0[%arg2] {alignment = 8 : i64} : memref<8xf32>, vector<4xf32>
// CHECK-NEXT: %[[B:.+]] = vector.maskedload %arg1[%arg2]
// CHECK-NEXT: vector.maskedstore %arg0[%arg2], %arg4, %arg3
// CHECK-NEXT: return %[[A]], %[[B]], %arg3
func.func @accesses(%m: memref<8xf32>, %gaps: memref<8xf32, strided<[2]>>, %i: index, %v: vector<4xf32>, %k: vector<4xi1>)
    -> (vector<4xf32>, vector<4xf32>, vector<4xf32>) {
  %all = vector.constant_mask [4] : vector<4xi1>
  %none = vector.constant_mask [0] : vector<4xi1>
  %step = vector.step : vector<4xindex>
  %cast = memref.cast %m : memref<8xf32> to memref<?xf32>
  %0 = vector.maskedload %cast[%i], %all, %v {alignment = 8} : memref<?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  %1 = vector.maskedload %gaps[%i], %all, %v : memref<8xf32, strided<[2]>>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  %2 = vector.expandload %m[%i], %none, %v : memref<8xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.compressstore %m[%i], %none, %v : memref<8xf32>, vector<4xi1>, vector<4xf32>
  vector.scatter %m[%i][%step], %k, %v : memref<8xf32>, vector<4xindex>, vector<4xi1>, vector<4xf32>
  return %0, %1, %2 : vector<4xf32>, vector<4xf32>, vector<4xf32>
}

// CHECK-LABEL: @transfers
// CHECK:      vector.transfer_write %arg1, %arg0[%c4] {in_bounds = [true]} :
// CHECK-NEXT: vector.transfer_write %arg1, %arg0[%c5] :
// CHECK-NEXT: vector.transfer_write %arg2, %arg0[%c4] :
func.func @transfers(%m: memref<8xf32>, %v: vector<4xf32>, %w: vector<[4]xf32>) {
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %all = arith.constant dense<true> : vector<4xi1>
  vector.transfer_write %v, %m[%c4], %all : vector<4xf32>, memref<8xf32>
  vector.mask %all { vector.transfer_write %v, %m[%c5] : vector<4xf32>, memref<8xf32> } : vector<4xi1>
  vector.transfer_write %w, %m[%c4] : vector<[4]xf32>, memref<8xf32>
  return
}

// CHECK-LABEL: @tensors
// CHECK-NEXT: %[[NEW:.+]] = vector.transfer_write %arg1, %arg0[%arg2] {in_bounds = [true]}
// CHECK-NEXT: %[[MASKED:.+]] = vector.mask %arg4 { vector.transfer_read %[[NEW]]
// CHECK-NEXT: return %arg1, %[[MASKED]], %arg0
func.func @tensors(%t: tensor<?xf32>, %v: vector<4xf32>, %i: index, %s: f32, %k: vector<4xi1>)
    -> (vector<4xf32>, vector<4xf32>, tensor<?xf32>) {
  %old = vector.transfer_read %t[%i], %s : tensor<?xf32>, vector<4xf32>
  %twice = arith.addf %old, %old : vector<4xf32>
  %lost = vector.transfer_write %twice, %t[%i] : vector<4xf32>, tensor<?xf32>
  %new = vector.transfer_write %v, %lost[%i] {in_bounds = [true]} : vector<4xf32>, tensor<?xf32>
  %0 = vector.transfer_read %new[%i], %s : tensor<?xf32>, vector<4xf32>
  %1 = vector.mask %k { vector.transfer_read %new[%i], %s : tensor<?xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  %2 = vector.transfer_write %old, %t[%i] : vector<4xf32>, tensor<?xf32>
  return %0, %1, %2 : vector<4xf32>, vector<4xf32>, tensor<?xf32>
}

// A scalable dimension of size 1 may hold several elements.
// CHECK-LABEL: @reductions
// CHECK-NEXT: %[[X:.+]] = vector.extract %arg0[0]
// CHECK-NEXT: %[[MAX:.+]] = arith.maxsi %[[X]], %arg1
// CHECK-NEXT: %[[SET:.+]] = vector.extract %arg2[0]
// CHECK-NEXT: %[[A:.+]] = arith.select %[[SET]], %[[MAX]], %arg1
// CHECK-NEXT: %[[B:.+]] = vector.reduction <add>, %arg3
// CHECK-NEXT: %[[FLAT:.+]] = vector.shape_cast %arg4
// CHECK-NEXT: %[[C:.+]] = arith.muli %arg5, %[[FLAT]]
// CHECK-NEXT: return %[[A]], %[[B]], %[[C]]
func.func @reductions(%v: vector<1xi32>, %s: i32, %k: vector<1xi1>, %w: vector<[1]xi32>, %m: vector<4x1xi32>, %acc: vector<4xi32>)
    -> (i32, i32, vector<4xi32>) {
  %0 = vector.mask %k { vector.reduction <maxsi>, %v, %s : vector<1xi32> into i32 } : vector<1xi1> -> i32
  %1 = vector.reduction <add>, %w : vector<[1]xi32> into i32
  %2 = vector.multi_reduction <mul>, %m, %acc [1] : vector<4x1xi32> to vector<4xi32>
  return %0, %1, %2 : i32, i32, vector<4xi32>
}

#dot = {
  indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
  iterator_types = ["reduction"]
}

// Only integers may be summed in another order.
// CHECK-LABEL: @contractions
// CHECK:      %[[A:.+]] = vector.contract {{.*}} %arg0, %arg0, %arg1 :
// CHECK-NEXT: %[[DOT:.+]] = vector.contract {{.*}} %arg2, %arg2, %cst :
// CHECK-NEXT: %[[B:.+]] = arith.addf %arg3, %[[DOT]]
// CHECK-NEXT: return %[[A]], %[[B]]
func.func @contractions(%v: vector<4xi32>, %n: i32, %w: vector<4xf32>, %x: f32) -> (i32, f32) {
  %zero = arith.constant 0 : i32
  %zero_f = arith.constant 0.0 : f32
  %dot = vector.contract #dot %v, %v, %zero : vector<4xi32>, vector<4xi32> into i32
  %0 = arith.addi %n, %dot : i32
  %dot_f = vector.contract #dot %w, %w, %zero_f : vector<4xf32>, vector<4xf32> into f32
  %1 = arith.addf %x, %dot_f : f32
  return %0, %1 : i32, f32
}
