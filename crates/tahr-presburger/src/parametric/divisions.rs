//! Quantifier elimination: turns every local into a division.

use crate::row::Row;
use crate::{Budget, Conjunction, Int, OutOfBudget, Relation};

/// How many rows the exact elimination of one local may add before parametric programming is the better way.
const MAX_GROWTH: isize = 24;

impl Relation {
    /// The same points, with a known [`division`](Conjunction::division) for every local. Each refers only to the
    /// variables of the space and to earlier locals, so membership can be tested by evaluating them in order.
    ///
    /// ```
    /// use tahr_presburger::{Budget, Set};
    ///
    /// let set: Set = "[N] -> { [i] : exists (k : i <= 4k <= N) }".parse()?;
    /// let explicit = set.with_divisions(&mut Budget::default())?;
    /// assert_eq!(explicit.to_string(), "[N] -> { [i] : 4*floor(N/4) >= i }");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn with_divisions(&self, budget: &mut Budget) -> Result<Self, OutOfBudget> {
        let mut result = Self::empty(self.space.clone());
        for part in &self.parts {
            result.parts.extend(part.split_into_divisions(budget)?);
        }
        Ok(result)
    }
}

impl Conjunction {
    /// Disjoint conjunctions with the same points that [have only divisions](Self::has_only_divisions).
    pub(crate) fn split_into_divisions(&self, budget: &mut Budget) -> Result<Vec<Self>, OutOfBudget> {
        let mut part = self.clone();
        loop {
            part.pay(budget)?;
            if !part.try_simplify() {
                return Ok(Vec::new());
            } else if part.has_only_divisions() {
                return Ok(vec![part]);
            }
            part.remove_redundant(budget)?;
            part.simplify();
            if !part.has_only_divisions() && !part.eliminate_by_rounding() {
                break;
            }
        }
        let mut parts = Vec::new();
        for piece in super::minimize(&part, 0..0, budget)?.finite().unwrap_or_default() {
            let mut part = piece.context;
            part.pay(budget)?;
            part.simplify();
            part.remove_redundant(budget)?;
            part.simplify();
            parts.push(part);
        }
        Ok(parts)
    }

    /// Eliminates a local whose bounds on one side can be given unit coefficients, by writing `a q >= e` as
    /// `q >= ceil(e / a)`. That needs `e` to be free of other unknown locals. False if there is no such local.
    fn eliminate_by_rounding(&mut self) -> bool {
        let unknown = self.sort_locals()..self.system.variables;
        let is_steep = |row: &Row, column: usize, sign| row[column].signum() == sign && !row[column].is_unit();
        let rank = |(column, sign): (usize, i64)| {
            let mut steep = self.system.inequalities.iter().filter(|row| is_steep(row, column, sign));
            let (count, growth) = (steep.clone().count(), self.system.usage(column).growth());
            let alone = steep.all(|row| unknown.clone().all(|other| other == column || row[other].is_zero()));
            (alone && growth <= MAX_GROWTH).then_some((count, growth, column, sign))
        };
        let sides = unknown.clone().flat_map(|column| [(column, 1), (column, -1)]);
        let Some((_, _, column, sign)) = sides.filter_map(rank).min() else { return false };
        let steep: Vec<Row> = self.system.inequalities.extract_if(.., |row| is_steep(row, column, sign)).collect();
        for mut bound in steep {
            let factor = std::mem::take(&mut bound[column]);
            let mut rounded = self.quotient(bound, factor.abs());
            rounded[column] = Int::from(factor.signum());
            self.system.inequalities.push(rounded);
        }
        self.system.eliminate(column);
        self.remove_local(column);
        true
    }
}
