//! `--check-passes`.

use tahr::interpret::{Options, PassChecker};
use tahr::ir::{Diagnostic, Diagnostics, Module};
use tahr::rewrite::{PassManager, Pipeline, Report};

/// Runs passes with the interpreter after each. `warnings` gets what could not be checked.
pub fn run(
    manager: &PassManager,
    pipeline: &Pipeline,
    module: &mut Module,
    entry: Option<&str>,
    report: &mut Report,
    warnings: &mut Vec<Diagnostic>,
) -> Result<(), Diagnostics> {
    let mut options = Options::default();
    (options.steps, options.bytes) = (PassChecker::STEPS, 1 << 30);
    let mut checker = PassChecker::new(module, entry, options);
    let result = tahr::run_checked(manager, pipeline, module, &mut checker, report);
    warnings.append(&mut checker.take_warnings());
    result
}
