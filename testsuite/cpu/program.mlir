// RUN: tahr run %s -O0 | FileCheck %s --match-full-lines
// RUN: tahr run %s -O3 | FileCheck %s --match-full-lines
// RUN: tahr build %s -o %t && %t | FileCheck %s --match-full-lines

!three = !llvm.struct<(i8, f64, array<2 x i64>)>

llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.func @vprintf(!llvm.ptr, !llvm.ptr) -> i32
llvm.func extern_weak @defined_nowhere()

llvm.mlir.global internal constant @two("%ld %ld\0A\00")
llvm.mlir.global internal constant @many("%g %ld %ld %ld %ld %ld %ld %ld %ld %g\0A\00")
llvm.mlir.global internal @started(0 : i64) : i64
llvm.mlir.global internal @zeros(dense<0> : tensor<100000000xi64>) : !llvm.array<100000000 x i64>
llvm.mlir.global internal constant @sevens(dense<7> : tensor<300001xi64>) : !llvm.array<300001 x i64>
llvm.mlir.global internal @unused(dense<7> : tensor<1000000000000xi64>) : !llvm.array<1000000000000 x i64>
llvm.mlir.global internal constant @table(dense<[[1, 2], [3, 4]]> : tensor<2x2xi64>) : !llvm.array<2 x array<2 x i64>>
llvm.mlir.global internal constant @links() : !llvm.struct<(ptr, ptr)> {
  %table = llvm.mlir.addressof @table : !llvm.ptr
  %third = llvm.getelementptr %table[2] : (!llvm.ptr) -> !llvm.ptr, i64
  %show = llvm.mlir.addressof @show : !llvm.ptr
  %0 = llvm.mlir.undef : !llvm.struct<(ptr, ptr)>
  %1 = llvm.insertvalue %third, %0[0] : !llvm.struct<(ptr, ptr)>
  %2 = llvm.insertvalue %show, %1[1] : !llvm.struct<(ptr, ptr)>
  llvm.return %2 : !llvm.struct<(ptr, ptr)>
}

llvm.mlir.global_ctors ctors = [@start], priorities = [0 : i32], data = [#llvm.zero]
llvm.mlir.global_dtors dtors = [@stop], priorities = [0 : i32], data = [#llvm.zero]

llvm.func @show(%a: i64, %b: i64) {
  %format = llvm.mlir.addressof @two : !llvm.ptr
  %0 = llvm.call @printf(%format, %a, %b) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64, i64) -> i32
  llvm.return
}

llvm.func @start() {
  %five = llvm.mlir.constant(5 : i64) : i64
  %started = llvm.mlir.addressof @started : !llvm.ptr
  llvm.store %five, %started : i64, !llvm.ptr
  llvm.return
}

llvm.func @stop() {
  %minus = llvm.mlir.constant(-1 : i64) : i64
  llvm.call @show(%minus, %minus) : (i64, i64) -> ()
  llvm.return
}

llvm.func @globals() {
  %zeros = llvm.mlir.addressof @zeros : !llvm.ptr
  %sevens = llvm.mlir.addressof @sevens : !llvm.ptr
  %0 = llvm.getelementptr %zeros[99999999] : (!llvm.ptr) -> !llvm.ptr, i64
  %1 = llvm.getelementptr %sevens[300000] : (!llvm.ptr) -> !llvm.ptr, i64
  %zero = llvm.load %0 : !llvm.ptr -> i64
  %seven = llvm.load %1 : !llvm.ptr -> i64
  // CHECK: 0 7
  llvm.call @show(%zero, %seven) : (i64, i64) -> ()

  %links = llvm.mlir.addressof @links : !llvm.ptr
  %started = llvm.mlir.addressof @started : !llvm.ptr
  %both = llvm.load %links : !llvm.ptr -> !llvm.struct<(ptr, ptr)>
  %third = llvm.extractvalue %both[0] : !llvm.struct<(ptr, ptr)>
  %show = llvm.extractvalue %both[1] : !llvm.struct<(ptr, ptr)>
  %three = llvm.load %third : !llvm.ptr -> i64
  %five = llvm.atomicrmw add %started, %seven seq_cst : !llvm.ptr, i64
  // CHECK-NEXT: 3 5
  llvm.call %show(%three, %five) : !llvm.ptr, (i64, i64) -> ()

  %clamped = llvm.atomicrmw usub_sat %started, %five monotonic : !llvm.ptr, i64
  %swap = llvm.cmpxchg %started, %seven, %three seq_cst monotonic : !llvm.ptr, i64
  %now = llvm.load %started atomic acquire {alignment = 8 : i64} : !llvm.ptr -> i64
  %weak = llvm.mlir.addressof @defined_nowhere : !llvm.ptr
  %null = llvm.ptrtoint %weak : !llvm.ptr to i64
  // CHECK-NEXT: 3 0
  llvm.call @show(%now, %null) : (i64, i64) -> ()
  llvm.return
}

llvm.func @record(%wide: i128, %half: f16) -> !three {
  %shift = llvm.mlir.constant(64 : i128) : i128
  %upper = llvm.lshr %wide, %shift : i128
  %high = llvm.trunc %upper : i128 to i64
  %double = llvm.fpext %half : f16 to f64
  %0 = llvm.mlir.zero : !three
  %1 = llvm.insertvalue %double, %0[1] : !three
  %2 = llvm.insertvalue %high, %1[2, 1] : !three
  llvm.return %2 : !three
}

// Takes one argument itself, and hands the rest on.
llvm.func @forward(%format: !llvm.ptr, ...) -> i64 {
  %four = llvm.mlir.constant(4 : i64) : i64
  %list = llvm.alloca %four x i64 : (i64) -> !llvm.ptr
  llvm.intr.vastart %list : !llvm.ptr
  %first = llvm.va_arg %list : (!llvm.ptr) -> i64
  %0 = llvm.call @vprintf(%format, %list) : (!llvm.ptr, !llvm.ptr) -> i32
  llvm.intr.vaend %list : !llvm.ptr
  llvm.return %first : i64
}

llvm.func @calls() {
  %wide = llvm.mlir.constant(0x90000000000000001 : i128) : i128
  %half = llvm.mlir.constant(2.5 : f16) : f16
  %one = llvm.mlir.constant(1 : i64) : i64
  %record = llvm.call @record(%wide, %half) : (i128, f16) -> !three
  %x = llvm.extractvalue %record[1] : !three
  %n = llvm.extractvalue %record[2, 1] : !three
  %many = llvm.mlir.addressof @many : !llvm.ptr
  // CHECK-NEXT: 2.5 1 9 1 9 1 9 1 9 2.5
  %first = llvm.call @forward(%many, %n, %x, %one, %n, %one, %n, %one, %n, %one, %n, %x) vararg(!llvm.func<i64 (ptr, ...)>)
      : (!llvm.ptr, i64, f64, i64, i64, i64, i64, i64, i64, i64, i64, f64) -> i64
  // CHECK-NEXT: 9 1
  llvm.call @show(%first, %one) : (i64, i64) -> ()
  llvm.return
}

// Each trip's cell outlives the trip. The large block of each trip is freed at its end.
llvm.func @stack(%trips: i64) {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  %large = llvm.mlir.constant(20000000 : i64) : i64
  %first = llvm.alloca %one x i64 {alignment = 256 : i64} : (i64) -> !llvm.ptr
  llvm.store %zero, %first : i64, !llvm.ptr
  llvm.br ^test(%zero, %first, %zero : i64, !llvm.ptr, i64)
^test(%i: i64, %previous: !llvm.ptr, %sum: i64):
  %more = llvm.icmp "slt" %i, %trips : i64
  llvm.cond_br %more, ^body, ^end
^body:
  %next = llvm.add %i, %one : i64
  %cell = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
  llvm.store %next, %cell : i64, !llvm.ptr
  %mark = llvm.intr.stacksave : !llvm.ptr
  %block = llvm.alloca %large x i8 : (i64) -> !llvm.ptr
  llvm.store %next, %block : i64, !llvm.ptr
  llvm.intr.stackrestore %mark : !llvm.ptr
  %old = llvm.load %previous : !llvm.ptr -> i64
  %total = llvm.add %sum, %old : i64
  llvm.br ^test(%next, %cell, %total : i64, !llvm.ptr, i64)
^end:
  %low = llvm.ptrtoint %first : !llvm.ptr to i8
  %misalignment = llvm.zext %low : i8 to i64
  llvm.call @show(%sum, %misalignment) : (i64, i64) -> ()
  llvm.return
}

llvm.func @choose(%x: i64) -> i64 {
  %ten = llvm.mlir.constant(10 : i64) : i64
  %zero = llvm.mlir.constant(0 : i64) : i64
  llvm.switch %x : i64, ^end(%zero : i64) [
    -2: ^end(%ten : i64), 1: ^end(%x : i64), 2: ^end(%ten : i64), 3: ^end(%x : i64), 5: ^end(%x : i64),
    6: ^end(%x : i64), 7: ^end(%x : i64), 100: ^end(%x : i64)
  ]
^end(%result: i64):
  llvm.return %result : i64
}

// The loop has two exits, which meet again.
llvm.func @switches() {
  %first = llvm.mlir.constant(-3 : i64) : i64
  %zero = llvm.mlir.constant(0 : i64) : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  %limit = llvm.mlir.constant(100 : i64) : i64
  llvm.br ^test(%first, %zero : i64, i64)
^test(%i: i64, %sum: i64):
  %more = llvm.icmp "slt" %sum, %limit : i64
  llvm.cond_br %more, ^body, ^end
^body:
  %chosen = llvm.call @choose(%i) : (i64) -> i64
  %total = llvm.add %sum, %chosen : i64
  %next = llvm.add %i, %one : i64
  %is_last = llvm.icmp "eq" %i, %limit : i64
  llvm.cond_br %is_last, ^end, ^test(%next, %total : i64, i64)
^end:
  llvm.call @show(%i, %sum) : (i64, i64) -> ()
  llvm.return
}

llvm.func @main() {
  llvm.call @globals() : () -> ()
  llvm.call @calls() : () -> ()
  %trips = llvm.mlir.constant(5 : i64) : i64
  // CHECK-NEXT: 10 0
  llvm.call @stack(%trips) : (i64) -> ()
  // CHECK-NEXT: 100 42
  llvm.call @switches() : () -> ()
  // CHECK-NEXT: -1 -1
  llvm.return
}
