//! What a tool does when one of its passes is at fault. With `AS_TOOL` set, this program is that tool.

use std::path::Path;
use std::process::{Command, ExitCode};

use libtest_mimic::{Arguments, Trial};
use tahr::Tool;
use tahr::ir::Type;
use tahr::rewrite::PassDef;

const AS_TOOL: &str = "AS_TOOL";

static PANICS: PassDef = PassDef::new("panics", "Panics on a division", |job| {
    assert!(job.root.walk(job.ir).all(|op| op.name(job.ir) != "arith.divsi"), "a division");
    Ok(())
})
.on_functions();

static SPOILS: PassDef = PassDef::new("spoils", "Gives a product the wrong type", |job| {
    let product = job.root.walk(job.ir).find(|op| op.name(job.ir) == "arith.muli");
    product.into_iter().for_each(|op| job.ir.set_type(op.result(job.ir), Type::f32()));
    Ok(())
});

const SOURCE: &str = "func.func @f(%x: i32, %y: i32) -> i32 {
  %unused = arith.subi %x, %y : i32
  %product = arith.muli %x, %y : i32
  %quotient = arith.divsi %product, %y : i32
  return %quotient : i32
}";

/// The exit status and the diagnostics of the tool, called in `folder`, which also takes its temporary files.
fn call(folder: &Path, words: &[&str]) -> (i32, String) {
    std::fs::write(folder.join("in.mlir"), SOURCE).unwrap();
    let mut command = Command::new(std::env::current_exe().unwrap());
    let done = command.args(words).current_dir(folder).env(AS_TOOL, "").env("TMPDIR", folder).output().unwrap();
    (done.status.code().unwrap(), String::from_utf8(done.stderr).unwrap())
}

/// Checks that a call fails with `error` and names a reproducer that does the same. Gives its path and its text.
fn reproduced(folder: &Path, words: &[&str], error: &str) -> (String, String) {
    let (status, said) = call(folder, words);
    assert!(status == 1 && said.contains(error), "{said}");
    let path = said.split_once("\n  broken opt --run-reproducer ").expect(&said).1.lines().next().unwrap();
    let (status, again) = call(folder, &["opt", "--run-reproducer", path]);
    assert!(status == 1 && again.contains(error) && !again.contains("repeats it"), "{again}");
    (path.into(), std::fs::read_to_string(path).unwrap())
}

fn invalid_ir_leaves_the_program_as_the_pass_got_it(folder: &Path) {
    let words = ["opt", "in.mlir", "-p", "canonicalize,func.func(spoils,cse)"];
    let (_, text) = reproduced(folder, &words, "the pass 'spoils' left this IR");
    assert!(text.contains("pipeline: \"builtin.module(func.func(spoils))\"") && !text.contains("subi"), "{text}");
}

fn a_panic_is_reproduced_from_every_command(folder: &Path) {
    let error = "in.mlir:1:1: error: internal error in the pass 'panics'";
    reproduced(folder, &["opt", "in.mlir", "--panics"], error);
    reproduced(folder, &["build", "in.mlir", "--emit", "asm", "-o", "-"], error);
    reproduced(folder, &["explore", "in.mlir", "-o", "page.html"], error);
    assert!(std::fs::read_to_string(folder.join("page.failed.html")).unwrap().contains("internal error in the pass"));
}

fn a_reproducer_can_be_reduced(folder: &Path) {
    let (path, _) = reproduced(folder, &["opt", "in.mlir", "--panics"], "a division");
    let test =
        format!("'{}' opt --run-reproducer {{}} 2>&1 | grep 'a division'", std::env::current_exe().unwrap().display());
    assert_eq!(call(folder, &["reduce", &path, "--test", &test, "-o", "small.mlir", "--timeout", "60"]).0, 0);
    let small = std::fs::read_to_string(folder.join("small.mlir")).unwrap();
    assert!(small.contains("divsi") && !small.contains("muli") && small.contains("(panics)"), "{small}");
}

fn an_error_of_the_user_leaves_no_reproducer(folder: &Path) {
    assert_eq!(call(folder, &["opt", "in.mlir", "-p", "arith.addi(cse)"]).0, 1);
    let (status, said) = call(folder, &["opt", "in.mlir", "--run-reproducer"]);
    assert!(status == 1 && said.contains("this is no reproducer"), "{said}");
    assert_eq!(folder.read_dir().unwrap().count(), 1);
}

macro_rules! trials {
    ($($test:ident,)*) => {
        vec![$(Trial::test(stringify!($test), || {
            $test(tempfile::tempdir()?.path());
            Ok(())
        })),*]
    };
}

fn main() -> ExitCode {
    if std::env::var_os(AS_TOOL).is_some() {
        return Tool::new("broken").pass(&PANICS).pass(&SPOILS).lower_with("cse,panics").main();
    }
    let trials = trials![
        invalid_ir_leaves_the_program_as_the_pass_got_it,
        a_panic_is_reproduced_from_every_command,
        a_reproducer_can_be_reduced,
        an_error_of_the_user_leaves_no_reproducer,
    ];
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
