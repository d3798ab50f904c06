// The checks are what MLIR 22 prints.
// RUN: tahr opt %s | FileCheck %s
// RUN: tahr opt %s | tahr opt | FileCheck %s
// RUN: tahr opt %s --mlir-print-op-generic | tahr opt | FileCheck %s

func.func @loops(%n: index, %x: i32) {
  affine.for %i = -3 to %n step 2 {} {tag}
  %0 = affine.for %i = max affine_map<(d0)[s0] -> (d0, s0)>(%n)[%n] to min affine_map<(d0) -> (d0)>(%n)
      iter_args(%a = %x) -> i32 { affine.yield %a : i32 }
  affine.parallel () = () to () {}
  affine.for %k = 0 to 4 {
    %1 = affine.parallel (%i, %j) = (max(0, %k, symbol(%n)), %k) to (min(%k + 1, 4), 7) step (2, 1)
        reduce ("addi") -> i32 { affine.yield %x : i32 } {tag}
  }
  return
}

func.func @conditions(%n: index, %x: i32) {
  affine.if affine_set<(d0) : (d0 == 2)>(%n) {}
  %0 = affine.if affine_set<(d0)[s0] : (d0 >= s0)>(%n)[%n] -> i32 { affine.yield %x : i32 }
    else { affine.yield %x : i32 } {tag}
  return
}

func.func @values(%n: index) {
  %0 = affine.apply affine_map<(d0)[s0] -> (d0 floordiv s0)>(%n)[%n] {tag}
  %1 = affine.min affine_map<(d0)[s0] -> (d0, s0)>(%n)[%0]
  %2 = affine.max affine_map<() -> (1, 2)>()
  %3:3 = affine.delinearize_index %n into (%0, 4) : index, index, index
  %4 = affine.linearize_index disjoint [%n, %1] by (2, %2) : index
  %5 = affine.linearize_index [%n, %1] by (4) {tag} : index
  return
}

func.func @accesses(%n: index, %m: memref<?x?xf32>, %cell: memref<f32>, %tag: memref<1xi32>) {
  affine.for %i = 0 to 8 {
    %0 = affine.load %m[%i * 2 - 1, symbol(%n) + %i] {tag} : memref<?x?xf32>
    affine.store %0, %cell[] : memref<f32>
    %1 = affine.vector_load %m[%i, 0] : memref<?x?xf32>, vector<4xf32>
    affine.vector_store %1, %m[%i mod 3, %n] : memref<?x?xf32>, vector<4xf32>
    affine.prefetch %m[%i, %i], write, locality<2>, instr : memref<?x?xf32>
    affine.dma_start %m[%i, 0], %m[0, %i], %tag[0], %n, %n, %n : memref<?x?xf32>, memref<?x?xf32>, memref<1xi32>
    affine.dma_wait %tag[%i], %n : memref<1xi32>
  }
  return
}

// Whatever follows from symbols alone is a symbol, wherever it stands.
func.func @symbols(%n: index, %m: memref<?xf32>) {
  affine.for %i = 0 to 8 {
    %zero = arith.constant 0 : index
    %square = arith.muli %n, %n : index
    %size = memref.dim %m, %i : memref<?xf32>
    %local = memref.alloc(%square) : memref<?xf32>
    %local_size = memref.dim %local, %zero : memref<?xf32>
    affine.for %j = %square to %size {}
    affine.for %j = %zero to %local_size {}
  }
  return
}

// CHECK:      #map = affine_map<(d0)[s0] -> (d0, s0)>
// CHECK-NEXT: #map1 = affine_map<(d0) -> (d0)>
// CHECK-NEXT: #map2 = affine_map<(d0)[s0] -> (d0 floordiv s0)>
// CHECK-NEXT: #map3 = affine_map<() -> (1, 2)>
// CHECK-NEXT: #set = affine_set<(d0) : (d0 - 2 == 0)>
// CHECK-NEXT: #set1 = affine_set<(d0)[s0] : (d0 - s0 >= 0)>
// CHECK-NEXT: module {
// CHECK-NEXT:   func.func @loops(%arg0: index, %arg1: i32) {
// CHECK-NEXT:     affine.for %arg2 = -3 to %arg0 step 2 {
// CHECK-NEXT:     } {tag}
// CHECK-NEXT:     %0 = affine.for %arg2 = max #map(%arg0)[%arg0] to #map1(%arg0) iter_args(%arg3 = %arg1) -> (i32) {
// CHECK-NEXT:       affine.yield %arg3 : i32
// CHECK-NEXT:     }
// CHECK-NEXT:     affine.parallel () = () to () {
// CHECK-NEXT:     }
// CHECK-NEXT:     affine.for %arg2 = 0 to 4 {
// CHECK-NEXT:       %1 = affine.parallel (%arg3, %arg4) = (max(0, %arg2, symbol(%arg0)), %arg2) to (min(%arg2 + 1, 4), 7) step (2, 1) reduce ("addi") -> (i32) {
// CHECK-NEXT:         affine.yield %arg1 : i32
// CHECK-NEXT:       } {tag}
// CHECK-NEXT:     }
// CHECK-NEXT:     return
// CHECK-NEXT:   }
// CHECK-NEXT:   func.func @conditions(%arg0: index, %arg1: i32) {
// CHECK-NEXT:     affine.if #set(%arg0) {
// CHECK-NEXT:     }
// CHECK-NEXT:     %0 = affine.if #set1(%arg0)[%arg0] -> i32 {
// CHECK-NEXT:       affine.yield %arg1 : i32
// CHECK-NEXT:     } else {
// CHECK-NEXT:       affine.yield %arg1 : i32
// CHECK-NEXT:     } {tag}
// CHECK-NEXT:     return
// CHECK-NEXT:   }
// CHECK-NEXT:   func.func @values(%arg0: index) {
// CHECK-NEXT:     %0 = affine.apply #map2(%arg0)[%arg0] {tag}
// CHECK-NEXT:     %1 = affine.min #map(%arg0)[%0]
// CHECK-NEXT:     %2 = affine.max #map3()
// CHECK-NEXT:     %3:3 = affine.delinearize_index %arg0 into (%0, 4) : index, index, index
// CHECK-NEXT:     %4 = affine.linearize_index disjoint [%arg0, %1] by (2, %2) : index
// CHECK-NEXT:     %5 = affine.linearize_index [%arg0, %1] by (4) {tag} : index
// CHECK-NEXT:     return
// CHECK-NEXT:   }
// CHECK-NEXT:   func.func @accesses(%arg0: index, %arg1: memref<?x?xf32>, %arg2: memref<f32>, %arg3: memref<1xi32>) {
// CHECK-NEXT:     affine.for %arg4 = 0 to 8 {
// CHECK-NEXT:       %0 = affine.load %arg1[%arg4 * 2 - 1, %arg4 + symbol(%arg0)] {tag} : memref<?x?xf32>
// CHECK-NEXT:       affine.store %0, %arg2[] : memref<f32>
// CHECK-NEXT:       %1 = affine.vector_load %arg1[%arg4, 0] : memref<?x?xf32>, vector<4xf32>
// CHECK-NEXT:       affine.vector_store %1, %arg1[%arg4 mod 3, %arg0] : memref<?x?xf32>, vector<4xf32>
// CHECK-NEXT:       affine.prefetch %arg1[%arg4, %arg4], write, locality<2>, instr : memref<?x?xf32>
// CHECK-NEXT:       affine.dma_start %arg1[%arg4, 0], %arg1[0, %arg4], %arg3[0], %arg0, %arg0, %arg0 : memref<?x?xf32>, memref<?x?xf32>, memref<1xi32>
// CHECK-NEXT:       affine.dma_wait %arg3[%arg4], %arg0 : memref<1xi32>
// CHECK-NEXT:     }
// CHECK-NEXT:     return
// CHECK-NEXT:   }
// CHECK-NEXT:   func.func @symbols(%arg0: index, %arg1: memref<?xf32>) {
// CHECK-NEXT:     affine.for %arg2 = 0 to 8 {
// CHECK-NEXT:       %c0 = arith.constant 0 : index
// CHECK-NEXT:       %0 = arith.muli %arg0, %arg0 : index
// CHECK-NEXT:       %dim = memref.dim %arg1, %arg2 : memref<?xf32>
// CHECK-NEXT:       %alloc = memref.alloc(%0) : memref<?xf32>
// CHECK-NEXT:       %dim_0 = memref.dim %alloc, %c0 : memref<?xf32>
// CHECK-NEXT:       affine.for %arg3 = %0 to %dim {
// CHECK-NEXT:       }
// CHECK-NEXT:       affine.for %arg3 = %c0 to %dim_0 {
// CHECK-NEXT:       }
// CHECK-NEXT:     }
// CHECK-NEXT:     return
// CHECK-NEXT:   }
// CHECK-NEXT: }
