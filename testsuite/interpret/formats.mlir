// RUN: tahr run --interpret %s | FileCheck %s --match-full-lines

func.func @main() {
  // (2^100 + 1)^2 in 201 bits.
  // CHECK: -1606938044258990275541962092338627301321746534979799428890623
  %wide = arith.constant 1267650600228229401496703205377 : i201
  %square = arith.muli %wide, %wide : i201
  vector.print %square : i201

  // 2^-60 survives a sum with 1 in f80, and 2^-100 only in f128.
  // CHECK-NEXT: ( 8.67362e-19, 0 )
  // CHECK-NEXT: ( 8.67362e-19, 7.88861e-31 )
  %tiny = arith.constant dense<[0x21800000, 0x0D800000]> : vector<2xf32>
  %a = arith.extf %tiny : vector<2xf32> to vector<2xf80>
  %one = arith.constant dense<1.0> : vector<2xf80>
  %b = arith.addf %a, %one : vector<2xf80>
  %c = arith.subf %b, %one : vector<2xf80>
  vector.print %c : vector<2xf80>
  %d = arith.extf %tiny : vector<2xf32> to vector<2xf128>
  %unit = arith.constant dense<1.0> : vector<2xf128>
  %e = arith.addf %d, %unit : vector<2xf128>
  %f = arith.subf %e, %unit : vector<2xf128>
  vector.print %f : vector<2xf128>

  // 17 * 17 is midway between 288 and 290, so the least addend decides. Rounding twice would lose it.
  // CHECK-NEXT: 290
  %factor = arith.constant 17.0 : bf16
  %least = arith.constant 1.0e-38 : bf16
  %fused = math.fma %factor, %factor, %least : bf16
  vector.print %fused : bf16

  // CHECK-NEXT: ( 1.125, -1, 1.125 )
  // CHECK-NEXT: ( 1, -1, 1.125 )
  %between = arith.constant dense<[1.01, -1.1, 1.0625]> : vector<3xf32>
  %up = arith.truncf %between upward : vector<3xf32> to vector<3xf8E4M3FN>
  vector.print %up : vector<3xf8E4M3FN>
  %near = arith.constant dense<[1.01, -1.05, 1.0625]> : vector<3xf32>
  %away = arith.truncf %near to_nearest_away : vector<3xf32> to vector<3xf8E4M3FN>
  vector.print %away : vector<3xf8E4M3FN>
  return
}
