// RUN: tahr opt %s --allow-unregistered-dialect | FileCheck %s
// RUN: tahr opt %s --allow-unregistered-dialect --mlir-print-op-generic \
// RUN:   | tahr opt - --allow-unregistered-dialect | FileCheck %s

// The syntax of every op of func and cf.

// CHECK:      module {
// CHECK-NEXT:   func.func private @declared(i1 {toy.a}, () -> ()) -> (i1 {toy.b}) attributes {no_inline}
// CHECK-NEXT:   func.func nested @gives_function() -> (() -> ())
// CHECK-NEXT:   func.func @calls(%arg0: i1 {toy.a}) -> i1 {
// CHECK-NEXT:     %f = constant {toy.a} @calls : (i1) -> i1
// CHECK-NEXT:     %0 = call_indirect %f(%arg0) {toy.a} : (i1) -> i1
// CHECK-NEXT:     %1 = call @calls(%0) {no_inline} : (i1) -> i1
// CHECK-NEXT:     return {toy.a} %1 : i1
// CHECK-NEXT:   }
// CHECK-NEXT:   func.func @branches(%arg0: i1, %arg1: i8) {
// CHECK-NEXT:     cf.assert %arg0, "must \22hold\22" {toy.a}
// CHECK-NEXT:     cf.switch %arg1 : i8, [
// CHECK-NEXT:       default: ^bb1] {toy.a}
// CHECK-NEXT:   ^bb1:  // 2 preds: ^bb0, ^bb1
// CHECK-NEXT:     cf.switch %arg1 : i8, [
// CHECK-NEXT:       default: ^bb2(%arg1 : i8),
// CHECK-NEXT:       255: ^bb1,
// CHECK-NEXT:       16: ^bb2(%arg1 : i8)
// CHECK-NEXT:     ]
// CHECK-NEXT:   ^bb2(%0: i8):  // 4 preds: ^bb1, ^bb1, ^bb2, ^bb3
// CHECK-NEXT:     cf.cond_br %arg0 weights([1, 9]), ^bb3, ^bb2(%0 : i8)
// CHECK-NEXT:   ^bb3:  // pred: ^bb2
// CHECK-NEXT:     cf.br ^bb2(%arg1 : i8) {toy.a}
// CHECK-NEXT:   }
// CHECK-NEXT: }

func.func private @declared(i1 {toy.a}, () -> ()) -> (i1 {toy.b}) attributes {no_inline}
func.func nested @gives_function() -> (() -> ())
func.func @calls(%x: i1 {toy.a}) -> i1 {
  %f = func.constant {toy.a} @calls : (i1) -> i1
  %y = func.call_indirect %f(%x) {toy.a} : (i1) -> i1
  %z = func.call @calls(%y) {no_inline} : (i1) -> i1
  func.return {toy.a} %z : i1
}
func.func @branches(%c: i1, %x: i8) {
  cf.assert %c, "must \"hold\"" {toy.a}
  cf.switch %x : i8, [default: ^cases] {toy.a}
^cases:
  cf.switch %x : i8, [default: ^choice(%x : i8), -1: ^cases, 0x10: ^choice(%x : i8)]
^choice(%y: i8):
  cf.cond_br %c weights([1, 9]), ^back, ^choice(%y : i8)
^back:
  cf.br ^choice(%x : i8) {toy.a}
}
