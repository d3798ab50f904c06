//! Matches directives against the input.
//!
//! Labels are found first and cut the input into blocks, which are checked apart so that each can report a failure.
//! In a block every ordered directive is an anchor, and the -DAG and -NOT directives before it fill the gap.

use std::ops::Range;

use memchr::memmem;

use super::Options;
use super::directive::{Directive, Kind};
use super::search::Searcher;
use super::source::{Source, line_around};
use super::variables::Values;

/// How many lines past the start of a failed search are weighed as the line that was meant.
const GUESS_LINES: usize = 200;
/// Failures after this many are not looked for.
const MAX_FAILURES: usize = 20;

pub(super) struct Failure {
    pub message: String,
    /// Where in the input the search stood.
    pub at: usize,
}

pub(super) struct Verifier<'a> {
    pub options: &'a Options,
    pub checks: &'a Source<'a>,
    pub input: &'a Source<'a>,
    pub implicit_nots: &'a [Directive],
    pub searcher: Searcher,
    pub values: Values,
}

impl<'a> Verifier<'a> {
    pub fn run(&mut self, directives: &'a [Directive]) -> Vec<Failure> {
        let mut blocks: Vec<_> = directives.split_inclusive(|directive| directive.kind == Kind::Label).collect();
        if directives.last().is_none_or(|last| last.kind == Kind::Label) {
            blocks.push(&[]);
        }
        let (mut failures, mut start) = (Vec::new(), 0);
        for (index, block) in blocks.into_iter().enumerate() {
            let mut end = self.input.text.len();
            let label = block.last().filter(|last| last.kind == Kind::Label);
            match label.map(|label| self.expect(label, start..end)).transpose() {
                Ok(found) => end = found.map_or(end, |found| found.end),
                Err(failure) => {
                    failures.push(failure);
                    break;
                }
            }
            if index > 0 && self.options.enable_var_scope {
                self.values.forget_locals();
            }
            failures.extend(self.block(block, start..end, label.is_none()).err());
            if failures.len() == MAX_FAILURES {
                break;
            }
            start = end;
        }
        failures
    }

    fn block(&mut self, directives: &'a [Directive], region: Range<usize>, is_last: bool) -> Result<(), Failure> {
        let Range { start: mut at, end } = region;
        let mut nots: Vec<&Directive> = self.implicit_nots.iter().collect();
        for group in directives.chunk_by(|a, b| a.kind == Kind::Dag && b.kind == Kind::Dag) {
            let first = &group[0];
            let found = match first.kind {
                Kind::Not => {
                    nots.push(first);
                    continue;
                }
                Kind::Dag => self.any_order(group, at..end)?,
                _ => self.anchor(first, at..end)?,
            };
            self.forbid(&nots, at..found.start)?;
            nots.clear();
            if first.kind != Kind::Dag {
                nots.extend(self.implicit_nots);
            }
            at = found.end;
        }
        if is_last { self.forbid(&nots, at..end) } else { Ok(()) }
    }

    fn anchor(&mut self, directive: &Directive, region: Range<usize>) -> Result<Range<usize>, Failure> {
        let mut found = self.expect(directive, region.clone())?;
        let (wanted, place) = match directive.kind {
            Kind::Times(count) => {
                for done in 1..count {
                    let rest = found.end..region.end;
                    let Some(next) = self.find(directive, rest.clone())? else {
                        return Err(self.missing(
                            directive,
                            rest,
                            &format!("only {done} of {count} matches were found"),
                        ));
                    };
                    found.end = next.end;
                }
                return Ok(found);
            }
            Kind::Same => (0, "the same line as"),
            Kind::Next | Kind::Empty => (1, "the line after"),
            Kind::Label | Kind::Not | Kind::Dag => return Ok(found),
        };
        // The pattern of -EMPTY starts with the end of the line before.
        found.start += usize::from(directive.kind == Kind::Empty);
        if line_breaks(&self.input.text[region.start..found.start]) == wanted {
            return Ok(found);
        }
        let notes = [(found.start, "it matches here"), (region.start, "the previous match ended here")];
        Err(self.failure(directive, &format!("the match is not on {place} the previous match"), &notes))
    }

    /// Matches a run of -DAG directives without overlap, and gives the span of all the matches.
    fn any_order(&mut self, group: &[Directive], region: Range<usize>) -> Result<Range<usize>, Failure> {
        let mut taken: Vec<Range<usize>> = Vec::new();
        for directive in group {
            let (mut from, mut index) = (region.start, 0);
            loop {
                let found = self.expect(directive, from..region.end)?;
                index += taken[index..].partition_point(|other| other.end <= found.start);
                match taken.get(index) {
                    Some(other) if other.start < found.end => (from, index) = (other.end, index + 1),
                    _ => break taken.insert(index, found),
                }
            }
        }
        Ok(taken[0].start..taken[taken.len() - 1].end)
    }

    fn forbid(&mut self, nots: &[&Directive], region: Range<usize>) -> Result<(), Failure> {
        for directive in nots {
            if let Some(found) = self.find(directive, region.clone())? {
                return Err(self.failure(
                    directive,
                    "the input has the forbidden text",
                    &[(found.start, "it is here")],
                ));
            }
        }
        Ok(())
    }

    fn find(&mut self, directive: &Directive, region: Range<usize>) -> Result<Option<Range<usize>>, Failure> {
        let found = directive.pattern.find(&self.input.text, region.clone(), &mut self.searcher, &mut self.values);
        found.map_err(|message| self.failure(directive, &message, &[(region.start, "the search stood here")]))
    }

    fn expect(&mut self, directive: &Directive, region: Range<usize>) -> Result<Range<usize>, Failure> {
        self.find(directive, region.clone())?.ok_or_else(|| self.missing(directive, region, "no match in the input"))
    }

    fn missing(&self, directive: &Directive, region: Range<usize>, message: &str) -> Failure {
        let mut notes = vec![(region.start, "the search started here")];
        notes.extend(self.closest_line(directive, region.clone()).map(|at| (at, "this line comes closest")));
        if !self.input.text[region.end..].trim_ascii().is_empty() {
            notes.push((region.end, "the search stopped here, at the next label"));
        }
        self.failure(directive, message, &notes)
    }

    /// The first line with the most of the pattern's words, if it has a third of them.
    fn closest_line(&self, directive: &Directive, region: Range<usize>) -> Option<usize> {
        let text = &self.input.text[..region.end];
        let words: Vec<_> = directive.pattern.texts().flat_map(|text| text.split(|&byte| byte == b' ')).collect();
        let total: usize = words.iter().map(|word| word.len()).sum();
        let (mut best, mut best_score, mut at) = (None, total / 3, region.start);
        for _ in 0..GUESS_LINES {
            let end = line_around(text, at).end;
            let line = text[at..end].trim_ascii_start();
            let score = words.iter().filter(|word| memmem::find(line, word).is_some()).map(|word| word.len()).sum();
            if score > best_score {
                (best, best_score) = (Some(end - line.len()), score);
            }
            at = text.len().min(end + 1);
        }
        best
    }

    fn failure(&self, directive: &Directive, message: &str, notes: &[(usize, &str)]) -> Failure {
        let headline = format!("{}: {message}", directive.name);
        let mut message = match directive.at {
            Some(at) => self.checks.message(at, "error", &headline),
            None => format!("{}: error: {headline}\n", self.checks.name),
        };
        message.extend(directive.pattern.substitutions(&self.values).iter().map(|value| format!("note: {value}\n")));
        message.extend(notes.iter().map(|&(at, note)| self.input.message(at, "note", note)));
        Failure { message, at: notes[0].0 }
    }
}

/// Counts line ends, of which a mixed pair of CR and LF is one.
fn line_breaks(mut text: &[u8]) -> usize {
    let mut count = 0;
    while let Some(at) = memchr::memchr2(b'\n', b'\r', text) {
        let is_pair = matches!(text[at..], [b'\r', b'\n', ..] | [b'\n', b'\r', ..]);
        text = &text[at + 1 + usize::from(is_pair)..];
        count += 1;
    }
    count
}
