// A ragged matrix product with dynamic sizes, copies and a memset. The host counts where it differs from its own.
// OUTPUT: 0
// OUTPUT: 1240
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %last = arith.constant 19 : index
  %n = arith.constant 20 : index
  %start = arith.constant 100.0 : f32
  %a = memref.alloc(%n, %n) : memref<?x?xf32>
  %c = memref.alloc(%n, %n) : memref<?x?xf32>
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %n step %c1 {
      %difference = arith.subi %i, %j : index
      %integer = arith.index_cast %difference : index to i32
      %value = arith.sitofp %integer : i32 to f32
      memref.store %value, %a[%i, %j] : memref<?x?xf32>
    }
  }
  %device_a = gpu.alloc (%n, %n) : memref<?x?xf32>
  %device_c = gpu.alloc (%n, %n) : memref<?x?xf32>
  gpu.memcpy %device_a, %a : memref<?x?xf32>, memref<?x?xf32>
  gpu.memset %device_c, %start : memref<?x?xf32>, f32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c3, %gy = %c3, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c8, %sz = %c1) {
    %i = gpu.global_id y
    %j = gpu.global_id x
    %larger = arith.maxui %i, %j : index
    %inside = arith.cmpi ult, %larger, %n : index
    scf.if %inside {
      %first = memref.load %device_c[%i, %j] : memref<?x?xf32>
      %sum = scf.for %k = %c0 to %n step %c1 iter_args(%partial = %first) -> f32 {
        %x = memref.load %device_a[%i, %k] : memref<?x?xf32>
        %y = memref.load %device_a[%k, %j] : memref<?x?xf32>
        %term = arith.mulf %x, %y : f32
        %next = arith.addf %partial, %term : f32
        scf.yield %next : f32
      }
      memref.store %sum, %device_c[%i, %j] : memref<?x?xf32>
    }
    gpu.terminator
  }
  gpu.memcpy %c, %device_c : memref<?x?xf32>, memref<?x?xf32>
  gpu.dealloc %device_a : memref<?x?xf32>
  gpu.dealloc %device_c : memref<?x?xf32>

  %wrong = scf.for %i = %c0 to %n step %c1 iter_args(%above = %c0) -> index {
    %row = scf.for %j = %c0 to %n step %c1 iter_args(%count = %above) -> index {
      %expected = scf.for %k = %c0 to %n step %c1 iter_args(%partial = %start) -> f32 {
        %x = memref.load %a[%i, %k] : memref<?x?xf32>
        %y = memref.load %a[%k, %j] : memref<?x?xf32>
        %term = arith.mulf %x, %y : f32
        %next = arith.addf %partial, %term : f32
        scf.yield %next : f32
      }
      %actual = memref.load %c[%i, %j] : memref<?x?xf32>
      %differs = arith.cmpf une, %expected, %actual : f32
      %one = arith.index_castui %differs : i1 to index
      %more = arith.addi %count, %one : index
      scf.yield %more : index
    }
    scf.yield %row : index
  }
  vector.print %wrong : index
  // 100 + the sum of (19 - k) * k.
  %corner = memref.load %c[%last, %c0] : memref<?x?xf32>
  vector.print %corner : f32
  return
}
