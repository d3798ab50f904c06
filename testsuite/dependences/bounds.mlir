// RUN: tahr deps %s 2>&1 >/dev/null | FileCheck %s --implicit-check-not=warning:

func.func @bounds(%fixed: memref<8x8xf32>, %any: memref<?xf32>, %n: index, %x: f32, %v: vector<4xf32>) {
  %c0 = arith.constant 0 : index
  %size = memref.dim %any, %c0 : memref<?xf32>
  affine.for %i = 0 to 8 {
    // CHECK: :[[@LINE+1]]:5: warning: 'affine.store' runs past the end of dimension 1
    affine.store %x, %fixed[%i, %i + 1] : memref<8x8xf32>
    affine.if affine_set<(i) : (i - 1 >= 0)>(%i) {
      affine.store %x, %fixed[%i - 1, 0] : memref<8x8xf32>
    } else {
      // CHECK: :[[@LINE+1]]:7: warning: 'affine.store' falls below 0 in dimension 0
      affine.store %x, %fixed[%i - 1, 0] : memref<8x8xf32>
    }
    // CHECK: :[[@LINE+1]]:5: warning: 'affine.vector_store' runs past the end of dimension 1
    affine.vector_store %v, %fixed[%i, 5] : memref<8x8xf32>, vector<4xf32>
    vector.transfer_write %v, %fixed[%i, %i] : vector<4xf32>, memref<8x8xf32>
  }
  affine.for %i = 0 to %size {
    affine.store %x, %any[%i] : memref<?xf32>
    // CHECK: :[[@LINE+1]]:5: warning: 'affine.store' runs past the end of dimension 0
    affine.store %x, %any[%i + 1] : memref<?xf32>
  }
  // These are in bounds if the caller takes care.
  affine.for %i = 0 to %n {
    affine.store %x, %any[%i + 1] : memref<?xf32>
    affine.store %x, %fixed[%i, 0] : memref<8x8xf32>
  }
  return
}
