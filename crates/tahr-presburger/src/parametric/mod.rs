//! Parametric integer programming: the least solution of a system, as a piecewise function of its parameters.
//!
//! It gives lexicographic minima, and also the conditions under which locals have a solution at all.

mod divisions;
mod problem;
mod tableau;

use std::ops::Range;

use crate::row::Row;
use crate::{Budget, Conjunction, Optimum, OutOfBudget};
use problem::Problem;

/// A region of the parameters in which the least solution has one formula.
pub(crate) struct Piece {
    /// In the space of the problem, with only divisions for locals. It does not mention the outputs.
    pub context: Conjunction,
    /// The value of each output, in the columns of the context.
    pub values: Vec<Row>,
}

/// Minimises the variables in the columns `outputs` lexicographically. The other variables of the space are parameters.
/// The pieces are disjoint, and cover just the parameters for which there is a solution.
pub(crate) fn minimize(
    part: &Conjunction,
    outputs: Range<usize>,
    budget: &mut Budget,
) -> Result<Optimum<Vec<Piece>>, OutOfBudget> {
    if part.is_empty(budget)? {
        return Ok(Optimum::Empty);
    }
    let mut part = part.clone();
    part.pay(budget)?;
    part.simplify();
    part.remove_redundant(budget)?;
    let mut problem = Problem::new(part, outputs);
    problem.prepare(budget)?;
    if problem.is_unbounded(budget)? {
        return Ok(Optimum::Unbounded);
    }
    tableau::solve(&problem, budget).map(Optimum::Finite)
}
