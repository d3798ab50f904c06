// Round 400000 fails one check, and all rounds from 500000 on fail another, which a second thread meets at once.
// RUN: not tahr run %s --threads 1 2>&1 | FileCheck %s
// RUN: not tahr run %s --threads 2 --remarks 2>&1 | FileCheck %s --check-prefixes=SHARED,CHECK
// RUN: tahr build %s --threads 7 -o %t
// RUN: not %t 2>&1 | FileCheck %s

// SHARED: remark: loop runs on threads
// CHECK: {{^}}1000000
// CHECK-NEXT: checks.mlir:[[@LINE+12]]:5: error: {{.*}}the first
// CHECK-NOT: error
func.func @main() {
  %n = arith.constant 1000000 : index
  %first = arith.constant 400000 : index
  %later = arith.constant 500000 : index
  vector.print %n : index
  scf.forall (%i) in (%n) {
    %is_early = arith.cmpi slt, %i, %later : index
    %is_other = arith.cmpi ne, %i, %first : index
    cf.assert %is_early, "a later one"

    cf.assert %is_other, "the first"
  }
  return
}
