// REQUIRES: x86_64
// RUN: tahr build %s --triple x86_64-linux-gnu --emit clif -o - | FileCheck %s

// The loop is guarded and tested at the bottom. Each vector is loaded at a constant offset and used at once.
// CHECK-LABEL: function %sum_relu(
// CHECK:       brif
// CHECK:       load.f32x4 notrap [[ADDRESS:v[0-9]+]]{{$}}
// CHECK:       icmp sgt
// CHECK-NOT:   load
// CHECK:       fadd
// CHECK-NEXT:  load.f32x4 notrap [[ADDRESS]]+16
// CHECK:       icmp sgt
// CHECK-NOT:   const.{{[fi]}}32x4
// CHECK:       fadd
// CHECK:       icmp
// CHECK-NEXT:  brif
func.func @sum_relu(%x: memref<?xf32>, %n: index) -> vector<4xf32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %zero = arith.constant dense<0.0> : vector<4xf32>
  %sums:2 = scf.for %i = %c0 to %n step %c8 iter_args(%even = %zero, %odd = %zero) -> (vector<4xf32>, vector<4xf32>) {
    %0 = vector.load %x[%i] : memref<?xf32>, vector<4xf32>
    %1 = arith.maximumf %0, %zero : vector<4xf32>
    %2 = arith.addf %even, %1 : vector<4xf32>
    %j = arith.addi %i, %c4 : index
    %3 = vector.load %x[%j] : memref<?xf32>, vector<4xf32>
    %4 = arith.maximumf %3, %zero : vector<4xf32>
    %5 = arith.addf %odd, %4 : vector<4xf32>
    scf.yield %2, %5 : vector<4xf32>, vector<4xf32>
  }
  %sum = arith.addf %sums#0, %sums#1 : vector<4xf32>
  return %sum : vector<4xf32>
}

// Neighbours in a stencil share one address, and the row's part of it and the constant are made outside the loop.
// CHECK-LABEL: function %stencil(
// CHECK-DAG:   imul
// CHECK-DAG:   f64const
// CHECK:       {{^}}block{{[0-9]+}}(v{{[0-9]+}}: i64):
// CHECK-NOT:   {{imul |f64const}}
// CHECK:       load.f64 notrap [[ADDRESS:v[0-9]+]]-800
// CHECK-NEXT:  load.f64 notrap [[ADDRESS]]-8
// CHECK-NOT:   {{imul |f64const}}
// CHECK:       brif
func.func @stencil(%grid: memref<100x100xf64>, %row: index) {
  %half = arith.constant 0.5 : f64
  affine.for %j = 1 to 99 {
    %above = affine.load %grid[symbol(%row) - 1, %j] : memref<100x100xf64>
    %left = affine.load %grid[symbol(%row), %j - 1] : memref<100x100xf64>
    %sum = arith.addf %above, %left : f64
    %mean = arith.mulf %sum, %half : f64
    affine.store %mean, %grid[symbol(%row), %j] : memref<100x100xf64>
  }
  return
}
