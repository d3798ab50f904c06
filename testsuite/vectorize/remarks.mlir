// RUN: tahr opt %s --lower-affine --canonicalize --vectorize-loops --remarks --verify-diagnostics

func.func private @unknown()

func.func @elementwise(%a: memref<?xf64>, %b: memref<?xf64>, %n: index) {
  // expected-remark @+1 {{loop vectorised: width 2, 4 vectors in each round, behind 1 run-time overlap test}}
  affine.for %i = 0 to %n {
    %v = affine.load %a[%i] : memref<?xf64>
    affine.store %v, %b[%i] : memref<?xf64>
  }
  // expected-remark-re @+1 {{loop vectorised: width 2, 4 vectors in each round{{$}}}}
  affine.for %i = 0 to %n {
    %v = affine.load %a[%i + 1] : memref<?xf64>
    affine.store %v, %a[%i] : memref<?xf64>
  }
  // expected-remark @+1 {{loop not vectorised: a round touches an element that the round before does}}
  affine.for %i = 1 to %n {
    %v = affine.load %a[%i - 1] : memref<?xf64>
    affine.store %v, %a[%i] : memref<?xf64>
  }
  // expected-remark @+1 {{loop not vectorised: its step is not 1}}
  affine.for %i = 0 to %n step 3 {
    %v = affine.load %a[%i] : memref<?xf64>
    affine.store %v, %b[%i] : memref<?xf64>
  }
  // expected-remark @+1 {{loop not vectorised: 'func.call' may have side effects}}
  affine.for %i = 0 to %n {
    func.call @unknown() : () -> ()
  }
  return
}

func.func @nest(%m: memref<64x64xi8>, %v: i8) {
  // expected-remark @+1 {{loop not vectorised: it is not an innermost loop}}
  affine.for %i = 0 to 64 {
    // expected-remark @+1 {{loop vectorised: width 16}}
    affine.for %j = 0 to 64 {
      affine.store %v, %m[%i, %j] : memref<64x64xi8>
    }
    // expected-remark @+1 {{loop not vectorised: its rounds do not fill a vector}}
    affine.for %j = 0 to 15 {
      affine.store %v, %m[%i, %j] : memref<64x64xi8>
    }
    // expected-remark @+1 {{loop not vectorised: it would not pay, since it touches elements that are not neighbours}}
    affine.for %j = 0 to 64 {
      %w = affine.load %m[%j, 0] : memref<64x64xi8>
      affine.store %w, %m[%j, 1] : memref<64x64xi8>
    }
  }
  return
}

func.func @reductions(%x: memref<?xf32>, %k: memref<?xi32>, %n: index, %f: f32, %z: i32) -> (f32, f32, f32, i32, i32) {
  // expected-remark @+1 {{it would not pay while a float is updated in order; fastmath<reassoc> lets a sum}}
  %ordered = affine.for %i = 0 to %n iter_args(%s = %f) -> f32 {
    %v = affine.load %x[%i] : memref<?xf32>
    %t = arith.addf %s, %v : f32
    affine.yield %t : f32
  }
  // expected-remark @+1 {{loop vectorised: width 4, 8 accumulators}}
  %product = affine.for %i = 0 to %n iter_args(%s = %f) -> f32 {
    %v = affine.load %x[%i] : memref<?xf32>
    %t = arith.mulf %s, %v fastmath<reassoc> : f32
    affine.yield %t : f32
  }
  // expected-remark @+1 {{loop vectorised: width 4, 8 accumulators}}
  %largest = affine.for %i = 0 to %n iter_args(%s = %f) -> f32 {
    %v = affine.load %x[%i] : memref<?xf32>
    %t = arith.maximumf %s, %v : f32
    affine.yield %t : f32
  }
  // expected-remark @+1 {{loop vectorised: width 4, 8 accumulators}}
  %both:2 = affine.for %i = 0 to %n iter_args(%bits = %z, %least = %z) -> (i32, i32) {
    %v = affine.load %k[%i] : memref<?xi32>
    %t = arith.xori %bits, %v : i32
    %less = arith.cmpi slt, %v, %least : i32
    %u = arith.select %less, %v, %least : i32
    affine.yield %t, %u : i32, i32
  }
  return %ordered, %product, %largest, %both#0, %both#1 : f32, f32, f32, i32, i32
}

func.func @histogram(%keys: memref<?xindex>, %counts: memref<?xi32>, %n: index) {
  %one = arith.constant 1 : i32
  // expected-remark @+1 {{loop not vectorised}}
  affine.for %i = 0 to %n {
    %key = affine.load %keys[%i] : memref<?xindex>
    %old = memref.load %counts[%key] : memref<?xi32>
    %new = arith.addi %old, %one : i32
    memref.store %new, %counts[%key] : memref<?xi32>
  }
  return
}
