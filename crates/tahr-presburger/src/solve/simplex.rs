//! The simplex method over the rationals, with exact arithmetic and Bland's rule.

use super::System;
use crate::row::{self, Row};
use crate::{Budget, Int, OutOfBudget};

/// A feasible tableau. Its unknowns are the variables, which are free, and then one slack for each inequality, which is
/// never negative. Each unknown owns a column, where its value is 0, or a row: coefficients, constant, denominator.
#[derive(Clone)]
pub(crate) struct Simplex {
    variables: usize,
    rows: Vec<Row>,
    row_owners: Vec<usize>,
    column_owners: Vec<usize>,
}

enum Climb {
    Optimal,
    /// The last row grows without limit along this column.
    Unbounded(usize),
}

impl Simplex {
    /// `None` if the inequalities of `system` have no rational point.
    pub fn of(system: &System, budget: &mut Budget) -> Result<Option<Self>, OutOfBudget> {
        let variables = system.variables;
        let mut simplex =
            Self { variables, rows: Vec::new(), row_owners: Vec::new(), column_owners: (0..variables).collect() };
        for inequality in &system.inequalities {
            if !simplex.add_inequality(inequality, budget)? {
                return Ok(None);
            }
        }
        Ok(Some(simplex))
    }

    /// False if no rational point is left, after which the tableau is of no use.
    pub fn add_inequality(&mut self, inequality: &[Int], budget: &mut Budget) -> Result<bool, OutOfBudget> {
        self.push(inequality, budget)?;
        let last = self.rows.len() - 1;
        match self.climb(true, budget)? {
            Climb::Unbounded(column) => self.pivot(last, column, budget).map(|()| true),
            Climb::Optimal => Ok(!self.rows[last][self.variables].is_negative()),
        }
    }

    /// The greatest value of `expression`, rounded down. `None` if there is no limit.
    pub fn maximum(&mut self, expression: &[Int], budget: &mut Budget) -> Result<Option<Int>, OutOfBudget> {
        self.push(expression, budget)?;
        let outcome = self.climb(false, budget)?;
        self.row_owners.pop();
        let row = self.rows.pop().filter(|_| matches!(outcome, Climb::Optimal));
        Ok(row.map(|row| row[self.variables].div_floor(&row[self.variables + 1])))
    }

    /// The current point rounded up, and a variable whose value was no integer.
    pub fn rounded_point(&self) -> (Vec<Int>, Option<usize>) {
        let (mut point, mut fractional) = (row::zero(self.variables), None);
        for (row, &owner) in self.rows.iter().zip(&self.row_owners).filter(|&(_, &owner)| owner < self.variables) {
            let (value, denominator) = (&row[self.variables], &row[self.variables + 1]);
            point[owner] = value.div_ceil(denominator);
            if &point[owner] * denominator != *value {
                fractional = fractional.max(Some(owner));
            }
        }
        (point, fractional)
    }

    /// Adds a last row for `expression`, in terms of the columns.
    fn push(&mut self, expression: &[Int], budget: &mut Budget) -> Result<(), OutOfBudget> {
        let n = self.variables;
        budget.spend_rows(n, n)?;
        let mut new = Vec::with_capacity(n + 2);
        new.extend(
            self.column_owners.iter().map(|&owner| if owner < n { expression[owner].clone() } else { Int::ZERO }),
        );
        new.extend([expression[n].clone(), Int::ONE]);
        for (row, &owner) in self.rows.iter().zip(&self.row_owners) {
            if owner < n && !expression[owner].is_zero() {
                let common = new[n + 1].gcd(&row[n + 1]);
                let factor = new[n + 1].div_floor(&common) * &expression[owner];
                row::scale(&mut new, &row[n + 1].div_floor(&common));
                row::add_multiple(&mut new[..=n], &factor, row);
            }
        }
        row::reduce(&mut new);
        self.row_owners.push(n + self.rows.len());
        self.rows.push(new);
        Ok(())
    }

    /// Raises the last row as far as the others allow, or only to zero.
    fn climb(&mut self, stop_at_zero: bool, budget: &mut Budget) -> Result<Climb, OutOfBudget> {
        let (n, last) = (self.variables, self.rows.len() - 1);
        loop {
            let target = &self.rows[last];
            if stop_at_zero && !target[n].is_negative() {
                return Ok(Climb::Optimal);
            }
            let helps = |&c: &usize| target[c].is_positive() || (self.column_owners[c] < n && !target[c].is_zero());
            let Some(column) = (0..n).filter(helps).min_by_key(|&column| self.column_owners[column]) else {
                return Ok(Climb::Optimal);
            };
            let direction = target[column].signum();
            let blocking =
                (0..last).filter(|&r| self.row_owners[r] >= n && self.rows[r][column].signum() == -direction);
            let first = blocking.min_by(|&r, &s| {
                let (a, b) = (&self.rows[r], &self.rows[s]);
                (&a[n] * b[column].abs())
                    .cmp(&(&b[n] * a[column].abs()))
                    .then(self.row_owners[r].cmp(&self.row_owners[s]))
            });
            match first {
                Some(row) => self.pivot(row, column, budget)?,
                None => return Ok(Climb::Unbounded(column)),
            }
        }
    }

    fn pivot(&mut self, row: usize, column: usize, budget: &mut Budget) -> Result<(), OutOfBudget> {
        std::mem::swap(&mut self.row_owners[row], &mut self.column_owners[column]);
        let pivot = inverted(std::mem::take(&mut self.rows[row]), column);
        let mut cost = 0;
        for other in self.rows.iter_mut().filter(|other| !other.is_empty()) {
            cost += substitute_fraction(other, column, &pivot);
        }
        self.rows[row] = pivot;
        budget.spend_rows(cost, self.variables)
    }
}

/// Solves a row that ends in its denominator for the unknown in `column`, whose place the row's own unknown takes.
pub(crate) fn inverted(mut row: Row, column: usize) -> Row {
    let last = row.len() - 1;
    row.swap(column, last);
    let flips_rest = row[last].is_positive();
    for (index, entry) in row.iter_mut().enumerate() {
        if (index == column || index == last) != flips_rest {
            *entry = -&*entry;
        }
    }
    row
}

/// Like [`row::substitute`] for rows that end in their denominators. Gives the cost in steps.
pub(crate) fn substitute_fraction(row: &mut [Int], column: usize, value: &[Int]) -> usize {
    if row[column].is_zero() {
        return 0;
    }
    let last = row.len() - 1;
    let factor = std::mem::take(&mut row[column]);
    row::scale(row, &value[last]);
    row::add_multiple(&mut row[..last], &factor, value);
    let cost = 1 + row.iter().map(Int::cost).max().unwrap_or(0);
    if row[last] != 1 {
        row::reduce(row);
    }
    cost
}
