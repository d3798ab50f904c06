//! Atomic updates and fences.

use tahr_dialects::llvm::{self, AtomicBinOp, AtomicOrdering};
use tahr_ir::{Attr, Op, Property};

use super::{Outcome, Translator, nothing, one};
use crate::emit::{I32, I64, Kind, Order, Space, Val};

/// The hardware's sum of `f32` in global memory takes subnormals as zero. With a term that is at least this large, no
/// subnormal can change the sum or come out of it.
const LEAST_SAFE_TERM: f64 = 1.0 / (1u128 << 100) as f64;

/// The instruction for an update, without its width.
fn instruction(update: AtomicBinOp, kind: Kind, chip: u32) -> Option<&'static str> {
    Some(match (update, kind) {
        (AtomicBinOp::Xchg, I32 | I64) => "exch.b",
        (AtomicBinOp::Add, I32 | I64) => "add.u",
        (AtomicBinOp::And, I32 | I64) => "and.b",
        (AtomicBinOp::Or, I32 | I64) => "or.b",
        (AtomicBinOp::Xor, I32 | I64) => "xor.b",
        (AtomicBinOp::Max, I32 | I64) => "max.s",
        (AtomicBinOp::Min, I32 | I64) => "min.s",
        (AtomicBinOp::UMax, I32 | I64) => "max.u",
        (AtomicBinOp::UMin, I32 | I64) => "min.u",
        (AtomicBinOp::UIncWrap, I32) => "inc.u",
        (AtomicBinOp::UDecWrap, I32) => "dec.u",
        (AtomicBinOp::FAdd, Kind::F16) if chip >= 70 => "add.noftz.f",
        (AtomicBinOp::FAdd, Kind::F32) => "add.f",
        (AtomicBinOp::FAdd, Kind::F64) if chip >= 60 => "add.f",
        _ => return None,
    })
}

fn updated<'w>(update: AtomicBinOp, old: Val<'w>, operand: Val<'w>) -> Val<'w> {
    let is_below = |left: Val<'w>, right| left.compare("lt", right, false);
    let name = match update {
        AtomicBinOp::Xchg => return operand,
        AtomicBinOp::Nand => return !(old & operand),
        AtomicBinOp::UIncWrap => return is_below(old, operand).select(old + 1, 0),
        AtomicBinOp::UDecWrap => return is_below(old - 1, operand).select(old - 1, operand),
        AtomicBinOp::USubCond => return is_below(old, operand).select(old, old - operand),
        AtomicBinOp::USubSat => "usub.sat",
        AtomicBinOp::Max => "smax",
        AtomicBinOp::Min => "smin",
        _ => update.word().trim_start_matches('_'),
    };
    Val::apply(name, &[old, operand]).expect("the verifier matches the update with the type")
}

fn modify<'w>(address: Val<'w>, modifiers: &str, update: AtomicBinOp, operand: Val<'w>) -> Val<'w> {
    let (update, operand) = match update {
        AtomicBinOp::Sub => (AtomicBinOp::Add, -operand),
        AtomicBinOp::FSub => (AtomicBinOp::FAdd, -operand),
        AtomicBinOp::Xchg if operand.kind.format().is_some() => {
            return modify(address, modifiers, update, operand.bits()).reinterpret(operand.kind);
        }
        _ => (update, operand),
    };
    let (writer, kind) = (address.writer, operand.kind);
    let by_loop = || address.update(modifiers, kind, |old| updated(update, old, operand));
    match instruction(update, kind, writer.chip).filter(|_| address.space != Space::Local) {
        None => by_loop(),
        Some(name) if kind == Kind::F32 && address.space != Space::Shared => {
            let is_tiny = operand.abs().test("lt", LEAST_SAFE_TERM);
            let usual = writer.except([operand], !is_tiny, || [address.atomic(modifiers, name, &[operand])]);
            writer.except(usual, is_tiny, || [by_loop()])[0]
        }
        Some(name) => address.atomic(modifiers, name, &[operand]),
    }
}

impl<'w> Translator<'w> {
    /// The order that the property `name` gives, unless the op is not atomic.
    pub(super) fn order(&self, op: Op, name: &str) -> Option<Order> {
        let ordering = op.attr(self.ir, name).and_then(AtomicOrdering::from_attr)?;
        let scope = match op.attr(self.ir, "syncscope").and_then(Attr::as_str) {
            Some("singlethread" | "block" | "workgroup") => "cta",
            Some("cluster" | "device" | "agent") => "gpu",
            _ => "sys",
        };
        (ordering != AtomicOrdering::NotAtomic).then_some(Order { ordering, scope })
    }

    pub(super) fn atomic(&mut self, op: Op, name: &str) -> Outcome<'w> {
        let (ir, writer) = (self.ir, self.writer);
        let property = match name {
            "fence" | "atomicrmw" => "ordering",
            "cmpxchg" => "success_ordering",
            _ => return Ok(None),
        };
        let mut order = self.order(op, property).ok_or("needs an ordering")?;
        if name == "fence" {
            order.fence(writer);
            return nothing();
        }
        let (address, operands) = (self.writable(op, 0)?, self.rows(op)?[1..].concat());
        if address.space == Space::Shared {
            order.scope = "cta";
        }
        if operands.len() + 1 != op.operands(ir).len() || !matches!(operands[0].width(), 8 | 16 | 32 | 64) {
            return Err("needs a scalar of 8, 16, 32 or 64 bits in the PTX back end".into());
        }
        if let Some(update) = op.cast::<llvm::AtomicRMW>(ir) {
            return one(order.around(writer, |modifiers| modify(address, modifiers, update.bin_op(ir), operands[0])));
        }
        order.ordering = match (order.ordering, self.order(op, "failure_ordering").map(|order| order.ordering)) {
            (AtomicOrdering::SeqCst, _) | (_, Some(AtomicOrdering::SeqCst)) => AtomicOrdering::SeqCst,
            (_, Some(AtomicOrdering::Acquire)) => AtomicOrdering::AcqRel,
            (ordering, _) => ordering,
        };
        let is_expected = |old: Val<'w>| old.compare("eq", operands[0], false);
        let old = order.around(writer, |modifiers| match operands[0].kind {
            I32 | I64 if address.space != Space::Local => address.atomic(modifiers, "cas.b", &operands),
            kind => address.update(modifiers, kind, |old| is_expected(old).select(operands[1], old)),
        });
        Ok(Some(vec![old, is_expected(old)]))
    }
}
