//! What the simulator reports.

use std::fmt;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// The class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The text is not PTX, or uses something that the simulator does not know.
    InvalidPtx,
    /// The module has no kernel of that name.
    NotFound,
    /// Hardware would refuse the launch's sizes, or the arguments do not fit the kernel.
    InvalidLaunch,
    /// The device's memory is full.
    OutOfMemory,
    /// An access lies outside its allocation or variable, or in freed memory.
    OutOfBounds,
    /// An address is not a multiple of the access's size.
    Misaligned,
    /// A read of memory that nothing has written.
    Uninitialised,
    /// The device used an address in host memory that is not registered.
    HostPointer,
    /// Two threads used the same shared memory with no barrier between, and one wrote it.
    Race,
    /// Threads wait for others that will never come.
    Deadlock,
    /// The kernel called `__assertfail`.
    AssertionFailed,
    /// The kernel executed `trap`.
    Trap,
    /// Calls nest too deeply.
    StackOverflow,
    /// A block ran past [`Options::instruction_limit`](crate::Options::instruction_limit).
    InstructionLimit,
    /// Anything else that PTX leaves undefined, such as a store to constant memory.
    Undefined,
}

/// A place in PTX text, counted from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Position {
    pub line: u32,
    pub column: u32,
}

/// A fault in PTX text, in a request to the device, or in a running kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    position: Option<Position>,
    source_line: String,
    /// The kernel, block and thread.
    culprit: Option<String>,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let message = message.into();
        Self(Box::new(Details { kind, message, position: None, source_line: String::new(), culprit: None }))
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidPtx, message)
    }

    /// Locates the error, unless it is located already.
    pub(crate) fn at(mut self, position: Position) -> Self {
        self.0.position.get_or_insert(position);
        self
    }

    /// Says who is at fault, unless that is known already.
    pub(crate) fn by(mut self, culprit: String) -> Self {
        self.0.culprit.get_or_insert(culprit);
        self
    }

    /// Quotes the error's line of `text`.
    pub(crate) fn quoting(mut self, text: &str) -> Self {
        if let Some(line) = self.line().and_then(|line| text.lines().nth(line.saturating_sub(1) as usize)) {
            self.0.source_line = line.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(160).collect();
        }
        self
    }

    /// The class of the error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What went wrong, without where.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The line of the PTX text that is at fault, counted from 1.
    pub fn line(&self) -> Option<u32> {
        self.0.position.map(|position| position.line)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)?;
        if let Some(culprit) = &self.0.culprit {
            write!(f, "\n  in {culprit}")?;
        }
        if let Some(Position { line, column }) = self.0.position {
            write!(f, "\n  at PTX line {line}, column {column}: {}", self.0.source_line)?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {}

/// Returns an error of the named kind, or one about invalid text.
macro_rules! bail {
    ($kind:ident, $($format:tt)*) => {
        return Err($crate::error::Error::new($crate::error::ErrorKind::$kind, format!($($format)*)))
    };
    ($($format:tt)*) => {
        return Err($crate::error::Error::invalid(format!($($format)*)))
    };
}
pub(crate) use bail;
