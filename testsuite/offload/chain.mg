# RUN: tahr run %s -O0 --target cuda-sim --remarks 2>&1 | FileCheck %s --check-prefix=REMARK
# RUN: env TAHR_CUDA_SIM_STATS=- tahr run %s -O0 --target cuda-sim | FileCheck %s --implicit-check-not=copy

# The constants go to the device once, and only what is printed comes back.
# REMARK: remark: launch main_kernel{{.*}}: grid
# CHECK: copy to_device bytes=32
# CHECK-COUNT-3: launch
# CHECK: copy to_host bytes=16
# CHECK: {{\[}}[91],
# CHECK-NEXT: [199]]
let a = [[1, 2], [3, 4]]
let square = a @ a
print row_sum(square @ a)
