//! Tiling: loops that step from tile to tile, around loops over the points of one tile.
//!
//! Where a loop's bounds depend on outer counters, its tiles cover all values that it takes in the outer tile, and the
//! loop over the points keeps the old bounds beside those of the tile.

use tahr_dialects::affine::For;
use tahr_ir::AffineBinary::{Add, CeilDiv, FloorDiv, Mod, Mul};
use tahr_ir::{AffineExpr, AffineKind, Builder, Ir, Mapping};

use super::band::{Band, Plan};
use super::groups::choose;
use super::inputs::{Inputs, mentions, replaced};
use super::legality::allow_reordering;
use super::range::{End, Range};
use super::{Declinable, Transformed, check_factor};
use crate::analysis::Obstacle;

/// A counter with the first and the last value that it may have in a tile.
struct Extent {
    counter: AffineExpr,
    first: AffineExpr,
    last: AffineExpr,
}

/// A bound on the values that `expr` has in a tile.
fn extreme(expr: AffineExpr, end: End, extents: &[Extent]) -> Option<AffineExpr> {
    if let Some(extent) = extents.iter().find(|extent| extent.counter == expr) {
        return Some(if end == End::Least { extent.first } else { extent.last });
    }
    if !extents.iter().any(|extent| mentions(expr, extent.counter)) {
        return Some(expr);
    }
    let AffineKind::Binary(operator, lhs, rhs) = *expr.kind() else { return None };
    Some(match (operator, rhs.as_constant()) {
        (Add, _) => extreme(lhs, end, extents)? + extreme(rhs, end, extents)?,
        (Mul, Some(factor)) => extreme(lhs, if factor < 0 { end.opposite() } else { end }, extents)? * factor,
        (FloorDiv | CeilDiv, Some(1..)) => AffineExpr::binary(operator, extreme(lhs, end, extents)?, rhs),
        (Mod, Some(modulus @ 1..)) => (if end == End::Least { 0 } else { modulus - 1 }).into(),
        _ => return None,
    })
}

#[derive(Default)]
struct Tiling {
    plan: Plan,
    /// The ranges of the points of a whole tile.
    whole: Vec<Range>,
    /// What is not negative for a whole tile; `None` if whole tiles have no ranges of their own.
    conditions: Option<Vec<AffineExpr>>,
}

fn plan(inputs: &mut Inputs, loops: &[(AffineExpr, Range)], sizes: &[i64]) -> Declinable<Tiling> {
    let mut tiling = Tiling { conditions: Some(Vec::new()), ..Tiling::default() };
    let (mut extents, mut points, mut renamed) = (Vec::<Extent>::new(), Vec::new(), Vec::new());
    for ((counter, range), &size) in loops.iter().zip(sizes) {
        check_factor(size)?;
        check_factor(size * range.step)?;
        let (tile, point, width) = (inputs.planned(), inputs.planned(), size * range.step);
        let extremes = |bounds: &[AffineExpr], end| {
            let all: Option<Vec<_>> = bounds.iter().map(|&bound| extreme(bound, end, &extents)).collect();
            all.ok_or_else(|| Obstacle::new("a bound multiplies or divides a counter by a symbol"))
        };
        let (lower, upper) = (extremes(&range.lower, End::Least)?, extremes(&range.upper, End::Greatest)?);
        let has_fixed_start = lower == range.lower;
        let is_on_grid = has_fixed_start || range.step == 1;
        let last = tile + (width - if is_on_grid { range.step } else { 1 });

        let own = range.map(|bound| replaced(bound, &renamed));
        let starts = match own.first() {
            _ if has_fixed_start => vec![tile],
            _ if is_on_grid => [&[tile][..], &own.lower].concat(),
            Some(first) => vec![tile + (first - tile) % range.step, first],
            None => return Err(Obstacle::new("a loop with a step starts at a maximum that depends on a counter")),
        };
        let divides = has_fixed_start && upper == range.upper && range.counts().iter().all(|n| n.is_multiple_of(size));
        let ends = [&[tile + width][..], if divides { &[] } else { &own.upper }].concat();
        points.push((point, Range::new(starts, ends, range.step)));

        tiling.conditions = tiling.conditions.filter(|_| is_on_grid);
        if let Some(conditions) = tiling.conditions.as_mut().filter(|_| !divides) {
            let starts = extremes(if has_fixed_start { &[] } else { &range.lower }, End::Greatest)?;
            conditions.extend(starts.into_iter().map(|start| tile - start));
            conditions.extend(extremes(&range.upper, End::Least)?.into_iter().map(|end| end - last - 1));
        }
        tiling.whole.push(Range::new(vec![tile], vec![tile + width], range.step));
        tiling.plan.loops.push((tile, Range::new(lower, upper, width)));
        tiling.plan.old_counters.push(point);
        extents.push(Extent { counter: *counter, first: tile, last });
        renamed.push((*counter, point));
    }
    tiling.plan.loops.append(&mut points);
    Ok(tiling)
}

fn tile_band(ir: &mut Ir, loops: &[For], sizes: &[i64], separates: bool) -> Declinable<Transformed> {
    let (band, depth, inputs) = (Band::new(ir, loops)?, loops.len(), &mut Inputs::default());
    if sizes.len() != depth {
        return Err(Obstacle::new(format!("there are {} sizes for {depth} loops", sizes.len())));
    }
    let ranges = band.ranges(ir, inputs)?;
    let tiling = plan(inputs, &ranges, sizes)?;
    let tests = match depth {
        1 => 0,
        _ => allow_reordering(ir, &band, |_, dependence| {
            dependence.distances.iter().take(depth).any(|distance| distance.may_be_negative())
        })?,
    };
    let mut loops = band.rebuild(ir, inputs, &tiling.plan);
    if let Some(conditions) = tiling.conditions.filter(|conditions| separates && !conditions.is_empty()) {
        let points = loops.split_off(depth);
        let (b, like) = (&mut Builder::before(ir, points[0]), points[0]);
        let (results, mut whole) = (like.results(b).to_vec(), Mapping::default());
        let copy = |b: &mut Builder, mapping: &mut Mapping| b.copy(*like, mapping).results(b).to_vec();
        let partial = |b: &mut Builder| copy(b, &mut Mapping::default());
        let results = choose(b, inputs, &conditions, &results, |b| copy(b, &mut whole), partial);
        for (old, range) in points.iter().zip(&tiling.whole) {
            let new = whole.lookup(old.induction_variable(b)).block(b).and_then(|body| body.parent(b)?.cast(b));
            loops.extend(new.inspect(|&new| range.assign(b, inputs, new)));
        }
        b.replace(like, &results);
    }
    Ok(Transformed::new(loops, tests))
}

/// Tiles a [`perfect_band`](super::perfect_band), with `sizes` rounds of each loop in a tile. The result has the loops
/// over the tiles, and then those over the points.
///
/// # Errors
/// If a dependence goes backwards in one of the loops, or a carried value is no reduction whose order is free.
pub fn tile(ir: &mut Ir, loops: &[For], sizes: &[i64]) -> Declinable<Transformed> {
    tile_band(ir, loops, sizes, false)
}

/// Does what [`tile`] does, but gives whole tiles loops of their own with constant numbers of rounds. Those are the
/// loops over points that the result has.
///
/// # Errors
/// As for [`tile`].
pub fn tile_and_separate(ir: &mut Ir, loops: &[For], sizes: &[i64]) -> Declinable<Transformed> {
    tile_band(ir, loops, sizes, true)
}
