// RUN: tahr run %s -O0 --target cuda-sim > %t.gpu
// RUN: tahr run %s -O0 | diff - %t.gpu
// RUN: tahr run %s -O3 --target cuda-sim | diff - %t.gpu
// RUN: env TAHR_CUDA_SIM_STATS=- tahr run %s -O0 --target cuda-sim | FileCheck %s --implicit-check-not=copy

!row = memref<8xi32>

memref.global "private" @counts : !row = dense<[1, 2, 3, 4, 5, 6, 7, 8]>
memref.global "private" constant @steps : !row = dense<[8, 7, 6, 5, 4, 3, 2, 1]>

func.func private @add(%to: !row, %from: !row) {
  affine.for %i = 0 to 8 {
    %x = affine.load %to[%i] : !row
    %y = affine.load %from[%i] : !row
    %sum = arith.addi %x, %y : i32
    affine.store %sum, %to[%i] : !row
  }
  return
}

func.func private @show(%row: !row) {
  %all = affine.vector_load %row[0] : !row, vector<8xi32>
  vector.print %all : vector<8xi32>
  return
}

// A buffer stays on the device across calls and the host's loops. A constant goes there once, and never comes back.
// CHECK: calls
// CHECK: copy to_device bytes=32
// CHECK-COUNT-5: launch add
// CHECK: copy to_host bytes=32
// CHECK: ( 40, 35, 30, 25, 20, 15, 10, 5 )
func.func @calls() {
  vector.print str "calls\n"
  %steps = memref.get_global @steps : !row
  %sums = memref.alloc() : !row
  %zero = arith.constant 0 : i32
  affine.for %i = 0 to 8 {
    affine.store %zero, %sums[%i] : !row
  }
  affine.for %round = 0 to 5 {
    func.call @add(%sums, %steps) : (!row, !row) -> ()
  }
  func.call @show(%sums) : (!row) -> ()
  memref.dealloc %sums : !row
  return
}

func.func private @show_counts() {
  %counts = memref.get_global @counts : !row
  func.call @show(%counts) : (!row) -> ()
  return
}

// The host looks in one round only, and by another name. Only then is there a copy.
// CHECK: sometimes
// CHECK: copy to_device bytes=32
// CHECK-COUNT-2: launch sometimes
// CHECK: copy to_host bytes=32
// CHECK: ( 4, 8, 12, 16, 20, 24, 28, 32 )
// CHECK: copy to_device bytes=32
// CHECK-COUNT-2: launch sometimes
// CHECK: copy to_host bytes=32
// CHECK: ( 16, 32, 48, 64, 80, 96, 112, 128 )
func.func @sometimes() {
  vector.print str "sometimes\n"
  affine.for %round = 0 to 4 {
    %counts = memref.get_global @counts : !row
    affine.for %i = 0 to 8 {
      %x = affine.load %counts[%i] : !row
      %twice = arith.addi %x, %x : i32
      affine.store %twice, %counts[%i] : !row
    }
    affine.if affine_set<(round) : (round == 1)>(%round) {
      func.call @show_counts() : () -> ()
    }
  }
  func.call @show_counts() : () -> ()
  return
}

// A function that the host runs on a view gets only that view.
// CHECK: views
// CHECK: launch views
// CHECK: copy to_host bytes=32
// CHECK: ( 8, 9, 10, 11, 12, 13, 14, 15 )
// CHECK: copy to_host bytes=32
// CHECK: copy to_device bytes=32
// CHECK: launch views
// CHECK: copy to_host bytes=1024
// CHECK: ( 8, 18, 12, 14, 16, 18, 20, 22 )
func.func private @set_second(%row: !row) {
  %nine = arith.constant 9 : i32
  affine.store %nine, %row[1] : !row
  return
}

func.func @views() {
  vector.print str "views\n"
  %arena = memref.alloc() : memref<1024xi8>
  %c0 = arith.constant 0 : index
  %c32 = arith.constant 32 : index
  %all = memref.view %arena[%c0][] : memref<1024xi8> to memref<256xi32>
  %first = memref.view %arena[%c0][] : memref<1024xi8> to !row
  %second = memref.view %arena[%c32][] : memref<1024xi8> to !row
  affine.for %i = 0 to 256 {
    %x = arith.index_cast %i : index to i32
    affine.store %x, %all[%i] : memref<256xi32>
  }
  func.call @show(%second) : (!row) -> ()
  func.call @set_second(%first) : (!row) -> ()
  affine.for %i = 0 to 8 {
    %x = affine.load %all[%i] : memref<256xi32>
    %y = affine.load %all[%i + 8] : memref<256xi32>
    %sum = arith.addi %x, %y : i32
    affine.store %sum, %all[%i] : memref<256xi32>
  }
  func.call @show(%first) : (!row) -> ()
  memref.dealloc %arena : memref<1024xi8>
  return
}

func.func @main() {
  func.call @calls() : () -> ()
  func.call @sometimes() : () -> ()
  func.call @views() : () -> ()
  return
}
