// RUN: tahr opt %s --allow-unregistered-dialect --inline | FileCheck %s
// RUN: tahr opt %s --allow-unregistered-dialect --inline=default-pipeline= --mlir-print-debuginfo \
// RUN:   | FileCheck %s --check-prefix=PLAIN

// Without simplification the additions stay, and each knows both calls that it came through.
// PLAIN-LABEL: func.func @bottom_up
// PLAIN-NEXT:    arith.addi {{.*}} loc(#[[OUTER:loc[0-9]*]])
// PLAIN:       #[[OUTER]] = loc(callsite(#[[INNER:loc[0-9]*]] at

// CHECK-NOT: func.func private @double
// CHECK-NOT: func.func private @quadruple
func.func private @double(%x: i32) -> i32 {
  %y = arith.addi %x, %x : i32
  return %y : i32
}
func.func private @quadruple(%x: i32) -> i32 {
  %y = call @double(%x) : (i32) -> i32
  %z = call @double(%y) : (i32) -> i32
  return %z : i32
}

// CHECK-LABEL: func.func @bottom_up(%arg0: i32)
// CHECK-NEXT:    %0 = arith.addi %arg0, %arg0
// CHECK-NEXT:    %1 = arith.addi %0, %0
// CHECK-NEXT:    return %1
func.func @bottom_up(%x: i32) -> i32 {
  %y = call @quadruple(%x) : (i32) -> i32
  return %y : i32
}

func.func private @apply(%f: (i32) -> i32, %x: i32) -> i32 {
  %y = call_indirect %f(%x) : (i32) -> i32
  return %y : i32
}

// CHECK-LABEL: func.func @through_function_value(%arg0: i32)
// CHECK-NEXT:    %0 = arith.addi %arg0, %arg0
// CHECK-NEXT:    return %0
func.func @through_function_value(%x: i32) -> i32 {
  %f = constant @double : (i32) -> i32
  %y = call @apply(%f, %x) : ((i32) -> i32, i32) -> i32
  return %y : i32
}

func.func private @two_exits(%c: i1) -> i32 {
  cf.cond_br %c, ^yes, ^no
^yes:
  %a = "toy.a"() : () -> i32
  return %a : i32
^no:
  %b = "toy.b"() : () -> i32
  return %b : i32
}

// CHECK-LABEL: func.func @several_blocks
// CHECK:         cf.cond_br %arg0, ^bb1, ^bb2
// CHECK:         cf.br ^bb3(%0 : i32)
// CHECK:         cf.br ^bb3(%1 : i32)
// CHECK-NEXT:  ^bb3(%2: i32)
// CHECK-NEXT:    scf.if
// CHECK-NEXT:      func.call @two_exits
// CHECK:         return %2
func.func @several_blocks(%c: i1) -> i32 {
  %x = call @two_exits(%c) : (i1) -> i32
  scf.if %c {
    %y = func.call @two_exits(%c) : (i1) -> i32
  }
  return %x : i32
}

func.func private @endless() {
  "toy.tick"() : () -> ()
  call @endless() : () -> ()
  return
}
func.func private @ping() {
  "toy.ping"() : () -> ()
  call @pong() : () -> ()
  return
}
func.func private @pong() {
  "toy.pong"() : () -> ()
  call @ping() : () -> ()
  return
}
func.func private @kept() attributes {no_inline} {
  return
}
func.func private @external()

// CHECK-LABEL: func.func @stay_calls
// CHECK-NEXT:    call @endless
// CHECK-NEXT:    call @ping
// CHECK-NEXT:    call @kept
// CHECK-NEXT:    call @external
// CHECK-NEXT:    call @bottom_up
func.func @stay_calls(%x: i32) {
  call @endless() : () -> ()
  call @ping() : () -> ()
  call @kept() : () -> ()
  call @external() : () -> ()
  %y = call @bottom_up(%x) {no_inline} : (i32) -> i32
  return
}

func.func private @clear(%m: memref<?xi32>, %n: index) {
  %zero = arith.constant 0 : i32
  affine.for %i = 0 to %n {
    affine.store %zero, %m[%i] : memref<?xi32>
  }
  return
}

// A loop's counter is no affine symbol, so it cannot become the bound.
// CHECK-LABEL: func.func @affine_symbols
// CHECK:         scf.for %[[I:.+]] = %arg1
// CHECK-NEXT:      affine.for %{{.+}} = 0 to %arg1
// CHECK:           func.call @clear(%arg0, %[[I]])
func.func @affine_symbols(%m: memref<?xi32>, %n: index, %end: index) {
  scf.for %i = %n to %end step %n {
    func.call @clear(%m, %n) : (memref<?xi32>, index) -> ()
    func.call @clear(%m, %i) : (memref<?xi32>, index) -> ()
  }
  return
}

func.func private @scratch() {
  %m = memref.alloca() : memref<10000xi32>
  "toy.use"(%m) : (memref<10000xi32>) -> ()
  return
}

// Stack memory goes into no loop, and large pieces do not add up.
// CHECK-LABEL: func.func @stack
// CHECK-NEXT:    call @scratch
// CHECK-NEXT:    memref.alloca
func.func @stack() {
  call @scratch() : () -> ()
  call @scratch() : () -> ()
  return
}

// CHECK-LABEL: func.func @stack_in_loops
// CHECK-NOT:     memref.alloca
// CHECK-COUNT-2: call @scratch
// CHECK-NOT:     memref.alloca
func.func @stack_in_loops(%c: i1) {
  affine.for %i = 0 to 100 {
    func.call @scratch() : () -> ()
  }
  cf.br ^again
^again:
  call @scratch() : () -> ()
  cf.cond_br %c, ^again, ^done
^done:
  return
}
