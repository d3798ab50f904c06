//! Running the test of `tahr reduce`, so that none of its processes outlives it.

use std::fs::{self, File};
use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicI32, Ordering};
use std::time::{Duration, Instant};

use tempfile::TempDir;

/// The signal that has asked this process to end, or 0.
static SIGNAL: AtomicI32 = AtomicI32::new(0);

extern "C" fn note_signal(signal: i32) {
    SIGNAL.store(signal, Ordering::Relaxed);
}

pub enum Ending {
    Exited(ExitStatus),
    TimedOut,
    /// This process got a signal, with this number.
    Interrupted(u8),
}

pub struct TestCommand {
    script: String,
    folder: TempDir,
    candidate: PathBuf,
    pub time_limit: Option<Duration>,
}

impl TestCommand {
    /// `file_name` is what each candidate is called.
    pub fn new(command: &str, file_name: &std::ffi::OsStr) -> io::Result<Self> {
        let names_file = ["{}", "$1", "${1}", "$@"].iter().any(|mark| command.contains(mark));
        let script =
            if names_file { command.replace("{}", "\"$1\"") } else { format!("{} \"$1\"", command.trim_end()) };
        let folder = tempfile::tempdir()?;
        fs::create_dir(folder.path().join("candidate"))?;
        let candidate = std::path::absolute(folder.path().join("candidate").join(file_name))?;
        // A test has a process group of its own, which the terminal's signals do not reach.
        for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
            // SAFETY: the handler only stores to an atomic, and SIG_IGN is no handler.
            unsafe {
                if libc::signal(signal, note_signal as *const () as libc::sighandler_t) == libc::SIG_IGN {
                    libc::signal(signal, libc::SIG_IGN);
                }
            }
        }
        Ok(Self { script, folder, candidate, time_limit: None })
    }

    /// Runs the test on a file that holds `text`. What it prints goes to `log`, if there is one.
    pub fn run(&self, text: &str, log: Option<&File>) -> io::Result<Ending> {
        fs::write(&self.candidate, text)?;
        // Each run of a broken compiler would else leave a reproducer behind.
        let scratch = tempfile::tempdir_in(self.folder.path())?;
        let output = || log.map_or_else(|| File::options().write(true).open("/dev/null"), File::try_clone);
        let mut command = Command::new("sh");
        command.args(["-c", &self.script, "sh"]).arg(&self.candidate).env("TMPDIR", scratch.path()).process_group(0);
        let mut child = command.stdin(std::process::Stdio::null()).stdout(output()?).stderr(output()?).spawn()?;
        let start = Instant::now();
        let ending = loop {
            if let signal @ 1.. = SIGNAL.load(Ordering::Relaxed) {
                break Ending::Interrupted(signal as u8);
            } else if let Some(status) = child.try_wait()? {
                break Ending::Exited(status);
            } else if self.time_limit.is_some_and(|limit| start.elapsed() > limit) {
                break Ending::TimedOut;
            }
            std::thread::sleep((start.elapsed() / 20).clamp(Duration::from_micros(200), Duration::from_millis(20)));
        };
        // SAFETY: it takes no pointer. The group is the test's own, whose number stays taken while it has a member.
        unsafe { libc::killpg(child.id() as libc::pid_t, libc::SIGKILL) };
        child.wait()?;
        Ok(ending)
    }
}
