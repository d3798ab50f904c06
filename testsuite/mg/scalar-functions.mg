# A function gives the same bits for a scalar as for an element.
# RUN: tahr run -O0 %s | FileCheck %s
# RUN: tahr run -O3 %s | FileCheck %s

# CHECK: {{\[}}[0, 0]]
print exp([[1.7, 0.3]]) - [[exp(1.7), exp(0.3)]]
# CHECK: {{\[}}[0, 0]]
print log([[1.7, 0.3]]) - [[log(1.7), log(0.3)]]
