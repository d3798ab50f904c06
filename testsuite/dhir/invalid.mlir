// RUN: tahr opt %s --split-input-file --verify-diagnostics --std-to-dhir --lower-replicate --dhir-to-mpi

dhir.schedule @main(%A: memref<4x4xf32>) {
  // expected-error @+1 {{a range for each of its dimensions}}
  %t = dhir.task on 0 reads(%A[0 to 2] : memref<4x4xf32>) {}
}

// -----

dhir.schedule @main(%A: memref<4xf32>) {
  // expected-error @+1 {{a linear set}}
  %t = dhir.task on 0 reads(%A in affine_set<(i) : (i mod 2 == 0)> : memref<4xf32>) {}
}

// -----

dhir.schedule @main() {
  // expected-error @+1 {{needs a node from 0 to 65535}}
  %t = dhir.task on -1 {}
}

// -----

module attributes {avial.target_devices = [#dlti.target_device_spec<"type" = "node">]} {
  dhir.schedule @main() {
    // expected-error @+1 {{runs on node 1, but the cluster's last node is 0}}
    %t = dhir.task on 1 {}
  }
}

// -----

dhir.schedule @main() -> i32 {
  // expected-error @+1 {{yields [], but its 'dhir.schedule' has the results [i32]}}
  dhir.yield
}

// -----

dhir.schedule @main() {
  // expected-error @+1 {{must hold an 'affine.for'}}
  dhir.replicate {}
}

// -----

dhir.schedule @main() {
  // expected-error @+1 {{cannot hold tasks}}
  %t = dhir.task on 0 {
    %u = dhir.task on 1 {}
  }
}

// -----

dhir.schedule @main(%x: f32) {
  // expected-error @+1 {{carries a value that is no reduction whose order is free}}
  %r = dhir.replicate -> f32 {
    %sum = affine.for %i = 0 to 8 iter_args(%s = %x) -> f32 {
      %t = arith.addf %s, %x : f32
      affine.yield %t : f32
    }
    dhir.yield %sum : f32
  }
}
