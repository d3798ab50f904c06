//! Finds tests, and runs one.

use std::collections::HashSet;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::config::Config;
use super::script::Script;
use super::shell::{self, Shell, Stop};
use super::{Outcome, Status, SuiteError, Tools, update};
use crate::filecheck::Call;

/// The tests under some paths.
#[derive(Clone, Debug)]
pub struct Suite {
    tests: Vec<Test>,
}

impl Suite {
    /// Collects test files and searches folders, each under the nearest `lit.toml` at or above it and the
    /// `lit.local.toml` files on the way down from there.
    ///
    /// A missing path, a malformed `lit.toml` and a folder without tests are errors.
    pub fn discover(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self, SuiteError> {
        let mut tests = Vec::new();
        for given in paths {
            let given = given.as_ref();
            let path = given.canonicalize().map_err(|error| SuiteError::new(given, error))?;
            let folder = path.parent().filter(|_| !path.is_dir()).unwrap_or(&path);
            let config = Arc::new(Config::of_folder(folder)?);
            let before = tests.len();
            if path.is_dir() {
                search(&path, &config, &mut HashSet::new(), &mut tests)?;
            } else {
                tests.push(Test::new(path, &config));
            }
            if tests.len() == before {
                return Err(SuiteError::new(given, format!("no test files ({}) are here", config.suffixes.join(", "))));
            }
        }
        tests.sort_by(|a, b| a.path.cmp(&b.path));
        tests.dedup_by(|a, b| a.path == b.path);
        Ok(Self { tests })
    }

    /// The tests, in the order of their paths.
    pub fn tests(&self) -> &[Test] {
        &self.tests
    }
}

fn search(
    folder: &Path,
    config: &Arc<Config>,
    seen: &mut HashSet<PathBuf>,
    tests: &mut Vec<Test>,
) -> Result<(), SuiteError> {
    let unreadable = |error| SuiteError::new(folder, error);
    // Symbolic links may form a loop.
    if !seen.insert(folder.canonicalize().map_err(unreadable)?) {
        return Ok(());
    }
    for entry in fs::read_dir(folder).map_err(unreadable)? {
        let path = entry.map_err(unreadable)?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with('.') || name == "Output" || config.excludes.iter().any(|exclude| *exclude == name) {
            continue;
        }
        if Config::is_root(&path) {
            search(&path, &Arc::new(Config::load(&path)?), seen, tests)?;
        } else if path.is_dir() {
            search(&path, &config.inside(&path)?.map_or_else(|| config.clone(), Arc::new), seen, tests)?;
        } else if config.suffixes.iter().any(|suffix| name.ends_with(suffix)) {
            tests.push(Test::new(path, config));
        }
    }
    Ok(())
}

/// One test file.
#[derive(Clone, Debug)]
pub struct Test {
    name: String,
    path: PathBuf,
    config: Arc<Config>,
}

/// What the command line may change about a run.
#[derive(Default)]
pub(super) struct Overrides {
    pub timeout: Option<Duration>,
    /// Where scratch folders are made and left, instead of being removed.
    pub keep_in: Option<PathBuf>,
}

impl Test {
    fn new(path: PathBuf, config: &Arc<Config>) -> Self {
        let name = path.strip_prefix(&config.root).unwrap_or(&path).to_string_lossy();
        Self { name: name.replace(std::path::MAIN_SEPARATOR, "/"), path, config: config.clone() }
    }

    /// Its path below the root of its suite, with `/` between the parts.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its absolute path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Runs its commands in a fresh temporary folder.
    pub fn run(&self, tools: &Tools) -> Outcome {
        self.run_with(tools, &Overrides::default())
    }

    pub(super) fn full_name(&self) -> String {
        format!("{} :: {}", self.config.name, self.name)
    }

    /// Whether the file rules itself out, which is known without running it.
    pub(super) fn is_unsupported(&self) -> bool {
        self.script(Path::new("")).is_ok_and(|script| script.unsupported.is_some())
    }

    fn script(&self, scratch: &Path) -> Result<Script, String> {
        let text = fs::read(&self.path).map_err(|error| format!("{}\n", SuiteError::new(&self.path, error)))?;
        let script = Script::parse(&String::from_utf8_lossy(&text), &self.config, &self.path, scratch);
        script.map_err(|(line, message)| self.error(line, &message))
    }

    fn error(&self, line: usize, message: &str) -> String {
        format!("{}:{line}:1: error: {message}\n", self.path.display())
    }

    pub(super) fn run_with(&self, tools: &Tools, overrides: &Overrides) -> Outcome {
        let attempt =
            || self.execute(tools, overrides, None).unwrap_or_else(|log| Outcome { status: Status::Unresolved, log });
        let mut outcome = attempt();
        if outcome.status != Status::Failed {
            return outcome;
        }
        for _ in 0..self.script(Path::new("")).ok().and_then(|script| script.retries).unwrap_or(0) {
            outcome = attempt();
            match outcome.status {
                Status::Failed => {}
                Status::Passed => return Outcome { status: Status::PassedWithRetry, ..outcome },
                _ => break,
            }
        }
        outcome
    }

    /// Runs the test and, if it fails, rewrites its checks. The new text stays only if the test then passes.
    pub(super) fn update(&self, tools: &Tools, overrides: &Overrides) -> (Outcome, bool) {
        let mut outcome = self.run_with(tools, overrides);
        if outcome.status != Status::Failed {
            return (outcome, false);
        }
        match self.rewrite(tools, overrides) {
            Ok(passed) => return (passed, true),
            Err(reason) => outcome.log += &format!("not updated: {}\n", reason.trim_end()),
        }
        (outcome, false)
    }

    fn rewrite(&self, tools: &Tools, overrides: &Overrides) -> Result<Outcome, String> {
        let mut calls = Vec::new();
        if self.execute(tools, overrides, Some(&mut calls))?.status != Status::Passed {
            return Err("a command other than FileCheck fails".into());
        }
        calls.retain(|call| call.check_file == self.path);
        let old = fs::read_to_string(&self.path).map_err(|error| error.to_string())?;
        let write = |text: &str| fs::write(&self.path, text).map_err(|error| error.to_string());
        write(&update::regenerate(&old, &calls)?)?;
        let outcome = self.run_with(tools, overrides);
        if outcome.status == Status::Passed {
            return Ok(outcome);
        }
        write(&old)?;
        Err(format!("the test fails with new checks too:\n{}", outcome.log))
    }

    /// With `failed_checks`, a failure of the built-in FileCheck is put there instead of ending the test.
    fn execute(
        &self,
        tools: &Tools,
        overrides: &Overrides,
        failed_checks: Option<&mut Vec<Call>>,
    ) -> Result<Outcome, String> {
        let no_folder = |error| format!("error: cannot make a scratch folder: {error}\n");
        let file_name = self.path.file_name().unwrap_or_default().to_string_lossy();
        let parent = overrides.keep_in.clone().unwrap_or_else(std::env::temp_dir);
        let folder = fs::create_dir_all(&parent).and_then(|()| {
            let mut builder = tempfile::Builder::new();
            builder.prefix("lit-").disable_cleanup(overrides.keep_in.is_some()).tempdir_in(parent.canonicalize()?)
        });
        let folder = folder.map_err(no_folder)?;
        let output = folder.path().join("Output");
        fs::create_dir(&output).map_err(no_folder)?;

        let script = self.script(&output.join(format!("{file_name}.tmp")))?;
        if let Some(log) = script.unsupported {
            return Ok(Outcome { status: Status::Unsupported, log });
        }
        let parse = |(line, text): &(usize, String)| shell::parse(text).map_err(|message| self.error(*line, &message));
        let lists = script.commands.iter().map(parse).collect::<Result<Vec<_>, _>>()?;
        let timeout = overrides.timeout.unwrap_or(self.config.timeout);
        let mut shell = Shell::new(folder.path(), &self.config.environment, tools, timeout);
        shell.failed_checks = failed_checks;
        let mut status = Status::Passed;
        for ((line, text), list) in script.commands.iter().zip(&lists) {
            let _ = writeln!(shell.log, "# RUN: at line {line}\n{text}");
            let (failure, message) = match shell.run(list) {
                Ok(true) => continue,
                Ok(false) => (Status::Failed, "this command failed".into()),
                Err(Stop::Error(message)) => (Status::Failed, message),
                Err(Stop::TimedOut) => (Status::TimedOut, format!("the test ran past its limit of {timeout:?}")),
            };
            shell.log += &self.error(*line, &message);
            status = failure;
            break;
        }
        let status = match status {
            Status::Passed if script.expects_failure => Status::UnexpectedlyPassed,
            Status::Failed if script.expects_failure => Status::ExpectedlyFailed,
            status => status,
        };
        Ok(Outcome { status, log: shell.log })
    }
}
