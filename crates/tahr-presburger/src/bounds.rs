//! The bounds of a loop that scans a set.

use crate::VarKind::Range;
use crate::{Budget, Conjunction, Division, Estimate, Int, OutOfBudget, row};

/// The limits of one variable: it is at least each of `lower` and at most each of `upper`.
///
/// A numerator has a column for each variable of the space, and the constant.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Bounds {
    /// Inclusive lower limits. A ceiling `ceil(n / d)` is given as `floor((n + d - 1) / d)`.
    pub lower: Vec<Division>,
    /// Inclusive upper limits.
    pub upper: Vec<Division>,
}

impl Conjunction {
    /// The bounds of the range dimension at `position`, in terms of the earlier dimensions, the domain and the symbols.
    /// Panics if there is no such dimension.
    ///
    /// They are exact if, wherever some value of the dimension extends to a point of the set, just those within the
    /// bounds do. Conditions that do not involve the dimension are not reported. An empty set gets the bounds 1 and 0.
    ///
    /// ```
    /// use tahr_presburger::{Budget, Conjunction};
    ///
    /// let tiled: Conjunction = "[N] -> { [t, i] : 0 <= i < N and 32t <= i < 32t + 32 }".parse()?;
    /// let tiles = tiled.bounds(0, &mut Budget::default())?.exact().unwrap();
    /// // t <= floor((N - 1) / 32)
    /// assert_eq!(tiles.upper[0].numerator(), [0, 0, 1, -1]);
    /// assert_eq!(*tiles.upper[0].denominator(), 32);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn bounds(&self, position: usize, budget: &mut Budget) -> Result<Estimate<Bounds>, OutOfBudget> {
        let (count, column) = (self.space.count(Range), self.space.columns(Range).start + position);
        assert!(position < count, "no such dimension");
        let shadow = self.project_out(Range, position + 1..count).without_locals(budget)?;
        let exact = matches!(shadow, Estimate::Exact(_));
        let mut shadow = shadow.superset().insert_variables(Range, position + 1, count - position - 1);
        let mut bounds = Bounds::default();
        if shadow.is_empty(budget)? {
            let zero = Division { numerator: row::zero(shadow.columns()), denominator: Int::ONE };
            let one = Division { numerator: row::unit(shadow.columns(), shadow.columns() - 1), ..zero.clone() };
            return Ok(Estimate::Exact(Bounds { lower: vec![one], upper: vec![zero] }));
        }
        shadow.remove_redundant(budget)?;
        for mut wall in shadow.system.half_spaces() {
            let factor = std::mem::take(&mut wall[column]);
            if factor.is_negative() {
                bounds.upper.push(Division { numerator: wall, denominator: -factor });
            } else if factor.is_positive() {
                let mut numerator = row::violated(&wall);
                *row::constant_mut(&mut numerator) += &factor;
                bounds.lower.push(Division { numerator, denominator: factor });
            }
        }
        Ok(if exact { Estimate::Exact(bounds) } else { Estimate::Superset(bounds) })
    }
}
