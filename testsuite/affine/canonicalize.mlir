// RUN: tahr opt %s --split-input-file --canonicalize=test-convergence=true | FileCheck %s

// CHECK-LABEL: @compose
// CHECK: affine.for %[[I:.*]] = 0
// CHECK-NEXT: affine.store %arg2, %arg0[%[[I]] * 2 + symbol(%arg1) + 3, %[[I]] floordiv 3]
func.func @compose(%m: memref<?x?xf32>, %n: index, %x: f32) {
  %three = arith.constant 3 : index
  affine.for %i = 0 to %n {
    %a = affine.apply affine_map<(d0, d1) -> (d0 + d1)>(%i, %n)
    %b = affine.apply affine_map<(d0, d1)[s0] -> (d0 + s0 + d1)>(%a, %i)[%three]
    affine.store %x, %m[%b, (%i * 4) floordiv 12] : memref<?x?xf32>
  }
  return
}

// -----

// The bounds and steps of loops decide quotients and remainders.
// CHECK-LABEL: @digits
// CHECK: affine.store %arg1, %arg0[%arg2 floordiv 8, %arg3, 0]
func.func @digits(%m: memref<?x?x?xf32>, %x: f32) {
  affine.for %i = 0 to 64 step 8 {
    affine.for %j = 0 to 8 {
      affine.store %x, %m[(%i + %j) floordiv 8, (%i + %j) mod 8, %i mod 4] : memref<?x?x?xf32>
    }
  }
  return
}

// -----

// A sum that only looks like a remainder is none.
// CHECK: affine_map<()[s0, s1] -> (s0 + (s0 floordiv s1) * s1 - 1)>
func.func @no_remainder(%x: index, %q: index) -> index {
  %t = affine.apply affine_map<()[s0, s1] -> ((s0 floordiv s1) * s1 - 1)>()[%x, %q]
  %r = affine.apply affine_map<()[s0, s1] -> (s0 + s1)>()[%x, %t]
  return %r : index
}

// -----

// Both symbols turn out to be a counter, and its square is not affine.
// CHECK-LABEL: @square
// CHECK: arith.muli %arg1, %arg1
func.func @square(%m: memref<index>) {
  %zero = arith.constant 0 : index
  affine.for %i = 0 to 8 {
    %same = arith.addi %i, %zero : index
    %square = affine.apply affine_map<()[s0, s1] -> (s0 * s1)>()[%same, %same]
    affine.store %square, %m[] : memref<index>
  }
  return
}

// -----

// CHECK: #map = affine_map<()[s0, s1] -> (16, s1 + 1, s0)>
// CHECK-LABEL: @extrema
// CHECK-DAG: arith.constant -3 : index
// CHECK-DAG: ub.poison
// CHECK: affine.min #map()[%arg1, %arg0]
// CHECK-NEXT: return
func.func @extrema(%a: index, %b: index) -> (index, index, index) {
  %seven = arith.constant -7 : index
  %inner = affine.min affine_map<()[s0] -> (s0 + 1, 16)>()[%a]
  %outer = affine.min affine_map<()[s0, s1] -> (s0, s1, 16)>()[%b, %inner]
  %known = affine.max affine_map<(d0) -> (d0 floordiv 2, d0 ceildiv 2)>(%seven)
  %undefined = affine.apply affine_map<(d0) -> (d0 mod 0)>(%a)
  return %outer, %known, %undefined : index, index, index
}

// -----

// CHECK-LABEL: @loops
// CHECK-NEXT: affine.for %arg3 = 5 to %arg1 {
// CHECK-NEXT:   affine.store
// CHECK-NEXT: }
// CHECK-NEXT: %0:2 = affine.for
// CHECK: return %arg1, %0#0
func.func @loops(%m: memref<?xf32>, %n: index, %x: f32) -> (index, f32) {
  %five = arith.constant 5 : index
  affine.for %i = max affine_map<()[s0] -> (s0, 2)>()[%five] to min affine_map<(d0) -> (d0, d0)>(%n) {
    affine.if affine_set<(d0) : (d0 - 5 == 0)>(%five) { affine.store %x, %m[%i] : memref<?xf32> }
  }
  %never = affine.for %i = 4 to 4 iter_args(%a = %n) -> index { affine.yield %i : index }
  %swapped:2 = affine.for %i = 0 to 3 iter_args(%a = %x, %b = %x) -> (f32, f32) { affine.yield %b, %a : f32, f32 }
  return %never, %swapped#0 : index, f32
}

// -----

// CHECK-LABEL: @constant_digits
// CHECK: return %c-2, %c1, %c-7
func.func @constant_digits() -> (index, index, index) {
  %index = arith.constant -7 : index
  %four = arith.constant 4 : index
  %d:2 = affine.delinearize_index %index into (%four) : index, index
  %back = affine.linearize_index [%d#0, %d#1] by (4) : index
  return %d#0, %d#1, %back : index, index, index
}

// CHECK-LABEL: @round_trips
// CHECK-NEXT: %0:2 = affine.delinearize_index %arg1 into (2, 3)
// CHECK-NEXT: return %arg0, %arg0, %0#0, %0#1
func.func @round_trips(%a: index, %b: index, %n: index) -> (index, index, index, index) {
  %d:3 = affine.delinearize_index %a into (%n, 4) : index, index, index
  %back = affine.linearize_index [%d#0, %d#1, %d#2] by (%n, 4) : index
  %joined = affine.linearize_index disjoint [%a, %b] by (6) : index
  %e:3 = affine.delinearize_index %joined into (2, 3) : index, index, index
  return %back, %e#0, %e#1, %e#2 : index, index, index, index
}
