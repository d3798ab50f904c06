//! Relations as maps: inverse, composition, domain, range and images.

use crate::VarKind::{Domain, Range, Symbol};
use crate::{Budget, Conjunction, Int, OutOfBudget, Relation, Set, Space, VarKind, row};

impl Relation {
    /// The relation of each point of a space with `dimensions` dimensions to itself.
    pub fn identity(dimensions: usize) -> Self {
        equal_prefix(dimensions, dimensions).into()
    }

    /// The relation of each point to all those that come after it in lexicographic order.
    pub fn lexicographically_less(dimensions: usize) -> Self {
        let at_depth = |depth| {
            let mut part = equal_prefix(dimensions, depth);
            part.add_inequality(row::violated(&difference(dimensions, depth)));
            part
        };
        Self { space: Space::relation(dimensions, dimensions, 0), parts: (0..dimensions).map(at_depth).collect() }
    }

    /// Relates each point of `domain` to each point of `range`. Panics unless both are sets.
    pub fn from_domain_and_range(domain: &Set, range: &Set, budget: &mut Budget) -> Result<Self, OutOfBudget> {
        let space = domain.space.with_tuples(Some((&domain.space, Range)), (&range.space, Range));
        Self::universe(space).intersect_domain(domain, budget)?.intersect_range(range, budget)
    }

    /// Swaps the domain and the range.
    #[must_use]
    pub fn inverse(&self) -> Self {
        let space = &self.space;
        let swapped = space.with_tuples(Some((space, Range)), (space, Domain));
        self.moved(swapped, placing(space, [Some(space.count(Range)), Some(0), Some(space.columns(Symbol).start)]))
    }

    /// The points that are related to something.
    #[must_use]
    pub fn domain(&self) -> Set {
        let space = self.space.with_tuples(None, (&self.space, Domain));
        self.project_out(Range, 0..self.space.count(Range)).with_space(space)
    }

    /// The points to which something is related.
    #[must_use]
    pub fn range(&self) -> Set {
        let space = self.space.with_tuples(None, (&self.space, Range));
        self.project_out(Domain, 0..self.space.count(Domain)).with_space(space)
    }

    /// The pairs whose first point is in `set`.
    pub fn intersect_domain(&self, set: &Set, budget: &mut Budget) -> Result<Self, OutOfBudget> {
        self.restrict(Domain, set, budget)
    }

    /// The pairs whose second point is in `set`.
    pub fn intersect_range(&self, set: &Set, budget: &mut Budget) -> Result<Self, OutOfBudget> {
        self.restrict(Range, set, budget)
    }

    /// The image of `set`: all that its points are related to.
    ///
    /// ```
    /// use tahr_presburger::{Budget, Relation};
    ///
    /// let budget = &mut Budget::default();
    /// let stencil: Relation = "{ [i] -> A[x] : i - 1 <= x <= i + 1 }".parse()?;
    /// let touched = stencil.apply(&"[N] -> { [i] : 0 <= i < N }".parse()?, budget)?;
    /// assert!(touched.is_equal(&"[N] -> { A[x] : -1 <= x <= N and N > 0 }".parse()?, budget)?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn apply(&self, set: &Set, budget: &mut Budget) -> Result<Set, OutOfBudget> {
        Ok(self.intersect_domain(set, budget)?.range())
    }

    /// Composition: relates `x` to `z` if `self` relates `x` to some `y`, and `next` relates that to `z`.
    ///
    /// ```
    /// use tahr_presburger::{Budget, Relation};
    ///
    /// let budget = &mut Budget::default();
    /// let halve: Relation = "{ [i] -> [floor(i / 2)] }".parse()?;
    /// assert!(halve.then(&halve, budget)?.is_equal(&"{ [i] -> [floor(i / 4)] }".parse()?, budget)?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn then(&self, next: &Self, budget: &mut Budget) -> Result<Self, OutOfBudget> {
        let (first, next) = self.with_common_symbols(next);
        let (from, to) = (&first.space, &next.space);
        assert_eq!(from.count(Range), to.count(Domain), "the range of the first is not the domain of the next");
        let space = from.with_tuples(from.is_relation().then_some((from, Domain)), (to, Range));
        let symbols = Some(space.columns(Symbol).start);
        first.combine(&next, space.clone(), budget, |first, next| {
            // The middle point becomes the first locals.
            let mut part = first.moved(space.clone(), placing(from, [Some(0), None, symbols]));
            part.add_constraints(next, placing(to, [Some(space.variables()), Some(space.count(Domain)), symbols]));
            part
        })
    }

    /// The differences `y - x` of related points: the distances of a dependence. Panics unless the domain and the range
    /// have as many dimensions.
    #[must_use]
    pub fn deltas(&self) -> Set {
        let n = self.space.count(Range);
        assert_eq!(self.space.count(Domain), n, "the domain and the range differ in their dimensions");
        let mut shifted = self.clone();
        for part in &mut shifted.parts {
            for row in part.rows_mut() {
                let (domain, range) = row.split_at_mut(n);
                row::add_multiple(domain, &Int::ONE, range);
            }
        }
        shifted.range()
    }

    fn restrict(&self, kind: VarKind, set: &Set, budget: &mut Budget) -> Result<Self, OutOfBudget> {
        let (relation, set) = self.with_common_symbols(set);
        let space = &relation.space;
        assert_eq!(set.space, Space::set(space.count(kind), space.count(Symbol)), "the set does not fit the relation");
        let starts = [None, Some(space.columns(kind).start), Some(space.columns(Symbol).start)];
        relation.intersect(&set.moved(space.clone(), placing(&set.space, starts)), budget)
    }
}

/// Sends the domain, range and symbols of `space` to the columns from these on, or to new locals.
fn placing(space: &Space, starts: [Option<usize>; 3]) -> impl Fn(usize) -> Option<usize> {
    let kinds = [Domain, Range, Symbol].map(|kind| space.columns(kind));
    move |column| {
        let kind = kinds.iter().position(|columns| columns.contains(&column))?;
        Some(starts[kind]? + column - kinds[kind].start)
    }
}

/// `x[depth] - y[depth]`.
fn difference(dimensions: usize, depth: usize) -> row::Row {
    let mut row = row::unit(2 * dimensions + 1, depth);
    row[dimensions + depth] = -Int::ONE;
    row
}

fn equal_prefix(dimensions: usize, length: usize) -> Conjunction {
    let mut part = Conjunction::universe(Space::relation(dimensions, dimensions, 0));
    (0..length).for_each(|depth| part.add_equality(difference(dimensions, depth)));
    part
}
