// RUN: tahr opt %s --split-input-file --verify-diagnostics --convert-func-to-llvm | FileCheck %s

// A memref's attributes are not true of its fields.
// CHECK-LABEL: llvm.func @expanded(
// CHECK-SAME:    %arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i64, %arg3: i64, %arg4: i64, %arg5: i64 {llvm.noundef})
// CHECK-SAME:    -> !llvm.struct<(i64, struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>)>
// CHECK:         llvm.insertvalue %arg4, %{{.+}}[4, 0]
// CHECK-NOT:     cast
// CHECK:         %[[BOTH:.+]] = llvm.call @expanded(%{{.+}}, %arg5) {no_inline}
// CHECK-NEXT:    llvm.extractvalue %[[BOTH]][0]
// CHECK-NEXT:    llvm.extractvalue %[[BOTH]][1]
// CHECK-NOT:     cast
// CHECK:         llvm.return
func.func @expanded(%m: memref<?xf32> {llvm.noalias}, %i: index {llvm.noundef}) -> (index, memref<?xf32>) {
  %r:2 = call @expanded(%m, %i) {no_inline} : (memref<?xf32>, index) -> (index, memref<?xf32>)
  return %r#0, %r#1 : index, memref<?xf32>
}

// CHECK: llvm.func extern_weak @variadic(!llvm.ptr {llvm.byval = i64}, ...) -> (i8 {llvm.zeroext})
func.func private @variadic(!llvm.ptr {llvm.byval = index}) -> (i8 {llvm.zeroext})
    attributes {func.varargs = true, llvm.linkage = #llvm.linkage<extern_weak>}

// CHECK-LABEL: llvm.func @pointers
// CHECK-NEXT:    llvm.call @variadic(%arg0) vararg(!llvm.func<i8 (ptr, ...)>)
// CHECK-NEXT:    llvm.call %arg1(%arg2) : !llvm.ptr, (i64) -> ()
// CHECK-NEXT:    %[[F:.+]] = llvm.mlir.addressof @variadic
// CHECK-NEXT:    llvm.return %[[F]]
func.func @pointers(%p: !llvm.ptr, %f: (index) -> (), %i: index) -> ((!llvm.ptr) -> i8) {
  %r = call @variadic(%p) : (!llvm.ptr) -> i8
  call_indirect %f(%i) : (index) -> ()
  %g = constant @variadic : (!llvm.ptr) -> i8
  return %g : (!llvm.ptr) -> i8
}

// CHECK-LABEL: func.func @no_such_type
// CHECK-NEXT:    {{^ *}}return
func.func @no_such_type(%t: tensor<4xf32>) {
  return
}

// -----

// CHECK-LABEL: llvm.func @defined(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i64, %arg3: i1 {llvm.zeroext})
// CHECK:       llvm.func @_mlir_ciface_defined(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i1 {llvm.zeroext}) attributes
// CHECK-NEXT:    llvm.load %arg1
// CHECK:         %[[RESULT:.+]] = llvm.call @defined(
// CHECK-NEXT:    llvm.store %[[RESULT]], %arg0
// CHECK-NEXT:    llvm.return
func.func @defined(%m: memref<f32>, %c: i1 {llvm.zeroext}) -> memref<f32> attributes {llvm.emit_c_interface} {
  return %m : memref<f32>
}

// CHECK-LABEL: llvm.func private @declared(%arg0: i64, %arg1: !llvm.ptr) -> f32
// CHECK:         %[[SLOT:.+]] = llvm.alloca %{{.+}} x !llvm.struct<(i64, ptr)>
// CHECK:         %[[RESULT:.+]] = llvm.call @_mlir_ciface_declared(%[[SLOT]])
// CHECK-NEXT:    llvm.return %[[RESULT]]
// CHECK:       llvm.func @_mlir_ciface_declared(!llvm.ptr) -> f32
func.func private @declared(memref<*xf32>) -> f32 attributes {llvm.emit_c_interface}

// -----

// CHECK-LABEL: llvm.func @unranked
// CHECK:         llvm.call @unranked
// CHECK:         llvm.alloca
// CHECK:         llvm.intr.memcpy
// CHECK:         llvm.call @free
// CHECK:         llvm.call @malloc
// CHECK:         llvm.intr.memcpy
// CHECK:       llvm.func @free(!llvm.ptr)
func.func @unranked() -> memref<*xf32> {
  %m = call @unranked() : () -> memref<*xf32>
  return %m : memref<*xf32>
}
func.func private @free(!llvm.ptr)

// -----

// CHECK-LABEL: llvm.func @bare(%arg0: !llvm.ptr {llvm.noalias}) -> !llvm.ptr
// CHECK:         %[[ALIGNED:.+]] = llvm.extractvalue %{{.+}}[1]
// CHECK-NEXT:    llvm.call @bare(%[[ALIGNED]])
func.func @bare(%m: memref<2x3xf32> {llvm.noalias}) -> memref<2x3xf32> attributes {llvm.bareptr} {
  %r = call @bare(%m) : (memref<2x3xf32>) -> memref<2x3xf32>
  return %r : memref<2x3xf32>
}

// -----

// expected-error @below {{sizes, strides and offsets must be static}}
func.func private @bare_dynamic(memref<?xf32>) attributes {llvm.bareptr}

// -----

// expected-error @below {{is variadic, so it cannot have 'llvm.emit_c_interface'}}
func.func private @f(i32) attributes {func.varargs = true, llvm.emit_c_interface}

// -----

// expected-error @below {{needs 'llvm.linkage' to be an #llvm.linkage}}
func.func private @f() attributes {llvm.linkage = "weak"}

// -----

// expected-error @below {{needs the name '_mlir_ciface_f' for its C interface}}
func.func private @f() attributes {llvm.emit_c_interface}
// expected-note @below {{it is defined here}}
func.func private @_mlir_ciface_f()
