// RUN: tahr deps %s | FileCheck %s

!row = memref<8xf32>
!strided = memref<8xf32, strided<[?], offset: ?>>
memref.global @first : !row
memref.global @second : !row

// CHECK-LABEL: in @arguments
// CHECK: parallel, unless %a overlaps %b{{$}}
// CHECK-LABEL: in @arguments
// CHECK: parallel{{$}}
func.func @arguments(%a: !row, %b: !row, %c: !row {llvm.noalias}) {
  affine.for %i = 0 to 8 {
    %v = affine.load %a[%i] : !row
    affine.store %v, %b[%i] : !row
  }
  affine.for %i = 0 to 8 {
    %v = affine.load %a[%i] : !row
    affine.store %v, %c[%i] : !row
  }
  return
}

// CHECK-LABEL: in @globals
// CHECK: flow S1 -> S0, carried by i, distance (1)
// CHECK-NEXT: more if %a overlaps @first
// CHECK-NEXT: more if %a overlaps @second
// CHECK-NEXT: loops
func.func @globals(%a: !row) {
  %first = memref.get_global @first : !row
  affine.for %i = 0 to 7 {
    %again = memref.get_global @first : !row
    %second = memref.get_global @second : !row
    %v = affine.load %first[%i] : !row
    affine.store %v, %again[%i + 1] : !row
    %w = affine.load %a[%i] : !row
    affine.store %w, %second[%i] : !row
  }
  return
}

// CHECK-LABEL: in @views
// CHECK: flow S1 -> S0, carried by i, distance (2), direction (<){{$}}
// CHECK-LABEL: in @views
// CHECK: i at {{.*}}: parallel{{$}}
// CHECK-NEXT: j at {{.*}}: parallel{{$}}
// CHECK-LABEL: in @views
// CHECK: flow S1 -> S0, carried by i, distance (1..7, -7..-1)
// CHECK-LABEL: in @views
// CHECK: sequential: {{.*}} since the memrefs may overlap
func.func @views(%a: !row, %m: memref<8x8xf32>, %x: f32) {
  %cast = memref.cast %a : !row to memref<?xf32>
  %tail = memref.subview %a[2] [6] [1] : !row to memref<6xf32, strided<[1], offset: 2>>
  affine.for %i = 0 to 6 {
    %v = affine.load %cast[%i] : memref<?xf32>
    affine.store %v, %tail[%i] : memref<6xf32, strided<[1], offset: 2>>
  }
  affine.for %i = 0 to 8 {
    %column = memref.subview %m[0, %i] [8, 1] [1, 1] : memref<8x8xf32> to memref<8xf32, strided<[8], offset: ?>>
    affine.for %j = 0 to 8 {
      affine.store %x, %column[%j] : memref<8xf32, strided<[8], offset: ?>>
    }
  }
  %turned = memref.transpose %m (i, j) -> (j, i) : memref<8x8xf32> to memref<8x8xf32, strided<[1, 8]>>
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      %v = affine.load %m[%i, %j] : memref<8x8xf32>
      affine.store %v, %turned[%i, %j] : memref<8x8xf32, strided<[1, 8]>>
    }
  }
  %flat = memref.collapse_shape %m [[0, 1]] : memref<8x8xf32> into memref<64xf32>
  affine.for %i = 0 to 8 {
    %v = affine.load %m[0, %i] : memref<8x8xf32>
    affine.store %v, %flat[%i + 1] : memref<64xf32>
  }
  return
}

// With strides, different subscripts can be one element.
// CHECK-LABEL: in @strides
// CHECK: parallel, unless %any overlaps itself
// CHECK-LABEL: in @strides
// CHECK: i at {{.*}}: sequential
// CHECK-LABEL: in @strides
// CHECK: i at {{.*}}: parallel{{$}}
func.func @strides(%any: !strided, %window: memref<4x4xf32, strided<[2, 1]>>, %padded: memref<4x4xf32, strided<[4, 1]>>, %x: f32) {
  affine.for %i = 0 to 8 {
    affine.store %x, %any[%i] : !strided
  }
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 4 {
      affine.store %x, %window[%i, %j] : memref<4x4xf32, strided<[2, 1]>>
    }
  }
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 4 {
      affine.store %x, %padded[%i, %j] : memref<4x4xf32, strided<[4, 1]>>
    }
  }
  return
}

// CHECK-LABEL: in @choices
// CHECK: parallel, unless %a overlaps %either{{$}}
// CHECK-LABEL: in @choices
// CHECK: parallel, unless %a overlaps %joined{{$}}
func.func @choices(%flag: i1, %other: !row) {
  %a = memref.alloc() : !row
  %b = memref.alloc() : !row
  %either = arith.select %flag, %a, %b : !row
  affine.for %i = 0 to 8 {
    %v = affine.load %a[%i] : !row
    %w = affine.load %other[%i] : !row
    affine.store %v, %either[%i] : !row
  }
  cf.cond_br %flag, ^join(%a : !row), ^join(%b : !row)
^join(%joined: !row):
  affine.for %i = 0 to 8 {
    %v = affine.load %a[%i] : !row
    %w = affine.load %other[%i] : !row
    affine.store %v, %joined[%i] : !row
  }
  return
}

// Each iteration has its own allocation, but a memref that changes with the loop may be the same one again.
// CHECK-LABEL: in @changing
// CHECK: i at {{.*}}: parallel{{$}}
// CHECK-LABEL: in @changing
// CHECK: i at {{.*}}: sequential: a possible output dependence
func.func @changing(%list: memref<8x!row>, %x: f32) {
  affine.for %i = 0 to 8 {
    %own = memref.alloc() : !row
    affine.store %x, %own[0] : !row
    memref.dealloc %own : !row
  }
  %one = affine.load %list[0] : memref<8x!row>
  %first = memref.reinterpret_cast %one to offset: [0], sizes: [8], strides: [1] : !row to !row
  affine.for %i = 0 to 8 {
    %back = affine.apply affine_map<(i) -> (8 - i)>(%i)
    %moved = memref.reinterpret_cast %first to offset: [%back], sizes: [8], strides: [1] : !row to memref<8xf32, strided<[1], offset: ?>>
    affine.store %x, %moved[%i] : memref<8xf32, strided<[1], offset: ?>>
  }
  return
}

// CHECK-LABEL: in @always_apart
// CHECK: parallel{{$}}
func.func private @always_apart(%a: !row, %b: !row) {
  affine.for %i = 0 to 8 {
    %v = affine.load %a[%i] : !row
    affine.store %v, %b[%i] : !row
  }
  return
}

// CHECK-LABEL: in @once_together
// CHECK: parallel, unless %a overlaps %b
func.func private @once_together(%a: !row, %b: !row) {
  affine.for %i = 0 to 8 {
    %v = affine.load %a[%i] : !row
    affine.store %v, %b[%i] : !row
  }
  return
}

// CHECK-LABEL: in @address_taken
// CHECK: parallel, unless %a overlaps %b
func.func private @address_taken(%a: !row, %b: !row) {
  affine.for %i = 0 to 8 {
    %v = affine.load %a[%i] : !row
    affine.store %v, %b[%i] : !row
  }
  return
}

func.func private @go_between(%a: !row, %b: !row) {
  call @always_apart(%a, %b) : (!row, !row) -> ()
  return
}

func.func @caller() -> ((!row, !row) -> ()) {
  %a = memref.alloc() : !row
  %b = memref.alloc() : !row
  call @go_between(%a, %b) : (!row, !row) -> ()
  call @once_together(%a, %b) : (!row, !row) -> ()
  call @once_together(%b, %b) : (!row, !row) -> ()
  call @address_taken(%a, %b) : (!row, !row) -> ()
  %f = func.constant @address_taken : (!row, !row) -> ()
  return %f : (!row, !row) -> ()
}
