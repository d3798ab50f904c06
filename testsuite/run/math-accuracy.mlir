// exp and log are within 1 ulp of the C library and tanh within 2, and vectors give the same bits as scalars.
// RUN: tahr run -O0 %s | FileCheck --match-full-lines %s
// RUN: tahr run -O3 %s | FileCheck --match-full-lines %s

// A float's place in the order of all floats, with every NaN far from the rest.
func.func @rank32(%x: f32) -> i32 {
  %zero = arith.constant 0 : i32
  %low_bits = arith.constant 0x7fffffff : i32
  %bits = arith.bitcast %x : f32 to i32
  %flipped = arith.xori %bits, %low_bits : i32
  %negative = arith.cmpi slt, %bits, %zero : i32
  %rank = arith.select %negative, %flipped, %bits : i32
  %nan = math.isnan %x : f32
  %result = arith.select %nan, %low_bits, %rank : i32
  return %result : i32
}

// The distance from libm in ulps; 100 if a vector differs from a scalar, and 200 if a zero or an infinity is missed.
func.func @error32(%x: f32, %ours: (f32, vector<4xf32>) -> (f32, vector<4xf32>), %libm: (f32) -> f32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c100 = arith.constant 100 : i32
  %c200 = arith.constant 200 : i32
  %zero = arith.constant 0.0 : f32
  %xs = vector.broadcast %x : f32 to vector<4xf32>
  %y, %ys = func.call_indirect %ours(%x, %xs) : (f32, vector<4xf32>) -> (f32, vector<4xf32>)
  %lane = vector.extract %ys[1] : f32 from vector<4xf32>
  %wanted = func.call_indirect %libm(%x) : (f32) -> f32
  %a = func.call @rank32(%y) : (f32) -> i32
  %b = func.call @rank32(%wanted) : (f32) -> i32
  %c = func.call @rank32(%lane) : (f32) -> i32
  %difference = arith.subi %a, %b : i32
  %ulps = math.absi %difference : i32
  %infinite = math.isinf %wanted : f32
  %at_zero = arith.cmpf oeq, %x, %zero : f32
  %strict = arith.ori %infinite, %at_zero : i1
  %inexact = arith.cmpi ne, %ulps, %c0 : i32
  %missed = arith.andi %strict, %inexact : i1
  %scalar = arith.select %missed, %c200, %ulps : i32
  %differs = arith.cmpi ne, %a, %c : i32
  %result = arith.select %differs, %c100, %scalar : i32
  return %result : i32
}

// Tries the special values, random bit patterns, and random numbers of size up to %range.
func.func @sweep32(%range: f32, %ours: (f32, vector<4xf32>) -> (f32, vector<4xf32>), %libm: (f32) -> f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %count = arith.constant 200000 : index
  %specials = arith.constant dense<[
    0.0, -0.0, 1.0, -1.0, 0x7F800000, 0xFF800000, 0x7FC00000, 0xFFC00001,
    0x00000001, 0x007FFFFF, 0x00800000, 0x7F7FFFFF, 88.72283, 88.72284, -103.97207, -103.97209
  ]> : vector<16xf32>
  %c16 = arith.constant 16 : index
  %zero = arith.constant 0 : i32
  %multiplier = arith.constant 1664525 : i32
  %increment = arith.constant 1013904223 : i32
  %unit = arith.constant 4.656612873077393e-10 : f32
  %start = scf.for %i = %c0 to %c16 step %c1 iter_args(%worst = %zero) -> i32 {
    %x = vector.extract %specials[%i] : f32 from vector<16xf32>
    %error = func.call @error32(%x, %ours, %libm) : (f32, (f32, vector<4xf32>) -> (f32, vector<4xf32>), (f32) -> f32) -> i32
    %next = arith.maxui %worst, %error : i32
    scf.yield %next : i32
  }
  %result:2 = scf.for %i = %c0 to %count step %c1 iter_args(%worst = %start, %seed = %zero) -> (i32, i32) {
    %product = arith.muli %seed, %multiplier : i32
    %bits = arith.addi %product, %increment : i32
    %any = arith.bitcast %bits : i32 to f32
    %whole = arith.sitofp %bits : i32 to f32
    %fraction = arith.mulf %whole, %unit : f32
    %near = arith.mulf %fraction, %range : f32
    %first = func.call @error32(%any, %ours, %libm) : (f32, (f32, vector<4xf32>) -> (f32, vector<4xf32>), (f32) -> f32) -> i32
    %second = func.call @error32(%near, %ours, %libm) : (f32, (f32, vector<4xf32>) -> (f32, vector<4xf32>), (f32) -> f32) -> i32
    %both = arith.maxui %first, %second : i32
    %next = arith.maxui %worst, %both : i32
    scf.yield %next, %bits : i32, i32
  }
  vector.print %result#0 : i32
  return
}

func.func private @expf(f32) -> f32
func.func @our_exp32(%x: f32, %xs: vector<4xf32>) -> (f32, vector<4xf32>) {
  %y = math.exp %x : f32
  %ys = math.exp %xs : vector<4xf32>
  return %y, %ys : f32, vector<4xf32>
}

func.func private @logf(f32) -> f32
func.func @our_log32(%x: f32, %xs: vector<4xf32>) -> (f32, vector<4xf32>) {
  %y = math.log %x : f32
  %ys = math.log %xs : vector<4xf32>
  return %y, %ys : f32, vector<4xf32>
}

func.func private @tanhf(f32) -> f32
func.func @our_tanh32(%x: f32, %xs: vector<4xf32>) -> (f32, vector<4xf32>) {
  %y = math.tanh %x : f32
  %ys = math.tanh %xs : vector<4xf32>
  return %y, %ys : f32, vector<4xf32>
}

// A float's place in the order of all floats, with every NaN far from the rest.
func.func @rank64(%x: f64) -> i64 {
  %zero = arith.constant 0 : i64
  %low_bits = arith.constant 0x7fffffffffffffff : i64
  %bits = arith.bitcast %x : f64 to i64
  %flipped = arith.xori %bits, %low_bits : i64
  %negative = arith.cmpi slt, %bits, %zero : i64
  %rank = arith.select %negative, %flipped, %bits : i64
  %nan = math.isnan %x : f64
  %result = arith.select %nan, %low_bits, %rank : i64
  return %result : i64
}

// The distance from libm in ulps; 100 if a vector differs from a scalar, and 200 if a zero or an infinity is missed.
func.func @error64(%x: f64, %ours: (f64, vector<2xf64>) -> (f64, vector<2xf64>), %libm: (f64) -> f64) -> i64 {
  %c0 = arith.constant 0 : i64
  %c100 = arith.constant 100 : i64
  %c200 = arith.constant 200 : i64
  %zero = arith.constant 0.0 : f64
  %xs = vector.broadcast %x : f64 to vector<2xf64>
  %y, %ys = func.call_indirect %ours(%x, %xs) : (f64, vector<2xf64>) -> (f64, vector<2xf64>)
  %lane = vector.extract %ys[1] : f64 from vector<2xf64>
  %wanted = func.call_indirect %libm(%x) : (f64) -> f64
  %a = func.call @rank64(%y) : (f64) -> i64
  %b = func.call @rank64(%wanted) : (f64) -> i64
  %c = func.call @rank64(%lane) : (f64) -> i64
  %difference = arith.subi %a, %b : i64
  %ulps = math.absi %difference : i64
  %infinite = math.isinf %wanted : f64
  %at_zero = arith.cmpf oeq, %x, %zero : f64
  %strict = arith.ori %infinite, %at_zero : i1
  %inexact = arith.cmpi ne, %ulps, %c0 : i64
  %missed = arith.andi %strict, %inexact : i1
  %scalar = arith.select %missed, %c200, %ulps : i64
  %differs = arith.cmpi ne, %a, %c : i64
  %result = arith.select %differs, %c100, %scalar : i64
  return %result : i64
}

// Tries the special values, random bit patterns, and random numbers of size up to %range.
func.func @sweep64(%range: f64, %ours: (f64, vector<2xf64>) -> (f64, vector<2xf64>), %libm: (f64) -> f64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %count = arith.constant 200000 : index
  %specials = arith.constant dense<[
    0.0, -0.0, 1.0, -1.0, 0x7FF0000000000000, 0xFFF0000000000000, 0x7FF8000000000000, 0xFFF8000000000001,
    0x0000000000000001, 0x000FFFFFFFFFFFFF, 0x0010000000000000, 0x7FEFFFFFFFFFFFFF,
    709.782712893384, 709.7827128933841, -745.1332191019411, -745.1332191019412
  ]> : vector<16xf64>
  %c16 = arith.constant 16 : index
  %zero = arith.constant 0 : i64
  %multiplier = arith.constant 6364136223846793005 : i64
  %increment = arith.constant 1442695040888963407 : i64
  %unit = arith.constant 1.0842021724855044e-19 : f64
  %start = scf.for %i = %c0 to %c16 step %c1 iter_args(%worst = %zero) -> i64 {
    %x = vector.extract %specials[%i] : f64 from vector<16xf64>
    %error = func.call @error64(%x, %ours, %libm) : (f64, (f64, vector<2xf64>) -> (f64, vector<2xf64>), (f64) -> f64) -> i64
    %next = arith.maxui %worst, %error : i64
    scf.yield %next : i64
  }
  %result:2 = scf.for %i = %c0 to %count step %c1 iter_args(%worst = %start, %seed = %zero) -> (i64, i64) {
    %product = arith.muli %seed, %multiplier : i64
    %bits = arith.addi %product, %increment : i64
    %any = arith.bitcast %bits : i64 to f64
    %whole = arith.sitofp %bits : i64 to f64
    %fraction = arith.mulf %whole, %unit : f64
    %near = arith.mulf %fraction, %range : f64
    %first = func.call @error64(%any, %ours, %libm) : (f64, (f64, vector<2xf64>) -> (f64, vector<2xf64>), (f64) -> f64) -> i64
    %second = func.call @error64(%near, %ours, %libm) : (f64, (f64, vector<2xf64>) -> (f64, vector<2xf64>), (f64) -> f64) -> i64
    %both = arith.maxui %first, %second : i64
    %next = arith.maxui %worst, %both : i64
    scf.yield %next, %bits : i64, i64
  }
  vector.print %result#0 : i64
  return
}

func.func private @exp(f64) -> f64
func.func @our_exp64(%x: f64, %xs: vector<2xf64>) -> (f64, vector<2xf64>) {
  %y = math.exp %x : f64
  %ys = math.exp %xs : vector<2xf64>
  return %y, %ys : f64, vector<2xf64>
}

func.func private @log(f64) -> f64
func.func @our_log64(%x: f64, %xs: vector<2xf64>) -> (f64, vector<2xf64>) {
  %y = math.log %x : f64
  %ys = math.log %xs : vector<2xf64>
  return %y, %ys : f64, vector<2xf64>
}

func.func private @tanh(f64) -> f64
func.func @our_tanh64(%x: f64, %xs: vector<2xf64>) -> (f64, vector<2xf64>) {
  %y = math.tanh %x : f64
  %ys = math.tanh %xs : vector<2xf64>
  return %y, %ys : f64, vector<2xf64>
}

func.func @main() {
  // CHECK: {{[01]}}
  %exp_range32 = arith.constant 110.0 : f32
  %our_exp32 = func.constant @our_exp32 : (f32, vector<4xf32>) -> (f32, vector<4xf32>)
  %expf = func.constant @expf : (f32) -> f32
  func.call @sweep32(%exp_range32, %our_exp32, %expf)
      : (f32, (f32, vector<4xf32>) -> (f32, vector<4xf32>), (f32) -> f32) -> ()

  // CHECK-NEXT: {{[01]}}
  %log_range32 = arith.constant 3.0 : f32
  %our_log32 = func.constant @our_log32 : (f32, vector<4xf32>) -> (f32, vector<4xf32>)
  %logf = func.constant @logf : (f32) -> f32
  func.call @sweep32(%log_range32, %our_log32, %logf)
      : (f32, (f32, vector<4xf32>) -> (f32, vector<4xf32>), (f32) -> f32) -> ()

  // CHECK-NEXT: {{[012]}}
  %tanh_range32 = arith.constant 3.0 : f32
  %our_tanh32 = func.constant @our_tanh32 : (f32, vector<4xf32>) -> (f32, vector<4xf32>)
  %tanhf = func.constant @tanhf : (f32) -> f32
  func.call @sweep32(%tanh_range32, %our_tanh32, %tanhf)
      : (f32, (f32, vector<4xf32>) -> (f32, vector<4xf32>), (f32) -> f32) -> ()

  // CHECK-NEXT: {{[01]}}
  %exp_range64 = arith.constant 750.0 : f64
  %our_exp64 = func.constant @our_exp64 : (f64, vector<2xf64>) -> (f64, vector<2xf64>)
  %exp = func.constant @exp : (f64) -> f64
  func.call @sweep64(%exp_range64, %our_exp64, %exp)
      : (f64, (f64, vector<2xf64>) -> (f64, vector<2xf64>), (f64) -> f64) -> ()

  // CHECK-NEXT: {{[01]}}
  %log_range64 = arith.constant 3.0 : f64
  %our_log64 = func.constant @our_log64 : (f64, vector<2xf64>) -> (f64, vector<2xf64>)
  %log = func.constant @log : (f64) -> f64
  func.call @sweep64(%log_range64, %our_log64, %log)
      : (f64, (f64, vector<2xf64>) -> (f64, vector<2xf64>), (f64) -> f64) -> ()

  // CHECK-NEXT: {{[012]}}
  %tanh_range64 = arith.constant 3.0 : f64
  %our_tanh64 = func.constant @our_tanh64 : (f64, vector<2xf64>) -> (f64, vector<2xf64>)
  %tanh = func.constant @tanh : (f64) -> f64
  func.call @sweep64(%tanh_range64, %our_tanh64, %tanh)
      : (f64, (f64, vector<2xf64>) -> (f64, vector<2xf64>), (f64) -> f64) -> ()
  return
}
