//! Nests that are too deep, too long or too hard to analyse in full.

use crate::common::tahr;

const PASSES: [&str; 5] =
    ["opt", "--remarks", "--affine-scalrep", "--affine-loop-invariant-code-motion", "--affine-parallelize"];

fn function(body: &str) -> String {
    format!("func.func @f(%m: memref<?xf32>, %other: memref<?xf32>, %x: f32, %n: index) {{\n{body}return\n}}\n")
}

#[test]
fn a_deep_nest_is_unknown_below_the_limit() {
    let depth = 1000;
    let opening: String = (0..depth).map(|level| format!("affine.for %i{level} = 0 to %n {{\n")).collect();
    let store = format!("affine.store %x, %m[%i{}] : memref<?xf32>\n", depth - 1);
    let source = function(&(opening + &store + &"}\n".repeat(depth)));
    assert!(tahr(&["deps"], &source).ok().contains("affine.for at 26:1 writes anything"));
    let result = tahr(&[&PASSES[..], &["-o", "/dev/null"]].concat(), &source);
    assert!(result.stderr.contains("loop parallelised") && result.stderr.contains("through unknown effects"));
    result.ok();
}

#[test]
fn a_long_body_runs_out_of_budget() {
    let count = 1000;
    let store = |k| format!("affine.store %x, %{}[%i * {count} + {k}] : memref<?xf32>\n", ["m", "other"][k % 2]);
    let source = function(&format!("affine.for %i = 0 to %n {{\n{}}}\n", (0..count).map(store).collect::<String>()));
    let result = tahr(&PASSES, &source);
    assert!(result.stderr.contains("loop not parallelised: the dependence analysis ran out of its budget"));
    assert_eq!(result.ok().matches("affine.store").count(), count);
}

#[test]
fn a_long_chain_of_values_is_cut_short() {
    let link = |k| format!("%v{} = affine.apply affine_map<(d) -> (d floordiv 2 + d)>(%v{k})\n", k + 1);
    let chain: String = (0..5000).map(link).collect();
    let source =
        function(&format!("affine.for %v0 = 0 to %n {{\n{chain}affine.store %x, %m[%v5000] : memref<?xf32>\n}}\n"));
    assert!(tahr(&["deps"], &source).ok().contains("sequential: a possible output dependence"));
}

#[test]
fn huge_numbers_do_not_overflow() {
    let (most, least) = (i64::MAX, i64::MIN + 1);
    let source = function(&format!(
        "affine.for %i = {least} to {most} {{
           affine.store %x, %m[%i * {most} + {most}] : memref<?xf32>
           affine.store %x, %m[%i * {most} + {least}] : memref<?xf32>
           affine.store %x, %m[0] : memref<?xf32>
         }}\n"
    ));
    let report = tahr(&["deps"], &source).ok();
    assert!(report.contains("output S0 -> S1, carried by i, distance (2)"), "{report}");
    assert!(report.contains("output S2 -> S2, carried by i, distance (1..)"), "{report}");
}
