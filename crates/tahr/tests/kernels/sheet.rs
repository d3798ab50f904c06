//! Programs that work out many expressions for many operands, on the CPU or with a thread for each set of operands.

use std::fmt::Write;

use crate::common::tahr;

pub struct Sheet {
    /// The bits of `%a64`, `%b64` and `%c64`.
    operands: Vec<[u64; 3]>,
    body: String,
    /// What each result is called, and by how much it may differ.
    results: Vec<(String, u64)>,
    values: usize,
}

impl Sheet {
    pub fn new(operands: Vec<[u64; 3]>) -> Self {
        Self { operands, body: String::new(), results: Vec::new(), values: 0 }
    }

    /// Each pair of `edges`, with a third that keeps changing.
    pub fn pairs(edges: &[u64]) -> Vec<[u64; 3]> {
        let count = edges.len();
        (0..count * count)
            .map(|at| [at / count, at % count, (at / count + 3 * at) % count].map(|at| edges[at]))
            .collect()
    }

    /// Adds an op, and gives the name of its result.
    pub fn op(&mut self, text: impl AsRef<str>) -> String {
        self.values += 1;
        writeln!(self.body, "%v{} = {}", self.values, text.as_ref()).unwrap();
        format!("%v{}", self.values)
    }

    /// Truncates, or extends with zeros.
    pub fn resize(&mut self, value: &str, from: u32, to: u32) -> String {
        let cast = if from < to { "zext" } else { "trunc" };
        if from == to { value.into() } else { self.op(format!("llvm.{cast} {value} : i{from} to i{to}")) }
    }

    fn keep(&mut self, name: &str, word: &str, tolerance: u64) {
        let column = self.op(format!("arith.constant {} : index", self.results.len()));
        writeln!(self.body, "memref.store {word}, %results[%row, {column}] : !results").unwrap();
        self.results.push((name.into(), tolerance));
    }

    /// Adds an op whose result is an integer that must be the same on both sides.
    pub fn integer(&mut self, width: u32, text: String) {
        let value = self.op(&text);
        let low = self.resize(&value, width, 64);
        self.keep(&text, &low, 0);
        if width > 64 {
            let shift = self.op(format!("arith.constant 64 : i{width}"));
            let high = self.op(format!("llvm.lshr {value}, {shift} : i{width}"));
            let high = self.resize(&high, width, 64);
            self.keep(&text, &high, 0);
        }
    }

    /// The same for a float, which may differ by `ulps`. All NaNs are alike.
    pub fn float(&mut self, ty: &str, ulps: u64, text: String) {
        let (value, width) = (self.op(&text), float_width(ty));
        let (bits, is_nan) = (
            self.op(format!("llvm.bitcast {value} : {ty} to i{width}")),
            self.op(format!("llvm.fcmp \"uno\" {value}, {value} : {ty}")),
        );
        let (bits, mark) = (self.resize(&bits, width, 64), self.op("arith.constant -1 : i64"));
        let word = self.op(format!("llvm.select {is_nan}, {mark}, {bits} : i1, i64"));
        self.keep(&text, &word, ulps);
    }

    pub fn program(&self, on_gpu: bool) -> String {
        let (rows, columns, body) = (self.operands.len(), self.results.len(), &self.body);
        let table: Vec<_> = self.operands.iter().map(|row| row.map(u64::cast_signed)).collect();
        let work = format!(
            "%a64 = memref.load %operands[%row, %c0] : !operands
             %b64 = memref.load %operands[%row, %c1] : !operands
             %c64 = memref.load %operands[%row, %c2] : !operands
             {body}"
        );
        let compute = match on_gpu {
            false => format!(
                "%operands = memref.get_global @table : !operands
                 %results = memref.cast %printed : !results to !results
                 scf.for %row = %c0 to %rows step %c1 {{ {work} }}"
            ),
            true => format!(
                "%table = memref.get_global @table : !operands
                 %operands = gpu.alloc () : !operands
                 %results = gpu.alloc () : !results
                 gpu.memcpy %operands, %table : !operands, !operands
                 %blocks = arith.constant {} : index
                 %threads = arith.constant 64 : index
                 gpu.launch blocks(%bx, %by, %bz) in (%gx = %blocks, %gy = %c1, %gz = %c1)
                            threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {{
                   %row = gpu.global_id x
                   %exists = arith.cmpi ult, %row, %rows : index
                   scf.if %exists {{ {work} }}
                   gpu.terminator
                 }}
                 gpu.memcpy %printed, %results : !results, !results",
                rows.div_ceil(64)
            ),
        };
        format!(
            "!operands = memref<{rows}x3xi64>
             !results = memref<{rows}x{columns}xi64>
             memref.global \"private\" constant @table : !operands = dense<{table:?}>
             func.func @main() {{
               %c0 = arith.constant 0 : index
               %c1 = arith.constant 1 : index
               %c2 = arith.constant 2 : index
               %rows = arith.constant {rows} : index
               %columns = arith.constant {columns} : index
               %printed = memref.alloc() : !results
               {compute}
               scf.for %i = %c0 to %rows step %c1 {{
                 scf.for %j = %c0 to %columns step %c1 {{
                   %word = memref.load %printed[%i, %j] : !results
                   vector.print %word : i64
                 }}
               }}
               return
             }}"
        )
    }

    /// Compares the simulator's results for each of `chips` with the CPU's.
    pub fn check(&self, chips: &[&str]) {
        let words = |flags: &[&str], on_gpu| -> Vec<i64> {
            let printed = tahr(&[&["run", "-O0"], flags].concat(), self.program(on_gpu)).ok();
            assert_eq!(printed.lines().count(), self.operands.len() * self.results.len());
            printed.lines().map(|line| line.parse().unwrap()).collect()
        };
        let (expected, mut faults) = (words(&[], false), String::new());
        for chip in chips {
            let found = words(&["--target", "cuda-sim", "--chip", chip], true);
            for (column, (name, tolerance)) in self.results.iter().enumerate() {
                let mut places = (column..found.len()).step_by(self.results.len());
                if let Some(at) = places.find(|&at| found[at].abs_diff(expected[at]) > *tolerance) {
                    let (operands, [found, expected]) =
                        (self.operands[at / self.results.len()], [found[at], expected[at]]);
                    writeln!(faults, "{chip}: {name} of {operands:x?} is {found:#x}, not {expected:#x}").unwrap();
                }
            }
        }
        assert!(faults.is_empty(), "{faults}");
    }
}

pub fn float_width(ty: &str) -> u32 {
    ty[ty.len() - 2..].parse().unwrap()
}
