//! Products and stencils, and nests that only look like them, compute the same bits scheduled as they do unoptimised.

use fastrand::Rng;
use tahr::cpu::{Jit, Options, Returned, Target};
use tahr::ir::Module;
use tahr::rewrite::{PassManager, Report};
use tahr::{CompileOptions, Level};

/// Every array is a square of this size, and every counter stays 2 away from its edges.
const SIZE: usize = 80;

struct Generator {
    rng: Rng,
    element: &'static str,
    array: String,
    names: usize,
}

impl Generator {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn one_in(&mut self, odds: usize) -> bool {
        self.rng.usize(..odds) == 0
    }

    fn define(&mut self, text: &mut String, op: String) -> String {
        self.names += 1;
        *text += &format!("%v{} = {op}\n", self.names);
        format!("%v{}", self.names)
    }

    fn load(&mut self, text: &mut String, place: &str) -> String {
        self.define(text, format!("affine.load {place} : {}", self.array))
    }

    fn store(&self, value: &str, place: &str) -> String {
        format!("affine.store {value}, {place} : {}\n", self.array)
    }

    fn combine(&mut self, text: &mut String, names: &[&str], left: &str, right: &str) -> String {
        let name = format!("{}{}", self.pick(names), &self.element[..1]);
        self.define(text, format!("arith.{name} {left}, {right} : {}", self.element))
    }

    /// A loop's header. Its bounds may name one of the counters `outer`.
    fn header(&mut self, counter: &str, outer: &[&str]) -> String {
        let (mut lower, mut upper) = (self.pick(&["2", "2", "3"]).to_owned(), self.rng.usize(4..SIZE - 2).to_string());
        match self.rng.usize(..10) {
            0 | 1 => upper = self.pick(&["%m", "%n"]).into(),
            2 => upper = (2 + self.pick(&[16, 48, 64])).to_string(),
            side @ 3..6 if !outer.is_empty() => {
                let moved = self.pick(&["d", "d + 1", "79 - d", "d floordiv 2 + 1"]);
                let bound = format!("affine_map<(d) -> ({moved})>({})", self.pick(outer));
                *if side == 3 { &mut lower } else { &mut upper } = bound;
            }
            _ => {}
        }
        format!("affine.for {counter} = {lower} to {upper}{}", if self.one_in(16) { " step 2" } else { "" })
    }

    fn place(&mut self, array: &str, [row, column]: [&str; 2], odds_of_turning: usize) -> String {
        let array = if self.one_in(20) { "%C" } else { array };
        let shift = self.pick(&["", "", "", "", "", " + 1", " - 1"]);
        let [row, column] = if self.one_in(odds_of_turning) { [column, row] } else { [row, column] };
        format!("{array}[{row}, {column}{shift}]")
    }

    fn term(&mut self, text: &mut String, sum: &str, has_rows: bool) -> String {
        let (left, right) =
            (self.place("%A", [if has_rows { "%i" } else { "3" }, "%k"], 3), self.place("%B", ["%k", "%j"], 3));
        let (left, right) = (self.load(text, &left), self.load(text, &right));
        let product = self.combine(text, &["mul", "mul", "sub"], &left, &right);
        self.combine(text, &["add", "sub"], sum, &product)
    }

    fn update(&mut self, place: &str, has_rows: bool) -> String {
        let mut text = String::new();
        let sum = self.load(&mut text, place);
        let sum = self.term(&mut text, &sum, has_rows);
        text + &self.store(&sum, place)
    }

    fn rescale(&mut self, from: &str, to: &str) -> String {
        let mut text = String::new();
        let old = self.load(&mut text, from);
        let new = self.combine(&mut text, &["mul", "add"], &old, "%x");
        text + &self.store(&new, to)
    }

    fn perhaps_rescale(&mut self, from: &str, to: &str) -> String {
        if self.one_in(3) { String::new() } else { self.rescale(from, to) }
    }

    fn product(&mut self) -> String {
        let has_rows = !self.one_in(4);
        let result =
            if has_rows { self.pick(&["%C[%i, %j]", "%C[%i, %j]", "%C[%i, %j]", "%C[%j, %i]"]) } else { "%C[2, %j]" };
        let outer: &[&str] = if has_rows { &["%i"] } else { &[] };
        let rows = if has_rows { self.header("%i", &[]) } else { "affine.for %i = 2 to 3".into() };
        let (columns, first) = (self.header("%j", outer), self.perhaps_rescale(result, result));
        let bounding: &[&str] = if self.one_in(4) { &["%i"] } else { &[] };
        let (terms, copy) = (self.header("%k", bounding), self.pick(&[result, result, "%C[%j, %i]", "%A[%i, %j]"]));
        let (update, last) = (self.update(result, has_rows), self.perhaps_rescale(result, copy));
        match self.rng.usize(..5) {
            0 => format!("{rows} {{ {columns} {{ {first} }} {terms} {{ {columns} {{ {update} }} }} }}"),
            1 if bounding.is_empty() => format!("{terms} {{ {rows} {{ {columns} {{ {update} }} }} }}"),
            2 => {
                let (mut body, element) = (String::new(), self.element);
                let next = self.term(&mut body, "%sum", has_rows);
                let sum = format!(
                    "%all = {terms} iter_args(%sum = %x) -> {element} {{ {body} affine.yield {next} : {element} }}"
                );
                format!("{rows} {{ {columns} {{ {sum}\n{} {last} }} }}", self.store("%all", result))
            }
            _ => format!("{rows} {{ {columns} {{ {first} {terms} {{ {update} }} {last} }} }}"),
        }
    }

    /// Each column takes a term from every column before it.
    fn solve(&mut self) -> String {
        let (rows, result) = (self.header("%i", &[]), "%C[%i, %j]");
        let end = self.pick(&["60", "%n", "affine_map<(d) -> (d)>(%i)"]);
        let array = self.pick(&["%C", "%C", "%A"]);
        let update = self.update(result, true).replace("%A", array).replace("%B[%j, %k", "%B[%k, %j");
        let last = self.rescale(result, result);
        format!(
            "{rows} {{ affine.for %j = 2 to {end} {{ affine.for %k = 2 to affine_map<(d) -> (d)>(%j) {{ {update} }} {last} }} }}"
        )
    }

    /// Each row is computed in a scratch row, and then copied back.
    fn through_scratch(&mut self) -> String {
        let (rows, terms) = (self.rng.usize(4..20), self.header("%k", &[]));
        let (ends, scratch) = ([(); 2].map(|()| self.pick(&[26, 26, 26, 26, 26, 26, 26, 30])), "%row[%j]");
        let first = if self.one_in(6) { String::new() } else { self.store("%x", scratch) };
        let (update, last) =
            (self.update(scratch, true).replace("%A[%k, %i", "%A[%i, %k"), self.rescale(scratch, "%A[%i, %j]"));
        let kept = self.rescale(scratch, "%B[0, %j]");
        let (array, row) = (&self.array, format!("memref<{SIZE}x{}>", self.element));
        let nest = format!(
            "affine.for %i = 2 to {rows} {{
              affine.for %j = 2 to {} {{ {first} {terms} {{ {update} }} }}
              affine.for %j = 2 to {} {{ {last} }}
            }}
            affine.for %j = 0 to {SIZE} {{ {kept} }}",
            ends[0], ends[1]
        );
        let start =
            format!("%row = memref.alloca() : {row}\naffine.for %j = 0 to {SIZE} {{ {} }}", self.store("%x", scratch));
        (start + &nest).replace(&format!("{scratch} : {array}"), &format!("{scratch} : {row}"))
    }

    fn sweep(&mut self, from: &str, to: &str, is_flat: bool) -> String {
        let (mut body, mut sum) = (String::new(), "%x".to_owned());
        for _ in 0..self.rng.usize(2..5) {
            let [up, left] = [(); 2].map(|()| self.pick(&["", "", " + 1", " - 1", " - 1", " + 2"]));
            let value = self.load(&mut body, &format!("{from}[%i{up}, %j{left}]"));
            sum = self.combine(&mut body, &["add", "sub"], &value, &sum);
        }
        let sum = self.combine(&mut body, &["mul"], &sum, "%x");
        let inner = format!("{} {{ {body} {} }}", self.header("%j", &[]), self.store(&sum, &format!("{to}[%i, %j]")));
        if is_flat { inner.replace("%i", "5") } else { format!("{} {{ {inner} }}", self.header("%i", &[])) }
    }

    fn stencil(&mut self) -> String {
        let is_flat = self.one_in(5);
        let arrays: &[[&str; 2]] = self.pick(&[
            &[["%A", "%A"]][..],
            &[["%A", "%B"], ["%B", "%A"]],
            &[["%A", "%B"], ["%B", "%C"], ["%C", "%A"]],
        ]);
        let sweeps: String = arrays.iter().map(|[from, to]| self.sweep(from, to, is_flat)).collect();
        format!("affine.for %t = 0 to {} {{ {sweeps} }}", self.rng.usize(1..9))
    }
}

/// A program whose result hashes the arrays after the nest has run with several sizes, at last on arrays that overlap.
fn program(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let element = ["f32", "f64", "f64", "i32", "i64", "i16"][rng.usize(..6)];
    let array = if rng.bool() { format!("memref<{SIZE}x{SIZE}x{element}>") } else { format!("memref<?x?x{element}>") };
    let mut g = Generator { rng, element, array: array.clone(), names: 0 };
    let nest = match seed % 8 {
        0 | 4 => g.stencil(),
        1 => g.solve(),
        5 => g.through_scratch(),
        _ => g.product(),
    };
    let (bits, sizes) = (&element[1..], if array.contains('?') { "%size, %size" } else { "" });
    let (make, factor, read) = match &element[..1] {
        "f" => (
            format!(
                "%f = arith.sitofp %small : i8 to {element}\n%s = arith.constant 997.0 : {element}\n%e = arith.divf %f, %s : {element}"
            ),
            "0.3",
            format!(
                "%nan = arith.cmpf uno, %e, %e : {element}\n%v = arith.select %nan, %x, %e : {element}\n%raw = arith.bitcast %v : {element} to i{bits}"
            ),
        ),
        _ => {
            (format!("%e = arith.extsi %small : i8 to {element}"), "3", format!("%raw = arith.ori %e, %e : {element}"))
        }
    };
    let call = |a, b, c, m, n| {
        format!(
            "func.call @kernel(%{a}, %{b}, %{c}, %c{m}, %c{n}, %x) : ({array}, {array}, {array}, index, index, {element}) -> ()\n"
        )
    };
    let calls = [
        call('A', 'B', 'C', 77, 70),
        call('C', 'A', 'B', 0, 37),
        call('B', 'C', 'A', 37, 5),
        call('A', 'C', 'C', 70, 37),
    ]
    .concat();
    let constants = [0, 5, 37, 70, 77].map(|n| format!("%c{n} = arith.constant {n} : index\n")).concat();
    let make_array = |(name, salt)| {
        format!(
            "%{name} = memref.alloc({sizes}) : {array}\nfunc.call @fill(%{name}, %c{salt}) : ({array}, index) -> ()\n"
        )
    };
    let made = [('A', 0), ('B', 5), ('C', 37)].map(make_array).concat();
    format!(
        "func.func @kernel(%A: {array}, %B: {array}, %C: {array}, %m: index, %n: index, %x: {element}) attributes {{no_inline}} {{
          {nest}
          return
        }}
        func.func @fill(%A: {array}, %salt: index) attributes {{no_inline}} {{
          affine.for %at = 0 to {all} {{
            %mixed = affine.apply affine_map<(d)[s] -> ((d * 73 + s) mod 251)>(%at)[%salt]
            %small = arith.index_cast %mixed : index to i8
            {make}
            affine.store %e, %A[%at floordiv {SIZE}, %at mod {SIZE}] : {array}
          }}
          return
        }}
        func.func @hash(%A: {array}, %start: i64, %x: {element}) -> i64 attributes {{no_inline}} {{
          %all = affine.for %at = 0 to {all} iter_args(%hash = %start) -> i64 {{
            %e = affine.load %A[%at floordiv {SIZE}, %at mod {SIZE}] : {array}
            {read}
            %long = arith.extui %raw : i{bits} to i65
            %word = arith.trunci %long : i65 to i64
            %prime = arith.constant 1099511628211 : i64
            %mixed = arith.xori %hash, %word : i64
            %next = arith.muli %mixed, %prime : i64
            affine.yield %next : i64
          }}
          memref.dealloc %A : {array}
          return %all : i64
        }}
        func.func @main() -> i64 {{
          {constants}
          %size = arith.constant {SIZE} : index
          %x = arith.constant {factor} : {element}
          {made}
          {calls}
          %none = arith.constant 0 : i64
          %one = func.call @hash(%A, %none, %x) : ({array}, i64, {element}) -> i64
          %two = func.call @hash(%B, %one, %x) : ({array}, i64, {element}) -> i64
          %three = func.call @hash(%C, %two, %x) : ({array}, i64, {element}) -> i64
          return %three : i64
        }}",
            all = SIZE * SIZE
        )
}

/// The program's result, and the remarks.
fn outcome(text: &str, level: Level, bits: u32) -> (Returned, String) {
    let (context, mut report) = (tahr::context(), Report::default());
    let mut module = Module::parse(&context, text, "random.mlir").unwrap_or_else(|errors| panic!("{errors}\n{text}"));
    let (mut lowering, mut options) = (CompileOptions::for_target(&Target::host(), Some(bits)), Options::default());
    // With a small cache, small arrays get blocks and wavefronts.
    (lowering.level, lowering.cache_bytes) = (level, 2048);
    (options.optimize, options.max_vector_bits) = (level > Level::O0, Some(bits));
    let lowered = PassManager::new(&context).run(&lowering.pipeline(), &mut module, &mut report);
    lowered.unwrap_or_else(|errors| panic!("{errors}\n{text}"));
    let jit = Jit::compile(&module, &options).unwrap();
    // SAFETY: every index is within its memref.
    let result = unsafe { jit.run_entry("main") }.unwrap();
    (result, report.remarks.iter().map(|remark| remark.message()).collect())
}

#[test]
fn scheduled_nests_keep_their_results() {
    let (seeds, mut remarks) = (crate::common::seeds(0..48), String::new());
    for seed in seeds.clone() {
        let text = program(seed);
        let (result, own) = outcome(&text, Level::O3, [512, 256, 512, 256, 128][seed as usize % 5]);
        assert_eq!(result, outcome(&text, Level::O0, 128).0, "seed {seed}:\n{text}");
        remarks += &own;
    }
    let counts = [
        "tiled for registers",
        "operand packed",
        "in blocks",
        "skewed",
        "distributed",
        "in registers",
        "earlier rounds",
        "scratch row",
    ]
    .map(|words| (words, remarks.matches(words).count()));
    println!("{counts:?}");
    assert!(counts.iter().all(|count| count.1 > 0) && 4 * counts[0].1 >= seeds.count(), "{counts:?}");
}
