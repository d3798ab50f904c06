// Limits may be very large, and an axis of -1 is any.
// RUN: tahr opt %s --affine-loop-fusion=local-buf-threshold=4294967295 --affine-loop-tile=cache-size=4294967295 \
// RUN:   | FileCheck %s --check-prefix=TILED
// RUN: tahr opt %s --affine-loop-unroll='unroll-factor=-1 unroll-full-threshold=4294967295' | FileCheck %s --check-prefix=UNROLLED
// RUN: tahr opt %s --affine-super-vectorize='virtual-vector-size=4 test-fastest-varying=-1' | FileCheck %s --check-prefix=VECTOR

// TILED: step 256
// UNROLLED-COUNT-4: affine.store
// VECTOR: vector.transfer_write
func.func @column(%A: memref<4x4xf32>, %x: f32) {
  affine.for %i = 0 to 4 {
    affine.store %x, %A[%i, 0] : memref<4x4xf32>
  }
  return
}
