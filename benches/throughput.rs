//! `tahr opt` against `mlir-opt` on large generated programs: whole processes, one thread each, the best of five runs.
//! `cargo bench --bench throughput` runs it. Add `-- --keep FOLDER` to keep the programs for a profiler.

#[path = "../crates/tahr/tests/common/mod.rs"]
mod common;

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

const LOWER: &str = "--lower-affine --convert-scf-to-cf --convert-arith-to-llvm --finalize-memref-to-llvm \
                     --convert-func-to-llvm --convert-cf-to-llvm --reconcile-unrealized-casts";

/// One function of integer arithmetic, with constants to fold and repeats to merge.
fn arithmetic(ops: usize) -> String {
    let mut text = String::from("func.func @f(%v0: i32, %v1: i32) -> i32 {\n");
    for n in 2..ops {
        let scrambled = n.wrapping_mul(0x9E37_79B9) >> 13;
        let (op, near, far) = (
            ["addi", "muli", "xori", "subi"][scrambled % 4],
            n - 1 - usize::from(n % 5 == 1),
            n.saturating_sub(2 + scrambled % 7),
        );
        _ = match n % 5 {
            0 => writeln!(text, "  %v{n} = arith.constant {} : i32", scrambled % 8),
            _ => writeln!(text, "  %v{n} = arith.{op} %v{near}, %v{far} : i32"),
        };
    }
    text + &format!("  return %v{} : i32\n}}\n", ops - 1)
}

fn loops(functions: usize, nests: usize) -> String {
    let nest = |n: usize| {
        format!(
            "  affine.for %i = 0 to {} {{\n    affine.for %j = 1 to 64 {{\n      %x = affine.load %a[%i, %j - 1] : memref<64x64xf32>\n      \
             %y = arith.mulf %x, %x : f32\n      affine.store %y, %b[%j, %i] : memref<64x64xf32>\n    }}\n  }}\n",
            n % 60 + 2
        )
    };
    let body: String = (0..nests).map(nest).collect();
    (0..functions)
        .map(|f| format!("func.func @f{f}(%a: memref<64x64xf32>, %b: memref<64x64xf32>) {{\n{body}  return\n}}\n"))
        .collect()
}

/// The seconds and the peak megabytes of one run.
#[expect(clippy::zombie_processes, reason = "`wait4` reaps the child, and also tells its peak memory")]
fn measure(command: &mut Command) -> (f64, f64) {
    let start = Instant::now();
    let child = command.stdout(Stdio::null()).spawn().expect("the program starts");
    let mut status = 0;
    // SAFETY: zeros are a valid `rusage`, both pointers are to live locals, and nothing else waits for this child.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage);
        usage
    };
    assert_eq!(status, 0, "{command:?} failed");
    (start.elapsed().as_secs_f64(), usage.ru_maxrss as f64 / 1024.0)
}

fn best_of_five(program: &Path, before: &[&str], file: &Path, passes: &str) -> (f64, f64) {
    let mut command = Command::new(program);
    command.args(before).arg(file).arg("--mlir-disable-threading").args(passes.split_whitespace());
    (0..5).map(|_| measure(&mut command)).min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are five")
}

fn main() -> std::io::Result<()> {
    type Generate = fn(usize) -> String;
    let jobs: [(&str, Generate, &str); 4] = [
        ("parse and print", |scale| arithmetic(30_000 * scale), ""),
        ("canonicalize, cse", |scale| arithmetic(20_000 * scale), "--canonicalize --cse"),
        ("lower many functions", |scale| loops(50 * scale, 10), LOWER),
        ("lower one function", |scale| loops(1, 400 * scale), LOWER),
    ];
    let scratch = tempfile::tempdir()?;
    let folder =
        std::env::args().skip_while(|word| word != "--keep").nth(1).map_or(scratch.path().into(), PathBuf::from);
    println!(
        "{:22}{:>10}{:>10}{:>10}{:>10}{:>24}",
        "job", "mlir-opt", "tahr", "speed-up", "memory", "time on 10x the input"
    );
    for (number, (name, generate, passes)) in jobs.into_iter().enumerate() {
        let [small, large] = ["small", "large"].map(|size| folder.join(format!("{number}-{size}.mlir")));
        std::fs::write(&small, generate(1))?;
        std::fs::write(&large, generate(10))?;
        let theirs = best_of_five(&common::llvm("bin/mlir-opt"), &[], &large, passes);
        let [ours, ours_small] =
            [&large, &small].map(|file| best_of_five(Path::new(common::TAHR), &["opt"], file, passes));
        let (speed_up, memory, growth) = (theirs.0 / ours.0, ours.1 / theirs.1, ours.0 / ours_small.0);
        println!("{name:22}{:8.2} s{:8.2} s{speed_up:9.1}x{memory:9.2}x{growth:23.1}x", theirs.0, ours.0);
    }
    Ok(())
}
