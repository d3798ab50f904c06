//! The pool runs each share once, and gives back the first failure.

use std::collections::HashSet;
use std::sync::Mutex;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::{ptr, thread};

use crate::{fail_with, guarded, message};

type Share<'a> = &'a (dyn Fn(u64) + Sync);

unsafe extern "C" {
    fn tahr_run_shares(body: unsafe extern "C" fn(*mut u8, u64, u64), captures: *mut u8, shares: u64, threads: u64);
}

/// Some tests need the pool to be free.
static POOL: Mutex<()> = Mutex::new(());

fn run(shares: u64, threads: u64, mut share: Share) {
    unsafe extern "C" fn body(share: *mut u8, first: u64, end: u64) {
        // SAFETY: this is the pointer made below.
        (first..end).for_each(unsafe { *share.cast::<Share>() });
    }
    // SAFETY: the closure is `Sync`, and those that fail own nothing.
    unsafe { tahr_run_shares(body, ptr::from_mut(&mut share).cast(), shares, threads) }
}

fn each_runs_once(shares: u64, threads: u64) {
    let counts: Vec<_> = (0..shares).map(|_| AtomicU64::new(0)).collect();
    run(shares, threads, &|share| _ = counts[share as usize].fetch_add(1, SeqCst));
    assert!(counts.iter().all(|count| count.load(SeqCst) == 1), "{shares} shares on {threads} threads");
}

fn wait_until(holds: impl Fn() -> bool) {
    while !holds() {
        thread::yield_now();
    }
}

#[test]
fn each_share_runs_once_for_any_callers() {
    let _pool = POOL.lock();
    thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| (0..300).for_each(|round| each_runs_once(round % 50, round % 7)));
        }
    });
}

#[test]
fn just_the_threads_asked_for_take_part() {
    let _pool = POOL.lock();
    for threads in [5, 2, 3] {
        let seen = Mutex::new(HashSet::new());
        run(40, threads, &|_| {
            seen.lock().unwrap().insert(thread::current().id());
            wait_until(|| seen.lock().unwrap().len() as u64 >= threads);
        });
        assert_eq!(seen.lock().unwrap().len() as u64, threads);
    }
}

#[test]
fn the_shares_of_a_slow_thread_go_to_the_others() {
    let (_pool, done) = (POOL.lock(), AtomicU64::new(0));
    run(100, 2, &|share| match share {
        0 => wait_until(|| done.load(SeqCst) == 99),
        _ => _ = done.fetch_add(1, SeqCst),
    });
    assert_eq!(done.into_inner(), 99);
}

#[test]
fn a_nested_loop_stays_on_its_thread() {
    let (_pool, at_home) = (POOL.lock(), AtomicU64::new(0));
    run(8, 3, &|_| {
        let outer = thread::current().id();
        run(8, 3, &|_| _ = at_home.fetch_add((thread::current().id() == outer).into(), SeqCst));
    });
    assert_eq!(at_home.into_inner(), 64);
}

#[test]
fn the_first_failure_in_order_wins_over_the_first_in_time() {
    let _pool = POOL.lock();
    for threads in 2..6 {
        let later_failed = AtomicBool::new(false);
        let share = |share| match share {
            3 => {
                wait_until(|| later_failed.load(SeqCst));
                fail_with(c"share {}", 3, 0);
            }
            30.. => {
                later_failed.store(true, SeqCst);
                fail_with(c"share {}", share as i64, 0);
            }
            _ => {}
        };
        assert_eq!(message(&mut || run(40, threads, &share)), "share 3");
        assert_eq!(guarded(&mut || each_runs_once(40, threads)), Ok(()));
    }
}
