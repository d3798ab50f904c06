// RUN: tahr deps %s | FileCheck %s

// CHECK-LABEL: in @steps
// CHECK: dependences
// CHECK-NEXT: none
func.func @steps(%m: memref<?xf32>, %n: index) {
  affine.for %i = 0 to %n step 2 {
    %v = affine.load %m[%i + 3] : memref<?xf32>
    affine.store %v, %m[%i] : memref<?xf32>
  }
  return
}

// Only j < i keeps the diagonal apart from the rows.
// CHECK-LABEL: in @triangle
// CHECK: i at {{.*}}: sequential
// CHECK-NEXT: j at {{.*}}: parallel{{$}}
func.func @triangle(%m: memref<?x?xf32>, %n: index) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
      %v = affine.load %m[%j, %j] : memref<?x?xf32>
      affine.store %v, %m[%i, %j] : memref<?x?xf32>
      affine.store %v, %m[%i + 1, %j] : memref<?x?xf32>
    }
  }
  return
}

// CHECK-LABEL: in @box
// CHECK: flow S1 -> S0, carried by t, distance (1.., -1, 0), direction (<, >, =)
// CHECK: x at {{.*}}: sequential
// CHECK-NEXT: y at {{.*}}: parallel
func.func @box(%m: memref<?x?xf32>, %n: index) {
  affine.for %t = 0 to %n {
    affine.parallel (%x, %y) = (0, 0) to (8, symbol(%n)) {
      %v = affine.load %m[%x + 1, %y] : memref<?x?xf32>
      affine.store %v, %m[%x, %y] : memref<?x?xf32>
    }
  }
  return
}

// CHECK-LABEL: in @narrow_counter
// CHECK: anti S0 -> S1, carried by i, distance (2), direction (<){{$}}
// CHECK-LABEL: in @narrow_counter
// CHECK: assumed
func.func @narrow_counter(%m: memref<?xf32>, %n: i8) {
  %c0 = arith.constant 0 : i8
  %c1 = arith.constant 1 : i8
  %c2 = arith.constant 2 : i8
  scf.for %i = %c0 to %n step %c1 : i8 {
    %ahead = arith.addi %i, %c2 overflow<nsw> : i8
    %from = arith.index_cast %ahead : i8 to index
    %to = arith.index_cast %i : i8 to index
    %v = memref.load %m[%from] : memref<?xf32>
    memref.store %v, %m[%to] : memref<?xf32>
  }
  scf.for %i = %c0 to %n step %c1 : i8 {
    %wraps = arith.muli %i, %c2 : i8
    %to = arith.index_cast %wraps : i8 to index
    %v = arith.constant 0.0 : f32
    memref.store %v, %m[%to] : memref<?xf32>
  }
  return
}

// A loaded subscript may be anything, but it stands still in the inner loop.
// CHECK-LABEL: in @indirect
// CHECK: i at {{.*}}: sequential: a possible output dependence
// CHECK-NEXT: j at {{.*}}: parallel{{$}}
func.func @indirect(%rows: memref<?xindex> {llvm.noalias}, %m: memref<?xf32>, %n: index, %v: f32) {
  affine.for %i = 0 to %n {
    %start = affine.load %rows[%i] : memref<?xindex>
    affine.for %j = 0 to 8 {
      %at = arith.addi %start, %j : index
      memref.store %v, %m[%at] : memref<?xf32>
    }
  }
  return
}

// CHECK-LABEL: in @vectors
// CHECK: i at {{.*}}: parallel{{$}}
// CHECK-LABEL: in @vectors
// CHECK: output S0 -> S0, carried by i, distance (3), direction (<){{$}}
// CHECK-LABEL: in @vectors
// CHECK: i at {{.*}}: sequential
// CHECK-NEXT: j at {{.*}}: parallel{{$}}
func.func @vectors(%m: memref<?xf32>, %g: memref<?x?xf32>, %n: index, %v: vector<4xf32>) {
  affine.for %i = 0 to %n step 4 {
    affine.vector_store %v, %m[%i] : memref<?xf32>, vector<4xf32>
  }
  affine.for %i = 0 to %n step 3 {
    vector.store %v, %m[%i] : memref<?xf32>, vector<4xf32>
  }
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      vector.transfer_write %v, %g[%i, %j] {permutation_map = affine_map<(i, j) -> (i)>} : vector<4xf32>, memref<?x?xf32>
    }
  }
  return
}

// CHECK-LABEL: in @digits
// CHECK: i at {{.*}}: parallel{{$}}
func.func @digits(%m: memref<4x8xf32>, %flat: memref<32xf32> {llvm.noalias}, %v: f32) {
  affine.for %i = 0 to 32 {
    %digits:2 = affine.delinearize_index %i into (4, 8) : index, index
    memref.store %v, %m[%digits#0, %digits#1] : memref<4x8xf32>
    %transposed = affine.linearize_index [%digits#1, %digits#0] by (8, 4) : index
    memref.store %v, %flat[%transposed] : memref<32xf32>
  }
  return
}

// CHECK-LABEL: in @carried
// CHECK: i at {{.*}}: parallel; it carries a reduction on %outer (addi)
// CHECK-NEXT: j at {{.*}}: parallel; it carries a reduction on %inner (addi)
// CHECK-LABEL: in @carried
// CHECK: i at {{.*}}: sequential: each iteration needs %sum from the one before
func.func @carried(%m: memref<?x?xi32>, %n: index, %first: i32) {
  %total = affine.for %i = 0 to %n iter_args(%outer = %first) -> i32 {
    %row = affine.for %j = 0 to %n iter_args(%inner = %outer) -> i32 {
      %v = affine.load %m[%i, %j] : memref<?x?xi32>
      %next = arith.subi %inner, %v : i32
      affine.yield %next : i32
    }
    affine.yield %row : i32
  }
  %prefix = affine.for %i = 0 to %n iter_args(%sum = %first) -> i32 {
    %next = arith.addi %sum, %first : i32
    affine.store %next, %m[%i, 0] : memref<?x?xi32>
    affine.yield %next : i32
  }
  return
}

func.func private @unknown()

// CHECK-LABEL: in @effects
// CHECK: i at {{.*}}: sequential: {{.*}} func.call {{.*}} through unknown effects
// CHECK-LABEL: in @effects
// CHECK: dependences
// CHECK-NEXT: output S1 -> S1, carried by i
// CHECK-NEXT: loops
// CHECK-LABEL: in @effects
// CHECK: i at {{.*}}: parallel{{$}}
// CHECK-NEXT: sequential: it has no counter
func.func @effects(%m: memref<?xi32>, %n: index, %v: i32) {
  affine.for %i = 0 to %n {
    func.call @unknown() : () -> ()
  }
  affine.for %i = 0 to %n {
    affine.store %v, %m[%i] : memref<?xi32>
    vector.print %v : i32
  }
  affine.for %i = 0 to %n {
    scf.while : () -> () {
      %x = memref.load %m[%i] : memref<?xi32>
      %again = arith.cmpi ne, %x, %v : i32
      scf.condition(%again)
    } do {
      memref.store %v, %m[%i] : memref<?xi32>
      scf.yield
    }
  }
  return
}

// Over the integers this condition never holds, but it does where the sum wraps.
// CHECK-LABEL: in @overflow_test
// CHECK: i at {{.*}}: sequential
func.func @overflow_test(%m: memref<?xi64>, %x: i64) {
  %one = arith.constant 1 : i64
  %next = arith.addi %x, %one : i64
  %wrapped = arith.cmpi slt, %next, %x : i64
  affine.for %i = 0 to 8 {
    scf.if %wrapped {
      affine.store %x, %m[0] : memref<?xi64>
    }
  }
  return
}

// The same, behind an op that promises not to wrap, and behind a cast to an index.
// CHECK-LABEL: in @hidden_overflow_tests
// CHECK: i at {{.*}}: sequential
// CHECK: j at {{.*}}: sequential
func.func @hidden_overflow_tests(%m: memref<?xi64>, %x: i64) {
  %one = arith.constant 1 : i64
  %next = arith.addi %x, %one : i64
  %after = arith.addi %next, %one overflow<nsw> : i64
  %wrapped = arith.cmpi slt, %after, %x : i64
  affine.for %i = 0 to 8 {
    scf.if %wrapped {
      affine.store %x, %m[0] : memref<?xi64>
    }
  }
  %before = arith.index_cast %x : i64 to index
  %now = arith.index_cast %next : i64 to index
  %fell = arith.cmpi slt, %now, %before : index
  affine.for %j = 0 to 8 {
    scf.if %fell {
      affine.store %x, %m[0] : memref<?xi64>
    }
  }
  return
}

// CHECK-LABEL: in @one_name_twice
// CHECK: [n, end] -> {
// CHECK: [n, s{{[0-9]+}}] -> {
func.func @one_name_twice(%m: memref<?xi64>, %x: i64, %n: index) {
  affine.for %i = 0 to %n {
    scf.execute_region {
      %end = arith.muli %n, %n : index
      affine.for %j = 0 to %end {
        affine.store %x, %m[%j] : memref<?xi64>
      }
      scf.yield
    }
    %end = arith.xori %n, %n : index
    affine.for %j = 0 to %end {
      affine.store %x, %m[%j] : memref<?xi64>
    }
  }
  return
}
