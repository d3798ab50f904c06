//! Integer feasibility and optimisation, where all variables are alike.
//!
//! [`presolve`] removes equalities and every variable that can go exactly and cheaply, which settles most problems that
//! come from loops. What is left goes to [`search`].

mod lattice;
mod presolve;
mod search;
mod simplex;
mod system;

pub(crate) use simplex::{Simplex, inverted, substitute_fraction};
pub(crate) use system::{System, normalize_equality};

use crate::row::{self, Row};
use crate::{Budget, Int, OutOfBudget};
use presolve::Presolve;

/// The outcome of looking for a least or greatest value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Optimum<T = Int> {
    /// There is no point at all.
    Empty,
    /// There are points beyond every limit.
    Unbounded,
    /// The optimum, which some point attains.
    Finite(T),
}

impl<T> Optimum<T> {
    /// The optimum, if there is one.
    pub fn finite(self) -> Option<T> {
        match self {
            Self::Finite(value) => Some(value),
            Self::Empty | Self::Unbounded => None,
        }
    }

    /// Changes the value of a finite optimum.
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Optimum<U> {
        match self {
            Self::Empty => Optimum::Empty,
            Self::Unbounded => Optimum::Unbounded,
            Self::Finite(value) => Optimum::Finite(change(value)),
        }
    }
}

impl System {
    #[expect(clippy::wrong_self_convention, reason = "solving uses up the rows, and most callers own a copy")]
    pub(crate) fn is_empty(self, budget: &mut Budget) -> Result<bool, OutOfBudget> {
        let mut presolve = Presolve::new(self);
        Ok(!presolve.run(budget)? || search::sample(&presolve.system, budget)?.is_none())
    }

    /// Whether `inequality` holds at every integer point.
    pub(crate) fn implies(&self, inequality: &[Int], budget: &mut Budget) -> Result<bool, OutOfBudget> {
        let is_as_tight = |own: &Row| {
            row::coefficients(own) == row::coefficients(inequality) && row::constant(own) <= row::constant(inequality)
        };
        Ok(self.rows().any(is_as_tight) || self.with_inequality(row::violated(inequality)).is_empty(budget)?)
    }

    pub(crate) fn implies_equality(&self, equality: &[Int], budget: &mut Budget) -> Result<bool, OutOfBudget> {
        Ok(self.implies(equality, budget)? && self.implies(&row::negated(equality), budget)?)
    }

    /// Drops each row that follows from `context` and the rows that are left.
    pub(crate) fn drop_implied(&mut self, context: &Self, budget: &mut Budget) -> Result<(), OutOfBudget> {
        for index in (0..self.inequalities.len()).rev() {
            let mut outside = self.clone();
            outside.inequalities[index] = row::violated(&outside.inequalities[index]);
            outside.extend(context.clone());
            if outside.is_empty(budget)? {
                self.inequalities.remove(index);
            }
        }
        for index in (0..self.equalities.len()).rev() {
            let mut rest = self.clone();
            let equality = rest.equalities.remove(index);
            rest.extend(context.clone());
            if rest.implies_equality(&equality, budget)? {
                self.equalities.remove(index);
            }
        }
        Ok(())
    }

    pub(crate) fn sample(self, budget: &mut Budget) -> Result<Option<Vec<Int>>, OutOfBudget> {
        let mut presolve = Presolve::new(self).recording();
        if !presolve.run(budget)? {
            return Ok(None);
        }
        Ok(search::sample(&presolve.system, budget)?.map(|point| presolve.original_point(point)))
    }

    pub(crate) fn minimum(self, objective: Row, budget: &mut Budget) -> Result<Optimum, OutOfBudget> {
        let mut presolve = Presolve::new(self).keeping(objective);
        if !presolve.run(budget)? {
            return Ok(Optimum::Empty);
        }
        let (system, mut objective) = presolve.into_problem();
        let Some(point) = search::sample(&system, budget)? else { return Ok(Optimum::Empty) };
        // The presolve leaves `factor * x + offset`, so search on `x` with the sign of the factor.
        let offset = std::mem::take(row::constant_mut(&mut objective));
        let factor = row::gcd(&objective);
        if factor.is_zero() {
            return Ok(Optimum::Finite(offset));
        }
        row::divide(&mut objective, &factor);
        let Some(mut relaxation) = Simplex::of(&system, budget)? else { return Ok(Optimum::Empty) };
        let Some(mut low) = relaxation.maximum(&row::negated(&objective), budget)?.map(|floor| -floor) else {
            return Ok(Optimum::Unbounded);
        };
        let mut high = row::evaluate(&objective, &point);
        // The optimum is most often at or near the rational one, so gallop from there before bisecting.
        let mut stride = Int::ZERO;
        while low < high {
            let probe = (&low + &stride).min((&low + &high).div_floor(&Int::from(2)));
            let mut at_most = row::negated(&objective);
            *row::constant_mut(&mut at_most) = probe.clone();
            match system.with_inequality(at_most).sample(budget)? {
                Some(point) => high = row::evaluate(&objective, &point),
                None => low = probe + Int::ONE,
            }
            stride = stride * Int::from(4) + Int::ONE;
        }
        Ok(Optimum::Finite(high * factor + offset))
    }
}
