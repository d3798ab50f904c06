//! What `--mem2reg` and `--inline` need to know of the ops that make and use stack memory.

use tahr_ir::interfaces::{SlotAccess, SlotUse, StackSlot};
use tahr_ir::{Dense, Ir, Op, OpView, Type};

use crate::{llvm, ub};

/// For a read of a memref that is the first operand. In a memref of one element, every valid index names that one.
pub(crate) const MEMREF_LOAD: SlotUse = SlotUse(|_, _, position| (position == 0).then_some(SlotAccess::Load));

/// For a write of the first operand into a memref that is the second.
pub(crate) const MEMREF_STORE: SlotUse = SlotUse(|_, _, position| (position == 1).then_some(SlotAccess::Store(0)));

pub(crate) const MEMREF_ALLOCA: StackSlot = StackSlot {
    bytes: |op, ir| bytes_of(op.result(ir).ty(ir)),
    single_value: |op, ir| Some(op.result(ir).ty(ir)).filter(|ty| ty.element_count() == Some(1))?.element(),
    undefined: |b, ty| ub::Poison::emit(b, ty),
};

pub(crate) const LLVM_LOAD: SlotUse = SlotUse(|op, ir, _| is_plain(op, ir).then_some(SlotAccess::Load));

pub(crate) const LLVM_STORE: SlotUse =
    SlotUse(|op, ir, position| (position == 1 && is_plain(op, ir)).then_some(SlotAccess::Store(0)));

pub(crate) const LLVM_LIFETIME: SlotUse = SlotUse(|_, _, _| Some(SlotAccess::Note));

pub(crate) const LLVM_ALLOCA: StackSlot = StackSlot {
    bytes: |op, ir| {
        let count = u64::try_from(op.operand(ir, 0).constant_int(ir)?).ok()?;
        llvm::layout_of(llvm::Alloca::wrap(op).elem_type(ir))?.size.checked_mul(count)
    },
    // Without address arithmetic, only the first element can be reached.
    single_value: |op, ir| Some(llvm::Alloca::wrap(op).elem_type(ir)),
    undefined: |b, ty| llvm::Undef::emit(b, ty),
};

fn is_plain(op: Op, ir: &Ir) -> bool {
    op.attr(ir, "volatile_").is_none()
}

fn bytes_of(memref: Type) -> Option<u64> {
    let element = memref.element()?;
    let lanes = if element.is_vector() { element.element_count()? } else { 1 };
    let count = u64::try_from(memref.element_count()?.checked_mul(lanes)?).ok()?;
    count.checked_mul(Dense::element_size(element.scalar())? as u64)
}
