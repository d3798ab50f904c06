// RUN: tahr opt %s --schedule-loops='wide-bits=256 cache-bytes=524288' --remarks -o %t 2>&1 | FileCheck %s --implicit-check-not=remark
// RUN: FileCheck %s --check-prefix=CODE < %t

// CODE-LABEL: func @product
// CODE:       scf.if
// CODE:       memref.alloc
// CODE:       vector.maskedstore
// CODE:       memref.dealloc
// CODE:       tahr.versioned
func.func @product(%A: memref<100x90xf64>, %B: memref<90x70xf64>, %C: memref<100x70xf64>) {
  // CHECK: :[[@LINE+1]]:3: remark: loop tiled for registers: {{.*}} in vectors of 4, 1 operand packed, behind a run-time overlap test
  affine.for %i = 0 to 100 {
    affine.for %k = 0 to 90 {
      affine.for %j = 0 to 70 {
        %a = affine.load %A[%i, %k] : memref<100x90xf64>
        %b = affine.load %B[%k, %j] : memref<90x70xf64>
        %c = affine.load %C[%i, %j] : memref<100x70xf64>
        %term = arith.mulf %a, %b : f64
        %sum = arith.addf %c, %term : f64
        affine.store %sum, %C[%i, %j] : memref<100x70xf64>
      }
    }
  }
  return
}

// Too little work.
func.func @small(%A: memref<8x8xf64>, %C: memref<8x8xf64>) {
  affine.for %i = 0 to 8 {
    affine.for %k = 0 to 8 {
      affine.for %j = 0 to 8 {
        %a = affine.load %A[%k, %j] : memref<8x8xf64>
        affine.store %a, %C[%i, %j] : memref<8x8xf64>
      }
    }
  }
  return
}

func.func @time_steps(%A: memref<1000x1000xf64>) {
  // CHECK: :[[@LINE+1]]:3: remark: loop skewed: 16 rounds sweep together, 1 apart
  affine.for %t = 0 to 50 {
    affine.for %i = 1 to 999 {
      affine.for %j = 0 to 999 {
        %above = affine.load %A[%i - 1, %j + 1] : memref<1000x1000xf64>
        %below = affine.load %A[%i + 1, %j] : memref<1000x1000xf64>
        %sum = arith.addf %above, %below : f64
        affine.store %sum, %A[%i, %j] : memref<1000x1000xf64>
      }
    }
  }
  return
}

// A row reads one that is any distance away, so the steps cannot sweep together.
func.func @mirror(%A: memref<1000x1000xf64>) {
  affine.for %t = 0 to 50 {
    affine.for %i = 0 to 1000 {
      affine.for %j = 1 to 1000 {
        %far = affine.load %A[999 - %i, %j - 1] : memref<1000x1000xf64>
        affine.store %far, %A[%i, %j] : memref<1000x1000xf64>
      }
    }
  }
  return
}

func.func @solve(%U: memref<200x200xf64> {llvm.noalias}, %x: memref<200xf64>) {
  // CHECK: :[[@LINE+1]]:3: remark: loop interchanged with the loop over its earlier rounds
  affine.for %j = 0 to 200 {
    affine.for %k = 0 to affine_map<(d) -> (d)>(%j) {
      %u = affine.load %U[%k, %j] : memref<200x200xf64>
      %known = affine.load %x[%k] : memref<200xf64>
      %rest = affine.load %x[%j] : memref<200xf64>
      %term = arith.mulf %u, %known : f64
      %less = arith.subf %rest, %term : f64
      affine.store %less, %x[%j] : memref<200xf64>
    }
    %rest = affine.load %x[%j] : memref<200xf64>
    %pivot = affine.load %U[%j, %j] : memref<200x200xf64>
    %value = arith.divf %rest, %pivot : f64
    affine.store %value, %x[%j] : memref<200xf64>
  }
  return
}

// CODE-LABEL: func @cell
// CODE:       affine.if
// CODE-NEXT:    affine.load
// CODE-NEXT:    affine.for {{.*}} iter_args
func.func @cell(%x: memref<?xf32> {llvm.noalias}, %total: memref<f32>, %n: index) {
  // CHECK: :[[@LINE+1]]:3: remark: loop keeps 1 element in registers
  affine.for %i = 0 to %n {
    %term = affine.load %x[%i] : memref<?xf32>
    %before = affine.load %total[] : memref<f32>
    %after = arith.addf %before, %term : f32
    affine.store %after, %total[] : memref<f32>
  }
  return
}

// No tile: the load of %A takes the counter of the columns, yet is no vector.
func.func @ignored_counter(%A: memref<64x64xi32> {llvm.noalias}, %C: memref<64x64xi32>) {
  affine.for %j = 0 to 64 {
    // CHECK: :[[@LINE+1]]:5: remark: loop keeps 1 element in registers
    affine.for %k = 0 to 64 {
      %same = affine.apply affine_map<(k, j) -> (k)>(%k, %j)
      %a = affine.load %A[0, %same] : memref<64x64xi32>
      %c = affine.load %C[0, %j] : memref<64x64xi32>
      %sum = arith.addi %c, %a : i32
      affine.store %sum, %C[0, %j] : memref<64x64xi32>
    }
  }
  return
}

// No tile: the condition cannot be computed, which is for the lowering to report.
func.func @negative_divisor(%A: memref<64x64xi32> {llvm.noalias}, %y: memref<64xi32>) {
  affine.for %k = 0 to 64 {
    affine.for %j = 0 to 64 {
      affine.if affine_set<(k) : (k floordiv -2 >= 0)>(%k) {
        %a = affine.load %A[%k, %j] : memref<64x64xi32>
        affine.store %a, %y[%j] : memref<64xi32>
      }
    }
  }
  return
}

// No wavefront: it would walk to the far end of the minimum.
func.func @capped_sweep(%A: memref<?x?xf64>, %n: index) {
  // CHECK: :[[@LINE+1]]:3: remark: loop unrolled and jammed by 4
  affine.for %i = 1 to 100 {
    affine.for %j = 1 to min affine_map<()[n] -> (n, 1000000000000)>()[%n] {
      %left = affine.load %A[%i, %j - 1] : memref<?x?xf64>
      %above = affine.load %A[%i - 1, %j] : memref<?x?xf64>
      %next = arith.subf %above, %left : f64
      affine.store %next, %A[%i, %j] : memref<?x?xf64>
    }
  }
  return
}

func.func @transpose(%A: memref<1000x1000xf32> {llvm.noalias}, %B: memref<1000x1000xf32>) {
  // CHECK: :[[@LINE+1]]:3: remark: loop tiled for the cache: 64 x 64
  affine.for %i = 0 to 1000 {
    affine.for %j = 0 to 1000 {
      %a = affine.load %A[%i, %j] : memref<1000x1000xf32>
      affine.store %a, %B[%j, %i] : memref<1000x1000xf32>
    }
  }
  return
}

func.func @running_sums(%A: memref<100x100xf32>) {
  // CHECK: :[[@LINE+1]]:3: remark: loop unrolled and jammed by 4
  affine.for %i = 0 to 100 {
    affine.for %j = 1 to 100 {
      %before = affine.load %A[%i, %j - 1] : memref<100x100xf32>
      %own = affine.load %A[%i, %j] : memref<100x100xf32>
      %sum = arith.addf %before, %own : f32
      affine.store %sum, %A[%i, %j] : memref<100x100xf32>
    }
  }
  return
}

func.func @pairs(%A: memref<?xf32> {llvm.noalias}, %B: memref<?xf32>) {
  // CHECK: :[[@LINE+1]]:3: remark: loop has 1 of its inner loops unrolled fully
  affine.for %i = 0 to 5000 {
    affine.for %j = 0 to 2 {
      %a = affine.load %A[%i * 3 + %j] : memref<?xf32>
      affine.store %a, %B[%i * 2 + %j] : memref<?xf32>
    }
  }
  return
}
