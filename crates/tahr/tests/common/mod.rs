//! Calling programs from tests.
#![allow(dead_code, reason = "each test file uses some of this")]

use std::io::Write;
use std::ops::Range;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::LazyLock;

pub struct Finished {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Finished {
    fn from(output: Output) -> Self {
        let status = output.status.code().unwrap_or_else(|| 128 + output.status.signal().unwrap());
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self { status, stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

impl Finished {
    /// The output of a program that must have succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.status, 0, "{}", self.stderr);
        self.stdout
    }

    /// The diagnostics of a program that must have failed with `status`.
    #[track_caller]
    pub fn failed(self, status: i32) -> String {
        assert_eq!(self.status, status, "{}", self.stderr);
        assert!(!self.stderr.contains("panicked"), "{}", self.stderr);
        self.stderr
    }
}

pub fn run(program: impl AsRef<Path>, arguments: &[&str], input: impl AsRef<[u8]>) -> Finished {
    let (program, input) = (program.as_ref(), input.as_ref());
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap_or_else(|error| panic!("cannot run {}: {error}", program.display()));
    let mut stdin = child.stdin.take().unwrap();
    std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    })
    .into()
}

pub const TAHR: &str = env!("CARGO_BIN_EXE_tahr");

pub fn tahr(arguments: &[&str], input: impl AsRef<[u8]>) -> Finished {
    run(TAHR, arguments, input)
}

/// The ranks talk through shared memory, and to their launcher through the loopback interface.
pub const OPEN_MPI: &str = "mpirun.openmpi --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 \
                        --mca btl self,vader --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1";

/// The seeds of random programs: `TAHR_SEEDS` as `FIRST..END` or as a count, or else `default`.
pub fn seeds(default: Range<u64>) -> Range<u64> {
    let Ok(range) = std::env::var("TAHR_SEEDS") else { return default };
    let (first, end) = range.split_once("..").unwrap_or(("0", &range));
    first.parse().unwrap()..end.parse().unwrap()
}

pub fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// Every program of `examples/` with what it must print.
pub fn examples() -> Vec<(String, String)> {
    let mut outputs: Vec<_> = in_project("examples").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    outputs.retain(|path| path.extension().is_some_and(|extension| extension == "out"));
    outputs.sort();
    assert!(!outputs.is_empty());
    let read = |path: PathBuf| std::fs::read_to_string(path).unwrap();
    outputs.into_iter().map(|path| (read(path.with_extension("mlir")), mask_addresses(&read(path)))).collect()
}

pub fn mask_addresses(text: &str) -> String {
    static ADDRESS: LazyLock<regex::Regex> = LazyLock::new(|| regex::Regex::new(r"base@ = \S+").unwrap());
    ADDRESS.replace_all(text, "base@ = 0x").into_owned()
}

/// A file of LLVM 22, found under `LLVM_PREFIX` or beside `mlir-opt-22`. Without it the caller fails.
pub fn llvm(path: &str) -> PathBuf {
    let beside_mlir_opt = || {
        let found = std::env::split_paths(&std::env::var_os("PATH")?)
            .find_map(|folder| folder.join("mlir-opt-22").canonicalize().ok())?;
        Some(found.parent()?.parent()?.to_owned())
    };
    let prefix = std::env::var_os("LLVM_PREFIX").map(PathBuf::from).or_else(beside_mlir_opt);
    prefix.expect("MLIR 22 is missing: install mlir-22-tools, or set LLVM_PREFIX").join(path)
}

/// NVIDIA's assembler: `PTXAS`, or else the one on the path.
pub fn ptxas() -> PathBuf {
    std::env::var_os("PTXAS").unwrap_or("ptxas".into()).into()
}

pub fn mlir_opt(arguments: &[&str], input: &str) -> String {
    run(llvm("bin/mlir-opt"), arguments, input).ok()
}

pub fn runner_libraries() -> [String; 2] {
    ["lib/libmlir_runner_utils.so", "lib/libmlir_c_runner_utils.so"].map(|path| llvm(path).display().to_string())
}

/// Compiles LLVM IR, and links it with MLIR's runner libraries.
pub fn clang(flags: &[&str], text: &str, executable: &Path) {
    let ([first, second], search_path) = (runner_libraries(), format!("-Wl,-rpath,{}", llvm("lib").display()));
    let rest =
        ["-x", "ir", "-", "-x", "none", &first, &second, &search_path, "-lm", "-o", executable.to_str().unwrap()];
    run(llvm("bin/clang"), &[flags, &rest].concat(), text).ok();
}

/// Takes affine loops through `mlir-opt`, `mlir-translate` and clang.
pub fn compile_by_llvm(program: &str, flags: &[&str], output: &Path) {
    // With MLIR's own alignment of `malloc`, LLVM cannot tell buffers apart, and Polly does nothing.
    let passes = "--inline --lower-affine --convert-scf-to-cf --finalize-memref-to-llvm=use-aligned-alloc \
                  --convert-to-llvm --reconcile-unrealized-casts";
    let passes: Vec<_> = passes.split_whitespace().collect();
    clang(flags, &run(llvm("bin/mlir-translate"), &["--mlir-to-llvmir"], mlir_opt(&passes, program)).ok(), output);
}

/// The least time of a program that prints its own first.
pub fn best_seconds(runs: usize, output: impl Fn() -> String) -> f64 {
    let seconds = |_| output().lines().next().and_then(|line| line.parse().ok()).expect("it prints its time first");
    (0..runs).map(seconds).fold(f64::INFINITY, f64::min)
}
