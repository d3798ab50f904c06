// RUN: modular run %s -O0 | FileCheck %s --match-full-lines
// RUN: modular run %s | FileCheck %s --match-full-lines

// 3 to the 5 is handed through one op after the other.
// CHECK: 5

!int = !modular.int<17>

func.func @id(%x: !int) -> !int { return %x : !int }

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %k = arith.constant 2 : i32
  %one = modular.constant 1 : !int
  %three = modular.constant 3 : !int
  %p = scf.parallel (%i) = (%c0) to (%c5) step (%c1) init (%one) -> !int {
    scf.reduce(%three : !int) {
    ^j(%a: !int, %b: !int):
      %m = modular.mul %a, %b : !int
      scf.reduce.return %m : !int
    }
  }
  %s = scf.index_switch %c1 -> !int case 1 { scf.yield %p : !int } default { scf.yield %one : !int }
  %e = scf.execute_region -> !int { scf.yield %s : !int }
  %a = memref.alloca_scope -> !int { memref.alloca_scope.return %e : !int }
  %w = affine.if affine_set<(d0) : (d0 >= 0)>(%c1) -> !int { affine.yield %a : !int } else { affine.yield %one : !int }
  %f = func.constant @id : (!int) -> !int
  %g = func.call_indirect %f(%w) : (!int) -> !int
  cf.switch %k : i32, [ default: ^end(%one : !int), 2: ^end(%g : !int) ]
^end(%r: !int):
  %n = modular.lift %r : !int
  vector.print %n : i64
  return
}
