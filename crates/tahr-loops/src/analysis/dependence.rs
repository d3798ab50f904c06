//! What a dependence is, and the conditions that can be put on one.

use std::fmt;

use tahr_ir::Value;

use super::{Overlap, Reduction};

/// The pairs of iterations in which `source` and then `sink` touch one element, and which first differ in one loop.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Dependence {
    /// The access that runs first, as a position in [`Nest::accesses`](super::Nest::accesses).
    pub source: usize,
    /// The access that runs later.
    pub sink: usize,
    /// Which of them write.
    pub kind: Kind,
    /// The depth of the outermost common loop in which their iterations differ; `None` if they differ in none.
    pub carrier: Option<usize>,
    /// For each common loop, outermost first: 0 before the carrier, and positive at it.
    pub distances: Vec<Distance>,
    /// How sure it is.
    pub basis: Basis,
    /// If it only orders one update of an element after another by the same ops, how those combine.
    pub reduction: Option<Reduction>,
}

/// Which ends of a dependence write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A write, then a read.
    Flow,
    /// A read, then a write.
    Anti,
    /// Two writes.
    Output,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Flow => "flow",
            Self::Anti => "anti",
            Self::Output => "output",
        })
    }
}

/// How sure a dependence is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Basis {
    /// It occurs for some values of the symbols, and its distances are tight.
    Exact,
    /// It could not be ruled out: something is not affine, has unknown effects, or took too many steps.
    Assumed,
    /// It occurs only if memrefs overlap, which a run-time test can tell.
    Overlap(Overlap),
}

/// The range of the sink's counter minus the source's. It is in the counter's units, so a step of 4 gives multiples of 4.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Distance {
    /// The least, if there is one.
    pub min: Option<i64>,
    /// The greatest, if there is one.
    pub max: Option<i64>,
}

/// The signs that a [`Distance`] allows, under the usual names: `Less` says that the source's counter is less.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// `<`: positive.
    Less,
    /// `<=`: not negative.
    LessOrEqual,
    /// `=`: zero.
    Equal,
    /// `>=`: not positive.
    GreaterOrEqual,
    /// `>`: negative.
    Greater,
    /// `*`: both positive and negative.
    Any,
}

impl Distance {
    /// The distance between an iteration and itself.
    pub const ZERO: Self = Self { min: Some(0), max: Some(0) };

    /// The distance, if it is always the same.
    pub fn exact(self) -> Option<i64> {
        self.min.filter(|_| self.min == self.max)
    }

    /// Whether the sink's counter can be less than the source's.
    pub fn may_be_negative(self) -> bool {
        self.min.is_none_or(|min| min < 0)
    }

    /// Whether the sink's counter can be greater than the source's.
    pub fn may_be_positive(self) -> bool {
        self.max.is_none_or(|max| max > 0)
    }

    /// The signs that it allows.
    pub fn direction(self) -> Direction {
        match (self.may_be_negative(), self.may_be_positive()) {
            (true, true) => Direction::Any,
            (false, false) => Direction::Equal,
            (false, true) if self.min == Some(0) => Direction::LessOrEqual,
            (false, true) => Direction::Less,
            (true, false) if self.max == Some(0) => Direction::GreaterOrEqual,
            (true, false) => Direction::Greater,
        }
    }
}

/// `3`, `1..7`, `1..`, `..-1` or `*`. Both ends count.
impl fmt::Display for Distance {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.min, self.max) {
            (Some(min), Some(max)) if min == max => write!(f, "{min}"),
            (Some(min), Some(max)) => write!(f, "{min}..{max}"),
            (Some(min), None) => write!(f, "{min}.."),
            (None, Some(max)) => write!(f, "..{max}"),
            (None, None) => f.write_str("*"),
        }
    }
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Equal => "=",
            Self::GreaterOrEqual => ">=",
            Self::Greater => ">",
            Self::Any => "*",
        })
    }
}

/// A linear constraint on the counters around a source and a sink: a bound, and then the terms of the sum that it bounds.
///
/// ```
/// use tahr_loops::analysis::Condition;
/// // sink[0] - source[0] <= -1: the sink would run first if the two outermost loops were fused.
/// let is_backward = Condition::at_most(-1).sink(0, 1).source(0, -1);
/// ```
#[derive(Clone, Debug)]
pub struct Condition {
    pub(super) terms: Vec<(Term, i64)>,
    pub(super) range: Distance,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Term {
    Source(usize),
    Sink(usize),
    Symbol(Value),
}

impl Condition {
    fn within(min: Option<i64>, max: Option<i64>) -> Self {
        Self { terms: Vec::new(), range: Distance { min, max } }
    }

    /// The sum is at least `bound`.
    pub fn at_least(bound: i64) -> Self {
        Self::within(Some(bound), None)
    }

    /// The sum is at most `bound`.
    pub fn at_most(bound: i64) -> Self {
        Self::within(None, Some(bound))
    }

    /// The sum is `value`.
    pub fn equal_to(value: i64) -> Self {
        Self::within(Some(value), Some(value))
    }

    fn plus(mut self, term: Term, factor: i64) -> Self {
        self.terms.push((term, factor));
        self
    }

    /// Adds `factor` times the counter at `depth` around the source.
    #[must_use]
    pub fn source(self, depth: usize, factor: i64) -> Self {
        self.plus(Term::Source(depth), factor)
    }

    /// Adds `factor` times the counter at `depth` around the sink.
    #[must_use]
    pub fn sink(self, depth: usize, factor: i64) -> Self {
        self.plus(Term::Sink(depth), factor)
    }

    /// Adds `factor` times a value from outside the nest. One that the nest does not use may be anything.
    #[must_use]
    pub fn symbol(self, value: Value, factor: i64) -> Self {
        self.plus(Term::Symbol(value), factor)
    }
}
