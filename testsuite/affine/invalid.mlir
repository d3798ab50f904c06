// RUN: tahr opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect

func.func @f() {
  // expected-error @+1 {{needs 'max' in front}}
  affine.for %i = affine_map<() -> (0, 1)>() to 4 {}
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{negative step}}
  affine.for %i = 0 to 4 step -1 {}
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{needs 1 dimensions and 0 symbols, but has 0 and 1}}
  affine.for %i = 0 to affine_map<(d0) -> (d0)>()[%n] {}
  return
}

// -----

func.func @f() {
  // expected-note @+1 {{defined here}}
  affine.for %i = 0 to 4 {
    // expected-error @+1 {{uses as a symbol a value that may change}}
    affine.for %j = 0 to %i {}
  }
  return
}

// -----

func.func @f(%m: memref<?xf32>) {
  affine.for %i = 0 to 4 {
    // expected-note @+1 {{defined here}}
    %0 = arith.muli %i, %i : index
    // expected-error @+1 {{uses as a dimension}}
    %1 = affine.load %m[%0] : memref<?xf32>
  }
  return
}

// -----

func.func @f(%n: index) {
  // expected-note @+1 {{defined here}}
  scf.for %i = %n to %n step %n {
    // expected-error @+1 {{uses as a dimension}}
    affine.if affine_set<(d0) : (d0 >= 0)>(%i) {}
  }
  return
}

// -----

func.func @f() {
  affine.for %i = 0 to 4 {
    // expected-error @+1 {{depends on an affine loop's counter}}
    %0 = affine.apply affine_map<()[s0] -> (s0)>()[%i]
  }
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{one result, not 2}}
  %0 = affine.apply affine_map<() -> (1, 2)>()
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{needs 1 operands for its map, but has 0}}
  %0 = affine.min affine_map<(d0) -> (d0)>()
  return
}

// -----

func.func @f(%m: memref<?xf32>) {
  // expected-error @+1 {{has 2 subscripts}}
  %0 = affine.load %m[0, 0] : memref<?xf32>
  return
}

// -----

func.func @f(%m: memref<?xf32>) {
  // expected-error @+1 {{one element type}}
  %0 = affine.vector_load %m[0] : memref<?xf32>, vector<4xi32>
  return
}

// -----

func.func @f(%x: i32) {
  %0 = affine.for %i = 0 to 4 iter_args(%a = %x) -> i32 {
    // expected-error @+1 {{operands (index) to match}}
    affine.yield %i : index
  }
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{has 1 dimensions, but 2 lower bounds}}
  affine.parallel (%i) = (0, 0) to (4) {}
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{a step must be a number}}
  affine.parallel (%i) = (0) to (4) step (%n) {}
  return
}

// -----

func.func @f(%x: i32) {
  // expected-error @+1 {{cannot reduce}}
  %0 = affine.parallel (%i) = (0) to (4) reduce ("addf") -> i32 { affine.yield %x : i32 }
  return
}

// -----

func.func @f(%m: memref<?xf32>) {
  // expected-error @+1 {{too few operands}}
  "affine.dma_wait"(%m) {tag_map = affine_map<(d0) -> (d0)>} : (memref<?xf32>) -> ()
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{has 3 indices and a basis of 1}}
  %0:3 = affine.delinearize_index %n into (4) : index, index, index
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{to be positive}}
  %0:2 = affine.delinearize_index %n into (0) : index, index
  return
}

// -----

// A graph region may have a cycle, which is no symbol.
affine.for %i = 0 to 4 {
  "graph.op"() ({
    // expected-error @+1 {{uses as a symbol}}
    affine.for %j = 0 to %a {}
    // expected-note @+1 {{defined here}}
    %a = arith.addi %b, %b : index
    %b = arith.addi %a, %a : index
  }) : () -> ()
}
