//! The passes that `tahr run` and `tahr build` choose.

use tahr_dialects::arith::FastMath;
use tahr_rewrite::{Passes, Pipeline};

/// Every pass that comes with Tahr.
pub fn passes() -> Passes {
    let mut passes = Passes::default();
    for group in [tahr_rewrite::transforms::PASSES, tahr_lower::PASSES, tahr_loops::PASSES] {
        passes.register(group.iter().copied());
    }
    passes
}

/// How hard to optimise. No level changes what a program prints.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// Only lowers.
    O0,
    /// Also simplifies, and lets the back end optimise.
    O1,
    /// Also inlines, and moves invariant ops out of loops.
    O2,
    /// Also vectorises.
    #[default]
    O3,
}

/// What decides the way down to the llvm dialect.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CompileOptions {
    /// How hard to optimise.
    pub level: Level,
    /// What every float op may assume, besides its own flags.
    pub fast_math: FastMath,
    /// The width of the target's vector registers.
    pub vector_bits: u32,
}

impl Default for CompileOptions {
    fn default() -> Self {
        Self {
            level: Level::default(),
            fast_math: FastMath::default(),
            vector_bits: tahr_cpu::Target::host().vector_bits(),
        }
    }
}

impl CompileOptions {
    /// The passes that take a program at any level to the llvm dialect, ready for a back end.
    pub fn pipeline(&self) -> Pipeline {
        let steps = [
            (Level::O0, "lower-affine"),
            (Level::O0, "convert-vector-to-scf{target-rank=0}"),
            (Level::O0, "expand-strided-metadata"),
            (Level::O0, "lower-affine"),
            (Level::O0, "convert-scf-to-cf"),
            (Level::O0, "convert-vector-to-llvm"),
            (Level::O0, "finalize-memref-to-llvm"),
            (Level::O0, "convert-math-to-llvm{approximate-expm1=false approximate-log1p=false}"),
            (Level::O0, "convert-math-to-funcs"),
            (Level::O0, "convert-math-to-libm"),
            (Level::O0, "convert-vector-to-llvm"),
            (Level::O0, "convert-scf-to-cf"),
            (Level::O0, "convert-arith-to-llvm"),
            (Level::O0, "convert-index-to-llvm"),
            (Level::O0, "convert-ub-to-llvm"),
            (Level::O0, "convert-func-to-llvm"),
            (Level::O0, "convert-cf-to-llvm{on-failure=tahr}"),
            (Level::O0, "reconcile-unrealized-casts"),
            (Level::O0, "llvm-expand-math"),
        ];
        let passes = passes();
        let known = |step: &&(Level, &str)| passes.get(step.1.split('{').next().unwrap_or_default()).is_some();
        let chosen: Vec<_> =
            steps.iter().filter(|step| step.0 <= self.level).filter(known).map(|step| step.1).collect();
        Pipeline::parse(&passes, &chosen.join(",")).expect("the built-in pipeline names built-in passes")
    }
}
