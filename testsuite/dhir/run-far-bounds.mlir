// RUN: tahr run %s -O0 --system-config %S/Inputs/free.json --remarks 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t
// RUN: tahr run %s -O3 --system-config %S/Inputs/free.json | FileCheck %s

// A bound may lie so far off that a fraction of the distance to it cannot be computed.

func.func @count(%A: memref<100xi64>, %first: index, %limit: index, %size: index) attributes {no_inline} {
  %one = arith.constant 1 : i64
  // REMARK: [[@LINE+1]]:3: remark: loop split among 3 nodes
  affine.for %i = %first to min affine_map<()[a, b] -> (a, b)>()[%limit, %size] {
    %old = affine.load %A[%i] : memref<100xi64>
    %new = arith.addi %old, %one : i64
    affine.store %new, %A[%i] : memref<100xi64>
  }
  return
}

func.func @main() {
  %c10 = arith.constant 10 : index
  %c100 = arith.constant 100 : index
  %largest = arith.constant 9223372036854775807 : index
  %least = arith.constant -9223372036854775807 : index
  %zero = arith.constant 0 : i64
  %A = memref.alloc() : memref<100xi64>
  affine.for %i = 0 to 100 {
    affine.store %zero, %A[%i] : memref<100xi64>
  }
  call @count(%A, %largest, %c100, %c100) : (memref<100xi64>, index, index, index) -> ()
  call @count(%A, %c10, %least, %c100) : (memref<100xi64>, index, index, index) -> ()
  call @count(%A, %c10, %largest, %c100) : (memref<100xi64>, index, index, index) -> ()
  %sum = affine.for %i = 0 to 100 iter_args(%so_far = %zero) -> i64 {
    %x = affine.load %A[%i] : memref<100xi64>
    %more = arith.addi %so_far, %x : i64
    affine.yield %more : i64
  }
  // CHECK: {{^}}90{{$}}
  vector.print %sum : i64
  memref.dealloc %A : memref<100xi64>
  return
}
