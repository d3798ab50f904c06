//! The `tahr` program.

fn main() -> std::process::ExitCode {
    tahr::Tool::new("tahr").main()
}
