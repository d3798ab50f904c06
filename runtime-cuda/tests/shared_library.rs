//! Runs host programs against the shared library, on the simulator and through cudarc on the stand-in driver.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;
use std::{env, fs};

use tahr_stand_in_cuda::{Fault, install, log_calls};

/// The sum of 2 * i + 1 for i below 100.
const SAXPY: &str = "10000\n";

fn programs() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs")
}

fn library() -> PathBuf {
    env::current_exe().unwrap().with_file_name("libtahr_runtime_cuda.so")
}

/// `host.c`, about to run the scenarios.
fn host(scenarios: &str) -> Command {
    static HOST: LazyLock<PathBuf> = LazyLock::new(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
        let (built, path) = (folder.join(format!("gpu-host-{}", std::process::id())), folder.join("gpu-host"));
        printed(Command::new("cc").arg(programs().join("host.c")).arg(library()).args(["-pthread", "-o"]).arg(&built));
        fs::rename(built, &path).unwrap();
        path
    });
    let mut command = Command::new(&*HOST);
    command.current_dir(programs()).args(scenarios.split(' '));
    command
}

fn on_simulator(scenarios: &str) -> Command {
    host(&format!("use-simulator {scenarios}"))
}

fn on_driver(scenarios: &str) -> Command {
    let mut command = host(scenarios);
    install(&mut command);
    command
}

fn printed(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(status.success(), "{command:?}: {status}\n{}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

/// Checks that the program ends as on a failed check, with all of `parts` in the message. Gives what it had printed.
fn fails(command: &mut Command, parts: &[&str]) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    let message = String::from_utf8(stderr).unwrap();
    assert_eq!(status.code(), Some(134), "{command:?}\n{message}");
    assert!(parts.iter().chain(&["error: "]).all(|part| message.contains(part)), "{command:?}\n{message}");
    String::from_utf8(stdout).unwrap()
}

#[test]
fn both_devices_give_the_right_answers() {
    for (scenarios, expected) in [
        ("one-stream", SAXPY),
        ("two-streams", SAXPY),
        ("host-memory", SAXPY),
        ("load-and-unload other-thread", SAXPY),
        ("fills", "1122abcd abcdabcd 1122abcd\n"),
        ("module-state", "call 1\nhost\ncall 2\nhost\ncall 1\nhost\ncall 1\nhost\n"),
        ("roomy wait", ""),
    ] {
        assert_eq!(printed(&mut on_simulator(scenarios)), expected, "{scenarios}");
        assert_eq!(printed(&mut on_driver(scenarios)), expected, "{scenarios}");
    }
}

#[test]
fn both_devices_report_faults() {
    for (scenarios, from_simulator, from_driver) in [
        ("overrun wait", "out-of-bounds read of 4 bytes at offset 400", "failed with CUDA_ERROR_ILLEGAL_ADDRESS"),
        ("host-pointer wait", "a host pointer", "failed with CUDA_ERROR_ILLEGAL_ADDRESS"),
        ("huge-block", "is 2048, but must be from 1 to 1024", "cuLaunchKernel failed with CUDA_ERROR_INVALID_VALUE"),
        ("negative-grid", "the grid [-1, 1, 1]", "the grid [-1, 1, 1]"),
        ("missing-kernel", "no kernel 'daxpy'", "'daxpy': cuModuleGetFunction failed with CUDA_ERROR_NOT_FOUND"),
        ("bad-text", "line 4, column 14", "JIT says:\nunknown instruction 'frob'"),
        ("null-module", "a null pointer", "a null pointer"),
        ("too-much-memory", "cannot allocate", "CUDA_ERROR_OUT_OF_MEMORY"),
        ("no-such-device", "no device 7", "CUDA_ERROR_INVALID_DEVICE"),
        ("stale-stream", "not a live GPU stream", "not a live GPU stream"),
    ] {
        // What was printed before the fault is not lost.
        let scenarios = format!("one-stream {scenarios}");
        assert_eq!(fails(&mut on_simulator(&scenarios), &[from_simulator]), SAXPY);
        assert_eq!(fails(&mut on_driver(&scenarios), &[from_driver]), SAXPY);
    }
}

#[test]
fn without_a_gpu_the_message_suggests_the_simulator() {
    fails(Fault::NoDevice.inject(&mut on_driver("one-stream")), &["CUDA_ERROR_NO_DEVICE", "--target cuda-sim"]);
    // With no stand-in there is no driver, or a real one whose devices are hidden.
    fails(host("one-stream").env_remove("TAHR_CUDA_SIM").env("CUDA_VISIBLE_DEVICES", ""), &["--target cuda-sim"]);
    assert_eq!(printed(host("use-driver one-stream").env("TAHR_CUDA_SIM", "1")), SAXPY);
}

#[test]
fn a_library_that_is_not_the_driver_is_reported() {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(library(), folder.path().join("libcuda.so")).unwrap();
    fails(on_driver("one-stream").env("LD_LIBRARY_PATH", folder.path()), &["has no function cuInit"]);
}

#[test]
fn damaged_ptx_is_noticed() {
    let damaged = |old, new| {
        let mut command = on_driver("one-stream");
        Fault::DamagePtx(old, new).inject(&mut command);
        command
    };
    fails(&mut damaged("fma.rn", "fmb.rn"), &["CUDA_ERROR_INVALID_PTX", "unknown instruction 'fmb.rn.f32'"]);
    fails(&mut damaged("setp.ge", "setp.gt"), &["CUDA_ERROR_ILLEGAL_ADDRESS"]);
    assert_eq!(printed(&mut damaged("%f0, %f1, %f2", "%f0, %f2, %f1")), "5150\n");
}

#[test]
fn a_dropped_copy_or_wait_is_noticed() {
    for upload in [0, 1] {
        fails(Fault::DropCopy(upload).inject(&mut on_driver("one-stream")), &["uninitialised"]);
    }
    assert_eq!(printed(Fault::DropCopy(2).inject(&mut on_driver("one-stream"))), "100\n");
    fails(&mut on_driver("missing-wait"), &["uninitialised"]);
}

#[test]
fn each_module_is_loaded_once() {
    let log = tempfile::NamedTempFile::new().unwrap();
    printed(log_calls(&mut on_driver("load-and-unload load-and-unload one-stream two-streams"), log.path()));
    let calls = fs::read_to_string(log).unwrap();
    let count = |function| calls.lines().filter(|&line| line == function).count();
    assert_eq!(["cuInit", "cuModuleLoadDataEx", "cuModuleGetFunction", "cuLaunchKernel"].map(count), [1, 1, 1, 2]);
}

#[test]
fn the_device_changes_only_while_no_module_is_held() {
    let log = tempfile::NamedTempFile::new().unwrap();
    assert_eq!(printed(log_calls(&mut on_driver("load-and-unload use-simulator one-stream"), log.path())), SAXPY);
    let calls = fs::read_to_string(log).unwrap();
    assert!(calls.contains("cuModuleUnload") && !calls.contains("cuLaunchKernel"), "{calls}");
    fails(&mut on_driver("one-stream use-simulator"), &["cannot both be in use"]);
}

#[test]
fn statistics_list_what_a_run_did() {
    let file = tempfile::NamedTempFile::new().unwrap();
    printed(on_simulator("one-stream").env("TAHR_CUDA_SIM_STATS", file.path()));
    let text = fs::read_to_string(file).unwrap();
    let kinds: Vec<_> = text.lines().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(kinds, ["allocate", "copy", "allocate", "copy", "load", "launch", "copy", "free", "free"]);
    for part in ["copy to_host bytes=400\n", "launch saxpy grid=2,1,1 block=64,1,1 ", " global_loads=200 "] {
        assert!(text.contains(part), "{text}");
    }
    assert!(printed(on_simulator("one-stream").env("TAHR_CUDA_SIM_STATS", "-")).ends_with("=400\n10000\nfree\nfree\n"));
}

#[test]
fn the_simulator_reads_its_settings() {
    fails(
        on_simulator("one-stream").env("TAHR_CUDA_SIM_LIMIT", "10"),
        &["after 10 instructions", "TAHR_CUDA_SIM_LIMIT"],
    );
    fails(on_simulator("one-stream").env("TAHR_CUDA_SIM_LIMIT", "ten"), &["not a number"]);
    fails(on_simulator("one-stream").env("TAHR_CUDA_SIM_ALLOW", "races,all"), &["has 'all'"]);
    assert_eq!(printed(on_simulator("one-stream").env("TAHR_CUDA_SIM_ALLOW", "races,barriers,uninitialised")), SAXPY);
}

/// A file of LLVM 22, under `LLVM_PREFIX` or beside `mlir-opt-22`.
fn llvm(path: &str) -> PathBuf {
    let beside_mlir_opt = || {
        let found =
            env::split_paths(&env::var_os("PATH")?).find_map(|dir| dir.join("mlir-opt-22").canonicalize().ok())?;
        Some(found.ancestors().nth(2)?.to_owned())
    };
    let prefix = env::var_os("LLVM_PREFIX").map(PathBuf::from).or_else(beside_mlir_opt);
    prefix.expect("MLIR 22 is missing: install mlir-22-tools, or set LLVM_PREFIX").join(path)
}

#[test]
#[ignore = "needs MLIR 22"]
fn oracle_mlir_runner_runs_its_own_host_code_and_ptx() {
    let lowered = tempfile::NamedTempFile::new().unwrap();
    let libraries =
        format!("--shared-libs={},{}", library().display(), llvm("lib/libmlir_c_runner_utils.so").display());
    for name in ["product", "reductions", "printing", "streams"] {
        let path = programs().join(name).with_extension("mlir");
        let source = fs::read_to_string(&path).unwrap();
        let lines = source.lines().filter_map(|line| line.strip_prefix("// OUTPUT: "));
        let expected: String = lines.flat_map(|line| [line, "\n"]).collect();
        for level in [0, 3] {
            // MLIR lowers copies and allocations only in their asynchronous form.
            let asynchronous = (name == "product").then_some("--gpu-async-region");
            let options = format!("cubin-format=isa cubin-chip=sm_80 cubin-features=+ptx70 opt-level={level}");
            let mut lower = Command::new(llvm("bin/mlir-opt"));
            lower.arg(&path).arg("--gpu-kernel-outlining").args(asynchronous);
            printed(lower.arg(format!("--gpu-lower-to-nvvm-pipeline={options}")).arg("-o").arg(lowered.path()));

            let mut runner = Command::new(llvm("bin/mlir-runner"));
            runner.arg(lowered.path()).args([&libraries, "--entry-point-result=void"]);
            assert_eq!(printed(runner.env("TAHR_CUDA_SIM", "1")), expected, "{name} on the simulator");
            assert_eq!(printed(install(&mut runner)), expected, "{name} on the stand-in");
        }
    }
}
