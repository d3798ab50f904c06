//! Running a pipeline under the eye of the interpreter.

use tahr_interpret::PassChecker;
use tahr_ir::{Diagnostics, Module};
use tahr_rewrite::{PassManager, Pipeline, Report};

/// Runs `pipeline` one pass at a time, and stops at the first pass after which `checker` sees the program do something
/// else. `checker` must have been made from `module`, and afterwards has warnings about what it could not check.
///
/// ```
/// use tahr::interpret::{Options, PassChecker};
/// use tahr::rewrite::{PassManager, Report};
///
/// let source = "func.func @twice(%x: i32) -> i32 {
///     %sum = arith.addi %x, %x : i32
///     return %sum : i32
/// }";
/// let context = tahr::context();
/// let mut module = tahr::ir::Module::parse(&context, source, "twice.mlir")?;
/// let mut checker = PassChecker::new(&module, None, Options::default());
/// let pipeline = tahr::CompileOptions::default().pipeline();
/// tahr::run_checked(&PassManager::new(&context), &pipeline, &mut module, &mut checker, &mut Report::default())?;
/// assert!(checker.take_warnings().is_empty());
/// # Ok::<(), tahr::ir::Diagnostics>(())
/// ```
pub fn run_checked(
    manager: &PassManager,
    pipeline: &Pipeline,
    module: &mut Module,
    checker: &mut PassChecker,
    report: &mut Report,
) -> Result<(), Diagnostics> {
    // Only IR that verifies can be interpreted.
    let mut manager = manager.clone();
    manager.verify_each = true;
    for (pass, alone) in pipeline.split() {
        manager.run(&alone, module, report)?;
        checker.check(module, pass.name())?;
    }
    Ok(())
}
