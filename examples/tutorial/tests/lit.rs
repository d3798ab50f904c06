fn main() -> std::process::ExitCode {
    let tools = tahr::lit::Tools::default().with("modular", env!("CARGO_BIN_EXE_modular"));
    tahr::lit::test_main("tests/suite", &tools)
}
