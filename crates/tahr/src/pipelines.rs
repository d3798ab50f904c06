//! The passes that `tahr run` and `tahr build` choose.

use std::num::NonZeroUsize;

use tahr_dialects::arith::FastMath;
use tahr_ir::Context;
use tahr_ptx::Chip;
use tahr_rewrite::{Passes, Pipeline};

/// A context with every dialect that comes with Tahr.
pub fn context() -> Context {
    let mut context = tahr_dialects::context();
    context.register(&tahr_mg::DIALECT);
    context.register(&tahr_arey::DIALECT);
    context.register(&tahr_dhir::DIALECT);
    tahr_gpu::register(&mut context);
    context
}

/// Every pass that comes with Tahr.
pub fn passes() -> Passes {
    let mut passes = Passes::default();
    passes.register(tahr_gpu::PASSES.iter().chain(tahr_ptx::PASSES).copied());
    for group in [tahr_rewrite::transforms::PASSES, tahr_lower::PASSES, tahr_loops::PASSES, tahr_mg::PASSES] {
        passes.register(group.iter().copied());
    }
    passes.register(tahr_dhir::PASSES.iter().chain(tahr_arey::PASSES).copied());
    passes
}

/// What runs a program's kernels. The rest of it always runs on the CPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Processor {
    /// The program has no kernels.
    #[default]
    Cpu,
    /// An NVIDIA GPU, through its driver.
    Cuda,
    /// Tahr's simulator, which runs the same PTX on any machine.
    CudaSim,
}

/// How hard to optimise. No level changes what a program prints.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Level {
    /// Only lowers.
    O0,
    /// Also simplifies, and lets the back end optimise.
    O1,
    /// Also inlines, moves invariant ops out of loops, and finds cheaper forms by equality saturation.
    O2,
    /// Also schedules and vectorises loops.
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
    /// Whether no memref argument overlaps another, or a global.
    pub assume_no_alias: bool,
    /// The width of the target's vector registers.
    pub vector_bits: u32,
    /// The width for the loops that the target has wider registers for.
    pub wide_vector_bits: u32,
    /// The size of one core's second-level cache.
    pub cache_bytes: u32,
    /// Whether a product and a sum are one instruction.
    pub has_fused_multiply_add: bool,
    /// How many threads run a parallel loop. `None` leaves that to the runtime, which reads `TAHR_NUM_THREADS` or
    /// counts the cores. With 1, the code does not call the runtime's pool, as LLVM IR must not.
    pub threads: Option<NonZeroUsize>,
    /// What runs the kernels.
    pub processor: Processor,
    /// The GPU that kernels are compiled for, unless their module names its own.
    pub chip: Chip,
    /// For a module that [is distributed](tahr_dhir::is_distributed), the function that all ranks start with.
    pub cluster_entry: Option<String>,
    /// Whether every load and store checks its indices, as after `--arey-check-bounds`.
    pub check_bounds: bool,
    /// Whether every op prints its results, as after `--arey-trace`.
    pub trace: bool,
}

/// The options for this machine. Without the feature `cpu` they are for one with 128-bit vectors.
impl Default for CompileOptions {
    fn default() -> Self {
        #[cfg(feature = "cpu")]
        return Self::for_target(&tahr_cpu::Target::host(), None);
        #[cfg(not(feature = "cpu"))]
        return Self::for_any_machine();
    }
}

impl CompileOptions {
    /// The defaults for a machine, given [`max_vector_bits`](tahr_cpu::Options::max_vector_bits).
    #[cfg(feature = "cpu")]
    pub fn for_target(target: &tahr_cpu::Target, max_vector_bits: Option<u32>) -> Self {
        Self {
            vector_bits: target.vector_bits(),
            wide_vector_bits: target.wide_vector_bits(max_vector_bits),
            cache_bytes: target.cache_bytes(),
            has_fused_multiply_add: target.has_fused_multiply_add(),
            ..Self::for_any_machine()
        }
    }

    fn for_any_machine() -> Self {
        Self {
            level: Level::default(),
            fast_math: FastMath::default(),
            assume_no_alias: false,
            vector_bits: 128,
            wide_vector_bits: 128,
            cache_bytes: 512 << 10,
            has_fused_multiply_add: false,
            threads: None,
            processor: Processor::default(),
            chip: Chip::default(),
            cluster_entry: None,
            check_bounds: false,
            trace: false,
        }
    }

    /// The passes that take a program at any level to the llvm dialect, ready for a back end.
    pub fn pipeline(&self) -> Pipeline {
        let mut steps = self.optimisation();
        steps.push("convert-arey-to-llvm".into());
        steps.extend(tahr_lower::FIRST_STEPS.iter().map(|(name, options)| {
            let options: Vec<_> = options.iter().map(|(option, value)| format!("{option}={value}")).collect();
            format!("{name}{{{}}}", options.join(" "))
        }));
        steps.push("convert-cf-to-llvm{on-failure=tahr}".into());
        steps.push(match self.processor {
            Processor::Cpu => "convert-to-llvm".into(),
            Processor::Cuda => "gpu-to-llvm,gpu-binary-to-llvm{driver source-lines}".into(),
            Processor::CudaSim => "gpu-to-llvm,gpu-binary-to-llvm{simulator source-lines}".into(),
        });
        steps.push("reconcile-unrealized-casts,llvm-expand-math".into());
        parse(&steps)
    }

    /// The first part of [`pipeline`](Self::pipeline), after which the PTX of the kernels stands in a `gpu.binary`.
    pub fn kernel_pipeline(&self) -> Pipeline {
        parse(&self.optimisation())
    }

    /// The first part of [`pipeline`](Self::pipeline), after which the program is tasks on the nodes of its cluster.
    pub(crate) fn task_pipeline(&self) -> Pipeline {
        let mut steps = self.optimisation();
        steps.truncate(steps.iter().position(|step| step.starts_with("lower-converge")).unwrap_or(0));
        parse(&steps)
    }

    /// The steps that divide the program among the nodes of its cluster, if it has one.
    fn distribution(&self) -> Vec<String> {
        let steps = |entry: &String| {
            let entry = format!("{{entry=\"{}\"}}", entry.replace(['"', '\\'], "_"));
            [
                "func.func(raise-scf-to-affine{unfold-parallel})".into(),
                format!("affine-to-dhir,std-to-dhir{entry},lower-replicate"),
                format!("lower-converge,dhir-to-mpi{entry}"),
            ]
        };
        self.cluster_entry.iter().flat_map(steps).collect()
    }

    /// The steps that make kernels, and compile them.
    fn kernels(&self) -> Vec<String> {
        let on_modules = [
            (Level::O1, "canonicalize,lower-affine,expand-strided-metadata,lower-affine,canonicalize,cse"),
            (Level::O2, "loop-invariant-code-motion,cse"),
            (Level::O0, "convert-arey-to-llvm,convert-gpu-to-nvvm"),
        ];
        let chosen: Vec<_> = on_modules.iter().filter(|step| step.0 <= self.level).map(|step| step.1).collect();
        let has_redux = if self.chip.number() >= 80 { "{has-redux}" } else { "" };
        let keeps_bits = self.level == Level::O0 && self.fast_math == FastMath::NONE;
        vec![
            format!(
                "{}gpu-offload{{keep-bits={keeps_bits}{}}}",
                if self.assume_no_alias { "assume-no-alias," } else { "" },
                if self.cluster_entry.is_some() { " only-marked" } else { "" }
            ),
            "convert-parallel-loops-to-gpu,gpu-launch-sink-index-computations,gpu-kernel-outlining,symbol-dce".into(),
            format!("nvvm-attach-target{{chip={} O=3 only-if-none}}", self.chip),
            format!("gpu.module({}{has_redux})", chosen.join(",")),
            "gpu-merge-modules,gpu-module-to-binary".into(),
        ]
    }

    /// The steps before the host's code is lowered.
    fn optimisation(&self) -> Vec<String> {
        let mut steps = Vec::new();
        let flags =
            FastMath::CASES.iter().filter(|case| case.1.is_power_of_two() && self.fast_math.bits() & case.1 != 0);
        let flags: Vec<_> = flags.map(|case| case.0).collect();
        if !flags.is_empty() {
            steps.push(format!("assume-fast-math{{flags={}}}", flags.join(",")));
        }
        let widths = format!("vector-bits={} wide-bits={}", self.vector_bits, self.wide_vector_bits);
        let vectorize = format!("vectorize-loops{{{widths}}}");
        let contract = if self.has_fused_multiply_add { ",contract-floats" } else { "" };
        let raise = "raise-scf-to-affine{unfold-parallel}";
        let schedule = format!(
            "canonicalize,loop-invariant-code-motion,cse,{raise},schedule-loops{{{widths} cache-bytes={}}}{contract}",
            self.cache_bytes
        );
        let threads = self.threads.map_or(0, |threads| threads.get().min(1024));
        let threads = if self.processor == Processor::Cpu || self.cluster_entry.is_some() { threads } else { 1 };
        let share = format!("share-loops{{threads={threads}}}");
        let on_functions = [
            (Level::O3, &schedule[..]),
            (Level::O1, "canonicalize"),
            (Level::O3, &share),
            (Level::O1, "lower-affine,canonicalize,cse"),
            (Level::O2, "loop-invariant-code-motion,cse"),
            (Level::O3, &vectorize),
            (Level::O1, "expand-strided-metadata,lower-affine,canonicalize,cse"),
            (Level::O2, "loop-invariant-code-motion"),
        ];
        let chosen: Vec<_> = on_functions.iter().filter(|step| step.0 <= self.level).map(|step| step.1).collect();
        let saturate =
            |dialects| (self.level >= Level::O2).then(|| format!("saturate{{dialects={dialects} max-steps=8000}}"));
        steps.extend(saturate("mg").filter(|_| !self.trace));
        let reductions = if self.processor == Processor::Cpu { "" } else { "reductions=innermost " };
        steps.push(format!("convert-mg-to-affine{{{reductions}check-allocations=true}}"));
        // Before any other pass, so that they see the ops of the source, and the trace does not show the checks.
        steps.extend(self.trace.then(|| "arey-trace".into()));
        steps.extend(self.check_bounds.then(|| "arey-check-bounds".into()));
        steps.extend((self.level >= Level::O2).then(|| "inline".into()));
        let aliases = if self.assume_no_alias { "assume-no-alias" } else { "infer-no-alias" };
        steps.extend((self.level == Level::O3).then(|| aliases.into()));
        steps.extend(self.distribution());
        if self.processor != Processor::Cpu {
            steps.extend(self.kernels());
        }
        steps.extend((!chosen.is_empty()).then(|| format!("func.func({})", chosen.join(","))));
        // Last, so that the loop passes see indices as they were written, and invariant ops have left their loops.
        steps.extend(saturate("arith,math"));
        steps.extend((self.level == Level::O3 && threads != 1).then(|| format!("outline-shares{{threads={threads}}}")));
        steps
    }
}

fn parse(steps: &[String]) -> Pipeline {
    Pipeline::parse(&passes(), &steps.join(",")).expect("the built-in pipeline names built-in passes")
}
