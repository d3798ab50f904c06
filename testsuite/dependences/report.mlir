// RUN: tahr deps %s | FileCheck %s
// RUN: tahr deps %s --assume-no-alias | FileCheck %s --check-prefix=DISTINCT
// RUN: tahr deps %s --json | FileCheck %s --check-prefix=JSON
// RUN: tahr deps %s --dot | FileCheck %s --check-prefix=DOT
// RUN: tahr deps %s --problems | FileCheck %s --check-prefix=PROBLEMS
func.func @matmul(%A: memref<?x?xf32>, %B: memref<?x?xf32>, %C: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %M = memref.dim %A, %c0 : memref<?x?xf32>
  %N = memref.dim %B, %c1 : memref<?x?xf32>
  %K = memref.dim %A, %c1 : memref<?x?xf32>
  affine.for %i = 0 to %M {
    affine.for %j = 0 to %N {
      affine.for %k = 0 to %K {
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

func.func @shift(%A: memref<?xf32>, %one: f32) {
  affine.for %i = 0 to 7 {
    %a = affine.load %A[%i + 1] : memref<?xf32>
    %sum = arith.addf %one, %a : f32
    affine.store %sum, %A[%i] : memref<?xf32>
  }
  return
}

// CHECK:      nest at 12:3 in @matmul
// CHECK-NEXT:   domain of S0, S1, S2, S3
// CHECK-NEXT:     columns: i j k M N K const
// CHECK-NEXT:     1 0 0 0 0 0 0 >= 0
// CHECK-NEXT:     -1 0 0 1 0 0 -1 >= 0
// CHECK-NEXT:     0 1 0 0 0 0 0 >= 0
// CHECK-NEXT:     0 -1 0 0 1 0 -1 >= 0
// CHECK-NEXT:     0 0 1 0 0 0 0 >= 0
// CHECK-NEXT:     0 0 -1 0 0 1 -1 >= 0
// CHECK-NEXT:     [M, N, K] -> { [i, j, k] : 0 <= i < M and 0 <= j < N and 0 <= k < K }
// CHECK-NEXT:   S0: affine.load at 15:17 reads %A
// CHECK-NEXT:     columns: i j k d0 d1 const
// CHECK-NEXT:     1 0 0 -1 0 0 = 0
// CHECK-NEXT:     0 0 1 0 -1 0 = 0
// CHECK-NEXT:     { S0[i, j, k] -> A[d0, d1] : d0 = i and d1 = k }
// CHECK:        dependences
// CHECK-NEXT:     anti S2 -> S3, carried by k, distance (0, 0, 1..), direction (=, =, <), reduction (addf)
// CHECK-NEXT:     anti S2 -> S3, within an iteration, distance (0, 0, 0), direction (=, =, =)
// CHECK-NEXT:     flow S3 -> S2, carried by k, distance (0, 0, 1..), direction (=, =, <), reduction (addf)
// CHECK-NEXT:     output S3 -> S3, carried by k, distance (0, 0, 1..), direction (=, =, <), reduction (addf)
// CHECK-NEXT:     more if %A overlaps %C
// CHECK-NEXT:     more if %B overlaps %C
// CHECK-NEXT:   loops
// CHECK-NEXT:     i at 12:3: parallel, unless %A overlaps %C or %B overlaps %C
// CHECK-NEXT:     j at 13:5: parallel, unless %A overlaps %C or %B overlaps %C
// CHECK-NEXT:     k at 14:7: sequential: it carries a reduction on %C (addf)
// CHECK:      nest at 28:3 in @shift
// CHECK:          { [i] : 0 <= i <= 6 }
// CHECK:        dependences
// CHECK-NEXT:     anti S0 -> S1, carried by i, distance (1), direction (<)
// CHECK-NEXT:   loops
// CHECK-NEXT:     i at 28:3: sequential: an anti dependence from the affine.load of %A at 29:10 to the affine.store to %A at 31:5

// DISTINCT-NOT: overlaps
// DISTINCT:     i at 12:3: parallel{{$}}

// JSON:      "function": "matmul"
// JSON:      "name": "i",
// JSON-NEXT: "parallel": true
// JSON:      "name": "k",
// JSON-NEXT: "parallel": false
// JSON:      "isl": "{ [i] : 0 <= i <= 6 }"
// JSON:      "dependences": [
// JSON:      "max": 1,
// JSON-NEXT: "min": 1
// JSON:      "kind": "anti"

// DOT: digraph dependences {
// DOT:   n0_0 -> n0_3 [label="anti", style=dotted];
// DOT-NOT: n0_0 -> n0_3
// DOT:   n1_0 -> n1_1 [label="anti (1)", style=solid];

// PROBLEMS: S3 S2 2..3 [M, N, K] -> { [i, j, k] -> [i', j', k'] :
// PROBLEMS: S0 S1 0..1 { [i] -> [i'] :
