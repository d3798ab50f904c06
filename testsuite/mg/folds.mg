# RUN: tahr opt %s --canonicalize | FileCheck %s

def constants() = transpose(relu([[1, -2]] * 3 + [[1, 1]])) / sqrt([[4], [16]])
# CHECK-LABEL: @constants
# CHECK-NEXT: mg.constant dense<{{\[\[}}2.000000e+00], [0.000000e+00]]>
# CHECK-NEXT: return

def undone(x: tensor[2x3]) = --transpose(transpose(reshape(reshape(x * 1 - 0, 6), 2, 3)))
# CHECK-LABEL: @undone
# CHECK-NEXT: return %arg0

# Adding +0 changes -0, and a product with 0 may be NaN.
def zeros(x: tensor[2x3]) = (x + 0) * 0
# CHECK-LABEL: @zeros
# CHECK-NEXT: mg.scalar %arg0 {op = "add"
# CHECK-NEXT: mg.scalar %0 {op = "mul"

# A comparison of sizes stays, though nothing uses its result.
def same(x: tensor[?x3]) = x
let unused = same([[1, 2, 3]]) + same([[1, 2, 3], [4, 5, 6]])
# CHECK-LABEL: @main
# CHECK: mg.add
