//! The lines of all steps, and the source lines that they came from. Steps share most of both, so each is kept once.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use tahr_ir::{Location, LocationKind, Module, PrintOptions};

/// The most bytes that are shown of a line.
const MAX_WIDTH: usize = 2000;
/// The most indentation that is shown.
const MAX_INDENT: usize = 200;
/// The most lines that are shown of a step. Browsers cannot scroll through many more than two such steps.
const MAX_LINES: usize = 400_000;
/// The most parts of one location that are looked at. A chain of inlined calls would else take the square of its length.
const MAX_PARTS: usize = 1024;

/// The lines of one step, as positions in a [`Pool`].
#[derive(Default, PartialEq)]
pub(crate) struct Lines {
    pub texts: Vec<u32>,
    pub origins: Vec<u32>,
}

pub(crate) struct Pool {
    /// The name that locations give the source.
    pub file: String,
    pub texts: Vec<Arc<str>>,
    text_positions: FxHashMap<Arc<str>, u32>,
    /// Sets of source lines, of which the first is empty.
    pub origins: Vec<Vec<u32>>,
    origin_positions: FxHashMap<Vec<u32>, u32>,
    located: FxHashMap<Location, u32>,
}

/// As much of a line as is shown.
pub(crate) fn shorten(line: &str) -> Cow<'_, str> {
    let indent = line.bytes().take_while(|&byte| byte == b' ').count();
    let line = &line[indent.saturating_sub(MAX_INDENT)..];
    match line.split_at(line.floor_char_boundary(MAX_WIDTH)) {
        (whole, "") => whole.into(),
        (start, rest) => format!("{start} … {} more bytes", rest.len()).into(),
    }
}

impl Pool {
    pub fn new(file: &str) -> Self {
        let (texts, text_positions, located) = Default::default();
        let origin_positions = [(Vec::new(), 0)].into_iter().collect();
        Self { file: file.into(), texts, text_positions, origins: vec![Vec::new()], origin_positions, located }
    }

    /// Each line of a module comes from the innermost op around its first sign.
    pub fn add_module(&mut self, module: &Module) -> Lines {
        let (text, spans) = module.print_with_spans(PrintOptions::default());
        let (mut spans, mut open, mut offset) = (spans.into_iter().peekable(), Vec::new(), 0);
        let origins = text.split_inclusive('\n').map(|line| {
            let start = offset + line.len() - line.trim_start_matches(' ').len();
            offset += line.len();
            open.extend(std::iter::from_fn(|| spans.next_if(|span| span.1.start <= start)));
            while open.pop_if(|span| span.1.end <= start).is_some() {}
            open.last().filter(|span| span.0 != module.root).map(|span| span.0.location(&module.ir))
        });
        self.add_text(&text, origins)
    }

    pub fn add_text(&mut self, text: &str, origins: impl IntoIterator<Item = Option<Location>>) -> Lines {
        let (mut lines, mut rest, mut origins) = (Lines::default(), text.lines(), origins.into_iter());
        for line in rest.by_ref().take(MAX_LINES) {
            lines.texts.push(self.text(&shorten(line)));
            lines.origins.push(origins.next().flatten().map_or(0, |location| self.origin(location)));
        }
        if let hidden @ 1.. = rest.count() {
            lines.texts.push(self.text(&format!("// … {hidden} more lines")));
            lines.origins.push(0);
        }
        lines
    }

    fn text(&mut self, text: &str) -> u32 {
        self.text_positions.get(text).copied().unwrap_or_else(|| {
            let (text, position) = (Arc::<str>::from(text), self.texts.len() as u32);
            self.texts.push(text.clone());
            self.text_positions.insert(text, position);
            position
        })
    }

    /// The position of the source lines that a location names.
    pub fn origin(&mut self, location: Location) -> u32 {
        *self.located.entry(location).or_insert_with(|| {
            *self.origin_positions.entry(source_lines(location, &self.file)).or_insert_with_key(|lines| {
                self.origins.push(lines.clone());
                self.origins.len() as u32 - 1
            })
        })
    }
}

/// The lines of `file` in a location. A line that was inlined comes before the call that it was inlined at.
fn source_lines(location: Location, file: &str) -> Vec<u32> {
    let (mut pending, mut seen, mut lines) = (vec![location], FxHashSet::default(), Vec::new());
    while let Some(part) = pending.pop().filter(|_| seen.len() < MAX_PARTS) {
        match part.kind() {
            _ if !seen.insert(part) => {}
            LocationKind::Name(_, child) => pending.push(*child),
            LocationKind::CallSite(callee, caller) => pending.extend([*caller, *callee]),
            LocationKind::Fused(parts, _) => pending.extend(parts.iter().take(MAX_PARTS).rev()),
            _ => {
                let line = part.position().filter(|place| place.file == file).map(|place| place.line);
                lines.extend(line.filter(|line| *line > 0 && !lines.contains(line)));
            }
        }
    }
    lines
}
