// RUN: tahr opt %s --affine-loop-tile=tile-size=4 --remarks --verify-diagnostics --mlir-print-local-scope | FileCheck %s
// RUN: tahr opt %s --affine-loop-tile='tile-sizes=8,2 separate' --mlir-print-local-scope | FileCheck %s --check-prefix=APART
// RUN: tahr opt %s --affine-loop-tile=cache-size=1 | FileCheck %s --check-prefix=CACHE
// RUN: not tahr opt %s --affine-loop-tile=tile-sizes=4,0 2>&1 | FileCheck %s --check-prefix=WRONG
// WRONG: error: the option 'tile-sizes' takes numbers from 1 to 268435456, not '0'

// CHECK-LABEL: @rectangle
// CHECK-NEXT: affine.for %[[I:.*]] = 0 to %arg1 step 4 {
// CHECK-NEXT: affine.for %[[J:.*]] = 2 to 18 step 8 {
// CHECK-NEXT: affine.for %[[X:.*]] = affine_map<(d0) -> (d0)>(%[[I]]) to min affine_map<(d0)[s0] -> (d0 + 4, s0)>(%[[I]])[%arg1] {
// CHECK-NEXT: affine.for %[[Y:.*]] = affine_map<(d0) -> (d0)>(%[[J]]) to affine_map<(d0) -> (d0 + 8)>(%[[J]]) step 2 {
// CHECK-NEXT: affine.store %arg2, %arg0[%[[X]], %[[Y]]]
// APART-LABEL: @rectangle
// APART: affine.if affine_set<(d0)[s0] : (-d0 + s0 - 8 >= 0)>
// APART-NEXT: to affine_map<(d0) -> (d0 + 8)>
// APART: } else {
// APART-NEXT: to min affine_map<(d0)[s0] -> (d0 + 8, s0)>
// CACHE-LABEL: @rectangle
// CACHE-NEXT: step 16 {
func.func @rectangle(%A: memref<?x?xf32>, %n: index, %x: f32) {
  // expected-remark @+1 {{loop tiled by 4 x 4}}
  affine.for %i = 0 to %n {
    affine.for %j = 2 to 18 step 2 {
      affine.store %x, %A[%i, %j] : memref<?x?xf32>
    }
  }
  return
}

// CHECK-LABEL: @triangle
// CHECK-NEXT: affine.for %[[I:.*]] = 0 to %arg1 step 4 {
// CHECK-NEXT: affine.for %[[J:.*]] = 0 to affine_map<(d0) -> (d0 + 4)>(%[[I]]) step 4 {
// CHECK-NEXT: affine.for %[[X:[^ ]*]] =
// CHECK-NEXT: to min affine_map<(d0, d1) -> (d1 + 4, d0 + 1)>(%[[X]], %[[J]]) {
func.func @triangle(%A: memref<?x?xf32>, %n: index, %x: f32) {
  // expected-remark @+1 {{loop tiled by 4 x 4}}
  affine.for %i = 0 to %n {
    %end = affine.apply affine_map<(d0) -> (d0 + 1)>(%i)
    affine.for %j = 0 to affine_map<(d0) -> (d0)>(%end) {
      affine.store %x, %A[%i, %j] : memref<?x?xf32>
    }
  }
  return
}

// CHECK-LABEL: @imperfect
// CHECK-NEXT: affine.for {{.*}} = 0 to 64 {
// CHECK-NEXT: affine.store
// CHECK-NEXT: }
// CHECK-COUNT-2: affine.for {{.*}} = 0 to 64 step 4 {
func.func @imperfect(%A: memref<64x64xf32> {llvm.noalias}, %y: memref<64xf32>, %zero: f32) {
  // expected-remark @+2 {{loop distributed for tiling}}
  // expected-remark @+1 {{loop tiled by 4 x 4}}
  affine.for %i = 0 to 64 {
    affine.store %zero, %y[%i] : memref<64xf32>
    affine.for %j = 0 to 64 {
      %a = affine.load %A[%i, %j] : memref<64x64xf32>
      %old = affine.load %y[%i] : memref<64xf32>
      %new = arith.addf %old, %a : f32
      affine.store %new, %y[%i] : memref<64xf32>
    }
  }
  return
}

// The first load moves into the inner loop. The second reads what that writes, so its loop is only cut into strips.
// CHECK-LABEL: @loads_between
// CHECK-COUNT-2: = 0 to 8 step 4 {
// CHECK: affine.load %arg1
// CHECK-NEXT: affine.store
// CHECK: = 0 to 8 step 4 {
// CHECK-NEXT: affine.for
// CHECK-NEXT: affine.load %arg0
// CHECK-NEXT: = 0 to 8 {
func.func @loads_between(%A: memref<8x8xf32> {llvm.noalias}, %y: memref<8xf32>) {
  // expected-remark @+1 {{loop tiled by 4 x 4}}
  affine.for %i = 0 to 8 {
    %x = affine.load %y[%i] : memref<8xf32>
    affine.for %j = 0 to 8 {
      affine.store %x, %A[%i, %j] : memref<8x8xf32>
    }
  }
  // expected-remark @+2 {{loop not distributed: its body is one statement}}
  // expected-remark @+1 {{loop tiled by 4}}
  affine.for %i = 0 to 8 {
    %x = affine.load %A[%i, 3] : memref<8x8xf32>
    affine.for %j = 0 to 8 {
      %square = arith.mulf %x, %x : f32
      affine.store %square, %A[%i, %j] : memref<8x8xf32>
    }
  }
  return
}

// CHECK-LABEL: @backward
// CHECK-NOT: step
func.func @backward(%A: memref<9x9xf32>) {
  // expected-remark-re @+1 {{loop not tiled: {{.*flow.*store.*load.*\(1, -1\)}}}}
  affine.for %i = 1 to 9 {
    affine.for %j = 0 to 8 {
      %a = affine.load %A[%i - 1, %j + 1] : memref<9x9xf32>
      affine.store %a, %A[%i, %j] : memref<9x9xf32>
    }
  }
  return
}

// A sum of floats must keep its order. One of integers need not, but may then overflow on the way.
// CHECK-LABEL: @sums
// CHECK-NOT: step
// CHECK: arith.addf
// CHECK-COUNT-2: step 4 iter_args
// CHECK: arith.addi %{{[a-z0-9]*}}, %{{[a-z0-9]*}} : i32
func.func @sums(%A: memref<8x8xf32>, %B: memref<8x8xi32>, %x: f32, %k: i32) -> (f32, i32) {
  // expected-remark @+1 {{loop not tiled: a carried value depends on the order of the rounds}}
  %float = affine.for %i = 0 to 8 iter_args(%outer = %x) -> f32 {
    %row = affine.for %j = 0 to 8 iter_args(%sum = %outer) -> f32 {
      %a = affine.load %A[%i, %j] : memref<8x8xf32>
      %next = arith.addf %sum, %a : f32
      affine.yield %next : f32
    }
    affine.yield %row : f32
  }
  // expected-remark @+1 {{loop tiled by 4 x 4}}
  %integer = affine.for %i = 0 to 8 iter_args(%outer = %k) -> i32 {
    %row = affine.for %j = 0 to 8 iter_args(%sum = %outer) -> i32 {
      %b = affine.load %B[%i, %j] : memref<8x8xi32>
      %next = arith.addi %sum, %b overflow<nsw> : i32
      affine.yield %next : i32
    }
    affine.yield %row : i32
  }
  return %float, %integer : f32, i32
}

// CHECK-LABEL: @cannot_reorder
// CHECK-NOT: step
func.func @cannot_reorder(%A: memref<?xindex>) {
  // expected-remark-re @+1 {{loop not tiled: {{.*vector.print}}}}
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      vector.print %j : index
    }
  }
  // expected-remark @+1 {{loop not tiled: a bound is too large}}
  affine.for %i = 9223372036854775800 to 9223372036854775807 {
    affine.store %i, %A[0] : memref<?xindex>
  }
  return
}
