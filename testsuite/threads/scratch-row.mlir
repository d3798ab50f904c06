// RUN: tahr run %s -O0 > %t.plain
// RUN: tahr run %s --threads 3 --remarks > %t.shared 2> %t.remarks
// RUN: diff %t.plain %t.shared
// RUN: FileCheck %s < %t.remarks

func.func private @planes(%A: memref<12x40x48xf64>, %C: memref<48x48xf64>, %row: memref<48xf64>) {
  %zero = arith.constant 0.0 : f64
  // CHECK-DAG: :[[@LINE+1]]:3: remark: loop runs on threads
  affine.for %r = 1 to 12 {
    // CHECK-DAG: :[[@LINE+1]]:5: remark: loop has a copy of its scratch row for each round
    affine.for %q = 0 to 40 {
      affine.for %p = 0 to 48 {
        affine.store %zero, %row[%p] : memref<48xf64>
        affine.for %k = 0 to 48 {
          %sum = affine.load %row[%p] : memref<48xf64>
          %a = affine.load %A[%r, %q, %k] : memref<12x40x48xf64>
          %c = affine.load %C[%k, %p] : memref<48x48xf64>
          %term = arith.mulf %a, %c : f64
          %next = arith.addf %sum, %term : f64
          affine.store %next, %row[%p] : memref<48xf64>
        }
      }
      affine.for %p = 0 to 48 {
        %sum = affine.load %row[%p] : memref<48xf64>
        affine.store %sum, %A[%r, %q, %p] : memref<12x40x48xf64>
      }
    }
  }
  return
}

// Each plane comes from the one before it, so only the rows are free.
func.func private @chained(%A: memref<12x40x48xf64>, %C: memref<48x48xf64>, %row: memref<48xf64>) {
  %zero = arith.constant 0.0 : f64
  affine.for %r = 1 to 12 {
    // CHECK-DAG: :[[@LINE+1]]:5: remark: loop has a copy of its scratch row for each round
    affine.for %q = 0 to 40 {
      affine.for %p = 0 to 48 {
        affine.store %zero, %row[%p] : memref<48xf64>
        affine.for %k = 0 to 48 {
          %sum = affine.load %row[%p] : memref<48xf64>
          %a = affine.load %A[%r - 1, %q, %k] : memref<12x40x48xf64>
          %c = affine.load %C[%k, %p] : memref<48x48xf64>
          %term = arith.mulf %a, %c : f64
          %next = arith.addf %sum, %term : f64
          affine.store %next, %row[%p] : memref<48xf64>
        }
      }
      affine.for %p = 0 to 48 {
        %sum = affine.load %row[%p] : memref<48xf64>
        affine.store %sum, %A[%r, %q, %p] : memref<12x40x48xf64>
      }
    }
  }
  return
}

func.func private @show(%row: memref<48xf64>) {
  %values = affine.vector_load %row[0] : memref<48xf64>, vector<48xf64>
  %bits = arith.bitcast %values : vector<48xf64> to vector<48xi64>
  vector.print %bits : vector<48xi64>
  return
}

func.func @main() {
  %A = memref.alloc() : memref<12x40x48xf64>
  %C = memref.alloc() : memref<48x48xf64>
  %row = memref.alloc() : memref<48xf64>
  affine.for %i = 0 to 23040 {
    %mixed = affine.apply affine_map<(d) -> (d * 73 mod 251 - 125)>(%i)
    %number = arith.index_cast %mixed : index to i32
    %x = arith.sitofp %number : i32 to f64
    affine.store %x, %A[%i floordiv 1920, (%i floordiv 48) mod 40, %i mod 48] : memref<12x40x48xf64>
    affine.store %x, %C[(%i floordiv 48) mod 48, %i mod 48] : memref<48x48xf64>
  }
  call @planes(%A, %C, %row) : (memref<12x40x48xf64>, memref<48x48xf64>, memref<48xf64>) -> ()
  call @show(%row) : (memref<48xf64>) -> ()
  call @chained(%A, %C, %row) : (memref<12x40x48xf64>, memref<48x48xf64>, memref<48xf64>) -> ()
  call @show(%row) : (memref<48xf64>) -> ()
  return
}
