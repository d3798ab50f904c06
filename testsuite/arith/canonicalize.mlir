// RUN: tahr opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @wrapping
// CHECK: return %c-56_i8, %c-1_i8, %c-2_i8, %c2_i8, %c-2_i8, %c39_i8, %c16_i8
func.func @wrapping() -> (i8, i8, i8, i8, i8, i8, i8) {
  %a = arith.constant 100 : i8
  %b = arith.constant -128 : i8
  %six = arith.constant 6 : i8
  %0 = arith.addi %a, %a : i8
  %1 = arith.ceildivsi %b, %a : i8
  %2 = arith.floordivsi %b, %a : i8
  %3 = arith.ceildivui %b, %a : i8
  %4 = arith.shrsi %b, %six : i8
  %low, %high = arith.mului_extended %a, %a : i8
  return %0, %1, %2, %3, %4, %high, %low : i8, i8, i8, i8, i8, i8, i8
}

// CHECK-LABEL: @elements
// CHECK-DAG: dense<[1, 340282366920938463463374607431768211456]> : vector<2xi200>
// CHECK-DAG: dense<[true, false]> : vector<2xi1>
// CHECK-DAG: dense<2.048000e+03> : tensor<1000000000000xf16>
// CHECK-NOT: arith.{{muli|cmpi|addf}}
func.func @elements() -> (vector<2xi200>, vector<2xi1>, tensor<1000000000000xf16>) {
  %a = arith.constant dense<[-1, 18446744073709551616]> : vector<2xi200>
  %0 = arith.muli %a, %a : vector<2xi200>
  %1 = arith.cmpi ugt, %a, %0 : vector<2xi200>
  %big = arith.constant dense<2048.0> : tensor<1000000000000xf16>
  %one = arith.constant dense<1.0> : tensor<1000000000000xf16>
  %2 = arith.addf %big, %one : tensor<1000000000000xf16>
  return %0, %1, %2 : vector<2xi200>, vector<2xi1>, tensor<1000000000000xf16>
}

// What is undefined, or depends on the target, stays.
// CHECK-LABEL: @kept
// CHECK: arith.divsi
// CHECK-NEXT: arith.remui
// CHECK-NEXT: arith.shli
// CHECK-NEXT: arith.fptosi
// CHECK-NEXT: arith.divf
// CHECK-NEXT: arith.addf
// CHECK-NEXT: arith.subi
// CHECK-NEXT: index.divu
func.func @kept(%x: f32, %t: tensor<?xi8>) -> (i8, i8, i8, i8, f32, f32, tensor<?xi8>, index) {
  %least = arith.constant -128 : i8
  %minus_one = arith.constant -1 : i8
  %c0 = arith.constant 0 : i8
  %c8 = arith.constant 8 : i8
  %zero = arith.constant 0.0 : f32
  %large = arith.constant 128.0 : f32
  %beyond_32_bits = index.constant 4294967296
  %two = index.constant 2
  %0 = arith.divsi %least, %minus_one : i8
  %1 = arith.remui %least, %c0 : i8
  %2 = arith.shli %least, %c8 : i8
  %3 = arith.fptosi %large : f32 to i8
  %4 = arith.divf %zero, %zero : f32
  %5 = arith.addf %x, %zero : f32
  %6 = arith.subi %t, %t : tensor<?xi8>
  %7 = index.divu %beyond_32_bits, %two
  return %0, %1, %2, %3, %4, %5, %6, %7 : i8, i8, i8, i8, f32, f32, tensor<?xi8>, index
}

// MLIR rewrites each of these, and so changes some results.
// CHECK-LABEL: @sound
// CHECK: arith.index_cast %arg0 : index to i8
// CHECK-NEXT: arith.index_cast
// CHECK-NEXT: arith.sitofp %arg1 : i64 to f64
// CHECK-NEXT: arith.truncf
// CHECK-NEXT: index.sub
// CHECK-NEXT: index.cmp slt
// CHECK-NEXT: arith.addi %arg2, %c-56_i8 overflow<nuw> : i8
func.func @sound(%i: index, %n: i64, %a: i8, %j: index) -> (index, f32, i1, i8) {
  %0 = arith.index_cast %i : index to i8
  %1 = arith.index_cast %0 : i8 to index
  %2 = arith.sitofp %n : i64 to f64
  %3 = arith.truncf %2 : f64 to f32
  %zero = index.constant 0
  %4 = index.sub %i, %j
  %5 = index.cmp slt(%4, %zero)
  %c100 = arith.constant 100 : i8
  %6 = arith.addi %a, %c100 overflow<nsw, nuw> : i8
  %7 = arith.addi %6, %c100 overflow<nsw, nuw> : i8
  return %1, %3, %5, %7 : index, f32, i1, i8
}

// CHECK-LABEL: @identities
// CHECK-NEXT: %[[POISON:.*]] = ub.poison : i32
// CHECK-NEXT: return %arg0, %arg1, %arg0, %arg1, %arg2, %arg0, %[[POISON]]
func.func @identities(%a: i32, %b: i32, %x: f32) -> (i32, i32, i32, i32, f32, i32, i32) {
  %difference = arith.subi %a, %b : i32
  %0 = arith.addi %b, %difference : i32
  %mixed = arith.xori %a, %b : i32
  %1 = arith.xori %a, %mixed : i32
  %product = arith.muli %a, %b overflow<nsw> : i32
  %2 = arith.divsi %product, %b : i32
  %equal = arith.cmpi eq, %a, %b : i32
  %3 = arith.select %equal, %a, %b : i32
  %wide = arith.extf %x : f32 to f64
  %4 = arith.truncf %wide : f64 to f32
  %index = arith.index_cast %a : i32 to index
  %5 = arith.index_cast %index : index to i32
  %poison = ub.poison : i32
  %6 = arith.addi %a, %poison : i32
  return %0, %1, %2, %3, %4, %5, %6 : i32, i32, i32, i32, f32, i32, i32
}

// CHECK-LABEL: @patterns
// CHECK: arith.subi %c2_i32, %arg0 : i32
// CHECK-NEXT: arith.muli %arg0, %c15_i32 : i32
// CHECK-NEXT: %[[BELOW:.*]] = arith.cmpi sle, %arg0, %c3_i32 : i32
// CHECK-NEXT: arith.extui %[[BELOW]] : i1 to i32
// CHECK-NEXT: arith.cmpi sge, %arg0, %c-2_i32 : i32
// CHECK-NEXT: arith.extui %arg1 : i8 to i16
// CHECK-NEXT: index.mins %arg2, %idx3
// CHECK-NEXT: return {{.*}}, %true :
func.func @patterns(%a: i32, %byte: i8, %i: index) -> (i32, i32, i32, i1, i16, index, i1) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %c5 = arith.constant 5 : i32
  %sum = arith.addi %c3, %a : i32
  %0 = arith.subi %c5, %sum : i32
  %triple = arith.muli %a, %c3 : i32
  %1 = arith.muli %triple, %c5 : i32
  %above = arith.cmpi slt, %c3, %a : i32
  %2 = arith.select %above, %c0, %c1 : i32
  %float = arith.sitofp %a : i32 to f64
  %limit = arith.constant -2.5 : f64
  %3 = arith.cmpf oge, %float, %limit : f64
  %unsigned = arith.extui %byte : i8 to i32
  %long = arith.extsi %unsigned : i32 to i64
  %4 = arith.trunci %long : i64 to i16
  %i3 = index.constant 3
  %i5 = index.constant 5
  %capped = index.mins %i, %i5
  %5 = index.mins %capped, %i3
  %6 = index.cmp slt(%5, %i5)
  return %0, %1, %2, %3, %4, %5, %6 : i32, i32, i32, i1, i16, index, i1
}

// CHECK-LABEL: @functions
// CHECK-DAG: arith.constant 2.71828175 : f32
// CHECK-DAG: arith.constant 0xFF800000 : f32
// CHECK-DAG: arith.constant -2.000000e+00 : f32
// CHECK-DAG: arith.constant -243 : i32
// CHECK-DAG: arith.constant 29 : i32
// CHECK-NOT: math.
// CHECK: math.sqrt
func.func @functions() -> (f32, f32, f32, i32, i32, f32) {
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %tie = arith.constant -2.5 : f32
  %base = arith.constant -3 : i32
  %five = arith.constant 5 : i32
  %0 = math.exp %one : f32
  %1 = math.log %zero : f32
  %2 = math.roundeven %tie : f32
  %3 = math.ipowi %base, %five : i32
  %4 = math.ctlz %five : i32
  %5 = math.sqrt %tie : f32
  return %0, %1, %2, %3, %4, %5 : f32, f32, f32, i32, i32, f32
}
