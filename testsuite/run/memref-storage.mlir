// RUN: tahr run %s -O0 | FileCheck %s --match-full-lines
// RUN: tahr run %s -O3 | FileCheck %s --match-full-lines
// RUN: tahr opt %s --expand-realloc | tahr run - -O0 | FileCheck %s --match-full-lines

memref.global "private" constant @table : memref<2x3xi32> = dense<[[1, 2, 3], [4, 5, 6]]>
memref.global "private" @counter : memref<index> = dense<41>
memref.global "private" @scratch : memref<4xf64> = uninitialized {alignment = 128}

func.func @print_misalignment(%address: index, %bytes: index) {
  %rest = arith.remui %address, %bytes : index
  vector.print %rest : index
  return
}

func.func @globals(%one: index, %two: index) {
  // CHECK: 6
  %table = memref.get_global @table : memref<2x3xi32>
  %x = memref.load %table[%one, %two] : memref<2x3xi32>
  vector.print %x : i32

  // CHECK-NEXT: 42
  %counter = memref.get_global @counter : memref<index>
  %old = memref.load %counter[] : memref<index>
  %new = arith.addi %old, %one : index
  memref.store %new, %counter[] : memref<index>
  %same = memref.get_global @counter : memref<index>
  %y = memref.load %same[] : memref<index>
  vector.print %y : index

  // CHECK-NEXT: 0
  %c128 = arith.constant 128 : index
  %scratch = memref.get_global @scratch : memref<4xf64>
  %address = memref.extract_aligned_pointer_as_index %scratch : memref<4xf64> -> index
  call @print_misalignment(%address, %c128) : (index, index) -> ()
  return
}

func.func @alignments(%two: index) {
  // CHECK-NEXT: 0
  // CHECK-NEXT: 0
  // CHECK-NEXT: 0
  %c64 = arith.constant 64 : index
  %c4096 = arith.constant 4096 : index
  %page = memref.alloc(%two) {alignment = 4096} : memref<?xi8>
  %vectors = memref.alloc(%two) : memref<?xvector<2x16xf32>>
  %stack = memref.alloca() {alignment = 64} : memref<3xi8>
  %a = memref.extract_aligned_pointer_as_index %page : memref<?xi8> -> index
  %b = memref.extract_aligned_pointer_as_index %vectors : memref<?xvector<2x16xf32>> -> index
  %c = memref.extract_aligned_pointer_as_index %stack : memref<3xi8> -> index
  call @print_misalignment(%a, %c4096) : (index, index) -> ()
  call @print_misalignment(%b, %c64) : (index, index) -> ()
  call @print_misalignment(%c, %c64) : (index, index) -> ()
  %promised = memref.assume_alignment %page, 4096 : memref<?xi8>
  %c0 = arith.constant 0 : index
  memref.prefetch %promised[%c0], read, locality<3>, data : memref<?xi8>
  %unranked = memref.cast %promised : memref<?xi8> to memref<*xi8>
  memref.dealloc %unranked : memref<*xi8>
  memref.dealloc %vectors : memref<?xvector<2x16xf32>>
  return
}

func.func @buffers(%one: index, %two: index) {
  // CHECK-NEXT: 7
  // CHECK-NEXT: 7
  %seven = arith.constant 7 : i32
  %short = memref.alloc(%two) : memref<?xi32>
  memref.store %seven, %short[%one] : memref<?xi32>
  %long = memref.realloc %short {alignment = 32} : memref<?xi32> to memref<1000xi32>
  %x = memref.load %long[%one] : memref<1000xi32>
  vector.print %x : i32
  %shrunk = memref.realloc %long(%two) : memref<1000xi32> to memref<?xi32>
  %y = memref.load %shrunk[%one] : memref<?xi32>
  vector.print %y : i32

  // CHECK-NEXT: 7
  %holder = memref.alloca() : memref<2xmemref<?xi32>>
  memref.store %shrunk, %holder[%one] : memref<2xmemref<?xi32>>
  %held = memref.load %holder[%one] : memref<2xmemref<?xi32>>
  %z = memref.load %held[%one] : memref<?xi32>
  vector.print %z : i32
  memref.dealloc %held : memref<?xi32>

  // Element (1, 1) of the view starts at byte 8 + 4 * 4.
  // CHECK-NEXT: 7
  %c8 = arith.constant 8 : index
  %c24 = arith.constant 24 : index
  %bytes = memref.alloc() : memref<64xi8>
  %view = memref.view %bytes[%c8][%two] : memref<64xi8> to memref<?x3xi32>
  memref.store %seven, %view[%one, %one] : memref<?x3xi32>
  %low = memref.load %bytes[%c24] : memref<64xi8>
  vector.print %low : i8
  memref.dealloc %bytes : memref<64xi8>
  return
}

// Without the scope, this would take 4 GB of stack.
func.func @scopes(%one: index) {
  // CHECK-NEXT: 100000
  %c0 = arith.constant 0 : index
  %size = arith.constant 5000 : index
  %rounds = arith.constant 100000 : index
  %total = scf.for %i = %c0 to %rounds step %one iter_args(%sum = %c0) -> index {
    %next = memref.alloca_scope -> index {
      %cells = memref.alloca(%size) : memref<?xindex>
      scf.for %j = %c0 to %one step %one {
        memref.store %one, %cells[%j] : memref<?xindex>
      }
      %cell = memref.load %cells[%c0] : memref<?xindex>
      %more = arith.addi %sum, %cell : index
      memref.alloca_scope.return %more : index
    }
    scf.yield %next : index
  }
  vector.print %total : index
  return
}

func.func @atomics() {
  // CHECK-NEXT: 5
  // CHECK-NEXT: 10
  // CHECK-NEXT: 50
  // CHECK-NEXT: -1
  %five = arith.constant 5 : i32
  %all = arith.constant -1 : i32
  %cell = memref.alloca() : memref<i32>
  memref.store %five, %cell[] : memref<i32>
  %a = memref.atomic_rmw addi %five, %cell[] : (i32, memref<i32>) -> i32
  %b = memref.atomic_rmw muli %five, %cell[] : (i32, memref<i32>) -> i32
  %c = memref.atomic_rmw maxu %all, %cell[] : (i32, memref<i32>) -> i32
  %d = memref.load %cell[] : memref<i32>
  vector.print %a : i32
  vector.print %b : i32
  vector.print %c : i32
  vector.print %d : i32

  // CHECK-NEXT: 3
  // CHECK-NEXT: 4.5
  // CHECK-NEXT: 20.25
  %step = arith.constant 1.5 : f32
  %float = memref.alloca() : memref<f32>
  memref.store %step, %float[] : memref<f32>
  %e = memref.atomic_rmw addf %step, %float[] : (f32, memref<f32>) -> f32
  %f = memref.atomic_rmw mulf %step, %float[] : (f32, memref<f32>) -> f32
  %g = memref.generic_atomic_rmw %float[] : memref<f32> {
  ^bb0(%old: f32):
    %square = arith.mulf %old, %old : f32
    memref.atomic_yield %square : f32
  }
  %h = memref.load %float[] : memref<f32>
  vector.print %f : f32
  vector.print %g : f32
  vector.print %h : f32
  return
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  call @globals(%c1, %c2) : (index, index) -> ()
  call @alignments(%c2) : (index) -> ()
  call @buffers(%c1, %c2) : (index, index) -> ()
  call @scopes(%c1) : (index) -> ()
  call @atomics() : () -> ()
  return
}
