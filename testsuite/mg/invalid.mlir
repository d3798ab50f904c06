// RUN: tahr opt %s --split-input-file --verify-diagnostics

func.func @f(%a: tensor<2x3xf64>, %row: tensor<1x3xf64>) {
  // expected-error @+1 {{needs operands of one shape, not 2x3 and 1x3}}
  %0 = mg.add %a, %row : tensor<2x3xf64>, tensor<1x3xf64> -> tensor<2x3xf64>
  return
}

// -----

func.func @f(%a: tensor<2x3xf64>) {
  // expected-error @+1 {{gives the shape 2x3, not 3x2}}
  %0 = mg.relu %a : tensor<2x3xf64> -> tensor<3x2xf64>
  return
}

// -----

func.func @f(%a: tensor<2x3xf64>) {
  // expected-error @+1 {{a ranked tensor of f64}}
  %0 = mg.neg %a : tensor<2x3xf64> -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf64>) {
  // expected-error @+1 {{the inner sizes of 2x3 and 2x3 differ}}
  %0 = mg.matmul %a, %a : tensor<2x3xf64>, tensor<2x3xf64> -> tensor<2x3xf64>
  return
}

// -----

func.func @f(%a: tensor<2x3xf64>) {
  // expected-error @+1 {{the shape 2x3 has no axis 2}}
  %0 = mg.reduce %a {axis = 2 : i64, kind = "sum"} : tensor<2x3xf64> -> tensor<2x1xf64>
  return
}

// -----

func.func @f(%a: tensor<2x3xf64>) {
  // expected-error @+1 {{"sum", "max" or "mean"}}
  %0 = mg.reduce %a {axis = 1 : i64, kind = "min"} : tensor<2x3xf64> -> tensor<2x1xf64>
  return
}

// -----

func.func @f(%a: tensor<2x3xf64>) {
  // expected-error @+1 {{"add", "sub", "mul" or "div"}}
  %0 = mg.scalar %a {op = "pow", value = 2.0 : f64} : tensor<2x3xf64> -> tensor<2x3xf64>
  return
}

// -----

func.func @f(%a: tensor<2x3xf64>) {
  // expected-error @+1 {{cannot stretch 2x3 to 4x3}}
  %0 = mg.broadcast %a : tensor<2x3xf64> -> tensor<4x3xf64>
  return
}

// -----

func.func @f(%a: tensor<2x3xf64>, %row: tensor<1x3xf64>) {
  // expected-error @+1 {{needs 1 size operands for the shape ?x3, not 0}}
  %0 = mg.broadcast %row : tensor<1x3xf64> -> tensor<?x3xf64>
  return
}

// -----

func.func @f(%a: tensor<2x3xf64>, %row: tensor<1x3xf64>) {
  // expected-error @+1 {{has too many elements}}
  %0 = mg.broadcast %row : tensor<1x3xf64> -> tensor<4611686018427387904x3xf64>
  return
}

// -----

func.func @f(%a: tensor<2x3xf64>) {
  // expected-error @+1 {{cannot reshape 2x3, with 6 elements, to 5, with 5}}
  %0 = mg.reshape %a : tensor<2x3xf64> -> tensor<5xf64>
  return
}

// -----

func.func @f(%a: tensor<2x3xf64>) {
  // expected-error @+1 {{axis 0 of the shape 2x3 is named twice}}
  %0 = mg.permute %a {permutation = array<i64: 0, 0>} : tensor<2x3xf64> -> tensor<2x2xf64>
  return
}

// -----

func.func @f(%a: tensor<2x3xf64>) {
  // expected-error @+1 {{needs 2 axes, not 1}}
  %0 = mg.permute %a {permutation = array<i64: 0>} : tensor<2x3xf64> -> tensor<2xf64>
  return
}

// -----

func.func @f(%a: tensor<2x3xf64>) {
  // expected-error @+1 {{gives the shape 3x2, not 2x3}}
  %0 = mg.transpose %a : tensor<2x3xf64> to tensor<2x3xf64>
  return
}

// -----

func.func @f(%a: tensor<2x3xf64>) {
  // expected-error @+1 {{the shape 2x3 has no axis -1}}
  %0 = mg.size %a {axis = -1 : i64} : tensor<2x3xf64>
  return
}
