//! What ops do besides giving results. Whatever is not declared is unknown, and unknown means anything.

use smallvec::SmallVec;

use crate::interfaces::{DynamicEffects, Speculation};
use crate::{Ir, Op, Side, Step, Traits, Value, Walk};

/// A way to touch memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EffectKind {
    /// It looks at the contents.
    Read,
    /// It changes the contents; output counts as a write.
    Write,
    /// It brings the memory into being.
    Allocate,
    /// It ends the memory's life.
    Free,
}

/// An effect in an op's definition: its kind, and the operand or result that it touches, if it is confined to one.
pub struct EffectDef(pub EffectKind, pub Option<Side>);

/// An effect of one op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effect {
    /// What it does.
    pub kind: EffectKind,
    /// The memory that it touches; `None` for any.
    pub on: Option<Value>,
}

impl Op {
    /// The op's effects apart from those of the ops inside it, or `None` if they are unknown.
    pub fn own_effects(self, ir: &Ir) -> Option<SmallVec<[Effect; 2]>> {
        if self.has(ir, Traits::NoMemoryEffect) {
            return Some(SmallVec::new());
        }
        if let Some(dynamic) = self.interface::<DynamicEffects>(ir) {
            return (dynamic.0)(self, ir).map(SmallVec::from_vec);
        }
        let mut effects = SmallVec::new();
        for &EffectDef(kind, side) in self.def(ir).effects.or(self.has(ir, Traits::RecursiveEffects).then_some(&[]))? {
            let values = match side {
                Some(Side::Operand(group)) => self.operand_group(ir, group),
                Some(Side::Result(group)) => self.result_group(ir, group),
                _ => {
                    effects.push(Effect { kind, on: None });
                    continue;
                }
            };
            effects.extend(values.iter().map(|&value| Effect { kind, on: Some(value) }));
        }
        Some(effects)
    }

    /// Whether `test` holds for this op and for each op inside it whose effects count as its own.
    fn all_with_effects(self, ir: &Ir, mut test: impl FnMut(Op) -> bool) -> bool {
        let mut walk = Walk::new(self);
        while let Some(step) = walk.next(ir) {
            let Step::Enter(op) = step else { continue };
            if !test(op) {
                return false;
            }
            if !op.has(ir, Traits::RecursiveEffects) {
                walk.skip_children();
            }
        }
        true
    }

    /// Whether all effects of the op, with those of the ops inside it, are known and pass `test`.
    pub fn all_effects(self, ir: &Ir, mut test: impl FnMut(Effect) -> bool) -> bool {
        self.has(ir, Traits::NoMemoryEffect)
            || self.all_with_effects(ir, |op| op.own_effects(ir).is_some_and(|own| own.into_iter().all(&mut test)))
    }

    /// Whether the op is known to have no effect.
    pub fn has_no_effects(self, ir: &Ir) -> bool {
        self.all_effects(ir, |_| false)
    }

    /// Whether the op has no effect and cannot trap, so that it may run where the program would not have run it.
    pub fn is_speculatable(self, ir: &Ir) -> bool {
        let safe = |op: Op| {
            op.has(ir, Traits::Speculatable) || op.interface::<Speculation>(ir).is_some_and(|safe| (safe.0)(op, ir))
        };
        self.has_no_effects(ir) && self.all_with_effects(ir, safe)
    }

    /// The first op, this one or one inside it, that may do more than read or allocate.
    pub fn first_lasting_effect(self, ir: &Ir) -> Option<Op> {
        let (mut last, is_fleeting) =
            (self, |effect: &Effect| matches!(effect.kind, EffectKind::Read | EffectKind::Allocate));
        let leaves_no_trace = self.all_with_effects(ir, |op| {
            last = op;
            op.own_effects(ir).is_some_and(|own| own.iter().all(is_fleeting))
        });
        (!leaves_no_trace).then_some(last)
    }

    /// Whether erasing the op changes nothing: its results are unused, and it at most reads or allocates.
    pub fn is_dead(self, ir: &Ir) -> bool {
        self.is_unused(ir)
            && !self.has(ir, Traits::Terminator)
            && !self.has(ir, Traits::Symbol)
            && (self.has(ir, Traits::NoMemoryEffect) || self.first_lasting_effect(ir).is_none())
    }
}
