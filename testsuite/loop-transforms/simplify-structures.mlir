// RUN: tahr opt %s --affine-simplify-structures --allow-unregistered-dialect --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @attributes
// CHECK-NEXT: map = affine_map<(d0, d1) -> (d1, d0 * 2)>
// CHECK-NEXT: set = affine_set<(d0, d1) : (1 == 0)>
// CHECK-NEXT: set = affine_set<(d0) : (1 == 0)>
// CHECK-NEXT: set = affine_set<(d0) : (d0 * 3 - 2 >= 0, d0 * -3 + 3 >= 0)>
// CHECK-NEXT: map = affine_map<()[s0, s1] -> ({{.*}}floordiv s1
func.func @attributes() {
  "some.op"() {map = affine_map<(i, j) -> (i + j - i, (i * 4 + j * 2) floordiv 2 - j)>} : () -> ()
  "some.op"() {set = affine_set<(i, j) : (i * 2 - j * 4 - 1 == 0)>} : () -> ()
  // Only fractions lie in the first of these.
  "some.op"() {set = affine_set<(i) : (i * 3 - 1 >= 0, 2 - i * 3 >= 0)>} : () -> ()
  "some.op"() {set = affine_set<(i) : (i * 3 - 2 >= 0, 3 - i * 3 >= 0, i * 3 - 2 >= 0, 4 >= 0)>} : () -> ()
  "some.op"() {map = affine_map<()[x, q] -> (x + ((x floordiv q) * q - 1))>} : () -> ()
  return
}

// CHECK-LABEL: @ops
// CHECK-NEXT: affine.for %[[I:.*]] = 0 to affine_map<()[s0] -> (s0 + 2)>()[%arg0] {
// CHECK-NEXT: vector.print %[[I]]
// CHECK-NEXT: }
func.func @ops(%n: index) {
  %end = affine.apply affine_map<()[s0] -> (s0 + 1)>()[%n]
  affine.for %i = 0 to affine_map<()[s0] -> (s0 + 1)>()[%end] {
    affine.if affine_set<(d0) : (d0 mod 4 - 2 >= 0, 1 - d0 mod 4 >= 0)>(%i) {
      vector.print %n : index
    } else {
      vector.print %i : index
    }
  }
  return
}
