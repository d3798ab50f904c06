//! Assigning nests of `scf.parallel` to blocks and threads.

use tahr_dialects::scf::Parallel;
use tahr_ir::{Attr, Ir, Op, Step, Walk};
use tahr_rewrite::{OptionDef, PassDef};

use crate::gpu::{Launch, LoopDimMap, Processor};

/// The attribute of an `scf.parallel` that has a `#gpu.loop_dim_map` for each dimension.
pub(super) const MAPPING: &str = "mapping";

const LEVELS: [[Processor; 3]; 2] = [
    [Processor::BlockX, Processor::BlockY, Processor::BlockZ],
    [Processor::ThreadX, Processor::ThreadY, Processor::ThreadZ],
];

pub(crate) static PASS: PassDef =
    PassDef::new("gpu-map-parallel-loops", "Assigns outer parallel loops to blocks, and the next to threads", |job| {
        let is_reversed = job.text("mapping-policy") == "innermost-first";
        let mut pending: Vec<_> = outermost_loops(job.root, job.ir).into_iter().map(|op| (op, 0)).collect();
        while let Some((op, depth)) = pending.pop() {
            if op.attr(job.ir, MAPPING).is_none() {
                let mapping = mapping(op.step(job.ir).len(), depth, is_reversed);
                job.ir.set_attr(op, MAPPING, Some(mapping));
                pending.extend(op.body(job.ir).ops(job.ir).filter_map(|inner| Some((inner.cast(job.ir)?, depth + 1))));
            }
        }
        Ok(())
    })
    .on_functions()
    .options(&[OptionDef::choice(
        "mapping-policy",
        &["outermost-first", "innermost-first"],
        "Which of a loop's first three dimensions gets the x axis",
    )]);

/// The host's parallel loops that stand in no other.
pub(super) fn outermost_loops(root: Op, ir: &Ir) -> Vec<Parallel> {
    let (mut walk, mut found) = (Walk::new(root), Vec::new());
    while let Some(step) = walk.next(ir) {
        let Step::Enter(op) = step else { continue };
        found.extend(op.cast::<Parallel>(ir));
        if op.is::<Parallel>(ir)
            || op.is::<Launch>(ir)
            || op.is::<crate::gpu::Module>(ir)
            || op.is::<crate::gpu::Func>(ir)
        {
            walk.skip_children();
        }
    }
    found
}

fn mapping(rank: usize, depth: usize, is_reversed: bool) -> Attr {
    let mut axes = LEVELS.get(depth).map_or(Vec::new(), |axes| axes[..rank.min(3)].to_vec());
    if is_reversed {
        axes.reverse();
    }
    axes.resize(rank, Processor::Sequential);
    Attr::array(axes.into_iter().map(|processor| Attr::custom(LoopDimMap::new(processor))))
}
