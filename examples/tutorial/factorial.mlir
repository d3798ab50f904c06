!int = !modular.int<1000003>

func.func @factorial(%n: i64) -> !int {
  %c1 = arith.constant 1 : i64
  %one = modular.constant 1 : !int
  %end = arith.addi %n, %c1 : i64
  %result = scf.for %i = %c1 to %end step %c1 iter_args(%product = %one) -> !int : i64 {
    %factor = modular.reduce %i : !int
    %next = modular.mul %product, %factor : !int
    scf.yield %next : !int
  }
  return %result : !int
}

// The modulus p is a prime. So (p - 1)! is p - 1, and x to the p - 1 is 1.
func.func @main() {
  %n = arith.constant 1000002 : i64
  %wilson = call @factorial(%n) : (i64) -> !int
  %x = modular.add %wilson, %wilson : !int
  %fermat = modular.pow %x to 1000002 : !int
  %first = modular.lift %wilson : !int
  %second = modular.lift %fermat : !int
  vector.print %first : i64
  vector.print %second : i64
  return
}
