//! `tahr reduce`.

use std::io::{self, IsTerminal, Read, Seek};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::Args;
use tahr::ir::{Location, Module};
use tahr::mg::{self, Purpose};
use tahr::reduce::{Verdict, reduce, reduce_lines};

use super::files::{self, Input};
use super::test_command::{Ending, TestCommand};
use super::{ERROR, Outcome, complain, tool};

/// How much of a test's output is shown when it rejects the input.
const SHOWN_OUTPUT: u64 = 2000;

#[derive(Args)]
pub struct Reduce {
    /// The program, in MLIR or in Mountain Goat (`.mg`); `-` is MLIR on standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// A shell command that exits with 0 while the fault shows. It gets the file for `{}` or `$1`, or else at its end
    #[arg(long, value_name = "CMD", allow_hyphen_values = true)]
    test: String,
    /// Where to keep the smallest program so far; `-` is standard output [default: NAME.reduced.mlir beside FILE]
    #[arg(short, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The time after which a test counts as not showing the fault [default: 10 times the first run, and at least 2]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Keeps what unknown dialects define
    #[arg(long)]
    allow_unregistered_dialect: bool,
    /// Drops whole lines and keeps nothing valid, for faults in the parser or the verifier
    #[arg(long)]
    lines: bool,
}

fn seconds(number: &str) -> Result<Duration, &'static str> {
    let time = number.parse().ok().and_then(|number| Duration::try_from_secs_f64(number).ok());
    time.filter(|time| !time.is_zero()).ok_or("it must be a number above 0")
}

fn cannot_test(error: io::Error) -> u8 {
    complain(ERROR, format_args!("cannot run the test: {error}"))
}

impl Reduce {
    pub fn run(self) -> Outcome {
        let output = self.output.clone().unwrap_or_else(|| default_output(&self.file));
        files::check_distinct(&self.file, &output)?;
        let (input, mut context) = (Input::read(&self.file)?, tool().context());
        context.allow_unregistered = self.allow_unregistered_dialect;
        let module =
            (!self.lines && !input.is_mountain_goat()).then(|| Module::parse(&context, &input.text, &input.name));
        let module = module.transpose().map_err(|errors| {
            input.show(&errors.0);
            complain(ERROR, "only --lines can shrink a program that is not valid")
        })?;
        let name = self.file.file_name().filter(|_| self.file != *"-").unwrap_or("input.mlir".as_ref());
        let mut command = TestCommand::new(&self.test, name).map_err(cannot_test)?;
        command.time_limit = self.timeout;
        let mut session = Session::start(command, output, &input.text)?;
        let best = match module {
            Some(module) => {
                session
                    .require(&module.to_string(), "the program as Tahr prints it, with new names and no comments")?;
                reduce(&context, module, |_, text| session.judge(text)).to_string()
            }
            None => {
                // If the front end itself is at fault, the input says nothing about which programs it takes.
                let start = Location::file(&input.name, 1, 1);
                let is_valid = |text: &str| mg::translate(&context, text, start, Purpose::Module).is_ok();
                let stays_valid = !self.lines && is_valid(&input.text);
                reduce_lines(&input.text, |text| match stays_valid && !is_valid(text) {
                    true => Verdict::Boring,
                    false => session.judge(text),
                })
            }
        };
        session.finish(&best)
    }
}

fn default_output(file: &Path) -> PathBuf {
    let extension = file.extension().map_or("mlir".into(), |extension| extension.to_string_lossy());
    if file == "-" { file.into() } else { file.with_extension(format!("reduced.{extension}")) }
}

/// The tests of one search, and their progress.
struct Session {
    command: TestCommand,
    output: PathBuf,
    start: Instant,
    tests: usize,
    timeouts: usize,
    first_lines: usize,
    best_lines: usize,
    /// The exit status, once there is a reason to stop.
    stopped: Option<u8>,
}

impl Session {
    fn start(command: TestCommand, output: PathBuf, text: &str) -> Outcome<Self> {
        let (start, lines) = (Instant::now(), text.lines().count());
        let mut session = Self {
            command,
            output,
            start,
            tests: 0,
            timeouts: 0,
            first_lines: lines,
            best_lines: lines,
            stopped: None,
        };
        session.require(text, "the input")?;
        session.command.time_limit.get_or_insert((10 * start.elapsed()).max(Duration::from_secs(2)));
        session.keep(text).map(|()| session)
    }

    /// Stops with the test's own words unless it accepts `text`.
    fn require(&mut self, text: &str, what: &str) -> Outcome {
        let mut log = tempfile::tempfile().map_err(cannot_test)?;
        self.tests += 1;
        let why = match self.command.run(text, Some(&log)).map_err(cannot_test)? {
            Ending::Exited(status) if status.success() => return Ok(()),
            Ending::Exited(status) => format!("it ended with {status}"),
            Ending::TimedOut => "it ran out of time".into(),
            Ending::Interrupted(signal) => return Err(128 + signal),
        };
        let mut said = Vec::new();
        log.rewind().and_then(|()| log.take(SHOWN_OUTPUT).read_to_end(&mut said)).map_err(cannot_test)?;
        String::from_utf8_lossy(&said).lines().for_each(|line| files::to_stderr(&format!("| {line}\n")));
        Err(complain(ERROR, format_args!("the test must exit with 0 for {what}, but {why}")))
    }

    fn keep(&mut self, text: &str) -> Outcome {
        self.best_lines = text.lines().count();
        if self.output == *"-" { Ok(()) } else { files::write(&self.output, text.as_bytes()) }
    }

    fn judge(&mut self, text: &str) -> Verdict {
        let earlier_lines = self.best_lines;
        self.tests += 1;
        let verdict = self.command.run(text, None).map_err(cannot_test).and_then(|ending| match ending {
            Ending::Exited(status) if status.success() => self.keep(text).map(|()| Verdict::Interesting),
            Ending::Interrupted(signal) => Err(128 + signal),
            Ending::Exited(_) | Ending::TimedOut => {
                self.timeouts += usize::from(matches!(ending, Ending::TimedOut));
                Ok(Verdict::Boring)
            }
        });
        if io::stderr().is_terminal() {
            files::to_stderr(&format!("\r{}\x1b[K", self.progress()));
        } else if self.best_lines < earlier_lines {
            files::to_stderr(&format!("{}\n", self.progress()));
        }
        self.stopped = verdict.err();
        verdict.unwrap_or(Verdict::Stop)
    }

    fn progress(&self) -> String {
        let Self { first_lines, best_lines, tests, timeouts, .. } = self;
        let late = if *timeouts > 0 { format!(" ({timeouts} timed out)") } else { String::new() };
        format!("{first_lines} -> {best_lines} lines, {tests} tests{late}, {:.1} s", self.start.elapsed().as_secs_f64())
    }

    fn finish(mut self, best: &str) -> Outcome {
        if self.stopped == Some(ERROR) {
            return Err(ERROR);
        }
        self.best_lines = best.lines().count();
        let erase = if io::stderr().is_terminal() { "\r\x1b[K" } else { "" };
        let word = if self.stopped.is_some() { "stopped" } else { "done" };
        let place = if self.output == *"-" { String::new() } else { format!("; see '{}'", self.output.display()) };
        files::to_stderr(&format!("{erase}{word}: {}{place}\n", self.progress()));
        files::write(&self.output, best.as_bytes())?;
        self.stopped.map_or(Ok(()), Err)
    }
}
