//! What ops and functions do, as far as it decides which ranks may run them.

use std::ops::BitOr;

use rustc_hash::FxHashMap;
use tahr_dialects::{func, llvm, memref, vector};
use tahr_ir::interfaces::{Loop, RegionFlow};
use tahr_ir::{Attr, DYNAMIC, EffectKind, Ir, Op, SymbolTable, Traits, Type, Value};
use tahr_loops::placement::is_printer;

use crate::dialect::{Schedule, Yield};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Facts(u8);

impl Facts {
    const NONE: Self = Self(0);
    /// It reads or writes memrefs.
    pub(crate) const MEMORY: Self = Self(1);
    /// It prints, or depends on addresses, which differ between ranks. Only node 0 may run it.
    pub(crate) const ROOT: Self = Self(2);
    /// It may end the program, so the other nodes must wait for it.
    pub(crate) const CHECK: Self = Self(4);
    /// It may do anything to the world, and to memory whose address has escaped.
    pub(crate) const FOREIGN: Self = Self(8);
    /// All nodes must run it together.
    pub(crate) const COLLECTIVE: Self = Self(16);
    /// It names a global that can change, which a caller's parts could not name.
    const GLOBAL: Self = Self(32);
    /// It calls a function of the module, whose work is not counted.
    pub(crate) const CALL: Self = Self(64);

    pub(crate) fn any(self, others: Self) -> bool {
        self.0 & others.0 != 0
    }
}

impl BitOr for Facts {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The facts of a module's ops, each with those of the ops inside it. It is a snapshot.
pub(crate) struct Survey {
    pub(crate) symbols: SymbolTable,
    ops: FxHashMap<Op, Facts>,
    functions: FxHashMap<Op, Facts>,
}

impl Survey {
    pub(crate) fn new(ir: &Ir, module: Op, entry: &str) -> Self {
        let symbols = SymbolTable::new(ir, module);
        let mut survey = Self { symbols, ops: FxHashMap::default(), functions: FxHashMap::default() };
        let (mut callers, mut pending) = (FxHashMap::<Op, Vec<Op>>::default(), functions(ir, module));
        for &function in &pending {
            let signature = function.attr(ir, "function_type").and_then(|ty| ty.as_type()?.as_function());
            // No task could say which nodes have the memref that a function gives.
            let is_schedule = function.is::<Schedule>(ir)
                || function.symbol_name(ir) == Some(entry)
                || signature.is_some_and(|signature| signature.results.iter().any(|ty| ty.is_memref()));
            let mut facts = if is_schedule { Facts::COLLECTIVE } else { Facts::NONE };
            for op in function.regions(ir)[0].walk(ir) {
                match survey.callee(ir, op) {
                    Some(callee) => callers.entry(callee).or_default().push(function),
                    None => facts = facts | survey.own(ir, op),
                }
            }
            survey.functions.insert(function, if facts.any(Facts::GLOBAL) { facts | Facts::COLLECTIVE } else { facts });
        }
        while let Some(callee) = pending.pop() {
            for &caller in callers.get(&callee).into_iter().flatten() {
                let joined = survey.functions[&caller] | survey.functions[&callee];
                pending.extend((survey.functions.insert(caller, joined) != Some(joined)).then_some(caller));
            }
        }
        for op in functions(ir, module).into_iter().flat_map(|function| function.walk_post_order(ir)) {
            let facts = survey.inside(ir, op) | survey.own(ir, op);
            survey.ops.extend((facts != Facts::NONE).then_some((op, facts)));
        }
        survey
    }

    pub(crate) fn of(&self, op: Op) -> Facts {
        self.ops.get(&op).copied().unwrap_or_default()
    }

    /// The facts of an op's regions.
    pub(crate) fn inside(&self, ir: &Ir, op: Op) -> Facts {
        op.regions(ir)
            .iter()
            .flat_map(|region| region.ops(ir))
            .map(|inner| self.of(inner))
            .fold(Facts::NONE, Facts::bitor)
    }

    pub(crate) fn is_schedule(&self, function: Op) -> bool {
        self.functions.get(&function).is_some_and(|facts| facts.any(Facts::COLLECTIVE))
    }

    /// The function with a body that `op` calls.
    pub(crate) fn callee(&self, ir: &Ir, op: Op) -> Option<Op> {
        self.symbols.get(op.cast::<func::Call>(ir)?.callee(ir).0).filter(|&callee| is_function(ir, callee))
    }

    /// Whether the memref lies in a global that nothing may write.
    pub(crate) fn is_constant(&self, ir: &Ir, memref: Value) -> bool {
        let named = memref::underlying_buffer(memref, ir).defined_by::<memref::GetGlobal>(ir);
        let global = named.and_then(|named| self.symbols.get(named.attr(ir, "name")?.as_symbol()?[0]));
        global.is_some_and(|global| global.attr(ir, "constant").is_some())
    }

    /// The facts of an op by itself.
    pub(crate) fn own(&self, ir: &Ir, op: Op) -> Facts {
        let (foreign, name) = (Facts::ROOT | Facts::CHECK | Facts::FOREIGN, op.name(ir));
        if let Some(callee) = self.callee(ir, op) {
            return self.functions[&callee] | Facts::CALL;
        } else if let Some(callee) = called_name(ir, op) {
            return match callee {
                "tahr_check_failed" | "tahr_check_failed_values" => Facts::ROOT | Facts::CHECK,
                "exit" => Facts::COLLECTIVE,
                _ if is_printer(callee) => Facts::ROOT | Facts::MEMORY,
                _ => foreign | Facts::MEMORY,
            };
        } else if name.starts_with("dhir.") {
            return if op.is::<Yield>(ir) { Facts::NONE } else { Facts::COLLECTIVE };
        } else if op.is::<memref::GetGlobal>(ir) {
            return if self.is_constant(ir, op.result(ir)) { Facts::NONE } else { Facts::GLOBAL };
        } else if name == "arey.print" && op.operand(ir, 0).ty(ir).is_memref() && op.attr(ir, "sizes").is_none() {
            return Facts::ROOT | Facts::MEMORY;
        } else if op.is::<vector::Print>(ir) || name.starts_with("arey.print") || shows_address(ir, op) {
            return Facts::ROOT;
        } else if matches!(name, "cf.assert" | "arey.assert" | "arey.check_index") {
            return Facts::ROOT | Facts::CHECK;
        } else if (op.has(ir, Traits::Terminator) && op.regions(ir).is_empty())
            || matches!(name, "memref.prefetch" | "affine.prefetch")
        {
            return Facts::NONE;
        }
        let Some(effects) = op.own_effects(ir).filter(|_| !name.starts_with("gpu.")) else { return foreign };
        let of_effect = |effect: tahr_ir::Effect| match (effect.kind, effect.on.filter(|on| on.ty(ir).is_memref())) {
            (_, None) => foreign,
            (EffectKind::Allocate, _) => Facts::NONE,
            // Whatever task holds the release of such a buffer holds its whole life.
            (EffectKind::Free, Some(freed)) if op.results(ir).is_empty() && is_allocated_beside(ir, freed, op) => {
                Facts::NONE
            }
            (EffectKind::Free, _) => Facts::COLLECTIVE,
            _ => Facts::MEMORY,
        };
        effects.into_iter().map(of_effect).fold(Facts::NONE, Facts::bitor)
    }
}

fn is_allocated_beside(ir: &Ir, memref: Value, op: Op) -> bool {
    memref::underlying_buffer(memref, ir)
        .defined_by::<memref::Alloc>(ir)
        .is_some_and(|alloc| alloc.block(ir) == op.block(ir))
}

fn is_function(ir: &Ir, op: Op) -> bool {
    (op.is::<func::Func>(ir) || op.is::<Schedule>(ir)) && !op.regions(ir)[0].is_empty(ir)
}

/// The functions with a body, and the schedules.
pub(crate) fn functions(ir: &Ir, module: Op) -> Vec<Op> {
    module.regions(ir).iter().flat_map(|body| body.ops(ir)).filter(|&op| is_function(ir, op)).collect()
}

pub(crate) fn called_name(ir: &Ir, op: Op) -> Option<&'static str> {
    let callee = matches!(op.name(ir), "func.call" | "llvm.call").then(|| op.attr(ir, "callee"))?;
    Some(callee.and_then(Attr::as_symbol)?[0])
}

fn shows_address(ir: &Ir, op: Op) -> bool {
    let takes = |test: fn(Type) -> bool| op.operands(ir).iter().any(|operand| test(operand.ty(ir)));
    match op.name(ir) {
        "memref.extract_aligned_pointer_as_index" | "llvm.ptrtoint" => true,
        "llvm.icmp" => takes(llvm::is_ptr),
        "builtin.unrealized_conversion_cast" => {
            takes(Type::is_memref)
                || takes(llvm::is_ptr)
                || op.results(ir).iter().any(|result| result.ty(ir).is_memref())
        }
        _ => false,
    }
}

/// Whether the op only runs its regions, one after another, so that all ranks can follow it together.
pub(crate) fn is_control_flow(ir: &Ir, op: Op) -> bool {
    let is_parallel = op.name(ir).ends_with(".parallel") || op.name(ir) == "scf.forall";
    let is_known = op.interface::<Loop>(ir).is_some() || op.interface::<RegionFlow>(ir).is_some();
    is_known && !is_parallel && !op.has(ir, Traits::ReinterpretsBody) && !op.name(ir).starts_with("gpu.")
}

/// Whether a node can hand a value of this type to the others.
pub(crate) fn can_be_shared(ty: Type) -> bool {
    let is_number =
        (ty.is_signless_integer() || ty.is_float()) && ty.width().is_some_and(|bits| (1..=64).contains(&bits));
    is_number || ty.is_index() || ty == llvm::ptr_type()
}

/// The bytes between neighbouring elements of a memref, if the runtime can move its parts.
pub(crate) fn element_bytes(memref: Type) -> Option<i64> {
    let ty = memref.as_memref().filter(|ty| ty.strided_layout().is_some())?;
    let (element, scalar) = (memref.element()?, memref.element()?.scalar());
    let bits = if scalar.is_index() { 64 } else { scalar.width()? };
    let lanes = match element.shape() {
        None => 1,
        Some(&[lanes]) if element.is_vector() && !element.is_scalable() && lanes != DYNAMIC => {
            u64::try_from(lanes).ok()?
        }
        _ => return None,
    };
    let bytes = lanes.checked_mul(bits.into())?.div_ceil(8).checked_next_power_of_two()?;
    // Wider integers are not padded to a power of two.
    (bits <= 128 && ty.shape.len() <= 64).then_some(i64::try_from(bytes).ok()?)
}
