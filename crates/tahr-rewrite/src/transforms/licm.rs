//! Loop-invariant code motion.
//!
//! One walk does all loops. Each region has a depth, and an op moves straight to the depth of the deepest value that it
//! uses, or as near as the loops around it reach. Only what has no effect and cannot trap moves, so it does not matter
//! whether a loop runs at all.

use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use tahr_ir::interfaces::{Loop, Speculation};
use tahr_ir::{InsertPoint, Ir, Op, Region, Step, Traits, Value, Walk};

use crate::PassDef;

/// Moves the pure ops that give the same in every iteration out of their loops.
pub static LICM: PassDef =
    PassDef::new("loop-invariant-code-motion", "Moves what is the same in each iteration out of loops", |job| {
        hoist_invariants(job.ir, job.root);
        Ok(())
    });

#[derive(Clone, Copy, Default)]
struct Level {
    depth: usize,
    /// The least depth from which only loops lead here.
    floor: usize,
}

/// An op that the walk is inside. Its place on the stack is the depth of the region that holds it.
struct Frame {
    op: Op,
    /// The depths of the values that the ops inside use.
    used_depths: BinaryHeap<usize>,
    /// Whether the ops inside may all run where they would not have.
    is_speculatable: bool,
}

/// Leaves aside the ops inside `op`.
fn is_speculatable_itself(ir: &Ir, op: Op) -> bool {
    op.own_effects(ir).is_some_and(|effects| effects.is_empty())
        && (op.has(ir, Traits::Speculatable) || op.interface::<Speculation>(ir).is_some_and(|safe| (safe.0)(op, ir)))
}

fn hoist_invariants(ir: &mut Ir, root: Op) {
    let mut walk = Walk::new(root);
    let steps: Vec<Step> = std::iter::from_fn(|| walk.next(ir)).collect();
    let mut levels: FxHashMap<Region, Level> = FxHashMap::default();
    let mut frames: Vec<Frame> = Vec::new();
    for step in steps {
        let level_of =
            |region: Option<Region>| region.and_then(|region| levels.get(&region).copied()).unwrap_or_default();
        match step {
            Step::Enter(op) => {
                let (outer, depth) = (level_of(op.parent_region(ir)), frames.len() + 1);
                let repeated = op.interface::<Loop>(ir).filter(|_| op != root).map(|this| (this.regions)(op, ir));
                for region in op.regions(ir) {
                    let repeats = repeated.as_ref().is_some_and(|repeated| repeated.contains(region));
                    levels.insert(*region, Level { depth, floor: if repeats { outer.floor } else { depth } });
                }
                frames.push(Frame { op, used_depths: BinaryHeap::new(), is_speculatable: true });
            }
            Step::Leave(op) => {
                let Some(mut frame) = frames.pop().filter(|_| op != root) else { return };
                let Level { depth, floor } = level_of(op.parent_region(ir));
                while frame.used_depths.peek().is_some_and(|&used| used > depth) {
                    frame.used_depths.pop();
                }
                let depth_of = |value: &Value| level_of(value.block(ir).and_then(|block| block.region(ir))).depth;
                frame.used_depths.extend(op.operands(ir).iter().map(depth_of));
                let is_speculatable =
                    is_speculatable_itself(ir, op) && (frame.is_speculatable || !op.has(ir, Traits::RecursiveEffects));
                let mut target = depth;
                if is_speculatable && !op.has(ir, Traits::Terminator) {
                    target = frame.used_depths.peek().map_or(floor, |&used| used.max(floor));
                }
                if target < depth {
                    ir.insert(op, InsertPoint::Before(frames[target].op));
                }
                let parent = &mut frames[target - 1];
                parent.is_speculatable &= is_speculatable;
                if parent.used_depths.len() < frame.used_depths.len() {
                    std::mem::swap(&mut parent.used_depths, &mut frame.used_depths);
                }
                parent.used_depths.extend(frame.used_depths);
            }
        }
    }
}
