//! Fewer and simpler parts for the same points.

use crate::row::{self, Row};
use crate::solve::System;
use crate::subtract::is_covered;
use crate::{Budget, Conjunction, Estimate, Optimum, OutOfBudget, Relation, Space};

/// How many rows the elimination of one local may add.
const MAX_GROWTH: isize = 8;

impl Relation {
    /// The same points in as many parts or fewer. It drops empty parts and redundant constraints, and joins two parts
    /// when those of their constraints that hold for both describe their union. The result need not be the shortest.
    ///
    /// ```
    /// use tahr_presburger::{Budget, Set};
    ///
    /// let set: Set = "{ [i] : 0 <= i <= 4 or i = 5 or 3 <= i <= 2 or 6 <= i <= 9 }".parse()?;
    /// assert_eq!(set.coalesce(&mut Budget::default())?.to_string(), "{ [i] : 0 <= i <= 9 }");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn coalesce(&self, budget: &mut Budget) -> Result<Self, OutOfBudget> {
        let mut parts: Vec<Conjunction> = Vec::new();
        for part in &self.parts {
            if part.is_empty(budget)? {
                continue;
            }
            let mut part = cleaned(part.clone(), budget)?;
            let mut index = 0;
            while index < parts.len() {
                if let Some(joined) = join(&parts[index], &part, budget)? {
                    parts.remove(index);
                    (part, index) = (cleaned(joined, budget)?, 0);
                } else {
                    index += 1;
                }
            }
            parts.push(part);
        }
        Ok(Self { space: self.space.clone(), parts })
    }

    /// One conjunction without locals around all parts: each of their constraints, moved out as far as needed.
    ///
    /// ```
    /// use tahr_presburger::{Budget, Estimate, Set};
    ///
    /// let set: Set = "[N] -> { [i] : i = N - 1 or i = N + 1 }".parse()?;
    /// let Estimate::Superset(hull) = set.simple_hull(&mut Budget::default())? else { panic!("i = N is new") };
    /// assert_eq!(hull.to_string(), "[N] -> { [i] : N - 1 <= i <= N + 1 }");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn simple_hull(&self, budget: &mut Budget) -> Result<Estimate<Conjunction>, OutOfBudget> {
        if self.is_empty(budget)? {
            return Ok(Estimate::Exact(Conjunction::empty(self.space.clone())));
        }
        let mut hull = Conjunction::universe(self.space.clone());
        for part in &self.parts {
            for mut wall in part.without_locals(budget)?.superset().system.half_spaces() {
                if let Optimum::Finite(least) = self.minimum(&wall, budget)? {
                    *row::constant_mut(&mut wall) -= least;
                    hull.add_inequality(wall);
                }
            }
        }
        hull.remove_redundant(budget)?;
        let exact = Self::from(hull.clone()).is_subset(self, budget)?;
        Ok(if exact { Estimate::Exact(hull) } else { Estimate::Superset(hull) })
    }
}

fn cleaned(mut part: Conjunction, budget: &mut Budget) -> Result<Conjunction, OutOfBudget> {
    part.simplify();
    loop {
        part.remove_redundant(budget)?;
        part.simplify();
        // Now that redundant rows get removed, a local may cost some more of them than `simplify` allows.
        let is_worth_it = |&column: &usize| {
            let usage = part.system.usage(column);
            part.division(column - part.space.variables()).is_none()
                && usage.growth() <= MAX_GROWTH
                && part.system.eliminates_exactly(column, usage)
        };
        let Some(column) = (part.space.variables()..part.system.variables).find(is_worth_it) else { return Ok(part) };
        part.system.eliminate(column);
        part.remove_local(column);
        part.simplify();
    }
}

/// One conjunction with the points of both, if it is easy to find.
fn join(a: &Conjunction, b: &Conjunction, budget: &mut Budget) -> Result<Option<Conjunction>, OutOfBudget> {
    use std::slice::from_ref;
    for (inner, outer) in [(a, b), (b, a)] {
        if outer.has_only_divisions() && contains(outer, inner, budget)? {
            return Ok(Some(outer.clone()));
        }
    }
    if a.has_only_divisions() && b.has_only_divisions() {
        let mut hull = Conjunction::universe(a.space.clone());
        hull.adopt_divisions(a);
        let mut systems = [hull.adopt_divisions(b), hull.adopt_divisions(a)];
        systems.iter_mut().for_each(|system| system.extend(hull.system.clone()));
        hull.system = shared_walls(&systems[1], &systems[0], budget)?;
        return Ok(is_covered(from_ref(&hull), &[a.clone(), b.clone()], budget)?.then_some(hull));
    }
    if a.locals() != b.locals() {
        return Ok(None);
    }
    // Projection distributes over union, so it is enough to join them with their locals as dimensions.
    let lift = |system: &System| Conjunction {
        space: Space::set(system.variables, 0),
        system: system.clone(),
        divisions: Vec::new(),
    };
    let system = shared_walls(&a.system, &b.system, budget)?;
    let exact = is_covered(&[lift(&system)], &[lift(&a.system), lift(&b.system)], budget)?;
    Ok(exact.then(|| Conjunction { space: a.space.clone(), system, divisions: vec![None; a.locals()] }))
}

fn contains(outer: &Conjunction, inner: &Conjunction, budget: &mut Budget) -> Result<bool, OutOfBudget> {
    let mut inner = inner.clone();
    for wall in inner.adopt_divisions(outer).half_spaces() {
        if !inner.system.implies(&wall, budget)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The constraints of each that hold for the other too. Where they lie in neighbouring hyperplanes, the constraints
/// are tilted until they touch both.
fn shared_walls(a: &System, b: &System, budget: &mut Budget) -> Result<System, OutOfBudget> {
    let mut shared = System::new(a.variables);
    for (own, other) in [(a, b), (b, a)] {
        let step = step_between(own, other, budget)?;
        for mut wall in own.half_spaces() {
            if other.implies(&wall, budget)? {
                shared.inequalities.push(wall.clone());
            }
            if let Some(step) = &step
                && let Optimum::Finite(least) = other.clone().minimum(wall.clone(), budget)?
            {
                row::add_multiple(&mut wall, &-least, step);
                shared.inequalities.push(wall);
            }
        }
    }
    Ok(shared)
}

/// An expression that is 0 throughout `from` and 1 throughout `to`.
fn step_between(from: &System, to: &System, budget: &mut Budget) -> Result<Option<Row>, OutOfBudget> {
    for step in from.equalities.iter().flat_map(|equality| [equality.clone(), row::negated(equality)]) {
        if to.implies_equality(&row::violated(&row::negated(&step)), budget)? {
            return Ok(Some(step));
        }
    }
    Ok(None)
}
