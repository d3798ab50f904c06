// RUN: tahr opt %s --outline-shares=threads=6 | FileCheck %s

// Only what the new function cannot make for itself goes through the record.
// CHECK: func.func private @tahr_run_shares((!llvm.ptr, i64, i64) -> (), !llvm.ptr, i64, i64)
// CHECK-LABEL: func.func @fill(
// CHECK: %[[RECORD:.*]] = llvm.alloca {{.*}} x !llvm.struct<(f32, struct<(ptr, ptr, i64, array<2 x i64>, array<2 x i64>)>)>
// CHECK: %[[BODY:.*]] = constant @fill.shares
// CHECK: %[[THREADS:.*]] = arith.constant 6 : i64
// CHECK: call @tahr_run_shares(%[[BODY]], %[[RECORD]], %{{.*}}, %[[THREADS]])
// CHECK-LABEL: func.func private @fill.shares(
// CHECK-DAG: vector.broadcast
// CHECK-DAG: arith.constant 0 : index
// CHECK: scf.for
// CHECK-NEXT: vector.store {{.*}} memref<100x8xf32>
// CHECK-NOT: tahr.shares
func.func @fill(%A: memref<100x8xf32>, %x: f32, %shares: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %all = vector.broadcast %x : f32 to vector<8xf32>
  scf.for %share = %c0 to %shares step %c1 {
    vector.store %all, %A[%share, %c0] : memref<100x8xf32>, vector<8xf32>
  } {tahr.shares}
  return
}
