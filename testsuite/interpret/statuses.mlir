// RUN: sh -c 'tahr run --interpret %s 2>&1; echo status $?' | FileCheck %s
// RUN: tahr run --interpret %s -e fraction | FileCheck %s --check-prefix=FRACTION
// RUN: sh -c 'tahr run --interpret %s -e foreign 2>&1; echo status $?' | FileCheck %s --check-prefix=FOREIGN
// RUN: not tahr run --interpret %s -e mian 2>&1 | FileCheck %s --check-prefix=MISSING

// MISSING: error: there is no entry function 'mian'{{.*}}main
func.func @main() -> i32 {
  affine.for %i = 0 to 3 {
    // CHECK: statuses.mlir:[[#@LINE+1]]:10: warning: leak: 3 allocations of 48 bytes in all are never freed
    %m = memref.alloc() : memref<4xf32>
  }
  // CHECK: status 7
  %status = arith.constant 7 : i32
  return %status : i32
}

// FRACTION: 2.500000e-01
func.func @fraction() -> f16 {
  %x = arith.constant 0.25 : f16
  return %x : f16
}

func.func private @elsewhere()

func.func @foreign() {
  // FOREIGN: statuses.mlir:[[#@LINE+2]]:3: error: the interpreter cannot call 'elsewhere'
  // FOREIGN: status 1
  call @elsewhere() : () -> ()
  return
}
