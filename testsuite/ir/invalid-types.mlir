// RUN: tahr opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics

// Types that are refused.

// expected-error @below {{an integer type has at most 16777215 bits}}
"toy.type"() : () -> i16777216

// -----
// expected-error @below {{a complex number cannot be made of index}}
"toy.type"() : () -> complex<index>

// -----
// expected-error @below {{expected a type, found '>'}}
"toy.type"() : () -> tuple<i32,>

// -----
// expected-error @below {{a vector's sizes must be positive}}
"toy.type"() : () -> vector<0xf32>

// -----
// expected-error @below {{expected a type, found '?'}}
"toy.type"() : () -> vector<?xf32>

// -----
// expected-error @below {{a vector cannot be made of vector<4xf32>}}
"toy.type"() : () -> vector<4xvector<4xf32>>

// -----
// expected-error @below {{expected 'x' after a size, found 'f32'}}
"toy.type"() : () -> vector<[4]f32>

// -----
// expected-error @below {{an unranked tensor cannot have an encoding}}
"toy.type"() : () -> tensor<*xf32, "e">

// -----
// expected-error @below {{a tensor cannot be made of tensor<4xf32>}}
"toy.type"() : () -> tensor<4xtensor<4xf32>>

// -----
// expected-error @below {{this integer is out of range}}
"toy.type"() : () -> tensor<9223372036854775808xf32>

// -----
// expected-error @below {{a memref cannot be made of tensor<4xf32>}}
"toy.type"() : () -> memref<4xtensor<4xf32>>

// -----
// expected-error @below {{[1] is neither a layout nor a memory space}}
"toy.type"() : () -> memref<4xf32, [1]>

// -----
// expected-error @below {{the memory space must be the last part of a memref}}
"toy.type"() : () -> memref<4xf32, 1, 2>

// -----
// expected-error @below {{the layout has 2 dimensions, but the memref has 1}}
"toy.type"() : () -> memref<4xf32, affine_map<(i, j) -> (i, j)>>

// -----
// expected-error @below {{the layout has 2 dimensions, but the memref has 1}}
"toy.type"() : () -> memref<4xf32, strided<[1, 2]>>

// -----
// expected-error @below {{an unranked memref cannot have a layout}}
"toy.type"() : () -> memref<*xf32, strided<[]>>

// -----
// expected-error @below {{the alias '!undefined' is not defined above}}
"toy.type"() : () -> !undefined

// -----
// expected-error @below {{the type 'func.nothing' is not supported}}
"toy.type"() : () -> !func.nothing

// -----
// expected-error @below {{this bracket has no partner}}
"toy.type"() : () -> !toy.a<(]>
