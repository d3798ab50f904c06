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

fn gpu_test(name: &str) -> String {
    std::fs::read_to_string(in_project(&format!("testsuite/gpu/{name}.mlir"))).unwrap()
}

#[test]
#[ignore = "needs MLIR 22"]
fn oracle_gpu_ops_print_and_change_as_in_mlir() {
    for (name, flags) in [
        ("syntax", &[][..]),
        ("syntax", &["--mlir-print-op-generic"]),
        ("canonicalize", &["--canonicalize"]),
        ("canonicalize", &["--gpu-kernel-outlining", "--nvvm-attach-target=chip=sm_80 O=3 ftz=true l=a,b"]),
        ("async-region", &["--gpu-async-region"]),
        ("parallel-loops", &["--gpu-map-parallel-loops"]),
        ("parallel-loops", &["--gpu-map-parallel-loops=mapping-policy=innermost-first"]),
    ] {
        let text = gpu_test(name);
        assert_eq!(tahr(&[&["opt"], flags].concat(), &text).ok(), mlir_opt(flags, &text), "{name} {flags:?}");
    }
}

#[test]
#[ignore = "needs MLIR 22"]
fn oracle_mlir_reads_what_each_gpu_pass_leaves() {
    let to_kernels = [
        "--gpu-map-parallel-loops",
        "--convert-parallel-loops-to-gpu",
        "--gpu-launch-sink-index-computations",
        "--gpu-kernel-outlining",
        "--gpu-async-region",
        "--nvvm-attach-target",
    ];
    let to_calls = ["--gpu-async-region", "--gpu-to-llvm", "--gpu-binary-to-llvm=simulator source-lines"];
    for name in ["parallel-loops", "outlining"] {
        step_by_step(&gpu_test(name), &to_kernels);
    }
    for name in ["streams", "transfers", "binaries", "host-on-simulator"] {
        let lowered = step_by_step(&step_by_step(&gpu_test(name), &LOWERING[1..4]), &to_calls);
        run(llvm("bin/mlir-translate"), &["--mlir-to-llvmir"], lowered).ok();
    }
}
