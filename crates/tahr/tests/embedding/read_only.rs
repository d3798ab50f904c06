//! A shared reference is taken only for a memref that is never written.

use tahr::prelude::*;

use crate::{assert_refused, call, compile};

const HELPERS: &str = "!m = memref<2xi32>
    func.func private @second(%a: !m, %b: !m) -> !m { return %b : !m }
    func.func private @copy(%from: !m, %to: !m) { memref.copy %from, %to : !m to !m  return }";

/// Each leaves `%a` alone, and may write to `%b` or to the `%w` that it defines from it.
const BODIES: [&str; 12] = [
    "memref.copy %a, %b : !m to !m",
    "func.call @copy(%a, %b) : (!m, !m) -> ()",
    "%w = func.call @second(%a, %b) : (!m, !m) -> !m",
    "%c = memref.cast %b : !m to memref<?xi32>  %w = memref.cast %c : memref<?xi32> to !m",
    "%w = arith.select %yes, %own, %b : !m",
    "%w = scf.if %yes -> !m { scf.yield %own : !m } else { scf.yield %b : !m }",
    "%w = scf.for %i = %c0 to %c0 step %c1 iter_args(%m = %b) -> !m { scf.yield %own : !m }",
    "%r = scf.for %i = %c0 to %c1 step %c1 iter_args(%m = %own) -> !m {
       memref.store %x, %m[%c0] : !m
       scf.yield %b : !m
     }",
    "cf.br ^next(%b : !m)  ^next(%w: !m):",
    "%cell = memref.alloca() : memref<!m>  memref.store %b, %cell[] : memref<!m>",
    "%address = memref.extract_aligned_pointer_as_index %b : !m -> index",
    "%v = vector.load %a[%c0] : !m, vector<2xi32>  vector.transfer_write %v, %b[%c0] : vector<2xi32>, !m",
];

#[test]
fn a_write_is_found_through_views_regions_blocks_and_calls() {
    let function = |(number, body): (usize, &&str)| {
        let store = if body.contains("%w") { "affine.store %x, %w[0] : !m" } else { "" };
        format!(
            "func.func @f{number}(%a: !m, %b: !m) {{
               %c0 = arith.constant 0 : index
               %c1 = arith.constant 1 : index
               %yes = arith.constant true
               %own = memref.alloca() : !m
               %x = memref.load %a[%c0] : !m
               {body}
               {store}
               return
             }}"
        )
    };
    let functions: String = BODIES.iter().enumerate().map(function).collect();
    let compiled = compile(&Compiler::new(), &format!("{HELPERS}\n{functions}"));
    for name in (0..BODIES.len()).map(|number| format!("f{number}")) {
        call::<()>(&compiled, &name, (&[1, 2], &mut [3, 4])).unwrap_or_else(|error| panic!("{error}"));
        assert_refused(call::<()>(&compiled, &name, (&mut [1, 2], &[3, 4])), "note: this may write to it");
    }
}

#[test]
fn of_the_c_functions_only_those_that_print_are_trusted() {
    let text = "func.func private @printMemrefI32(memref<*xi32>)
        func.func private @verifyMemRefI32(memref<*xi32>, memref<*xi32>) -> i64 attributes {llvm.emit_c_interface}
        func.func @f(%a: memref<?xi32>, %b: memref<?xi32>, %prints: i1) -> i64 {
          %any_a = memref.cast %a : memref<?xi32> to memref<*xi32>
          %any_b = memref.cast %b : memref<?xi32> to memref<*xi32>
          scf.if %prints { func.call @printMemrefI32(%any_a) : (memref<*xi32>) -> () }
          scf.if %prints { arey.print %a : memref<?xi32> }
          %differences = call @verifyMemRefI32(%any_b, %any_b) : (memref<*xi32>, memref<*xi32>) -> i64
          return %differences : i64
        }";
    let compiled = compile(&Compiler::new(), text);
    assert_eq!(call::<i64>(&compiled, "f", (&[1], &mut [2], false)).unwrap(), 0);
    assert_refused(call::<i64>(&compiled, "f", (&[1], &[2], false)), "as argument 2, but may write to it");
}
