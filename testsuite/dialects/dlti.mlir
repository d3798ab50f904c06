// RUN: tahr opt %s --allow-unregistered-dialect | FileCheck %s
// RUN: tahr opt %s --allow-unregistered-dialect --mlir-print-op-generic \
// RUN:   | tahr opt - --allow-unregistered-dialect | FileCheck %s

// The syntax of every attribute of dlti.

// CHECK:      module attributes {dlti.dl_spec = #dlti.dl_spec<index = 64 : i64, !llvm.ptr = dense<64> : vector<4xi64>, "dlti.endianness" = "little">} {
// CHECK-NEXT:   "toy.a"() {dlti.map = #dlti.map<"a" = 1 : i64, i32 = #dlti.map<>>} : () -> ()
// CHECK-NEXT:   "toy.b"() {dlti.target_system_spec = #dlti.target_system_spec<"CPU" = #dlti.target_device_spec<"L1" = 32 : i64>>} : () -> ()
// CHECK-NEXT:   "toy.c"() {a = #dlti.dl_entry<"a", unit>, b = #dlti.function_pointer_alignment<32, function_dependent = true>} : () -> ()
// CHECK-NEXT: }

module attributes {
  dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<index, 64>, !llvm.ptr = dense<64> : vector<4xi64>, "dlti.endianness" = "little">
} {
  "toy.a"() {dlti.map = #dlti.map<"a" = 1, i32 = #dlti.map<>>} : () -> ()
  "toy.b"() {dlti.target_system_spec = #dlti.target_system_spec<"CPU" = #dlti.target_device_spec<"L1" = 32>>} : () -> ()
  "toy.c"() {a = #dlti.dl_entry<"a", unit>, b = #dlti.function_pointer_alignment<32, function_dependent = true>} : () -> ()
}
