// Integer and float ops at the edges of their ranges: lowered directly, expanded first, and folded.
// RUN: tahr run -O0 %s | FileCheck --match-full-lines %s
// RUN: tahr run -O3 %s | FileCheck --match-full-lines %s
// RUN: tahr opt %s --arith-expand=include-bf16 | tahr run -O0 - | FileCheck --match-full-lines %s
// RUN: tahr opt %s --canonicalize | tahr run -O0 - | FileCheck --match-full-lines %s

func.func @divisions() {
  %n = arith.constant dense<[-128, -128, 127, 127, -128, 0, 7, -7]> : vector<8xi8>
  %d = arith.constant dense<[3, -3, 2, -1, -128, -5, -2, 127]> : vector<8xi8>
  // CHECK: ( -42, 43, 64, -127, 1, 0, -3, 0 )
  // CHECK-NEXT: ( -43, 42, 63, -127, 1, 0, -4, -1 )
  // CHECK-NEXT: ( 43, 1, 64, 1, 1, 0, 1, 2 )
  // CHECK-NEXT: ( -2, 1, 0, -1, 64, 0, -1, -4 )
  // CHECK-NEXT: ( 0, 1, 0, 1, 1, 0, 1, 1 )
  // CHECK-NEXT: -3074457345618258602
  %up = arith.ceildivsi %n, %d : vector<8xi8>
  %down = arith.floordivsi %n, %d : vector<8xi8>
  %unsigned = arith.ceildivui %n, %d : vector<8xi8>
  %low, %high = arith.mulsi_extended %n, %d : vector<8xi8>
  %sum, %carry = arith.addui_extended %n, %d : vector<8xi8>, vector<8xi1>
  %least = index.constant -9223372036854775808
  %three = index.constant 3
  %third = index.ceildivs %least, %three
  %signed = index.casts %third : index to i64
  vector.print %up : vector<8xi8>
  vector.print %down : vector<8xi8>
  vector.print %unsigned : vector<8xi8>
  vector.print %high : vector<8xi8>
  vector.print %carry : vector<8xi1>
  vector.print %signed : i64
  return
}

func.func @extrema() {
  %a = arith.constant dense<[[0.0, -0.0], [0x7FC00000, 1.0]]> : vector<2x2xf32>
  %b = arith.constant dense<[[-0.0, 0.0], [2.0, 0x7FC00000]]> : vector<2x2xf32>
  // CHECK-NEXT: ( ( 0, 0 ), ( nan, nan ) )
  // CHECK-NEXT: ( ( -0, -0 ), ( 2, 1 ) )
  %0 = arith.maximumf %a, %b : vector<2x2xf32>
  %1 = arith.minnumf %a, %b : vector<2x2xf32>
  vector.print %0 : vector<2x2xf32>
  vector.print %1 : vector<2x2xf32>
  return
}

func.func @print_halves(%halves: vector<6xf16>) {
  %wide = arith.extf %halves : vector<6xf16> to vector<6xf32>
  vector.print %wide : vector<6xf32>
  return
}

func.func @rounding_modes() {
  %x = arith.constant dense<[2049.0, -2049.0, 2051.5, 2048.0, 1.0e5, -1.0e-10]> : vector<6xf64>
  // CHECK-NEXT: ( 2050, -2048, 2052, 2048, inf, -0 )
  // CHECK-NEXT: ( 2048, -2050, 2050, 2048, 65504, -5.96046e-08 )
  // CHECK-NEXT: ( 2048, -2048, 2050, 2048, 65504, -0 )
  // CHECK-NEXT: ( 2050, -2050, 2052, 2048, inf, -0 )
  %0 = arith.truncf %x upward : vector<6xf64> to vector<6xf16>
  %1 = arith.truncf %x downward : vector<6xf64> to vector<6xf16>
  %2 = arith.truncf %x toward_zero : vector<6xf64> to vector<6xf16>
  %3 = arith.truncf %x to_nearest_away : vector<6xf64> to vector<6xf16>
  call @print_halves(%0) : (vector<6xf16>) -> ()
  call @print_halves(%1) : (vector<6xf16>) -> ()
  call @print_halves(%2) : (vector<6xf16>) -> ()
  call @print_halves(%3) : (vector<6xf16>) -> ()
  return
}

func.func @narrow_formats() {
  %x = arith.constant dense<[0.25, 0.75, -2.5, 257.0, 1.0e5, -1.0e-9, 0.003]> : vector<7xf32>
  // CHECK-NEXT: ( 0, 1, -2, 6, 6, -0, 0 )
  // CHECK-NEXT: ( 0.25, 0.75, -2.5, 256, nan, -0, 0.00390625 )
  // CHECK-NEXT: ( 0.25, 0.75, -2.5, 256, inf, -0, 0.00292969 )
  // CHECK-NEXT: ( 0.25, 0.75, -2.5, 256, 99840, -9.96806e-10, 0.00300598 )
  %f4 = arith.truncf %x : vector<7xf32> to vector<7xf4E2M1FN>
  %e4 = arith.truncf %x : vector<7xf32> to vector<7xf8E4M3FN>
  %e5 = arith.truncf %x : vector<7xf32> to vector<7xf8E5M2>
  %bf = arith.truncf %x : vector<7xf32> to vector<7xbf16>
  %0 = arith.extf %f4 : vector<7xf4E2M1FN> to vector<7xf32>
  %1 = arith.extf %e4 : vector<7xf8E4M3FN> to vector<7xf32>
  %2 = arith.extf %e5 : vector<7xf8E5M2> to vector<7xf32>
  %3 = arith.extf %bf : vector<7xbf16> to vector<7xf32>
  vector.print %0 : vector<7xf32>
  vector.print %1 : vector<7xf32>
  vector.print %2 : vector<7xf32>
  vector.print %3 : vector<7xf32>
  // CHECK-NEXT: 12
  %value = arith.constant 13.0 : f32
  %scale = arith.constant 5.0 : f32
  %packed = arith.scaling_truncf %value, %scale : f32, f32 to f4E2M1FN
  %unpacked = arith.scaling_extf %packed, %scale : f4E2M1FN, f32 to f32
  vector.print %unpacked : f32
  return
}

func.func @main() {
  call @divisions() : () -> ()
  call @extrema() : () -> ()
  call @rounding_modes() : () -> ()
  call @narrow_formats() : () -> ()
  return
}
