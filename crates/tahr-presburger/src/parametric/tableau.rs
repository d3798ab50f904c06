//! Feautrier's algorithm: a lexicographic dual simplex method with Gomory cuts, which splits the context wherever a
//! sign depends on the parameters.

use super::Piece;
use super::problem::Problem;
use crate::row::{self, Row};
use crate::solve::{inverted, substitute_fraction};
use crate::{Budget, Conjunction, Int, OutOfBudget};

/// Each row is a quantity that must not be negative. The first `n` are the unknowns plus `M`, a number that is larger
/// than any other and a multiple of all. A row has: `n` columns for quantities that are 0 at the current point, the
/// coefficient of `M`, the columns of the context, and a denominator.
#[derive(Clone)]
struct Tableau {
    n: usize,
    rows: Vec<Row>,
    /// The rows that are known not to be negative anywhere in the context.
    settled: Vec<bool>,
    context: Conjunction,
    /// Whether some parameters of the context have turned out to have no solution since the last split.
    narrowed: bool,
    cuts: usize,
}

enum Outcome {
    Solved,
    Infeasible,
    /// The sign of this row depends on the parameters.
    Split(usize),
}

enum Task {
    Solve(Tableau),
    /// Both halves of this context are done. The counts of pieces and of gaps are from before them.
    Join(Conjunction, usize, usize),
}

pub(super) fn solve(problem: &Problem, budget: &mut Budget) -> Result<Vec<Piece>, OutOfBudget> {
    let (mut pieces, mut gaps) = (Vec::new(), 0);
    let mut tasks = vec![Task::Solve(Tableau::new(problem))];
    while let Some(task) = tasks.pop() {
        let mut tableau = match task {
            Task::Solve(tableau) => tableau,
            Task::Join(context, earlier_pieces, earlier_gaps) => {
                if gaps == earlier_gaps && problem.outputs.is_empty() {
                    pieces.truncate(earlier_pieces);
                    pieces.push(Piece { context, values: Vec::new() });
                }
                continue;
            }
        };
        let outcome = tableau.run(problem, budget)?;
        gaps += usize::from(std::mem::take(&mut tableau.narrowed));
        match outcome {
            Outcome::Infeasible => gaps += 1,
            Outcome::Solved => pieces.push(tableau.into_piece(problem)),
            Outcome::Split(index) => {
                budget.spend_rows(tableau.rows.len(), tableau.rows[index].len())?;
                tasks.push(Task::Join(tableau.context.clone(), pieces.len(), gaps));
                let (mut negative, value) = (tableau.clone(), tableau.value(index).to_vec());
                negative.context.add_inequality(row::violated(&value));
                tableau.context.add_inequality(value);
                tableau.settled[index] = true;
                tasks.extend([Task::Solve(negative), Task::Solve(tableau)]);
            }
        }
    }
    Ok(pieces)
}

impl Tableau {
    fn new(problem: &Problem) -> Self {
        let n = problem.unknowns;
        let width = n + problem.context.columns() + 2;
        let mut rows: Vec<Row> = (0..n).map(|column| row::unit(width, column)).collect();
        rows.iter_mut().for_each(|row| row[width - 1] = Int::ONE);
        for inequality in &problem.system.inequalities {
            let (unknowns, rest) = inequality.split_at(n);
            let shift = unknowns.iter().fold(Int::ZERO, |sum, entry| sum - entry);
            rows.push([unknowns, &[shift], rest, &[Int::ONE]].concat());
        }
        Self { n, settled: vec![false; rows.len()], rows, context: problem.context.clone(), narrowed: false, cuts: 0 }
    }

    /// The numerator of a row's value at the current point, without `M`.
    fn value(&self, index: usize) -> &[Int] {
        let row = &self.rows[index];
        &row[self.n + 1..row.len() - 1]
    }

    fn can_rise(&self, index: usize) -> bool {
        self.rows[index][..self.n].iter().any(Int::is_positive)
    }

    fn run(&mut self, problem: &Problem, budget: &mut Budget) -> Result<Outcome, OutOfBudget> {
        loop {
            budget.spend(self.rows.len())?;
            let is_plainly_negative = |&index: &usize| match self.rows[index][self.n].signum() {
                0 => {
                    row::is_zero(row::coefficients(self.value(index))) && row::constant(self.value(index)).is_negative()
                }
                sign => sign < 0,
            };
            if let Some(index) = (0..self.rows.len()).find(is_plainly_negative) {
                if !self.pivot(index, budget)? {
                    return Ok(Outcome::Infeasible);
                }
                continue;
            }
            let mut doubtful = Vec::new();
            for index in 0..self.rows.len() {
                let value = self.value(index);
                self.settled[index] = self.settled[index]
                    || self.rows[index][self.n].is_positive()
                    || row::is_zero(row::coefficients(value))
                    || self.context.system.implies(value, budget)?;
                doubtful.extend((!self.settled[index]).then_some(index));
            }
            if let Some(&index) = doubtful.iter().find(|&&index| !self.can_rise(index)) {
                if !self.narrow(self.value(index).to_vec(), budget)? {
                    return Ok(Outcome::Infeasible);
                }
                self.settled[index] = true;
            } else if let Some(&first) = doubtful.first() {
                // A pivot does no harm where the row is 0, so only a row that can be positive forces a split.
                let never_positive = |&index: &usize| {
                    let holds = self.context.system.implies(&row::negated(self.value(index)), budget);
                    holds.map(|holds| holds.then_some(index)).transpose()
                };
                match doubtful.iter().find_map(never_positive).transpose()? {
                    Some(index) => drop(self.pivot(index, budget)?),
                    None => return Ok(Outcome::Split(first)),
                }
            } else {
                match (0..self.n).find(|&index| !self.is_integral(index)) {
                    None => return Ok(Outcome::Solved),
                    Some(index) if !self.cut(index, problem, budget)? => return Ok(Outcome::Infeasible),
                    Some(_) => {}
                }
            }
        }
    }

    /// Keeps only the parameters with `condition >= 0`. False if there are none.
    fn narrow(&mut self, condition: Row, budget: &mut Budget) -> Result<bool, OutOfBudget> {
        self.narrowed = true;
        self.context.add_inequality(condition);
        Ok(!self.context.is_empty(budget)?)
    }

    fn is_integral(&self, index: usize) -> bool {
        let denominator = row::constant(&self.rows[index]);
        *denominator == 1 || self.value(index).iter().all(|entry| entry.mod_floor(denominator).is_zero())
    }

    /// Raises a row to 0 along the column that raises the unknowns least. False if no column raises it.
    fn pivot(&mut self, index: usize, budget: &mut Budget) -> Result<bool, OutOfBudget> {
        let row = &self.rows[index];
        let compare = |&a: &usize, &b: &usize| {
            let mut orders = self.rows[..self.n].iter().map(|x| (&x[a] * &row[b]).cmp(&(&x[b] * &row[a])));
            orders.find(|order| order.is_ne()).unwrap_or(std::cmp::Ordering::Equal)
        };
        let Some(column) = (0..self.n).filter(|&c| row[c].is_positive()).min_by(compare) else { return Ok(false) };
        let value = inverted(row.clone(), column);
        let mut cost = 0;
        for (row, settled) in self.rows.iter_mut().zip(&mut self.settled) {
            // The point moves forwards along the column, so only a row that falls along it is in doubt again.
            *settled &= !row[column].is_negative();
            cost += substitute_fraction(row, column, &value);
        }
        budget.spend_rows(cost, value.len()).map(|()| true)
    }

    /// Cuts off the current point where the unknown in row `index` is no integer. False if no solution is left.
    fn cut(&mut self, index: usize, problem: &Problem, budget: &mut Budget) -> Result<bool, OutOfBudget> {
        self.cuts += 1;
        // Cuts are slow to show that there is no solution at all.
        if self.cuts.is_multiple_of(2) && self.is_hopeless(problem, budget)? {
            return Ok(false);
        }
        let (n, denominator) = (self.n, row::constant(&self.rows[index]).clone());
        let floor = self.context.quotient(row::negated(self.value(index)), denominator.clone());
        let width = n + self.context.columns() + 2;
        for row in self.rows.iter_mut().filter(|row| row.len() < width) {
            row.insert(row.len() - 2, Int::ZERO);
        }
        // How far the value is above the next integer, times the denominator: never positive.
        let mut excess = self.value(index).to_vec();
        row::add_multiple(&mut excess, &denominator, &floor);
        let fractions: Row = self.rows[index][..n].iter().map(|entry| entry.mod_floor(&denominator)).collect();
        let is_whole = self.context.system.implies(&excess, budget)?;
        if is_whole || row::is_zero(&fractions) {
            row::add_multiple(&mut self.rows[index][n + 1..], &-Int::ONE, &excess);
            row::reduce(&mut self.rows[index]);
            return Ok(is_whole || self.narrow(excess, budget)?);
        }
        self.rows.push([fractions, vec![Int::ZERO], excess, vec![denominator]].concat());
        self.settled.push(false);
        self.pivot(self.rows.len() - 1, budget)
    }

    fn is_hopeless(&self, problem: &Problem, budget: &mut Budget) -> Result<bool, OutOfBudget> {
        let mut system = problem.system.clone();
        system.variables = self.n + self.context.system.variables;
        system.rows_mut().for_each(|row| row::widen(row, self.n + self.context.columns()));
        let shifted = |row: &Row| [&row::zero(self.n), &row[..]].concat();
        system.equalities.extend(self.context.system.equalities.iter().map(shifted));
        system.inequalities.extend(self.context.system.inequalities.iter().map(shifted));
        system.is_empty(budget)
    }

    /// The outputs are bounded, so `M` cancels in them.
    fn into_piece(self, problem: &Problem) -> Piece {
        let value_of = |output: &Row| {
            let mut result = output[self.n..].to_vec();
            row::widen(&mut result, self.context.columns());
            for (index, factor) in output[..self.n].iter().enumerate() {
                let mut unknown = self.value(index).to_vec();
                row::divide(&mut unknown, row::constant(&self.rows[index]));
                row::add_multiple(&mut result, factor, &unknown);
            }
            result
        };
        Piece { values: problem.outputs.iter().map(value_of).collect(), context: self.context }
    }
}
