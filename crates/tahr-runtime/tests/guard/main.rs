//! Failed checks return to the innermost guard of their thread.

mod threads;

use std::ffi::{CStr, c_char};
use std::sync::Barrier;
use std::{ptr, thread};

use tahr_runtime::{CheckFailure, guard};

unsafe extern "C" {
    fn tahr_check_failed(message: *const c_char) -> !;
    fn tahr_check_failed_values(format: *const c_char, first: i64, second: i64) -> !;
}

/// Runs `body` under a guard. Nothing that it owns when it fails may have a destructor.
fn guarded(mut body: &mut dyn FnMut()) -> Result<(), CheckFailure> {
    unsafe extern "C" fn call(body: *mut u8) {
        // SAFETY: this is the pointer made below.
        unsafe { (*body.cast::<&mut dyn FnMut()>())() }
    }
    // SAFETY: the bodies in this file keep the rule above.
    unsafe { guard(call, ptr::from_mut(&mut body).cast()) }
}

fn fail(message: &CStr) {
    // SAFETY: called only by the bodies of `guarded`.
    unsafe { tahr_check_failed(message.as_ptr()) }
}

fn fail_with(format: &CStr, first: i64, second: i64) {
    // SAFETY: called only by the bodies of `guarded`.
    unsafe { tahr_check_failed_values(format.as_ptr(), first, second) }
}

fn message(body: &mut dyn FnMut()) -> String {
    guarded(body).unwrap_err().to_string()
}

#[test]
fn success_runs_the_function() {
    let mut calls = 0;
    assert_eq!(guarded(&mut || calls += 1), Ok(()));
    assert_eq!(calls, 1);
}

#[test]
fn failure_stops_the_function() {
    let mut steps = 0;
    let message = message(&mut || {
        steps += 1;
        fail(c"a{}{{.mlir:1:1: error: no");
        steps += 1;
    });
    assert_eq!((message.as_str(), steps), ("a{}{{.mlir:1:1: error: no", 1));
}

#[test]
fn values_fill_the_format() {
    for (format, expected) in [
        (c"index {} of {}", "index -9223372036854775808 of 7"),
        (c"only {}", "only -9223372036854775808"),
        (c"{{}}.mlir {{{}}} {} {} {", "{}.mlir {-9223372036854775808} 7 {} {"),
        (c"\xff", "\u{fffd}"),
    ] {
        assert_eq!(message(&mut || fail_with(format, i64::MIN, 7)), expected);
    }
}

#[test]
fn guards_nest() {
    let mut inner = Vec::new();
    let outer = message(&mut || {
        inner.push(guarded(&mut || fail(c"inner")).map_err(|failure| failure.to_string()));
        inner.push(guarded(&mut || ()).map_err(|failure| failure.to_string()));
        fail(c"outer");
    });
    assert_eq!(inner, [Err("inner".into()), Ok(())]);
    assert_eq!(outer, "outer");
}

#[test]
fn threads_have_their_own_guards() {
    let barrier = &Barrier::new(4);
    let messages = thread::scope(|scope| {
        let threads = [0, 1, 2, 3].map(|id| {
            scope.spawn(move || {
                let run = |round| {
                    message(&mut || {
                        // Every thread is inside its guard before any fails.
                        barrier.wait();
                        fail_with(c"{} {}", id, round);
                    })
                };
                (0..50).map(run).collect::<Vec<_>>()
            })
        });
        threads.map(|thread| thread.join().unwrap())
    });
    for (id, messages) in messages.iter().enumerate() {
        assert_eq!(*messages, (0..50).map(|round| format!("{id} {round}")).collect::<Vec<_>>());
    }
}

#[test]
fn symbol_table_holds_callable_addresses() {
    let (_, address) = tahr_runtime::symbols().find(|(name, _)| *name == "tahr_check_failed").unwrap();
    // SAFETY: the function takes one pointer, to a string, and skips no frame but its own.
    let result = unsafe {
        let function = std::mem::transmute::<*const u8, unsafe extern "C" fn(*mut u8)>(address);
        guard(function, c"by address".as_ptr().cast_mut().cast())
    };
    assert_eq!(result.unwrap_err().message(), "by address");
}

#[test]
#[cfg(feature = "cuda")]
fn a_gpu_fault_is_a_failed_check_and_the_runtime_lives_on() {
    unsafe extern "C" {
        safe fn tahr_gpu_use_simulator();
        safe fn mgpuMemAlloc(size: usize, stream: usize, host_shared: u32) -> usize;
        fn mgpuMemset32(target: usize, value: u32, count: usize, stream: usize);
    }
    let fill = |count| {
        tahr_gpu_use_simulator();
        // SAFETY: the simulator checks the bounds of its own memory.
        unsafe { mgpuMemset32(mgpuMemAlloc(8, 0, 0), 1, count, 0) }
    };
    assert!(message(&mut || fill(3)).starts_with("error: GPU simulator: out-of-bounds write of 12 bytes"));
    assert_eq!(guarded(&mut || fill(2)), Ok(()));
}
