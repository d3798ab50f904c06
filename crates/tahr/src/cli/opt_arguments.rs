//! The flags of `tahr opt`. They are read by hand because they follow `mlir-opt`: one dash or two, and a flag for each
//! pass, whose order is the pipeline.

use std::ffi::OsString;
use std::path::PathBuf;

use tahr::ir::{PrintOptions, suggestion};
use tahr::rewrite::{Passes, Pipeline, Selection};

use super::expectations::Strictness;

#[derive(Default)]
pub struct Arguments {
    pub input: Option<PathBuf>,
    pub output: Option<PathBuf>,
    pub pipeline: Pipeline,
    pub allow_unregistered: bool,
    pub keep_names: bool,
    pub split_marker: Option<String>,
    pub output_marker: Option<String>,
    pub verify_diagnostics: Option<Strictness>,
    pub check_passes: bool,
    pub verify_roundtrip: bool,
    pub skip_verifier: bool,
    pub single_thread: bool,
    pub print: PrintOptions,
    pub print_before: Selection,
    pub print_after: Selection,
    pub print_only_changes: bool,
    pub print_pipeline: bool,
    pub run_reproducer: bool,
    pub timing: bool,
    pub remarks: bool,
    pub trace_rewrites: bool,
    pub show_dialects: bool,
    pub help: bool,
    pub version: bool,
}

pub const DEFAULT_MARKER: &str = "// -----";

type Outcome = Result<(), String>;

enum Action {
    /// `--flag` or `--flag=false`.
    Switch(fn(&mut Arguments, bool)),
    /// `--flag=VALUE` or `--flag VALUE`; the text stands for the value in the help.
    Value(&'static str, fn(&mut Arguments, &Passes, &str) -> Outcome),
    /// `--flag` or `--flag=VALUE`.
    OptionalValue(&'static str, fn(&mut Arguments, Option<&str>) -> Outcome),
}

use Action::{OptionalValue, Switch, Value};

fn select(selection: &mut Selection, passes: &Passes, list: &str) -> Outcome {
    for name in list.split(',') {
        passes.get(name).ok_or_else(|| format!("there is no pass '{name}'{}", suggestion(name, passes.names())))?;
        match selection {
            Selection::None => *selection = Selection::Named(vec![name.into()]),
            Selection::Named(names) => names.push(name.into()),
            _ => {}
        }
    }
    Ok(())
}

fn all_or_none(all: bool) -> Selection {
    if all { Selection::All } else { Selection::None }
}

fn set<T>(place: &mut Option<T>, value: impl Into<T>) -> Outcome {
    *place = Some(value.into());
    Ok(())
}

fn add_pipeline(arguments: &mut Arguments, passes: &Passes, text: &str) -> Outcome {
    Pipeline::parse(passes, text).map(|more| arguments.pipeline.append(more)).map_err(|error| error.to_string())
}

fn set_strictness(arguments: &mut Arguments, word: Option<&str>) -> Outcome {
    let strictness = match word {
        None | Some("all") => Strictness::All,
        Some("only-expected") => Strictness::OnlyExpected,
        Some("lines") => Strictness::Lines,
        Some(other) => return Err(format!("--verify-diagnostics takes all, only-expected or lines, not '{other}'")),
    };
    set(&mut arguments.verify_diagnostics, strictness)
}

#[rustfmt::skip]
const FLAGS: &[(&str, Action, &str)] = &[
    ("o", Value("FILE", |a, _, path| set(&mut a.output, path)), "Where to write; the default is standard output"),
    ("pass-pipeline", Value("TEXT", add_pipeline), "Adds passes such as 'builtin.module(func.func(cse,canonicalize))'"),
    ("p", Value("TEXT", add_pipeline), "Short for --pass-pipeline"),
    ("run-reproducer", Switch(|a, on| a.run_reproducer = on), "First runs the passes that the input names as a reproducer"),
    ("dump-pass-pipeline", Switch(|a, on| a.print_pipeline = on), "Shows the pipeline on standard error"),
    ("allow-unregistered-dialect", Switch(|a, on| a.allow_unregistered = on), "Keeps what unknown dialects define"),
    ("keep-names", Switch(|a, on| a.keep_names = on), "Prints values under their names in the source"),
    ("split-input-file", OptionalValue("MARKER", |a, marker| set(&mut a.split_marker, marker.unwrap_or(DEFAULT_MARKER))),
        "Treats the parts between '// -----' lines as separate programs"),
    ("output-split-marker", Value("MARKER", |a, _, marker| set(&mut a.output_marker, marker)), "What parts their outputs"),
    ("verify-diagnostics", OptionalValue("all|only-expected|lines", set_strictness),
        "Holds diagnostics against 'expected-error {{text}}' comments; 'lines' ignores the text"),
    ("verify-each", Switch(|a, on| a.skip_verifier = !on), "Verifies after each pass; on unless '=false'"),
    ("check-passes", Switch(|a, on| a.check_passes = on), "Names the first pass that changes what the program does"),
    ("verify-roundtrip", Switch(|a, on| a.verify_roundtrip = on), "Checks that both printed forms read back the same"),
    ("mlir-disable-threading", Switch(|a, on| a.single_thread = on), "Uses one thread"),
    ("mlir-print-op-generic", Switch(|a, on| a.print.generic = on), "Prints every op in generic form"),
    ("mlir-print-debuginfo", Switch(|a, on| a.print.locations = on), "Prints locations"),
    ("mlir-print-local-scope", Switch(|a, on| a.print.local = on), "Prints maps, sets and locations with no aliases"),
    ("mlir-print-ir-before", Value("PASS,...", |a, passes, list| select(&mut a.print_before, passes, list)),
        "Shows the IR before these passes on standard error"),
    ("mlir-print-ir-after", Value("PASS,...", |a, passes, list| select(&mut a.print_after, passes, list)),
        "Shows it after these passes"),
    ("mlir-print-ir-before-all", Switch(|a, on| a.print_before = all_or_none(on)), "Shows it before every pass"),
    ("mlir-print-ir-after-all", Switch(|a, on| a.print_after = all_or_none(on)), "Shows it after every pass"),
    ("mlir-print-ir-after-change", Switch(|a, on| a.print_only_changes = on), "Shows it after a pass only if it changed"),
    ("mlir-timing", Switch(|a, on| a.timing = on), "Shows the time of each step on standard error"),
    ("remarks", Switch(|a, on| a.remarks = on), "Says what optimisations did, or why they did not"),
    ("trace-rewrites", Switch(|a, on| a.trace_rewrites = on), "Names each rewrite and its op on standard error"),
    ("show-dialects", Switch(|a, on| a.show_dialects = on), "Lists the dialects"),
    ("version", Switch(|a, on| a.version = on), "Shows the version"),
    ("help", Switch(|a, on| a.help = on), "Shows this text"),
    ("h", Switch(|a, on| a.help = on), "Short for --help"),
];

impl Arguments {
    pub fn parse(words: Vec<OsString>, passes: &Passes) -> Result<Self, String> {
        let (mut arguments, mut words) = (Self::default(), words.into_iter());
        while let Some(word) = words.next() {
            let Some(flag) = word.to_str().and_then(|text| text.strip_prefix('-')).filter(|flag| !flag.is_empty())
            else {
                if let Some(first) = arguments.input.replace(word.into()) {
                    return Err(format!("there can be only one input, and that is '{}'", first.display()));
                }
                continue;
            };
            let flag = flag.strip_prefix('-').unwrap_or(flag);
            let (name, value) = flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
            match (FLAGS.iter().find(|known| known.0 == name).map(|known| &known.1), value) {
                (Some(Switch(apply)), None | Some("1" | "true")) => apply(&mut arguments, true),
                (Some(Switch(apply)), Some("0" | "false")) => apply(&mut arguments, false),
                (Some(Switch(_)), Some(other)) => return Err(format!("--{name} takes true or false, not '{other}'")),
                (Some(OptionalValue(_, apply)), _) => apply(&mut arguments, value)?,
                (Some(Value(_, apply)), Some(value)) => apply(&mut arguments, passes, value)?,
                (Some(Value(_, apply)), None) => {
                    let value = words.next().ok_or_else(|| format!("--{name} needs a value"))?;
                    apply(
                        &mut arguments,
                        passes,
                        value.to_str().ok_or_else(|| format!("the value of --{name} is not UTF-8"))?,
                    )?;
                }
                (None, _) => {
                    let hint = || suggestion(name, passes.names().chain(FLAGS.iter().map(|known| known.0)));
                    let pass =
                        passes.get(name).ok_or_else(|| format!("there is no flag or pass '--{name}'{}", hint()))?;
                    arguments.pipeline.add(pass, value.unwrap_or_default()).map_err(|error| error.to_string())?;
                }
            }
        }
        if arguments.print_only_changes && matches!(arguments.print_after, Selection::None) {
            arguments.print_after = Selection::All;
        }
        Ok(arguments)
    }
}

pub fn help(passes: &Passes) -> String {
    let line = |(name, action, summary): &(&str, Action, &str)| {
        let dashes = if name.len() == 1 { "-" } else { "--" };
        let usage = match action {
            Switch(_) => format!("{dashes}{name}"),
            Value(value, _) => format!("{dashes}{name} {value}"),
            OptionalValue(value, _) => format!("{dashes}{name}[={value}]"),
        };
        format!("  {usage:<38} {summary}\n")
    };
    format!(
        "Reads a program, runs passes on it and prints it, as mlir-opt does\n\nUsage: {} opt [FILE] [FLAGS] [PASSES]\n\n\
         Flags, with one dash or two:\n{}\nPasses, which run in the order given, with options as in --pass='a=1 b=2':\n{passes}",
        super::tool().name,
        FLAGS.iter().map(line).collect::<String>()
    )
}
