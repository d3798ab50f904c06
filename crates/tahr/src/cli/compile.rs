//! What `tahr run`, `tahr build` and `tahr explore` share: their flags, and the way from a file through the passes.

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use tahr::cpu::{self, Target};
use tahr::dialects::arith::FastMath;
use tahr::ir::{Context, Diagnostics, Module, Op, SymbolTable};
use tahr::mg::Purpose;
use tahr::ptx::Chip;
use tahr::rewrite::{PassManager, Pipeline, Report, Selection};
use tahr::{CompileOptions, Level, Processor};

use super::files::{self, Input};
use super::{ERROR, Outcome, WRONG_CALL, after_own_passes, cluster, complain, kernels, reproducer, tool};

#[derive(Args)]
pub struct Common {
    /// The program, in MLIR at any level or in Mountain Goat (`.mg`); `-` is MLIR on standard input
    #[arg(default_value = "-")]
    pub file: PathBuf,
    /// How hard to optimise
    #[arg(short = 'O', value_name = "0-3", default_value = "3", value_parser = level, overrides_with = "level")]
    level: Level,
    /// The function that the program starts with
    #[arg(short, long, value_name = "NAME", default_value = "main")]
    pub entry: String,
    /// Lets every float op assume these fastmath flags, or all of them
    #[arg(long, value_name = "FLAGS", num_args = 0..=1, require_equals = true, default_missing_value = "fast", value_parser = fast_math)]
    fast_math: Option<FastMath>,
    /// Promises that no memref argument overlaps another, or a global
    #[arg(long)]
    assume_no_alias: bool,
    /// The most threads to use [default: TAHR_NUM_THREADS, or one for each core]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
    /// Libraries whose functions the program may call
    #[arg(long, value_name = "A.so,B.so", value_delimiter = ',')]
    shared_libs: Vec<PathBuf>,
    /// What runs the kernels: nothing, an NVIDIA GPU, or a simulator of one
    #[arg(long, value_name = "cpu|cuda|cuda-sim", default_value = "cpu", value_parser = kernels::processor)]
    pub target: Processor,
    /// The oldest GPU that the kernels must run on [default: sm_61]
    #[arg(long, value_name = "sm_XX")]
    pub chip: Option<Chip>,
    /// The cluster to divide the program among; start it with an MPI launcher and a rank for each node
    #[arg(long, value_name = "FILE")]
    system_config: Option<PathBuf>,
    /// The machine to compile for, such as aarch64-linux-gnu [default: this one]
    #[arg(long, value_parser = Target::from_triple)]
    triple: Option<Target>,
    /// The widest vector registers to use; 128 leaves all code to Cranelift [default: all that the machine has]
    #[arg(long, value_name = "128|256|512", value_parser = vector_bits)]
    max_vector_bits: Option<u32>,
    /// Checks the indices of every load and store while the program runs
    #[arg(long)]
    arey_check_bounds: bool,
    /// Prints the results of every op, with its source line, while the program runs
    #[arg(long)]
    arey_trace: bool,
    /// Says for each loop how it was vectorised, or why it was not
    #[arg(long)]
    remarks: bool,
    /// Shows the chosen passes on standard error, as `tahr opt --pass-pipeline` takes them
    #[arg(long)]
    print_pipeline: bool,
    /// Shows the program on standard error after each pass that changes it
    #[arg(long)]
    print_ir: bool,
    /// For `run` and `build`: interprets after each pass, and names the first that changes what the program does
    #[arg(long)]
    pub check_passes: bool,
}

fn level(digit: &str) -> Result<Level, &'static str> {
    let levels = [Level::O0, Level::O1, Level::O2, Level::O3];
    digit.parse().ok().and_then(|number: usize| levels.get(number).copied()).ok_or("the levels are 0, 1, 2 and 3")
}

fn vector_bits(number: &str) -> Result<u32, &'static str> {
    number.parse().ok().filter(|bits| [128, 256, 512].contains(bits)).ok_or("the widths are 128, 256 and 512")
}

fn fast_math(words: &str) -> Result<FastMath, String> {
    let known = || FastMath::CASES.iter().map(|case| case.0).collect::<Vec<_>>().join(", ");
    let flag = |word| FastMath::from_word(word).ok_or_else(|| format!("'{word}' is none of {}", known()));
    words.split(',').try_fold(FastMath::default(), |flags, word| Ok(flags | flag(word)?))
}

/// A program that verifies, with the text that its diagnostics point into.
pub struct Program {
    pub input: Input,
    pub module: Module,
}

impl Program {
    pub fn check<T>(&self, result: Result<T, Diagnostics>) -> Outcome<T> {
        self.input.check(result)
    }
}

impl Common {
    pub fn machine(&self) -> Target {
        self.triple.clone().unwrap_or_else(Target::host)
    }

    pub fn back_end_options(&self) -> cpu::Options {
        let mut options = cpu::Options::default();
        (options.optimize, options.shared_libraries) = (self.level > Level::O0, self.shared_libs.clone());
        options.max_vector_bits = self.max_vector_bits;
        options
    }

    pub fn read(&self, purpose: Purpose) -> Outcome<Program> {
        let input = Input::read(&self.file)?;
        let module = self.parse(&input, purpose)?;
        input.show(&module.warnings);
        Ok(Program { input, module })
    }

    fn parse(&self, input: &Input, purpose: Purpose) -> Outcome<Module> {
        let mut context = tool().context();
        context.keep_names = self.arey_trace;
        let mut module = input.parse(&context, purpose)?;
        cluster::record(self.system_config.as_deref(), &mut module)?;
        Ok(module)
    }

    /// `may_share` says whether the program could ever have several threads.
    pub fn lowered(&self, purpose: Purpose, may_share: bool) -> Outcome<Program> {
        self.transformed(purpose, may_share, CompileOptions::pipeline)
    }

    pub fn transformed(
        &self,
        purpose: Purpose,
        may_share: bool,
        passes: fn(&CompileOptions) -> Pipeline,
    ) -> Outcome<Program> {
        let options = self.options(may_share)?;
        let (mut program, mut report) = (self.read(purpose)?, Report::default());
        let pipeline = self.plan(options, &mut program, purpose, passes)?;
        let (context, module, mut warnings) = (tool().context(), &mut program.module, Vec::new());
        let (manager, entry) = (self.manager(&context), Some(self.entry.as_str()));
        let result = match self.check_passes {
            true => super::check_passes::run(&manager, &pipeline, module, entry, &mut report, &mut warnings),
            false => manager.run(&pipeline, module, &mut report),
        };
        program.input.show(&warnings);
        let read_again = || {
            let mut module = self.parse(&program.input, purpose).ok()?;
            self.keep_entry(&mut module);
            Some(module)
        };
        self.conclude(&program, report, result, &pipeline, read_again).map(|()| program)
    }

    /// Also sets up the compiler's threads, so it is called once.
    pub fn options(&self, may_share: bool) -> Outcome<CompileOptions> {
        if self.target == Processor::Cpu && self.chip.is_some() {
            return Err(complain(WRONG_CALL, "--chip names a GPU, so it needs --target cuda or --target cuda-sim"));
        }
        if let Some(threads) = self.threads {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.get().min(1024)).build_global();
            pool.map_err(|error| complain(ERROR, format_args!("cannot start {threads} threads: {error}")))?;
        }
        let mut options = CompileOptions::for_target(&self.machine(), self.max_vector_bits);
        options.level = self.level;
        options.threads = if may_share { self.threads } else { Some(NonZeroUsize::MIN) };
        options.fast_math = self.fast_math.unwrap_or_default();
        options.assume_no_alias = self.assume_no_alias;
        (options.check_bounds, options.trace) = (self.arey_check_bounds, self.arey_trace);
        (options.processor, options.chip) = (self.target, self.chip.unwrap_or_default());
        Ok(options)
    }

    /// Chooses the passes, and makes the program ready for them.
    pub fn plan(
        &self,
        mut options: CompileOptions,
        program: &mut Program,
        purpose: Purpose,
        passes: fn(&CompileOptions) -> Pipeline,
    ) -> Outcome<Pipeline> {
        options.cluster_entry = cluster::entry(&program.module, &self.entry, purpose)?;
        let pipeline = after_own_passes(self.level, passes(&options))?;
        if self.print_pipeline {
            files::to_stderr(&format!("{pipeline}\n"));
        }
        if self.target == Processor::Cpu {
            program.check(kernels::check_absent(&program.module))?;
        }
        self.keep_entry(&mut program.module);
        Ok(pipeline)
    }

    /// A private function that nothing calls would be dropped.
    fn keep_entry(&self, module: &mut Module) {
        let has_body = |op: &Op| op.regions(&module.ir).iter().any(|body| !body.is_empty(&module.ir));
        if let Some(entry) = SymbolTable::new(&module.ir, module.root).get(&self.entry).filter(has_body) {
            module.ir.set_attr(entry, "sym_visibility", None);
        }
    }

    pub fn manager<'a>(&self, context: &'a Context) -> PassManager<'a> {
        let mut manager = PassManager::new(context);
        manager.print_after = if self.print_ir { Selection::All } else { Selection::None };
        manager.print_only_changes = true;
        manager
    }

    /// Shows what a run of `pipeline` has to say. `input` gives the program that it started from.
    pub fn conclude(
        &self,
        program: &Program,
        mut report: Report,
        result: Result<(), Diagnostics>,
        pipeline: &Pipeline,
        input: impl FnOnce() -> Option<Module>,
    ) -> Outcome {
        files::to_stderr(&report.log);
        if self.remarks && tahr_runtime::launcher_rank().unwrap_or(0) == 0 {
            // A function that was inlined in several places would else say the same for each.
            let mut seen = HashSet::new();
            report.remarks.retain(|remark| seen.insert(remark.to_string()));
            report
                .remarks
                .sort_by_key(|remark| remark.location().position().map(|place| (place.file, place.line, place.column)));
            program.input.show(&report.remarks);
        }
        let outcome = program.check(result);
        files::to_stderr(&reproducer::keep(&tool().context(), &mut report, pipeline, input));
        outcome
    }
}
