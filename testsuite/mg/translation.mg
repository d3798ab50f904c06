# RUN: tahr build %s --emit mlir -o - | tahr opt | FileCheck %s
# RUN: tahr opt %s | FileCheck %s
# RUN: tahr opt %s --keep-names | tahr opt --keep-names | FileCheck %s --check-prefix=NAMES
# NAMES: func.func @halve(%x: tensor<?x2xf64>)
# NAMES: %a = mg.constant

let half = 1 / sqrt(4)
def halve(x: tensor[?x2]) = x * half
# CHECK-LABEL: func.func @halve(%arg0: tensor<?x2xf64>) -> tensor<?x2xf64>
# CHECK-NEXT: mg.scalar %arg0 {op = "mul", reversed = false, value = 5.000000e-01 : f64}

def centre(x: tensor[?x2]) = x - col_mean(x)
# CHECK-LABEL: func.func @centre(
# CHECK-NEXT: %[[MEAN:.*]] = mg.reduce %arg0 {axis = 0 : i64, kind = "mean"}
# CHECK-NEXT: %[[ROWS:.*]] = mg.size %arg0 {axis = 0 : i64}
# CHECK-NEXT: mg.broadcast %[[MEAN]], %[[ROWS]] : tensor<1x2xf64> -> tensor<?x2xf64>

# A function takes the place of a built-in one from the next line on.
def relu(x: tensor[2]) = relu(x) + 1
# CHECK-LABEL: func.func @relu(%arg0: tensor<2xf64>)
# CHECK-NEXT: mg.relu

# CHECK-LABEL: func.func @main() -> i32
let a = [[1, -half * 4,],]
# CHECK-NEXT: %[[A:.*]] = mg.constant dense<{{\[\[}}1.000000e+00, -2.000000e+00]]> : tensor<1x2xf64>
print 1 - -a / .5 @ transpose(a)
# CHECK-NEXT: %[[NEGATED:.*]] = mg.neg %[[A]]
# CHECK-NEXT: %[[DIVIDED:.*]] = mg.scalar %[[NEGATED]] {op = "div", reversed = false
# CHECK-NEXT: %[[COLUMN:.*]] = mg.transpose %[[A]]
# CHECK-NEXT: %[[PRODUCT:.*]] = mg.matmul %[[DIVIDED]], %[[COLUMN]]
# CHECK-NEXT: mg.scalar %[[PRODUCT]] {op = "sub", reversed = true
print halve(a)
# CHECK: %[[CAST:.*]] = tensor.cast %[[A]] : tensor<1x2xf64> to tensor<?x2xf64>
# CHECK-NEXT: call @halve(%[[CAST]])
print relu(reshape(a, 2))
# CHECK: call @relu(
