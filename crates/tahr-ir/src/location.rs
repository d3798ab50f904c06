//! Where an op came from.

use std::sync::LazyLock;

use crate::intern::Interner;
use crate::{Attr, intern};

/// The origin of an op or a block argument. Line and column sit in the handle, so that parsing interns nothing.
#[derive(Clone, Copy, Eq)]
pub struct Location {
    kind: &'static LocationKind,
    line: u32,
    column: u32,
}

/// What a [`Location`] is made of, apart from its line and column.
#[derive(Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LocationKind {
    /// `unknown`.
    Unknown,
    /// `"file":line:column`.
    File(&'static str),
    /// `"file":line:column to line:column`: the file, and the line and column of the end.
    Range(&'static str, u32, u32),
    /// `"name"(child)`.
    Name(&'static str, Location),
    /// `callsite(callee at caller)`.
    CallSite(Location, Location),
    /// `fused<metadata>[...]`.
    Fused(Vec<Location>, Option<Attr>),
}

/// A place in a file; lines and columns count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// The file's name as it was given.
    pub file: &'static str,
    /// The line.
    pub line: u32,
    /// The byte within the line.
    pub column: u32,
}

impl Location {
    /// Interns a location. Files and ranges get their start from [`at`](Self::at).
    pub fn new(kind: LocationKind) -> Self {
        static KINDS: Interner<LocationKind> = Interner::new();
        Self { kind: KINDS.intern(kind), line: 0, column: 0 }
    }

    /// The location of what has no source.
    pub fn unknown() -> Self {
        static UNKNOWN: LazyLock<Location> = LazyLock::new(|| Location::new(LocationKind::Unknown));
        *UNKNOWN
    }

    /// A place in a file.
    pub fn file(name: &str, line: u32, column: u32) -> Self {
        Self::new(LocationKind::File(intern(name))).at(line, column)
    }

    /// The place in the Rust source that calls this, for ops that are built and not parsed.
    #[track_caller]
    pub fn caller() -> Self {
        let caller = std::panic::Location::caller();
        Self::file(caller.file(), caller.line(), caller.column())
    }

    /// Several locations as one. Unknown and repeated parts are dropped, and a single one stands for itself.
    pub fn fused(parts: impl IntoIterator<Item = Location>, metadata: Option<Attr>) -> Self {
        let mut seen = rustc_hash::FxHashSet::from_iter([Self::unknown()]);
        let mut kept = Vec::new();
        for part in parts {
            match part.kind {
                LocationKind::Fused(inner, other) if *other == metadata => {
                    kept.extend(inner.iter().filter(|&&part| seen.insert(part)));
                }
                _ => kept.extend(seen.insert(part).then_some(part)),
            }
        }
        if kept.is_empty() {
            kept.push(Self::unknown());
        }
        if kept.len() == 1 && metadata.is_none() { kept[0] } else { Self::new(LocationKind::Fused(kept, metadata)) }
    }

    /// The line and column that a file location or a range starts at.
    pub(crate) fn start(self) -> (u32, u32) {
        (self.line, self.column)
    }

    /// Another place in the same file.
    pub fn at(self, line: u32, column: u32) -> Self {
        Self { kind: self.kind, line, column }
    }

    /// The parts of the location.
    pub fn kind(self) -> &'static LocationKind {
        self.kind
    }

    /// The first place in a file that the location names.
    pub fn position(self) -> Option<Position> {
        let mut pending = vec![self];
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(location @ Self { kind, line, column }) = pending.pop() {
            match kind {
                LocationKind::File(file) | LocationKind::Range(file, ..) => {
                    return Some(Position { file, line, column });
                }
                _ if !seen.insert(location) => {}
                LocationKind::Unknown => {}
                LocationKind::Name(_, child) => pending.push(*child),
                LocationKind::CallSite(callee, caller) => pending.extend([*caller, *callee]),
                LocationKind::Fused(parts, _) => pending.extend(parts.iter().rev()),
            }
        }
        None
    }

    fn identity(&self) -> (*const LocationKind, u32, u32) {
        (self.kind, self.line, self.column)
    }
}

impl PartialEq for Location {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl std::hash::Hash for Location {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

impl std::fmt::Display for Position {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}:{}:{}", self.file, self.line, self.column)
    }
}
