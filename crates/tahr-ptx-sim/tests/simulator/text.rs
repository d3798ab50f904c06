//! Text that is not right.

use tahr_ptx_sim::ErrorKind::InvalidPtx;
use tahr_ptx_sim::{Device, Launch};

use crate::harness::{HEADER, assert_fails, launch_on, module, random_numbers};
use crate::instructions;

#[test]
fn bad_instructions_are_located_even_if_they_never_run() {
    for (statement, part) in [
        ("frob.u32 %r;", "unknown instruction 'frob.u32'"),
        ("tex.1d.v4.s32.s32 %r;", "unknown instruction"),
        ("add.wide.u32 %r, 1, 2;", "'.wide' is not understood"),
        ("add.u8 %r, 1, 2;", "unknown instruction"),
        ("add.u32 %r, 1;", "takes 3 operands, but has 2"),
        ("add.u32 %r, %d, 2;", "'%d' is a .b64 register, but the instruction needs .u32"),
        (".reg .f32 %f; add.u32 %r, %f, 2;", "'%f' is a .f32 register"),
        ("add.u32 %r4, 1, 2;", "'%r4' is not a declared register"),
        ("add.u32 %r, 1.5, 2;", "cannot be of type .u32"),
        ("div.f32 %r, %r, %r;", "needs a rounding mode"),
        ("cvt.f32.f64 %r, %d;", "needs a rounding mode"),
        ("mul.u32 %r, 1, 2;", "needs .lo or .hi or .wide"),
        ("shfl.idx.b32 %r, %t, 0, 31;", "needs .sync"),
        ("ld.global.u32 %r, [tile];", "'tile' is in shared memory"),
        ("ld.global.u32 %r, [%r];", "needs .u64"),
        ("ld.global.v4.u32 {%r, %r}, [%d];", "a vector of 4"),
        ("bra nowhere;", "no label 'nowhere'"),
        ("{ inner: } bra inner;", "no label 'inner'"),
        ("a: a:", "declared twice"),
        (".reg .pred %r0;", "declared twice"),
        ("not.pred %p, !_;", "'_' is not a declared register"),
        ("call f;", "'f' is not declared"),
        ("mov.u64 %d, 0x1ffffffffffffffff;", "at most 64 bits"),
        ("mov.u32 %r 1;", "expected ',' or ';', but found '1'"),
        ("mov.u32 %r,\u{a0}1;", "unexpected character '\\u{a0}'"),
        ("/* open", "no end"),
        (".local .b8 big[99999999999];", "too large"),
        (&"{".repeat(100_000), "nest more than"),
    ] {
        let error = Device::default().load(&module("", &format!("ret; {statement}"))).unwrap_err();
        assert_eq!(error.line(), Some(10), "{error}");
        assert_fails::<()>(Err(error), InvalidPtx, part);
    }
}

#[test]
fn bad_modules_are_refused() {
    let load = |text: &str| Device::default().load(text);
    assert_fails(load(""), InvalidPtx, "expected '.version");
    assert_fails(load(".version 7.0 .target sm_80 .address_size 32"), InvalidPtx, "'.address_size 64'");
    for (items, part) in [
        (".entry k() { ret;", "found the end of the text"),
        (".entry k() {} .entry k() {}", "defined twice"),
        (".global .u32 a[2] = {1, 2, 3};", "more values than room"),
        (".extern .func __nv_exp(); .entry k() { call __nv_exp; }", "libdevice is not linked"),
        (".func f(.reg .u32 a) {} .entry k() { call f; }", "differ in number or size"),
        (".shared .b8 s[49153]; .entry k() { st.shared.u8 [s], 0; }", "49153 bytes of shared memory"),
        (".entry k(.param .b8 p[40000]) {}", "parameters may take"),
    ] {
        assert_fails(load(&format!("{HEADER}{items}")), InvalidPtx, part);
    }
}

/// Loads and runs `text` with random changes, and gives how many of those ran to their end.
fn survive_mutations(text: &str, rounds: usize, random: &mut impl FnMut() -> u64) -> usize {
    const EXTREMES: [&str; 8] = ["0", "-1", "255", "4294967295", "9223372036854775808", "_", "%tid.x", "tile"];
    let is_separator = |character: char| !character.is_alphanumeric() && character != '%';
    let pieces: Vec<_> =
        text.split_inclusive(is_separator).flat_map(|p| [&p[..p.len() - 1], &p[p.len() - 1..]]).collect();
    let pieces: Vec<_> = pieces.into_iter().filter(|piece| !piece.is_empty()).collect();
    let words: Vec<_> = (0..pieces.len()).filter(|&at| !pieces[at].trim().is_empty()).collect();
    let mut below = |bound: usize| (random() >> 8) as usize % bound;
    let mut ran = 0;
    for _ in 0..rounds {
        let mut changed = pieces.clone();
        for _ in 0..1 + below(2) {
            // The test's own statements are near the end.
            let reach = [words.len(), 50][below(2)];
            let at = words.len() - 1 - below(reach);
            changed[words[at]] = match below(5) {
                0 => "",
                1 | 2 => EXTREMES[below(EXTREMES.len())],
                _ => pieces[words[below(words.len())]],
            };
        }
        let changed = changed.concat();
        let outcome = std::panic::catch_unwind(|| {
            let mut device = Device::default();
            device.options.instruction_limit = 2000;
            launch_on(&mut device, &changed, Launch::new([1; 3], [1; 3]))
        });
        match outcome.unwrap_or_else(|_| panic!("{changed}")) {
            Ok(_) => ran += 1,
            Err(error) => assert!(error.kind() != InvalidPtx || error.line().is_some(), "{changed}\n{error}"),
        }
    }
    ran
}

#[test]
fn mutated_text_never_panics() {
    let items =
        ".extern .func (.param .b32 r) vprintf(.param .b64 a, .param .b64 b); .global .u8 s[2][2] = {{37, 100}};
        .func (.param .b64 r) f(.param .align 8 .b8 a[16], .reg .u32 n)
        { .reg .b64 x; ld.param.u64 x, [a+8]; st.param.u64 [r], x; }";
    let together = ".param .align 8 .b8 a[16]; st.param.u64 [a+8], 1; call (%d), f, (a, %t); cvta.global.u64 %d, s;
        call (%r), vprintf, (%d, %d); shfl.sync.up.b32 %r|%p, %t, 1, 0, 1; bar.red.or.pred %p, 2, 32, %p;";
    let mut random = random_numbers();
    let mut ran = survive_mutations(&module(items, together), 3000, &mut random);
    for (body, _) in instructions::table() {
        ran += survive_mutations(&module("", &body), 60, &mut random);
    }
    assert!(ran > 200, "only {ran} mutants got as far as running");
}
