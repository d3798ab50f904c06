//! Each operation on random relations in a small box, against the same operation on lists of points.

use std::collections::BTreeSet;

use fastrand::Rng;
use tahr_presburger::VarKind::{Domain, Range};
use tahr_presburger::{Budget, Conjunction, Division, Estimate, Int, Optimum, Relation, Space};

use crate::formula::Generator;
use crate::seeds;

type Point = Vec<i128>;
type Points = BTreeSet<Point>;

const LIMIT: i128 = 2;

fn cube(dimensions: usize, limit: i128) -> Vec<Point> {
    let extend = |point: Point| (-limit..=limit).map(move |value| [&point[..], &[value]].concat());
    (0..dimensions).fold(vec![Vec::new()], |points, _| points.into_iter().flat_map(extend).collect())
}

fn budget() -> Budget {
    Budget::new(200_000_000)
}

struct Sample {
    relation: Relation,
    points: Points,
}

/// A relation of `domain` to `range` dimensions with one symbol, and its points.
fn sample(generator: &mut Generator, domain: usize, range: usize) -> Sample {
    let names: Vec<String> = (0..=domain + range).map(|index| format!("v{index}")).collect();
    let formula = generator.formula(names.len(), 3);
    let (from, to, symbol) = (names[..domain].join(", "), names[domain..][..range].join(", "), &names[domain + range]);
    let text =
        format!("[{symbol}] -> {{ [{from}] -> [{to}] : -{LIMIT} <= {} <= {LIMIT} and {formula} }}", names.join(", "));
    println!("{text}");
    let relation = text.parse::<Relation>().unwrap().with_space(Space::relation(domain, range, 1));
    Sample { relation, points: cube(names.len(), LIMIT).into_iter().filter(|point| formula.holds(point)).collect() }
}

fn for_each_seed(count: u64, test: impl Fn(&mut Generator)) {
    for seed in seeds(count) {
        println!("seed {seed}");
        let large = [3, 3, 12, 1 << 40][seed as usize % 4];
        test(&mut Generator { rng: Rng::with_seed(seed), small: 3, large, bounded: true });
    }
}

/// The points of a relation that must lie within `limit` of the origin.
fn points_of(relation: &Relation, limit: i128) -> Points {
    let variables = relation.space().variables();
    for column in 0..variables {
        let variable: Vec<i32> = (0..=variables).map(|other| i32::from(other == column)).collect();
        for optimum in [relation.minimum(&variable, &mut budget()), relation.maximum(&variable, &mut budget())] {
            assert!(optimum != Ok(Optimum::Unbounded));
            assert!(optimum.unwrap().finite().is_none_or(|value| value.abs() <= Int::from(limit)));
        }
    }
    cube(variables, limit).into_iter().filter(|point| relation.contains(point, &mut budget()).unwrap()).collect()
}

#[track_caller]
fn check(relation: &Relation, expected: impl IntoIterator<Item = Point>) {
    assert_eq!(points_of(relation, LIMIT), Points::from_iter(expected), "{relation}");
}

fn pick(points: &Points, columns: &[usize]) -> Points {
    points.iter().map(|point| columns.iter().map(|&column| point[column]).collect()).collect()
}

fn integers(point: &[i128]) -> Vec<Int> {
    point.iter().map(Int::from).collect()
}

fn evaluate(row: &[Int], point: &[Int]) -> Int {
    row.iter().zip(point).fold(row[row.len() - 1].clone(), |sum, (factor, value)| sum + factor * value)
}

fn divide(division: &Division, point: &[Int]) -> Int {
    evaluate(division.numerator(), point).div_floor(division.denominator())
}

#[test]
fn boolean_operations() {
    for_each_seed(150, |generator| {
        let (a, b, budget) = (sample(generator, 1, 1), sample(generator, 1, 1), &mut budget());
        check(&a.relation, a.points.clone());
        check(&a.relation.union(&b.relation), &a.points | &b.points);
        check(&a.relation.intersect(&b.relation, budget).unwrap(), &a.points & &b.points);
        let difference = a.relation.subtract(&b.relation, budget).unwrap();
        check(&difference, &a.points - &b.points);
        let complement = a.relation.complement(budget).unwrap();
        for point in cube(3, LIMIT + 1) {
            assert_eq!(complement.contains(&point, budget), Ok(!a.points.contains(&point)));
        }
        assert_eq!(a.relation.is_subset(&b.relation, budget), Ok(a.points.is_subset(&b.points)));
        assert_eq!(difference.is_subset(&a.relation, budget), Ok(true));
        assert_eq!(difference.is_equal(&a.relation, budget), Ok(a.points.is_disjoint(&b.points)));
    });
}

#[test]
fn maps() {
    for_each_seed(120, |generator| {
        let (a, b, budget) = (sample(generator, 1, 2), sample(generator, 2, 1), &mut budget());
        check(&a.relation.inverse(), pick(&a.points, &[1, 2, 0, 3]));
        check(&a.relation.domain(), pick(&a.points, &[0, 3]));
        check(&a.relation.range(), pick(&a.points, &[1, 2, 3]));
        check(&a.relation.project_out(Range, 0..1), pick(&a.points, &[0, 2, 3]));
        check(&a.relation.fix(Range, 1, -1), a.points.iter().filter(|p| p[2] == -1).cloned());
        let pairs = a.points.iter().flat_map(|p| b.points.iter().map(move |q| (p, q)));
        let joined: Points =
            pairs.filter(|(p, q)| p[1..] == [q[0], q[1], q[3]]).map(|(p, q)| vec![p[0], q[2], p[3]]).collect();
        let composed = a.relation.then(&b.relation, budget).unwrap();
        check(&composed, joined.clone());
        check(&b.relation.apply(&a.relation.range(), budget).unwrap(), pick(&joined, &[1, 2]));
        let distances: Points = joined.iter().map(|p| vec![p[1] - p[0], p[2]]).collect();
        assert_eq!(points_of(&composed.deltas(), 2 * LIMIT), distances);
        let targets = pick(&b.points, &[0, 1, 3]);
        let kept = a.points.iter().filter(|p| targets.contains(&p[1..])).cloned();
        check(&a.relation.intersect_range(&b.relation.domain(), budget).unwrap(), kept);
    });
}

#[test]
fn optima() {
    for_each_seed(200, |generator| {
        let (Sample { relation, points }, budget) = (sample(generator, 1, 2), &mut budget());
        assert_eq!(relation.is_empty(budget), Ok(points.is_empty()));
        let found = relation.sample(budget).unwrap();
        assert!(found.map_or(points.is_empty(), |found| points.iter().any(|point| integers(point) == found)));
        let objective: Vec<Int> = (0..5).map(|_| generator.rng.i64(-9..=9).into()).collect();
        let values = points.iter().map(|point| evaluate(&objective, &integers(point)));
        assert_eq!(relation.minimum(&objective, budget).unwrap().finite(), values.clone().min());
        assert_eq!(relation.maximum(&objective, budget).unwrap().finite(), values.max());
        assert_eq!(relation.least_point(budget).unwrap().finite(), points.first().map(|point| integers(point)));
        assert_eq!(relation.greatest_point(budget).unwrap().finite(), points.last().map(|point| integers(point)));
        let rivals = |p: &Point| Vec::from_iter(points.iter().filter(|q| (p[0], p[3]) == (q[0], q[3])));
        let or_empty =
            |optimum: Optimum<Relation>| optimum.finite().unwrap_or(Relation::empty(relation.space().clone()));
        check(&or_empty(relation.lexmin(budget).unwrap()), points.iter().filter(|p| rivals(p)[0] == *p).cloned());
        check(
            &or_empty(relation.lexmax(budget).unwrap()),
            points.iter().filter(|p| rivals(p).pop() == Some(p)).cloned(),
        );
    });
}

/// Tests membership without the solver, from the values of the divisions.
fn holds_by_divisions(part: &Conjunction, point: &[i128]) -> bool {
    let mut values = integers(point);
    for local in 0..part.locals() {
        values.push(divide(part.division(local).expect("each local is a division"), &values));
    }
    part.equalities().all(|row| evaluate(row, &values) == 0)
        && part.inequalities().all(|row| evaluate(row, &values) >= 0)
}

#[test]
fn other_forms_of_the_same_set() {
    for_each_seed(100, |generator| {
        let (a, b, budget) = (sample(generator, 1, 1), sample(generator, 1, 1), &mut budget());
        let (union, points) = (a.relation.union(&b.relation), &a.points | &b.points);
        let coalesced = union.coalesce(budget).unwrap();
        check(&coalesced, points.clone());
        assert!(coalesced.parts().len() <= union.parts().len());
        check(&union.to_string().parse().unwrap(), points.clone());
        let (disjoint, explicit) = (union.to_disjoint(budget).unwrap(), union.with_divisions(budget).unwrap());
        for point in cube(3, LIMIT + 1) {
            let owners = disjoint.parts().iter().filter(|part| part.contains(&point, budget).unwrap());
            assert_eq!(owners.count(), usize::from(points.contains(&point)));
            assert_eq!(explicit.parts().iter().any(|part| holds_by_divisions(part, &point)), points.contains(&point));
        }
        check_estimate(union.simple_hull(budget).unwrap(), &points);
    });
}

#[track_caller]
fn check_estimate(estimate: Estimate<Conjunction>, points: &Points) {
    match estimate {
        Estimate::Exact(part) => check(&part.into(), points.clone()),
        Estimate::Superset(part) => assert!(points.iter().all(|point| holds_by_divisions(&part, point))),
    }
}

#[test]
fn conjunctions() {
    for_each_seed(120, |generator| {
        let (a, b, budget) = (sample(generator, 0, 2), sample(generator, 0, 2), &mut budget());
        let (Some(part), Some(context)) = (a.relation.parts().first(), b.relation.parts().first()) else { return };
        let points = points_of(&part.clone().into(), LIMIT);
        check(&Conjunction::from_matrix(part.space().clone(), &part.to_matrix()).unwrap().into(), points.clone());
        let mut lean = part.clone();
        lean.remove_redundant(budget).unwrap();
        check(&lean.into(), points.clone());
        let within = &points & &points_of(&context.clone().into(), LIMIT);
        check(&part.gist(context, budget).unwrap().intersect(context).into(), within);
        check_estimate(part.without_locals(budget).unwrap(), &points);
        check(&part.insert_variables(Domain, 0, 1).project_out(Domain, 0..1).into(), points.clone());

        let bounds = part.bounds(0, budget).unwrap();
        let (exact, bounds) = (matches!(bounds, Estimate::Exact(_)), bounds.superset());
        let (outer, symbols) = (pick(&points, &[0, 2]), pick(&points, &[2]));
        for point in cube(2, LIMIT + 1).into_iter().filter(|point| symbols.contains(&point[1..])) {
            let values = integers(&[point[0], 0, point[1]]);
            let inside = bounds.lower.iter().all(|low| divide(low, &values) <= values[0])
                && bounds.upper.iter().all(|high| divide(high, &values) >= values[0]);
            assert!(inside == outer.contains(&point) || (inside && !exact));
        }
    });
}
