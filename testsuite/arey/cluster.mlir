// Node 0 must fetch what a print reads from the nodes that wrote it.
// DEFINE: %{run} = tahr run %s --system-config %S/../../examples/dhir/system_config.json
// RUN: rm -f %t && env TAHR_DHIR_STATS=%t %{run} | FileCheck %s --match-full-lines --implicit-check-not={{.}}
// RUN: FileCheck %s --check-prefix=SENT < %t
// RUN: %{run} --arey-check-bounds | FileCheck %s --match-full-lines --implicit-check-not={{.}}
// RUN: %{run} --arey-trace | FileCheck %s --check-prefix=TRACE

// SENT: 2 -> 0
// CHECK: [0, 1, 4, 9, 16, 25, 36, 49]
// TRACE-COUNT-8: arith.muli %square
// TRACE-NOT: arith.muli
dhir.schedule @main() {
  %squares = memref.alloc() : memref<8xindex>
  dhir.replicate {
    affine.for %i = 0 to 8 {
      %square = arith.muli %i, %i : index
      affine.store %square, %squares[%i] : memref<8xindex>
    }
  }
  arey.print %squares : memref<8xindex>
}
