//! Compares every operation, on numbers and vectors of many types, with exact arithmetic.

mod floats;
mod integers;
mod lanes;
mod machines;
mod wide;

use machines::{Call, Machine};
use tahr_cpu::Options;
use tahr_ir::{Float, FloatKind, IBig, Int, Module};

/// A number or a vector.
#[derive(Clone, Copy)]
struct Kind {
    width: u32,
    float: Option<FloatKind>,
    lanes: usize,
}

impl Kind {
    fn integer(width: u32, lanes: usize) -> Self {
        Self { width, float: None, lanes }
    }

    fn float(format: FloatKind, lanes: usize) -> Self {
        Self { width: format.width(), float: Some(format), lanes }
    }

    fn scalar(self) -> Self {
        Self { lanes: 1, ..self }
    }

    fn bits(self) -> u32 {
        self.width * self.lanes as u32
    }

    /// The lanes as they lie in memory.
    fn pack(self, lanes: &[Int]) -> Vec<u8> {
        let all = lanes.iter().rev().fold(IBig::ZERO, |all, lane| (all << self.width as usize) | lane.unsigned());
        let mut bytes = Vec::new();
        Int::new(self.bits(), all).write_le_bytes(self.bits().div_ceil(8) as usize, &mut bytes);
        bytes
    }

    fn unpack(self, bytes: &[u8]) -> Vec<Int> {
        let all = Int::from_le_bytes(self.bits(), bytes).unsigned();
        (0..self.lanes).map(|lane| Int::new(self.width, &all >> (lane * self.width as usize))).collect()
    }

    fn is_nan(self, bits: &Int) -> bool {
        self.float.is_some_and(|format| floats::read(format, bits).is_nan())
    }

    /// A number that is often at an edge of its range.
    fn sample(self, random: &mut impl FnMut() -> u64) -> Int {
        const EDGES: [f64; 12] =
            [0.0, 0.5, 1.0, 2.5, 65504.0, 65520.0, 6e-8, 1.00048828125001, 2147483648.0, 1e30, f64::INFINITY, f64::NAN];
        let noise = (0..self.width.div_ceil(64)).fold(IBig::ZERO, |noise, _| (noise << 64) | IBig::from(random()));
        let power = IBig::ONE << (random() % u64::from(self.width)) as usize;
        let float = |format, value| IBig::from(Float::from_f64(format, value).bits());
        let sign = if random().is_multiple_of(2) { 1.0 } else { -1.0 };
        let bits = match (self.float, random() % 8) {
            (Some(format), 0..3) => float(format, sign * EDGES[random() as usize % EDGES.len()]),
            (Some(format), 3..6) => float(format, sign * (random() % 100_000) as f64 / 64.0),
            (None, 0) => IBig::from(random() % 3) - 1,
            (None, 1) => (IBig::ONE << (self.width - 1) as usize) - random() % 2,
            (None, 2) => power,
            (None, 3) => IBig::from(random() % u64::from(self.width)),
            (None, 4) => noise % power,
            _ => noise,
        };
        Int::new(self.width, bits)
    }
}

impl std::fmt::Display for Kind {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let scalar = self.float.map_or(format!("i{}", self.width), |format| format.name().to_owned());
        if self.lanes == 1 { out.write_str(&scalar) } else { write!(out, "vector<{}x{scalar}>", self.lanes) }
    }
}

/// Gives the lanes of the result, of which any may be undefined.
type Reference = Box<dyn Fn(&[Int], &[Int]) -> Vec<Option<IBig>>>;

/// Ops that make `%r` from `%a` and `%b`.
struct Case {
    ops: String,
    input: Kind,
    output: Kind,
    reference: Reference,
}

impl Case {
    fn by_lane(ops: String, input: Kind, output: Kind, lane: impl Fn(&Int, &Int) -> Option<IBig> + 'static) -> Self {
        let reference = move |a: &[Int], b: &[Int]| a.iter().zip(b).map(|(a, b)| lane(a, b)).collect();
        Self { ops, input, output, reference: Box::new(reference) }
    }

    fn function(&self, index: usize) -> String {
        let Self { ops, input, output, .. } = self;
        format!(
            "llvm.func @case{index}(%first: !llvm.ptr, %second: !llvm.ptr, %result: !llvm.ptr) {{
              %a = llvm.load %first : !llvm.ptr -> {input}
              %b = llvm.load %second : !llvm.ptr -> {input}
              {ops}
              llvm.store %r, %result : {output}, !llvm.ptr
              llvm.return
            }}\n"
        )
    }
}

/// The generic form of an intrinsic.
fn intrinsic(name: &str, operands: &[&str], properties: &str, input: Kind, output: impl std::fmt::Display) -> String {
    let types = vec![input.to_string(); operands.len()].join(", ");
    format!("\"llvm.intr.{name}\"({}) {properties} : ({types}) -> {output}", operands.join(", "))
}

fn parse(text: &str) -> Module {
    Module::parse(&tahr_dialects::context(), text, "cases.mlir").unwrap_or_else(|errors| panic!("{errors}"))
}

fn check(cases: Vec<Case>, machine: Machine) {
    let text: String = cases.iter().enumerate().map(|(index, case)| case.function(index)).collect();
    check_module(&parse(&text), &cases, machine);
}

/// `module` has a function for each case.
fn check_module(module: &Module, cases: &[Case], machine: Machine) {
    const LANES_TRIED: usize = 200;
    let mut state = 0x9e37_79b9_7f4a_7c15_u64;
    let mut random = || {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        state >> 3 ^ state << 29
    };
    let (mut calls, mut inputs) = (Vec::new(), Vec::new());
    for (function, case) in cases.iter().enumerate() {
        for _ in 0..LANES_TRIED.div_ceil(case.input.lanes) {
            let operands: [Vec<Int>; 2] =
                [(); 2].map(|()| (0..case.input.lanes).map(|_| case.input.sample(&mut random)).collect());
            calls.push(Call { function, operands: operands.each_ref().map(|lanes| case.input.pack(lanes)) });
            inputs.push(operands);
        }
    }
    let mut failures = std::collections::BTreeMap::new();
    for ((call, [a, b]), bytes) in calls.iter().zip(&inputs).zip(machine.run(module, cases.len(), &calls)) {
        let Case { ops, output, reference, .. } = &cases[call.function];
        let (written, beyond) = bytes.split_at(output.bits().div_ceil(8) as usize);
        assert!(beyond.iter().all(|&byte| byte == machines::UNTOUCHED), "wrote too much after {ops}");
        for (lane, (found, expected)) in output.unpack(written).iter().zip(reference(a, b)).enumerate() {
            let Some(expected) = expected.map(|bits| Int::new(output.width, bits)) else { continue };
            if *found != expected && !(output.is_nan(found) && output.is_nan(&expected)) {
                let [a, b] = [a, b].map(|lanes| lanes[lane % lanes.len()].unsigned());
                let (found, expected) = (found.unsigned(), expected.unsigned());
                failures.insert(
                    call.function,
                    format!("{ops}\n  lane {lane}: {a:x}, {b:x} gave {found:x}, not {expected:x}"),
                );
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.into_values().collect::<Vec<_>>().join("\n"));
}

fn all_cases() -> Vec<Case> {
    [integers::cases(&integers::SIZES), floats::cases(&floats::SIZES), lanes::cases()].into_iter().flatten().collect()
}

#[test]
fn operations_are_exact() {
    check(all_cases(), Machine::Host(Options::default()));
}

#[test]
fn optimized_operations_are_exact() {
    check(all_cases(), Machine::Host(Options::optimized()));
}

#[test]
#[ignore = "needs aarch64-linux-gnu-gcc and qemu-aarch64"]
fn oracle_operations_are_exact_on_aarch64() {
    check(all_cases(), Machine::EmulatedAArch64);
}
