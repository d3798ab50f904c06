// What can be lowered can still be lowered after canonicalisation.
// RUN: tahr run -O0 %s | FileCheck --match-full-lines %s
// RUN: tahr run -O3 %s | FileCheck --match-full-lines %s
// RUN: tahr opt %s --inline --canonicalize | tahr run -O0 - | FileCheck --match-full-lines %s

memref.global @never : memref<i1> = dense<false>
memref.global @row : memref<4xf32> = dense<[1.0, 2.0, 3.0, 4.0]>
memref.global @byte : memref<i8> = dense<19>
memref.global @half : memref<f16> = dense<19.0>

func.func private @first_size(%any: memref<*xf32>, %has_rank: i1) -> index {
  %zero = arith.constant 0 : index
  %size = scf.if %has_rank -> index {
    %first = memref.dim %any, %zero : memref<*xf32>
    scf.yield %first : index
  } else {
    scf.yield %zero : index
  }
  return %size : index
}

func.func @print_row(%strided: memref<4xf32, strided<[?]>>) attributes {no_inline} {
  %dense = memref.cast %strided : memref<4xf32, strided<[?]>> to memref<4xf32>
  %row = affine.vector_load %dense[0] : memref<4xf32>, vector<4xf32>
  vector.print %row : vector<4xf32>
  return
}

func.func private @print_rotated(%row: memref<4xf32>, %count: index) {
  affine.for %i = 0 to %count {
    %x = affine.load %row[(%i + 1) mod symbol(%count)] : memref<4xf32>
    vector.print %x : f32
  }
  return
}

func.func @main() {
  // A 'dim' that never runs, of a memref of rank 0.
  // CHECK: 0
  %never = memref.get_global @never : memref<i1>
  %has_rank = memref.load %never[] : memref<i1>
  %scalar = memref.alloca() : memref<f32>
  %any = memref.cast %scalar : memref<f32> to memref<*xf32>
  %size = call @first_size(%any, %has_rank) : (memref<*xf32>, i1) -> index
  vector.print %size : index

  // Only a cast says that the stride is 1.
  // CHECK-NEXT: ( 1, 2, 3, 4 )
  %row = memref.get_global @row : memref<4xf32>
  %strided = memref.cast %row : memref<4xf32> to memref<4xf32, strided<[?]>>
  call @print_row(%strided) : (memref<4xf32, strided<[?]>>) -> ()

  // Divisors that are not positive, in loops of no round.
  // CHECK-NEXT: 2
  // CHECK-NEXT: 1
  %negative = arith.constant -1 : index
  %zero = arith.constant 0 : index
  %two = arith.constant 2 : index
  call @print_rotated(%row, %negative) : (memref<4xf32>, index) -> ()
  call @print_rotated(%row, %zero) : (memref<4xf32>, index) -> ()
  call @print_rotated(%row, %two) : (memref<4xf32>, index) -> ()

  // Floats of 8 bits, by way of f32.
  // CHECK-NEXT: 20
  %byte = memref.get_global @byte : memref<i8>
  %integer = memref.load %byte[] : memref<i8>
  %converted = arith.sitofp %integer : i8 to f32
  %nearest = arith.truncf %converted : f32 to f8E4M3FN
  %nearest_shown = arith.extf %nearest : f8E4M3FN to f32
  vector.print %nearest_shown : f32

  // CHECK-NEXT: 16
  %half = memref.get_global @half : memref<f16>
  %narrow = memref.load %half[] : memref<f16>
  %widened = arith.extf %narrow : f16 to f32
  %lower = arith.truncf %widened toward_zero : f32 to f8E5M2
  %lower_shown = arith.extf %lower : f8E5M2 to f32
  vector.print %lower_shown : f32
  return
}
