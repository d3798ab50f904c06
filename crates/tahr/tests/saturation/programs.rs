//! Whole programs, before and after `--saturate`.

use std::fmt::Write;

use tahr::ir::{Block, Module, Op, Type};
use tahr::rewrite::{PassManager, Pipeline, Report};

use crate::common::tahr;
use crate::evaluate::{Data, count, evaluate, wrapped};
use crate::{Random, seeds};

/// The program, and the program after some passes, with their remarks.
fn before_and_after(text: &str, passes: &str) -> ([Module; 2], Vec<String>) {
    let (context, mut report) = (tahr::context(), Report::default());
    let [before, mut after] = [(); 2].map(|()| Module::parse(&context, text, "random.mlir").unwrap());
    PassManager::new(&context)
        .run(&Pipeline::parse(&tahr::passes(), passes).unwrap(), &mut after, &mut report)
        .unwrap();
    after.verify(&context).unwrap_or_else(|error| panic!("{error}\n{text}"));
    ([before, after], report.remarks.iter().map(|remark| remark.message().to_owned()).collect())
}

fn body(module: &Module) -> Block {
    module.body().first(&module.ir).unwrap().regions(&module.ir)[0].single_block(&module.ir).unwrap()
}

fn returned(module: &Module, arguments: &[Data]) -> Vec<Data> {
    let values = evaluate(body(module), &module.ir, arguments);
    body(module).last(&module.ir).unwrap().operands(&module.ir).iter().map(|value| values[value].clone()).collect()
}

fn integer_program(random: &mut Random, length: usize) -> String {
    let mut text = String::from("func.func @f(%v0: i8, %v1: i8, %v2: i8) -> (i8, i8, i8) {\n");
    let usual = ["addi", "subi", "muli", "addi", "subi", "muli", "andi", "ori", "xori"];
    let rare = ["shli", "shrui", "shrsi", "divui", "remui", "divsi", "remsi", "minsi", "maxsi"];
    for value in 3..length {
        let name = if random.below(5) == 0 { random.pick(&rare) } else { random.pick(&usual) };
        let (lhs, mut rhs) = (value - 1 - random.below(3), format!("%v{}", random.below(value)));
        if random.below(3) == 0 {
            writeln!(text, "%c{value} = arith.constant {} : i8", random.pick(&[0, 1, -1, 2, 3, 4, 7, -128])).unwrap();
            rhs = format!("%c{value}");
        }
        let promise = if usual[..3].contains(&name) && random.below(6) == 0 { "overflow<nsw>" } else { "" };
        writeln!(text, "%v{value} = arith.{name} %v{lhs}, {rhs} {promise} : i8").unwrap();
    }
    text + &format!("return %v{}, %v{}, %v{} : i8, i8, i8\n}}", length - 1, random.below(length), random.below(length))
}

#[test]
fn random_integer_programs_keep_their_results() {
    let mut changed = 0;
    for seed in seeds(0..60) {
        let random = &mut Random(seed);
        let text = integer_program(random, if seed % 20 == 0 { 90 } else { 8 + seed as usize % 14 });
        let ([before, after], remarks) = before_and_after(&text, "saturate");
        assert!(remarks.iter().all(|remark| remark.starts_with("saturation lowered")), "{remarks:?}");
        changed += usize::from(!remarks.is_empty());
        for _ in 0..40 {
            let inputs = [(); 3].map(|()| wrapped(random.bits(), Type::i8()));
            for pair in returned(&before, &inputs).into_iter().zip(returned(&after, &inputs)) {
                let agree =
                    matches!(pair, (Data::Undefined, _)) || matches!(pair, (Data::Bits(a), Data::Bits(b)) if a == b);
                assert!(agree, "seed {seed}: {inputs:?} gives {pair:?} in\n{before}\n{after}");
            }
        }
    }
    assert!(changed > seeds(0..60).count() / 2);
}

#[test]
fn random_matrix_programs_keep_their_results() {
    let (mut changed, ty) = (0, "tensor<3x3xf64>");
    for seed in seeds(0..30) {
        let (random, mut text) =
            (&mut Random(seed), format!("func.func @f(%v0: {ty}, %v1: {ty}) -> ({ty}, {ty}) {{\n"));
        for value in 2..12 {
            let (a, b) = (value - 1 - random.below(2), random.below(value));
            let op = match random.pick(&["add", "sub", "matmul", "matmul", "transpose", "transpose", "neg", "scalar"]) {
                "transpose" => format!("transpose %v{a} : {ty} to"),
                "neg" => format!("neg %v{a} : {ty} ->"),
                "scalar" => {
                    format!("scalar %v{a} {{op = \"{}\", value = -2.0}} : {ty} ->", random.pick(&["mul", "div"]))
                }
                name => format!("{name} %v{a}, %v{b} : {ty}, {ty} ->"),
            };
            writeln!(text, "%v{value} = mg.{op} {ty}").unwrap();
        }
        text += &format!("return %v11, %v{} : {ty}, {ty}\n}}", random.below(11));
        let passes = if seed % 3 == 0 { "saturate" } else { "assume-fast-math,saturate" };
        let ([before, after], remarks) = before_and_after(&text, passes);
        changed += usize::from(!remarks.is_empty());
        let elements = count(tahr::mg::build::tensor(&[3, 3]));
        let inputs = [(); 2].map(|()| Data::Floats((0..elements).map(|_| random.below(3) as f64 - 1.0).collect()));
        for (a, b) in returned(&before, &inputs).iter().zip(returned(&after, &inputs)) {
            assert_eq!([a.floats().len(), b.floats().len()], [elements; 2], "seed {seed}");
            let agree = a.floats().iter().zip(b.floats()).all(|(a, b)| (a - b).abs() <= 1e-9 * a.abs());
            assert!(agree, "seed {seed}: {a:?} became {b:?} in\n{before}\n{after}");
        }
    }
    assert!(changed > seeds(0..30).count() / 2);
}

/// What the dialect counts for a product: each element's terms, and a little for storing it.
fn product_cost(rows: i64, inner: i64, columns: i64) -> i64 {
    rows * columns * (inner + 2)
}

#[test]
fn a_chain_gets_the_order_that_dynamic_programming_finds() {
    for length in [3, 4, 5, 7, 9, 12, 16] {
        let random = &mut Random(length as u64);
        let sizes: Vec<_> = (0..=length).map(|_| 100 + random.below(900) as i64).collect();
        let ty = |from: usize, to: usize| format!("tensor<{}x{}xf64>", sizes[from], sizes[to]);
        let arguments: Vec<_> = (1..length).map(|at| format!("%m{at}: {}", ty(at, at + 1))).collect();
        let mut text = format!("func.func @f(%p0: {}, {}) -> {} {{\n", ty(0, 1), arguments.join(", "), ty(0, length));
        for at in 1..length {
            let types = format!("{}, {} -> {}", ty(0, at), ty(at, at + 1), ty(0, at + 1));
            writeln!(text, "%p{at} = mg.matmul %p{}, %m{at} fastmath<reassoc> : {types}", at - 1).unwrap();
        }
        text += &format!("return %p{} : {}\n}}", length - 1, ty(0, length));

        let mut best = vec![vec![0; length + 1]; length + 1];
        for (from, to) in (2..=length).flat_map(|span| (span..=length).map(move |to| (to - span, to))) {
            let split = |at: usize| best[from][at] + best[at][to] + product_cost(sizes[from], sizes[at], sizes[to]);
            best[from][to] = (from + 1..to).map(split).min().unwrap();
        }
        let ([_, after], _) = before_and_after(&text, "saturate");
        let cost = |op: Op| {
            let [left, right] = [0, 1].map(|side| op.operand(&after.ir, side).ty(&after.ir).shape().unwrap());
            product_cost(left[0], left[1], right[1])
        };
        let products = body(&after).ops(&after.ir).filter(|op| op.name(&after.ir) == "mg.matmul");
        assert_eq!(products.map(cost).sum::<i64>(), best[0][length], "{after}");
    }
}

#[test]
fn the_allowance_bounds_the_work_on_a_long_function() {
    let text = integer_program(&mut Random(0), 3000);
    let (_, remarks) = before_and_after(&text, "saturate{max-steps=8000}");
    assert!(remarks.last().unwrap().starts_with("saturation had no steps left"), "{remarks:?}");
}

#[test]
fn a_costly_chain_is_reordered_after_the_steps_have_run_out() {
    let (matrix, vector) = ("tensor<200x200xf64>", "tensor<200x1xf64>");
    let text = format!(
        "func.func @f(%a: {matrix}, %v: {vector}) -> {vector} {{
           %0 = mg.matmul %a, %a fastmath<reassoc> : {matrix}, {matrix} -> {matrix}
           %1 = mg.matmul %0, %v fastmath<reassoc> : {matrix}, {vector} -> {vector}
           return %1 : {vector}
         }}"
    );
    assert!(before_and_after(&text, "saturate{max-steps=0}").1[0].ends_with("by reorder_chain"));
    assert!(before_and_after(&text.replace("200", "4"), "saturate{max-steps=0}").1[0].contains("no steps left"));
}

#[test]
fn run_reorders_a_chain_only_under_fast_math() {
    let ones = format!("[[{}]]", ["1"; 100].join(", "));
    let source =
        format!("let r = {ones}\nlet v = transpose(r)\nlet a = v + r\nlet b = v * 3 - r\nprint col_max(a @ b @ v)\n");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("chain.mg");
    std::fs::write(&path, source.replacen("1, ", "2, ", 1)).unwrap();
    let run = |flags: &[&str]| tahr(&[&["run", path.to_str().unwrap(), "--remarks"], flags].concat(), "");
    let (plain, fast) = (run(&[]), run(&["--fast-math"]));
    assert!(fast.stderr.contains("reorder_chain") && !plain.stderr.contains("reorder_chain"), "{}", fast.stderr);
    assert_eq!(plain.ok().lines().last(), fast.ok().lines().last());
}
