//! Loads, stores and transfers.

use tahr_dialects::{affine, memref, vector};
use tahr_ir::{AffineMap, Builder, Op, Result, Value};
use tahr_rewrite::Values;

use super::owned;

/// Replaces `op` if it reaches memory.
pub(super) fn lower(b: &mut Builder, op: Op) -> Result {
    let new: Op = if let Some(load) = op.cast::<affine::Load>(b) {
        let indices = owned(load.map(b), load.indices(b)).expand(b)?;
        memref::Load::build(b, load.memref(b), &indices).into()
    } else if let Some(store) = op.cast::<affine::Store>(b) {
        let indices = owned(store.map(b), store.indices(b)).expand(b)?;
        memref::Store::build(b, store.value(b), store.memref(b), &indices).into()
    } else if let Some(load) = op.cast::<affine::VectorLoad>(b) {
        let indices = owned(load.map(b), load.indices(b)).expand(b)?;
        vector::Load::build(b, load.result(b).ty(b), load.memref(b), &indices).into()
    } else if let Some(store) = op.cast::<affine::VectorStore>(b) {
        let indices = owned(store.map(b), store.indices(b)).expand(b)?;
        vector::Store::build(b, store.value(b), store.memref(b), &indices).into()
    } else if let Some(hint) = op.cast::<affine::Prefetch>(b) {
        let indices = owned(hint.map(b), hint.indices(b)).expand(b)?;
        let (is_write, locality, is_data) = (hint.is_write(b), hint.locality_hint(b), hint.is_data_cache(b));
        memref::Prefetch::build(b, hint.memref(b), &indices, is_write, locality, is_data).into()
    } else if let Some(start) = op.cast::<affine::DmaStart>(b) {
        let (places, counts) = transfer(b, |b| start.parts(b))?;
        let operands = [&places[0][..], &places[1], &counts[..1], &places[2], &counts[1..]].concat();
        memref::DmaStart::build(b, &operands).into()
    } else if let Some(wait) = op.cast::<affine::DmaWait>(b) {
        let (places, counts) = transfer(b, |b| wait.parts(b))?;
        memref::DmaWait::build(b, places[0][0], &places[0][1..], counts[0]).into()
    } else {
        return Ok(());
    };
    let result = new.results(b).first().copied();
    b.replace(op, result.as_slice());
    Ok(())
}

type Parts<'a> = (Vec<(Value, &'static AffineMap, &'a [Value])>, &'a [Value]);

/// Each memref of a transfer followed by its subscripts, and the other operands.
fn transfer(b: &mut Builder, parts: impl Fn(&tahr_ir::Ir) -> Parts<'_>) -> Result<(Vec<Values>, Values)> {
    let (places, counts) = parts(b);
    let counts = Values::from(counts);
    let places: Vec<_> = places.into_iter().map(|(memref, map, inputs)| (memref, owned(map, inputs))).collect();
    let mut expanded = Vec::new();
    for (memref, subscripts) in places {
        expanded.push([memref].into_iter().chain(subscripts.expand(b)?).collect());
    }
    Ok((expanded, counts))
}
