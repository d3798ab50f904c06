//! Getting memory from the heap or the stack, and giving it back.

use tahr_ir::constraints::{ANY_MEMREF, MEMREF};
use tahr_ir::{
    AttrKind, Builder, DYNAMIC, Ir, MemRefType, Op, OpState, Result, Traits, Type, TypeConstraint, Value, ensure, ops,
};

use super::{
    DIALECT, Store, absorb_casts, is_power_of_two, ranked, replace_by_cast, verify_dynamic_sizes, verify_row_major,
    verify_same_element, verify_same_space,
};
use crate::mixed;

const ONE_DIMENSIONAL: TypeConstraint =
    TypeConstraint::new("a memref of rank 1", |ty| ty.is_memref() && ty.rank() == Some(1));

ops! {
    family Allocation {
        operands: { dynamicSizes* = Type::index(), symbolOperands* = Type::index() },
        results: { memref: MEMREF },
        properties: { alignment?: i64 where ("a power of two", is_power_of_two) },
        effects: [allocate(memref)],
        format: "`(` $dynamicSizes `)` (`` `[` $symbolOperands^ `]`)? attr-dict `:` type($memref)",
        canonicalize: [make_sizes_static, erase_unread_buffer],
    }

    /// Takes an uninitialised buffer from the heap.
    op Alloc = "memref.alloc": Allocation { names: "alloc", verify: verify_allocation }

    /// Takes an uninitialised buffer from the stack, until the nearest allocation scope ends.
    op Alloca = "memref.alloca": Allocation {
        names: "alloca",
        verify: verify_alloca,
        interfaces: [crate::slots::MEMREF_ALLOCA],
    }

    /// Changes the length of a heap buffer, keeping the elements that fit. The old memref must not be used again.
    op Realloc = "memref.realloc" {
        operands: { source: ONE_DIMENSIONAL, dynamicResultSize? = Type::index() },
        results: { result: ONE_DIMENSIONAL },
        properties: { alignment?: i64 where ("a power of two", is_power_of_two) },
        effects: [read(source), free(source), allocate(result), write(result)],
        format: "$source (`(` $dynamicResultSize^ `)`)? attr-dict `:` type($source) `to` type($result)",
        verify: verify_realloc,
        canonicalize: [erase_unread_buffer],
    }

    /// Gives a buffer back to the heap.
    op Dealloc = "memref.dealloc" {
        operands: { memref: ANY_MEMREF },
        effects: [free(memref)],
        format: "$memref attr-dict `:` type($memref)",
        canonicalize: [absorb_casts],
    }
}

fn layout_symbols(ty: &MemRefType) -> usize {
    match ty.layout.map(|layout| layout.kind()) {
        Some(AttrKind::AffineMap(map)) => map.symbols(),
        Some(AttrKind::Strided(layout)) => {
            mixed::dynamic_count(&layout.strides) + usize::from(layout.offset == DYNAMIC)
        }
        _ => 0,
    }
}

fn verify_allocation(op: Op, ir: &Ir) -> Result {
    let memref = op.result(ir);
    verify_dynamic_sizes(op, ir, memref, op.operand_group(ir, 0))?;
    let (needed, given) = (layout_symbols(ranked(memref, ir)), op.operand_group(ir, 1).len());
    ensure!(needed == given, op, ir, "needs {needed} symbols for the layout of {}, but has {given}", memref.ty(ir));
    Ok(())
}

fn verify_alloca(op: Op, ir: &Ir) -> Result {
    let is_scoped = op.ancestors(ir).any(|outer| outer.has(ir, Traits::AllocationScope));
    ensure!(is_scoped, op, ir, "must stand inside a function or another op that frees stack memory");
    verify_allocation(op, ir)
}

fn verify_realloc(op: Realloc, ir: &Ir) -> Result {
    let (source, result) = (op.source(ir), op.result(ir));
    verify_row_major(*op, ir, source)?;
    verify_row_major(*op, ir, result)?;
    verify_same_space(*op, ir, source, result)?;
    verify_same_element(*op, ir, source, result)?;
    verify_dynamic_sizes(*op, ir, result, op.dynamic_result_size(ir).as_slice())
}

/// `ty` with the constants among its dynamic `sizes` written in, and the sizes that are left; `None` if there are none.
pub(super) fn with_constant_sizes(ty: &MemRefType, sizes: &[Value], ir: &Ir) -> Option<(Type, Vec<Value>)> {
    sizes.iter().find(|size| size.constant_int(ir).is_some_and(|size| size >= 0))?;
    let mut shape = mixed::merge(sizes, &ty.shape);
    mixed::fold_constants(&mut shape, ir, |size| size >= 0);
    let (sizes, shape) = mixed::split(&shape);
    Some((MemRefType { shape: shape.to_vec(), ..ty.clone() }.into(), sizes))
}

fn make_sizes_static(op: Op, b: &mut Builder) -> Option<()> {
    let memref = op.result(b);
    let (ty, sizes) = with_constant_sizes(ranked(memref, b), op.operand_group(b, 0), b)?;
    let mut state = OpState::like(b, op);
    state.set_operand_groups(&[&sizes, op.operand_group(b, 1)]);
    state.result_types[0] = ty;
    let sharper = b.build(state).result(b);
    replace_by_cast(op, b, sharper);
    Some(())
}

/// A buffer that is only written and freed need not exist.
fn erase_unread_buffer(op: Op, b: &mut Builder) -> Option<()> {
    let memref = op.result(b);
    let is_blind =
        |user: Op| user.is::<Dealloc>(b) || user.cast::<Store>(b).is_some_and(|store| store.value(b) != memref);
    let users: Vec<Op> = memref.users(b).map(|user| is_blind(user).then_some(user)).collect::<Option<_>>()?;
    if let Some(source) = op.cast::<Realloc>(b).map(|realloc| realloc.source(b)) {
        Dealloc::build(b, source);
    }
    users.into_iter().for_each(|user| b.erase(user));
    b.erase(op);
    Some(())
}
