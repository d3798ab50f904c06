// RUN: tahr opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{cannot be the element of an array}}
llvm.func @f(!llvm.array<2 x void>)

// -----

// expected-error @+1 {{was defined with other fields}}
llvm.func @f(!llvm.struct<"Pair", (i8)>, !llvm.struct<"Pair", (i16)>)

// -----

// expected-error @+1 {{needs its fields here}}
llvm.func @f(!llvm.struct<"Unknown">)

// -----

// expected-error @+1 {{cannot take index}}
llvm.func @f(index)

// -----

// expected-error @+1 {{several results}}
llvm.func @f() -> (i8, i8)

// -----

// expected-error @+1 {{has no body}}
llvm.func internal @f()

// -----

// expected-error @+1 {{only on pointers}}
llvm.func @f(i32 {llvm.noalias})

// -----

// expected-error @+1 {{cannot have 'llvm.byval' on its result}}
llvm.func @f() -> (!llvm.ptr {llvm.byval = i8})

// -----

// expected-error @+1 {{its type must be !llvm.array<2 x i8>}}
llvm.mlir.global @g("hi") : !llvm.array<3 x i8>

// -----

// expected-error @+1 {{must start as zero}}
llvm.mlir.global common @g(1 : i8) : i8

// -----

// expected-error @+1 {{power of two}}
llvm.mlir.global @g(1 : i8) {alignment = 3 : i64} : i8

// -----

// expected-error @+1 {{its initializer returns i16}}
llvm.mlir.global @g() : i8 {
  %0 = llvm.mlir.undef : i16
  llvm.return %0 : i16
}

// -----

llvm.func @f()
// expected-error @+1 {{with a body}}
llvm.mlir.global_ctors ctors = [@f], priorities = [0 : i32], data = [#llvm.zero]

// -----

// expected-error @+1 {{did you mean 'sizeInBits'}}
#type = #llvm.di_basic_type<name = "int", sizeInBit = 32>

// -----

// expected-error @+1 {{needs 'scope'}}
#label = #llvm.di_label<name = "end">

// -----

// expected-error @+1 {{means nothing to LLVM}}
module attributes {llvm.data_layout = "e-what"} {}

// -----

llvm.func @f(%x: i8) {
  // expected-error @+1 {{must narrow}}
  %0 = llvm.trunc %x : i8 to i16
  llvm.return
}

// -----

llvm.func @f(%x: i8) {
  // expected-error @+1 {{types of one size}}
  %0 = llvm.bitcast %x : i8 to f32
  llvm.return
}

// -----

llvm.func @f(%x: vector<2xi8>) {
  // expected-error @+1 {{number of lanes}}
  %0 = llvm.sext %x : vector<2xi8> to vector<4xi16>
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{cannot change the address space}}
  %0 = llvm.bitcast %p : !llvm.ptr to !llvm.ptr<1>
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr, %i: i32) {
  // expected-error @+1 {{needs a constant as index 1}}
  %0 = llvm.getelementptr %p[0, %i] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i8)>
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{finds no field -1}}
  %0 = llvm.getelementptr %p[0, -1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8)>
  llvm.return
}

// -----

llvm.func @f(%a: !llvm.array<2 x i8>) {
  // expected-error @+1 {{finds no member [2]}}
  %0 = llvm.extractvalue %a[2] : !llvm.array<2 x i8>
  llvm.return
}

// -----

llvm.func @f(%v: vector<2xi8>) {
  // expected-error @+1 {{picks lane 4}}
  %0 = llvm.shufflevector %v, %v [4] : vector<2xi8>
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @+1 {{needs an 'alignment'}}
  %0 = llvm.load %p atomic acquire : !llvm.ptr -> i32
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr, %x: i32) {
  // expected-error @+1 {{cannot apply 'fadd'}}
  %0 = llvm.atomicrmw fadd %p, %x monotonic : !llvm.ptr, i32
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr, %m: vector<2xi1>) {
  // expected-error @+1 {{under a mask}}
  %0 = llvm.intr.masked.load %p, %m {alignment = 1 : i32} : (!llvm.ptr, vector<2xi1>) -> vector<4xi8>
  llvm.return
}

// -----

llvm.func @f(%v: vector<4xi8>) {
  // expected-error @+1 {{at lane 3}}
  %0 = llvm.intr.vector.extract %v[3] : vector<2xi8> from vector<4xi8>
  llvm.return
}

// -----

llvm.func @f(%v: vector<4xi8>) {
  // expected-error @+1 {{as 3 by 2}}
  %0 = llvm.intr.matrix.transpose %v {rows = 3 : i32, columns = 2 : i32} : vector<4xi8> into vector<4xi8>
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @+1 {{cannot give its value as f64}}
  %0 = llvm.mlir.constant(1.0 : f32) : f64
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @+1 {{cannot give its value as vector<3xi8>}}
  %0 = llvm.mlir.constant(dense<1> : vector<2xi8>) : vector<3xi8>
  llvm.return
}

// -----

llvm.mlir.global @count() : i8
llvm.func @f() {
  // expected-error @+1 {{did you mean 'count'}}
  %0 = llvm.mlir.addressof @cuont : !llvm.ptr
  llvm.return
}

// -----

llvm.func @log(...)
llvm.func @f(%x: i8) {
  // expected-error @+1 {{needs 'vararg(...)'}}
  llvm.call @log(%x) : (i8) -> ()
  llvm.return
}

// -----

llvm.func @wide(i64)
llvm.func @f(%x: i8) {
  // expected-error @+1 {{passes [i8]}}
  llvm.call @wide(%x) : (i8) -> ()
  llvm.return
}

// -----

llvm.func @f(%x: i8) {
  // expected-error @+1 {{its function returns nothing}}
  llvm.return %x : i8
}

// -----

llvm.func @f(%x: i8) {
  // expected-error @+1 {{needs 1 sizes in 'case_operand_segments'}}
  "llvm.switch"(%x)[^end, ^end] <{case_operand_segments = array<i32: 5>, case_values = dense<1> : vector<1xi8>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i8) -> ()
^end:
  llvm.return
}

// -----

// expected-error @+1 {{must give 'llvm.noalias' no value}}
func.func private @f(memref<4xf32> {llvm.noalias = true})
