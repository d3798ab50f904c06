// RUN: tahr opt %s --split-input-file --verify-diagnostics

func.func @f(%n: index) {
  // expected-error @+1 {{needs an induction variable}}
  "scf.for"(%n, %n, %n) ({ ^bb0(%i: i32): scf.yield }) : (index, index, index) -> ()
  return
}

// -----

func.func @f(%n: index, %x: i32) {
  // expected-error @+1 {{yielded values (index) to match its results (i32)}}
  %0 = scf.for %i = %n to %n step %n iter_args(%a = %x) -> i32 {
    // expected-note @+1 {{yielded here}}
    scf.yield %i : index
  }
  return
}

// -----

func.func @f(%n: index, %x: i32) {
  // expected-error @+1 {{carries 2 values, but has types for 1}}
  %0 = scf.for %i = %n to %n step %n iter_args(%a = %x, %b = %x) -> i32 {}
  return
}

// -----

func.func @f(%x: i32, %c: i1) {
  // expected-error @+1 {{needs an 'else'}}
  %0 = scf.if %c -> i32 { scf.yield %x : i32 }
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{first region to end with 'scf.condition'}}
  scf.while : () -> () { scf.yield } do { scf.yield }
  return
}

// -----

func.func @f(%x: i32, %c: i1) {
  // expected-error @+1 {{forwarded values (i32) to match}}
  scf.while : () -> () { scf.condition(%c) %x : i32 } do { scf.yield }
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{has the case 1 twice}}
  scf.index_switch %n case 1 {} case 1 {} default {}
  return
}

// -----

func.func @f(%n: index) {
  %zero = arith.constant 0 : index
  // expected-error @+1 {{steps to be positive}}
  scf.parallel (%i) = (%n) to (%n) step (%zero) {}
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{each of 2 induction variables}}
  scf.parallel (%i, %j) = (%n) to (%n) step (%n) {}
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{body to end with 'scf.reduce'}}
  scf.parallel (%i) = (%n) to (%n) step (%n) {
    scf.yield
  }
  return
}

// -----

func.func @f(%n: index, %x: i32) {
  // expected-error @+1 {{has 1 results, but 0 reductions}}
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> i32 {}
  return
}

// -----

func.func @f(%n: index, %x: i32) {
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> i32 {
    // expected-error @+1 {{take two values of type i32}}
    scf.reduce(%x : i32) { ^bb0(%a: i32): scf.reduce.return %a : i32 }
  }
  return
}

// -----

func.func @f(%n: index, %x: i32) {
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> i32 {
    scf.reduce(%x : i32) { ^bb0(%a: i32, %b: i32):
      // expected-error @+1 {{combines values of type i32}}
      scf.reduce.return %n : index
    }
  }
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{to name processors}}
  scf.forall (%i) in (4) {} {mapping = [1]}
  return
}

// -----

func.func @f(%x: i32) {
  scf.forall (%i) in (4) {
    // expected-error @+1 {{holds only updates of shared tensors}}
    scf.forall.in_parallel { %0 = arith.addi %x, %x : i32 }
  }
  return
}
