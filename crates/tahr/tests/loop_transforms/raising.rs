//! `--raise-scf-to-affine` keeps the meaning of loops, and undoes `--lower-affine`.

use regex::{Captures, Regex};

use crate::common::{in_project, tahr};
use crate::program::{PARAMETERS, ROW};
use crate::random::Random;
use crate::{agree, nests, seeds, transformed};

const RAISE: &str = "canonicalize,loop-invariant-code-motion,raise-scf-to-affine{unfold-parallel}";

#[test]
fn lowered_nests_are_raised_again() {
    let (context, mut loops) = (tahr::context(), [0, 0]);
    for seed in seeds() {
        let original = transformed(&context, "", &nests::kernel(&mut Random::new(seed))).unwrap();
        let variants = [
            "lower-affine,raise-scf-to-affine".to_owned(),
            format!("affine-parallelize,lower-affine,{RAISE},affine-loop-tile{{tile-size=3}}"),
        ]
        .map(|passes| transformed(&context, &passes, &original).unwrap_or_else(|why| panic!("seed {seed}: {why}")));
        loops[0] += original.matches("affine.for").count();
        loops[1] += variants[0].matches("affine.for").count();
        let all = [&*original, &variants[0], &variants[1]];
        assert_eq!(agree(&context, &all), Ok(vec![true; 3]), "seed {seed}\n{}", all.join("\n"));
    }
    assert!(10 * loops[1] >= 8 * loops[0], "only {} of {} loops are raised", loops[1], loops[0]);
}

/// Integer arithmetic of one type, much of which wraps.
struct Arithmetic {
    random: Random,
    ty: &'static str,
    extreme: i64,
    text: String,
    leaves: Vec<String>,
}

impl Arithmetic {
    fn define(&mut self, op: String) -> String {
        let name = format!("%v{}", self.text.len());
        self.text += &format!("{name} = arith.{op} : {}\n", self.ty);
        name
    }

    fn constant(&mut self, choices: &[i64]) -> String {
        let number = self.random.pick(choices);
        self.define(format!("constant {number}"))
    }

    fn value(&mut self, depth: usize) -> String {
        if depth == 0 || self.random.percent(20) {
            return self.random.pick(&self.leaves);
        }
        let operator =
            self.random.pick(&["addi", "subi", "addi", "muli", "divsi", "remui", "floordivsi", "shli", "remsi"]);
        let lhs = self.value(depth - 1);
        let rhs = match operator {
            "addi" | "subi" if self.random.percent(50) => self.value(depth - 1),
            "addi" | "subi" | "muli" => self.constant(&[1, -2, 3, 20, self.extreme, self.extreme - 4, -self.extreme]),
            _ => self.constant(&[2, 3, 4]),
        };
        self.define(format!("{operator} {lhs}, {rhs}"))
    }

    fn open_loop(&mut self, counter: &str) {
        let [lower, upper] = [("maxsi", [-3, 0]), ("minsi", [9, 12])].map(|(clamp, limits)| {
            let (value, limit) = (self.value(1), self.constant(&limits));
            if self.random.percent(40) { limit } else { self.define(format!("{clamp} {value}, {limit}")) }
        });
        let step = self.constant(&[1, 1, 2]);
        self.text += &format!("scf.for {counter} = {lower} to {upper} step {step} : {} {{\n", self.ty);
        self.leaves.extend([counter.into(), counter.into()]);
    }

    /// Changes an element in a way that shows how often, and in which order.
    fn update(&mut self) {
        let predicate = self.random.pick(&["slt", "sle", "sgt", "sge", "eq", "ult", "uge"]);
        let (lhs, rhs, value, length) = (self.value(2), self.value(1), self.value(2), self.constant(&[40]));
        let (holds, place) =
            (self.define(format!("cmpi {predicate}, {lhs}, {rhs}")), self.define(format!("remui {value}, {length}")));
        let cast = if self.ty == "index" { "addi PLACE, %none : index" } else { "index_cast PLACE : i8 to index" };
        self.text += &format!(
            "scf.if {holds} {{
               %at = arith.{}
               %old = memref.load %c[%at] : {ROW}
               %square = arith.muli %old, %old : i32
               %shifted = arith.addi %old, %x : i32
               %new = arith.xori %square, %shifted : i32
               memref.store %new, %c[%at] : {ROW}
             }}\n",
            cast.replace("PLACE", &place)
        );
    }
}

fn wrapping_kernel(seed: u64) -> String {
    let (ty, extreme) = if seed.is_multiple_of(2) { ("i8", 127) } else { ("index", i64::MAX) };
    let cast = |name: &str| {
        if ty == "i8" { format!("index_cast {name} : index to i8") } else { format!("addi {name}, %none : index") }
    };
    let text = format!("%none = arith.constant 0 : index\n%p = arith.{}\n%q = arith.{}\n", cast("%n"), cast("%m"));
    let mut g = Arithmetic { random: Random::new(seed), ty, extreme, text, leaves: Vec::new() };
    let top = g.constant(&[extreme - 5]);
    let near_the_end = g.define(format!("addi {top}, %q"));
    for _ in 0..4 {
        g.leaves = vec!["%p".into(), near_the_end.clone()];
        g.open_loop("%i");
        g.update();
        g.open_loop("%j");
        g.update();
        g.text += "}\n}\n";
    }
    format!("func.func @kernel({PARAMETERS}) -> i32 {{\n{}return %x : i32\n}}", g.text)
}

#[test]
fn arithmetic_that_wraps_keeps_its_meaning() {
    let (context, mut raised) = (tahr::context(), [0; 3]);
    for seed in seeds() {
        let original = transformed(&context, "", &wrapping_kernel(seed)).unwrap_or_else(|why| panic!("{why}"));
        let variants = ["raise-scf-to-affine".to_owned(), format!("{RAISE},affine-simplify-structures,canonicalize")]
            .map(|passes| transformed(&context, &passes, &original).unwrap_or_else(|why| panic!("seed {seed}: {why}")));
        for (count, op) in raised.iter_mut().zip(["affine.for", "affine.if", "affine.load"]) {
            *count += variants[0].matches(op).count();
        }
        let all = [&*original, &variants[0], &variants[1]];
        assert_eq!(agree(&context, &all), Ok(vec![true; 3]), "seed {seed}\n{}", all.join("\n"));
    }
    assert!(raised.iter().all(|&count| 2 * count >= seeds().count()), "too little is raised: {raised:?}");
}

/// Makes each size small, and keeps the differences between near ones.
fn shrunk(text: &str) -> String {
    let small = |found: &Captures| format!("{}{}", &found[1], (found[2].parse::<u64>().unwrap() + 10) % 100 + 10);
    Regex::new(r"([ <x])(\d{3,})").unwrap().replace_all(text, small).into_owned()
}

#[test]
fn the_benchmark_kernels_come_back_whole() {
    let (context, mut count) = (tahr::context(), 0);
    // The first line is a time.
    let checksums = |level, text: &str| tahr(&["run", level], text).ok().split_once('\n').unwrap().1.to_owned();
    for file in in_project("benches/kernels").read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let text = shrunk(&std::fs::read_to_string(&file).unwrap());
        let raised = transformed(&context, "lower-affine,raise-scf-to-affine", &text).unwrap();
        assert!(["scf.", "memref.load", "memref.store"].iter().all(|op| !raised.contains(op)), "{raised}");
        assert_eq!(checksums("-O0", &raised), checksums("-O0", &text), "{}", file.display());
        count += 1;
    }
    assert!(count >= 10);
}
