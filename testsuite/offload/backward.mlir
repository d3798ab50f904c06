// RUN: tahr run %s -O0 --target cuda-sim --remarks 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t
// RUN: tahr run %s -O3 --target cuda-sim | FileCheck %s

// A reversed view of ndarray comes like this: its address is that of its first element, and the others lie before it.

!any = memref<?xi32, strided<[?], offset: ?>>

func.func @number(%A: !any) attributes {no_inline} {
  // REMARK: [[@LINE+1]]:3: remark: loop offloaded
  affine.for %i = 0 to 64 {
    %x = arith.index_cast %i : index to i32
    affine.store %x, %A[%i] : !any
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c252 = arith.constant 252 : index
  %bytes = memref.alloc() : memref<256xi8>
  %all = memref.view %bytes[%c0][] : memref<256xi8> to memref<64xi32>
  %last = memref.view %bytes[%c252][] : memref<256xi8> to memref<1xi32>
  %reversed = memref.reinterpret_cast %last to offset: [0], sizes: [64], strides: [-1]
    : memref<1xi32> to memref<64xi32, strided<[-1]>>
  %any = memref.cast %reversed : memref<64xi32, strided<[-1]>> to !any
  call @number(%any) : (!any) -> ()
  %x = affine.load %all[1] : memref<64xi32>
  // CHECK: 62
  vector.print %x : i32
  memref.dealloc %bytes : memref<256xi8>
  return
}
