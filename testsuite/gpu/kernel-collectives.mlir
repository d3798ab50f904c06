// RUN: tahr run %s --target cuda-sim -O0 | FileCheck %s
// RUN: tahr run %s --target cuda-sim --chip sm_80 | FileCheck %s

// The block has 7 x 5 x 2 threads, so its third warp has only 6. Thread n brings n + 1.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %c7 = arith.constant 7 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c7, %sy = %c5, %sz = %c2) {
    %n = affine.apply affine_map<(x, y, z) -> (x + 7 * y + 35 * z)>(%tx, %ty, %tz)
    %own = arith.addi %n, %c1 : index
    %i = arith.index_cast %own : index to i32
    %l = arith.index_cast %own : index to i64
    %b = arith.trunci %i : i32 to i8
    %d = arith.sitofp %i : i32 to f64
    %h = arith.sitofp %i : i32 to f16
    %one = arith.constant 1 : i32
    %three = arith.constant 3 : i32
    %four = arith.constant 4 : i32
    %last = arith.constant 69 : index
    %is_last = arith.cmpi eq, %n, %last : index

    %lane = gpu.lane_id
    %warp = gpu.subgroup_id : index
    %warps = gpu.num_subgroups : index
    %size = gpu.subgroup_size : index
    scf.if %is_last {
      // CHECK: lane 5 of warp 2 of 3, of 32
      gpu.printf "lane %lld of warp %lld of %lld, of %lld\n", %lane, %warp, %warps, %size : index, index, index, index
    }

    %sum = gpu.all_reduce add %d uniform {} : (f64) -> f64
    %most = gpu.all_reduce maximumf %h {} : (f16) -> f16
    %wrapped = gpu.all_reduce add %b {} : (i8) -> i8
    // This is not commutative: it keeps the later value.
    %latest = gpu.all_reduce %l {
    ^bb0(%left: i64, %right: i64):
      gpu.yield %right : i64
    } : (i64) -> i64
    %again = scf.for %round = %c0 to %c3 step %c1 iter_args(%value = %l) -> i64 {
      %next = gpu.all_reduce add %value {} : (i64) -> i64
      scf.yield %next : i64
    }
    scf.if %is_last {
      // CHECK-NEXT: block: 2485 70 -75 70 12176500
      gpu.printf "block: %g %g %d %lld %lld\n", %sum, %most, %wrapped, %latest, %again : f64, f16, i8, i64, i64
    }

    %of_warp = gpu.subgroup_reduce add %i : (i32) -> i32
    %of_four = gpu.subgroup_reduce add %d cluster(size = 4) : (f64) -> f64
    %strided = gpu.subgroup_reduce add %l uniform cluster(size = 4, stride = 2) : (i64) -> i64
    %three_halves = vector.broadcast %h : f16 to vector<3xf16>
    %least = gpu.subgroup_reduce minimumf %three_halves : (vector<3xf16>) -> vector<3xf16>
    %third = vector.extract %least[2] : f16 from vector<3xf16>
    scf.if %is_last {
      // CHECK-NEXT: warp: 405 139 204 65
      gpu.printf "warp: %d %g %lld %g\n", %of_warp, %of_four, %strided, %third : i32, f64, i64, f16
    }

    %is_odd = arith.trunci %i : i32 to i1
    scf.if %is_odd {
    } else {
      %of_some = gpu.subgroup_reduce add %l : (i64) -> i64
      %first = gpu.subgroup_broadcast %d, first_active_lane : f64
      %chosen = gpu.subgroup_broadcast %own, specific_lane %three : index
      scf.if %is_last {
        // CHECK-NEXT: some lanes: 204 66 68
        gpu.printf "some lanes: %lld %g %lld\n", %of_some, %first, %chosen : i64, f64, index
      }
    }
    gpu.barrier

    %up, %has_up = gpu.shuffle up %l, %one, %four : i64
    %down, %has_down = gpu.shuffle down %h, %one, %four : f16
    %across, %has_across = gpu.shuffle xor %b, %three, %four : i8
    %round, %has_round = gpu.rotate %d, 1, 4 : f64
    scf.for %turn = %c0 to %c5 step %c3 {
      %is_turn = arith.cmpi eq, %n, %turn : index
      scf.if %is_turn {
        // CHECK-NEXT: shuffles: 1 0, 2 1, 4 1, 2 1
        // CHECK-NEXT: shuffles: 3 1, 4 0, 1 1, 1 1
        gpu.printf "shuffles: %lld %d, %g %d, %d %d, %g %d\n", %up, %has_up, %down, %has_down, %across, %has_across,
          %round, %has_round : i64, i1, f16, i1, i8, i1, f64, i1
      }
      gpu.barrier
    }
    gpu.terminator
  }
  return
}
