//! Runs the lit tests of `testsuite/`.

fn main() -> std::process::ExitCode {
    tahr_lit::test_main("../../testsuite", &tahr_lit::Tools::default().with("tahr", env!("CARGO_BIN_EXE_tahr")))
}
