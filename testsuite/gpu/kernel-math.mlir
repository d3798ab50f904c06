// RUN: tahr run %s -O0 --target cuda-sim | FileCheck %s

// The expected values are the exact ones, rounded.
func.func @main() {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    // A factor that nothing can fold.
    %block = gpu.block_id x
    %next = arith.addi %block, %c1 : index
    %whole = arith.index_cast %next : index to i32
    %one = arith.sitofp %whole : i32 to f64

    // No f64 is nearer to a multiple of a quarter turn. glibc 2.36 is 8 ulps off here.
    %hard = arith.constant 0x7506AC5B262CA1FF : f64
    %x = arith.mulf %hard, %one : f64
    %cos = math.cos %x : f64
    %tan = math.tan %x : f64
    %cos_bits = arith.bitcast %cos : f64 to i64
    %tan_bits = arith.bitcast %tan : f64 to i64
    // CHECK: bc214ae72e6ba22f c3bd9ba9a7975636
    gpu.printf "%llx %llx\n", %cos_bits, %tan_bits : i64, i64

    %base = arith.constant -3.0 : f64
    %count = arith.constant 33.0 : f64
    %exponent = arith.mulf %count, %one : f64
    %power = math.powf %base, %exponent : f64
    %cube = math.powf %exponent, %base : f64
    %root = math.cbrt %power : f64
    %thousand = arith.constant 1000.0 : f64
    %y = arith.mulf %thousand, %one : f64
    %digits = math.log10 %y : f64
    %two_to = math.exp2 %exponent : f64
    // CHECK-NEXT: -5559060566555523 2.7826474107465842e-05 -177147 3 8589934592
    gpu.printf "%.17g %.17g %.17g %.17g %.17g\n", %power, %cube, %root, %digits, %two_to : f64, f64, f64, f64, f64
    gpu.terminator
  }
  return
}
