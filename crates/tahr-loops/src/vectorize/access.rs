//! Loads and stores, and how their addresses move with the counter.

use tahr_dialects::memref;
use tahr_ir::{Ir, Op, Type, Value};

use super::Refusable;
use super::body::{Body, Class};
use crate::linear::Linear;
use crate::registers::is_lane_type;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Motion {
    /// Every round has the same address.
    Fixed,
    /// Each round has the element after that of the round before.
    Contiguous,
    /// The address moves by the same amount in each round.
    Strided,
    /// Anything else.
    Irregular,
}

pub(super) struct Access {
    pub(super) op: Op,
    pub(super) memref: Value,
    pub(super) indices: Vec<Value>,
    pub(super) sums: Vec<Linear>,
    /// What a store writes.
    pub(super) stored: Option<Value>,
    pub(super) motion: Motion,
}

impl Access {
    /// The access that `op` is, if it is one. The classes of its operands must be known.
    pub(super) fn of(ir: &Ir, op: Op, body: &Body) -> Refusable<Option<Self>> {
        let (memref, indices, stored) = match (op.cast::<memref::Load>(ir), op.cast::<memref::Store>(ir)) {
            (Some(load), _) => (load.memref(ir), load.indices(ir), None),
            (_, Some(store)) => (store.memref(ir), store.indices(ir), Some(store.value(ir))),
            _ => return Ok(None),
        };
        let (ty, element) = (memref.ty(ir), memref.ty(ir).scalar());
        // A vector of `i1` is packed into bits, and a memref of them is not.
        if !is_lane_type(element) || element == Type::i1() {
            return Err(format!("it loads or stores {element}"));
        }
        if body.class(memref) != Class::Uniform {
            return Err("a memref that it uses changes from round to round".into());
        }
        let layout = ty.as_memref().and_then(|ty| ty.strided_layout()).ok_or_else(|| format!("{ty} has no strides"))?;
        let sums: Vec<_> = indices.iter().map(|&index| Linear::of(ir, index)).collect();
        let is_linear =
            |sum: &Linear| sum.terms.keys().all(|&term| term == body.counter || body.class(term) == Class::Uniform);
        let steps: Vec<_> = sums.iter().map(|sum| sum.factor(body.counter)).collect();
        let motion = match &steps[..] {
            _ if indices.iter().all(|&index| body.class(index) == Class::Uniform) => Motion::Fixed,
            _ if !sums.iter().all(is_linear) || indices.iter().any(|&index| body.class(index) > Class::Counted) => {
                Motion::Irregular
            }
            [outer @ .., 1] if outer.iter().all(|&step| step == 0) && layout.strides.last() == Some(&1) => {
                Motion::Contiguous
            }
            _ => Motion::Strided,
        };
        Ok(Some(Self { op, memref, indices: indices.to_vec(), sums, stored, motion }))
    }

    pub(super) fn is_contiguous(&self) -> bool {
        self.motion == Motion::Contiguous
    }

    pub(super) fn element_bytes(&self, ir: &Ir) -> i64 {
        (self.memref.ty(ir).scalar().width().expect("the element is a number") / 8).into()
    }
}
