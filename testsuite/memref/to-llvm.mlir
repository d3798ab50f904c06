// RUN: tahr opt %s --finalize-memref-to-llvm --split-input-file --verify-diagnostics | FileCheck %s
// RUN: tahr opt %s --finalize-memref-to-llvm="use-aligned-alloc use-generic-functions" --split-input-file \
// RUN:   --verify-diagnostics | FileCheck %s --check-prefix=GENERIC

// CHECK-LABEL: @load
// CHECK-DAG:   builtin.unrealized_conversion_cast %arg0 : memref<?x8xui8> to !llvm.struct<(ptr, ptr, i64, array<2 x i64>, array<2 x i64>)>
// CHECK-DAG:   %[[I:.+]] = builtin.unrealized_conversion_cast %arg1 : index to i64
// CHECK:       %[[BASE:.+]] = llvm.extractvalue %{{.+}}[1]
// CHECK-NEXT:  %[[STRIDE:.+]] = llvm.mlir.constant(8 : index) : i64
// CHECK-NEXT:  %[[ROW:.+]] = llvm.mul %[[I]], %[[STRIDE]]
// CHECK-NEXT:  %[[POSITION:.+]] = llvm.add %[[ROW]], %[[I]]
// CHECK-NEXT:  %[[ADDRESS:.+]] = llvm.getelementptr inbounds %[[BASE]][%[[POSITION]]] : (!llvm.ptr, i64) -> !llvm.ptr, i8
// CHECK-NEXT:  llvm.load %[[ADDRESS]] {alignment = 2 : i64, nontemporal} : !llvm.ptr -> i8
func.func @load(%m: memref<?x8xui8>, %i: index) -> ui8 {
  %x = memref.load %m[%i, %i] {nontemporal = true, alignment = 2} : memref<?x8xui8>
  return %x : ui8
}

// CHECK-LABEL: @element_types
// CHECK: -> i8
// CHECK: -> !llvm.struct<(f32, f32)>
// CHECK: -> vector<1xi64>
// CHECK: -> !llvm.array<2 x vector<[4]xf32>>
// CHECK: : !llvm.ptr<3> -> !llvm.struct<(i64, ptr)>
func.func @element_types(%a: memref<f8E5M2>, %b: memref<complex<f32>>, %c: memref<vector<index>>,
                         %d: memref<vector<2x[4]xf32>>, %e: memref<memref<*xf32>, 3>) {
  %0 = memref.load %a[] : memref<f8E5M2>
  %1 = memref.load %b[] : memref<complex<f32>>
  %2 = memref.load %c[] : memref<vector<index>>
  %3 = memref.load %d[] : memref<vector<2x[4]xf32>>
  %4 = memref.load %e[] : memref<memref<*xf32>, 3>
  return
}

// -----

// CHECK:       llvm.func @free(!llvm.ptr)
// CHECK-NEXT:  llvm.func @malloc(i64) -> !llvm.ptr
// CHECK:       %[[BYTES:.+]] = llvm.mlir.constant(127 : index)
// CHECK-NEXT:  %[[ALLOCATED:.+]] = llvm.call @malloc(%[[BYTES]])
// CHECK:       llvm.addrspacecast %[[ALLOCATED]] : !llvm.ptr to !llvm.ptr<1>
// GENERIC:     llvm.call @_mlir_memref_to_llvm_aligned_alloc
// GENERIC:     llvm.call @_mlir_memref_to_llvm_free
func.func @three_vectors() {
  %m = memref.alloc() : memref<3xvector<8xf32>, 1>
  memref.dealloc %m : memref<3xvector<8xf32>, 1>
  return
}

// -----

// CHECK: llvm.mlir.global private constant @table(dense<1> : tensor<2x3xi8>) {addr_space = 0 : i32} : !llvm.array<2 x array<3 x i8>>
// CHECK: llvm.mlir.global external @scalar(1.500000e+00 : f32) {addr_space = 0 : i32, alignment = 32 : i64} : f32
// CHECK: llvm.mlir.global external @elsewhere() {addr_space = 2 : i32} : !llvm.array<4 x i64>{{$}}
// CHECK: llvm.mlir.global private @unset() {addr_space = 0 : i32} : !llvm.array<2 x i32>{{$}}
memref.global "private" constant @table : memref<2x3xi8> = dense<1>
memref.global @scalar : memref<f32> = dense<1.5> {alignment = 32}
memref.global @elsewhere : memref<4xindex, 2>
memref.global "private" @unset : memref<2xi32>

// CHECK-LABEL: @copies
// CHECK:       "llvm.intr.memcpy"
// CHECK:       %[[STACK:.+]] = llvm.intr.stacksave
// CHECK:       llvm.call @memrefCopy
// CHECK-NEXT:  llvm.intr.stackrestore %[[STACK]]
func.func @copies(%a: memref<1x?xf32>, %dense: memref<1x?xf32, strided<[?, 1], offset: ?>>, %gaps: memref<1x?xf32, strided<[?, 2]>>) {
  memref.copy %a, %dense : memref<1x?xf32> to memref<1x?xf32, strided<[?, 1], offset: ?>>
  memref.copy %a, %gaps : memref<1x?xf32> to memref<1x?xf32, strided<[?, 2]>>
  return
}

// -----

func.func @too_large() {
  // expected-error @+1 {{than an address can count}}
  %m = memref.alloc() : memref<4611686018427387904xf32>
  return
}

// -----

func.func @no_strides(%m: memref<8xf32, affine_map<(i) -> (i floordiv 2, i mod 2)>>, %i: index) {
  // expected-error @+1 {{cannot be converted by --finalize-memref-to-llvm}}
  %x = memref.load %m[%i] : memref<8xf32, affine_map<(i) -> (i floordiv 2, i mod 2)>>
  return
}

// -----

func.func @loop_inside_scf(%m: memref<i32>, %x: i32, %when: i1) {
  scf.if %when {
    // expected-error @+1 {{which 'scf.if' cannot hold}}
    %old = memref.atomic_rmw muli %x, %m[] : (i32, memref<i32>) -> i32
  }
  return
}

// -----

// expected-note @+1 {{no 'llvm.func' of the type}}
func.func private @memrefCopy()

func.func @name_is_taken(%m: memref<*xf32>) {
  // expected-error @+1 {{that name is taken}}
  memref.copy %m, %m : memref<*xf32> to memref<*xf32>
  return
}
