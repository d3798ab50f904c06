// RUN: tahr opt %s --affine-to-dhir=system-config=%S/Inputs/two.json -o %t.1
// RUN: FileCheck %s --check-prefix=PLAN < %t.1
// RUN: tahr opt %t.1 --std-to-dhir -o %t.2
// RUN: FileCheck %s --check-prefix=SCHEDULE < %t.2
// RUN: tahr opt %t.2 --lower-replicate -o %t.3
// RUN: FileCheck %s --check-prefix=TASKS < %t.3
// RUN: tahr opt %t.3 --lower-converge --mlir-print-op-generic -o %t.4
// RUN: tahr opt %t.4 --dhir-to-mpi -o %t.5
// RUN: FileCheck %s --check-prefix=MPI < %t.5
// RUN: tahr run %t.4 | FileCheck %s --check-prefix=OUT
// RUN: not tahr opt %t.2 --dhir-to-mpi 2>&1 | FileCheck %s --check-prefix=ORDER
// RUN: tahr deps %s --system-config %S/Inputs/two.json | FileCheck %s --check-prefix=DEPS
// RUN: tahr deps %s --system-config %S/Inputs/two.json --dot | FileCheck %s --check-prefix=DOT

// PLAN: avial.target_devices = [#dlti.target_device_spec<"type" = "node", "arch" = "x86_64", "cost" = 1.000000e+00 : f32, "node_id" = "a", "gpu_count" = 0 : i32>,
// PLAN: dhir.converge {
// PLAN-NEXT: affine.for
// PLAN-NEXT: dhir.replicate reads(

// SCHEDULE: dhir.schedule @main()
// SCHEDULE: dhir.task on all reads(%{{.*}}[300 to 301, 7 to 8] : memref<302x100xf64>) -> f64
// SCHEDULE: dhir.task on 0 {
// SCHEDULE-NEXT: vector.print

// The second node is twice as fast.
// TASKS: dhir.task on 0 reads(%{{.*}}[0 to 100, 0 to 100] : {{.*}}[2 to 102, 0 to 100] : {{.*}} writes(%{{.*}}[1 to 101, 0 to 100]
// TASKS-NEXT: affine.for %{{.*}} = 1 to 101
// TASKS: dhir.task on 1
// TASKS-NEXT: affine.for %{{.*}} = 101 to 301

// MPI: func.func @main()
// MPI: call @tahr_dhir_start
// MPI: affine.for %{{.*}} = 0 to 302
// MPI: call @tahr_dhir_exchange
// MPI-NOT: call @tahr_dhir_exchange
// MPI: affine.for %{{.*}} = 1 to 101
// MPI-NOT: call @tahr_dhir_exchange
// MPI: affine.for %{{.*}} = 101 to 301
// MPI: } {tahr.offload}
// MPI: call @tahr_dhir_finish

// OUT: {{^}}8{{$}}
// ORDER: error: 'dhir.converge' op must first be lowered by --lower-converge

// DEPS: a: cost 1, 33.3% of the divided work
// DEPS: b: cost 0.5, GPU, 66.7% of the divided work
// DEPS: T0 on every node
// DEPS: T1 on a: affine.for at {{.*}}, iterations 1 to 101
// DEPS: T2 on b: affine.for at {{.*}}, iterations 101 to 301
// DEPS-DAG: T1 -> T3: %B, 0 bytes
// DEPS-DAG: T2 -> T3: %B, 800 bytes
// DEPS-DAG: T4 -> T1: %A, 800 bytes, from the trip before
// DOT: T2 -> T3 [label="%B, 800 bytes"];

func.func @main() {
  %A = memref.alloc() : memref<302x100xf64>
  %B = memref.alloc() : memref<302x100xf64>
  %one = arith.constant 1.0 : f64
  affine.for %i = 0 to 302 {
    affine.for %j = 0 to 100 {
      affine.store %one, %A[%i, %j] : memref<302x100xf64>
      affine.store %one, %B[%i, %j] : memref<302x100xf64>
    }
  }
  affine.for %t = 0 to 2 {
    affine.for %i = 1 to 301 {
      affine.for %j = 0 to 100 {
        %up = affine.load %A[%i - 1, %j] : memref<302x100xf64>
        %down = affine.load %A[%i + 1, %j] : memref<302x100xf64>
        %sum = arith.addf %up, %down : f64
        affine.store %sum, %B[%i, %j] : memref<302x100xf64>
      }
    }
    affine.for %i = 1 to 301 {
      affine.for %j = 0 to 100 {
        %up = affine.load %B[%i - 1, %j] : memref<302x100xf64>
        %down = affine.load %B[%i + 1, %j] : memref<302x100xf64>
        %sum = arith.addf %up, %down : f64
        affine.store %sum, %A[%i, %j] : memref<302x100xf64>
      }
    }
  }
  %last = affine.load %A[300, 7] : memref<302x100xf64>
  vector.print %last : f64
  return
}
