# RUN: not tahr run %s 2>&1 | FileCheck %s --strict-whitespace
# An error points at the start of the operand that does not fit.
let m = [[1, 2, 3], [4, 5, 6]]
print m + 2 * transpose(m)
# CHECK: places.mg:[[#@LINE-1]]:11: error: the shapes 2x3 and 3x2
# CHECK-NEXT: {{^}}print m + 2 * transpose(m)
# CHECK-NEXT: {{^}}          ^
print m @ (m + 1)
# CHECK: places.mg:[[#@LINE-1]]:11: error: the inner sizes
print -2 @ m
# CHECK: places.mg:[[#@LINE-1]]:7: error: '@' needs a matrix
print [[1, 2], [3, 4], [5]]
# CHECK: places.mg:[[#@LINE-1]]:24: error: ragged
print contract(m, (0, 1), m, (1, 1))
# CHECK: places.mg:[[#@LINE-1]]:34: error: axis 1
print exp(m, m)
# CHECK: places.mg:[[#@LINE-1]]:14: error: 'exp' takes
