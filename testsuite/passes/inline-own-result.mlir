// In a graph region a call can take its own result. Nothing could replace that, so the call stays.
// RUN: tahr opt %s --allow-unregistered-dialect --inline | FileCheck %s

func.func private @same(%a: i32) -> i32 {
  return %a : i32
}

// CHECK-LABEL: func.func @circle
// CHECK:         %[[X:.+]] = func.call @same(%[[X]])
// CHECK-NEXT:    "test.use"(%[[X]])
func.func @circle() {
  "test.graph"() ({
    %x = func.call @same(%x) : (i32) -> i32
    "test.use"(%x) : (i32) -> ()
  }) : () -> ()
  return
}
