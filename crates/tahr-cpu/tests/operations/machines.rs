//! Runs the functions of the cases.

use std::fs;
use std::process::Command;

use tahr_cpu::{Jit, Options, Target};
use tahr_ir::Module;

/// The size of the buffer of each operand and result.
const BUFFER: usize = 128;
/// What a buffer holds where nothing has been written.
pub const UNTOUCHED: u8 = 0xa5;

pub struct Call {
    pub function: usize,
    pub operands: [Vec<u8>; 2],
}

impl Call {
    fn buffers(&self) -> [[u8; BUFFER]; 2] {
        self.operands.each_ref().map(|bytes| std::array::from_fn(|at| bytes.get(at).copied().unwrap_or(UNTOUCHED)))
    }
}

pub enum Machine {
    Host(Options),
    EmulatedAArch64,
}

impl Machine {
    /// The result buffer after each call.
    pub fn run(self, module: &Module, functions: usize, calls: &[Call]) -> Vec<Vec<u8>> {
        match self {
            Self::Host(options) => run_here(module, &options, calls),
            Self::EmulatedAArch64 => run_emulated(module, functions, calls),
        }
    }
}

fn run_here(module: &Module, options: &Options, calls: &[Call]) -> Vec<Vec<u8>> {
    let jit = Jit::compile(module, options).unwrap_or_else(|errors| panic!("{errors}"));
    let run = |call: &Call| {
        let (address, [a, mut b]) = (jit.address(&format!("case{}", call.function)).unwrap(), call.buffers());
        // SAFETY: every case takes three buffers.
        let function = unsafe { std::mem::transmute::<*const u8, extern "C" fn(*const u8, *mut u8, *mut u8)>(address) };
        let mut result = vec![UNTOUCHED; BUFFER];
        function(a.as_ptr(), b.as_mut_ptr(), result.as_mut_ptr());
        result
    };
    calls.iter().map(run).collect()
}

fn run_emulated(module: &Module, functions: usize, calls: &[Call]) -> Vec<Vec<u8>> {
    let (target, options) = (Target::from_triple("aarch64-linux-gnu").unwrap(), Options::optimized());
    let object = tahr_cpu::emit_object(module, &target, &options).unwrap_or_else(|errors| panic!("{errors}"));
    let names = (0..functions).map(|index| format!("case{index}")).collect::<Vec<_>>().join(", ");
    let driver = format!(
        "#include <stdio.h>
        #include <string.h>
        typedef void Case(char *, char *, char *);
        Case {names};
        Case *cases[] = {{{names}}};
        int main(void) {{
          struct {{ long function; char a[{BUFFER}], b[{BUFFER}]; }} call;
          char result[{BUFFER}];
          while (fread(&call, sizeof call, 1, stdin)) {{
            memset(result, {UNTOUCHED}, sizeof result);
            cases[call.function](call.a, call.b, result);
            fwrite(result, sizeof result, 1, stdout);
          }}
        }}"
    );
    let record = |call: &Call| [&(call.function as u64).to_le_bytes(), call.buffers().as_flattened()].concat();
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in
        [("cases.o", object), ("driver.c", driver.into()), ("calls", calls.iter().flat_map(record).collect())]
    {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    let script = "aarch64-linux-gnu-gcc -static driver.c cases.o -lm -o driver && qemu-aarch64 driver < calls";
    let output = Command::new("sh").args(["-c", script]).current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(output.stdout.len(), calls.len() * BUFFER);
    output.stdout.chunks(BUFFER).map(Vec::from).collect()
}
