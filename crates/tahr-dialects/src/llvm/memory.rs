//! Stack slots, loads, stores and atomics.

use tahr_ir::constraints::SIGNLESS;
use tahr_ir::interfaces::DynamicEffects;
use tahr_ir::{Attr, Effect, EffectKind, Ir, Op, OpState, Parser, Printer, Result, Type, Value, ensure};

use super::AtomicOrdering::{self, AcqRel, Acquire, Monotonic, NotAtomic, Release, Unordered};
use super::attrs::rules::{ACCESS_GROUPS, ALIAS_SCOPES, DEREFERENCEABLE, SHORT_DEREFERENCEABLE, TBAA_TAGS};
use super::types::constraints::{INT_OR_PTR, LOADABLE, PTR, VALUE, allows_memory, lane, with_flag};
use super::{AtomicBinOp, DIALECT, is_compatible_float, is_ptr};

tahr_ir::ops! {
    family Access {
        properties: {
            alignment?: i64, volatile_?: (), syncscope?: &'static str,
            access_groups?: Attr where ACCESS_GROUPS, tbaa?: Attr where TBAA_TAGS,
            alias_scopes?: Attr where ALIAS_SCOPES, noalias_scopes?: Attr where ALIAS_SCOPES,
        },
    }
    family Plain: Access {
        properties: { nontemporal?: (), invariantGroup?: (), ordering: AtomicOrdering = NotAtomic },
    }

    /// Room for `arraySize` values of `elem_type` on the stack, until the function returns.
    ///
    /// ```mlir
    /// %slot = llvm.alloca %count x f32 {alignment = 16 : i64} : (i64) -> !llvm.ptr
    /// ```
    op Alloca = "llvm.alloca" {
        operands: { arraySize: SIGNLESS },
        results: { res: PTR },
        properties: { elem_type: Type, alignment?: i64, inalloca?: () },
        effects: [allocate(res)],
        parse: parse_alloca,
        print: print_alloca,
        verify: verify_alloca,
        interfaces: [crate::slots::LLVM_ALLOCA],
    }
    /// Reads memory.
    op Load = "llvm.load": Plain {
        operands: { addr: PTR },
        results: { res: LOADABLE },
        properties: { invariant?: (), dereferenceable?: Attr where DEREFERENCEABLE },
        interfaces: [crate::slots::LLVM_LOAD, DynamicEffects(load_effects)],
        format: "(`volatile` $volatile_^)? $addr (`atomic` (`syncscope` `(` $syncscope^ `)`)? $ordering^)?
                 (`invariant` $invariant^)? (`invariant_group` $invariantGroup^)?
                 (`dereferenceable` `` custom<SHORT_DEREFERENCEABLE>($dereferenceable)^)? attr-dict
                 `:` type($addr) `->` type($res)",
        verify: verify_load,
    }
    /// Writes memory.
    op Store = "llvm.store": Plain {
        operands: { value: LOADABLE, addr: PTR },
        interfaces: [crate::slots::LLVM_STORE, DynamicEffects(store_effects)],
        format: "(`volatile` $volatile_^)? $value `,` $addr (`atomic` (`syncscope` `(` $syncscope^ `)`)? $ordering^)?
                 (`invariant_group` $invariantGroup^)? attr-dict `:` type($value) `,` type($addr)",
        verify: verify_store,
    }
    /// Combines memory with `val` in one step, and gives what was there before.
    op AtomicRMW = "llvm.atomicrmw": Access {
        operands: { ptr: PTR, val: VALUE },
        results: { res: VALUE },
        properties: { bin_op: AtomicBinOp, ordering: AtomicOrdering },
        types: { res = val },
        format: "(`volatile` $volatile_^)? $bin_op $ptr `,` $val (`syncscope` `(` $syncscope^ `)`)? $ordering attr-dict
                 `:` type($ptr) `,` type($val)",
        verify: verify_rmw,
    }
    /// Stores `val` if memory holds `cmp`, in one step. It gives a struct of the old value and whether it stored.
    op AtomicCmpXchg = "llvm.cmpxchg": Access {
        operands: { ptr: PTR, cmp: INT_OR_PTR, val: INT_OR_PTR },
        results: { res: VALUE },
        properties: { success_ordering: AtomicOrdering, failure_ordering: AtomicOrdering, weak?: () },
        types: { cmp = val, res = with_flag(val) },
        format: "(`weak` $weak^)? (`volatile` $volatile_^)? $ptr `,` $cmp `,` $val (`syncscope` `(` $syncscope^ `)`)?
                 $success_ordering $failure_ordering attr-dict `:` type($ptr) `,` type($val)",
        verify: verify_cmpxchg,
    }
    /// Orders the accesses before it against those after it.
    op Fence = "llvm.fence" {
        properties: { ordering: AtomicOrdering, syncscope?: &'static str },
        format: "(`syncscope` `(` $syncscope^ `)`)? $ordering attr-dict",
        verify: verify_fence,
    }
    /// The next variadic argument from the list at `arg`.
    op VaArg = "llvm.va_arg" {
        operands: { arg: PTR },
        results: { res: VALUE },
        format: "$arg attr-dict `:` functional-type($arg, $res)",
    }
}

fn parse_alloca(p: &mut Parser, state: &mut OpState) -> Result {
    if p.eat("inalloca") {
        state.set_attr("inalloca", Attr::unit());
    }
    let count = p.operand()?;
    p.expect("x")?;
    state.set_attr("elem_type", p.ty()?);
    p.attr_dict(state)?;
    if let Some(slot) = state.def.property_slot("alignment") {
        state.properties[slot].take_if(|alignment| alignment.as_i64() == Some(0));
    }
    p.expect(":")?;
    let signature = p.function_type()?;
    state.result_types.extend_from_slice(&signature.results);
    p.add_operands(state, &[count], &signature.inputs)
}

fn print_alloca(op: Alloca, p: &mut Printer) {
    let ir = p.ir();
    p.text(if op.inalloca(ir) { " inalloca " } else { " " });
    p.value(op.array_size(ir));
    p.text(" x ");
    p.ty(op.elem_type(ir));
    let shown = ["alignment", "elem_type", "inalloca"];
    p.attr_dict(op, &shown[usize::from(op.alignment(ir) != Some(0))..]);
    p.text(" : ");
    p.functional_type(&[op.array_size(ir).ty(ir)], &[op.res(ir).ty(ir)]);
}

fn verify_alloca(op: Alloca, ir: &Ir) -> Result {
    ensure!(allows_memory(op.elem_type(ir)), op, ir, "cannot put {} in memory", op.elem_type(ir));
    Ok(())
}

/// A volatile or ordered access keeps its place among all others, so it counts as touching everything.
fn effects(kind: EffectKind, address: Value, volatile: bool, ordering: AtomicOrdering) -> Option<Vec<Effect>> {
    (!volatile && ordering <= Unordered).then(|| vec![Effect { kind, on: Some(address) }])
}

fn load_effects(op: Op, ir: &Ir) -> Option<Vec<Effect>> {
    let op = op.cast::<Load>(ir)?;
    effects(EffectKind::Read, op.addr(ir), op.volatile_(ir), op.ordering(ir))
}

fn store_effects(op: Op, ir: &Ir) -> Option<Vec<Effect>> {
    let op = op.cast::<Store>(ir)?;
    effects(EffectKind::Write, op.addr(ir), op.volatile_(ir), op.ordering(ir))
}

/// Whether `ty` is a pointer, or a number of a power of two of bytes.
fn fits_atomic(ty: Type) -> bool {
    is_ptr(ty) || ty.width().is_some_and(|bits| bits >= 8 && bits.is_power_of_two())
}

fn verify_ordering(op: Op, ir: &Ir, ty: Type, ordering: AtomicOrdering, barred: AtomicOrdering) -> Result {
    if ordering == NotAtomic {
        ensure!(op.attr(ir, "syncscope").is_none(), op, ir, "has a 'syncscope', but is not atomic");
        return Ok(());
    }
    ensure!(fits_atomic(ty), op, ir, "cannot access {ty} atomically");
    ensure!(ordering != barred && ordering != AcqRel, op, ir, "cannot have the ordering '{}'", ordering.word());
    ensure!(op.attr(ir, "alignment").is_some(), op, ir, "is atomic, so it needs an 'alignment'");
    Ok(())
}

fn verify_load(op: Load, ir: &Ir) -> Result {
    let ty = op.res(ir).ty(ir);
    ensure!(op.dereferenceable(ir).is_none() || is_ptr(ty), op, ir, "calls {ty} dereferenceable, but it is no pointer");
    verify_ordering(*op, ir, ty, op.ordering(ir), Release)
}

fn verify_store(op: Store, ir: &Ir) -> Result {
    verify_ordering(*op, ir, op.value(ir).ty(ir), op.ordering(ir), Acquire)
}

fn verify_rmw(op: AtomicRMW, ir: &Ir) -> Result {
    use AtomicBinOp::{FAdd, FMax, FMaximum, FMin, FMinimum, FSub, Xchg};
    let (ty, kind) = (op.val(ir).ty(ir), op.bin_op(ir));
    let fits = match kind {
        FAdd | FSub | FMax | FMin | FMaximum | FMinimum => is_compatible_float(lane(ty)) && !ty.is_scalable(),
        Xchg => fits_atomic(ty),
        _ => ty.is_integer() && matches!(ty.width(), Some(8 | 16 | 32 | 64)),
    };
    ensure!(fits, op, ir, "cannot apply '{}' to {ty}", kind.word());
    ensure!(op.ordering(ir) >= Monotonic, op, ir, "needs the ordering 'monotonic' or a stronger one");
    Ok(())
}

fn verify_cmpxchg(op: AtomicCmpXchg, ir: &Ir) -> Result {
    let (ty, failure) = (op.val(ir).ty(ir), op.failure_ordering(ir));
    ensure!(fits_atomic(ty), op, ir, "cannot access {ty} atomically");
    ensure!(op.success_ordering(ir).min(failure) >= Monotonic, op, ir, "needs orderings of 'monotonic' or stronger");
    ensure!(!matches!(failure, Release | AcqRel), op, ir, "stores nothing on failure, so it cannot release then");
    Ok(())
}

fn verify_fence(op: Fence, ir: &Ir) -> Result {
    ensure!(op.ordering(ir) > Monotonic, op, ir, "needs the ordering 'acquire', 'release', 'acq_rel' or 'seq_cst'");
    Ok(())
}
