//! Why a program stops early.

use std::fmt::{self, Display};

use tahr_ir::{Diagnostic, Location};

/// A result, or the reason why the program stops.
pub type Eval<T = ()> = Result<T, Fault>;

/// The ways in which a program stops early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FaultKind {
    /// One of the program's own checks failed, or it called `abort`.
    Check,
    /// It did something that has no defined meaning.
    Undefined,
    /// It called `exit` with this status.
    Exit(i32),
    /// It needs an op, a type or a function that the interpreter lacks, or it was called wrongly.
    Unsupported,
    /// It went past a limit of the [`Options`](crate::Options).
    Limit,
    /// Its output could not be written.
    Output(std::io::ErrorKind),
}

/// Why and where a program stopped.
#[derive(Clone, Debug)]
pub struct Fault(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: FaultKind,
    message: String,
    /// A place that is `None` becomes that of the op which was running.
    location: Option<Location>,
    notes: Vec<(Option<Location>, String)>,
}

impl Fault {
    /// A fault at the op that is running.
    pub fn new(kind: FaultKind, message: impl Display) -> Self {
        Self(Box::new(Details { kind, message: message.to_string(), location: None, notes: Vec::new() }))
    }

    pub(crate) fn undefined(message: impl Display) -> Self {
        Self::new(FaultKind::Undefined, message)
    }

    pub(crate) fn unsupported(what: impl Display) -> Self {
        Self::new(FaultKind::Unsupported, format_args!("the interpreter cannot {what}"))
    }

    /// Fills in the places that are still open.
    pub(crate) fn at(mut self, location: Location) -> Self {
        self.0.location.get_or_insert(location);
        self.0.notes.iter_mut().for_each(|note| note.0 = note.0.or(Some(location)));
        self
    }

    pub(crate) fn note(mut self, location: Option<Location>, message: impl Display) -> Self {
        self.0.notes.push((location, message.to_string()));
        self
    }

    /// What sort of fault it is.
    pub fn kind(&self) -> FaultKind {
        self.0.kind
    }

    /// The fault as an error with its notes.
    pub fn diagnostic(&self) -> Diagnostic {
        let place = |location: Option<Location>| location.unwrap_or_else(Location::unknown);
        let error = Diagnostic::error(place(self.0.location), &self.0.message);
        self.0.notes.iter().fold(error, |error, (location, note)| error.with_note(place(*location), note))
    }
}

impl Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.diagnostic().fmt(out)
    }
}

impl std::error::Error for Fault {}
