// RUN: tahr opt %s --share-loops=threads=4 --remarks --verify-diagnostics | FileCheck %s --implicit-check-not=tahr.independent
// RUN: tahr opt %s --share-loops=threads=1 | FileCheck %s --check-prefix=ONE --implicit-check-not=tahr.
// ONE: @proved

// CHECK-LABEL: @proved
// CHECK: scf.for
// CHECK: scf.for
// CHECK: scf.for
// CHECK: } {tahr.shares}
func.func @proved(%A: memref<1000x1000xf32>, %x: f32) {
  // expected-remark @+1 {{loop runs on threads}}
  affine.for %i = 0 to 1000 {
    affine.for %j = 0 to affine_map<(d) -> (d)>(%i) {
      affine.store %x, %A[%i, %j] : memref<1000x1000xf32>
    }
  }
  return
}

// CHECK-LABEL: @small
// CHECK-NEXT: affine.for
// CHECK-NOT: tahr.shares
func.func @small(%A: memref<100x100xf32>, %x: f32) {
  // expected-remark @+1 {{loop stays on one thread: it has too little work to share}}
  affine.parallel (%i, %j) = (0, 0) to (100, 100) {
    affine.store %x, %A[%i, %j] : memref<100x100xf32>
  }
  return
}

// A short loop keeps a plain copy, and so do memrefs that overlap.
// CHECK-LABEL: @dynamic
// CHECK: scf.if
// CHECK: scf.if
// CHECK: } {tahr.shares}
// CHECK-NEXT: } else {
// CHECK-NEXT: scf.for
func.func @dynamic(%A: memref<?xf32>, %B: memref<?xf32>, %n: index) {
  affine.for %t = 0 to 100 {
    // expected-remark @+1 {{loop runs on threads if it turns out large enough, behind 1 run-time overlap test}}
    affine.for %i = 1 to %n {
      %a = affine.load %A[%i - 1] : memref<?xf32>
      affine.store %a, %B[%i] : memref<?xf32>
    }
  }
  return
}

// Three rounds cannot keep four threads busy.
// CHECK-LABEL: @few_rounds
// CHECK: } {tahr.shares}
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @few_rounds(%A: memref<?xf32>, %places: memref<3x1000000xindex>, %x: f32) {
  affine.for %i = 0 to 3 {
    // expected-remark @+1 {{loop runs on threads}}
    affine.for %j = 0 to 1000000 {
      %place = affine.load %places[%i, %j] : memref<3x1000000xindex>
      memref.store %x, %A[%place] : memref<?xf32>
    } {tahr.independent}
  } {tahr.independent}
  return
}

// CHECK-LABEL: @ordered
// CHECK-NOT: tahr.shares
func.func @ordered(%A: memref<?xf32>, %n: index, %x: f32) -> f32 {
  // expected-remark @+1 {{loop stays on one thread: its 'vector.print' could show the order of the rounds}}
  scf.forall (%i) in (%n) {
    vector.print %i : index
  }
  // expected-remark @+1 {{its 'memref.atomic_rmw' could show the order}}
  affine.parallel (%i) = (0) to (%n) {
    %old = memref.atomic_rmw addf %x, %A[%n] : (f32, memref<?xf32>) -> f32
  }
  // expected-remark @+1 {{its 'func.call' could show the order}}
  affine.parallel (%i) = (0) to (%n) {
    func.call @unknown() : () -> ()
  }
  // expected-remark @+1 {{flow dependence}}
  affine.for %i = 1 to %n {
    %a = affine.load %A[%i - 1] : memref<?xf32>
    affine.store %a, %A[%i] : memref<?xf32>
  }
  // expected-remark @+1 {{it carries a value from round to round}}
  %sum = affine.for %i = 0 to %n iter_args(%so_far = %x) -> f32 {
    %a = affine.load %A[%i] : memref<?xf32>
    %next = arith.addf %so_far, %a fastmath<fast> : f32
    affine.yield %next : f32
  }
  return %sum : f32
}
func.func private @unknown()
