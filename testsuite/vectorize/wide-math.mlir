// exp, log and tanh give the same bits at every width, here over 4,001 numbers from -100 to 100.
// RUN: tahr run %s -O0 > %t.0
// RUN: tahr run %s > %t.1
// RUN: tahr run %s --max-vector-bits 256 > %t.2
// RUN: tahr run %s --max-vector-bits 128 > %t.3
// RUN: cat %t.0 %t.1 %t.2 %t.3 | FileCheck %s

// CHECK: [[SINGLE:-?[0-9]+]]
// CHECK-NEXT: [[DOUBLE:-?[0-9]+]]
// CHECK-NEXT: [[SINGLE]]
// CHECK-NEXT: [[DOUBLE]]
// CHECK-NEXT: [[SINGLE]]
// CHECK-NEXT: [[DOUBLE]]
// CHECK-NEXT: [[SINGLE]]
// CHECK-NEXT: [[DOUBLE]]

func.func private @hash32() -> i32 {
  %x = memref.alloc() : memref<4001xf32>
  %step = arith.constant 0.05 : f32
  %start = arith.constant -100.0 : f32
  affine.for %i = 0 to 4001 {
    %n = arith.index_cast %i : index to i32
    %f = arith.sitofp %n : i32 to f32
    %v = math.fma %f, %step, %start : f32
    affine.store %v, %x[%i] : memref<4001xf32>
  }
  %zero = arith.constant 0 : i32
  %hash = affine.for %i = 0 to 4001 iter_args(%sum = %zero) -> i32 {
    %v = affine.load %x[%i] : memref<4001xf32>
    %size = math.absf %v : f32
    %exp = math.exp %v : f32
    %log = math.log %size : f32
    %tanh = math.tanh %v : f32
    %a = arith.bitcast %exp : f32 to i32
    %b = arith.bitcast %log : f32 to i32
    %c = arith.bitcast %tanh : f32 to i32
    %ab = arith.xori %a, %b : i32
    %abc = arith.subi %ab, %c : i32
    %next = arith.addi %sum, %abc : i32
    affine.yield %next : i32
  }
  memref.dealloc %x : memref<4001xf32>
  return %hash : i32
}

func.func private @hash64() -> i64 {
  %x = memref.alloc() : memref<4001xf64>
  %step = arith.constant 0.05 : f64
  %start = arith.constant -100.0 : f64
  affine.for %i = 0 to 4001 {
    %n = arith.index_cast %i : index to i32
    %f = arith.sitofp %n : i32 to f64
    %v = math.fma %f, %step, %start : f64
    affine.store %v, %x[%i] : memref<4001xf64>
  }
  %zero = arith.constant 0 : i64
  %hash = affine.for %i = 0 to 4001 iter_args(%sum = %zero) -> i64 {
    %v = affine.load %x[%i] : memref<4001xf64>
    %size = math.absf %v : f64
    %exp = math.exp %v : f64
    %log = math.log %size : f64
    %tanh = math.tanh %v : f64
    %a = arith.bitcast %exp : f64 to i64
    %b = arith.bitcast %log : f64 to i64
    %c = arith.bitcast %tanh : f64 to i64
    %ab = arith.xori %a, %b : i64
    %abc = arith.subi %ab, %c : i64
    %next = arith.addi %sum, %abc : i64
    affine.yield %next : i64
  }
  memref.dealloc %x : memref<4001xf64>
  return %hash : i64
}

func.func @main() {
  %single = call @hash32() : () -> i32
  %double = call @hash64() : () -> i64
  vector.print %single : i32
  vector.print %double : i64
  return
}
