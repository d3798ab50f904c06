//! NVIDIA's `ptxas` judges the PTX of every kernel that the tests have. `PTXAS` says where it is.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use rayon::prelude::*;

use crate::common::{in_project, mlir_opt, ptxas, run, tahr};
use crate::{floats, integers};

const CHIPS: [&str; 3] = ["sm_61", "sm_80", "sm_90"];

fn assemble(name: &str, chip: &str, ptx: &str) {
    let folder = tempfile::tempdir().unwrap();
    let [input, output] = ["in.ptx", "out.cubin"].map(|name| folder.path().join(name).display().to_string());
    fs::write(&input, ptx).unwrap();
    let finished = run(ptxas(), &["-O0", "-arch", chip, &input, "-o", &output], "");
    assert!(finished.status == 0, "{name} for {chip}: {}", finished.stderr);
}

fn programs(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let is_program = |path: &PathBuf| path.extension().is_some_and(|ending| ending == "mlir" || ending == "mg");
    paths.flat_map(|path| if path.is_dir() { programs(&path) } else { vec![path] }).filter(is_program).collect()
}

/// The PTX of a program at both ends of the levels, if it has kernels.
fn texts_of(path: &Path) -> Vec<(String, &'static str, String)> {
    let (name, source) = (path.to_str().unwrap(), String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned());
    let has_any = |words: &[&str]| words.iter().any(|word| source.contains(word));
    let is_for_gpu = has_any(&["--target cuda", "--target=cuda", "--emit ptx", "--emit=ptx"]);
    if !is_for_gpu && !name.ends_with(".mg") && !has_any(&["gpu.launch", "gpu.func"]) {
        return Vec::new();
    }
    let mut texts = Vec::new();
    for level in ["-O0", "-O3"] {
        for chip in CHIPS {
            let built = tahr(&["build", name, level, "--emit", "ptx", "--chip", chip, "-o", "-"], "");
            // Some tests are of programs that must be refused, or that only `tahr opt` takes.
            let may_fail =
                !is_for_gpu || has_any(&["not tahr build", "-input-file"]) || built.stderr.contains("needs sm_");
            assert!(built.status == 0 || (built.status == 1 && may_fail), "{name}: {}", built.stderr);
            if built.stdout.contains(".entry") {
                texts.push((format!("{name} at {level}"), chip, built.stdout));
            } else if !built.stderr.contains("needs sm_") {
                break;
            }
        }
    }
    texts
}

#[test]
#[ignore = "needs ptxas"]
fn oracle_ptxas_assembles_every_kernel_of_the_test_suite() {
    let paths = ["testsuite", "examples"].map(|folder| programs(&in_project(folder))).concat();
    let (mut texts, mut seen): (Vec<_>, _) =
        (paths.par_iter().flat_map(|path| texts_of(path)).collect(), HashSet::new());
    texts.retain(|text| seen.insert(text.2.clone()));
    assert!(texts.iter().any(|text| text.0.contains("kernel-memory.mlir")));
    // A module that names its own chip keeps it.
    let own = |ptx: &str| ptx.lines().find_map(|line| line.strip_prefix(".target ")).unwrap().to_owned();
    texts.par_iter().for_each(|(name, chip, ptx)| {
        assemble(name, &if own(ptx).as_str() > *chip { own(ptx) } else { (*chip).into() }, ptx)
    });
}

#[test]
#[ignore = "needs ptxas"]
fn oracle_ptxas_assembles_every_op() {
    let programs: Vec<_> = integers::sheets().chain(floats::sheets()).map(|sheet| sheet.program(true)).collect();
    programs.par_iter().for_each(|program| {
        for chip in CHIPS {
            assemble(
                "a sheet",
                chip,
                &tahr(&["build", "-O0", "--emit", "ptx", "--chip", chip, "-o", "-"], program).ok(),
            );
        }
    });
}

#[test]
#[ignore = "needs ptxas"]
fn oracle_ptxas_makes_the_binary_format() {
    let folder = tempfile::tempdir().unwrap();
    let on_path = || env::split_paths(&env::var_os("PATH")?).map(|path| path.join(ptxas())).find(|path| path.exists());
    fs::create_dir(folder.path().join("bin")).unwrap();
    std::os::unix::fs::symlink(on_path().expect("set PTXAS"), folder.path().join("bin/ptxas")).unwrap();
    let compile = format!("--gpu-module-to-binary=format=bin toolkit={}", folder.path().display());
    let module = "gpu.module @m [#nvvm.target<chip = \"sm_80\">] { gpu.func @k() kernel { gpu.return } }";
    let binary = tahr(&["opt", "--convert-gpu-to-nvvm", &compile], module).ok();
    assert!(binary.contains("bin = \"\\7FELF"), "{binary}");
}

#[test]
#[ignore = "needs MLIR 22"]
fn oracle_kernels_that_mlir_lowered_run() {
    let source = fs::read_to_string(in_project("testsuite/gpu/kernel-targets.mlir")).unwrap();
    let lowered = mlir_opt(
        &[
            "--pass-pipeline=builtin.module(gpu-kernel-outlining,gpu.module(convert-gpu-to-nvvm,reconcile-unrealized-casts))",
        ],
        &source,
    );
    assert_eq!(tahr(&["run", "--target", "cuda-sim"], lowered).ok(), "( 11, 24, 39, 56 )\n");
}
