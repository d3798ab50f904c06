//! `--verify-diagnostics`: holding diagnostics against comments such as `expected-error @+1 {{some text}}`.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;
use tahr::ir::{Diagnostic, Location, Severity};

#[derive(Clone, Copy, PartialEq)]
pub enum Strictness {
    /// Every diagnostic but a note must be expected.
    All,
    /// Those that are not expected do no harm.
    OnlyExpected,
    /// Only lines count, and notes do not. This is for tests that were written against another tool's wording.
    Lines,
}

static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r"expected-(error|warning|remark|note)(-re)? *(?:@([+-][0-9]+|above|below|unknown))? *\{\{(.*)\}\}[ \t\r]*$";
    Regex::new(pattern).expect("the pattern is valid")
});

enum Wording<'a> {
    Substring(&'a str),
    Pattern(Regex),
}

struct Expectation<'a> {
    comment: Location,
    severity: &'a str,
    text: &'a str,
    wording: Wording<'a>,
    /// The line that it is about; 0 for a diagnostic with no place.
    line: i64,
    met: bool,
}

/// Plain text with regular expressions in `{{...}}`.
fn pattern(text: &str) -> Result<Regex, String> {
    let mut pieces = text.split("{{");
    let mut pattern = regex::escape(pieces.next().unwrap_or_default());
    for piece in pieces {
        let (expression, plain) = piece.split_once("}}").ok_or("'{{' is never closed")?;
        pattern += &format!("(?:{expression}){}", regex::escape(plain));
    }
    Regex::new(&pattern).map_err(|error| error.to_string())
}

fn read(text: &str, start: Location) -> Result<Vec<Expectation<'_>>, Diagnostic> {
    let first = start.position().map_or(1, |position| position.line);
    let (mut expectations, mut waiting, mut last_plain): (Vec<Expectation>, Vec<usize>, _) =
        (Vec::new(), Vec::new(), -1);
    for (number, line) in (first..).zip(text.lines()) {
        let Some(found) = COMMENT.captures(line) else {
            last_plain = number.into();
            waiting.drain(..).for_each(|below| expectations[below].line = last_plain);
            continue;
        };
        let group = |index| found.get(index).map_or("", |part| part.as_str());
        let comment = start.at(number, found.get_match().start() as u32 + 1);
        let line = match group(3) {
            "above" => last_plain,
            "unknown" => 0,
            "below" => {
                waiting.push(expectations.len());
                -1
            }
            offset => i64::from(number) + i64::from(offset.parse::<i32>().unwrap_or(0)),
        };
        let wording = match group(2) {
            "" => Wording::Substring(group(4)),
            _ => Wording::Pattern(pattern(group(4)).map_err(|why| Diagnostic::error(comment, why))?),
        };
        expectations.push(Expectation { comment, severity: group(1), text: group(4), wording, line, met: false });
    }
    Ok(expectations)
}

/// An error for each diagnostic that `text` does not expect, and for each expectation that none meets.
pub fn check(text: &str, start: Location, diagnostics: &[Diagnostic], strictness: Strictness) -> Vec<Diagnostic> {
    let mut expectations = match read(text, start) {
        Ok(expectations) => expectations,
        Err(error) => return vec![error],
    };
    expectations.retain(|expectation| strictness != Strictness::Lines || expectation.severity != "note");
    let mut by_line: HashMap<i64, Vec<&mut Expectation>> = HashMap::new();
    expectations.iter_mut().for_each(|expectation| by_line.entry(expectation.line).or_default().push(expectation));

    let mut errors = Vec::new();
    for diagnostic in diagnostics.iter().flat_map(|diagnostic| std::iter::once(diagnostic).chain(diagnostic.notes())) {
        let (severity, message) = (diagnostic.severity(), diagnostic.message());
        let line = diagnostic.location().position().map_or(0, |position| position.line);
        let mut was_expected = false;
        for expectation in by_line.get_mut(&line.into()).into_iter().flatten() {
            let says_it = match &expectation.wording {
                Wording::Substring(text) => message.contains(text),
                Wording::Pattern(pattern) => pattern.is_match(message),
            };
            if expectation.severity == severity.to_string() && (says_it || strictness == Strictness::Lines) {
                (expectation.met, was_expected) = (true, true);
            }
        }
        if !was_expected && severity != Severity::Note && strictness != Strictness::OnlyExpected {
            errors.push(Diagnostic::error(diagnostic.location(), format_args!("unexpected {severity}: {message}")));
        }
    }
    for Expectation { comment, severity, text, .. } in expectations.iter().filter(|expectation| !expectation.met) {
        errors.push(Diagnostic::error(*comment, format_args!("expected {severity} \"{text}\" was not produced")));
    }
    errors
}
