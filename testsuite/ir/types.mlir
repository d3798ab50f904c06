// RUN: tahr opt %s --allow-unregistered-dialect | FileCheck %s
// RUN: tahr opt %s --allow-unregistered-dialect --mlir-print-op-generic \
// RUN:   | tahr opt - --allow-unregistered-dialect | FileCheck %s

// Scalars.
// CHECK: [i0, i1, si8, ui64, i16777215, index, none]
"toy.type"() {a = [i0, i1, si8, ui64, i16777215, index, none]} : () -> ()
// CHECK: [f16, bf16, tf32, f32, f64, f80, f128]
"toy.type"() {a = [f16, bf16, tf32, f32, f64, f80, f128]} : () -> ()
// CHECK: [f4E2M1FN, f6E2M3FN, f6E3M2FN, f8E5M2, f8E4M3, f8E4M3FN]
"toy.type"() {a = [f4E2M1FN, f6E2M3FN, f6E3M2FN, f8E5M2, f8E4M3, f8E4M3FN]} : () -> ()
// CHECK: [f8E5M2FNUZ, f8E4M3FNUZ, f8E4M3B11FNUZ, f8E3M4, f8E8M0FNU]
"toy.type"() {a = [f8E5M2FNUZ, f8E4M3FNUZ, f8E4M3B11FNUZ, f8E3M4, f8E8M0FNU]} : () -> ()

// Types made of types.
// CHECK: [complex<i1>, complex<f16>, tuple<>, tuple<i1, tuple<f32>>]
"toy.type"() {a = [complex<i1>, complex<f16>, tuple<>, tuple<i1, tuple<f32>>]} : () -> ()
// CHECK: [() -> (), (i1) -> i2, (i1) -> (() -> i1), (() -> ()) -> (i1, i1)]
"toy.type"() {a = [() -> (), (i1) -> (i2), (i1) -> (() -> i1), (() -> ()) -> (i1, i1)]} : () -> ()

// Vectors and tensors. `0x42` is two sizes, not a hexadecimal number.
// CHECK: [vector<f32>, vector<4x4xi1>, vector<2x[4]x[8]xindex>, vector<4x!llvm.ptr>]
"toy.type"() {a = [vector<f32>, vector<4 x 4 x i1>, vector<2x[4]x[8]xindex>, vector<4x!llvm.ptr>]} : () -> ()
// CHECK: [tensor<f32>, tensor<0x42xf32>, tensor<*xf32>, tensor<?x?xvector<4xf32>>]
"toy.type"() {a = [tensor<f32>, tensor<0x42xf32>, tensor<*xf32>, tensor<?x?xvector<4xf32>>]} : () -> ()
// CHECK: [tensor<2xcomplex<f32>>, tensor<4xf32, "packed">, tensor<4xf32, 1 : i64>]
"toy.type"() {a = [tensor<2xcomplex<f32>>, tensor<4xf32, "packed">, tensor<4xf32, 1>]} : () -> ()

// Memrefs. The identity layout and the space 0 are left out.
// CHECK: [memref<f32>, memref<*xf32>, memref<*xf32, 3>, memref<2xmemref<?xf32>>]
"toy.type"() {a = [memref<f32>, memref<*xf32>, memref<*xf32, 3>, memref<2xmemref<?xf32>>]} : () -> ()
// CHECK: [memref<4xf32>, memref<4xf32, 1 : i32>, memref<4xf32, "fast">]
"toy.type"() {a = [memref<4xf32, 0>, memref<4xf32, 1 : i32>, memref<4xf32, "fast">]} : () -> ()
// CHECK: memref<4x4xf32, 2>
"toy.type"() {a = memref<4x4xf32, affine_map<(i, j) -> (i, j)>, 2>} : () -> ()
// CHECK: [memref<4xf32, strided<[?], offset: ?>>, memref<f32, strided<[]>>]
"toy.type"() {a = [memref<4xf32, strided<[?], offset: ?>>, memref<f32, strided<[], offset: 0>>]} : () -> ()
// CHECK: memref<4xf32, strided<[-1], offset: 3>, 1>
"toy.type"() {a = memref<4xf32, strided<[-1], offset: 3>, 1>} : () -> ()

// Types of unregistered dialects.
// CHECK: [!toy.a, !toy.a, !toy<a b>, !toy<"text">, !toy.a<(i32) -> [i1], "x>">]
"toy.type"() {a = [!toy.a, !toy<a>, !toy<a b>, !toy<"text">, !toy.a<(i32) -> [i1], "x>">]} : () -> ()
