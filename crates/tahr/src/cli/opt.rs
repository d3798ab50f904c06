//! `tahr opt`.

use std::ffi::OsString;
use std::path::Path;
use std::time::{Duration, Instant};

use tahr::ir::{Context, Diagnostic, Diagnostics, Location, Module, PrintOptions};
use tahr::mg::{self, Purpose};
use tahr::rewrite::{PassManager, Report, reproducer::take_pipeline};

use super::files::{self, Input};
use super::opt_arguments::{Arguments, DEFAULT_MARKER, help};
use super::{ERROR, Outcome, WRONG_CALL, complain, expectations, reproducer, tool};

pub fn main(words: Vec<OsString>) -> Outcome {
    let passes = tool().passes();
    let arguments = Arguments::parse(words, &passes).map_err(|why| complain(WRONG_CALL, why))?;
    let mut context = tool().context();
    (context.allow_unregistered, context.keep_names) = (arguments.allow_unregistered, arguments.keep_names);
    if arguments.help {
        return files::to_stdout(help(&passes).as_bytes());
    } else if arguments.version {
        return files::to_stdout(format!("{} {}\n", tool().name, tool().version).as_bytes());
    } else if arguments.show_dialects {
        let names: Vec<_> = context.dialects().map(|dialect| dialect.name()).collect();
        return files::to_stdout(format!("Available Dialects: {}\n", names.join(",")).as_bytes());
    } else if arguments.print_pipeline {
        files::to_stderr(&format!("{}\n", arguments.pipeline));
    }
    let input = Input::read(arguments.input.as_deref().unwrap_or(Path::new("-")))?;
    let mut session =
        Session { arguments: &arguments, context: &context, report: Report::default(), notes: String::new() };
    let (output, succeeded) = session.all_parts(&input);
    if arguments.timing {
        files::to_stderr(&timing_table(&session.report.timings));
    }
    let destination = arguments.output.as_deref().unwrap_or(Path::new("-"));
    if succeeded || destination == "-" {
        files::write(destination, output.as_bytes())?;
    }
    if succeeded { Ok(()) } else { Err(ERROR) }
}

/// The parts of `text` between marker lines, each with the number of its first line. A part starts with its marker's
/// line, less the marker.
fn parts<'a>(text: &'a str, marker: Option<&str>) -> Vec<(&'a str, u32)> {
    let Some(marker) = marker.filter(|marker| !marker.is_empty()) else { return vec![(text, 1)] };
    let (mut parts, mut start, mut offset) = (Vec::new(), (0, 1), 0);
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        if line.trim_end().ends_with(marker)
            || line.trim_start().strip_prefix(marker).is_some_and(|rest| !rest.starts_with('-'))
        {
            parts.push((&text[start.0..offset + line.find(marker).unwrap_or(0)], start.1));
            start = (offset + line.trim_end_matches('\n').len(), number);
        }
        offset += line.len();
    }
    parts.push((&text[start.0..], start.1));
    parts
}

fn timing_table(timings: &[(&str, Duration)]) -> String {
    let total: Duration = timings.iter().map(|entry| entry.1).sum();
    let row = |(name, time): &(&str, Duration)| {
        format!(
            "{:10.4} s ({:5.1}%)  {name}\n",
            time.as_secs_f64(),
            100.0 * time.div_duration_f64(total.max(Duration::from_nanos(1)))
        )
    };
    timings.iter().chain([&("total", total)]).map(row).collect()
}

struct Session<'a> {
    arguments: &'a Arguments,
    context: &'a Context,
    report: Report,
    /// Where the reproducers are.
    notes: String,
}

impl Session<'_> {
    /// Gives the output, and whether all went as it should.
    fn all_parts(&mut self, input: &Input) -> (String, bool) {
        let arguments = self.arguments;
        let (mut output, mut succeeded, mut shown) = (String::new(), true, Vec::new());
        for (position, (text, line)) in parts(&input.text, arguments.split_marker.as_deref()).into_iter().enumerate() {
            let (start, mut diagnostics) = (Location::file(&input.name, line, 1), Vec::new());
            let result = self.part(input, text, start, &mut diagnostics);
            files::to_stderr(&std::mem::take(&mut self.report.log));
            diagnostics.extend(self.report.remarks.drain(..).filter(|_| arguments.remarks));
            let separator = arguments.output_marker.as_deref().unwrap_or(DEFAULT_MARKER);
            if position > 0 && !separator.is_empty() {
                output.extend([separator, "\n"]);
            }
            let mut failed = result.is_err();
            match result {
                Ok(printed) if output.is_empty() => output = printed + "\n",
                Ok(printed) => output.extend([&printed, "\n"]),
                Err(errors) => diagnostics.extend(errors.0),
            }
            if let Some(strictness) = arguments.verify_diagnostics {
                diagnostics = expectations::check(text, start, &diagnostics, strictness);
                failed = !diagnostics.is_empty();
            }
            succeeded &= !failed;
            shown.append(&mut diagnostics);
        }
        input.show(&shown);
        files::to_stderr(&self.notes);
        (output, succeeded)
    }

    fn timed<T>(&mut self, name: &'static str, step: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = step();
        self.report.add_time(name, start.elapsed());
        result
    }

    fn part(
        &mut self,
        input: &Input,
        text: &str,
        start: Location,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<String, Diagnostics> {
        let (arguments, context) = (self.arguments, self.context);
        let parse = || match input.is_mountain_goat() {
            true => mg::translate(context, text, start, Purpose::Module),
            false => Module::parse_unverified(context, text, start),
        };
        let mut module = self.timed("parser", parse)?;
        warnings.append(&mut module.warnings);
        self.timed("verifier", || module.verify(context))?;
        if arguments.verify_roundtrip {
            check_roundtrip(context, &module)?;
        }
        let mut manager = PassManager::new(context);
        manager.verify_each = !arguments.skip_verifier;
        manager.parallel = !arguments.single_thread;
        manager.print_before = arguments.print_before.clone();
        manager.print_after = arguments.print_after.clone();
        manager.print_only_changes = arguments.print_only_changes;
        manager.print_options = arguments.print;
        manager.trace_rewrites = arguments.trace_rewrites;
        if arguments.run_reproducer {
            manager.run(&take_pipeline(&mut module, &tool().passes())?, &mut module, &mut self.report)?;
        }
        let result = match arguments.check_passes {
            true => {
                super::check_passes::run(&manager, &arguments.pipeline, &mut module, None, &mut self.report, warnings)
            }
            false => manager.run(&arguments.pipeline, &mut module, &mut self.report),
        };
        // Neither an expected error nor a reproducer needs a reproducer.
        if arguments.verify_diagnostics.is_none() && !arguments.run_reproducer {
            self.notes += &reproducer::keep(context, &mut self.report, &arguments.pipeline, || parse().ok());
        }
        result?;
        if arguments.skip_verifier {
            self.timed("verifier", || module.verify(context))?;
        }
        Ok(self.timed("printer", || module.print(arguments.print)))
    }
}

fn check_roundtrip(context: &Context, module: &Module) -> Result<(), Diagnostics> {
    let generic = module.print(PrintOptions::generic());
    for (form, text) in [("custom", &module.to_string()), ("generic", &generic)] {
        if Module::parse(context, text, &format!("<{form} form>"))?.print(PrintOptions::generic()) != generic {
            return Err(module
                .root
                .error(&module.ir, format_args!("reads back as other IR from its {form} form"))
                .into());
        }
    }
    Ok(())
}
