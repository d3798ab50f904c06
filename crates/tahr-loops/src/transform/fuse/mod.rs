//! Fusion: loops that work on the same memrefs become one, and the buffers between them shrink or go.
//!
//! There are two ways. Loops that walk their data alike are [merged](merge), level by level from the outside, each as
//! many rounds behind the others as the dependences need. A loop that only fills a buffer which the next reads in
//! another order is [recomputed](recompute) at the reads instead.

mod footprint;
mod merge;
mod recompute;
mod temporary;

use footprint::Footprint;
use merge::Group;
use rustc_hash::FxHashMap;
use tahr_dialects::affine::For;
use tahr_ir::{Attr, Block, InsertPoint, Ir, Location, Op, Result, Type, Value, ensure};
use tahr_rewrite::{Job, OptionDef, PassDef};
use temporary::Temporary;

use super::{Declinable, Transformed, limit_in, number_in, verdict};
use crate::analysis::{Obstacle, Overlap, Versioner, is_fallback};

/// Fuses affine loops that work on the same memrefs.
pub static AFFINE_LOOP_FUSION: PassDef =
    PassDef::new("affine-loop-fusion", "Fuses affine loops that work on the same memrefs", run).on_functions().options(
        &[
            OptionDef::choice("mode", &["greedy", "producer", "sibling"], "Both kinds, writers with users, or readers"),
            OptionDef::text("compute-tolerance", "0.3", "The share by which recomputing a buffer may add to the work"),
            OptionDef::flag("maximal", false, "Recomputes a buffer whatever that costs"),
            OptionDef::integer("fast-mem-space", "0", "The memory space for small shrunken buffers"),
            OptionDef::integer("local-buf-threshold", "0", "The KiB up to which a shrunken buffer is small"),
        ],
    );

/// How many ops after a loop are searched for others to fuse with it, and how many of those are tried.
const WINDOW: usize = 96;
const MOST_ATTEMPTS: usize = 12;

fn run(job: &mut Job) -> Result {
    let tolerance = job.text("compute-tolerance").parse().ok().filter(|share: &f64| *share >= 0.0);
    ensure!(tolerance.is_some(), job.root, job.ir, "cannot be fused: compute-tolerance must be a number from 0 up");
    let space = Attr::integer(Type::i64(), number_in(job, "fast-mem-space", 0)?);
    let mut fuser = Fuser {
        joins_producers: job.text("mode") != "sibling",
        joins_siblings: job.text("mode") != "producer",
        tolerance: tolerance.filter(|_| !job.flag("maximal")).unwrap_or(f64::INFINITY),
        fast_memory: Some((space, limit_in(job, "local-buf-threshold")? * 1024)),
        ..Fuser::default()
    };
    fuser.fuse_inside(job.ir, job.root);
    fuser.remarks.into_iter().for_each(|(location, words)| job.remark(location, words));
    Ok(())
}

/// Fuses loops that follow one another directly, and then the loops inside them that share a memref. A buffer that
/// only they use shrinks to what one round needs, or goes. The result has the fused loop; rounds that not all of the
/// loops have are done before and after it.
///
/// # Errors
/// If a dependence would go backwards even with a loop a few rounds behind, or the steps differ.
pub fn fuse(ir: &mut Ir, loops: &[For]) -> Declinable<Transformed> {
    if loops.len() < 2 || !loops.windows(2).all(|pair| pair[0].next(ir) == Some(*pair[1])) {
        return Err(Obstacle::new("the loops do not follow one another"));
    }
    let mut group = Group::new(ir, loops[0])?;
    loops[1..].iter().try_for_each(|&op| group.add(ir, op))?;
    let mut fuser = Fuser { joins_producers: true, joins_siblings: true, ..Fuser::default() };
    let fused = fuser.merge(ir, group)?;
    fuser.fuse_inside(ir, *fused.loops[0]);
    Ok(fused)
}

#[derive(Default)]
struct Fuser {
    joins_producers: bool,
    joins_siblings: bool,
    tolerance: f64,
    /// A memory space, and the most bytes of a buffer that goes there.
    fast_memory: Option<(Attr, i64)>,
    versioner: Versioner,
    footprints: FxHashMap<Op, Footprint>,
    /// The memrefs that fused loops write.
    written: Vec<Value>,
    remarks: Vec<(Location, String)>,
}

impl Fuser {
    fn fuse_inside(&mut self, ir: &mut Ir, root: Op) {
        let blocks_of =
            |ir: &Ir, op: Op| op.regions(ir).iter().flat_map(|region| region.blocks(ir)).collect::<Vec<_>>();
        let mut pending = blocks_of(ir, root);
        while let Some(block) = pending.pop() {
            self.fuse_in_block(ir, block);
            pending.extend(block.ops(ir).flat_map(|op| blocks_of(ir, op)));
        }
        for memref in std::mem::take(&mut self.written) {
            if let Some(temporary) = Temporary::of(ir, memref) {
                temporary.shrink(ir, self.fast_memory);
            }
        }
    }

    fn fuse_in_block(&mut self, ir: &mut Ir, block: Block) {
        let loops: Vec<For> = block.ops(ir).filter_map(|op| op.cast(ir)).collect();
        if loops.len() < 2 || is_fallback(ir, *loops[0]) {
            return;
        }
        let is_here = |ir: &Ir, op: For| !op.is_erased(ir) && op.block(ir) == Some(block);
        for &op in &loops {
            if self.joins_producers && is_here(ir, op) {
                self.recompute(ir, op);
            }
        }
        for &op in &loops {
            if is_here(ir, op) {
                self.fuse_with_later(ir, op);
            }
        }
        self.footprints.clear();
    }

    fn footprint(&mut self, ir: &Ir, op: Op) -> &Footprint {
        self.footprints.entry(op).or_insert_with(|| Footprint::of(ir, op))
    }

    /// Gathers the loops that can join `first`. Each op between them must be able to move before or behind them all.
    fn fuse_with_later(&mut self, ir: &mut Ir, first: For) {
        let Ok(mut group) = Group::new(ir, first) else { return };
        let (mut members, mut behind) = (self.footprint(ir, *first).clone(), Footprint::default());
        let (mut between, mut moved, mut attempts, mut overlaps) = (Vec::new(), 0, 0, Vec::new());
        let later = std::iter::successors(first.next(ir), |op| op.next(ir)).filter(|op| op.next(ir).is_some());
        for op in later.take(WINDOW) {
            let own = self.footprint(ir, op).clone();
            let is_wanted =
                (self.joins_producers && members.feeds(&own)) || (self.joins_siblings && members.reads_like(&own));
            if let Some(candidate) = op.cast::<For>(ir).filter(|_| is_wanted && attempts < MOST_ATTEMPTS) {
                attempts += 1;
                let outcome = behind
                    .tests_for_overtaking(ir, &own, *first)
                    .and_then(|tests| group.add(ir, candidate).map(|()| overlaps.extend(tests)));
                let Err(why) = outcome else {
                    members.add(&own);
                    moved = between.len();
                    continue;
                };
                self.remarks.push((op.location(ir), verdict("fused", "", &Err(why))));
            }
            let is_early = members.check_overtaking(ir, &own).is_ok() && behind.check_overtaking(ir, &own).is_ok();
            if !is_early {
                behind.add(&own);
            }
            between.push((op, is_early));
        }
        let loops = group.loops();
        let [_, .., last] = loops[..] else { return };
        let (early, mut late): (Vec<(Op, bool)>, Vec<_>) = between[..moved].iter().partition(|pair| pair.1);
        early.into_iter().for_each(|(op, _)| ir.insert(op, InsertPoint::Before(*first)));
        let locations: Vec<_> = loops[1..].iter().map(|op| op.location(ir)).collect();
        // The copy for memrefs that overlap must have the ops that stay behind in their old places.
        let all: Vec<_> = std::iter::successors(Some(*first), |&op| op.next(ir).filter(|_| op != *last)).collect();
        let tests = Overlap::sorted([overlaps.clone(), group.overlaps()].concat());
        let outcome = self.version(ir, &all, if overlaps.is_empty() { &[] } else { &tests }).and_then(|()| {
            let after = InsertPoint::after(ir, *last);
            // A temporary that has moved into the branches took its `memref.dealloc` and `memref.dim` along.
            late.retain(|(op, _)| !op.is_erased(ir));
            late.into_iter().for_each(|(op, _)| ir.insert(op, after));
            self.merge(ir, group).map(|fused| Transformed::new(fused.loops, tests.len()))
        });
        let words = verdict("fused", " with an earlier one", &outcome);
        self.remarks.extend(locations.into_iter().map(|location| (location, words.clone())));
    }

    fn merge(&mut self, ir: &mut Ir, group: Group) -> Declinable<Transformed> {
        let (ops, overlaps) = (group.loops().iter().map(|op| **op).collect::<Vec<_>>(), group.overlaps());
        self.version(ir, &ops, &overlaps)?;
        let fused = group.merge(ir);
        self.written.extend(temporary::stored_by(ir, *fused));
        Ok(Transformed::new(vec![fused], overlaps.len()))
    }

    /// Keeps `ops` behind a run-time test, and gives each of the two copies its own temporaries.
    fn version(&mut self, ir: &mut Ir, ops: &[Op], overlaps: &[Overlap]) -> Declinable<()> {
        // The ops are about to be replaced, and with them what others use.
        self.footprints.clear();
        let parent = ops[0].parent(ir);
        self.versioner.version(ir, ops, overlaps)?;
        if let Some(choice) = ops[0].parent(ir).filter(|&choice| Some(choice) != parent) {
            for memref in temporary::stored_by(ir, choice) {
                Temporary::of(ir, memref).into_iter().for_each(|temporary| temporary.move_into_branches(ir, choice));
            }
        }
        Ok(())
    }
}
