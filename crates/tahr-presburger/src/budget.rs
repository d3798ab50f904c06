//! Limits on work, and results that say how good they are.

use std::fmt;

/// A limit on work, in steps. A step is about one operation on one short row of a matrix.
///
/// Steps do not depend on the machine, so a problem that fits a budget once always fits it.
///
/// ```
/// use tahr_presburger::{Budget, Conjunction, OutOfBudget, Space};
///
/// let set = Conjunction::from_rows(Space::set(2, 0), 0, [[3, -5, 1]], [[1, 0, 0]]);
/// assert_eq!(set.is_empty(&mut Budget::new(1)), Err(OutOfBudget));
/// assert_eq!(set.is_empty(&mut Budget::default()), Ok(false));
/// ```
#[derive(Clone, Debug)]
pub struct Budget {
    remaining: u64,
}

impl Budget {
    /// A budget of `steps` steps.
    pub fn new(steps: u64) -> Self {
        Self { remaining: steps }
    }

    /// A budget that never runs out in practice. Some operations take exponential time and memory.
    pub fn unlimited() -> Self {
        Self::new(u64::MAX)
    }

    /// The steps that are left.
    pub fn remaining(&self) -> u64 {
        self.remaining
    }

    pub(crate) fn spend(&mut self, steps: usize) -> Result<(), OutOfBudget> {
        let left = self.remaining.checked_sub(steps as u64);
        self.remaining = left.unwrap_or(0);
        left.map(drop).ok_or(OutOfBudget)
    }

    /// Pays for one pass over a matrix.
    pub(crate) fn spend_rows(&mut self, rows: usize, columns: usize) -> Result<(), OutOfBudget> {
        self.spend((rows + 1).saturating_mul(1 + columns / 16))
    }
}

/// Ten million steps: a few seconds at most.
impl Default for Budget {
    fn default() -> Self {
        Self::new(10_000_000)
    }
}

/// The [`Budget`] ran out before the answer was known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OutOfBudget;

impl fmt::Display for OutOfBudget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the integer set problem needs more steps than its budget allows")
    }
}

impl std::error::Error for OutOfBudget {}

/// The result of an operation that may approximate. Operations that return a plain value are exact.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Estimate<T> {
    /// The true answer.
    Exact(T),
    /// A set that holds the true answer, and perhaps more points.
    Superset(T),
}

impl<T> Estimate<T> {
    /// The value, if it is known to be exact.
    pub fn exact(self) -> Option<T> {
        match self {
            Self::Exact(value) => Some(value),
            Self::Superset(_) => None,
        }
    }

    /// The value, for a caller to whom extra points do no harm.
    pub fn superset(self) -> T {
        match self {
            Self::Exact(value) | Self::Superset(value) => value,
        }
    }
}
