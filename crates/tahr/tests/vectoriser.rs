//! Seeded random loops must compute the same bits vectorised as they do unoptimised.
//! `TAHR_SEEDS=5000 cargo test --release --test vectoriser` runs a long campaign.

mod common;
#[path = "common/random.rs"]
mod random;

use std::fmt::Write;

use random::Random;
use tahr::cpu::{Jit, Options, Returned};
use tahr::ir::Module;
use tahr::rewrite::{PassManager, Pipeline, Report};
use tahr::{CompileOptions, Level};

struct Generator {
    random: Random,
    ty: &'static str,
    body: String,
    values: Vec<String>,
    names: usize,
}

impl Generator {
    fn value(&mut self) -> String {
        let recent = self.values[self.values.len().saturating_sub(4)..].to_vec();
        self.random.pick(&recent)
    }

    fn define(&mut self, op: String) -> String {
        self.names += 1;
        writeln!(self.body, "%v{} = {op}", self.names).unwrap();
        format!("%v{}", self.names)
    }

    fn is_float(&self) -> bool {
        self.ty.starts_with('f')
    }

    /// An index below 140, for a counter below 70.
    fn index(&mut self) -> String {
        let shift = self.random.pick(&[0, 0, 0, 1, 2, 3, 4, 9]);
        match self.random.below(12) {
            0 => "%k".into(),
            1 => self.define("arith.muli %i, %c2 : index".into()),
            2 => self.define("arith.subi %c70, %i : index".into()),
            3 => self.define("arith.addi %i, %k : index".into()),
            4 if !self.is_float() => {
                let value = self.value();
                let wide = self.define(format!("arith.index_cast {value} : {} to index", self.ty));
                self.define(format!("arith.andi {wide}, %c70 : index"))
            }
            _ => self.define(format!("arith.addi %i, %c{shift} : index")),
        }
    }

    fn place(&mut self) -> String {
        let (ty, index) = (self.ty, self.index());
        match self.random.below(8) {
            0 => format!("%m[{}, {index}] : memref<140x140x{ty}>", self.random.pick(&["%k", "%c1", "%c2", "%i"])),
            1 => format!("%m[{index}, %k] : memref<140x140x{ty}>"),
            _ => {
                format!("{}[{index}] : memref<?x{ty}, strided<[1], offset: ?>>", self.random.pick(&["%a", "%b", "%c"]))
            }
        }
    }

    fn combine(&mut self, lhs: &str) -> String {
        let integer_ops =
            ["addi", "addi", "subi", "muli", "andi", "ori", "xori", "minsi", "maxsi", "minui", "maxui", "select"];
        let float_ops = ["addf", "addf", "subf", "mulf", "maximumf", "minimumf", "maxnumf", "select"];
        let (op, rhs, ty) =
            (self.random.pick(if self.is_float() { &float_ops } else { &integer_ops }), self.value(), self.ty);
        let (lhs, rhs) = if self.random.below(4) == 0 { (&rhs[..], lhs) } else { (lhs, &rhs[..]) };
        if op != "select" {
            return self.define(format!("arith.{op} {lhs}, {rhs} : {ty}"));
        }
        let test = self.random.pick(if self.is_float() {
            &["cmpf olt", "cmpf uge"][..]
        } else {
            &["cmpi slt", "cmpi sge", "cmpi ugt", "cmpi ule"]
        });
        let condition = self.define(format!("arith.{test}, {lhs}, {rhs} : {ty}"));
        let (first, second) = self.random.pick(&[(lhs, rhs), (rhs, lhs)]);
        self.define(format!("arith.select {condition}, {first}, {second} : {ty}"))
    }

    fn statement(&mut self, kind: usize) {
        let (ty, value) = (self.ty, self.value());
        let place = if kind == 5 {
            format!("{}[%k] : memref<?x{ty}, strided<[1], offset: ?>>", self.random.pick(&["%a", "%c"]))
        } else {
            self.place()
        };
        let new = match kind {
            0 | 1 => self.define(format!("memref.load {place}")),
            2 | 3 => self.combine(&value),
            4 => return writeln!(self.body, "memref.store {value}, {place}").unwrap(),
            5 => {
                let cell = self.define(format!("memref.load {place}"));
                let updated = self.combine(&cell);
                return writeln!(self.body, "memref.store {updated}, {place}").unwrap();
            }
            _ if self.is_float() => {
                let narrow = self.define("arith.index_cast %i : index to i32".into());
                self.define(format!("arith.sitofp {narrow} : i32 to {ty}"))
            }
            _ => self.define(format!("arith.index_cast %i : index to {ty}")),
        };
        self.values.push(new);
    }
}

/// A program whose result hashes what one loop does on many ranges, with its arguments apart and overlapping.
fn program(seed: u64) -> String {
    let mut g = Generator { random: Random(seed), ty: "", body: String::new(), values: vec!["%x".into()], names: 0 };
    g.ty = g.random.pick(&["i8", "i16", "i32", "i32", "i64", "f32", "f32", "f64"]);
    g.statement(0);
    for _ in 0..1 + g.random.below(6) {
        let kind = g.random.below(7);
        g.statement(kind);
    }
    let next = ["%p", "%q"].map(|carried| match g.random.below(6) {
        0 => g.random.pick(&["%p", "%q"]).into(),
        1 => g.value(),
        2 => {
            let halfway = g.combine(carried);
            g.combine(&halfway)
        }
        _ => g.combine(carried),
    });
    let (ty, body, [p, q]) = (g.ty, &g.body, next);
    let view = format!("memref<?x{ty}, strided<[1], offset: ?>>");
    let constants: String = [0, 1, 2, 3, 4, 9, 70].map(|n| format!("%c{n} = arith.constant {n} : index\n")).concat();
    let (from_small, to_bits) = match ty {
        "f32" | "f64" => (
            format!("%s = arith.sitofp %small : i7 to {ty}\n %seven = arith.constant 7.0 : {ty}\n %e = arith.divf %s, %seven : {ty}"),
            format!(
                "%nan = arith.cmpf uno, %e, %e : {ty}\n %zero = arith.constant 0.0 : {ty}\n %number = arith.select %nan, %zero, %e : {ty}
                 %raw = arith.bitcast %number : {ty} to i{0}\n %bits = arith.extui %raw : i{0} to i65",
                &ty[1..]
            ),
        ),
        _ => (format!("%e = arith.extsi %small : i7 to {ty}"), format!("%bits = arith.extui %e : {ty} to i65")),
    };
    format!(
        "func.func @kernel(%a: {view}, %b: {view}, %c: {view}, %m: memref<140x140x{ty}>, %from: index, %to: index, %k: index, %x: {ty}) -> ({ty}, {ty}) {{
           {constants}
           %r:2 = scf.for %i = %from to %to step %c1 iter_args(%p = %x, %q = %x) -> ({ty}, {ty}) {{
             {body}
             scf.yield {p}, {q} : {ty}, {ty}
           }}
           return %r#0, %r#1 : {ty}, {ty}
         }}
         func.func @element(%n: index) -> {ty} {{
           %mixed = affine.apply affine_map<(n) -> ((n * 37 + n floordiv 11) mod 127)>(%n)
           %small = arith.index_cast %mixed : index to i7
           {from_small}
           return %e : {ty}
         }}
         func.func @mix(%hash: i64, %e: {ty}) -> i64 {{
           {to_bits}
           %word = arith.trunci %bits : i65 to i64
           %prime = arith.constant 1099511628211 : i64
           %c29 = arith.constant 29 : i64
           %sum = arith.addi %hash, %word : i64
           %product = arith.muli %sum, %prime : i64
           %high = arith.shrui %product, %c29 : i64
           %mixed = arith.xori %product, %high : i64
           return %mixed : i64
         }}
         func.func @main() -> i64 {{
           %all = memref.alloc() : memref<20200x{ty}>
           %m = memref.reinterpret_cast %all to offset: [0], sizes: [140, 140], strides: [140, 1] : memref<20200x{ty}> to memref<140x140x{ty}>
           %size = arith.constant 140 : index
           %start = arith.constant 0 : i64
           %total = affine.for %case = 0 to 48 iter_args(%before = %start) -> i64 {{
             affine.for %n = 0 to 20200 {{
               %e = func.call @element(%n) : (index) -> {ty}
               affine.store %e, %all[%n] : memref<20200x{ty}>
             }}
             %oa = affine.apply affine_map<(c) -> (19620 - (c floordiv 44) * 19480)>(%case)
             %ob = affine.apply affine_map<(c) -> (19620 + (c mod 2) * 180 + (c * 5) mod 23 - 9)>(%case)
             %oc = affine.apply affine_map<(c) -> (19620 + ((c mod 3 + 1) floordiv 2) * 380 + (c * 3) mod 7 - 3)>(%case)
             %from = affine.apply affine_map<(c) -> (c mod 5)>(%case)
             %to = affine.apply affine_map<(c) -> ((c * 29) mod 71)>(%case)
             %k = affine.apply affine_map<(c) -> ((c * 7) mod 9)>(%case)
             %a = memref.subview %all[%oa] [%size] [1] : memref<20200x{ty}> to {view}
             %b = memref.subview %all[%ob] [%size] [1] : memref<20200x{ty}> to {view}
             %c = memref.subview %all[%oc] [%size] [1] : memref<20200x{ty}> to {view}
             %x = func.call @element(%case) : (index) -> {ty}
             %r:2 = func.call @kernel(%a, %b, %c, %m, %from, %to, %k, %x) : ({view}, {view}, {view}, memref<140x140x{ty}>, index, index, index, {ty}) -> ({ty}, {ty})
             %first = func.call @mix(%before, %r#0) : (i64, {ty}) -> i64
             %second = func.call @mix(%first, %r#1) : (i64, {ty}) -> i64
             %after = affine.for %n = 0 to 20200 iter_args(%hash = %second) -> i64 {{
               %e = affine.load %all[%n] : memref<20200x{ty}>
               %next = func.call @mix(%hash, %e) : (i64, {ty}) -> i64
               affine.yield %next : i64
             }}
             affine.yield %after : i64
           }}
           memref.dealloc %all : memref<20200x{ty}>
           return %total : i64
         }}"
    )
}

/// The program's result, and whether a loop was vectorised.
fn outcome(text: &str, first: &str, level: Level, register_bits: u32) -> (Returned, bool) {
    let (context, mut report) = (tahr::context(), Report::default());
    let mut module = Module::parse(&context, text, "random.mlir").unwrap();
    let (mut pipeline, mut lowering, mut options) =
        (Pipeline::parse(&tahr::passes(), first).unwrap(), CompileOptions::default(), Options::default());
    (lowering.level, options.optimize, options.max_vector_bits) = (level, level > Level::O0, Some(register_bits));
    pipeline.append(lowering.pipeline());
    PassManager::new(&context)
        .run(&pipeline, &mut module, &mut report)
        .unwrap_or_else(|errors| panic!("{errors}\n{text}"));
    let jit = Jit::compile(&module, &options).unwrap();
    // SAFETY: every index is within its memref.
    let result = unsafe { jit.run_entry("main") }.unwrap();
    (result, report.remarks.iter().any(|remark| remark.message().starts_with("loop vectorised")))
}

#[test]
fn random_loops_keep_their_results() {
    let seeds = common::seeds(0..60);
    let mut vectorised = 0;
    for seed in seeds.clone() {
        let text = program(seed);
        let (bits, wide) = [(128, 128), (128, 512), (64, 128), (256, 256), (128, 256), (512, 512)][seed as usize % 6];
        let vectorize = format!("vectorize-loops{{force vector-bits={bits} wide-bits={wide}}}");
        let (result, changed) = outcome(&text, &vectorize, Level::O1, wide);
        assert_eq!(result, outcome(&text, "", Level::O0, 128).0, "seed {seed}:\n{text}");
        vectorised += usize::from(changed);
    }
    let count = seeds.count();
    println!("{vectorised} of {count} loops were vectorised");
    assert!(2 * vectorised > count, "only {vectorised} of {count} loops were vectorised");
}
