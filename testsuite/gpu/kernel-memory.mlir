// RUN: tahr run %s --target cuda-sim -O0 | FileCheck %s
// RUN: tahr run %s --target cuda-sim --chip sm_80 | FileCheck %s
// RUN: tahr build %s -O0 --emit ptx -o - | FileCheck %s --check-prefix=PTX
// RUN: not tahr run %s --target cuda-sim -O1 -e fails 2>&1 | FileCheck %s --check-prefix=FAILS

!shared = memref<4xi32, #gpu.address_space<workgroup>>
!own = memref<4xi32, #gpu.address_space<private>>
!bytes = memref<?xi8, #gpu.address_space<workgroup>>

module attributes {gpu.container_module} {
  gpu.module @device {
    memref.global "private" constant @primes : memref<2x2xi16> = dense<[[2, 3], [5, -7]]>
    memref.global "private" @small : memref<4xi8> = dense<[1, 2, 3, 4]>
    memref.global "private" @halves : memref<2xf16> = dense<0.0>
    memref.global "private" @singles : memref<3xf32> = dense<0.0>
    memref.global "private" @wide : memref<1xi64> = dense<1>

    func.func @fibonacci(%n: i32) -> i32 {
      %one = arith.constant 1 : i32
      cf.switch %n : i32, [default: ^more, 0: ^done(%n : i32), 1: ^done(%one : i32)]
    ^more:
      %m = arith.subi %n, %one : i32
      %k = arith.subi %m, %one : i32
      %x = func.call @fibonacci(%m) : (i32) -> i32
      %y = func.call @fibonacci(%k) : (i32) -> i32
      %sum = arith.addi %x, %y : i32
      cf.br ^done(%sum : i32)
    ^done(%result: i32):
      return %result : i32
    }

    func.func @turn.round(%flag: i1, %half: f16, %lanes: vector<3xi8>, %buffer: !own) -> (vector<3xi8>, f16, i1, !own) {
      return %lanes, %half, %flag, %buffer : vector<3xi8>, f16, i1, !own
    }

    gpu.func @"calls.and.globals"(%flag: i1, %half: f16, %byte: i8) private(%own: !own) kernel {
      %c1 = arith.constant 1 : index
      %ten = arith.constant 10 : i32
      %number = func.call @fibonacci(%ten) : (i32) -> i32
      memref.store %number, %own[%c1] : !own
      %lanes = vector.broadcast %byte : i8 to vector<3xi8>
      %r:4 = func.call @turn.round(%flag, %half, %lanes, %own) : (i1, f16, vector<3xi8>, !own) -> (vector<3xi8>, f16, i1, !own)
      %sum = vector.reduction <add>, %r#0 : vector<3xi8> into i8
      %kept = memref.load %r#3[%c1] : !own
      %primes = memref.get_global @primes : memref<2x2xi16>
      %prime = memref.load %primes[%c1, %c1] : memref<2x2xi16>
      // CHECK: calls: -15 1.5 1 55 -7
      gpu.printf "calls: %d %g %d %d %d\n", %sum, %r#1, %r#2, %kept, %prime : i8, f16, i1, i32, i16
      gpu.return
    }

    // Two pointers into different memories change places in each round, as do two numbers.
    gpu.func @swaps(%rounds: index) workgroup(%shared: !shared) private(%own: !own) kernel {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %one = arith.constant 1 : i32
      %two = arith.constant 2 : i32
      %p = memref.memory_space_cast %shared : !shared to memref<4xi32>
      %q = memref.memory_space_cast %own : !own to memref<4xi32>
      memref.store %one, %p[%c1] : memref<4xi32>
      %r:4 = scf.for %i = %c0 to %rounds step %c1 iter_args(%from = %p, %to = %q, %x = %one, %y = %two)
          -> (memref<4xi32>, memref<4xi32>, i32, i32) {
        %old = memref.load %from[%c1] : memref<4xi32>
        %new = arith.addi %old, %x : i32
        memref.store %new, %to[%c1] : memref<4xi32>
        scf.yield %to, %from, %y, %x : memref<4xi32>, memref<4xi32>, i32, i32
      }
      %a = memref.load %shared[%c1] : !shared
      %b = memref.load %own[%c1] : !own
      // CHECK-NEXT: swaps: 4 5 2 1
      gpu.printf "swaps: %d %d %d %d\n", %a, %b, %r#2, %r#3 : i32, i32, i32, i32
      gpu.return
    }

    gpu.func @vectors() workgroup(%shared: !shared) private(%own: !own) kernel {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c16 = arith.constant 16 : index
      %bytes = gpu.dynamic_shared_memory : !bytes
      %size = memref.dim %bytes, %c0 : !bytes
      %view = memref.view %bytes[%c16][] : !bytes to !shared
      %numbers = arith.constant dense<[1, 20, 300, 4000]> : vector<4xi32>
      vector.store %numbers, %view[%c0] {alignment = 16} : !shared, vector<4xi32>
      memref.copy %view, %shared : !shared to !shared
      %padding = arith.constant 50000 : i32
      %tail = vector.transfer_read %shared[%c1], %padding : !shared, vector<4xi32>
      %sum = vector.reduction <add>, %tail : vector<4xi32> into i32
      %all = vector.load %shared[%c0] {alignment = 16} : !shared, vector<4xi32>
      %at = gpu.block_dim x
      %second = vector.extract %all[%at] : i32 from vector<4xi32>
      %pairs = vector.bitcast %all : vector<4xi32> to vector<2xi64>
      %pair = vector.extract %pairs[0] : i64 from vector<2xi64>
      // CHECK-NEXT: vectors: 32 54320 20 1400000001
      gpu.printf "vectors: %lld %d %d %llx\n", %size, %sum, %second, %pair : index, i32, i32, i64
      gpu.return
    }

    gpu.func @copies() kernel {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %primes = memref.get_global @primes : memref<2x2xi16>
      %column = memref.subview %primes[0, 1] [2, 1] [1, 1] : memref<2x2xi16> to memref<2x1xi16, strided<[2, 1], offset: 1>>
      %heap = memref.alloc() : memref<2x1xi16>
      memref.copy %column, %heap : memref<2x1xi16, strided<[2, 1], offset: 1>> to memref<2x1xi16>
      %a = memref.load %heap[%c0, %c0] : memref<2x1xi16>
      %b = memref.load %heap[%c1, %c0] : memref<2x1xi16>
      memref.dealloc %heap : memref<2x1xi16>

      // The bytes 1 to 8 move up by one, and the lowest two are then filled.
      %one = llvm.mlir.constant(1 : i64) : i64
      %two = llvm.mlir.constant(2 : i64) : i64
      %seven = llvm.mlir.constant(7 : i64) : i64
      %fill = llvm.mlir.constant(-1 : i8) : i8
      %bytes = llvm.mlir.constant(0x0807060504030201 : i64) : i64
      %start = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
      %second = llvm.getelementptr %start[1] : (!llvm.ptr) -> !llvm.ptr, i8
      llvm.store %bytes, %start : i64, !llvm.ptr
      "llvm.intr.memmove"(%second, %start, %seven) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
      "llvm.intr.memset"(%start, %fill, %two) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
      %moved = llvm.load %start : !llvm.ptr -> i64
      %askew = llvm.load %second {alignment = 1} : !llvm.ptr -> i32
      // CHECK-NEXT: copies: 3 -7 70605040302ffff 40302ff
      gpu.printf "copies: %d %d %llx %x\n", %a, %b, %moved, %askew : i16, i16, i64, i32
      gpu.return
    }

    gpu.func @atomics() kernel {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %small = memref.get_global @small : memref<4xi8>
      %halves = memref.get_global @halves : memref<2xf16>
      %singles = memref.get_global @singles : memref<3xf32>
      %wide = memref.get_global @wide : memref<1xi64>
      %thread = gpu.thread_id x
      %number = arith.index_cast %thread : index to i32
      %float = arith.sitofp %number : i32 to f32
      %seven = arith.constant 7 : i8
      %half = arith.constant 0.5 : f16
      %subnormal = arith.constant 0x00000001 : f32
      %two = arith.constant 2 : i64
      memref.atomic_rmw addi %seven, %small[%c1] : (i8, memref<4xi8>) -> i8
      memref.atomic_rmw addf %half, %halves[%c1] : (f16, memref<2xf16>) -> f16
      memref.atomic_rmw addf %float, %singles[%c0] : (f32, memref<3xf32>) -> f32
      memref.atomic_rmw addf %subnormal, %singles[%c1] : (f32, memref<3xf32>) -> f32
      memref.atomic_rmw maximumf %float, %singles[%c2] : (f32, memref<3xf32>) -> f32
      memref.atomic_rmw muli %two, %wide[%c0] : (i64, memref<1xi64>) -> i64
      gpu.barrier
      %is_first = arith.cmpi eq, %thread, %c0 : index
      scf.if %is_first {
        %a = memref.load %small[%c1] : memref<4xi8>
        %neighbour = memref.load %small[%c2] : memref<4xi8>
        %b = memref.load %halves[%c1] : memref<2xf16>
        %c = memref.load %singles[%c0] : memref<3xf32>
        %d = memref.load %singles[%c1] : memref<3xf32>
        %steps = arith.bitcast %d : f32 to i32
        %e = memref.load %singles[%c2] : memref<3xf32>
        %f = memref.load %wide[%c0] : memref<1xi64>
        // CHECK-NEXT: atomics: 26 3 20 780 40 39 10000000000
        gpu.printf "atomics: %d %d %g %g %d %g %llx\n", %a, %neighbour, %b, %c, %steps, %e, %f : i8, i8, f16, f32, i32, f32, i64
      }
      gpu.return
    }

    // The first case repeats the test for the second, which it has not come by.
    // PTX-LABEL: .entry cases(
    // PTX-COUNT-2: setp.ne.u32 {{.*}}, 7;
    // PTX-LABEL: .entry checks(
    gpu.func @cases() kernel {
      %block = gpu.block_id x
      %n = arith.index_cast %block : index to i32
      %seven = arith.constant 7 : i32
      cf.switch %n : i32, [default: ^end, 0: ^first, 7: ^second]
    ^first:
      %differs = arith.cmpi ne, %n, %seven : i32
      // CHECK-NEXT: first case: 1
      gpu.printf "first case: %d\n", %differs : i1
      cf.br ^end
    ^second:
      gpu.printf "second case\n"
      cf.br ^end
    ^end:
      gpu.return
    }

    gpu.func @checks(%bound: index) kernel {
      %thread = gpu.thread_id x
      %holds = arith.cmpi ult, %thread, %bound : index
      // FAILS: kernel-memory.mlir:[[#@LINE+1]]{{.*}}too far
      cf.assert %holds, "too far"
      gpu.return
    }
  }

  func.func @main() {
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %c40 = arith.constant 40 : index
    %yes = arith.constant true
    %half = arith.constant 1.5 : f16
    %byte = arith.constant -5 : i8
    %bytes = arith.constant 32 : i32
    gpu.launch_func @device::@"calls.and.globals" blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%yes : i1, %half : f16, %byte : i8)
    gpu.launch_func @device::@swaps blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%c3 : index)
    gpu.launch_func @device::@vectors blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) dynamic_shared_memory_size %bytes
    gpu.launch_func @device::@copies blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
    gpu.launch_func @device::@atomics blocks in (%c1, %c1, %c1) threads in (%c40, %c1, %c1)
    gpu.launch_func @device::@cases blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
    gpu.launch_func @device::@checks blocks in (%c1, %c1, %c1) threads in (%c3, %c1, %c1) args(%c3 : index)
    return
  }

  func.func @fails() {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    gpu.launch_func @device::@checks blocks in (%c1, %c1, %c1) threads in (%c2, %c1, %c1) args(%c1 : index)
    return
  }
}
