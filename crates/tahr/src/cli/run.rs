//! `tahr run`.

use clap::Args;
use tahr::cpu::{Jit, Returned, RunError};
use tahr::mg::Purpose;

use super::compile::Common;
use super::{ERROR, Outcome, WRONG_CALL, complain, files};

/// The stack of a program under `tahr run`. Only the pages that it touches take memory.
const PROGRAM_STACK: usize = 1 << 30;

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    common: Common,
    /// Runs the program as it is written in the reference interpreter, which reports undefined behaviour
    #[arg(long, conflicts_with_all = ["shared_libs", "check_passes", "arey_trace"])]
    interpret: bool,
    /// Accepted as mlir-runner takes it; the entry's own type decides
    #[arg(long, value_name = "TYPE", hide = true)]
    entry_point_result: Option<String>,
}

impl Run {
    /// Gives the program's exit status.
    pub fn run(self) -> Outcome<u8> {
        let common = &self.common;
        if self.interpret {
            let program = common.read(Purpose::Program)?;
            return super::interpret::run(&program.input, &program.module, &common.entry);
        }
        if !common.machine().is_host() {
            return Err(complain(WRONG_CALL, "this machine cannot run code for that triple; use 'tahr build'"));
        }
        let threads = common.threads.unwrap_or_else(tahr_runtime::default_threads);
        let program = common.lowered(Purpose::Program, threads.get() > 1)?;
        let jit = program.check(Jit::compile(&program.module, &common.back_end_options()))?;
        // As under its own executable, a program that prints for ever ends when its reader does.
        // SAFETY: the default action has no handler that could be unsound.
        unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) };
        // SAFETY: running the user's program in this process is what the command is for.
        let run = || unsafe { jit.run_entry(&common.entry) };
        let result = std::thread::scope(|scope| {
            match std::thread::Builder::new().stack_size(PROGRAM_STACK).spawn_scoped(scope, run) {
                Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                Err(_) => run(),
            }
        });
        files::written(tahr_runtime::flush_stdout())?;
        match result {
            Ok(Returned::Nothing) => Ok(0),
            Ok(Returned::I32(status)) => Ok(status as u8),
            Ok(other) => files::to_stdout(format!("{other}\n").as_bytes()).map(|()| 0),
            Err(RunError::Entry(error)) => program.check(Err(error.into())),
            Err(RunError::Check(failure)) => failure.exit(),
            Err(other) => Err(complain(ERROR, other)),
        }
    }
}
