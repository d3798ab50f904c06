// RUN: tahr run %s -O0 --target cuda-sim --remarks 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t

// The box around both loops would have 256 times as many points as they have iterations.

func.func @main() {
  %A = memref.alloc() : memref<4096xindex>
  // REMARK: launch main_kernel: grid 256x1x1, block 256x1x1
  affine.for %tile = 0 to 4096 step 16 {
    affine.for %i = affine_map<(t) -> (t)>(%tile) to affine_map<(t) -> (t + 16)>(%tile) {
      affine.store %i, %A[%i] : memref<4096xindex>
    }
  }
  %x = affine.load %A[4093] : memref<4096xindex>
  // CHECK: 4093
  vector.print %x : index
  memref.dealloc %A : memref<4096xindex>
  return
}
