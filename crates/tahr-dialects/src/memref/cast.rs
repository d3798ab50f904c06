//! Ops that give the same elements under another type, or with a promise about them.

use tahr_ir::constraints::{ANY_MEMREF, MEMREF};
use tahr_ir::{Attr, Builder, DYNAMIC, Folded, Ir, MemRefType, Op, Result, Type, Value, ensure, ops};

use super::layout::{facts, may_equal};
use super::{DIALECT, ViewLike, is_power_of_two};

ops! {
    family Conversion {
        operands: { source: ANY_MEMREF },
        results: { dest: ANY_MEMREF },
        traits: [Pure],
        format: "$source attr-dict `:` type($source) `to` type($dest)",
        fold: fold_to_same_type,
        interfaces: [ViewLike::FIRST],
    }

    /// Forgets or asserts a memref's rank, sizes, strides or offset.
    op Cast = "memref.cast": Conversion { names: "cast", verify: verify_cast, canonicalize: [join_casts] }

    /// Gives the same buffer as seen from another memory space.
    op MemorySpaceCast = "memref.memory_space_cast": Conversion {
        names: "memspacecast",
        verify: verify_space_cast,
        canonicalize: [join_space_casts],
    }

    /// Gives its operand, with the promise that the first element's address is a multiple of some bytes.
    op AssumeAlignment = "memref.assume_alignment" {
        operands: { memref: MEMREF },
        results: { result: MEMREF },
        properties: { alignment: i32 where ("a power of two", is_power_of_two) },
        traits: [Pure, SameOperandsAndResultType],
        format: "$memref `,` $alignment attr-dict `:` type($memref)",
        names: "assume_align",
        fold: fold_repeated_assumption,
        interfaces: [ViewLike::FIRST],
    }

    /// Gives its operands, with the promise that no two of them overlap.
    op DistinctObjects = "memref.distinct_objects" {
        operands: { inputs*: MEMREF },
        results: { outputs*: MEMREF },
        types: { outputs = inputs },
        traits: [Pure],
        format: "$inputs attr-dict `:` type($inputs)",
        verify: verify_distinct,
        interfaces: [ViewLike::PAIRWISE],
    }
}

/// Whether `memref.cast` can turn the one type into the other.
pub(super) fn is_castable(from: Type, to: Type) -> bool {
    let is_alike = from.is_memref()
        && to.is_memref()
        && from.element() == to.element()
        && from.memory_space() == to.memory_space()
        && from.has_compatible_shape(to);
    is_alike
        && match (from.as_memref(), to.as_memref()) {
            (Some(from), Some(to)) => from.layout == to.layout || layouts_may_agree(from, to),
            (from, to) => from.or(to).is_some(),
        }
}

fn layouts_may_agree(from: &MemRefType, to: &MemRefType) -> bool {
    let (Some(ours), Some(theirs)) = (from.strided_layout(), to.strided_layout()) else { return false };
    may_equal(ours.offset, theirs.offset) && ours.strides.iter().zip(theirs.strides).all(|(&a, b)| may_equal(a, b))
}

/// `memref` as a value of type `ty`, through a cast unless it has that type.
pub fn cast_to(b: &mut Builder, memref: Value, ty: Type) -> Value {
    if memref.ty(b) == ty { memref } else { Cast::emit(b, ty, memref) }
}

/// Replaces the one result of `op` by `memref`, cast to that result's type.
pub(super) fn replace_by_cast(op: impl Into<Op>, b: &mut Builder, memref: Value) {
    let op = op.into();
    let ty = op.result(b).ty(b);
    let cast = cast_to(b, memref, ty);
    b.replace(op, &[cast]);
}

/// What `memref` was cast from, if that is ranked.
pub(super) fn ranked_cast_source(memref: Value, ir: &Ir) -> Option<Value> {
    let source = memref.defined_by::<Cast>(ir)?.source(ir);
    (source != memref && source.ty(ir).rank().is_some()).then_some(source)
}

/// What `memref` was cast from, if the cast did nothing but forget sizes, strides or the offset.
pub(super) fn sharper_cast_source(memref: Value, ir: &Ir) -> Option<Value> {
    let source = ranked_cast_source(memref, ir)?;
    let (before, after) = (facts(source.ty(ir))?, facts(memref.ty(ir))?);
    before.iter().zip(after).all(|(&before, after)| after == before || after == DYNAMIC).then_some(source)
}

/// A canonicalisation for ops that only reach into their memrefs: it makes them use what those were cast from.
/// An operand that is stored as an element stays as it is.
pub fn absorb_casts(op: Op, b: &mut Builder) -> Option<()> {
    absorb_casts_if(op, b, |_| true)
}

/// The same for an op that cannot take every memref: `suits` says which types it can.
pub(crate) fn absorb_casts_if(op: Op, b: &mut Builder, suits: fn(Type) -> bool) -> Option<()> {
    let operands = op.operands(b);
    let is_element = |value: Value| operands.iter().any(|other| other.ty(b).element() == Some(value.ty(b)));
    let (position, source) = operands.iter().enumerate().find_map(|(position, &operand)| {
        let source = ranked_cast_source(operand, b)?;
        (suits(source.ty(b)) && !is_element(operand)).then_some((position, source))
    })?;
    b.set_operand(op, position, source);
    Some(())
}

fn verify_cast(op: Cast, ir: &Ir) -> Result {
    let (from, to) = (op.source(ir).ty(ir), op.dest(ir).ty(ir));
    ensure!(is_castable(from, to), op, ir, "cannot turn {from} into {to}");
    Ok(())
}

fn verify_space_cast(op: MemorySpaceCast, ir: &Ir) -> Result {
    let (from, to) = (op.source(ir).ty(ir), op.dest(ir).ty(ir));
    let parts = |ty: Type| (ty.element(), ty.shape(), ty.as_memref().and_then(|memref| memref.layout));
    ensure!(parts(from) == parts(to), op, ir, "needs {from} and {to} to differ in nothing but the memory space");
    Ok(())
}

fn verify_distinct(op: DistinctObjects, ir: &Ir) -> Result {
    ensure!(!op.inputs(ir).is_empty(), op, ir, "needs at least one operand");
    Ok(())
}

fn fold_to_same_type(op: Op, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
    let source = op.operand(ir, 0);
    (source.ty(ir) == op.result(ir).ty(ir)).then(|| source.into())
}

fn fold_repeated_assumption(op: AssumeAlignment, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
    let earlier = op.memref(ir).defined_by::<AssumeAlignment>(ir)?;
    (earlier.alignment(ir) == op.alignment(ir)).then(|| op.memref(ir).into())
}

fn join_casts(op: Cast, b: &mut Builder) -> Option<()> {
    let source = ranked_cast_source(op.source(b), b)?;
    is_castable(source.ty(b), op.dest(b).ty(b)).then(|| _ = op.set_source(b, source))
}

fn join_space_casts(op: MemorySpaceCast, b: &mut Builder) -> Option<()> {
    let source = op.source(b).defined_by::<MemorySpaceCast>(b)?.source(b);
    (source != op.source(b)).then(|| _ = op.set_source(b, source))
}
