// RUN: tahr run %s -O0 | FileCheck %s
// RUN: tahr run %s --threads 3 --remarks 2> %t.remarks | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARKS < %t.remarks
// RUN: tahr build %s -o %t
// RUN: env TAHR_NUM_THREADS=1 %t | FileCheck %s
// RUN: env TAHR_NUM_THREADS=5 %t | FileCheck %s
// RUN: env TAHR_NUM_THREADS=nonsense %t | FileCheck %s

// REMARKS-COUNT-5: remark: loop runs on threads

// RUN: tahr build %s --emit clif -o - --print-ir 2>&1 | FileCheck %s --check-prefix=POOL
// POOL: call @tahr_run_shares
// RUN: tahr build %s --emit llvm-ir --threads 4 -o - | FileCheck %s --check-prefix=ALONE
// RUN: tahr build %s --emit obj -o %t.o --print-ir 2>&1 | FileCheck %s --check-prefix=ALONE
// RUN: tahr run %s --threads 1 --print-ir 2>&1 | FileCheck %s --check-prefix=ALONE
// RUN: env TAHR_NUM_THREADS=1 tahr run %s --print-ir 2>&1 | FileCheck %s --check-prefix=ALONE
// ALONE-NOT: tahr_run_shares

memref.global "private" @size : memref<index> = dense<701>

func.func private @print_sum(%A: memref<?x?xi64>, %n: index) attributes {no_inline} {
  %zero = arith.constant 0 : i64
  %total = affine.for %i = 0 to %n iter_args(%before = %zero) -> i64 {
    %row = affine.for %j = 0 to %n iter_args(%sum = %before) -> i64 {
      %a = affine.load %A[%i, %j] : memref<?x?xi64>
      %next = arith.addi %sum, %a : i64
      affine.yield %next : i64
    }
    affine.yield %row : i64
  }
  vector.print %total : i64
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %one = arith.constant 1 : i64
  %size = memref.get_global @size : memref<index>
  %n = memref.load %size[] : memref<index>
  %A = memref.alloc(%n, %n) : memref<?x?xi64>

  // 701 * 701
  // CHECK: 491401
  scf.forall (%i, %j) in (%n, %n) {
    memref.store %one, %A[%i, %j] : memref<?x?xi64>
  }
  call @print_sum(%A, %n) : (memref<?x?xi64>, index) -> ()

  // 234 * 701 more.
  // CHECK-NEXT: 655435
  scf.parallel (%i, %j) = (%c0, %c0) to (%n, %n) step (%c3, %c1) {
    %a = memref.load %A[%i, %j] : memref<?x?xi64>
    %more = arith.addi %a, %one : i64
    memref.store %more, %A[%i, %j] : memref<?x?xi64>
  }
  call @print_sum(%A, %n) : (memref<?x?xi64>, index) -> ()

  // 701 * 700 / 2 more, by way of memory that each round has to itself.
  // CHECK-NEXT: 900785
  affine.for %i = 0 to %n {
    %row = memref.alloc(%n) : memref<?xi64>
    affine.for %j = 0 to affine_map<(d) -> (d)>(%i) {
      %a = affine.load %A[%i, %j] : memref<?x?xi64>
      %more = arith.addi %a, %one : i64
      affine.store %more, %row[%j] : memref<?xi64>
    }
    affine.for %j = 0 to affine_map<(d) -> (d)>(%i) {
      %more = affine.load %row[%j] : memref<?xi64>
      affine.store %more, %A[%i, %j] : memref<?x?xi64>
    }
    memref.dealloc %row : memref<?xi64>
  }
  call @print_sum(%A, %n) : (memref<?x?xi64>, index) -> ()

  // A narrow counter that starts below zero, with a step that is not constant: 701 rounds of 701 more.
  // CHECK-NEXT: 1392186
  %step = arith.index_cast %n : index to i32
  %first = arith.constant -7010 : i32
  %end = arith.constant 484391 : i32
  scf.for %k = %first to %end step %step : i32 {
    %past = arith.subi %k, %first : i32
    %round = arith.divsi %past, %step : i32
    %i = arith.index_cast %round : i32 to index
    scf.for %j = %c0 to %n step %c1 {
      %a = memref.load %A[%i, %j] : memref<?x?xi64>
      %more = arith.addi %a, %one : i64
      memref.store %more, %A[%i, %j] : memref<?x?xi64>
    }
  } {tahr.independent}
  call @print_sum(%A, %n) : (memref<?x?xi64>, index) -> ()

  // The outer loop turns out to have one round, which leaves the threads to the next.
  // CHECK-NEXT: 491401
  %batch = affine.apply affine_map<()[n] -> (n - 700)>()[%n]
  scf.parallel (%b) = (%c0) to (%batch) step (%c1) {
    scf.forall (%i, %j) in (%n, %n) {
      %shift = arith.muli %b, %n : index
      %row = arith.addi %shift, %i : index
      memref.store %one, %A[%row, %j] : memref<?x?xi64>
    }
  }
  call @print_sum(%A, %n) : (memref<?x?xi64>, index) -> ()
  memref.dealloc %A : memref<?x?xi64>
  return
}
