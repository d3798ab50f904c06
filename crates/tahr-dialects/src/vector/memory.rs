//! Loads and stores of whole vectors, plain, masked and indexed.

use tahr_ir::constraints::{MEMREF, VECTOR};
use tahr_ir::interfaces::DynamicEffects;
use tahr_ir::{Effect, EffectKind, Ir, Op, Result, StridedLayout, Type, TypeConstraint, Value, ensure, ops};

use super::DIALECT;
use super::shape::{MASK, RANKED, dims, has_dimensions, lane, sizes};
use super::simplify::memory;
use crate::memref::{ViewLike, is_power_of_two};

pub(super) const BUFFER: TypeConstraint =
    TypeConstraint::new("a ranked memref or tensor", |ty| ty.as_memref().is_some() || ty.as_tensor().is_some());
pub(super) const RANKED_TENSOR: TypeConstraint = TypeConstraint::new("a ranked tensor", |ty| ty.as_tensor().is_some());
const OFFSETS: TypeConstraint = TypeConstraint::new("a vector of integers of rank 1 or more", |ty| {
    has_dimensions(ty) && ty.scalar().is_integer_or_index()
});
const FIXED_MASK: TypeConstraint =
    TypeConstraint::new("a vector of i1 of fixed size and rank 1 or more", |ty| MASK.accepts(ty) && !ty.is_scalable());
const STATIC_MEMREF: TypeConstraint = TypeConstraint::new("a memref of static shape", |ty| {
    ty.as_memref().is_some_and(|memref| !memref.shape.contains(&tahr_ir::DYNAMIC))
});

ops! {
    family Aligned {
        properties: { alignment?: i64 where ("a power of two", is_power_of_two) },
    }

    family Unmasked {
        properties: { nontemporal?: bool = false },
        canonicalize: [memory::skip_cast],
    }

    family MaskedRead {
        results: { result: RANKED },
        types: { result = pass_thru },
        effects: [read(base)],
        format: "$base `[` $indices `]` `,` $mask `,` $pass_thru attr-dict
            `:` type($base) `,` type($mask) `,` type($pass_thru) `into` type($result)",
        verify: verify_masked,
        canonicalize: [memory::drop_empty_access, memory::drop_full_mask, memory::skip_cast],
    }

    family MaskedWrite {
        effects: [write(base)],
        format: "$base `[` $indices `]` `,` $mask `,` $valueToStore attr-dict
            `:` type($base) `,` type($mask) `,` type($valueToStore)",
        verify: verify_masked,
        canonicalize: [memory::drop_empty_access, memory::drop_full_mask, memory::skip_cast],
    }

    /// Reads the block of memory that starts at `indices` and spans the trailing dimensions, or one element of a
    /// memref of vectors.
    op Load = "vector.load": Aligned + Unmasked {
        operands: { base: MEMREF, indices* = Type::index() },
        results: { result: VECTOR },
        effects: [read(base)],
        format: "$base `[` $indices `]` attr-dict `:` type($base) `,` type($result)",
        verify: |op: Load, ir| check_unmasked(*op, ir, op.base(ir), op.indices(ir), op.result(ir)),
    }

    /// Writes what [`Load`] would read.
    op Store = "vector.store": Aligned + Unmasked {
        operands: { valueToStore: VECTOR, base: MEMREF, indices* = Type::index() },
        effects: [write(base)],
        format: "$valueToStore `,` $base `[` $indices `]` attr-dict `:` type($base) `,` type($valueToStore)",
        verify: |op: Store, ir| check_unmasked(*op, ir, op.base(ir), op.indices(ir), op.value_to_store(ir)),
    }

    /// Reads only the elements whose mask is set, and takes the others from `pass_thru`.
    op MaskedLoad = "vector.maskedload": Aligned + MaskedRead {
        operands: { base: MEMREF, indices* = Type::index(), mask: MASK, pass_thru: RANKED },
    }

    /// Writes only the elements whose mask is set.
    op MaskedStore = "vector.maskedstore": Aligned + MaskedWrite {
        operands: { base: MEMREF, indices* = Type::index(), mask: MASK, valueToStore: RANKED },
    }

    /// Spreads neighbouring elements of memory over the lanes whose mask is set; the others come from `pass_thru`.
    op ExpandLoad = "vector.expandload": Aligned + MaskedRead {
        operands: { base: MEMREF, indices* = Type::index(), mask: FIXED_MASK, pass_thru: RANKED },
    }

    /// Writes the elements whose mask is set next to one another.
    op CompressStore = "vector.compressstore": Aligned + MaskedWrite {
        operands: { base: MEMREF, indices* = Type::index(), mask: FIXED_MASK, valueToStore: RANKED },
    }

    /// Reads each lane whose mask is set from `indices` elements past `base[offsets]`; the others come from
    /// `pass_thru`.
    op Gather = "vector.gather": Aligned {
        operands: { base: BUFFER, offsets* = Type::index(), indices: OFFSETS, mask: MASK, pass_thru: RANKED },
        results: { result: RANKED },
        types: { result = pass_thru },
        format: "$base `[` $offsets `]` `[` $indices `]` `,` $mask `,` $pass_thru attr-dict
            `:` type($base) `,` type($indices) `,` type($mask) `,` type($pass_thru) `into` type($result)",
        verify: verify_indexed,
        interfaces: [DynamicEffects(|op, ir| effects_on(ir, op.operand(ir, 0), EffectKind::Read))],
        canonicalize: [memory::drop_empty_access, memory::access_neighbours],
    }

    /// Writes each lane whose mask is set to `indices` elements past `base[offsets]`. For a tensor it gives a new one.
    op Scatter = "vector.scatter": Aligned {
        operands: { base: BUFFER, offsets* = Type::index(), indices: OFFSETS, mask: MASK, valueToStore: RANKED },
        results: { result?: RANKED_TENSOR },
        format: "$base `[` $offsets `]` `[` $indices `]` `,` $mask `,` $valueToStore attr-dict
            `:` type($base) `,` type($indices) `,` type($mask) `,` type($valueToStore) (`->` type($result)^)?",
        verify: verify_scatter,
        interfaces: [DynamicEffects(|op, ir| effects_on(ir, op.operand(ir, 0), EffectKind::Write))],
        canonicalize: [memory::drop_empty_access, memory::access_neighbours],
    }

    /// Views the trailing dimensions of a memref as those of its vector elements.
    op TypeCast = "vector.type_cast" {
        operands: { memref: STATIC_MEMREF },
        results: { result: MEMREF },
        traits: [Pure],
        format: "$memref attr-dict `:` type($memref) `to` type($result)",
        verify: verify_type_cast,
        interfaces: [ViewLike::FIRST],
    }
}

/// A tensor is a value, so only a memref is touched.
pub(super) fn effects_on(ir: &Ir, base: Value, kind: EffectKind) -> Option<Vec<Effect>> {
    Some(base.ty(ir).is_memref().then_some(Effect { kind, on: Some(base) }).into_iter().collect())
}

pub(super) fn check_index_count(op: Op, ir: &Ir, base: Type, count: usize) -> Result {
    ensure!(base.rank() == Some(count), op, ir, "needs an index for each dimension of {base}, but has {count}");
    Ok(())
}

fn check_access(op: Op, ir: &Ir, base: Type, index_count: usize, vector: Type) -> Result {
    ensure!(base.scalar() == vector.scalar(), op, ir, "needs {base} and {vector} to have one element type");
    check_index_count(op, ir, base, index_count)
}

/// Whether neighbours along the last dimension of a memref are known to be neighbours in memory.
pub fn has_unit_stride(memref: Type) -> bool {
    let layout = memref.as_memref().and_then(|memref| memref.strided_layout());
    layout.is_some_and(|layout| layout.strides.last().is_none_or(|&stride| stride == 1))
}

fn check_unmasked(op: Op, ir: &Ir, base: Value, indices: &[Value], vector: Value) -> Result {
    let (base, vector) = (base.ty(ir), vector.ty(ir));
    let is_single = vector.element_count() == Some(1) && !vector.is_scalable();
    ensure!(is_single || has_unit_stride(base), op, ir, "needs a stride of 1 in the last dimension of {base}");
    ensure!(base.rank() >= vector.rank(), op, ir, "cannot fit {vector} in {base}, whose rank is lower");
    if base.scalar() == vector {
        return check_index_count(op, ir, base, indices.len());
    }
    check_access(op, ir, base, indices.len(), vector)
}

/// Checks an op whose operands are a base, its indices, `guides` vectors that go lane by lane, and the data.
fn check_lanewise(op: Op, ir: &Ir, guides: usize) -> Result {
    let operands = op.operands(ir);
    let (data, index_count) = (operands[operands.len() - 1], operands.len() - guides - 2);
    check_access(op, ir, operands[0].ty(ir), index_count, data.ty(ir))?;
    for &guide in &operands[1 + index_count..] {
        let agree = sizes(ir, guide) == sizes(ir, data);
        ensure!(agree, op, ir, "needs {} and {} to have one shape", guide.ty(ir), data.ty(ir));
    }
    Ok(())
}

fn verify_masked(op: Op, ir: &Ir) -> Result {
    check_lanewise(op, ir, 1)
}

fn verify_indexed(op: Op, ir: &Ir) -> Result {
    check_lanewise(op, ir, 2)
}

fn verify_scatter(op: Scatter, ir: &Ir) -> Result {
    let base = op.base(ir).ty(ir);
    ensure!(op.result(ir).is_none_or(|result| result.ty(ir) == base), op, ir, "can give only its base's type, {base}");
    verify_indexed(*op, ir)
}

fn verify_type_cast(op: TypeCast, ir: &Ir) -> Result {
    let (source, result) = (op.memref(ir).ty(ir), op.result(ir).ty(ir));
    let (Some(from), Some(to)) = (source.as_memref(), result.as_memref()) else { return Ok(()) };
    let is_packed = from.strided_layout() == Some(StridedLayout::row_major(&from.shape));
    ensure!(is_packed && to.layout.is_none(), op, ir, "takes and gives only row-major memrefs with no gaps");
    ensure!(from.memory_space == to.memory_space, op, ir, "cannot change the memory space");
    ensure!(lane(from.element) == lane(to.element), op, ir, "needs {source} and {result} to hold the same scalars");
    let all_sizes = |memref: &tahr_ir::MemRefType| -> Vec<i64> {
        memref.shape.iter().copied().chain(dims(memref.element).iter().map(|dim| dim.size)).collect()
    };
    let (before, after) = (all_sizes(from), all_sizes(to));
    ensure!(before == after, op, ir, "needs the sizes of memref and element to agree between {source} and {result}");
    Ok(())
}
