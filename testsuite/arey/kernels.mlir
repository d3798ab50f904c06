// RUN: sh -c 'tahr run %s --target cuda-sim 2> %t.err; echo status $?' | FileCheck %s --match-full-lines
// RUN: FileCheck %s --check-prefix=THREAD < %t.err
// RUN: not tahr run %s --target cuda-sim -e bounds --arey-check-bounds 2>&1 | FileCheck %s --check-prefix=BOUNDS
// RUN: tahr run %s --target cuda-sim -e traced --arey-trace | FileCheck %s --check-prefix=TRACE
// RUN: not tahr run %s --target cuda-sim -e plain 2>&1 | FileCheck %s --check-prefix=PLAIN
// RUN: not tahr run %s --target cuda-sim -e far 2>&1 | FileCheck %s --check-prefix=FAR
// RUN: not tahr run %s --target cuda-sim -e special 2>&1 | FileCheck %s --check-prefix=SPECIAL
// RUN: not tahr run %s --target cuda-sim -e wide 2>&1 | FileCheck %s --check-prefix=WIDE

func.func @main() {
  %one = arith.constant 1 : index
  %three = arith.constant 3 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
             threads(%tx, %ty, %tz) in (%sx = %three, %sy = %one, %sz = %one) {
    // CHECK-DAG: thread 0
    // CHECK-DAG: thread 1
    // CHECK-DAG: thread 2
    arey.print "thread " %tx : index
    arey.assert %tx : index ge 0
    // THREAD: kernels.mlir:[[@LINE+1]]: arey.assert expected less than 2, but the value is 2
    arey.assert %tx : index lt 2
    gpu.terminator
  }
  // CHECK-NOT: not reached
  // CHECK: status 134
  arey.print_str "not reached"
  return
}

func.func @bounds() {
  %row = gpu.alloc() : memref<4xindex>
  %one = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
             threads(%tx, %ty, %tz) in (%sx = %one, %sy = %one, %sz = %one) {
    // BOUNDS: kernels.mlir:[[@LINE+2]]: 'memref.store' is out of bounds: index -1 in dimension 0 of size 4
    %before = arith.subi %tx, %one : index
    memref.store %tx, %row[%before] : memref<4xindex>
    gpu.terminator
  }
  return
}

func.func @traced() {
  %one = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
             threads(%tx, %ty, %tz) in (%sx = %one, %sy = %one, %sz = %one) {
    // TRACE: kernels.mlir:[[@LINE+1]]:{{[0-9]+}}: arith.addi %sum = 1
    %sum = arith.addi %tx, %one : index
    gpu.terminator
  }
  return
}

func.func @plain() {
  %actual = arith.constant 0.1 : f32
  %wanted = arith.constant 1200.0 : f32
  %one = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
             threads(%tx, %ty, %tz) in (%sx = %one, %sy = %one, %sz = %one) {
    // PLAIN: arey.assert expected 1200, but the value is 0.100000001{{$|[^0-9]}}
    arey.assert %actual : f32 eq %wanted
    gpu.terminator
  }
  return
}

func.func @far() {
  %actual = arith.constant -1.5e300 : f64
  %wanted = arith.constant 2.5e-7 : f64
  %one = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
             threads(%tx, %ty, %tz) in (%sx = %one, %sy = %one, %sz = %one) {
    // FAR: arey.assert expected 2.5e-7, but the value is -1.5e300{{$|[^0-9]}}
    arey.assert %actual : f64 eq %wanted
    gpu.terminator
  }
  return
}

func.func @special() {
  %actual = arith.constant 0xFFF0000000000000 : f64
  %wanted = arith.constant 0.0 : f64
  %one = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
             threads(%tx, %ty, %tz) in (%sx = %one, %sy = %one, %sz = %one) {
    // SPECIAL: arey.assert expected 0, but the value is -inf{{$|[^0-9]}}
    arey.assert %actual : f64 eq %wanted
    gpu.terminator
  }
  return
}

func.func @wide() {
  %actual = arith.constant -100000000000000000001 : i128
  %wanted = arith.constant 0 : i128
  %one = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
             threads(%tx, %ty, %tz) in (%sx = %one, %sy = %one, %sz = %one) {
    // WIDE: arey.assert expected 0, but the value is -100000000000000000001{{$|[^0-9]}}
    arey.assert %actual : i128 eq %wanted
    gpu.terminator
  }
  return
}
