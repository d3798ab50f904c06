//! Pipelines as values and as text: `builtin.module(func.func(cse, canonicalize{max-iterations=2}), symbol-dce)`.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use tahr_ir::suggestion;

use crate::PassDef;
use crate::pass::{OptionDef, OptionKind, Scope};

/// How deep pipelines may nest.
const MAX_DEPTH: usize = 64;

/// Why text is not a pipeline.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct PipelineError(String);

type Result<T = ()> = std::result::Result<T, PipelineError>;

/// The passes that a pipeline's text may name.
#[derive(Clone, Default)]
pub struct Passes(BTreeMap<&'static str, &'static PassDef>);

impl Passes {
    /// Adds passes.
    pub fn register(&mut self, passes: impl IntoIterator<Item = &'static PassDef>) {
        self.0.extend(passes.into_iter().map(|pass| (pass.name, pass)));
    }

    /// The pass called `name`.
    pub fn get(&self, name: &str) -> Option<&'static PassDef> {
        self.0.get(name).copied()
    }

    /// Every name, in order.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.0.keys().copied()
    }
}

/// Lists each pass as a flag, with its options.
impl fmt::Display for Passes {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for pass in self.0.values() {
            writeln!(out, "  --{:<36} {}", pass.name, pass.summary)?;
            for option in pass.options {
                let value =
                    if let OptionKind::Choice(words) = option.kind { words.join("|") } else { option.default.into() };
                writeln!(out, "      {:<36} {}", format!("{}={value}", option.name), option.summary)?;
            }
        }
        Ok(())
    }
}

#[derive(Clone, PartialEq)]
pub(crate) enum Anchor {
    /// The ops of this name directly inside the current one; `any` is all that are isolated from above.
    Named(String),
    /// Every function, also in nested modules.
    Functions,
}

#[derive(Clone)]
pub(crate) enum Step {
    Pass(&'static PassDef, Vec<String>),
    Nested(Anchor, Pipeline),
}

/// Passes in order, some of them nested on the ops inside a module. It prints as text that [`parse`](Self::parse) reads.
#[derive(Clone, Default)]
pub struct Pipeline(pub(crate) Vec<Step>);

impl Pipeline {
    /// Reads `builtin.module(...)`, or just the list inside.
    pub fn parse(passes: &Passes, text: &str) -> Result<Self> {
        let mut reader = Reader { passes, rest: text.trim(), deepest: 0 };
        let mut pipeline = reader.list(0)?;
        if !reader.rest.is_empty() {
            return Err(reader.expected("',' or the end"));
        }
        if let [Step::Nested(Anchor::Named(name), inner)] = &mut pipeline.0[..]
            && (name == "builtin.module" || name == "any")
        {
            return Ok(std::mem::take(inner));
        }
        if reader.deepest > MAX_DEPTH { Err(too_deep()) } else { Ok(pipeline) }
    }

    /// Adds a pass with options such as `a=1 b`.
    pub fn add(&mut self, pass: &'static PassDef, options: &str) -> Result {
        let mut values: Vec<String> = pass.options.iter().map(|option| option.default.into()).collect();
        for setting in split_options(options) {
            let (name, value) = setting.split_once('=').map_or((setting, None), |(name, value)| (name, Some(value)));
            let Some(position) = pass.options.iter().position(|option| option.name == name) else {
                let hint = suggestion(name, pass.options.iter().map(|option| option.name));
                return Err(PipelineError(format!("the pass '{}' has no option '{name}'{hint}", pass.name)));
            };
            values[position] = option_value(pass, &pass.options[position], value)?;
        }
        self.0.push(Step::Pass(pass, values));
        Ok(())
    }

    /// Adds the steps of another pipeline.
    pub fn append(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// Each pass with a pipeline of that pass alone, nested as it is here. Running those in turn does what this does.
    pub fn split(&self) -> Vec<(&'static PassDef, Self)> {
        let mut singles = Vec::new();
        for step in &self.0 {
            match step {
                Step::Pass(pass, _) => singles.push((*pass, Self(vec![step.clone()]))),
                Step::Nested(anchor, inner) => {
                    let nest = |(pass, single)| (pass, Self(vec![Step::Nested(anchor.clone(), single)]));
                    singles.extend(inner.split().into_iter().map(nest));
                }
            }
        }
        singles
    }

    /// The steps, with each run of function passes nested on the functions.
    pub(crate) fn grouped(&self) -> Vec<Step> {
        let is_function_pass = |step: &Step| matches!(step, Step::Pass(pass, _) if pass.scope == Scope::Function);
        let runs = self.0.chunk_by(|a, b| is_function_pass(a) && is_function_pass(b));
        runs.map(|run| {
            if is_function_pass(&run[0]) { Step::Nested(Anchor::Functions, Self(run.to_vec())) } else { run[0].clone() }
        })
        .collect()
    }

    fn write_steps(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, step) in self.0.iter().enumerate() {
            out.write_str(if position == 0 { "" } else { "," })?;
            match step {
                Step::Pass(pass, values) => {
                    let changed = pass.options.iter().zip(values).filter(|(option, value)| option.default != *value);
                    let settings: Vec<_> =
                        changed.map(|(option, value)| format!("{}={}", option.name, quoted(value))).collect();
                    out.write_str(pass.name)?;
                    if !settings.is_empty() {
                        write!(out, "{{{}}}", settings.join(" "))?;
                    }
                }
                Step::Nested(Anchor::Functions, inner) => inner.write_steps(out)?,
                Step::Nested(Anchor::Named(name), inner) => {
                    write!(out, "{name}(")?;
                    inner.write_steps(out)?;
                    out.write_char(')')?;
                }
            }
        }
        Ok(())
    }
}

impl fmt::Display for Pipeline {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("builtin.module(")?;
        self.write_steps(out)?;
        out.write_char(')')
    }
}

/// A test for the characters of a text in turn, which says whether each is outside all quotes and braces.
fn outside_brackets() -> impl FnMut(char) -> bool {
    let (mut depth, mut quote) = (0usize, None);
    move |next| {
        match (quote, next) {
            (Some(open), _) => quote = Some(open).filter(|&open| open != next),
            (None, '"' | '\'') => quote = Some(next),
            (None, '{') => depth += 1,
            (None, '}') => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && quote.is_none()
    }
}

fn split_options(text: &str) -> impl Iterator<Item = &str> {
    let mut is_outside = outside_brackets();
    text.split(move |next| is_outside(next) && next.is_whitespace()).filter(|setting| !setting.is_empty())
}

const QUOTES: [(&str, &str); 3] = [("'", "'"), ("\"", "\""), ("{", "}")];

fn unquoted(value: &str) -> &str {
    QUOTES.iter().find_map(|(open, close)| value.strip_prefix(open)?.strip_suffix(close)).unwrap_or(value)
}

/// The plainest text that reads as `value` between a pass's braces. There is one for every value that was read there.
fn quoted(value: &str) -> String {
    let reads_back = |text: &String| {
        let setting = format!("={text}");
        let ends_at_its_brace = format!("{{{setting}}}").find(outside_brackets()) == Some(setting.len() + 1);
        ends_at_its_brace && split_options(&setting).eq([&setting[..]]) && unquoted(text) == value
    };
    let mut texts = [("", "")].into_iter().chain(QUOTES).map(|(open, close)| format!("{open}{value}{close}"));
    texts.find(reads_back).unwrap_or_else(|| value.into())
}

fn option_value(pass: &PassDef, option: &OptionDef, given: Option<&str>) -> Result<String> {
    let value = unquoted(given.unwrap_or_default());
    match option.kind {
        OptionKind::Flag => match value {
            "" | "1" | "true" | "True" | "TRUE" => return Ok("true".into()),
            "0" | "false" | "False" | "FALSE" => return Ok("false".into()),
            _ => {}
        },
        OptionKind::Integer if value.parse::<i64>().is_err() => {}
        OptionKind::Choice(words) if !words.contains(&value) => {}
        _ => return Ok(value.into()),
    }
    let wanted = option.accepted();
    Err(PipelineError(format!("the option '{}' of '{}' takes {wanted}, not '{value}'", option.name, pass.name)))
}

struct Reader<'a> {
    passes: &'a Passes,
    rest: &'a str,
    deepest: usize,
}

fn too_deep() -> PipelineError {
    PipelineError(format!("the pipeline is nested more than {MAX_DEPTH} deep, which is the limit"))
}

impl<'a> Reader<'a> {
    fn expected(&self, what: &str) -> PipelineError {
        match self.rest {
            "" => PipelineError(format!("expected {what} at the end of the pipeline")),
            rest => {
                PipelineError(format!("expected {what} in the pipeline at '{}'", &rest[..rest.floor_char_boundary(40)]))
            }
        }
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.trim_start();
        taken
    }

    fn eat(&mut self, sign: char) -> bool {
        self.rest.starts_with(sign) && !self.take(1).is_empty()
    }

    fn list(&mut self, depth: usize) -> Result<Pipeline> {
        // The `builtin.module` around everything does not count, since printing adds it.
        if depth > MAX_DEPTH + 1 {
            return Err(too_deep());
        }
        self.deepest = self.deepest.max(depth);
        let mut pipeline = Pipeline::default();
        let mut more = !self.rest.is_empty() && !self.rest.starts_with(')');
        while more {
            self.step(&mut pipeline, depth)?;
            more = self.eat(',');
        }
        Ok(pipeline)
    }

    fn step(&mut self, pipeline: &mut Pipeline, depth: usize) -> Result {
        let name =
            self.take(self.rest.find(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)).unwrap_or(self.rest.len()));
        if name.is_empty() {
            return Err(self.expected("a name"));
        }
        if self.eat('(') {
            pipeline.0.push(Step::Nested(Anchor::Named(name.into()), self.list(depth + 1)?));
            return if self.eat(')') { Ok(()) } else { Err(self.expected("')'")) };
        }
        let unknown = || PipelineError(format!("there is no pass '{name}'{}", suggestion(name, self.passes.names())));
        let pass = self.passes.get(name).ok_or_else(unknown)?;
        if !self.rest.starts_with('{') {
            return pipeline.add(pass, "");
        }
        let close = self.rest.find(outside_brackets()).ok_or_else(|| self.expected("options that end with '}'"))?;
        pipeline.add(pass, &self.take(close + 1)[1..close])
    }
}
