//! Loop transforms. Each is a function on some loops, and a pass that applies it throughout a function.
//!
//! A transform either changes nothing and gives an [`Obstacle`], or keeps all that the program computes. Where only
//! memrefs that may overlap stand in its way, it keeps a copy of the loops behind a run-time test. It erases the loops
//! that it is given, unless it says otherwise, and names the new ones in its result, so that transforms compose:
//!
//! ```
//! use tahr_dialects::affine::For;
//! use tahr_ir::Module;
//! use tahr_loops::transform::{interchange, perfect_band, tile, unroll};
//!
//! let source = "func.func @fill(%A: memref<?x?xf32>, %n: index, %x: f32) {
//!     affine.for %i = 0 to %n {
//!         affine.for %j = 0 to 64 {
//!             affine.store %x, %A[%j, %i] : memref<?x?xf32>
//!         }
//!     }
//!     return
//! }";
//! let mut module = Module::parse(&tahr_dialects::context(), source, "fill.mlir")?;
//! let root = module.root.walk(&module.ir).find_map(|op| op.cast::<For>(&module.ir)).unwrap();
//! let band = perfect_band(&module.ir, root);
//! let swapped = interchange(&mut module.ir, &band, &[1, 0])?;
//! let tiled = tile(&mut module.ir, &swapped.loops, &[8, 32])?;
//! unroll(&mut module.ir, tiled.loops[3], 4)?;
//! assert!(module.to_string().contains("= 0 to 64 step 8"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod band;
mod coalesce;
mod distribute;
mod fuse;
mod groups;
mod inputs;
mod interchange;
mod jam;
mod legality;
mod nests;
mod normalize;
mod overlay;
mod range;
mod range_folding;
mod schedule;
mod simplify;
mod skew;
mod tile;
mod tile_pass;
mod unroll;
mod vectorize;

pub use band::perfect_band;
pub use coalesce::{AFFINE_LOOP_COALESCING, coalesce};
pub use distribute::{AFFINE_LOOP_DISTRIBUTE, distribute};
pub use fuse::{AFFINE_LOOP_FUSION, fuse};
pub(crate) use inputs::Inputs;
pub use interchange::{AFFINE_LOOP_INTERCHANGE, interchange};
pub use jam::{AFFINE_LOOP_UNROLL_JAM, unroll_and_jam};
pub use normalize::{AFFINE_LOOP_NORMALIZE, normalize};
use range::LARGEST_STEP;
pub(crate) use range::group_sizes;
pub use range_folding::{SCF_FOR_LOOP_RANGE_FOLDING, fold_range};
pub use schedule::SCHEDULE_LOOPS;
pub use simplify::{AFFINE_SIMPLIFY_STRUCTURES, simplify_structures};
pub use skew::{AFFINE_LOOP_SKEW, skew, skew_for_tiling};
use tahr_dialects::affine::For;
use tahr_ir::{Diagnostic, Location};
use tahr_rewrite::Job;
pub use tile::{tile, tile_and_separate};
pub use tile_pass::AFFINE_LOOP_TILE;
pub use unroll::{AFFINE_LOOP_UNROLL, unroll, unroll_fully};
pub use vectorize::{AFFINE_SUPER_VECTORIZE, super_vectorize};

use crate::analysis::{Obstacle, behind_tests, listed};

type Declinable<T> = Result<T, Obstacle>;

/// What a transform has made.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Transformed {
    /// The new loops; each transform says which.
    pub loops: Vec<For>,
    /// How many pairs of memrefs must not overlap for them to run.
    pub overlap_tests: usize,
}

impl Transformed {
    fn new(loops: Vec<For>, overlap_tests: usize) -> Self {
        Self { loops, overlap_tests }
    }
}

/// The words of a remark on what became of a loop.
fn verdict(done: &str, how: &str, outcome: &Declinable<Transformed>) -> String {
    match outcome {
        Ok(made) => format!("loop {done}{how}{}", behind_tests(made.overlap_tests)),
        Err(why) => format!("loop not {done}: {why}"),
    }
}

fn report(job: &mut Job, at: Location, done: &str, how: &str, outcome: Declinable<Transformed>) -> Option<Transformed> {
    job.remark(at, verdict(done, how, &outcome));
    outcome.ok()
}

fn check_factor(factor: i64) -> Declinable<()> {
    match factor {
        1..=LARGEST_STEP => Ok(()),
        _ => Err(Obstacle::new(format!("{factor} is not from 1 to {LARGEST_STEP}"))),
    }
}

/// The numbers of an option, which has commas between them.
fn numbers_in(job: &Job, name: &str, least: i64) -> tahr_ir::Result<Vec<i64>> {
    let number = |word: &str| {
        word.trim().parse().ok().filter(|number| (least..=LARGEST_STEP).contains(number)).ok_or_else(|| {
            let message =
                format_args!("the option '{name}' takes numbers from {least} to {LARGEST_STEP}, not '{word}'");
            Diagnostic::error(job.root.location(job.ir), message)
        })
    };
    let list = job.text(name).trim_matches(['{', '}']);
    list.split(',').filter(|_| !list.is_empty()).map(number).collect()
}

/// The value of an option that is declared as an integer.
fn number_in(job: &Job, name: &str, least: i64) -> tahr_ir::Result<i64> {
    Ok(numbers_in(job, name, least)?[0])
}

/// The value of an option that is only a limit, so that a very large one is as good as any other.
fn limit_in(job: &Job, name: &str) -> tahr_ir::Result<i64> {
    if job.integer(name) > LARGEST_STEP { Ok(LARGEST_STEP) } else { number_in(job, name, 0) }
}
