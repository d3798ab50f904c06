// RUN: tahr opt %s --allow-unregistered-dialect --sccp | FileCheck %s

// The edge that would spoil the constant is never taken.
// CHECK-LABEL: func.func @optimistic_loop
// CHECK:         %[[ONE:.+]] = arith.constant 1 : i32
// CHECK:         return %[[ONE]]
func.func @optimistic_loop(%more: i1) -> i32 {
  %one = arith.constant 1 : i32
  cf.br ^head(%one : i32)
^head(%x: i32):
  %same = arith.cmpi eq, %x, %one : i32
  cf.cond_br %same, ^latch(%x : i32), ^spoil
^spoil:
  %any = "toy.any"() : () -> i32
  cf.br ^latch(%any : i32)
^latch(%y: i32):
  cf.cond_br %more, ^head(%y : i32), ^done
^done:
  return %y : i32
}

// CHECK-LABEL: func.func @varying
// CHECK:       ^bb1(%[[X:[0-9]+]]: i32)
// CHECK:       ^bb2(%[[UNKNOWN:.+]]: i32)
// CHECK-NEXT:    return %[[X]], %[[UNKNOWN]]
func.func @varying(%c: i1) -> (i32, i32) {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  cf.cond_br %c, ^join(%one : i32), ^join(%two : i32)
^join(%x: i32):
  "toy.branch"(%one)[^end] : (i32) -> ()
^end(%y: i32):
  return %x, %y : i32, i32
}

// CHECK-LABEL: func.func @structured
// CHECK-DAG:     %[[THREE:.+]] = arith.constant 3 : i32
// CHECK-DAG:     %[[FOUR:.+]] = arith.constant 4 : i32
// CHECK:         %[[FOR:.+]]:2 = scf.for %[[I:.+]] = %arg1
// CHECK-NEXT:      "toy.use"(%[[I]])
// CHECK:         return %[[THREE]], %[[FOUR]], %[[THREE]], %[[FOR]]#1, %[[THREE]]
func.func @structured(%c: i1, %n: index) -> (i32, i32, i32, i32, i32) {
  %three = arith.constant 3 : i32
  %four = arith.constant 4 : i32
  %false = arith.constant false
  %both = scf.if %c -> i32 { scf.yield %three : i32 } else { scf.yield %three : i32 }
  %one_side = scf.if %false -> i32 { scf.yield %three : i32 } else { scf.yield %four : i32 }
  %for:2 = scf.for %i = %n to %n step %n iter_args(%kept = %three, %sum = %three) -> (i32, i32) {
    "toy.use"(%i) : (index) -> ()
    %next = arith.addi %sum, %kept : i32
    scf.yield %kept, %next : i32, i32
  }
  %while = scf.while (%x = %three) : (i32) -> i32 {
    %more = arith.cmpi sgt, %x, %four : i32
    scf.condition(%more) %x : i32
  } do {
  ^body(%y: i32):
    scf.yield %four : i32
  }
  return %both, %one_side, %for#0, %for#1, %while : i32, i32, i32, i32, i32
}

// CHECK-LABEL: func.func private @closed
// CHECK:         %[[TEN:.+]] = arith.constant 10 : i32
// CHECK:         return %[[TEN]], %arg1
func.func private @closed(%x: i32, %y: i32) -> (i32, i32) {
  %sum = arith.addi %x, %x : i32
  return %sum, %y : i32, i32
}

// CHECK-LABEL: func.func private @escaping
// CHECK-NEXT:    return %arg0
func.func private @escaping(%x: i32) -> i32 {
  return %x : i32
}

// CHECK-LABEL: func.func @public
// CHECK-NEXT:    return %arg0
func.func @public(%x: i32) -> i32 {
  return %x : i32
}

// CHECK-LABEL: func.func @calls
// CHECK:         %[[TEN:.+]] = arith.constant 10 : i32
// CHECK:         %[[FIRST:.+]]:2 = call @closed
// CHECK:         return %[[TEN]], %[[FIRST]]#1
func.func @calls() -> (i32, i32) {
  %five = arith.constant 5 : i32
  %a:2 = call @closed(%five, %five) : (i32, i32) -> (i32, i32)
  %b:2 = call @closed(%five, %a#0) : (i32, i32) -> (i32, i32)
  %c = call @escaping(%five) : (i32) -> i32
  %d = call @public(%five) : (i32) -> i32
  "toy.keep"() {function = @escaping} : () -> ()
  return %b#0, %a#1 : i32, i32
}
