//! What single instructions compute.

use std::process::Command;
use std::{env, fs};

use crate::harness::{module, run, try_run};

/// Each body of the table, made to leave its result in `%d`, and the value that is expected.
pub fn table() -> impl Iterator<Item = (String, u64)> {
    include_str!("../programs/instructions.txt").lines().filter(|line| !line.starts_with('#')).map(|line| {
        let (body, result) = line.split_once(" => ").unwrap();
        let (register, value) = result.split_once(' ').unwrap();
        let widen = match register {
            "%p" => "selp.u64 %d, 1, 0, %p;",
            "%h" => "cvt.u64.u16 %d, %h;",
            "%r" => "cvt.u64.u32 %d, %r;",
            _ => "",
        };
        (format!("{body} {widen}"), u64::from_str_radix(value, 16).unwrap())
    })
}

#[test]
fn instructions_give_their_defined_results() {
    let check = |(body, expected): (String, u64)| match try_run(1, "", &body) {
        Ok(run) => (run.results != [expected]).then(|| format!("{body} gives {:x}", run.results[0])),
        Err(error) => Some(format!("{body}: {error}")),
    };
    let wrong: Vec<_> = table().filter_map(check).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_half_survives_a_trip_through_single_precision() {
    let body = "mov.u32 %r, 0;
        again: mad.lo.u32 %r0, %r, 1024, %t; cvt.u16.u32 %h0, %r0; cvt.f32.f16 %r1, %h0; cvt.rz.f16.f32 %h1, %r1;
        setp.eq.b16 %p, %h0, %h1; @%p add.u64 %d, %d, 1;
        add.u32 %r, %r, 1; setp.lt.u32 %p, %r, 64; @%p bra again;";
    // All but the NaNs, of which one is the NaN that conversions give.
    assert_eq!(run(1024, body).results.iter().sum::<u64>(), 65536 - 2046 + 1);
}

#[test]
fn variables_start_with_their_initial_values() {
    let items = ".const .align 4 .u16 grid[2][3] = {{1, 2}, {4, 5, 6}};
        .global .f64 zero;
        .global .u8 open[] = {7, 8, 9};
        .global .u64 pointer = generic(open)+2;";
    let body = "ld.global.u64 %d0, [pointer]; ld.u8 %d, [%d0];
        ld.const.u32 %d1, [grid+4]; add.u64 %d, %d, %d1; ld.global.u64 %d1, [zero]; add.u64 %d, %d, %d1;";
    assert_eq!(try_run(1, items, body).unwrap().results, [0x4_0009]);
}

#[test]
#[ignore = "needs ptxas"]
fn oracle_ptxas_accepts_the_table() {
    let folder = tempfile::tempdir().unwrap();
    let bodies: String = table().map(|(body, _)| format!("{{ {body} }}\n")).collect();
    fs::write(folder.path().join("table.ptx"), module("", &bodies)).unwrap();
    let mut ptxas = Command::new(env::var_os("PTXAS").unwrap_or("ptxas".into()));
    let output = ptxas.current_dir(&folder).args(["-arch=sm_90", "table.ptx"]).output().expect("set PTXAS");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
