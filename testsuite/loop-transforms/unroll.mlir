// RUN: tahr opt %s --affine-loop-unroll=unroll-factor=3 --remarks --verify-diagnostics --mlir-print-local-scope | FileCheck %s
// RUN: tahr opt %s --affine-loop-unroll='unroll-factor=3 cleanup-unroll' | FileCheck %s --check-prefix=CLEAN
// RUN: tahr opt %s --affine-loop-unroll='unroll-factor=-1 unroll-num-reps=2' | FileCheck %s --check-prefix=FULL
// RUN: tahr opt %s --affine-loop-unroll='unroll-factor=-1 unroll-full-threshold=2' | FileCheck %s --check-prefix=SHORT
// RUN: tahr opt %s --affine-loop-unroll='unroll-factor=3 unroll-up-to-factor' | FileCheck %s --check-prefix=SHORT

// CHECK-LABEL: @constant
// CHECK-NEXT: affine.for %[[I:.*]] = 0 to 6 step 3 {
// CHECK-NEXT: vector.print %[[I]]
// CHECK-NEXT: affine.apply affine_map<(d0) -> (d0 + 1)>(%[[I]])
// CHECK: affine.for {{.*}} = 6 to 8 {
// CLEAN-LABEL: @constant
// CLEAN: step 3
// CLEAN-NOT: affine.for
// CLEAN: vector.print %c7
// SHORT-LABEL: @constant
// SHORT-NEXT: affine.for
func.func @constant() {
  // expected-remark @+1 {{loop unrolled by 3}}
  affine.for %i = 0 to 8 {
    vector.print %i : index
  }
  return
}

// The rounds that are left over never start before the first.
// CHECK-LABEL: @dynamic
// CHECK-NEXT: = 1 to affine_map<()[s0] -> (((s0 - 1) floordiv 3) * 3 + 1)>()[%arg0] step 3 {
// CHECK: = max affine_map<()[s0] -> (((s0 - 1) floordiv 3) * 3 + 1, 1)>()[%arg0] to %arg0 {
func.func @dynamic(%n: index) {
  // expected-remark @+1 {{loop unrolled by 3}}
  affine.for %i = 1 to %n {
    vector.print %i : index
  }
  return
}

// CHECK-LABEL: @minimum
// CHECK-NEXT: step 3 {
// CHECK-NEXT: affine.if affine_set<(d0)[s0, s1] : (-d0 + s0 - 3 >= 0, -d0 + s1 - 3 >= 0)>
// CHECK-COUNT-3: vector.print
// CHECK-NEXT: } else {
// CHECK-NEXT: affine.for
func.func @minimum(%n: index, %m: index) {
  // expected-remark @+1 {{loop unrolled by 3}}
  affine.for %i = 0 to min affine_map<()[s0, s1] -> (s0, s1)>()[%n, %m] {
    vector.print %i : index
  }
  return
}

// FULL-LABEL: @short
// FULL-NOT: affine.for
// FULL: return %arg0, %arg1
// SHORT-LABEL: @short
// SHORT-NOT: 0 to 2
// SHORT: return
func.func @short(%a: i32, %b: i32) -> (i32, i32) {
  %r:2 = affine.for %i = 0 to 3 iter_args(%p = %a, %q = %b) -> (i32, i32) {
    // expected-remark @+1 {{loop not unrolled: it has fewer than 3 rounds}}
    %s:2 = affine.for %j = 0 to 2 iter_args(%u = %p, %v = %q) -> (i32, i32) {
      affine.yield %v, %u : i32, i32
    }
    affine.yield %s#0, %s#1 : i32, i32
  }
  return %r#0, %r#1 : i32, i32
}

// FULL-LABEL: @huge
// FULL-NEXT: affine.for {{.*}} = 0 to 3000000000 {
func.func @huge() {
  // expected-remark @+1 {{loop unrolled by 3}}
  affine.for %i = 0 to 3000000000 {
    vector.print %i : index
  }
  return
}
