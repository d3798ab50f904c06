// RUN: tahr opt %s --allow-unregistered-dialect | FileCheck %s
// RUN: tahr opt %s --allow-unregistered-dialect --mlir-print-op-generic \
// RUN:   | tahr opt - --allow-unregistered-dialect | FileCheck %s

// What is hoisted to the top of the file, in which order, and what follows the ops.

// CHECK:      !tuple = tuple<i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1>
// CHECK-NEXT: #distinct = distinct[0]<"inner">
// CHECK-NEXT: #map = affine_map<(d0) -> (d0 * 2)>
// CHECK-NEXT: #map1 = affine_map<(d0) -> (d0 + 1)>
// CHECK-NEXT: #map2 = affine_map<(d0, d1)[s0] -> (d0 - d1 * 2, d1 mod 4, d0 mod s0, -2)>
// CHECK-NEXT: #set = affine_set<(d0)[s0] : (d0 - 2 >= 0, -d0 + s0 >= 0, -d0 + 3 == 0)>
// CHECK-NEXT: #distinct1 = distinct[1]<#distinct>
// CHECK-NEXT: module {
// CHECK-NEXT:   %0 = "toy.maps"() {a = #set, b = [#map1, #map2]} : () -> memref<2xi32, #map>
// CHECK-NEXT:   "toy.properties"() <{known = #map1, own = affine_map<() -> (7)>}> : () -> ()
// CHECK-NEXT:   "toy.distinct"() {a = [distinct[2]<>, #distinct1, distinct[2]<>]} : () -> ()
// CHECK-NEXT:   %1 = "toy.tuple"() : () -> !tuple
// CHECK-NEXT:   "toy.blob"() {a = dense_resource<used> : tensor<1xi32>} : () -> ()
// CHECK-NEXT: }
// CHECK:      {-#
// CHECK-NEXT:   dialect_resources: {
// CHECK-NEXT:     builtin: {
// CHECK-NEXT:       used: "0x0400000007000000"
// CHECK-NEXT:     }
// CHECK-NEXT:   },
// CHECK-NEXT:   external_resources: {
// CHECK-NEXT:     tool: {
// CHECK-NEXT:       on: true,
// CHECK-NEXT:       text: "kept"
// CHECK-NEXT:     }
// CHECK-NEXT:   }
// CHECK-NEXT: #-}

!word = i32
#shift = affine_map<(i) -> (i + 1)>
"toy.maps"() {
  a = affine_set<(i)[n] : (i >= 2, i <= n, 3 == i)>,
  b = [#shift, affine_map<(i, j)[n] -> (i - j * 2, (i * 4 + j) mod 4, i - (i floordiv n) * n, -5 ceildiv 2)>]
} : () -> memref<2x!word, affine_map<(i) -> (i * 2)>>
"toy.properties"() <{known = #shift, own = affine_map<() -> (7)>}> : () -> ()
"toy.distinct"() {a = [distinct[9]<>, distinct[5]<distinct[7]<"inner">>, distinct[9]<>]} : () -> ()
"toy.tuple"() : () -> tuple<i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1>
"toy.blob"() {a = dense_resource<used> : tensor<1xi32>} : () -> ()
{-#
  dialect_resources: {builtin: {unused: "0x0100000001", used: "0x0400000007000000"}},
  external_resources: {tool: {on: true, text: "kept"}}
#-}
