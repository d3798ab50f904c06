# RUN: tahr opt %s --convert-mg-to-affine | FileCheck %s --implicit-check-not=memref.alloc --implicit-check-not=affine.for

# A chain, a broadcast and a transpose are one nest with one buffer.
def chain(x: tensor[2x3], y: tensor[3x2], bias: tensor[1x3]) = relu(x + transpose(y) + bias) * 2
# CHECK-LABEL: @chain
# CHECK: %[[OUT:.*]] = memref.alloc() : memref<2x3xf64>
# CHECK: affine.for %[[I:.*]] = 0 to 2
# CHECK-NEXT: affine.for %[[J:.*]] = 0 to 3
# CHECK-DAG: affine.load %arg0[%[[I]], %[[J]]]
# CHECK-DAG: affine.load %arg1[%[[J]], %[[I]]]
# CHECK-DAG: affine.load %arg2[0, %[[J]]]
# CHECK: affine.store %{{.*}}, %[[OUT]][%[[I]], %[[J]]]
# CHECK-NOT: memref.dealloc
# CHECK: return %[[OUT]]

def dots(x: tensor[4x3], w: tensor[5x3]) = x @ transpose(w)
# CHECK-LABEL: @dots
# CHECK: memref.alloc() : memref<4x5xf64>
# CHECK: affine.for %[[I:.*]] = 0 to 4
# CHECK: affine.for %[[J:.*]] = 0 to 5
# CHECK: affine.for %[[K:.*]] = 0 to 3 iter_args
# CHECK: affine.load %arg1[%[[J]], %[[K]]]

# What is read twice is computed once, also if it is written twice. It is freed after its last use.
def normalise(s: tensor[4x3]) = exp(s) / row_sum(exp(s))
# CHECK-LABEL: @normalise
# CHECK: %[[EXP:.*]] = memref.alloc() : memref<4x3xf64>
# CHECK-COUNT-2: affine.for
# CHECK: math.exp
# CHECK-NOT: math.exp
# CHECK: %[[SUM:.*]] = memref.alloc() : memref<4x1xf64>
# CHECK-COUNT-2: affine.for
# CHECK-NOT: math.exp
# CHECK: memref.alloc() : memref<4x3xf64>
# CHECK-COUNT-2: affine.for
# CHECK: memref.dealloc %[[EXP]]
# CHECK-NEXT: memref.dealloc %[[SUM]]

# Constants are data, and a reshape moves nothing.
print reshape([[1, 2], [3, 4]], 4)
# CHECK-LABEL: @main
# CHECK: memref.get_global @mg_constant
# CHECK-NEXT: memref.reinterpret_cast
# CHECK: call @printMemrefF64
# CHECK: memref.global "private" constant @mg_constant : memref<2x2xf64> = dense<
