//! Seeded random programs must print what the evaluator computes.
//! `TAHR_SEEDS=2000 cargo test --release --test mountain_goat random` runs a long campaign, and `TAHR_SEEDS=7..8` one seed.

use crate::common::{Finished, mask_addresses, seeds, tahr};
use crate::statements::{self, Check};
use crate::{printed, tahr_on};

fn program(seed: u64) -> (String, Vec<Check>) {
    statements::program(seed, if seed % 8 == 7 { 120 } else { 16 }, false)
}

fn disagreement(output: &str, checks: &[Check]) -> Option<String> {
    let tensors = printed(output);
    if tensors.len() != 2 * checks.len() {
        return Some(format!("{} tensors were printed", tensors.len()));
    }
    (1..).zip(tensors.as_chunks().0).zip(checks).find_map(|((number, [shown, distance]), Check(wanted, tolerance))| {
        let agrees = |((&wanted, &shown), &distance): ((&f64, &f64), &f64)| match wanted {
            _ if wanted.is_nan() => shown.is_nan(),
            _ if wanted.is_infinite() => shown == wanted,
            _ if *tolerance > 0.0 => distance.abs() <= tolerance * wanted.abs().max(f64::MIN_POSITIVE),
            _ => distance == 0.0 && (shown - wanted).abs() <= 1e-5 * wanted.abs() && shown.signum() == wanted.signum(),
        };
        let is_right =
            shown.shape == wanted.shape && wanted.data.iter().zip(&shown.data).zip(&distance.data).all(agrees);
        (!is_right).then(|| format!("pair {number} of prints is\n{shown:?}\n{distance:?}\nfor\n{wanted:?}"))
    })
}

/// Runs a program by one of the ways that `tahr run` does not take by itself.
fn detour(seed: u64, program: &str) -> Finished {
    // Calls that cannot be followed leave their `?` sizes unknown, as in a library.
    let (keeps_calls, passes, level) = [
        (true, "--convert-mg-to-affine", "-O3"),
        (false, "--canonicalize --cse --convert-mg-to-affine=reductions=innermost", "-O0"),
        (true, "--canonicalize --convert-mg-to-affine=short-block=0", "-O0"),
        (false, "--convert-mg-to-affine=short-block=100000 --mg-outline-loops", "-O0"),
    ][(seed + seed / 8) as usize % 4];
    let mut module = tahr_on(&["opt"], program).ok();
    if keeps_calls {
        let header = regex::Regex::new(r"(?m)^( *func\.func .*) \{$").unwrap();
        module = header.replace_all(&module, "$1 attributes {no_inline} {").into_owned();
    }
    let arguments: Vec<_> = std::iter::once("opt").chain(passes.split(' ')).collect();
    tahr(&["run", level], tahr(&arguments, module).ok())
}

#[test]
fn random_programs_agree_with_the_evaluator() {
    for seed in seeds(0..8) {
        let (program, checks) = program(seed);
        let fail = |why: &str| {
            let path = format!("{}/seed-{seed}.mg", env!("CARGO_TARGET_TMPDIR"));
            std::fs::write(&path, &program).unwrap();
            panic!("{path}: {why}");
        };
        let ways = ["-O0", "-O3", "the detour"];
        let outputs = ways.map(|way| {
            let run = if way == ways[2] { detour(seed, &program) } else { tahr_on(&["run", way], &program) };
            let failure = (run.status != 0).then(|| format!("status {}: {}", run.status, run.stderr));
            failure.or_else(|| disagreement(&run.stdout, &checks)).inspect(|why| fail(&format!("with {way}, {why}")));
            mask_addresses(&run.stdout)
        });
        if outputs[0] != outputs[1] {
            fail("the levels print different text");
        }
    }
}

#[test]
fn random_programs_print_the_same_when_offloaded() {
    for seed in seeds(6..8) {
        let (program, level) = (program(seed).0, ["-O0", "-O3", "-O0"][seed as usize % 3]);
        let offloaded = tahr_on(&["run", level, "--target", "cuda-sim", "--remarks"], &program);
        assert!(offloaded.stderr.contains("remark: launch "), "seed {seed}: {}", offloaded.stderr);
        // The sign of a NaN is not specified.
        let [offloaded, expected] =
            [offloaded, tahr_on(&["run", "-O0"], &program)].map(|run| mask_addresses(&run.ok()).replace("-nan", "nan"));
        assert!(offloaded == expected, "seed {seed} prints other text:\n{program}");
    }
}
