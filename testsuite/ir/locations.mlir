// RUN: tahr opt %s --allow-unregistered-dialect --mlir-print-debuginfo | FileCheck %s
// RUN: tahr opt %s --allow-unregistered-dialect --mlir-print-debuginfo --mlir-print-op-generic \
// RUN:   | tahr opt - --allow-unregistered-dialect --mlir-print-debuginfo | FileCheck %s

// Every kind of location, on ops and on arguments, with aliases from before and after.

// CHECK:      #loc1 = loc("a.c":1:2)
// CHECK-NEXT: #loc9 = loc("x"(#loc1))
// CHECK-NEXT: module {
// CHECK-NEXT:   func.func @f(%arg0: i32 loc("x"(#loc1))) {
// CHECK-NEXT:     "toy.range"() : () -> () loc(#loc2)
// CHECK-NEXT:     "toy.short_range"() : () -> () loc(#loc3)
// CHECK-NEXT:     "toy.line"() : () -> () loc(#loc4)
// CHECK-NEXT:     "toy.call"() : () -> () loc(#loc10)
// CHECK-NEXT:     "toy.fused"() : () -> () loc(#loc11)
// CHECK-NEXT:     "toy.single"() : () -> () loc(#loc6)
// CHECK-NEXT:     "toy.metadata"() : () -> () loc(#loc12)
// CHECK-NEXT:     return loc(#loc8)
// CHECK-NEXT:   } loc(#loc)
// CHECK-NEXT: } loc(#loc)
// CHECK-NEXT: #loc = loc(unknown)
// CHECK-NEXT: #loc2 = loc("a.c":1:2 to 3:4)
// CHECK-NEXT: #loc3 = loc("a.c":1:2 to :9)
// CHECK-NEXT: #loc4 = loc("a.c":7:0)
// CHECK-NEXT: #loc5 = loc("callee")
// CHECK-NEXT: #loc6 = loc("a")
// CHECK-NEXT: #loc7 = loc("b")
// CHECK-NEXT: #loc8 = loc("b.c":5:6)
// CHECK-NEXT: #loc10 = loc(callsite(#loc5 at #loc1))
// CHECK-NEXT: #loc11 = loc(fused[#loc6, #loc7])
// CHECK-NEXT: #loc12 = loc(fused<"why">[#loc6])

#before = loc("a.c":1:2)
module {
  func.func @f(%x: i32 loc("x"(#before))) {
    "toy.range"() : () -> () loc("a.c":1:2 to 3:4)
    "toy.short_range"() : () -> () loc("a.c":1:2 to :9)
    "toy.line"() : () -> () loc("a.c":7)
    "toy.call"() : () -> () loc(callsite("callee" at #before))
    "toy.fused"() : () -> () loc(fused["a", unknown, "a", fused["b"]])
    "toy.single"() : () -> () loc(fused["a"])
    "toy.metadata"() : () -> () loc(fused<"why">["a"])
    return loc(#after)
  } loc(unknown)
} loc(unknown)
#after = loc("b.c":5:6)
