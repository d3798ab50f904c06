// RUN: tahr opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics

// What dlti refuses.

// expected-error @below {{expected a type or a string as the key, found '1'}}
"toy.attr"() {a = #dlti.dl_entry<1, 1>} : () -> ()

// -----
// expected-error @below {{a key cannot be the empty string}}
"toy.attr"() {a = #dlti.map<"" = 1>} : () -> ()

// -----
// expected-error @below {{the key i32 is given twice}}
"toy.attr"() {a = #dlti.dl_spec<i32 = 1, i32 = 1>} : () -> ()

// -----
// expected-error @below {{a target's description needs one or more entries, with strings as keys}}
"toy.attr"() {a = #dlti.target_device_spec<>} : () -> ()

// -----
// expected-error @below {{the keys of a target's description are strings}}
"toy.attr"() {a = #dlti.target_device_spec<i32 = 1>} : () -> ()

// -----
// expected-error @below {{each value must be a #dlti.target_device_spec}}
"toy.attr"() {a = #dlti.target_system_spec<"CPU" = 1>} : () -> ()

// -----
// expected-error @below {{has the attribute 'dlti.other', which dlti does not define}}
"toy.op"() {dlti.other} : () -> ()

// -----
// expected-error @below {{needs 'dlti.map' to be a #dlti.map, but it is 1 : i64}}
"toy.op"() {dlti.map = 1} : () -> ()

// -----
// expected-error @below {{has the layout key "dlti.other", which dlti does not define}}
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.other" = 1>} {}

// -----
// expected-error @below {{has the layout key "dlti.endianness", which takes "big" or "little"}}
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "middle">} {}

// -----
// expected-error @below {{has the layout key index, which takes a width}}
module attributes {dlti.dl_spec = #dlti.dl_spec<index = "wide">} {}

// -----
// expected-error @below {{has the layout key f32, which takes one or two dense i64: the required alignment, and a pr}}
module attributes {dlti.dl_spec = #dlti.dl_spec<f32 = dense<[64, 32]> : vector<2xi64>>} {}

// -----
// expected-error @below {{has the layout key !llvm.ptr, which takes three or four dense i64: size, required and pref}}
module attributes {dlti.dl_spec = #dlti.dl_spec<!llvm.ptr = 64>} {}

// -----
// expected-error @below {{has the layout key vector<2xi32>, whose layout cannot be set}}
module attributes {dlti.dl_spec = #dlti.dl_spec<vector<2xi32> = 1>} {}

// -----
module attributes {dlti.dl_spec = #dlti.dl_spec<"a" = 1>} {
  // expected-error @below {{gives "a" another value than a module around it does}}
  module attributes {dlti.dl_spec = #dlti.dl_spec<"a" = 2>} {}
}
