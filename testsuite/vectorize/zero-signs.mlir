// RUN: tahr run %s -O0 | FileCheck %s --match-full-lines
// RUN: tahr run %s -O3 | FileCheck %s --match-full-lines
// RUN: tahr opt %s --lower-affine --canonicalize --vectorize-loops | FileCheck %s --check-prefix=IR

// A reordered sum of zeros keeps its sign, also where its terms are allowed to lose theirs.
memref.global @terms : memref<64xf32> = dense<-0.0>

func.func @main() {
  %terms = memref.get_global @terms : memref<64xf32>
  %zero = arith.constant 0.0 : f32
  %minus = arith.constant -0.0 : f32

  // CHECK: 0
  // IR:    arith.maximumf {{.*}} fastmath<nsz> : vector
  %added = affine.for %i = 0 to 64 iter_args(%sum = %minus) -> f32 {
    %x = affine.load %terms[%i] : memref<64xf32>
    %relu = arith.maximumf %x, %zero : f32
    %next = arith.addf %sum, %relu fastmath<reassoc> : f32
    affine.yield %next : f32
  }
  vector.print %added : f32

  // CHECK-NEXT: -0
  // IR:     vector.print
  // IR-NOT: nsz
  %subtracted = affine.for %i = 0 to 64 iter_args(%sum = %minus) -> f32 {
    %x = affine.load %terms[%i] : memref<64xf32>
    %relu = arith.maximumf %x, %zero : f32
    %next = arith.subf %sum, %relu fastmath<reassoc> : f32
    affine.yield %next : f32
  }
  vector.print %subtracted : f32

  // CHECK-NEXT: -0
  %lowest = affine.for %i = 0 to 64 iter_args(%sum = %minus) -> f32 {
    %x = affine.load %terms[%i] : memref<64xf32>
    %low = arith.minimumf %x, %zero : f32
    %next = arith.addf %sum, %low fastmath<reassoc> : f32
    affine.yield %next : f32
  }
  vector.print %lowest : f32

  // The stored maximum is +0, whatever the sum makes of it.
  // CHECK-NEXT: 0
  // CHECK-NEXT: 0
  %stored = affine.for %i = 0 to 64 iter_args(%sum = %zero) -> f32 {
    %x = affine.load %terms[%i] : memref<64xf32>
    %relu = arith.maximumf %x, %zero : f32
    affine.store %relu, %terms[%i] : memref<64xf32>
    %next = arith.addf %sum, %relu fastmath<reassoc> : f32
    affine.yield %next : f32
  }
  %first = affine.load %terms[0] : memref<64xf32>
  vector.print %stored : f32
  vector.print %first : f32
  return
}
