//! FileCheck's verdicts, against `cases.txt` and against LLVM's.

mod llvm;
mod random;

use std::fs;
use std::process::Command;

use tahr_lit::{CheckError, FileCheck};

#[derive(Debug)]
struct Case {
    flags: Vec<String>,
    checks: String,
    input: String,
}

impl Case {
    fn ours(&self) -> &'static str {
        match FileCheck::with_flags(&self.flags).and_then(|checker| checker.check(&self.checks, &self.input)) {
            Ok(()) => "pass",
            Err(CheckError::Mismatch(_)) => "fail",
            Err(_) => "invalid",
        }
    }
}

/// Each case of the file with its verdict.
fn listed() -> Vec<(Case, &'static str)> {
    let unescape = |text: &str| text.replace('¶', "\n").replace('→', "\t").replace('←', "\r").replace('·', " ");
    let lines = include_str!("cases.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let case = |line: &'static str| {
        let [head, checks, input] = line.split('‖').map(str::trim).collect::<Vec<_>>()[..] else { panic!("{line}") };
        let mut words = head.split_whitespace();
        let verdict = words.next().unwrap();
        (Case { flags: words.map(unescape).collect(), checks: unescape(checks), input: unescape(input) }, verdict)
    };
    lines.map(case).collect()
}

fn assert_agree<'a>(cases: impl IntoIterator<Item = (Case, &'a str)>, judge: impl Fn(&Case) -> &'a str) {
    let describe = |(case, wanted)| {
        let verdict = judge(&case);
        (verdict != wanted).then(|| format!("{verdict}, not {wanted}: {case:?}"))
    };
    let wrong: Vec<_> = cases.into_iter().filter_map(describe).collect();
    assert!(wrong.is_empty(), "{} cases differ:\n{}", wrong.len(), wrong.join("\n"));
}

fn llvm_judge() -> impl Fn(&Case) -> &'static str {
    let (program, folder) = (llvm::tool("FileCheck"), tempfile::tempdir().unwrap());
    move |case| {
        fs::write(folder.path().join("checks"), &case.checks).unwrap();
        fs::write(folder.path().join("input"), &case.input).unwrap();
        let mut command = Command::new(&program);
        command.current_dir(folder.path()).args(["checks", "--input-file=input"]).args(&case.flags);
        let output = command.output().unwrap();
        match output.status.code() {
            Some(0) => "pass",
            // The one malformed directive for which LLVM's status is not 2.
            Some(1) if String::from_utf8_lossy(&output.stderr).contains("missing closing \"]\"") => "invalid",
            Some(1) => "fail",
            Some(2) => "invalid",
            _ => "crash",
        }
    }
}

#[test]
fn listed_cases() {
    assert_agree(listed(), Case::ours);
}

#[test]
#[ignore = "needs LLVM's FileCheck"]
fn oracle_listed_cases() {
    assert_agree(listed(), llvm_judge());
}

#[test]
#[ignore = "needs LLVM's FileCheck"]
fn oracle_random_cases() {
    let judge = llvm_judge();
    let count = std::env::var("TAHR_RANDOM_CASES").map_or(4000, |count| count.parse().unwrap());
    let cases: Vec<_> =
        (0..count).map(random::case).map(|case| (judge(&case), case)).map(|(v, case)| (case, v)).collect();
    for verdict in ["pass", "fail", "invalid"] {
        let count = cases.iter().filter(|case| case.1 == verdict).count();
        println!("{verdict}: {count}");
        assert!(count > cases.len() / 50, "only {count} cases are `{verdict}`");
    }
    assert_agree(cases, Case::ours);
}

#[test]
fn a_failure_points_at_the_directive_and_the_input() {
    let checks = "// CHECK: %[[X:.+]] = load\n//\tCHECK:   store %[[X]], %out\n";
    let message = FileCheck::default().check(checks, "  %1 = load\n  noise\n    store %2, %out\n").unwrap_err();
    let expected = r#"<checks>:2:13: error: CHECK: no match in the input
// CHECK:   store %[[X]], %out
            ^
note: `X` is "1"
<input>:1:12: note: the search started here
  %1 = load
           ^
<input>:3:5: note: this line comes closest
    store %2, %out
    ^
<input> was:
>    1 |   %1 = load
     2 |   noise
     3 |     store %2, %out
"#;
    assert_eq!(message.to_string(), expected);
}

/// Not in `cases.txt`, because LLVM's engine starts this match one byte late.
#[test]
fn the_leftmost_match_wins() {
    FileCheck::default().check("CHECK: [[X:a*|.]]{{;+}}\nCHECK: <[[X]]>", "b; <b>").unwrap();
}

#[test]
fn long_lines_and_deep_nesting_end() {
    let checker = FileCheck::default();
    let result = checker.check("CHECK: {{.*}}a{{.*}}a{{(a*)*}}[[X:.+]]b", "a".repeat(30_000));
    assert!(matches!(result, Err(CheckError::Mismatch(_))));
    for (open, close) in [("{{", "}}"), ("[[#", "]]")] {
        let checks = format!("CHECK: {open}{}1{}{close}", "(".repeat(100_000), ")".repeat(100_000));
        assert!(checker.check(checks, "1").unwrap_err().to_string().contains("deep"));
    }
}
