//! The worker threads, which serve one loop at a time.
//!
//! The caller works too, and in the end waits only for the workers that have joined it. So one that is asleep, or has
//! lost its core, holds nothing up.

use std::sync::Mutex;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicPtr, AtomicUsize};
use std::{ptr, thread};

use super::Body;
use super::job::{Job, Stretch};
use super::signal::Signal;
use crate::CheckFailure;

/// Only the pages that a worker touches take memory.
const WORKER_STACK: usize = 256 << 20;

/// What the thread whose loop is running holds.
struct Lease {
    workers: usize,
    /// False once the system has refused a thread.
    can_grow: bool,
    stretches: Vec<Stretch>,
}

static LEASE: Mutex<Lease> = Mutex::new(Lease { workers: 0, can_grow: true, stretches: Vec::new() });

/// The [`Job`] that workers may join, or null.
static JOB: AtomicPtr<()> = AtomicPtr::new(ptr::null_mut());
static JOBS_POSTED: AtomicUsize = AtomicUsize::new(0);
static POSTED: Signal = Signal::new();

/// How many workers may be holding the job.
static JOINED: AtomicUsize = AtomicUsize::new(0);
static LEFT: Signal = Signal::new();

/// Gives `None`, and runs nothing, if the pool is busy with another loop: one around this, or another host thread's.
///
/// # Safety
///
/// `body` must be safe to call with `captures`, for different shares at once.
pub(super) unsafe fn run(
    body: Body,
    captures: *mut u8,
    shares: u64,
    threads: usize,
) -> Option<Result<(), CheckFailure>> {
    let lease = &mut *LEASE.try_lock().ok()?;
    while lease.can_grow && lease.workers + 1 < threads {
        let number = lease.workers + 1;
        let builder = thread::Builder::new().name(format!("tahr-worker-{number}")).stack_size(WORKER_STACK);
        lease.can_grow = builder.spawn(move || serve(number)).is_ok();
        lease.workers += usize::from(lease.can_grow);
    }
    lease.stretches.clear();
    lease.stretches.extend(Stretch::divide(shares, threads.min(lease.workers + 1)));

    let job = Job::new(body, captures, &lease.stretches);
    JOB.store(ptr::from_ref(&job).cast_mut().cast(), SeqCst);
    JOBS_POSTED.fetch_add(1, SeqCst);
    POSTED.notify();
    // SAFETY: the caller's promise.
    unsafe { job.work(0) };
    JOB.store(ptr::null_mut(), SeqCst);
    LEFT.wait_until(|| JOINED.load(SeqCst) == 0);
    Some(job.outcome())
}

fn serve(number: usize) -> ! {
    let mut seen = 0;
    loop {
        POSTED.wait_until(|| JOBS_POSTED.load(SeqCst) != seen);
        seen = JOBS_POSTED.load(SeqCst);
        JOINED.fetch_add(1, SeqCst);
        // SAFETY: `run` withdraws the job and then waits for all that have joined, so one seen after joining lives
        // until this worker leaves. The caller of `run` vouches for its body.
        unsafe {
            if let Some(job) = JOB.load(SeqCst).cast::<Job>().as_ref() {
                job.work(number);
            }
        }
        if JOINED.fetch_sub(1, SeqCst) == 1 {
            LEFT.notify();
        }
    }
}
