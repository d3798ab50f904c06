// RUN: tahr run %s -O0 | FileCheck %s --match-full-lines
// RUN: tahr run %s -O3 | FileCheck %s --match-full-lines
// RUN: tahr opt %s --convert-vector-to-llvm | tahr run - -O0 | FileCheck %s --match-full-lines

func.func private @printNewline()

func.func @main() {
  %true = arith.constant true
  %minus = arith.constant -3 : i4
  %index = arith.constant -1 : index
  %half = arith.constant 0.333 : f16
  %brain = arith.constant 0.333 : bf16
  %double = arith.constant -1.0e100 : f64
  // CHECK: ( 1, -3, 18446744073709551615, 0.333008, 0.332031, -1e+100 )
  vector.print punctuation <open>
  vector.print %true : i1 punctuation <comma>
  vector.print %minus : i4 punctuation <comma>
  vector.print %index : index punctuation <comma>
  vector.print %half : f16 punctuation <comma>
  vector.print %brain : bf16 punctuation <comma>
  vector.print %double : f64 punctuation <close>
  call @printNewline() : () -> ()

  %point = arith.constant dense<2.5> : vector<f32>
  // CHECK-NEXT: before ( 2.5 ), ( 2.5 ) after
  vector.print str "before "
  vector.print %point : vector<f32> punctuation <comma>
  vector.print %point : vector<f32> punctuation <no_punctuation>
  vector.print str " after\n"

  %nibbles = arith.constant dense<[[[-8, -1, 7]], [[0, 1, -2]]]> : vector<2x1x3xi4>
  %signed = vector.bitcast %nibbles : vector<2x1x3xi4> to vector<2x1x3xsi4>
  %unsigned = vector.bitcast %nibbles : vector<2x1x3xi4> to vector<2x1x3xui4>
  // CHECK-NEXT: ( ( ( -8, -1, 7 ) ), ( ( 0, 1, -2 ) ) )
  // CHECK-NEXT: ( ( ( -8, -1, 7 ) ), ( ( 0, 1, -2 ) ) )
  // CHECK-NEXT: ( ( ( 8, 15, 7 ) ), ( ( 0, 1, 14 ) ) )
  vector.print %nibbles : vector<2x1x3xi4>
  vector.print %signed : vector<2x1x3xsi4>
  vector.print %unsigned : vector<2x1x3xui4>

  %words = arith.constant dense<[-1, 5]> : vector<2xi64>
  %large = vector.bitcast %words : vector<2xi64> to vector<2xui64>
  %flags = arith.constant dense<[true, false, true]> : vector<3xi1>
  // CHECK-NEXT: ( 18446744073709551615, 5 )
  // CHECK-NEXT: ( 1, 0, 1 )
  vector.print %large : vector<2xui64>
  vector.print %flags : vector<3xi1>
  return
}
