//! The memref dialect's conversion to the llvm dialect.

mod access;
mod alloc;
mod atomic;
mod blocks;
mod global;
mod query;
mod unranked;
mod views;

use alloc::Heap;
use tahr_dialects::llvm;
use tahr_dialects::memref::{AllocaScopeReturn, AtomicYield, DIALECT};
use tahr_dialects::mixed::Mixed;
use tahr_ir::{Builder, OpView, Type, Value};
use tahr_rewrite::{Conversion, Converter, OptionDef, PassDef};

use super::types::convert_type;
use super::{INDEX_BITWIDTH, offsets};

pub(crate) static PASS: PassDef =
    PassDef::new("finalize-memref-to-llvm", "Converts memref to the llvm dialect", |job| {
        let heap =
            Heap { aligned_alloc: job.flag("use-aligned-alloc"), generic_names: job.flag("use-generic-functions") };
        let mut conversion = Conversion::new(convert_type);
        populate_with(&mut conversion, heap);
        conversion.run(job)
    })
    .on_module()
    .options(&[
        OptionDef::flag("use-aligned-alloc", false, "Calls aligned_alloc, not malloc"),
        OptionDef::flag(
            "use-generic-functions",
            false,
            "Calls _mlir_memref_to_llvm_alloc and its kin, not the C library",
        ),
        INDEX_BITWIDTH,
    ]);

pub(crate) fn populate(conversion: &mut Conversion) {
    populate_with(conversion, Heap::default());
}

fn populate_with(conversion: &mut Conversion, heap: Heap) {
    access::populate(conversion);
    alloc::populate(conversion, heap);
    atomic::populate(conversion);
    global::populate(conversion);
    query::populate(conversion);
    unranked::populate(conversion);
    views::populate(conversion);
    conversion.forbid(DIALECT.all_ops().filter(|&def| def != AllocaScopeReturn::DEF && def != AtomicYield::DEF));
}

/// Converts the values in a list of indices.
fn convert_indices(b: &mut Builder, c: &mut Converter, list: &[Mixed]) -> Option<Vec<Mixed>> {
    list.iter().map(|index| index.as_value().map_or(Some(*index), |value| c.value(b, value).map(Mixed::from))).collect()
}

/// The bytes from one element of an array to the next.
fn element_size(b: &mut Builder, element: Type) -> Mixed {
    if let Some(size) = llvm::layout_of(element).and_then(|layout| i64::try_from(layout.size).ok()) {
        return size.into();
    }
    let null = llvm::Zero::emit(b, llvm::ptr_type());
    let end = offsets::advance(b, null, element, 1.into());
    llvm::PtrToInt::emit(b, Type::i64(), end).into()
}

/// The bytes of `count` elements.
fn byte_count(b: &mut Builder, element: Type, count: Mixed) -> Mixed {
    let size = element_size(b, element);
    offsets::mul(b, count, size)
}

/// `pointer` as one of the type `ty`, which may be in another address space.
fn in_space(b: &mut Builder, pointer: Value, ty: Type) -> Value {
    if pointer.ty(b) == ty { pointer } else { llvm::AddrSpaceCast::emit(b, ty, pointer) }
}
