//! Runs the files under `tests/suite`, which exercise the shell and the substitutions.

fn main() -> std::process::ExitCode {
    tahr_lit::test_main("tests/suite", &tahr_lit::Tools::default().with("tahr", "/bin/sh"))
}
