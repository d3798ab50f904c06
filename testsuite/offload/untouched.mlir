// RUN: tahr run %s -O0 --target cuda-sim --remarks 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t
// RUN: tahr run %s -O3 --target cuda-sim | FileCheck %s

// Copies of whole buffers must not fault where the program leaves the buffer alone.

// So large that freeing it gives its pages back.
!large = memref<100000xi32>

func.func @unless_freed(%is_freed: i1) attributes {no_inline} {
  %one = arith.constant 1 : i32
  %A = memref.alloc() : !large
  scf.if %is_freed {
    memref.dealloc %A : !large
  } else {
    affine.store %one, %A[0] : !large
  }
  scf.if %is_freed {
  } else {
    // REMARK: [[@LINE+1]]:5: remark: loop offloaded
    affine.for %i = 1 to 8 {
      affine.store %one, %A[%i] : !large
    }
  }
  scf.if %is_freed {
  } else {
    %first = affine.load %A[0] : !large
    %last = affine.load %A[7] : !large
    %sum = arith.addi %first, %last : i32
    vector.print %sum : i32
    memref.dealloc %A : !large
  }
  return
}

memref.global "private" constant @table : memref<64xi32> = dense<3>

func.func @clamp(%A: memref<64xi32>) attributes {no_inline} {
  %zero = arith.constant 0 : i32
  // REMARK: [[@LINE+1]]:3: remark: loop offloaded
  affine.for %i = 0 to 64 {
    %x = affine.load %A[%i] : memref<64xi32>
    %is_negative = arith.cmpi slt, %x, %zero : i32
    scf.if %is_negative {
      affine.store %zero, %A[%i] : memref<64xi32>
    }
  }
  %x = affine.load %A[1] : memref<64xi32>
  vector.print %x : i32
  return
}

func.func @main() {
  %true = arith.constant true
  %false = arith.constant false
  call @unless_freed(%true) : (i1) -> ()
  // CHECK: 2
  call @unless_freed(%false) : (i1) -> ()
  %table = memref.get_global @table : memref<64xi32>
  // CHECK-NEXT: 3
  call @clamp(%table) : (memref<64xi32>) -> ()
  return
}
