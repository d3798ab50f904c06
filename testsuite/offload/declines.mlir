// RUN: tahr build %s -O1 --emit ptx --remarks -o %t.ptx 2>&1 | FileCheck %s

func.func private @note(f32)

func.func @recurrence(%a: memref<64xf32>) {
  // CHECK: :[[@LINE+1]]:3: remark: loop not offloaded: a flow dependence
  affine.for %i = 1 to 64 {
    %x = affine.load %a[%i - 1] : memref<64xf32>
    affine.store %x, %a[%i] : memref<64xf32>
  }
  return
}

func.func @ordered_sum(%a: memref<64xf32>, %zero: f32) -> f32 {
  // CHECK: :[[@LINE+1]]:12: remark: loop not offloaded: the float reduction of {{.*}} must keep its order
  %total = affine.for %i = 0 to 64 iter_args(%sum = %zero) -> f32 {
    %x = affine.load %a[%i] : memref<64xf32>
    %next = arith.addf %sum, %x : f32
    affine.yield %next : f32
  }
  return %total : f32
}

func.func @call(%a: memref<64x64xf32>, %x: f32) {
  // CHECK: :[[@LINE+1]]:3: remark: loop not offloaded: 'func.call' runs only on the CPU
  affine.for %i = 0 to 64 {
    func.call @note(%x) : (f32) -> ()
    // CHECK: :[[@LINE+1]]:5: remark: loop offloaded: a thread for each iteration
    affine.for %j = 0 to 64 {
      affine.store %x, %a[%i, %j] : memref<64x64xf32>
    }
  }
  return
}

func.func @wide(%a: memref<64xi128>, %x: i128) {
  // CHECK: :[[@LINE+1]]:3: remark: loop not offloaded: 'affine.store' has the type i128, which stays on the CPU
  affine.for %i = 0 to 64 {
    affine.store %x, %a[%i] : memref<64xi128>
  }
  return
}

func.func @scatter(%a: memref<64xf32>, %places: memref<64xindex>, %x: f32) {
  // CHECK: :[[@LINE+1]]:3: remark: loop not offloaded: {{.*}}dependence
  affine.for %i = 0 to 64 {
    %place = affine.load %places[%i] : memref<64xindex>
    memref.store %x, %a[%place] : memref<64xf32>
  }
  return
}

func.func @back_and_forth(%a: memref<64xf32>) {
  affine.for %round = 0 to 1000 {
    %first = affine.load %a[0] : memref<64xf32>
    // CHECK: :[[@LINE+1]]:5: remark: loop not offloaded: each round of the loop around it would copy a buffer
    affine.for %i = 0 to 64 {
      %x = affine.load %a[%i] : memref<64xf32>
      %y = arith.subf %x, %first : f32
      affine.store %y, %a[%i] : memref<64xf32>
    }
  }
  return
}
