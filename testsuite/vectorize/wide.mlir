// RUN: tahr opt %s --vectorize-loops=wide-bits=512 --remarks -o %t 2>&1 | FileCheck %s --check-prefixes=CHECK,AVX512
// RUN: tahr opt %s --vectorize-loops=wide-bits=256 --remarks -o %t 2>&1 | FileCheck %s --check-prefixes=CHECK,AVX2

func.func @widths(%x: memref<?xf32>, %y: memref<?xf64>, %z: memref<?xi8>, %w: memref<?xi64>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c24 = arith.constant 24 : index
  // AVX512: :[[@LINE+2]]:3: remark: loop vectorised: width 16
  // AVX2: :[[@LINE+1]]:3: remark: loop vectorised: width 8
  scf.for %i = %c0 to %n step %c1 {
    %a = memref.load %x[%i] : memref<?xf32>
    %b = math.exp %a : f32
    memref.store %b, %x[%i] : memref<?xf32>
  }
  // The widest value fills one register.
  // AVX512: :[[@LINE+2]]:3: remark: loop vectorised: width 8
  // AVX2: :[[@LINE+1]]:3: remark: loop vectorised: width 4
  scf.for %i = %c0 to %n step %c1 {
    %a = memref.load %x[%i] : memref<?xf32>
    %b = arith.extf %a : f32 to f64
    memref.store %b, %y[%i] : memref<?xf64>
  }
  // Sixteen lanes would leave a third of the rounds over.
  // CHECK: :[[@LINE+1]]:3: remark: loop vectorised: width 8
  scf.for %i = %c0 to %c24 step %c1 {
    %a = memref.load %x[%i] : memref<?xf32>
    %b = arith.mulf %a, %a : f32
    memref.store %b, %x[%i] : memref<?xf32>
  }
  // Bytes stay in 128 bits.
  // CHECK: :[[@LINE+1]]:3: remark: loop vectorised: width 16
  scf.for %i = %c0 to %n step %c1 {
    %a = memref.load %z[%i] : memref<?xi8>
    %b = arith.addi %a, %a : i8
    memref.store %b, %z[%i] : memref<?xi8>
  }
  // Only AVX-512 shifts 64-bit lanes with their sign.
  // AVX512: :[[@LINE+3]]:3: remark: loop vectorised: width 8
  // AVX2: :[[@LINE+2]]:3: remark: loop vectorised: width 2
  %three = arith.constant 3 : i64
  scf.for %i = %c0 to %n step %c1 {
    %a = memref.load %w[%i] : memref<?xi64>
    %b = arith.shrsi %a, %three : i64
    memref.store %b, %w[%i] : memref<?xi64>
  }
  return
}
