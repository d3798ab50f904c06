//! Difference, and the questions that it answers.

use std::ops::ControlFlow;

use crate::{Budget, Conjunction, OutOfBudget, Relation, row};

impl Relation {
    /// The points of `self` that are not in `other`.
    ///
    /// ```
    /// use tahr_presburger::{Budget, Set};
    ///
    /// let budget = &mut Budget::default();
    /// let read: Set = "[p] -> { [x] : 8p - 1 <= x <= 8p + 8 }".parse()?;
    /// let owned: Set = "[p] -> { [x] : floor(x / 8) = p }".parse()?;
    /// let halo = read.subtract(&owned, budget)?;
    /// assert!(halo.is_equal(&"[p] -> { [8p - 1]; [8p + 8] }".parse()?, budget)?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn subtract(&self, other: &Self, budget: &mut Budget) -> Result<Self, OutOfBudget> {
        let (left, right) = self.matched(other);
        Ok(Self { space: left.space.clone(), parts: all_outside(&left.parts, &right.parts, budget)? })
    }

    /// All other points of the space.
    ///
    /// ```
    /// use tahr_presburger::{Budget, Set};
    ///
    /// let budget = &mut Budget::default();
    /// let sums: Set = "{ [n] : exists (a, b : n = 3a + 5b and a, b >= 0) }".parse()?;
    /// assert!(sums.complement(budget)?.is_equal(&"{ [n] : n < 0; [1]; [2]; [4]; [7] }".parse()?, budget)?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn complement(&self, budget: &mut Budget) -> Result<Self, OutOfBudget> {
        Self::universe(self.space.clone()).subtract(self, budget)
    }

    /// Whether `other` has every point of `self`, for all values of the symbols.
    pub fn is_subset(&self, other: &Self, budget: &mut Budget) -> Result<bool, OutOfBudget> {
        let (left, right) = self.matched(other);
        // One point often settles it, and needs no value for any local.
        for part in &left.parts {
            if let Some(point) = part.sample(budget)?
                && !right.contains(point, budget)?
            {
                return Ok(false);
            }
        }
        is_covered(&left.parts, &right.parts, budget)
    }

    /// Whether both have the same points, for all values of the symbols.
    pub fn is_equal(&self, other: &Self, budget: &mut Budget) -> Result<bool, OutOfBudget> {
        Ok(self.is_subset(other, budget)? && other.is_subset(self, budget)?)
    }

    /// The same points in parts that do not overlap and are not empty.
    pub fn to_disjoint(&self, budget: &mut Budget) -> Result<Self, OutOfBudget> {
        let mut result = Self::empty(self.space.clone());
        for (index, part) in self.parts.iter().enumerate() {
            result.parts.extend(all_outside(std::slice::from_ref(part), &self.parts[..index], budget)?);
        }
        Ok(result)
    }
}

pub(crate) fn is_covered(
    parts: &[Conjunction],
    cover: &[Conjunction],
    budget: &mut Budget,
) -> Result<bool, OutOfBudget> {
    Ok(for_each_outside(parts, cover, budget, |_| ControlFlow::Break(()))?.is_continue())
}

fn all_outside(
    parts: &[Conjunction],
    holes: &[Conjunction],
    budget: &mut Budget,
) -> Result<Vec<Conjunction>, OutOfBudget> {
    let mut pieces = Vec::new();
    let _ = for_each_outside(parts, holes, budget, |piece| {
        pieces.push(piece);
        ControlFlow::Continue(())
    })?;
    Ok(pieces)
}

/// Visits the pieces of `parts` that lie outside all `holes`. None is empty, and those of one part are disjoint.
fn for_each_outside(
    parts: &[Conjunction],
    holes: &[Conjunction],
    budget: &mut Budget,
    mut visit: impl FnMut(Conjunction) -> ControlFlow<()>,
) -> Result<ControlFlow<()>, OutOfBudget> {
    // Only a constraint on divisions can be negated. Finding them is dear, so it waits until a hole is met.
    let mut explicit: Vec<Option<Vec<Conjunction>>> = vec![None; holes.len()];
    'parts: for part in parts {
        if part.is_empty(budget)? {
            continue;
        }
        let mut met = Vec::new();
        for (index, hole) in holes.iter().enumerate() {
            if hole.system == part.system {
                continue 'parts;
            } else if !part.intersect(hole).is_empty(budget)? {
                met.push(index);
            }
        }
        for &index in &met {
            if explicit[index].is_none() {
                explicit[index] = Some(holes[index].split_into_divisions(budget)?);
            }
        }
        let met: Vec<&Conjunction> = met.iter().flat_map(|&index| explicit[index].iter().flatten()).collect();
        let mut open = vec![(part.clone(), 0)];
        while let Some((piece, next)) = open.pop() {
            match met.get(next) {
                Some(hole) => open.extend(outside(piece, hole, budget)?.into_iter().rev().map(|rest| (rest, next + 1))),
                None if visit(piece).is_break() => return Ok(ControlFlow::Break(())),
                None => {}
            }
        }
    }
    Ok(ControlFlow::Continue(()))
}

/// Splits what is outside `hole` by the first of its constraints that fails.
fn outside(piece: Conjunction, hole: &Conjunction, budget: &mut Budget) -> Result<Vec<Conjunction>, OutOfBudget> {
    let mut inside = piece.clone();
    let mut walls = inside.adopt_divisions(hole);
    inside.pay(budget)?;
    let mut both = inside.system.clone();
    both.extend(walls.clone());
    if both.is_empty(budget)? {
        return Ok(vec![piece]);
    }
    walls.drop_implied(&inside.system, budget)?;
    // Walls without locals go first, so that their pieces need none.
    let mut walls: Vec<_> = walls.half_spaces().collect();
    walls.sort_by_key(|wall| row::coefficients(wall)[piece.space.variables()..].iter().rposition(|e| !e.is_zero()));
    let mut pieces = Vec::new();
    for wall in walls {
        let mut beyond = inside.clone();
        beyond.system.inequalities.push(row::violated(&wall));
        if !beyond.is_empty(budget)? {
            beyond.pay(budget)?;
            beyond.simplify();
            pieces.push(beyond);
            inside.system.inequalities.push(wall);
        }
    }
    Ok(pieces)
}
