//! Handing out the shares of one loop.
//!
//! Each thread starts on a stretch of its own, the same from one loop to the next, so that its data stays in its cache.
//! It then helps with the other stretches, which evens out triangular nests, slow cores and workers that never come.

use std::ptr;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use super::Body;
use crate::check::{CheckFailure, catch};

/// Aligned so that no two lie in one pair of cache lines.
#[repr(align(128))]
pub(super) struct Stretch {
    next: AtomicU64,
    end: u64,
}

impl Stretch {
    pub(super) fn divide(shares: u64, threads: usize) -> impl Iterator<Item = Self> {
        let start = move |thread: usize| (u128::from(shares) * thread as u128 / threads as u128) as u64;
        (0..threads).map(move |thread| Self { next: start(thread).into(), end: start(thread + 1) })
    }

    fn take(&self, limit: u64) -> Option<u64> {
        self.next.fetch_update(Relaxed, Relaxed, |next| (next < self.end.min(limit)).then(|| next + 1)).ok()
    }
}

pub(super) struct Job<'a> {
    body: Body,
    captures: *mut u8,
    stretches: &'a [Stretch],
    /// The first share that is known to fail. Those before it still run, since one of them may fail too.
    limit: AtomicU64,
    failure: Mutex<Option<CheckFailure>>,
}

impl<'a> Job<'a> {
    pub(super) fn new(body: Body, captures: *mut u8, stretches: &'a [Stretch]) -> Self {
        Self { body, captures, stretches, limit: u64::MAX.into(), failure: Mutex::new(None) }
    }

    /// Runs shares until all are taken. A thread beyond the job's number does nothing.
    ///
    /// # Safety
    ///
    /// The body must be safe to call with the captures, for different shares at once.
    pub(super) unsafe fn work(&self, thread: usize) {
        if thread >= self.stretches.len() {
            return;
        }
        let (earlier, later) = self.stretches.split_at(thread);
        for stretch in later.iter().chain(earlier) {
            while let Some(share) = stretch.take(self.limit.load(Relaxed)) {
                let mut call = Call { body: self.body, captures: self.captures, share };
                // SAFETY: the caller's promise; `enter` owns nothing.
                if let Err(failure) = unsafe { catch(Call::enter, ptr::from_mut(&mut call).cast()) } {
                    let mut first = self.failure.lock().unwrap_or_else(PoisonError::into_inner);
                    if share < self.limit.fetch_min(share, Relaxed) {
                        *first = Some(failure);
                    }
                }
            }
        }
    }

    /// The failure that one thread would have met first.
    pub(super) fn outcome(self) -> Result<(), CheckFailure> {
        self.failure.into_inner().unwrap_or_else(PoisonError::into_inner).map_or(Ok(()), Err)
    }
}

struct Call {
    body: Body,
    captures: *mut u8,
    share: u64,
}

impl Call {
    unsafe extern "C" fn enter(call: *mut u8) {
        // SAFETY: `work` passes a live `Call`, and its caller vouches for the body.
        unsafe {
            let call = &*call.cast::<Self>();
            (call.body)(call.captures, call.share, call.share + 1);
        }
    }
}
