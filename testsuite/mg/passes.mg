# RUN: tahr opt %s --convert-mg-to-affine --mg-outline-loops | FileCheck %s --check-prefix=OUTLINED
# RUN: tahr opt %s --mg-set-fastmath | FileCheck %s --check-prefix=FLAGS
# RUN: tahr opt %s --mg-set-fastmath=flags=nnan --convert-mg-to-affine | FileCheck %s --check-prefix=KEPT
# RUN: tahr opt %s --convert-mg-to-affine --mg-outline-loops --mg-set-fastmath --lower-affine --mg-scf-to-cf-reverse \
# RUN:   --mg-lower-assert-to-stderr --convert-to-llvm --reconcile-unrealized-casts | tahr run - | FileCheck %s
print [[1, 2], [3, 4]] + [[4, 3], [2, 2]]
print [[1, 1], [1, 0]] + [[7, 3], [2, 2]]
print [[1, 2], [3, 4]] * [[4, 3], [2, 2]]

# CHECK: {{\[\[}}5, 5],
# CHECK-NEXT: [5, 6]]
# CHECK: {{\[\[}}8, 4],
# CHECK-NEXT: [3, 2]]
# CHECK: {{\[\[}}4, 6],
# CHECK-NEXT: [6, 8]]

# OUTLINED-LABEL: @main
# OUTLINED-COUNT-2: call @mg_loops(
# OUTLINED-NOT: arith.addf
# OUTLINED: arith.mulf
# OUTLINED: func.func private @mg_loops(
# OUTLINED: arith.addf
# OUTLINED-NOT: arith.addf

# FLAGS: mg.add {{.*}} fastmath<reassoc,contract>
# KEPT: arith.addf {{.*}} fastmath<nnan>
