//! Whether each operand is visible and sure to be defined, in constant time however deep the op lies.

use rustc_hash::FxHashMap;

use crate::{Dominance, Ir, Op, Region, Result, Step, Traits};

#[derive(Default)]
pub(super) struct Scopes {
    /// For each region around the current op: the op in it that the walk is inside, and `isolation` outside that op.
    open: FxHashMap<Region, (Op, usize)>,
    /// How many ops that are isolated from above lie around the current op.
    isolation: usize,
    dominance: Dominance,
}

impl Scopes {
    pub(super) fn around(ir: &Ir, root: Op) -> Self {
        let mut scopes = Self::default();
        root.ancestors(ir).collect::<Vec<_>>().into_iter().rev().for_each(|op| scopes.step(ir, Step::Enter(op)));
        scopes
    }

    #[inline]
    pub(super) fn step(&mut self, ir: &Ir, step: Step) {
        match step {
            Step::Enter(op) | Step::Leave(op) if op.regions(ir).is_empty() => {}
            Step::Enter(op) => {
                self.open.extend(op.parent_region(ir).map(|region| (region, (op, self.isolation))));
                self.isolation += usize::from(op.has(ir, Traits::IsolatedFromAbove));
            }
            Step::Leave(op) => {
                op.parent_region(ir).map(|region| self.open.remove(&region));
                self.isolation -= usize::from(op.has(ir, Traits::IsolatedFromAbove));
            }
        }
    }

    pub(super) fn check_operands(&mut self, ir: &Ir, op: Op) -> Result {
        for (position, &value) in op.operands(ir).iter().enumerate() {
            let home = value.block(ir).and_then(|block| block.region(ir));
            let beside = if home == op.parent_region(ir) {
                Some((op, self.isolation))
            } else {
                home.and_then(|home| self.open.get(&home).copied())
            };
            let fault = match beside {
                _ if home.is_none() => "is no longer defined",
                None => "is defined in a region that it is not inside",
                Some((_, isolation)) if isolation != self.isolation => {
                    "is defined outside the function or module around it"
                }
                Some((holder, _)) if !self.dominance.reaches(ir, value, holder) => {
                    "is not defined on every path that leads here"
                }
                Some(_) => continue,
            };
            let error = op.error(ir, format_args!("has an operand #{position} that {fault}"));
            return Err(error.with_note(value.location(ir), "the operand is defined here"));
        }
        Ok(())
    }
}
