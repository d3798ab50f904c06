//! The ways to run a program, all of which must print what the interpreter does.

use std::path::Path;

use crate::common::{OPEN_MPI, TAHR, in_project, llvm, mask_addresses, run, runner_libraries};
use crate::random::Random;

/// Passes that may run in any order, each with some settings.
const PASSES: &[(&str, &[&str])] = &[
    ("affine-loop-coalescing", &[""]),
    ("affine-loop-distribute", &[""]),
    ("affine-loop-fusion", &["", "mode=producer", "maximal"]),
    ("affine-loop-interchange", &["", "permutation-map=1,0", "permutation-map=2,0,1"]),
    ("affine-loop-invariant-code-motion", &[""]),
    ("affine-loop-normalize", &[""]),
    ("affine-loop-skew", &["", "factor=1"]),
    ("affine-loop-tile", &["tile-size=2", "tile-size=3 separate", "tile-sizes=4,2,3"]),
    ("affine-loop-unroll", &["unroll-factor=2", "unroll-factor=3 cleanup-unroll"]),
    ("affine-loop-unroll-jam", &["unroll-jam-factor=2", "unroll-jam-factor=3"]),
    ("affine-parallelize", &["", "parallel-reductions"]),
    ("affine-scalrep", &[""]),
    ("affine-simplify-structures", &[""]),
    ("affine-super-vectorize", &["virtual-vector-size=4 vectorize-reductions", "virtual-vector-size=2,3"]),
    ("arith-expand", &[""]),
    ("canonicalize", &[""]),
    ("cse", &[""]),
    ("fold-memref-alias-ops", &[""]),
    ("infer-no-alias", &[""]),
    ("inline", &[""]),
    ("loop-invariant-code-motion", &[""]),
    ("lower-affine", &[""]),
    ("mem2reg", &[""]),
    ("raise-scf-to-affine", &["", "unfold-parallel"]),
    ("saturate", &[""]),
    ("sccp", &[""]),
    ("scf-for-loop-range-folding", &[""]),
    ("scf-for-to-while", &[""]),
    ("schedule-loops", &["least-work=0 cache-bytes=2048", "least-work=0 wide-bits=256"]),
    ("vectorize-loops", &["", "vector-bits=256"]),
];

/// MLIR's own way down. Affine loops go first, since its greedy passes can fold a `max` of equal bounds to no bound.
const MLIR_LOWERING: &str = "--lower-affine --lower-vector-multi-reduction --convert-vector-to-scf \
    --expand-strided-metadata --lower-affine --convert-scf-to-cf --convert-vector-to-llvm --arith-expand \
    --convert-to-llvm --reconcile-unrealized-casts";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Way {
    /// `tahr run` with these flags.
    Run(&'static str),
    RandomPasses,
    /// These two force their passes on loops that are too small to gain.
    Scheduled,
    Threads,
    /// Three nodes in one process.
    Nodes,
    Ranks,
    MlirRunner,
    /// The compiler, the code in its memory, and an executable, which must also leak nothing.
    Valgrind,
}

/// What a command prints, less what is not specified: addresses, and the sign of a NaN.
fn output(command: &[&str], input: &str) -> Result<String, String> {
    let finished = run("timeout", &[&["120"], command].concat(), input);
    if finished.status != 0 || finished.stderr.contains("warning: ") {
        return Err(format!("status {}: {}", finished.status, finished.stderr));
    }
    Ok(if finished.stdout.contains("base@") {
        mask_addresses(&finished.stdout).replace("-nan", "nan")
    } else {
        finished.stdout
    })
}

fn words(text: &str) -> Vec<&str> {
    text.split_whitespace().collect()
}

fn after_passes(file: &str, passes: &str, flags: &str) -> Result<String, String> {
    let lowering = if file.ends_with(".mg") { "convert-mg-to-affine," } else { "" };
    let pipeline = format!("{lowering}{passes}");
    let done = output(&[TAHR, "opt", file, "-p", &pipeline], "");
    done.and_then(|text| output(&[vec![TAHR, "run"], words(flags)].concat(), &text))
}

impl Way {
    /// Gives how the way went for this seed, and what the program printed.
    pub fn take(self, file: &Path, seed: u64) -> (String, Result<String, String>) {
        let (file, mut random) = (file.to_str().unwrap(), Random::new(!seed));
        let cluster = in_project("testsuite/dhir/Inputs/free.json").display().to_string();
        let level = random.pick(&["-O0", "-O3"]);
        let on_nodes = [TAHR, "run", level, file, "--system-config", &cluster];
        let passes = match self {
            Self::Run(flags) => return (flags.into(), output(&[vec![TAHR, "run", file], words(flags)].concat(), "")),
            Self::Nodes => return (format!("{level} on three nodes"), output(&on_nodes, "")),
            Self::Ranks => {
                let command = [words(OPEN_MPI), vec!["-np", "3"], on_nodes.to_vec()].concat();
                return (format!("{level} on three ranks"), output(&command, ""));
            }
            Self::MlirRunner => return ("mlir-runner".into(), by_mlir(file)),
            Self::Valgrind => return (format!("{level} under valgrind"), under_valgrind(file, level)),
            Self::Scheduled => format!(
                "inline,infer-no-alias,canonicalize,loop-invariant-code-motion,cse,raise-scf-to-affine,\
                 schedule-loops{{least-work=0 cache-bytes={} wide-bits={}}},lower-affine",
                random.pick(&[1024, 4096, 65536]),
                random.pick(&[128, 256, 512])
            ),
            Self::Threads => {
                "canonicalize,raise-scf-to-affine,share-loops{threads=3 least-work=1},outline-shares{threads=3}".into()
            }
            Self::RandomPasses => {
                let count = 2 + random.below(4);
                let pass = |_| {
                    let (name, settings) = random.pick(PASSES);
                    format!("{name}{{{}}}", random.pick(settings))
                };
                (0..count).map(pass).collect::<Vec<_>>().join(",")
            }
        };
        let level = if self == Self::RandomPasses { random.pick(&["-O0", "-O0", "-O1", "-O3"]) } else { level };
        (format!("'{passes}' and {level}"), after_passes(file, &passes, level))
    }
}

fn by_mlir(file: &str) -> Result<String, String> {
    let [opt, runner] = ["bin/mlir-opt", "bin/mlir-runner"].map(|tool| llvm(tool).display().to_string());
    let lowered = output(&[vec![&opt[..], file], words(MLIR_LOWERING)].concat(), "")?;
    let libraries = format!("--shared-libs={}", runner_libraries().join(","));
    output(&[&runner, "-e", "main", "--entry-point-result=void", &libraries], &lowered)
}

fn under_valgrind(file: &str, level: &str) -> Result<String, String> {
    let checked = |command: &[&str]| output(&[&["valgrind", "-q", "--error-exitcode=9"], command].concat(), "");
    let folder = tempfile::tempdir().unwrap();
    let executable = folder.path().join("program").display().to_string();
    // Under valgrind the compiler sees only the CPU features that valgrind can run.
    checked(&[TAHR, "build", level, file, "-o", &executable])?;
    let built = checked(&["--leak-check=full", &executable])?;
    let in_memory = checked(&[TAHR, "run", level, file])?;
    if built == in_memory { Ok(built) } else { Err("the executable prints something else".into()) }
}
