//! Removing, adding and moving the variables of a conjunction.

use std::ops::Range;

use crate::row;
use crate::solve::System;
use crate::{Budget, Conjunction, Estimate, OutOfBudget, Space, VarKind};

impl Conjunction {
    /// The exact projection: removes the variables at `positions` among those of one kind, and keeps each point for
    /// which they had some value. Those that cannot be eliminated cheaply stay as locals.
    ///
    /// ```
    /// use tahr_presburger::{Conjunction, Space, VarKind};
    ///
    /// let doubles = Conjunction::from_rows(Space::set(2, 0), 0, [[1, -2, 0]], [[0, 1, 0]]);
    /// assert_eq!(doubles.project_out(VarKind::Range, 1..2).locals(), 1);
    /// assert_eq!(doubles.project_out(VarKind::Range, 0..1).to_string(), "{ [i0] : i0 >= 0 }");
    /// ```
    #[must_use]
    pub fn project_out(&self, kind: VarKind, positions: Range<usize>) -> Self {
        let (start, count) = (self.space.columns(kind).start + positions.start, positions.len());
        let place =
            |column| if column < start { Some(column) } else { (column >= start + count).then(|| column - count) };
        let mut result = self.moved(self.space.spliced(kind, positions, 0), place);
        result.simplify();
        result
    }

    /// Adds `count` unconstrained variables before the one at `position` among those of one kind.
    #[must_use]
    pub fn insert_variables(&self, kind: VarKind, position: usize, count: usize) -> Self {
        let start = self.space.columns(kind).start + position;
        let space = self.space.spliced(kind, position..position, count);
        self.moved(space, |column| Some(if column < start { column } else { column + count }))
    }

    /// A conjunction with no locals that holds this one, by Fourier-Motzkin elimination. After
    /// [`project_out`](Self::project_out) it gives the bounds of a loop in terms of the loops around it.
    pub fn without_locals(&self, budget: &mut Budget) -> Result<Estimate<Self>, OutOfBudget> {
        let (mut result, mut exact) = (self.clone(), true);
        result.simplify();
        while result.locals() > 0 {
            result.divisions.fill(None);
            let system = &mut result.system;
            let locals = self.space.variables()..system.variables;
            let in_equality =
                locals.clone().find_map(|c| Some((c, system.equalities.iter().position(|row| !row[c].is_zero())?)));
            let column = if let Some((column, index)) = in_equality {
                let equality = system.equalities.remove(index);
                exact &= equality[column].is_unit();
                system.rows_mut().for_each(|row| drop(row::cancel(row, column, &equality)));
                column
            } else {
                let rank = |column| {
                    let usage = system.usage(column);
                    (!system.eliminates_exactly(column, usage), usage.growth(), column)
                };
                let Some((inexact, growth, column)) = locals.map(rank).min() else { break };
                budget.spend_rows(growth.max(0) as usize * 8, system.variables)?;
                exact &= !inexact;
                system.eliminate(column);
                if growth > 0 {
                    result.remove_redundant(budget)?;
                }
                column
            };
            budget.spend_rows(result.system.len(), result.columns())?;
            if column < result.system.variables {
                result.remove_local(column);
            }
            result.simplify();
        }
        Ok(if exact { Estimate::Exact(result) } else { Estimate::Superset(result) })
    }

    /// Drops each constraint that the others imply at every integer point. Earlier ones are kept in preference.
    /// If the budget runs out the set is still the same.
    ///
    /// ```
    /// use tahr_presburger::{Budget, Conjunction};
    ///
    /// // The last constraint cuts off only fractional points.
    /// let mut set: Conjunction = "{ [x, y] : 2x >= y and 2x >= 1 - y and x >= 1 }".parse()?;
    /// set.remove_redundant(&mut Budget::default())?;
    /// assert_eq!(set.inequalities().len(), 2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn remove_redundant(&mut self, budget: &mut Budget) -> Result<(), OutOfBudget> {
        if self.is_empty(budget)? || !self.system.tidy() {
            *self = Self::empty(self.space.clone());
            return Ok(());
        }
        let context = System::new(self.system.variables);
        self.system.drop_implied(&context, budget)
    }

    /// A simpler conjunction that has the same points within `context`. Panics if the spaces differ.
    ///
    /// ```
    /// use tahr_presburger::{Budget, Conjunction};
    ///
    /// let guard: Conjunction = "[N] -> { [i] : 0 <= i < N and N > 0 and i <= 7 }".parse()?;
    /// let known: Conjunction = "[N] -> { [i] : 0 <= i < N }".parse()?;
    /// assert_eq!(guard.gist(&known, &mut Budget::default())?.to_string(), "[N] -> { [i] : i <= 7 }");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn gist(&self, context: &Self, budget: &mut Budget) -> Result<Self, OutOfBudget> {
        if self.intersect(context).is_empty(budget)? {
            return Ok(Self::empty(self.space.clone()));
        }
        let mut result = self.clone();
        result.simplify();
        // The definitions of the divisions join the context, and come back afterwards.
        let mut frame = result.clone();
        frame.system = System::new(result.system.variables);
        for (column, division) in (self.space.variables()..).zip(&result.divisions) {
            frame.system.inequalities.extend(division.iter().flat_map(|division| division.bounds(column)));
        }
        let known = frame.intersect(context);
        let mut rows = result.system;
        rows.rows_mut().for_each(|row| row::widen(row, known.columns()));
        rows.variables = known.system.variables;
        rows.drop_implied(&known.system, budget)?;
        rows.rows_mut().for_each(|row| drop(row.drain(frame.system.variables..known.system.variables)));
        frame.system.extend(rows);
        frame.simplify();
        Ok(frame)
    }

    /// The same constraints in another space; see [`add_constraints`](Self::add_constraints).
    pub(crate) fn moved(&self, space: Space, place: impl FnMut(usize) -> Option<usize>) -> Self {
        let mut result = Self::universe(space);
        result.add_constraints(self, place);
        result
    }
}
