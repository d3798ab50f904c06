//! The command line. Commands take their dialects and passes from [`tool`], so that they serve a user's tool too.

#[cfg(feature = "cpu")]
mod build;
mod check_passes;
mod cluster;
#[cfg(feature = "cpu")]
mod compile;
mod deps;
mod expectations;
#[cfg(feature = "cpu")]
mod explore;
mod files;
#[cfg(feature = "cpu")]
mod interpret;
#[cfg(feature = "cpu")]
mod kernels;
mod opt;
mod opt_arguments;
mod reduce;
mod reference;
mod reproducer;
#[cfg(feature = "cpu")]
mod run;
mod test_command;

use std::ffi::OsString;
use std::fmt::Display;
use std::sync::OnceLock;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use tahr::rewrite::Pipeline;
use tahr::{Level, Tool};

/// The exit status after a diagnosed error.
const ERROR: u8 = 1;
/// The exit status after a wrong call.
const WRONG_CALL: u8 = 2;

/// The exit status of a command that has told the user why it stops.
type Outcome<T = ()> = Result<T, u8>;

/// A process has one command line, and so one tool.
static TOOL: OnceLock<Tool> = OnceLock::new();

fn tool() -> &'static Tool {
    TOOL.get().expect("`main` has set the tool")
}

/// `standard`, after the passes that lower the tool's own dialects.
fn after_own_passes(level: Level, standard: Pipeline) -> Outcome<Pipeline> {
    tool().pipeline(level, standard).map_err(|why| complain(ERROR, format_args!("in this tool's own passes: {why}")))
}

fn complain(status: u8, message: impl Display) -> u8 {
    files::to_stderr(&format!("{}: error: {message}\n", tool().name));
    status
}

#[derive(Parser)]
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
    #[cfg(feature = "cpu")]
    Run(run::Run),
    /// Compiles a program to an executable, an object or a listing
    #[cfg(feature = "cpu")]
    Build(build::Build),
    /// Prints the iteration domains, accesses and dependences of each loop nest
    Deps(deps::Deps),
    /// Writes a web page with the program after each pass, down to assembly
    #[cfg(feature = "cpu")]
    Explore(explore::Explore),
    /// Shrinks a program for as long as a test command still sees its fault
    Reduce(reduce::Reduce),
    /// Runs golden tests, as LLVM's lit does
    Lit(Verbatim),
    /// Holds text against CHECK lines, as LLVM's FileCheck does
    Filecheck(Verbatim),
    /// Writes the reference of the dialects and passes, as Markdown
    Reference(reference::Reference),
}

fn lit(words: Vec<OsString>) -> Outcome<u8> {
    let program =
        std::env::current_exe().map_err(|error| complain(ERROR, format_args!("cannot find this program: {error}")))?;
    Ok(tahr_lit::lit_main(words, &tahr_lit::Tools::default().with(tool().name, program)))
}

fn arguments() -> Arguments {
    let command = Arguments::command().name(tool().name).version(tool().version).about(tool().about);
    Arguments::from_arg_matches(&command.get_matches()).unwrap_or_else(|error| error.exit())
}

pub fn main(tool: Tool) -> u8 {
    assert!(TOOL.set(tool).is_ok(), "a process can run only one tool");
    let outcome = match arguments().command {
        Command::Opt(arguments) => opt::main(arguments.words).map(|()| 0),
        #[cfg(feature = "cpu")]
        Command::Run(arguments) => arguments.run(),
        #[cfg(feature = "cpu")]
        Command::Build(arguments) => arguments.build().map(|()| 0),
        Command::Deps(arguments) => arguments.run().map(|()| 0),
        #[cfg(feature = "cpu")]
        Command::Explore(arguments) => arguments.run().map(|()| 0),
        Command::Reduce(arguments) => arguments.run().map(|()| 0),
        Command::Lit(arguments) => lit(arguments.words),
        Command::Filecheck(arguments) => Ok(tahr_lit::filecheck_main(arguments.words)),
        Command::Reference(arguments) => arguments.run().map(|()| 0),
    };
    outcome.unwrap_or_else(|status| status)
}
