//! Visiting nested ops by following links, with neither recursion nor a stack.

use super::{Block, Ir, Op, Region};

/// What a [`Walk`] meets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// An op, before those inside it.
    Enter(Op),
    /// An op, after those inside it.
    Leave(Op),
}

/// A position in a walk over an op and all inside it. It does not borrow the arena between steps; the op of the last
/// step must stay in its place until the next.
pub struct Walk {
    root: Op,
    last: Option<Step>,
    descend: bool,
}

impl Walk {
    /// A walk that starts by entering `root`.
    pub fn new(root: Op) -> Self {
        Self { root, last: None, descend: true }
    }

    /// Makes the next step leave the op that was just entered.
    pub fn skip_children(&mut self) {
        self.descend = false;
    }

    /// Takes a step; `None` once the root is left.
    #[inline]
    pub fn next(&mut self, ir: &Ir) -> Option<Step> {
        let descend = std::mem::replace(&mut self.descend, true);
        let step = match self.last {
            None => Step::Enter(self.root),
            Some(Step::Enter(op)) if !descend || op.regions(ir).is_empty() => Step::Leave(op),
            Some(Step::Enter(op)) => first_in_regions(ir, op.regions(ir)).map_or(Step::Leave(op), Step::Enter),
            Some(Step::Leave(op)) if op == self.root => return None,
            Some(Step::Leave(op)) => match op.next(ir) {
                Some(next) => Step::Enter(next),
                None => after_block(ir, op.block(ir)?)?,
            },
        };
        self.last = Some(step);
        self.last
    }
}

fn first_in_regions(ir: &Ir, regions: &[Region]) -> Option<Op> {
    regions.iter().find_map(|region| region.ops(ir).next())
}

fn after_block(ir: &Ir, block: Block) -> Option<Step> {
    let (region, parent) = (block.region(ir)?, block.parent(ir)?);
    let next = std::iter::successors(block.next(ir), |block| block.next(ir)).find_map(|block| block.first(ir));
    let later_regions = || {
        // An op's regions are nearly always in order of creation, which spares a switch with many cases the scan.
        let regions = parent.regions(ir);
        let position = regions.binary_search(&region).ok().or_else(|| regions.iter().position(|&r| r == region))?;
        first_in_regions(ir, &regions[position + 1..])
    };
    Some(next.or_else(later_regions).map_or(Step::Leave(parent), Step::Enter))
}

impl Op {
    /// This op and all inside it, each before its children. Collect it to change the ops.
    pub fn walk(self, ir: &Ir) -> impl Iterator<Item = Op> {
        self.steps(ir).filter_map(|step| if let Step::Enter(op) = step { Some(op) } else { None })
    }

    /// This op and all inside it, each after its children.
    pub fn walk_post_order(self, ir: &Ir) -> impl Iterator<Item = Op> {
        self.steps(ir).filter_map(|step| if let Step::Leave(op) = step { Some(op) } else { None })
    }

    fn steps(self, ir: &Ir) -> impl Iterator<Item = Step> {
        let mut walk = Walk::new(self);
        std::iter::from_fn(move || walk.next(ir))
    }
}

impl Region {
    /// All ops in the region at any depth, each before its children.
    pub fn walk(self, ir: &Ir) -> impl Iterator<Item = Op> {
        self.ops(ir).flat_map(|op| op.walk(ir))
    }
}
