// No optimisation, thread, kernel or node drops, repeats or reorders an arey op.
// DEFINE: %{check} = FileCheck %s --match-full-lines --implicit-check-not={{.}}
// RUN: tahr run %s -O0 | %{check}
// RUN: tahr run %s -O3 --threads 4 | %{check}
// RUN: tahr run %s -O3 --threads 4 --arey-check-bounds | %{check}
// RUN: tahr run %s -O3 --target cuda-sim | %{check}
// RUN: tahr run %s -O3 --system-config %S/../../examples/dhir/system_config.json | %{check}
// RUN: tahr opt %s --affine-loop-fusion --affine-loop-tile=tile-size=2 --affine-parallelize --affine-scalrep \
// RUN:   --affine-loop-invariant-code-motion --affine-loop-unroll | tahr run - | %{check}

func.func @main() {
  %big = memref.alloc() : memref<256x256xf32>
  %corner = memref.subview %big[254, 254] [2, 2] [1, 1] : memref<256x256xf32> to memref<2x2xf32, strided<[256, 1], offset: 65278>>
  affine.for %round = 0 to 2 {
    affine.for %i = 0 to 256 {
      affine.for %j = 0 to 256 {
        %sum = affine.apply affine_map<(i, j, round) -> (2 * i + j + 1000 * round)>(%i, %j, %round)
        %integer = arith.index_cast %sum : index to i32
        %float = arith.sitofp %integer : i32 to f32
        %square = arith.mulf %float, %float : f32
        %root = math.sqrt %square : f32
        affine.store %root, %big[%i, %j] : memref<256x256xf32>
      }
    }
    // CHECK{LITERAL}: [[762, 763], [764, 765]]
    // CHECK-NEXT{LITERAL}: [[1762, 1763], [1764, 1765]]
    arey.print %corner : memref<2x2xf32, strided<[256, 1], offset: 65278>>
  }

  // Without its print, this nest would be interchanged and shared.
  // CHECK-NEXT: 1000
  // CHECK-NEXT: 1510
  // CHECK-NEXT: 1255
  // CHECK-NEXT: 1765
  affine.for %j = 0 to 256 {
    affine.for %i = 0 to 256 {
      %x = affine.load %big[%i, %j] : memref<256x256xf32>
      arey.assert %x : f32 ge 1000
      affine.if affine_set<(i, j) : (i mod 255 == 0, j mod 255 == 0)>(%i, %j) {
        arey.print %x : f32
      }
      %doubled = arith.addf %x, %x : f32
      affine.store %doubled, %big[%i, %j] : memref<256x256xf32>
    }
  }

  // CHECK-COUNT-2: first
  affine.for %i = 0 to 2 {
    arey.print_str "first"
  }
  // CHECK-COUNT-2: second
  affine.for %i = 0 to 2 {
    arey.print_str "second"
  }

  // A store that only a print reads is not dead.
  // CHECK-NEXT: 1
  // CHECK-NEXT: 2
  %cell = memref.alloca() : memref<i32>
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  affine.store %one, %cell[] : memref<i32>
  arey.print %cell : memref<i32>
  affine.store %two, %cell[] : memref<i32>
  arey.print %cell : memref<i32>
  memref.dealloc %big : memref<256x256xf32>
  return
}
