//! Times the dependence problems of some programs in `tahr-presburger` and in isl.
//!
//!     cargo build --release && cargo bench -p tahr-presburger --bench dependences
//!
//! It takes the programs of `benches/kernels`, or those whose absolute paths follow a `--`.
//! The problems come from `tahr deps --problems`; `TAHR` may name the program. Both solvers read the same text, outside
//! the timing and anew for each pass, since isl remembers answers in its objects. They must give the same answers.

#[path = "../crates/tahr-presburger/tests/presburger/isl.rs"]
mod isl;

use std::ops::Range;
use std::path::Path;
use std::process::Command;

use tahr_presburger::{Budget, Optimum, Relation, Space, VarKind};

const PASSES: usize = 40;

/// A set whose dimensions are the source's counters, the sink's and the symbols.
struct Problem {
    text: String,
    dimensions: usize,
    first_of_sink: usize,
    /// The depths at which the distance is wanted.
    open: Range<usize>,
}

/// For each problem, `None` if it is empty, and else the least and greatest of each distance.
type Answers = Vec<Option<Vec<String>>>;

fn problems_of(file: &str) -> Vec<Problem> {
    let built = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/release/tahr");
    let tahr = std::env::var_os("TAHR").map_or(built, Into::into);
    let output = Command::new(tahr).args(["deps", "--problems", file]).output().expect("tahr is built");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let read = |line: &str| {
        let mut words = line.splitn(4, ' ').skip(2);
        let ((from, to), pairs) = (words.next()?.split_once("..")?, words.next()?.parse::<Relation>().ok()?);
        let (dimensions, first_of_sink) = (pairs.space().variables(), pairs.space().count(VarKind::Domain));
        let text = pairs.with_space(Space::set(dimensions, 0)).to_string();
        Some(Problem { text, dimensions, first_of_sink, open: from.parse().ok()?..to.parse().ok()? })
    };
    String::from_utf8_lossy(&output.stdout).lines().map(|line| read(line).expect(line)).collect()
}

/// What `work` gives, and the processor time of this thread that it takes, in microseconds.
fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let now = || {
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: the pointer is to a live `timespec`.
        unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
        time.tv_sec as f64 * 1e6 + time.tv_nsec as f64 / 1e3
    };
    let start = now();
    (work(), now() - start)
}

fn with_tahr(problems: &[Problem], with_distances: bool) -> (Answers, f64) {
    let prepare = |problem: &Problem| {
        let distance = |depth: usize| {
            let mut row = vec![0; problem.dimensions + 1];
            (row[depth], row[problem.first_of_sink + depth]) = (-1, 1);
            row
        };
        let objectives: Vec<Vec<i64>> = problem.open.clone().filter(|_| with_distances).map(distance).collect();
        (problem.text.parse::<Relation>().unwrap(), objectives)
    };
    let (prepared, budget) = (Vec::from_iter(problems.iter().map(prepare)), &mut Budget::unlimited());
    let solve = |(set, objectives): &(Relation, Vec<Vec<i64>>)| {
        let is_empty = set.is_empty(budget).unwrap();
        let range = |row: &Vec<i64>| [set.minimum(row, budget).unwrap(), set.maximum(row, budget).unwrap()];
        (!is_empty).then(|| objectives.iter().map(range).collect::<Vec<_>>())
    };
    let (answers, time) = timed(|| prepared.iter().map(solve).collect::<Vec<_>>());
    let word = |optimum: Optimum, endless: &str| optimum.finite().map_or(endless.into(), |value| value.to_string());
    let words = |[least, greatest]: [Optimum; 2]| [word(least, "-infty"), word(greatest, "infty")];
    (answers.into_iter().map(|answer| Some(answer?.into_iter().flat_map(words).collect())).collect(), time)
}

fn with_isl(isl: &isl::Isl, problems: &[Problem], with_distances: bool) -> (Answers, f64) {
    let prepare = |problem: &Problem| {
        let tuple = (0..problem.dimensions).map(|at| format!("x{at}")).collect::<Vec<_>>().join(", ");
        let distance =
            |depth| isl.objective(&format!("{{ [{tuple}] -> [(x{} - x{depth})] }}", problem.first_of_sink + depth));
        let objectives: Vec<_> = problem.open.clone().filter(|_| with_distances).map(distance).collect();
        (isl.set(&problem.text).unwrap(), objectives)
    };
    let prepared: Vec<_> = problems.iter().map(prepare).collect();
    let (answers, time) = timed(|| {
        let each = prepared.iter().map(|(set, objectives)| {
            let range =
                |objective| ["isl_set_min_val", "isl_set_max_val"].map(|function| set.optimise(function, objective));
            (!set.is_empty().unwrap()).then(|| objectives.iter().flat_map(range).collect::<Vec<_>>())
        });
        each.collect::<Vec<_>>()
    });
    (
        answers.into_iter().map(|answer| Some(answer?.iter().map(|value| value.text().unwrap()).collect())).collect(),
        time,
    )
}

fn main() {
    let mut files: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    if files.is_empty() {
        let kernels = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../benches/kernels");
        files.extend(kernels.read_dir().unwrap().map(|entry| entry.unwrap().path().display().to_string()));
        files.sort();
    }
    let (isl, mut ratios) = (isl::Isl::load(), [Vec::new(), Vec::new()]);
    println!(
        "{:24}{:>9}{:>32}{:>32}",
        "least microseconds", "problems", "emptiness: tahr, isl", "with distances: tahr, isl"
    );
    for (file, problems) in files.iter().map(|file| (file, problems_of(file))).filter(|(_, all)| !all.is_empty()) {
        print!("{:24}{:9}", Path::new(file).file_stem().unwrap_or_default().to_string_lossy(), problems.len());
        for with_distances in [false, true] {
            let (mut ours, mut theirs) = (f64::MAX, f64::MAX);
            for _ in 0..PASSES {
                let (found, expected) =
                    (with_tahr(&problems, with_distances), with_isl(&isl, &problems, with_distances));
                assert_eq!(found.0, expected.0, "the solvers disagree on {file}");
                (ours, theirs) = (ours.min(found.1), theirs.min(expected.1));
            }
            print!("{ours:22.1}{theirs:10.1}");
            ratios[usize::from(with_distances)].push(theirs / ours);
        }
        println!();
    }
    let [emptiness, all] =
        ratios.map(|each| (each.iter().map(|ratio| ratio.ln()).sum::<f64>() / each.len() as f64).exp());
    println!("isl's time over Tahr's, geometric mean: {emptiness:.1} for emptiness, {all:.1} with distances");
}
