//! A command-line compiler with a user's dialects and passes.

use std::process::ExitCode;

use tahr_ir::{Context, DialectDef};
use tahr_rewrite::{PassDef, Passes, Pipeline, PipelineError};

use crate::Level;

/// The `tahr` program under another name, with more dialects and passes. It has every command of that program.
///
/// ```no_run
/// use tahr::{Tool, ir::DialectDef, rewrite::PassDef};
///
/// static DIALECT: DialectDef = DialectDef::new("toy");
/// static LOWER: PassDef = PassDef::new("lower-toy", "Turns toy ops into standard ones", |_job| Ok(()));
///
/// fn main() -> std::process::ExitCode {
///     Tool::new("toy").dialect(&DIALECT).pass(&LOWER).lower_with("lower-toy").main()
/// }
/// ```
#[derive(Clone)]
#[must_use]
pub struct Tool {
    pub(crate) name: &'static str,
    pub(crate) version: &'static str,
    pub(crate) about: &'static str,
    pub(crate) dialects: Vec<&'static DialectDef>,
    pub(crate) passes: Vec<&'static PassDef>,
    /// Pipelines as text, each with the lowest level at which it runs.
    steps: Vec<(Level, &'static str)>,
}

impl Tool {
    /// A tool with all that comes with Tahr. Its messages use `name`, and so do the `RUN:` lines of its `lit` command.
    pub fn new(name: &'static str) -> Self {
        Self {
            name,
            version: env!("CARGO_PKG_VERSION"),
            about: "An MLIR-compatible compiler in pure Rust",
            dialects: Vec::new(),
            passes: Vec::new(),
            steps: Vec::new(),
        }
    }

    /// Sets what `--version` shows, which is otherwise Tahr's version.
    pub fn version(self, version: &'static str) -> Self {
        Self { version, ..self }
    }

    /// Sets the first line of `--help`.
    pub fn about(self, about: &'static str) -> Self {
        Self { about, ..self }
    }

    /// Adds a dialect.
    pub fn dialect(mut self, dialect: &'static DialectDef) -> Self {
        self.dialects.push(dialect);
        self
    }

    /// Adds a pass, which `opt` takes as a flag and pipelines may name.
    pub fn pass(mut self, pass: &'static PassDef) -> Self {
        self.passes.push(pass);
        self
    }

    /// Adds passes, written as for `--pass-pipeline`, that `run`, `build` and the other commands that compile put
    /// before the standard pipeline. Several calls add up in their order.
    pub fn lower_with(mut self, pipeline: &'static str) -> Self {
        self.steps.push((Level::O0, pipeline));
        self
    }

    /// As [`lower_with`](Self::lower_with), for passes that `-O0` leaves out.
    pub fn optimize_with(mut self, pipeline: &'static str) -> Self {
        self.steps.push((Level::O1, pipeline));
        self
    }

    /// A context with Tahr's dialects and the tool's.
    pub fn context(&self) -> Context {
        let mut context = crate::context();
        self.dialects.iter().for_each(|dialect| context.register(dialect));
        context
    }

    /// Tahr's passes and the tool's.
    pub fn passes(&self) -> Passes {
        let mut passes = crate::passes();
        passes.register(self.passes.iter().copied());
        passes
    }

    /// The tool's own steps at `level`, and then `standard`.
    pub fn pipeline(&self, level: Level, standard: Pipeline) -> Result<Pipeline, PipelineError> {
        let (passes, mut pipeline) = (self.passes(), Pipeline::default());
        for (_, text) in self.steps.iter().filter(|step| step.0 <= level) {
            pipeline.append(Pipeline::parse(&passes, text)?);
        }
        pipeline.append(standard);
        Ok(pipeline)
    }

    /// Runs the command that the process's arguments name.
    ///
    /// # Panics
    /// If a tool has run in this process before.
    pub fn main(self) -> ExitCode {
        crate::cli::main(self).into()
    }
}
