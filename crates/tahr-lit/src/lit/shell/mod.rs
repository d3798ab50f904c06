//! The shell that runs `RUN:` lines.
//!
//! The commands of a pipeline run at once, joined by real pipes; built-in ones get a thread. Whatever is not piped or
//! redirected goes to an unnamed temporary file, so that nothing blocks on a full pipe while the shell waits.

mod glob;
mod syntax;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt::Write as _;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
#[cfg(unix)]
use std::os::fd::OwnedFd as Handle;
#[cfg(windows)]
use std::os::windows::io::OwnedHandle as Handle;
use std::path::{Path, PathBuf};
use std::process::{self, Child};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::Tools;
use crate::filecheck::{Call, Surroundings};
pub(super) use syntax::parse;
use syntax::{Command, List, Target, When};

/// How much of a command's output enters the log.
const MAX_LOGGED_BYTES: u64 = 1 << 16;
const LONGEST_POLL: Duration = Duration::from_millis(10);

type Environment = BTreeMap<OsString, OsString>;

/// What ends a test at once, whatever `not` or `||` surrounds it.
pub(super) enum Stop {
    TimedOut,
    Error(String),
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Error(error.to_string())
    }
}

pub(super) struct Shell<'a> {
    folder: PathBuf,
    environment: Environment,
    tools: &'a Tools,
    deadline: Option<Instant>,
    pub log: String,
    /// If set, a failed call of the built-in FileCheck is put here and counts as a success.
    pub failed_checks: Option<&'a mut Vec<Call>>,
}

/// A command with its `not` and `env` wrappers taken off.
struct Invocation {
    words: Vec<String>,
    /// For each `not` from the outside in, whether it has `--crash`.
    nots: Vec<bool>,
    environment: Environment,
}

enum Job {
    Process(Child),
    Builtin(JoinHandle<(u8, Option<Call>)>),
}

/// A started command. Dropping it ends its process.
struct Stage {
    job: Option<Job>,
    invocation: Invocation,
    output: File,
}

impl Drop for Stage {
    fn drop(&mut self) {
        if let Some(Job::Process(child)) = &mut self.job {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}

impl<'a> Shell<'a> {
    pub fn new(folder: &Path, variables: &[(String, String)], tools: &'a Tools, timeout: Duration) -> Self {
        let mut environment: Environment = std::env::vars_os().collect();
        environment.extend(variables.iter().map(|(name, value)| (name.into(), value.into())));
        // Lets a script that a test starts find the tools too.
        let path = environment.entry("PATH".into()).or_default();
        let tool_folders = tools.0.values().filter_map(|tool| tool.parent()).map(PathBuf::from);
        if let Ok(joined) = std::env::join_paths(tool_folders.chain(std::env::split_paths(path))) {
            *path = joined;
        }
        let deadline = Instant::now().checked_add(timeout).filter(|_| !timeout.is_zero());
        Self { folder: folder.into(), environment, tools, deadline, log: String::new(), failed_checks: None }
    }

    /// Gives whether the list succeeded.
    pub fn run(&mut self, list: &List) -> Result<bool, Stop> {
        let mut succeeded = true;
        for (when, pipeline) in list {
            if *when == When::Always || succeeded == (*when == When::OnSuccess) {
                succeeded = self.pipeline(pipeline)?;
            }
        }
        Ok(succeeded)
    }

    fn pipeline(&mut self, commands: &[Command]) -> Result<bool, Stop> {
        let mut stages = Vec::new();
        let mut input = pipe()?.0;
        for (index, command) in commands.iter().enumerate() {
            let invocation = self.unwrap(command)?;
            if let "cd" | "export" = &*invocation.words[0] {
                if commands.len() > 1 || !invocation.nots.is_empty() {
                    return Err(Stop::Error(format!("`{}` must be a command of its own", invocation.words[0])));
                }
                return self.change_state(&invocation.words).map(|()| true).map_err(Stop::Error);
            }
            let output = tempfile::tempfile()?;
            let (next_input, piped) = pipe()?;
            let stdout = if index + 1 < commands.len() { piped } else { output.try_clone()? };
            let mut streams = [input, stdout, output.try_clone()?];
            for (stream, target) in &command.redirections {
                streams[*stream] = self.open(target, &streams)?;
            }
            stages.push(Stage { job: Some(self.start(&invocation, streams)?), invocation, output });
            input = next_input;
        }
        let (mut succeeded, mut stop) = (true, None);
        for stage in &mut stages {
            let _ = writeln!(self.log, "# executed command: {}", stage.invocation.words.join(" "));
            let result = self.wait(stage);
            self.log_output(&mut stage.output)?;
            match result {
                Ok(Ok(())) => {}
                Ok(Err(reason)) => {
                    let _ = writeln!(self.log, "# error: {reason}");
                    succeeded = false;
                }
                Err(error) => stop = Some(error),
            }
        }
        stop.map_or(Ok(succeeded), Err)
    }

    fn unwrap(&self, command: &Command) -> Result<Invocation, Stop> {
        let mut words = command.words.iter().flat_map(|word| glob::expand(word, &self.folder)).peekable();
        let (mut nots, mut environment) = (Vec::new(), self.environment.clone());
        while let Some(wrapper) = words.next_if(|word| word == "not" || word == "env") {
            if wrapper == "not" {
                nots.push(words.next_if_eq("--crash").is_some());
                continue;
            }
            while let Some(word) = words.next_if(|word| word == "-u" || word == "-i" || word.contains('=')) {
                match word.split_once('=') {
                    Some((name, value)) => drop(environment.insert(name.into(), value.into())),
                    None if word == "-i" => environment.clear(),
                    None => drop(environment.remove(&OsString::from(words.next().unwrap_or_default()))),
                }
            }
        }
        if words.peek().is_none() {
            return Err(Stop::Error("`not` and `env` need a command".into()));
        }
        Ok(Invocation { words: words.collect(), nots, environment })
    }

    fn change_state(&mut self, words: &[String]) -> Result<(), String> {
        match (&*words[0], &words[1..]) {
            ("cd", [name]) if self.folder.join(name).is_dir() => self.folder.push(name),
            ("cd", [name]) => return Err(format!("cd: `{name}` is not a folder")),
            ("export", [word]) => {
                let (name, value) = word.split_once('=').ok_or("export: expected `NAME=VALUE`")?;
                self.environment.insert(name.into(), value.into());
            }
            (name, _) => return Err(format!("`{name}` takes one argument")),
        }
        Ok(())
    }

    fn open(&self, target: &Target, streams: &[File; 3]) -> Result<File, Stop> {
        let mut options = File::options();
        let (name, options) = match target {
            Target::Stdout => return Ok(streams[1].try_clone()?),
            Target::Read(name) => (name, options.read(true)),
            Target::Write(name) => (name, options.write(true).create(true).truncate(true)),
            Target::Append(name) => (name, options.append(true).create(true)),
        };
        options.open(self.folder.join(name)).map_err(|error| Stop::Error(format!("cannot open `{name}`: {error}")))
    }

    fn start(&self, invocation: &Invocation, [mut stdin, mut stdout, mut stderr]: [File; 3]) -> Result<Job, Stop> {
        let (name, args) = (&*invocation.words[0], invocation.words[1..].to_vec());
        let folder = self.folder.clone();
        let program = match (self.tools.0.get(name), name) {
            (Some(tool), _) => tool.clone(),
            (None, "FileCheck") => {
                return builtin(move || {
                    let (stdin, stdout, stderr) = (&mut stdin, &mut stdout, &mut stderr);
                    Surroundings { folder: &folder, stdin, stdout, stderr }.filecheck(args)
                });
            }
            (None, "echo") => {
                return builtin(move || match stdout.write_all(echo(&args).as_bytes()) {
                    Err(error) if error.kind() != io::ErrorKind::BrokenPipe => (1, None),
                    _ => (0, None),
                });
            }
            (None, ":") => return builtin(|| (0, None)),
            (None, _) if name.contains(std::path::is_separator) => folder.join(name),
            (None, _) => name.into(),
        };
        let mut command = process::Command::new(program);
        command.args(args).current_dir(folder).env_clear().envs(&invocation.environment);
        let child = command.stdin(stdin).stdout(stdout).stderr(stderr).spawn();
        child.map(Job::Process).map_err(|error| Stop::Error(format!("cannot start `{name}`: {error}")))
    }

    /// Waits for a command. The inner error says why it counts as failed.
    fn wait(&mut self, stage: &mut Stage) -> Result<Result<(), String>, Stop> {
        let mut pause = Duration::from_micros(100);
        let (mut code, mut ending) = loop {
            if let Some(Job::Process(child)) = &mut stage.job
                && let Some(status) = child.try_wait()?
            {
                break (status.code(), status.to_string());
            }
            let is_finished = |job: &mut Job| matches!(job, Job::Builtin(thread) if thread.is_finished());
            if let Some(Job::Builtin(thread)) = stage.job.take_if(is_finished) {
                let (mut status, call) =
                    thread.join().map_err(|_| Stop::Error("a built-in command panicked".into()))?;
                if let (Some(failed), Some(call), 1.., []) =
                    (&mut self.failed_checks, call, status, &*stage.invocation.nots)
                {
                    failed.push(call);
                    status = 0;
                }
                break (Some(status.into()), format!("exit status: {status}"));
            }
            if self.deadline.is_some_and(|deadline| Instant::now() > deadline) {
                return Err(Stop::TimedOut);
            }
            thread::sleep(pause);
            pause = LONGEST_POLL.min(pause * 2);
        };
        for &wants_crash in stage.invocation.nots.iter().rev() {
            // A crash is never the failure that a plain `not` asks for.
            let satisfied = if wants_crash { code.is_none() } else { code.is_some_and(|code| code != 0) };
            code = Some((!satisfied).into());
            ending += if wants_crash { ", under `not --crash`" } else { ", under `not`" };
        }
        Ok(if code == Some(0) { Ok(()) } else { Err(ending) })
    }

    fn log_output(&mut self, output: &mut File) -> io::Result<()> {
        let mut text = Vec::new();
        output.rewind()?;
        output.take(MAX_LOGGED_BYTES).read_to_end(&mut text)?;
        for line in String::from_utf8_lossy(&text).lines() {
            let _ = writeln!(self.log, "# | {line}");
        }
        if output.metadata()?.len() > MAX_LOGGED_BYTES {
            self.log += "# (the rest of the output is left out)\n";
        }
        Ok(())
    }
}

fn builtin(body: impl FnOnce() -> (u8, Option<Call>) + Send + 'static) -> Result<Job, Stop> {
    Ok(Job::Builtin(thread::Builder::new().spawn(body)?))
}

/// A pipe's reading and writing ends.
fn pipe() -> io::Result<(File, File)> {
    let (reader, writer) = io::pipe()?;
    Ok((Handle::from(reader).into(), Handle::from(writer).into()))
}

fn echo(args: &[String]) -> String {
    let (flags, words) = args.split_at(args.iter().take_while(|arg| *arg == "-n" || *arg == "-e").count());
    let mut text = words.join(" ");
    if flags.iter().any(|flag| flag == "-e") {
        let unescape = |part: &str| part.replace("\\n", "\n").replace("\\t", "\t").replace("\\r", "\r");
        text = text.split("\\\\").map(unescape).collect::<Vec<_>>().join("\\");
    }
    if flags.iter().any(|flag| flag == "-n") { text } else { text + "\n" }
}
