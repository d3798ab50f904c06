// The checks are what MLIR 22 prints.
// RUN: tahr opt %s | FileCheck %s
// RUN: tahr opt %s | tahr opt | FileCheck %s
// RUN: tahr opt %s --mlir-print-op-generic | tahr opt | FileCheck %s

func.func @counted(%n: index, %x: i32) {
  scf.for %i = %n to %n step %n {} {tag}
  %0:2 = scf.for %i = %n to %n step %n iter_args(%a = %n, %b = %x) -> (index, i32) { scf.yield %i, %b : index, i32 }
  scf.for unsigned %i = %x to %x step %x : i32 { scf.yield }
  %1 = scf.for %i = %x to %x step %x iter_args(%a = %n) -> index : i32 { scf.yield %a : index }
  return
}

func.func @choices(%n: index, %c: i1, %x: i32) {
  scf.if %c {}
  scf.if %c {} else {} {tag}
  %0 = scf.if %c -> i32 { scf.yield %x : i32 } else { scf.yield %x : i32 }
  %1 = scf.index_switch %n {tag} -> i32 case -1 { scf.yield %x : i32 } case 7 { scf.yield %0 : i32 }
    default { scf.yield %x : i32 }
  scf.index_switch %n default {}
  %2 = scf.execute_region -> i32 no_inline { cf.br ^next ^next: scf.yield %x : i32 } {tag}
  return
}

func.func @whiles(%c: i1, %x: i32, %y: f32) {
  %0 = scf.while (%a = %x) : (i32) -> f32 { scf.condition(%c) %y : f32 }
    do { ^bb0(%b: f32): scf.yield %x : i32 } attributes {tag}
  scf.while : () -> () { scf.condition(%c) } do { scf.yield }
  return
}

func.func @boxes(%n: index, %x: i32, %y: f32, %t: tensor<?xf32>) {
  scf.parallel (%i) = (%n) to (%n) step (%n) {}
  %0:2 = scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) init (%x, %y) -> (i32, f32) {
    scf.reduce(%x, %y : i32, f32) { ^bb0(%a: i32, %b: i32): scf.reduce.return %a : i32 },
      { ^bb0(%a: f32, %b: f32): scf.reduce.return %b : f32 }
  } {tag}
  scf.forall (%i, %j) in (%n, 4) {}
  scf.forall (%i) = (0) to (4) step (1) {}
  scf.forall () in () {}
  %1 = scf.forall (%i) = (1) to (%n) step (2) shared_outs(%o = %t) -> tensor<?xf32> {}
  return
}

// CHECK:      module {
// CHECK-NEXT:   func.func @counted(%arg0: index, %arg1: i32) {
// CHECK-NEXT:     scf.for %arg2 = %arg0 to %arg0 step %arg0 {
// CHECK-NEXT:     } {tag}
// CHECK-NEXT:     %0:2 = scf.for %arg2 = %arg0 to %arg0 step %arg0 iter_args(%arg3 = %arg0, %arg4 = %arg1) -> (index, i32) {
// CHECK-NEXT:       scf.yield %arg2, %arg4 : index, i32
// CHECK-NEXT:     }
// CHECK-NEXT:     scf.for unsigned %arg2 = %arg1 to %arg1 step %arg1  : i32 {
// CHECK-NEXT:     }
// CHECK-NEXT:     %1 = scf.for %arg2 = %arg1 to %arg1 step %arg1 iter_args(%arg3 = %arg0) -> (index)  : i32 {
// CHECK-NEXT:       scf.yield %arg3 : index
// CHECK-NEXT:     }
// CHECK-NEXT:     return
// CHECK-NEXT:   }
// CHECK-NEXT:   func.func @choices(%arg0: index, %arg1: i1, %arg2: i32) {
// CHECK-NEXT:     scf.if %arg1 {
// CHECK-NEXT:     }
// CHECK-NEXT:     scf.if %arg1 {
// CHECK-NEXT:     } else {
// CHECK-NEXT:     } {tag}
// CHECK-NEXT:     %0 = scf.if %arg1 -> (i32) {
// CHECK-NEXT:       scf.yield %arg2 : i32
// CHECK-NEXT:     } else {
// CHECK-NEXT:       scf.yield %arg2 : i32
// CHECK-NEXT:     }
// CHECK-NEXT:     %1 = scf.index_switch %arg0 {tag} -> i32
// CHECK-NEXT:     case -1 {
// CHECK-NEXT:       scf.yield %arg2 : i32
// CHECK-NEXT:     }
// CHECK-NEXT:     case 7 {
// CHECK-NEXT:       scf.yield %0 : i32
// CHECK-NEXT:     }
// CHECK-NEXT:     default {
// CHECK-NEXT:       scf.yield %arg2 : i32
// CHECK-NEXT:     }
// CHECK-NEXT:     scf.index_switch %arg0
// CHECK-NEXT:     default {
// CHECK-NEXT:     }
// CHECK-NEXT:     %2 = scf.execute_region -> i32 no_inline {
// CHECK-NEXT:       cf.br ^bb1
// CHECK-NEXT:     ^bb1:  // pred: ^bb0
// CHECK-NEXT:       scf.yield %arg2 : i32
// CHECK-NEXT:     } {tag}
// CHECK-NEXT:     return
// CHECK-NEXT:   }
// CHECK-NEXT:   func.func @whiles(%arg0: i1, %arg1: i32, %arg2: f32) {
// CHECK-NEXT:     %0 = scf.while (%arg3 = %arg1) : (i32) -> f32 {
// CHECK-NEXT:       scf.condition(%arg0) %arg2 : f32
// CHECK-NEXT:     } do {
// CHECK-NEXT:     ^bb0(%arg3: f32):
// CHECK-NEXT:       scf.yield %arg1 : i32
// CHECK-NEXT:     } attributes {tag}
// CHECK-NEXT:     scf.while : () -> () {
// CHECK-NEXT:       scf.condition(%arg0)
// CHECK-NEXT:     } do {
// CHECK-NEXT:       scf.yield
// CHECK-NEXT:     }
// CHECK-NEXT:     return
// CHECK-NEXT:   }
// CHECK-NEXT:   func.func @boxes(%arg0: index, %arg1: i32, %arg2: f32, %arg3: tensor<?xf32>) {
// CHECK-NEXT:     scf.parallel (%arg4) = (%arg0) to (%arg0) step (%arg0) {
// CHECK-NEXT:       scf.reduce
// CHECK-NEXT:     }
// CHECK-NEXT:     %0:2 = scf.parallel (%arg4, %arg5) = (%arg0, %arg0) to (%arg0, %arg0) step (%arg0, %arg0) init (%arg1, %arg2) -> (i32, f32) {
// CHECK-NEXT:       scf.reduce(%arg1, %arg2 : i32, f32) {
// CHECK-NEXT:       ^bb0(%arg6: i32, %arg7: i32):
// CHECK-NEXT:         scf.reduce.return %arg6 : i32
// CHECK-NEXT:       }, {
// CHECK-NEXT:       ^bb0(%arg6: f32, %arg7: f32):
// CHECK-NEXT:         scf.reduce.return %arg7 : f32
// CHECK-NEXT:       }
// CHECK-NEXT:     } {tag}
// CHECK-NEXT:     scf.forall (%arg4, %arg5) in (%arg0, 4) {
// CHECK-NEXT:     }
// CHECK-NEXT:     scf.forall (%arg4) in (4) {
// CHECK-NEXT:     }
// CHECK-NEXT:     scf.forall () in () {
// CHECK-NEXT:     }
// CHECK-NEXT:     %1 = scf.forall (%arg4) = (1) to (%arg0) step (2) shared_outs(%arg5 = %arg3) -> (tensor<?xf32>) {
// CHECK-NEXT:       scf.forall.in_parallel {
// CHECK-NEXT:       }
// CHECK-NEXT:     }
// CHECK-NEXT:     return
// CHECK-NEXT:   }
// CHECK-NEXT: }
