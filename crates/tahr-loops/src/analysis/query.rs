//! Further questions about the iterations of one dependence.

use rustc_hash::FxHashMap;
use tahr_presburger::Int;

use super::contact::{Contact, contacts};
use super::dependence::Term;
use super::problem::{Order, Problem, Row, Side};
use super::{Basis, Condition, Dependence, Distance, Nest, Search};

/// The iterations of a dependence.
pub(super) fn problem_of<'a>(nest: &'a Nest, dependence: &Dependence) -> Problem<'a> {
    let &Dependence { source, sink, carrier, .. } = dependence;
    let order = Order { shared: carrier.unwrap_or(dependence.distances.len()), is_carried: carrier.is_some() };
    let first = contacts(&nest.accesses[source], &nest.accesses[sink], order.shared).first().copied();
    let must_meet = matches!(first, Some(Contact::BySubscripts)) && !matches!(dependence.basis, Basis::Overlap(_));
    Problem::of_pair(nest, source, sink, order, must_meet)
}

pub(super) fn exists(nest: &Nest, dependence: &Dependence, conditions: &[Condition]) -> bool {
    let (mut problem, mut free) = (problem_of(nest, dependence), FxHashMap::default());
    for condition in conditions {
        let mut sum = Row::default();
        for &(term, factor) in &condition.terms {
            let column = match term {
                Term::Source(depth) => problem.counter(Side::Source, depth),
                Term::Sink(depth) => problem.counter(Side::Sink, depth),
                Term::Symbol(value) => match nest.variables.of_values.get(&value) {
                    Some(form) if nest.variables.level(form) == 0 => {
                        problem.add_to(&mut sum, form, Side::Source, factor);
                        continue;
                    }
                    _ => *free.entry(value).or_insert_with(|| problem.free_symbol()),
                },
            };
            sum.terms.push((column, factor.into()));
        }
        for (bound, sign) in [(condition.range.min, Int::from(1)), (condition.range.max, Int::from(-1))] {
            let Some(bound) = bound else { continue };
            let terms = sum.terms.iter().map(|(column, factor)| (*column, factor * &sign)).collect();
            problem.add(Row { terms, constant: (&sum.constant - &Int::from(bound)) * sign }, false);
        }
    }
    !Search::new(nest, 0).inhabited(&problem).0.is_empty()
}

pub(super) fn distance(nest: &Nest, dependence: &Dependence, source_depth: usize, sink_depth: usize) -> Distance {
    let (problem, mut search) = (problem_of(nest, dependence), Search::new(nest, 0));
    let (low, high) = (problem.counter(Side::Source, source_depth), problem.counter(Side::Sink, sink_depth));
    match search.inhabited(&problem).0 {
        pieces if pieces.is_empty() => Distance::ZERO,
        pieces => search.range(&pieces, high, low).0,
    }
}
