//! The dialect's folds and canonicalisation patterns.
//!
//! Most ops only move elements about. [`origin`] says, for each of them, where a part of the result comes from;
//! constant folding and the shortening of chains that end in `vector.extract` both rest on that one description.
//!
//! An op inside a `vector.mask` does not mean what it means alone. So the ops that can be masked have no folds, and
//! their patterns look for the mask first.

pub(super) mod constants;
pub(super) mod elements;
pub(super) mod masks;
pub(super) mod memory;
mod origin;
pub(super) mod rearrange;
pub(super) mod reduce;
pub(super) mod slices;

use tahr_ir::{Builder, Ir, Op, Type, Value};

use super::{Broadcast, Mask};

/// Replaces an op that has one result by what `make` gives.
fn replace_with(op: impl Into<Op>, b: &mut Builder, make: impl FnOnce(&mut Builder, Type) -> Value) -> Option<()> {
    let op = op.into();
    let value = make(b, op.result(b).ty(b));
    // In a graph region an op can be its own operand.
    (value.op(b) != Some(op)).then(|| b.replace(op, &[value]))
}

fn unmasked(op: impl Into<Op>, ir: &Ir) -> Option<()> {
    Mask::around(op, ir).is_none().then_some(())
}

/// The scalar that `vector` is a broadcast of.
fn splat_of(vector: Value, ir: &Ir) -> Option<Value> {
    Some(vector.defined_by::<Broadcast>(ir)?.source(ir)).filter(|source| !source.ty(ir).is_vector())
}

/// An op that only moves elements, all of which are one scalar, is a broadcast of it.
pub(super) fn keep_splat(op: Op, b: &mut Builder) -> Option<()> {
    let mut data = op.operands(b).iter().take(if op.is::<super::Insert>(b) { 2 } else { usize::MAX });
    let scalar_in = |&value: &Value| if value.ty(b).is_vector() { splat_of(value, b) } else { Some(value) };
    let scalar = scalar_in(data.next()?)?;
    if !data.all(|value| scalar_in(value) == Some(scalar)) {
        return None;
    }
    replace_with(op, b, |b, ty| Broadcast::emit(b, ty, scalar))
}
