# RUN: tahr opt %s --saturate | FileCheck %s --check-prefixes=BOTH,STRICT
# RUN: tahr opt %s --mg-set-fastmath --saturate | FileCheck %s --check-prefixes=BOTH,FAST
# RUN: tahr build %s --emit llvm-ir -o %t --fast-math --remarks 2>&1 | FileCheck %s --check-prefix=REMARK

def chain(a: tensor[1000x1000], b: tensor[1000x1000], v: tensor[1000x1]) = a @ b @ v
# REMARK: matrices.mg:[[@LINE-1]]:{{[0-9]+}}: remark: saturation lowered the cost from 1003002032 to 2004032 by reorder_chain
# BOTH-LABEL: func @chain
# STRICT-NEXT: mg.matmul %arg0, %arg1 {{.*}} -> tensor<1000x1000xf64>
# FAST-NEXT: mg.matmul %arg1, %arg2 {{.*}} -> tensor<1000x1xf64>
# BOTH-NEXT: mg.matmul {{.*}} -> tensor<1000x1xf64>
# BOTH-NEXT: return

def factor(a: tensor[50x50], b: tensor[50x50], c: tensor[50x50], d: tensor[50x50]) = a @ b + d + a @ c
# BOTH-LABEL: func @factor
# STRICT-COUNT-2: mg.matmul
# FAST: mg.matmul %arg0
# BOTH-NOT: mg.matmul

def turned(a: tensor[20x30], b: tensor[40x20]) = transpose(relu(transpose(a) @ transpose(b)))
# BOTH-LABEL: func @turned
# BOTH-NEXT: mg.matmul %arg1, %arg0
# BOTH-NEXT: mg.relu
# BOTH-NEXT: return

def axes(a: tensor[2x12]) = reshape(permute(exp(permute(reshape(a, 2, 3, 4), 1, 2, 0)), 2, 0, 1), 2, 12)
# BOTH-LABEL: func @axes
# BOTH-NEXT: mg.exp %arg0
# BOTH-NEXT: return

def scaled(a: tensor[90x90], v: tensor[90x1]) = (a / 4) @ v
# BOTH-LABEL: func @scaled
# STRICT-NEXT: mg.scalar %arg0 {op = "mul", value = 2.500000e-01
# FAST: mg.scalar {{.*}} -> tensor<90x1xf64>

def open_rows(a: tensor[?x100], b: tensor[100x100], v: tensor[100x1]) = a @ b @ v
# BOTH-LABEL: func @open_rows
# STRICT-NEXT: mg.matmul %arg0, %arg1
# FAST-NEXT: mg.matmul %arg1, %arg2

# The first product compares two sizes when it runs, so it stays.
def checked(a: tensor[100x?], b: tensor[?x100], v: tensor[100x1]) = a @ b @ v
# BOTH-LABEL: func @checked
# BOTH-NEXT: mg.matmul %arg0, %arg1
