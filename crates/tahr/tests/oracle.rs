//! Tahr against MLIR 22, with each stage swapped for the other's. `cargo test -- --ignored oracle_` runs these.

mod common;

use common::{TAHR, clang, examples, in_project, llvm, mask_addresses, mlir_opt, run, runner_libraries, tahr};

/// MLIR's own way down, which both tools take under these names.
const LOWERING: [&str; 14] = [
    "--convert-vector-to-scf",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-vector-to-llvm",
    "--arith-expand",
    "--convert-math-to-llvm",
    "--convert-arith-to-llvm",
    "--convert-index-to-llvm",
    "--convert-ub-to-llvm",
    "--finalize-memref-to-llvm",
    "--convert-func-to-llvm",
    "--convert-cf-to-llvm",
    "--reconcile-unrealized-casts",
];

fn mlir_runner(input: &str) -> String {
    let libraries = format!("--shared-libs={}", runner_libraries().join(","));
    mask_addresses(&run(llvm("bin/mlir-runner"), &["-e", "main", "--entry-point-result=void", &libraries], input).ok())
}

/// Runs each pass by itself, and has `mlir-opt` read what each leaves.
fn step_by_step(program: &str, passes: &[&str]) -> String {
    passes.iter().fold(program.to_owned(), |text, pass| {
        let next = tahr(&["opt", pass], text).ok();
        mlir_opt(&[], &next);
        next
    })
}

#[test]
#[ignore = "needs MLIR 22"]
fn oracle_our_lowering_runs_under_mlir() {
    let optimisations = [
        "--inline",
        "--lower-affine",
        "--canonicalize",
        "--cse",
        "--loop-invariant-code-motion",
        "--vectorize-loops",
        "--canonicalize",
    ];
    let mut backwards = LOWERING;
    backwards[6..13].reverse();
    for (program, output) in examples() {
        let at_once = [&LOWERING[..4], &["--convert-to-llvm", "--reconcile-unrealized-casts"]].concat();
        for passes in [&LOWERING[..], &backwards, &at_once, &[&optimisations[..], &LOWERING].concat()] {
            assert_eq!(mlir_runner(&step_by_step(&program, passes)), output, "{passes:?}");
        }
    }
}

#[test]
#[ignore = "needs MLIR 22"]
fn oracle_mlirs_lowering_runs_under_tahr() {
    for (program, output) in examples() {
        assert_eq!(mlir_runner(&mlir_opt(&LOWERING, &program)), output);
        for done in [4, 8, 11, LOWERING.len()] {
            let lowered = mlir_opt(&LOWERING[..done], &program);
            for level in ["-O0", "-O3"] {
                assert_eq!(
                    mask_addresses(&tahr(&["run", level], &lowered).ok()),
                    output,
                    "after {done} passes at {level}"
                );
            }
        }
    }
}

#[test]
#[ignore = "needs MLIR 22"]
fn oracle_both_print_the_same() {
    for (program, _) in examples() {
        for text in [mlir_opt(&LOWERING, &program), program] {
            for flags in [&[][..], &["--mlir-print-op-generic"], &["--mlir-print-debuginfo"]] {
                assert_eq!(tahr(&[&["opt"], flags].concat(), &text).ok(), mlir_opt(flags, &text), "{flags:?}");
            }
        }
    }
}

#[test]
#[ignore = "needs clang 22"]
fn oracle_clang_compiles_our_llvm_ir() {
    let folder = tempfile::tempdir().unwrap();
    let executable = folder.path().join("program");
    for (program, output) in examples() {
        for level in ["-O0", "-O3"] {
            let text = tahr(&["build", level, "--emit", "llvm-ir", "-o", "-"], &program).ok();
            assert!(text.contains("target triple = "));
            clang(&["-O2"], &text, &executable);
            assert_eq!(mask_addresses(&run(&executable, &[], "").stdout), output);
        }
    }
}

#[test]
#[ignore = "needs LLVM's lit and FileCheck"]
fn oracle_llvms_lit_passes_the_testsuite() {
    let settings =
        [format!("LLVM_PREFIX={}", llvm("").display()), format!("TAHR={TAHR}"), "PYTHONDONTWRITEBYTECODE=1".into()];
    let paths = [llvm("bin/lit"), in_project("testsuite")].map(|path| path.display().to_string());
    let finished = run("env", &[&settings[0], &settings[1], &settings[2], &paths[0], "-sv", &paths[1]], "");
    assert_eq!(finished.status, 0, "{}{}", finished.stdout, finished.stderr);
}
