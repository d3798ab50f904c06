//! The memref dialect: allocating buffers, viewing parts of them, and reading and writing their elements.

mod access;
mod alloc;
mod atomic;
mod cast;
mod dma;
mod global;
mod layout;
mod query;
mod reassociate;
mod reinterpret;
mod scope;
mod slice;
mod subview;
mod view_like;

pub(crate) use access::parse_choice;
pub use access::{Copy, Load, Prefetch, Store};
pub use alloc::{Alloc, Alloca, Dealloc, Realloc};
pub use atomic::{AtomicRMW, AtomicYield, GenericAtomicRMW};
pub(crate) use cast::absorb_casts_if;
pub use cast::{AssumeAlignment, Cast, DistinctObjects, MemorySpaceCast, absorb_casts, cast_to};
use cast::{is_castable, replace_by_cast};
pub use dma::{DmaStart, DmaWait};
pub use global::{GetGlobal, Global};
pub use query::{Dim, ExtractAlignedPointerAsIndex, ExtractStridedMetadata, Rank};
pub use reassociate::{CollapseShape, ExpandShape, Reassociation};
pub use reinterpret::{ReinterpretCast, Reshape, Transpose, View};
pub use scope::{AllocaScope, AllocaScopeReturn};
pub use slice::Slice;
pub use subview::SubView;
use tahr_ir::{Attr, DialectDef, Ir, MemRefType, Op, Printer, Result, Value, ensure};
pub use view_like::{ViewLike, underlying_buffer, view_source};

/// The dialect.
pub static DIALECT: DialectDef = DialectDef::new("memref")
    .summary("Buffers, views of them, loads and stores.")
    .ops(&[
        access::OPS,
        alloc::OPS,
        atomic::OPS,
        cast::OPS,
        dma::OPS,
        global::OPS,
        query::OPS,
        reassociate::OPS,
        reinterpret::OPS,
        scope::OPS,
        subview::OPS,
    ])
    .materialize_constant(|b, value, ty| b.constant_of(&crate::arith::DIALECT, value, ty));

/// The type of an operand or result whose constraint makes it a ranked memref.
#[inline]
fn ranked(memref: Value, ir: &Ir) -> &'static MemRefType {
    memref.ty(ir).as_memref().expect("the op's definition asks for a ranked memref")
}

pub(crate) fn is_power_of_two(alignment: Attr) -> bool {
    alignment.as_i64().is_some_and(|bytes| bytes > 0 && bytes.count_ones() == 1)
}

#[inline]
fn verify_indices(op: Op, ir: &Ir, memref: Value, indices: &[Value]) -> Result {
    let (rank, given) = (ranked(memref, ir).shape.len(), indices.len());
    ensure!(rank == given, op, ir, "needs {rank} indices for {}, but has {given}", memref.ty(ir));
    Ok(())
}

fn verify_dynamic_sizes(op: Op, ir: &Ir, memref: Value, sizes: &[Value]) -> Result {
    let (needed, given) = (crate::mixed::dynamic_count(&ranked(memref, ir).shape), sizes.len());
    ensure!(needed == given, op, ir, "needs {needed} sizes, one for each '?' of {}, but has {given}", memref.ty(ir));
    Ok(())
}

fn verify_row_major(op: Op, ir: &Ir, memref: Value) -> Result {
    let ty = memref.ty(ir);
    ensure!(ty.as_memref().is_none_or(layout::has_identity_layout), op, ir, "takes no layout, but {ty} has one");
    Ok(())
}

fn verify_same_element(op: Op, ir: &Ir, first: Value, second: Value) -> Result {
    let (first, second) = (first.ty(ir), second.ty(ir));
    ensure!(first.element() == second.element(), op, ir, "needs {first} and {second} to have one element type");
    Ok(())
}

fn verify_same_space(op: Op, ir: &Ir, first: Value, second: Value) -> Result {
    let (first, second) = (first.ty(ir), second.ty(ir));
    ensure!(first.memory_space() == second.memory_space(), op, ir, "needs {first} and {second} in one memory space");
    Ok(())
}

/// Writes `before`, and then `%memref[%i, %j]`.
fn print_element(p: &mut Printer, before: &str, memref: Value, indices: &[Value]) {
    p.text(before);
    p.value(memref);
    p.list("[", "]", indices.iter().copied(), Printer::value);
}
