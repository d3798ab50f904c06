//! Tahr's `-O3` against MLIR with `clang -O3 -march=native`, with and without Polly, and against OpenBLAS.
//! `cargo bench --bench kernels` runs it; the last part needs NumPy. Each figure is the best of five runs.

#[path = "../crates/tahr/tests/common/mod.rs"]
mod common;

use std::path::Path;
use std::time::Instant;

use common::{best_seconds, compile_by_llvm, in_project, run, tahr};

const POLLY: [&[&str]; 2] = [&["-mllvm", "-polly"], &["-mllvm", "-polly", "-mllvm", "-polly-vectorizer=stripmine"]];
const RUNS: usize = 5;

fn wall_seconds(work: impl Fn()) -> f64 {
    let time = |_| {
        let start = Instant::now();
        work();
        start.elapsed().as_secs_f64()
    };
    (0..RUNS).map(time).fold(f64::INFINITY, f64::min)
}

fn in_tahr(kernel: &str, threads: &str) -> f64 {
    best_seconds(RUNS, || tahr(&["run", "--threads", threads], kernel).ok())
}

/// Tahr's seconds, and its speed-ups over LLVM and over the fastest peer.
fn race(kernel: &str, executable: &Path) -> [f64; 3] {
    let peer = |flags: &[&str]| {
        compile_by_llvm(kernel, &[&["-O3", "-march=native", "-fveclib=libmvec", "-lmvec"], flags].concat(), executable);
        best_seconds(RUNS, || run(executable, &[], "").ok())
    };
    let (plain, ours) = (peer(&[]), in_tahr(kernel, "1"));
    [ours, plain / ours, POLLY.into_iter().map(peer).fold(plain, f64::min) / ours]
}

/// How many times as long the other tools take to make an object.
fn compile_ratio(kernel: &str, object: &Path) -> f64 {
    let theirs = wall_seconds(|| compile_by_llvm(kernel, &["-O3", "-march=native", "-c"], object));
    theirs
        / wall_seconds(|| {
            _ = tahr(&["build", "--threads", "1", "--emit", "obj", "-o", object.to_str().unwrap()], kernel).ok()
        })
}

fn products(folder: &Path) -> std::io::Result<()> {
    const SIZE: usize = 1024;
    const REPEATS: usize = 20;
    let flops = |seconds: f64| 2.0 * (SIZE as f64).powi(3) / seconds / 1e9;
    let script = format!(
        "import os, timeit\nos.environ['OPENBLAS_NUM_THREADS'] = '1'\nimport numpy\na, b, c = numpy.random.rand(3, {SIZE}, {SIZE})\n\
         print(min(timeit.repeat(lambda: numpy.matmul(a, b, out=c), number=1, repeat=10)))"
    );
    // On a processor that it does not know, OpenBLAS leaves AVX-512 unused.
    let has_avx512 = std::fs::read_to_string("/proc/cpuinfo")?.contains("avx512f");
    let python: &[&str] = if has_avx512 { &["OPENBLAS_CORETYPE=SkylakeX", "python3", "-"] } else { &["python3", "-"] };
    let theirs = flops(best_seconds(RUNS, || run("env", python, &script).ok()));
    let loops = flops(in_tahr(include_str!("product.mlir"), "1"));

    // The language has no clock, so the time of a product is what more of them add.
    let (file, row) =
        (folder.join("product.mg"), (0..SIZE).map(|n| (n % 7).to_string()).collect::<Vec<_>>().join(", "));
    let [few, many] = [1, 1 + REPEATS].map(|count| {
        let products = "let c = relu(c @ a)\n".repeat(count);
        let text = format!(
            "let r = [[{row}]]\nlet a = sqrt(r + transpose(r)) / 2400\nlet c = a\n{products}print col_sum(row_sum(c))\n"
        );
        std::fs::write(&file, text)?;
        Ok::<_, std::io::Error>(wall_seconds(|| {
            _ = tahr(&["run", "--fast-math", "--threads", "1", file.to_str().unwrap()], "").ok()
        }))
    });
    let language = flops((many? - few?) / REPEATS as f64);
    println!("\nf64 product at {SIZE}, GFLOP/s: OpenBLAS {theirs:.0}, three loops {loops:.0}, `a @ b` {language:.0}");
    Ok(())
}

fn main() -> std::io::Result<()> {
    let (folder, flags) = (tempfile::tempdir()?, regex::Regex::new(" fastmath<[^>]*>").unwrap());
    let mut paths = in_project("benches/kernels")
        .read_dir()?
        .map(|entry| Ok(entry?.path()))
        .collect::<std::io::Result<Vec<_>>>()?;
    paths.sort();
    println!(
        "| kernel | ms | over LLVM | over the best | strict ms | over LLVM | over the best | 2 threads | compiling |"
    );
    println!("{}|", "|---".repeat(9));
    let (scratch, mut products_of_columns) = (folder.path().join("kernel"), [1.0; 8]);
    let show =
        |name: &str, row: [f64; 8]| println!("| {name} |{}", row.map(|figure| format!(" {figure:.1} |")).concat());
    for path in &paths {
        let kernel = std::fs::read_to_string(path)?;
        let (fast, strict) = (race(&kernel, &scratch), race(&flags.replace_all(&kernel, ""), &scratch));
        let (threads, compiling) = (in_tahr(&kernel, "1") / in_tahr(&kernel, "2"), compile_ratio(&kernel, &scratch));
        let row = [fast[0] * 1e3, fast[1], fast[2], strict[0] * 1e3, strict[1], strict[2], threads, compiling];
        products_of_columns.iter_mut().zip(row).for_each(|(product, figure)| *product *= figure);
        show(&path.file_stem().unwrap_or_default().to_string_lossy(), row);
    }
    show("geometric mean", products_of_columns.map(|product| product.powf(1.0 / paths.len() as f64)));
    products(folder.path())
}
