//! The variables of a set or relation.

use std::ops::Range;
use std::sync::Arc;

/// The role of a variable. Columns come in this order, followed by the locals and the constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VarKind {
    /// An input of a relation. Sets have none.
    Domain,
    /// An output of a relation, or a dimension of a set.
    Range,
    /// A parameter: fixed but unknown.
    Symbol,
}

/// How many variables of each kind there are, and optionally their names.
///
/// Names are labels for text. They take no part in comparing spaces.
///
/// ```
/// use tahr_presburger::{Conjunction, Space, VarKind};
///
/// let space = Space::relation(1, 1, 1).with_names(["i", "x", "N"]).with_tuple_name(VarKind::Range, "A");
/// assert_eq!(space.columns(VarKind::Symbol), 2..3);
/// assert_eq!(Conjunction::universe(space).to_string(), "[N] -> { [i] -> A[x] }");
/// ```
#[derive(Clone, Debug)]
pub struct Space {
    counts: [usize; 3],
    is_relation: bool,
    names: Option<Arc<Names>>,
}

/// An empty string is no name.
#[derive(Clone, Debug, Default)]
struct Names {
    variables: Vec<String>,
    tuples: [String; 2],
}

impl Space {
    /// The space of a set. Its dimensions are of kind [`VarKind::Range`].
    pub fn set(dimensions: usize, symbols: usize) -> Self {
        Self { counts: [0, dimensions, symbols], is_relation: false, names: None }
    }

    /// The space of a relation.
    pub fn relation(domain: usize, range: usize, symbols: usize) -> Self {
        Self { counts: [domain, range, symbols], is_relation: true, names: None }
    }

    /// Names the variables, in the order of their columns. Panics unless there is one name for each.
    ///
    /// An empty string leaves a variable unnamed. The printer mends names that repeat or that isl could not read.
    #[must_use]
    pub fn with_names(mut self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        let names: Vec<String> = names.into_iter().map(Into::into).collect();
        assert_eq!(names.len(), self.variables(), "a space needs one name for each variable");
        Arc::make_mut(self.names.get_or_insert_default()).variables = names;
        self
    }

    /// Names the domain or the range, like `S` in `S[i, j]`. Panics for symbols.
    #[must_use]
    pub fn with_tuple_name(mut self, kind: VarKind, name: impl Into<String>) -> Self {
        assert_ne!(kind, VarKind::Symbol, "symbols form no tuple");
        Arc::make_mut(self.names.get_or_insert_default()).tuples[kind as usize] = name.into();
        self
    }

    /// Whether there is a domain, even one of no dimensions.
    pub fn is_relation(&self) -> bool {
        self.is_relation
    }

    /// The number of variables of one kind.
    pub fn count(&self, kind: VarKind) -> usize {
        self.counts[kind as usize]
    }

    /// The number of variables of all three kinds.
    pub fn variables(&self) -> usize {
        self.counts[0] + self.counts[1] + self.counts[2]
    }

    /// The columns of the variables of one kind.
    pub fn columns(&self, kind: VarKind) -> Range<usize> {
        let start = self.counts[..kind as usize].iter().sum();
        start..start + self.count(kind)
    }

    /// The name of the variable in `column`.
    pub fn name(&self, column: usize) -> Option<&str> {
        self.names.as_ref()?.variables.get(column).map(String::as_str).filter(|name| !name.is_empty())
    }

    /// The name of the domain or the range.
    pub fn tuple_name(&self, kind: VarKind) -> Option<&str> {
        self.names.as_ref()?.tuples.get(kind as usize).map(String::as_str).filter(|name| !name.is_empty())
    }

    /// A space with this one's symbols, whose domain and range are copies of tuples of other spaces.
    pub(crate) fn with_tuples(&self, domain: Option<(&Self, VarKind)>, range: (&Self, VarKind)) -> Self {
        let parts = [domain, Some(range), Some((self, VarKind::Symbol))];
        let counts = parts.map(|part| part.map_or(0, |(space, kind)| space.count(kind)));
        let names = parts.iter().flatten().any(|(space, _)| space.names.is_some()).then(|| {
            let name = |name: Option<&str>| name.unwrap_or_default().to_owned();
            let variables =
                parts.iter().flatten().flat_map(|&(space, kind)| space.columns(kind).map(move |c| name(space.name(c))));
            let tuples = [domain, Some(range)].map(|part| name(part.and_then(|(space, kind)| space.tuple_name(kind))));
            Arc::new(Names { variables: variables.collect(), tuples })
        });
        Self { counts, is_relation: domain.is_some(), names }
    }

    /// The names of the symbols, if each has one of its own.
    pub(crate) fn symbol_names(&self) -> Option<Vec<&str>> {
        let names: Vec<&str> = self.columns(VarKind::Symbol).map(|column| self.name(column)).collect::<Option<_>>()?;
        (names.iter().collect::<std::collections::HashSet<_>>().len() == names.len()).then_some(names)
    }

    /// The same tuples with the symbols of `other`.
    pub(crate) fn with_symbols_of(&self, other: &Self) -> Self {
        other.with_tuples(self.is_relation.then_some((self, VarKind::Domain)), (self, VarKind::Range))
    }

    /// Puts `count` unnamed variables in place of those at `positions` of one kind.
    pub(crate) fn spliced(&self, kind: VarKind, positions: Range<usize>, count: usize) -> Self {
        assert!(positions.start <= positions.end && positions.end <= self.count(kind), "no such variables");
        let mut result = self.clone();
        result.counts[kind as usize] = self.count(kind) + count - positions.len();
        result.is_relation |= result.counts[0] > 0;
        if let Some(names) = result.names.as_mut().filter(|names| !names.variables.is_empty()) {
            let start = self.columns(kind).start;
            let columns = start + positions.start..start + positions.end;
            Arc::make_mut(names).variables.splice(columns, vec![String::new(); count]);
        }
        result
    }
}

impl PartialEq for Space {
    fn eq(&self, other: &Self) -> bool {
        self.counts == other.counts && self.is_relation == other.is_relation
    }
}

impl Eq for Space {}
