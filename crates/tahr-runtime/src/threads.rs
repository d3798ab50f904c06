//! Runs the shares of a parallel loop on several threads.

mod job;
mod pool;
mod signal;

use std::num::NonZeroUsize;
use std::sync::OnceLock;

use crate::check;
use crate::export::{Symbol, export};

/// A request for more threads gets this many.
const MOST_THREADS: usize = 1024;

/// Compiled code that runs the shares from `first` up to `end`, in order.
type Body = unsafe extern "C" fn(captures: *mut u8, first: u64, end: u64);

pub(crate) fn symbols() -> Vec<Symbol> {
    vec![export!("tahr_run_shares", fn(body: Body, captures: *mut u8, shares: u64, threads: u64) = run_shares)]
}

/// How many threads a parallel loop runs on, unless it was compiled for a number: `TAHR_NUM_THREADS` if that is a
/// positive number, and else one for each core that the process may use. It is decided once.
pub fn default_threads() -> NonZeroUsize {
    static COUNT: OnceLock<NonZeroUsize> = OnceLock::new();
    *COUNT.get_or_init(|| {
        let asked = std::env::var("TAHR_NUM_THREADS").ok().and_then(|text| text.trim().parse().ok());
        asked.or_else(|| std::thread::available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN)
    })
}

/// `threads` is 0 for [`default_threads`].
///
/// # Safety
///
/// `body` must be safe to call with `captures` for different shares at once, and the stack must be as
/// [`check::raise`] asks.
unsafe fn run_shares(body: Body, captures: *mut u8, shares: u64, threads: u64) {
    let threads = if threads == 0 { default_threads().get() as u64 } else { threads };
    let threads = threads.min(shares).min(MOST_THREADS as u64) as usize;
    // SAFETY: the caller's promise. While compiled code runs or a failure is raised, this frame owns nothing.
    unsafe {
        let outcome = if threads > 1 { pool::run(body, captures, shares, threads) } else { None };
        match outcome {
            None => body(captures, 0, shares),
            Some(Ok(())) => {}
            Some(Err(failure)) => check::raise(failure),
        }
    }
}
