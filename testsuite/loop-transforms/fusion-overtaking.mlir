// RUN: tahr run -O0 %s | FileCheck %s
// RUN: tahr opt %s --affine-loop-fusion --remarks --verify-diagnostics -o %t
// RUN: tahr run -O0 %t | FileCheck %s

// The store between the loops can follow them both, unless %C overlaps what they touch.
func.func @between(%A: memref<4xi32>, %B: memref<4xi32>, %C: memref<4xi32>, %x: i32) {
  affine.for %i = 0 to 4 {
    affine.store %x, %A[%i] : memref<4xi32>
  }
  %nine = arith.constant 9 : i32
  affine.store %nine, %C[2] : memref<4xi32>
  // expected-remark @+1 {{loop fused with an earlier one, behind 3 run-time overlap tests}}
  affine.for %i = 0 to 4 {
    %a = affine.load %A[%i] : memref<4xi32>
    affine.store %a, %B[%i] : memref<4xi32>
  }
  %all = affine.vector_load %B[0] : memref<4xi32>, vector<4xi32>
  vector.print %all : vector<4xi32>
  return
}

// The temporary is freed between the loops, and moves into both branches of the test.
func.func @freed(%A: memref<4xi32>, %B: memref<4xi32>, %C: memref<4xi32>, %x: i32) {
  %T = memref.alloc() : memref<4xi32>
  affine.for %i = 0 to 4 {
    %a = affine.load %A[%i] : memref<4xi32>
    affine.store %a, %T[%i] : memref<4xi32>
  }
  // expected-remark @+1 {{loop fused with an earlier one, behind}}
  affine.for %i = 0 to 4 {
    %t = affine.load %T[%i] : memref<4xi32>
    %twice = arith.addi %t, %t : i32
    affine.store %twice, %B[%i] : memref<4xi32>
  }
  memref.dealloc %T : memref<4xi32>
  affine.store %x, %C[2] : memref<4xi32>
  // expected-remark @+1 {{loop fused with an earlier one, behind}}
  affine.for %i = 0 to 4 {
    %b = affine.load %B[%i] : memref<4xi32>
    %square = arith.muli %b, %b : i32
    affine.store %square, %B[%i] : memref<4xi32>
  }
  %all = affine.vector_load %B[0] : memref<4xi32>, vector<4xi32>
  vector.print %all : vector<4xi32>
  return
}

func.func @main() {
  %A = memref.alloca() : memref<4xi32>
  %B = memref.alloca() : memref<4xi32>
  %C = memref.alloca() : memref<4xi32>
  %one = arith.constant 1 : i32
  // CHECK: ( 1, 1, 1, 1 )
  call @between(%A, %B, %C, %one) : (memref<4xi32>, memref<4xi32>, memref<4xi32>, i32) -> ()
  // CHECK-NEXT: ( 1, 1, 9, 1 )
  call @between(%A, %B, %A, %one) : (memref<4xi32>, memref<4xi32>, memref<4xi32>, i32) -> ()
  // CHECK-NEXT: ( 1, 1, 1, 1 )
  call @between(%A, %B, %B, %one) : (memref<4xi32>, memref<4xi32>, memref<4xi32>, i32) -> ()
  // CHECK-NEXT: ( 4, 4, 4, 4 )
  call @freed(%A, %B, %C, %one) : (memref<4xi32>, memref<4xi32>, memref<4xi32>, i32) -> ()
  // CHECK-NEXT: ( 4, 4, 1, 4 )
  call @freed(%A, %B, %B, %one) : (memref<4xi32>, memref<4xi32>, memref<4xi32>, i32) -> ()
  return
}
