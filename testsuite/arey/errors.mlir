// RUN: tahr opt %s --split-input-file --verify-diagnostics --convert-arey-to-llvm

func.func @tensor(%t: tensor<2xf32>) {
  // expected-error @+1 {{a number, a vector of fixed size, or a memref}}
  arey.print %t : tensor<2xf32>
  return
}

// -----

func.func @sizes(%x: f32) {
  // expected-error @+1 {{can print the sizes only of a memref, not of f32}}
  arey.print %x sizes : f32
  return
}

// -----

func.func @nested(%m: memref<2xmemref<2xf32>>) {
  // expected-error @+1 {{can print only memrefs of numbers or vectors}}
  arey.print %m : memref<2xmemref<2xf32>>
  return
}

// -----

func.func @word(%n: i32) {
  // expected-error @+1 {{expected one of eq, ne, lt, le, gt, ge}}
  arey.assert %n : i32 slt 3
  return
}

// -----

func.func @wraps(%n: i8) {
  // expected-error @+1 {{200 is too large for i8, which is ordered as signed}}
  arey.assert %n : i8 lt 200
  return
}

// -----

func.func @fraction(%n: i32) {
  // expected-error @+1 {{1.5 is not a value of i32}}
  arey.assert %n : i32 eq 1.5
  return
}

// -----

func.func @other_type(%n: i32) {
  // expected-error @+1 {{must compare with a number of the type i32}}
  "arey.assert"(%n) <{comparison = 0 : i64, expected = 1 : i64}> : (i32) -> ()
  return
}

// -----

func.func @nothing_expected(%n: i32) {
  // expected-error @+1 {{needs either a second operand or the property 'expected'}}
  "arey.assert"(%n) <{comparison = 0 : i64}> : (i32) -> ()
  return
}

// -----

func.func @quadruple(%x: f128) {
  // expected-error @+1 {{arey cannot show f128, since no back end runs it}}
  arey.print %x : f128
  return
}

// -----

// expected-note @+1 {{this is no 'llvm.func' of the type that the call needs}}
func.func @printf(%x: f32) {
  // expected-error @+1 {{this becomes a call of 'printf', but that name is taken}}
  arey.print %x : f32
  return
}

// -----

func.func @timer_in_kernel(%one: index) {
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
             threads(%tx, %ty, %tz) in (%sx = %one, %sy = %one, %sz = %one) {
    // expected-error @+1 {{cannot stand in a kernel}}
    arey.start_timer
    gpu.terminator
  }
  return
}
