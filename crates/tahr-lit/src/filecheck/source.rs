//! A named text with its white space made canonical, and messages that point into it.

use std::fmt::Write;
use std::ops::Range;

/// How much of a long line is shown on each side of the place.
const MARGIN: usize = 160;

pub(super) struct Source<'a> {
    pub name: &'a str,
    /// With CRLF as LF and, unless white space is strict, each run of blanks as one space.
    pub text: Vec<u8>,
    original: &'a [u8],
    strict: bool,
}

/// The offsets of the bytes that stay.
fn kept(text: &[u8], strict: bool) -> impl Iterator<Item = usize> {
    (0..text.len()).filter(move |&at| match text[at] {
        b'\r' => text.get(at + 1) != Some(&b'\n'),
        b' ' | b'\t' => strict || at == 0 || !matches!(text[at - 1], b' ' | b'\t'),
        _ => true,
    })
}

/// The line around an offset, without its end.
pub(super) fn line_around(text: &[u8], at: usize) -> Range<usize> {
    let start = memchr::memrchr(b'\n', &text[..at]).map_or(0, |end| end + 1);
    start..memchr::memchr(b'\n', &text[at..]).map_or(text.len(), |length| at + length)
}

fn shown(text: &[u8]) -> String {
    String::from_utf8_lossy(text).replace('\t', " ").replace('\r', "")
}

impl<'a> Source<'a> {
    pub fn new(name: &'a str, original: &'a [u8], strict: bool) -> Self {
        let bytes = kept(original, strict).map(|at| if !strict && original[at] == b'\t' { b' ' } else { original[at] });
        Self { name, text: bytes.collect(), original, strict }
    }

    fn line_number(&self, at: usize) -> usize {
        memchr::memchr_iter(b'\n', &self.text[..at]).count() + 1
    }

    /// `name:line:column: severity: message`, then the line as it was typed and a caret.
    pub fn message(&self, at: usize, severity: &str, message: &str) -> String {
        let number = self.line_number(at);
        let at = kept(self.original, self.strict).nth(at).unwrap_or(self.original.len());
        let line = line_around(self.original, at);
        let before = shown(&self.original[line.start.max(at.saturating_sub(MARGIN))..at]);
        let after = shown(&self.original[at..line.end.min(at + MARGIN)]);
        let (column, indent) = (at - line.start + 1, " ".repeat(before.chars().count()));
        format!("{}:{number}:{column}: {severity}: {message}\n{before}{after}\n{indent}^\n", self.name)
    }

    /// Numbered lines around an offset, whose line is marked.
    pub fn excerpt(&self, at: usize, context: usize) -> String {
        let marked = self.line_number(at);
        let mut excerpt = format!("{} was:\n", self.name);
        for (line, number) in self.original.split_inclusive(|&byte| byte == b'\n').zip(1usize..) {
            if number.abs_diff(marked) <= context {
                let marker = if number == marked { '>' } else { ' ' };
                let _ =
                    writeln!(excerpt, "{marker}{number:5} | {}", shown(&line[..line.len().min(2 * MARGIN)]).trim_end());
            }
        }
        excerpt
    }
}
