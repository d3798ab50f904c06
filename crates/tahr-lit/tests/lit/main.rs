//! The runner on temporary suites.

#[path = "../filecheck/llvm.rs"]
mod llvm;
mod update;

use std::fs;
use std::path::Path;
use std::process::Command;

use tahr_lit::{Outcome, Status, Suite, Tools, filecheck_main, lit_main};
use tempfile::TempDir;

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn run(config: &str, test: &str) -> Outcome {
    let folder = folder(&[("lit.toml", config), ("deep/t.test", test)]);
    Suite::discover([folder.path().join("deep/t.test")]).unwrap().tests()[0].run(&Tools::default())
}

fn lit(path: &Path, flags: &[&str]) -> u8 {
    lit_main(flags.iter().copied().chain(path.to_str()), &Tools::default())
}

/// A test, how it ends, and a part of its log.
const VERDICTS: &[(&str, Status, &str)] = &[
    ("RUN: true\r\nRUN: echo a \\\r\nRUN: b\r\n", Status::Passed, "# | a b"),
    ("RUN: true\nRUN: false\nRUN: true", Status::Failed, "t.test:2:1: error: this command failed"),
    ("RUN: false | true", Status::Failed, "exit status: 1"),
    ("RUN: false; true", Status::Passed, ""),
    ("RUN: true || false && false", Status::Failed, ""),
    ("RUN: not true", Status::Failed, "under `not`"),
    ("RUN: not sh -c 'kill -9 $$'", Status::Failed, "signal"),
    ("RUN: not --crash false", Status::Failed, "under `not --crash`"),
    ("RUN: not tahr-missing-program", Status::Failed, "cannot start `tahr-missing-program`"),
    ("RUN: cat < missing", Status::Failed, "cannot open `missing`"),
    ("RUN: cd missing && ls", Status::Failed, "not a folder"),
    ("RUN: cd . | cat", Status::Failed, "of its own"),
    ("RUN: not", Status::Failed, "need a command"),
    ("RUN: echo a | FileCheck %s\nCHECK: b", Status::Failed, "t.test:2:8: error: CHECK: no match"),
    ("XFAIL: *\nRUN: false", Status::ExpectedlyFailed, ""),
    ("XFAIL: true\nRUN: true", Status::UnexpectedlyPassed, ""),
    ("XFAIL: missing\nRUN: false", Status::Failed, ""),
    ("REQUIRES: true, missing\nRUN: false", Status::Unsupported, "requires `missing`"),
    ("UNSUPPORTED: missing, \\\nUNSUPPORTED: !missing\nRUN: false", Status::Unsupported, "!missing"),
    ("REQUIRES: true || missing && missing\nRUN: true", Status::Passed, ""),
    ("REQUIRES: {{ystem}}\nRUN: true", Status::Unsupported, ""),
    ("CHECK: nothing", Status::Unresolved, "no `RUN:` line"),
    ("END.\nRUN: true", Status::Unresolved, "no `RUN:` line"),
    ("RUN: true \\", Status::Unresolved, "nothing continues"),
    ("RUN: true \\\nDEFINE: %{a} = b", Status::Unresolved, "does not continue"),
    ("REQUIRES: a b\nRUN: true", Status::Unresolved, "t.test:1:1: error: expected"),
    ("REQUIRES: *\nRUN: true", Status::Unresolved, "expected a feature"),
    ("REDEFINE: %{a} = b\nRUN: true", Status::Unresolved, "not defined yet"),
    ("DEFINE: %{a} = b\nDEFINE: %{a} = c\nRUN: true", Status::Unresolved, "already defined"),
    ("DEFINE: a = b\nRUN: true", Status::Unresolved, "not of the form"),
    ("RUN: %if missing %{ true %} %else %{ false %}", Status::Failed, ""),
    ("RUN: %if true %{ true", Status::Unresolved, "lacks its `%}`"),
    ("RUN: %if true true", Status::Unresolved, "expected `%{` after `%if`"),
    ("RUN: %if true %{ true %} %else false", Status::Unresolved, "expected `%{` after `%else`"),
    ("ALLOW_RETRIES: 2\nRUN: false", Status::Failed, ""),
    ("ALLOW_RETRIES: many\nRUN: true", Status::Unresolved, "expected a number"),
    ("ALLOW_RETRIES: 1\nALLOW_RETRIES: 1\nRUN: true", Status::Unresolved, "given twice"),
    ("ALLOW_RETRIES: 1\nRUN: sh -c 'test -f %s.tried || { touch %s.tried; false; }'", Status::PassedWithRetry, ""),
    ("RUN: echo 'open", Status::Unresolved, "not closed"),
    ("RUN: true |", Status::Unresolved, "a command is missing"),
    ("RUN: true & true", Status::Unresolved, "background"),
    ("RUN: true >", Status::Unresolved, "no file"),
    ("RUN: true 3> x", Status::Unresolved, "`3>x` is not supported"),
];

#[test]
fn verdicts() {
    for (test, status, part) in VERDICTS {
        let outcome = run("", test);
        assert!(outcome.status == *status && outcome.log.contains(part), "{test}\n{outcome:?}");
    }
}

#[test]
fn a_slow_test_is_stopped() {
    assert_eq!(run("timeout = 1", "XFAIL: *\nRUN: sleep 100 | FileCheck %s").status, Status::TimedOut);
}

#[test]
fn settings_apply() {
    let config = "features = ['gpu']\n[substitutions]\n'%z' = '%a'\n'%a' = 'printenv'\n[environment]\nWORD = 'set'";
    let outcome = run(config, "REQUIRES: gpu\nRUN: %z WORD | FileCheck %s\nCHECK: set");
    assert_eq!(outcome.status, Status::Passed, "{}", outcome.log);
}

#[test]
fn a_folder_adds_to_the_settings() {
    let check = "RUN: %say > %t && printenv A B >> %t\nRUN: FileCheck %s < %t\nCHECK: inner\nCHECK: kept\nCHECK: new";
    let folder = folder(&[
        ("lit.toml", "[substitutions]\n'%say' = 'false'\n'%echo' = 'echo'\n[environment]\nA = 'kept'\nB = 'old'"),
        ("a/lit.local.toml", "features = ['gpu']\n[substitutions]\n'%say' = '%echo inner'\n[environment]\nB = 'new'"),
        ("a/b/lit.local.toml", "requires = 'gpu'"),
        ("a/b/t.test", check),
        ("c/lit.local.toml", "requires = 'gpu'"),
        ("c/t.test", check),
        ("t.test", check),
    ]);
    let verdicts = |path: &str| -> Vec<_> {
        let suite = Suite::discover([folder.path().join(path)]).unwrap();
        suite.tests().iter().map(|test| (test.name().to_owned(), test.run(&Tools::default()).status)).collect()
    };
    let all = [("a/b/t.test", Status::Passed), ("c/t.test", Status::Unsupported), ("t.test", Status::Failed)];
    let all = all.map(|(name, status)| (name.to_owned(), status));
    assert_eq!(verdicts(""), all);
    assert_eq!(verdicts("a/b/t.test"), all[..1]);
    assert_eq!(verdicts("c"), all[1..2]);
}

#[test]
fn bad_settings_are_located() {
    for (config, part) in [
        ("\nsufixes = []", "lit.toml:2:1: error: unknown setting"),
        ("timeout = -1", "lit.toml:1:11: error: expected a number"),
        ("features = [1]", "expected a string"),
        ("requires = 'a b'", "lit.toml:1:13: error: expected `&&`"),
        ("name = ", "lit.toml:1:"),
    ] {
        let error = Suite::discover([folder(&[("lit.toml", config)]).path()]).unwrap_err().to_string();
        assert!(error.contains(part), "{error}");
    }
}

#[test]
fn discovery_follows_the_nearest_settings() {
    let files = ["b.x", "a/c.x", "skip/d.x", ".e.x", "f.mlir", "own/g.mlir", "own/h.x", "own/lit.toml"];
    let mut files = files.map(|name| (name, "")).to_vec();
    files.push(("lit.toml", "suffixes = ['.x']\nexcludes = ['skip']"));
    let folder = folder(&files);
    let suite = Suite::discover([folder.path(), &folder.path().join("b.x")]).unwrap();
    assert_eq!(suite.tests().iter().map(|test| test.name()).collect::<Vec<_>>(), ["a/c.x", "b.x", "g.mlir"]);
}

#[test]
fn scratch_files_stay_out_of_the_suite() {
    let (suite, kept) = (folder(&[("t.test", "RUN: echo > %t && echo > relative")]), folder(&[]));
    assert_eq!(lit(suite.path(), &["--keep-in", kept.path().to_str().unwrap()]), 0);
    assert_eq!(suite.path().read_dir().unwrap().count(), 1);
    let scratch = kept.path().read_dir().unwrap().next().unwrap().unwrap().path();
    assert!(scratch.join("Output/t.test.tmp").is_file() && scratch.join("relative").is_file());
}

#[test]
fn exit_statuses() {
    let suite = folder(&[("good.test", "RUN: true"), ("bad.test", "RUN: false"), ("empty/x", "CHECK: true")]);
    let path = suite.path();
    assert_eq!(lit(path, &["-sv", "-j2"]), 1);
    assert_eq!(lit(path, &["-filter-out=bad"]), 0);
    for flag in ["--filter=absent", "--filter=(", "--unknown", "-j0"] {
        assert_eq!(lit(path, &[flag]), 2, "{flag}");
    }
    assert_eq!([lit(&path.join("empty"), &[]), lit(&path.join("missing"), &[])], [2, 2]);

    let check = |input: &str| filecheck_main([path.join("empty/x"), "-input-file".into(), path.join(input)]);
    assert_eq!([check("good.test"), check("bad.test"), check("missing")], [0, 1, 2]);
}

/// Uses the project's own `lit.cfg.py`.
#[test]
#[ignore = "needs LLVM's lit"]
fn oracle_lit_agrees() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let read = |path: &str| fs::read_to_string(root.join(path)).unwrap();
    let mut files = Vec::new();
    for test in Suite::discover([root.join("tests/suite")]).unwrap().tests() {
        let status = test.run(&Tools::default().with("tahr", "/bin/sh")).status;
        files.push((test.name().to_owned(), fs::read_to_string(test.path()).unwrap(), status));
    }
    files.extend(VERDICTS.iter().zip(0..).map(|(&(text, status, _), n)| (format!("v{n}.test"), text.into(), status)));
    let (toml, python) = (read("../../testsuite/lit.toml"), read("../../testsuite/lit.cfg.py"));
    let mut all = vec![("lit.toml", &*toml), ("lit.cfg.py", &*python), ("Inputs/data.test", "")];
    all.extend(files.iter().map(|(name, text, _)| (&**name, &**text)));
    let suite = folder(&all);

    let lit = llvm::tool("lit");
    let prefix = lit.ancestors().nth(2).unwrap();
    let output =
        Command::new(&lit).arg(suite.path()).env("TAHR", "/bin/sh").env("LLVM_PREFIX", prefix).output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    let differs = |(name, _, status): &&(String, String, Status)| {
        // The two draw the line between a malformed test and a failed one differently.
        let alike = if matches!(status, Status::Failed | Status::Unresolved) {
            vec![Status::Failed, Status::Unresolved]
        } else {
            vec![*status]
        };
        !alike.iter().any(|status| printed.contains(&format!("\n{status}: Tahr :: {name} ")))
    };
    let differences: Vec<_> = files.iter().filter(differs).collect();
    assert!(differences.is_empty(), "{differences:#?}\n{printed}");
}
