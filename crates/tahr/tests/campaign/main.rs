//! Generated programs must print the same by every way of compiling them as they do in the interpreter.
//! `TAHR_SEEDS=0..50000 cargo test --release --test campaign -- --ignored --nocapture` runs a long campaign.

#[path = "../common/mod.rs"]
mod common;
#[path = "../mountain_goat/evaluator.rs"]
mod evaluator;
#[path = "../mountain_goat/expression.rs"]
mod expression;
#[path = "../mountain_goat/generator.rs"]
mod generator;
mod programs;
#[path = "../common/random.rs"]
mod random;
#[path = "../mountain_goat/statements.rs"]
#[expect(dead_code, reason = "here the interpreter says what must be printed")]
mod statements;
mod ways;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use ways::Way::{self, MlirRunner, Nodes, RandomPasses, Ranks, Run, Scheduled, Threads, Valgrind};

/// Every program runs at `-O0` and `-O3`, and by one of these. Their number is prime, so each meets both languages.
const IN_TURN: [Way; 13] = [
    RandomPasses,
    Run("-O3 --max-vector-bits 128"),
    Scheduled,
    RandomPasses,
    Run("-O0 --target cuda-sim"),
    Threads,
    RandomPasses,
    Run("-O3 --max-vector-bits 256"),
    Nodes,
    RandomPasses,
    Run("-O3 --target cuda-sim"),
    Run("-O2"),
    Run("-O1"),
];

fn own_ways(seed: u64) -> Vec<Way> {
    vec![Run("-O0"), Run("-O3"), IN_TURN[seed as usize % IN_TURN.len()]]
}

/// Runs one program, and says how each way went wrong. The file of a program that fails is kept.
fn faults(seed: u64, ways: &[Way], folder: &Path) -> Vec<String> {
    let (extension, text) = match seed % 10 {
        9 => ("mg", statements::program(seed, 3, true).0),
        // LLVM rounds twice on the way to the narrow floats.
        _ => ("mlir", programs::program(seed, ways.contains(&MlirRunner))),
    };
    let file = folder.join(format!("seed-{seed}.{extension}"));
    std::fs::write(&file, text).unwrap();
    let faults: Vec<_> = match Run("--interpret").take(&file, seed).1 {
        Err(why) => vec![format!("the interpreter: {why}")],
        Ok(expected) if expected.is_empty() => vec!["nothing is printed".into()],
        Ok(expected) => (ways.iter().map(|way| way.take(&file, seed)))
            .filter_map(|(how, found)| match found {
                Ok(found) => (found != expected).then(|| format!("{how}: the output differs")),
                Err(why) => Some(format!("{how}: {why}")),
            })
            .collect(),
    };
    if faults.is_empty() {
        std::fs::remove_file(&file).unwrap();
    }
    faults.into_iter().map(|fault| format!("{}: {}", file.display(), fault.trim_end())).collect()
}

fn folder(name: &str) -> std::path::PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("campaign").join(name);
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

/// Takes the seeds of `TAHR_SEEDS`, or else `default`, on all cores.
fn campaign(name: &str, default: Range<u64>, ways: impl Fn(u64) -> Vec<Way> + Sync) {
    let seeds = common::seeds(default);
    let (next, folder) = (AtomicU64::new(seeds.start), folder(name));
    let (runs, failures) = (Mutex::new(BTreeMap::<Way, usize>::new()), AtomicU64::new(0));
    let work = || {
        for seed in std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&seed| seed < seeds.end)
        {
            let ways = ways(seed);
            let faults = faults(seed, &ways, &folder);
            faults.iter().for_each(|fault| println!("{fault}"));
            failures.fetch_add(u64::from(!faults.is_empty()), Ordering::Relaxed);
            ways.into_iter().for_each(|way| *runs.lock().unwrap().entry(way).or_default() += 1);
            if (seed + 1).is_multiple_of(1000) {
                println!("{} programs so far, of which {failures:?} failed", seed + 1 - seeds.start);
            }
        }
    };
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| (0..cores).for_each(|_| _ = scope.spawn(work)));
    runs.into_inner().unwrap().iter().for_each(|(way, count)| println!("{count:>7} {way:?}"));
    assert_eq!(failures.into_inner(), 0, "some of the programs {seeds:?} failed");
}

#[test]
fn generated_programs_print_what_the_interpreter_does() {
    campaign("own", 0..65, own_ways);
}

#[test]
#[ignore = "needs MLIR 22, Open MPI and valgrind"]
fn oracle_generated_programs_also_under_mlir_mpi_and_valgrind() {
    campaign("oracle", 100..200, |seed| {
        let outside = match seed % 100 {
            3 | 9 if seed % 1000 / 100 == 1 => Some(Valgrind),
            17 | 59 => Some(Ranks),
            _ => (seed % 20 == 2).then_some(MlirRunner),
        };
        own_ways(seed).into_iter().chain(outside).collect()
    });
}

#[test]
fn false_promises_about_overlap_and_rounding_are_noticed() {
    let folder = folder("controls");
    for flags in ["-O3 --assume-no-alias", "-O3 --fast-math"] {
        let differs =
            |seed| faults(seed, &[Run(flags)], &folder).iter().any(|fault| fault.ends_with("the output differs"));
        assert!((0..1000).any(differs), "{flags}");
    }
}
