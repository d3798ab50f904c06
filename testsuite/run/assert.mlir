// RUN: sh -c 'tahr run %s -O0 2>&1; echo status $?' | FileCheck %s
// RUN: sh -c 'tahr run %s -O3 2>&1; echo status $?' | FileCheck %s

// CHECK:      {{^}}0
// CHECK-NEXT: {{^}}1
func.func @main() {
  %two = arith.constant 2 : index
  affine.for %i = 0 to 5 {
    %small = arith.cmpi ult, %i, %two : index
    // CHECK-NEXT: assert.mlir:[[#@LINE+1]]:5: error: too {large}
    cf.assert %small, "too {large}"
    vector.print %i : index
  }
  return
}
// CHECK: status 134
