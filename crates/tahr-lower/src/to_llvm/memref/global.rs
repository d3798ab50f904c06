//! Globals, which become nested arrays.

use tahr_dialects::llvm::{self, Linkage};
use tahr_dialects::memref::{GetGlobal, Global};
use tahr_dialects::mixed::Mixed;
use tahr_ir::{Attr, Builder, StridedLayout, Type};
use tahr_rewrite::{Conversion, Converter};

use super::views::replace_by_descriptor;
use crate::memref::geometry::{Geometry, LLVM};
use crate::to_llvm::types::pointer_type;

/// What stands as the pointer to free, so that freeing a global fails at once. It is the number that MLIR uses.
const NOT_ALLOCATED: i64 = 0xdead_beef;

pub(super) fn populate(conversion: &mut Conversion) {
    conversion.add(global).add(get_global);
}

/// Whether the elements lie as they do in nested arrays.
fn is_row_major(ty: Type) -> bool {
    ty.as_memref().is_some_and(|memref| memref.strided_layout() == Some(StridedLayout::row_major(&memref.shape)))
}

fn global(op: Global, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let (ty, name, initial) = (op.r#type(b), op.sym_name(b).0, op.initial_value(b));
    if !is_row_major(ty) {
        return c.fail(
            op.error(b, format_args!("can be converted only with a row-major layout, which {ty} does not have")),
        );
    }
    let (shape, space) = (ty.shape()?, llvm::address_space(pointer_type(ty)?)?.try_into().ok()?);
    let storage =
        shape.iter().rev().fold(c.ty(ty.scalar())?, |inner, &size| llvm::array_type(size.unsigned_abs(), inner));
    let value = initial.filter(|&value| value != Attr::unit()).map(|value| match value.as_dense() {
        Some(elements) if shape.is_empty() => elements.get(0),
        _ => value,
    });
    let linkage = if op.is_public(b) { Linkage::External } else { Linkage::Private };
    let (is_constant, alignment, scope) = (op.constant(b), op.alignment(b), op.symbol_scope(b)?);
    let global = llvm::global(b, name, storage, linkage, value);
    global.set_constant(b, is_constant).set_alignment(b, alignment).set_addr_space(b, space);
    if initial == Some(Attr::unit()) {
        let initializer = global.initializer(b);
        let block = b.new_block(initializer, &[]);
        let b = &mut b.at_end(block);
        let contents = llvm::Undef::emit(b, storage);
        llvm::Return::build(b, Some(contents));
    }
    b.erase(op);
    c.symbols.table(b, scope).insert(name, *global);
    Some(())
}

fn get_global(op: GetGlobal, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let ty = Some(op.result(b).ty(b)).filter(|&ty| is_row_major(ty) && c.ty(ty).is_some())?;
    let (pointer, mark) = (pointer_type(ty)?, llvm::constant_index(b, NOT_ALLOCATED));
    let pointers = [llvm::IntToPtr::emit(b, pointer, mark), llvm::AddressOf::emit(b, pointer, op.name(b))];
    let geometry = Geometry::row_major(b, &LLVM, ty.shape()?.iter().copied().map(Mixed::Static).collect());
    replace_by_descriptor(op, b, c, pointers, geometry)
}
