//! `tahr lit`: the command line, the worker threads and the report.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use clap::{ArgAction, CommandFactory, Parser};
use regex_automata::hybrid::regex::Regex;
use regex_automata::util::syntax;

use super::suite::Overrides;
use super::{Outcome, Status, Suite, Test, Tools};
use crate::arguments;

const RULE: &str = "********************";
const BAR_WIDTH: usize = 40;

/// Run the RUN lines of test files
#[derive(Parser)]
#[command(name = "tahr lit", version)]
struct Command {
    /// Test files, and folders to search for them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Run only the tests whose names match
    #[arg(long, value_name = "REGEX")]
    filter: Option<String>,
    /// Leave out the tests whose names match
    #[arg(long, value_name = "REGEX")]
    filter_out: Option<String>,
    /// How many tests run at once [default: one for each core]
    #[arg(short = 'j', long, visible_alias = "threads", value_name = "N")]
    workers: Option<NonZero<usize>>,
    /// Show the commands and output of each failed test
    #[arg(short, long, action = ArgAction::Count)]
    verbose: u8,
    /// Show the commands and output of every test
    #[arg(short = 'a', long)]
    show_all: bool,
    /// List only the failures; the default on a terminal
    #[arg(short, long, short_alias = 'q', alias = "quiet")]
    succinct: bool,
    /// List the tests that were ruled out in the summary
    #[arg(long)]
    show_unsupported: bool,
    /// List the tests that failed as expected in the summary
    #[arg(long)]
    show_xfail: bool,
    /// List the tests, and run none
    #[arg(long)]
    show_tests: bool,
    /// Start no more tests after this many have failed
    #[arg(long, value_name = "N")]
    max_failures: Option<NonZero<usize>>,
    /// Time limit for each test, 0 for none [default: from lit.toml]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u64>,
    /// Leave each test's scratch files in a new folder under this one
    #[arg(long, value_name = "FOLDER")]
    keep_in: Option<PathBuf>,
    /// Rewrite the failing CHECK lines of tests that print MLIR
    #[arg(long)]
    update: bool,
}

/// Runs `tahr lit` on the arguments after the command's name.
///
/// Returns the exit status: 1 if a test failed, and 2 for a wrong call or if no test was found.
pub fn lit_main(args: impl IntoIterator<Item = impl Into<OsString>>, tools: &Tools) -> u8 {
    let command: Command = match arguments::parse(Command::command(), args) {
        Ok(command) => command,
        Err(error) => return arguments::report(&error, &mut io::stdout(), &mut io::stderr()),
    };
    let terminal = io::stdout().is_terminal();
    command.run(tools, &mut io::stdout(), terminal).unwrap_or_else(|message| {
        let _ = writeln!(io::stderr(), "{message}");
        2
    })
}

impl Command {
    fn select<'a>(&self, suite: &'a Suite) -> Result<Vec<&'a Test>, String> {
        let mut tests: Vec<_> = suite.tests().iter().collect();
        for (pattern, wanted) in [(&self.filter, true), (&self.filter_out, false)] {
            let Some(pattern) = pattern else { continue };
            let syntax = syntax::Config::new().unicode(false).utf8(false).case_insensitive(true);
            let regex = Regex::builder().syntax(syntax).build(pattern);
            let regex = regex.map_err(|_| format!("error: `{pattern}` is not a regular expression"))?;
            let mut cache = regex.create_cache();
            tests.retain(|test| regex.is_match(&mut cache, &test.full_name()) == wanted);
        }
        if tests.is_empty() {
            Err(format!("error: the filter leaves none of {} tests", suite.tests().len()))
        } else {
            Ok(tests)
        }
    }

    fn run(&self, tools: &Tools, out: &mut dyn Write, terminal: bool) -> Result<u8, String> {
        let suite = Suite::discover(&self.paths).map_err(|error| error.to_string())?;
        let tests = self.select(&suite)?;
        if self.show_tests {
            let _ = tests.iter().try_for_each(|test| writeln!(out, "{}", test.full_name()));
            return Ok(0);
        }
        let workers = self.workers.or(thread::available_parallelism().ok()).map_or(1, NonZero::get).min(tests.len());
        let overrides = Overrides { timeout: self.timeout.map(Duration::from_secs), keep_in: self.keep_in.clone() };
        let mut report = Report { command: self, out, terminal, total: tests.len(), names: BTreeMap::new() };
        report.print(&format!("-- Testing: {} tests, {workers} workers --\n", tests.len()));
        report.progress();

        let (started, next, failures) = (Instant::now(), AtomicUsize::new(0), AtomicUsize::new(0));
        let most_failures = self.max_failures.map_or(usize::MAX, NonZero::get);
        let (sender, receiver) = mpsc::channel();
        let work = |sender: mpsc::Sender<_>| {
            while failures.load(Ordering::Relaxed) < most_failures
                && let Some(&test) = tests.get(next.fetch_add(1, Ordering::Relaxed))
            {
                let result = if self.update {
                    test.update(tools, &overrides)
                } else {
                    (test.run_with(tools, &overrides), false)
                };
                failures.fetch_add(result.0.status.is_failure().into(), Ordering::Relaxed);
                let _ = sender.send((test, result));
            }
        };
        thread::scope(|scope| {
            for sender in std::iter::repeat_n(sender, workers) {
                scope.spawn(move || work(sender));
            }
            for (test, (outcome, updated)) in receiver {
                report.add(test, &outcome, updated);
            }
        });
        report.summary(started.elapsed(), suite.tests().len());
        Ok(report.names.keys().any(|status| status.is_failure()).into())
    }
}

struct Report<'a> {
    command: &'a Command,
    out: &'a mut dyn Write,
    terminal: bool,
    total: usize,
    names: BTreeMap<Status, Vec<String>>,
}

impl Report<'_> {
    /// Replaces the progress bar. A closed pipe does not stop the tests, whose verdict is still the exit status.
    fn print(&mut self, text: &str) {
        let erase = if self.terminal { "\r\x1b[K" } else { "" };
        let _ = write!(self.out, "{erase}{text}").and_then(|()| self.out.flush());
    }

    fn done(&self) -> usize {
        self.names.values().map(Vec::len).sum()
    }

    fn progress(&mut self) {
        if self.terminal {
            let bar = "=".repeat(BAR_WIDTH * self.done() / self.total);
            self.print(&format!("[{bar:BAR_WIDTH$}] {} of {}", self.done(), self.total));
        }
    }

    fn add(&mut self, test: &Test, Outcome { status, log }: &Outcome, updated: bool) {
        let (name, command) = (test.full_name(), self.command);
        self.names.entry(*status).or_default().push(name.clone());
        if updated {
            self.print(&format!("UPDATED: {name}\n"));
        }
        if status.is_failure() || command.show_all || !(command.succinct || self.terminal) {
            self.print(&format!("{status}: {name} ({} of {})\n", self.done(), self.total));
        }
        let wants_log = command.verbose > 0 || command.update || *status == Status::Unresolved;
        if command.show_all || (status.is_failure() && wants_log) {
            self.print(&format!("{RULE} TEST '{name}' {status} {RULE}\n{log}{RULE}\n"));
        }
        self.progress();
    }

    fn summary(&mut self, time: Duration, discovered: usize) {
        let mut text = String::new();
        let mut counts = vec![("Excluded", discovered - self.total), ("Skipped", self.total - self.done())];
        for (status, names) in &mut self.names {
            let heading = status.labels().1;
            counts.push((heading, names.len()));
            let is_wanted = (*status == Status::Unsupported && self.command.show_unsupported)
                || (*status == Status::ExpectedlyFailed && self.command.show_xfail);
            if status.is_failure() || is_wanted {
                names.sort();
                text += &format!("{RULE}\n{heading} Tests ({}):\n  {}\n\n", names.len(), names.join("\n  "));
            }
        }
        text += &format!("\nTesting Time: {:.2}s\n\nTotal Discovered Tests: {discovered}\n", time.as_secs_f64());
        counts.retain(|&(_, count)| count > 0);
        let width = counts.iter().map(|(heading, _)| heading.len()).max().unwrap_or(0);
        let digits = discovered.to_string().len();
        for (heading, count) in counts {
            text +=
                &format!("  {heading:width$}: {count:digits$} ({:.2}%)\n", 100.0 * count as f64 / discovered as f64);
        }
        self.print(&text);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn report(flags: &[&str], terminal: bool) -> (u8, String) {
        let folder = tempfile::tempdir().unwrap();
        let files = [("lit.toml", "name = 'S'"), ("good.test", "RUN: echo quiet"), ("bad.test", "RUN: not echo loud")];
        for (name, text) in files {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        let args = flags.iter().copied().chain(["-j1", folder.path().to_str().unwrap()]);
        let command: Command = arguments::parse(Command::command(), args).unwrap();
        let mut out = Vec::new();
        (command.run(&Tools::default(), &mut out, terminal).unwrap(), String::from_utf8(out).unwrap())
    }

    #[test]
    fn lists_tests_and_sums_up() {
        let (status, text) = report(&["-v"], false);
        assert_eq!(status, 1);
        let checks = "
            CHECK: -- Testing: 2 tests, 1 workers --
            CHECK-NEXT: FAIL: S :: bad.test (1 of 2)
            CHECK: # | loud
            CHECK-NEXT: # error: exit status: 0, under `not`
            CHECK-NEXT: bad.test:1:1: error:
            CHECK: PASS: S :: good.test (2 of 2)
            CHECK: Failed Tests (1):
            CHECK-NEXT: S :: bad.test
            CHECK: Total Discovered Tests: 2
            CHECK-NEXT: Passed: 1 (50.00%)
            CHECK-NEXT: Failed: 1 (50.00%)";
        crate::FileCheck::with_flags(["--implicit-check-not=quiet"]).unwrap().check(checks, text).unwrap();
    }

    #[test]
    fn can_stop_early_or_only_list() {
        let (status, text) = report(&["--max-failures=1"], false);
        assert!(status == 1 && text.contains("Skipped: 1") && !text.contains("good.test"), "{text}");
        assert_eq!(report(&["--show-tests"], false), (0, "S :: bad.test\nS :: good.test\n".into()));
    }

    #[test]
    fn lists_other_verdicts_on_request() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a.test"), "REQUIRES: missing\nRUN: true").unwrap();
        std::fs::write(folder.path().join("b.test"), "XFAIL: *\nRUN: false").unwrap();
        for (flag, shown, hidden) in [("--show-unsupported", "a.test", "b.test"), ("--show-xfail", "b.test", "a.test")]
        {
            let args = ["-q", flag, folder.path().to_str().unwrap()];
            let (command, mut out): (Command, _) = (arguments::parse(Command::command(), args).unwrap(), Vec::new());
            assert_eq!(command.run(&Tools::default(), &mut out, false), Ok(0));
            let text = String::from_utf8(out).unwrap();
            assert!(text.contains(shown) && !text.contains(hidden), "{text}");
        }
    }

    #[test]
    fn a_terminal_gets_progress_instead_of_passes() {
        let (status, text) = report(&["--filter", "GOOD"], true);
        assert_eq!(status, 0);
        assert!(text.contains("=] 1 of 1") && text.contains("Excluded: 1") && !text.contains("PASS"), "{text}");
    }
}
