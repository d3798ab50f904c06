// Every math op runs, and folding it first changes nothing.
// RUN: tahr run -O0 %s | FileCheck --match-full-lines %s
// RUN: tahr run -O3 %s | FileCheck --match-full-lines %s
// RUN: tahr opt %s --canonicalize | tahr run -O0 - | FileCheck --match-full-lines %s

func.func @main() {
  %x = arith.constant dense<[0.25, 1.0e-10]> : vector<2xf64>
  %y = arith.constant dense<[2.5, 3.5]> : vector<2xf64>
  %z = arith.constant dense<[-1.0, 3.0]> : vector<2xf64>
  %n = arith.constant dense<[-3, 2]> : vector<2xi64>
  %base = arith.constant dense<[3, -1, 2, -2]> : vector<4xi32>
  %power = arith.constant dense<[4, -3, -1, 0]> : vector<4xi32>
  %odd = arith.constant dense<[1.0, 1.0e-40, 0xFF800000, 0x7FC00000]> : vector<4xf32>
  %half = arith.constant 0.5 : f16
  %brain = arith.constant 2.0 : bf16
  %cube = arith.constant -3 : i8
  %absf = math.absf %x : vector<2xf64>
  vector.print %absf : vector<2xf64> // CHECK: ( 0.25, 1e-10 )
  %acos = math.acos %x : vector<2xf64>
  vector.print %acos : vector<2xf64> // CHECK-NEXT: ( 1.31812, 1.5708 )
  %asin = math.asin %x : vector<2xf64>
  vector.print %asin : vector<2xf64> // CHECK-NEXT: ( 0.25268, 1e-10 )
  %asinh = math.asinh %x : vector<2xf64>
  vector.print %asinh : vector<2xf64> // CHECK-NEXT: ( 0.247466, 1e-10 )
  %atan = math.atan %x : vector<2xf64>
  vector.print %atan : vector<2xf64> // CHECK-NEXT: ( 0.244979, 1e-10 )
  %atanh = math.atanh %x : vector<2xf64>
  vector.print %atanh : vector<2xf64> // CHECK-NEXT: ( 0.255413, 1e-10 )
  %cbrt = math.cbrt %x : vector<2xf64>
  vector.print %cbrt : vector<2xf64> // CHECK-NEXT: ( 0.629961, 0.000464159 )
  %ceil = math.ceil %x : vector<2xf64>
  vector.print %ceil : vector<2xf64> // CHECK-NEXT: ( 1, 1 )
  %cos = math.cos %x : vector<2xf64>
  vector.print %cos : vector<2xf64> // CHECK-NEXT: ( 0.968912, 1 )
  %cosh = math.cosh %x : vector<2xf64>
  vector.print %cosh : vector<2xf64> // CHECK-NEXT: ( 1.03141, 1 )
  %erf = math.erf %x : vector<2xf64>
  vector.print %erf : vector<2xf64> // CHECK-NEXT: ( 0.276326, 1.12838e-10 )
  %erfc = math.erfc %x : vector<2xf64>
  vector.print %erfc : vector<2xf64> // CHECK-NEXT: ( 0.723674, 1 )
  %exp = math.exp %x : vector<2xf64>
  vector.print %exp : vector<2xf64> // CHECK-NEXT: ( 1.28403, 1 )
  %exp2 = math.exp2 %x : vector<2xf64>
  vector.print %exp2 : vector<2xf64> // CHECK-NEXT: ( 1.18921, 1 )
  %expm1 = math.expm1 %x : vector<2xf64>
  vector.print %expm1 : vector<2xf64> // CHECK-NEXT: ( 0.284025, 1e-10 )
  %floor = math.floor %x : vector<2xf64>
  vector.print %floor : vector<2xf64> // CHECK-NEXT: ( 0, 0 )
  %log = math.log %x : vector<2xf64>
  vector.print %log : vector<2xf64> // CHECK-NEXT: ( -1.38629, -23.0259 )
  %log10 = math.log10 %x : vector<2xf64>
  vector.print %log10 : vector<2xf64> // CHECK-NEXT: ( -0.60206, -10 )
  %log1p = math.log1p %x : vector<2xf64>
  vector.print %log1p : vector<2xf64> // CHECK-NEXT: ( 0.223144, 1e-10 )
  %log2 = math.log2 %x : vector<2xf64>
  vector.print %log2 : vector<2xf64> // CHECK-NEXT: ( -2, -33.2193 )
  %rsqrt = math.rsqrt %x : vector<2xf64>
  vector.print %rsqrt : vector<2xf64> // CHECK-NEXT: ( 2, 100000 )
  %sin = math.sin %x : vector<2xf64>
  vector.print %sin : vector<2xf64> // CHECK-NEXT: ( 0.247404, 1e-10 )
  %sinh = math.sinh %x : vector<2xf64>
  vector.print %sinh : vector<2xf64> // CHECK-NEXT: ( 0.252612, 1e-10 )
  %sqrt = math.sqrt %x : vector<2xf64>
  vector.print %sqrt : vector<2xf64> // CHECK-NEXT: ( 0.5, 1e-05 )
  %tan = math.tan %x : vector<2xf64>
  vector.print %tan : vector<2xf64> // CHECK-NEXT: ( 0.255342, 1e-10 )
  %tanh = math.tanh %x : vector<2xf64>
  vector.print %tanh : vector<2xf64> // CHECK-NEXT: ( 0.244919, 1e-10 )
  %acosh = math.acosh %y : vector<2xf64>
  vector.print %acosh : vector<2xf64> // CHECK-NEXT: ( 1.5668, 1.92485 )
  %round = math.round %y : vector<2xf64>
  vector.print %round : vector<2xf64> // CHECK-NEXT: ( 3, 4 )
  %even = math.roundeven %y : vector<2xf64>
  vector.print %even : vector<2xf64> // CHECK-NEXT: ( 2, 4 )
  %trunc = math.trunc %y : vector<2xf64>
  vector.print %trunc : vector<2xf64> // CHECK-NEXT: ( 2, 3 )
  %atan2 = math.atan2 %y, %z : vector<2xf64>
  vector.print %atan2 : vector<2xf64> // CHECK-NEXT: ( 1.9513, 0.86217 )
  %powf = math.powf %y, %z : vector<2xf64>
  vector.print %powf : vector<2xf64> // CHECK-NEXT: ( 0.4, 42.875 )
  %copysign = math.copysign %y, %z : vector<2xf64>
  vector.print %copysign : vector<2xf64> // CHECK-NEXT: ( -2.5, 3.5 )
  %fma = math.fma %y, %z, %y : vector<2xf64>
  vector.print %fma : vector<2xf64> // CHECK-NEXT: ( 0, 14 )
  %clampf = math.clampf %z to [%x, %y] : vector<2xf64>
  vector.print %clampf : vector<2xf64> // CHECK-NEXT: ( 0.25, 3 )
  %fpowi = math.fpowi %y, %n : vector<2xf64>, vector<2xi64>
  vector.print %fpowi : vector<2xf64> // CHECK-NEXT: ( 0.064, 12.25 )
  %ipowi = math.ipowi %base, %power : vector<4xi32>
  vector.print %ipowi : vector<4xi32> // CHECK-NEXT: ( 81, -1, 0, 1 )
  %absi = math.absi %base : vector<4xi32>
  vector.print %absi : vector<4xi32> // CHECK-NEXT: ( 3, 1, 2, 2 )
  %ctlz = math.ctlz %power : vector<4xi32>
  vector.print %ctlz : vector<4xi32> // CHECK-NEXT: ( 29, 0, 0, 32 )
  %cttz = math.cttz %power : vector<4xi32>
  vector.print %cttz : vector<4xi32> // CHECK-NEXT: ( 2, 0, 0, 32 )
  %ctpop = math.ctpop %power : vector<4xi32>
  vector.print %ctpop : vector<4xi32> // CHECK-NEXT: ( 1, 31, 32, 0 )
  %isfinite = math.isfinite %odd : vector<4xf32>
  vector.print %isfinite : vector<4xi1> // CHECK-NEXT: ( 1, 1, 0, 0 )
  %isinf = math.isinf %odd : vector<4xf32>
  vector.print %isinf : vector<4xi1> // CHECK-NEXT: ( 0, 0, 1, 0 )
  %isnan = math.isnan %odd : vector<4xf32>
  vector.print %isnan : vector<4xi1> // CHECK-NEXT: ( 0, 0, 0, 1 )
  %isnormal = math.isnormal %odd : vector<4xf32>
  vector.print %isnormal : vector<4xi1> // CHECK-NEXT: ( 1, 0, 0, 0 )
  %both:2 = math.sincos %y : vector<2xf64>
  vector.print %both#1 : vector<2xf64> // CHECK-NEXT: ( -0.801144, -0.936457 )
  %half_erf = math.erf %half : f16
  vector.print %half_erf : f16 // CHECK-NEXT: 0.520508
  %half_exp = math.exp %half : f16
  vector.print %half_exp : f16 // CHECK-NEXT: 1.64844
  %brain_power = math.fpowi %brain, %cube : bf16, i8
  vector.print %brain_power : bf16 // CHECK-NEXT: 0.125
  return
}
