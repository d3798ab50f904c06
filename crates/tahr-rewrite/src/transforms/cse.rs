//! `--cse`: an op that repeats one that dominates it is replaced by that one.
//!
//! Ops that read memory take part within a block. The block is cut into epochs at each op that may write, and two reads
//! are equal only in the same epoch.

use std::hash::{Hash, Hasher};

use hashbrown::HashTable;
use rustc_hash::FxHasher;
use tahr_ir::{Block, DominatorTree, EffectKind, Ir, Op, Region, Traits, with_stack};

use crate::{Job, PassDef, Values};

/// Removes repeated and dead ops.
pub static CSE: PassDef = PassDef::new("cse", "Removes repeated and dead ops", |job| {
    Eliminator::default().regions_of(job, job.root);
    Ok(())
});

/// The epoch of ops that read nothing.
const TIMELESS: u64 = 0;

#[derive(Clone, Copy)]
struct Known {
    hash: u64,
    op: Op,
    epoch: u64,
}

#[derive(Default)]
struct Eliminator {
    known: HashTable<Known>,
    /// The same entries in order, for forgetting them when their block no longer dominates.
    scope: Vec<Known>,
    last_epoch: u64,
}

/// The operands, in an order that is the same for both ways round of a commutative op.
fn operands(ir: &Ir, op: Op) -> Values {
    let mut operands = Values::from(op.operands(ir));
    if op.has(ir, Traits::Commutative) {
        operands.sort_unstable();
    }
    operands
}

fn are_equal(ir: &Ir, a: Op, b: Op) -> bool {
    let types = |op: Op| op.results(ir).iter().map(|result| result.ty(ir));
    a.def(ir) == b.def(ir)
        && operands(ir, a) == operands(ir, b)
        && a.properties(ir) == b.properties(ir)
        && a.attributes(ir) == b.attributes(ir)
        && types(a).eq(types(b))
}

impl Eliminator {
    fn new_epoch(&mut self) -> u64 {
        self.last_epoch += 1;
        self.last_epoch
    }

    fn forget(&mut self, length: usize) {
        for entry in self.scope.drain(length..) {
            if let Ok(found) = self.known.find_entry(entry.hash, |other| other.op == entry.op) {
                found.remove();
            }
        }
    }

    /// Each of these three says whether anything inside may write to memory.
    fn regions_of(&mut self, job: &mut Job, op: Op) -> bool {
        let is_boundary = op.has(job.ir, Traits::IsolatedFromAbove)
            || op.has(job.ir, Traits::ReinterpretsBody)
            || !op.def(job.ir).is_registered();
        let mut fresh = Self::default();
        let eliminator = if is_boundary { &mut fresh } else { self };
        let mut writes = false;
        for position in 0..op.regions(job.ir).len() {
            writes |= with_stack(|| eliminator.region(job, op.regions(job.ir)[position]));
        }
        writes
    }

    fn region(&mut self, job: &mut Job, region: Region) -> bool {
        let (start, mut writes) = (self.scope.len(), false);
        if let Some(block) = region.single_block(job.ir) {
            writes = self.block(job, block);
        } else {
            let tree = DominatorTree::new(job.ir, region);
            // The dominators of the current block, each with the length of the scope after it.
            let mut path: Vec<(Block, usize)> = Vec::new();
            for &block in tree.preorder() {
                while path.pop_if(|top| Some(top.0) != tree.parent(block)).is_some() {}
                self.forget(path.last().map_or(start, |top| top.1));
                writes |= self.block(job, block);
                path.push((block, self.scope.len()));
            }
        }
        self.forget(start);
        writes
    }

    fn block(&mut self, job: &mut Job, block: Block) -> bool {
        let first_epoch = self.new_epoch();
        let (mut epoch, mut next) = (first_epoch, block.first(job.ir));
        while let Some(op) = next {
            next = op.next(job.ir);
            let has_regions = !op.regions(job.ir).is_empty();
            // The inside comes first: asking each op of a deep nest whether it is dead would be quadratic.
            let writes_inside = has_regions && self.regions_of(job, op);
            if !writes_inside && op.is_dead(job.ir) {
                job.ir.erase(op);
                job.trace(op, "erased as dead");
                continue;
            }
            let effects = op.own_effects(job.ir);
            let only = |allowed: &[EffectKind]| {
                effects.as_ref().is_some_and(|all| all.iter().all(|effect| allowed.contains(&effect.kind)))
            };
            if writes_inside || !only(&[EffectKind::Read, EffectKind::Allocate]) {
                epoch = self.new_epoch();
            } else if !has_regions
                && !op.results(job.ir).is_empty()
                && !op.has(job.ir, Traits::Terminator)
                && only(&[EffectKind::Read])
            {
                self.merge(job, op, if only(&[]) { TIMELESS } else { epoch });
            }
        }
        epoch != first_epoch
    }

    fn merge(&mut self, job: &mut Job, op: Op, epoch: u64) {
        let (ir, mut hasher) = (&*job.ir, FxHasher::default());
        (op.def(ir), operands(ir, op), op.properties(ir), op.attributes(ir), op.result(ir).ty(ir), epoch)
            .hash(&mut hasher);
        let hash = hasher.finish();
        match self.known.find(hash, |other| other.hash == hash && other.epoch == epoch && are_equal(ir, other.op, op)) {
            Some(earlier) => {
                job.ir.replace(op, &Values::from(earlier.op.results(job.ir)));
                job.trace(op, "merged with an equal op");
            }
            None => {
                self.known.insert_unique(hash, Known { hash, op, epoch }, |entry| entry.hash);
                self.scope.push(Known { hash, op, epoch });
            }
        }
    }
}
