//! Random kernels. Counters stay from -3 to 12, and subscripts from 0 to 39.

use std::fmt::Write;

use crate::program::{DECLARATION, MATRIX, PARAMETERS, ROW};
use crate::random::Random;

#[derive(Clone)]
struct Buffer {
    name: &'static str,
    ty: &'static str,
    rank: usize,
}

struct Generator<'a> {
    random: &'a mut Random,
    text: String,
    names: usize,
    buffers: Vec<Buffer>,
    /// The counters and the `i32` values that are in scope.
    counters: Vec<String>,
    values: Vec<String>,
    /// The chance in percent of each irregular thing, so that some kernels are tame enough for every pass to fire.
    wildness: usize,
    /// The header of the last loop at each depth, which a later loop often repeats.
    ranges: [Option<String>; 4],
}

macro_rules! emit {
    ($generator:expr, $($words:tt)*) => {{
        let line = format!($($words)*);
        writeln!($generator.text, "{line}").unwrap()
    }};
}

macro_rules! define {
    ($generator:expr, $($words:tt)*) => {{
        let (op, name) = (format!($($words)*), $generator.name());
        emit!($generator, "{name} = {op}");
        name
    }};
}

pub fn kernel(random: &mut Random) -> String {
    let buffer = |name, ty, rank| Buffer { name, ty, rank };
    let mut buffers = vec![buffer("%a", MATRIX, 2), buffer("%b", MATRIX, 2), buffer("%c", ROW, 1)];
    buffers.extend(random.percent(25).then(|| buffer("%view", ROW, 1)));
    buffers.extend(random.percent(30).then(|| buffer("%local", "memref<40x40xi32>", 2)));
    let (wildness, values) = (random.pick(&[5, 10, 20, 40]), vec!["%x".into()]);
    let mut generator = Generator {
        random,
        text: String::new(),
        names: 0,
        buffers,
        counters: Vec::new(),
        values,
        wildness,
        ranges: Default::default(),
    };
    let g = &mut generator;
    emit!(g, "%row = affine.apply affine_map<()[s0] -> (s0 mod 2 + 10)>()[%m]");
    emit!(g, "%view = memref.subview %a[%row, 0] [1, 40] [1, 1] : {MATRIX} to {ROW}");
    if g.buffers.iter().any(|buffer| buffer.name == "%local") {
        emit!(g, "%local = memref.alloca() : memref<40x40xi32>");
        emit!(g, "memref.copy %b, %local : {MATRIX} to memref<40x40xi32>");
    }
    match g.random.below(10) {
        0 | 1 => g.temporaries(),
        2 | 3 => g.counted_loops(),
        _ => (0..g.random.pick(&[1, 1, 2, 2, 3])).for_each(|_| g.nest()),
    }
    let result =
        g.values.clone().into_iter().reduce(|sum, value| define!(g, "arith.addi {sum}, {value} : i32")).unwrap();
    format!("{DECLARATION}\nfunc.func @kernel({PARAMETERS}) -> i32 {{\n{}return {result} : i32\n}}", g.text)
}

impl Generator<'_> {
    fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    fn is_wild(&mut self) -> bool {
        self.random.percent(self.wildness)
    }

    fn value(&mut self) -> String {
        self.random.pick(&self.values[self.values.len().saturating_sub(3)..])
    }

    fn counter(&mut self) -> String {
        if self.counters.is_empty() { "%m".into() } else { self.random.pick(&self.counters) }
    }

    /// Generates ops whose values go out of scope.
    fn scoped<T>(&mut self, fill: impl FnOnce(&mut Self) -> T) -> T {
        let (counters, values, result) = (self.counters.len(), self.values.len(), fill(self));
        self.counters.truncate(counters);
        self.values.truncate(values);
        result
    }

    fn range(&mut self) -> String {
        let depth = self.counters.len();
        if let Some(earlier) = self.ranges[depth].clone().filter(|_| self.random.percent(60)) {
            return earlier;
        }
        let (outer, is_slanted) = (self.counter(), depth > 0 && self.random.percent(2 * self.wildness));
        let mut side = |tame: &[&str], wild: &[&str], slanted: &[&str]| {
            let choices = match () {
                () if is_slanted && self.random.percent(60) => slanted,
                () if self.is_wild() => wild,
                () => tame,
            };
            format!("affine_map<(d0)[s0, s1] -> ({})>({outer})[%n, %m]", self.random.pick(choices))
        };
        let lower = side(
            &["0", "0", "0", "1"],
            &["-3", "s1", "2, s1 - 1", "s0 floordiv 2", "5"],
            &["d0", "d0 + 1", "d0 floordiv 2", "d0 - 2, 0", "9 - d0", "d0 mod 3", "d0 * 2 - 4, s1"],
        );
        let upper = side(
            &["s0", "s0", "s1", "7", "8"],
            &["s0 + 2", "s0, s1 + 3", "6, s0 + 1", "1", "0", "12", "s0 + s1, 11"],
            &["d0", "d0 + 1", "d0 + 3, s0", "9 - d0", "d0 * 2, 10", "d0 ceildiv 2 + 3"],
        );
        let step = if self.is_wild() { self.random.pick(&[2, 2, 3]) } else { 1 };
        let range = format!("max {lower} to min {upper} step {step}");
        self.ranges[depth] = Some(range.clone()).filter(|range| !range.replace("(d0)[", "").contains("d0"));
        self.ranges[depth] = self.ranges[depth].take().map(|range| range.replace(&format!("({outer})"), "(%m)"));
        range
    }

    fn place(&mut self, buffer: &Buffer) -> String {
        let is_turned = self.random.percent(20);
        let subscripts = (0..buffer.rank).map(|axis| {
            let own = self.counters.get(if is_turned || buffer.rank == 1 {
                self.counters.len().wrapping_sub(axis + 1)
            } else {
                axis
            });
            let (own, other) = (own.or(self.counters.last()).cloned().unwrap_or("%m".into()), self.counter());
            match self.random.below(9) {
                _ if !self.random.percent(2 * self.wildness) => format!("{own} + 10"),
                0..=3 => format!("{own} + {}", self.random.pick(&[8, 9, 9, 11, 11, 12, 14])),
                4 => format!("{own} + {other} + 10"),
                5 => format!("{own} * 2 + 10"),
                6 => format!("19 - {own}"),
                7 => format!("{own} floordiv 2 + symbol(%n) + 10"),
                _ => self.random.pick(&["9", "10", "12"]).into(),
            }
        });
        format!("{}[{}] : {}", buffer.name, subscripts.collect::<Vec<_>>().join(", "), buffer.ty)
    }

    fn operand(&mut self) -> String {
        let (buffer, counter) = (self.random.pick(&self.buffers), self.counter());
        match self.random.below(10) {
            0 | 1 => self.value(),
            2 => {
                let expr =
                    self.random.pick(&["d0", "d0 * 3 + d0 - 1", "d0 mod 4", "(d0 - 5) floordiv 2", "d0 ceildiv 3"]);
                let index = define!(self, "affine.apply affine_map<(d0) -> ({expr})>({counter})");
                define!(self, "arith.index_cast {index} : index to i32")
            }
            _ => define!(self, "affine.load {}", self.place(&buffer)),
        }
    }

    fn term(&mut self) -> String {
        let (left, right) = (self.operand(), self.operand());
        if self.random.percent(10) {
            let (mask, one) = (define!(self, "arith.constant 7 : i32"), define!(self, "arith.constant 1 : i32"));
            let small = define!(self, "arith.andi {right}, {mask} : i32");
            let divisor = define!(self, "arith.addi {small}, {one} : i32");
            return define!(self, "arith.divsi {left}, {divisor} : i32");
        }
        define!(self, "arith.{} {left}, {right} : i32", self.random.pick(&["addi", "subi", "muli", "addi"]))
    }

    fn statement(&mut self) {
        match self.random.below(6) {
            0 if self.is_wild() => emit!(self, "func.call @note(%c, {}) : ({ROW}, i32) -> ()", self.value()),
            1 | 2 if self.is_wild() => {
                let condition = self.random.pick(&[
                    "d0 - 3 >= 0",
                    "d0 - d1 == 0",
                    "d0 mod 2 == 0",
                    "s0 - d0 - d1 >= 0",
                    "d0 * 2 - 1 == 0",
                ]);
                emit!(
                    self,
                    "affine.if affine_set<(d0, d1)[s0] : ({condition})>({}, {})[%n] {{",
                    self.counter(),
                    self.counter()
                );
                self.scoped(Self::statement);
                if self.random.percent(30) {
                    emit!(self, "}} else {{");
                    self.scoped(Self::statement);
                }
                emit!(self, "}}");
            }
            3 if self.is_wild() => {
                let (value, mask) = (self.term(), define!(self, "arith.constant 15 : i32"));
                let small = define!(self, "arith.andi {value}, {mask} : i32");
                let index = define!(self, "arith.index_cast {small} : i32 to index");
                emit!(self, "memref.store {value}, %c[{index}] : {ROW}");
            }
            _ => {
                let (mut value, buffer) = (self.term(), self.random.pick(&self.buffers));
                let place = self.place(&buffer);
                if self.random.percent(25) {
                    let old = define!(self, "affine.load {place}");
                    value = define!(self, "arith.addi {old}, {value} : i32");
                }
                emit!(self, "affine.store {value}, {place}");
                self.values.extend(self.random.percent(30).then_some(value));
            }
        }
    }

    fn nest(&mut self) {
        let depth = self.random.pick(&[1, 2, 2, 2, 3]);
        let carried = if self.random.percent(25) { self.random.pick(&[1, 1, 2]) } else { 0 };
        if carried == 1 && self.random.percent(25) {
            let first = define!(self, "arith.sitofp %x : i32 to f32");
            let sum = self.affine_loop(depth, &[first], "f32").remove(0);
            let bits = define!(self, "arith.bitcast {sum} : f32 to i32");
            return self.values.push(bits);
        }
        let inits: Vec<_> = (0..carried).map(|_| self.value()).collect();
        let results = self.affine_loop(depth, &inits, "i32");
        self.values.extend(results);
        if self.is_wild() {
            self.statement();
        }
    }

    fn affine_loop(&mut self, depth: usize, inits: &[String], ty: &str) -> Vec<String> {
        let (counter, mut range) = (self.name(), self.range());
        if self.is_wild() {
            range = range.replace("%n", &define!(self, "arith.minsi %n, %m : index"));
        }
        self.any_loop("affine", (&counter, &range, ""), (inits, ty), |g, carried| {
            g.counters.push(counter.clone());
            if depth == 1 {
                (0..g.random.pick(&[1, 1, 2]) - usize::from(!carried.is_empty())).for_each(|_| g.statement());
                return g.updates(carried, ty);
            }
            if g.is_wild() {
                g.statement();
            }
            if g.is_wild() {
                let between = g.operand();
                g.values.push(between);
            }
            if g.is_wild() {
                let inits: Vec<_> = (0..g.random.below(2)).map(|_| g.value()).collect();
                let results = g.affine_loop(depth - 1, &inits, "i32");
                g.values.extend(results);
                g.statement();
                if g.random.percent(50) {
                    return g.updates(carried, ty);
                }
            }
            if ty == "i32" && g.is_wild() {
                g.values.extend_from_slice(carried);
            }
            g.affine_loop(depth - 1, carried, ty)
        })
    }

    fn updates(&mut self, carried: &[String], ty: &str) -> Vec<String> {
        let update = |own: &String| match ty {
            "f32" => {
                let term = self.term();
                let term = define!(self, "arith.sitofp {term} : i32 to f32");
                define!(self, "arith.addf {own}, {term} : f32")
            }
            _ if self.is_wild() => self.random.pick(&[carried, &self.values].concat()),
            _ if self.is_wild() => define!(self, "arith.subi {}, {own} : i32", self.term()),
            _ => define!(
                self,
                "arith.{} {own}, {} : i32",
                self.random.pick(&["addi", "addi", "xori", "maxsi"]),
                self.term()
            ),
        };
        carried.iter().map(update).collect()
    }

    fn any_loop(
        &mut self,
        dialect: &str,
        (counter, range, suffix): (&str, &str, &str),
        (inits, ty): (&[String], &str),
        fill: impl FnOnce(&mut Self, &[String]) -> Vec<String>,
    ) -> Vec<String> {
        let [carried, results] = [(); 2].map(|()| inits.iter().map(|_| self.name()).collect::<Vec<_>>());
        let pairs: Vec<_> = carried.iter().zip(inits).map(|(own, init)| format!("{own} = {init}")).collect();
        let types = vec![ty; inits.len()].join(", ");
        match inits {
            [] => emit!(self, "{dialect}.for {counter} = {range}{suffix} {{"),
            _ => emit!(
                self,
                "{} = {dialect}.for {counter} = {range} iter_args({}) -> ({types}){suffix} {{",
                results.join(", "),
                pairs.join(", ")
            ),
        }
        let yielded = self.scoped(|g| fill(g, &carried)).join(", ");
        emit!(self, "{dialect}.yield {yielded}{}{types}\n}}", if inits.is_empty() { "" } else { " : " });
        results
    }

    /// Nests that hand square buffers of dynamic size from one to the next.
    fn temporaries(&mut self) {
        const SQUARE: &str = "memref<?x?xi32>";
        emit!(self, "%size = affine.max affine_map<()[s0] -> (s0, 0)>()[%n]");
        let (count, mut made) = (self.random.pick(&[2, 2, 3]), Vec::<String>::new());
        for stage in 1..=count {
            let target = (stage < count).then(|| define!(self, "memref.alloc(%size, %size) : {SQUARE}"));
            let shift = if stage == count && self.random.percent(30) { self.random.pick(&[1, 2]) } else { 0 };
            let (i, j) = (self.name(), self.name());
            emit!(self, "affine.for {i} = {shift} to %size {{");
            emit!(self, "affine.for {j} = 0 to affine_map<()[s0] -> (s0 - {shift})>()[%size] {{");
            self.scoped(|g| {
                g.counters.extend([i.clone(), j.clone()]);
                let mut value = g.term();
                for _ in 0..if made.is_empty() { 0 } else { g.random.pick(&[1, 1, 2]) } {
                    let (own, source) = (
                        format!("{i}, {j}"),
                        g.random.pick(&made[made.len() - 1 - usize::from(made.len() > 1 && g.wildness > 10)..]),
                    );
                    let others = [
                        format!("{j}, {i}"),
                        format!("{i} - {shift}, {j} + {shift}"),
                        format!("{i}, symbol(%size) - 1 - {j}"),
                        format!("{i}, 0"),
                    ];
                    let subscripts = if g.random.percent(50) { own } else { g.random.pick(&others) };
                    let element = define!(g, "affine.load {source}[{subscripts}] : {SQUARE}");
                    value = define!(g, "arith.subi {element}, {value} : i32");
                }
                let buffer = g.random.pick(&g.buffers[..2]);
                let place =
                    target.as_ref().map_or_else(|| g.place(&buffer), |target| format!("{target}[{i}, {j}] : {SQUARE}"));
                emit!(g, "affine.store {value}, {place}");
            });
            emit!(self, "}}\n}}");
            made.extend(target);
            if self.is_wild() {
                self.statement();
            }
        }
        made.iter().for_each(|buffer| emit!(self, "memref.dealloc {buffer} : {SQUARE}"));
    }

    /// A nest of `scf.for`, whose counters go through sums and products that may wrap.
    fn counted_loops(&mut self) {
        let ty = self.random.pick(&["index", "index", "i8", "i32"]);
        let mut numbers = ["%n", "%m"].map(String::from).to_vec();
        if ty != "index" {
            numbers = numbers.iter().map(|number| define!(self, "arith.index_cast {number} : index to {ty}")).collect();
        }
        let large = match ty {
            "i8" => 120,
            "i32" => i32::MAX as i64 - 5,
            _ => i64::MAX - 5,
        };
        let constants = [0, 0, 7, -3, 1, 1, 2, 3, large / 4, large];
        numbers.extend(constants.map(|number| define!(self, "arith.constant {number} : {ty}")));
        numbers.push(define!(self, "arith.muli {}, {} : {ty}", numbers[0], numbers[10]));
        let depth = self.random.pick(&[1, 2, 2, 3]);
        let result = self.counted_loop(depth, "%x", &numbers, ty);
        self.values.push(result);
    }

    fn counted_loop(&mut self, depth: usize, init: &str, numbers: &[String], ty: &str) -> String {
        let [lower, upper, step] =
            [&[0, 2, 3, 5, 6][..], &[0, 1, 4], &[6, 7, 8, 9]].map(|choices| &numbers[self.random.pick(choices)]);
        let (counter, range, suffix) = (self.name(), format!("{lower} to {upper} step {step}"), format!(" : {ty}"));
        let mut results = self.any_loop("scf", (&counter, &range, &suffix), (&[init.into()], "i32"), |g, carried| {
            let mut number = counter.clone();
            for _ in 0..g.random.pick(&[0, 1, 1, 2]) {
                number = define!(
                    g,
                    "arith.{} {number}, {} : {ty}",
                    g.random.pick(&["addi", "muli"]),
                    g.random.pick(numbers)
                );
            }
            let cast = if ty == "index" { "index_cast" } else { "extsi" };
            let wide = define!(g, "arith.{cast} {number} : {ty} to i64");
            let narrow = define!(g, "arith.trunci {wide} : i64 to i32");
            let mixed = define!(g, "arith.addi {narrow}, {} : i32", g.values[g.values.len() - 1]);
            g.values.push(if depth > 1 && g.wildness > 20 { carried[0].clone() } else { mixed.clone() });
            if depth > 1 {
                return vec![g.counted_loop(depth - 1, &carried[0], numbers, ty)];
            }
            let three = define!(g, "arith.constant 3 : i32");
            let scaled = define!(g, "arith.muli {}, {three} : i32", carried[0]);
            vec![define!(g, "arith.addi {scaled}, {mixed} : i32")]
        });
        results.remove(0)
    }
}
