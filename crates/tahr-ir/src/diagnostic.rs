//! Errors, warnings and remarks as values, and their text for people.

use std::fmt::{self, Write};

use rustc_hash::FxHashMap;

use crate::{Location, Position};

/// The result of anything that can fail with a located error.
pub type Result<T = (), E = Diagnostic> = std::result::Result<T, E>;

/// How much a diagnostic matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// The work cannot go on.
    Error,
    /// Probably a mistake.
    Warning,
    /// What an optimisation did, or why it did not.
    Remark,
    /// More about another diagnostic.
    Note,
}

impl fmt::Display for Severity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Remark => "remark",
            Self::Note => "note",
        })
    }
}

/// A message about a place in a program.
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<Contents>);

#[derive(Clone, Debug)]
struct Contents {
    severity: Severity,
    location: Location,
    message: String,
    notes: Vec<Diagnostic>,
    /// The source line with its caret, if the diagnostic carries it along.
    snippet: Option<String>,
}

impl Diagnostic {
    /// A diagnostic with no notes.
    pub fn new(severity: Severity, location: Location, message: impl fmt::Display) -> Self {
        Self(Box::new(Contents { severity, location, message: message.to_string(), notes: Vec::new(), snippet: None }))
    }

    /// An error with no notes.
    pub fn error(location: Location, message: impl fmt::Display) -> Self {
        Self::new(Severity::Error, location, message)
    }

    /// Adds a note that points at a related place.
    pub fn with_note(mut self, location: Location, message: impl fmt::Display) -> Self {
        self.0.notes.push(Self::new(Severity::Note, location, message));
        self
    }

    /// Keeps the line of `text` that it points at, for a file that whoever shows the diagnostic has not read.
    pub fn quoting(mut self, text: &str) -> Self {
        self.0.snippet = self.location().position().and_then(|position| {
            let mut sources = Sources::default();
            sources.add(position.file, text);
            sources.snippet(position)
        });
        self
    }

    /// How much it matters.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// The place.
    pub fn location(&self) -> Location {
        self.0.location
    }

    /// The text, without the place or the severity.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The notes.
    pub fn notes(&self) -> &[Diagnostic] {
        &self.0.notes
    }
}

/// Writes `file:line:column: error: message`, and a line for each note.
impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(Sources::default().render(self).trim_end())
    }
}

impl std::error::Error for Diagnostic {}

/// All that a failed step has to say, in the order of the program.
#[derive(Clone, Debug, Default)]
pub struct Diagnostics(pub Vec<Diagnostic>);

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl Diagnostics {
    /// `Ok` if there are none.
    pub fn into_result(self) -> Result<(), Self> {
        if self.0.is_empty() { Ok(()) } else { Err(self) }
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for Diagnostics {}

/// Source texts by file name, for showing the line that a diagnostic points at.
#[derive(Default)]
pub struct Sources<'a>(FxHashMap<&'a str, (&'a str, std::sync::OnceLock<Vec<&'a str>>)>);

/// How much of a long line is shown on each side of the column, in bytes.
const CONTEXT: usize = 120;

impl<'a> Sources<'a> {
    /// Records the text of a file.
    pub fn add(&mut self, name: &'a str, text: &'a str) {
        self.0.insert(name, (text, Default::default()));
    }

    /// The diagnostic and its notes, each followed by its source line and a caret.
    pub fn render(&self, diagnostic: &Diagnostic) -> String {
        let mut out = String::new();
        for part in std::iter::once(diagnostic).chain(diagnostic.notes()) {
            let position = part.location().position();
            let place = position.map(|position| format!("{position}: ")).unwrap_or_default();
            let _ = writeln!(out, "{place}{}: {}", part.severity(), part.message());
            out.extend(part.0.snippet.clone().or_else(|| self.snippet(position?)));
        }
        out
    }

    fn snippet(&self, position: Position) -> Option<String> {
        let (text, lines) = self.0.get(position.file)?;
        let line = lines.get_or_init(|| text.lines().collect()).get((position.line as usize).checked_sub(1)?)?;
        let column = line.floor_char_boundary((position.column as usize).saturating_sub(1));
        let start = line.floor_char_boundary(column.saturating_sub(CONTEXT));
        let end = line.floor_char_boundary(column + CONTEXT);
        let indent: String = line[start..column].chars().map(|c| if c == '\t' { c } else { ' ' }).collect();
        Some(format!("{}\n{indent}^\n", &line[start..end]))
    }
}

/// `; did you mean 'x'?` for the candidate that `name` most likely misspells, or nothing.
pub fn suggestion<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let limit = (name.len() / 3).clamp(1, 3);
    let near =
        candidates.into_iter().filter(|candidate| name.len() < 200 && candidate.len().abs_diff(name.len()) <= limit);
    match near.map(|candidate| (strsim::osa_distance(name, candidate), candidate)).min() {
        Some((distance, best)) if (1..=limit).contains(&distance) => format!("; did you mean '{best}'?"),
        _ => String::new(),
    }
}

/// Returns an error about `op` from the enclosing function unless `condition` holds. For verifiers.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $op:expr, $ir:expr, $($message:tt)+) => {
        if !$condition {
            return Err($op.error($ir, format_args!($($message)+)).into());
        }
    };
}
