# RUN: tahr opt %s --convert-mg-to-affine | FileCheck %s --check-prefix=PLAIN
# RUN: tahr opt %s --convert-mg-to-affine=reductions=innermost | FileCheck %s --check-prefix=INNER
def product(a: tensor[20x30], b: tensor[30x40]) = a @ b

# PLAIN: affine.store
# PLAIN: affine.for %[[I:.*]] = 0 to 20 {
# PLAIN-NEXT: affine.for %[[K:.*]] = 0 to 30 {
# PLAIN-NEXT: affine.for %[[J:.*]] = 0 to 40 {
# PLAIN-NEXT: affine.load %alloc[%[[I]], %[[J]]]
# PLAIN-NEXT: affine.load %arg0[%[[I]], %[[K]]]
# PLAIN-NEXT: affine.load %arg1[%[[K]], %[[J]]]
# PLAIN-NEXT: arith.mulf
# PLAIN-NEXT: arith.addf
# PLAIN-NEXT: affine.store

# INNER: affine.for %{{.*}} = 0 to 20 {
# INNER-NEXT: affine.for %{{.*}} = 0 to 40 {
# INNER: affine.for %{{.*}} = 0 to 30 iter_args
