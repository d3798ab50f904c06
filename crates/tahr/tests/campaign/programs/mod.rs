//! Seeded MLIR programs that have no undefined behaviour. `main` fills some buffers, calls a random kernel on them or on
//! overlapping views of them, and prints a checksum of each buffer and of each result.

macro_rules! emit {
    ($generator:expr, $($words:tt)*) => {{
        let line = format!($($words)*);
        $generator.text.extend([&line[..], "\n"])
    }};
}

/// Writes an op with one result.
macro_rules! define {
    ($generator:expr, $ty:expr, $($words:tt)*) => {{
        let (op, name) = (format!($($words)*), $generator.name());
        emit!($generator, "{name} = {op}");
        $crate::programs::types::Value { name, ty: $ty.into() }
    }};
}

mod arithmetic;
mod control;
mod indices;
mod memory;
mod rare_loops;
mod types;
mod vector_memory;
mod vectors;
mod views;

use std::fmt::Display;

use memory::Buffer;
use types::{I64, NATIVE, Scalar, UNUSUAL, Value};

use crate::random::Random;

/// What an op may use.
#[derive(Clone, Default)]
struct Scope {
    values: Vec<Value>,
    /// Those of the values that the kernel returns, if they are still in scope at its end.
    results: Vec<Value>,
    buffers: Vec<Buffer>,
    counters: Vec<Value>,
    /// Whether affine ops may use all the counters.
    is_affine: bool,
}

/// Each program has its own mix of features, since one with all of them would let few transforms fire.
struct Generator {
    random: Random,
    /// The function that is being written, and the finished ones.
    text: String,
    functions: String,
    names: usize,
    scope: Scope,
    scalars: Vec<Scalar>,
    /// No counter reaches it.
    extent: i64,
    deepest: usize,
    /// Which buffer the current nest mostly writes.
    target: usize,
    /// The chances in percent of each irregular thing, and of a loop being an `scf.for`.
    wildness: usize,
    scf_share: usize,
    has_vectors: bool,
    has_branches: bool,
    is_for_mlir: bool,
}

fn joined(items: impl IntoIterator<Item: Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// Operands are pairs of a name and a type.
fn call(name: &str, operands: &[(String, String)], results: &str) -> String {
    let (names, types) = (joined(operands.iter().map(|pair| &pair.0)), joined(operands.iter().map(|pair| &pair.1)));
    format!("func.call {name}({names}) : ({types}) -> ({results})")
}

/// A program for MLIR has only types that a CPU has instructions for, and only ops that MLIR can lower.
pub fn program(seed: u64, is_for_mlir: bool) -> String {
    let mut random = Random::new(seed);
    let (extent, deepest) = random.pick(&[(4, 4), (7, 3), (9, 3), (13, 3), (18, 2), (21, 2), (35, 2)]);
    let is_unusual = random.percent(30) && !is_for_mlir;
    let mut scalars: Vec<_> = (0..random.pick(&[1, 1, 2, 3])).map(|_| random.pick(&NATIVE)).collect();
    scalars.extend((0..if is_unusual { 2 } else { 0 }).map(|_| random.pick(&UNUSUAL)));
    let mut generator = Generator {
        text: String::new(),
        functions: String::new(),
        names: 0,
        scope: Scope::default(),
        scalars,
        extent,
        deepest,
        target: 0,
        wildness: random.pick(&[5, 15, 30, 60]),
        scf_share: random.pick(&[0, 0, 0, 30, 100]),
        has_vectors: random.percent(20),
        has_branches: random.percent(50),
        is_for_mlir,
        random,
    };
    generator.main();
    generator.functions + &generator.text
}

impl Generator {
    fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    fn is_wild(&mut self) -> bool {
        self.random.percent(self.wildness)
    }

    fn word(&mut self, words: &'static str) -> &'static str {
        self.random.pick(&words.split(' ').collect::<Vec<_>>())
    }

    fn scalar(&mut self) -> Scalar {
        self.random.pick(&self.scalars)
    }

    fn header(&mut self, name: &str, parameters: &[(String, String)], results: &str) -> String {
        let parameters = joined(parameters.iter().map(|(name, ty)| format!("{name}: {ty}")));
        let (visibility, is_kept) = (self.random.pick(&["", "private "]), self.random.percent(50));
        format!(
            "func.func {visibility}{name}({parameters}) -> ({results}){}",
            if is_kept { " attributes {no_inline}" } else { "" }
        )
    }

    /// Writes `@kernel`, which has `inputs` and `buffers` under their names in `main`. Gives its call.
    fn kernel(&mut self, inputs: Vec<Value>, buffers: Vec<Buffer>) -> String {
        let mut operands: Vec<_> = inputs.iter().map(|input| (input.name.clone(), input.ty.to_string())).collect();
        operands.extend(buffers.iter().map(|buffer| (buffer.name.clone(), buffer.ty.clone())));
        let kernel = Scope { values: inputs, buffers, is_affine: true, ..Scope::default() };
        let main = (std::mem::take(&mut self.text), std::mem::replace(&mut self.scope, kernel));
        emit!(self, "{} {{", self.header("@kernel", &operands, "i64"));
        for _ in 0..self.random.pick(&[1, 1, 2, 2, 3]) {
            match self.random.below(10) {
                0 => self.temporary(),
                1 if self.deepest > 2 => {
                    let checksum = self.contraction();
                    self.scope.results.push(checksum);
                }
                2 => self.statement(),
                _ => self.nest(),
            }
        }
        let mut total = self.constant(I64, 0);
        for result in self.scope.results.clone() {
            let (bits, moved) = (self.fingerprint(&result), self.with_constant("muli", &total, 1000003));
            total = self.binary("addi", &moved, &bits);
        }
        emit!(self, "return {total} : i64\n}}");
        self.functions += &std::mem::replace(&mut self.text, main.0);
        self.scope = main.1;
        call("@kernel", &operands, "i64")
    }

    fn main(&mut self) {
        emit!(self, "func.func @main() {{");
        self.scope.is_affine = true;
        let mut inputs = Vec::new();
        for (name, least) in [("%n", self.extent - 2), ("%m", -1)] {
            let size = least + self.random.below((self.extent - least + 1) as usize) as i64;
            let size = self.constant(Scalar::Index, size);
            let callee = name.replace('%', "@same_");
            let header = self.header(&callee, &[("%size".into(), "index".into())], "index");
            self.functions += &format!("{header} {{\nreturn %size : index\n}}\n");
            emit!(self, "{name} = func.call {callee}({size}) : (index) -> index");
            inputs.push(Value { name: name.into(), ty: Scalar::Index.into() });
        }
        let element = self.scalar();
        let literal = element.literal(&mut self.random);
        inputs.push(self.constant(element, literal));
        let (mut owned, mut buffers) = (Vec::new(), Vec::new());
        for seed in 1..=self.random.pick(&[1, 2, 2, 3]) {
            let (element, is_pool, side) = (self.scalar(), self.random.percent(30), self.extent + 2);
            let sizes = if is_pool { vec![2 * side * side] } else { self.sizes() };
            let buffer = self.allocate("alloc", element, sizes);
            self.scramble(&buffer, seed);
            buffers.extend(if is_pool { vec![self.view(&buffer), self.view(&buffer)] } else { vec![buffer.clone()] });
            owned.push(buffer);
        }
        let call = self.kernel(inputs, buffers);
        emit!(self, "vector.print {} : i64", define!(self, I64, "{call}"));
        for buffer in owned {
            emit!(self, "vector.print {} : i64", self.checksum(&buffer));
            emit!(self, "memref.dealloc {} : {}", buffer.name, buffer.ty);
        }
        emit!(self, "return\n}}");
    }
}
