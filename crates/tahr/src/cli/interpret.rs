//! `--interpret`.

use std::io::{self, BufWriter, IsTerminal, Write};

use tahr::cpu::Returned;
use tahr::interpret::{Datum, FaultKind, Machine, Options};
use tahr::ir::Module;

use super::files::{self, Input};
use super::{ERROR, Outcome};

/// The exit status after a failed run-time check.
const FAILED_CHECK: u8 = 134;

fn returned(result: Option<Datum>) -> Returned {
    match result {
        Some(Datum::Float(number)) => Returned::F64(number.to_f64()),
        Some(Datum::Int(number)) => match (number.width(), number.to_i64().unwrap_or(0)) {
            (1, number) => Returned::Integer(number & 1),
            (32, number) => Returned::I32(number as i32),
            (_, number) => Returned::Integer(number),
        },
        _ => Returned::Nothing,
    }
}

/// Interprets a program, and gives its exit status.
pub fn run(input: &Input, module: &Module, entry: &str) -> Outcome<u8> {
    let mut options = Options::default();
    options.real_time = true;
    let stdout = io::stdout().lock();
    let mut output = BufWriter::with_capacity(if stdout.is_terminal() { 0 } else { 8192 }, stdout);
    let mut machine = Machine::new(module, &options, &mut output);
    let result = machine.run_entry(entry);
    let (leaks, log) = (machine.leaks(), String::from_utf8_lossy(machine.standard_error()).into_owned());
    files::written(output.flush())?;
    files::to_stderr(&log);
    let fault = match result.map(returned).inspect(|_| input.show(&leaks)) {
        Ok(Returned::Nothing) => return Ok(0),
        Ok(Returned::I32(status)) => return Ok(status as u8),
        Ok(other) => return files::written(writeln!(output, "{other}").and_then(|()| output.flush())).map(|()| 0),
        Err(fault) => fault,
    };
    let status = match fault.kind() {
        FaultKind::Exit(status) => return Ok(status as u8),
        FaultKind::Output(error) => return files::written(Err(error.into())).map(|()| 0),
        FaultKind::Check | FaultKind::Undefined => FAILED_CHECK,
        _ => ERROR,
    };
    input.show(&[fault.diagnostic()]);
    Err(status)
}
