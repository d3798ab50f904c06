//! A thread for each point. If the loops reduce, each block leaves a partial result, and the host combines those.

use tahr_dialects::arith::{AtomicRmwKind, IntPredicate};
use tahr_dialects::memref;
use tahr_dialects::mixed::Mixed;
use tahr_ir::{Builder, Type, Value};

use super::{Grid, Space, block_size, guarded, identities, prepare_reordering, reduce_in_block, repeat, share_out};
use crate::offload::{Options, band, number};

/// Enough to fill a device, and few enough for the host.
const MOST_PARTIAL_RESULTS: i64 = 1024;

/// Gives the words for a remark, and the results of the nest.
pub(super) fn emit(b: &mut Builder, space: &Space, kinds: &[AtomicRmwKind], options: Options) -> (String, Vec<Value>) {
    let (root, count) = (space.root(), space.count(b));
    let (threads, results) = (block_size(count.constant(b)), root.results(b).to_vec());
    let mut blocks = number::ceil_div(b, count, threads);
    if !kinds.is_empty() {
        prepare_reordering(b, root);
        blocks = number::min(b, blocks, MOST_PARTIAL_RESULTS.min(options.most_blocks));
        blocks = number::max(b, blocks, 1);
    }
    let buffer = |b: &mut Builder, result: &Value| {
        let ty = Type::memref(&[blocks.or_dynamic()], result.ty(b));
        memref::Alloc::emit(b, ty, blocks.as_value().as_slice(), &[])
    };
    let buffers: Vec<_> = results.iter().map(|result| buffer(b, result)).collect();
    let grid = Grid::new(b, blocks, options.most_blocks, threads);
    {
        let b = &mut grid.inside(b);
        let (start, workers) = (number::mul(b, grid.block, threads), number::mul(b, grid.blocks, threads));
        let (own, identities) = (number::add(b, start, grid.thread), identities(b, kinds, &results));
        let partials = share_out(b, [own, workers, count], &identities, |b, number, partials| {
            let point = &mut space.point(b, number);
            let tests = space.tests(b, point);
            let is_iteration = number::all(b, tests);
            guarded(b, is_iteration, partials, |b| {
                space.levels.iter().for_each(|level| point.insert_all(band::carried(b, level.op), partials));
                space.ops(b).into_iter().for_each(|op| _ = b.copy(op, point));
                band::yielded(b, space.last()).iter().map(|&value| point.lookup(value)).collect()
            })
        });
        for ((&kind, partial), &buffer) in kinds.iter().zip(partials).zip(&buffers) {
            let (total, is_first) =
                (reduce_in_block(b, kind, partial), number::compare(b, grid.thread, IntPredicate::Eq, 0));
            guarded(b, Some(is_first), &[], |b| {
                memref::Store::build(b, total, buffer, &[grid.block]);
                Vec::new()
            });
        }
    }
    if kinds.is_empty() {
        return ("a thread for each iteration".into(), Vec::new());
    }
    let inits = band::inits(b, root).to_vec();
    let totals = repeat(b, [Mixed::Static(0), grid.blocks, 1.into()], &inits, |b, block, totals| {
        let take_in = |((kind, &total), &buffer): ((&AtomicRmwKind, &Value), &Value)| {
            let partial = memref::Load::emit(b, buffer, &[block]);
            kind.combine(b, total, partial)
        };
        kinds.iter().zip(totals).zip(&buffers).map(take_in).collect()
    });
    buffers.into_iter().for_each(|buffer| _ = memref::Dealloc::build(b, buffer));
    ("a reduction by shuffles in each block".into(), totals)
}
