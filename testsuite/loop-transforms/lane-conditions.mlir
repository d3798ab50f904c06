// RUN: tahr run -O0 %s | FileCheck %s
// RUN: tahr opt %s --affine-super-vectorize=virtual-vector-size=4 --remarks --verify-diagnostics -o %t
// RUN: tahr run -O0 %t | FileCheck %s
// RUN: tahr run -O3 %t | FileCheck %s

// Lanes outside a branch neither load, store nor divide, and a branch with no lane does nothing.
func.func @branches(%A: memref<7xi32>, %B: memref<7xi32>, %zero: i32) {
  %sixty = arith.constant 60 : i32
  // expected-remark @+1 {{loop vectorised by 4}}
  affine.for %i = 0 to 7 {
    %value = affine.if affine_set<(i) : (i - 2 >= 0)>(%i) -> i32 {
      %before = affine.load %A[%i - 1] : memref<7xi32>
      %quotient = arith.divsi %sixty, %before : i32
      affine.yield %quotient : i32
    } else {
      affine.if affine_set<(i) : (i - 5 >= 0)>(%i) {
        %never = arith.divsi %sixty, %zero : i32
        affine.store %never, %B[%i] : memref<7xi32>
      }
      affine.yield %zero : i32
    }
    affine.if affine_set<(i) : ((i + 1) mod 3 - 1 >= 0)>(%i) {
      affine.store %value, %B[%i] : memref<7xi32>
    }
  }
  return
}

memref.global @A : memref<7xi32> = dense<[0, 1, 2, 3, 4, 5, 0]>
memref.global @B : memref<7xi32> = dense<-1>

// CHECK: ( 0, 0, -1, 30, 20, -1, 12 )
func.func @main() {
  %A = memref.get_global @A : memref<7xi32>
  %B = memref.get_global @B : memref<7xi32>
  %zero = affine.load %A[0] : memref<7xi32>
  call @branches(%A, %B, %zero) : (memref<7xi32>, memref<7xi32>, i32) -> ()
  %all = affine.vector_load %B[0] : memref<7xi32>, vector<7xi32>
  vector.print %all : vector<7xi32>
  return
}
