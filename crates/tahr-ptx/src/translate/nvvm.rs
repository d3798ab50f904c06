//! The nvvm dialect: special registers, barriers, and what a warp does together.

use tahr_dialects::llvm;
use tahr_gpu::nvvm::{self, BarrierReduction, MatchKind, MemScope, NeedsChip, ReduxKind, VoteKind};
use tahr_ir::{Attr, Op, Traits};

use super::{Outcome, Translator, nothing, one};
use crate::emit::{I1, I32, I64, Kind, Val, list};

impl<'w> Translator<'w> {
    fn special_register(&mut self, op: Op, name: &str) -> Outcome<'w> {
        let (writer, kind) =
            (self.writer, if matches!(name, "clock64" | "globaltimer" | "gridid") { I64 } else { I32 });
        let axis =
            name.len() - [".x", ".y", ".z"].iter().find(|&axis| name.ends_with(axis)).map_or(0, |axis| axis.len());
        let (opcode, register) =
            (format!("mov.u{}", kind.width()), format!("%{}{}", name[..axis].replace('.', "_"), &name[axis..]));
        let value = match name {
            "warpsize" => writer.constant(I32, 32),
            "aggr.smem.size" => return Ok(None),
            _ if op.has(self.ir, Traits::Pure) => writer.derive(kind, &opcode, &register),
            _ => writer.produce(kind, &opcode, &register),
        };
        one(value.resize(self.result_kind(op)?.width(), false))
    }

    /// An instruction that gives a value and, `with_flag`, a predicate too.
    fn exchange(&self, opcode: &str, kind: Kind, with_flag: bool, operands: &[Val]) -> Outcome<'w> {
        if !with_flag {
            return one(self.writer.produce(kind, opcode, &list(operands)));
        }
        let [value, flag] = [kind, I1].map(|kind| self.writer.fresh(kind));
        self.writer.effect(format!("{opcode} {value}|{flag}, {}", list(operands)));
        Ok(Some(vec![value, flag]))
    }

    fn barrier(&self, op: nvvm::Barrier, operands: &[Val<'w>]) -> Outcome<'w> {
        let writer = self.writer;
        let Some(reduction) = op.reduction_op(self.ir) else {
            writer.effect(if operands.is_empty() {
                "bar.sync 0".into()
            } else {
                format!("bar.sync {}", list(operands))
            });
            return nothing();
        };
        let (kind, ty) = if reduction == BarrierReduction::Popc { (I32, "u32") } else { (I1, "pred") };
        let operands = format!("0, {}", operands[0].compare("ne", 0, false));
        one(writer.produce(kind, &format!("bar.red.{}.{ty}", reduction.word()), &operands).resize(32, false))
    }

    pub(super) fn nvvm(&mut self, op: Op, name: &str) -> Outcome<'w> {
        let (ir, writer) = (self.ir, self.writer);
        if !name.starts_with("nvvm.") && !matches!(name, "call_intrinsic" | "intr.trap" | "intr.debugtrap") {
            return Ok(None);
        }
        self.need_chip(match name {
            "nvvm.match.sync" | "nvvm.nanosleep" => 70,
            "nvvm.elect.sync" | "nvvm.cluster.arrive" => 90,
            _ => op.interface::<NeedsChip>(ir).map_or(0, |needs| needs.0),
        })?;
        let x = self.rows(op)?.concat();
        if let Some(name) = nvvm::special_register(op, ir) {
            return self.special_register(op, name);
        } else if let Some(barrier) = op.cast(ir) {
            return self.barrier(barrier, &x);
        } else if let Some(shuffle) = op.cast::<nvvm::Shfl>(ir) {
            let opcode = format!("shfl.sync.{}.b32", shuffle.kind(ir).word());
            let operands = [x[1].in_register(), x[2], x[3], x[0]];
            return self.exchange(&opcode, x[1].kind, shuffle.return_value_and_is_valid(ir), &operands);
        } else if let Some(vote) = op.cast::<nvvm::Vote>(ir) {
            let kind = if vote.kind(ir) == VoteKind::Ballot { I32 } else { I1 };
            let opcode = format!("vote.sync.{}.{}", vote.kind(ir).word(), kind.register_type());
            return self.exchange(&opcode, kind, false, &[x[1], x[0]]);
        } else if let Some(matching) = op.cast::<nvvm::Match>(ir) {
            let opcode = format!("match.{}.sync.b{}", matching.kind(ir).word(), x[1].width());
            return self.exchange(&opcode, I32, matching.kind(ir) == MatchKind::All, &[x[1].in_register(), x[0]]);
        } else if let Some(redux) = op.cast::<nvvm::Redux>(ir) {
            let word = redux.kind(ir).word();
            let operation = match redux.kind(ir) {
                ReduxKind::Add | ReduxKind::Min | ReduxKind::Max => format!("{word}.s32"),
                ReduxKind::UMin | ReduxKind::UMax => format!("{}.u32", &word[1..]),
                ReduxKind::And | ReduxKind::Or | ReduxKind::Xor => format!("{word}.b32"),
                ReduxKind::FMin | ReduxKind::FMax => {
                    return Err("on floats is not supported by the PTX back end".into());
                }
            };
            return self.exchange(&format!("redux.sync.{operation}"), I32, false, &[x[0].in_register(), x[1]]);
        } else if op.is::<llvm::CallIntrinsic>(ir) {
            return match op.attr(ir, "intrin").and_then(Attr::as_str).unwrap_or_default() {
                "llvm.nvvm.activemask" => one(writer.produce(I32, "activemask.b32", "")),
                other => Err(format!("calls '{other}', which the PTX back end does not know")),
            };
        }
        let aligned = if op.attr(ir, "aligned").is_some() { ".aligned" } else { "" };
        let instruction = match name.trim_start_matches("nvvm.") {
            "rcp.approx.ftz.f" => return one(writer.compute(Kind::F32, "rcp.approx.ftz.f32", &x)),
            "elect.sync" => {
                let (is_chosen, members) =
                    (writer.fresh(I1), x.first().copied().unwrap_or(writer.constant(I32, u64::MAX)));
                writer.effect(format!("elect.sync _|{is_chosen}, {members}"));
                return one(is_chosen);
            }
            "barrier0" => "bar.sync 0".into(),
            "barrier.arrive" => format!("bar.arrive {}{}", if x.len() == 1 { "0, " } else { "" }, list(&x)),
            "bar.warp.sync" => format!("bar.warp.sync {}", x[0]),
            "cluster.arrive" => format!("barrier.cluster.arrive{aligned}"),
            "cluster.wait" => format!("barrier.cluster.wait{aligned}"),
            "memory.barrier" => match op.cast::<nvvm::MemoryBarrier>(ir).map(|fence| fence.scope(ir)) {
                Some(MemScope::Cta) => "membar.cta".into(),
                Some(MemScope::Cluster | MemScope::Gpu) => "membar.gl".into(),
                _ => "membar.sys".into(),
            },
            "nanosleep" => format!("nanosleep.u32 {}", x[0]),
            "exit" => "exit".into(),
            "intr.trap" => "trap".into(),
            "breakpoint" | "intr.debugtrap" => "brkpt".into(),
            _ => return Ok(None),
        };
        writer.effect(instruction);
        nothing()
    }
}
