// RUN: tahr opt %s --split-input-file --verify-diagnostics --canonicalize | FileCheck %s

// A cast in the middle stays if it alone asserts a size.
// CHECK-LABEL: func.func @chains
// CHECK-NEXT:    %cast = tensor.cast %arg0 : tensor<4x?xf32> to tensor<?x8xf32>
// CHECK-NEXT:    %cast_0 = tensor.cast %cast : tensor<?x8xf32> to tensor<*xf32>
// CHECK-NEXT:    return %arg0, %cast_0
func.func @chains(%t: tensor<4x?xf32>) -> (tensor<4x?xf32>, tensor<*xf32>) {
  %any = tensor.cast %t : tensor<4x?xf32> to tensor<*xf32>
  %back = tensor.cast %any : tensor<*xf32> to tensor<4x?xf32>
  %eight = tensor.cast %any : tensor<*xf32> to tensor<?x8xf32>
  %checked = tensor.cast %eight : tensor<?x8xf32> to tensor<*xf32>
  return %back, %checked : tensor<4x?xf32>, tensor<*xf32>
}

// -----

func.func @other_size(%t: tensor<4xf32>) {
  // expected-error @+1 {{cannot turn tensor<4xf32> into tensor<5xf32>}}
  %u = tensor.cast %t : tensor<4xf32> to tensor<5xf32>
  return
}
