//! Failed run-time checks, and the guards that catch them.
//!
//! Compiled code has no unwind tables and no error paths, so a check that passes costs one branch.
//! One that fails jumps straight back to the innermost guard of its thread, as `longjmp` would.

mod jump;

use std::cell::Cell;
use std::ffi::{CStr, c_char};
use std::sync::Mutex;
use std::{fmt, ptr};

use crate::export::{Symbol, export};
use crate::stdio::Stream;

pub(crate) fn symbols() -> Vec<Symbol> {
    vec![
        export!("tahr_check_failed", fn(message: *const c_char) -> ! = check_failed),
        export!(
            "tahr_check_failed_values",
            fn(format: *const c_char, first: i64, second: i64) -> ! = check_failed_values
        ),
    ]
}

/// A run-time check that failed in compiled code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CheckFailure {
    message: String,
}

impl CheckFailure {
    /// The exit status of a process that a failed check ends.
    pub const EXIT_STATUS: u8 = 134;

    /// The whole message, from `file:line:column: error: ` on.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Ends the process as a built executable does: flushes the program's output, prints the
    /// message on standard error, and exits with [`Self::EXIT_STATUS`].
    pub fn exit(&self) -> ! {
        // If several threads fail at once, only the first reports.
        static REPORTING: Mutex<()> = Mutex::new(());
        let _reporting = REPORTING.lock();
        Stream::Output.flush();
        Stream::Error.write(format!("{self}\n"));
        Stream::Error.flush();
        // SAFETY: `_exit` runs no exit handlers, so threads that still run cannot race with them.
        unsafe { libc::_exit(Self::EXIT_STATUS.into()) }
    }
}

impl fmt::Display for CheckFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for CheckFailure {}

/// The state of one running call of [`guard`].
#[derive(Default)]
struct Guard {
    stack_pointer: Cell<usize>,
    failure: Cell<Option<CheckFailure>>,
}

thread_local! {
    static INNERMOST: Cell<*const Guard> = const { Cell::new(ptr::null()) };
}

/// Calls `function(argument)`, and returns the run-time check that fails inside it, if any.
///
/// Guards nest, and each thread has its own. What the interrupted code had allocated is leaked.
///
/// ```
/// unsafe extern "C" {
///     fn tahr_check_failed(message: *const std::ffi::c_char) -> !;
/// }
/// unsafe extern "C" fn compiled(_: *mut u8) {
///     unsafe { tahr_check_failed(c"a.mlir:3:5: error: division by zero".as_ptr()) }
/// }
///
/// let result = unsafe { tahr_runtime::guard(compiled, std::ptr::null_mut()) };
/// assert_eq!(result.unwrap_err().message(), "a.mlir:3:5: error: division by zero");
/// ```
///
/// # Safety
///
/// `function` must be safe to call with `argument`, and must end by returning or by failing a
/// check. A failure discards the frames from `function` on without unwinding, so none of them may
/// own a value with a destructor or be inside `catch_unwind`. A Rust function that compiled code
/// calls therefore needs a guard of its own around any compiled code that it calls in turn.
pub unsafe fn guard(function: unsafe extern "C" fn(*mut u8), argument: *mut u8) -> Result<(), CheckFailure> {
    crate::gpu::route_failures();
    // SAFETY: the caller's promise.
    unsafe { catch(function, argument) }
}

/// [`guard`] for the runtime's own use, which does not draw the GPU's functions into an executable.
///
/// # Safety
///
/// As for [`guard`].
pub(crate) unsafe fn catch(function: unsafe extern "C" fn(*mut u8), argument: *mut u8) -> Result<(), CheckFailure> {
    let guard = Guard::default();
    let outer = INNERMOST.replace(&guard);
    // SAFETY: the caller vouches for the function, and `guard` outlives the call.
    unsafe { jump::enter(argument, function, guard.stack_pointer.as_ptr()) };
    INNERMOST.set(outer);
    guard.failure.take().map_or(Ok(()), Err)
}

/// Hands `failure` to the thread's innermost guard, or ends the process if there is none.
///
/// # Safety
///
/// No frame between here and that guard may own a value with a destructor.
pub(crate) unsafe fn raise(failure: CheckFailure) -> ! {
    // SAFETY: a guard is in `INNERMOST` only while its frame is live.
    let Some(guard) = (unsafe { INNERMOST.get().as_ref() }) else { failure.exit() };
    guard.failure.set(Some(failure));
    // SAFETY: the guard's call of `enter` has not returned, and this frame owns nothing any more.
    unsafe { jump::leave(guard.stack_pointer.get()) }
}

/// # Safety
///
/// `message` must end with a zero byte, and the stack must be as [`raise`] asks.
unsafe fn check_failed(message: *const c_char) -> ! {
    // SAFETY: the caller's promise.
    let message = unsafe { CStr::from_ptr(message) }.to_string_lossy().into_owned();
    // SAFETY: the caller's promise; the message moves out of this frame.
    unsafe { raise(CheckFailure { message }) }
}

/// # Safety
///
/// As for [`check_failed`].
unsafe fn check_failed_values(format: *const c_char, first: i64, second: i64) -> ! {
    // SAFETY: the caller's promise.
    let message = fill_in(&unsafe { CStr::from_ptr(format) }.to_string_lossy(), [first, second]);
    // SAFETY: the caller's promise; the message moves out of this frame.
    unsafe { raise(CheckFailure { message }) }
}

/// # Safety
///
/// As for [`raise`].
pub(crate) unsafe fn raise_message(message: String) -> ! {
    // SAFETY: the caller's promise; the message moves out of this frame.
    unsafe { raise(CheckFailure { message }) }
}

/// Puts the values in place of the first `{}`s. `{{` and `}}` stand for single braces.
fn fill_in(format: &str, values: [i64; 2]) -> String {
    let mut message = String::new();
    let mut values = values.iter();
    let mut characters = format.chars().peekable();
    while let Some(character) = characters.next() {
        match (character, characters.peek()) {
            ('{', Some('}')) if let Some(value) = values.next() => {
                characters.next();
                message += &value.to_string();
            }
            ('{', Some('{')) | ('}', Some('}')) => message.extend(characters.next()),
            _ => message.push(character),
        }
    }
    message
}
