//! The whole memrefs that ops touch, which decides whether one may move past another.

use rustc_hash::FxHashSet;
use tahr_dialects::{memref, vector};
use tahr_ir::{EffectKind, Ir, Op, Value};

use crate::analysis::{Obstacle, Overlap, at, may_alias};
use crate::transform::Declinable;

/// A larger op is taken to touch and use anything, so that looking at one takes constant time.
const MOST_OPS: usize = 2048;
const MOST_MEMREFS: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub(super) op: Op,
    pub(super) memref: Value,
    /// What `memref` is a view of.
    pub(super) buffer: Value,
    pub(super) writes: bool,
}

/// What some ops of one block do.
#[derive(Clone, Default)]
pub(super) struct Footprint {
    ops: Vec<Op>,
    pub(super) touches: Vec<Touch>,
    /// An op whose effects are not confined to `touches` and the output.
    pub(super) unknown: Option<Op>,
    pub(super) printer: Option<Op>,
    /// An op that must not run unless the program gets to it.
    risky: Option<Op>,
    /// The ops whose results they use; `None` for any.
    inputs: Option<FxHashSet<Op>>,
}

impl Footprint {
    pub(super) fn of(ir: &Ir, root: Op) -> Self {
        let mut all = Self { ops: vec![root], ..Self::default() };
        if root.walk(ir).nth(MOST_OPS).is_some() {
            return Self { unknown: Some(root), risky: Some(root), ..all };
        }
        all.inputs = Some(root.walk(ir).flat_map(|op| op.operands(ir)).filter_map(|value| value.op(ir)).collect());
        all.risky = (!root.is_speculatable(ir) && !root.is::<memref::Alloc>(ir)).then_some(root);
        for op in root.walk(ir) {
            match op.own_effects(ir) {
                _ if op.is::<vector::Print>(ir) => all.printer = Some(op),
                None => all.unknown = Some(op),
                Some(effects) => {
                    for effect in effects.into_iter().filter(|effect| effect.kind != EffectKind::Allocate) {
                        let Some(memref) = effect.on else {
                            all.unknown = Some(op);
                            continue;
                        };
                        let buffer = memref::underlying_buffer(memref, ir);
                        all.touch(Touch { op, memref, buffer, writes: effect.kind != EffectKind::Read });
                    }
                }
            }
        }
        all
    }

    fn touch(&mut self, new: Touch) {
        match self.touches.iter().any(|known| (known.memref, known.writes) == (new.memref, new.writes)) {
            true => {}
            false if self.touches.len() < MOST_MEMREFS => self.touches.push(new),
            false => self.unknown = Some(new.op),
        }
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.ops.extend(&other.ops);
        other.touches.iter().for_each(|&touch| self.touch(touch));
        self.unknown = self.unknown.or(other.unknown);
        self.printer = self.printer.or(other.printer);
        self.risky = self.risky.or(other.risky);
    }

    fn shares(&self, later: &Self, test: impl Fn(&Touch, &Touch) -> bool) -> bool {
        self.touches
            .iter()
            .any(|ours| later.touches.iter().any(|theirs| ours.buffer == theirs.buffer && test(ours, theirs)))
    }

    /// Whether these ops write a buffer that `later` uses.
    pub(super) fn feeds(&self, later: &Self) -> bool {
        self.shares(later, |ours, _| ours.writes)
    }

    pub(super) fn reads_like(&self, later: &Self) -> bool {
        self.shares(later, |ours, theirs| !ours.writes && !theirs.writes)
    }

    /// Checks that `later`, which is of one op, may run before these ops.
    pub(super) fn check_overtaking(&self, ir: &Ir, later: &Self) -> Declinable<()> {
        self.check_but_for(ir, later, |_, _| false)
    }

    /// The memrefs that must not overlap for `later` to run before these ops. Their test is to stand before `start`,
    /// and its branches to hold these ops.
    pub(super) fn tests_for_overtaking(&self, ir: &Ir, later: &Self, start: Op) -> Declinable<Vec<Overlap>> {
        // What comes out of a branch may no longer be an operand of an affine map.
        let mut results = self.ops.iter().flat_map(|op| op.results(ir));
        let may_branch = !results.any(|result| result.ty(ir).is_index() || result.ty(ir).is_memref());
        let mut overlaps = Vec::new();
        self.check_but_for(ir, later, |ours, theirs| {
            let overlap = Overlap::new(ir, ours.memref, theirs.memref)
                .filter(|overlap| may_branch && ours.buffer != theirs.buffer && overlap.is_known_before(ir, start));
            overlaps.extend(overlap);
            overlap.is_some()
        })?;
        Ok(overlaps)
    }

    fn check_but_for(
        &self,
        ir: &Ir,
        later: &Self,
        mut is_tested: impl FnMut(&Touch, &Touch) -> bool,
    ) -> Declinable<()> {
        let collides = |ours: &Touch| {
            let clash = |theirs: &&Touch| {
                (ours.writes || theirs.writes) && may_alias(ir, ours.memref, theirs.memref) && !is_tested(ours, theirs)
            };
            Some((ours.op, later.touches.iter().find(clash)?.op, "may touch the same memory"))
        };
        let is_input = |op: &&Op| later.inputs.as_ref().is_none_or(|inputs| inputs.contains(op));
        let unknown = self.unknown.zip(later.risky).or(self.risky.zip(later.unknown));
        let conflict = (self.touches.iter().find_map(collides))
            .or(unknown.map(|(ours, theirs)| (ours, theirs, "may affect each other")))
            .or(self.printer.zip(later.printer).map(|(ours, theirs)| (ours, theirs, "both print")))
            .or(self.ops.iter().find(is_input).map(|&ours| (ours, later.ops[0], "pass a value")));
        let Some((first, second, why)) = conflict else { return Ok(()) };
        let [first, second] = [first, second].map(|op| format!("'{}'{}", op.name(ir), at(op.location(ir))));
        Err(Obstacle::new(format!("it would have to overtake an op between the loops: {first} and {second} {why}")))
    }
}
