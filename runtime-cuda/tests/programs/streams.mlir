// Two chains of asynchronous work that join, which MLIR lowers to streams and events; memory that the host shares.
// OUTPUT: 12
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @add(%a: memref<1xi32>, %b: memref<1xi32>, %sum: memref<1xi32>) kernel {
      %c0 = arith.constant 0 : index
      %x = memref.load %a[%c0] : memref<1xi32>
      %y = memref.load %b[%c0] : memref<1xi32>
      %z = arith.addi %x, %y : i32
      memref.store %z, %sum[%c0] : memref<1xi32>
      gpu.return
    }
  }

  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %five = arith.constant 5 : i32
    %seven = arith.constant 7 : i32
    %sum = gpu.alloc host_shared () : memref<1xi32>
    %left = gpu.wait async
    %a, %has_a = gpu.alloc async [%left] () : memref<1xi32>
    %filled_a = gpu.memset async [%has_a] %a, %five : memref<1xi32>, i32
    %right = gpu.wait async
    %b, %has_b = gpu.alloc async [%right] () : memref<1xi32>
    %filled_b = gpu.memset async [%has_b] %b, %seven : memref<1xi32>, i32
    %both = gpu.wait async [%filled_a, %filled_b]
    %added = gpu.launch_func async [%both] @kernels::@add blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%a : memref<1xi32>, %b : memref<1xi32>, %sum : memref<1xi32>)
    gpu.wait [%added]
    %value = memref.load %sum[%c0] : memref<1xi32>
    vector.print %value : i32
    return
  }
}
