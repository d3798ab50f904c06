// RUN: tahr opt %s --split-input-file --verify-diagnostics

func.func @f(%v: vector<2x4xf32>) {
  // expected-error @+1 {{has the index 4, outside dimension 1}}
  %0 = vector.extract %v[0, 4] : f32 from vector<2x4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{has 2 indices}}
  %0 = vector.extract %v[0, 0] : f32 from vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{not a vector of rank 0}}
  %0 = vector.extract %v[0] : vector<f32> from vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<2x4xf32>) {
  // expected-error @+1 {{must give vector<4xf32>}}
  %0 = vector.extract %v[0] : vector<2xf32> from vector<2x4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %i: index) {
  // expected-error @+1 {{dynamic indices}}
  %0 = "vector.extract"(%v, %i) <{static_position = array<i64: 0>}> : (vector<4xf32>, index) -> f32
  return
}

// -----

func.func @f(%a: vector<3xf32>, %v: vector<2x4xf32>) {
  // expected-error @+1 {{must insert vector<4xf32>}}
  %0 = vector.insert %a, %v[0] : vector<3xf32> into vector<2x4xf32>
  return
}

// -----

func.func @f(%s: f32) {
  // expected-error @+1 {{cannot make vector<2xf32> of 1 elements}}
  %0 = vector.from_elements %s : vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<1000000000000xf32>) {
  // expected-error @+1 {{can give at most 65536 elements}}
  vector.to_elements %v : vector<1000000000000xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{cannot fit 2 elements from offset 9223372036854775807}}
  %0 = vector.extract_strided_slice %v {offsets = [9223372036854775807], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<[4]xf32>) {
  // expected-error @+1 {{must span scalable dimension 0}}
  %0 = vector.extract_strided_slice %v {offsets = [0], sizes = [2], strides = [1]} : vector<[4]xf32> to vector<[2]xf32>
  return
}

// -----

func.func @f(%a: vector<2xf32>, %v: vector<4xf32>) {
  // expected-error @+1 {{only strides of 1}}
  %0 = vector.insert_strided_slice %a, %v {offsets = [0], strides = [2]} : vector<2xf32> into vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<[8]xf32>) {
  // expected-error @+1 {{a multiple of 4}}
  %0 = vector.scalable.extract %v[2] : vector<4xf32> from vector<[8]xf32>
  return
}

// -----

func.func @f(%v: vector<[1]xf32>) {
  // expected-error @+1 {{cannot make vector<[4]xf32>}}
  %0 = vector.broadcast %v : vector<[1]xf32> to vector<[4]xf32>
  return
}

// -----

func.func @f(%v: vector<2xf32>) {
  // expected-error @+1 {{picks row 4, but has 4 rows}}
  %0 = vector.shuffle %v, %v [4] : vector<2xf32>, vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<2xf32>) {
  // expected-error @+1 {{at least one index}}
  %0 = vector.shuffle %v, %v [] : vector<2xf32>, vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<3xf32>) {
  // expected-error @+1 {{cannot have 'source' of type vector<3xf32>}}
  %0:2 = vector.deinterleave %v : vector<3xf32> -> vector<1xf32>
  return
}

// -----

func.func @f(%v: vector<4294967296x4294967296xi8>) {
  // expected-error @+1 {{as many elements}}
  %0 = vector.shape_cast %v : vector<4294967296x4294967296xi8> to vector<8589934592x4294967296xi8>
  return
}

// -----

func.func @f(%v: vector<[4]xf32>) {
  // expected-error @+1 {{as many scalable dimensions}}
  %0 = vector.shape_cast %v : vector<[4]xf32> to vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{rows of 64 bits of rows of 128}}
  %0 = vector.bitcast %v : vector<4xf32> to vector<4xi16>
  return
}

// -----

func.func @f(%v: vector<2x2xf32>) {
  // expected-error @+1 {{each of the 2 dimensions once}}
  %0 = vector.transpose %v, [0, 0] : vector<2x2xf32> to vector<2x2xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @+1 {{cannot combine f32 with 'xor'}}
  %0 = vector.reduction <xor>, %v : vector<4xf32> into f32
  return
}

// -----

func.func @f(%v: vector<2x4xf32>, %a: vector<2xf32>) {
  // expected-error @+1 {{must give vector<4xf32>}}
  %0 = vector.multi_reduction <add>, %v, %a [0] : vector<2x4xf32> to vector<2xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>, %z: vector<f32>) {
  // expected-error @+1 {{scans dimension -1}}
  %0:2 = vector.scan <add>, %v, %z {inclusive = true, reduction_dim = -1} : vector<4xf32>, vector<f32>
  return
}

// -----

func.func @f(%a: vector<4xf32>, %b: vector<2xf32>, %s: f32) {
  // expected-error @+1 {{both 4 and 2 for the size of dimension d0}}
  %0 = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %a, %b, %s : vector<4xf32>, vector<2xf32> into f32
  return
}

// -----

func.func @f(%a: vector<4xf32>) {
  // expected-error @+1 {{needs a reduction dimension}}
  %0 = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> (k)>], iterator_types = ["parallel"]} %a, %a, %a : vector<4xf32>, vector<4xf32> into vector<4xf32>
  return
}

// -----

func.func @f(%a: vector<4xf32>, %s: f32) {
  // expected-error @+1 {{'indexing_maps' to be a list of affine maps}}
  %0 = vector.contract {indexing_maps = [1, 2, 3], iterator_types = ["reduction"]} %a, %a, %s : vector<4xf32>, vector<4xf32> into f32
  return
}

// -----

func.func @f(%a: vector<[4]xf32>, %b: vector<2xf32>) {
  // expected-error @+1 {{'rhs' to be scalable}}
  %0 = vector.outerproduct %a, %b : vector<[4]xf32>, vector<2xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32, strided<[2]>>, %i: index) {
  // expected-error @+1 {{a stride of 1}}
  %0 = vector.load %m[%i] : memref<8xf32, strided<[2]>>, vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32>, %i: index) {
  // expected-error @+1 {{a power of two}}
  %0 = vector.load %m[%i] {alignment = 3} : memref<8xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32>, %i: index, %k: vector<2xi1>, %v: vector<4xf32>) {
  // expected-error @+1 {{to have one shape}}
  vector.maskedstore %m[%i], %k, %v : memref<8xf32>, vector<2xi1>, vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32>) {
  // expected-error @+1 {{sizes of memref and element to agree}}
  %0 = vector.type_cast %m : memref<8xf32> to memref<2xvector<4xf32>>
  return
}

// -----

func.func @f(%m: memref<8x8xf32>, %i: index, %s: f32) {
  // expected-error @+1 {{an index for each dimension}}
  %0 = vector.transfer_read %m[%i], %s : memref<8x8xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32>, %i: index, %s: f32) {
  // expected-error @+1 {{call for a 'permutation_map'}}
  %0 = vector.transfer_read %m[%i], %s : memref<8xf32>, vector<2x4xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32>, %i: index, %s: f32) {
  // expected-error @+1 {{a dimension that no other is}}
  %0 = vector.transfer_read %m[%i], %s {permutation_map = affine_map<(i) -> (i, i)>} : memref<8xf32>, vector<2x4xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32>, %i: index, %v: vector<4xf32>) {
  // expected-error @+1 {{a dimension that repeats}}
  vector.transfer_write %v, %m[%i] {permutation_map = affine_map<(i) -> (0)>} : vector<4xf32>, memref<8xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32>, %i: index, %v: vector<4xf32>) {
  // expected-error @+1 {{1 entries in 'in_bounds'}}
  vector.transfer_write %v, %m[%i] {in_bounds = []} : vector<4xf32>, memref<8xf32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{then all must be}}
  %0 = vector.constant_mask [0, 1] : vector<2x2xi1>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{all of a scalable dimension}}
  %0 = vector.constant_mask [2] : vector<[4]xi1>
  return
}

// -----

func.func @f(%i: index) {
  // expected-error @+1 {{needs 2 bounds}}
  %0 = vector.create_mask %i : vector<2x2xi1>
  return
}

// -----

func.func @f(%k: vector<4xi1>, %v: vector<4xf32>) {
  // expected-error @+1 {{cannot mask 'arith.addf'}}
  %0 = vector.mask %k { arith.addf %v, %v : vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  return
}

// -----

func.func @f(%k: vector<2xi1>, %v: vector<4xf32>) {
  // expected-error @+1 {{a mask of type vector<4xi1>}}
  %0 = vector.mask %k { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<2xi1> -> f32
  return
}

// -----

func.func @f(%k: vector<4xi1>, %v: vector<4xf32>, %s: f32) {
  // expected-error @+1 {{takes no passthru}}
  %0 = vector.mask %k, %s { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  return
}

// -----

func.func @f(%s: f32) {
  // expected-error @+1 {{a string with no value}}
  vector.print %s : f32 str "x"
  return
}
