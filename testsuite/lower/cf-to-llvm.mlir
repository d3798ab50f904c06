// RUN: tahr opt %s --convert-cf-to-llvm | FileCheck %s --check-prefixes=CHECK,ABORT
// RUN: tahr opt %s --convert-cf-to-llvm=on-failure=tahr | FileCheck %s --check-prefixes=CHECK,TAHR
// RUN: tahr opt %s --convert-cf-to-llvm --convert-func-to-llvm --reconcile-unrealized-casts \
// RUN:   | FileCheck %s --check-prefix=WHOLE --implicit-check-not=cast
// RUN: tahr opt %s --convert-to-llvm | FileCheck %s --check-prefix=WHOLE --implicit-check-not=cast

// ABORT: llvm.mlir.global private constant @assert_msg(dense<[104, 105, 0]>

// CHECK-LABEL: func.func @branches
// CHECK:         llvm.cond_br %arg0 weights([1, 9]), ^bb1(%{{.+}} : i64), ^bb2
// CHECK:       ^bb1(%[[J:.+]]: i64):
// CHECK-NEXT:    llvm.switch %{{.+}} : i8, ^bb2 [
// CHECK-NEXT:      -1: ^bb1(%[[J]] : i64)
// CHECK-NEXT:    ]
// WHOLE:         llvm.cond_br %arg0 weights([1, 9]), ^bb1(%arg1 : i64), ^bb2
// WHOLE:         llvm.switch %arg2 : i8
func.func @branches(%c: i1, %i: index, %x: ui8) {
  cf.cond_br %c weights([1, 9]), ^again(%i : index), ^done
^again(%j: index):
  cf.switch %x : ui8, [default: ^done, 255: ^again(%j : index), 255: ^done]
^done:
  return
}

// CHECK-LABEL: func.func @assertions
// CHECK-NEXT:    llvm.cond_br %arg0, ^bb1, ^bb3
// CHECK-NEXT:  ^bb1:
// CHECK-NEXT:    llvm.cond_br %arg1, ^bb2, ^bb4
// CHECK:       ^bb3:
// CHECK-NEXT:    %[[TEXT:.+]] = llvm.mlir.addressof @assert_msg :
// ABORT-NEXT:    llvm.call @puts(%[[TEXT]])
// ABORT-NEXT:    llvm.call @abort()
// TAHR-NEXT:     llvm.call @tahr_check_failed(%[[TEXT]])
// CHECK-NEXT:    llvm.unreachable
func.func @assertions(%a: i1, %b: i1) {
  cf.assert %a, "hi"
  cf.assert %b, "there"
  return
}

// An assertion needs blocks, so it waits for the loop to be lowered.
// CHECK-LABEL: func.func @in_one_block
// CHECK-NEXT:    affine.for
// CHECK-NEXT:      cf.assert
func.func @in_one_block(%c: i1) {
  affine.for %i = 0 to 2 {
    cf.assert %c, "later"
  }
  return
}
