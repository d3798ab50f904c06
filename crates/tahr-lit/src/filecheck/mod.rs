//! FileCheck: matches the directives of a check file against a program's output.

mod directive;
mod numeric;
mod pattern;
mod posix;
mod search;
mod source;
mod variables;
mod verify;

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use clap::{ArgAction, Args, Parser, ValueEnum};

use crate::arguments;
use directive::Reader;
use search::Searcher;
use source::Source;
use variables::{Declarations, Values};
use verify::Verifier;

/// Why a check did not pass. Each variant holds the whole located message.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CheckError {
    /// The input does not satisfy the directives.
    #[error("{0}")]
    Mismatch(String),
    /// The flags or the directives are malformed, or the input is empty.
    #[error("{0}")]
    Invalid(String),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, ValueEnum)]
enum DumpInput {
    Never,
    #[default]
    Fail,
    Always,
}

#[derive(Args, Clone, Debug, Default)]
#[command(about = None, long_about = None)]
pub(crate) struct Options {
    /// Prefixes that start a directive [default: CHECK]
    #[arg(long, visible_alias = "check-prefix", value_name = "PREFIX", value_delimiter = ',')]
    check_prefixes: Vec<String>,
    /// Prefixes that hide the rest of their line [default: COM,RUN]
    #[arg(long, value_name = "PREFIX", value_delimiter = ',')]
    comment_prefixes: Vec<String>,
    /// Forbid this pattern between all matches
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true)]
    implicit_check_not: Vec<String>,
    /// Define a variable: NAME=TEXT or #NAME=EXPRESSION
    #[arg(short = 'D', value_name = "NAME=VALUE")]
    defines: Vec<String>,
    /// Make positive directives match whole lines
    #[arg(long)]
    match_full_lines: bool,
    /// Tell runs of spaces and tabs apart
    #[arg(long)]
    strict_whitespace: bool,
    /// Match letters of either case
    #[arg(long)]
    ignore_case: bool,
    /// Accept an empty input
    #[arg(long)]
    allow_empty: bool,
    /// Accept a prefix that no directive has
    #[arg(long)]
    allow_unused_prefixes: bool,
    /// Forget variables without a `$` at each label
    #[arg(long)]
    enable_var_scope: bool,
    /// Whether a failure shows the input: never, around the failure, or all of it [default: fail]
    #[arg(long, value_name = "WHEN")]
    dump_input: Vec<DumpInput>,
    /// Lines of input shown on each side of a failure [default: 8]
    #[arg(long, value_name = "LINES")]
    dump_input_context: Option<usize>,
    #[arg(long, hide = true)]
    dump_input_filter: Option<String>,
    #[arg(short, hide = true, action = ArgAction::Count)]
    verbose: u8,
}

impl Options {
    pub fn check_prefixes(&self) -> Vec<&str> {
        if self.check_prefixes.is_empty() { vec!["CHECK"] } else { self.check_prefixes.iter().map(|p| &**p).collect() }
    }

    fn comment_prefixes(&self) -> Vec<&str> {
        let given = &self.comment_prefixes;
        if given.is_empty() { vec!["COM", "RUN"] } else { given.iter().map(|prefix| &**prefix).collect() }
    }

    /// Each text comes with the name that messages call it by.
    fn check(&self, checks: (&str, &[u8]), input: (&str, &[u8])) -> Result<(), CheckError> {
        let checks = Source::new(checks.0, checks.1, self.strict_whitespace);
        let input = Source::new(input.0, input.1, self.strict_whitespace);
        let (mut names, mut values) = (Declarations::default(), Values::default());
        for definition in &self.defines {
            let invalid = |message| CheckError::Invalid(format!("error: -D{definition}: {message}\n"));
            values.define(definition, &mut names).map_err(invalid)?;
        }
        let mut searcher = Searcher::new(self.ignore_case);
        let mut reader = Reader { options: self, names: &mut names, searcher: &mut searcher };
        let implicit_nots = &reader.implicit_nots().map_err(CheckError::Invalid)?;
        let directives = reader.directives(&checks).map_err(CheckError::Invalid)?;
        if input.text.is_empty() && !self.allow_empty {
            let message = format!("{}: error: the input is empty; --allow-empty accepts that\n", input.name);
            return Err(CheckError::Invalid(message));
        }
        let mut verifier = Verifier { options: self, checks: &checks, input: &input, implicit_nots, searcher, values };
        let failures = verifier.run(&directives);
        let Some(first) = failures.first() else { return Ok(()) };
        let mut message: String = failures.iter().map(|failure| &*failure.message).collect();
        match self.dump_input.last().copied().unwrap_or_default() {
            DumpInput::Never => {}
            DumpInput::Fail => message += &input.excerpt(first.at, self.dump_input_context.unwrap_or(8)),
            DumpInput::Always => message += &input.excerpt(first.at, usize::MAX),
        }
        Err(CheckError::Mismatch(message))
    }
}

/// FileCheck on texts in memory.
///
/// ```
/// use tahr_lit::FileCheck;
///
/// let checks = "CHECK: %[[X:.+]] = load\n CHECK-NEXT: use %[[X]]";
/// assert!(FileCheck::default().check(checks, "%7 = load\nuse %7\n").is_ok());
/// assert!(FileCheck::with_flags(["--match-full-lines"])?.check(checks, "%7 = load\nuse %70\n").is_err());
/// # Ok::<(), tahr_lit::CheckError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct FileCheck(Options);

impl FileCheck {
    /// Takes the flags of the command line, except those that name files.
    pub fn with_flags(flags: impl IntoIterator<Item = impl Into<OsString>>) -> Result<Self, CheckError> {
        let command = Options::augment_args(clap::Command::new("FileCheck"));
        arguments::parse(command, flags).map(Self).map_err(|error| CheckError::Invalid(error.to_string()))
    }

    /// Matches the directives in `checks` against `input`.
    pub fn check(&self, checks: impl AsRef<[u8]>, input: impl AsRef<[u8]>) -> Result<(), CheckError> {
        self.0.check(("<checks>", checks.as_ref()), ("<input>", input.as_ref()))
    }
}

/// Match the directives of a check file against standard input
#[derive(Parser)]
#[command(name = "tahr filecheck", version)]
struct Command {
    /// The file with the directives
    check_file: PathBuf,
    /// Check this file instead of standard input
    #[arg(long, value_name = "FILE", default_value = "-")]
    input_file: PathBuf,
    #[command(flatten)]
    options: Options,
}

/// What one call was asked to check.
pub(crate) struct Call {
    pub check_file: PathBuf,
    pub options: Options,
    pub input: Vec<u8>,
}

/// The folder and streams of a call.
pub(crate) struct Surroundings<'a> {
    pub folder: &'a Path,
    pub stdin: &'a mut dyn Read,
    pub stdout: &'a mut dyn Write,
    pub stderr: &'a mut dyn Write,
}

impl Surroundings<'_> {
    fn read(&mut self, path: &Path) -> Result<(String, Vec<u8>), CheckError> {
        let (name, text) = if path == "-" {
            let mut text = Vec::new();
            ("<stdin>".into(), self.stdin.read_to_end(&mut text).map(|_| text))
        } else {
            (path.display().to_string(), std::fs::read(self.folder.join(path)))
        };
        let text = text.map_err(|error| CheckError::Invalid(format!("{name}: error: cannot read it: {error}\n")))?;
        Ok((name, text))
    }

    /// Runs the command line. Gives the exit status and, if the files could be read, the call.
    pub fn filecheck(mut self, args: impl IntoIterator<Item = impl Into<OsString>>) -> (u8, Option<Call>) {
        let command: Command = match arguments::parse(<Command as clap::CommandFactory>::command(), args) {
            Ok(command) => command,
            Err(error) => return (arguments::report(&error, self.stdout, self.stderr), None),
        };
        let mut call = None;
        let result = self.read(&command.check_file).and_then(|(checks_name, checks)| {
            let (input_name, input) = self.read(&command.input_file)?;
            let result = command.options.check((&checks_name, &checks), (&input_name, &input));
            call = Some(Call { check_file: self.folder.join(&command.check_file), options: command.options, input });
            result
        });
        let Err(error) = result else { return (0, call) };
        let _ = write!(self.stderr, "{error}");
        (if matches!(error, CheckError::Mismatch(_)) { 1 } else { 2 }, call)
    }
}

/// Runs `tahr filecheck` on the arguments after the command's name.
///
/// Returns the exit status: 1 for a mismatch, and 2 for a wrong call, malformed directives or an empty input.
pub fn filecheck_main(args: impl IntoIterator<Item = impl Into<OsString>>) -> u8 {
    let (stdin, stdout, stderr) = (&mut io::stdin(), &mut io::stdout(), &mut io::stderr());
    Surroundings { folder: Path::new(""), stdin, stdout, stderr }.filecheck(args).0
}
