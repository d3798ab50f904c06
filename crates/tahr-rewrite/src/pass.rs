//! What a pass is, and what it gets when it runs.

use std::fmt::Display;

use tahr_ir::{Context, Diagnostic, Ir, Location, Op, Result, Severity};

use crate::Report;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scope {
    Any,
    Module,
    Function,
}

/// A pass: a name on the command line, options, and a function.
///
/// ```
/// use tahr_rewrite::{OptionDef, PassDef};
///
/// static COUNT: PassDef = PassDef::new("count-ops", "Says how many ops each function has", |job| {
///     let count = job.root.walk(job.ir).count() as i64;
///     if count >= job.integer("least") {
///         job.remark(job.root.location(job.ir), format_args!("{count} ops"));
///     }
///     Ok(())
/// })
/// .on_functions()
/// .options(&[OptionDef::integer("least", "0", "Passes over smaller functions")]);
/// ```
pub struct PassDef {
    pub(crate) name: &'static str,
    pub(crate) summary: &'static str,
    pub(crate) scope: Scope,
    pub(crate) options: &'static [OptionDef],
    pub(crate) run: fn(&mut Job) -> Result,
}

impl PassDef {
    /// A pass that runs on whatever op the pipeline puts it on: the module, unless it is nested.
    pub const fn new(name: &'static str, summary: &'static str, run: fn(&mut Job) -> Result) -> Self {
        Self { name, summary, scope: Scope::Any, options: &[], run }
    }

    /// Makes it run on each function by itself, in parallel. It then sees nothing outside the function.
    pub const fn on_functions(self) -> Self {
        Self { scope: Scope::Function, ..self }
    }

    /// Makes it need a module, as a pass must that reads or adds symbols.
    pub const fn on_module(self) -> Self {
        Self { scope: Scope::Module, ..self }
    }

    /// Sets the options.
    pub const fn options(self, options: &'static [OptionDef]) -> Self {
        Self { options, ..self }
    }

    /// The name, without dashes in front.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it does, in a line.
    pub fn summary(&self) -> &'static str {
        self.summary
    }

    /// What [`options`](Self::options) has set.
    pub fn declared_options(&self) -> &'static [OptionDef] {
        self.options
    }
}

#[derive(Clone, Copy)]
pub(crate) enum OptionKind {
    Flag,
    Integer,
    Text,
    Choice(&'static [&'static str]),
}

/// An option of a pass. Its default is spelled as on the command line.
pub struct OptionDef {
    pub(crate) name: &'static str,
    pub(crate) kind: OptionKind,
    pub(crate) default: &'static str,
    pub(crate) summary: &'static str,
}

impl OptionDef {
    /// An option that is on or off; see [`Job::flag`].
    pub const fn flag(name: &'static str, default: bool, summary: &'static str) -> Self {
        Self { name, kind: OptionKind::Flag, default: if default { "true" } else { "false" }, summary }
    }

    /// A number; see [`Job::integer`].
    pub const fn integer(name: &'static str, default: &'static str, summary: &'static str) -> Self {
        Self { name, kind: OptionKind::Integer, default, summary }
    }

    /// Any text; see [`Job::text`].
    pub const fn text(name: &'static str, default: &'static str, summary: &'static str) -> Self {
        Self { name, kind: OptionKind::Text, default, summary }
    }

    /// One of some words, of which the first is the default; see [`Job::text`].
    pub const fn choice(name: &'static str, words: &'static [&'static str], summary: &'static str) -> Self {
        Self { name, kind: OptionKind::Choice(words), default: words[0], summary }
    }

    /// The name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What it means, in a line.
    pub fn summary(&self) -> &'static str {
        self.summary
    }

    /// The value that it has unless one is given.
    pub fn default_value(&self) -> &'static str {
        self.default
    }

    /// The values that it takes, in words.
    pub fn accepted(&self) -> String {
        match self.kind {
            OptionKind::Flag => "true or false".into(),
            OptionKind::Integer => "an integer".into(),
            OptionKind::Text => "any text".into(),
            OptionKind::Choice(words) => format!("one of {}", words.join(", ")),
        }
    }
}

/// One run of a pass on one op. The pass may change all inside `root`, and its properties, but must not erase it.
pub struct Job<'a> {
    /// The dialects.
    pub context: &'a Context,
    /// The arena.
    pub ir: &'a mut Ir,
    /// The op to work on.
    pub root: Op,
    /// Whether the program has ops around `root`, even if this arena has none.
    pub(crate) is_nested: bool,
    pub(crate) pass: &'static PassDef,
    /// The value of each option, in the order of the definition.
    pub(crate) options: &'a [String],
    pub(crate) report: &'a mut Report,
    pub(crate) trace: bool,
}

impl<'a> Job<'a> {
    /// The value of an option.
    ///
    /// # Panics
    /// If the pass does not declare it.
    pub fn text(&self, name: &str) -> &'a str {
        &self.options
            [self.pass.options.iter().position(|option| option.name == name).expect("the pass declares the option")]
    }

    /// The value of an option that is declared as a flag.
    pub fn flag(&self, name: &str) -> bool {
        self.text(name) == "true"
    }

    /// The value of an option that is declared as an integer.
    pub fn integer(&self, name: &str) -> i64 {
        self.text(name).parse().expect("the option is declared as an integer")
    }

    /// Runs another pass on the same op as a part of this one. Options that are not `given` have their defaults.
    pub fn delegate(&mut self, pass: &'static PassDef, given: &[(&str, &str)]) -> Result {
        let value =
            |option: &OptionDef| given.iter().find(|pair| pair.0 == option.name).map_or(option.default, |pair| pair.1);
        let options: Vec<_> = pass.options.iter().map(|option| value(option).to_owned()).collect();
        (pass.run)(&mut Job { ir: self.ir, pass, options: &options, report: self.report, ..*self })
    }

    /// Says what an optimisation did, or why it did not, for `--remarks`.
    pub fn remark(&mut self, location: Location, message: impl Display) {
        self.report.remarks.push(Diagnostic::new(Severity::Remark, location, message));
    }

    /// Notes a rewrite of `op`, which may be erased by now, for `--trace-rewrites`.
    #[inline]
    pub fn trace(&mut self, op: Op, what: &str) {
        if self.trace {
            let place = op.location(self.ir).position().map(|position| format!("{position}: ")).unwrap_or_default();
            self.report.log += &format!("{place}{}: '{}': {what}\n", self.pass.name, op.name(self.ir));
        }
    }
}
