//! Declining the nests that would cost more in copies than they do work.
//!
//! If each round of a host loop uses a buffer on both sides, and one side writes it, each round copies all of it. Only
//! a nest with more loops than the buffer has dimensions is worth that.

use rustc_hash::{FxHashMap, FxHashSet};
use tahr_ir::interfaces::Loop;
use tahr_ir::{Ir, Op, Step, Value, Walk};
use tahr_loops::analysis::is_fallback;
use tahr_rewrite::Job;

use super::select::Chosen;
use super::support::{is_load, is_store};
use super::{roots, strides};

/// A nest that is declined makes others costly, and this is how often that is followed.
const MOST_ROUNDS: usize = 3;

/// The roots that the host loads or stores in `outer`, each with whether it stores.
fn host_accesses(ir: &Ir, outer: Op, offloaded: &FxHashSet<Op>) -> FxHashMap<Value, bool> {
    let (mut walk, mut found) = (Walk::new(outer), FxHashMap::default());
    while let Some(step) = walk.next(ir) {
        match step {
            Step::Enter(op) if offloaded.contains(&op) => walk.skip_children(),
            Step::Enter(op) if (is_load(ir, op) || is_store(ir, op)) && !is_fallback(ir, op) => {
                *found.entry(roots::root_of(ir, strides::place(ir, op).0)).or_default() |= is_store(ir, op);
            }
            _ => {}
        }
    }
    found
}

fn loop_depth(ir: &Ir, root: Op) -> usize {
    let (mut walk, mut depth, mut deepest) = (Walk::new(root), 0, 0);
    let counters = |op: Op| super::band::Level::of(ir, op).map_or(0, |levels| levels.len());
    while let Some(step) = walk.next(ir) {
        match step {
            Step::Enter(op) => depth += counters(op),
            Step::Leave(op) => depth -= counters(op),
        }
        deepest = deepest.max(depth);
    }
    deepest
}

pub(super) fn drop_costly(job: &mut Job, mut nests: Vec<Chosen>) -> Vec<Chosen> {
    for _ in 0..MOST_ROUNDS {
        let (offloaded, mut accesses) = (nests.iter().map(|nest| nest.root).collect(), FxHashMap::default());
        let count = nests.len();
        nests.retain(|nest| {
            let ir = &*job.ir;
            let Some(outer) = nest.root.ancestors(ir).find(|op| op.interface::<Loop>(ir).is_some()) else {
                return true;
            };
            let (host, depth) = (
                accesses.entry(outer).or_insert_with(|| host_accesses(ir, outer, &offloaded)),
                loop_depth(ir, nest.root),
            );
            let is_costly = |&(root, is_written): &(Value, bool)| {
                host.get(&root).is_some_and(|&is_stored| is_stored || is_written)
                    && !root.is_defined_inside(ir, outer)
                    && root.ty(ir).rank() >= Some(depth)
            };
            if !roots::touched(ir, nest.root).iter().any(is_costly) {
                return true;
            }
            let why = "each round of the loop around it would copy a buffer that the CPU uses too";
            job.remark(nest.root.location(ir), format_args!("loop not offloaded: {why}"));
            false
        });
        if nests.len() == count {
            break;
        }
    }
    nests
}
