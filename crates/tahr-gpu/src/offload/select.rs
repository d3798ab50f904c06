//! Finding the nests that become kernels, and bringing their parallel loops to the outside.

use tahr_dialects::affine;
use tahr_dialects::arith::AtomicRmwKind;
use tahr_ir::interfaces::Loop;
use tahr_ir::{Ir, Op};
use tahr_loops::analysis::{Distance, Nest, Overlap, Parallelism, is_fallback, outermost_loops};
use tahr_loops::transform::{distribute, interchange, perfect_band};
use tahr_rewrite::Job;

use super::band::{self, Level};
use super::{DEEPEST_LAUNCH, Options, exchange, kernel, roots, scalars, support};

/// How many loops may stay on the host around a launch. Each costs an analysis of all that is in it.
const MOST_HOST_LOOPS: usize = 6;
/// How often the loops that come from one are rearranged again.
const MOST_REARRANGEMENTS: usize = 6;

/// A nest whose outer loops are parallel.
pub(super) struct Chosen {
    pub(super) root: Op,
    /// How many levels of its band the threads share.
    pub(super) depth: usize,
    /// The memrefs that must not overlap.
    pub(super) overlaps: Vec<Overlap>,
    /// How each result of the root is combined.
    pub(super) reductions: Vec<AtomicRmwKind>,
}

#[derive(Clone, Copy)]
struct Pending {
    op: Op,
    regions_around: usize,
    loops_around: usize,
    rearrangements: usize,
}

/// The nests of `function` to offload, in order. Each loop that stays around or beside them gets a remark.
pub(super) fn nests(job: &mut Job, function: Op, options: Options) -> Vec<Chosen> {
    let (mut pending, mut chosen) = (Vec::new(), Vec::new());
    let enter = |pending: &mut Vec<Pending>, ir: &Ir, outer: Pending| {
        let inner = outer.op.regions(ir).iter().flat_map(|region| region.ops(ir));
        let inner: Vec<_> = inner.filter(|op| !op.regions(ir).is_empty()).collect();
        let regions_around = outer.regions_around + 1;
        pending.extend(inner.into_iter().rev().map(|op| Pending { op, regions_around, ..outer }));
    };
    enter(&mut pending, job.ir, Pending { op: function, regions_around: 0, loops_around: 0, rearrangements: 0 });
    while let Some(mut next) = pending.pop() {
        let (location, ir) = (next.op.location(job.ir), &mut *job.ir);
        if is_fallback(ir, next.op) {
            continue;
        }
        // Tests for overlaps add a region or two.
        if next.regions_around + 4 > DEEPEST_LAUNCH || next.loops_around > MOST_HOST_LOOPS {
            if !outermost_loops(ir, next.op).is_empty() {
                job.remark(location, "loop not offloaded: it lies too deep");
            }
            continue;
        }
        let is_allowed = !options.only_marked || super::marked_around(ir, next.op).is_some();
        if is_allowed && next.op.interface::<Loop>(ir).is_some() {
            let verdict = match support::check(ir, next.op) {
                Ok(()) if Level::of(ir, next.op).is_some() => {
                    if let Some(loops) = Some(next.op)
                        .filter(|_| next.rearrangements < MOST_REARRANGEMENTS)
                        .and_then(|op| rearrange(ir, op, options))
                    {
                        let rearrangements = next.rearrangements + 1;
                        pending.extend(loops.into_iter().rev().map(|op| Pending { op, rearrangements, ..next }));
                        continue;
                    }
                    choose(ir, next.op, options)
                }
                Ok(()) => Err(format!("threads cannot share this kind of '{}'", next.op.name(ir))),
                Err(why) => Err(why),
            };
            match verdict {
                Ok(nest) => {
                    chosen.push(nest);
                    continue;
                }
                Err(why) => job.remark(location, format_args!("loop not offloaded: {why}")),
            }
            next.loops_around += 1;
        }
        if support::is_sequential(job.ir, next.op) {
            enter(&mut pending, job.ir, next);
        }
    }
    // A node's share of the work was sized for its GPU.
    if options.only_marked { chosen } else { exchange::drop_costly(job, chosen) }
}

/// What it takes for threads to share the loop at `position` in `nest`, while those around it stand still.
pub(super) fn parallelism(ir: &Ir, nest: &Nest, position: usize, options: Options) -> Result<Parallelism, String> {
    use AtomicRmwKind::{AddF, MaxNumF, MinNumF, MulF};
    if position >= nest.loops().len() {
        return Err("the analysis cannot follow it".into());
    }
    let found = nest.parallelism(ir, position)?;
    let needs_flags =
        found.reductions.iter().any(|reduction| matches!(reduction.kind, AddF | MulF | MaxNumF | MinNumF));
    if options.keeps_bits && needs_flags {
        return Err("its float reduction must keep its order".into());
    }
    Ok(found)
}

/// Splits or reorders the loops from `root` inward, if threads can then share more of them. Gives the new roots.
fn rearrange(ir: &mut Ir, root: Op, options: Options) -> Option<Vec<Op>> {
    std::iter::successors(Some(root), |&outer| scalars::sink_loads(ir, outer)).take(MOST_HOST_LOOPS).for_each(drop);
    let Some(first) = root.cast::<affine::For>(ir).filter(|_| root.results(ir).is_empty()) else {
        return promoted(ir, root, options);
    };
    let (loops, nest) = (perfect_band(ir, first), Nest::new(ir, root));
    if nest.loops().len() < loops.len() {
        return None;
    }
    let is_parallel =
        |position: usize| nest.loops()[position].carried.is_empty() && nest.parallelism(ir, position).is_ok();
    let leading = (0..loops.len()).take_while(|&position| is_parallel(position)).count();
    let has_parallel_inside = (loops.len()..nest.loops().len()).take(16).any(is_parallel);
    let is_free = |&depth: &usize| {
        let moves = |distances: &[Distance]| distances.get(depth) != Some(&Distance::ZERO);
        depth < leading || nest.check(ir, |dependence| moves(&dependence.distances)).is_ok()
    };
    let (free, bound): (Vec<_>, Vec<_>) = (0..loops.len()).partition(is_free);
    if has_parallel_inside && let Ok(parts) = distribute(ir, &loops) {
        return Some(parts.loops.iter().map(|part| **part).collect());
    }
    if free.len() > leading {
        return interchange(ir, &loops, &[free, bound].concat()).ok().map(|reordered| vec![*reordered.loops[0]]);
    }
    (leading == 0).then(|| promoted(ir, root, options)).flatten()
}

/// Turns a reduction into an element of memory into one of carried values, if its order is free.
fn promoted(ir: &mut Ir, root: Op, options: Options) -> Option<Vec<Op>> {
    let nest = Nest::new(ir, root);
    let dependence = nest.loops().first().and_then(|_| nest.parallelism(ir, 0).err())?.dependence?;
    dependence
        .reduction
        .filter(|reduction| reduction.may_reorder() && !(options.keeps_bits && reduction.kind.is_float()))?;
    let mut loops: Vec<_> = band::band(ir, root).iter().map(|level| level.op).collect();
    loops.dedup();
    let new = loops.into_iter().rev().map(|op| scalars::promote(ir, op, &|_, _| false)).last()?;
    (new != root).then(|| vec![new])
}

fn choose(ir: &Ir, root: Op, options: Options) -> Result<Chosen, String> {
    let (levels, nest) = (band::band(ir, root), Nest::new(ir, root));
    let mut chosen = Chosen { root, depth: 0, overlaps: Vec::new(), reductions: Vec::new() };
    for (position, level) in levels.iter().enumerate() {
        let found = match level.is_declared_parallel(ir) {
            true => Ok(Parallelism::default()),
            false => parallelism(ir, &nest, position, options),
        };
        let mut own = levels.iter().filter(|other| other.op == level.op);
        let is_bounded = own.all(|level| kernel::can_enclose(ir, &levels[..position], level, root));
        match found {
            Ok(found) if is_bounded => {
                chosen.overlaps.extend(found.overlaps);
                chosen.reductions = found.reductions.iter().map(|reduction| reduction.kind).collect();
                chosen.depth += 1;
            }
            Err(why) if position == 0 => return Err(why),
            _ => break,
        }
    }
    if chosen.depth == 0 {
        return Err("its bounds are too intricate".into());
    }
    for (first, second) in roots::conflicts(ir, &roots::touched(ir, root)) {
        chosen.overlaps.push(Overlap::new(ir, first, second).ok_or("its memrefs may overlap, and no test can tell")?);
    }
    chosen.overlaps.sort_unstable();
    chosen.overlaps.dedup();
    Ok(chosen)
}
