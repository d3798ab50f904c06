// Output in order with the host's, a recursive device function, private and dynamic shared memory, halves, an assertion.
// OUTPUT: 1
// OUTPUT: thread 0: 55 0.333252 1
// OUTPUT: thread 1: 89 0.666504 0
// OUTPUT: 2
module attributes {gpu.container_module} {
  gpu.module @kernels {
    func.func @fibonacci(%n: i32) -> i32 {
      %one = arith.constant 1 : i32
      %small = arith.cmpi sle, %n, %one : i32
      %result = scf.if %small -> i32 {
        scf.yield %n : i32
      } else {
        %less = arith.subi %n, %one : i32
        %lesser = arith.subi %less, %one : i32
        %a = func.call @fibonacci(%less) : (i32) -> i32
        %b = func.call @fibonacci(%lesser) : (i32) -> i32
        %sum = arith.addi %a, %b : i32
        scf.yield %sum : i32
      }
      return %result : i32
    }
    gpu.func @report(%first: i32, %divisor: f16) private(%own: memref<2xi32, #gpu.address_space<private>>) kernel {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %thread = gpu.thread_id x
      %number = arith.index_cast %thread : index to i32
      %n = arith.addi %first, %number : i32
      %positive = arith.cmpi ult, %number, %first : i32
      cf.assert %positive, "too many threads"
      %value = func.call @fibonacci(%n) : (i32) -> i32
      memref.store %value, %own[%thread] : memref<2xi32, #gpu.address_space<private>>

      %bytes = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
      %shared = memref.view %bytes[%c0][] : memref<?xi8, #gpu.address_space<workgroup>> to memref<2xi32, #gpu.address_space<workgroup>>
      memref.store %number, %shared[%thread] : memref<2xi32, #gpu.address_space<workgroup>>
      gpu.barrier
      %partner = arith.xori %thread, %c1 : index
      %theirs = memref.load %shared[%partner] : memref<2xi32, #gpu.address_space<workgroup>>

      %next = arith.addi %thread, %c1 : index
      %short = arith.index_cast %next : index to i16
      %half = arith.sitofp %short : i16 to f16
      %third = arith.divf %half, %divisor : f16
      %kept = memref.load %own[%thread] : memref<2xi32, #gpu.address_space<private>>
      gpu.printf "thread %ld: %d %f %d\n", %thread, %kept, %third, %theirs : index, i32, f16, i32
      gpu.return
    }
  }

  func.func @main() {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %bytes = arith.constant 8 : i32
    %ten = arith.constant 10 : i32
    %three = arith.constant 3.0 : f16
    vector.print %c1 : index
    gpu.launch_func @kernels::@report blocks in (%c1, %c1, %c1) threads in (%c2, %c1, %c1)
        dynamic_shared_memory_size %bytes args(%ten : i32, %three : f16)
    vector.print %c2 : index
    return
  }
}
