// Scalars need no later pass, so the conversion may come after all others.
// RUN: tahr opt %s --convert-scf-to-cf --convert-to-llvm --convert-arey-to-llvm --reconcile-unrealized-casts > %t
// RUN: FileCheck %s --implicit-check-not=scf. --implicit-check-not=arith. --implicit-check-not=unrealized < %t
// RUN: tahr run %t | FileCheck %s --check-prefix=OUTPUT

// The program's own declaration is used, and a text is stored once.
// CHECK: llvm.mlir.global internal constant @{{.*}}("%lld\0A\00")
// CHECK-NOT: ("%lld\0A\00")
// CHECK: llvm.func @printf(
// CHECK-NOT: llvm.func @printf(
llvm.func @printf(!llvm.ptr, ...) -> i32

// OUTPUT: 0
// OUTPUT-NEXT: 1
// OUTPUT-NEXT: 2
func.func @main() {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  scf.for %i = %zero to %two step %one {
    arey.assert %i : index lt %two
    arey.print %i : index
  }
  arey.print %two : index
  return
}
