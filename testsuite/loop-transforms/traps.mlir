// Programs on which a careless transform goes wrong. Each prints the same after every pass, with all constants folded too.
// DEFINE: %{pass} =
// DEFINE: %{check} = tahr opt %s %{pass} | tahr run -O2 - | FileCheck --match-full-lines %s
// RUN: %{check}
// REDEFINE: %{pass} = --affine-loop-fusion=maximal --affine-loop-coalescing
// RUN: %{check}
// REDEFINE: %{pass} = --affine-loop-tile=tile-size=2 --affine-loop-normalize --scf-for-loop-range-folding
// RUN: %{check}
// REDEFINE: %{pass} = --affine-loop-unroll-jam=unroll-jam-factor=2 --affine-loop-unroll=unroll-factor=3
// RUN: %{check}
// REDEFINE: %{pass} = --affine-loop-interchange=permutation-map=1,0 --affine-loop-distribute
// RUN: %{check}
// REDEFINE: %{pass} = --affine-super-vectorize='virtual-vector-size=4 vectorize-reductions' --affine-simplify-structures
// RUN: %{check}

memref.global "private" @table : memref<6xi32> = dense<[1, 2, 3, 4, 5, 6]>

func.func private @show(%m: memref<6xi32>) {
  %all = affine.vector_load %m[0] : memref<6xi32>, vector<6xi32>
  vector.print %all : vector<6xi32>
  return
}

func.func private @empty_ranges(%n: index, %m: index) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %count = affine.for %i = 1 to %n iter_args(%outer = %zero) -> i32 {
    %row = affine.for %j = 1 to %m iter_args(%inner = %outer) -> i32 {
      %next = arith.addi %inner, %one : i32
      affine.yield %next : i32
    }
    affine.yield %row : i32
  }
  vector.print %count : i32
  return
}

func.func private @argument_is_the_global(%m: memref<6xi32>) {
  %table = memref.get_global @table : memref<6xi32>
  %t = memref.alloc() : memref<6xi32>
  affine.for %i = 0 to 6 {
    %x = affine.load %table[%i] : memref<6xi32>
    affine.store %x, %t[%i] : memref<6xi32>
  }
  affine.for %i = 0 to 6 {
    %x = affine.load %t[5 - %i] : memref<6xi32>
    affine.store %x, %m[%i] : memref<6xi32>
  }
  memref.dealloc %t : memref<6xi32>
  return
}

func.func private @input_changes_between(%m: memref<6xi32> {llvm.noalias}, %out: memref<6xi32>) {
  %t = memref.alloc() : memref<6xi32>
  %mark = arith.constant -7 : i32
  affine.for %i = 0 to 6 {
    %x = affine.load %m[%i] : memref<6xi32>
    affine.store %x, %t[%i] : memref<6xi32>
  }
  %view = memref.cast %m : memref<6xi32> to memref<?xi32>
  affine.store %mark, %view[2] : memref<?xi32>
  affine.for %i = 0 to 6 {
    %x = affine.load %t[5 - %i] : memref<6xi32>
    affine.store %x, %out[%i] : memref<6xi32>
  }
  memref.dealloc %t : memref<6xi32>
  return
}

// The buffer hands values from one outer round to the next, so it can neither go nor shrink.
func.func private @buffer_outlives_the_round(%out: memref<6xi32>) {
  %t = memref.alloc() : memref<6xi32>
  affine.for %round = 0 to 2 {
    affine.for %i = 0 to 6 {
      affine.if affine_set<(d0) : (d0 == 0)>(%round) {
        %x = arith.index_cast %i : index to i32
        affine.store %x, %t[%i] : memref<6xi32>
      }
    }
    affine.for %i = 0 to 6 {
      %x = affine.load %t[%i] : memref<6xi32>
      affine.store %x, %out[%i] : memref<6xi32>
    }
  }
  memref.dealloc %t : memref<6xi32>
  return
}

// Two groups of loops fuse, and an op between those of the second uses a result of the first.
func.func private @result_of_a_fused_loop(%m: memref<6xi32> {llvm.noalias}, %out: memref<6xi32>) {
  %zero = arith.constant 0 : i32
  affine.for %i = 0 to 6 {
    affine.store %zero, %m[%i] : memref<6xi32>
  }
  affine.for %i = 0 to 6 {
    affine.store %zero, %out[%i] : memref<6xi32>
  }
  %sum = affine.for %i = 0 to 6 iter_args(%so_far = %zero) -> i32 {
    %x = affine.load %m[%i] : memref<6xi32>
    %k = arith.index_cast %i : index to i32
    %term = arith.addi %x, %k : i32
    %next = arith.addi %so_far, %term : i32
    affine.yield %next : i32
  }
  %twice = arith.addi %sum, %sum : i32
  affine.for %i = 0 to 6 {
    affine.store %twice, %out[%i] : memref<6xi32>
  }
  return
}

func.func private @prints_in_order() {
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 3 step 2 {
      %k = affine.apply affine_map<(i, j) -> (i * 10 + j)>(%i, %j)
      vector.print %k : index
    }
  }
  return
}

func.func private @lanes_past_the_end(%m: memref<6xi32>) {
  %sixty = arith.constant 60 : i32
  %minus_zero = arith.constant -0.0 : f32
  affine.for %i = 0 to 5 {
    %k = affine.apply affine_map<(i) -> (5 - i)>(%i)
    %divisor = arith.index_cast %k : index to i32
    %quotient = arith.divsi %sixty, %divisor : i32
    affine.store %quotient, %m[%i] : memref<6xi32>
  }
  %least = affine.for %i = 0 to 3 iter_args(%so_far = %sixty) -> i32 {
    %x = affine.load %m[%i + 2] : memref<6xi32>
    %k = arith.index_cast %i : index to i32
    %z = arith.subi %x, %k : i32
    %next = arith.minsi %so_far, %z : i32
    affine.yield %next : i32
  }
  vector.print %least : i32
  %sum = affine.for %i = 0 to 3 iter_args(%so_far = %minus_zero) -> f32 {
    %next = arith.addf %so_far, %minus_zero : f32
    affine.yield %next : f32
  }
  vector.print %sum : f32
  return
}

func.func private @unsigned_counters(%step: i8) {
  %c1 = arith.constant 1 : i8
  %c2 = arith.constant 2 : i8
  %c120 = arith.constant 120 : i8
  %c140 = arith.constant 140 : i8
  scf.for unsigned %i = %c1 to %c2 step %c1 : i8 {
    scf.for unsigned %j = %c120 to %c140 step %step : i8 {
      %twice = arith.muli %j, %c2 : i8
      vector.print %twice : i8
    }
  }
  return
}

func.func private @parallel_with_steps(%m: memref<6xi32>, %n: index) {
  affine.parallel (%i) = (max(1, symbol(%n))) to (6) step (3) {
    %x = arith.index_cast %i : index to i32
    affine.store %x, %m[%i] : memref<6xi32>
  }
  return
}

func.func @main() {
  %minus3 = arith.constant -3 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c6 = arith.constant 6 : index
  %c15 = arith.constant 15 : i8
  %table = memref.get_global @table : memref<6xi32>
  %out = memref.alloca() : memref<6xi32>
  // CHECK:      0
  // CHECK-NEXT: 0
  // CHECK-NEXT: 25
  call @empty_ranges(%minus3, %minus3) : (index, index) -> ()
  call @empty_ranges(%c6, %c1) : (index, index) -> ()
  call @empty_ranges(%c6, %c6) : (index, index) -> ()
  // CHECK-NEXT: ( 6, 5, 4, 3, 2, 1 )
  call @argument_is_the_global(%table) : (memref<6xi32>) -> ()
  call @show(%table) : (memref<6xi32>) -> ()
  // CHECK-NEXT: ( 1, 2, 3, 4, 5, 6 )
  call @input_changes_between(%table, %out) : (memref<6xi32>, memref<6xi32>) -> ()
  call @show(%out) : (memref<6xi32>) -> ()
  // CHECK-NEXT: ( 0, 1, 2, 3, 4, 5 )
  call @buffer_outlives_the_round(%out) : (memref<6xi32>) -> ()
  call @show(%out) : (memref<6xi32>) -> ()
  // CHECK-NEXT: ( 30, 30, 30, 30, 30, 30 )
  call @result_of_a_fused_loop(%table, %out) : (memref<6xi32>, memref<6xi32>) -> ()
  call @show(%out) : (memref<6xi32>) -> ()
  // CHECK-NEXT: 0
  // CHECK-NEXT: 2
  // CHECK-NEXT: 10
  // CHECK-NEXT: 12
  call @prints_in_order() : () -> ()
  // CHECK-NEXT: 20
  // CHECK-NEXT: -0
  // CHECK-NEXT: ( 12, 15, 20, 30, 60, 30 )
  call @lanes_past_the_end(%out) : (memref<6xi32>) -> ()
  call @show(%out) : (memref<6xi32>) -> ()
  // CHECK-NEXT: -16
  // CHECK-NEXT: 14
  call @unsigned_counters(%c15) : (i8) -> ()
  // CHECK-NEXT: ( 12, 15, 2, 30, 60, 5 )
  call @parallel_with_steps(%out, %c2) : (memref<6xi32>, index) -> ()
  call @show(%out) : (memref<6xi32>) -> ()
  return
}
