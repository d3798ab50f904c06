// RUN: tahr opt %s --convert-vector-to-llvm --split-input-file --verify-diagnostics | FileCheck %s
// RUN: tahr opt %s --convert-vector-to-llvm=reassociate-fp-reductions --split-input-file --verify-diagnostics \
// RUN:   | FileCheck %s --check-prefix=ANY-ORDER

// CHECK-LABEL: func.func @sums
// CHECK: "llvm.intr.vector.reduce.fadd"(%arg1, %arg0) <{fastmathFlags = #llvm.fastmath<none>}>
// CHECK: "llvm.intr.vector.reduce.fmul"({{.*}}) <{fastmathFlags = #llvm.fastmath<nnan, reassoc>}>
// ANY-ORDER: "llvm.intr.vector.reduce.fadd"(%arg1, %arg0) <{fastmathFlags = #llvm.fastmath<reassoc>}>
func.func @sums(%v: vector<8xf32>, %start: f32) -> (f32, f32) {
  %sum = vector.reduction <add>, %v, %start : vector<8xf32> into f32
  %product = vector.reduction <mul>, %v fastmath<reassoc, nnan> : vector<8xf32> into f32
  return %sum, %product : f32, f32
}

// CHECK-LABEL: func.func @alignment
// CHECK: llvm.load %{{.*}} {alignment = 8 : i64} : !llvm.ptr -> vector<4xi64>
// CHECK: llvm.store {{.*}} {alignment = 32 : i64, nontemporal} : vector<4xi64>, !llvm.ptr
// CHECK: "llvm.intr.masked.compressstore"({{.*}}) <{arg_attrs = [{}, {llvm.align = 16 : i64}, {}]}>
func.func @alignment(%m: memref<?xindex>, %i: index, %mask: vector<4xi1>) {
  %v = vector.load %m[%i] : memref<?xindex>, vector<4xindex>
  vector.store %v, %m[%i] {alignment = 32, nontemporal = true} : memref<?xindex>, vector<4xindex>
  vector.compressstore %m[%i], %mask, %v {alignment = 16} : memref<?xindex>, vector<4xi1>, vector<4xindex>
  return
}

// Whole rows move without shuffles.
// CHECK-LABEL: func.func @rows
// CHECK-NOT: llvm.shufflevector
// CHECK-NOT: llvm.extractelement
// CHECK: return
func.func @rows(%v: vector<2x3x4xf32>) -> vector<6x4xf32> {
  %turned = vector.transpose %v, [1, 0, 2] : vector<2x3x4xf32> to vector<3x2x4xf32>
  %joined = vector.shape_cast %turned : vector<3x2x4xf32> to vector<6x4xf32>
  return %joined : vector<6x4xf32>
}

// CHECK-LABEL: func.func @scalable
// CHECK: llvm.intr.stepvector : vector<[4]xi64>
// CHECK-COUNT-2: llvm.intr.masked.load {{.*}} -> vector<[4]xf32>
// CHECK: "llvm.intr.vector.interleave2"
// CHECK: "llvm.intr.vscale"
func.func @scalable(%m: memref<?x?xf32>, %i: index, %pad: f32) -> (vector<[8]xf32>, index) {
  %block = vector.transfer_read %m[%i, %i], %pad : memref<?x?xf32>, vector<2x[4]xf32>
  %row = vector.extract %block[1] : vector<[4]xf32> from vector<2x[4]xf32>
  %twice = vector.interleave %row, %row : vector<[4]xf32> -> vector<[8]xf32>
  %scale = vector.vscale
  return %twice, %scale : vector<[8]xf32>, index
}

// What has no lowering stays whole, for another pass.
// CHECK-LABEL: func.func @left
// CHECK-NEXT: vector.mask %arg3 { vector.transfer_read %arg0
// CHECK-NEXT: vector.broadcast
// CHECK-NEXT: return
func.func @left(%t: tensor<?xf32>, %i: index, %pad: f32, %mask: vector<4xi1>) -> vector<[2]x4xf32> {
  %v = vector.mask %mask { vector.transfer_read %t[%i], %pad : tensor<?xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  %rows = vector.broadcast %v : vector<4xf32> to vector<[2]x4xf32>
  return %rows : vector<[2]x4xf32>
}

// -----

func.func @huge(%x: f32) -> vector<1000000x1000000xf32> {
  // expected-error @below {{has more than 65536 elements}}
  %v = vector.broadcast %x : f32 to vector<1000000x1000000xf32>
  return %v : vector<1000000x1000000xf32>
}

// -----

func.func @long(%a: vector<256x256xf32>) -> vector<256x256xf32> {
  // expected-error @below {{more than 1048576 products}}
  %c = vector.contract {
    indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
    iterator_types = ["parallel", "parallel", "reduction"]
  } %a, %a, %a : vector<256x256xf32>, vector<256x256xf32> into vector<256x256xf32>
  return %c : vector<256x256xf32>
}

// -----

func.func @wide(%x: i128) {
  // expected-error @below {{cannot print i128}}
  vector.print %x : i128
  return
}

// -----

// expected-note @below {{this is no 'llvm.func' of the type that the call needs}}
func.func private @printF32(f64)

func.func @taken(%x: f32) {
  // expected-error @below {{a call of 'printF32', but that name is taken}}
  vector.print %x : f32
  return
}
