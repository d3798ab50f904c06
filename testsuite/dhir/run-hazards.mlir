// RUN: tahr run %s | FileCheck %s
// RUN: tahr run %s --system-config %S/Inputs/free.json --remarks 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK < %t

// Arrays stay spread over the nodes across calls, views, globals, the stack, and code that holds their addresses.

memref.global "private" @state : memref<12xi64> = dense<1>
memref.global "private" constant @table : memref<12xi64> = dense<[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]>
func.func private @rtclock() -> f64
func.func private @printMemrefI64(memref<*xi64>)
llvm.func @memset(!llvm.ptr, i32, i64) -> !llvm.ptr

func.func @add(%to: memref<?xi64>, %from: memref<?xi64>, %n: index) attributes {no_inline} {
  // REMARK: [[@LINE+1]]:3: remark: loop split among 3 nodes, behind a run-time test
  affine.for %i = 0 to %n {
    %a = affine.load %to[%i] : memref<?xi64>
    %b = affine.load %from[%i] : memref<?xi64>
    %c = arith.addi %a, %b : i64
    affine.store %c, %to[%i] : memref<?xi64>
  }
  return
}

func.func @show(%A: memref<?xi64>) attributes {no_inline} {
  %any = memref.cast %A : memref<?xi64> to memref<*xi64>
  call @printMemrefI64(%any) : (memref<*xi64>) -> ()
  return
}

func.func @last_of_state() -> i64 attributes {no_inline} {
  %state = memref.get_global @state : memref<12xi64>
  %last = affine.load %state[11] : memref<12xi64>
  return %last : i64
}

func.func @on_the_stack(%from: memref<?xi64>) -> i64 attributes {no_inline} {
  %twelve = arith.constant 12 : index
  %own = memref.alloca(%twelve) : memref<?xi64>
  memref.copy %from, %own : memref<?xi64> to memref<?xi64>
  call @add(%own, %from, %twelve) : (memref<?xi64>, memref<?xi64>, index) -> ()
  %last = affine.load %own[11] : memref<?xi64>
  return %last : i64
}

func.func @main() -> i32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %eleven = arith.constant 11 : index
  %twelve = arith.constant 12 : index
  %state = memref.get_global @state : memref<12xi64>
  %table = memref.get_global @table : memref<12xi64>
  %S = memref.cast %state : memref<12xi64> to memref<?xi64>
  %T = memref.cast %table : memref<12xi64> to memref<?xi64>
  call @show(%T) : (memref<?xi64>) -> ()
  call @add(%S, %T, %twelve) : (memref<?xi64>, memref<?xi64>, index) -> ()
  call @add(%S, %T, %zero) : (memref<?xi64>, memref<?xi64>, index) -> ()
  call @add(%S, %T, %one) : (memref<?xi64>, memref<?xi64>, index) -> ()
  // CHECK: {{^}}13
  %last = call @last_of_state() : () -> i64
  vector.print %last : i64
  // CHECK: 26
  %twice = call @on_the_stack(%S) : (memref<?xi64>) -> i64
  vector.print %twice : i64

  // The arguments overlap, so this is a running sum.
  %bytes = memref.alloc() : memref<96xi8>
  %A = memref.view %bytes[%zero][%twelve] : memref<96xi8> to memref<?xi64>
  %eight = arith.constant 8 : index
  %rest = memref.view %bytes[%eight][%eleven] : memref<96xi8> to memref<?xi64>
  memref.copy %T, %A : memref<?xi64> to memref<?xi64>
  call @add(%A, %S, %twelve) : (memref<?xi64>, memref<?xi64>, index) -> ()
  call @add(%rest, %A, %eleven) : (memref<?xi64>, memref<?xi64>, index) -> ()
  // CHECK: [4, 9, 16, 25, 36, 49, 64, 81, 100, 121, 144, 169]
  call @show(%A) : (memref<?xi64>) -> ()

  %address = memref.extract_aligned_pointer_as_index %bytes : memref<96xi8> -> index
  %bits = arith.index_cast %address : index to i64
  %pointer = llvm.inttoptr %bits : i64 to !llvm.ptr
  call @add(%A, %T, %twelve) : (memref<?xi64>, memref<?xi64>, index) -> ()
  %nothing = arith.constant 0 : i32
  %length = arith.constant 80 : i64
  %same = llvm.call @memset(%pointer, %nothing, %length) : (!llvm.ptr, i32, i64) -> !llvm.ptr
  call @add(%A, %T, %twelve) : (memref<?xi64>, memref<?xi64>, index) -> ()
  // CHECK: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 166, 193]
  call @show(%A) : (memref<?xi64>) -> ()
  memref.dealloc %bytes : memref<96xi8>

  // All nodes must agree on the clock.
  %start = call @rtclock() : () -> f64
  %pause = arith.constant 0.002 : f64
  scf.while : () -> () {
    %now = func.call @rtclock() : () -> f64
    %passed = arith.subf %now, %start : f64
    %is_early = arith.cmpf olt, %passed, %pause : f64
    scf.condition(%is_early)
  } do {
    func.call @add(%S, %T, %zero) : (memref<?xi64>, memref<?xi64>, index) -> ()
    scf.yield
  }

  %half = arith.constant 0.5 : f32
  // REMARK: [[@LINE+1]]:{{.*}}: remark: loop split among 3 nodes
  %sum, %most = affine.for %i = 0 to 12 iter_args(%s = %half, %m = %nothing) -> (f32, i32) {
    %a = affine.load %state[%i] : memref<12xi64>
    %float = arith.sitofp %a : i64 to f32
    %narrow = arith.trunci %a : i64 to i32
    %t = arith.addf %s, %float fastmath<reassoc> : f32
    %n = arith.maxsi %m, %narrow : i32
    affine.yield %t, %n : f32, i32
  }
  // CHECK: 91.5
  // CHECK: 13
  vector.print %sum : f32
  vector.print %most : i32

  // REMARK: [[@LINE+1]]:3: remark: loop not split: it prints{{.*}}; node 'a' runs it
  affine.for %i = 10 to 12 {
    %a = affine.load %state[%i] : memref<12xi64>
    vector.print %a : i64
  }
  // CHECK-NEXT: 12
  // CHECK-NEXT: 13
  // CHECK-NOT: {{.}}
  return %nothing : i32
}
