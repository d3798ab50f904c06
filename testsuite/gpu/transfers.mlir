// RUN: cat %s %S/Inputs/runtime.mlir | tahr opt --convert-vector-to-scf --expand-strided-metadata --lower-affine \
// RUN:   --convert-scf-to-cf --gpu-to-llvm | tahr run - | FileCheck %s --match-full-lines

memref.global "private" constant @numbers : memref<3x4xi32> = dense<[[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]]>

!any = memref<?x?xi32, strided<[?, ?], offset: ?>>

func.func private @copy(%to: !any, %from: !any) {
  gpu.memcpy %to, %from : !any, !any
  return
}

func.func private @show(%m: memref<3x4xi32>) {
  %c0 = arith.constant 0 : index
  %flat = memref.collapse_shape %m [[0, 1]] : memref<3x4xi32> into memref<12xi32>
  %all = vector.load %flat[%c0] : memref<12xi32>, vector<12xi32>
  vector.print %all : vector<12xi32>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c7 = arith.constant 7 : index
  %blank = arith.constant -1 : i32
  %numbers = memref.get_global @numbers : memref<3x4xi32>
  // CHECK: alloc 48
  // CHECK-NEXT: set 12
  %m = gpu.alloc () : memref<3x4xi32>
  gpu.memset %m, %blank : memref<3x4xi32>, i32

  // Whole rows are one run, which starts at the offset.
  // CHECK-NEXT: copy 32
  // CHECK-NEXT: ( 4, 5, 6, 7, 8, 9, 10, 11, -1, -1, -1, -1 )
  %top = memref.subview %m[0, 0] [2, 4] [1, 1] : memref<3x4xi32> to memref<2x4xi32, strided<[4, 1]>>
  %bottom = memref.subview %numbers[1, 0] [2, 4] [1, 1] : memref<3x4xi32> to memref<2x4xi32, strided<[4, 1], offset: 4>>
  gpu.memcpy %top, %bottom : memref<2x4xi32, strided<[4, 1]>>, memref<2x4xi32, strided<[4, 1], offset: 4>>
  call @show(%m) : (memref<3x4xi32>) -> ()

  // CHECK-NEXT: set 2
  // CHECK-NEXT: set 2
  // CHECK-NEXT: ( 4, -1, -1, 7, 8, -1, -1, 11, -1, -1, -1, -1 )
  %middle = memref.subview %m[0, 1] [2, 2] [1, 1] : memref<3x4xi32> to memref<2x2xi32, strided<[4, 1], offset: 1>>
  gpu.memset %middle, %blank : memref<2x2xi32, strided<[4, 1], offset: 1>>, i32
  call @show(%m) : (memref<3x4xi32>) -> ()

  // Strides that are known only now: a transposed corner goes element by element, and the whole at once.
  // CHECK-NEXT: copy 4
  // CHECK-NEXT: copy 4
  // CHECK-NEXT: copy 4
  // CHECK-NEXT: copy 4
  // CHECK-NEXT: ( 4, 6, 10, 7, 8, 7, 11, 11, -1, -1, -1, -1 )
  %to = memref.cast %middle : memref<2x2xi32, strided<[4, 1], offset: 1>> to !any
  %turned = memref.reinterpret_cast %numbers to offset: [6], sizes: [2, 2], strides: [1, 4]
    : memref<3x4xi32> to memref<2x2xi32, strided<[1, 4], offset: 6>>
  %from = memref.cast %turned : memref<2x2xi32, strided<[1, 4], offset: 6>> to !any
  call @copy(%to, %from) : (!any, !any) -> ()
  call @show(%m) : (memref<3x4xi32>) -> ()
  // CHECK-NEXT: copy 48
  // CHECK-NEXT: ( 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11 )
  %whole = memref.cast %m : memref<3x4xi32> to !any
  %source = memref.cast %numbers : memref<3x4xi32> to !any
  call @copy(%whole, %source) : (!any, !any) -> ()
  call @show(%m) : (memref<3x4xi32>) -> ()
  gpu.dealloc %m : memref<3x4xi32>

  // CHECK-NEXT: alloc 56
  // CHECK-NEXT: copy 8
  // CHECK-NEXT: copy 8
  // CHECK-NEXT: copy 16
  // CHECK-NEXT: copy 24
  // CHECK-NEXT: ( 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1 )
  %tenth = arith.constant 0.1 : f64
  %doubles = gpu.alloc (%c7) : memref<?xf64>
  gpu.memset %doubles, %tenth : memref<?xf64>, f64
  %all = vector.load %doubles[%c0] : memref<?xf64>, vector<7xf64>
  vector.print %all : vector<7xf64>

  // CHECK-NEXT: alloc 0
  // CHECK-NOT: copy
  %empty = gpu.alloc (%c0) : memref<?xf64>
  gpu.memset %empty, %tenth : memref<?xf64>, f64
  return
}
