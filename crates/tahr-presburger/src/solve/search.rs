//! Finds an integer point of a system of inequalities.
//!
//! A little branch and bound comes first. The complete method is Lenstra's: set aside the directions in which the
//! polyhedron is unbounded, find a direction in which the rest is thin, and try each of the few slices across it.

use super::simplex::Simplex;
use super::{System, lattice};
use crate::row::{self, Row};
use crate::{Budget, Int, OutOfBudget};

/// The nodes that branch and bound may visit before the complete method takes over.
const QUICK_NODES: usize = 12;

type Point = Vec<Int>;

pub(super) fn sample(system: &System, budget: &mut Budget) -> Result<Option<Point>, OutOfBudget> {
    let mut point = row::zero(system.variables);
    if holds(system, &point) {
        return Ok(Some(point));
    }
    let used: Vec<usize> = (0..system.variables).filter(|&c| system.rows().any(|row| !row[c].is_zero())).collect();
    let mut compact = System::new(used.len());
    let pick = |row: &Row| used.iter().chain([&system.variables]).map(|&column| row[column].clone()).collect();
    compact.inequalities = system.inequalities.iter().map(pick).collect();
    let Some(values) = sample_compact(&compact, budget)? else { return Ok(None) };
    used.iter().zip(values).for_each(|(&column, value)| point[column] = value);
    Ok(Some(point))
}

fn holds(system: &System, point: &[Int]) -> bool {
    system.inequalities.iter().all(|row| !row::evaluate(row, point).is_negative())
}

fn sample_compact(system: &System, budget: &mut Budget) -> Result<Option<Point>, OutOfBudget> {
    let Some(root) = Simplex::of(system, budget)? else { return Ok(None) };
    let mut open = vec![root.clone()];
    for _ in 0..QUICK_NODES {
        let Some(node) = open.pop() else { return Ok(None) };
        let (point, fractional) = node.rounded_point();
        let Some(column) = fractional.filter(|_| !holds(system, &point)) else { return Ok(Some(point)) };
        let mut above = row::unit(system.variables + 1, column);
        above[system.variables] = -&point[column];
        for (mut child, side) in [(node.clone(), row::violated(&above)), (node, above)] {
            if child.add_inequality(&side, budget)? {
                open.push(child);
            }
        }
    }
    sample_completely(system, root, budget)
}

fn sample_completely(system: &System, mut simplex: Simplex, budget: &mut Budget) -> Result<Option<Point>, OutOfBudget> {
    let n = system.variables;
    let (mut bounded, mut widths, mut unbounded) = (Vec::new(), Vec::new(), Vec::new());
    for inequality in &system.inequalities {
        match simplex.maximum(inequality, budget)? {
            Some(width) if width.is_zero() => {
                let mut flat = system.clone();
                flat.equalities.push(inequality.clone());
                return flat.sample(budget);
            }
            Some(width) => {
                bounded.push(inequality);
                widths.push(width);
            }
            None => unbounded.push(inequality),
        }
    }
    // Each vector holds the weighted values of the bounded rows along a direction, and then that direction. With these
    // weights the unit ball has the shape of the polyhedron, up to a factor that depends only on the number of rows.
    let scale = widths.iter().max().map_or(Int::ONE, |widest| widest * Int::from(4));
    let weights: Row = widths.iter().map(|width| scale.div_floor(width)).collect();
    let along = |c: usize| bounded.iter().zip(&weights).map(|(row, w)| &row[c] * w).chain(row::unit(n, c)).collect();
    let mut basis: Vec<Row> = (0..n).map(along).collect();
    let rank = echelon(&mut basis, bounded.len(), budget)?;
    lattice::reduce(&mut basis[..rank], bounded.len(), budget)?;
    let directions: Vec<&[Int]> = basis.iter().map(|vector| &vector[bounded.len()..]).collect();
    let rewritten = |row: &Row, directions: &[&[Int]], constant: Int| -> Row {
        directions.iter().map(|direction| row::dot(direction, row)).chain([constant]).collect()
    };
    let advance = |point: &mut Point, steps: Point, directions: &[&[Int]]| {
        steps.iter().zip(directions).for_each(|(step, direction)| row::add_multiple(point, step, direction));
    };

    let mut polytope = System::new(rank);
    polytope.inequalities = bounded.iter().map(|row| rewritten(row, &directions[..rank], row[n].clone())).collect();
    let Some(steps) = sample_slices(&polytope, budget)? else { return Ok(None) };
    let mut point = row::zero(n);
    advance(&mut point, steps, &directions[..rank]);

    // The other directions hold a cone of full dimension, so there is room for a unit cube: rounding up its corner is safe.
    let mut cone = System::new(n - rank);
    for inequality in unbounded {
        let mut row = rewritten(inequality, &directions[rank..], row::evaluate(inequality, &point));
        let loss = row::coefficients(&row).iter().filter(|entry| entry.is_negative()).fold(Int::ZERO, |a, b| a + b);
        row[n - rank] += loss;
        cone.inequalities.push(row);
    }
    let corner = Simplex::of(&cone, budget)?.expect("a cone of full dimension holds a unit cube");
    advance(&mut point, corner.rounded_point().0, &directions[rank..]);
    Ok(Some(point))
}

/// Combines the vectors until the first `measured` entries of all but the first few are zero, and gives that number.
fn echelon(basis: &mut [Row], measured: usize, budget: &mut Budget) -> Result<usize, OutOfBudget> {
    let mut rank = 0;
    for entry in 0..measured {
        while let Some(least) =
            (rank..basis.len()).filter(|&i| !basis[i][entry].is_zero()).min_by_key(|&i| basis[i][entry].abs())
        {
            basis.swap(rank, least);
            let (done, rest) = basis.split_at_mut(rank + 1);
            let pivot = &done[rank];
            budget.spend_rows(rest.len() * pivot[entry].cost(), pivot.len())?;
            for vector in rest.iter_mut() {
                let multiple = -vector[entry].div_nearest(&pivot[entry]);
                row::add_multiple(vector, &multiple, pivot);
            }
            if rest.iter().all(|vector| vector[entry].is_zero()) {
                rank += 1;
                break;
            }
        }
    }
    Ok(rank)
}

/// Tries each value of the last variable of a bounded system, from the middle outwards.
fn sample_slices(polytope: &System, budget: &mut Budget) -> Result<Option<Point>, OutOfBudget> {
    let n = polytope.variables;
    if n == 0 {
        return Ok(holds(polytope, &[]).then(Vec::new));
    }
    let Some(mut simplex) = Simplex::of(polytope, budget)? else { return Ok(None) };
    let last = row::unit(n + 1, n - 1);
    let high = simplex.maximum(&last, budget)?.expect("the system is bounded");
    let low = -simplex.maximum(&row::negated(&last), budget)?.expect("the system is bounded");
    let mut value = (&low + &high).div_floor(&Int::from(2));
    let mut jump = Int::ONE;
    while low <= value && value <= high {
        let mut slice = polytope.clone();
        slice.equalities.push(last.clone());
        slice.equalities[0][n] = -&value;
        if let Some(point) = slice.sample(budget)? {
            return Ok(Some(point));
        }
        value += &jump;
        jump = -(Int::from(jump.signum()) + jump);
    }
    Ok(None)
}
