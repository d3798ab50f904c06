//! The command line.

mod cluster;
mod compile;
mod deps;
mod expectations;
mod files;
mod kernels;
mod opt;
mod opt_arguments;

use std::ffi::OsString;
use std::fmt::Display;

use clap::{Parser, Subcommand};

/// The exit status after a diagnosed error.
const ERROR: u8 = 1;
/// The exit status after a wrong call.
const WRONG_CALL: u8 = 2;

/// The exit status of a command that has told the user why it stops.
type Outcome<T = ()> = Result<T, u8>;

fn complain(status: u8, message: impl Display) -> u8 {
    files::to_stderr(&format!("tahr: error: {message}\n"));
    status
}

/// An MLIR-compatible compiler in pure Rust
#[derive(Parser)]
#[command(name = "tahr", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

/// The arguments of a command that reads them by the rules of the LLVM tool that it stands in for.
#[derive(clap::Args)]
#[command(disable_help_flag = true)]
struct Verbatim {
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    words: Vec<OsString>,
}

#[derive(Subcommand)]
enum Command {
    /// Reads a program, runs passes on it and prints it, as mlir-opt does
    Opt(Verbatim),
    /// Compiles a program in memory and runs it
    Run(compile::Run),
    /// Compiles a program to an executable, an object or a listing
    Build(compile::Build),
    /// Prints the iteration domains, accesses and dependences of each loop nest
    Deps(deps::Deps),
    /// Runs golden tests, as LLVM's lit does
    Lit(Verbatim),
    /// Holds text against CHECK lines, as LLVM's FileCheck does
    Filecheck(Verbatim),
}

fn lit(words: Vec<OsString>) -> Outcome<u8> {
    let program =
        std::env::current_exe().map_err(|error| complain(ERROR, format_args!("cannot find this program: {error}")))?;
    Ok(tahr_lit::lit_main(words, &tahr_lit::Tools::default().with("tahr", program)))
}

pub fn main() -> u8 {
    let outcome = match Arguments::parse().command {
        Command::Opt(arguments) => opt::main(arguments.words).map(|()| 0),
        Command::Run(arguments) => arguments.run(),
        Command::Build(arguments) => arguments.build().map(|()| 0),
        Command::Deps(arguments) => arguments.run().map(|()| 0),
        Command::Lit(arguments) => lit(arguments.words),
        Command::Filecheck(arguments) => Ok(tahr_lit::filecheck_main(arguments.words)),
    };
    outcome.unwrap_or_else(|status| status)
}
