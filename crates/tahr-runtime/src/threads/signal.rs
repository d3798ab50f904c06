//! Waiting that is quick when it is short, and free when it is long.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

/// How often a waiter looks before it offers its core to another thread.
const SPINS: usize = 128;

/// How long a waiter stays awake. It bridges the serial code between two parallel loops.
const PATIENCE: Duration = Duration::from_micros(200);

/// Conditions must be read and changed with `SeqCst`: then a waiter sees the change, or the notifier sees the waiter.
pub(super) struct Signal {
    sleepers: AtomicUsize,
    lock: Mutex<()>,
    changed: Condvar,
}

impl Signal {
    pub(super) const fn new() -> Self {
        Self { sleepers: AtomicUsize::new(0), lock: Mutex::new(()), changed: Condvar::new() }
    }

    pub(super) fn wait_until(&self, holds: impl Fn() -> bool) {
        let mut start = None;
        loop {
            for _ in 0..SPINS {
                if holds() {
                    return;
                }
                std::hint::spin_loop();
            }
            if start.get_or_insert_with(Instant::now).elapsed() > PATIENCE {
                break;
            }
            std::thread::yield_now();
        }
        let lock = self.lock.lock().unwrap_or_else(PoisonError::into_inner);
        self.sleepers.fetch_add(1, SeqCst);
        drop(self.changed.wait_while(lock, |()| !holds()));
        self.sleepers.fetch_sub(1, SeqCst);
    }

    /// Follows each change of a condition.
    pub(super) fn notify(&self) {
        if self.sleepers.load(SeqCst) > 0 {
            drop(self.lock.lock());
            self.changed.notify_all();
        }
    }
}
