//! Seeded random nests must compute the same after each loop pass, and after sequences of them, as they do unoptimised.
//! `TAHR_SEEDS=1000..3000 cargo test --test loop_transforms -- --nocapture` runs a long campaign, and
//! `TAHR_PASSES=fusion,jam` keeps it to the passes with such names.

#[path = "../common/mod.rs"]
mod common;
mod library;
mod nests;
mod program;
mod raising;
#[path = "../common/random.rs"]
mod random;
mod scheduler;
mod threads;

use std::collections::BTreeMap;
use std::ops::Range;

use random::Random;
use tahr::cpu::{Jit, Options, Returned};
use tahr::ir::{Context, Module};
use tahr::rewrite::{PassManager, Pipeline, Report};
use tahr::{CompileOptions, Level};

/// Each pass with some settings, and the least percentage of programs that it must change.
const PASSES: &[(&str, &[&str], usize)] = &[
    ("affine-loop-tile", &["tile-size=2", "tile-size=3 separate", "tile-sizes=4,2,3", "tile-sizes=2,5 separate"], 50),
    ("affine-loop-fusion", &["", "", "mode=producer", "maximal"], 15),
    (
        "affine-loop-unroll",
        &["", "unroll-factor=2 unroll-num-reps=2", "unroll-factor=3 cleanup-unroll", "unroll-factor=-1"],
        40,
    ),
    ("affine-loop-unroll-jam", &["unroll-jam-factor=2", "unroll-jam-factor=3"], 40),
    ("affine-loop-normalize", &[""], 40),
    ("affine-loop-coalescing", &[""], 40),
    ("affine-loop-interchange", &["permutation-map=1,0", "permutation-map=1,0", "permutation-map=2,0,1", ""], 15),
    ("affine-loop-distribute", &[""], 20),
    ("affine-loop-skew", &["", "factor=1", "factor=-2"], 25),
    (
        "affine-super-vectorize",
        &[
            "virtual-vector-size=4 vectorize-reductions",
            "virtual-vector-size=3 vectorize-reductions",
            "virtual-vector-size=2,4",
        ],
        25,
    ),
    ("affine-simplify-structures", &[""], 35),
    ("scf-for-loop-range-folding", &[""], 5),
    ("affine-parallelize", &["", "parallel-reductions"], 40),
    ("affine-scalrep", &[""], 10),
    ("affine-loop-invariant-code-motion", &[""], 40),
];

fn seeds() -> Range<u64> {
    common::seeds(0..40)
}

fn is_chosen(passes: &str) -> bool {
    std::env::var("TAHR_PASSES").unwrap_or_default().split(',').any(|name| passes.contains(name))
}

/// Runs passes, with the verifier after each.
fn run(context: &Context, pipeline: &Pipeline, text: &str) -> Result<Module, String> {
    let mut module = Module::parse(context, text, "random.mlir").map_err(|errors| errors.to_string())?;
    PassManager::new(context)
        .run(pipeline, &mut module, &mut Report::default())
        .map_err(|errors| errors.to_string())?;
    Ok(module)
}

fn transformed(context: &Context, passes: &str, kernel: &str) -> Result<String, String> {
    Ok(run(context, &Pipeline::parse(&tahr::passes(), passes).unwrap(), kernel)?.to_string())
}

/// Says of each kernel whether it computes what the first does. They share one program, which is compiled once.
fn agree(context: &Context, kernels: &[&str]) -> Result<Vec<bool>, String> {
    let (mut lowering, mut options) = (CompileOptions::default(), Options::default());
    (lowering.level, options.optimize) = (Level::O0, false);
    let mut passes = Pipeline::parse(&tahr::passes(), "outline-shares{threads=3}").unwrap();
    passes.append(lowering.pipeline());
    let jit = Jit::compile(&run(context, &passes, &program::around(kernels))?, &options).unwrap();
    // SAFETY: every subscript of a generated nest is within its memref, and a pass must keep it so.
    let Ok(Returned::I32(differences)) = (unsafe { jit.run_entry("main") }) else { return Err("no result".into()) };
    Ok((0..kernels.len()).map(|position| differences >> position & 1 == 0).collect())
}

#[test]
fn random_nests_keep_their_results() {
    let (context, mut changes, mut faults) = (tahr::context(), BTreeMap::<_, usize>::new(), Vec::new());
    for seed in seeds() {
        let mut random = Random::new(seed);
        let original = transformed(&context, "", &nests::kernel(&mut random)).unwrap();
        let set_up =
            |random: &mut Random, pass: usize| format!("{}{{{}}}", PASSES[pass].0, random.pick(PASSES[pass].1));
        let mut pipelines: Vec<_> = (0..PASSES.len()).map(|pass| set_up(&mut random, pass)).collect();
        for _ in 0..2 {
            let passes = [(); 3].map(|()| random.below(PASSES.len())).map(|pass| set_up(&mut random, pass));
            pipelines.push(passes.join(random.pick(&[",", ",", ",canonicalize,"])));
        }
        let mut variants = vec![("", original.clone())];
        for (position, passes) in pipelines.iter().enumerate().filter(|pair| is_chosen(pair.1)) {
            match transformed(&context, passes, &original) {
                Ok(new) if new == original => {}
                Ok(new) => {
                    *changes.entry(position).or_default() += 1;
                    variants.push((passes, new));
                }
                Err(why) => faults.push(format!("seed {seed}, {passes}: {why}\n{original}")),
            }
        }
        match agree(&context, &variants.iter().map(|variant| &*variant.1).collect::<Vec<_>>()) {
            Ok(verdicts) => {
                faults.extend(
                    variants.iter().zip(verdicts).filter(|pair| !pair.1).map(|((passes, new), _)| {
                        format!("seed {seed}, {passes}: the results differ\n{original}\n{new}")
                    }),
                )
            }
            Err(why) => faults.push(format!("seed {seed}: {why}\n{original}")),
        }
    }
    let shares = PASSES.iter().enumerate().filter(|pair| is_chosen(pair.1.0)).map(|(position, &(name, _, least))| {
        (name, 100 * changes.get(&position).unwrap_or(&0) / seeds().count(), least)
    });
    shares.clone().for_each(|(name, share, _)| println!("{name} changed {share}% of the programs"));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    shares.for_each(|(name, share, least)| assert!(share >= least, "{name} changed only {share}% of the programs"));
}

#[test]
fn a_wrong_kernel_is_noticed() {
    let kernel = |row: &str| {
        format!(
            "func.func @kernel({}) -> i32 {{
               affine.for %i = 0 to %n {{
                 %v = affine.load %a[%i, 0] : {matrix}
                 affine.store %v, %b[{row}, 1] : {matrix}
               }}
               return %x : i32
             }}",
            program::PARAMETERS,
            matrix = program::MATRIX
        )
    };
    assert_eq!(
        agree(&tahr::context(), &[&kernel("%i"), &kernel("%i mod 8"), &kernel("%i")]),
        Ok(vec![true, false, true])
    );
}
