// RUN: tahr opt %s --affine-loop-fusion --remarks --verify-diagnostics --mlir-print-local-scope | FileCheck %s
// RUN: tahr opt %s --affine-loop-fusion=mode=producer | FileCheck %s --check-prefix=PRODUCER
// RUN: tahr opt %s --affine-loop-fusion='maximal fast-mem-space=3 local-buf-threshold=1' | FileCheck %s --check-prefix=MAXIMAL

// CHECK-LABEL: @elementwise
// CHECK: memref.alloc
// CHECK-NOT: memref.alloc
// CHECK: affine.for
// CHECK-NEXT: affine.for
// CHECK-NEXT: %[[A:.*]] = affine.load %arg0
// CHECK-NEXT: %[[SQUARE:.*]] = arith.mulf %[[A]], %[[A]]
// CHECK-NEXT: %[[SUM:.*]] = arith.addf %[[SQUARE]], %arg1
// CHECK-NEXT: affine.store %[[SUM]]
// CHECK-NEXT: }
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @elementwise(%A: memref<?x?xf32>, %x: f32) -> memref<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %A, %c0 : memref<?x?xf32>
  %m = memref.dim %A, %c1 : memref<?x?xf32>
  %T = memref.alloc(%n, %m) : memref<?x?xf32>
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %m {
      %a = affine.load %A[%i, %j] : memref<?x?xf32>
      %square = arith.mulf %a, %a : f32
      affine.store %square, %T[%i, %j] : memref<?x?xf32>
    }
  }
  %rows = memref.dim %T, %c0 : memref<?x?xf32>
  %columns = memref.dim %A, %c1 : memref<?x?xf32>
  %B = memref.alloc(%rows, %columns) : memref<?x?xf32>
  // expected-remark @+1 {{loop fused with an earlier one}}
  affine.for %i = 0 to %rows {
    // expected-remark @+1 {{loop fused with an earlier one}}
    affine.for %j = 0 to %columns {
      %t = affine.load %T[%i, %j] : memref<?x?xf32>
      %sum = arith.addf %t, %x : f32
      affine.store %sum, %B[%i, %j] : memref<?x?xf32>
    }
  }
  memref.dealloc %T : memref<?x?xf32>
  return %B : memref<?x?xf32>
}

// Only the copy for arguments that overlap keeps the temporary.
// CHECK-LABEL: @arguments
// CHECK-NOT: memref.alloc
// CHECK: scf.if
// CHECK-NEXT: affine.for
// CHECK-NEXT: %[[A:.*]] = affine.load %arg0
// CHECK-NEXT: affine.store %[[A]], %arg1
// CHECK-NEXT: }
// CHECK-NEXT: } else {
// CHECK-NEXT: memref.alloc
// CHECK: memref.dealloc
// CHECK-NEXT: }
func.func @arguments(%A: memref<?xf32>, %B: memref<?xf32>, %n: index) {
  %T = memref.alloc(%n) : memref<?xf32>
  affine.for %i = 0 to %n {
    %a = affine.load %A[%i] : memref<?xf32>
    affine.store %a, %T[%i] : memref<?xf32>
  }
  // expected-remark @+1 {{loop fused with an earlier one, behind 1 run-time overlap test}}
  affine.for %i = 0 to %n {
    %t = affine.load %T[%i] : memref<?xf32>
    affine.store %t, %B[%i] : memref<?xf32>
  }
  memref.dealloc %T : memref<?xf32>
  return
}

// CHECK-LABEL: @transposed
// CHECK-NEXT: affine.for %[[I:.*]] = 0 to 9 {
// CHECK-NEXT: affine.for %[[J:.*]] = 0 to 7 {
// CHECK-NEXT: affine.load %arg0[%[[J]], %[[I]]]
func.func @transposed(%A: memref<7x9xf32> {llvm.noalias}, %B: memref<9x7xf32>) {
  %T = memref.alloc() : memref<7x9xf32>
  affine.for %i = 0 to 7 {
    affine.for %j = 0 to 9 {
      %a = affine.load %A[%i, %j] : memref<7x9xf32>
      affine.store %a, %T[%i, %j] : memref<7x9xf32>
    }
  }
  // expected-remark @+1 {{loop fused with its producer, which it recomputes}}
  affine.for %i = 0 to 9 {
    affine.for %j = 0 to 7 {
      %t = affine.load %T[%j, %i] : memref<7x9xf32>
      affine.store %t, %B[%i, %j] : memref<9x7xf32>
    }
  }
  return
}

// The consumer runs one round behind, unless it may do the producer's work three times.
// CHECK-LABEL: @stencil
// CHECK: affine.for %[[I:.*]] = 2 to 100 {
// CHECK-NEXT: affine.apply affine_map<(d0) -> (d0 - 1)>(%[[I]])
// CHECK-NOT: affine.for
// MAXIMAL-LABEL: @stencil
// MAXIMAL-NEXT: affine.for {{.*}} = 1 to 99 {
// MAXIMAL-COUNT-3: math.exp
func.func @stencil(%A: memref<100xf32> {llvm.noalias}, %B: memref<100xf32>) {
  %T = memref.alloc() : memref<100xf32>
  affine.for %i = 0 to 100 {
    %a = affine.load %A[%i] : memref<100xf32>
    %e = math.exp %a : f32
    affine.store %e, %T[%i] : memref<100xf32>
  }
  // expected-remark @+1 {{loop fused with an earlier one}}
  affine.for %i = 1 to 99 {
    %left = affine.load %T[%i - 1] : memref<100xf32>
    %middle = affine.load %T[%i] : memref<100xf32>
    %right = affine.load %T[%i + 1] : memref<100xf32>
    %sides = arith.addf %left, %right : f32
    %all = arith.addf %sides, %middle : f32
    affine.store %all, %B[%i] : memref<100xf32>
  }
  return
}

// CHECK-LABEL: @one_row
// CHECK-NEXT: memref.alloc() : memref<1x16xf32>
// MAXIMAL-LABEL: @one_row
// MAXIMAL-NEXT: memref.alloc() : memref<1x16xf32, 3>
func.func @one_row(%B: memref<?x16xf32>, %n: index, %x: f32) {
  %T = memref.alloc(%n) : memref<?x16xf32>
  affine.for %i = 0 to %n {
    affine.for %j = 0 to 16 {
      affine.store %x, %T[%i, %j] : memref<?x16xf32>
    }
    %first = affine.load %B[%i, 0] : memref<?x16xf32>
    affine.store %first, %T[%i, 0] : memref<?x16xf32>
  }
  // expected-remark @+1 {{loop fused with an earlier one}}
  affine.for %i = 0 to %n {
    // expected-remark @+1 {{loop not fused: it would have to overtake an op between the loops}}
    affine.for %j = 0 to 16 {
      %t = affine.load %T[%i, 15 - %j] : memref<?x16xf32>
      affine.store %t, %B[%i, %j] : memref<?x16xf32>
    }
  }
  return
}

// CHECK-LABEL: @siblings
// CHECK-NEXT: affine.for {{.*}} iter_args({{.*}}) -> (f32, f32) {
// CHECK-NOT: affine.for
// PRODUCER-LABEL: @siblings
// PRODUCER-COUNT-2: iter_args({{.*}}) -> (f32) {
func.func @siblings(%A: memref<?xf32>, %n: index, %x: f32) -> (f32, f32) {
  %sum = affine.for %i = 0 to %n iter_args(%so_far = %x) -> f32 {
    %a = affine.load %A[%i] : memref<?xf32>
    %next = arith.addf %so_far, %a : f32
    affine.yield %next : f32
  }
  %half = arith.mulf %sum, %x : f32
  // expected-remark @+1 {{loop fused with an earlier one}}
  %product = affine.for %i = 0 to %n iter_args(%so_far = %x) -> f32 {
    %a = affine.load %A[%i] : memref<?xf32>
    %next = arith.mulf %so_far, %a : f32
    affine.yield %next : f32
  }
  return %half, %product : f32, f32
}

// CHECK-LABEL: @mirrored
// CHECK-COUNT-2: affine.for
func.func @mirrored(%A: memref<?xf32> {llvm.noalias}, %B: memref<?xf32>, %n: index, %x: f32) {
  affine.for %i = 0 to %n {
    affine.store %x, %A[%i] : memref<?xf32>
  }
  // expected-remark-re @+1 {{loop not fused: {{.*flow.*store.*load}}}}
  affine.for %i = 0 to %n {
    %a = affine.load %A[symbol(%n) - 1 - %i] : memref<?xf32>
    affine.store %a, %B[%i] : memref<?xf32>
  }
  return
}

func.func private @unknown()

// CHECK-LABEL: @call_between
// CHECK-COUNT-2: affine.for
func.func @call_between(%A: memref<8xf32>, %x: f32) {
  affine.for %i = 0 to 8 {
    affine.store %x, %A[%i] : memref<8xf32>
  }
  func.call @unknown() : () -> ()
  // expected-remark-re @+1 {{loop not fused: it would have to overtake {{.*}} 'func.call' at}}
  affine.for %i = 0 to 8 {
    %a = affine.load %A[%i] : memref<8xf32>
    vector.print %a : f32
  }
  return
}
