//! Atomic updates: one instruction where there is one, and else a loop around compare-and-swap.

use tahr_dialects::arith::AtomicRmwKind;
use tahr_dialects::llvm::{self, AtomicBinOp, AtomicOrdering};
use tahr_dialects::memref::{AtomicRMW, GenericAtomicRMW};
use tahr_ir::{Builder, Op, Type, Value};
use tahr_rewrite::{Conversion, Converter};

use super::access::element_of;
use super::blocks;

pub(super) fn populate(conversion: &mut Conversion) {
    conversion.add(update).add(generic_update);
}

pub(super) fn instruction(kind: AtomicRmwKind) -> Option<AtomicBinOp> {
    Some(match kind {
        AtomicRmwKind::Assign => AtomicBinOp::Xchg,
        AtomicRmwKind::AddF => AtomicBinOp::FAdd,
        AtomicRmwKind::AddI => AtomicBinOp::Add,
        AtomicRmwKind::AndI => AtomicBinOp::And,
        AtomicRmwKind::OrI => AtomicBinOp::Or,
        AtomicRmwKind::XOrI => AtomicBinOp::Xor,
        AtomicRmwKind::MaximumF => AtomicBinOp::FMaximum,
        AtomicRmwKind::MinimumF => AtomicBinOp::FMinimum,
        AtomicRmwKind::MaxNumF => AtomicBinOp::FMax,
        AtomicRmwKind::MinNumF => AtomicBinOp::FMin,
        AtomicRmwKind::MaxS => AtomicBinOp::Max,
        AtomicRmwKind::MinS => AtomicBinOp::Min,
        AtomicRmwKind::MaxU => AtomicBinOp::UMax,
        AtomicRmwKind::MinU => AtomicBinOp::UMin,
        AtomicRmwKind::MulF | AtomicRmwKind::MulI => return None,
    })
}

/// The address and type of the element, if a machine can update it atomically.
fn atomic_element(op: Op, b: &mut Builder, c: &mut Converter, memref: usize) -> Option<(Value, Type)> {
    let ty = op.result(b).ty(b);
    if !matches!(ty.width(), Some(8 | 16 | 32 | 64)) || c.ty(ty) != Some(ty) {
        return c.fail(
            op.error(b, format_args!("needs an integer of 8, 16, 32 or 64 bits or a float of 16, 32 or 64, not {ty}")),
        );
    }
    element_of(op, b, c, memref)
}

fn update(op: AtomicRMW, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let (value, (address, ty)) = (op.value(b), atomic_element(*op, b, c, 1)?);
    if let Some(instruction) = instruction(op.kind(b)) {
        let old = llvm::AtomicRMW::emit(b, address, value, instruction, AtomicOrdering::AcqRel);
        return c.replace(b, op, &[old]);
    }
    let multiply = if ty.is_float() { llvm::FMul::emit } else { llvm::Mul::emit };
    retry_until_swapped(*op, b, c, (address, ty), |b, old| Some(multiply(b, old, value)))
}

fn generic_update(op: GenericAtomicRMW, b: &mut Builder, c: &mut Converter) -> Option<()> {
    let element = atomic_element(*op, b, c, 0)?;
    retry_until_swapped(*op, b, c, element, |b, old| {
        let (body, point) = (op.body(b).entry(b)?, b.point);
        let end = body.last(b)?;
        b.inline_block(body, point, &[old]);
        let new = end.operand(b, 0);
        b.erase(end);
        Some(new)
    })
}

fn bitcast(b: &mut Builder, value: Value, ty: Type) -> Value {
    if value.ty(b) == ty { value } else { llvm::Bitcast::emit(b, ty, value) }
}

/// Floats are compared by their bits, so that a NaN ends the loop too.
fn retry_until_swapped(
    op: Op,
    b: &mut Builder,
    c: &mut Converter,
    (address, ty): (Value, Type),
    compute: impl FnOnce(&mut Builder, Value) -> Option<Value>,
) -> Option<()> {
    let (bits, location) = (Type::integer(ty.width()?), b.location);
    let first = llvm::Load::build(b, bits, address).set_ordering(b, AtomicOrdering::Monotonic);
    let first = first.set_alignment(b, Some((ty.width()? / 8).into())).res(b);
    let (head, tail) = blocks::split_before(op, b, c)?;
    let attempt = b.create_block();
    b.insert_block_before(attempt, tail);
    let expected = b.add_argument(attempt, bits, location);
    llvm::Br::build(&mut b.at_end(head), &[first], attempt);

    let body = &mut b.at_end(attempt);
    let old = bitcast(body, expected, ty);
    let new = compute(body, old)?;
    let new = bitcast(body, new, bits);
    let swap =
        llvm::AtomicCmpXchg::emit(body, address, expected, new, AtomicOrdering::AcqRel, AtomicOrdering::Monotonic);
    let [found, is_swapped] = [0, 1].map(|field| llvm::ExtractValue::emit(body, swap, [field]));
    llvm::CondBr::build(body, is_swapped, &[], &[found], tail, attempt);
    c.replace(b, op, &[old])
}
