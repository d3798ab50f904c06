// RUN: tahr run %s -O0 | FileCheck %s
// RUN: tahr run %s -O3 | FileCheck %s
// RUN: tahr opt %s --expand-strided-metadata --memref-expand | tahr run - -O0 | FileCheck %s
// RUN: tahr opt %s --inline --canonicalize --fold-memref-alias-ops | tahr run - -O0 | FileCheck %s

func.func private @printMemrefI32(memref<*xi32>)

func.func @show(%m: memref<*xi32>) {
  call @printMemrefI32(%m) : (memref<*xi32>) -> ()
  return
}

// A 4x6 matrix whose element (i, j) is 10 * i + j.
func.func @matrix(%rows: index) -> memref<?x6xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %c10 = arith.constant 10 : index
  %m = memref.alloc(%rows) : memref<?x6xi32>
  scf.for %i = %c0 to %rows step %c1 {
    scf.for %j = %c0 to %c6 step %c1 {
      %tens = arith.muli %i, %c10 : index
      %sum = arith.addi %tens, %j : index
      %x = arith.index_cast %sum : index to i32
      memref.store %x, %m[%i, %j] : memref<?x6xi32>
    }
  }
  return %m : memref<?x6xi32>
}

func.func @subviews(%m: memref<?x6xi32>, %one: index, %two: index) {
  // CHECK:      offset = 7 sizes = [2, 2] strides = [12, 3]
  // CHECK-NEXT: 11,   14]
  // CHECK-NEXT: 31,   34]
  %s = memref.subview %m[%one, 1] [2, %two] [%two, 3] : memref<?x6xi32> to memref<2x?xi32, strided<[?, 3], offset: ?>>
  %su = memref.cast %s : memref<2x?xi32, strided<[?, 3], offset: ?>> to memref<*xi32>
  call @show(%su) : (memref<*xi32>) -> ()

  // CHECK:      offset = 10 sizes = [2] strides = [12]
  // CHECK-NEXT: [14,  34]
  %column = memref.subview %s[0, %one] [2, 1] [1, 1]
    : memref<2x?xi32, strided<[?, 3], offset: ?>> to memref<2xi32, strided<[?], offset: ?>>
  %cu = memref.cast %column : memref<2xi32, strided<[?], offset: ?>> to memref<*xi32>
  call @show(%cu) : (memref<*xi32>) -> ()

  // CHECK-NEXT: 34
  %x = memref.load %column[%one] : memref<2xi32, strided<[?], offset: ?>>
  vector.print %x : i32

  // CHECK:      offset = 17 sizes = [3] strides = [-2]
  // CHECK-NEXT: [25,  23,  21]
  // CHECK-NEXT: 21
  %back = memref.subview %m[2, 5] [1, 3] [1, -2] : memref<?x6xi32> to memref<3xi32, strided<[-2], offset: 17>>
  %bu = memref.cast %back : memref<3xi32, strided<[-2], offset: 17>> to memref<*xi32>
  call @show(%bu) : (memref<*xi32>) -> ()
  %y = memref.load %back[%two] : memref<3xi32, strided<[-2], offset: 17>>
  vector.print %y : i32

  // CHECK-NEXT: 21
  %t = memref.transpose %m (i, j) -> (j, i) : memref<?x6xi32> to memref<6x?xi32, strided<[1, 6]>>
  %z = memref.load %t[%one, %two] : memref<6x?xi32, strided<[1, 6]>>
  vector.print %z : i32

  // CHECK-NEXT: 7
  // CHECK-NEXT: 12
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %s
    : memref<2x?xi32, strided<[?, 3], offset: ?>> -> memref<i32>, index, index, index, index, index
  vector.print %offset : index
  vector.print %strides#0 : index

  // CHECK:      offset = 7 sizes = [2] strides = [12]
  // CHECK-NEXT: [11,  31]
  %again = memref.reinterpret_cast %base to offset: [%offset], sizes: [%sizes#1], strides: [%strides#0]
    : memref<i32> to memref<?xi32, strided<[?], offset: ?>>
  %au = memref.cast %again : memref<?xi32, strided<[?], offset: ?>> to memref<*xi32>
  call @show(%au) : (memref<*xi32>) -> ()
  return
}

func.func @shapes(%m: memref<?x6xi32>, %one: index, %two: index) {
  // CHECK-NEXT: 35
  %split = memref.expand_shape %m [[0, 1], [2, 3]] output_shape [%two, 2, 2, 3] : memref<?x6xi32> into memref<?x2x2x3xi32>
  %x = memref.load %split[%one, %one, %one, %two] : memref<?x2x2x3xi32>
  vector.print %x : i32

  // CHECK-NEXT: 24
  // CHECK-NEXT: 21
  %c0 = arith.constant 0 : index
  %c13 = arith.constant 13 : index
  %flat = memref.collapse_shape %m [[0, 1]] : memref<?x6xi32> into memref<?xi32>
  %length = memref.dim %flat, %c0 : memref<?xi32>
  %y = memref.load %flat[%c13] : memref<?xi32>
  vector.print %length : index
  vector.print %y : i32

  // The inner size turns out to be 1, so the outer stride is the one that counts.
  // CHECK:      sizes = [2] strides = [6]
  // CHECK-NEXT: [12,  22]
  %thin = memref.subview %m[1, 2] [%two, %one] [1, 1] : memref<?x6xi32> to memref<?x?xi32, strided<[6, 1], offset: 8>>
  %line = memref.collapse_shape %thin [[0, 1]]
    : memref<?x?xi32, strided<[6, 1], offset: 8>> into memref<?xi32, strided<[?], offset: 8>>
  %lu = memref.cast %line : memref<?xi32, strided<[?], offset: 8>> to memref<*xi32>
  call @show(%lu) : (memref<*xi32>) -> ()

  // CHECK-NEXT: 15
  // CHECK-NEXT: 12
  %shape = memref.alloca() : memref<2xi16>
  %rows = arith.constant 2 : i16
  %columns = arith.constant 12 : i16
  memref.store %rows, %shape[%c0] : memref<2xi16>
  memref.store %columns, %shape[%one] : memref<2xi16>
  %wide = memref.reshape %m(%shape) : (memref<?x6xi32>, memref<2xi16>) -> memref<?x?xi32>
  %c11 = arith.constant 11 : index
  %z = memref.load %wide[%c0, %c11] : memref<?x?xi32>
  %width = memref.dim %wide, %one : memref<?x?xi32>
  vector.print %z : i32
  vector.print %width : index

  // CHECK:      rank = 2 offset = 0 sizes = [2, 12] strides = [12, 1]
  // CHECK-NEXT: 0,   1,   2,   3,   4,   5,   10,
  // CHECK-NEXT: 20,   21,{{.*}}35]
  // CHECK-NEXT: 2
  // CHECK-NEXT: 12
  %any = memref.cast %shape : memref<2xi16> to memref<?xi16>
  %unranked = memref.reshape %m(%any) : (memref<?x6xi32>, memref<?xi16>) -> memref<*xi32>
  call @show(%unranked) : (memref<*xi32>) -> ()
  %rank = memref.rank %unranked : memref<*xi32>
  %size = memref.dim %unranked, %one : memref<*xi32>
  vector.print %rank : index
  vector.print %size : index

  // CHECK-NEXT: 32
  %ranked = memref.cast %unranked : memref<*xi32> to memref<2x12xi32>
  %c8 = arith.constant 8 : index
  %w = memref.load %ranked[%one, %c8] : memref<2x12xi32>
  vector.print %w : i32
  return
}

func.func @copies(%m: memref<?x6xi32>, %one: index, %two: index) {
  // CHECK:      sizes = [2, 2]
  // CHECK-NEXT: 11,   13]
  // CHECK-NEXT: 21,   23]
  %part = memref.subview %m[1, 1] [2, 2] [1, 2] : memref<?x6xi32> to memref<2x2xi32, strided<[6, 2], offset: 7>>
  %small = memref.alloca() : memref<2x2xi32>
  memref.copy %part, %small : memref<2x2xi32, strided<[6, 2], offset: 7>> to memref<2x2xi32>
  %su = memref.cast %small : memref<2x2xi32> to memref<*xi32>
  call @show(%su) : (memref<*xi32>) -> ()

  // CHECK:      sizes = [2, 6]
  // CHECK-NEXT: 20,   21,   22,   23,   24,   25]
  // CHECK-NEXT: 30,   31,   32,   33,   34,   35]
  %tail = memref.subview %m[%two, 0] [%two, 6] [1, 1] : memref<?x6xi32> to memref<?x6xi32, strided<[6, 1], offset: ?>>
  %rows = memref.alloca(%two) : memref<?x6xi32>
  memref.copy %tail, %rows : memref<?x6xi32, strided<[6, 1], offset: ?>> to memref<?x6xi32>
  %ru = memref.cast %rows : memref<?x6xi32> to memref<*xi32>
  call @show(%ru) : (memref<*xi32>) -> ()

  // CHECK-NEXT: 23
  %corner = memref.subview %m[0, 0] [2, 2] [1, 1] : memref<?x6xi32> to memref<2x2xi32, strided<[6, 1]>>
  memref.copy %su, %corner : memref<*xi32> to memref<2x2xi32, strided<[6, 1]>>
  %x = memref.load %m[%one, %one] : memref<?x6xi32>
  vector.print %x : i32
  return
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %m = call @matrix(%c4) : (index) -> memref<?x6xi32>
  call @subviews(%m, %c1, %c2) : (memref<?x6xi32>, index, index) -> ()
  call @shapes(%m, %c1, %c2) : (memref<?x6xi32>, index, index) -> ()
  call @copies(%m, %c1, %c2) : (memref<?x6xi32>, index, index) -> ()
  memref.dealloc %m : memref<?x6xi32>
  return
}
