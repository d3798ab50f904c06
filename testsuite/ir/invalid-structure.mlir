// RUN: tahr opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics

// Values, blocks, regions and symbols that are refused.

// expected-error @below {{has 1 results here, but names are given for 2}}
%a:2 = "toy.op"() : () -> i1

// -----
// expected-note @below {{it is first defined here}}
%a = "toy.op"() : () -> i1
// expected-error @below {{'%a' is defined twice}}
%a = "toy.op"() : () -> i1

// -----
%a = "toy.op"() : () -> i1
// expected-error @below {{'%a' has no result #1}}
"toy.use"(%a#1) : (i1) -> ()

// -----
// expected-note @below {{it is defined here}}
%a = "toy.op"() : () -> i1
// expected-error @below {{'%a' is used as i2, but its type is i1}}
"toy.use"(%a) : (i2) -> ()

// -----
// expected-error @below {{'%a' is not defined here}}
"toy.use"(%a) : (i1) -> ()

// -----
"toy.op"() ({
// expected-error @below {{has 0 operands here, but types for 1}}
}) : (i1) -> ()

// -----
// expected-error @below {{the op 'func.nothing' is not supported}}
"func.nothing"() : () -> ()

// -----
func.func @f(%c: i1, %x: i32) {
  // expected-note @below {{the operand is defined here}}
  // expected-error @below {{has an operand #0 that is not defined on every path that leads here}}
  %y = "toy.op"(%y) : (i1) -> i1
  return
}

// -----
func.func @f(%c: i1, %x: i32) {
  cf.cond_br %c, ^a, ^b
^a:
  // expected-note @below {{the operand is defined here}}
  %y = "toy.op"() : () -> i1
  cf.br ^b
^b:
  // expected-error @below {{has an operand #0 that is not defined on every path that leads here}}
  "toy.use"(%y) : (i1) -> ()
}

// -----
func.func @f(%c: i1, %x: i32) {
  // expected-error @below {{this region has no block '^nowhere'}}
  cf.br ^nowhere
}

// -----
func.func @f(%c: i1, %x: i32) {
  cf.br ^a
^a:
  return
// expected-error @below {{the block '^a' is defined twice}}
^a:
  return
}

// -----
func.func @f(%c: i1, %x: i32) {
  // expected-error @below {{must be the last op of its block}}
  return
  return
}

// -----
func.func @f(%c: i1, %x: i32) {
  // expected-error @below {{is the last op of a block, which must end with a terminator}}
  %y = builtin.unrealized_conversion_cast to i32
}

// -----
func.func @f(%c: i1, %x: i32) {
  // expected-error @below {{is a symbol, so it must stand directly in a module or another symbol table}}
  func.func private @inner()
  return
}

// -----
// expected-error @below {{has a branch to the first block of region #0}}
"toy.op"() ({
^entry:
  "toy.branch"()[^entry] : () -> ()
}) : () -> ()

// -----
// expected-note @below {{the operand is defined here}}
%a = "toy.op"() : () -> i1
module {
  // expected-error @below {{has an operand #0 that is defined outside the function or module around it}}
  "toy.use"(%a) : (i1) -> ()
}

// -----
// expected-note @below {{it is first defined here}}
module @a {}
// expected-error @below {{the symbol 'a' is defined twice}}
module @a {}

// -----
// expected-error @below {{takes only attributes whose name starts with a dialect, not 'plain'}}
module attributes {plain} {}

// -----
// expected-error @below {{takes no arguments in region #0}}
module {
^entry(%x: i1):
}
