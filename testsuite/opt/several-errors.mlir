// RUN: not tahr opt %s --split-input-file 2>&1 | FileCheck %s --implicit-check-not=error:

// Each function gets its own error, from the parser or from the verifier.

func.func @misspelt(%x: i32) {
  // CHECK: [[@LINE+1]]:8: error: the op 'arith.adi' is not supported; did you mean 'arith.addi'?
  %y = arith.adi %x, %x : i32
  return
}

func.func @unsupported() {
  // CHECK: [[@LINE+1]]:3: error: the dialect 'linalg' is not supported
  linalg.yield
}

func.func @partly_supported() {
  // CHECK: [[@LINE+1]]:8: error: the op 'tensor.empty' is not supported
  %t = tensor.empty() : tensor<4xf32>
  return
}

// -----

func.func @wrong_type(%x: f32) {
  // CHECK: [[@LINE+1]]:8: error: 'arith.addi' op needs 'lhs' to be a signless integer
  %y = arith.addi %x, %x : f32
  return
}

func.func @wrong_result() -> i32 {
  // CHECK: [[@LINE+1]]:3: error: 'func.return' op
  return
}
