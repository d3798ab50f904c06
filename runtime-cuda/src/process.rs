//! The runtime that the C functions share, and what they do when it fails.

use std::cell::RefCell;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use crate::device::{Backend, Error, Result};
use crate::runtime::{Module, Runtime};
use crate::stdio::CStdout;

/// The exit status of a failed run-time check.
const EXIT_STATUS: i32 = 134;

struct Process {
    wanted: Backend,
    /// Opened by the first call that needs it.
    runtime: Option<Runtime>,
}

static PROCESS: Mutex<Process> = Mutex::new(Process { wanted: Backend::Driver, runtime: None });
static FAILURE_HANDLER: OnceLock<unsafe fn(String) -> !> = OnceLock::new();

thread_local! {
    /// `file:line:column: ` of the op that the thread's calls come from, if the program has said.
    static LOCATION: RefCell<String> = const { RefCell::new(String::new()) };
}

/// Lets the messages of this thread's failures start with `place`. While the thread ends it does nothing.
pub(crate) fn set_location(place: &str) {
    let set = |location: &mut String| {
        place.clone_into(location);
        location.push_str(if place.is_empty() { "" } else { ": " });
    };
    LOCATION.try_with(|location| set(&mut location.borrow_mut())).ok();
}

fn process() -> MutexGuard<'static, Process> {
    PROCESS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Names the function that gets the message when a C function fails. Only the first call has an effect.
///
/// Without one, a failure flushes `stdout`, prints the message and exits with status 134. When the handler is called,
/// no frame of this crate owns a value or a lock, so it may jump out past them.
///
/// # Safety
///
/// `handler` must be safe to call from within any call of the C functions.
pub unsafe fn set_failure_handler(handler: unsafe fn(String) -> !) {
    FAILURE_HANDLER.get_or_init(|| handler);
}

fn exit(message: String) -> ! {
    CStdout.flush().ok();
    writeln!(std::io::stderr(), "{message}").ok();
    // SAFETY: `_exit` runs no exit handlers, so nothing calls into this crate again.
    unsafe { libc::_exit(EXIT_STATUS) }
}

/// Gives the result of `work`, or hands its failure to the handler. The caller must own no value with a destructor.
pub(crate) fn or_fail<T>(work: impl FnOnce() -> Result<T>) -> T {
    let message =
        match catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Error("a bug in the GPU runtime".into()))) {
            Ok(value) => return value,
            Err(Error(mut message)) => {
                message.insert_str(0, "error: ");
                message.insert_str(0, &LOCATION.try_with(RefCell::take).unwrap_or_default());
                message
            }
        };
    match FAILURE_HANDLER.get() {
        // SAFETY: whoever set the handler vouched for it, and the message moves out of this frame.
        Some(handler) => unsafe { handler(message) },
        None => exit(message),
    }
}

pub(crate) fn with_runtime<T>(work: impl FnOnce(&mut Runtime) -> Result<T>) -> Result<T> {
    let Process { wanted, runtime } = &mut *process();
    work(match runtime {
        Some(runtime) => runtime,
        None => runtime.insert(Runtime::open(overridden(*wanted))?),
    })
}

fn overridden(backend: Backend) -> Backend {
    let simulates = std::env::var_os("TAHR_CUDA_SIM").is_some_and(|value| !value.is_empty() && value != "0");
    if simulates { Backend::Simulator } else { backend }
}

/// Says what later calls are to use. A process can change its mind whenever no program holds a module.
pub(crate) fn choose(backend: Backend) -> Result<()> {
    let mut process = process();
    if let Some(runtime) = process.runtime.as_ref().filter(|runtime| runtime.backend() != overridden(backend)) {
        if runtime.has_modules() {
            return Err(Error("the GPU simulator and the CUDA driver cannot both be in use in one process".into()));
        }
        process.runtime = None;
    }
    process.wanted = backend;
    Ok(())
}

/// This runs while the process ends, when the driver may have gone, and after a load that failed. So it cannot fail.
pub(crate) fn unload(module: Module) {
    set_location("");
    catch_unwind(|| process().runtime.as_mut().map(|runtime| runtime.unload(module))).ok();
}
