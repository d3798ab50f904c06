// Each access is tried at the last index that is in bounds, and then at the first that is not.
// DEFINE: %{fails} = not tahr run %s --arey-check-bounds
// RUN: %{fails} -O0 -e load 2>&1 | FileCheck %s --check-prefixes=CHECK,LOAD
// RUN: %{fails} -O3 -e store 2>&1 | FileCheck %s --check-prefixes=CHECK,STORE
// RUN: %{fails} -O0 -e affine_load 2>&1 | FileCheck %s --check-prefixes=CHECK,AFFINE_LOAD
// RUN: %{fails} -O3 -e affine_store 2>&1 | FileCheck %s --check-prefixes=CHECK,AFFINE_STORE
// RUN: %{fails} -O0 -e affine_vector 2>&1 | FileCheck %s --check-prefixes=CHECK,AFFINE_VECTOR
// RUN: %{fails} -O3 -e atomic 2>&1 | FileCheck %s --check-prefixes=CHECK,ATOMIC
// RUN: %{fails} -O0 -e generic 2>&1 | FileCheck %s --check-prefixes=CHECK,GENERIC
// RUN: %{fails} -O3 -e block 2>&1 | FileCheck %s --check-prefixes=CHECK,BLOCK
// RUN: %{fails} -O0 -e vector_store 2>&1 | FileCheck %s --check-prefixes=CHECK,VECTOR_STORE
// RUN: %{fails} -O3 -e masked 2>&1 | FileCheck %s --check-prefixes=CHECK,MASKED
// RUN: %{fails} -O0 -e masked_start 2>&1 | FileCheck %s --check-prefixes=CHECK,MASKED_START
// RUN: %{fails} -O3 -e compress 2>&1 | FileCheck %s --check-prefixes=CHECK,COMPRESS
// RUN: %{fails} -O0 -e gather 2>&1 | FileCheck %s --check-prefixes=CHECK,GATHER
// RUN: %{fails} -O3 -e padded 2>&1 | FileCheck %s --check-prefixes=CHECK,PADDED
// RUN: %{fails} -O0 -e promised 2>&1 | FileCheck %s --check-prefixes=CHECK,PROMISED
// RUN: %{fails} -O3 -e region 2>&1 | FileCheck %s --check-prefixes=CHECK,REGION
// RUN: %{fails} -O0 -e copy 2>&1 | FileCheck %s --check-prefixes=CHECK,COPY

!matrix = memref<?x8xf32>

func.func private @try(%access: (!matrix, index) -> (), %inside: index, %outside: index) {
  %rows = arith.constant 3 : index
  %m = memref.alloc(%rows) : !matrix
  call_indirect %access(%m, %inside) : (!matrix, index) -> ()
  // CHECK: in bounds
  arey.print_str "in bounds"
  call_indirect %access(%m, %outside) : (!matrix, index) -> ()
  return
}

func.func private @try_load(%m: !matrix, %i: index) {
  %c1 = arith.constant 1 : index
  // LOAD: bounds.mlir:[[@LINE+1]]:{{.*}} 'memref.load' is out of bounds: index 8 in dimension 1 of size 8
  %x = memref.load %m[%c1, %i] : !matrix
  return
}

func.func @load() {
  %access = func.constant @try_load : (!matrix, index) -> ()
  %inside = arith.constant 7 : index
  %outside = arith.constant 8 : index
  call @try(%access, %inside, %outside) : ((!matrix, index) -> (), index, index) -> ()
  return
}

func.func private @try_store(%m: !matrix, %i: index) {
  %c1 = arith.constant 1 : index
  %one = arith.constant 1.0 : f32
  // STORE: bounds.mlir:[[@LINE+1]]:{{.*}} 'memref.store' is out of bounds: index -1 in dimension 0 of size 3
  memref.store %one, %m[%i, %c1] : !matrix
  return
}

func.func @store() {
  %access = func.constant @try_store : (!matrix, index) -> ()
  %inside = arith.constant 0 : index
  %outside = arith.constant -1 : index
  call @try(%access, %inside, %outside) : ((!matrix, index) -> (), index, index) -> ()
  return
}

func.func private @try_affine_load(%m: !matrix, %i: index) {
  // AFFINE_LOAD: bounds.mlir:[[@LINE+1]]:{{.*}} 'affine.load' is out of bounds: index 3 in dimension 0 of size 3
  %x = affine.load %m[symbol(%i) floordiv 2, 0] : !matrix
  return
}

func.func @affine_load() {
  %access = func.constant @try_affine_load : (!matrix, index) -> ()
  %inside = arith.constant 5 : index
  %outside = arith.constant 6 : index
  call @try(%access, %inside, %outside) : ((!matrix, index) -> (), index, index) -> ()
  return
}

func.func private @try_affine_store(%m: !matrix, %i: index) {
  %one = arith.constant 1.0 : f32
  // AFFINE_STORE: bounds.mlir:[[@LINE+1]]:{{.*}} index 9 in dimension 1
  affine.store %one, %m[0, 2 * symbol(%i) + 1] : !matrix
  return
}

func.func @affine_store() {
  %access = func.constant @try_affine_store : (!matrix, index) -> ()
  %inside = arith.constant 3 : index
  %outside = arith.constant 4 : index
  call @try(%access, %inside, %outside) : ((!matrix, index) -> (), index, index) -> ()
  return
}

func.func private @try_affine_vector(%m: !matrix, %i: index) {
  // AFFINE_VECTOR: bounds.mlir:[[@LINE+1]]:{{.*}} index 8 in dimension 1
  %x = affine.vector_load %m[0, symbol(%i)] : !matrix, vector<4xf32>
  return
}

func.func @affine_vector() {
  %access = func.constant @try_affine_vector : (!matrix, index) -> ()
  %inside = arith.constant 4 : index
  %outside = arith.constant 5 : index
  call @try(%access, %inside, %outside) : ((!matrix, index) -> (), index, index) -> ()
  return
}

func.func private @try_atomic(%m: !matrix, %i: index) {
  %c1 = arith.constant 1 : index
  %one = arith.constant 1.0 : f32
  // ATOMIC: bounds.mlir:[[@LINE+1]]:{{.*}} index 3 in dimension 0
  %x = memref.atomic_rmw addf %one, %m[%i, %c1] : (f32, !matrix) -> f32
  return
}

func.func @atomic() {
  %access = func.constant @try_atomic : (!matrix, index) -> ()
  %inside = arith.constant 2 : index
  %outside = arith.constant 3 : index
  call @try(%access, %inside, %outside) : ((!matrix, index) -> (), index, index) -> ()
  return
}

func.func private @try_generic(%m: !matrix, %i: index) {
  %c1 = arith.constant 1 : index
  // GENERIC: bounds.mlir:[[@LINE+1]]:{{.*}} index 3 in dimension 0
  %x = memref.generic_atomic_rmw %m[%i, %c1] : !matrix {
  ^bb0(%old: f32):
    memref.atomic_yield %old : f32
  }
  return
}

func.func @generic() {
  %access = func.constant @try_generic : (!matrix, index) -> ()
  %inside = arith.constant 2 : index
  %outside = arith.constant 3 : index
  call @try(%access, %inside, %outside) : ((!matrix, index) -> (), index, index) -> ()
  return
}

func.func private @try_block(%m: !matrix, %i: index) {
  %c1 = arith.constant 1 : index
  // BLOCK: bounds.mlir:[[@LINE+1]]:{{.*}} index 3 in dimension 0
  %x = vector.load %m[%i, %c1] : !matrix, vector<2x4xf32>
  return
}

func.func @block() {
  %access = func.constant @try_block : (!matrix, index) -> ()
  %inside = arith.constant 1 : index
  %outside = arith.constant 2 : index
  call @try(%access, %inside, %outside) : ((!matrix, index) -> (), index, index) -> ()
  return
}

func.func private @try_vector_store(%m: !matrix, %i: index) {
  %c1 = arith.constant 1 : index
  %ones = arith.constant dense<1.0> : vector<4xf32>
  // VECTOR_STORE: bounds.mlir:[[@LINE+1]]:{{.*}} index 8 in dimension 1
  vector.store %ones, %m[%c1, %i] : !matrix, vector<4xf32>
  return
}

func.func @vector_store() {
  %access = func.constant @try_vector_store : (!matrix, index) -> ()
  %inside = arith.constant 4 : index
  %outside = arith.constant 5 : index
  call @try(%access, %inside, %outside) : ((!matrix, index) -> (), index, index) -> ()
  return
}

func.func private @try_masked(%m: !matrix, %i: index) {
  %c1 = arith.constant 1 : index
  %ones = arith.constant dense<1.0> : vector<4xf32>
  %middle = arith.constant dense<[false, true, true, false]> : vector<4xi1>
  // MASKED: bounds.mlir:[[@LINE+1]]:{{.*}} index 8 in dimension 1
  %x = vector.maskedload %m[%c1, %i], %middle, %ones : !matrix, vector<4xi1>, vector<4xf32> into vector<4xf32>
  return
}

func.func @masked() {
  %access = func.constant @try_masked : (!matrix, index) -> ()
  %inside = arith.constant 5 : index
  %outside = arith.constant 6 : index
  call @try(%access, %inside, %outside) : ((!matrix, index) -> (), index, index) -> ()
  return
}

func.func private @try_masked_start(%m: !matrix, %i: index) {
  %c1 = arith.constant 1 : index
  %ones = arith.constant dense<1.0> : vector<4xf32>
  %middle = arith.constant dense<[false, true, true, false]> : vector<4xi1>
  // MASKED_START: bounds.mlir:[[@LINE+1]]:{{.*}} index -1 in dimension 1
  vector.maskedstore %m[%c1, %i], %middle, %ones : !matrix, vector<4xi1>, vector<4xf32>
  return
}

func.func @masked_start() {
  %access = func.constant @try_masked_start : (!matrix, index) -> ()
  %inside = arith.constant -1 : index
  %outside = arith.constant -2 : index
  call @try(%access, %inside, %outside) : ((!matrix, index) -> (), index, index) -> ()
  return
}

func.func private @try_compress(%m: !matrix, %i: index) {
  %c1 = arith.constant 1 : index
  %ones = arith.constant dense<1.0> : vector<4xf32>
  %middle = arith.constant dense<[false, true, true, false]> : vector<4xi1>
  // COMPRESS: bounds.mlir:[[@LINE+1]]:{{.*}} index 8 in dimension 1
  vector.compressstore %m[%c1, %i], %middle, %ones : !matrix, vector<4xi1>, vector<4xf32>
  return
}

func.func @compress() {
  %access = func.constant @try_compress : (!matrix, index) -> ()
  %inside = arith.constant 6 : index
  %outside = arith.constant 7 : index
  call @try(%access, %inside, %outside) : ((!matrix, index) -> (), index, index) -> ()
  return
}

func.func private @try_gather(%m: !matrix, %i: index) {
  %c1 = arith.constant 1 : index
  %ones = arith.constant dense<1.0> : vector<4xf32>
  %middle = arith.constant dense<[false, true, true, false]> : vector<4xi1>
  %distances = arith.constant dense<[100, -3, 10, -100]> : vector<4xi32>
  // GATHER: bounds.mlir:[[@LINE+1]]:{{.*}} index 24 in a memref of size 24
  %x = vector.gather %m[%c1, %i] [%distances], %middle, %ones : !matrix, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  return
}

func.func @gather() {
  %access = func.constant @try_gather : (!matrix, index) -> ()
  %inside = arith.constant 5 : index
  %outside = arith.constant 6 : index
  call @try(%access, %inside, %outside) : ((!matrix, index) -> (), index, index) -> ()
  return
}

func.func private @try_padded(%m: !matrix, %i: index) {
  %c6 = arith.constant 6 : index
  %one = arith.constant 1.0 : f32
  // PADDED: bounds.mlir:[[@LINE+1]]:{{.*}} index 3 in dimension 0
  %x = vector.transfer_read %m[%i, %c6], %one : !matrix, vector<4xf32>
  return
}

func.func @padded() {
  %access = func.constant @try_padded : (!matrix, index) -> ()
  %inside = arith.constant 2 : index
  %outside = arith.constant 3 : index
  call @try(%access, %inside, %outside) : ((!matrix, index) -> (), index, index) -> ()
  return
}

func.func private @try_promised(%m: !matrix, %i: index) {
  %c1 = arith.constant 1 : index
  %ones = arith.constant dense<1.0> : vector<4xf32>
  %middle = arith.constant dense<[false, true, true, false]> : vector<4xi1>
  // PROMISED: bounds.mlir:[[@LINE+1]]:{{.*}} index 3 in dimension 0
  vector.transfer_write %ones, %m[%i, %c1], %middle {in_bounds = [true], permutation_map = affine_map<(i, j) -> (i)>} : vector<4xf32>, !matrix
  return
}

func.func @promised() {
  %access = func.constant @try_promised : (!matrix, index) -> ()
  %inside = arith.constant 0 : index
  %outside = arith.constant 1 : index
  call @try(%access, %inside, %outside) : ((!matrix, index) -> (), index, index) -> ()
  return
}

func.func private @try_region(%m: !matrix, %i: index) {
  %c1 = arith.constant 1 : index
  %one = arith.constant 1.0 : f32
  %middle = arith.constant dense<[false, true, true, false]> : vector<4xi1>
  // REGION: bounds.mlir:[[@LINE+1]]:{{.*}} index 8 in dimension 1
  %x = vector.mask %middle { vector.transfer_read %m[%c1, %i], %one {in_bounds = [true]} : !matrix, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  return
}

func.func @region() {
  %access = func.constant @try_region : (!matrix, index) -> ()
  %inside = arith.constant 5 : index
  %outside = arith.constant 6 : index
  call @try(%access, %inside, %outside) : ((!matrix, index) -> (), index, index) -> ()
  return
}

func.func private @try_copy(%m: !matrix, %i: index) {
  // COPY: bounds.mlir:[[@LINE+2]]:{{.*}} arey.assert expected 3, but the value is 2
  %other = memref.alloca(%i) : !matrix
  memref.copy %m, %other : !matrix to !matrix
  return
}

func.func @copy() {
  %access = func.constant @try_copy : (!matrix, index) -> ()
  %inside = arith.constant 3 : index
  %outside = arith.constant 2 : index
  call @try(%access, %inside, %outside) : ((!matrix, index) -> (), index, index) -> ()
  return
}
