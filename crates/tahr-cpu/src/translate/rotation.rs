//! Finds the loops whose test can move from the top to the bottom.
//!
//! A loop's header that only tests a condition is *dissolved*: its ops are copied to the edge that enters the loop,
//! where they guard it, and to the edge that closes it. A trip then takes one branch, and the body is known to run,
//! without which Cranelift leaves invariants inside. The header's values now have two definitions, so each successor
//! *inherits* as parameters those that it or the blocks under it use.

use rustc_hash::{FxHashMap, FxHashSet};
use tahr_dialects::llvm;
use tahr_ir::{Block, DominatorTree, Ir, Op, Value};

/// The most ops of a header that is copied.
const MAX_HEADER_OPS: usize = 12;

#[derive(Default)]
struct Inheritance {
    values: Vec<Value>,
    /// Made again instead of being passed, so that they stay constants.
    constants: Vec<Op>,
}

#[derive(Default)]
pub(super) struct Rotations {
    dissolved: FxHashSet<Block>,
    heirs: FxHashMap<Block, Inheritance>,
}

/// Whether `block` is a short test, with one edge into its loop and one that closes it.
fn is_candidate(block: Block, ir: &Ir, tree: &DominatorTree) -> bool {
    let closing = || block.predecessors(ir).filter(|&source| tree.dominates(block, source)).count();
    block.branches(ir).len() == 2
        && closing() == 1
        && block.last(ir).is_some_and(|last| last.is::<llvm::CondBr>(ir))
        && block.ops(ir).nth(MAX_HEADER_OPS).is_none()
        && !block.ops(ir).any(|op| op.is::<llvm::Alloca>(ir))
}

/// What the two successors inherit, unless some value is used where their paths have met again.
fn inheritances(header: Block, ir: &Ir, tree: &DominatorTree) -> Option<[Inheritance; 2]> {
    let mut heirs = <[Inheritance; 2]>::default();
    for &value in header.arguments(ir).iter().chain(header.ops(ir).flat_map(|op| op.results(ir))) {
        let mut needed = [false; 2];
        for user in value.users(ir).filter_map(|user| user.block(ir)).filter(|&user| user != header) {
            let owns = |&heir: &Block| heir.branches(ir).len() == 1 && tree.dominates(heir, user);
            needed[header.successors(ir).iter().position(owns)?] = true;
        }
        for (heir, _) in heirs.iter_mut().zip(needed).filter(|(_, needed)| *needed) {
            match value.defined_by::<llvm::Constant>(ir) {
                Some(constant) => heir.constants.push(*constant),
                None => heir.values.push(value),
            }
        }
    }
    Some(heirs)
}

impl Rotations {
    pub fn find(ir: &Ir, tree: &DominatorTree, may_rotate: impl Fn(Block) -> bool) -> Self {
        let mut rotations = Self::default();
        for &header in tree.preorder().iter().filter(|&&block| may_rotate(block) && is_candidate(block, ir, tree)) {
            // Copies of copies would double with each header of a chain.
            if header.successors(ir).iter().any(|&next| is_candidate(next, ir, tree)) {
                continue;
            }
            if let Some(heirs) = inheritances(header, ir, tree) {
                rotations.dissolved.insert(header);
                rotations.heirs.extend(header.successors(ir).iter().copied().zip(heirs));
            }
        }
        rotations
    }

    pub fn is_dissolved(&self, block: Block) -> bool {
        self.dissolved.contains(&block)
    }

    /// The values that `block` takes as parameters after its own arguments.
    pub fn inherited(&self, block: Block) -> &[Value] {
        self.heirs.get(&block).map_or(&[], |heir| &heir.values)
    }

    /// The constants that `block` must make again.
    pub fn constants(&self, block: Block) -> &[Op] {
        self.heirs.get(&block).map_or(&[], |heir| &heir.constants)
    }
}
