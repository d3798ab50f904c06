// RUN: tahr opt %s | tahr opt | FileCheck %s --match-full-lines
// RUN: tahr opt %s --mlir-print-op-generic | tahr opt | FileCheck %s --match-full-lines
// RUN: tahr opt %s --canonicalize --cse --sccp | FileCheck %s --match-full-lines
// RUN: tahr opt %s --remove-arey | FileCheck %s --check-prefix=REMOVED --implicit-check-not=arey

// REMOVED: func.func @all_forms(
// REMOVED-NEXT: return
func.func @all_forms(%n: i32, %i: index, %x: f32, %m: memref<?xf32>, %flag: i1, %u: ui8) {
  // CHECK: arey.print %arg1 : index
  // CHECK-NEXT: arey.print %arg1 : index
  arey.print %i : index
  arey.print %i : index
  // CHECK-NEXT: arey.print "m = " %arg3 sizes : memref<?xf32>
  arey.print "m = " %m sizes : memref<?xf32>
  // CHECK-NEXT: arey.print_str "a \22b\22"
  arey.print_str "a \"b\""
  // CHECK-NEXT: arey.assert %arg0 : i32 eq 1000
  arey.assert %n : i32 eq 1000
  // CHECK-NEXT: arey.assert %arg0 : i32 ge -5 {note}
  arey.assert %n : i32 ge -5 {note}
  // CHECK-NEXT: arey.assert %arg1 : index lt %arg1
  arey.assert %i : index lt %i
  // CHECK-NEXT: arey.assert %arg2 : f32 ne -2.000000e+00
  arey.assert %x : f32 ne -2
  // CHECK-NEXT: arey.assert %arg2 : f32 le 0x7F800000
  arey.assert %x : f32 le 0x7F800000
  // CHECK-NEXT: arey.assert %arg4 : i1 eq true
  arey.assert %flag : i1 eq 1
  // CHECK-NEXT: arey.assert %arg5 : ui8 gt 200
  arey.assert %u : ui8 gt 200
  // CHECK-NEXT: arey.check_index %arg1, %arg1 if %arg4 : i1 for "memref.load" dimension 1
  arey.check_index %i, %i if %flag : i1 for "memref.load" dimension 1
  // CHECK-NEXT: arey.start_timer "all"
  // CHECK-NEXT: arey.stop_timer
  arey.start_timer "all"
  arey.stop_timer
  return
}
