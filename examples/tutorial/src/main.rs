//! A compiler for arithmetic modulo a number. `docs/tutorial.md` walks through it.
#![forbid(unsafe_code)]

mod dialect;
mod lower;
mod simplify;

fn main() -> std::process::ExitCode {
    tahr::Tool::new("modular")
        .about("A compiler for arithmetic modulo a number")
        .version(env!("CARGO_PKG_VERSION"))
        .dialect(&dialect::DIALECT)
        .pass(&lower::TO_ARITH)
        .optimize_with("canonicalize,saturate{dialects=modular}")
        .lower_with("convert-modular-to-arith{avoid-division}")
        .main()
}
