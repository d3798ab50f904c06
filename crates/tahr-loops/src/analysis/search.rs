//! Finding dependences within a budget.

use smallvec::SmallVec;
use tahr_ir::{Ir, Op};
use tahr_presburger::{Budget, Conjunction, Int, Optimum, OutOfBudget};

use super::contact::{Contact, contacts};
use super::describe::name_of;
use super::form::Meaning;
use super::problem::{Order, Problem, Side};
use super::{Access, Basis, Dependence, Distance, Kind, Nest, Obstacle, Overlap, Parallelism};

/// Budgets and costs, in the solver's steps.
const STEPS_FOR_A_PROBLEM: u64 = 200_000;
const STEPS_FOR_A_NEST: u64 = 500_000;
const STEPS_FOR_AN_ACCESS: u64 = 10_000;
const MOST_STEPS: u64 = 20_000_000;
const COST_OF_A_PAIR: u64 = 4;
const COST_OF_A_DEPENDENCE: u64 = 20;

pub(crate) struct Search<'a> {
    nest: &'a Nest,
    steps: u64,
}

impl<'a> Search<'a> {
    /// A search with a budget for so many accesses.
    pub(crate) fn new(nest: &'a Nest, accesses: usize) -> Self {
        Self { nest, steps: (STEPS_FOR_A_NEST + STEPS_FOR_AN_ACCESS * accesses as u64).min(MOST_STEPS) }
    }

    /// Adds to the budget, for a caller that asks about one access after another.
    pub(crate) fn allow_for_an_access(&mut self) {
        self.steps = (self.steps + STEPS_FOR_AN_ACCESS).min(MOST_STEPS);
    }

    fn spend(&mut self, steps: u64) -> Result<(), Obstacle> {
        self.steps = self.steps.saturating_sub(steps);
        if self.steps == 0 { Err(Obstacle::new("the dependence analysis ran out of its budget")) } else { Ok(()) }
    }

    /// Pays for looking at an access.
    pub(crate) fn visit(&mut self) -> Result<(), Obstacle> {
        self.spend(COST_OF_A_PAIR)
    }

    pub(super) fn solve<T>(&mut self, work: impl FnOnce(&mut Budget) -> Result<T, OutOfBudget>) -> Option<T> {
        let allowed = self.steps.min(STEPS_FOR_A_PROBLEM);
        let mut budget = Budget::new(allowed);
        let result = work(&mut budget);
        self.steps -= allowed - budget.remaining();
        result.ok()
    }

    /// The pieces that are not known to be empty, and whether one is known not to be.
    pub(super) fn inhabited(&mut self, problem: &Problem) -> (Vec<Conjunction>, bool) {
        let (mut pieces, mut is_sure) = (problem.pieces(problem.space()), false);
        pieces.retain(|piece| {
            self.steps = self.steps.saturating_sub(piece.inequalities().len() as u64);
            let is_empty = self.solve(|budget| piece.is_empty(budget));
            is_sure |= is_empty == Some(false);
            is_empty != Some(true)
        });
        (pieces, is_sure)
    }

    /// The range of one column minus another, and whether the budget sufficed to make it tight.
    pub(super) fn range(&mut self, pieces: &[Conjunction], high: usize, low: usize) -> (Distance, bool) {
        let mut is_tight = true;
        let [min, negated_max] = [(high, low), (low, high)].map(|(added, subtracted)| {
            let mut least = i64::MAX;
            for piece in pieces {
                let mut objective = vec![Int::default(); piece.columns()];
                (objective[added], objective[subtracted]) = (1.into(), (-1).into());
                let found = self.solve(|budget| piece.minimum(objective, budget));
                is_tight &= found.is_some();
                match found? {
                    Optimum::Empty => {}
                    Optimum::Unbounded => return None,
                    Optimum::Finite(value) => {
                        least = least.min(value.to_i64().or(value.is_positive().then_some(least))?)
                    }
                }
            }
            Some(least)
        });
        (Distance { min, max: negated_max.filter(|&negated| negated != i64::MAX).and_then(i64::checked_neg) }, is_tight)
    }

    /// The distances that subscripts such as `i + 1` and `i` give at a glance; `None` if they rule out a dependence.
    fn evident_distances(
        &self,
        source: &Access,
        sink: &Access,
        order: Order,
        common: usize,
    ) -> Option<Vec<Option<i64>>> {
        let (variables, mut evident) = (&self.nest.variables, Vec::new());
        let pairs = source.subscripts.iter().flatten().zip(sink.subscripts.iter().flatten());
        for (ours, theirs) in pairs.filter(|(ours, theirs)| ours.terms == theirs.terms) {
            let gap = i128::from(ours.constant) - i128::from(theirs.constant);
            let mut changing = ours.terms.iter().filter(|term| variables[term.0].level > order.shared);
            match (changing.next(), changing.next()) {
                (None, _) if gap != 0 => return None,
                (Some(&(variable, factor)), None) if matches!(variables[variable].meaning, Meaning::Counter(_)) => {
                    let (depth, distance) = (variables[variable].level - 1, gap / i128::from(factor));
                    if gap % i128::from(factor) != 0 || (order.is_carried && depth == order.shared && distance < 1) {
                        return None;
                    }
                    evident.resize(common, None);
                    evident[depth] = distance.try_into().ok();
                }
                _ => {}
            }
        }
        Some(evident)
    }

    /// The dependences from one access to another in one order. Without `wants_distances`, theirs are not tight.
    fn between(&mut self, ends: (usize, usize), order: Order, wants_distances: bool) -> SmallVec<[Dependence; 1]> {
        let (nest, mut found) = (self.nest, SmallVec::new());
        let (source, sink) = (&nest.accesses[ends.0], &nest.accesses[ends.1]);
        for contact in contacts(source, sink, order.shared) {
            let common = nest.common_loops(ends.0, ends.1).len();
            let loosest = |depth| match depth {
                _ if depth < order.shared => Distance::ZERO,
                _ => Distance { min: (depth == order.shared).then_some(1), max: None },
            };
            let (basis, distances) = if let Contact::Anywhere(basis) = contact {
                (basis, (0..common).map(loosest).collect())
            } else {
                let Some(evident) = self.evident_distances(source, sink, order, common) else { continue };
                let problem = Problem::of_pair(nest, ends.0, ends.1, order, true);
                let (pieces, mut is_exact) = self.inhabited(&problem);
                if pieces.is_empty() {
                    continue;
                }
                let distance = |depth: usize| match evident.get(depth) {
                    Some(&Some(distance)) => Distance { min: Some(distance), max: Some(distance) },
                    _ if depth < order.shared || !wants_distances => loosest(depth),
                    _ => {
                        let (range, is_tight) = self.range(&pieces, problem.counter(Side::Sink, depth), depth);
                        is_exact &= is_tight;
                        Distance { min: range.min.max(loosest(depth).min), ..range }
                    }
                };
                let distances = (0..common).map(distance).collect();
                (if is_exact && source.is_exact && sink.is_exact { Basis::Exact } else { Basis::Assumed }, distances)
            };
            let kind = match (source.is_write, sink.is_write) {
                (true, false) => Kind::Flow,
                (false, _) => Kind::Anti,
                (true, true) => Kind::Output,
            };
            let is_same_element = order.is_carried && matches!(contact, Contact::BySubscripts);
            let reduction =
                source.update.filter(|_| is_same_element && source.update == sink.update).map(|update| update.1);
            let carrier = order.is_carried.then_some(order.shared);
            found.push(Dependence { source: ends.0, sink: ends.1, kind, carrier, distances, basis, reduction });
        }
        found
    }

    /// Adds to `overlaps` what rules out every dependence from one access to another in `order`.
    fn rule_out_in(
        &mut self,
        ir: &Ir,
        ends: (usize, usize),
        order: Order,
        overlaps: &mut Vec<Overlap>,
    ) -> Result<(), Obstacle> {
        self.spend(COST_OF_A_PAIR)?;
        for (position, dependence) in self.between(ends, order, false).into_iter().enumerate() {
            let Basis::Overlap(overlap) = dependence.basis else {
                let tight = self.between(ends, order, true).into_iter().nth(position);
                return Err(self.nest.obstacle(ir, &tight.unwrap_or(dependence)));
            };
            self.spend(COST_OF_A_DEPENDENCE)?;
            overlaps.push(overlap);
        }
        Ok(())
    }

    /// Adds to `overlaps` what rules out every dependence from one access to another while `shared` loops stand still.
    pub(crate) fn rule_out(
        &mut self,
        ir: &Ir,
        ends: (usize, usize),
        shared: usize,
        overlaps: &mut Vec<Overlap>,
    ) -> Result<(), Obstacle> {
        orders(self.nest, ends, shared).try_for_each(|order| self.rule_out_in(ir, ends, order, overlaps))
    }

    /// Whether the body of a counted loop in the nest's block runs whenever the loop is reached.
    pub(crate) fn is_sure_to_run(&mut self, op: Op) -> bool {
        let nest = self.nest;
        let Some(when_empty) = nest.when_empty.as_ref().filter(|_| nest.roots == [op]) else { return false };
        let mut problem = Problem::new(nest, [0, 0], 0);
        problem.add_domain(0, Side::Source, &[]);
        problem.add_formula(when_empty, Side::Source);
        self.inhabited(&problem).0.is_empty()
    }
}

/// The ways in which the second access can run after the first, while `shared` loops stand still.
pub(super) fn orders(
    nest: &Nest,
    (source, sink): (usize, usize),
    shared: usize,
) -> impl Iterator<Item = Order> + use<> {
    let common = nest.common_loops(source, sink).len();
    let carried = (shared..common).map(|shared| Order { shared, is_carried: true });
    carried.chain((source < sink).then_some(Order { shared: common, is_carried: false }))
}

/// The ordered pairs among `accesses` in which one writes.
pub(super) fn pairs(nest: &Nest, accesses: std::ops::Range<usize>) -> impl Iterator<Item = (usize, usize)> {
    let writes = accesses.clone().filter(|&write| nest.accesses[write].is_write);
    writes.flat_map(move |write| {
        let both_ways =
            move |other: usize| [Some((write, other)), (!nest.accesses[other].is_write).then_some((other, write))];
        accesses.clone().flat_map(both_ways).flatten()
    })
}

pub(super) fn all(nest: &Nest) -> Result<Vec<Dependence>, Obstacle> {
    let (mut search, mut found) = (Search::new(nest, nest.accesses.len()), Vec::new());
    for ends in pairs(nest, 0..nest.accesses.len()) {
        search.spend(COST_OF_A_PAIR)?;
        for order in orders(nest, ends, 0) {
            let more = search.between(ends, order, true);
            search.spend(COST_OF_A_PAIR + COST_OF_A_DEPENDENCE * more.len() as u64)?;
            found.extend(more);
        }
    }
    found.sort_by_key(|dependence| (dependence.source, dependence.sink));
    Ok(found)
}

pub(super) fn parallelism(nest: &Nest, ir: &Ir, position: usize) -> Result<Parallelism, Obstacle> {
    let (own, mut answer) = (&nest.loops[position], Parallelism::default());
    if own.counter.is_none() {
        return Err(Obstacle::new("it has no counter that the analysis can follow"));
    }
    let (mut search, order) = (Search::new(nest, own.accesses.len()), Order { shared: own.depth, is_carried: true });
    pairs(nest, own.accesses.clone()).try_for_each(|ends| search.rule_out_in(ir, ends, order, &mut answer.overlaps))?;
    for carried in &own.carried {
        let name = || name_of(ir, carried.argument);
        answer.reductions.push(match carried.reduction {
            Some(reduction) if reduction.may_reorder() => reduction,
            Some(_) => return Err(Obstacle::new(format!("the float reduction of {} must keep its order", name()))),
            None => return Err(Obstacle::new(format!("each iteration needs {} from the one before", name()))),
        });
    }
    Ok(Parallelism { overlaps: Overlap::sorted(answer.overlaps), ..answer })
}
