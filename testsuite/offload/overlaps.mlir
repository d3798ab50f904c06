// RUN: tahr run %s -O0 --target cuda-sim > %t.gpu
// RUN: tahr run %s -O0 | diff - %t.gpu
// RUN: tahr run %s -O3 --target cuda-sim | diff - %t.gpu
// RUN: env TAHR_CUDA_SIM_STATS=- tahr run %s -O0 --target cuda-sim \
// RUN:   | FileCheck %s --implicit-check-not=launch --implicit-check-not=copy

!all = memref<12xi32>
!part = memref<4xi32, strided<[1], offset: ?>>
!strided = memref<4xi32, strided<[?], offset: ?>>

func.func @steps(%a: !part, %b: !part) {
  affine.for %round = 0 to 2 {
    affine.for %i = 0 to 3 {
      %x = affine.load %a[%i + 1] : !part
      %y = arith.addi %x, %x : i32
      affine.store %y, %b[%i] : !part
    }
    affine.for %i = 1 to 4 {
      %x = affine.load %b[%i - 1] : !part
      affine.store %x, %a[%i] : !part
    }
  }
  return
}

// No kernel uses both, so none needs them apart.
func.func @in_turn(%a: !strided, %b: !strided) {
  %three = arith.constant 3 : i32
  affine.parallel (%i) = (0) to (4) {
    %x = affine.load %a[%i] : !strided
    %y = arith.addi %x, %three : i32
    affine.store %y, %a[%i] : !strided
  }
  affine.parallel (%i) = (0) to (4) {
    %x = affine.load %b[%i] : !strided
    %y = arith.muli %x, %three : i32
    affine.store %y, %b[%i] : !strided
  }
  affine.parallel (%i) = (0) to (4) {
    %x = affine.load %a[%i] : !strided
    %y = arith.muli %x, %x : i32
    affine.store %y, %a[%i] : !strided
  }
  return
}

func.func @show(%all: !all) {
  %elements = affine.vector_load %all[0] : !all, vector<12xi32>
  vector.print %elements : vector<12xi32>
  return
}

memref.global "private" @data : !all = dense<[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]>

func.func @main() {
  %all = memref.get_global @data : !all
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %minus = arith.constant -1 : index
  %low = memref.subview %all[%c0] [4] [1] : !all to !part
  %shifted = memref.subview %all[%c1] [4] [1] : !all to !part
  %high = memref.subview %all[%c8] [4] [1] : !all to !part

  // Apart, they stay on the device for all steps.
  // CHECK-COUNT-2: copy to_device
  // CHECK-COUNT-4: launch steps
  // CHECK-COUNT-2: copy to_host
  // CHECK: ( 1, 8, 12, 16, 5, 6, 7, 8, 8, 12, 16, 12 )
  func.call @steps(%low, %high) : (!part, !part) -> ()
  func.call @show(%all) : (!all) -> ()

  // Overlapping, they run on the CPU.
  // CHECK: ( 48, 64, 48, 64, 48, 6, 7, 8, 8, 12, 16, 12 )
  func.call @steps(%shifted, %low) : (!part, !part) -> ()
  func.call @show(%all) : (!all) -> ()

  // Views of one buffer share its twin.
  // CHECK: copy to_device bytes=48
  // CHECK-COUNT-3: launch in_turn
  // CHECK: copy to_host bytes=48
  %forward = memref.cast %shifted : !part to !strided
  %c3 = arith.constant 3 : index
  %backward = memref.reinterpret_cast %all to offset: [%c3], sizes: [4], strides: [%minus] : !all to !strided
  func.call @in_turn(%forward, %backward) : (!strided, !strided) -> ()
  func.call @show(%all) : (!all) -> ()

  // A caller that is out of sight: each twin goes back to the host before the other is used.
  // CHECK: copy to_device bytes=16
  // CHECK: launch in_turn
  // CHECK: copy to_host bytes=16
  // CHECK-COUNT-4: copy to_device bytes=4
  // CHECK: launch in_turn
  // CHECK-COUNT-4: copy to_host bytes=4
  // CHECK: copy to_device bytes=16
  // CHECK: launch in_turn
  // CHECK: copy to_host bytes=16
  %function = func.constant @in_turn : (!strided, !strided) -> ()
  func.call_indirect %function(%forward, %backward) : (!strided, !strided) -> ()
  func.call @show(%all) : (!all) -> ()
  return
}
