// The checks are what MLIR 22 prints.
// RUN: tahr opt %s | FileCheck %s
// RUN: tahr opt %s | tahr opt | FileCheck %s
// RUN: tahr opt %s --mlir-print-op-generic | tahr opt | FileCheck %s

// CHECK: #map = affine_map<(d0, d1) -> (d0, d1)>
// CHECK: #map1 = affine_map<(d0, d1) -> (d1)>
// CHECK: #map2 = affine_map<(d0, d1) -> (d0)>
// CHECK: #map3 = affine_map<(d0, d1) -> (d1, 0, d0)>

// CHECK-LABEL: func.func @elements(
// CHECK-NEXT: %0 = vector.extract %arg3[1, %arg5] : f32 from vector<2x4xf32>
// CHECK-NEXT: %1 = vector.extract %arg3[-1] : vector<4xf32> from vector<2x4xf32>
// CHECK-NEXT: %2 = vector.extract %arg1[] : f32 from vector<f32>
// CHECK-NEXT: %3 = vector.insert %arg2, %arg3 [%arg5] : vector<4xf32> into vector<2x4xf32>
// CHECK-NEXT: %4:4 = vector.to_elements %arg2 : vector<4xf32>
// CHECK-NEXT: %5 = vector.from_elements %4#3, %arg0 : vector<2x1xf32>
// CHECK-NEXT: %6 = vector.extract_strided_slice %arg3 {offsets = [1], sizes = [1], strides = [1]} : vector<2x4xf32> to vector<1x4xf32>
// CHECK-NEXT: %7 = vector.insert_strided_slice %arg2, %arg3 {offsets = [1, 0], strides = [1]} : vector<4xf32> into vector<2x4xf32>
// CHECK-NEXT: %8 = vector.scalable.extract %arg4[4] : vector<4xf32> from vector<[8]xf32>
// CHECK-NEXT: %9 = vector.scalable.insert %arg2, %arg4[0] : vector<4xf32> into vector<[8]xf32>
func.func @elements(%s: f32, %z: vector<f32>, %a: vector<4xf32>, %m: vector<2x4xf32>, %w: vector<[8]xf32>, %i: index) {
  %0 = vector.extract %m[1, %i] : f32 from vector<2x4xf32>
  %1 = vector.extract %m[-1] : vector<4xf32> from vector<2x4xf32>
  %2 = vector.extract %z[] : f32 from vector<f32>
  %3 = vector.insert %a, %m[%i] : vector<4xf32> into vector<2x4xf32>
  %4:4 = vector.to_elements %a : vector<4xf32>
  %5 = vector.from_elements %4#3, %s : vector<2x1xf32>
  %6 = vector.extract_strided_slice %m {offsets = [1], sizes = [1], strides = [1]} : vector<2x4xf32> to vector<1x4xf32>
  %7 = vector.insert_strided_slice %a, %m {offsets = [1, 0], strides = [1]} : vector<4xf32> into vector<2x4xf32>
  %8 = vector.scalable.extract %w[4] : vector<4xf32> from vector<[8]xf32>
  %9 = vector.scalable.insert %a, %w[0] : vector<4xf32> into vector<[8]xf32>
  return
}

// CHECK-LABEL: func.func @rearrange(
// CHECK-NEXT: %0 = vector.broadcast %arg0 : f32 to vector<2x[4]xf32>
// CHECK-NEXT: %1 = vector.shuffle %arg2, %arg2 [7, -1, 0] : vector<4xf32>, vector<4xf32>
// CHECK-NEXT: %2 = vector.shuffle %arg1, %arg1 [1, 0] : vector<f32>, vector<f32>
// CHECK-NEXT: %3 = vector.interleave %arg1, %arg1 : vector<f32> -> vector<2xf32>
// CHECK-NEXT: %res1, %res2 = vector.deinterleave %arg3 : vector<2x[4]xf32> -> vector<2x[2]xf32>
// CHECK-NEXT: %4 = vector.shape_cast %arg3 : vector<2x[4]xf32> to vector<[8]xf32>
// CHECK-NEXT: %5 = vector.bitcast %arg2 : vector<4xf32> to vector<16xi8>
// CHECK-NEXT: %6 = vector.transpose %arg3, [1, 0] : vector<2x[4]xf32> to vector<[4]x2xf32>
func.func @rearrange(%s: f32, %z: vector<f32>, %a: vector<4xf32>, %m: vector<2x[4]xf32>) {
  %0 = vector.broadcast %s : f32 to vector<2x[4]xf32>
  %1 = vector.shuffle %a, %a [7, -1, 0] : vector<4xf32>, vector<4xf32>
  %2 = vector.shuffle %z, %z [1, 0] : vector<f32>, vector<f32>
  %3 = vector.interleave %z, %z : vector<f32> -> vector<2xf32>
  %4, %5 = vector.deinterleave %m : vector<2x[4]xf32> -> vector<2x[2]xf32>
  %6 = vector.shape_cast %m : vector<2x[4]xf32> to vector<[8]xf32>
  %7 = vector.bitcast %a : vector<4xf32> to vector<16xi8>
  %8 = vector.transpose %m, [1, 0] : vector<2x[4]xf32> to vector<[4]x2xf32>
  return
}

// CHECK-LABEL: func.func @compute(
// CHECK-NEXT: %0 = vector.reduction <add>, %arg1, %arg0 fastmath<reassoc> : vector<4xf32> into f32
// CHECK-NEXT: %1 = vector.reduction <maxnumf>, %arg1 : vector<4xf32> into f32
// CHECK-NEXT: %2 = vector.multi_reduction <mul>, %arg3, %arg1 [0] : vector<2x4xf32> to vector<4xf32>
// CHECK-NEXT: %dest, %accumulated_value = vector.scan <add>, %arg3, %arg2 {inclusive = true, reduction_dim = 1 : i64} : vector<2x4xf32>, vector<2xf32>
// CHECK-NEXT: %3 = vector.fma %arg1, %arg1, %arg1 : vector<4xf32>
// CHECK-NEXT: %4 = vector.outerproduct %arg1, %arg0 : vector<4xf32>, f32
// CHECK-NEXT: %5 = vector.outerproduct %arg2, %arg1, %arg3 {kind = #vector.kind<minimumf>} : vector<2xf32>, vector<4xf32>
// CHECK-NEXT: %6 = vector.contract {indexing_maps = [#map, #map1, #map2], iterator_types = ["parallel", "reduction"], kind = #vector.kind<add>} %arg3, %arg1, %arg2 {note} : vector<2x4xf32>, vector<4xf32> into vector<2xf32>
// CHECK-NEXT: %7 = vector.step : vector<[4]xindex>
// CHECK-NEXT: %vscale = vector.vscale
// CHECK-NEXT: vector.print %arg1 : vector<4xf32>
// CHECK-NEXT: vector.print %arg0 : f32 punctuation <comma>
// CHECK-NEXT: vector.print punctuation <close>
// CHECK-NEXT: vector.print str "done\0A"
func.func @compute(%s: f32, %a: vector<4xf32>, %b: vector<2xf32>, %m: vector<2x4xf32>) {
  %0 = vector.reduction <add>, %a, %s fastmath<reassoc> : vector<4xf32> into f32
  %1 = vector.reduction <maxnumf>, %a : vector<4xf32> into f32
  %2 = vector.multi_reduction <mul>, %m, %a [0] : vector<2x4xf32> to vector<4xf32>
  %3:2 = vector.scan <add>, %m, %b {inclusive = true, reduction_dim = 1} : vector<2x4xf32>, vector<2xf32>
  %4 = vector.fma %a, %a, %a : vector<4xf32>
  %5 = vector.outerproduct %a, %s : vector<4xf32>, f32
  %6 = vector.outerproduct %b, %a, %m {kind = #vector.kind<minimumf>} : vector<2xf32>, vector<4xf32>
  %7 = vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
    iterator_types = ["parallel", "reduction"]} %m, %a, %b {note} : vector<2x4xf32>, vector<4xf32> into vector<2xf32>
  %8 = vector.step : vector<[4]xindex>
  %9 = vector.vscale
  vector.print %a : vector<4xf32>
  vector.print %s : f32 punctuation <comma>
  vector.print punctuation <close>
  vector.print str "done\n"
  return
}

// CHECK-LABEL: func.func @memory(
// CHECK-NEXT: %0 = vector.load %arg0[%arg3] {alignment = 16 : i64, nontemporal = true} : memref<?xf32>, vector<4xf32>
// CHECK-NEXT: vector.store %0, %arg0[%arg3] : memref<?xf32>, vector<4xf32>
// CHECK-NEXT: %1 = vector.maskedload %arg0[%arg3], %arg4, %0 : memref<?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
// CHECK-NEXT: vector.maskedstore %arg0[%arg3], %arg4, %0 : memref<?xf32>, vector<4xi1>, vector<4xf32>
// CHECK-NEXT: %2 = vector.expandload %arg0[%arg3], %arg4, %0 : memref<?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
// CHECK-NEXT: vector.compressstore %arg0[%arg3], %arg4, %0 : memref<?xf32>, vector<4xi1>, vector<4xf32>
// CHECK-NEXT: %3 = vector.gather %arg0[%arg3] [%arg5], %arg4, %0 : memref<?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
// CHECK-NEXT: %4 = vector.scatter %arg1[%arg3] [%arg5], %arg4, %0 : tensor<?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> -> tensor<?xf32>
// CHECK-NEXT: %5 = vector.type_cast %arg2 : memref<2x4xf32> to memref<2xvector<4xf32>>
func.func @memory(%m: memref<?xf32>, %t: tensor<?xf32>, %q: memref<2x4xf32>, %i: index, %k: vector<4xi1>, %x: vector<4xi32>) {
  %a = vector.load %m[%i] {alignment = 16, nontemporal = true} : memref<?xf32>, vector<4xf32>
  vector.store %a, %m[%i] : memref<?xf32>, vector<4xf32>
  %0 = vector.maskedload %m[%i], %k, %a : memref<?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.maskedstore %m[%i], %k, %a : memref<?xf32>, vector<4xi1>, vector<4xf32>
  %1 = vector.expandload %m[%i], %k, %a : memref<?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.compressstore %m[%i], %k, %a : memref<?xf32>, vector<4xi1>, vector<4xf32>
  %2 = vector.gather %m[%i][%x], %k, %a : memref<?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  %3 = vector.scatter %t[%i][%x], %k, %a : tensor<?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> -> tensor<?xf32>
  %4 = vector.type_cast %q : memref<2x4xf32> to memref<2xvector<4xf32>>
  return
}

// CHECK-LABEL: func.func @transfers(
// CHECK-NEXT: %0 = vector.create_mask %arg3, %arg3 : vector<4x2xi1>
// CHECK-NEXT: %1 = vector.constant_mask [3] : vector<4xi1>
// CHECK-NEXT: %2 = vector.transfer_read %arg0[%arg3, %arg3], %arg4 : memref<?x?xf32>, vector<4xf32>
// CHECK-NEXT: %3 = vector.transfer_read %arg0[%arg3, %arg3], %arg4, %0 {permutation_map = #map3} : memref<?x?xf32>, vector<2x3x4xf32>
// CHECK-NEXT: %4 = vector.transfer_read %arg2[], %arg4 : memref<f32>, vector<f32>
// CHECK-NEXT: %5 = vector.transfer_write %2, %arg1[%arg3, %arg3], %1 {in_bounds = [true]} : vector<4xf32>, tensor<?x?xf32>
// CHECK-NEXT: %6 = vector.mask %1, %2 { vector.transfer_read %arg0[%arg3, %arg3], %arg4 : memref<?x?xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
// CHECK-NEXT: vector.mask %1 { vector.transfer_write %2, %arg0[%arg3, %arg3] : vector<4xf32>, memref<?x?xf32> } {note} : vector<4xi1>
// CHECK-NEXT: vector.mask %1 { vector.yield } : vector<4xi1>
func.func @transfers(%m: memref<?x?xf32>, %t: tensor<?x?xf32>, %z: memref<f32>, %i: index, %s: f32) {
  %k = vector.create_mask %i, %i : vector<4x2xi1>
  %c = vector.constant_mask [3] : vector<4xi1>
  %0 = vector.transfer_read %m[%i, %i], %s {in_bounds = [false]} : memref<?x?xf32>, vector<4xf32>
  %1 = vector.transfer_read %m[%i, %i], %s, %k {permutation_map = affine_map<(i, j) -> (j, 0, i)>} : memref<?x?xf32>, vector<2x3x4xf32>
  %2 = vector.transfer_read %z[], %s : memref<f32>, vector<f32>
  %3 = vector.transfer_write %0, %t[%i, %i], %c {in_bounds = [true]} : vector<4xf32>, tensor<?x?xf32>
  %4 = vector.mask %c, %0 { vector.transfer_read %m[%i, %i], %s : memref<?x?xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  vector.mask %c { vector.transfer_write %0, %m[%i, %i] : vector<4xf32>, memref<?x?xf32> } {note} : vector<4xi1>
  vector.mask %c {} : vector<4xi1>
  return
}
