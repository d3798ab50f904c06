// RUN: tahr opt %s --allow-unregistered-dialect --symbol-dce | FileCheck %s --implicit-check-not=dead

func.func private @dead_declaration()
func.func nested @dead_nested()
memref.global "private" @dead_global : memref<i32>
func.func private @dead_cycle() {
  call @dead_cycle_too() : () -> ()
  return
}
func.func private @dead_cycle_too() {
  call @dead_cycle() : () -> ()
  %g = memref.get_global @dead_global : memref<i32>
  return
}

// CHECK: @leaf
// CHECK: @middle
// CHECK: @in_attribute
// CHECK: @root
func.func private @leaf()
func.func private @middle() {
  call @leaf() : () -> ()
  return
}
func.func private @in_attribute()
func.func @root() attributes {toy.uses = [{deep = @in_attribute}, @inner::@reached, @nowhere]} {
  call @middle() : () -> ()
  return
}

// An inner name hides an outer one.
// CHECK:      module @inner
// CHECK-NEXT:   @reached
// CHECK-NEXT:   @public
// CHECK:      }
// CHECK-NOT:  @leaf
module @inner attributes {sym_visibility = "private"} {
  func.func nested @reached()
  func.func nested @dead_sibling()
  func.func private @leaf()
  func.func @public() {
    return
  }
}
module @dead_module attributes {sym_visibility = "private"} {
}
