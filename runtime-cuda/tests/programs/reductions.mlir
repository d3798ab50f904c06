// MLIR's own expansions of reductions, over a block whose last warp is not full, in registered host memory.
// OUTPUT: 4950
// OUTPUT: 99
// OUTPUT: 17
// OUTPUT: 4950
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %threads = arith.constant 100 : index
  %zero = arith.constant 0 : i32
  %out = memref.alloc() : memref<4xi32>
  memref.store %zero, %out[%c3] : memref<4xi32>
  %any = memref.cast %out : memref<4xi32> to memref<*xi32>
  gpu.host_register %any : memref<*xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {
    %number = arith.index_cast %tx : index to i32
    %sum = gpu.all_reduce add %number uniform {} : (i32) -> i32
    %float = arith.sitofp %number : i32 to f32
    %most = gpu.all_reduce maximumf %float uniform {} : (f32) -> f32
    %warp = arith.constant 32 : index
    %in_first_warp = arith.cmpi ult, %tx, %warp : index
    scf.if %in_first_warp {
      %lane = arith.constant 17 : i32
      %width = arith.constant 32 : i32
      %of_warp, %valid = gpu.shuffle idx %number, %lane, %width : i32
      memref.store %of_warp, %out[%c2] : memref<4xi32>
    }
    %old = memref.atomic_rmw addi %number, %out[%c3] : (i32, memref<4xi32>) -> i32
    %whole = arith.fptosi %most : f32 to i32
    memref.store %sum, %out[%c0] : memref<4xi32>
    memref.store %whole, %out[%c1] : memref<4xi32>
    gpu.terminator
  }
  scf.for %i = %c0 to %c4 step %c1 {
    %value = memref.load %out[%i] : memref<4xi32>
    vector.print %value : i32
  }
  gpu.host_unregister %any : memref<*xi32>
  return
}
