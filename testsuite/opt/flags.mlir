// RUN: tahr opt %s -pass-pipeline='builtin.module(func.func(canonicalize{max-iterations=3}))' --dump-pass-pipeline 2>&1 | FileCheck %s --check-prefix=NESTED
// RUN: tahr opt %s --pass-pipeline='builtin.module(builtin.module(any(cse)))' | FileCheck %s --check-prefix=INNER
// RUN: not tahr opt %s --pass-pipeline='func.func(finalize-memref-to-llvm)' 2>&1 | FileCheck %s --check-prefix=MISPLACED
// RUN: not tahr opt %s --pass-pipeline='scf.for(cse)' 2>&1 | FileCheck %s --check-prefix=OPEN
// RUN: tahr opt %s --keep-names --cse --convert-arith-to-llvm | FileCheck %s --check-prefix=NAMES
// RUN: tahr opt %s --canonicalize --trace-rewrites -o %t 2>&1 | FileCheck %s --check-prefix=TRACE
// RUN: tahr opt %s --cse --symbol-dce --cse --mlir-print-ir-after-change -o %t 2>&1 | FileCheck %s --check-prefix=CHANGE
// RUN: tahr opt %s --cse --symbol-dce --mlir-print-ir-before=cse --mlir-print-ir-after symbol-dce -o %t 2>&1 | FileCheck %s --check-prefix=AROUND
// RUN: tahr opt %s --cse --mlir-timing -o %t 2>&1 | FileCheck %s --check-prefix=TIMING
// RUN: tahr opt %s --verify-roundtrip --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s --check-prefix=PLACES
// RUN: tahr opt --show-dialects | FileCheck %s --check-prefix=DIALECTS
// RUN: tahr opt --help | FileCheck %s --check-prefix=HELP

// NESTED:       builtin.module(func.func(canonicalize{max-iterations=3}))
// NESTED:       func @outer
// NESTED-NOT:   arith.addi
// NESTED:       func @inner
// NESTED-NEXT:  arith.addi

// INNER:        func @outer
// INNER:        arith.subi
// INNER:        func @inner
// INNER-NEXT:   return

// MISPLACED:    error: 'func.func' op is not a module
// OPEN:         error: passes cannot be nested on 'scf.for'

// NAMES:        func @outer(%input: i32)
// NAMES:        %same = llvm.add %input, %zero

// TRACE:        flags.mlir:{{[0-9]+}}:11: canonicalize: 'arith.addi': folded

// CHANGE:       IR Dump After cse
// CHANGE-NOT:   IR Dump

// AROUND:       IR Dump Before cse
// AROUND-NOT:   IR Dump
// AROUND:       IR Dump After symbol-dce

// TIMING:       %) parser
// TIMING:       %) cse
// TIMING:       100.0%) total

// PLACES:       arith.constant 0 : i32 loc("{{.*}}flags.mlir":{{[0-9]+}}:11)

// DIALECTS:     Available Dialects: affine,arey,arith,builtin,cf,

// HELP:         --split-input-file
// HELP:         --canonicalize
// HELP-NEXT:      max-iterations=10

func.func @outer(%input: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %same = arith.addi %input, %zero : i32
  %unused = arith.subi %input, %zero : i32
  return %same : i32
}

module {
  func.func @inner(%x: i32) {
    %unused = arith.addi %x, %x : i32
    return
  }
}
