//! The passes that move and remove accesses must not change what random nests compute, whether or not arrays overlap.

use std::fmt::Write;

use fastrand::Rng;

use crate::common::tahr;
use crate::program::{ARRAY, Program, SYMBOL};

const HELPERS: &str = "
func.func @array(%size: index) -> memref<?x?xi32> {
  %m = memref.alloc(%size, %size) : memref<?x?xi32>
  affine.for %i = 0 to %size { affine.for %j = 0 to %size {
    %number = affine.apply affine_map<(i, j) -> (i * 1001 + j * 2 + 1)>(%i, %j)
    %value = arith.index_cast %number : index to i32
    affine.store %value, %m[%i, %j] : memref<?x?xi32>
  } }
  return %m : memref<?x?xi32>
}
func.func @show(%m: memref<?x?xi32>, %size: index) {
  %prime = arith.constant 16777619 : i32
  %hash = affine.for %i = 0 to %size iter_args(%outer = %prime) -> i32 {
    %row = affine.for %j = 0 to %size iter_args(%inner = %outer) -> i32 {
      %value = affine.load %m[%i, %j] : memref<?x?xi32>
      %scaled = arith.muli %inner, %prime : i32
      %next = arith.addi %scaled, %value : i32
      affine.yield %next : i32
    }
    affine.yield %row : i32
  }
  vector.print %hash : i32
  return
}
";

/// Runs each nest on two arrays and then on one, and prints a hash of each array.
fn module(rng: &mut Rng, nests: usize) -> String {
    let (mut text, mut main) = (HELPERS.to_owned(), String::new());
    for n in 0..nests {
        let program = Program::random(rng);
        let events = SYMBOL.flat_map(|symbol| program.run(symbol));
        let reach = events.flat_map(|event| event.element).map(i64::abs).max().unwrap();
        text += &program.text(&format!("nest{n}"), reach, rng.u8(..5) == 0);
        _ = writeln!(main, "%size{n} = arith.constant {} : index", 2 * reach + 1);
        for name in ["a", "b", "c"] {
            _ = writeln!(main, "%{name}{n} = call @array(%size{n}) : (index) -> {ARRAY}");
        }
        for (first, second) in [("a", "b"), ("c", "c")] {
            _ = writeln!(main, "call @nest{n}(%{first}{n}, %{second}{n}, %seed) : ({ARRAY}, {ARRAY}, i32) -> ()");
        }
        for name in ["a", "b", "c"] {
            _ = writeln!(main, "call @show(%{name}{n}, %size{n}) : ({ARRAY}, index) -> ()");
        }
    }
    format!("{text}func.func @main() {{\n%seed = arith.constant 7 : i32\n{main}return\n}}\n")
}

#[test]
fn memory_passes_keep_what_random_nests_compute() {
    const LICM: &str = "--affine-loop-invariant-code-motion";
    let pipelines: [(&[&str], &str); 3] = [
        (&["--affine-scalrep"], "store removed"),
        (&[LICM], "store hoisted"),
        (&[LICM, "--canonicalize", "--affine-scalrep", "--affine-parallelize"], "loop parallelised, behind"),
    ];
    for seed in 0..crate::effort() {
        let source = module(&mut Rng::with_seed(seed as u64), 60);
        let expected = tahr(&["run", "-O0"], &source).ok();
        for (passes, sign_of_work) in pipelines {
            let optimised = tahr(&[&["opt", "--remarks"], passes].concat(), &source);
            assert!(seed > 0 || optimised.stderr.contains(sign_of_work), "{passes:?}: {}", optimised.stderr);
            let found = tahr(&["run", "-O0"], optimised.ok()).ok();
            let wrong = found.lines().zip(expected.lines()).position(|(found, expected)| found != expected);
            assert!(
                found == expected,
                "{passes:?} changes nest {:?} of seed {seed}:\n{source}",
                wrong.map(|line| line / 3)
            );
        }
    }
}
