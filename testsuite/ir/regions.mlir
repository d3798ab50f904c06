// RUN: tahr opt %s --allow-unregistered-dialect | FileCheck %s
// RUN: tahr opt %s --allow-unregistered-dialect --mlir-print-op-generic \
// RUN:   | tahr opt - --allow-unregistered-dialect | FileCheck %s

// Result groups, forward references, graph regions, unreachable blocks and nested symbol tables.

// CHECK:      module {
// CHECK-NEXT:   "toy.use"(%0#2, %0#0) : (i3, i1) -> ()
// CHECK-NEXT:   %0:3 = "toy.results"() : () -> (i1, i2, i3)
// CHECK-NEXT:   "toy.regions"() <[1, 2]> ({
// CHECK-NEXT:   }, {
// CHECK-NEXT:   ^bb0:
// CHECK-NEXT:   }, {
// CHECK-NEXT:   ^bb0(%arg0: i1):
// CHECK-NEXT:     %1 = "toy.cycle"(%1, %arg0) : (i1, i1) -> i1
// CHECK-NEXT:   }) : () -> ()
// CHECK-NEXT:   module @inner attributes {toy.note} {
// CHECK-NEXT:     %1:2 = unrealized_conversion_cast to i1, i2
// CHECK-NEXT:     func.func @f() {
// CHECK-NEXT:       "toy.branch"()[^bb2, ^bb2] : () -> ()
// CHECK-NEXT:     ^bb1:  // pred: ^bb2
// CHECK-NEXT:       "toy.use"(%2) : (i32) -> ()
// CHECK-NEXT:     ^bb2:  // 2 preds: ^bb0, ^bb0
// CHECK-NEXT:       %2 = "toy.define"() : () -> i32
// CHECK-NEXT:       "toy.branch"()[^bb1] : () -> ()
// CHECK-NEXT:     ^bb3:  // no predecessors
// CHECK-NEXT:       %3 = "toy.cycle"(%3) : (i1) -> i1
// CHECK-NEXT:     }
// CHECK-NEXT:   }
// CHECK-NEXT: }

"toy.use"(%later#1, %first) : (i3, i1) -> ()
%first, %later:2 = "toy.results"() : () -> (i1, i2, i3)
"toy.regions"() <[1, 2]> ({}, {^empty:}, {
^entry(%x: i1):
  %self = "toy.cycle"(%self, %x) : (i1, i1) -> i1
}) : () -> ()
module @inner attributes {toy.note} {
  %cast:2 = unrealized_conversion_cast to i1, i2
  func.func @f() {
    "toy.branch"()[^define, ^define] : () -> ()
  ^use:
    "toy.use"(%value) : (i32) -> ()
  ^define:
    %value = "toy.define"() : () -> i32
    "toy.branch"()[^use] : () -> ()
  ^unreachable:
    %own = "toy.cycle"(%own) : (i1) -> i1
  }
}
