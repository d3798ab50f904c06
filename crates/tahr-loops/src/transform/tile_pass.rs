//! Choosing which loops to tile, and by how much.

use rustc_hash::{FxHashMap, FxHashSet};
use tahr_dialects::affine::{For, Load, Store};
use tahr_ir::{InsertPoint, Ir, Op, Result};
use tahr_rewrite::{Job, OptionDef, PassDef};

use super::inputs::{Inputs, mentions};
use super::nests::{body_ops, holds_loops, loops_from_inside, nests_to_reorder, outermost_loops};
use super::{distribute, limit_in, listed, number_in, numbers_in, perfect_band, report, tile, tile_and_separate};
use crate::analysis::{Dependence, Nest, version};

/// Tiles nests of affine loops.
pub static AFFINE_LOOP_TILE: PassDef =
    PassDef::new("affine-loop-tile", "Tiles nests of affine loops", run).on_functions().options(&[
        OptionDef::integer("tile-size", "0", "The number of rounds of each loop in a tile"),
        OptionDef::text("tile-sizes", "", "A size for each loop from the outermost, with commas between them"),
        OptionDef::integer("cache-size", "512", "Without sizes, the KiB that the data of a tile must fit"),
        OptionDef::flag("separate", false, "Gives whole tiles loops of their own"),
    ]);

/// For the loops that `tile-sizes` leaves out.
const SPARE_SIZE: i64 = 4;

fn run(job: &mut Job) -> Result {
    let (size, cache) = (number_in(job, "tile-size", 0)?, limit_in(job, "cache-size")? * 1024);
    let given = if size == 0 { numbers_in(job, "tile-sizes", 1)? } else { Vec::new() };
    let tile = if job.flag("separate") { tile_and_separate } else { tile };
    // Each loop with its depth, and the fewest loops that are worth tiling there.
    let mut pending: Vec<_> = nests_to_reorder(job.ir, job.root).into_iter().rev().map(|op| (op, 0, 1)).collect();
    while let Some((root, depth, fewest)) = pending.pop() {
        let (band, location) = (perfect_band(job.ir, root), root.location(job.ir));
        let is_imperfect = holds_loops(job.ir, band[band.len() - 1]);
        if is_imperfect && (band.len() == 1 || given.len() > depth + band.len()) {
            if sink_loads(job.ir, band[band.len() - 1]).is_some() && perfect_band(job.ir, root).len() > band.len() {
                pending.push((root, depth, fewest));
                continue;
            }
            let pieces = distribute(job.ir, &band);
            if let Some(pieces) = report(job, location, "distributed", " for tiling", pieces) {
                pending.extend(pieces.loops.into_iter().rev().map(|piece| (piece, depth, 2)));
                continue;
            }
        }
        let spare = match size {
            0 if given.is_empty() => size_for_cache(job.ir, &band, cache),
            0 => SPARE_SIZE,
            _ => size,
        };
        let sizes: Vec<_> = (depth..depth + band.len()).map(|at| given.get(at).copied().unwrap_or(spare)).collect();
        // Cutting one loop into strips changes no order, so it is done only where there is nothing better.
        let is_band = |op: &For| perfect_band(job.ir, *op).len() > 1;
        let fewest = if loops_from_inside(job.ir, *root).iter().any(is_band) { 2 } else { fewest };
        let (mut count, mut is_tiled) = (band.len(), false);
        while count >= fewest && !is_tiled {
            let (outcome, how) = (tile(job.ir, &band[..count], &sizes[..count]), listed(&sizes[..count], " x "));
            let dependence = outcome.as_ref().err().and_then(|why| why.dependence.as_ref());
            let backward =
                dependence.and_then(|own| own.distances.iter().position(|distance| distance.may_be_negative()));
            if outcome.is_ok() || count == band.len() {
                is_tiled = report(job, location, "tiled", &format!(" by {how}"), outcome).is_some();
            }
            count = backward.unwrap_or(count).min(count - 1);
        }
        if !is_tiled {
            pending.extend(outermost_loops(job.ir, *root).into_iter().rev().map(|inner| (inner, depth + 1, 2)));
        }
    }
    Ok(())
}

/// Moves the loads that stand between `outer` and its only inner loop into that, if it does not change what they read.
fn sink_loads(ir: &mut Ir, outer: For) -> Option<()> {
    let mut between = body_ops(ir, outer.body(ir));
    let inner = between.pop()?.cast::<For>(ir).filter(|inner| outer.yielded(ir) == inner.results(ir))?;
    between.iter().all(|op| op.is::<Load>(ir) || (op.regions(ir).is_empty() && op.has_no_effects(ir))).then_some(())?;
    let mut sunk = FxHashSet::default();
    let is_loaded =
        |sunk: &FxHashSet<Op>, op: Op| op.operands(ir).iter().any(|x| x.op(ir).is_some_and(|op| sunk.contains(&op)));
    between.retain(|&op| (op.is::<Load>(ir) || is_loaded(&sunk, op)) && sunk.insert(op));
    (!sunk.is_empty() && !is_loaded(&sunk, *inner)).then_some(())?;
    let nest = Nest::new(ir, outer);
    let is_overtaken = |own: &Dependence| own.carrier.is_none() && sunk.contains(&nest.accesses()[own.source].op);
    let overlaps = nest.check(ir, is_overtaken).ok()?;
    version(ir, &[*outer], &overlaps).ok()?;
    let start = InsertPoint::start(ir, inner.body(ir));
    between.into_iter().for_each(|op| ir.insert(op, start));
    Some(())
}

/// The greatest power of two for which a tile touches at most `cache` bytes, if each memref takes a box with a side for
/// each counter in its subscripts.
fn size_for_cache(ir: &Ir, band: &[For], cache: i64) -> i64 {
    const SIZES: [i64; 8] = [256, 128, 64, 32, 16, 8, 4, 2];
    let (mut inputs, mut sides) = (Inputs::default(), FxHashMap::default());
    let counters: Vec<_> = band.iter().map(|op| inputs.dim(op.induction_variable(ir))).collect();
    for access in band[0].walk(ir).filter(|op| op.is::<Load>(ir) || op.is::<Store>(ir)) {
        if let Some((memref, subscripts)) = inputs.place(ir, access) {
            let moves = |subscript: &&_| counters.iter().any(|&counter| mentions(**subscript, counter));
            let most: &mut u32 = sides.entry(memref).or_default();
            *most = (*most).max(subscripts.iter().filter(moves).count() as u32);
        }
    }
    let fits = |size: &i64| {
        let bytes = sides.iter().map(|(memref, &sides)| {
            let element = i64::from(memref.ty(ir).scalar().width().unwrap_or(64).div_ceil(8));
            size.saturating_pow(sides).saturating_mul(element)
        });
        bytes.fold(0, i64::saturating_add) <= cache
    };
    SIZES.into_iter().find(fits).unwrap_or(1)
}
