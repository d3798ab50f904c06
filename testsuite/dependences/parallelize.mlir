// RUN: tahr opt %s --affine-parallelize=parallel-reductions --remarks --verify-diagnostics | FileCheck %s
// RUN: tahr opt %s --affine-parallelize=max-nested=1 | FileCheck %s --check-prefix=ONE

// One test serves both loops, and the copy stays as it was.
// CHECK-LABEL: func @matmul
// CHECK: scf.if
// CHECK-NEXT: affine.parallel
// CHECK-NEXT: affine.parallel
// CHECK-NEXT: affine.for
// CHECK: } else {
// CHECK-COUNT-3: affine.for
// CHECK-NOT: scf.if
// ONE-LABEL: func @matmul
// ONE: affine.parallel
// ONE-NEXT: affine.for
func.func @matmul(%A: memref<?x?xf32>, %B: memref<?x?xf32>, %C: memref<?x?xf32>, %n: index) {
  // expected-remark @+1 {{loop parallelised, behind 2 run-time overlap tests}}
  affine.for %i = 0 to %n {
    // expected-remark @+1 {{loop parallelised}}
    affine.for %j = 0 to %n {
      // expected-remark-re @+1 {{loop not parallelised: a flow dependence from the affine.store to %arg2 at {{.*}} to the affine.load of %arg2 at {{.*}}, with distance (1..)}}
      affine.for %k = 0 to %n {
        %left = affine.load %A[%i, %k] : memref<?x?xf32>
        %right = affine.load %B[%k, %j] : memref<?x?xf32>
        %term = arith.mulf %left, %right : f32
        %old = affine.load %C[%i, %j] : memref<?x?xf32>
        %new = arith.addf %old, %term : f32
        affine.store %new, %C[%i, %j] : memref<?x?xf32>
      }
    }
  }
  return
}

// CHECK-LABEL: func @shift
// CHECK-NEXT: affine.for
func.func @shift(%A: memref<?xf32>) {
  // expected-remark @+1 {{loop not parallelised: an anti dependence}}
  affine.for %i = 0 to 7 {
    %a = affine.load %A[%i + 1] : memref<?xf32>
    affine.store %a, %A[%i] : memref<?xf32>
  }
  return
}

// CHECK-LABEL: func @bounds
// CHECK-NEXT: affine.parallel (%{{.*}}) = (max(0, symbol(%arg1) - 8)) to (min(symbol(%arg1), 64)) step (2)
func.func @bounds(%A: memref<?xf32>, %n: index) {
  // expected-remark @+1 {{loop parallelised}}
  affine.for %i = max affine_map<()[n] -> (0, n - 8)>()[%n] to min affine_map<()[n] -> (n, 64)>()[%n] step 2 {
    %a = affine.load %A[%i + 1] : memref<?xf32>
    affine.store %a, %A[%i + 2] : memref<?xf32>
  }
  return
}

// CHECK-LABEL: func @accumulator_under_parallel
// CHECK: affine.parallel
// CHECK-NEXT: affine.for
func.func @accumulator_under_parallel(%m: memref<4xi32>) {
  affine.parallel (%a, %b) = (0, 0) to (2, 2) {
    // expected-remark @+1 {{loop not parallelised}}
    affine.for %k = 0 to 3 {
      %x = affine.load %m[%a * 2 + %b] : memref<4xi32>
      %y = arith.muli %x, %x : i32
      affine.store %y, %m[%a * 2 + %b] : memref<4xi32>
    }
  }
  return
}

// CHECK-LABEL: func @prints
func.func @prints() {
  // expected-remark @+1 {{loop not parallelised: an output dependence from the vector.print}}
  affine.for %i = 0 to 3 {
    vector.print %i : index
  }
  return
}

// CHECK-LABEL: func @reductions
// CHECK: %[[SUM:.*]] = affine.parallel {{.*}} reduce ("addf") -> (f32)
// CHECK-NEXT: %[[TERM:.*]] = affine.load
// CHECK-NEXT: affine.yield %[[TERM]]
// CHECK: arith.addf %{{.*}}, %[[SUM]]
// CHECK-NOT: affine.parallel
// ONE-LABEL: func @reductions
// ONE-NOT: affine.parallel
func.func @reductions(%A: memref<?xf32>, %n: index, %first: f32, %bits: i32) {
  %zero = arith.constant 0.0 : f32
  // expected-remark @+1 {{loop parallelised}}
  %free = affine.for %i = 0 to %n iter_args(%sum = %zero) -> f32 {
    %a = affine.load %A[%i] : memref<?xf32>
    %next = arith.addf %sum, %a fastmath<reassoc> : f32
    affine.yield %next : f32
  }
  // expected-remark @+1 {{must keep its order}}
  %strict = affine.for %i = 0 to %n iter_args(%sum = %zero) -> f32 {
    %a = affine.load %A[%i] : memref<?xf32>
    %next = arith.addf %sum, %a : f32
    affine.yield %next : f32
  }
  // expected-remark @+1 {{its sum may be -0}}
  %signed = affine.for %i = 0 to %n iter_args(%sum = %first) -> f32 {
    %a = affine.load %A[%i] : memref<?xf32>
    %next = arith.addf %sum, %a fastmath<reassoc> : f32
    affine.yield %next : f32
  }
  // expected-remark @+1 {{each iteration needs}}
  %doubled = affine.for %i = 0 to %n iter_args(%sum = %bits) -> i32 {
    %next = arith.addi %sum, %sum : i32
    affine.yield %next : i32
  }
  // expected-remark @+1 {{each iteration needs}}
  %swapped:2 = affine.for %i = 0 to %n iter_args(%p = %bits, %q = %bits) -> (i32, i32) {
    %more = arith.addi %p, %bits : i32
    %times = arith.muli %q, %bits : i32
    affine.yield %times, %more : i32, i32
  }
  // expected-remark @+1 {{'affine.parallel' cannot reduce i32 by 'xori'}}
  %parity = affine.for %i = 0 to %n iter_args(%sum = %bits) -> i32 {
    %next = arith.xori %sum, %bits : i32
    affine.yield %next : i32
  }
  return
}
