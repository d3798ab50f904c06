//! isl's notation and the constraint-matrix form.

mod expression;
mod formula;
mod lexer;
mod matrix;
mod parser;
mod print;

use std::fmt;

/// Words that isl does not take as names, in any case of letters.
const KEYWORDS: &[&str] = &[
    "and", "ceil", "ceild", "exists", "false", "floor", "floord", "implies", "infinity", "infty", "max", "min", "mod",
    "nan", "not", "or", "rat", "true",
];

/// What is wrong with a text, and where.
///
/// ```
/// use tahr_presburger::Set;
///
/// let error = "{ [i] :\n  i < N }".parse::<Set>().unwrap_err();
/// assert_eq!(error.to_string(), "2:7: unknown name `N`");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ParseError {
    /// The line, from 1.
    pub line: usize,
    /// The character in the line, from 1.
    pub column: usize,
    /// What is wrong.
    pub message: String,
}

impl ParseError {
    fn new(text: &str, offset: usize, message: impl Into<String>) -> Self {
        let lines = text[..offset].split('\n');
        let column = lines.clone().next_back().map_or(0, |line| line.chars().count()) + 1;
        Self { line: lines.count(), column, message: message.into() }
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.line, self.column, self.message)
    }
}

impl std::error::Error for ParseError {}
