//! States a parametric problem, and makes it as small as it can be before the search.

use std::ops::Range;

use crate::row::{self, Row};
use crate::solve::{Simplex, System, normalize_equality};
use crate::{Budget, Conjunction, Int, OutOfBudget};

/// A row has a column for each unknown, and then the columns of the context.
pub(super) struct Problem {
    pub unknowns: usize,
    /// The first unknowns determine the outputs, and have the same lexicographic order. The rest need only exist.
    ordered: usize,
    pub system: System,
    pub outputs: Vec<Row>,
    pub context: Conjunction,
}

impl Problem {
    pub fn new(mut part: Conjunction, outputs: Range<usize>) -> Self {
        part.sort_locals();
        let mut context = Conjunction::universe(part.space.clone());
        let mut unknowns: Vec<usize> = outputs.clone().collect();
        // Each column of `part` that is a parameter, with its column in the context.
        let mut parameters: Vec<_> =
            (0..part.space.variables()).filter(|c| !outputs.contains(c)).map(|c| (c, c)).collect();
        let in_context = |row: &Row, parameters: &[(usize, usize)], columns: usize| {
            let mut result = row::zero(columns);
            parameters.iter().for_each(|&(from, to)| result[to] += &row[from]);
            result[columns - 1] = row::constant(row).clone();
            result
        };
        for (column, division) in (part.space.variables()..).zip(&part.divisions) {
            match division.as_ref().filter(|d| unknowns.iter().all(|&unknown| d.numerator[unknown].is_zero())) {
                Some(division) => {
                    let numerator = in_context(&division.numerator, &parameters, context.columns());
                    parameters.push((column, context.add_floordiv(numerator, &division.denominator)));
                }
                None => unknowns.push(column),
            }
        }
        let convert = |row: &Row| -> Row {
            unknowns.iter().map(|&c| row[c].clone()).chain(in_context(row, &parameters, context.columns())).collect()
        };
        let system = System {
            variables: unknowns.len() + context.system.variables,
            equalities: part.system.equalities.iter().map(convert).collect(),
            inequalities: part.system.inequalities.iter().map(convert).collect(),
        };
        let outputs = (0..outputs.len()).map(|position| row::unit(system.variables + 1, position)).collect();
        Self { unknowns: unknowns.len(), ordered: 0, system, outputs, context }
    }

    /// Leaves only inequalities, each with some unknown. The problem must have a solution for some parameters.
    pub fn prepare(&mut self, budget: &mut Budget) -> Result<(), OutOfBudget> {
        loop {
            while let Some(equality) = self.system.equalities.pop() {
                self.remove_equality(equality, budget)?;
            }
            self.order_unknowns(budget)?;
            self.drop_loose_rows(budget)?;
            let eliminated = self.eliminate_one();
            self.system.tidy();
            if !eliminated && self.system.equalities.is_empty() {
                break;
            }
        }
        let n = self.unknowns;
        for row in self.system.inequalities.extract_if(.., |row| row::is_zero(&row[..n])) {
            self.context.add_inequality(&row[n..]);
        }
        Ok(())
    }

    /// Whether some direction keeps all constraints and lowers the outputs. That does not depend on the parameters.
    pub fn is_unbounded(&self, budget: &mut Budget) -> Result<bool, OutOfBudget> {
        let mut cone = self.cone(0..self.unknowns, budget)?;
        for column in 0..self.ordered {
            let down = row::negated(&row::unit(self.unknowns + 1, column));
            if cone.maximum(&down, budget)?.is_none() {
                return Ok(true);
            }
            cone.add_inequality(&down, budget)?;
        }
        Ok(false)
    }

    /// The directions in `columns` along which no inequality falls.
    fn cone(&self, columns: Range<usize>, budget: &mut Budget) -> Result<Simplex, OutOfBudget> {
        let mut cone = System::new(columns.len());
        cone.inequalities = self.system.inequalities.iter().map(|row| homogeneous(row, columns.clone())).collect();
        Ok(Simplex::of(&cone, budget)?.expect("a cone holds the origin"))
    }

    fn substitute(&mut self, column: usize, value: &[Int], budget: &mut Budget) -> Result<(), OutOfBudget> {
        self.system.rows_mut().chain(&mut self.outputs).for_each(|row| row::substitute(row, column, value));
        budget.spend_rows(self.system.len() + self.outputs.len(), value.len())
    }

    fn remove_equality(&mut self, mut equality: Row, budget: &mut Budget) -> Result<(), OutOfBudget> {
        let n = self.unknowns;
        normalize_equality(&mut equality);
        while let Some((column, value)) = row::euclid_step(&equality, 0..n) {
            row::substitute(&mut equality, column, &value);
            self.substitute(column, &value, budget)?;
        }
        let mut rest = equality.split_off(n);
        if let Some(column) = equality.iter().position(|entry| !entry.is_zero()) {
            // `a x + rest = 0` gives `x = floor(-rest / a)`, where that division leaves nothing.
            row::scale(&mut rest, &Int::from(-equality[column].signum()));
            let factor = equality[column].abs();
            let quotient = self.context.quotient(rest.clone(), factor.clone());
            row::widen(&mut rest, quotient.len());
            row::add_multiple(&mut rest, &-factor, &quotient);
            self.system.variables = n + self.context.system.variables;
            self.system.rows_mut().chain(&mut self.outputs).for_each(|row| row::widen(row, n + quotient.len()));
            self.substitute(column, &[row::zero(n), quotient].concat(), budget)?;
        }
        if !row::is_zero(&rest) {
            self.context.add_equality(rest);
        }
        Ok(())
    }

    /// Changes the unknowns until the outputs are a lower triangle in them, with a positive edge.
    fn order_unknowns(&mut self, budget: &mut Budget) -> Result<(), OutOfBudget> {
        self.ordered = 0;
        for output in 0..self.outputs.len() {
            while let Some((column, value)) = row::euclid_step(&self.outputs[output], self.ordered..self.unknowns) {
                self.substitute(column, &value, budget)?;
            }
            if let Some(column) = (self.ordered..self.unknowns).find(|&c| !self.outputs[output][c].is_zero()) {
                let sign = Int::from(self.outputs[output][column].signum());
                for row in self.system.rows_mut().chain(&mut self.outputs) {
                    row[column] *= &sign;
                    row.swap(self.ordered, column);
                }
                self.ordered += 1;
            }
        }
        Ok(())
    }

    /// Drops the inequalities that the free unknowns can always satisfy by going far enough.
    fn drop_loose_rows(&mut self, budget: &mut Budget) -> Result<(), OutOfBudget> {
        let free = self.ordered..self.unknowns;
        let mut cone = self.cone(free.clone(), budget)?;
        for row in std::mem::take(&mut self.system.inequalities) {
            if cone.maximum(&homogeneous(&row, free.clone()), budget)?.is_some() {
                self.system.inequalities.push(row);
            }
        }
        Ok(())
    }

    fn eliminate_one(&mut self) -> bool {
        let is_easy = |&column: &usize| {
            let usage = self.system.usage(column);
            usage.lower > 0 && usage.growth() <= 2 && self.system.eliminates_exactly(column, usage)
        };
        (self.ordered..self.unknowns).find(is_easy).map(|column| self.system.eliminate(column)).is_some()
    }
}

fn homogeneous(row: &[Int], columns: Range<usize>) -> Row {
    row[columns].iter().cloned().chain([Int::ZERO]).collect()
}
