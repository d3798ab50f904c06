//! `benches/gpu.py`, against stand-ins for the driver and for cuBLAS.

use std::process::Command;

use tahr_stand_in_cuda::Fault;

use crate::common::{TAHR, in_project, run};

/// Whether the script succeeds, and all that it says.
fn script(cublas_flag: &str, fault: Option<Fault>, arguments: &[&str]) -> (bool, String) {
    let folder = tempfile::tempdir().unwrap();
    let (library, source) = (folder.path().join("libcublas.so"), in_project("crates/tahr/tests/offload/cublas.c"));
    run(
        "cc",
        &["-shared", "-fPIC", cublas_flag, source.to_str().unwrap(), "-ldl", "-o", library.to_str().unwrap()],
        "",
    )
    .ok();
    std::fs::copy(in_project("examples/mg/attention.mg"), folder.path().join("attention.mg")).unwrap();
    let mut command = Command::new("python3");
    command.arg(in_project("benches/gpu.py")).args([TAHR, "--size", "20", "--rounds", "2"]).args(arguments);
    tahr_stand_in_cuda::install(command.arg("--tests").arg(folder.path()));
    command.env("LD_LIBRARY_PATH", std::env::join_paths([&tahr_stand_in_cuda::folder(), folder.path()]).unwrap());
    fault.inspect(|fault| _ = fault.inject(&mut command));
    let done = command.output().expect("python3 is missing");
    (done.status.success(), String::from_utf8_lossy(&[done.stdout, done.stderr].concat()).into_owned())
}

#[test]
#[ignore = "needs python3"]
fn oracle_the_hardware_script_tests_and_measures() {
    let (succeeded, report) = script("-O1", None, &[]);
    assert!(succeeded && report.contains(" passed, 0 failed") && report.contains("GB/s"), "{report}");
    assert_eq!(report.matches("GFLOP/s, cuBLAS ").count(), 2, "{report}");
    assert_eq!(report.matches("ratio").count(), 2, "{report}");
}

#[test]
#[ignore = "needs python3"]
fn oracle_the_hardware_script_notices_faults() {
    let damage = Some(Fault::DamagePtx("add.rn.f", "sub.rn.f"));
    for (flag, fault, part, words) in [
        ("-O1", Some(Fault::NoDevice), "tests", "cuda-sim"),
        ("-O1", damage, "tests", "the output differs"),
        ("-O1", damage, "benchmark", "the f32 kernel gave"),
        ("-DWRONG", None, "benchmark", "cublasSgemm_v2 gave"),
    ] {
        let (succeeded, report) = script(flag, fault, &["--only", part]);
        assert!(!succeeded && report.contains(words), "{report}");
    }
}
