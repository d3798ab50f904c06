// RUN: tahr opt %s --canonicalize=test-convergence=true | FileCheck %s

func.func private @use(index)
func.func private @get() -> index

// CHECK-LABEL: @trivial_loops
// CHECK-NEXT: %c2 = arith.constant 2
// CHECK-NEXT: call @use(%c2)
// CHECK-NEXT: return %arg0, %c2
func.func @trivial_loops(%n: index) -> (index, index) {
  %two = arith.constant 2 : index
  %three = arith.constant 3 : index
  %never = scf.for %i = %three to %two step %two iter_args(%a = %n) -> index { scf.yield %i : index }
  %once = scf.for %i = %two to %three step %two iter_args(%a = %n) -> index {
    func.call @use(%i) : (index) -> ()
    scf.yield %i : index
  }
  return %never, %once : index, index
}

// From 1 to 255 as unsigned numbers, but to -1 as signed ones.
// CHECK-LABEL: @signedness
// CHECK: scf.for unsigned
// CHECK-NOT: scf.for
func.func @signedness(%n: index) {
  %one = arith.constant 1 : i8
  %top = arith.constant -1 : i8
  scf.for unsigned %i = %one to %top step %one : i8 { func.call @use(%n) : (index) -> () }
  scf.for %i = %one to %top step %one : i8 { func.call @use(%n) : (index) -> () }
  return
}

// CHECK-LABEL: @carried
// CHECK-NEXT: %0 = scf.for {{.*}} iter_args(%arg3 = %arg0) -> (index) {
// CHECK-NEXT: %1 = arith.addi %arg3, %arg0
// CHECK: return %arg0, %0, %0
func.func @carried(%n: index, %end: index) -> (index, index, index) {
  %r:4 = scf.for %i = %n to %end step %n iter_args(%fixed = %n, %a = %n, %twin = %n, %unused = %n)
      -> (index, index, index, index) {
    %sum = arith.addi %twin, %fixed : index
    scf.yield %fixed, %sum, %sum, %i : index, index, index, index
  }
  return %r#0, %r#1, %r#2 : index, index, index
}

// CHECK-LABEL: @selects
// CHECK-NEXT: %0 = arith.select %arg0, %arg2, %arg1
// CHECK-NEXT: return %0, %arg1
func.func @selects(%c: i1, %a: index, %b: index) -> (index, index) {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  %r:2 = scf.if %not -> (index, index) { scf.yield %a, %a : index, index } else { scf.yield %b, %a : index, index }
  return %r#0, %r#1 : index, index
}

// CHECK-LABEL: @neighbours
// CHECK-NEXT: scf.if %arg0 {
// CHECK-NEXT:   %0 = func.call @get
// CHECK-NEXT:   func.call @use(%0)
// CHECK-NEXT: } else {
// CHECK-NEXT:   func.call @use(%arg1)
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @neighbours(%c: i1, %n: index) {
  %r = scf.if %c -> index {
    %got = func.call @get() : () -> index
    scf.yield %got : index
  } else { scf.yield %n : index }
  scf.if %c { func.call @use(%r) : (index) -> () } else { func.call @use(%r) : (index) -> () }
  return
}

// CHECK-LABEL: @nested
// CHECK-NEXT: %0 = arith.andi %arg0, %arg1
// CHECK-NEXT: scf.if %0 {
// CHECK-NEXT:   func.call @use
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @nested(%c: i1, %d: i1, %n: index) {
  scf.if %c { scf.if %d { scf.if %c { func.call @use(%n) : (index) -> () } else {} } }
  return
}

// CHECK-LABEL: @known_case
// CHECK-NEXT: %0 = call @get
// CHECK-NEXT: return %0
func.func @known_case(%n: index) -> index {
  %two = arith.constant 2 : index
  %r = scf.index_switch %two -> index case 2 {
    %inner = scf.execute_region -> index {
      %got = func.call @get() : () -> index
      scf.yield %got : index
    }
    scf.yield %inner : index
  } default { scf.yield %n : index }
  return %r : index
}

// CHECK-LABEL: @region_of_blocks
// CHECK-NEXT: cf.cond_br
// CHECK: scf.execute_region no_inline
func.func @region_of_blocks(%c: i1, %n: index) {
  scf.execute_region {
    cf.cond_br %c, ^work, ^done
  ^work:
    func.call @use(%n) : (index) -> ()
    scf.yield
  ^done:
    scf.yield
  }
  scf.execute_region no_inline {
    func.call @use(%n) : (index) -> ()
    scf.yield
  }
  return
}

// CHECK-LABEL: @while_values
// CHECK-NEXT: %0 = scf.while : () -> index {
// CHECK-NEXT:   %1 = func.call @get
// CHECK-NEXT:   %2 = arith.cmpi slt, %1, %arg0
// CHECK-NEXT:   scf.condition(%2) %1 : index
// CHECK-NEXT: } do {
// CHECK-NEXT: ^bb0(%arg1: index):
// CHECK-NEXT:   func.call @use(%arg1)
// CHECK-NEXT:   scf.yield
// CHECK: return %0, %arg0
func.func @while_values(%n: index) -> (index, index) {
  %r:4 = scf.while (%limit = %n) : (index) -> (index, index, index, i1) {
    %got = func.call @get() : () -> index
    %go = arith.cmpi slt, %got, %limit : index
    scf.condition(%go) %got, %got, %limit, %go : index, index, index, i1
  } do {
  ^bb0(%a: index, %twin: index, %limit: index, %went: i1):
    %again = arith.cmpi slt, %a, %n : index
    %both = arith.andi %again, %went : i1
    scf.if %both { func.call @use(%twin) : (index) -> () }
    scf.yield %limit : index
  }
  return %r#1, %r#2 : index, index
}

// CHECK-LABEL: @boxes
// CHECK: scf.parallel (%arg1, %arg2) = (%c0, %c0) to (%arg0, %arg0) step (%c1, %c1) {
// CHECK-NEXT: func.call @use(%c0)
// CHECK: scf.forall (%arg1) in (4) {
// CHECK-NEXT: func.call @use(%c1)
// CHECK-NOT: scf.forall
func.func @boxes(%n: index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %four = arith.constant 4 : index
  scf.parallel (%i, %j) = (%zero, %zero) to (%n, %one) step (%one, %one) {
    scf.parallel (%k) = (%zero) to (%n) step (%one) { func.call @use(%j) : (index) -> () }
  }
  scf.forall (%i, %j) = (%zero, 1) to (%four, 3) step (1, 2) { func.call @use(%j) : (index) -> () }
  scf.forall (%i) in (0) { func.call @use(%i) : (index) -> () }
  return
}
