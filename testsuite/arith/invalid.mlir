// RUN: tahr opt %s --split-input-file --verify-diagnostics

func.func @f() {
  // expected-error @+1 {{must be of signless integers}}
  %0 = arith.constant 1 : si32
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{must be an integer, a float}}
  %0 = arith.constant "text" : i32
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @+1 {{to be a signless integer or an index}}
  %0 = arith.addi %a, %a : f32
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{needs a result wider than i32}}
  %0 = arith.extsi %a : i32 to i32
  return
}

// -----

func.func @f(%a: f16) {
  // expected-error @+1 {{needs a result narrower than f16}}
  %0 = arith.truncf %a : f16 to bf16
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{needs a result as wide as i32}}
  %0 = arith.bitcast %a : i32 to f64
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{casts between index and an integer}}
  %0 = arith.index_cast %a : i32 to i64
  return
}

// -----

func.func @f(%a: memref<2xi32>) {
  // expected-error @+1 {{changes only the element type}}
  %0 = arith.index_cast %a : memref<2xi32> to index
  return
}

// -----

func.func @f(%a: tensor<?xi32>) {
  // expected-error @+1 {{changes only the element type}}
  %0 = arith.sitofp %a : tensor<?xi32> to tensor<4xf32>
  return
}

// -----

func.func @f(%a: vector<[2]xi8>) {
  // expected-error @+1 {{must have one shape}}
  %0 = arith.extui %a : vector<[2]xi8> to vector<2xi32>
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{expected one of eq, ne}}
  %0 = arith.cmpi oeq, %a, %a : i32
  return
}

// -----

func.func @f(%c: tensor<?xi1>, %a: tensor<2xf32>) {
  // expected-error @+1 {{needs a condition that is i1 or has the shape}}
  %0 = arith.select %c, %a, %a : tensor<?xi1>, tensor<2xf32>
  return
}

// -----

func.func @f(%a: vector<2xf32>, %n: i32) {
  // expected-error @+1 {{a base and a power of one shape}}
  %0 = math.fpowi %a, %n : vector<2xf32>, i32
  return
}

// -----

func.func @f(%a: index) {
  // expected-error @+1 {{casts between index and an integer}}
  %0 = index.casts %a : index to index
  return
}
