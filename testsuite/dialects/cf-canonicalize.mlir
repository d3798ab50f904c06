// RUN: tahr opt %s --allow-unregistered-dialect --canonicalize | FileCheck %s

// CHECK-LABEL: func.func @merges
// CHECK-NEXT:    "toy.a"(%arg0)
// CHECK-NEXT:    "toy.b"(%arg0)
// CHECK-NEXT:    return
func.func @merges(%x: i32) {
  %true = arith.constant true
  cf.assert %true, "holds"
  cf.cond_br %true, ^a(%x : i32), ^end
^a(%y: i32):
  "toy.a"(%y) : (i32) -> ()
  cf.br ^b
^end:
  return
^b:
  "toy.b"(%y) : (i32) -> ()
  cf.br ^end
}

// The short block moves into the long one, and takes its edges and arguments along.
// CHECK-LABEL: func.func @merges_upwards
// CHECK:       ^bb1(%0: i32): // 2 preds: ^bb0, ^bb1
// CHECK-NEXT:    %1 = "toy.a"(%0)
// CHECK-NEXT:    "toy.b"(%1)
// CHECK:         cf.cond_br %arg1, ^bb1(%1 : i32), ^bb2
func.func @merges_upwards(%x: i32, %c: i1) {
  cf.br ^head(%x : i32)
^head(%y: i32):
  %a = "toy.a"(%y) : (i32) -> i32
  cf.br ^body(%a : i32)
^body(%z: i32):
  "toy.b"(%z) : (i32) -> ()
  "toy.c"() : () -> ()
  "toy.d"() : () -> ()
  "toy.e"() : () -> ()
  "toy.f"() : () -> ()
  cf.cond_br %c, ^head(%z : i32), ^end
^end:
  return
}

// CHECK-LABEL: func.func @forwarders_become_select
// CHECK-NEXT:    %0 = arith.select %arg0, %arg2, %arg1
// CHECK-NEXT:    return %0
func.func @forwarders_become_select(%c: i1, %x: i32, %y: i32) -> i32 {
  cf.cond_br %c, ^swap(%x, %y : i32, i32), ^pass(%x : i32)
^swap(%a: i32, %b: i32):
  cf.br ^pass(%b : i32)
^pass(%v: i32):
  cf.br ^end(%v : i32)
^end(%r: i32):
  return %r : i32
}

// CHECK-LABEL: func.func @cycle_of_forwarders
// CHECK-NEXT:    cf.cond_br %arg0, ^bb1, ^bb2
// CHECK-NEXT:  ^bb1:
// CHECK-NEXT:    cf.br ^bb1
func.func @cycle_of_forwarders(%c: i1) {
  cf.cond_br %c, ^a, ^end
^a:
  cf.br ^b
^b:
  cf.br ^c
^c:
  cf.br ^a
^end:
  return
}

// CHECK-LABEL: func.func @known_condition
// CHECK:         cf.cond_br
// CHECK:         "toy.use"(%true)
// CHECK-NEXT:    "toy.yes"
// CHECK-NOT:     "toy.no"
// CHECK:         "toy.use"(%false)
func.func @known_condition(%c: i1) {
  cf.cond_br %c, ^then, ^else
^then:
  "toy.use"(%c) : (i1) -> ()
  cf.cond_br %c, ^yes, ^no
^yes:
  "toy.yes"() : () -> ()
^no:
  "toy.no"() : () -> ()
^else:
  "toy.use"(%c) : (i1) -> ()
  return
}

// CHECK-LABEL: func.func @unreachable_side
// CHECK-NEXT:    return
func.func @unreachable_side(%c: i1) {
  cf.cond_br %c, ^never, ^end
^never:
  ub.unreachable
^end:
  return
}

// A repeated value belongs to its first case, even if that one does what the default does.
// CHECK-LABEL: func.func @switch_cases
// CHECK-NEXT:    cf.switch %arg0 : i8, [
// CHECK-NEXT:      default: ^bb1,
// CHECK-NEXT:      255: ^bb2
// CHECK-NEXT:    ]
func.func @switch_cases(%x: i8) {
  cf.switch %x : i8, [default: ^a, 1: ^a, 1: ^b, 2: ^to_a, -1: ^b]
^to_a:
  cf.br ^a
^a:
  "toy.a"() : () -> ()
^b:
  "toy.b"() : () -> ()
}

// CHECK-LABEL: func.func @switch_after_switch
// CHECK-NEXT:    cf.switch
// CHECK:       ^bb1:
// CHECK-NEXT:    "toy.one"
// CHECK-NEXT:    "toy.a"
// CHECK-NEXT:  ^bb2:
// CHECK-NEXT:    "toy.other"
// CHECK-NEXT:    "toy.b"
func.func @switch_after_switch(%x: i32) {
  cf.switch %x : i32, [default: ^other, 1: ^one]
^one:
  "toy.one"() : () -> ()
  cf.switch %x : i32, [default: ^b, 1: ^a]
^other:
  "toy.other"() : () -> ()
  cf.switch %x : i32, [default: ^b, 1: ^a]
^a:
  "toy.a"() : () -> ()
^b:
  "toy.b"() : () -> ()
}

// CHECK-LABEL: func.func @constant_switch
// CHECK-NEXT:    return %arg1
func.func @constant_switch(%x: i32, %y: i32) -> i32 {
  %two = arith.constant 2 : i32
  cf.switch %two : i32, [default: ^end(%x : i32), 1: ^end(%x : i32), 2: ^end(%y : i32)]
^end(%r: i32):
  return %r : i32
}
