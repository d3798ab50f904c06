//! `--target cuda`, through cudarc, with the stand-in as the driver.

use std::fs;
use std::process::Command;

use tahr_stand_in_cuda::{Fault, install, log_calls};

use crate::common::{Finished, TAHR, in_project, tahr};

const EXPECTED: &str = "( 11, 24, 39, 56 )\n";

fn program() -> String {
    in_project("testsuite/gpu/kernel-targets.mlir").display().to_string()
}

fn finish(command: &mut Command) -> Finished {
    install(command).output().unwrap().into()
}

fn run() -> Command {
    let mut command = Command::new(TAHR);
    command.args(["run", "--target", "cuda", &program()]);
    command
}

#[test]
fn a_program_runs_through_the_driver() {
    let log = tempfile::NamedTempFile::new().unwrap();
    assert_eq!(finish(log_calls(&mut run(), log.path())).ok(), EXPECTED);
    let calls = fs::read_to_string(log.path()).unwrap();
    let count = |start: &str| calls.lines().filter(|call| call.starts_with(start)).count();
    assert_eq!([count("cuModuleLoadData"), count("cuLaunchKernel")], [1, 2], "{calls}");
}

#[test]
fn so_does_an_executable() {
    let folder = tempfile::tempdir().unwrap();
    let executable = folder.path().join("program");
    tahr(&["build", "--target", "cuda", &program(), "-o", executable.to_str().unwrap()], "").ok();
    assert_eq!(finish(&mut Command::new(&executable)).ok(), EXPECTED);
    let complaint = finish(Fault::NoDevice.inject(&mut Command::new(&executable))).failed(134);
    assert!(complaint.contains("--target cuda-sim"), "{complaint}");
}

#[test]
fn damaged_ptx_is_noticed() {
    assert_eq!(finish(Fault::DamagePtx("add.rn.f32", "mul.rn.f32").inject(&mut run())).ok(), "( 10, 40, 90, 160 )\n");
    let complaint = finish(Fault::DamagePtx("add.rn.f32", "sum.rn.f32").inject(&mut run())).failed(134);
    assert!(complaint.contains("CUDA_ERROR_INVALID_PTX") && complaint.contains("sum.rn.f32"), "{complaint}");
}

#[test]
fn a_dropped_copy_is_noticed() {
    finish(Fault::DropCopy(0).inject(&mut run())).failed(134);
    assert_eq!(finish(Fault::DropCopy(1).inject(&mut run())).ok(), "( 1, 2, 3, 4 )\n");
}
