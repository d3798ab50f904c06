// RUN: tahr opt %s | tahr opt --mlir-print-op-generic | tahr opt | FileCheck %s

// CHECK-LABEL: @forms
func.func @forms(%a: tensor<1x2xf64>, %d: tensor<?x2xf64>, %cube: tensor<2x3x4xf64>) {
  // CHECK-NEXT: mg.constant dense<{{\[\[}}1.000000e+00, 2.000000e+00]]> : tensor<1x2xf64>
  %c = mg.constant dense<[[1.0, 2.0]]> : tensor<1x2xf64>
  // CHECK-NEXT: mg.add %arg0, %0 : tensor<1x2xf64>, tensor<1x2xf64> -> tensor<1x2xf64>
  %add = mg.add %a, %c : tensor<1x2xf64>, tensor<1x2xf64> -> tensor<1x2xf64>
  // CHECK-NEXT: mg.sub %arg0, %arg1 : tensor<1x2xf64>, tensor<?x2xf64> -> tensor<1x2xf64>
  %sub = mg.sub %a, %d : tensor<1x2xf64>, tensor<?x2xf64> -> tensor<1x2xf64>
  // CHECK-NEXT: mg.mul %arg0, %0 fastmath<reassoc,contract> :
  %mul = mg.mul %a, %c fastmath<reassoc,contract> : tensor<1x2xf64>, tensor<1x2xf64> -> tensor<1x2xf64>
  // CHECK-NEXT: mg.div %arg0, %0 :
  %div = mg.div %a, %c : tensor<1x2xf64>, tensor<1x2xf64> -> tensor<1x2xf64>
  // CHECK-NEXT: mg.ge %arg0, %0 :
  %ge = mg.ge %a, %c : tensor<1x2xf64>, tensor<1x2xf64> -> tensor<1x2xf64>
  // CHECK-NEXT: mg.transpose %arg0 : tensor<1x2xf64> to tensor<2x1xf64>
  %t = mg.transpose %a : tensor<1x2xf64> to tensor<2x1xf64>
  // CHECK-NEXT: mg.matmul %arg1, %6 : tensor<?x2xf64>, tensor<2x1xf64> -> tensor<?x1xf64>
  %p = mg.matmul %d, %t : tensor<?x2xf64>, tensor<2x1xf64> -> tensor<?x1xf64>
  // CHECK-NEXT: mg.scalar %arg0 {op = "mul", reversed = false, value = 2.000000e+00 : f64} : tensor<1x2xf64> -> tensor<1x2xf64>
  %s = mg.scalar %a {op = "mul", value = 2.0 : f64, reversed = false} : tensor<1x2xf64> -> tensor<1x2xf64>
  // CHECK-NEXT: mg.relu %arg0 : tensor<1x2xf64> -> tensor<1x2xf64>
  // CHECK-NEXT: mg.exp %9
  // CHECK-NEXT: mg.sqrt %10
  // CHECK-NEXT: mg.log %11
  // CHECK-NEXT: mg.neg %12
  %relu = mg.relu %a : tensor<1x2xf64> -> tensor<1x2xf64>
  %exp = mg.exp %relu : tensor<1x2xf64> -> tensor<1x2xf64>
  %sqrt = mg.sqrt %exp : tensor<1x2xf64> -> tensor<1x2xf64>
  %log = mg.log %sqrt : tensor<1x2xf64> -> tensor<1x2xf64>
  %neg = mg.neg %log : tensor<1x2xf64> -> tensor<1x2xf64>
  // CHECK-NEXT: mg.broadcast %arg0 : tensor<1x2xf64> -> tensor<3x2xf64>
  %b = mg.broadcast %a : tensor<1x2xf64> -> tensor<3x2xf64>
  // CHECK-NEXT: %[[ROWS:.*]] = mg.size %arg1 {axis = 0 : i64} : tensor<?x2xf64>
  // CHECK-NEXT: mg.broadcast %arg0, %[[ROWS]] : tensor<1x2xf64> -> tensor<?x2xf64>
  %rows = mg.size %d {axis = 0 : i64} : tensor<?x2xf64>
  %bd = mg.broadcast %a, %rows : tensor<1x2xf64> -> tensor<?x2xf64>
  // CHECK-NEXT: mg.reshape %arg2 : tensor<2x3x4xf64> -> tensor<24xf64>
  %flat = mg.reshape %cube : tensor<2x3x4xf64> -> tensor<24xf64>
  // CHECK-NEXT: mg.reduce %arg1 {axis = 0 : i64, kind = "mean"} : tensor<?x2xf64> -> tensor<1x2xf64>
  %mean = mg.reduce %d {axis = 0 : i64, kind = "mean"} : tensor<?x2xf64> -> tensor<1x2xf64>
  // CHECK-NEXT: mg.permute %arg2 {permutation = array<i64: 1, 0, 2>} : tensor<2x3x4xf64> -> tensor<3x2x4xf64>
  %turned = mg.permute %cube {permutation = array<i64: 1, 0, 2>} : tensor<2x3x4xf64> -> tensor<3x2x4xf64>
  // CHECK-NEXT: mg.print %arg0 : tensor<1x2xf64>
  mg.print %a : tensor<1x2xf64>
  return
}
