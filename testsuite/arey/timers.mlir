// RUN: tahr run %s 2>&1 | FileCheck %s
// RUN: tahr build %s -o %t && %t 2>&1 | FileCheck %s
// RUN: tahr run %s 2> %t.err | FileCheck %s --check-prefix=OUTPUT --implicit-check-not=timer
// RUN: not tahr run %s -e unstarted 2>&1 | FileCheck %s --check-prefix=UNSTARTED

func.func private @usleep(i32) -> i32

func.func @finish() {
  arey.stop_timer "all"
  return
}

// OUTPUT: slept
func.func @main() {
  %microseconds = arith.constant 100000 : i32
  arey.start_timer
  arey.start_timer "all"
  %status = call @usleep(%microseconds) : (i32) -> i32
  // CHECK: slept
  arey.print_str "slept"
  arey.start_timer
  // CHECK-NEXT: timers.mlir:[[@LINE+1]]:3: timer: {{[0-9]+\.[0-9]+}} s
  arey.stop_timer
  // At least the tenth of a second has passed for the other two.
  // CHECK-NEXT: timers.mlir:[[@LINE+1]]:3: timer: {{([1-9][0-9]*\.|0\.[1-9])[0-9]+}} s
  arey.stop_timer
  // CHECK-NEXT: timer "all": {{([1-9][0-9]*\.|0\.[1-9])[0-9]+}} s
  call @finish() : () -> ()
  return
}

func.func @unstarted() {
  arey.start_timer "other"
  // UNSTARTED: timers.mlir:[[@LINE+1]]:3: error: the timer is stopped, but was not started
  arey.stop_timer
  return
}
