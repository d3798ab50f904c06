//! Unions of conjunctions.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use crate::{Budget, Conjunction, Int, Optimum, OutOfBudget, Space, VarKind};

/// A union of [`Conjunction`]s of one space, which may overlap: isl's set and map.
///
/// An operation on two relations matches their symbols by name if all have names, and otherwise by position. A relation
/// without symbols fits any. **It panics if the operands do not fit** in their symbols or numbers of dimensions.
///
/// ```
/// use tahr_presburger::{Budget, Set};
///
/// let budget = &mut Budget::default();
/// let below: Set = "[N] -> { [i] : i < N }".parse()?;
/// let outside: Set = "[M] -> { [i] : i < 0 or i >= M }".parse()?;
/// let both = below.intersect(&outside, budget)?;
/// assert_eq!(both.to_string(), "[N, M] -> { [i] : (i < N and i < 0) or M <= i < N }");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Relation {
    pub(crate) space: Space,
    pub(crate) parts: Vec<Conjunction>,
}

/// A [`Relation`] whose space has no domain.
pub type Set = Relation;

impl From<Conjunction> for Relation {
    fn from(part: Conjunction) -> Self {
        Self { space: part.space.clone(), parts: vec![part] }
    }
}

impl Relation {
    /// Every point of `space`.
    pub fn universe(space: Space) -> Self {
        Conjunction::universe(space).into()
    }

    /// No point of `space`.
    pub fn empty(space: Space) -> Self {
        Self { space, parts: Vec::new() }
    }

    /// The variables other than locals.
    pub fn space(&self) -> &Space {
        &self.space
    }

    /// See [`Conjunction::with_space`].
    #[must_use]
    pub fn with_space(self, space: Space) -> Self {
        assert_eq!(space.variables(), self.space.variables(), "the spaces differ in their number of variables");
        Self { parts: self.parts.into_iter().map(|part| part.with_space(space.clone())).collect(), space }
    }

    /// The conjunctions of the union. Some may be empty.
    pub fn parts(&self) -> &[Conjunction] {
        &self.parts
    }

    /// Adds the points of `part`. Panics if the spaces differ.
    pub fn add_part(&mut self, part: Conjunction) {
        assert_eq!(self.space, part.space, "the spaces differ");
        self.parts.push(part.with_space(self.space.clone()));
    }

    /// The points of either.
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        let (left, right) = self.matched(other);
        let mut result = left.into_owned();
        right.into_owned().parts.into_iter().for_each(|part| result.add_part(part));
        result
    }

    /// The points of both.
    pub fn intersect(&self, other: &Self, budget: &mut Budget) -> Result<Self, OutOfBudget> {
        let (left, right) = self.matched(other);
        left.combine(&right, left.space.clone(), budget, Conjunction::intersect)
    }

    /// Whether there is no integer point, for any value of the symbols.
    pub fn is_empty(&self, budget: &mut Budget) -> Result<bool, OutOfBudget> {
        Ok(self.sample(budget)?.is_none())
    }

    /// Some point: a value for each variable of the space, symbols included.
    ///
    /// ```
    /// use tahr_presburger::{Budget, Set};
    ///
    /// let budget = &mut Budget::default();
    /// let coins: Set = "{ [a, b, c] : 6a + 9b + 20c = 44 and a, b, c >= 0 }".parse()?;
    /// assert!(coins.contains(coins.sample(budget)?.unwrap(), budget)?);
    /// // Rational points do not count.
    /// let coins: Set = "{ [a, b, c] : 6a + 9b + 20c = 43 and a, b, c >= 0 }".parse()?;
    /// assert_eq!(coins.sample(budget)?, None);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn sample(&self, budget: &mut Budget) -> Result<Option<Vec<Int>>, OutOfBudget> {
        self.parts.iter().find_map(|part| part.sample(budget).transpose()).transpose()
    }

    /// See [`Conjunction::contains`].
    pub fn contains(
        &self,
        point: impl IntoIterator<Item: Into<Int>>,
        budget: &mut Budget,
    ) -> Result<bool, OutOfBudget> {
        let point: Vec<Int> = point.into_iter().map(Into::into).collect();
        assert_eq!(point.len(), self.space.variables(), "a point needs one value for each variable");
        for part in &self.parts {
            if part.contains(&point, budget)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The least value of `expression` over all points and all values of the symbols. Panics unless it has a
    /// coefficient for each variable of the space, and then a constant.
    pub fn minimum(
        &self,
        expression: impl IntoIterator<Item: Into<Int>>,
        budget: &mut Budget,
    ) -> Result<Optimum, OutOfBudget> {
        let expression = Conjunction::universe(self.space.clone()).full_row(expression);
        let mut least: Option<Int> = None;
        for part in &self.parts {
            match part.minimum(&expression, budget)? {
                Optimum::Empty => {}
                Optimum::Unbounded => return Ok(Optimum::Unbounded),
                Optimum::Finite(value) => least = least.into_iter().chain([value]).min(),
            }
        }
        Ok(least.map_or(Optimum::Empty, Optimum::Finite))
    }

    /// Like [`minimum`](Self::minimum), for the greatest value.
    pub fn maximum(
        &self,
        expression: impl IntoIterator<Item: Into<Int>>,
        budget: &mut Budget,
    ) -> Result<Optimum, OutOfBudget> {
        Ok(self.minimum(expression.into_iter().map(|entry| -entry.into()), budget)?.map(|value| -value))
    }

    /// See [`Conjunction::project_out`].
    #[must_use]
    pub fn project_out(&self, kind: VarKind, positions: Range<usize>) -> Self {
        let parts = self.parts.iter().map(|part| part.project_out(kind, positions.clone())).collect();
        Self { space: self.space.spliced(kind, positions, 0), parts }
    }

    /// See [`Conjunction::insert_variables`].
    #[must_use]
    pub fn insert_variables(&self, kind: VarKind, position: usize, count: usize) -> Self {
        let parts = self.parts.iter().map(|part| part.insert_variables(kind, position, count)).collect();
        Self { space: self.space.spliced(kind, position..position, count), parts }
    }

    /// Keeps the points where one variable has this value. Panics if there is no such variable.
    #[must_use]
    pub fn fix(&self, kind: VarKind, position: usize, value: impl Into<Int>) -> Self {
        assert!(position < self.space.count(kind), "no such variable");
        let mut equality = crate::row::unit(self.space.variables() + 1, self.space.columns(kind).start + position);
        equality[self.space.variables()] = -value.into();
        let mut result = self.clone();
        result.parts.iter_mut().for_each(|part| part.add_equality(&equality));
        result
    }

    /// Applies `join` to each pair of parts, and keeps the results that are not empty.
    pub(crate) fn combine(
        &self,
        other: &Self,
        space: Space,
        budget: &mut Budget,
        join: impl Fn(&Conjunction, &Conjunction) -> Conjunction,
    ) -> Result<Self, OutOfBudget> {
        let mut parts = Vec::new();
        for left in &self.parts {
            for right in &other.parts {
                let mut part = join(left, right);
                part.pay(budget)?;
                if !part.is_empty(budget)? {
                    part.simplify();
                    parts.push(part);
                }
            }
        }
        Ok(Self { space, parts })
    }

    pub(crate) fn moved(&self, space: Space, place: impl Fn(usize) -> Option<usize>) -> Self {
        Self { parts: self.parts.iter().map(|part| part.moved(space.clone(), &place)).collect(), space }
    }

    /// Both in one space.
    pub(crate) fn matched<'a>(&'a self, other: &'a Self) -> (Cow<'a, Self>, Cow<'a, Self>) {
        let (left, right) = self.with_common_symbols(other);
        assert_eq!(left.space, right.space, "the spaces differ");
        (left, right)
    }

    /// Both with the same symbols: those of `self`, then those that only `other` has.
    pub(crate) fn with_common_symbols<'a>(&'a self, other: &'a Self) -> (Cow<'a, Self>, Cow<'a, Self>) {
        let with_symbols = |relation: &Self, symbols: &Space, places: &[usize]| {
            let first = relation.space.columns(VarKind::Symbol).start;
            let place = |column: usize| Some(column.checked_sub(first).map_or(column, |symbol| first + places[symbol]));
            Cow::Owned(relation.moved(relation.space.with_symbols_of(symbols), place))
        };
        let counts = [self, other].map(|relation| relation.space.count(VarKind::Symbol));
        match (counts, self.space.symbol_names(), other.space.symbol_names()) {
            ([0, (1..)], ..) => (with_symbols(self, &other.space, &[]), Cow::Borrowed(other)),
            ([(1..), 0], ..) => (Cow::Borrowed(self), with_symbols(other, &self.space, &[])),
            (_, Some(mut names), Some(others)) if names != others => {
                let own: HashMap<&str, usize> = names.iter().copied().zip(0..).collect();
                let mut places = Vec::new();
                for name in others {
                    places.push(own.get(name).copied().unwrap_or(names.len()));
                    names.extend((!own.contains_key(name)).then_some(name));
                }
                let symbols = Space::set(0, names.len()).with_names(names);
                (with_symbols(self, &symbols, &Vec::from_iter(0..counts[0])), with_symbols(other, &symbols, &places))
            }
            _ => {
                assert_eq!(counts[0], counts[1], "symbols without names must agree in number");
                (Cow::Borrowed(self), Cow::Borrowed(other))
            }
        }
    }
}
