// RUN: tahr opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics

// What func and cf refuse.

// expected-error @below {{has no body, so it must be declared 'private'}}
func.func @public_declaration()

// -----
// expected-error @below {{takes only attributes of a dialect on arguments and results, not 'plain'}}
func.func private @f(i1 {plain})

// -----
// expected-error @below {{'sym_name' belongs in the function's heading, not among its attributes}}
func.func private @f() attributes {sym_name = "f"}

// -----
// expected-error @below {{needs 1 entries in 'arg_attrs', but has 2}}
func.func private @f(i1) attributes {arg_attrs = [{}, {}]}

// -----
// expected-error @below {{takes [i1], but its first block has the arguments []}}
func.func @f(i1) {
  return
}

// -----
// expected-error @below {{must stand directly in 'func.func'}}
func.return

// -----
func.func @f(%c: i1, %x: i32) {
  // expected-error @below {{returns [i32], but @f has the results []}}
  return %x : i32
}

// -----
func.func @f(%c: i1, %x: i32) {
  // expected-error @below {{refers to @g, but there is no such function; did you mean 'f'?}}
  call @g() : () -> ()
  return
}

// -----
func.func @f(%c: i1, %x: i32) {
  // expected-error @below {{passes [i1] to a function that takes [i1, i32]}}
  call @f(%c) : (i1) -> ()
  return
}

// -----
func.func @f(%c: i1, %x: i32) {
  // expected-error @below {{expects [i1] from a function that returns []}}
  %y = call @f(%c, %x) : (i1, i32) -> i1
  return
}

// -----
func.func @f(%c: i1, %x: i32) {
  // expected-error @below {{has the type () -> (), but @f is (i1, i32) -> ()}}
  %g = constant @f : () -> ()
  return
}

// -----
func.func @f(%c: i1, %x: i32) {
  %g = constant @f : (i1, i32) -> ()
  // expected-error @below {{passes [i1] to a function that takes [i1, i32]}}
  "func.call_indirect"(%g, %c) : ((i1, i32) -> (), i1) -> ()
  return
}

// -----
func.func @f(%c: i1, %x: i32) {
  // expected-error @below {{passes [i32] to successor #0, which takes []}}
  cf.br ^a(%x : i32)
^a:
  return
}

// -----
func.func @f(%c: i1, %x: i32) {
  // expected-error @below {{needs a weight for each of its 2 successors, but has 1}}
  cf.cond_br %c weights([1]), ^a, ^a
^a:
  return
}

// -----
func.func @f(%c: i1, %x: i32) {
  // expected-error @below {{needs a weight other than zero}}
  cf.cond_br %c weights([0, 0]), ^a, ^a
^a:
  return
}

// -----
func.func @f(%c: i1, %x: i32) {
  // expected-error @below {{expected 'default', found '1'}}
  cf.switch %x : i32, [1: ^a]
^a:
  return
}

// -----
func.func @f(%c: i1, %x: i32) {
  // expected-error @below {{needs 0 sizes in 'case_operand_segments' that add up to 0}}
  "cf.switch"(%x)[^a] <{case_operand_segments = array<i32: 1>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^a:
  return
}
