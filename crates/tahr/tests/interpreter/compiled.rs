//! The interpreter against compiled code, on the programs of the golden tests.

use crate::common::{in_project, mask_addresses, tahr};

/// These run millions of ops, which takes an unoptimised interpreter too long.
const LONG: [&str; 2] = ["math-accuracy.mlir", "memref-storage.mlir"];
const OTHERS: [&str; 5] =
    ["mg/passes.mg", "mg/control-flow.mlir", "mg/odd-shapes.mlir", "mg/table-imports.mlir", "arey/print.mlir"];

fn programs() -> Vec<String> {
    let mut paths: Vec<_> =
        in_project("testsuite/run").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.is_file() && !LONG.iter().any(|name| path.ends_with(name)));
    assert!(paths.len() > 10);
    paths.extend(OTHERS.map(|name| in_project("testsuite").join(name)));
    paths.iter().map(|path| path.display().to_string()).collect()
}

#[test]
fn programs_print_what_their_compiled_code_prints() {
    for program in programs() {
        let [compiled, interpreted] = ["-O0", "--interpret"].map(|how| tahr(&["run", how, &program], ""));
        assert!(!compiled.stdout.is_empty(), "{program}: {}", compiled.stderr);
        assert_eq!(interpreted.status, compiled.status, "{program}: {}", interpreted.stderr);
        assert_eq!(mask_addresses(&interpreted.stdout), mask_addresses(&compiled.stdout), "{program}");
    }
}

/// At `-O0` the programs keep their ops all the way down, so this runs each level of the lowering.
#[test]
fn programs_do_the_same_after_each_lowering() {
    for program in programs() {
        let checked = tahr(&["run", "-O0", "--check-passes", &program], "");
        let is_clean = !checked.stderr.contains("changes what") && !checked.stderr.contains("cannot be checked");
        assert!(is_clean && !checked.stdout.is_empty(), "{program}: {}", checked.stderr);
    }
}
