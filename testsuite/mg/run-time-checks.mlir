// RUN: not tahr run %s -O0 -e elementwise 2>&1 | FileCheck %s --check-prefix=ADD
// RUN: not tahr run %s -O3 -e elementwise 2>&1 | FileCheck %s --check-prefix=ADD
// RUN: not tahr run %s -e product 2>&1 | FileCheck %s --check-prefix=PRODUCT
// RUN: not tahr run %s -e cast 2>&1 | FileCheck %s --check-prefix=CAST
// RUN: not tahr run %s -e reshape 2>&1 | FileCheck %s --check-prefix=RESHAPE
// RUN: not tahr run %s -e negative 2>&1 | FileCheck %s --check-prefix=NEGATIVE
// RUN: not tahr run %s -e huge 2>&1 | FileCheck %s --check-prefix=HUGE
// RUN: not tahr run %s -e wrapping 2>&1 | FileCheck %s --check-prefix=WRAPPING
// RUN: not tahr run %s -e wrapping_count 2>&1 | FileCheck %s --check-prefix=COUNT
!any = tensor<?x?xf64>

func.func private @ones(%rows: index, %columns: index) -> !any attributes {no_inline} {
  %one = mg.constant dense<1.0> : tensor<1x1xf64>
  // NEGATIVE: run-time-checks.mlir:[[#@LINE+3]]:{{.*}} error: the size -3 is below 0
  // HUGE: run-time-checks.mlir:[[#@LINE+2]]:{{.*}} error: out of memory for a tensor of the shape 268435456x268435456
  // WRAPPING: run-time-checks.mlir:[[#@LINE+1]]:{{.*}} error: out of memory for a tensor of the shape 4294967296x4294967296
  %ones = mg.broadcast %one, %rows, %columns : tensor<1x1xf64> -> !any
  return %ones : !any
}

func.func private @two_by_three() -> !any attributes {no_inline} {
  %two = arith.constant 2 : index
  %three = arith.constant 3 : index
  %ones = call @ones(%two, %three) : (index, index) -> !any
  return %ones : !any
}

func.func private @elementwise() {
  %a = call @two_by_three() : () -> !any
  %b = mg.transpose %a : !any to !any
  // ADD: {{\[\[}}1, 1],
  mg.print %b : !any
  // ADD: run-time-checks.mlir:[[#@LINE+1]]:{{.*}} error: the sizes of axis 0 differ: 2 and 3
  %unused = mg.add %a, %b : !any, !any -> !any
  return
}

func.func private @product() {
  %a = call @two_by_three() : () -> !any
  // PRODUCT: run-time-checks.mlir:[[#@LINE+1]]:{{.*}} error: the inner sizes of a matrix product differ: 3 and 2
  %unused = mg.matmul %a, %a : !any, !any -> !any
  return
}

func.func private @cast() {
  %a = call @two_by_three() : () -> !any
  // CAST: run-time-checks.mlir:[[#@LINE+1]]:{{.*}} error: axis 1 has the size 3, where 4 is needed
  %b = tensor.cast %a : !any to tensor<2x4xf64>
  mg.print %b : tensor<2x4xf64>
  return
}

func.func private @reshape() {
  %a = call @two_by_three() : () -> !any
  // RESHAPE: run-time-checks.mlir:[[#@LINE+1]]:{{.*}} error: cannot reshape 6 elements to 7
  %unused = mg.reshape %a : !any -> tensor<7xf64>
  return
}

func.func private @negative() {
  %size = arith.constant -3 : index
  %unused = call @ones(%size, %size) : (index, index) -> !any
  return
}

func.func private @huge() {
  %size = arith.constant 0x10000000 : index
  %unused = call @ones(%size, %size) : (index, index) -> !any
  return
}

func.func private @wrapping() {
  %size = arith.constant 0x100000000 : index
  %unused = call @ones(%size, %size) : (index, index) -> !any
  return
}

func.func private @square(%size: index) attributes {no_inline} {
  %empty = mg.constant dense<> : tensor<0xf64>
  // COUNT: run-time-checks.mlir:[[#@LINE+1]]:{{.*}} error: 4294967296 times 4294967296 elements are too many
  %square = mg.reshape %empty, %size, %size : tensor<0xf64> -> !any
  mg.print %square : !any
  return
}

func.func private @wrapping_count() {
  %size = arith.constant 0x100000000 : index
  call @square(%size) : (index) -> ()
  return
}
