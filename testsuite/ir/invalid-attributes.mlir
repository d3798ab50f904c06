// RUN: tahr opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics

// Attributes and locations that are refused.

// expected-error @below {{256 is not a value of i8: it is out of range}}
"toy.attr"() {a = 256 : i8} : () -> ()

// -----
// expected-error @below {{128 is not a value of si8: it is out of range}}
"toy.attr"() {a = 128 : si8} : () -> ()

// -----
// expected-error @below {{-1 is not a value of ui8: it is out of range}}
"toy.attr"() {a = -1 : ui8} : () -> ()

// -----
// expected-error @below {{-0 is not a value of i64; zero takes no sign}}
"toy.attr"() {a = -0} : () -> ()

// -----
// expected-error @below {{1 is not a value of f32; a float needs a dot}}
"toy.attr"() {a = 1 : f32} : () -> ()

// -----
// expected-error @below {{1.0 is not a value of i32}}
"toy.attr"() {a = 1.0 : i32} : () -> ()

// -----
// expected-error @below {{0x1FFFF is not a value of f16: it has too many bits}}
"toy.attr"() {a = 0x1FFFF : f16} : () -> ()

// -----
// expected-error @below {{-0x7F80 is not a value of bf16; the bits of a float take no sign}}
"toy.attr"() {a = -0x7F80 : bf16} : () -> ()

// -----
// expected-error @below {{expected an attribute, found a string that has an unknown escape or is not closed on its l}}
"toy.attr"() {a = "\q"} : () -> ()

// -----
// expected-error @below {{expected a symbol such as '@name', found 'b'}}
"toy.attr"() {a = @a::b} : () -> ()

// -----
// expected-error @below {{the attribute 'b' is given twice}}
"toy.attr"() {a = {b, b}} : () -> ()

// -----
// expected-error @below {{the alias '#undefined' is not defined above}}
"toy.attr"() {a = #undefined} : () -> ()

// -----
// expected-error @below {{an array holds i1, or integers or floats of up to 8 whole bytes, not i7}}
"toy.attr"() {a = array<i7: 1>} : () -> ()

// -----
// expected-error @below {{an array of i1 holds 'true' and 'false'}}
"toy.attr"() {a = array<i1: 1>} : () -> ()

// -----
// expected-error @below {{1 is not a value of f32; a float needs a dot}}
"toy.attr"() {a = array<f32: 1>} : () -> ()

// -----
// expected-error @below {{the lists at one depth must all have the same shape}}
"toy.attr"() {a = dense<[1, [2]]> : tensor<2xi32>} : () -> ()

// -----
// expected-error @below {{the elements have the shape [2], which is not that of tensor<3xi32>}}
"toy.attr"() {a = dense<[1, 2]> : tensor<3xi32>} : () -> ()

// -----
// expected-error @below {{elements need a vector or tensor type of static shape, not tensor<?xi32>}}
"toy.attr"() {a = dense<1> : tensor<?xi32>} : () -> ()

// -----
// expected-error @below {{there are no elements, but tensor<1xi32> has some}}
"toy.attr"() {a = dense<> : tensor<1xi32>} : () -> ()

// -----
// expected-error @below {{complex elements, and only those, are pairs such as (1.0, 2.0); the type is tensor<2xcompl}}
"toy.attr"() {a = dense<1> : tensor<2xcomplex<i32>>} : () -> ()

// -----
// expected-error @below {{3 bytes do not fill tensor<2xi8>}}
"toy.attr"() {a = dense<"0x010203"> : tensor<2xi8>} : () -> ()

// -----
// expected-error @below {{expected "0x" and pairs of hexadecimal digits}}
"toy.attr"() {a = dense<"1"> : tensor<2xi8>} : () -> ()

// -----
// expected-error @below {{elements need a vector or tensor type of static shape, not i32}}
"toy.attr"() {a = dense_resource<a> : i32} : () -> ()

// -----
// expected-error @below {{the index 2 is outside a dimension of size 2}}
"toy.attr"() {a = sparse<[[2]], [1]> : tensor<2xi32>} : () -> ()

// -----
// expected-error @below {{indices of shape [1, 2] and values of shape [2] do not fit tensor<2x2xi32>}}
"toy.attr"() {a = sparse<[[0, 0]], [1, 2]> : tensor<2x2xi32>} : () -> ()

// -----
// expected-error @below {{distinct[0] already stands for 1 : i64}}
"toy.attr"() {a = [distinct[0]<1>, distinct[0]<2>]} : () -> ()

// -----
// expected-error @below {{this is not affine: one side of '*' must have no dimension}}
"toy.attr"() {a = affine_map<(i, j) -> (i * j)>} : () -> ()

// -----
// expected-error @below {{this is not affine: the right side of 'mod' must have no dimension}}
"toy.attr"() {a = affine_map<(i, j) -> (i mod j)>} : () -> ()

// -----
// expected-error @below {{'i' is declared twice}}
"toy.attr"() {a = affine_map<(i, i) -> (i)>} : () -> ()

// -----
// expected-error @below {{'j' is not declared; did you mean 'i'?}}
"toy.attr"() {a = affine_map<(i) -> (j)>} : () -> ()

// -----
// expected-error @below {{expected '>=', '<=' or '==', found ')'}}
"toy.attr"() {a = affine_set<(i) : (i)>} : () -> ()

// -----
// expected-error @below {{expected 'offset', found '3'}}
"toy.attr"() {a = strided<[1], 3>} : () -> ()

// -----
// expected-error @below {{expected a location, found '1'}}
"toy.op"() : () -> () loc(1)

// -----
// expected-error @below {{expected ':', found ')'}}
"toy.op"() : () -> () loc("f":1:2 to 3)

// -----
// expected-error @below {{expected 'at', found ')'}}
"toy.op"() : () -> () loc(callsite("a"))

// -----
// expected-error @below {{'#undefined' is never defined as a location}}
"toy.op"() : () -> () loc(#undefined)

// -----
#a = 1
// expected-error @below {{the alias '#a' is defined twice}}
#a = 2

// -----
// expected-error @below {{an alias cannot have a dot in its name; those belong to dialects}}
#a.b = 1

// -----
// expected-error @below {{expected 'dialect_resources' or 'external_resources'}}
{-# unknown: {} #-}

// -----
{-#
  // expected-error @below {{expected a hexadecimal string that starts with an alignment of four bytes}}
  dialect_resources: {builtin: {a: "0x03000000"}}
#-}

// -----
{-#
  external_resources: {
    // expected-error @below {{expected a keyword, found '10'}}
    10
  }
#-}
