//! Divergence, calls, and threads that work together.

use tahr_ptx_sim::{Device, Launch};

use crate::harness::{launch_on, module, run, try_run};

#[track_caller]
fn gives(threads: u32, body: &str, expected: impl Fn(u64) -> u64) {
    let results = run(threads, &format!("{body} cvt.u64.u32 %d, %r;")).results;
    assert_eq!(results, (0..threads.into()).map(expected).collect::<Vec<_>>(), "{body}");
}

#[test]
fn shuffles_keep_to_their_segments() {
    gives(64, "shfl.sync.bfly.b32 %r, %t, 5, 31, -1;", |t| t ^ 5);
    gives(32, "shfl.sync.up.b32 %r, %t, 3, 0x1800, -1;", |t| if t % 8 < 3 { t } else { t - 3 });
    gives(32, "shfl.sync.down.b32 %r|%p, %t, 3, 0x101f, -1; @!%p mov.u32 %r, 99;", |t| {
        if t % 16 > 12 { 99 } else { t + 3 }
    });
    gives(32, "shfl.sync.idx.b32 %r, %t, 6, 0x1c1f, -1;", |t| t / 4 * 4 + 2);
    // A lane that does not exist has no value, and that must not look like zero.
    gives(4, "shfl.sync.down.b32 %r, %t, 2, 31, -1;", |t| if t < 2 { t + 2 } else { 0xcdcd_cdcd });
}

#[test]
fn votes_matches_and_reductions() {
    gives(40, "setp.lt.u32 %p, %t, 35; vote.sync.ballot.b32 %r, !%p, -1;", |t| if t < 32 { 0 } else { 0xf8 });
    gives(64, "setp.lt.u32 %p, %t, 35; vote.sync.all.pred %p, %p, -1; selp.u32 %r, 1, 0, %p;", |t| (t < 32).into());
    gives(64, "setp.eq.u32 %p, %t, 35; vote.sync.any.pred %p, %p, -1; selp.u32 %r, 1, 0, %p;", |t| t / 32);
    gives(64, "setp.eq.u32 %p, %t, 35; vote.sync.uni.pred %p, %p, -1; selp.u32 %r, 0, 1, %p;", |t| t / 32);
    gives(32, "and.b32 %r, %t, 1; match.any.sync.b32 %r, %r, -1;", |t| 0x5555_5555 << (t % 2));
    gives(34, "min.u32 %r, %t, 32; match.all.sync.b32 %r, %r, -1;", |t| if t < 32 { 0 } else { 3 });
    gives(32, "sub.s32 %r, 3, %t; redux.sync.max.s32 %r, %r, -1;", |_| 3);
    let halves = "setp.lt.u32 %p, %t, 16; selp.b32 %r0, 0xffff, 0xffff0000, %p; redux.sync.add.u32 %r, %t, %r0;";
    gives(32, halves, |t| if t < 16 { 120 } else { 376 });
}

#[test]
fn a_shuffle_waits_for_threads_on_the_other_side_of_a_branch() {
    let body = "setp.lt.u32 %p, %t, 16; @%p bra low;
        add.u32 %r0, %t, 100; shfl.sync.bfly.b32 %r, %r0, 16, 31, -1; bra done;
        low: shfl.sync.bfly.b32 %r, %t, 16, 31, -1;
        done:";
    gives(32, body, |t| if t < 16 { t + 116 } else { t - 16 });
}

#[test]
fn warps_come_together_wherever_the_join_stands() {
    let after_loop = "mov.u32 %r0, 0; bra head;
        leave: activemask.b32 %r; bra done;
        head: setp.ge.u32 %p, %r0, %t; @%p bra leave; add.u32 %r0, %r0, 1; bra head;
        done:";
    gives(32, after_loop, |_| 0xffff_ffff);
    let after_cold_block = "setp.lt.u32 %p, %t, 4; mov.u32 %r1, 0; @%p bra cold;
        join: activemask.b32 %r; sub.u32 %r, %r, %r1; bra done;
        cold: activemask.b32 %r1; bra join;
        done:";
    gives(32, after_cold_block, |t| if t < 4 { 0xffff_fff0 } else { 0xffff_ffff });
}

#[test]
fn a_spin_lock_makes_progress_and_orders_what_it_guards() {
    let body = "st.shared.u32 [%own], 0; bar.sync 0;
        spin: atom.acquire.cta.shared.cas.b32 %r, [tile], 0, 1; setp.ne.u32 %p, %r, 0; @%p bra spin;
        ld.shared.u32 %r, [tile+4]; add.u32 %r, %r, %t; st.shared.u32 [tile+4], %r;
        st.release.cta.shared.u32 [tile], 0;
        bar.sync 0; ld.shared.u32 %r, [tile+4];";
    gives(64, body, |_| 2016);
}

#[test]
fn barriers_count_and_hand_over() {
    gives(70, "setp.lt.u32 %p, %t, 50; bar.red.popc.u32 %r, 0, %p;", |_| 50);
    gives(70, "setp.lt.u32 %p, %t, 50; bar.red.and.pred %p, 1, %p; selp.u32 %r, 1, 2, %p;", |_| 2);
    let producer_and_consumer = "setp.lt.u32 %p, %t, 32; mov.u32 %r, 0; @%p bra consume;
        st.shared.u32 [%own], %t; bar.arrive 3, 64; bra done;
        consume: bar.sync 3, 64; ld.shared.u32 %r, [%own+128];
        done:";
    gives(64, producer_and_consumer, |t| if t < 32 { t + 32 } else { 0 });
    let within_a_warp = "st.shared.u32 [%own], %t; bar.warp.sync -1; xor.b32 %r, %own, 4; ld.shared.u32 %r, [%r];";
    gives(64, within_a_warp, |t| t ^ 1);
}

#[test]
fn threads_recurse_to_different_depths() {
    let factorial = ".func (.reg .u64 %f) factorial(.reg .u32 %n) {
        .reg .pred %p; .reg .u32 %m; .reg .u64 %w;
        mov.u64 %f, 1; setp.eq.u32 %p, %n, 0; @%p ret;
        sub.u32 %m, %n, 1; call (%f), factorial, (%m); cvt.u64.u32 %w, %n; mul.lo.u64 %f, %f, %w;
    }";
    let expected: Vec<u64> = (0..20).map(|n| (1..=n).product()).collect();
    assert_eq!(try_run(20, factorial, "call (%d), factorial, (%t);").unwrap().results, expected);
}

#[test]
fn grids_and_blocks_have_three_dimensions() {
    let body = "mov.u32 %r0, %ctaid.z; mov.u32 %r1, %nctaid.y; mov.u32 %r2, %ctaid.y; mad.lo.u32 %r, %r0, %r1, %r2;
        mov.u32 %r0, %tid.z; mov.u32 %r1, %tid.y; mul.lo.u32 %r0, %r0, %r1; mad.lo.u32 %r, %r0, 1000, %r;
        red.global.add.u32 [total], %r; ld.global.u32 %d, [total];";
    let text = module(".global .u32 total;", body);
    let run = launch_on(&mut Device::default(), &text, Launch::new([2, 3, 4], [1, 5, 3])).unwrap();
    assert_eq!(run.results, [2 * 66 * 15 + 24 * 10 * 3 * 1000]);
}

#[test]
fn printf_formats_as_c_does() {
    let bytes = |text: &str| text.bytes().chain([0]).map(|byte| byte.to_string()).collect::<Vec<_>>().join(", ");
    let items = format!(
        ".extern .func (.param .b32 r) vprintf(.param .b64 a, .param .b64 b);
        .global .b8 format[] = {{{}}}; .global .b8 word[] = {{{}}};",
        bytes("%d|%5.1f|%-4s|%c|%#lx|%*hhu|%%|%n\n"),
        bytes("ab")
    );
    let body = ".local .align 8 .b8 list[48];
        st.local.u32 [list], -3; st.local.f64 [list+8], 2.25; cvta.global.u64 %d0, word; st.local.u64 [list+16], %d0;
        add.u32 %r, %t, 120; st.local.u32 [list+24], %r; st.local.u64 [list+32], 255;
        st.local.v2.u32 [list+40], {3, 257};
        cvta.global.u64 %d0, format; cvta.local.u64 %d1, list; call (%r), vprintf, (%d0, %d1);";
    assert_eq!(
        try_run(2, &items, body).unwrap().printed,
        "-3|  2.2|ab  |x|0xff|  1|%|%n\n-3|  2.2|ab  |y|0xff|  1|%|%n\n"
    );
}
