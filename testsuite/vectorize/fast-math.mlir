// RUN: tahr run %s | FileCheck %s --check-prefix=ORDERED
// RUN: tahr run %s --fast-math=nnan,ninf | FileCheck %s --check-prefix=ORDERED
// RUN: tahr run %s --fast-math --remarks --max-vector-bits 128 2>&1 | FileCheck %s

// In order, each 1.0 is lost against 2^24. In 32 lanes none is, since they meet it last.
// ORDERED: {{^0$}}
// CHECK:   remark: loop vectorised: width 4, 8 accumulators
// CHECK:   {{^1024$}}
memref.global @ones : memref<1024xf32> = dense<1.0>

func.func @main() {
  %ones = memref.get_global @ones : memref<1024xf32>
  %big = arith.constant 16777216.0 : f32
  %sum = affine.for %i = 0 to 1024 iter_args(%so_far = %big) -> f32 {
    %v = affine.load %ones[%i] : memref<1024xf32>
    %next = arith.addf %so_far, %v : f32
    affine.yield %next : f32
  }
  %gained = arith.subf %sum, %big : f32
  vector.print %gained : f32
  return
}
