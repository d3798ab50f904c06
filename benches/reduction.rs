//! The sum of `max(x, 0)` over 4,096 floats, from Tahr and from MLIR with `clang -O3`, with permission to
//! reorder it and without. The kernel times itself; the best of seven runs counts. `cargo bench --bench reduction` runs it.

#[path = "../crates/tahr/tests/common/mod.rs"]
mod common;

use common::{best_seconds, compile_by_llvm, run, tahr};

fn main() -> std::io::Result<()> {
    let (reordered, folder) = (include_str!("kernels/sum_relu.mlir"), tempfile::tempdir()?);
    let executable = folder.path().join("kernel");
    println!("{:10}{:34}{:>12}{:>12}{:>24}", "sum", "vectors", "LLVM", "Tahr", "Tahr's share of speed");
    let ordered = reordered.replace(" fastmath<reassoc,contract>", "");
    for (name, kernel, vectors, machine, bits) in [
        ("reassoc", reordered, "the widest", "-march=native", "512"),
        ("reassoc", reordered, "LLVM's AVX2, Cranelift's 128 bits", "-march=x86-64-v3", "128"),
        ("ordered", &ordered, "the widest", "-march=native", "512"),
    ] {
        compile_by_llvm(kernel, &["-O3", machine], &executable);
        let theirs = best_seconds(7, || run(&executable, &[], "").ok());
        let ours = best_seconds(7, || tahr(&["run", "-O3", "--threads", "1", "--max-vector-bits", bits], kernel).ok());
        println!("{name:10}{vectors:34}{:9.1} ms{:9.1} ms{:24.2}", theirs * 1e3, ours * 1e3, theirs / ours);
    }
    Ok(())
}
