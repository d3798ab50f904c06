//! `tahr reduce`.

use std::fs;

use crate::common::{Finished, TAHR, in_project, tahr};

const TWO: &str = "// a comment\nfunc.func private @keep(i32)\nfunc.func private @other()\n";
const KEPT: &str = "module {\n  func.func private @keep()\n}\n";

fn reduce(source: &str, test: &str, flags: &[&str]) -> Finished {
    tahr(&[&["reduce", "--test", test], flags].concat(), source)
}

#[test]
fn a_failing_run_shrinks_to_its_check() {
    let source = fs::read_to_string(in_project("examples/control_flow.mlir")).unwrap();
    let check = "func.func @main() {\n  %never = arith.constant false\n  cf.assert %never, \"out of luck\"\n";
    let test = format!("'{TAHR}' run -O0 {{}} 2>&1 | grep -q 'out of luck'");
    let done = reduce(&source.replacen("func.func @main() {\n", check, 1), &test, &["--timeout", "60"]);
    assert!(done.stderr.lines().count() > 1 && done.stderr.contains("-> 7 lines"), "{}", done.stderr);
    assert!(done.ok().contains("arith.constant false\n    cf.assert"));
}

#[test]
fn mountain_goat_shrinks_by_lines_and_stays_valid() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("it's a.mg");
    let source = "let a = [[1, 2]]\nlet b = [[3, 4]]\nprint b\nprint exp(a)\nprint a + b\n";
    fs::write(&file, source).unwrap();
    let file = file.to_str().unwrap();
    assert_eq!(tahr(&["reduce", file, "--test", "grep exp"], "").ok(), "");
    assert_eq!(
        fs::read_to_string(folder.path().join("it's a.reduced.mg")).unwrap(),
        "let a = [[1, 2]]\nprint exp(a)\n"
    );
    assert!(tahr(&["reduce", file, "--test", "true", "-o", file], "").failed(2).contains("overwrite"));
    assert_eq!(fs::read_to_string(file).unwrap(), source);
}

#[test]
fn invalid_text_shrinks_only_by_lines() {
    let source = format!("{TWO}nonsense\n");
    assert!(reduce(&source, "true", &[]).failed(1).contains("--lines"));
    assert_eq!(reduce(&source, "grep nonsense \"$1\"", &["--lines"]).ok(), "nonsense\n");
}

#[test]
fn a_test_that_rejects_the_input_is_quoted() {
    let error = reduce(TWO, "echo no luck; exit 3 #", &[]).failed(1);
    assert!(
        error.starts_with("| no luck\n") && error.contains("for the input, but it ended with exit status: 3"),
        "{error}"
    );
    assert!(reduce(TWO, "grep comment", &[]).failed(1).contains("no comments"));
    assert!(reduce(TWO, "true", &["--timeout", "0"]).failed(2).contains("above 0"));
}

#[test]
fn a_test_that_hangs_is_ended_with_its_children() {
    let folder = tempfile::tempdir().unwrap();
    let ids = folder.path().join("ids");
    let done = reduce(
        TWO,
        &format!("grep keep {{}} || {{ sleep 600 & echo $! >> '{}'; wait; }}", ids.display()),
        &["--timeout", "2"],
    );
    assert!(done.stderr.contains("(1 timed out)"), "{}", done.stderr);
    assert_eq!(done.ok(), KEPT);
    let state = fs::read_to_string(format!("/proc/{}/stat", fs::read_to_string(ids).unwrap().trim()));
    assert!(state.ok().is_none_or(|state| state.contains(") Z ")));
}

#[test]
fn a_signal_leaves_the_best_so_far() {
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("best.mlir");
    let path = output.to_str().unwrap();
    // The test's parent is the reducer.
    let test =
        format!("if grep keep '{path}' && ! grep other '{path}'; then kill $PPID; sleep 600; fi; grep keep {{}}");
    assert!(reduce(TWO, &test, &["-o", path, "--timeout", "60"]).failed(143).contains("stopped: "));
    assert_eq!(fs::read_to_string(output).unwrap(), KEPT.replace("()", "(i32)"));
}
