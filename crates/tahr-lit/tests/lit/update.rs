//! `--update`, with `cat` standing for a compiler.

use std::fs;

use super::{folder, lit};

const RUN: &str = "// RUN: cat %S/Inputs/out | FileCheck %s\n";

/// Gives the exit status and the test's new text.
fn update(test: &str, output: &str) -> (u8, String) {
    let suite = folder(&[("t.mlir", test), ("Inputs/out", output)]);
    (lit(suite.path(), &["--update"]), fs::read_to_string(suite.path().join("t.mlir")).unwrap())
}

#[test]
fn checks_go_above_their_functions() {
    let source = "// CHECK: stale\n// OTHER: kept\nfunc.func @f(%x: i1) {\n}\n\nfunc.func private @g()\n";
    let output = r#"#map = affine_map<(d0) -> (d0)>
module {
  func.func @f(%arg0: i1) {
    %c-1 = arith.constant dense<[[-1]]> : vector<1x1xi8>
    scf.if %arg0 {
      %0:2 = t.pair %c-1 {text = "%d {{"}
    } else {
      %0 = t.load %arg0[%c-1]
    }
    return
  }
  func.func private @g()
}
"#;
    let expected = r#"// OTHER: kept
// CHECK:       #map = affine_map<(d0) -> (d0)>
// CHECK-LABEL: func.func @f(
// CHECK-SAME:      %[[ARG0:.+]]: i1) {
// CHECK-NEXT:    %[[C_1:.+]] = arith.constant dense<{{\[}}[-1]]> : vector<1x1xi8>
// CHECK-NEXT:    scf.if %[[ARG0]] {
// CHECK-NEXT:      %[[V0:.+]]:2 = t.pair %[[C_1]] {text = "%d {{[{]}}{"}
// CHECK-NEXT:    } else {
// CHECK-NEXT:      %[[V0:.+]] = t.load %[[ARG0]][%[[C_1]]]
// CHECK-NEXT:    }
// CHECK-NEXT:    return
// CHECK-NEXT:  }
func.func @f(%x: i1) {
}

// CHECK-LABEL: func.func private @g(
// CHECK-SAME:      )
func.func private @g()
"#;
    assert_eq!(update(&format!("{RUN}{source}"), output), (0, format!("{RUN}{expected}")));
}

#[test]
fn other_tests_are_left_alone() {
    let module = "module {\n  t.op\n}\n";
    for (rest, output, status) in [
        ("// CHECK: op\n", module, 0),
        ("// CHECK: 41\n", "42\n", 1),
        ("// CHECK: stale\n// RUN: false\n", module, 1),
        ("// CHECK: stale\n// RUN: echo stale | FileCheck %s\n", module, 1),
    ] {
        let test = format!("{RUN}{rest}");
        assert_eq!(update(&test, output), (status, test));
    }
}
