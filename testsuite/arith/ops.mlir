// The custom forms of arith, math, index and ub survive printing, and a trip through the generic form.
// RUN: tahr opt %s | FileCheck %s
// RUN: tahr opt %s --mlir-print-op-generic | tahr opt | FileCheck %s

// CHECK-LABEL: @constants
func.func @constants() {
  // CHECK-NEXT: %c-3_i8 = arith.constant -3 : i8
  // CHECK-NEXT: %c4 = arith.constant 4 : index
  // CHECK-NEXT: %true = arith.constant true
  // CHECK-NEXT: %cst = arith.constant 5.000000e-01 : bf16
  // CHECK-NEXT: %cst_0 = arith.constant dense<1> : vector<[4]xi32>
  // CHECK-NEXT: %c18446744073709551616_i128 = arith.constant
  // CHECK-NEXT: %idx-3 = index.constant -3
  // CHECK-NEXT: %false = index.bool.constant false
  // CHECK-NEXT: %vscale = vector.vscale
  // CHECK-NEXT: %c4_vscale = arith.muli %vscale, %c4 : index
  // CHECK-NEXT: %0 = ub.poison : vector<2xf32>
  // CHECK-NEXT: ub.unreachable
  %0 = arith.constant 253 : i8
  %1 = arith.constant 4 : index
  %2 = arith.constant 1 : i1
  %3 = arith.constant 0.5 : bf16
  %4 = arith.constant dense<1> : vector<[4]xi32>
  %5 = arith.constant 18446744073709551616 : i128
  %6 = index.constant -3
  %7 = index.bool.constant false
  %8 = vector.vscale
  %9 = arith.muli %8, %1 : index
  %10 = ub.poison <#ub.poison> : vector<2xf32>
  ub.unreachable
}

// CHECK-LABEL: @syntax
func.func @syntax(%n: i32, %x: f32, %v: vector<2xf32>, %i: index, %scale: f8E8M0FNU) {
  // CHECK-NEXT: arith.addi %arg0, %arg0 overflow<nsw, nuw> : i32
  // CHECK-NEXT: arith.shrsi %arg0, %arg0 exact : i32
  // CHECK-NEXT: %sum, %overflow = arith.addui_extended %arg0, %arg0 : i32, i1
  // CHECK-NEXT: %low, %high = arith.mulsi_extended %arg0, %arg0 : i32
  // CHECK-NEXT: arith.mulf %arg1, %arg1 fastmath<reassoc,nnan> : f32
  // CHECK-NEXT: arith.negf %arg1 : f32
  // CHECK-NEXT: %[[MASK:.*]] = arith.cmpf ult, %arg2, %arg2 fastmath<fast> : vector<2xf32>
  // CHECK-NEXT: arith.select %[[MASK]], %arg2, %arg2 : vector<2xi1>, vector<2xf32>
  // CHECK-NEXT: arith.select %overflow, %arg2, %arg2 : vector<2xf32>
  // CHECK-NEXT: arith.truncf %arg1 upward fastmath<contract> : f32 to f16
  // CHECK-NEXT: arith.scaling_truncf %arg1, %arg4 : f32, f8E8M0FNU to f4E2M1FN
  // CHECK-NEXT: %sin, %cos = math.sincos %arg1 : f32
  // CHECK-NEXT: math.clampf %arg1 to [%sin, %cos] : f32
  // CHECK-NEXT: math.fpowi %arg1, %arg0 : f32, i32
  // CHECK-NEXT: math.isnan %arg2 : vector<2xf32>
  // CHECK-NEXT: index.cmp uge(%arg3, %arg3)
  // CHECK-NEXT: index.castu %arg3 : index to ui8
  %0 = arith.addi %n, %n overflow<nuw, nsw> : i32
  %1 = arith.shrsi %n, %n exact : i32
  %2:2 = arith.addui_extended %n, %n : i32, i1
  %3:2 = arith.mulsi_extended %n, %n : i32
  %4 = arith.mulf %x, %x fastmath<nnan, reassoc> : f32
  %5 = arith.negf %x fastmath<none> : f32
  %6 = arith.cmpf ult, %v, %v fastmath<fast> : vector<2xf32>
  %7 = arith.select %6, %v, %v : vector<2xi1>, vector<2xf32>
  %8 = arith.select %2#1, %v, %v : i1, vector<2xf32>
  %9 = arith.truncf %x upward fastmath<contract> : f32 to f16
  %10 = arith.scaling_truncf %x, %scale : f32, f8E8M0FNU to f4E2M1FN
  %11:2 = math.sincos %x : f32
  %12 = math.clampf %x to [%11#0, %11#1] : f32
  %13 = math.fpowi %x, %n : f32, i32
  %14 = math.isnan %v : vector<2xf32>
  %15 = index.cmp uge(%i, %i)
  %16 = index.castu %i : index to ui8
  return
}
