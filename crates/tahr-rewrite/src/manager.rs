//! Running a pipeline.
//!
//! Nested passes get each of their ops copied into an arena of its own. That is what lets them run in parallel with no
//! lock, and what makes their result the same on any number of threads. It also keeps their side tables small.
//! The rare op that is not whole without its surroundings is worked on where it stands.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use tahr_ir::{Context, Diagnostic, Diagnostics, InsertPoint, Ir, Module, Op, PrintOptions, Traits};

use crate::pass::Scope;
use crate::pipeline::{Anchor, Step};
use crate::{Job, PassDef, Pipeline};

type Result<T = ()> = std::result::Result<T, Diagnostics>;

/// Some of a pipeline's passes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Selection {
    /// No pass.
    #[default]
    None,
    /// Those with these names.
    Named(Vec<String>),
    /// Every pass.
    All,
}

impl Selection {
    fn contains(&self, pass: &PassDef) -> bool {
        match self {
            Self::None => false,
            Self::Named(names) => names.iter().any(|name| name == pass.name),
            Self::All => true,
        }
    }
}

/// What a run has to tell besides its errors, in the order of the program whatever the number of threads.
#[derive(Default)]
#[non_exhaustive]
pub struct Report {
    /// What optimisations did, or why they did not.
    pub remarks: Vec<Diagnostic>,
    /// The IR dumps and the trace that were asked for.
    pub log: String,
    /// The time in each pass and in the verifier, summed over threads.
    pub timings: Vec<(&'static str, Duration)>,
    /// The first pass that panicked or left IR that does not verify: a fault of the pass, and not of the program.
    /// [`reproducer`](crate::reproducer) makes a test case of it.
    pub broken_pass: Option<&'static str>,
}

impl Report {
    /// Counts `time` under `name`.
    pub fn add_time(&mut self, name: &'static str, time: Duration) {
        match self.timings.iter_mut().find(|entry| entry.0 == name) {
            Some(entry) => entry.1 += time,
            None => self.timings.push((name, time)),
        }
    }

    fn absorb(&mut self, other: Self) {
        self.remarks.extend(other.remarks);
        self.log += &other.log;
        self.broken_pass = self.broken_pass.or(other.broken_pass);
        other.timings.into_iter().for_each(|(name, time)| self.add_time(name, time));
    }
}

/// The op that a step runs on.
#[derive(Clone, Copy)]
struct Root {
    op: Op,
    /// Whether the program has ops around it, which a copy does not show.
    is_nested: bool,
}

/// Whether a copy of an op that is isolated from above verifies with nothing around it.
fn can_stand_alone(ir: &Ir, op: Op) -> bool {
    op.operands(ir).is_empty() && op.successors(ir).is_empty() && op.def(ir).parents.is_empty()
}

/// How to run pipelines.
#[derive(Clone)]
#[non_exhaustive]
pub struct PassManager<'a> {
    context: &'a Context,
    /// Whether the IR is verified after each pass.
    pub verify_each: bool,
    /// Whether nested passes use rayon's threads.
    pub parallel: bool,
    /// The passes before which the IR goes into the log.
    pub print_before: Selection,
    /// The passes after which it does.
    pub print_after: Selection,
    /// Whether it is logged after a pass only if the pass changed it.
    pub print_only_changes: bool,
    /// How it is printed there.
    pub print_options: PrintOptions,
    /// Whether each rewrite goes into the log.
    pub trace_rewrites: bool,
}

impl<'a> PassManager<'a> {
    /// A manager that verifies after each pass, uses threads, and logs nothing.
    pub fn new(context: &'a Context) -> Self {
        let (print_before, print_after, print_options) = Default::default();
        Self {
            context,
            verify_each: true,
            parallel: true,
            print_before,
            print_after,
            print_only_changes: false,
            print_options,
            trace_rewrites: false,
        }
    }

    /// Runs `pipeline` on a module that verifies. Handles into the module become invalid.
    /// After an error the module may be half changed.
    pub fn run(&self, pipeline: &Pipeline, module: &mut Module, report: &mut Report) -> Result {
        for step in pipeline.grouped() {
            self.step(&step, &mut module.ir, Root { op: module.root, is_nested: false }, report)?;
            if module.ir.op_capacity() > 3 * module.ir.live_ops() + 4096 {
                module.compact();
            }
        }
        Ok(())
    }

    fn step(&self, step: &Step, ir: &mut Ir, root: Root, report: &mut Report) -> Result {
        match step {
            Step::Pass(pass, options) => self.pass(pass, options, ir, root, report),
            Step::Nested(anchor, inner) => self.nested(anchor, inner, ir, root.op, report),
        }
    }

    fn targets(&self, anchor: &Anchor, ir: &Ir, root: Op) -> Result<Vec<Op>> {
        let children = |op: Op| op.regions(ir).iter().flat_map(|region| region.ops(ir));
        let Anchor::Named(name) = anchor else {
            let (mut pending, mut functions) = (vec![root], Vec::new());
            while let Some(table) = pending.pop() {
                functions.extend(
                    children(table).filter(|op| op.has(ir, Traits::FunctionLike) && !op.regions(ir)[0].is_empty(ir)),
                );
                pending.extend(children(table).filter(|op| op.has(ir, Traits::SymbolTable)));
            }
            return Ok(functions);
        };
        let is_isolated = self.context.op(name).is_some_and(|def| def.traits.contains(Traits::IsolatedFromAbove));
        if !is_isolated && name != "any" {
            let message =
                format!("passes cannot be nested on '{name}', which is not a known op that is isolated from above");
            return Err(Diagnostic::error(root.location(ir), message).into());
        }
        Ok(children(root)
            .filter(|op| if is_isolated { op.name(ir) == name } else { op.has(ir, Traits::IsolatedFromAbove) })
            .collect())
    }

    fn nested(&self, anchor: &Anchor, pipeline: &Pipeline, ir: &mut Ir, root: Op, report: &mut Report) -> Result {
        // Only this many copies exist at once.
        const BATCH: usize = 256;
        let (grouped, mut errors) = (pipeline.grouped(), Vec::new());
        let run = |ir: &mut Ir, op: Op, report: &mut Report| {
            let steps = if op.has(ir, Traits::FunctionLike) { &pipeline.0 } else { &grouped };
            steps.iter().try_for_each(|step| self.step(step, ir, Root { op, is_nested: true }, report))
        };
        for batch in self.targets(anchor, ir, root)?.chunks(BATCH) {
            let work = |&op: &Op| {
                can_stand_alone(ir, op).then(|| {
                    let (mut own, mut report) = (Ir::default(), Report::default());
                    let copy = own.import(ir, op);
                    (run(&mut own, copy, &mut report).map(|()| (own, copy)), report)
                })
            };
            let done: Vec<_> = if self.parallel && batch.len() > 1 {
                batch.par_iter().map(work).collect()
            } else {
                batch.iter().map(work).collect()
            };
            for (&original, copied) in batch.iter().zip(done) {
                let result = match copied {
                    Some((result, own_report)) => {
                        report.absorb(own_report);
                        result.map(|(own, copy)| {
                            let changed = ir.import(&own, copy);
                            ir.insert(changed, InsertPoint::Before(original));
                            let results = changed.results(ir).to_vec();
                            ir.replace(original, &results);
                        })
                    }
                    None => run(ir, original, report),
                };
                errors.extend(result.err().into_iter().flat_map(|more| more.0));
            }
        }
        Diagnostics(errors).into_result()
    }

    fn pass(&self, pass: &'static PassDef, options: &[String], ir: &mut Ir, root: Root, report: &mut Report) -> Result {
        let Root { op: root, is_nested } = root;
        let (name, location) = (pass.name, root.location(ir));
        if pass.scope == Scope::Module && !root.has(ir, Traits::SymbolTable) {
            return Err(root
                .error(ir, format_args!("is not a module, so the pass '{name}' cannot be nested on it"))
                .into());
        }
        let logs_after = self.print_after.contains(pass);
        let before = (self.print_before.contains(pass) || (logs_after && self.print_only_changes))
            .then(|| root.print(ir, self.print_options));
        if let Some(text) = before.as_ref().filter(|_| self.print_before.contains(pass)) {
            report.log += &format!("// -----// IR Dump Before {name} //----- //\n{text}\n");
        }

        let start = Instant::now();
        let (context, trace) = (self.context, self.trace_rewrites);
        let mut job = Job { context, ir, root, is_nested, pass, options, report, trace };
        let outcome = catch_unwind(AssertUnwindSafe(|| (pass.run)(&mut job)));
        report.add_time(name, start.elapsed());
        outcome.map_err(|_| {
            report.broken_pass.get_or_insert(name);
            Diagnostic::error(location, format_args!("internal error in the pass '{name}'"))
        })??;

        if self.verify_each {
            let start = Instant::now();
            let blame = |error: Diagnostic| error.with_note(location, format_args!("the pass '{name}' left this IR"));
            tahr_ir::verify(self.context, ir, root).map_err(|errors| {
                report.broken_pass.get_or_insert(name);
                Diagnostics(errors.0.into_iter().map(blame).collect())
            })?;
            report.add_time("verifier", start.elapsed());
        }
        if let Some(text) = logs_after.then(|| root.print(ir, self.print_options))
            && !(self.print_only_changes && before.as_ref() == Some(&text))
        {
            report.log += &format!("// -----// IR Dump After {name} //----- //\n{text}\n");
        }
        Ok(())
    }
}
