//! lit: finds test files, and runs the commands written in them.

mod choice;
mod cli;
mod condition;
mod config;
mod harness;
mod script;
mod shell;
mod suite;
mod update;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

pub use cli::lit_main;
pub use harness::test_main;
pub use suite::{Suite, Test};

/// The programs under test, by the names that `RUN:` lines call them. Other commands are looked up in `PATH`.
#[derive(Clone, Debug, Default)]
pub struct Tools(BTreeMap<String, PathBuf>);

impl Tools {
    /// Makes the command `name` run the program at `path`. Naming `FileCheck` replaces the built-in one.
    #[must_use]
    pub fn with(mut self, name: impl Into<String>, path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        // Tests run in another folder.
        self.0.insert(name.into(), std::path::absolute(path).unwrap_or_else(|_| path.into()));
        self
    }
}

/// Why tests could not be found or configured. The message starts with the file at fault.
#[derive(Debug, thiserror::Error)]
#[error("{place}: error: {message}")]
pub struct SuiteError {
    place: String,
    message: String,
}

impl SuiteError {
    fn new(path: &Path, message: impl fmt::Display) -> Self {
        Self { place: path.display().to_string(), message: message.to_string() }
    }
}

/// How a test ended. It displays as lit's code, such as `XFAIL`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Status {
    /// `REQUIRES:` or `UNSUPPORTED:` ruled it out.
    Unsupported,
    /// Every command succeeded.
    Passed,
    /// Every command succeeded in one of the further tries that `ALLOW_RETRIES:` grants.
    PassedWithRetry,
    /// A command failed, as `XFAIL:` said.
    ExpectedlyFailed,
    /// The file is unreadable or malformed, or has no `RUN:` line.
    Unresolved,
    /// It ran past its time limit.
    TimedOut,
    /// A command failed.
    Failed,
    /// Every command succeeded, in spite of `XFAIL:`.
    UnexpectedlyPassed,
}

impl Status {
    /// Whether it makes the whole run fail.
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Unsupported | Self::Passed | Self::PassedWithRetry | Self::ExpectedlyFailed)
    }

    /// The code on a test's line, and the heading in the summary.
    fn labels(self) -> (&'static str, &'static str) {
        match self {
            Self::Unsupported => ("UNSUPPORTED", "Unsupported"),
            Self::Passed => ("PASS", "Passed"),
            Self::PassedWithRetry => ("FLAKYPASS", "Passed With Retry"),
            Self::ExpectedlyFailed => ("XFAIL", "Expectedly Failed"),
            Self::Unresolved => ("UNRESOLVED", "Unresolved"),
            Self::TimedOut => ("TIMEOUT", "Timed Out"),
            Self::Failed => ("FAIL", "Failed"),
            Self::UnexpectedlyPassed => ("XPASS", "Unexpectedly Passed"),
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.labels().0)
    }
}

/// The result of one test.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// How it ended.
    pub status: Status,
    /// The commands that ran with what they printed, or the reason why none did.
    pub log: String,
}
