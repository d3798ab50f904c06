// RUN: tahr opt %s --allow-unregistered-dialect --mem2reg | FileCheck %s

// Only the slot that is read after the merge needs a block argument.
// CHECK-LABEL: func.func @loop
// CHECK-NEXT:    cf.br ^bb1(%arg0 : i32)
// CHECK-NEXT:  ^bb1(%0: i32):
// CHECK-NEXT:    %1 = arith.addi %0, %0
// CHECK-NEXT:    cf.cond_br %arg1, ^bb1(%1 : i32), ^bb2
// CHECK-NEXT:  ^bb2:
// CHECK-NEXT:    return %1
func.func @loop(%x: i32, %c: i1) -> i32 {
  %sum = memref.alloca() : memref<i32>
  %temporary = memref.alloca() : memref<i32>
  memref.store %x, %sum[] : memref<i32>
  cf.br ^again
^again:
  %old = memref.load %sum[] : memref<i32>
  %new = arith.addi %old, %old : i32
  memref.store %new, %temporary[] : memref<i32>
  memref.store %new, %sum[] : memref<i32>
  cf.cond_br %c, ^again, ^done
^done:
  %result = memref.load %temporary[] : memref<i32>
  return %result : i32
}

// CHECK-LABEL: func.func @partly_written
// CHECK-NEXT:    %0 = ub.poison : i32
// CHECK-NEXT:    cf.switch
// CHECK-NEXT:      default: ^bb3(%0 : i32),
// CHECK-NEXT:      1: ^bb1,
// CHECK-NEXT:      2: ^bb3(%0 : i32)
// CHECK:         cf.br ^bb3(%arg0 : i32)
// CHECK:         cf.br ^bb3(%0 : i32)
func.func @partly_written(%x: i32) -> i32 {
  %slot = memref.alloca() : memref<1xi32>
  cf.switch %x : i32, [default: ^done, 1: ^write, 2: ^done]
^write:
  affine.store %x, %slot[0] : memref<1xi32>
  cf.br ^done
^unreachable:
  %never = affine.load %slot[0] : memref<1xi32>
  affine.store %never, %slot[0] : memref<1xi32>
  cf.br ^done
^done:
  %result = affine.load %slot[0] : memref<1xi32>
  return %result : i32
}

// CHECK-LABEL: func.func @nested
// CHECK-NEXT:    %[[WRITTEN:.+]] = memref.alloca
// CHECK-NEXT:    %[[DEFERRED:.+]] = memref.alloca
// CHECK-NEXT:    %[[ESCAPING:.+]] = memref.alloca
// CHECK-NEXT:    affine.for
// CHECK-NEXT:      memref.store %arg0, %[[WRITTEN]]
// CHECK:           memref.load %[[DEFERRED]]
func.func @nested(%x: i32) {
  %read = memref.alloca() : memref<i32>
  %written = memref.alloca() : memref<i32>
  %deferred = memref.alloca() : memref<i32>
  %escaping = memref.alloca() : memref<i32>
  memref.store %x, %read[] : memref<i32>
  affine.for %i = 0 to 3 {
    %y = memref.load %read[] : memref<i32>
    memref.store %y, %written[] : memref<i32>
  }
  "toy.later"(%escaping) ({
    %y = memref.load %deferred[] : memref<i32>
  }) : (memref<i32>) -> ()
  return
}

// CHECK-LABEL: func.func @pointers
// CHECK:         %[[VOLATILE:.+]] = llvm.alloca
// CHECK-NEXT:    %[[PUNNED:.+]] = llvm.alloca
// CHECK-NEXT:    llvm.store volatile %arg0, %[[VOLATILE]]
// CHECK-NEXT:    llvm.load %[[PUNNED]]
// CHECK-NEXT:    return %arg0
func.func @pointers(%x: i32) -> i32 {
  %one = llvm.mlir.constant(1 : i64) : i64
  %inner = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
  %outer = llvm.alloca %one x !llvm.ptr : (i64) -> !llvm.ptr
  %volatile = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
  %punned = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
  llvm.intr.lifetime.start %inner : !llvm.ptr
  llvm.store %inner, %outer : !llvm.ptr, !llvm.ptr
  %address = llvm.load %outer : !llvm.ptr -> !llvm.ptr
  llvm.store %x, %address : i32, !llvm.ptr
  llvm.store volatile %x, %volatile : i32, !llvm.ptr
  %float = llvm.load %punned : !llvm.ptr -> f32
  %result = llvm.load %inner : !llvm.ptr -> i32
  return %result : i32
}
