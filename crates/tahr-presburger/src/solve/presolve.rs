//! Exact elimination of equalities and of easy variables. Columns keep their places; eliminated ones become zero.

use super::System;
use super::system::normalize_equality;
use crate::row::{self, Row};
use crate::{Budget, Int, OutOfBudget};

/// Elimination may add this many rows for each variable; past that the simplex method is cheaper.
const MAX_GROWTH: isize = 3;

/// How to find a variable's value from the values of the variables that were left.
enum Step {
    Substituted(usize, Row),
    Bounded(usize, Vec<Row>),
}

pub(super) struct Presolve {
    pub system: System,
    objective: Option<Row>,
    trail: Option<Vec<Step>>,
}

impl Presolve {
    pub fn new(system: System) -> Self {
        Self { system, objective: None, trail: None }
    }

    /// Remembers enough for [`original_point`](Self::original_point).
    pub fn recording(self) -> Self {
        Self { trail: Some(Vec::new()), ..self }
    }

    /// Keeps the set of values that `objective` takes.
    pub fn keeping(self, objective: Row) -> Self {
        Self { objective: Some(objective), ..self }
    }

    pub fn into_problem(self) -> (System, Row) {
        (self.system, self.objective.unwrap_or_default())
    }

    /// Leaves only inequalities. False if there is no integer point.
    pub fn run(&mut self, budget: &mut Budget) -> Result<bool, OutOfBudget> {
        loop {
            while let Some(equality) = self.system.equalities.pop() {
                if !self.remove_equality(equality, budget)? {
                    return Ok(false);
                }
            }
            self.pay(budget)?;
            if !self.system.tidy() {
                return Ok(false);
            }
            if !self.system.equalities.is_empty() {
                continue;
            }
            if self.eliminate_some(budget)? {
                continue;
            }
            // An objective of one variable leaves all the others free to go.
            let variables = self.system.variables;
            let mut changed = false;
            while let Some((column, value)) = self.objective.as_ref().and_then(|o| row::euclid_step(o, 0..variables)) {
                self.substitute(column, value, budget)?;
                changed = true;
            }
            if !changed {
                return Ok(true);
            }
        }
    }

    fn pay(&self, budget: &mut Budget) -> Result<(), OutOfBudget> {
        budget.spend_rows(self.system.len(), self.system.variables)
    }

    fn remove_equality(&mut self, mut equality: Row, budget: &mut Budget) -> Result<bool, OutOfBudget> {
        if !normalize_equality(&mut equality) {
            return Ok(false);
        }
        loop {
            if let Some(column) = row::coefficients(&equality).iter().rposition(Int::is_unit) {
                self.substitute(column, row::solve_for(equality, column), budget)?;
                return Ok(true);
            }
            let Some((column, value)) = row::euclid_step(&equality, 0..self.system.variables) else { return Ok(true) };
            budget.spend(equality[column].cost())?;
            row::substitute(&mut equality, column, &value);
            self.substitute(column, value, budget)?;
        }
    }

    fn substitute(&mut self, column: usize, value: Row, budget: &mut Budget) -> Result<(), OutOfBudget> {
        self.pay(budget)?;
        self.system.rows_mut().chain(&mut self.objective).for_each(|row| row::substitute(row, column, &value));
        if let Some(trail) = &mut self.trail {
            trail.push(Step::Substituted(column, value));
        }
        Ok(())
    }

    /// Eliminates all variables whose going shrinks the system, or else the one that grows it least.
    fn eliminate_some(&mut self, budget: &mut Budget) -> Result<bool, OutOfBudget> {
        let (mut changed, mut best) = (false, None);
        for column in (0..self.system.variables).rev() {
            if self.objective.as_ref().is_some_and(|objective| !objective[column].is_zero()) {
                continue;
            }
            let usage = self.system.usage(column);
            let growth = usage.growth();
            if usage.lower + usage.upper == 0 || growth > MAX_GROWTH || !self.system.eliminates_exactly(column, usage) {
                continue;
            }
            if growth < 0 {
                self.eliminate(column, budget)?;
                changed = true;
            } else if best.is_none_or(|(least, _)| growth < least) {
                best = Some((growth, column));
            }
        }
        if let (false, Some((_, column))) = (changed, best) {
            self.eliminate(column, budget)?;
            changed = true;
        }
        Ok(changed)
    }

    fn eliminate(&mut self, column: usize, budget: &mut Budget) -> Result<(), OutOfBudget> {
        let bounds = self.system.eliminate(column);
        budget.spend_rows(bounds.iter().map(|row| row[column].cost()).sum(), self.system.variables)?;
        if let Some(trail) = &mut self.trail {
            trail.push(Step::Bounded(column, bounds));
        }
        Ok(())
    }

    /// Turns a point of what is left into a point of the first system.
    pub fn original_point(&self, mut point: Vec<Int>) -> Vec<Int> {
        for step in self.trail.iter().flatten().rev() {
            match step {
                Step::Substituted(column, value) => point[*column] = row::evaluate(value, &point),
                Step::Bounded(column, bounds) => {
                    // Start from 0 and move just as far as each bound demands.
                    point[*column] = Int::ZERO;
                    for bound in bounds {
                        let slack = row::evaluate(bound, &point);
                        if slack.is_negative() {
                            let steps = slack.div_floor(&bound[*column].abs());
                            point[*column] -= steps * Int::from(bound[*column].signum());
                        }
                    }
                }
            }
        }
        point
    }
}
