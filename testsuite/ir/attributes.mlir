// RUN: tahr opt %s --allow-unregistered-dialect | FileCheck %s
// RUN: tahr opt %s --allow-unregistered-dialect --mlir-print-op-generic \
// RUN:   | tahr opt - --allow-unregistered-dialect | FileCheck %s

// Integers wrap to their type and print as it reads them.
// CHECK: [-1 : i8, 255 : ui8, -128 : si8, true, 1 : ui1, 16, 0 : i0, 7 : index]
"toy.attr"() {a = [255 : i8, 255 : ui8, -128 : si8, 1 : i1, 1 : ui1, 0x10, 0 : i0, 7 : index]} : () -> ()
// CHECK: [-1, 170141183460469231731687303715884105727 : i128]
"toy.attr"() {a = [18446744073709551615, 170141183460469231731687303715884105727 : i128]} : () -> ()

// Floats print in the shortest form that reads back, and else as their bits.
// CHECK: [1.000000e+00, -0.000000e+00, 1.500000e+00 : f32, 3.14159265358979, 3.14159274 : f32]
"toy.attr"() {a = [1.0, -0.0, 1.5 : f32, 3.14159265358979, 3.14159265358979 : f32]} : () -> ()
// CHECK: [9.997550e-02 : f16, 1.000980e-01 : bf16, 0.100000000000000005551 : f80, 0.100000000000000005551115123125782702 : f128]
"toy.attr"() {a = [0.1 : f16, 0.1 : bf16, 0.1 : f80, 0.1 : f128]} : () -> ()
// CHECK: [0x7FF0000000000000 : f64, 0x7FC00000 : f32, 1.000000e+00 : f32, 0x419D6F3454000000 : f64, 9.999880e-321]
"toy.attr"() {a = [1.0e400, 0x7FC00000 : f32, 0x3F800000 : f32, 123456789.0, 1.0e-320]} : () -> ()
// CHECK: [1.500000e+00 : f4E2M1FN, 1.250000e+00 : f8E5M2, 0x7F : f8E4M3FN, 2.000000e+00 : f8E8M0FNU]
"toy.attr"() {a = [1.3 : f4E2M1FN, 1.3 : f8E5M2, 1000.0 : f8E4M3FN, 2.0 : f8E8M0FNU]} : () -> ()

// Strings, symbols and containers.
// CHECK: ["", "a\0Ab\09\22\\\00", "a" : i32]
"toy.attr"() {a = ["", "a\nb\t\"\\\00", "a" : i32]} : () -> ()
// CHECK: [@a, @"a b", @a::@b::@"0"]
"toy.attr"() {a = [@a, @"a b", @a::@b::@"0"]} : () -> ()
// CHECK{LITERAL}: [[], unit, true, {}, {"a b" = 1 : i64, i32 = i32, z}]
"toy.attr"() {a = [[], unit, true, {}, {z, "a b" = 1, i32 = i32}]} : () -> ()
// CHECK: [#toy.a, #toy<"x">, #toy.a<1> : i32]
"toy.attr"() {a = [#toy.a, #toy<"x">, #toy.a<1> : i32]} : () -> ()
// CHECK: strided<[4, ?]>
"toy.attr"() {a = strided<[4, ?], offset: 0>} : () -> ()

// Dense arrays.
// CHECK: [array<i1: true, false>, array<i8: -1>, array<ui8: 255>, array<i16>]
"toy.attr"() {a = [array<i1: true, false>, array<i8: 255>, array<ui8: 255>, array<i16>]} : () -> ()
// CHECK: [array<f32: 1.000000e+00, 0x7FC00000>, array<bf16: 1.500000e+00>]
"toy.attr"() {a = [array<f32: 1.0, 0x7FC00000>, array<bf16: 1.5>]} : () -> ()

// Dense elements. Equal ones become a splat, which takes no room.
// CHECK{LITERAL}: dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>
"toy.attr"() {a = dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>} : () -> ()
// CHECK: dense<7> : vector<2xi8>
"toy.attr"() {a = dense<[7, 7]> : vector<2xi8>} : () -> ()
// CHECK: dense<1> : tensor<1000000x1000000xi32>
"toy.attr"() {a = dense<1> : tensor<1000000x1000000xi32>} : () -> ()
// CHECK: dense<> : tensor<2x0xi32>
"toy.attr"() {a = dense<[[], []]> : tensor<2x0xi32>} : () -> ()
// CHECK: dense<[true, false]> : tensor<2xui1>
"toy.attr"() {a = dense<[1, 0]> : tensor<2xui1>} : () -> ()
// CHECK: dense<[(1,2), (3,4)]> : tensor<2xcomplex<i8>>
"toy.attr"() {a = dense<[(1, 2), (3, 4)]> : tensor<2xcomplex<i8>>} : () -> ()
// CHECK: dense<["a", "b"]> : tensor<2x!toy.text>
"toy.attr"() {a = dense<["a", "b"]> : tensor<2x!toy.text>} : () -> ()
// CHECK: dense<[1, 2]> : tensor<2xi32>
"toy.attr"() {a = dense<"0x0100000002000000"> : tensor<2xi32>} : () -> ()
// CHECK: dense<[true, false, true]> : tensor<3xi1>
"toy.attr"() {a = dense<"0x05"> : tensor<3xi1>} : () -> ()

// Sparse elements.
// CHECK{LITERAL}: sparse<[[0, 1], [1, 0]], [1, 2]> : tensor<2x2xi32>
"toy.attr"() {a = sparse<[[0, 1], [1, 0]], [1, 2]> : tensor<2x2xi32>} : () -> ()
// CHECK: sparse<0, 1.000000e+00> : tensor<2x2xf32>
"toy.attr"() {a = sparse<0, 1.0> : tensor<2x2xf32>} : () -> ()
// CHECK: sparse<> : tensor<2xf32>
"toy.attr"() {a = sparse<> : tensor<2xf32>} : () -> ()
