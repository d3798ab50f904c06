//! The timers of `arey.start_timer` and `arey.stop_timer`.

use std::cell::RefCell;
use std::ffi::{CStr, c_char};
use std::time::Instant;

use crate::check::raise_message;
use crate::export::{Symbol, export};
use crate::stdio::Stream;

pub(crate) fn symbols() -> Vec<Symbol> {
    vec![
        export!("tahr_start_timer", fn(label: *const c_char) = start),
        export!("tahr_stop_timer", fn(label: *const c_char, place: *const c_char) = stop),
    ]
}

thread_local! {
    /// The label and the start of each timer that runs, the latest last.
    static RUNNING: RefCell<Vec<(String, Instant)>> = const { RefCell::new(Vec::new()) };
}

/// # Safety
///
/// `text` must end with a zero byte.
unsafe fn owned(text: *const c_char) -> String {
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}

/// # Safety
///
/// `label` must end with a zero byte.
unsafe fn start(label: *const c_char) {
    // SAFETY: the caller's promise.
    let label = unsafe { owned(label) };
    RUNNING.with_borrow_mut(|running| running.push((label, Instant::now())));
}

/// # Safety
///
/// Both texts must end with a zero byte, and the stack must allow a failed check.
unsafe fn stop(label: *const c_char, place: *const c_char) {
    let now = Instant::now();
    // SAFETY: the caller's promise.
    let (label, place) = unsafe { (owned(label), owned(place)) };
    if let Err(message) = report(now, label, place) {
        // SAFETY: the caller's promise; the message moves out of this frame, which owns nothing else.
        unsafe { raise_message(message) }
    }
}

fn report(now: Instant, label: String, place: String) -> Result<(), String> {
    let name = if label.is_empty() { "timer".to_owned() } else { format!("timer \"{label}\"") };
    let latest = RUNNING
        .with_borrow_mut(|running| running.iter().rposition(|timer| timer.0 == label).map(|at| running.remove(at)));
    let (_, start) = latest.ok_or_else(|| format!("{place}error: the {name} is stopped, but was not started"))?;
    // Where both streams go to one place, the time comes after what was printed before it.
    Stream::Output.flush();
    Stream::Error.write(format!("{place}{name}: {:.6} s\n", (now - start).as_secs_f64()));
    Ok(())
}
