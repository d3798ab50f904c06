// RUN: tahr opt %s --strip-debuginfo --mlir-print-debuginfo | FileCheck %s --implicit-check-not=secret

// CHECK: #loc = loc(unknown)
// CHECK: func.func @f(%arg0: i1 loc(unknown))
// CHECK: ^bb1(%0: i1 loc(unknown))
// CHECK-NOT: #loc1
func.func @f(%a: i1 loc("secret")) {
  cf.br ^next(%a : i1) loc("secret":1:2)
^next(%b: i1 loc("secret")):
  return
} loc("secret")
