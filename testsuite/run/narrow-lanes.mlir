// A vector's lanes are packed, but a memref's elements are padded. Every kind of access still meets the elements.
// RUN: tahr run -O0 %s | FileCheck --match-full-lines %s
// RUN: tahr run -O3 %s | FileCheck --match-full-lines %s

memref.global @flags : memref<4xi1> = dense<[true, false, true, true]>

func.func @main() {
  %zero = arith.constant 0 : index
  %two = arith.constant 2 : index
  %false = arith.constant false
  %all = arith.constant dense<true> : vector<4xi1>
  %none = arith.constant dense<false> : vector<4xi1>
  %lanes = arith.constant dense<[0, 1, 2, 3]> : vector<4xi32>
  %flags = memref.get_global @flags : memref<4xi1>

  // CHECK-COUNT-4: ( 1, 0, 1, 1 )
  %gathered = vector.gather %flags[%zero] [%lanes], %all, %none
      : memref<4xi1>, vector<4xi32>, vector<4xi1>, vector<4xi1> into vector<4xi1>
  vector.print %gathered : vector<4xi1>
  %masked = vector.maskedload %flags[%zero], %all, %none : memref<4xi1>, vector<4xi1>, vector<4xi1> into vector<4xi1>
  vector.print %masked : vector<4xi1>
  %transferred = vector.transfer_read %flags[%zero], %false : memref<4xi1>, vector<4xi1>
  vector.print %transferred : vector<4xi1>
  %loaded = vector.load %flags[%zero] : memref<4xi1>, vector<4xi1>
  vector.print %loaded : vector<4xi1>

  // CHECK-NEXT: ( 1, 1, 0, 0 )
  %padded = vector.transfer_read %flags[%two], %false : memref<4xi1>, vector<4xi1>
  vector.print %padded : vector<4xi1>

  // CHECK-NEXT: 30
  %numbers = arith.constant dense<[10, 20, 30, 40]> : vector<4xi24>
  %buffer = memref.alloca() : memref<4xi24>
  vector.store %numbers, %buffer[%zero] : memref<4xi24>, vector<4xi24>
  %third = memref.load %buffer[%two] : memref<4xi24>
  vector.print %third : i24
  return
}
