//! Seeded random mixtures of kernels, the host's accesses, calls and branches, on memrefs that share memory in many ways.

use std::fmt::Write;

use crate::common::seeds;
use crate::random::Random;
use crate::{Simulated, on_cpu};

const ROW: &str = "memref<4xi32>";

struct Generator {
    random: Random,
    text: String,
    names: usize,
    /// The memrefs and the conditions that are in scope.
    rows: Vec<String>,
    conditions: Vec<String>,
    /// How many functions there are before this one.
    callees: usize,
    /// The chance in percent that a statement may use the host, so that some functions can take twins.
    host_share: usize,
}

impl Generator {
    fn new_row(&mut self, name: &str, op: &str) {
        writeln!(self.text, "{name} = {op}").unwrap();
        self.rows.push(name.into());
    }

    fn block(&mut self, depth: usize) {
        let (rows, conditions) = (self.rows.len(), self.conditions.len());
        (0..2 + self.random.below(if depth == 0 { 7 } else { 3 })).for_each(|_| self.statement(depth));
        self.rows.truncate(rows);
        self.conditions.truncate(conditions);
    }

    fn statement(&mut self, depth: usize) {
        self.names += 1;
        let (v, condition) = (format!("%v{}", self.names), self.random.pick(&self.conditions));
        let [a, b] = [(); 2].map(|()| self.random.pick(&self.rows));
        let kinds = if self.random.percent(self.host_share) { 16 } else { 9 };
        let kernel = |to: &str, from: &str| {
            format!(
                "affine.for {v}i = 0 to 4 {{
                   {v}x = affine.load {from}[{v}i] : {ROW}
                   {v}y = arith.muli {v}x, %odd : i32
                   {v}z = arith.addi {v}y, %odd : i32
                   affine.store {v}z, {to}[{v}i] : {ROW}
                 }}"
            )
        };
        let line = match self.random.below(kinds) {
            0 => kernel(&a, &b),
            2 => {
                self.new_row(&v, &format!("memref.alloca() : {ROW}"));
                if self.random.percent(50) { kernel(&v, &a) } else { format!("memref.copy {a}, {v} : {ROW} to {ROW}") }
            }
            3 | 4 if self.callees > 0 => {
                let callee = self.random.below(self.callees);
                format!("func.call @f{callee}({a}, {b}, {condition}) : ({ROW}, {ROW}, i1) -> ()")
            }
            5 if depth < 2 => {
                writeln!(self.text, "affine.for {v} = 0 to 2 {{\n{v}c = arith.cmpi eq, {v}, %c0 : index").unwrap();
                self.conditions.push(format!("{v}c"));
                self.block(depth + 1);
                self.conditions.pop();
                "}".into()
            }
            6 if depth < 2 => {
                writeln!(self.text, "scf.if {condition} {{").unwrap();
                self.block(depth + 1);
                "}".into()
            }
            7 => {
                writeln!(self.text, "{v} = memref.alloca() : memref<32xi8>").unwrap();
                for (part, offset) in ["0", "8", "16"].into_iter().enumerate() {
                    let view = format!("memref.view {v}[%c{offset}][] : memref<32xi8> to {ROW}");
                    self.new_row(&format!("{v}p{part}"), &view);
                }
                format!("memref.copy {a}, {v}p0 : {ROW} to {ROW}\nmemref.copy {b}, {v}p2 : {ROW} to {ROW}")
            }
            9 => format!("{v} = affine.load {a}[1] : {ROW}\naffine.store {v}, {b}[2] : {ROW}"),
            10 | 11 => format!("func.call @show({a}) : ({ROW}) -> ()"),
            12 => format!("func.call @swap({a}) : ({ROW}) -> ()"),
            13 => return self.new_row(&v, &format!("memref.get_global @global : {ROW}")),
            14 => return self.new_row(&v, &format!("arith.select {condition}, {a}, {b} : {ROW}")),
            15 => return self.new_row(&v, &format!("func.call @same({a}) : ({ROW}) -> {ROW}")),
            _ => kernel(&a, &a),
        };
        writeln!(self.text, "{line}").unwrap();
    }
}

fn program(seed: u64) -> String {
    let (text, rows, conditions) = (String::new(), vec!["%a".into(), "%b".into()], vec!["%flag".into()]);
    let mut g = Generator { random: Random::new(seed), text, names: 0, rows, conditions, callees: 0, host_share: 0 };
    for number in 0..3 {
        (g.callees, g.host_share) = (number, g.random.pick(&[0, 30, 100]));
        writeln!(g.text, "func.func private @f{number}(%a: {ROW}, %b: {ROW}, %flag: i1) {{").unwrap();
        [0, 8, 16].iter().for_each(|offset| writeln!(g.text, "%c{offset} = arith.constant {offset} : index").unwrap());
        g.text += "%odd = arith.constant 37 : i32\n";
        g.block(0);
        g.text += "return\n}\n";
    }
    let mut calls = String::new();
    for _ in 0..4 {
        let [a, b] = [(); 2].map(|()| g.random.pick(&["%global", "%own", "%p0", "%p1", "%p2"]));
        let (callee, flag) = (g.random.pick(&[1, 2, 2]), g.random.pick(&["%yes", "%no"]));
        writeln!(calls, "func.call @f{callee}({a}, {b}, {flag}) : ({ROW}, {ROW}, i1) -> ()").unwrap();
    }
    ["%global", "%own", "%p0", "%p2"]
        .iter()
        .for_each(|row| calls += &format!("func.call @show({row}) : ({ROW}) -> ()\n"));
    format!(
        "memref.global @global : {ROW} = dense<[1, 2, 3, 4]>
         func.func @show(%a: {ROW}) {{
           %all = affine.vector_load %a[0] : {ROW}, vector<4xi32>
           vector.print %all : vector<4xi32>
           return
         }}
         func.func @swap(%a: {ROW}) {{
           %x = affine.load %a[0] : {ROW}
           %y = affine.load %a[3] : {ROW}
           affine.store %x, %a[3] : {ROW}
           affine.store %y, %a[0] : {ROW}
           return
         }}
         func.func @same(%a: {ROW}) -> {ROW} {{
           return %a : {ROW}
         }}
         {}
         func.func @main() {{
           %yes = arith.constant true
           %no = arith.constant false
           %c0 = arith.constant 0 : index
           %c8 = arith.constant 8 : index
           %c16 = arith.constant 16 : index
           %global = memref.get_global @global : {ROW}
           %own = memref.alloc() : {ROW}
           %arena = memref.alloc() : memref<32xi8>
           %p0 = memref.view %arena[%c0][] : memref<32xi8> to {ROW}
           %p1 = memref.view %arena[%c8][] : memref<32xi8> to {ROW}
           %p2 = memref.view %arena[%c16][] : memref<32xi8> to {ROW}
           memref.copy %global, %own : {ROW} to {ROW}
           memref.copy %global, %p0 : {ROW} to {ROW}
           memref.copy %global, %p2 : {ROW} to {ROW}
           {calls}
           return
         }}",
        g.text
    )
}

#[test]
fn each_side_sees_what_the_other_wrote() {
    let mut launching = 0;
    for seed in seeds(0..12) {
        let program = program(seed);
        let simulated = Simulated::new(&[["-O0", "-O0", "-O0", "-O2"][seed as usize % 4]], &program);
        assert_eq!(simulated.output, on_cpu(&program), "seed {seed}:\n{program}");
        assert_eq!(simulated.count("allocate"), simulated.count("free"), "seed {seed}");
        launching += usize::from(simulated.count("launch") > 0);
    }
    assert!(launching * 2 >= seeds(0..12).count(), "only {launching} programs launched a kernel");
}
