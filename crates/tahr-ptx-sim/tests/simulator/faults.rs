//! What the simulator reports of running kernels, and the near misses that it lets pass.

use tahr_ptx_sim::ErrorKind::{self, *};
use tahr_ptx_sim::{Device, Launch};

use crate::harness::{assert_fails, launch_on, module, read, run, try_run, upload};

#[track_caller]
fn reports(threads: u32, body: &str, kind: ErrorKind, part: &str) {
    assert_fails(try_run(threads, "", body), kind, part);
}

#[test]
fn a_report_names_the_thread_and_the_line() {
    let error = try_run(4, "", "st.global.u64 [%out+8], 1;").unwrap_err();
    let expected = "out-of-bounds write of 8 bytes at offset 32 of the device allocation at 0x80000800000000 (32 bytes)
  in kernel 'k', block (0, 0, 0), thread (3, 0, 0)
  at PTX line 10, column 3: st.global.u64 [%out+8], 1;";
    assert_eq!((error.to_string().as_str(), error.line()), (expected, Some(10)));
}

#[test]
fn accesses_stay_in_bounds_in_every_space() {
    reports(1, "ld.global.u8 %r, [%out+-1];", OutOfBounds, "at offset -1 of");
    reports(1, "ld.global.u8 %r, [%out+1000000000];", OutOfBounds, "at offset 1000000000 of");
    reports(1, "ld.u32 %r, [%d];", OutOfBounds, "a null pointer");
    reports(1024, "st.shared.u32 [%own+4], 1;", OutOfBounds, "offset 4096 of the shared variable 'tile'");
    reports(1, ".local .b32 a[2], b[2]; st.local.u32 [a+8], 1;", OutOfBounds, "offset 8 of the local variable 'a'");
    reports(1, "ld.param.u32 %r, [out+8];", OutOfBounds, "the kernel's parameters");
    reports(1, "cvta.shared.u64 %d, tile; ld.global.u32 %r, [%d];", OutOfBounds, "in shared memory, not");
    reports(1, "ld.shared.u32 %r, [%out];", OutOfBounds, "in no shared variable");
    assert_fails(try_run(1, ".extern .shared .b8 more[];", "st.shared.u8 [more], 1;"), OutOfBounds, "dynamic");
    assert_fails(try_run(1, ".const .u32 c;", "cvta.const.u64 %d, c; st.u32 [%d], 1;"), Undefined, "constant");
    let escapes = ".func (.reg .u64 %a) f() { .local .u32 x; st.local.u32 [x], 1; cvta.local.u64 %a, x; }";
    assert_fails(try_run(1, escapes, "call (%d), f; ld.u32 %r, [%d];"), OutOfBounds, "in no local variable");
}

#[test]
fn accesses_are_aligned() {
    reports(2, "st.global.v2.u32 [%out+4], {1, 2};", Misaligned, "write of 8 bytes");
    reports(1, ".shared .align 4 .b8 loose[16]; st.shared.u64 [loose], 1;", Misaligned, "shared address");
}

#[test]
fn reads_need_a_write_before_them() {
    reports(1, "ld.global.u32 %r, [%out];", Uninitialised, "offset 0 of the device allocation");
    reports(1, "st.global.u16 [%out], 1; ld.global.u32 %r, [%out];", Uninitialised, "4 bytes");
    reports(1, "red.global.add.u32 [%out], 1;", Uninitialised, "atomic update");
    reports(1, "ld.shared.u32 %r, [tile+8];", Uninitialised, "offset 8 of the shared variable");
    reports(1, ".local .b32 a; ld.local.u32 %r, [a];", Uninitialised, "the local variable 'a'");
    // What one block leaves in shared memory is not there for the next.
    let body = "mov.u32 %r, %ctaid.x; setp.eq.u32 %p, %r, 0; @%p st.shared.u32 [tile], 1; ld.shared.u32 %r, [tile];";
    let (mut device, text, two_blocks) = (Device::default(), module("", body), Launch::new([2, 1, 1], [1; 3]));
    assert_fails(launch_on(&mut device, &text, two_blocks), Uninitialised, "block (1, 0, 0)");
    device.options.check_uninitialised = false;
    launch_on(&mut device, &text, two_blocks).unwrap();
}

#[test]
fn device_memory_is_apart_from_the_hosts() {
    let mut device = Device::default();
    let kernel = device.load(&module("", "ld.u64 %d, [%out]; add.u64 %d, %d, 1;")).unwrap().kernel("k").unwrap();
    let increment = |device: &mut Device, address: u64, threads| {
        device.launch(&kernel, Launch::new([1; 3], [threads, 1, 1]), &[&address.to_le_bytes()], &mut Vec::new())
    };
    let mut host = [41u64];
    let pointer = host.as_mut_ptr().cast::<u8>();
    assert_fails(increment(&mut device, pointer as u64, 1), HostPointer, "a host pointer");
    // SAFETY: the array is left alone until it is unregistered.
    unsafe { device.register_host(pointer, 8) };
    assert_fails(increment(&mut device, pointer as u64, 2), OutOfBounds, "offset 8 of the registered host memory");
    increment(&mut device, pointer as u64, 1).unwrap();
    device.unregister_host(pointer).unwrap();
    assert_fails(increment(&mut device, pointer as u64, 1), HostPointer, "a host pointer");
    assert_eq!(host, [42]);

    let [source, target] = [upload(&mut device, [1; 8]), device.allocate(16).unwrap()];
    device.copy(target, source, 8).unwrap();
    assert_eq!(read(&mut device, target, 2), [0x0101_0101_0101_0101, 0xcdcd_cdcd_cdcd_cdcd]);
    device.copy(source, target + 4, 8).unwrap();
    assert_fails(increment(&mut device, source, 1), Uninitialised, "8 bytes");
    assert_fails(device.write(source, &[0; 9]), OutOfBounds, "write of 9 bytes");
    assert_fails(device.free(source + 4), OutOfBounds, "not the start");
    device.free(source).unwrap();
    device.allocate(8).unwrap();
    assert_fails(increment(&mut device, source, 1), OutOfBounds, "has been freed");
    assert_fails(device.free(source), OutOfBounds, "cannot free");
    assert_fails(device.allocate(usize::MAX), OutOfMemory, "cannot allocate");
}

#[test]
fn races_are_found_in_any_order() {
    let write = "st.shared.u32 [%own], %t;";
    let neighbour = |distance| format!("xor.b32 %r, %own, {distance}; ld.shared.u32 %r, [%r];");
    // Threads of one warp are not in lock step on today's hardware.
    reports(2, &format!("{write} {}", neighbour(4)), Race, "this read from the write by thread (1, 0, 0)");
    reports(64, &format!("{write} bar.sync 0; {} {write}", neighbour(128)), Race, "no barrier separates");
    reports(32, &format!("{write} bar.sync 0; {} {write}", neighbour(4)), Race, "this write from the read");
    reports(64, &format!("{write} bar.warp.sync -1; bar.sync 1, 32; {}", neighbour(128)), Race, "tile");
    reports(64, &format!("{write} bar.sync 0; {write} bar.warp.sync -1; {}", neighbour(128)), Race, "offset 128");
    reports(2, "st.shared.u32 [tile], %t;", Race, "this write from the write");
    reports(2, &format!("{write} bar.sync 0; red.shared.add.u32 [tile], 1; ld.shared.u32 %r, [tile];"), Race, "atomic");
    // The writer is one of many readers, whether it read first or last.
    for writer in [0, 63] {
        let body = format!(
            "{write} bar.sync 0; ld.shared.u32 %r, [tile]; setp.eq.u32 %p, %t, {writer}; @%p st.shared.u32 [tile], 9;"
        );
        reports(64, &body, Race, "offset 0");
    }
    // Atomics of two threads, then a plain read by the second alone.
    let body = format!(
        "{write} bar.sync 0; red.shared.add.u32 [tile], 1; setp.eq.u32 %p, %t, 1; @%p ld.shared.u32 %r, [tile];"
    );
    reports(2, &body, Race, "the atomic update by thread (0, 0, 0)");
}

#[test]
fn what_only_looks_like_a_race_passes() {
    run(64, "mov.u32 %r, tile; add.u32 %r, %r, %t; st.shared.u8 [%r], %t; ld.shared.u8 %r, [%r];");
    run(64, "st.shared.u32 [tile], 7; ld.shared.u32 %r, [tile]; bar.sync 0; red.shared.add.u32 [tile], 1;");
    let swap_loop = "st.shared.u32 [%own], 0; bar.sync 0; ld.shared.u32 %r, [tile];
        retry: add.u32 %r0, %r, %t; atom.shared.cas.b32 %r1, [tile], %r, %r0; setp.ne.u32 %p, %r, %r1; mov.u32 %r, %r1;
        @%p bra retry; bar.sync 0; ld.shared.u32 %d, [tile];";
    assert_eq!(run(64, swap_loop).results, [2016; 64]);
    run(32, "st.volatile.shared.u32 [%own], %t; xor.b32 %r, %own, 4; ld.volatile.shared.u32 %r, [%r];");
}

#[test]
fn threads_that_wait_in_vain_are_reported() {
    let some_skip = "setp.lt.u32 %p, %t, 16; @%p bar.sync 0;";
    reports(64, some_skip, Deadlock, "16 wait at barrier 0 at PTX line 10, thread (0, 0, 0) first; 48 have left");
    reports(64, "shr.u32 %r, %t, 5; bar.sync %r;", Deadlock, "32 wait at barrier 1");
    reports(32, "setp.lt.u32 %p, %t, 16; @%p bar.sync 0; @!%p bar.sync 0;", Deadlock, "waits at another barrier");
    reports(32, "bar.sync 0, 64;", Deadlock, "32 wait at barrier 0");
    let shuffle_or_barrier = "setp.lt.u32 %p, %t, 16; @%p shfl.sync.idx.b32 %r, %t, 0, 31, -1; barrier.sync 0;";
    reports(32, shuffle_or_barrier, Deadlock, "16 wait for others of their warp");
    reports(32, "bar.warp.sync 0xffff;", Undefined, "lane 16");
    reports(32, "bar.sync 16;", Undefined, "barrier 16");
    run(32, "setp.lt.u32 %p, %t, 16; @%p barrier.sync 0; @!%p barrier.sync 0;");

    let mut device = Device::default();
    device.options.check_barriers = false;
    launch_on(&mut device, &module("", some_skip), Launch::new([1; 3], [64, 1, 1])).unwrap();
}

#[test]
fn kernels_that_cannot_end_well() {
    reports(8, "setp.eq.u32 %p, %t, 5; @%p trap;", Trap, "thread (5, 0, 0)");
    reports(1, "again: bra again;", InstructionLimit, "still running");
    reports(1, "t: .branchtargets a; brx.idx 1, t; a:", Undefined, "entry 1");
    reports(1, "p: .callprototype _ (); call %out, p;", Undefined, "not the address of a function");
    assert_fails(try_run(64, ".func f() { call f; }", "call f;"), StackOverflow, "calls deep");
    let items = ".extern .func __assertfail(.param .b64 m, .param .b64 f, .param .b32 l, .param .b64 n, .param .b64 s);
        .global .b8 no[] = {110, 111, 0};";
    let body = "cvta.global.u64 %d, no; call __assertfail, (%d, %d, 12, %d, 1);";
    assert_fails(try_run(1, items, body), AssertionFailed, "assertion failed at no:12: no");
}

#[test]
fn launches_that_hardware_refuses() {
    let mut device = Device::default();
    let mut refused = |directive: &str, launch, part| {
        let text = module("", "").replace("out) {", &format!("out) {directive} {{"));
        assert_fails(launch_on(&mut device, &text, launch), InvalidLaunch, part);
    };
    refused("", Launch::new([0, 1, 1], [1; 3]), "the grid's size in x is 0");
    refused("", Launch::new([1, 65536, 1], [1; 3]), "from 1 to 65535");
    refused("", Launch::new([1; 3], [1, 1, 65]), "from 1 to 64");
    refused("", Launch::new([1; 3], [33, 32, 1]), "1056 threads");
    refused("", Launch::new([1; 3], [1; 3]).with_shared_bytes(224 << 10), "sm_90 has 232448");
    refused(".maxntid 4, 2", Launch::new([1; 3], [9, 1, 1]), ".maxntid allows 8");
    refused(".reqntid 4, 2", Launch::new([1; 3], [8, 1, 1]), "demands [4, 2, 1]");

    let module = device.load(&module("", "")).unwrap();
    assert_fails(module.kernel("j"), NotFound, "[k]");
    let (kernel, one) = (module.kernel("k").unwrap(), Launch::new([1; 3], [1; 3]));
    assert_fails(device.launch(&kernel, one, &[], &mut Vec::new()), InvalidLaunch, "has 1 parameters, but got 0");
    assert_fails(device.launch(&kernel, one, &[&[0; 4]], &mut Vec::new()), InvalidLaunch, "has 8 bytes");
}
