// RUN: tahr opt %s --convert-mg-to-affine=short-block=0 | tahr run - -O0 | FileCheck %s
// A table reads a buffer of dynamic shape through two static shapes.
func.func @twice(%a: tensor<?x2xf64>) -> tensor<?x2xf64> attributes {no_inline} {
  %sum = mg.add %a, %a : tensor<?x2xf64>, tensor<?x2xf64> -> tensor<?x2xf64>
  return %sum : tensor<?x2xf64>
}

func.func @main() {
  %a = mg.constant dense<[[1.0, 2.0]]> : tensor<1x2xf64>
  %open = tensor.cast %a : tensor<1x2xf64> to tensor<?x2xf64>
  %twice = call @twice(%open) : (tensor<?x2xf64>) -> tensor<?x2xf64>
  %row = tensor.cast %twice : tensor<?x2xf64> to tensor<1x2xf64>
  %column = mg.reshape %twice : tensor<?x2xf64> -> tensor<2x1xf64>
  %outer = mg.matmul %column, %row : tensor<2x1xf64>, tensor<1x2xf64> -> tensor<2x2xf64>
  // CHECK: {{\[\[}}4, 8],
  // CHECK-NEXT: [8, 16]]
  mg.print %outer : tensor<2x2xf64>
  return
}
