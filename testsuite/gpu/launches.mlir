// RUN: echo '}' > %t.end
// RUN: cat %s %S/Inputs/runtime.mlir %t.end | tahr opt --convert-vector-to-scf --convert-scf-to-cf -o %t.flat
// RUN: tahr opt %t.flat --gpu-to-llvm --gpu-binary-to-llvm | tahr run - | FileCheck %s --match-full-lines -DCOUNT=23
// RUN: tahr opt %t.flat --gpu-to-llvm=use-bare-pointers-for-kernels --gpu-binary-to-llvm | tahr run - \
// RUN:   | FileCheck %s --match-full-lines -DCOUNT=5

// The commands above close this module, after the runtime.
module attributes {gpu.container_module} {

gpu.binary @unused [#gpu.object<#nvvm.target, assembly = "never loaded">]
gpu.binary @kernels <#gpu.select_object<1>> [
  #gpu.object<#nvvm.target, assembly = "not this">, #gpu.object<#nvvm.target, properties = {O = 3}, assembly = "the text">]

// A module is loaded when it is first needed, and a kernel is looked up once.
// CHECK: start
// CHECK-NEXT: load at level 3
// CHECK-NEXT: the text
// CHECK-NEXT: find product
// CHECK-NEXT: launch product
// CHECK-NEXT: ( 1, 2, 3, 3, 2, 1, 0, [[COUNT]], 1 )
// CHECK-NEXT: launch product
// CHECK-NEXT: ( 1, 2, 3, 3, 2, 1, 0, [[COUNT]], 2 )
// CHECK-NEXT: find other
// CHECK-NEXT: launch other
// CHECK-NEXT: ( 64, 64, 64, 64, 64, 64, 64, 1, 3 )
// CHECK-NEXT: unload
// CHECK-NOT: {{.}}
func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %n = arith.constant 64 : i32
  %m = memref.alloca() : memref<2x2xf32>
  vector.print str "start\n"
  scf.for %i = %c1 to %c3 step %c1 {
    gpu.launch_func @kernels::@product blocks in (%c1, %c2, %c3) threads in (%c3, %c2, %c1)
      args(%c1 : index, %m : memref<2x2xf32>, %m : memref<2x2xf32>, %m : memref<2x2xf32>, %i : index)
  }
  %done = gpu.launch_func async @kernels::@other blocks in (%n, %n, %n) threads in (%n, %n, %n) : i32
    dynamic_shared_memory_size %n args(%c3 : index)
  gpu.wait [%done]
  return
}
