//! A block for each point, whose threads share the loops in the point's body: a row sum, or a softmax.
//!
//! All threads run the other ops that only read, and get the same values. The first thread alone runs those that write.
//! Barriers stand on both sides of whatever writes.

use tahr_dialects::arith::{AtomicRmwKind, IntPredicate};
use tahr_ir::{Builder, Ir, Mapping, Op};
use tahr_loops::analysis::{Nest, Overlap};

use super::{
    Grid, Space, WARP, block_size, bounds, guarded, identities, prepare_reordering, reduce_in_block, share_out,
};
use crate::gpu;
use crate::offload::band::{self, Level};
use crate::offload::strides::coalescing;
use crate::offload::{Options, number, select};

/// With fewer points, a thread for each leaves most of a device idle.
const FEW_POINTS: i64 = 1024;
/// Each reduction has shared memory of its own.
const MOST_LOOPS: usize = 16;

pub(super) struct Team {
    /// The loops that the threads share, with how each result is combined.
    loops: Vec<(Level, Vec<AtomicRmwKind>)>,
}

fn writes(ir: &Ir, op: Op) -> bool {
    op.first_lasting_effect(ir).is_some()
}

impl Team {
    pub(super) fn find(
        ir: &Ir,
        space: &Space,
        options: Options,
        is_ruled_out: &dyn Fn(&Ir, Overlap) -> bool,
    ) -> Option<Self> {
        let ops = band::body_ops(ir, space.last());
        let shared = |level: Level| {
            let found = select::parallelism(ir, &Nest::new(ir, level.op), 0, options).ok()?;
            let is_safe = found.overlaps.iter().all(|&overlap| is_ruled_out(ir, overlap));
            is_safe.then(|| (level, found.reductions.iter().map(|reduction| reduction.kind).collect()))
        };
        let loops = ops.iter().filter_map(|&op| Level::of_for(ir, op)).take(MOST_LOOPS);
        let team = Self { loops: loops.filter_map(shared).collect() };
        let points = space.axes.iter().try_fold(1i64, |points, axis| points.checked_mul(axis.count.as_static()?));
        let gains = |(level, _): &(Level, _)| match level.rounds(ir) {
            Some(..WARP) => false,
            rounds => {
                coalescing(ir, level.op, level.counter) > coalescing(ir, level.op, space.fastest())
                    || points.zip(rounds).is_some_and(|(points, rounds)| points < FEW_POINTS && rounds > WARP * points)
            }
        };
        let fits = |&op: &Op| team.shared(op).is_some() || op.results(ir).is_empty() || !writes(ir, op);
        (team.loops.iter().any(gains) && ops.iter().all(fits)).then_some(team)
    }

    fn shared(&self, op: Op) -> Option<&(Level, Vec<AtomicRmwKind>)> {
        self.loops.iter().find(|shared| shared.0.op == op)
    }

    pub(super) fn emit(&self, b: &mut Builder, space: &Space, options: Options) -> String {
        let longest = self.loops.iter().try_fold(0, |longest, shared| Some(shared.0.rounds(b)?.max(longest)));
        let (threads, count) = (block_size(longest), space.count(b));
        self.loops.iter().for_each(|shared| prepare_reordering(b, shared.0.op));
        let grid = Grid::new(b, count, options.most_blocks, threads);
        share_out(&mut grid.inside(b), [grid.block.into(), grid.blocks, count], &[], |b, number, _| {
            let point = &mut space.point(b, number);
            let tests = space.tests(b, point);
            let is_iteration = number::all(b, tests);
            guarded(b, is_iteration, &[], |b| {
                self.point(b, space, &grid, threads, point);
                Vec::new()
            })
        });
        let reduces = self.loops.iter().any(|shared| !shared.1.is_empty());
        format!("a block for each iteration{}", if reduces { ", which reduces by shuffles" } else { "" })
    }

    fn point(&self, b: &mut Builder, space: &Space, grid: &Grid, threads: i64, point: &mut Mapping) {
        let (mut has_read, mut has_written) = (false, false);
        for op in space.ops(b) {
            let (reads, writes) = (!op.has_no_effects(b), writes(b, op));
            if (has_written && reads) || (has_read && writes) {
                gpu::Barrier::build(b);
                (has_read, has_written) = (false, false);
            }
            (has_read, has_written) = (has_read || reads, has_written || writes);
            if let Some((level, kinds)) = self.shared(op) {
                share_loop(b, level, kinds, grid, threads, point);
            } else {
                let is_first = writes.then(|| number::compare(b, grid.thread, IntPredicate::Eq, 0));
                guarded(b, is_first, &[], |b| {
                    b.copy(op, point);
                    Vec::new()
                });
            }
        }
    }
}

fn share_loop(b: &mut Builder, level: &Level, kinds: &[AtomicRmwKind], grid: &Grid, threads: i64, point: &mut Mapping) {
    let (op, results) = (level.op, level.op.results(b).to_vec());
    let [lower, upper, step] = bounds(b, level, op, point);
    let (count, identities) = (number::rounds(b, lower, upper, step), identities(b, kinds, &results));
    let partials = share_out(b, [grid.thread.into(), threads.into(), count], &identities, |b, round, partials| {
        let distance = number::mul(b, round, step);
        point.insert(level.counter, number::add(b, lower, distance).materialize(b));
        point.insert_all(band::carried(b, op), partials);
        band::body_ops(b, op).into_iter().for_each(|inner| _ = b.copy(inner, point));
        band::yielded(b, op).iter().map(|&value| point.lookup(value)).collect()
    });
    for (position, (&kind, partial)) in kinds.iter().zip(partials).enumerate() {
        let (init, total) = (point.lookup(band::inits(b, op)[position]), reduce_in_block(b, kind, partial));
        point.insert(results[position], kind.combine(b, init, total));
    }
}
