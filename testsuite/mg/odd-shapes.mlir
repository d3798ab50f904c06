// RUN: tahr run %s -O0 | FileCheck %s
// RUN: tahr opt %s --convert-mg-to-affine=short-block=0 | tahr run - -O3 | FileCheck %s
// Shapes and axes that the language cannot write.
func.func @main() {
  %none = mg.constant dense<> : tensor<2x0xf64>
  %turned = mg.transpose %none : tensor<2x0xf64> to tensor<0x2xf64>
  %zeros = mg.matmul %none, %turned : tensor<2x0xf64>, tensor<0x2xf64> -> tensor<2x2xf64>
  // CHECK: {{\[\[}}0, 0],
  // CHECK-NEXT: [0, 0]]
  mg.print %zeros : tensor<2x2xf64>
  %least = mg.reduce %turned {axis = 0 : i64, kind = "max"} : tensor<0x2xf64> -> tensor<1x2xf64>
  // CHECK: {{\[\[}}-inf, -inf]]
  mg.print %least : tensor<1x2xf64>
  // CHECK: sizes = [0, 2]
  mg.print %turned : tensor<0x2xf64>

  %number = mg.constant dense<9.0> : tensor<f64>
  %root = mg.sqrt %number : tensor<f64> -> tensor<f64>
  // CHECK: rank = 0
  // CHECK-NEXT: [3]
  mg.print %root : tensor<f64>

  %cube = mg.constant dense<[[[1.0, 2.0], [3.0, 6.0]], [[0.0, 1.0], [1.0, 0.0]]]> : tensor<2x2x2xf64>
  %means = mg.reduce %cube {axis = 1 : i64, kind = "mean"} : tensor<2x2x2xf64> -> tensor<2x1x2xf64>
  // CHECK: {{\[\[\[}}2, 4]],
  // CHECK-NEXT: {{\[\[}}0.5, 0.5]]]
  mg.print %means : tensor<2x1x2xf64>
  return
}
