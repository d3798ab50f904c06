//! The programs that the tests run.

use std::fmt::Write;

use regex::{Captures, Regex};

use crate::common::in_project;

pub const KERNELS: [&str; 14] = [
    "atax",
    "conv2d",
    "covariance",
    "doitgen",
    "gemm",
    "jacobi_2d",
    "lu",
    "mvt",
    "seidel_2d",
    "softmax",
    "sum_relu",
    "syrk",
    "trmm",
    "two_mm",
];

fn shrunk(size: u64) -> u64 {
    match size {
        // The inside of a stencil's grid, and the input of the convolution.
        999 | 1999 => shrunk(size + 1) - 1,
        114 => shrunk(112) + 2,
        ..=20 => size.min(3),
        _ => 5 + size.isqrt() / 3,
    }
}

/// A kernel of the benchmarks at a small size, without its fastmath flags.
pub fn kernel(name: &str) -> String {
    let source = std::fs::read_to_string(in_project(&format!("benches/kernels/{name}.mlir"))).unwrap();
    let sizes = Regex::new(r"( to |[<x]|%t mod )(\d+)").unwrap();
    let shrink = |found: &Captures| format!("{}{}", &found[1], shrunk(found[2].parse().unwrap()));
    sizes.replace_all(&source.replace(" fastmath<reassoc,contract>", ""), shrink).into_owned()
}

/// What a kernel prints after its time.
pub fn checksums(output: &str) -> String {
    let sums = output.split_once('\n').unwrap().1;
    assert!(!sums.is_empty());
    sums.into()
}

/// Random nests over three matrices, which it then prints: shifted, transposed, strided, triangular and conditional.
pub fn random(seed: u64, nests: usize) -> String {
    const TYPE: &str = "memref<24x24xi64>";
    let (mut random, mut body) = (fastrand::Rng::with_seed(seed), String::new());
    let mut pick = |choices: &[&'static str]| choices[random.usize(..choices.len())];
    for _ in 0..nests {
        let (arrays, places) = (
            ["%A", "%B", "%C"],
            [
                "%i, %j",
                "%j, %i",
                "%i + 1, %j",
                "%i * 2, %j",
                "%i, %j * 2 + 1",
                "22 - %i, %j + 3",
                "%i + %j, %j",
                "%i, %t",
            ],
        );
        let repeats = pick(&["1", "1", "2"]);
        let outer = pick(&[
            "0 to 11",
            "1 to 11 step 3",
            "0 to %n",
            "affine_map<(t) -> (t)>(%t) to min affine_map<()[n] -> (n, 8)>()[%n]",
        ]);
        let inner = pick(&["0 to 11", "0 to affine_map<(i) -> (i)>(%i)", "2 to %n step 2"]);
        let condition = pick(&["0 >= 0", "0 >= 0", "i + j >= 7", "(i + j) mod 3 == 0"]);
        let [first, second, target] = [(); 3].map(|()| format!("{}[{}]", pick(&arrays), pick(&places)));
        let second = if pick(&["", "same"]).is_empty() { second } else { target.clone() };
        _ = writeln!(
            body,
            "affine.for %t = 0 to {repeats} {{ affine.for %i = {outer} {{ affine.for %j = {inner} {{
                affine.if affine_set<(i, j) : ({condition})>(%i, %j) {{
                    %a = affine.load {first} : {TYPE}
                    %b = affine.load {second} : {TYPE}
                    %c = arith.muli %a, %three : i64
                    %d = arith.addi %c, %b : i64
                    affine.store %d, {target} : {TYPE}
            }} }} }} }}"
        );
    }
    let each = |line: &str| ["A", "B", "C"].map(|name| line.replace('$', name)).concat();
    let allocate = each(&format!("%$ = memref.alloc() : {TYPE}\n"));
    let fill = each(&format!("affine.store %value, %$[%i, %j] : {TYPE}\n"));
    let print = each(&format!(
        "%any$ = memref.cast %$ : {TYPE} to memref<*xi64>\ncall @printMemrefI64(%any$) : (memref<*xi64>) -> ()\n"
    ));
    format!(
        "func.func private @printMemrefI64(memref<*xi64>)
        memref.global @size : memref<index> = dense<10>
        func.func @main() {{
            %size = memref.get_global @size : memref<index>
            %n = memref.load %size[] : memref<index>
            %three = arith.constant 3 : i64
            {allocate}
            affine.for %i = 0 to 24 {{ affine.for %j = 0 to 24 {{
                %number = affine.apply affine_map<(i, j) -> (i * 24 + j)>(%i, %j)
                %value = arith.index_cast %number : index to i64
                {fill}
            }} }}
            {body} {print} return
        }}"
    )
}
